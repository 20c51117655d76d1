from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.core.errors import BudgetSpent
from evolvelab.core.models import Prompt, chat
from evolvelab.core.parallel import in_background, side_by_side
from evolvelab.models.budget import Budget


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=20))
def test_the_cap_is_never_passed(calls):
    budget = Budget(20)

    def call(costs):
        with suppress(BudgetSpent), budget.reserve(max(costs)):
            budget.spend(min(costs))

    side_by_side(call, calls, threads=4)
    assert budget.spent_usd <= 20


def test_a_call_waits_when_only_a_reservation_is_in_its_way():
    budget = Budget(10)

    def call():
        with budget.reserve(6):
            return budget.left

    with budget.reserve(6):
        waiting = in_background(call)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
        budget.spend(1)
    assert waiting.result(10) == 9


def test_money_held_back_is_out_of_reach_until_released():
    budget = Budget(10, spent_usd=3)
    budget.held_back = 5
    with pytest.raises(BudgetSpent, match="held back"), budget.reserve(4):
        pass
    budget.held_back = 0
    with budget.reserve(4):
        assert budget.left == 7


def test_concurrent_calls_use_most_of_a_cap_and_no_more(connect, server, store):
    server.script, server.delay = "x" * 396, 0.02
    budget = Budget(0.001)
    model = connect(budget=budget, concurrency=16).model("openai/gpt-4o-mini", "agent")
    with pytest.raises(BudgetSpent, match="--max-usd"):
        side_by_side(model.complete, [Prompt(chat(str(n)), max_tokens=100) for n in range(40)])
    assert 0.0009 < budget.spent_usd <= 0.001
    assert store.usd == pytest.approx(budget.spent_usd)
    assert len(store.calls) == len(server.requests)
