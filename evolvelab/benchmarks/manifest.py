"""Manifests: the YAML files that name a kind of benchmark and set its options."""

from abc import abstractmethod
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from evolvelab.core.errors import InputError, unknown_name
from evolvelab.core.files import Strict, find_yaml, read_yaml, validated
from evolvelab.core.tasks import Benchmark

# Imported on demand, because several need extras.
KINDS = {
    "file": "taskfile:FileManifest",
    "officebench": "officebench:OfficeBenchManifest",
    "snips": "snips:SnipsManifest",
    "textworld": "textworld:TextWorldManifest",
    "web": "web:WebManifest",
    "workbench": "workbench:WorkBenchManifest",
    "workflows": "workflows:WorkflowsManifest",
}


class Source(Strict):
    """Where a benchmark's data is published."""

    host: Literal["github", "huggingface"]
    repository: str
    revision: str
    paths: tuple[str, ...]
    """The files and folders to download."""
    sha256: str = ""
    """The digest of their content."""
    gated: str = ""
    """For data that cannot be downloaded freely: what the user must do."""


class Manifest(Strict):
    format: Literal[1] = 1
    name: str
    kind: str
    description: str = ""
    source: Source | None = None

    @abstractmethod
    def open(self, data: Path | None) -> Benchmark:
        """The benchmark, from the folder that the user gave or else from where `fetch` puts it."""


def read_manifest(reference: str, options: Mapping[str, Any] | None = None) -> Manifest:
    """The manifest for a bundled name, a manifest file or a task file. `options` override its fields."""
    path = find_yaml("benchmark", reference, "benchmarks")
    if path.suffix.lower() in (".yaml", ".yml"):
        fields = {"name": path.stem, **read_yaml(path)}
        if isinstance(fields.get("path"), str):
            fields["path"] = str(path.parent / fields["path"])
    else:
        fields = {"name": path.stem, "kind": "file", "path": str(path)}
    return parse_manifest({**fields, **(options or {})}, path)


def parse_manifest(fields: Mapping[str, Any], source: object) -> Manifest:
    kind = str(fields.get("kind", ""))
    if kind not in KINDS:
        raise InputError(f"{source}: kind: {unknown_name('kind of benchmark', kind, KINDS)}")
    module, name = KINDS[kind].split(":")
    manifest: type[Manifest] = getattr(import_module(f"evolvelab.benchmarks.{module}"), name)
    return validated(manifest, fields, source)
