"""Where a benchmark's published data lives on this machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from evolvelab.benchmarks.manifest import Manifest, Source
from evolvelab.core.digest import digest
from evolvelab.core.errors import InputError
from evolvelab.core.places import bundled_names, cache_folder


def data_folder(manifest: Manifest, data: Path | None) -> Path:
    """The folder that the user gave, or else the one that `fetch` filled. Both keep the publisher's layout."""
    if data is not None:
        folder = data.expanduser()
        if not folder.is_dir():
            raise InputError(f"--data {data}: there is no such folder. Give the one that holds {manifest.name}'s data.")
        return _own_part(folder, manifest)
    source = manifest.source
    if source is None:
        raise InputError(f"{manifest.name} names no source for its data. Give the folder with --data DIR.")
    if source.gated:
        raise InputError(f"{manifest.name}'s data is gated. {source.gated}")
    folder = fetched_folder(source)
    if not folder.is_dir():
        reference = manifest.name if manifest.name in bundled_names("benchmarks") else "MANIFEST"
        raise InputError(
            f"{manifest.name}'s data is not here yet. Run `evolvelab fetch {reference}`, "
            f"or give a copy of {source.repository} with --data DIR."
        )
    return folder


def _own_part(folder: Path, manifest: Manifest) -> Path:
    """A folder of several data sets has this one under the benchmark's or the repository's name."""
    source = manifest.source
    if source is None or all((folder / path).exists() for path in source.paths):
        return folder
    names = (manifest.name, manifest.kind, source.repository.rpartition("/")[2])
    return next((folder / name for name in names if (folder / name).is_dir()), folder)


def fetched_folder(source: Source) -> Path:
    """Where `fetch` puts a source. It exists only once whole, and manifests with the same source share it."""
    key = digest(source.host, source.revision, sorted(source.paths), source.sha256)[:12]
    return cache_folder() / "data" / f"{source.repository.replace('/', '--')}-{key}"


def content_digest(folder: Path, paths: Iterable[str]) -> str:
    """SHA-256 over the names and bytes of the files at or under `paths`. An archive's own bytes are not stable."""
    files = {file for path in paths for file in (folder / path, *(folder / path).rglob("*")) if file.is_file()}
    whole = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for file in files):
        with (folder / name).open("rb") as content:
            whole.update(f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {name}\n".encode())
    return whole.hexdigest()
