"""The agents that solve tasks."""
