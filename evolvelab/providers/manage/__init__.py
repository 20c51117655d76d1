"""Manage: what is merged, repaired and dropped. A component per file."""
