"""Powers of a non-negative operator on a block of columns, with an error bound: in floats, or in fixed point.

The operator's rows, or its columns, sum to at most 1, and the block's entries lie between 0 and 1.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from chains.linalg.arrays import Array, dense_product, units
from chains.linalg.operators import Operator
from chains.work import limits, progress

ROUNDING = 2.0**-52  # twice the unit roundoff, which pays for all terms of second order
UNDERFLOW = 1e-100  # more than all that is lost to underflow, while the relative error is below TRUSTED
TRUSTED = 1e-3


class Block(NamedTuple):
    """Each float lies within a relative `error`, plus `UNDERFLOW`, of the truth. For integers, see `Fixed`."""

    values: Array
    error: float = 0.0

    def columns(self, kept: Array) -> Block:
        return Block(self.values[:, kept], self.error)


class Leaps(ABC):
    """Leaps of 2^j steps, through the repeated squares of an operator.

    Where `permutations` leave it unchanged, squares are kept for the columns `basis` only: one from each orbit.
    """

    def __init__(self, operator: Operator, basis: Array, permutations: list[Array]) -> None:
        self._operator, self._basis, self._permutations = operator, basis, permutations
        self._squares: list[Block] = []

    @abstractmethod
    def block(self, num: Array, den: Any) -> Block:
        """Exact numbers, rounded."""

    @abstractmethod
    def units(self, places: Array) -> Block:
        """The columns of the identity at these places."""

    @abstractmethod
    def _step(self, block: Block) -> Block: ...

    @abstractmethod
    def _product(self, block: Block, j: int) -> Block: ...

    @cached_property
    def start(self) -> Block:
        return self.units(self._basis)

    def leap(self, block: Block, j: int) -> Block:
        if j < len(self._squares) and block is self._squares[j]:
            return self._square(j + 1)
        return self._square(j) if block is self.__dict__.get("start") else self._product(block, j)

    def advance(self, block: Block, steps: int) -> Block:
        for j in reversed(range(steps.bit_length())):
            if steps >> j & 1:
                block = self.leap(block, j)
        return block

    def _square(self, j: int) -> Block:
        while (level := len(self._squares)) <= j:
            self._squares.append(self._product(self._squares[-1], level - 1) if level else self._step(self.start))
        return self._squares[j]

    def _whole(self, square: Block) -> Array:
        return square.values.ravel().take(self._spread).T if self._permutations else square.values

    @cached_property
    def _spread(self) -> Array:
        """Row x says where, in a flattened square, to find column x of the whole power."""
        n, width = self._operator.size, len(self._basis)
        spread, queue = np.empty((n, n), np.intp), self._basis.tolist()
        spread[self._basis] = np.arange(n) * width + np.arange(width)[:, None]
        seen, moves = set(queue), [(g.tolist(), np.argsort(g)) for g in self._permutations]
        for x in queue:
            for forward, backward in moves:
                if (y := forward[x]) not in seen:
                    seen.add(y)
                    queue.append(y)
                    spread[x].take(backward, out=spread[y], mode="wrap")
        return spread


class Floats(Leaps):
    """By sparse products or by a dense square, whichever is cheaper.

    No term is negative, so nothing cancels and relative errors just add.
    """

    @cached_property
    def dense(self) -> bool:
        """Whether squares may be kept."""
        return self._operator.size <= 6000 and self._operator.size * len(self._basis) <= 10_000_000

    def block(self, num: Array, den: Any) -> Block:
        return Block(np.array([float(fmpq(value) / den) for value in num.flat]).reshape(num.shape), 2 * ROUNDING)

    def units(self, places: Array) -> Block:
        return Block(units(self._operator.size, places, float))

    def _step(self, block: Block) -> Block:
        return self._walk(block, 1)

    def _product(self, block: Block, j: int) -> Block:
        n, width, missing = self._operator.size, block.values.shape[1], max(0, j + 1 - len(self._squares))
        walking = 2**j * (self._operator.entries * width + 10_000)
        if isinstance(self._operator.image, np.ndarray):
            walking = 2**j * (n * n * (width / 15 + 1) + 10_000)
        squaring = (
            n * n * ((width + missing * len(self._basis)) / 15 + (1 + missing) * (4 if self._permutations else 1))
        )
        if not self.dense or (walking <= squaring + 10_000 and (j == 0 or walking < squaring + missing * 10_000)):
            return self._walk(block, 2**j)
        square = self._square(j)
        if max(block.error, square.error) == np.inf:
            return Block(block.values, np.inf)
        terms = np.count_nonzero(block.values, axis=0).max()
        error = _compound(block.error, square.error + terms * ROUNDING)
        return Block(_flushed(self._whole(square) @ block.values), error)

    def _walk(self, block: Block, steps: int) -> Block:
        values, operator = block.values, self._operator
        # Doubling, and bisecting after it, cost several times this leap; and how many more will come is unknown.
        limits.allow(
            "operations", 25 * steps * (operator.entries * values.shape[1] + 10_000), "operations to follow the chain"
        )
        for step in range(steps):
            values = operator.image @ values
            if step % 64 == 63:
                values = _flushed(values)
                progress("Stepping", step, steps)
        return Block(values, _compound(block.error, steps * (operator.terms + 3) * ROUNDING))


class Fixed(Leaps):
    """In integers that stand for multiples of 2^-bits, always rounded down.

    A block's `error` is in those units, and in the norm that the operator does not increase. A product is wrong
    by at most the errors of its factors, which lie below the truth, and one more unit in each entry of a column.
    """

    def __init__(self, operator: Operator, basis: Array, permutations: list[Array], bits: int) -> None:
        super().__init__(operator, basis, permutations)
        self.bits, self.one = bits, fmpz(1) << bits

    def cost(self, products: int) -> int:
        """About how many word operations this many products take."""
        size, width = self._operator.size, len(self._basis)
        return products * (size * size * (width * self.bits // 20 + 500) + 100_000)

    def block(self, num: Array, den: Any) -> Block:
        return Block(num * self.one // den, self._operator.size)

    def units(self, places: Array) -> Block:
        return Block(units(self._operator.size, places, object) * self.one, 0)

    def _step(self, block: Block) -> Block:
        return Block(self._operator.step(block.values) // self._operator.scale, block.error + self._operator.size)

    def _product(self, block: Block, j: int) -> Block:
        limits.allow("operations", self.cost(2 * j), "operations to settle a near tie")
        limits.allow("bits", j * self.start.values.size * (self.bits + 500), "bits to settle a near tie")
        square = self._square(j)
        values = dense_product(self._whole(square), block.values) >> self.bits
        return Block(values, square.error + block.error + self._operator.size)


def _flushed(values: Array) -> Array:
    """Without the entries whose products would be subnormal, and so very slow."""
    values[values < 1e-150] = 0
    return values


def _compound(a: float, b: float) -> float:
    return a + b + a * b if a + b < TRUSTED else np.inf
