"""Which tasks a run uses for what. All of it follows from the settings and the tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from evolvelab.benchmarks.splits import Split, capacity, cross_fit, order_tasks, query_key, split
from evolvelab.core.digest import digest, random_for
from evolvelab.core.errors import InputError
from evolvelab.core.tasks import Benchmark, Task
from evolvelab.evolver.planning.settings import Settings

TEST_SHARE = 0.4
"""The most of a small benchmark that the test takes unless the user says so."""


@dataclass(frozen=True, kw_only=True)
class Stream:
    """The tasks of one arm's trial, in the order in which it meets them."""

    repeat: int
    fold: int
    shared: Sequence[Task]
    own: Sequence[Task]
    test: Sequence[Task]


class Plan:
    def __init__(self, settings: Settings, benchmark: Benchmark) -> None:
        self._settings, self._recipe, self._benchmark = settings, settings.recipe, benchmark
        seen = set(settings.origin.seen if settings.origin else ())
        tasks = [
            replace(task, pool="learn") if seen and seen_as(task.query) in seen else task for task in benchmark.tasks()
        ]
        if seen and all(seen_as(task.query) in seen for task in tasks):
            raise InputError(
                f"Every task of {benchmark.name} was learned from at home, so none is left for a fair test. "
                "Name other tasks with --to."
            )
        splits = self._split(tasks)
        learn, shared = self._sizes(min(len(one.learning) for one in splits))
        self.streams = [
            self._stream(one, repeat, fold, learn, shared)
            for repeat in range(settings.repeats)
            for fold, one in enumerate(splits)
        ]
        self.learn_tasks = learn
        self.test_tasks = sum(len(one.test) for one in splits)
        self._searchable = splits[0].learning[shared:]
        self.search_tasks = min(self._recipe.search_tasks, settings.learn_tasks or len(tasks), len(self._searchable))
        self._repeated = self.search_tasks * self._recipe.repeated_tasks // self._recipe.search_tasks
        if settings.command == "evolve" and not self.search_tasks:
            raise InputError(f"The test takes all {len(tasks)} tasks and leaves none to search on. Lower --test-tasks.")

    def search(self, generation: int) -> list[Task]:
        """Tasks that the designer has not read, or where they run short those that it read longest ago."""
        new = self.search_tasks - self._repeated
        start = generation * new % len(self._searchable)
        tasks = list(islice(cycle(self._searchable), start, start + self.search_tasks))
        return [self._benchmark.in_force(task, 1.0) for task in tasks[self._repeated :] + tasks[: self._repeated]]

    def rereads(self, generation: int) -> bool:
        return generation * (self.search_tasks - self._repeated) + self.search_tasks > len(self._searchable)

    def _split(self, tasks: Sequence[Task]) -> list[Split]:
        settings = self._settings
        if settings.folds:
            chosen = order_tasks(tasks, seed=settings.seed)[: settings.test_tasks]
            return cross_fit(chosen, folds=settings.folds, seed=settings.seed)
        _, testable, total = capacity(tasks)
        reserved = sum(task.pool == "test" for task in tasks)
        room = min(testable, max(reserved, round(TEST_SHARE * total)), total - (settings.learn_tasks or 0))
        test = settings.test_tasks or max(1, min(self._recipe.test_tasks, room))
        if self._recipe.deal_test and test < settings.repeats:
            raise InputError(f"{test} test tasks cannot be dealt to {settings.repeats} repeats. Raise --test-tasks.")
        return [split(tasks, learn=settings.learn_tasks or 0, test=test, seed=settings.seed)]

    def _sizes(self, available: int) -> tuple[int, int]:
        """How many tasks each arm learns from, and how many of those are shared."""
        settings, recipe = self._settings, self._recipe
        if settings.origin and settings.origin.carry == "content":
            return 0, 0
        # The user's logs take the place of the shared experience.
        usual = max(0, recipe.learn_tasks - recipe.experience) if settings.experience else recipe.learn_tasks
        learn = min(available, usual if settings.learn_tasks is None else settings.learn_tasks)
        most = available if settings.command in ("compare", "transfer") else available // 2
        return learn, 0 if settings.experience else min(recipe.experience, learn, most)

    def _stream(self, tasks: Split, repeat: int, fold: int, learn: int, shared: int) -> Stream:
        learning = tasks.learning[repeat * learn : (repeat + 1) * learn]
        if len(learning) < learn:  # too few for a slice of its own
            seed = random_for("stream", self._settings.seed, repeat).getrandbits(32)
            learning = order_tasks(tasks.learning, seed=seed)[:learn]
        # Rules change while the shared experience is gathered, or where there is none during the arm's own stream.
        history = [self._benchmark.in_force(task, min(1.0, n / (shared or learn))) for n, task in enumerate(learning)]
        test = tasks.test[repeat :: self._settings.repeats] if self._recipe.deal_test else tasks.test
        return Stream(
            repeat=repeat,
            fold=fold,
            shared=history[:shared],
            own=history[shared:],
            test=[self._benchmark.in_force(task, 1.0) for task in test],
        )


def seen_as(query: str) -> str:
    """What a query is recognised by in another run."""
    return digest(query_key(query))[:12]
