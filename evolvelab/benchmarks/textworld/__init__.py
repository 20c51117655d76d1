"""TextWorldExpress: generated text games, in which every step is a choice among listed commands."""

from evolvelab.benchmarks.textworld.benchmark import TextWorldManifest

__all__ = ["TextWorldManifest"]
