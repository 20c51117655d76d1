"""The defect profile that a designer model reports, and the check of its citations."""

from typing import Any, get_args

from pydantic import BaseModel

from evolvelab.core.memory import Slot
from evolvelab.core.tasks import Tool
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.evolver.diagnosis.findings import bank_of, by_cause
from evolvelab.evolver.diagnosis.replay import Replay, as_number, one_line
from evolvelab.journal.entries import Diagnosis, Finding

_MOST_FINDINGS = 4
_LONGEST_TEXT = 700

_FINDING = {
    "type": "object",
    "properties": {
        "slot": {"type": "string", "enum": list(get_args(Slot))},
        "cause": {"type": "string", "enum": [*(name for name, cause in CAUSES.items() if cause.slot), "unknown"]},
        "text": {"type": "string", "description": "What goes wrong, and which component or gene does it."},
        "episodes": {"type": "array", "items": {"type": "integer"}, "description": "The episodes that show it."},
    },
    "required": ["slot", "cause", "text", "episodes"],
}
REPORT = Tool(
    "report",
    "Hand in the defect profile. This ends the investigation.",
    {
        "summary": {"type": "string", "description": "One or two sentences."},
        "findings": {"type": "array", "items": _FINDING, "description": "Gravest first. It may be empty."},
    },
    ("summary", "findings"),
)


class Claim(BaseModel):
    slot: Slot
    text: str
    cause: str = ""
    episodes: list[Any] = []


class Profile(BaseModel):
    summary: str
    findings: list[Claim]


def adopt(profile: Profile, replay: Replay, diagnosis: Diagnosis) -> Diagnosis:
    """The model's profile in place of the evidence's findings, as far as its citations hold."""
    findings, facts = [], list(diagnosis.facts)
    for claim in profile.findings[:_MOST_FINDINGS]:
        if finding := _checked(claim, replay):
            findings.append(finding)
        else:
            facts.append(f"The designer's finding on {claim.slot} was dropped: it cited no episode that can show it.")
    if profile.findings and not findings:
        fallback = "None of the designer model's findings cited an episode that can show it."
        return diagnosis.model_copy(update={"facts": tuple(facts), "fallback": fallback})
    # The model's summary may rest on a finding that was dropped.
    whole = len(facts) == len(diagnosis.facts)
    summary = one_line(profile.summary, _LONGEST_TEXT) if whole else findings[0].text
    return diagnosis.model_copy(
        update={
            "by": "model",
            "summary": summary or diagnosis.summary,
            "findings": tuple(findings),
            "facts": tuple(facts),
        }
    )


def _checked(claim: Claim, replay: Replay) -> Finding | None:
    """An episode counts if no outside fault spoiled it, and the model read it or the evidence blames the same slot."""
    agreed = {position: one for position, one in replay.evidence.items() if CAUSES[one.cause].slot == claim.slot}
    spoiled = by_cause(replay.evidence).get("fault", ())
    cited = sorted((replay.read | agreed.keys()).difference(spoiled).intersection(map(as_number, claim.episodes)))
    if not cited:
        return None
    support = {position: agreed[position] for position in cited if position in agreed}
    fits = claim.cause in CAUSES and CAUSES[claim.cause].slot == claim.slot
    cause = claim.cause if fits else next(iter(by_cause(support)), "unknown")
    return Finding(
        slot=claim.slot,
        text=one_line(claim.text, _LONGEST_TEXT) or CAUSES[cause].sentence,
        episodes=tuple(cited),
        cause=cause,
        bank=bank_of(support.values()),
    )
