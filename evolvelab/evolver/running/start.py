"""From settings, or from a run's folder, to a `Lab`."""

import pickle
from contextlib import ExitStack
from pathlib import Path

from evolvelab.core.errors import InputError
from evolvelab.core.models import OnProgress
from evolvelab.core.plugins import require
from evolvelab.evolver.planning.estimate import check_affordable
from evolvelab.evolver.planning.options import LimitOptions
from evolvelab.evolver.planning.preparation import Preparation, prepare
from evolvelab.evolver.planning.settings import Settings
from evolvelab.evolver.planning.stored import stored_settings
from evolvelab.evolver.running.ending import resumable
from evolvelab.evolver.running.inputs import check_unchanged, inputs_of
from evolvelab.evolver.running.introduction import introduce, target_label
from evolvelab.evolver.running.lab import Lab, Site
from evolvelab.journal.folders import check_free, new_run_folder
from evolvelab.journal.journal import Journal
from evolvelab.models.names import is_local
from evolvelab.trials.allowance import Allowance
from evolvelab.trials.arena import Arena
from evolvelab.trials.health import void_unchecked_breakdowns
from evolvelab.trials.pool import Pool, Threads
from evolvelab.trials.setup import Objects


def start(
    settings: Settings, out: Path | None, *, objects: Objects | None = None, progress: OnProgress | None = None
) -> Lab:
    """Bad input is refused before there is a folder."""
    if out:
        check_free(out)
    prepared = prepare(settings, objects or {})
    check_affordable(prepared)
    prepared.check_models(progress)

    def begin(journal: Journal) -> None:
        if settings.origin and settings.command == "ablate":
            with Journal(Path(settings.origin.run)) as origin:
                journal.borrow(origin)
        _describe(prepared, journal)

    with ExitStack() as on_failure:
        pool = _pool(prepared)
        on_failure.callback(pool.close)
        folder = new_run_folder(out, f"{settings.command}-{_file_name(prepared.grounds[0].benchmark.name)}", begin)
        with resumable(folder):
            lab = _lab(prepared, on_failure.enter_context(Journal(folder, write=True)), pool)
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
    with resumable(folder), ExitStack() as on_failure:
        journal = on_failure.enter_context(Journal(folder, write=True))
        prepared = prepare(resumed_settings(journal, limits, generations), objects or {})
        check_unchanged(journal, inputs_of(prepared))
        prepared.check_models(progress)
        pool = _pool(prepared)
        on_failure.callback(pool.close)
        _describe(prepared, journal)
        void_unchecked_breakdowns(journal)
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


def _describe(prepared: Preparation, journal: Journal) -> None:
    journal.put(inputs_of(prepared))
    introduce(prepared, journal)
    for provider in prepared.settings.providers:
        if provider.code and prepared.settings.limits.on_cluster:
            journal.note(f"{provider.id} is a provider class, so its episodes run here and not on the cluster.")


def _lab(prepared: Preparation, journal: Journal, pool: Pool) -> Lab:
    settings, gateway = prepared.settings, prepared.gateway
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
    size = limits.concurrency * (3 if hosted else 1)
    if not limits.on_cluster:
        return Threads(prepared.gateway, size=size, timeout=limits.timeout)
    require("dask")
    from evolvelab.trials.cluster.pool import Cluster

    for ground in prepared.grounds:  # code that cannot travel is refused now
        pickle.dumps((ground.own_agent, ground.benchmark.environment(ground.plan.streams[0].test[0])))
    return Cluster(str(limits.cluster), prepared.gateway, size=size, timeout=limits.timeout)


def _file_name(name: str) -> str:
    return "".join(letter if letter.isalnum() else "-" for letter in name)[:40]
