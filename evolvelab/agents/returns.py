"""Whatever the user's function returns, read as an `Answer`."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Number
from typing import Any

from evolvelab.core.agents import Answer
from evolvelab.core.experience import read_steps
from evolvelab.core.messages import is_message, read_messages
from evolvelab.core.tasks import Action, Step
from evolvelab.core.usage import Usage

_TEXT = ("answer", "text")
_REPORTS = ("steps", "usage", "score")


def read_answer(result: Any) -> Answer:
    """Raises ValueError, with the fix, for what cannot be read."""
    result = _native(result)
    if not _is_report(result):
        return Answer(answer_text(result))
    score = _get(result, "score")
    if score is not None and not 0 <= _amount(score, "score") <= 1:
        raise ValueError(f"the score is {score!r}. It must be from 0 to 1")
    return Answer(
        answer_text(_get(result, *_TEXT)),
        _steps(_get(result, "steps")),
        _usage(_get(result, "usage", "usage_metadata")),
        None if score is None else float(score),
    )


def json_safe(value: Any) -> Any:
    """As strict JSON, with text in place of what JSON cannot hold."""
    return json.loads(json.dumps(value, default=str, skipkeys=True), parse_constant=str)


def _is_report(result: Any) -> bool:
    if isinstance(result, str | Number | list | tuple | None):
        return False
    names = set(result) if isinstance(result, Mapping) else set(dir(result))
    if names & set(_TEXT) or (names and names <= set(_REPORTS)):
        return True
    if isinstance(result, Mapping) and not names & {"steps", "usage"}:
        return False  # a structured answer
    raise ValueError(f"a {type(result).__name__} with no `answer` or `text`. Return the answer, or put it in `answer`")


def _get(holder: Any, *names: str) -> Any:
    values = (holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None) for name in names)
    value = next((value for value in values if value is not None), None)
    return value() if callable(value) and not isinstance(value, str) else _native(value)


def _native(value: Any) -> Any:
    return value.tolist() if type(value).__module__ == "numpy" else value


def answer_text(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"the answer is {value}. Return text, a finite number or None")
    if isinstance(value, Mapping | list | tuple):
        value = json.dumps(json_safe(value), ensure_ascii=False)
    return "" if value is None else str(value).encode(errors="replace").decode()


def _steps(entries: Any) -> tuple[Step, ...]:
    if entries is None or isinstance(entries, str):
        return read_steps(entries)
    if isinstance(entries, Mapping) or not isinstance(entries, Iterable):
        raise ValueError(f"`steps` is {entries!r}. Give a list with an entry for each step")
    entries = [entry.model_dump() if hasattr(entry, "model_dump") else entry for entry in entries]
    steps = read_messages(entries).steps if all(map(is_message, entries)) else read_steps(entries)
    return tuple(
        replace(
            step,
            action=step.action and Action(step.action.tool, json_safe(dict(step.action.arguments))),
            observation=answer_text(step.observation),
        )
        for step in steps
    )


def _usage(report: Any) -> Usage | None:
    if report is None or report in ({}, []):
        return None
    if isinstance(report, list | tuple):
        return sum((_usage(part) or Usage() for part in report), Usage())
    if isinstance(report, int | float):
        report = {"tokens": report}
    given = _get(report, "input_tokens", "prompt_tokens")
    written = _get(report, "output_tokens", "completion_tokens")
    total, usd = _get(report, "total_tokens", "tokens"), _get(report, "usd", "cost")
    calls = _get(report, "calls", "requests")
    if all(part is None for part in (given, written, total, usd, calls)):
        raise ValueError(f"`usage` is {report!r}. Give `input_tokens` and `output_tokens`, and `usd` if you know it")
    output_tokens = round(_amount(written or 0, "output tokens"))
    if given is None:
        given = max(_amount(total or 0, "tokens") - output_tokens, 0)
    usage = Usage.of(
        round(_amount(given, "input tokens")),
        output_tokens,
        None if usd is None else _amount(usd, "cost"),
        calls=1 if calls is None else round(_amount(calls, "calls")),
    )
    return replace(report, delay=_amount(report.delay, "delay") or usage.delay) if isinstance(report, Usage) else usage


def _amount(value: Any, name: str) -> float:
    if not hasattr(value, "__float__") or not 0 <= float(value) < math.inf:
        raise ValueError(f"{value!r} as the {name}. It must be a finite number, and not negative")
    return float(value)
