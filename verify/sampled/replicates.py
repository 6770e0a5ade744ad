"""Running replicates in chunks. Each chunk has its own generator, so the seed alone fixes the result."""

import secrets
import sys
from collections import abc
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from functools import cache, partial
from itertools import islice, takewhile
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence
lazy import cloudpickle

from chains.core.numbers import exact, whole
from chains.draws.guards import global_generators
from chains.errors import InputError, StepError
from chains.work import listener, progress
from verify.report.progress import progress_bar
from verify.sampled.batches import text
from verify.sampled.effects import harmless, unchanging
from verify.sampled.forks import Forks
from verify.scripts.workers import configured, elsewhere

Task = Callable[[int, Generator], Any]  # task(n, rng): a tally of n replicates, as an array or a Counter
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

        Other processes may help; threads would race on any scratch array that a user's function keeps. What they
        cannot do is done here, so a sampler's fault is raised here too.
        """
        n, seed, key = self.samples, self.seed, self.stream().spawn_key
        if not self._batched:
            chunk = min(chunk, 2048, max(32, n // 16))
        first = min(n, chunk, 2048, max(64, n // 64))
        count = -((first - n) // chunk)
        head = first_task or task, first, SeedSequence(seed, spawn_key=(*key, 0))

        def work(i: int) -> Any:
            return seeded(task, (n - first + i) // count, SeedSequence(seed, spawn_key=(*key, i + 1)))

        def again() -> None:
            repeats(known, seeded(*head))

        def away(i: int) -> Any:
            """Chunk i, in another process. Chunk -1 tries that process on the first chunk."""
            job = again if i < 0 else partial(work, i)
            return job() if asked else unchanging((head[0], task), job)

        asked, movable = bool(self.workers or configured()), cache(partial(harmless, (head[0], task)))
        with nullcontext() if listener.get() else progress_bar(), Forks(away) as forks, ExitStack() as stack:
            began, done, sent, answers = perf_counter(), first, (self.workers or configured()) == 1, iter(())
            total = known = seeded(*head)
            for i in range(count):
                spent = perf_counter() - began
                # The seconds of work that are left. In a short trial, fixed costs inflate the estimate.
                left = spent * (n / done - 1) / (1 if spent > 0.3 else 10)
                if not sent and i < count - 1 and (self.workers or left > _WORTH_WORKERS) and (asked or movable()):
                    forks.close()
                    sent, answers = True, stack.enter_context(closing(_from_workers(away, i, count, self.workers)))
                elif not sent and not asked and left > _WORTH_FORKS and movable():
                    forks.share(range(i, count), partial(away, -1))
                tally = next(answers, None) if sent else forks.result(i)
                total = total + (work(i) if tally is None else tally)
                progress(title, done := done + (n - first + i) // count, n)
            again()
        return total


def _from_workers(away: Callable[[int], Any], start: int, stop: int, workers: int | None) -> abc.Generator[Any]:
    """The tallies of these chunks, up to the first that a worker cannot give."""
    with closing(elsewhere(away, [-1, *range(start, stop)], workers)) as answers:
        yield from map(cloudpickle.loads, islice(takewhile(bool, answers), 1, None))


def chunk_size(numbers: float) -> int:
    """How many replicates to run at once, if each holds this many numbers."""
    return max(256, min(2**14, int(2**18 / numbers)))


def seeded(task: Task, n: int, seed: SeedSequence) -> Any:
    np.empty(30_000_000, np.int8)  # after freeing a large block, glibc reuses memory and spares us page faults
    before, modules = global_generators(), len(sys.modules)
    tally = task(n, Generator(SFC64(SeedSequence(seed.entropy, spawn_key=seed.spawn_key))))  # the task may spawn
    if global_generators() != before:
        if len(sys.modules) > modules:  # the draw may have been that of a module, as it was imported
            return seeded(task, n, seed)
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
