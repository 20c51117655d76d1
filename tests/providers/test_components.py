"""Genes that no published system exercises."""

import pytest

from evolvelab.core.errors import PromptTooLong
from evolvelab.core.usage import metered
from tests.support.memories import bodies, design, episode, items, memory_of, replying, step
from tests.support.memory_model import memory_model
from tests.support.scripted import ScriptedModel, text_of


def offboard(who, told="security", **rest):
    return episode(f"Offboard {who} from the team", step("desk.close", who=who), step("mail.send", to=told), **rest)


def fates(memory):
    return [r.retired and (r.retired.slot, r.retired.reason) for r in memory.records(retired=True)]


def test_trace_reads_like_the_live_transcript_with_the_nearest_last():
    memory = memory_of("trace")
    memory.take_in_memory(episode("pay the bill", step("bank.guess", failed=True), step("bank.pay", "Paid.", to="Al")))
    memory.take_in_memory(episode("water the fern"))
    assert memory.recall("pay a bill").endswith(
        '\n\nTask: pay the bill\nAction: bank.pay(to="Al")\nResult: Paid.\nDone.'
    )


@pytest.mark.parametrize(
    ("genes", "kept"),
    [
        ({}, [True]),
        ({"corrections": False}, []),
        ({"outcomes": "all"}, [False, True]),
        ({"outcomes": "failure"}, [False, True]),
    ],
)
def test_a_correction_is_stored_like_a_success(genes, kept):
    memory = memory_of(design({"use": "trace", **genes}))
    memory.take_in_memory(episode("a", step("desk.wrong"), passed=False, correction=[step("desk.right")]))
    assert [record.passed for record in memory.records()] == kept
    assert all(("desk.right" in record.body) == record.passed for record in memory.records())
    assert all(record.body.startswith("This attempt failed") != record.passed for record in memory.records())


@pytest.mark.parametrize(
    ("repeat", "expected"),
    [("append", [None, None]), ("skip", [None, ("store", "refused")]), ("replace", [("store", "replaced"), None])],
)
@pytest.mark.parametrize(("key", "similarity"), [("pattern", 1), ("task", 0.75)])
def test_a_table_treats_tasks_of_one_kind_as_repeats(repeat, expected, key, similarity):
    memory = memory_of(
        design({"use": "trace", "key": key}, {"use": "table", "repeat": repeat, "similarity": similarity})
    )
    memory.take_in_batch([offboard("Ann"), offboard("Bo")])
    assert fates(memory) == expected


@pytest.mark.parametrize(("keep", "stays"), [("newest", "beta"), ("used", "alpha"), ("quality", "alpha")])
def test_a_full_table_keeps_what_its_gene_says(keep, stays):
    memory = memory_of(design(store={"use": "table", "capacity": 2, "keep": keep}, retrieve={"use": "rank", "k": 1}))
    memory.take_in_batch([episode("alpha"), episode("beta")])
    memory.recall("alpha again")
    memory.take_in_memory(episode("alpha again"))
    assert [record.key for record in memory.records()] == [stays, "alpha again"]


def test_the_newer_procedure_wins_only_where_it_conflicts():
    merge = {"use": "merge", "keep": "newer", "only": "conflicting", "similarity": 0.7}
    memory = memory_of(design(manage=merge))
    memory.take_in_batch([offboard("Ann"), offboard("Bo"), episode("water a fern")])
    assert memory.count() == 3
    memory.take_in_batch([offboard("Cy", "legal"), offboard("Di", "legal")])
    assert fates(memory) == [("manage", "replaced")] * 2 + [None] * 3
    assert "security" not in memory.recall("Offboard Ed from the team")


@pytest.mark.parametrize(("by", "left"), [("age", []), ("disuse", ["alpha"])])
def test_old_records_are_pruned_by_the_logical_clock(by, left):
    memory = memory_of(design(retrieve={"use": "rank", "k": 1}, manage={"use": "prune", "by": by, "tasks": 4}))
    memory.take_in_batch([episode("alpha"), episode("beta")])
    for turn in range(4):
        assert memory.count() == 2 or turn == 3
        memory.recall("alpha")
        memory.take_in_memory(episode("alpha", passed=False))
    assert [record.key for record in memory.records()] == left


def test_a_pass_ends_a_streak_of_failures():
    memory = memory_of(design(store={"use": "table", "repeat": "skip"}, manage={"use": "prune", "uses": 2}))
    counts = []
    for passed in (True, False, True, False, False):
        memory.recall("alpha")
        memory.take_in_memory(episode("alpha", passed=passed))
        counts.append(memory.count())
    assert counts == [1, 1, 1, 1, 0]


def test_recency_can_outweigh_a_closer_match_but_not_the_floor():
    memory = memory_of(design(retrieve={"use": "rank", "k": 1, "recency": 1, "half_life": 1, "floor": 0.3}))
    memory.take_in_batch([offboard("Ann"), offboard("Bo", "legal"), episode("water a fern")])
    assert "legal" in memory.recall("Offboard Ann from the team")
    assert memory.recall("quantum chromodynamics") == ""


@pytest.mark.parametrize(
    ("stored", "asked"), [("what's the O'Neil file", "O'Neil AND \"NEAR("), ("请取消明天的会议", "会议")]
)
def test_word_search_takes_any_text(stored, asked):
    memory = memory_of(design(retrieve={"use": "rank", "dense": 0, "lexical": 1}))
    memory.take_in_batch([episode(stored), episode("something else")])
    assert [item.metadata["records"] for item in items(memory, asked)] == [[1]]


def test_a_neighbour_scores_its_finder_times_the_edge_times_the_decay():
    stages = [{"use": "rank", "k": 1, "order": "best_first"}, {"use": "expand", "follow": "edges"}]
    memory = memory_of(design(store="graph", retrieve=stages))
    memory.take_in_batch([episode("red green blue white"), episode("red green blue black"), episode("other")])
    assert [item.score for item in items(memory, "white")] == pytest.approx([0.5, 0.5 * 0.75 * 0.7])


def test_pruning_edges_cuts_a_failing_record_off_and_keeps_it():
    stages = [{"use": "rank", "k": 1}, {"use": "expand", "follow": "edges"}]
    memory = memory_of(design("trace", "graph", stages, {"use": "prune", "uses": 1, "target": "edges"}))
    memory.take_in_batch([episode("red green blue white"), episode("red green blue black")])
    assert len(items(memory, "white")) == 2
    memory.take_in_memory(episode("white", passed=False))
    assert len(items(memory, "white")) == 1 and memory.count() == 2


def test_a_rating_can_overrule_similarity():
    model = ScriptedModel(lambda prompt: '{"rating": 9}' if "far" in text_of(prompt) else '{"rating": 2}')
    memory = memory_of(design(retrieve=["rank", {"use": "judge", "mode": "rate", "keep": 1}]), model=model)
    memory.take_in_batch([episode("near"), episode("far")])
    assert "far" in memory.recall("near")


def test_prompts_and_tasks_are_never_read_as_templates():
    model = replying()
    memory_of(design({"use": "distill", "prompt": "{{ 6*7 }} {x}"}), model=model).take_in_memory(episode("{{ y }} %s"))
    assert all(text in text_of(model.prompts[0]) for text in ("{{ 6*7 }} {x}", "{{ y }} %s"))


def test_a_small_model_gets_a_short_prompt_and_a_tight_reply():
    model = memory_model(small=True)
    memory_of("reasoningbank", model=model).take_in_memory(episode("a", *[step("desk.read", "x" * 900)] * 40))
    (prompt,) = model.prompts
    assert len(text_of(prompt)) < 1500 and prompt.max_tokens < 150
    assert prompt.schema["properties"]["lessons"]["maxItems"] == 2


def test_an_overlong_reply_is_cut_not_lost():
    memory = memory_of(design({"use": "distill", "items": 1, "words": 10}), model=replying(lessons=[["x" * 99, "y"]]))
    memory.take_in_memory(episode("a"))
    assert bodies(memory) == ["Lesson: " + "x" * 69 + "…"]


def test_a_prompt_that_overflows_is_counted_and_not_sent_again():
    def overflow(prompt):
        raise PromptTooLong("too long")

    model = ScriptedModel(overflow)
    with metered() as meter:
        memory_of("reasoningbank", model=model).take_in_memory(episode("a"))
    assert len(model.prompts) == meter.usage.unusable == 1


def test_a_lone_agents_corrected_steps_are_filed_under_its_task():
    memory = memory_of("praxis")
    memory.take_in_memory(episode("the task", passed=False, correction=[step("desk.right", subtask="a piece")]))
    assert memory.recall("the task", step=1).startswith("Task: the task\nAction: desk.right()")
