"""The two curves: the distance of laws from a target, and the mass that has not arrived."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpz

from chains.linalg.arrays import Array, units
from chains.linalg.curve import Curve
from chains.linalg.matrix import Matrix
from chains.linalg.operators import Operator
from chains.linalg.powers import ROUNDING, UNDERFLOW, Block, Leaps
from chains.work import limits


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
        self._target, self._law, self._rough = target, law, rough
        self.width = 1 if law else len(self.basis)

    def first(self, columns: Array) -> tuple[Array, Any]:
        if self._law:
            return self._law[0][:, None], self._law[1]
        return units(self.operator.size, self.basis[columns], object), fmpz(1)

    def _rounded_first(self, powers: Leaps, columns: Array) -> Block:
        if self._law:
            return super()._rounded_first(powers, columns)
        return powers.start if len(columns) == self.width else powers.units(self.basis[columns])

    def read(self, block: Array, den: Any) -> tuple[Array, Any]:
        num, common = self._target()
        if type(common) is fmpz:
            limits.allow("bits", block.size * common.bit_length(), "bits to compare laws with the stationary one")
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


def _widened(value: Array, slack: Any) -> tuple[Array, Array]:
    value = np.where(np.isfinite(slack), value, 0)
    return value - slack, value + slack
