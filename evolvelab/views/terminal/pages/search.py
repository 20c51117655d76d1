"""The search: generation by generation, and one candidate at a time."""

from collections.abc import Iterator

import yaml
from rich.console import Group, RenderableType
from rich.text import Text

from evolvelab.core.errors import InputError, unknown_name
from evolvelab.journal.entries import Candidate, Diagnosis, Generation, Placing, Rejection, Run
from evolvelab.journal.journal import Journal
from evolvelab.views import phrases
from evolvelab.views.lineage import branches, family_tree, members
from evolvelab.views.terminal.blocks import SLOT_STYLES, Cell, Sheet, labelled, page, titled
from evolvelab.views.terminal.scores import arms_table
from evolvelab.views.text import plain
from evolvelab.views.wording import dollars, duration, number, percent

_FIGURES = ["tasks", "success", "score", "tokens", "cost", "delay", "place"]


def generations_page(journal: Journal) -> RenderableType:
    if (command := journal.need(Run).command) != "evolve":
        raise InputError(f"{journal.folder}: a run of `{command}` has no generations. Try --arms or --candidate.")
    ranked, candidates = {one.number: one for one in journal.all(Generation)}, journal.candidates()
    diagnoses, rejections = journal.all(Diagnosis), journal.all(Rejection)
    sections = []
    for generation in sorted({*ranked, *(one.generation for one in diagnoses)}):
        parts = [_diagnosis(one) for one in diagnoses if one.generation == generation]
        parts += [_design(one) for one in candidates if one.parents and one.generation == generation]
        if refused := [one for one in rejections if one.generation == generation]:
            reasons = ((phrases.designer(one.designed_by), one.reason) for one in refused)
            parts.append(titled("Refused designs", labelled(reasons)))
        parts += _ranking(ranked[generation]) if generation in ranked else []
        sections.append(titled(plain(phrases.generation_name(generation), "bold cyan"), page(*parts)))
    return page(*sections, _tree(journal))


def candidate_page(journal: Journal, name: str) -> RenderableType:
    candidates = {candidate.id: candidate for candidate in journal.candidates()}
    if name not in candidates:
        raise unknown_name("candidate", name, candidates)
    candidate, result = candidates[name], journal.result()
    member = next((one for one in members(family_tree(journal)) if one.id == name), None)
    placings = member.placings if member else {}
    rows = [
        [phrases.generation_name(when), *_figures(placing, kept=bool(member and when in member.survived))]
        for when, placing in placings.items()
    ]
    drops = [plain(f"Dropped: {placing.dropped}", "dim") for placing in placings.values() if placing.dropped]
    tested = [arm for arm in result.arms if arm.name == name]
    return page(
        _design(candidate),
        _diagnosis(member.diagnosis) if member and member.diagnosis else None,
        titled("Code", plain(candidate.code)) if candidate.code else titled("Genotype", plain(_yaml(candidate))),
        titled("In the search", Sheet(["", *_FIGURES], rows), *drops) if rows else None,
        titled("In the test", arms_table(tested, result.champion, in_full=True)) if tested else None,
        *(_diagnosis(one) for one in journal.all(Diagnosis) if one.candidate == name),
    )


def _design(candidate: Candidate) -> RenderableType:
    rows: list[tuple[Cell, str]] = [("edit", edit) for edit in candidate.edits]
    rows += [("why", candidate.hypothesis), (plain("fallback", "yellow"), candidate.fallback)]
    heading = Text.assemble(plain(candidate.id, "bold"), plain(f", {phrases.origin(candidate)}"))
    return titled(heading, labelled(rows))


def _diagnosis(diagnosis: Diagnosis) -> RenderableType:
    rows: list[tuple[Cell, str]] = []
    for finding in diagnosis.findings:
        cited = f" (episodes {', '.join(map(str, finding.episodes))})" if finding.episodes else ""
        rows.append((plain(finding.slot, SLOT_STYLES[finding.slot]), finding.text + cited))
    causes = (f"{len(found)} {cause.replace('_', ' ')}" for cause, found in diagnosis.causes.items() if found)
    rows += [("failures", ", ".join(causes)), ("measured", " ".join(diagnosis.facts))]
    rows.append((plain("fallback", "yellow"), diagnosis.fallback))
    heading = Text.assemble(
        plain(f"Diagnosis of {diagnosis.candidate}", "bold"),
        f" for generation {diagnosis.generation}, {phrases.diagnosis_source(diagnosis)}",
    )
    return titled(heading, plain(phrases.unquoted(diagnosis.summary, diagnosis)), labelled(rows))


def _ranking(generation: Generation) -> Iterator[RenderableType]:
    rows = [[one.id, *_figures(one, kept=one.id in generation.survivors)] for one in generation.placings]
    notes = [f"Dropped {one.id}: {one.dropped}" for one in generation.placings if one.dropped]
    notes += ["All tied."] * (generation.tied and len(rows) > 1)
    yield Group(Sheet(["", *_FIGURES], rows), *(plain(note, "dim") for note in notes))


def _figures(placing: Placing, *, kept: bool) -> list[str]:
    place = "dropped" if placing.dropped else "kept" if kept else "front" if placing.front == 0 else ""
    figures = [percent(placing.success), f"{placing.score:.2f}", number(placing.tokens), dollars(placing.usd)]
    return [number(placing.tasks), *figures, duration(placing.delay), place]


def _tree(journal: Journal) -> RenderableType:
    champion, rows = journal.result().champion, []
    for stem, member in branches(family_tree(journal)):
        name = plain(f"{member.id} ★", "bold") if member.id == champion else plain(member.id)
        placing = member.last_placing
        success = percent(placing.success) if placing and placing.tasks else "-"
        edits = "; ".join(member.candidate.edits) or "seed"
        rows.append((Text.assemble((stem, "dim"), name), Text.assemble(f"{success:>4}  ", plain(edits, "dim"))))
    return titled(plain("Family tree", "bold cyan"), labelled(rows))


class _Dumper(yaml.SafeDumper):
    """Prompts and code keep their lines."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml(candidate: Candidate) -> str:
    return yaml.dump(candidate.genotype, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=68).rstrip()
