"""Do copies that have met stay together?"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.core.numbers import whole
from chains.core.parts import numeric
from chains.core.states import listed
from chains.errors import InputError
from chains.linalg.arrays import Array
from verify.report.exhibits import figure
from verify.sampled.batches import differ, state_of, text
from verify.sampled.replicates import Replicates, chunk_size
from verify.sampled.rounding import ADVICE, ROUNDING, Approaches, closeness, near_misses, warning
from verify.sampled.samplers import Sampler
from verify.sampled.tails import MISS
from verify.sampled.trials import try_out
from verify.verdict import Verdict


@numeric
def sampled_sticky(
    coupled: Any,
    states: Any,
    samples: int | None = None,
    alpha: float = 1e-6,
    seed: int | None = None,
    vectorized: bool = False,
    *,
    steps: int = 3,
    memory: Any = None,
    workers: int | None = None,
) -> Verdict:
    """Once the copies have met, they stay together, to the last bit.

    Each run takes `steps` steps from (x, x), for x in `states`. Then its copy is paired with that of an
    independent run, for as many steps again, to see that pairs which meet on the way are equal and stay so.
    Copies that part are a certain fault. Copies that land within rounding of each other are tested at `alpha`.

    >>> def noisy(x, y, rng):
    ...     return x + rng.normal(), y + rng.normal()
    >>> sampled_sticky(noisy, [0.0], samples=100, seed=1).status
    'rejected'
    """
    sampler, steps = Sampler(coupled, None, vectorized, memory), whole(steps, "steps", 1)
    if not isinstance(states, Iterable) or isinstance(states, dict | str) or not (states := list(listed(states))):
        raise InputError(f"states must be a list of states, such as [0.0, 1.0]; got {text(states)}.")
    run = Replicates(samples, alpha, seed, workers, sampler.batched, share=1 / 10)
    n, covers = run.samples, run.covers(steps, states, "state")
    facts = run.facts(resolution=1 - MISS ** (1 / n))
    for state in states:
        chunk = chunk_size(try_out(sampler, run, (state, state)))
        tally = run.total(partial(_tally, sampler, state, steps), chunk, f"Sampling from {text(state)}")
        if tally.example:
            old, new, rounding = tally.example
            reason = f"not sticky. In {tally.parted.sum():,} of {n:,} runs the copies part: from {text(old)}, "
            reason += f"to {text(new)}" + (f", which differ only by rounding. {ADVICE}" if rounding else ".")
            witness = {"pair": old, "next": new, "statistic": "the copies part", "found": int(tally.parted.sum()) / n}
            curve = {"parted": list(enumerate((tally.parted.cumsum() / n).tolist(), 1))}
            picture = figure(curve, "step", "fraction of runs", f"From {text(state)}.", style="points")
            return Verdict("rejected", reason, covers, witness, [picture], near_misses=0, **facts)
        if missed := near_misses(tally.approaches, run.alpha / len(states)):
            witness = {"state": state, "statistic": "the copies differ only by rounding", "found": missed / n}
            digits = {"unequal": list(zip((75, 50), (tally.approaches / n).tolist()))}
            picture = figure(digits, "per cent of the digits that agree, at least", "fraction of runs", style="points")
            reason = f"not sticky. {warning(missed, n)[0]}"
            return Verdict("rejected", reason, covers, witness, [picture], near_misses=missed, **facts)
    reason = (
        "No copies parted, or missed each other by rounding. This is a test, not a proof: it finds a chance of "
        f"parting of {facts['resolution']:.2g}, 95 times in 100."
    )
    return Verdict("consistent", reason, covers, near_misses=0, **facts)


class _Tally:
    """How many runs first part at each step, the near misses, and one parting."""

    def __init__(self, parted: Array, approaches: Array, example: Any) -> None:
        self.parted, self.approaches, self.example = parted, approaches, example

    def __add__(self, other: _Tally) -> _Tally:
        return _Tally(self.parted + other.parted, self.approaches + other.approaches, self.example or other.example)

    def __eq__(self, other: Any) -> bool:
        return np.array_equal(self.parted, other.parted) and np.array_equal(self.approaches, other.approaches)


def _tally(sampler: Sampler, state: Any, steps: int, n: int, rng: Generator) -> _Tally:
    parted, approaches, example = np.zeros(2 * steps, int), Approaches(n), None
    m, (x, y) = sampler.memory(n, rng), sampler.both_at((state, state), n)
    sound = np.ones(n, bool)  # the runs that have not parted yet
    for t in range(2 * steps):
        if t == steps:
            m, (other, y) = sampler.memory(n, rng), sampler.both_at((state, state), n)
            for _ in range(steps):
                m, other, y = sampler.move(m, other, y, rng)
            m = sampler.memory(n, rng)
        old = x, y
        m, x, y = sampler.move(m, x, y, rng)
        parting = sound & differ(x.fields, y.fields) & ~differ(old[0].fields, old[1].fields)
        parted[t], sound = np.count_nonzero(parting), sound & ~parting
        approaches.watch(old, (x, y))
        if not example and parted[t]:
            row = int(parting.argmax())
            pairs = [tuple(state_of(s, row) for s in pair) for pair in (old, (x, y))]
            example = *pairs, closeness(x, y, *old)[row] == ROUNDING
    return _Tally(parted, approaches.tally(), example)
