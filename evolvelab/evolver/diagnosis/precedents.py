"""Which earlier tasks had this task's solution, and which had one that it has since replaced. No label is used."""

from evolvelab.evolver.diagnosis.case import Case
from evolvelab.evolver.diagnosis.needs import Point, stated, terms

_ENOUGH = 0.7
"""The share of a task's need that a precedent must state."""
_NEARLY_AS_ALIKE = 0.15


def precedents(case: Case, position: int) -> dict[str, set[Point]]:
    """The tasks from which the memory could have learned this one, with what each states of it. The best is last."""
    outcome = case.outcomes[position]
    need = case.needs[outcome.task]
    found = {
        task: points
        for task, lesson in case.lessons.items()
        if lesson.taught and lesson.clock < outcome.clock
        if len(points := _shared(case, outcome.task, task)) >= _ENOUGH * len(need.points)
        if len(need.points) > 1 or _has_a_cue(case, outcome.task, task)
    }
    likeness = {task: need.likeness(case.needs[task]) for task in found}
    best = max(likeness.values(), default=0.0)
    return {
        task: found[task]
        for task in sorted(found, key=likeness.__getitem__)
        if likeness[task] >= best - _NEARLY_AS_ALIKE
    }


def is_outdated(case: Case, old: str, task: str) -> bool:
    """A request like this one, whose solution was another and has not been right since this one's first was."""
    if old not in case.needs:
        return False
    was, now = case.needs[old], case.needs[task]
    order = list(case.needs)
    current = [other for other in order if case.needs[other] == now]
    if any(case.needs[other] == was for other in order[order.index(current[0]) :]):
        return False
    if now.asked:
        return was.asked == now.asked
    common = frozenset.intersection(*(_request(case, other) for other in current))
    return bool(common) and common <= _request(case, old)


def _shared(case: Case, task: str, other: str) -> set[Point]:
    need, theirs = case.needs[task], case.needs[other]
    return set(need.points & theirs.points) | stated(need.answer, case.lessons[other].solution.answer)


def _has_a_cue(case: Case, task: str, other: str) -> bool:
    """Short solutions agree by chance, so the requests must share a word that mostly goes with this solution."""
    order = list(case.lessons)
    since = order[order.index(other) :]  # what came before may be outdated
    for word in _request(case, task) & _request(case, other):
        agree = [bool(_shared(case, task, one)) for one in since if word in _request(case, one)]
        if sum(agree) > _ENOUGH * len(agree):
            return True
    return False


def _request(case: Case, task: str) -> Point:
    return terms(case.lessons[task].solution.query)
