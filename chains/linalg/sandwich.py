"""The map H -> P H P^T on symmetric matrices with a zero diagonal, without its n^2 x n^2 matrix."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from chains.linalg.arrays import WORD, Array, numbering
from chains.linalg.graph import orbits
from chains.linalg.matrix import Matrix
from chains.work import limits


class Sandwich:
    """The map as a square operator. It has one unknown for each orbit of pairs i != j.

    The orbits are those of the swap and of `permutations`, each of which must leave P unchanged.
    Unknown k stands at `(first[k], second[k])`, and `unknown[i, j]` is -1 on the diagonal.
    """

    def __init__(self, matrix: Matrix, permutations: list[Array]) -> None:
        self._matrix, n = matrix, matrix.size
        cells = np.arange(n * n).reshape(n, n)
        least = orbits(n * n, [cells.T.ravel()] + [cells[np.ix_(g, g)].ravel() for g in permutations])
        chosen = (least == cells.ravel()) & ~np.eye(n, dtype=bool).ravel()
        self.unknown = numbering(chosen)[least].reshape(n, n)
        self.first, self.second = np.divmod(np.flatnonzero(chosen), n)
        self.size, self.rational, self.scale = len(self.first), matrix.rational, matrix.scale**2
        self.entries, self.terms = 2 * n * matrix.entries, 2 * matrix.terms + 4
        self._kind = matrix.den.dtype if int(matrix.den.max()) ** 2 < WORD else object
        self.den = matrix.den[self.first].astype(self._kind) * matrix.den[self.second].astype(self._kind)
        lengths = np.diff(matrix.indptr)
        self.explicit_entries = int(lengths[self.first] @ lengths[self.second])

    def explicit(self) -> Matrix:
        limits.allow("transitions", self.explicit_entries, "transitions of the product chain")
        matrix = self._matrix
        rows, left = matrix.spans(self.first)
        owner, right = matrix.spans(self.second[rows])
        cols = self.unknown[matrix.indices[left[owner]], matrix.indices[right]]
        kept = cols >= 0
        num = matrix.num[left[owner[kept]]].astype(self._kind) * matrix.num[right[kept]].astype(self._kind)
        return Matrix.from_scaled(self.size, rows[owner[kept]], cols[kept], num, self.den, self.rational)

    def _apply(self, multiply: Callable[[Array], Array], v: Array) -> Array:
        if v.ndim == 2:
            return np.stack([self._apply(multiply, column) for column in v.T], axis=1)
        return multiply(multiply(self._square(v)).T)[self.first, self.second]

    def _square(self, v: Array) -> Array:
        return np.append(v, np.zeros(1, v.dtype))[self.unknown]

    def times(self, v: Array) -> Array:
        return self._apply(self._matrix.times, v)

    def step(self, block: Array) -> Array:
        return self._apply(self._matrix.step, block)

    def __matmul__(self, v: Array) -> Array:
        return self._apply(self._matrix.image.__matmul__, v)

    @property
    def image(self) -> Any:
        return self

    @cached_property
    def float_solver(self) -> Callable[[Array], Array]:
        """Approximately solve H = R + P H P^T off the diagonal, for a stochastic P whose powers converge.

        With an unknown diagonal D, H = c + sum over k of P^k (R - D) P^kT, and the series converges when
        R - D has mean 0 under the limit of P^k. Those n + 1 conditions fix c and D.
        """
        n = self._matrix.size
        squares = [self._matrix.image @ np.eye(n)]
        while np.ptp(squares[-1], axis=0).max() > 1e-15 and len(squares) < 50:
            square = squares[-1] @ squares[-1]
            squares.append(square / square.sum(axis=1, keepdims=True))
        limit = squares.pop()[0]
        squares = [square - limit for square in squares]

        def series(r: Array) -> Array:
            for square in squares:
                r = r + square @ r @ square.T
            return r

        def summed(r: Array) -> Array:
            # Centring P loses the terms that pair its limit with the rest; they are of rank two.
            cross = drift @ (r @ limit)
            return series(r) + cross[:, None] + cross

        drift = np.linalg.inv(np.eye(n) - (self._matrix.image @ np.eye(n) - limit)) - np.eye(n)
        conditions = np.zeros((n + 1, n + 1))
        conditions[:n, :n] = np.transpose([summed(np.diag(unit)).diagonal() for unit in np.eye(n)])
        conditions[:n, n], conditions[n, :n] = -1, limit**2
        inverse = np.linalg.pinv(conditions)

        def solve(v: Array) -> Array:
            h = summed(r := self._square(v))
            *diagonal, constant = inverse @ np.append(h.diagonal(), limit @ r @ limit)
            return (h - summed(np.diag(diagonal)) + constant)[self.first, self.second]

        return solve
