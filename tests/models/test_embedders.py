import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.core.usage import metered
from evolvelab.models.budget import Budget
from evolvelab.models.embedders import WordEmbedder

HOSTED = "openai/text-embedding-3-small"


@given(st.lists(st.text()))
def test_word_vectors_have_unit_length(texts):
    assert np.linalg.norm(WordEmbedder().embed(texts), axis=1) == pytest.approx([1] * len(texts), abs=1e-5)


@pytest.mark.parametrize("texts", [["Book a room", "book the room", "send mail"], ["预订房间", "房间", "邮件"]])
def test_shared_words_bring_texts_closer(texts):
    query, near, far = WordEmbedder().embed(texts)
    assert query @ near > query @ far + 0.3


def test_a_hosted_embedder_pays_once_for_each_text(connect, server, store):
    budget = Budget(1)
    server.faults = ["500", "empty"]
    first = connect(budget=budget).embedder(HOSTED).embed(["a b", "c", "a b", ""])
    second = connect(budget=budget).embedder(HOSTED).embed(["d", "c"])
    assert [request["input"] for request in server.requests[2:]] == [["a b", "c", " "], ["d"]]
    assert np.array_equal(first[1], second[1])
    assert np.linalg.norm(first, axis=1) == pytest.approx([1] * 4)
    assert store.usd == pytest.approx(budget.spent_usd)
    assert budget.spent_usd > 0


def test_many_texts_go_in_batches_and_are_charged_alike_when_stored(connect, server):
    usages = []
    for _ in range(2):
        with metered() as meter:
            assert len(connect().embedder(HOSTED).embed([str(number) for number in range(100)])) == 100
        usages.append(meter.usage)
    assert [len(request["input"]) for request in server.requests] == [64, 36]
    assert usages[0] == usages[1]
