"""What the dashboard, the log and the pages say alike."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from evolvelab.journal.entries import Candidate, Diagnosis, Notice, Placing, Progress, Run
from evolvelab.journal.results import Spent
from evolvelab.views.lineage import Member
from evolvelab.views.text import plain
from evolvelab.views.wording import count, dollars, duration, model_name, number, percent

SLOT_STYLES = {"encode": "cyan", "store": "blue", "retrieve": "magenta", "manage": "yellow"}
VERDICT_STYLES = {"helps": "green", "hurts": "red", "no_evidence": "yellow"}
_DESIGNERS = {"model": "by the model", "rules": "by rules", "random": "at random"}


def one_line(text: object, style: str = "") -> Text:
    return plain(" ".join(str(text).split()), style)


def subject(run: Run) -> str:
    return " · ".join(filter(None, [f"{run.command} {run.benchmark}", model_name(run.model), run.agent]))


def spending(spent: Spent, run: Run, *, short: bool = False) -> str:
    cap = f" of {number(run.max_episodes)}" if run.max_episodes else ""
    episodes = f"{number(spent.episodes)}{cap} episodes" if cap else count(spent.episodes, "episode")
    reused = f" (+{number(spent.episodes_reused)} reused)" if spent.episodes_reused else ""
    cost = "no charge" if run.free else "cost unknown" if spent.usd is None else dollars(spent.usd)
    cost += f" of {dollars(run.max_usd)}" if run.max_usd else ""
    calls = "" if short else f"{reused}, {count(spent.calls, 'call')}"
    return f"{episodes}{calls}, {count(spent.tokens, 'token')}, {cost}"


def time_left(progress: Progress) -> str:
    """Coarse, since it is a guess and a figure that jitters draws the eye."""
    left = progress.seconds_left
    if left is None:
        return ""
    if left < 55:
        return "under a minute left"
    return f"about {round(left / 60)} min left" if left < 3570 else f"about {duration(left)} left"


def generation_name(generation: int) -> str:
    return f"Generation {generation}" if generation else "Seeds"


def standing(placing: Placing) -> str:
    return f"{percent(placing.success)} of {count(placing.tasks, 'task')}, {count(placing.tokens, 'token')} a task"


def origin(candidate: Candidate) -> str:
    if not candidate.parents:
        return f"a {candidate.designed_by}"
    return f"from {' and '.join(candidate.parents)}, {designer(candidate.designed_by)}"


def designer(designed_by: str) -> str:
    return f"designed {_DESIGNERS[designed_by]}"


def diagnosis_source(diagnosis: Diagnosis) -> str:
    return "by the model" if diagnosis.by == "model" else "from the evidence alone"


def unquoted(text: str, diagnosis: Diagnosis) -> str:
    """Without the findings that it quotes, for a place where they stand beside it."""
    for finding in diagnosis.findings:
        text = text.replace(finding.text, "")
    return text.strip()


def is_tiny_model(notice: Notice) -> bool:
    return "tiny local model" in notice.text


def branches(tree: Sequence[Member], stem: str | None = None) -> Iterator[tuple[str, Member]]:
    """Each member after the lines that lead to it. Children with no offspring come first, so the newest come last."""
    ordered = sorted(tree, key=lambda member: bool(member.children))
    for member in ordered:
        last = member is ordered[-1]
        yield "" if stem is None else stem + ("└ " if last else "├ "), member
        yield from branches(member.children, "" if stem is None else stem + ("  " if last else "│ "))
