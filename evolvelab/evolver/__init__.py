"""The outer loop: rank, race, diagnose, design, and the verdict."""
