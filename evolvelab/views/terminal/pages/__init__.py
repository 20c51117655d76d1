"""What `show` prints when asked for more than the result."""
