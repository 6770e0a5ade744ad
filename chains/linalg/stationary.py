"""The left fixed vector of an irreducible stochastic matrix."""

from functools import partial

import numpy as np
from flint import fmpq, fmpz
lazy from scipy.sparse.linalg import LinearOperator, gmres

from chains.linalg.arrays import Array, objects, over_one_denominator
from chains.linalg.graph import levels
from chains.linalg.matrix import Matrix
from chains.linalg.operators import Transposed
from chains.linalg.powers import ROUNDING, UNDERFLOW
from chains.linalg.solve import float_solver, solve
from chains.work import limits


def fixed_vector(matrix: Matrix) -> Array:
    """Positive exact numbers x with x P = x."""
    evident = evident_vector(matrix)
    return solved_vector(matrix) if evident is None else evident


def evident_vector(matrix: Matrix) -> Array | None:
    """`fixed_vector`, if that is constant or in detailed balance."""
    if not matrix.rational:
        return None
    if abs(np.bincount(matrix.indices, matrix.floats) - 1).max() < 1e-9:
        ones, transposed = np.ones((matrix.size, 1), object), Transposed(matrix)
        if (transposed.step(ones) == transposed.scale).all():
            return ones[:, 0]
    balanced = _balanced(matrix)
    return None if balanced is None else balanced * matrix.den.astype(object)


def solved_vector(matrix: Matrix) -> Array:
    """`fixed_vector`, from a linear system."""
    # With x = den * y, and y = 1 in the heaviest column, the other equations have exactly one solution.
    pinned = int(np.bincount(matrix.indices, matrix.floats).argmax()) if matrix.rational else 0
    others, inflow = np.arange(matrix.size) != pinned, np.zeros(matrix.size, object)
    span = slice(matrix.indptr[pinned], matrix.indptr[pinned + 1])
    inflow[matrix.indices[span]] = matrix.num[span].astype(object)
    num, den = solve(matrix.flipped.within(others), inflow[others])
    return np.insert(num, pinned, objects([den])) * matrix.den.astype(object)


def rough_vector(matrix: Matrix) -> tuple[Array, float] | None:
    """Floats, and a bound below 1e-8 on their total variation from the fixed vector that sums to 1; or None."""
    x = np.full(matrix.size, 1 / matrix.size)
    for _ in range(30):
        x = (x + x @ matrix.image) / 2
    others = np.arange(matrix.size) != x.argmax()
    times, x = np.zeros(matrix.size), x / x.max()
    with np.errstate(all="ignore"):
        if not (solved := _both_sides(matrix.within(others), (~others @ matrix.image)[others], x[others])):
            return None
        x[others], times[others] = solved
        x = np.maximum(x, 0)
        x /= x.sum()
        error = certified_error(matrix, others, x, times)
    return (x, error) if error < 1e-8 else None


def certified_error(matrix: Matrix, others: Array, x: Array, times: Array) -> float:
    """A bound on the total variation between any floats x >= 0 and the fixed vector; infinite if none is found.

    Let Q be the matrix on `others`: all states but one. The multiple y of the fixed vector that agrees with x
    at that one has y - x = (x P - x) (I - Q)^-1 on the others, so |y - x| is at most |x P - x| h, where
    h = (I - Q)^-1 1. And h <= 2 `times`, if these are 0 at the one state and exceed their image under Q by 1/2.
    """
    ahead = (matrix.image @ times) * (1 + (matrix.terms + 8) * ROUNDING)
    if not (times.min() == 0 == times[~others].max() and times.max() < 1e15 and (times - ahead > 0.6)[others].all()):
        return np.inf
    after = x @ matrix.image
    residual = abs(after - x) + after * (np.bincount(matrix.indices) + 8) * ROUNDING + UNDERFLOW
    return float(2.01 * (residual @ times) + abs(x.sum() - 1) + matrix.size * ROUNDING)


def _both_sides(inner: Matrix, inflow: Array, guess: Array) -> tuple[Array, Array] | None:
    """Approximately, x = x Q + inflow and h = Q h + 1."""
    ones = np.ones(inner.size)
    if inner.size > 1500:  # where the chain mixes fast, factors fill in and iteration is quick
        iterate = partial(gmres, restart=100, maxiter=3)
        left = LinearOperator((inner.size,) * 2, lambda v: v - v @ inner.image)
        x, unfinished = iterate(left, inflow, guess, rtol=1e-12)
        if not unfinished:
            return x, iterate(LinearOperator(left.shape, lambda v: v - inner.image @ v), ones, rtol=1e-6)[0]
    solver = float_solver(inner)
    return (solver(inflow, "T"), solver(ones)) if solver else None


def _balanced(matrix: Matrix) -> Array | None:
    """Integers y with y_i num_ij = y_j num_ji, if there are any: found along a spanning tree, then checked."""
    flipped = matrix.flipped
    if not (np.array_equal(matrix.indptr, flipped.indptr) and np.array_equal(matrix.indices, flipped.indices)):
        return None
    level = levels(matrix, np.zeros(1, np.intp))
    down = np.flatnonzero(level[matrix.indices] == level[matrix.rows] + 1)
    tree = down[np.unique(matrix.indices[down], return_index=True)[1]]
    tree = tree[np.argsort(level[matrix.rows[tree]], kind="stable")]
    y = np.full(matrix.size, fmpq(1), object)
    for i, j, there, back in zip(*(a[tree].tolist() for a in (matrix.rows, matrix.indices, matrix.num, flipped.num))):
        y[j] = y[i] * fmpz(there) / back
        limits.allow("bits", matrix.size * y[j].height_bits(), "bits of the stationary law")
    half = np.flatnonzero(matrix.rows < matrix.indices)
    for i, j, there, back in zip(*(a[half].tolist() for a in (matrix.rows, matrix.indices, matrix.num, flipped.num))):
        if y[i] * there != y[j] * back:
            return None
    return over_one_denominator(y.tolist())[0]
