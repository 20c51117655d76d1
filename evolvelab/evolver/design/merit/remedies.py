"""Which way each kind of evidence points.

A pattern lists tags that a move must have. It names genes rather than components, so it also fits a new component
that has such a gene. Earlier patterns are likelier to help.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evolvelab.evolver.design.editing.moves import DEFAULT, Move

_PLAIN = ("trace", "table", "rank")
_KEEP_ALL = ("store repeat=append", "store similarity+")
_EXAMPLES = ("encode example=true", "encode swap trace default", "bank add trace default", "encode unit=task")
_BETTER_MATCH = ("retrieve lexical+", "encode key=pattern", "retrieve swap rank default", "retrieve dense+")
_FEWER = ("retrieve k-", "retrieve floor+", "retrieve limit-", "retrieve swap rank default", "bank drop")
_FRESHER = (
    "manage keep=newer only=conflicting",
    "retrieve recency+",
    "retrieve half_life-",
    "manage keep=newer",
    "store repeat=replace",
    "manage similarity-",
    "manage add prune default",
)

REMEDIES: Mapping[str, Sequence[str]] = {
    "not_stored": ("encode corrections=true", "encode outcomes=success", "encode outcomes=all", *_EXAMPLES[1:3]),
    "garbled": (*_EXAMPLES, "encode stride-", "encode words+", "encode items+"),
    "hard_to_follow": _EXAMPLES,
    "failure_copied": ("encode outcomes=success", "encode failed_steps=false", "retrieve success+"),
    "refused": (*_KEEP_ALL, "store repeat=replace"),
    "overwritten": _KEEP_ALL,
    "evicted": ("store capacity+", "store repeat=replace"),
    "recall_empty": ("retrieve floor-", "retrieve when=always", "retrieve swap rank default", "retrieve abstain=false"),
    "not_recalled": (*_BETTER_MATCH, "retrieve k+", "encode key=task", "retrieve diversity+", "retrieve keep+"),
    "cut": ("retrieve budget+", "encode observations-", "encode thoughts=false"),
    "outranked": ("retrieve order=best_last", *_BETTER_MATCH, "encode key=task", "retrieve success+"),
    "crowded": (*_FEWER, *_BETTER_MATCH),
    "misleading": ("retrieve floor+", "retrieve abstain=true", "manage add prune default", *_FEWER),
    "overflow": ("retrieve budget-", *_FEWER, "encode observations-"),
    "pruned": ("manage drop", "manage floor-", "manage uses+", "manage tasks+", "manage cap+", "manage penalty-"),
    "merged": ("manage drop", "manage similarity+", "manage only=conflicting", "manage confirm=true"),
    "stale": _FRESHER,
}


class Hunch(NamedTuple):
    hypothesis: str
    patterns: Sequence[str]


HUNCHES = (
    Hunch("Another way of matching may put the right record first.", (*_BETTER_MATCH[:2], "retrieve success+")),
    Hunch("Less may do as well, at a lower cost.", (*_FEWER[:3], "encode observations-", "bank drop", "drop")),
    Hunch("What was learned last may be the most reliable.", _FRESHER),
    Hunch("A wider recall may hold the right record more often.", ("retrieve k+", "retrieve diversity+")),
    Hunch("Worked examples may help where there are none.", _EXAMPLES),
)
"""Where to look when the evidence names no defect."""


def fit(move: Move, patterns: Sequence[str]) -> float:
    """1 for a move that the first pattern describes, less for later ones, and 0 for none."""
    return next((0.9**place for place, pattern in enumerate(patterns) if move.tags.issuperset(pattern.split())), 0.0)


def restores(move: Move) -> bool:
    """It takes a stage away, or a gene or a slot back to plain retrieval: the general cure for a harmful slot."""
    if "swap" in move.tags:
        return DEFAULT in move.tags and not move.tags.isdisjoint(_PLAIN)
    return "drop" in move.tags or (DEFAULT in move.tags and "add" not in move.tags)
