"""Research on the web: GAIA, WebWalkerQA, xBench-DeepSearch and TaskCraft."""

from evolvelab.benchmarks.web.benchmark import WebManifest

__all__ = ["WebManifest"]
