"""Simulated meeting times, and the bound on the distance to stationarity that lagged copies give."""

from collections import Counter
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.core.numbers import whole
from chains.core.parts import numeric
from chains.errors import InputError
from verify.exact.bounds import one_chain
from verify.sampled.batches import Batch, States, differ, state_of, taken
from verify.sampled.replicates import Replicates
from verify.sampled.rounding import Approaches, near_misses, warning
from verify.sampled.samplers import Sampler
from verify.sampled.times import SampledTimes
from verify.sampled.trials import try_out

_POOL = 2**16  # pairs of numbers at once: small enough for the cache, large enough to hide the interpreter


@numeric
def sampled_meeting_times(
    coupled: Any,
    kernel: Any = None,
    init: Any = None,
    lag: int | None = None,
    samples: int | None = None,
    alpha: float = 1e-6,
    seed: int | None = None,
    vectorized: bool = False,
    *,
    start: Any = None,
    max_steps: int | None = None,
    memory: Any = None,
    workers: int | None = None,
) -> SampledTimes:
    """Simulate T, the first t >= lag with X_t = Y_(t - lag).

    X_0 and Y_0 are independent draws from `init`: a state, a law, a SciPy distribution, or a function of
    (rng) or (rng, n). X takes `lag` steps of the kernel, by default 1, and then the two move by the coupling.
    Or they go from the pair `start`, with no lag. A run still apart after `max_steps` coupled steps is censored.

    >>> import chains
    >>> T = sampled_meeting_times(chains.doeblin(chains.cycle(3, "1/3")), start=(0, 1), seed=1)
    >>> low, high = T.band(2)
    >>> low < 4 / 9 < high, T.censored
    (True, 0)
    """
    sampler = Sampler(coupled, kernel, vectorized, memory)
    if (init is None) == (start is None):
        raise InputError("give either init, from which each copy draws its first state, or a pair start=(x, y).")
    lag = int(start is None) if lag is None else whole(lag, "lag")
    if lag and start is not None:
        raise InputError("a lag needs copies that start from one law: give init, and not start.")
    if lag and sampler.coupling and sampler.finite:
        one_chain(coupled)
    if max_steps is None:
        max_steps = 10_000 if sampler.batched else 1_000
    run = Replicates(samples, alpha, seed, workers, sampler.batched, share=1 / 50)
    race = _Race(sampler, init, start, lag, whole(max_steps, "max_steps"), run)
    block = min(max(1024, run.samples // 4), 4 * race.pool)
    tally = run.total(race.tally, block, "Waiting for pairs to meet", partial(race.tally, watch=True))
    watched, censored = tally.pop("watched"), tally.pop(inf, 0)
    missed = near_misses(np.array([tally.pop("rounding", 0), tally.pop("close", 0)]))
    return SampledTimes(tally, censored, lag, max_steps, sampler.unit, run, missed, warning(missed, watched))


class _Race:
    """Runs a pool of pairs. Those that meet leave it, and a new cohort joins whenever it is half empty."""

    def __init__(self, sampler: Sampler, init: Any, start: Any, lag: int, max_steps: int, run: Replicates) -> None:
        self._sampler, self._lag, self._max_steps = sampler, lag, max_steps
        self._initial = sampler.initial(init)
        self._start = None if start is None else sampler.pairs([start])[0]
        _, x, y = self._cohort(2, run.rng())
        size = try_out(sampler, run, (state_of(x, 0), state_of(y, 0)))
        self.pool = max(256, int(_POOL / size**0.5))

    def _cohort(self, n: int, rng: Generator) -> tuple[Batch, States, States]:
        sampler = self._sampler
        if self._start:
            x, y = sampler.both_at(self._start, n)
        else:
            x, y = self._initial(n, rng), self._initial(n, rng)
        for _ in range(self._lag):
            x = sampler.step(x, rng)
        return sampler.memory(n, rng), x, y

    def tally(self, n: int, rng: Generator, watch: bool = False) -> Counter[Any]:
        """How many of n runs meet after each number of coupled steps, or at inf. To `watch` is to count near misses."""
        sampler = self._sampler
        tally: Counter[Any] = Counter(watched=n * watch)
        refill = 0 if sampler.remembers else self.pool // 2  # a memory may hold the time, so cohorts cannot mix
        m, x, y = self._cohort(min(n, self.pool), rng)
        t, waiting, approaches, runs = 0, n - x.n, Approaches(n * watch), np.arange(x.n * watch)
        births, ends = [0], [x.n]  # each cohort's first step, and the row at which it ends
        while True:
            keep = differ(x.fields, y.fields).nonzero()[0]
            left, gone = keep.searchsorted(ends).tolist(), 0
            for birth, before, after in zip(births, ends, left):
                tally[t - birth] += before - after - gone
                gone = before - after
            if t - births[0] == self._max_steps:
                tally[inf] += left[0]
                keep, left = keep[left[0] :], [end - left[0] for end in left]
            if not len(keep) and not waiting:
                break
            births, ends = [birth for birth, end in zip(births, left) if end], [end for end in left if end]
            m, x, y, t = taken(m, keep), x.at(keep), y.at(keep), t + 1
            if size := min(waiting, self.pool - x.n) * (x.n <= refill):
                cohort = self._cohort(size, rng)  # before the move, whose result may be in the kernel's scratch array
                births, ends = births + [t], ends + [x.n + size]
            if x.n and watch:
                m, *new = sampler.move(m, x, y, rng)
                approaches.watch((x, y), new, runs[keep])
                x, y = new
            elif x.n:
                m, x, y = sampler.consume(m, x, y, rng)
            if watch:
                runs = np.append(runs[keep], n - waiting + np.arange(size))
            if size:
                m, x, y = (m, x.joined(cohort[1]), y.joined(cohort[2])) if x.n else cohort
                waiting -= size
        tally["rounding"], tally["close"] = approaches.tally().tolist()
        return tally
