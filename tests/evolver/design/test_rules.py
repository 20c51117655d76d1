import json
from dataclasses import replace

import pytest

from evolvelab.core.usage import estimate_tokens
from evolvelab.evolver.design import design
from evolvelab.evolver.design.brief import write_brief
from evolvelab.evolver.design.merit.expectation import Expectation
from evolvelab.evolver.design.merit.rehearsal import Rehearsal
from evolvelab.evolver.design.merit.shortlist import Shortlist
from evolvelab.evolver.design.proposals import single_variants
from evolvelab.evolver.planning.candidates import control
from evolvelab.evolver.planning.stored import finished_generations
from evolvelab.evolver.selection.generation import run_generation
from evolvelab.journal.entries import Candidate, Finding, Notice, Rejection
from evolvelab.trials.memories import genotype_of
from tests.evolver.design.seeds import SOUND, planted
from tests.support.scripted import ScriptedModel, text_of


def brief_of(lab, diagnosis):
    return write_brief(lab, diagnosis, finished_generations(lab.journal))


@pytest.mark.parametrize(
    ("defects", "cures"),
    [
        (["keeps only failures"], ["corrections false → true"]),
        (["cuts to size"], ["manage: "]),
        (["ignores corrections", "floor too high"], ["corrections false → true", "floor 0.95 → 0"]),
    ],
)
def test_the_first_child_cures_the_defects(bred, defects, cures):
    lab, diagnosis = bred([planted(*defects)])
    edits = "; ".join(design(lab, [diagnosis], 1)[0].edits)
    assert all(cure in edits for cure in cures)


def test_a_clear_cure_gets_no_siblings(bred):
    lab, diagnosis = bred([planted("floor too high")], recipe={"experience": 32, "learn_tasks": 32})
    [child] = design(lab, [diagnosis], 1)
    assert "retrieve: rank floor 0.95 → 0" in child.edits
    assert any("clear cure for seed0" in notice.text for notice in lab.journal.all(Notice))


def test_siblings_of_a_sound_parent_pursue_different_ideas(bred):
    lab, diagnosis = bred()
    children = design(lab, [diagnosis], 1)
    assert [(child.id, child.parents, child.designed_by) for child in children] == [
        (f"g1-{number}", ("seed0",), "rules") for number in (1, 2, 3)
    ]
    assert len({child.edits[0] for child in children}) > 1


def test_a_parent_that_calls_a_model_is_mended_from_the_findings_alone(bred):
    lab, diagnosis = bred([planted("floor too high", "tiny store") | {"encode": "distill"}], recipe={"children": 1})
    findings = [
        Finding(slot="store", cause="evicted", text="Full.", episodes=(0, 1, 2)),
        Finding(slot="retrieve", text="Nothing comes back.", episodes=(3, 4)),
    ]
    [child] = design(lab, [diagnosis.model_copy(update={"findings": findings, "causes": {}})], 1)
    assert set(child.edits) >= {"store: table capacity 4 → 0", "retrieve: rank floor 0.95 → 0"}
    assert child.hypothesis == "Full. Nothing comes back."


def test_a_rehearsal_takes_in_the_users_logs(bred, tmp_path):
    logs = tmp_path / "logs.jsonl"
    logs.write_text(
        "\n".join(json.dumps({"query": f"Request {n}", "calls": [{"tool": "a.b"}], "passed": True}) for n in range(12))
    )
    brief = brief_of(*bred(experience=str(logs)))
    assert Rehearsal(brief).show(brief.genotype).tokens > 0  # its one batch of tasks can recall nothing else


def test_skills_that_rules_write_for_a_small_model_are_rehearsed_by_their_code(bred):
    brief = replace(brief_of(*bred()), small_memory_model=True)
    voyager, legomem = (genotype_of(control(name)) for name in ("voyager", "legomem"))
    assert Rehearsal(brief).show(voyager).held > 0.8 * Rehearsal(brief).show(brief.genotype).held > 0
    assert Rehearsal(brief).show(legomem) is None
    assert Rehearsal(replace(brief, small_memory_model=False)).show(voyager) is None


def test_the_forms_of_one_component_leave_rehearsals_for_other_edits(bred):
    skills = SOUND | {"encode": {"use": "skill", "author": "rules"}}
    lab, diagnosis = bred([skills])
    finding = Finding(slot="encode", cause="hard_to_follow", text="Hard.", episodes=tuple(range(8)))
    likely = Shortlist(brief_of(lab, diagnosis.model_copy(update={"findings": [finding]}))).likely
    assert 1 <= sum("skill → trace" in option.variant.lines[0] for option in likely) <= 4
    assert any(option.variant.lines[0].startswith("retrieve") for option in likely)


@pytest.mark.parametrize("designer", ["rules", "random"])
def test_what_came_later_does_not_change_a_replayed_generation(bred, designer):
    lab, diagnosis = bred(designer=designer, recipe={"experience": 8})
    children = design(lab, [diagnosis], 1)
    for candidate in (*children, control("trace")):
        lab.journal.put(candidate)
    run_generation(lab, 1, parents=lab.settings.providers, children=children)
    assert design(lab, [diagnosis], 1) == children
    later = design(lab, [diagnosis.model_copy(update={"generation": 2})], 2)
    assert len({genotype_of(child).fingerprint() for child in (*children, *later)}) == 6


def test_random_edits_ignore_the_evidence_and_keep_to_the_cap(bred):
    lab, diagnosis = bred([planted("tiny store")], designer="random", recipe={"children": 10})
    children = design(lab, [diagnosis], 1)
    assert children == design(lab, [diagnosis.model_copy(update={"findings": (), "causes": {}})], 1)
    assert len(children) == 10
    assert not any(genotype_of(child).needs_model for child in children)
    lab.settings = lab.settings.model_copy(update={"seed": 1})
    assert design(lab, [diagnosis], 1) != children


def test_a_seed_with_no_bank_gets_one(bred):
    lab, diagnosis = bred([], recipe={"children": 1})
    [child] = design(lab, [diagnosis], 1)
    assert child.edits == ("add bank: trace, rank k=3",)


def test_the_ledger_steers_away_from_a_move_that_lost(bred):
    lab, diagnosis = bred(recipe={"experience": 32, "learn_tasks": 32})
    before = brief_of(lab, diagnosis)
    variants = {variant.lines[0]: variant for variant in single_variants(before)}
    lost = variants["retrieve: rank floor 0 → 0.5"].genotype.to_data()
    lost["banks"][0]["retrieve"][0]["floor"] = 1
    lab.journal.put(child := Candidate(id="g1-1", generation=1, parents=("seed0",), genotype=lost))
    run_generation(lab, 1, parents=lab.settings.providers, children=[child])
    after = brief_of(lab, diagnosis)
    [tried] = after.ledger
    assert (tried.tasks, tried.won, tried.survived) == (8, 0, False)
    assert tried.lost > 0
    assert tried.cost < 1
    alike, other = variants["retrieve: rank floor 0 → 0.15"], variants["retrieve: rank k 3 → 2"]
    assert Expectation(after).gain(alike) < 0 < Expectation(before).gain(alike)
    assert Expectation(after).gain(other) == Expectation(before).gain(other)


def test_a_small_model_makes_a_real_choice_from_a_short_menu_that_holds_the_cure(bred):
    model = ScriptedModel("2", small=True)
    lab, diagnosis = bred([planted("floor too high")], model=model)
    children = design(lab, [diagnosis], 1)
    for child, prompt in zip(children, model.prompts, strict=True):
        assert f"2. {'; '.join(child.edits)}" in text_of(prompt)
        assert prompt.grammar.startswith('root ::= "1" | "2"')
        assert estimate_tokens(text_of(prompt)) < 300
        assert (child.designed_by, child.fallback) == ("model", "")
    assert "floor 0.95 → 0" in "; ".join(children[0].edits)


def test_rules_stand_in_visibly_for_a_small_model_that_picks_nothing(bred):
    lab, diagnosis = bred([SOUND], model=ScriptedModel("", small=True), recipe={"children": 1})
    [child] = design(lab, [diagnosis], 1)
    assert child.designed_by == "rules"
    assert "names no entry" in child.fallback
    assert [one.attempt for one in lab.journal.all(Rejection)] == [1, 2, 3]
    assert sum("stood in" in notice.text for notice in lab.journal.all(Notice) if notice.warning) == 1
