"""The statistics of one copy's path. All that depends on data is fixed by a pilot sample."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from chains.linalg.arrays import Array
from verify.sampled.batches import LABELS, States, text
from verify.sampled.events import Event, counts_below, cuts_of
from verify.sampled.joint import Joint
from verify.sampled.rounding import ROUNDED, precision
from verify.sampled.samplers import Sampler

Path = list[States]  # from time 0
MOVED = "the number of entries that change"
_LONG = 2**40


class Statistics:
    """`names` and `cuts` list the statistics; the first `plain` of them are not fitted, and so are easy to read."""

    def __init__(
        self, sampler: Sampler, own: Mapping[str, Callable[..., Any]], other: States, found: Path, expected: Path
    ) -> None:
        self._sampler, self._own = sampler, own
        self._codes: dict[str, dict[Any, int]] = {}
        self._columns: list[str] = []
        for name, part in found[0].fields.items():
            size = part.shape[1]
            if (sampler.finite and not name) or any(_labelled(states.fields[name]) for states in found + expected):
                self._codes[name] = _ranked(name, found, expected)
            self._columns += [f"state{name.strip()}" + f"[{i}]" * (size > 1 or name == " ") for i in range(size)]
        self._labels = {
            f"state{name}": list(codes) for name, codes in self._codes.items() if found[0].fields[name].shape[1] == 1
        }
        self._other = self._matrix(other)[:, :1]
        self._times = [f" at step {t}" for t in range(1, len(found))] if len(found) > 2 else [""]
        names = [column + time for time in self._times for column in self._columns]
        names += [f"the change in {column}{time}" for time in self._times[1:] for column in self._columns]
        with np.errstate(all="ignore"):
            self._fit(names, found, expected)

    def _fit(self, names: list[str], found: Path, expected: Path) -> None:
        """Shaking the pilot as rounding might shows how finely each statistic can be cut.

        A conserved sum, for one, is nothing but rounding, whose law tells only how a sampler does its arithmetic.
        """
        first, second = (list(map(self._matrix, path)) for path in (found, expected))
        fields = [states.fields for states in found + expected]
        epsilon = np.array([precision(*(f[name] for f in fields)) for name, part in fields[0].items() for _ in part[0]])
        sizes = np.max([[np.median(np.unique(np.abs(row))) for row in place[:, :512]] for place in second[1:]], axis=0)
        self._noise = (epsilon**ROUNDED * sizes + 8 * epsilon * np.abs(second[0][:, 0]))[:, None]
        noises = np.tile(self._noise, (len(names) // len(sizes), 1))
        self._joint = Joint(names, _side_by_side(first), _side_by_side(second), noises + 1e-300)
        rng = np.random.default_rng(0)
        shaken = first[:1] + [place + self._noise * rng.uniform(-1, 1, place.shape) for place in first[1:]]
        self.names, self.cuts = [], []
        for (name, a), (_, b), (_, c) in zip(*map(self._values, (found, expected, found), (first, second, shaken))):
            self.names.append(name)
            self.cuts.append(cuts_of(a, b, np.nan_to_num(np.median(np.abs(c - a)[:512]), posinf=0)))
        self.plain = sum(1 for _ in self._plain(found, first))

    def _matrix(self, states: States) -> Array:
        """A row for each coordinate. A label stands as its rank, or as -1 if the pilot never saw it."""
        rows = []
        for name, part in states.fields.items():
            if codes := self._codes.get(name):
                part = np.array([codes.get(label, -1) for label in part.flat]).reshape(part.shape)
            elif part.dtype == object:
                part = np.array([-1 if isinstance(v, LABELS) else v for v in part.flat]).reshape(part.shape)
            rows.append(part.T)
        return np.ascontiguousarray(np.concatenate(rows) if rows[1:] else rows[0], dtype=float)

    def _plain(self, path: Path, places: list[Array]) -> Iterator[tuple[str, Array]]:
        several = len(self._columns) > 1
        line = places[0][:, :1] - self._other
        unit = np.abs(line).max() or 1.0
        direction = (line / unit / (np.linalg.norm(line / unit) or 1.0))[:, 0]
        for time, states, (old, new) in zip(self._times, path[1:], pairwise(places)):
            change = new - old
            yield MOVED + time, (np.abs(change) > 2 * self._noise).sum(axis=0, dtype=float)
            for name, function in self._own.items():
                yield name + time, self._sampler.values(function, f"the statistic {name}", states)
            yield from zip((column + time for column in self._columns), new)
            if several:
                along = direction @ change
                yield f"the move's projection on the line between the starts{time}", along
                yield f"the length of the move{time}", _length(change)
                yield f"the length of the move across that line{time}", _length(change - direction[:, None] * along)
                yield f"the distance from the other start{time}", _length(new - self._other)
                yield f"the sum of the move's entries{time}", change.sum(axis=0)
                yield f"the move's largest entry{time}", np.abs(change).max(axis=0)
                yield f"the sum of products of the move's adjacent entries{time}", _dot(change[1:], change[:-1])
            elif time:
                yield f"the move{time}", change[0]
        for time, a, b, c in zip(self._times[1:], places, places[1:], places[2:]):
            yield f"the product of the last two moves{time}", _dot(b - a, c - b)
        if len(places) > 2:
            moves = [(np.abs(b - a) > 2 * self._noise).any(axis=0) for a, b in pairwise(places)]
            yield "the number of steps at which it moves", np.sum(moves, axis=0, dtype=float)

    def _values(self, path: Path, places: list[Array]) -> Iterator[tuple[str, Array]]:
        yield from self._plain(path, places)
        yield from self._joint(_side_by_side(places))

    def counts(self, path: Path) -> Array:
        """For each statistic in turn, how many replicates lie below each cut."""
        with np.errstate(all="ignore"):
            values = self._values(path, list(map(self._matrix, path)))
            return np.concatenate([counts_below(v, cuts) for (_, v), cuts in zip(values, self.cuts)])

    def phrase(self, index: int, event: Event) -> str:
        """An event in words."""
        name, low, high = self.names[index], event.low, event.high
        if name.startswith(MOVED) and (low < 0 < high < 1 or (0 < low < 1 and high > len(self._columns))):
            return ("it does not move" if low < 0 else "it moves") + name.removeprefix(MOVED)
        if labels := self._labels.get(name.partition(" at step")[0]):
            inside = [label for code, label in enumerate(labels) if low <= code < high]
            choices = [text(label) for label in inside[:4]] + [f"one of {len(inside) - 4} more"] * (len(inside) > 4)
            return f"{name} is {' or '.join(choices + ['a rarely seen value'] * (low <= -1 < high))}"
        if low == -inf or high == inf:
            return f"{name} is at most {high:.6g}" if low == -inf else f"{name} is at least {low:.6g}"
        if high - low <= 1e-7 * max(abs(low), 1):
            return f"{name} is {(low + high) / 2:.6g}"
        return f"{name} is between {low:.6g} and {high:.6g}"


def _labelled(part: Array) -> bool:
    """Whether a field holds text, or integers too long for floats to tell apart, such as bit masks."""
    if part.dtype == object:
        return any(isinstance(v, LABELS) or (isinstance(v, int) and abs(v) > _LONG) for v in part.flat)
    return part.dtype.kind in "iu" and max(int(part.max()), -int(part.min())) > _LONG


def _ranked(name: str, found: Path, expected: Path) -> dict[Any, int]:
    """The labels of a field, from those that the coupling seems to avoid to those that it seems to favour."""
    a, b = (Counter(label for states in path for label in states.fields[name].flat) for path in (found, expected))
    return {label: i for i, label in enumerate(sorted(a + b, key=lambda label: (a[label] + 1) / (b[label] + 1)))}


def _side_by_side(places: list[Array]) -> Array:
    """The coordinates at every step, and their changes."""
    return places[1] if len(places) == 2 else np.concatenate(places[1:] + [b - a for a, b in pairwise(places[1:])])


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->j", a, b)


def _length(vectors: Array) -> Array:
    return np.sqrt(_dot(vectors, vectors))
