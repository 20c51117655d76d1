"""Store: how records are kept. A component per file."""
