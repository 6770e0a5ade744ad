"""Short trials of a user's code, apart from the runs that are counted."""

from collections.abc import Callable
from contextlib import suppress
from math import comb
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.errors import StepError
from chains.linalg.arrays import Array
from chains.work import limits
from verify.sampled.batches import Place, States, whole_parts, width
from verify.sampled.replicates import Replicates, Task, repeats, seeded
from verify.sampled.samplers import Sampler
from verify.sampled.tails import two_counts

Draw = Callable[[int, Generator], Array]  # n moves from one pair, as rows
_BATCH = 1024


def try_out(sampler: Sampler, run: Replicates, pair: tuple[Any, Any], steps: int = 1) -> int:
    """Learn which integers of this pair stand for reals, and refuse code whose results the seed does not fix.

    The result is how many numbers one replicate holds, if it keeps `steps` states.
    """
    numbers = width(sampler.both_at(pair, 1)[0].fields) * steps
    limits.allow("bits", 64 * _BATCH * numbers, f"bits in a batch of {_BATCH:,} runs, of {numbers:,} numbers each")

    def coupled(n: int, rng: Generator) -> Array:
        return _rows(*sampler.move(sampler.memory(n, rng), *sampler.both_at(pair, n), rng)[1:])

    def kernel(n: int, rng: Generator) -> Array:
        return _rows(*(sampler.step(x, rng, side) for side, x in enumerate(sampler.both_at(pair, n))))

    draws = [coupled] if sampler.kernels[0] is None else [coupled, kernel]
    _find_reals(sampler, pair, draws)
    for draw in draws:
        _check_randomness(draw, run, sampler.batched)
    return numbers


def _rows(*states: States) -> Array:
    return np.concatenate([part for s in states for part in s.fields.values()], axis=1)


def _find_reals(sampler: Sampler, pair: tuple[Any, Any], draws: list[Any]) -> None:
    """NumPy silently drops the fraction of what is stored among integers. Where it would, start from floats."""

    def fractions(places: list[Place]) -> Array:
        sampler.reals, counts = places, np.full(len(draws), -1)
        for i, draw in enumerate(draws):
            with suppress(StepError):  # such as a float for an index; a true fault comes again
                rows = draw(64, np.random.default_rng(0))
                values = np.array([v for v in rows.flat if isinstance(v, Real)]) if rows.dtype == object else rows
                counts[i] = np.count_nonzero(values % 1)
        return counts

    sampler.reals = []
    if places := list(dict.fromkeys(place for x in sampler.both_at(pair, 1) for place in whole_parts(x.batch))):
        before = fractions([])
        matters = (fractions(places) != before).any()
        sampler.reals = [place for place in places if matters and (fractions([place]) > before).any()]


def _check_randomness(draw: Draw, run: Replicates, batched: bool) -> None:
    seed, used, name = run.stream(), [], draw.__name__

    def watched(n: int, rng: Any) -> Array:
        before, rows = str(rng.bit_generator.state), draw(n, rng)
        used.append(before != str(rng.bit_generator.state) or rng.bit_generator.seed_seq.n_children_spawned)
        return rows

    repeats(rows := seeded(watched, 33, seed), seeded(watched, 33, seed))
    if not any(used) and (rows != rows[0]).any():
        raise StepError(f"{name} is random, but never draws from rng, so the seed does nothing. Draw from rng.")
    if batched and rows.dtype != object:
        columns = np.linspace(0, rows.shape[1] - 1, min(256, rows.shape[1])).astype(int)
        calls = np.array([draw(_BATCH, run.rng())[:, columns] for _ in range(4)])
        cuts, rest = calls[:, :4].reshape(16, -1).T, np.sort(calls[:, 4:].transpose(0, 2, 1))
        counts = [[c.searchsorted(at, side) for c, at in zip(r, cuts) for side in ("left", "right")] for r in rest]
        _check_alike(np.reshape(counts, (4, -1)), _BATCH - 4, name, 1e-15)


def before_rejecting(sampler: Sampler, run: Replicates, task: Task, chunk: int) -> None:
    """A draw that a whole batch shares voids the test. It may seldom matter, so look for it in many more batches."""
    if sampler.vectorized and sampler.batched:
        n = min(_BATCH, chunk, run.samples)
        _check_alike(np.array([task(n, run.rng()) for _ in range(64)]), n, "coupled or kernel", 1e-6)


def _check_alike(counts: Array, n: int, name: str, level: float) -> None:
    """Each row counts the same events in a batch of n. If replicates are independent, raise with chance below level."""
    worst = counts[:, np.ptp(counts, axis=0).argmax()]
    if two_counts(worst.max(), worst.min(), n) <= level / (comb(len(counts), 2) * counts.shape[1]):
        raise StepError(
            f"{name}: its replicates are not independent, for calls from one start disagree far beyond chance. "
            "Give every draw a size, as in rng.random(len(x))."
        )
