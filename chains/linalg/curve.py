"""A quantity that never grows with time, read off the powers of an operator: its values, and when it gets small."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from chains.linalg.arrays import Array
from chains.linalg.exact_powers import afford, exact_cost, exact_power
from chains.linalg.graph import orbits
from chains.linalg.operators import Operator
from chains.linalg.powers import ROUNDING, Block, Fixed, Floats, Leaps
from chains.work import limits, progress

_PRECISIONS = (192, 768, 3072, 16384)  # bits of fixed point, beyond the leading zeros of the threshold


class _StartAgain(Exception):
    """The next way of taking powers is cheaper than going on with this one, or than the exact value."""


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

    @cached_property
    def _walker(self) -> Floats:
        walker = Floats(self.operator, self.basis, self._permutations)
        walker.dense = False
        return walker

    @cached_property
    def _patience(self) -> int:
        """Up to this time it is quicker to walk many starts, a batch at a time, than to square."""
        large = self._floats.dense and self.operator.size > 1000 and self.width > 64
        return self.operator.size**2 // (2 * self.operator.entries) if large else 0

    def _fixed(self, bits: int) -> Fixed:
        return Fixed(self.operator, self.basis, self._permutations, bits)

    def _rounded_first(self, powers: Leaps, columns: Array) -> Block:
        return powers.block(*self.first(columns))

    def _batches(self, powers: Leaps, columns: Array) -> Iterator[tuple[Array, Block]]:
        walks = isinstance(powers, Floats) and not powers.dense
        stride = max(1, min(64, 500_000 // self.operator.size)) if walks else len(columns)
        for low in range(0, len(columns), stride):
            progress("Following every start", low, len(columns))
            yield (batch := columns[low : low + stride]), self._rounded_first(powers, batch)

    def _bounds(self, powers: Leaps, block: Block) -> tuple[Array, Array]:
        """`enclose`, for fixed point too."""
        if not isinstance(powers, Fixed):
            return self.enclose(block)
        readings, divisor = self.read(block.values, powers.one)
        value = readings.max(axis=0) * powers.one // divisor
        return (value - block.error) * fmpq(1, powers.one), (value + block.error + 1) * fmpq(1, powers.one)

    def values(self, times: Sequence[int]) -> list[tuple[Any, int]]:
        """For each of these increasing times, the exact value, and which reading attains it."""
        last = self._last_contention(times)
        columns = np.flatnonzero(last >= 0)
        afford(self.operator, times[-1], int((last == len(times) - 1).sum()), self._cost(times, last))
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

    def _cost(self, times: Sequence[int], last: Array) -> int:
        """About the cost of following each column exactly, up to the time that `last` gives it."""
        return max(min(exact_cost(self.operator, times[k], int((last >= k).sum()))) for k in np.unique(last[last >= 0]))

    def _last_contention(self, times: Sequence[int]) -> Array:
        """For each column, the last of these times at which no enclosure rules it out as the largest; or -1."""
        last = np.full(self.width, len(times) - 1)
        if self.width == 1 or not self.operator.rational or self._cost(times, last) < 1e6:
            return last
        afford(self.operator, times[-1], 1, self._cost(times, last[:1]))
        for powers in (self._walker if times[-1] < self._patience else self._floats, *map(self._fixed, _PRECISIONS)):
            if isinstance(powers, Fixed):
                cost = powers.cost(len(times) + times[-1].bit_length())
                if 4 * cost > min(self._cost(times, last), limits.operations):
                    break
            columns = np.flatnonzero(last >= 0)
            bounds = [list(self._along(powers, block, times)) for _, block in self._batches(powers, columns)]
            low, high = np.concatenate(bounds, axis=2).transpose(1, 0, 2)
            contends = high >= low.max(axis=1, keepdims=True)
            last[columns] = np.where(contends, np.arange(len(times))[:, None], -1).max(axis=0)
            if (last >= 0).sum() > 1 and self.sharpen():
                return self._last_contention(times)
        return last

    def _along(self, powers: Leaps, block: Block, times: Sequence[int]) -> Iterator[tuple[Array, Array]]:
        for before, t in pairwise([0, *times]):
            yield self._bounds(powers, block := powers.advance(block, t - before))

    def first_time(self, threshold: fmpq) -> int:
        """The first t at which the value is at most `threshold`. There must be one."""
        zeros = threshold.q.bit_length() - threshold.p.bit_length()
        ladder: list[Leaps] = [self._walker] * (self._patience > 16)
        ladder += [self._floats, *(self._fixed(zeros + bits) for bits in _PRECISIONS)]
        for powers, finer in zip(ladder, [*ladder[1:], None]):
            above, t = partial(self._above, threshold, powers, finer), 0
            with suppress(_StartAgain):
                for columns, block in self._batches(powers, np.arange(self.width)):
                    limits.allow("operations", t * self.operator.entries * self.width, "operations for all starts")
                    t = _search(powers, columns, powers.advance(block, t), t, above)
                return t
        raise AssertionError("the last precision never starts again")

    def _above(self, threshold: fmpq, powers: Leaps, finer: Any, columns: Array, block: Block, t: int) -> Array:
        """Columns that may be above the threshold at time t. If there are any, one certainly is."""
        low, high = self._bounds(powers, block)
        if isinstance(powers, Fixed):
            surely, maybe = low > threshold, high > threshold
        else:
            level = float(threshold)
            surely, maybe = low > level * (1 + 2 * ROUNDING), ~(high < level * (1 - 2 * ROUNDING))
        if powers is self._walker and maybe.any() and (t > self._patience or not surely.any()):
            raise _StartAgain
        if surely.any() or not maybe.any():
            return maybe
        if self.sharpen():
            return self._above(threshold, powers, finer, columns, block, t)
        if finer and finer.cost(2 * t.bit_length()) + 1e7 < 10 * min(exact_cost(self.operator, t, int(maybe.sum()))):
            raise _StartAgain
        num, den = self.first(columns[maybe])
        readings, divisor = self.read(exact_power(self.operator, num, t), den * fmpz(self.operator.scale) ** t)
        maybe[maybe.copy()] = (readings * threshold.q > threshold.p * divisor).any(axis=0)
        return maybe


def _search(powers: Leaps, columns: Array, block: Block, t: int, above: Callable[..., Array]) -> int:
    """The first time from t on at which none of these columns is `above`: double, then bisect."""
    if not (still := above(columns, block, t)).any():
        return t
    if t:
        columns, block = columns[still], block.columns(still)
    j, since = 0, t
    while above(columns, later := powers.leap(block, j), t + 2**j).any():
        block, t = later, t + 2**j
        j = (t - since).bit_length() - 1
        progress("Doubling the time", j)
    for k in reversed(range(j)):
        if (still := above(columns, later := powers.leap(block, k), t + 2**k)).any():
            columns, block, t = columns[still], later.columns(still), t + 2**k
    return t + 1
