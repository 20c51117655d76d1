"""Ready agents for other frameworks. Each function gives a `solve(task, memory)`."""

from evolvelab.agents.adapters.langgraph import from_langgraph
from evolvelab.agents.adapters.smolagents import from_smolagents

__all__ = ["from_langgraph", "from_smolagents"]
