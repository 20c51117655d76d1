"""From the evidence on single failures to the defects that it is strong enough to name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from statistics import mode

from evolvelab.core.memory import Slot
from evolvelab.evolver.diagnosis.case import Case
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.evolver.diagnosis.evidence import Evidence
from evolvelab.journal.entries import Finding

_LEAST_FAILURES = 3
_LEAST_SHARE = 0.15
"""A slot is blamed once it accounts for that many failures, and for this share of all tasks."""
_LEAST_STALE = 2
"""Fewer do here, since a solution does not change by accident."""
_USUAL_MISSES = 0.1
_DEVIATIONS = 1.5
"""Even a good search misses now and then, so retrieval must also be this far above that rate."""
_REFUTATIONS = 2


def by_cause(evidence: Mapping[int, Evidence]) -> dict[str, tuple[int, ...]]:
    """The positions under each cause, commonest first."""
    positions = defaultdict(list)
    for position, one in evidence.items():
        positions[one.cause].append(position)
    return {cause: tuple(positions[cause]) for cause in sorted(positions, key=lambda cause: -len(positions[cause]))}


def find_defects(case: Case, evidence: Mapping[int, Evidence]) -> list[Finding]:
    """Gravest first."""
    causes = {cause: found for cause, found in by_cause(evidence).items() if not _refuted(case, evidence, cause)}
    blame = Counter(CAUSES[cause].slot for cause, positions in causes.items() for _ in positions)
    findings: list[Finding] = []
    for slot, failures in blame.most_common():
        if slot and failures >= _least_failures(slot, len(case.outcomes), stale=len(causes.get("stale", ()))):
            first, *rest = (cause for cause in causes if CAUSES[cause].slot == slot)
            findings += [
                Finding(
                    slot=slot,
                    text=_describe(case, cause, [evidence[position] for position in causes[cause]]),
                    episodes=causes[cause],
                    cause=cause,
                    bank=bank_of(evidence[position] for position in causes[cause]),
                )
                for cause in (first, *(cause for cause in rest if len(causes[cause]) > 1))
            ]
    return findings


def bank_of(evidence: Iterable[Evidence]) -> int | None:
    banks = [one.record.bank for one in evidence if one.record]
    return mode(banks) if banks else None


def reruns_of(evidence: Mapping[int, Evidence], cause: str) -> list[bool]:
    """How the reruns went that put this cause to the test."""
    return [one.confirmed for one in evidence.values() if one.if_it_passes == cause and one.confirmed is not None]


def summarise(case: Case, evidence: Mapping[int, Evidence], findings: Sequence[Finding]) -> str:
    if findings:
        return headline(case, findings[0])
    count = Counter(one.cause for one in evidence.values())
    blamed = [cause for cause in count if CAUSES[cause].slot]
    refuted = [cause for cause in blamed if _refuted(case, evidence, cause)]
    room = [
        "a lower cost, from a shorter recall or fewer model calls",
        f"records that the agent follows more easily ({count['agent']} failed)" if count["agent"] else "",
        f"lessons that carry over to new tasks ({count['never_seen']} failed)" if count["never_seen"] else "",
    ]
    sentences = [
        f"{_passed(case)} No defect has enough evidence.",
        f"Failures that point to memory: {sum(count[cause] for cause in blamed)}." if blamed else "",
        f"Reruns with the solution in view failed too, which speaks against {', '.join(refuted)}." if refuted else "",
        f"Failures without evidence: {count['unknown']}." if count["unknown"] else "",
        f"The room that is left: {'; '.join(filter(None, room))}.",
    ]
    return " ".join(filter(None, sentences))


def headline(case: Case, gravest: Finding) -> str:
    return f"{_passed(case)} The gravest defect is in {gravest.slot}. {gravest.text}"


def _passed(case: Case) -> str:
    return f"{len(case.outcomes) - len(case.failures)} of {len(case.outcomes)} tasks passed."


def _least_failures(slot: Slot, tasks: int, *, stale: int) -> float:
    if slot == CAUSES["stale"].slot and stale >= _LEAST_STALE:
        return _LEAST_STALE
    by_chance = tasks * _USUAL_MISSES + _DEVIATIONS * sqrt(tasks * _USUAL_MISSES * (1 - _USUAL_MISSES))
    return max(_LEAST_FAILURES, _LEAST_SHARE * tasks, by_chance if slot == "retrieve" else 0)


def _refuted(case: Case, evidence: Mapping[int, Evidence], cause: str) -> bool:
    """Its remedy failed in every rerun, and no other memory passed those tasks either."""
    tasks = [case.outcomes[position].task for position, one in evidence.items() if one.if_it_passes == cause]
    solved = (rival.get(task) for rival in case.rivals.values() for task in tasks)
    reruns = reruns_of(evidence, cause)
    return len(reruns) >= _REFUTATIONS and not any(reruns) and not any(solved)


def _describe(case: Case, cause: str, evidence: Sequence[Evidence]) -> str:
    culprits = sorted({one.record.retired.component for one in evidence if one.record and one.record.retired})
    lost = CAUSES[cause].slot in ("store", "manage") and cause != "stale"
    by = f", by {' and '.join(culprits)}" if lost else ""
    confirmed = sum(bool(one.confirmed) for one in evidence)
    reruns = f"; {confirmed} passed when rerun with the solution alone in view" if confirmed else ""
    return f"{CAUSES[cause].sentence} ({len(evidence)} of {len(case.failures)} failures{by}{reruns}.)"
