"""Each publisher's way of scoring: its rule, and what the agent is told about the answer's form."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from evolvelab.benchmarks.scorers import JudgeScorer
from evolvelab.core.models import LanguageModel
from evolvelab.core.tasks import Grade, Task

ScorerName = Literal["gaia", "xbench", "judge"]

_XBENCH_MARKER = "最终答案:"
_BRIEFLY = "Answer briefly, in the language of the question."


@dataclass(frozen=True)
class Scoring:
    description: str
    instructions: str
    """What the agent must know to answer in the form that is scored."""
    verdict: Callable[[str, Task, LanguageModel], Grade]
    uses_judge: bool = True

    def grade(self, answer: str, task: Task, judge: LanguageModel) -> Grade:
        return replace(self.verdict(answer, task, judge), answer=task.answer)


def quasi_exact_match(gold: str, answer: str) -> bool:
    """GAIA's rule: the gold answer decides whether the two are read as numbers, lists or words."""
    if _number(gold) is not None:
        return _number(re.sub("[$%,]", "", answer)) == _number(gold)
    if re.search("[,;]", gold):
        wanted, given = re.split("[,;]", gold), re.split("[,;]", answer)
        return len(wanted) == len(given) and all(map(_same_item, wanted, given))
    no_punctuation = str.maketrans("", "", string.punctuation)
    return _squeezed(gold).translate(no_punctuation) == _squeezed(answer).translate(no_punctuation)


def _same_item(gold: str, item: str) -> bool:
    return _squeezed(gold) == _squeezed(item) if _number(gold) is None else quasi_exact_match(gold, item)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _squeezed(text: str) -> str:
    return "".join(text.split()).lower()


def _gaia(answer: str, task: Task, judge: LanguageModel) -> Grade:
    final = answer.rpartition("FINAL ANSWER:")[2].strip()  # models have learned this marker from GAIA's own prompt
    return Grade(bool(final) and quasi_exact_match(task.answer, final))


def _xbench(answer: str, task: Task, judge: LanguageModel) -> Grade:
    if answer.rpartition(_XBENCH_MARKER)[2].strip() == task.answer:
        return Grade(True)
    return JudgeScorer().grade(answer, task, judge)


SCORINGS: dict[ScorerName, Scoring] = {
    "gaia": Scoring(
        "GAIA's official quasi-exact match",
        "Answer with only a number, a few words or a comma-separated list: no units, articles or explanation.",
        _gaia,
        uses_judge=False,
    ),
    "xbench": Scoring(
        "xBench's rule: an exact match, or else a judge model (with EvolveLab's prompt)", _BRIEFLY, _xbench
    ),
    "judge": Scoring(JudgeScorer.description, _BRIEFLY, JudgeScorer().grade),
}
