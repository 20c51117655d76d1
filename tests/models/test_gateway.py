import subprocess
import sys
import time

import numpy as np
import pytest

from evolvelab.core.errors import InputError, Stopped, ToolFault
from evolvelab.core.models import Prompt, chat
from evolvelab.core.parallel import in_background, side_by_side
from evolvelab.core.usage import metered
from evolvelab.models.budget import Budget
from evolvelab.models.gateway import Gateway
from evolvelab.models.names import DEFAULT_EMBEDDER, DEFAULT_MODEL, api_bases
from tests.support.loopback import Loopback, Raw, completion, failure, text_of

PRICED = "openai/gpt-4o-mini"
HELLO = Prompt(chat("hello"))


def test_a_stored_reply_is_charged_alike_but_not_fetched_again(connect, server, capfd):
    usages = []
    for purpose in ("agent", "judge"):
        with metered() as meter:
            assert connect().model(PRICED, purpose).complete(HELLO).text == "ok"
        usages.append(meter.usage)
    assert len(server.requests) == 1
    assert usages[0] == usages[1]
    assert usages[0].usd == pytest.approx(np.dot(connect().price(PRICED), (2, 1)))
    assert capfd.readouterr() == ("", "")


def test_content_model_settings_and_repeat_each_get_their_own_reply(connect, server):
    gateway = connect()
    for prompt in (HELLO, Prompt(chat("other")), Prompt(chat("hello"), sample=1), Prompt(chat("hello"), max_tokens=9)):
        gateway.model(PRICED, "agent").complete(prompt)
    gateway.model(PRICED, "agent", repeat=1).complete(HELLO)
    gateway.model("openai/other", "agent").complete(HELLO)
    assert len(server.requests) == 6


def test_identical_calls_in_flight_share_one_answer(model, server):
    server.delay = 0.1
    with metered() as meter:
        side_by_side(model.complete, [HELLO] * 8)
    assert (len(server.requests), meter.usage.calls) == (1, 8)


def test_calls_in_flight_are_limited(connect, server):
    server.delay = 0.2
    side_by_side(connect(concurrency=3).model(PRICED, "agent").complete, [Prompt(chat(str(n))) for n in range(7)])
    assert server.peak == 3


def test_an_unpriced_model_has_tokens_but_no_cost_and_refuses_a_cap(connect, server):
    capped = connect(budget=Budget(1))
    for use in (lambda: capped.check("openai/mine"), lambda: capped.model("openai/mine", "agent").complete(HELLO)):
        with pytest.raises(InputError, match="no known price"):
            use()
    assert not server.requests
    with metered() as meter:
        connect().model("openai/mine", "agent").complete(HELLO)
    assert (meter.usage.tokens, meter.usage.usd) == (3, None)


def test_missing_usage_is_estimated(model, server):
    server.script = lambda request: Raw(completion(request, "x" * 400) | {"usage": None})
    with metered() as meter:
        model.complete(Prompt(chat("y" * 4000)))
    assert 1000 <= meter.usage.input_tokens < 1100
    assert meter.usage.output_tokens == 100
    assert meter.usage.usd > 0


def test_a_lone_surrogate_can_be_sent(model, server):
    server.script = text_of
    assert model.complete(Prompt(chat("é \ud83d"))).text == "é ?"


def test_a_keyless_server_passes_the_check_with_no_call(connect, server):
    connect().check("openai/mine")
    connect().check_embedder("openai/vectors")
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("anthropic/claude-sonnet-4-5", "Set ANTHROPIC_API_KEY"),
        ("opnai/gpt-4o", "Did you mean 'openai/gpt-4o'"),
        ("mine", "openai/MODEL with --api-base"),
        ("local:/no/such/model.gguf", "no such file"),
        ("local:not a name", "OWNER/MODEL"),
        ("words", "--embedder"),
    ],
)
def test_a_model_that_cannot_work_is_refused_with_the_fix(connect, monkeypatch, tmp_path, name, fix):
    monkeypatch.setenv("EVOLVELAB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=fix):
        connect().check(name)


def test_a_server_that_is_down_fails_the_check():
    with Loopback() as stopped:
        gateway = Gateway(api_bases={"openai": stopped.url})
    with pytest.raises(InputError, match="cannot be reached"):
        gateway.check("openai/mine")


def test_the_api_base_goes_to_the_first_hosted_provider_only():
    names = [DEFAULT_MODEL, "words", "gpt-4o-mini", "anthropic/claude"]
    assert api_bases("http://127.0.0.1:1/v1/", names) == {"openai": "http://127.0.0.1:1/v1"}
    assert api_bases(None, names) == {}
    with pytest.raises(InputError, match="every model is local"):
        api_bases("http://127.0.0.1:1", [DEFAULT_MODEL, DEFAULT_EMBEDDER, "words"])


@pytest.mark.parametrize(
    "url", ["http://me:hunter2@host/v1", "http://host/v1?api_key=hunter2", "hunter2:80", "http://["]
)
def test_a_bad_api_base_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as refusal:
        api_bases(url, [PRICED])
    assert "hunter2" not in str(refusal.value)


def test_cancel_stops_calls_asleep_in_flight_queued_shared_and_new(connect, server):
    server.faults = [failure(429, Retry_After=100), "hang"]
    gateway = connect(concurrency=1, patience=600)
    model = gateway.model(PRICED, "agent")
    calls = [in_background(lambda text=text: model.complete(Prompt(chat(text)))) for text in "abca"]
    while len(server.requests) < 2:  # the second gets the only slot while the first sleeps
        assert not any(call.done() for call in calls)
        time.sleep(0.01)
    gateway.cancel()
    assert [type(call.exception(10)) for call in calls] == [Stopped] * 4
    with pytest.raises(Stopped):
        model.complete(HELLO)


def test_remember_computes_once_and_forgets_failures(connect):
    def broken():
        raise ToolFault("down")

    with pytest.raises(ToolFault):
        connect().remember("page", broken)
    assert [connect().remember("page", lambda text=text: text) for text in ("first", "second")] == ["first"] * 2


def test_a_gateway_with_no_store_keeps_only_recent_calls():
    gateway = Gateway()
    for number in range(2000):
        gateway.remember(str(number), lambda: "old")
    assert [gateway.remember(key, lambda: "new") for key in ("1999", "0")] == ["old", "new"]


def test_the_store_can_be_given_later(connect, store):
    gateway = connect(store=None)
    model = gateway.model(PRICED, "designer")
    gateway.store = store
    model.complete(HELLO)
    assert [call.purpose for call in store.calls.values()] == ["designer"]


def test_a_reply_that_cannot_be_stored_is_not_returned(model, store, monkeypatch):
    def full(call):
        raise OSError("disk full")

    monkeypatch.setattr(store, "add_call", full)
    with pytest.raises(OSError, match="disk full"):
        model.complete(HELLO)


def test_nothing_heavy_loads_before_the_first_call():
    code = f"""
import sys
from evolvelab.models.gateway import Gateway
assert Gateway().model({DEFAULT_MODEL!r}, "agent").small and Gateway().embedder({DEFAULT_EMBEDDER!r}).name
print(*sorted({{"litellm", "xllamacpp", "onnxruntime", "huggingface_hub", "gguf"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
