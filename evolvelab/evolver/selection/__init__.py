"""Which candidates survive a generation: their figures, the race and the ranking."""
