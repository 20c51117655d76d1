"""The plain data that written code is given, and the shapes in which it may answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, TypeAdapter, field_validator

from evolvelab.core.experience import Experience
from evolvelab.core.tasks import Step
from evolvelab.core.transcript import clip
from evolvelab.providers.records import SKILL, Amend, Change, Record, Retire

MOST_RESULTS = 1000
RecordId = Annotated[int, Field(ge=0, lt=2**62)]
Text = Annotated[str, Field(max_length=20_000)]
_RECORD_FIELDS = "id kind key body fields passed role votes importance created last_used uses wins streak"


def record_data(record: Record) -> dict[str, Any]:
    return {name: getattr(record, name) for name in _RECORD_FIELDS.split()}


def episode_data(experience: Experience) -> dict[str, Any]:
    return {
        "query": experience.query,
        "opening": experience.opening,
        "steps": [_step_data(step) for step in experience.steps],
        "answer": experience.answer,
        "passed": experience.passed,
        "note": experience.note,
        "correction": [_step_data(step) for step in experience.correction],
        "right_answer": experience.right_answer,
        "transcript": experience.transcript(observation_limit=200),
    }


def _step_data(step: Step) -> dict[str, Any]:
    return {
        "tool": step.action.tool if step.action else "",
        "arguments": dict(step.action.arguments) if step.action else {},
        "observation": clip(step.observation, 4000),
        "failed": step.failed,
        "thought": step.thought,
        "role": step.role,
        "subtask": step.subtask,
    }


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _New(Shape):
    body: Text = Field(min_length=1)
    key: Text = ""
    kind: str = Field("note", pattern=r"^\w{1,40}$")
    fields: dict[str, Any] = {}
    passed: bool | None = None
    role: str = ""
    importance: int = Field(0, ge=0, le=10)

    @field_validator("kind")
    @classmethod
    def _is_text(cls, kind: str) -> str:
        if kind == SKILL:
            raise ValueError("only the `skill` encoder makes skills, because it verifies them")
        return kind

    def change(self) -> Change:
        return replace(Record(**self.model_dump()), key=self.key or self.body)


class _Amendment(Shape):
    amend: RecordId
    body: Text = ""
    votes: int = Field(0, ge=-1000, le=1000)

    def change(self) -> Change:
        return Amend(self.amend, body=self.body, votes=self.votes)


class _Retirement(Shape):
    retire: RecordId

    def change(self) -> Change:
        return Retire(self.retire)


def _change_kind(value: Any) -> str:
    return next((name for name in ("amend", "retire") if isinstance(value, dict) and name in value), "new")


WrittenChange = Annotated[
    Annotated[_New, Tag("new")] | Annotated[_Amendment, Tag("amend")] | Annotated[_Retirement, Tag("retire")],
    Discriminator(_change_kind),
]
CHANGES: TypeAdapter[Sequence[WrittenChange]] = TypeAdapter(
    Annotated[list[WrittenChange], Field(max_length=MOST_RESULTS)]
)
