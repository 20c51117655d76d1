"""Distinct requests drawn from a seed, with the families in equal shares."""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice, permutations, product
from random import Random

from evolvelab.benchmarks.workflows.apps import VALUES
from evolvelab.benchmarks.workflows.families import FAMILIES, Family
from evolvelab.benchmarks.workflows.house import Request

MOST_ACTIONS = 4


def familiar(random: Random, count: int) -> list[tuple[Request, ...]]:
    return _in_turn([_shuffled(family, family.wordings, random) for family in FAMILIES], count)


def reworded(random: Random, count: int) -> list[tuple[Request, ...]]:
    return _in_turn([_shuffled(family, family.unseen_wordings, random) for family in FAMILIES], count)


def combined(random: Random, count: int) -> list[tuple[Request, ...]]:
    """Two familiar requests in one. Together they are no longer than the longest family, and share no asked tool."""
    pairs = [
        (first, second)
        for first, second in permutations(FAMILIES, 2)
        if len(first.asked) + first.rules + len(second.asked) + second.rules <= MOST_ACTIONS
        and not set(first.asked) & set(second.asked)
    ]
    supply = {family: cycle(_shuffled(family, family.wordings, random)) for family in FAMILIES}
    drawn: dict[tuple[str, str], tuple[Request, ...]] = {}
    while len(drawn) < count:
        for pair in random.sample(pairs, len(pairs)):
            first, second = (next(supply[family]) for family in pair)
            drawn[first.text, second.text] = (first, second)
    return list(drawn.values())[:count]


def _shuffled(family: Family, wordings: Sequence[str], random: Random) -> Iterator[Request]:
    options = list(product(wordings, *(VALUES[slot] for slot in family.slots)))
    random.shuffle(options)
    for wording, *chosen in options:
        values = dict(zip(family.slots, chosen, strict=True))
        yield Request(family, values, wording.format_map(values))


def _in_turn(supplies: Sequence[Iterator[Request]], count: int) -> list[tuple[Request, ...]]:
    return [(request,) for request in islice(chain.from_iterable(zip(*supplies, strict=False)), count)]
