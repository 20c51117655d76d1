"""The library of memory designs, and one design slot by slot."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from evolvelab.views.text import plain

_CALLS = "The memory's own model calls are estimated for a task of three steps."


def library(designs: Sequence[Mapping[str, Any]]) -> RenderableType:
    columns = Column("Provider", no_wrap=True), Column("Design", overflow="fold"), Column("Calls", justify="right")
    table = Table(*columns, box=None, pad_edge=False)
    for entry in designs:
        calls = sum(entry["calls_per_task"].values())
        table.add_row(plain(entry["name"], "bold"), plain(entry["description"]), plain(f"{calls:.2g}"))
    return Group(table, plain(f"\n{_CALLS}\n`evolvelab providers NAME` explains one design.", "dim"))


def design(entry: Mapping[str, Any]) -> RenderableType:
    calls = entry["calls_per_task"]
    parts: list[RenderableType] = [plain(entry["name"], "bold")]
    parts += [plain(line) for line in (entry["description"], entry["source"] and f"Source: {entry['source']}") if line]
    parts.append(plain(f"Model calls for each task: about {calls['write']:.2g} to write, {calls['read']:.2g} to read"))
    for number, components in enumerate(entry["banks"], 1):
        table = _grid(Column(no_wrap=True), Column(no_wrap=True))
        for component in components:
            table.add_row(plain(component["slot"], "cyan"), plain(component["use"], "bold"), _component(component))
        if all(component["slot"] != "manage" for component in components):
            table.add_row(plain("manage", "cyan"), plain("-"), plain("Nothing is merged or dropped."))
        parts += [plain(f"\nBank {number}", "bold"), table]
    if entry["departures"]:
        table = _grid(Column())
        for departure in entry["departures"]:
            table.add_row("-", plain(departure))
        parts += [plain("\nWhere it departs from its source", "bold"), table]
    return Group(*parts)


def _grid(*first: Column) -> Table:
    return Table.grid(*first, Column(overflow="fold"), padding=(0, 1))


def _component(component: Mapping[str, Any]) -> Text:
    genes = [
        plain(f"{gene['name']}={_value(gene['value'])}", "dim" if gene["default"] else "yellow")
        for gene in component["genes"]
        if not gene["prompt"]
    ]
    prompts = [plain(f"“{' '.join(gene['value'].split())}”", "italic") for gene in component["genes"] if gene["prompt"]]
    return Text("\n").join(line for line in (plain(component["purpose"]), Text(" ").join(genes), *prompts) if line)


def _value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:g}" if isinstance(value, float) else str(value)
