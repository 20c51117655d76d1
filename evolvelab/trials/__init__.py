"""The inner loop: episodes, batches and executors."""
