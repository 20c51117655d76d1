"""The bundled benchmarks and what each still needs here, found without opening one or importing an extra."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec

from evolvelab.benchmarks.data import fetched_folder
from evolvelab.benchmarks.manifest import Source
from evolvelab.benchmarks.textworld.engine import INSTALL_JAVA, has_java
from evolvelab.benchmarks.web.documents import MODULES
from evolvelab.benchmarks.web.search import search_service
from evolvelab.core.errors import InputError
from evolvelab.core.files import bundled, bundled_names, read_yaml, validated

_EXTRAS = {
    "officebench": ("office", ("docx", "icalendar", "PIL", "pypdf", "pypdfium2", "reportlab")),
    "textworld": ("textworld", ("textworld_express",)),
    "web": ("web", MODULES),
}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    description: str
    needs: tuple[str, ...]
    """What the user must still do before a run."""


def catalog() -> list[Entry]:
    entries = []
    for name in bundled_names("benchmarks"):
        path = bundled("benchmarks") / f"{name}.yaml"
        fields = read_yaml(path)
        kind = str(fields.get("kind", ""))
        source = validated(Source, fields["source"], f"{path}: source") if fields.get("source") else None
        needs = (*_data_needs(name, source), *_tool_needs(kind))
        entries.append(Entry(name, kind, str(fields.get("description", "")), needs))
    return entries


def _data_needs(name: str, source: Source | None) -> list[str]:
    if source and source.gated:
        return [f"--data DIR (`evolvelab fetch {name}` says how)"]
    return [f"`evolvelab fetch {name}`"] if source and not fetched_folder(source).is_dir() else []


def _tool_needs(kind: str) -> list[str]:
    needs = []
    extra, modules = _EXTRAS.get(kind, ("", ()))
    if not all(map(find_spec, modules)):
        needs.append(f'`pip install ".[{extra}]"`')
    if kind == "textworld" and not has_java():
        needs.append(f"Java: {INSTALL_JAVA}")
    if kind == "officebench" and not shutil.which("tesseract"):
        needs.append("Tesseract: `sudo apt install tesseract-ocr` (on macOS, `brew install tesseract`)")
    if kind == "web":
        try:
            search_service()
        except InputError:
            needs.append("SERPER_API_KEY or SEARXNG_URL")
    return needs
