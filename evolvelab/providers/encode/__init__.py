"""Encode: what is made of an episode. A component per file."""
