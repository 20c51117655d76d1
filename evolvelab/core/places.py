"""Where bundled and cached files are."""

import os
from pathlib import Path

from evolvelab.core.errors import InputError, unknown_name


def bundled(folder: str) -> Path:
    """`providers`, `evolver` or `benchmarks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder


def cache_folder() -> Path:
    """Where converted models and fetched data are kept."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EVOLVELAB_CACHE") or user_cache_path("evolvelab")).expanduser()


def bundled_names(folder: str) -> list[str]:
    return sorted(path.stem for path in bundled(folder).glob("*.yaml"))


def find_yaml(kind: str, reference: str, folder: str) -> Path:
    """The file for a bundled name or for a path."""
    if reference in bundled_names(folder):
        return bundled(folder) / f"{reference}.yaml"
    path = Path(reference).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{reference}: there is no such {kind} file. Check the path.")
    raise unknown_name(kind, reference, bundled_names(folder))
