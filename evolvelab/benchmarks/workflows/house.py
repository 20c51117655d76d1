"""House rules: what an office adds to each kind of request, and the procedures that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self, TypedDict

from evolvelab.benchmarks.workflows.apps import OPERATIONS, VALUES
from evolvelab.benchmarks.workflows.families import FAMILIES, Family
from evolvelab.core.digest import random_for

_RULE_TOOLS = ("calendar.remind", "mail.notify", "files.log", "desk.open")


class Duty(TypedDict):
    """One action of a procedure. It is accepted once every earlier stage of its request is complete."""

    tool: str
    value: str
    request: int
    stage: int


@dataclass(frozen=True)
class Request:
    family: Family
    values: Mapping[str, str]
    text: str


@dataclass(frozen=True)
class Rule:
    tool: str
    value: str
    first: bool
    """It comes before what was asked for, and otherwise after."""


@dataclass(frozen=True)
class House:
    rules: Mapping[str, tuple[Rule, ...]]

    @classmethod
    def numbered(cls, number: int) -> Self:
        random = random_for("workflows house", number)
        return cls({family.name: _draw_rules(family, random) for family in FAMILIES})

    def revised(self, share: float) -> "House":
        """This house after that share of the families with rules have had all of theirs replaced."""
        random = random_for("workflows revision", self.rules)
        ruled = [family for family in FAMILIES if family.rules]
        rules = dict(self.rules)
        for family in random.sample(ruled, round(share * len(ruled))):
            old = {rule.value for rule in rules[family.name]}
            while old & {rule.value for rule in rules[family.name]}:
                rules[family.name] = _draw_rules(family, random)
        return House(rules)

    def procedure(self, requests: Sequence[Request]) -> list[Duty]:
        """Everything that must be done for the requests, in an order that is accepted."""
        return [
            Duty(tool=tool, value=value, request=number, stage=stage)
            for number, request in enumerate(requests)
            for stage, actions in enumerate(self._stages(request))
            for tool, value in actions
        ]

    def _stages(self, request: Request) -> list[list[tuple[str, str]]]:
        rules = self.rules[request.family.name]
        return [
            [(rule.tool, rule.value) for rule in rules if rule.first],
            [(tool, request.values[OPERATIONS[tool].argument]) for tool in request.family.asked],
            [(rule.tool, rule.value) for rule in rules if not rule.first],
        ]


def _draw_rules(family: Family, random: Random) -> tuple[Rule, ...]:
    return tuple(
        Rule(tool, random.choice(VALUES[OPERATIONS[tool].argument]), first=random.random() < 0.25)
        for tool in random.sample(_RULE_TOOLS, family.rules)
    )
