"""Does each copy, seen alone, move as the kernel does? Two samples are compared on events that a pilot chose."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.core.numbers import whole
from chains.core.parts import numeric
from chains.errors import InputError
from chains.linalg.arrays import Array
from verify.report.exhibits import figure
from verify.sampled.batches import text
from verify.sampled.events import most_different, number_of_events
from verify.sampled.replicates import Replicates, chunk_size
from verify.sampled.rounding import Approaches, near_misses, warning
from verify.sampled.samplers import Sampler
from verify.sampled.statistics import Path, Statistics
from verify.sampled.tails import resolution, two_counts
from verify.sampled.trials import before_rejecting, try_out
from verify.verdict import Verdict

Own = Mapping[str, Callable[..., Any]] | Iterable[Callable[..., Any]] | None


@numeric
def sampled_paths(
    coupled: Any,
    kernel: Any = None,
    starts: Any = None,
    steps: int = 4,
    *,
    samples: int | None = None,
    alpha: float = 1e-6,
    seed: int | None = None,
    vectorized: bool = False,
    statistics: Own = None,
    memory: Any = None,
    workers: int | None = None,
) -> Verdict:
    """Over some steps, each copy's path has the kernel's law: the statistical counterpart of `path_law`.

    It sees what one step cannot, such as randomness that is used again at the next step. The arguments are
    those of `sampled_marginals`.
    """
    sampler = Sampler(coupled, kernel, vectorized, memory)
    pairs, steps, own = sampler.pairs(starts), whole(steps, "steps", 1), _named(statistics)
    run = Replicates(samples, alpha, seed, workers, sampler.batched, share=1 / min(steps, 2))
    n, finest, missed = run.samples, 1.0, 0
    covers = run.covers(steps, pairs, "pair")
    for pair in pairs:
        comparison = _Comparison(sampler, pair, steps, own, run)
        counts = run.total(comparison.tally, comparison.chunk, f"Sampling from {text(pair)}")
        missed = max(missed, near_misses(counts[-2:]))
        for side, chosen in enumerate(comparison.statistics):
            # Bonferroni: equal shares for each pair, each side, each statistic, and each event of a statistic.
            levels = [run.alpha / (2 * len(pairs) * len(chosen.cuts) * number_of_events(c)) for c in chosen.cuts]
            finest = min(finest, *levels)
            if two_counts(n, 0, n) > finest:
                raise InputError(f"with {n} samples nothing could be rejected at alpha = {run.alpha:g}. Take more.")
            if rejection := comparison.rejection(side, counts, levels):
                before_rejecting(sampler, run, comparison.tally, comparison.chunk)
                reason, witness, picture = rejection
                facts = run.facts(resolution=resolution(n, finest), near_misses=missed)
                return Verdict("rejected", reason, covers, witness, [picture], warning(missed, n), **facts)
    seen = resolution(n, finest)
    reason = (
        "No sign that either copy departs from the kernel. This is a test, not a proof: it finds an error of "
        f"{seen:.2g} in the probability of any event that it tried, 95 times in 100."
    )
    facts = run.facts(resolution=seen, near_misses=missed)
    return Verdict("consistent", reason, covers, notes=warning(missed, n), **facts)


def _named(statistics: Own) -> dict[str, Callable[..., Any]]:
    if isinstance(statistics, Mapping):
        return {str(name): function for name, function in statistics.items()}
    functions = [statistics] if callable(statistics) else statistics or ()
    return {f"{getattr(f, '__name__', '').strip('<>')} (statistic {i})": f for i, f in enumerate(functions, 1)}


class _Comparison:
    """The coupling against the kernel, from one pair."""

    def __init__(self, sampler: Sampler, pair: tuple[Any, Any], steps: int, own: Any, run: Replicates) -> None:
        self._sampler, self._pair, self._steps, self._run = sampler, pair, steps, run
        starts, size = sampler.both_at(pair, 1), try_out(sampler, run, pair, steps)
        self.chunk = chunk_size(size / 2)
        pilot = max(128, min(run.samples // 8, 2**15, 2**21 // size))
        found = self._coupled(pilot, run.rng())
        self.statistics = [
            Statistics(sampler, own, starts[1 - side], found[side], self._alone(side, pilot, run.rng()))
            for side in (0, 1)
        ]

    def _coupled(self, n: int, rng: Generator) -> tuple[Path, Path]:
        m, (x, y) = self._sampler.memory(n, rng), self._sampler.both_at(self._pair, n)
        xs, ys = [x], [y]
        for _ in range(self._steps):
            m, x, y = self._sampler.move(m, x, y, rng)
            xs.append(x)
            ys.append(y)
        return xs, ys

    def _alone(self, side: int, n: int, rng: Generator) -> Path:
        path = [self._sampler.at(self._pair[side], n, side)]
        for _ in range(self._steps):
            path.append(self._sampler.step(path[-1], rng, side))
        return path

    def tally(self, n: int, rng: Generator) -> Array:
        """The counts of X, of the kernel from x, of Y and of the kernel from y; then the near misses."""
        paths, approaches, counts = self._coupled(n, rng), Approaches(n), []
        pairs = list(zip(*paths))
        for old, new in pairwise(pairs):
            approaches.watch(old, new)
        for side, chosen in enumerate(self.statistics):
            counts += [chosen.counts(paths[side]), chosen.counts(self._alone(side, n, rng))]
        return np.concatenate([*counts, approaches.tally()])

    def rejection(self, side: int, counts: Array, levels: list[float]) -> tuple[str, dict[str, Any], Any] | None:
        """The reason, witness and figure for the clearest event that is rejected, if any is."""
        chosen, n = self.statistics[side], self._run.samples
        ends = np.cumsum([len(cuts) for cuts in chosen.cuts])
        start = 2 * side * sum(map(len, self.statistics[0].cuts))
        found, expected = (np.split(half, ends[:-1]) for half in counts[start : start + 2 * ends[-1]].reshape(2, -1))
        events = list(map(partial(most_different, n=n), chosen.cuts, found, expected))
        for i in sorted(range(len(events)), key=lambda i: (i >= chosen.plain, -events[i].score)):
            event = events[i]
            if two_counts(event.found, event.expected, n) <= levels[i]:
                break
        else:
            return None
        copy, name, phrase = "XY"[side], chosen.names[i], chosen.phrase(i, event)
        reason = (
            f"{copy} does not move by the kernel. From the pair {text(self._pair)}, {phrase} in "
            f"{event.found:,} of {n:,} runs of the coupling, but in {event.expected:,} of the kernel's."
        )
        witness: dict[str, Any] = {"pair": self._pair, "side": copy, "statistic": name, "event": phrase}
        witness |= {"expected": event.expected / n, "found": event.found / n}
        curves = {
            label: list(zip(chosen.cuts[i].tolist(), (below[i] / n).tolist()))
            for label, below in ((f"{copy} in the coupling", found), ("the kernel", expected))
        }
        return reason, witness, figure(curves, name, "fraction of runs below", f"From the pair {text(self._pair)}.")
