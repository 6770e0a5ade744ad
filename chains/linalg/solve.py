"""Exact solutions of x = Q x + b, for a non-negative Q whose powers tend to 0."""

from collections.abc import Callable
from contextlib import suppress
from heapq import heapify, heappop, heappush
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat
lazy from scipy.sparse import csgraph, eye_array, linalg

from chains.linalg.arrays import Array, integral, objects, over_one_denominator
from chains.linalg.lifting import lift
from chains.linalg.matrix import SMALL, Matrix
from chains.linalg.sandwich import Sandwich
from chains.work import limits, progress


def solve(system: Matrix | Sandwich, rhs: Array) -> tuple[Array, Any]:
    """The numerators and the common denominator of x, where `den * x - system.times(x) == rhs`."""
    rhs = rhs.astype(object)
    if isinstance(system, Sandwich):
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            if solution := lift(system, rhs, system.float_solver):
                return solution
        explicit = system.explicit()  # its rows are in lowest terms, so the right side shrinks with them
        common = lcm(*(factors := system.den.astype(object) // explicit.den))
        num, den = solve(explicit, rhs * common // factors)
        return num, den * common
    if not system.rational or system.size <= 8 or not integral(rhs):
        return _eliminate(system, rhs)
    if (approximate := float_solver(system)) and (solution := lift(system, rhs, approximate)):
        return solution
    return _eliminate(system, rhs) if system.entries <= 3 * system.size else _dense(system, rhs)


def float_solver(matrix: Matrix) -> Callable[..., Array] | None:
    """An approximate inverse of I - Q, or with `trans="T"` of its transpose; None if in floats it is singular."""
    n = matrix.size
    try:
        if n <= SMALL or isinstance(matrix.image, np.ndarray):
            inverse = np.linalg.inv(np.eye(n) - matrix.image)
            return lambda v, trans="N": v @ inverse if trans == "T" else inverse @ v
        system = (eye_array(n) - matrix.image).tocsc()
        if n > limits.unknowns:
            place = np.argsort(csgraph.reverse_cuthill_mckee(system.tocsr()))
            band = np.zeros(n, np.int64)
            ends = place[matrix.rows], place[matrix.indices]
            np.maximum.at(band, np.maximum(*ends), abs(ends[0] - ends[1]))
            if band.sum() > limits.transitions:
                limits.allow("unknowns", n, "unknowns in one linear system")
        # An M-matrix needs no pivoting, so the ordering is free to keep the factors sparse.
        return linalg.splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve
    except np.linalg.LinAlgError, RuntimeError, OverflowError:
        return None


def _dense(matrix: Matrix, rhs: Array) -> tuple[Array, Any]:
    n = matrix.size
    limits.allow("operations", n**3 * int(matrix.den.max()).bit_length(), "operations to solve a stiff system")
    system = np.diag(matrix.den.astype(object)) - matrix.dense(matrix.num.astype(object))
    num, den = fmpz_mat(system.tolist()).solve(fmpz_mat(n, 1, rhs.tolist())).numer_denom()
    return objects(num.entries()), den


def _eliminate(matrix: Matrix, rhs: Array) -> tuple[Array, Any]:
    """Sparse elimination in any field, cheapest unknown first. Every pivot is positive, so none is tested."""
    n, zero = matrix.size, fmpq(0)
    rows = [dict(matrix.row(i)) for i in range(n)]
    constant = [b / fmpq(fmpz(int(den))) for b, den in zip(rhs, matrix.den)]
    users: list[set[int]] = [set() for _ in range(n)]
    for i, j in zip(matrix.rows.tolist(), matrix.indices.tolist()):
        users[j].add(i)
    heapify(queue := [(len(rows[i]) * len(users[i]), i) for i in range(n)])
    done, updates = list[int](), 0
    while queue:
        cost, k = heappop(queue)
        if (now := len(rows[k]) * len(users[k])) > cost:
            heappush(queue, (now, k))
            continue
        limits.allow("outcomes", updates := updates + now, "updates in an exact elimination")
        progress("Eliminating", len(done), n)
        pivot = 1 - rows[k].pop(k, zero)
        rows[k], constant[k] = {j: a / pivot for j, a in rows[k].items()}, constant[k] / pivot
        for j in rows[k]:
            users[j].discard(k)
        for i in users[k] - {k}:
            factor = rows[i].pop(k)
            constant[i] += factor * constant[k]
            for j, a in rows[k].items():
                rows[i][j] = rows[i].get(j, zero) + factor * a
                users[j].add(i)
        done.append(k)
    for k in reversed(done):
        constant[k] = sum((a * constant[j] for j, a in rows[k].items()), constant[k])
    return over_one_denominator(constant)
