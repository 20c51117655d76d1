"""The user's own tasks, from a file or from rows in Python."""

from evolvelab.benchmarks.taskfile.benchmark import benchmark_from_rows
from evolvelab.benchmarks.taskfile.frames import write_tasks
from evolvelab.benchmarks.taskfile.manifest import FileManifest

__all__ = ["FileManifest", "benchmark_from_rows", "write_tasks"]
