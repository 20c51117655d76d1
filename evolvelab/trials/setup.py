"""What is solved, by whom, and within which limits."""

from pathlib import Path
from typing import Any

from pydantic import Field

from evolvelab.agents.function import FunctionAgent
from evolvelab.agents.solo import SoloAgent
from evolvelab.agents.team import TeamAgent
from evolvelab.benchmarks.manifest import parse_manifest
from evolvelab.core.agents import Agent
from evolvelab.core.errors import unknown_name
from evolvelab.core.files import Strict
from evolvelab.core.models import Services
from evolvelab.core.plugins import is_code_reference
from evolvelab.core.tasks import Benchmark
from evolvelab.models.gateway import Gateway

BUILT_IN_AGENTS = ("solo", "team")


class Setup(Strict):
    """All that decides an episode, apart from its task and its memory."""

    manifest: dict[str, Any]
    data: str | None = None
    agent: str
    model: str
    worker_model: str
    memory_model: str
    judge_model: str
    embedder: str

    @property
    def own_agent(self) -> bool:
        return self.agent not in BUILT_IN_AGENTS

    def open_benchmark(self) -> Benchmark:
        return parse_manifest(self.manifest, self.manifest["name"]).open(Path(self.data) if self.data else None)

    def make_agent(self, gateway: Gateway, repeat: int) -> Agent:
        model = gateway.model(self.model, "agent", repeat=repeat)
        if self.agent == "solo":
            return SoloAgent(model)
        if self.agent == "team":
            return TeamAgent(model, gateway.model(self.worker_model, "agent", repeat=repeat))
        if is_code_reference(self.agent):
            return FunctionAgent(self.agent)
        raise unknown_name("agent", self.agent, [*BUILT_IN_AGENTS, "file.py:function"])

    def services(self, gateway: Gateway, repeat: int) -> Services:
        model = gateway.model(self.model, "agent", repeat=repeat)
        return Services(model, gateway.model(self.judge_model, "judge", repeat=repeat), gateway.remember)


class Limits(Strict):
    """What may change between a run and its resumption, since none of it decides a result."""

    concurrency: int = Field(ge=1, le=1024)
    timeout: float = Field(gt=0)
    max_usd: float | None = Field(None, gt=0)
    max_episodes: int | None = Field(None, ge=1)
    cluster: str | None = None
