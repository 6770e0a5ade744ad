"""Does the pair meet in one step as often as it can: with probability 1 - TV?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.continuous.base import Continuous
from chains.core.numbers import probability
from chains.core.parts import numeric
from chains.errors import InputError
from chains.linalg.arrays import Array
from verify.exact.distances import total_variation
from verify.report.exhibits import figure
from verify.sampled.batches import States, differ, state_of, text
from verify.sampled.replicates import Replicates, chunk_size
from verify.sampled.rounding import Approaches, near_misses, warning
from verify.sampled.samplers import Sampler, blamed
from verify.sampled.tails import one_count, resolution, two_counts
from verify.sampled.trials import before_rejecting, try_out
from verify.verdict import Verdict


@numeric
def sampled_overlap(
    coupled: Any,
    kernel: Any = None,
    starts: Any = None,
    samples: int | None = None,
    alpha: float = 1e-6,
    seed: int | None = None,
    vectorized: bool = False,
    *,
    overlap: Any = None,
    log_density: Callable[[Any, Any], Any] | None = None,
    maximal: bool = True,
    memory: Any = None,
    workers: int | None = None,
) -> Verdict:
    """From each pair, the copies meet in one step with probability 1 - TV; if not `maximal`, at most that.

    Give that probability, or any other that is claimed, as `overlap`: a number or a function of (x, y). Or give the
    kernel's `log_density(x, z)`, which is inf at an atom, and 1 - TV is sampled too. Chains, and continuous kernels
    that have a density, need neither.

    >>> import chains
    >>> P = chains.cycle(5, "1/3")
    >>> sampled_overlap(chains.doeblin(P), starts=[(0, 1)], samples=2000, seed=1).witness.expected
    0.6666666666666666
    """
    sampler = Sampler(coupled, kernel, vectorized, memory)
    pairs, run = sampler.pairs(starts), Replicates(samples, alpha, seed, workers, sampler.batched)
    n, level, covers = run.samples, run.alpha / len(pairs), run.covers(1, pairs, "pair")
    if two_counts(n, 0, n) > level:
        raise InputError(f"{n} samples are too few for a test at alpha = {run.alpha:g}. Take more.")
    found, expected, missed, witness = [], [], 0, None
    for pair in pairs:
        known = _known(sampler, pair, overlap) if log_density is None or overlap is not None else None
        density = None if known is not None else _density(sampler, log_density)
        chunk = chunk_size(try_out(sampler, run, pair))
        task = partial(_tally, sampler, pair, density)
        tally = run.total(task, chunk, f"Sampling from {text(pair)}")
        met, common = tally[:2].tolist()
        found.append(met / n)
        expected.append(common / n if known is None else known)
        missed = max(missed, near_misses(tally[2:]))
        p = two_counts(met, common, n) if known is None else one_count(met, n, known)
        if p <= level and (maximal or found[-1] > expected[-1]) and not witness:
            before_rejecting(sampler, run, task, chunk)
            witness = {"pair": pair, "statistic": "the copies meet", "expected": expected[-1], "found": found[-1]}
    seen, notes = resolution(n, level), warning(missed, n)
    facts = run.facts(resolution=seen, near_misses=missed, found=found, expected=expected)
    target = "1 - TV" if overlap is None else "the given overlap"
    if not witness:
        reason = (
            f"The chance of meeting in one step {'agrees with' if maximal else 'is not seen to pass'} {target}. "
            f"This is a test, not a proof: it finds a difference of {seen:.2g}, 95 times in 100."
        )
        return Verdict("consistent", reason, covers, notes=notes, **facts)
    faults = ("not maximal", "not a coupling") if overlap is None else ("too few meetings", "too many meetings")
    reason = (
        f"{faults[witness['found'] > witness['expected']]}. From the pair "
        f"{text(witness['pair'])}, the copies meet in {witness['found']:.4g} of the runs; {target} is "
        f"{witness['expected']:.4g}."
    )
    curves = {"runs that meet": list(enumerate(found, 1)), target: list(enumerate(expected, 1))}
    picture = figure(curves, "pair", "chance of meeting in one step", style="points")
    return Verdict("rejected", reason, covers, witness, [picture], notes, **facts)


def _known(sampler: Sampler, pair: tuple[Any, Any], overlap: Any) -> float | None:
    if overlap is None:
        rows = [chain.row(state) for chain, state in zip(sampler.kernels, pair)] if sampler.finite else None
        return float(1 - total_variation(*rows)) if rows else None
    with blamed("overlap"):
        value = overlap(*(state_of(x, 0) for x in sampler.both_at(pair, 1))) if callable(overlap) else overlap
    return float(probability(value.item() if isinstance(value, np.ndarray) else value, "overlap"))


def _density(sampler: Sampler, log_density: Any) -> Callable[[States, States], Array]:
    if log_density is not None:
        return partial(sampler.values, log_density, "log_density")
    if not isinstance(kernel := sampler.kernels[0], Continuous):
        raise InputError("to find 1 - TV, give it as overlap=, or give the kernel and its log_density=.")
    return lambda x, z: kernel.log_density(x.batch, z.batch)


def _tally(sampler: Sampler, pair: tuple[Any, Any], density: Any, n: int, rng: Generator) -> Array:
    """Runs that meet; draws z from x that pass u p(x, z) <= p(y, z), which has probability 1 - TV; near misses."""
    (x, y), approaches, common = sampler.both_at(pair, n), Approaches(n), 0
    _, new_x, new_y = sampler.move(sampler.memory(n, rng), x, y, rng)
    approaches.watch((x, y), (new_x, new_y))
    if density:
        z = sampler.step(x, rng)
        if (own := density(x, z)).min() == -np.inf:
            raise InputError(f"the density is 0 at a point that the kernel drew from {text(pair[0])}.")
        common = int((own - rng.standard_exponential(n) <= density(y, z)).sum())
    return np.array([n - np.count_nonzero(differ(new_x.fields, new_y.fields)), common, *approaches.tally()])
