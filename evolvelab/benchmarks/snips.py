"""SNIPS 2017 as tool calls: a request's intent is the tool, and its slots are the arguments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, RootModel

from evolvelab.benchmarks.data import data_folder
from evolvelab.benchmarks.manifest import Manifest
from evolvelab.benchmarks.published import AS_PUBLISHED, read_json, subfolder
from evolvelab.core.digest import digest
from evolvelab.core.errors import InputError
from evolvelab.core.tasks import Action, Benchmark, Environment, Grade, Step, Task, Tool
from evolvelab.core.transcript import write_action
from evolvelab.core.validation import validated

# Descriptions are short because a tiny model reads them before every request.
INTENTS = {
    "AddToPlaylist": ("playlist.add", "Add music to a playlist."),
    "BookRestaurant": ("restaurant.book", "Book a table."),
    "GetWeather": ("weather.get", "Get a forecast."),
    "PlayMusic": ("music.play", "Play music."),
    "RateBook": ("book.rate", "Rate a book."),
    "SearchCreativeWork": ("works.search", "Find a creative work."),
    "SearchScreeningEvent": ("cinema.search", "Find film showings."),
}
_POOLS: dict[str, Literal["learn", "test"]] = {"train": "learn", "validate": "test"}


class SnipsManifest(Manifest):
    def open(self, data: Path | None) -> Benchmark:
        return Snips(self.name, subfolder(data_folder(self, data), "2017-06-custom-intent-engines"))


class _Chunk(BaseModel):
    text: str
    entity: str = ""


class _Request(BaseModel):
    data: list[_Chunk]


class Snips(Benchmark):
    scoring = "argument F1; a pass is the exact call"

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._tools: list[Tool] = []
        self._all: list[Task] = []
        repeating = set()
        for intent, (tool_name, description) in INTENTS.items():
            parts = {part: _read_requests(folder / intent / f"{part}_{intent}.json", intent) for part in _POOLS}
            slots = _slots_in_spoken_order([request for requests in parts.values() for request in requests])
            self._tools.append(Tool(tool_name, description, {slot: {"type": "string"} for slot in slots}))
            for part, requests in parts.items():
                for number, request in enumerate(requests):
                    task = _task(f"{intent}/{part}/{number}", request, intent, slots, _POOLS[part])
                    self._all.append(task)
                    if len(task.data["arguments"]) < sum(bool(chunk.entity) for chunk in request.data):
                        repeating.add(task.id)
        tested = {task.query.casefold() for task in self._all if task.pool == "test"}
        leaking = {task.id for task in self._all if task.pool == "learn" and task.query.casefold() in tested}
        self._left_out = repeating | leaking
        reasons = {"fill one slot twice": repeating, "are also in the test": leaking}
        self.notices = [f"Left out, requests that {why}: {len(ids)}." for why, ids in reasons.items() if ids]
        self.identity = digest(self._tools)

    def tasks(self) -> Sequence[Task]:
        return [task for task in self._all if task.id not in self._left_out]

    def all_tasks(self) -> Sequence[Task]:
        return self._all

    def environment(self, task: Task) -> Environment:
        return OneCall(self._tools, Action(task.data["tool"], task.data["arguments"]))


class OneCall(Environment):
    instructions = "Make one call. Copy its arguments from the request."
    max_steps = 1

    def __init__(self, tools: Sequence[Tool], right: Action) -> None:
        self.tools = tools
        self._right = right
        self._made = Action("")

    def call(self, action: Action) -> str:
        self._made, self.done = action, True
        return ""

    def replay(self, actions: Sequence[Action]) -> None:
        """The first call counts. A recording may name it by SNIPS's own name for the intent."""
        for action in actions[:1]:
            self.call(Action(INTENTS.get(action.tool, [action.tool])[0], action.arguments))

    def grade(self, answer: str) -> Grade:
        made, right = _pairs(self._made.arguments), _pairs(self._right.arguments)
        score = 0.0
        if self._made.tool == self._right.tool:
            score = 1.0 if made == right else 2 * len(made & right) / (len(made) + len(right))
        return Grade(score == 1, score, correction=(Step(self._right, role=Tool(self._right.tool).app),))


def _pairs(arguments: Mapping[str, Any]) -> set[tuple[str, str]]:
    texts = {name: str(value).strip().casefold() for name, value in arguments.items() if value is not None}
    return {(name, text) for name, text in texts.items() if text}


def _read_requests(path: Path, intent: str) -> list[_Request]:
    requests = validated(RootModel[dict[str, list[_Request]]], read_json(path), path).root.get(intent)
    if not requests:
        raise InputError(f"{path}: it has no requests under {intent!r}. {AS_PUBLISHED}")
    return requests


def _slots_in_spoken_order(requests: Sequence[_Request]) -> list[str]:
    """A model that must write arguments in the tool's order can then mostly copy from left to right."""
    places = defaultdict(list)
    for request in requests:
        for place, chunk in enumerate(request.data):
            if chunk.entity:
                places[chunk.entity].append(place / len(request.data))
    return sorted(places, key=lambda slot: fmean(places[slot]))


def _task(task_id: str, request: _Request, intent: str, slots: Sequence[str], pool: Literal["learn", "test"]) -> Task:
    values = {chunk.entity: chunk.text.strip() for chunk in request.data}
    right = Action(INTENTS[intent][0], {slot: values[slot] for slot in slots if slot in values})
    query = "".join(chunk.text for chunk in request.data).strip()
    data = {"tool": right.tool, "arguments": right.arguments}
    return Task(task_id, query, write_action(right), family=intent, pool=pool, data=data)
