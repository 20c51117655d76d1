"""OfficeBench: tasks over real spreadsheets, documents, calendars and mail, graded on the files that are left."""

from evolvelab.benchmarks.officebench.benchmark import OfficeBenchManifest

__all__ = ["OfficeBenchManifest"]
