"""A quantity that never grows with time, read off the powers of an operator: its values, and when it gets small."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from chains.linalg.graph import orbits
from chains.linalg.matrix import Array, Matrix
from chains.linalg.powers import ROUNDING, UNDERFLOW, Block, Fixed, Floats, Operator, exact_cost, exact_power, units
from chains.work import count, limits, progress

_PRECISIONS = (192, 768, 3072, 16384)  # bits of fixed point, beyond the leading zeros of the threshold


class _Straddle(Exception):
    """An enclosure holds the threshold, and more precision is cheaper than the exact value."""


class Curve(ABC):
    """The largest reading of a block of columns, after t applications of an operator."""

    def __init__(self, operator: Operator, width: int, permutations: list[Array]) -> None:
        self.operator, self.width, self._permutations = operator, width, permutations

    @abstractmethod
    def first(self, columns: Array) -> tuple[Array, Any]:
        """These columns at time 0: exact numerators, and their denominator."""

    @abstractmethod
    def read(self, block: Array, den: Any) -> tuple[Array, Any]:
        """The readings of `block / den`: numerators with a column for each, and a denominator."""

    @abstractmethod
    def enclose(self, block: Block) -> tuple[Array, Array]:
        """Bounds from below and above on the largest reading of each column of floats."""

    def sharpen(self) -> bool:
        """Make `enclose` narrower from now on, if that can be done."""
        return False

    @cached_property
    def basis(self) -> Array:
        least = orbits(self.operator.size, self._permutations)
        return np.flatnonzero(least == np.arange(len(least)))

    @cached_property
    def _floats(self) -> Floats:
        return Floats(self.operator, self.basis, self._permutations)

    def _first_floats(self, columns: Array) -> Block:
        num, den = self.first(columns)
        return Block(np.array([float(fmpq(value) / den) for value in num[:, 0]]).reshape(-1, 1), 2 * ROUNDING)

    def _batches(self) -> Iterator[tuple[Array, Block]]:
        stride = self.width if self._floats.dense else max(1, min(64, 500_000 // self.operator.size))
        for low in range(0, self.width, stride):
            progress("Following every start", low, self.width)
            columns = np.arange(low, min(low + stride, self.width))
            yield columns, self._first_floats(columns)

    def values(self, times: Sequence[int]) -> list[tuple[Any, int]]:
        """For each of these increasing times, the exact value, and which reading attains it."""
        last = self._last_contention(times)
        columns = np.flatnonzero(last >= 0)
        (block, den), now, found = self.first(columns), 0, []
        for k, t in enumerate(times):
            columns, block = columns[kept := last[columns] >= k], block[:, kept]
            block, den = exact_power(self.operator, block, t - now), den * fmpz(self.operator.scale) ** (t - now)
            readings, divisor = self.read(block, den)
            row, column = divmod(int(readings.argmax()), len(columns))
            found.append((fmpq(1) * readings[row, column] / divisor, row * self.width + int(columns[column])))
            now = t
        return found

    def worst(self, t: int) -> int:
        """Which reading is the largest at time t, where each column has one."""
        columns = np.flatnonzero(self._last_contention([t]) >= 0)
        return int(columns[0]) if len(columns) == 1 else self.values([t])[0][1]

    def _last_contention(self, times: Sequence[int]) -> Array:
        """For each column, the last of these times at which floats cannot rule it out as the largest; or -1."""
        if self.width == 1 or not self.operator.rational or min(exact_cost(self.operator, times[-1], self.width)) < 1e6:
            return np.full(self.width, len(times))
        limits.allow(
            "operations", min(exact_cost(self.operator, times[-1], 1)), f"operations for {count(times[-1])} steps"
        )
        low, high = np.empty((2, len(times), self.width))
        for columns, block in self._batches():
            for k, t in enumerate(times):
                block = _advance(self._floats, block, t - (times[k - 1] if k else 0))
                low[k, columns], high[k, columns] = self.enclose(block)
        contends = high >= low.max(axis=1, keepdims=True)
        return np.where(contends, np.arange(len(times))[:, None], -1).max(axis=0)

    def first_time(self, threshold: fmpq) -> int:
        """The first t at which the value is at most `threshold`. There must be one."""
        with suppress(_Straddle):
            t = 0
            for columns, block in self._batches():
                if not self._floats.dense:
                    limits.allow("operations", t * self.operator.entries * self.width, "operations for all starts")
                t = self._search(self._floats, columns, _advance(self._floats, block, t), t, threshold)
            return t
        for bits in _precisions(threshold):
            with suppress(_Straddle):
                powers, columns = Fixed(self.operator, bits), np.arange(self.width)
                return self._search(powers, columns, powers.block(*self.first(columns)), 0, threshold)
        raise AssertionError("the last precision never straddles")

    def _search(self, powers: Floats | Fixed, columns: Array, block: Block, t: int, threshold: fmpq) -> int:
        """The first time from t on at which these columns are all at most the threshold: double, then bisect."""
        still_above = partial(self._above, threshold, powers.bits if isinstance(powers, Fixed) else 0)
        if not (above := still_above(columns, block, t)).any():
            return t
        if t:
            columns, block = columns[above], block.columns(above)
        j, since = 0, t
        while still_above(columns, later := powers.leap(block, j), t + 2**j).any():
            block, t = later, t + 2**j
            j = (t - since).bit_length() - 1
            progress("Doubling the time", j)
        for k in reversed(range(j)):
            if (above := still_above(columns, later := powers.leap(block, k), t + 2**k)).any():
                columns, block, t = columns[above], later.columns(above), t + 2**k
        return t + 1

    def _above(self, threshold: fmpq, bits: int, columns: Array, block: Block, t: int) -> Array:
        """Columns that may be above the threshold at time t. If there are any, one certainly is."""
        if bits:
            readings, divisor = self.read(block.values, one := fmpz(1) << bits)
            excess, slack = readings.max(axis=0) * (fmpq(1) / divisor) - threshold, fmpq(block.error, one)
            surely, maybe = excess > slack, excess > -slack
        else:
            (low, high), level = self.enclose(block), float(threshold)
            surely, maybe = low > level * (1 + 2 * ROUNDING), ~(high < level * (1 - 2 * ROUNDING))
        if surely.any() or not maybe.any():
            return maybe
        if not bits and self.sharpen():
            return self._above(threshold, bits, columns, block, t)
        if finer := [more for more in _precisions(threshold) if more > bits]:
            cost = self.operator.size**3 * (t.bit_length() + 1) * finer[0] // 8 + 10_000_000
            if cost < min(exact_cost(self.operator, t, int(maybe.sum()))):
                limits.allow("operations", cost, "operations to settle a near tie")
                raise _Straddle
        num, den = self.first(columns[maybe])
        readings, divisor = self.read(exact_power(self.operator, num, t), den * fmpz(self.operator.scale) ** t)
        maybe[maybe.copy()] = (readings * threshold.q > threshold.p * divisor).any(axis=0)
        return maybe


class Distances(Curve):
    """Half the L1 distance from each column to a target. Columns start as the `basis`, or as one given law.

    Given `rough` floats within a known distance of the target, the exact one is asked for only if they do not suffice.
    """

    def __init__(
        self,
        operator: Operator,
        target: Callable[[], tuple[Array, Any]],
        permutations: list[Array],
        law: tuple[Array, Any] | None = None,
        rough: tuple[Array, float] | None = None,
    ) -> None:
        super().__init__(operator, 1, permutations)
        self._target, self._law, self._rough = (target if callable(target) else lambda: target), law, rough
        self.width = 1 if law else len(self.basis)

    def first(self, columns: Array) -> tuple[Array, Any]:
        if self._law:
            return self._law[0][:, None], self._law[1]
        return units(self.operator.size, self.basis[columns], object), fmpz(1)

    def _first_floats(self, columns: Array) -> Block:
        if self._law:
            return super()._first_floats(columns)
        if len(columns) == self.width and self._floats.dense:
            return self._floats.start
        return Block(units(self.operator.size, self.basis[columns], float))

    def read(self, block: Array, den: Any) -> tuple[Array, Any]:
        num, common = self._target()
        return abs(block * common - (num * den)[:, None]).sum(axis=0, keepdims=True), 2 * den * common

    @cached_property
    def _rounded(self) -> tuple[Array, float]:
        num, common = self._target()
        return np.array([int(value) / int(common) for value in num]), 0.0

    def sharpen(self) -> bool:
        rough, self._rough = self._rough, None
        return rough is not None

    def enclose(self, block: Block) -> tuple[Array, Array]:
        target, error = self._rough or self._rounded
        gaps = block.values - target[:, None]
        value = np.abs(gaps, out=gaps).sum(axis=0) / 2
        return _widened(value, block.error + error + (self.operator.size + 4) * ROUNDING)


class Masses(Curve):
    """The mass that is left of each row of `starts`, as the operator acts on a column of ones."""

    def __init__(self, operator: Operator, starts: Matrix) -> None:
        super().__init__(operator, 1, [])
        self._starts = starts

    def first(self, columns: Array) -> tuple[Array, Any]:
        return np.full((self.operator.size, 1), fmpz(1), object), fmpz(1)

    def read(self, block: Array, den: Any) -> tuple[Array, Any]:
        return self._starts.step(block), den * self._starts.scale

    def enclose(self, block: Block) -> tuple[Array, Array]:
        value = (self._starts.image @ block.values).max(axis=0)
        error = 2 * block.error + (self._starts.terms + 5) * ROUNDING
        return _widened(value, error * value + UNDERFLOW if error < np.inf else error)


def _precisions(threshold: fmpq) -> list[int]:
    return [bits + threshold.q.bit_length() - threshold.p.bit_length() for bits in _PRECISIONS]


def _widened(value: Array, slack: Any) -> tuple[Array, Array]:
    value = np.where(np.isfinite(slack), value, 0)
    return value - slack, value + slack


def _advance(powers: Floats, block: Block, steps: int) -> Block:
    for j in reversed(range(steps.bit_length())):
        if steps >> j & 1:
            block = powers.leap(block, j)
    return block
