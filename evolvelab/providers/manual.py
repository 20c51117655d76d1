"""The tables of docs/providers.md. `python -m evolvelab.providers.manual docs/providers.md` brings them up to date."""

import sys
from pathlib import Path
from typing import Any

from evolvelab.core.memory import SLOTS
from evolvelab.core.places import bundled_names
from evolvelab.providers.component import Component
from evolvelab.providers.genotype import read_genotype
from evolvelab.providers.reference import purpose
from evolvelab.providers.registry import built_in
from evolvelab.providers.slots import LearningEncoder, Selector

MARK = "<!-- Generated from here on: python -m evolvelab.providers.manual docs/providers.md -->"
_SHARED: dict[type[Component], str] = {LearningEncoder: "Encoders that learn", Selector: "Selectors"}


def with_current_tables(page: str) -> str:
    lines = ["## The providers", "", "| Name | Design | Source | Calls to write | Calls to read |", "|---" * 5 + "|"]
    for genotype in map(read_genotype, bundled_names("providers")):
        write, read = genotype.calls_per_task()
        lines.append(_row(f"`{genotype.name}`", genotype.description, genotype.source, f"{write:.2g}", f"{read:.2g}"))
    lines += ["", "## Shared genes"]
    for base, title in _SHARED.items():
        lines += ["", f"### {title}", *_genes(base)]
    for slot in SLOTS:
        lines += ["", f"## {slot.capitalize()}"]
        for name, component in built_in(slot).items():
            shared = "".join(
                f" It has the genes of {t.lower()}." for b, t in _SHARED.items() if issubclass(component, b)
            )
            lines += ["", f"### `{name}`", "", purpose(component) + shared, *_genes(component)]
    return "\n".join([page.partition(MARK)[0] + MARK, "", *lines, ""])


def _genes(component: type[Component]) -> list[str]:
    inherited = [
        gene
        for base in _SHARED
        if component is not base and issubclass(component, base)
        for gene in base.model_json_schema()["properties"].items()
    ]
    rows = [
        _row(f"`{name}`", *_values(gene), " ".join(gene.get("description", "").split()))
        for name, gene in component.model_json_schema()["properties"].items()
        if (name, gene) not in inherited
    ]
    return ["", "| Gene | Values | Default | Meaning |", "|---" * 4 + "|", *rows] if rows else []


def _values(gene: dict[str, Any]) -> tuple[str, str]:
    if gene.get("type") == "string" and not gene.keys() & {"enum", "const"}:
        return "a prompt" if gene.get("prompt") else "text", ""
    choices = gene.get("enum") or ([gene["const"]] if "const" in gene else ["true", "false"])
    span = f"{gene['minimum']:g} to {gene['maximum']:g}" if "maximum" in gene else ", ".join(map(str, choices))
    return span, str(gene.get("default", "")).lower()


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_current_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
