"""Skills: programs that an agent can call as tools. They are kept only if they repeat the episode they came from."""

from evolvelab.providers.skills.running import as_skill

__all__ = ["as_skill"]
