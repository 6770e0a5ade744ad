"""Running replicates in chunks. Each chunk has its own generator, so the seed alone fixes the result."""

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext, suppress
from itertools import chain
from numbers import Real
from pickle import PicklingError
from time import perf_counter
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence
lazy from joblib import Parallel, delayed

from chains.core.numbers import exact, whole
from chains.draws.guards import global_generators
from chains.errors import InputError, StepError
from chains.work import listener, progress
from verify.report.progress import progress_bar
from verify.sampled.batches import text
from verify.sampled.forks import Forks

Task = Callable[[int, Generator], Any]  # task(n, rng): a tally of n replicates, as an array or a Counter
Job = tuple[Task, int, SeedSequence]
_WORTH_FORKS, _WORTH_WORKERS = 0.03, 2.0  # seconds of work that repay starting them


class Replicates:
    """The settings that all statistical checks share, checked, and the running of their samples."""

    def __init__(self, samples: Any, alpha: Any, seed: Any, workers: Any, batched: bool, share: float = 1) -> None:
        if samples is None:
            samples = round((500_000 if batched else 50_000) * share)
        if isinstance(samples, float) and samples.is_integer():
            samples = int(samples)
        self.samples = whole(samples, "samples", 1)
        self.alpha = float(alpha if isinstance(alpha, Real) else exact(alpha))
        if not 1e-100 <= self.alpha < 1:
            raise InputError(f"alpha, the chance of a false alarm, must be at least 1e-100 and below 1; got {alpha}.")
        self.seed = secrets.randbits(32) if seed is None else whole(seed, "seed")
        self.workers = None if workers in (None, -1) else whole(workers, "workers", 1)
        self._batched, self._streams = batched, 0

    def facts(self, **found: Any) -> dict[str, Any]:
        """The values of a verdict."""
        return {"samples": self.samples, "alpha": self.alpha, "seed": self.seed, **found}

    def covers(self, steps: int, starts: list[Any], noun: str) -> str:
        length = "one step" if steps == 1 else f"{steps:,} steps"
        places = f"each of the {len(starts):,} {noun}s given" if starts[1:] else f"the {noun} {text(starts[0])}"
        return f"{length} from {places}, with {self.samples:,} samples, seed {self.seed} and alpha {self.alpha:g}"

    def rng(self) -> Generator:
        """A generator that is independent of all the others."""
        return Generator(SFC64(self.stream()))

    def stream(self) -> SeedSequence:
        self._streams += 1
        return SeedSequence(self.seed, spawn_key=(self._streams,))

    def total(self, task: Task, chunk: int, title: str, first_task: Task | None = None) -> Any:
        """The sum of the tallies of all the samples. The first chunk is small, and may have a task of its own.

        A long job is shared among processes. Threads would race on any scratch array that a user's function keeps.
        """
        n, key = self.samples, self.stream().spawn_key
        if not self._batched:
            chunk = min(chunk, 2048, max(32, n // 16))
        first = min(n, chunk, 2048, max(64, n // 64))
        count = -((first - n) // chunk)
        head = first_task or task, first, SeedSequence(self.seed, spawn_key=(*key, 0))

        def job(i: int) -> Job:
            return task, (n - first + i) // count, SeedSequence(self.seed, spawn_key=(*key, i + 1))

        def again() -> None:
            repeats(known, seeded(*head))

        with nullcontext() if listener.get() else progress_bar(), Forks(lambda i: seeded(*job(i))) as forks:
            began, done, alone = perf_counter(), first, self.workers == 1
            total = known = seeded(*head)
            for i in range(count):
                spent = perf_counter() - began
                # The seconds of work that are left. In a short trial, fixed costs inflate the estimate.
                left = spent * (n / done - 1) / (1 if spent > 0.3 else 10)
                if not alone and i < count - 1 and (self.workers or left > _WORTH_WORKERS):
                    forks.close()
                    with suppress(PicklingError, BrokenExecutor, StepError):  # a sampler's fault comes again below
                        return self._in_parallel(total, done, chain([head], map(job, range(i, count))), known, title)
                    alone = True
                elif not self.workers and left > _WORTH_FORKS:
                    forks.share(range(i, count), again)
                total = total + forks.result(i)
                progress(title, done := done + job(i)[1], n)
            again()
        return total

    def _in_parallel(self, total: Any, done: int, jobs: Iterator[Job], known: Any, title: str) -> Any:
        """The first job has the tally `known`. It is run again to see that a worker gives what this process does."""
        pool = Parallel(self.workers or -1, return_as="generator", max_nbytes=None)
        results = pool(delayed(_counted)(*job) for job in jobs)
        _, again = next(results)
        for size, tally in results:
            total = total + tally
            progress(title, done := done + size, self.samples)
        repeats(known, again)
        return total


def _counted(task: Task, n: int, seed: SeedSequence) -> tuple[int, Any]:
    return n, seeded(task, n, seed)


def chunk_size(numbers: float) -> int:
    """How many replicates to run at once, if each holds this many numbers."""
    return max(256, min(2**14, int(2**18 / numbers)))


def seeded(task: Task, n: int, seed: SeedSequence) -> Any:
    np.empty(30_000_000, np.int8)  # after freeing a large block, glibc reuses memory and spares us page faults
    before = global_generators()
    tally = task(n, Generator(SFC64(SeedSequence(seed.entropy, spawn_key=seed.spawn_key))))  # the task may spawn
    if global_generators() != before:
        raise StepError(
            "the sampler uses the global generator of `random` or `numpy.random`, which the seed does not fix. "
            "Draw from rng; give SciPy's rvs random_state=rng."
        )
    return tally


def repeats(first: Any, second: Any) -> None:
    if not np.array_equal(first, second):
        raise StepError(
            "the sampler gave different results from the same seed, so it has a generator of its own, or keeps "
            "something between calls. Draw only from rng, and pass what must be remembered through memory=."
        )
