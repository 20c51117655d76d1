"""What the commands do, for Python programs and notebooks."""
