"""Tasks, environments and scorers."""
