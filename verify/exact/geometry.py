"""The hypotheses of path coupling that concern the metric: its axioms, and that the edges generate it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from chains.core.numbers import ZERO, Number
from chains.core.parameters.fields import outer
from chains.core.relations import Codes, Relation, along
from chains.core.states import State, spell
from chains.linalg.arrays import WORD, Array, over_one_denominator
from chains.work import limits, progress
from verify.exact.brackets import text

Neighbours = Sequence[Sequence[int]]  # by position, both ways


class Flaw(NamedTuple):
    """A hypothesis that fails, by the amount `gap`; that is 0 if no rounding could excuse it."""

    hypothesis: str
    reason: str
    gap: Number
    witness: dict[str, Any]


def tabulated(metric: Relation, states: Sequence[State]) -> tuple[Array, list[Any]]:
    """The metric between positions i and j is `values[codes[i, j]]`, as the user gave it."""
    limits.allow("transitions", len(states) ** 2, "values of the metric (with edges alone, none is needed)")
    code, codes = Codes(), np.empty((len(states),) * 2, np.int32)
    for i, x in enumerate(states):
        progress("Measuring all pairs", i, len(states))
        codes[i] = along(metric, "metric", x, states, code.__getitem__)
    return codes, list(code)


class Metric:
    """A table of inner numbers that claims to be a metric, and the shortest-path metric of some edges."""

    def __init__(self, states: Sequence[State], codes: Array, values: list[Number]) -> None:
        code: dict[Number, int] = defaultdict(count().__next__)
        self.states, self.codes = states, np.array([code[value] for value in values], np.int32)[codes]
        self.values = list(code)

    def __call__(self, i: int, j: int) -> Number:
        return self.values[self.codes[i, j]]

    def _flaw(self, hypothesis: str, reason: str, gap: Number, i: int, j: int, **more: Any) -> Flaw:
        x, y = self.states[i], self.states[j]
        reason = f"metric({spell(x)}, {spell(y)}) = {text(self(i, j))}, {reason}."
        opening = "not a metric" if hypothesis == "metric" else "the edges do not generate the metric"
        return Flaw(hypothesis, f"{opening}: {reason}", gap, {"pair": (x, y), "distance": outer(self(i, j)), **more})

    def axioms(self) -> Iterator[Flaw]:
        """Where it is not 0 on the diagonal, positive off it, and symmetric."""
        codes = self.codes
        for i in range(len(codes)):
            if self(i, i):
                yield self._flaw("metric", "not 0", abs(self(i, i)), i, i)
        wrong = np.array([not value > 0 for value in self.values])[codes] & ~np.eye(len(codes), dtype=bool)
        for i, j in zip(*np.nonzero(wrong)):
            yield self._flaw("metric", "though the states differ", ZERO, i, j)
        for i, j in zip(*np.nonzero(codes != codes.T)):
            if gap := abs(self(i, j) - self(j, i)):
                yield self._flaw("metric", f"but the other way it is {text(self(j, i))}", gap, i, j)

    def shortcuts(self, neighbours: Neighbours) -> Iterator[Flaw]:
        """Where metric(i, j) is not the least of metric(i, k) + metric(k, j), over the neighbours k of i.

        If that is nowhere, then the metric is the shortest-path metric, and so obeys the triangle inequality.
        """
        for i, j in self._suspects(neighbours):
            k = min(neighbours[i], key=lambda k: self(i, k) + self(k, j))
            via, length = self.states[k], self(i, k) + self(k, j)
            if length < self(i, j):
                reason = f"but by way of {spell(via)} it is only {text(length)}"
                yield self._flaw("metric", reason, self(i, j) - length, i, j, via=via, length=outer(length))
            elif length > self(i, j):
                reason = f"but the best way that starts with an edge, to {spell(via)}, has length {text(length)}"
                yield self._flaw("generated", reason, length - self(i, j), i, j, via=via, length=outer(length))

    def _suspects(self, neighbours: Neighbours) -> Iterator[tuple[int, int]]:
        values, codes, size = self.values, self.codes, len(self.values)
        limits.allow("operations", 10 * len(codes) * sum(map(len, neighbours)), "operations to check the metric")
        scaled = over_one_denominator(values)[0] if set(map(type, values)) == {fmpq} else None
        words = np.array(list(map(int, scaled)))[codes] if scaled is not None and max(abs(scaled)) < WORD else None

        @cache
        def sign(a: int, b: int, c: int) -> int:
            gap = values[a] + values[b] - values[c]
            return 0 if not gap else 1 if gap > ZERO else -1

        for i, near in enumerate(neighbours):
            progress("Checking the metric", i, len(codes))
            if words is not None:
                wrong = (words[near] + words[i, near][:, None]).min(axis=0, initial=2 * WORD - 1) != words[i]
            else:  # few sums differ, and each is compared once
                ends = codes[near].astype(np.int64) * size + codes[i, near][:, None]
                sums, which = np.unique(ends, return_inverse=True)
                cases, which = np.unique(which.reshape(ends.shape) * size + codes[i], return_inverse=True)
                signs = [sign(*divmod(int(sums[case // size]), size), case % size) for case in cases.tolist()]
                wrong = np.array(signs)[which.reshape(ends.shape)].min(axis=0, initial=1) != 0
            yield from ((i, j) for j in np.flatnonzero(wrong).tolist() if j != i)
