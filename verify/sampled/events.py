"""The events that a statistic is tested on: that it lies between two cuts. A pilot sample places the cuts."""

from math import inf
from typing import NamedTuple

import numpy as np

from chains.linalg.arrays import Array

_TAIL = 2.0 ** -np.arange(5, 14)
_LEVELS = np.concatenate([_TAIL, np.arange(1, 16) / 16, 1 - _TAIL])
_ATOMS = 24


class Event(NamedTuple):
    """`low` <= the statistic < `high`, with its counts under the coupling and under the kernel."""

    low: float
    high: float
    found: int
    expected: int
    score: float  # the log likelihood ratio, which only ranks events


def cuts_of(found: Array, expected: Array, noise: float = 0) -> Array:
    """Quantiles that reach far into the tails, the ends of each pilot, and both sides of the likeliest atoms.

    A cut stands a little off the value that placed it, so that rounding does not split an atom. `noise` is how
    far the rounding of a state can move the statistic.
    """
    pooled = np.sort(np.concatenate([found, expected]))
    if not len(pooled := pooled[np.isfinite(pooled)]):
        return np.zeros(1)
    quantiles = pooled[(_LEVELS * len(pooled)).astype(int)]
    starts = np.flatnonzero(np.diff(pooled, prepend=-inf))
    repeats = np.diff(starts, append=len(pooled))
    starts, repeats = starts[repeats > 1], repeats[repeats > 1]
    atoms = pooled[starts[np.argsort(-repeats, kind="stable")[:_ATOMS]]]
    above = np.concatenate([atoms, quantiles, [found.max(), expected.max()]])
    below = np.concatenate([atoms, [found.min(), expected.min()]])
    margin = 1e-9 * (pooled[-1 - len(pooled) // 50] - pooled[len(pooled) // 50]) + noise + 1e-300
    cuts = np.concatenate([above + margin + 1e-14 * abs(above), below - margin - 1e-14 * abs(below)])
    return np.unique(cuts[np.isfinite(cuts)])


def counts_below(values: Array, cuts: Array) -> Array:
    return np.sort(values).searchsorted(cuts)


def number_of_events(cuts: Array) -> int:
    """Half-lines below a cut, and intervals between two. A half-line above is the same test as its complement."""
    return len(cuts) * (len(cuts) + 1) // 2


def most_different(cuts: Array, found: Array, expected: Array, n: int) -> Event:
    """The event on which two samples of n differ most, from their counts below each cut."""
    low, high = np.triu_indices(len(cuts) + 1, 1)
    edges, found, expected = np.append(-inf, cuts), np.append(0, found), np.append(0, expected)
    a, b = found[high] - found[low], expected[high] - expected[low]
    score = _divergence(a, b) + _divergence(n - a, n - b)
    best = int(np.argmax(score))
    event = Event(float(edges[low[best]]), float(edges[high[best]]), int(a[best]), int(b[best]), float(score[best]))
    if not low[best] and event.found + event.expected > n:
        return Event(event.high, inf, n - event.found, n - event.expected, event.score)
    return event


def _divergence(a: Array, b: Array) -> Array:
    mean = np.maximum(a + b, 1) / 2
    return a * np.log(np.maximum(a, 1) / mean) + b * np.log(np.maximum(b, 1) / mean)
