"""The life of a run: started or reopened, conducted, and always left resumable."""

import errno
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from evolvelab.core.errors import InputError, Stopped
from evolvelab.core.models import OnProgress
from evolvelab.evolver.ablate import ablate
from evolvelab.evolver.compare import compare
from evolvelab.evolver.estimate import check_affordable
from evolvelab.evolver.evolve import evolve
from evolvelab.evolver.inputs import check_unchanged, inputs_of
from evolvelab.evolver.introduction import introduce, target_label
from evolvelab.evolver.lab import Lab, Site
from evolvelab.evolver.options import LimitOptions
from evolvelab.evolver.origin import stored_settings
from evolvelab.evolver.preparation import Preparation, prepare
from evolvelab.evolver.settings import Command, Settings
from evolvelab.evolver.transfer import transfer
from evolvelab.journal.entries import Status
from evolvelab.journal.journal import Journal, check_free, new_run_folder
from evolvelab.models.names import is_local
from evolvelab.trials.allowance import Allowance
from evolvelab.trials.arena import Arena
from evolvelab.trials.pool import Pool, Threads
from evolvelab.trials.setup import Objects

_COMMANDS: dict[Command, Callable[[Lab], None]] = {
    "evolve": evolve,
    "compare": compare,
    "transfer": transfer,
    "ablate": ablate,
}


def start(
    settings: Settings, out: Path | None, *, objects: Objects | None = None, progress: OnProgress | None = None
) -> Lab:
    """Bad input is refused before there is a folder."""
    if out:
        check_free(out)
    prepared = prepare(settings, objects or {})
    check_affordable(prepared)
    prepared.check_models(progress)
    with ExitStack() as on_failure:
        pool = _pool(prepared)
        on_failure.callback(pool.close)
        folder = new_run_folder(out, f"{settings.command}-{_file_name(prepared.grounds[0].benchmark.name)}")
        journal = on_failure.enter_context(Journal(folder, create=True))
        if settings.origin and settings.command == "ablate":
            with Journal(Path(settings.origin.run)) as origin:
                journal.borrow(origin)
        lab = _lab(prepared, journal, pool)
        on_failure.pop_all()
    return lab


def reopen(
    folder: Path,
    limits: LimitOptions,
    *,
    generations: int | None = None,
    objects: Objects | None = None,
    progress: OnProgress | None = None,
) -> Lab:
    with ExitStack() as on_failure:
        journal = on_failure.enter_context(Journal(folder, write=True))
        prepared = prepare(resumed_settings(journal, limits, generations), objects or {})
        check_unchanged(journal, inputs_of(prepared))
        prepared.check_models(progress)
        pool = _pool(prepared)
        on_failure.callback(pool.close)
        lab = _lab(prepared, journal, pool)
        on_failure.pop_all()
    return lab


def resumed_settings(journal: Journal, limits: LimitOptions, generations: int | None) -> Settings:
    settings = stored_settings(journal)
    recipe = settings.recipe
    if generations is not None:
        if settings.command != "evolve":
            raise InputError(f"{journal.folder}: --generations is for a run of `evolve`, not of `{settings.command}`.")
        recipe = recipe.model_copy(update={"generations": generations, "patience": None})
    return settings.model_copy(update={"limits": limits.over(settings.limits), "recipe": recipe})


def conduct(lab: Lab) -> None:
    """Do the run's work and close it. Whatever ends it early is written down, and raised."""
    try:
        _COMMANDS[lab.settings.command](lab)
        end(lab, "finished")
    except (Stopped, InputError) as stop:
        end(lab, "stopped", str(stop))
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        end(lab, "stopped", "The disk is full.")
        raise Stopped(f"{lab.journal.folder}: the disk is full. Free some space.") from error
    finally:
        end(lab, "failed", "It ended on a fault in EvolveLab.")
        lab.close_memories()


def end(lab: Lab, status: Status, reason: str = "") -> None:
    """Only the first ending counts. On a full disk it cannot be written, and the run still resumes."""
    with suppress(Stopped):
        for notice in lab.gateway.notices:
            lab.journal.note(notice)
        lab.tracker.end(status, reason)
    lab.close()


def _lab(prepared: Preparation, journal: Journal, pool: Pool) -> Lab:
    settings, gateway = prepared.settings, prepared.gateway
    journal.put(inputs_of(prepared))
    introduce(prepared, journal)
    gateway.store = journal
    gateway.budget.spend(journal.priced_usd())
    allowance = Allowance(settings.limits.max_episodes, gateway.budget, spent=journal.spent().episodes)
    sites = []
    for number, ground in enumerate(prepared.grounds):
        arena = Arena(
            setup=ground.setup,
            benchmark=ground.benchmark,
            own_agent=ground.own_agent,
            gateway=gateway,
            journal=journal,
            pool=pool,
            allowance=allowance,
            reuse=settings.recipe.reuse,
        )
        sites.append(Site(number, target_label(prepared, ground), arena, ground.plan))
    return Lab(settings, journal, sites, prepared.logs.experiences)


def _pool(prepared: Preparation) -> Pool:
    limits = prepared.settings.limits
    # Episodes that wait on one shared call hold no slot of a hosted model, so more of them must run than it has
    # slots. A local model would lose its cached prompts that way, and only the pool limits the user's agent.
    hosted = not any(ground.own_agent or is_local(ground.setup.model) for ground in prepared.grounds)
    return Threads(prepared.gateway, size=limits.concurrency * (3 if hosted else 1), timeout=limits.timeout)


def _file_name(name: str) -> str:
    return "".join(letter if letter.isalnum() else "-" for letter in name)[:40]
