"""How one genotype differs from another, as changes that can each be taken back."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from evolvelab.evolver.design.draft import Draft, parts, stages_of
from evolvelab.providers.component import SLOTS, Component, Slot
from evolvelab.providers.genotype import Bank, Genotype
from evolvelab.providers.slots import Selector

_WIDTH = 60
_LONGEST_VALUE = 20

_Change = tuple[str, Callable[[Draft], object]]


@dataclass(frozen=True)
class Difference:
    text: str
    _after: Genotype
    _revert: Callable[[Draft], object]

    def undo(self) -> Genotype:
        """The later genotype without this one change. Raises `InputError` if another change depends on it."""
        draft = Draft(self._after)
        self._revert(draft)
        return draft.finish()


def differences(before: Genotype, after: Genotype) -> list[Difference]:
    if before.fingerprint() == after.fingerprint():
        return []
    return [Difference(_cut(text), after, revert) for text, revert in _changes(before.banks, after.banks)]


def _changes(old: Sequence[Bank], new: Sequence[Bank]) -> Iterator[_Change]:
    origin = _match_banks(old, new)
    for now, bank in enumerate(new):
        if now not in origin:
            yield f"add bank: {_sketch(bank)}", _put(_banks, now, {})
            continue
        prefix = f"bank {now + 1} " if len(new) > 1 else ""
        for slot in SLOTS:
            for text, revert in _slot_changes(parts(old[origin[now]], slot), parts(bank, slot), now, slot):
                yield f"{prefix}{slot}: {text}", revert
    for was, bank in enumerate(old):
        if was not in origin.values():
            yield f"drop bank: {_sketch(bank)}", _insert(_banks, _place(was, origin), stages_of(bank))
    if list(origin.values()) != sorted(origin.values()):
        yield "banks: reorder", _reorder(_banks, origin)


def _slot_changes(old: list[Component], new: list[Component], bank: int, slot: Slot) -> Iterator[_Change]:
    def stages(draft: Draft) -> list[Any]:
        return draft.banks[bank][slot]

    origin = _match_stages(old, new)
    for now, part in enumerate(new):
        if now not in origin:
            yield f"add {_outline(part)}", _put(stages, now, {})
        elif type(earlier := old[origin[now]]) is not type(part):
            yield f"{_name(earlier)} → {_outline(part)}", _put(stages, now, earlier.to_data())
        else:
            for text, reverted in _gene_changes(earlier, part):
                yield f"{_name(part)} {text}", _put(stages, now, reverted)
    for was, part in enumerate(old):
        if was not in origin.values():
            yield f"drop {_outline(part)}", _insert(stages, _place(was, origin), part.to_data())
    if list(origin.values()) != sorted(origin.values()):
        yield "reorder", _reorder(stages, origin)


def _gene_changes(old: Component, new: Component) -> Iterator[tuple[str, dict[str, Any]]]:
    was, now = old.model_dump(mode="json"), new.model_dump(mode="json")
    # Taking a change back may wake genes that it had made idle.
    dormant = {gene: was[gene] for gene in was if gene in new.idle()}
    for gene in now:
        if gene not in dormant and was[gene] != now[gene] and old.normalised().get(gene) != new.normalised()[gene]:
            worded = gene in new.prompt_genes() or max(len(str(was[gene])), len(str(now[gene]))) > _LONGEST_VALUE
            text = f"{gene} rewritten" if worded else f"{gene} {show(was[gene])} → {show(now[gene])}"
            yield text, {"use": new.use(), **now, **dormant, gene: was[gene]}


def _match_banks(old: Sequence[Bank], new: Sequence[Bank]) -> dict[int, int]:
    """For each later bank that has one, the earlier bank that it came from: the pairing with most in common."""

    def shared(origin: dict[int, int]) -> int:
        return sum(len(_traits(old[was]) & _traits(new[now])) for now, was in origin.items())

    orders = permutations(range(max(len(old), len(new))))
    return max(
        ({now: was for now, was in enumerate(order[: len(new)]) if was < len(old)} for order in orders), key=shared
    )


def _traits(bank: Bank) -> set[str]:
    return {f"{part.slot} {part.use()} {gene}" for part in bank.components for gene in part.normalised().items()}


def _match_stages(old: list[Component], new: list[Component]) -> dict[int, int]:
    origin: dict[int, int] = {}
    for likeness in (lambda part: part.normalised(), _role):
        for now, part in enumerate(new):
            free = (
                was for was, one in enumerate(old) if was not in origin.values() and likeness(one) == likeness(part)
            )
            if now not in origin and (was := next(free, None)) is not None:
                origin[now] = was
    return dict(sorted(origin.items()))


def _role(part: Component) -> str:
    """A bank has one encoder, one store and one selector, so another in its place is a swap."""
    return "only" if part.slot in ("encode", "store") or isinstance(part, Selector) else part.use()


def _place(was: int, origin: dict[int, int]) -> int:
    """Where something dropped goes back in: after whatever came before it."""
    return max((now + 1 for now, earlier in origin.items() if earlier < was), default=0)


_Items = Callable[[Draft], list[Any]]


def _banks(draft: Draft) -> list[Any]:
    return draft.banks


def _put(items: _Items, place: int, item: object) -> Callable[[Draft], None]:
    return lambda draft: items(draft).__setitem__(place, item)


def _insert(items: _Items, place: int, item: object) -> Callable[[Draft], None]:
    return lambda draft: items(draft).insert(place, item)


def _reorder(items: _Items, origin: dict[int, int]) -> Callable[[Draft], None]:
    def revert(draft: Draft) -> None:
        moved = [items(draft)[now] for now in sorted(origin, key=origin.__getitem__)]
        for place, item in zip(origin, moved, strict=True):
            items(draft)[place] = item

    return revert


def show(value: object) -> str:
    """A gene's value as a genotype file writes it."""
    return f"{value:g}" if isinstance(value, float) else value if isinstance(value, str) else json.dumps(value)


def _name(part: Component) -> str:
    return f'"{part.label()}"' if part.use() == "written" else part.use()


def _outline(part: Component) -> str:
    if part.use() == "written":
        return f"new code {_name(part)}"
    genes = {gene: value for gene, value in part.to_data().items() if gene not in ("use", *part.idle())}
    listed = ", ".join(
        f"own {gene}" if gene in part.prompt_genes() else f"{gene} {show(genes[gene])}" for gene in genes
    )
    return f"{part.use()} ({listed})" if listed else part.use()


def _sketch(bank: Bank) -> str:
    return ", ".join(part.label() for part in bank.components if part.slot != "store")


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"
