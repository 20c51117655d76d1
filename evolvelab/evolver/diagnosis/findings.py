"""From the evidence on single failures to the defects that it is strong enough to name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mode

from evolvelab.evolver.diagnosis.case import Case
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.evolver.diagnosis.evidence import Evidence
from evolvelab.journal.entries import Finding

_LEAST_FAILURES = 3
_LEAST_SHARE = 0.12
"""A slot is blamed once it accounts for that many failures, and for this share of all tasks."""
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
        if slot and failures >= max(_LEAST_FAILURES, _LEAST_SHARE * len(case.outcomes)):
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


def summarise(case: Case, evidence: Mapping[int, Evidence], findings: Sequence[Finding]) -> str:
    if findings:
        return headline(case, findings[0])
    blamed = sum(bool(CAUSES[one.cause].slot) for one in evidence.values())
    count = Counter(one.cause for one in evidence.values())
    room = [
        "a lower cost, from a shorter recall or fewer model calls" if case.placing.tokens else "",
        f"records that the agent follows more easily ({count['agent']} failed)" if count["agent"] else "",
        f"lessons that carry over to new tasks ({count['never_seen']} failed)" if count["never_seen"] else "",
    ]
    sorted_out = f" Failures that point to memory: {blamed}. Unexplained: {count['unknown']}." if evidence else ""
    left = f" The room that is left: {'; '.join(filter(None, room))}." if any(room) else ""
    return f"{_passed(case)} No defect has enough evidence.{sorted_out}{left}"


def headline(case: Case, gravest: Finding) -> str:
    return f"{_passed(case)} The gravest defect is in {gravest.slot}. {gravest.text}"


def _passed(case: Case) -> str:
    return f"{len(case.outcomes) - len(case.failures)} of {len(case.outcomes)} tasks passed."


def _refuted(case: Case, evidence: Mapping[int, Evidence], cause: str) -> bool:
    """Its remedy failed in every rerun, and no other memory passed those tasks either."""
    suspects = {position: one for position, one in evidence.items() if one.if_it_passes == cause}
    reruns = [one.confirmed for one in suspects.values() if one.confirmed is not None]
    solved = (rival.get(case.outcomes[position].task) for rival in case.rivals.values() for position in suspects)
    return len(reruns) >= _REFUTATIONS and not any(reruns) and not any(solved)


def _describe(case: Case, cause: str, evidence: Sequence[Evidence]) -> str:
    culprits = sorted({one.record.retired.component for one in evidence if one.record and one.record.retired})
    lost = CAUSES[cause].slot in ("store", "manage") and cause != "stale"
    by = f", by {' and '.join(culprits)}" if lost else ""
    confirmed = sum(bool(one.confirmed) for one in evidence)
    reruns = f"; {confirmed} passed when rerun with the solution alone in view" if confirmed else ""
    return f"{CAUSES[cause].sentence} ({len(evidence)} of {len(case.failures)} failures{by}{reruns}.)"
