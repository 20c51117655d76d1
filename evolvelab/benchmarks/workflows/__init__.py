"""Office procedures generated from a seed, with house rules that only experience teaches."""

from evolvelab.benchmarks.workflows.benchmark import WorkflowsManifest

__all__ = ["WorkflowsManifest"]
