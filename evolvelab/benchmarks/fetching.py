"""Downloading a benchmark's public data. The folder appears whole and verified, or not at all."""

import os
import shutil
import tarfile
import zlib
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import quote

import httpx
from filelock import FileLock

from evolvelab.benchmarks.data import content_digest, fetched_folder
from evolvelab.benchmarks.manifest import Manifest, Source
from evolvelab.core.errors import InputError
from evolvelab.core.models import OnProgress

MIRROR = "EVOLVELAB_MIRROR"
_SITES = {"github": "https://github.com", "huggingface": "https://huggingface.co"}
_OTHER_WAYS = f"Try again, set {MIRROR} to a mirror's address, or give a copy that you have with --data DIR."


@dataclass(frozen=True)
class Fetched:
    folder: Path
    sha256: str
    downloaded: bool
    """False when a sound copy was there already."""
    warnings: tuple[str, ...]


def fetch_data(manifest: Manifest, on_progress: OnProgress) -> Fetched | None:
    """Put the manifest's data in the cache. None for a benchmark that has no published data."""
    source = manifest.source
    if source is None:
        return None
    if source.gated:
        raise InputError(f"{manifest.name}'s data is gated. {source.gated}")
    folder = fetched_folder(source)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            downloaded = not folder.is_dir() or bool(_fault(source, folder))
            if downloaded:
                _install(source, folder, on_progress)
            return Fetched(folder, content_digest(folder, source.paths), downloaded, _warnings(source))
    except OSError as error:
        raise InputError(
            f"{folder.parent}: cannot be written ({error.strerror}). Set EVOLVELAB_CACHE to a folder that can."
        ) from error


def _install(source: Source, folder: Path, on_progress: OnProgress) -> None:
    scratch = Path(f"{folder}.partial")
    shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
    staged = scratch / "data"
    staged.mkdir(parents=True)
    site = (os.environ.get(MIRROR) or _SITES[source.host]).rstrip("/")
    try:
        if source.host == "github":
            url = f"{site}/{source.repository}/archive/{source.revision or 'HEAD'}.tar.gz"
            _download(url, scratch / "archive", source.repository, on_progress)
            _unpack(scratch / "archive", source, staged)
        else:
            for path in source.paths:
                url = f"{site}/datasets/{source.repository}/resolve/{source.revision or 'main'}/{quote(path)}"
                _download(url, staged / path, f"{source.repository}/{path}", on_progress)
        if fault := _fault(source, staged):
            raise InputError(f"The download of {source.repository} was discarded: {fault}. {_OTHER_WAYS}")
        if folder.exists():
            folder.rename(scratch / "damaged")
        staged.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(url: str, target: Path, name: str, on_progress: OnProgress) -> None:
    # Messages never repeat the address, since a mirror's may hold a password.
    site = f"the mirror in {MIRROR}" if os.environ.get(MIRROR) else httpx.URL(url).host
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=30) as response, target.open("wb") as file:
            if response.status_code != 200:
                raise InputError(f"Cannot download {name}: {site} answered HTTP {response.status_code}. {_OTHER_WAYS}")
            length = response.headers.get("content-length", "")
            for chunk in response.iter_bytes():
                file.write(chunk)
                on_progress(f"Downloading {name}", response.num_bytes_downloaded, int(length) if length else None)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot download {name} from {site}: {str(error).rstrip('.')}. {_OTHER_WAYS}") from error


def _unpack(archive: Path, source: Source, target: Path) -> None:
    """Copy out the plain files under the source's paths. Links are never made."""
    try:
        with tarfile.open(archive, "r:gz") as members:
            for member in members:
                written = PureWindowsPath(member.name)
                if written.anchor or ".." in written.parts:
                    raise tarfile.TarError(f"{member.name!r} points outside it")
                path = PurePosixPath(*written.parts[1:])  # the first part is the repository's name
                wanted = member.isfile() and any(path.is_relative_to(each) for each in source.paths)
                if wanted and (content := members.extractfile(member)):
                    (target / path).parent.mkdir(parents=True, exist_ok=True)
                    with (target / path).open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"The archive of {source.repository} is not sound: {error}. {_OTHER_WAYS}") from error


def _fault(source: Source, folder: Path) -> str:
    if missing := [path for path in source.paths if not (folder / path).exists()]:
        return f"it lacks {', '.join(missing)}"
    if source.sha256 and (found := content_digest(folder, source.paths)) != source.sha256:
        return f"its digest is {found}, and the manifest expects {source.sha256}"
    return ""


def _warnings(source: Source) -> tuple[str, ...]:
    warnings = []
    if not source.revision:
        warnings.append(f"No commit of {source.repository} is pinned, so this is what was newest when downloaded.")
    if not source.sha256:
        warnings.append("The manifest holds no digest, so the data is not verified. To pin it, set source.sha256.")
    return tuple(warnings)
