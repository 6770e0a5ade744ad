"""Solving conditions on the signs of polynomials, by the open cells of a cylindrical algebraic decomposition."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import inf, prod

from flint import fmpq

from chains.core.parameters.cells import Cell
from chains.core.parameters.points import between, compare
from chains.core.parameters.polynomials import Factor, Polynomial, ring
from chains.core.parameters.positivity import Box, Condition

_DEGREES = 150  # the largest sum of the degrees of one projection
_LINES = 100  # the most along which roots are isolated


class Unsolved(Exception):
    """The system is too large, or has an equation that is not linear in any variable."""


def solution(conditions: Sequence[Condition], box: Box) -> list[fmpq] | None:
    """A rational point of the box at which each polynomial has its sign; None if there is no real one."""
    gens = ring(len(box)).gens()
    bounded = list(conditions)
    for x, (low, high) in zip(gens, box):
        sides = [(low, 0)] if low == high else [(low, 1), (high, -1)]
        bounded += [(x - end, sign) for end, sign in sides if not isinstance(end, float)]
    return _solution(bounded, len(box))


def _solution(conditions: list[Condition], size: int) -> list[fmpq] | None:
    if any(f.is_constant() and compare(f(*[0] * size), 0) != sign for f, sign in conditions):
        return None
    conditions, gens = [(f, sign) for f, sign in conditions if not f.is_constant()], ring(size).gens()
    equations = [f for f, sign in conditions if not sign]
    for f in equations:
        for k, x in enumerate(gens):
            if (slope := f.derivative(k)) and slope.is_constant():
                images = [*gens[:k], x - f / slope, *gens[k + 1 :]]
                point = _solution([(g.compose(*images), sign) for g, sign in conditions], size)
                return point and [image(*point) for image in images]
    if equations:
        raise Unsolved
    for count, point in enumerate(_cells({g for f, _ in conditions for g in _factors(f)}, conditions, size, size)):
        if point is not None:
            return point
        if count > _LINES:
            raise Unsolved
    return None


def _cells(factors: set[Factor], conditions: list[Condition], level: int, size: int) -> Iterator[list[fmpq] | None]:
    """A point, in the first `level` variables, of each open cell that meets the conditions; and None after each line.

    The roots in the last variable keep their number and order wherever the projection does not vanish.
    """
    if not level:
        yield []
        return
    k = level - 1
    own = sorted((f for f in factors if k in f.parameters), key=lambda f: (f.parameters, f.terms))
    curved = [f for f in own if f.parameters != (k,)]
    degrees = [max(sum(powers) for powers, _ in f.terms) for f in curved]
    if sum(a * (a - 1) for a in degrees) + sum(map(prod, combinations(degrees, 2))) > _DEGREES:
        raise Unsolved
    pairs = [*combinations(own, 2), *((f, f) for f in own)]
    below = factors.difference(own).union(*(_projection(f, g, k, size) for f, g in pairs))
    due = [(f, sign) for f, sign in conditions if f.degrees()[k] and not any(f.degrees()[level:])]
    polynomials = [f.over(tuple(range(size))) for f in own]
    for point in _cells(below, conditions, k, size):
        if point is None:
            yield None
            continue
        roots = {x for f in polynomials for g in _factors(f.subs(dict(enumerate(point)))) for x in g.roots}
        for cell in Cell(-inf, inf).cut(roots)[: len(roots) + 1]:
            longer = [*point, between(*cell)]
            if all(compare(f(*longer, *[0] * (size - level)), 0) == sign for f, sign in due):
                yield longer
        yield None


@lru_cache(maxsize=16384)
def _projection(first: Factor, second: Factor, k: int, size: int) -> list[Factor]:
    """Where two factors share a root in variable k; or where one has a double root, or loses a root to infinity."""
    f, g = (factor.over(tuple(range(size))) for factor in (first, second))
    if first != second:
        return _factors(f.resultant(g, k))
    return _factors(f.resultant(f.derivative(k), k))  # the discriminant, times the leading coefficient


def _factors(polynomial: Polynomial) -> list[Factor]:
    places = tuple(range(polynomial.context().nvars()))
    return [Factor.of(factor, places) for factor, _ in polynomial.factor()[1]]
