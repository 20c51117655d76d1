"""The ways in which work ends early. Anything not named here is a bug, and surfaces as one."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """The user must change something. The message names the file, the place and the fix. Exit status 2."""


class Stopped(Exception):
    """The run cannot go on for now. Nothing is lost, and no candidate is blamed. Exit status 3."""


class BudgetSpent(Stopped):
    """The next call or episode would pass a cap."""


class Outage(Stopped):
    """A model's service kept failing through every retry."""


class PromptTooLong(Exception):
    """A prompt does not fit the model's context. Sending it again cannot help."""


class ComponentFailed(Exception):
    """A component that a model wrote broke down. Its candidate is dropped, and the run goes on."""


class Refused(Exception):
    """An environment turns an action down. The agent reads the message, and the step counts as failed."""


class ToolFault(Refused):
    """The service behind a tool failed, which is neither the agent's doing nor the memory's."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest real one."""
    names = sorted(known)
    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")
