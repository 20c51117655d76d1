"""The user's own tasks, from a file or from rows in Python."""

from evolvelab.benchmarks.taskfile.manifest import FileManifest

__all__ = ["FileManifest"]
