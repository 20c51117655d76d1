"""Retrieve: what is recalled, and when. A component per file."""
