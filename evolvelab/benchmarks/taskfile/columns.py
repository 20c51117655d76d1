"""Which column holds what."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from evolvelab.core.errors import InputError

USUAL_NAMES = {
    "query": ("query", "question", "input", "prompt", "task"),
    "answer": ("answer", "expected", "target", "output"),
    "id": ("id",),
    "family": ("family",),
}
SECOND_CHOICES = {
    "query": ("queries", "questions", "problem", "request"),
    "answer": ("answers", "expected_answer", "expected_output", "correct_answer", "final_answer", "ground_truth"),
    "id": ("task_id", "question_id"),
    "family": (),
}
"""Taken when no column has a usual name."""


def simplified(name: str) -> str:
    """`Expected Answer:` and `expected_answer` are one name."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold().strip(" \t\n:*#\u200b"))


class Columns(NamedTuple):
    """The column for each role, or None: to be looked for, or, after `found_in`, absent."""

    query: str | None = None
    answer: str | None = None
    id: str | None = None
    family: str | None = None

    def candidates(self, role: str, names: Sequence[str]) -> list[str]:
        if named := getattr(self, role):
            return [named] if named in names else [name for name in names if simplified(name) == simplified(named)]
        taken = [simplified(name) for name in self[:2] if name]
        free = [name for name in names if simplified(name) not in taken]
        usual = [name for name in free if simplified(name) in USUAL_NAMES[role]]
        return usual or [name for name in free if simplified(name) in SECOND_CHOICES[role]]

    def recognised(self, names: Sequence[str]) -> int:
        """How much a row looks like the header: the number of roles that it names."""
        return sum(bool(self.candidates(role, names)) for role in self._fields)

    def found_in(self, names: Sequence[str], source: str) -> "Columns":
        found = {}
        for role, named in self._asdict().items():
            candidates = self.candidates(role, names)
            if len(candidates) > 1:
                raise InputError(
                    f"{source}: the columns {listed(candidates)} could each be the {role}. "
                    f"Choose one with --{role}-column."
                )
            if not candidates and (named or role == "query"):
                raise self.missing(role, names, source)
            found[role] = candidates[0] if candidates else None
        if found["query"] == found["answer"]:
            raise InputError(f"{source}: {found['query']!r} cannot be both the query and the answer.")
        return Columns(**found)

    def missing(self, role: str, names: Sequence[str], source: str) -> InputError:
        if named := getattr(self, role):
            nearest = get_close_matches(named, names, n=1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            return InputError(f"{source}: there is no column {named!r}.{hint} Its columns are {listed(names)}.")
        return InputError(
            f"{source}: no {role} column was found among {listed(names)}. Name it with --{role}-column, "
            f"or give it a header such as {', '.join(USUAL_NAMES[role])}."
        )


def listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:12]) + (", …" if len(shown) > 12 else "")
