"""Conditions on signs, and the points of the line that they rest on, against sympy and against a search of a grid."""

from itertools import product
from math import inf

import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings, strategies as st

from chains.core.parameters.cells import Cell, Parameter
from chains.core.parameters.points import Root, between, bounds, compare, real_roots
from chains.core.parameters.polynomials import Factor, ring
from chains.core.parameters.region import Part
from chains.core.parameters.systems import Unsolved, solution

X, Y = ring(2).gens()
A, B, C = ring(3).gens()
UNIT, LINE = (fmpq(0), fmpq(1)), (-inf, inf)
GRID = [fmpq(k, 6) for k in range(-13, 14)]
SIDES = st.sampled_from([UNIT, LINE, (fmpq(-1), inf), (-inf, fmpq(1, 2)), (fmpq(1), fmpq(1))])


def combinations_of(*terms):
    coefficients = st.lists(st.integers(-2, 2), min_size=len(terms), max_size=len(terms))
    return coefficients.map(lambda c: sum(k * term for k, term in zip(c, terms)))


def holds(conditions, box, point):
    inside = all(Cell(*side).holds(x) for side, x in zip(box, point))
    return inside and all(compare(f(*point), 0) == sign for f, sign in conditions)


def check(conditions, box, grid):
    if (point := solution(conditions, box)) is None:
        assert not any(holds(conditions, box, point) for point in product(grid, repeat=len(box)))
    else:
        assert holds(conditions, box, point)


CONICS = st.tuples(combinations_of(X**0, X, Y, X * X, X * Y, Y * Y), st.sampled_from([1, -1]))
LINES = st.tuples(combinations_of(X**0, X, Y), st.sampled_from([1, -1, 0]))
PLANES = st.tuples(combinations_of(A**0, A, B, C), st.sampled_from([1, -1, 0]))


@settings(max_examples=100)
@given(st.lists(CONICS, max_size=3), st.lists(LINES, max_size=1), st.tuples(SIDES, SIDES))
def test_conics_have_a_solution_if_a_grid_has_one(conics, lines, box):
    check(conics + lines, box, GRID)


@given(st.lists(PLANES, max_size=4), st.tuples(SIDES, SIDES, SIDES))
def test_planes_have_a_solution_if_a_grid_has_one(planes, box):
    check(planes, box, GRID[1::3])


@pytest.mark.parametrize(
    "conditions",
    [
        [((7 * X - 3) ** 2 + (11 * Y - 2) ** 2 - fmpq(1, 10**20), -1)],  # only the discriminant sees it
        [((7 * X - 3) * Y - 1, 1), (Y - 10**9, 1), ((7 * X - 3) * Y - 2, -1)],
        [(Y - X * X - 5, -1), (Y - 2 * X - 4 - fmpq(1, 10**9), -1), (Y - X * X - 5 + fmpq(1, 10**12), 1)],
        [(X - Y * Y, 0), (X - 3, 1), (Y + 2, 1), (Y, -1)],
    ],
)
def test_a_sliver_is_found(conditions):
    assert holds(conditions, [LINE] * 2, solution(conditions, [LINE] * 2))


def test_what_has_no_solution_and_what_is_not_attempted():
    assert solution([(A - B, 1), (B - C, 1), (C - A, 1)], [LINE] * 3) is None
    assert solution([(X * X + Y * Y - 1, -1), (2 * X * Y - 1, 1)], [LINE] * 2) is None
    for condition in (X * X + Y * Y - 3, 0), (X * Y - 1, 0), (X**13 + Y**13 + X * Y - 1, 1):
        with pytest.raises(Unsolved):
            solution([condition], [LINE] * 2)


@given(st.lists(st.integers(-6, 6), min_size=2, max_size=7).filter(lambda c: c[-1]))
def test_roots_are_those_of_sympy_and_lie_in_order(coefficients):
    x, (t,) = sympy.Symbol("x"), ring(1).gens()
    factors = sum(c * t**k for k, c in enumerate(coefficients)).factor()[1]
    cells = Cell(-inf, inf).cut(root for f, _ in factors for root in Factor.of(f, (0,)).roots)
    expected = sorted({root.evalf(40) for root in sympy.Poly(coefficients[::-1], x).real_roots()})
    assert [float(bounds(cell.low)[0]) for cell in cells if cell.is_point] == pytest.approx(expected, abs=1e-14)
    assert all(cell.holds(between(*cell)) for cell in cells if not cell.is_point)


def test_roots_that_agree_to_many_digits_are_told_apart():
    n = 10**80
    (low, root), (near_low, near) = real_roots((-2, 0, 1)), real_roots((-2 * n - 1, 0, n))
    assert (compare(root, near), compare(near, root), compare(root, Root((-2, 0, 1), 1))) == (-1, 1, 0)
    for value in between(root, near), -between(near_low, low):
        assert value > 0 and 2 < value**2 < 2 + fmpq(1, n)


def test_a_factor_vanishes_only_where_the_part_was_cut_out_by_it():
    p, q = (Parameter(name, *UNIT) for name in "pq")
    half, third, diagonal, other = (Factor.of(f, (p, q)) for f in (2 * X - 1, 3 * X - 1, X - Y, X + Y - 1))
    square = Part().refined(p, Cell(*UNIT)).refined(q, Cell(*UNIT))
    middle, beside = (square.refined(p, Cell(fmpq(1, 2), end)) for end in (fmpq(1, 2), fmpq(1)))
    assert middle.vanishes(half) and not middle.vanishes(third)
    assert not beside.vanishes(half) and not square.vanishes(half)
    assert [square.refined(diagonal, sign).vanishes(diagonal) for sign in (1, 0, -1)] == [False, True, False]
    assert not square.refined(diagonal, 0).vanishes(other)
