"""A small designer model cannot investigate. It says which of the evidence's findings comes first."""

from evolvelab.core.errors import PromptTooLong
from evolvelab.core.models import LanguageModel, Prompt, chat
from evolvelab.core.templates import render_prompt
from evolvelab.core.transcript import write_action
from evolvelab.evolver.diagnosis.case import Case
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.evolver.diagnosis.findings import headline
from evolvelab.evolver.diagnosis.replay import one_line
from evolvelab.journal.entries import Diagnosis

_MOST_OPTIONS = 4
_EXAMPLES = 2
_LINE = 110
"""Characters. A local model takes long to read, so the whole prompt stays near 400 tokens."""


def choose(model: LanguageModel, case: Case, diagnosis: Diagnosis) -> Diagnosis:
    options = {str(number): finding for number, finding in enumerate(diagnosis.findings[:_MOST_OPTIONS], 1)}
    if len(options) < 2:
        return diagnosis
    text = render_prompt(
        "diagnose_small",
        examples=[_sketch(case, finding.episodes[0]) for finding in diagnosis.findings[:_EXAMPLES]],
        options=[(CAUSES[finding.cause].sentence, len(finding.episodes)) for finding in options.values()],
    )
    grammar = "root ::= " + " | ".join(f'"{number}"' for number in options)
    try:
        reply = model.complete(Prompt(chat(text), grammar=grammar, max_tokens=4))
    except PromptTooLong:
        return diagnosis.model_copy(update={"fallback": "The evidence did not fit the designer model's context."})
    if not (chosen := options.get(reply.text.strip())):
        return diagnosis.model_copy(update={"fallback": "The designer model chose none of the findings."})
    findings = (chosen, *(finding for finding in diagnosis.findings if finding != chosen))
    return diagnosis.model_copy(update={"by": "model", "findings": findings, "summary": headline(case, chosen)})


def _sketch(case: Case, position: int) -> dict[str, str]:
    episode, served = case.episodes[position], case.served(position)
    actions = ", ".join(write_action(step.action) for step in episode.steps if step.action)
    recalled = (served[-1].key or served[-1].body) if served else case.recalled(position)
    lines = {"task": episode.task.query, "recalled": recalled, "did": actions or episode.answer}
    return {name: one_line(text, _LINE) or "nothing" for name, text in lines.items()}
