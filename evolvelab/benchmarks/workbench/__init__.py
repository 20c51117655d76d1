"""WorkBench: office requests over five apps, graded on the state in which they leave the apps' tables."""

from evolvelab.benchmarks.workbench.benchmark import WorkBenchManifest

__all__ = ["WorkBenchManifest"]
