"""Signs on parts of a range: the certificate for several parameters, and the formulas that are built on it."""

import math
import pickle
from fractions import Fraction as F
from itertools import product

import pytest
import sympy
from flint import fmpq
from hypothesis import given, strategies as st

import chains
import verify
from chains.core.parameters.cells import Cell
from chains.core.parameters.polynomials import ring
from chains.core.parameters.positivity import certified_sign
from chains.core.parameters.ratio import sign
from chains.core.parts import each_part, piecewise

p, q = chains.parameter("p", "[0, 1]"), chains.parameter("q", "[0, 1]")
INF = float("inf")
X, Y = ring(2).gens()
TERMS = [X**0, X, Y, X * X, X * Y, Y * Y]
QUADRICS = st.lists(st.integers(-2, 2), min_size=6, max_size=6).map(lambda c: sum(k * t for k, t in zip(c, TERMS)))
SIDES = st.sampled_from([(fmpq(0), fmpq(1)), (fmpq(-1), INF), (-INF, fmpq(1, 2)), (-INF, INF), (fmpq(1), fmpq(1))])
GRID = [fmpq(k, 4) for k in (-40, *range(-6, 9), 40)]


@given(QUADRICS, st.tuples(SIDES, SIDES), st.lists(QUADRICS, max_size=2), st.lists(QUADRICS, max_size=1))
def test_a_certified_sign_holds_at_every_point(polynomial, box, positive, zero):
    positive, zero = [f for f in positive if f], [f for f in zero if f]
    found = certified_sign(polynomial, box, [(f, 1) for f in positive] + [(f, 0) for f in zero], budget=40)
    axes = [[v for v in GRID if float(low) < float(v) < float(high) or low == v == high] for low, high in box]
    for point in product(*axes):
        if found and all(f(*point) > 0 for f in positive) and not any(f(*point) for f in zero):
            assert found * polynomial(*point) > 0


def test_the_certificate_uses_the_assumed_signs():
    box = [(fmpq(0), fmpq(1))] * 2
    assert certified_sign(X - Y, box) == 0
    assert certified_sign(2 * X - Y, box, [(X - Y, 1)]) == 1
    assert certified_sign(X - 2 * Y, box, [(X - Y, 0)]) == -1


def test_a_part_that_is_proved_empty_is_dropped():
    a, b = chains.parameter("a"), chains.parameter("b")
    found = {result for _, result in each_part(lambda: (a > b, a > F(1, 2), b > F(1, 2)))}
    assert (True, False, True) not in found and (False, True, False) not in found
    assert len(found) == 6


def test_a_formula_is_not_stretched_over_a_pole():
    def job():
        a, b = p.local(), q.local()
        return fmpq(1) if a == 0 else (2 * b - 1) ** 2 / ((2 * b - 1) ** 2 + a)

    assert piecewise(job)().subs({"p": 0, "q": sympy.Rational(1, 2)}) == 1


@pytest.mark.parametrize("point", list(product([F(0), F(1, 3), F(2, 3), F(1)], repeat=2)))
def test_a_formula_in_two_parameters_is_right_on_edges_and_corners(point):
    def mean(a, b):
        flip = chains.Chain.from_matrix([[1 - a, a], [b, 1 - b]])
        return verify.meeting_time(chains.maximal(flip)).mean()

    assert mean(p, q).subs(dict(zip("pq", point))) == sympy.sympify(mean(*point))


def test_parameters_that_cancel_in_a_step_leave_an_ordinary_number():
    w = chains.parameter("w")

    def step(x, r):
        y = r.choice(range(3))
        return y if r.bernoulli(min(F(1), w**y / w**x) * 0.5) else x

    assert verify.equal(chains.Chain.from_step(step, range(3)).stationary()[0], 1 / (1 + w + w**2))


def test_a_result_with_algebraic_breakpoints_survives_pickling():
    formula = verify.distance(chains.cycle(5, (1 + 9 * p) / 20), 4)
    copy, parameter = pickle.loads(pickle.dumps((formula, p)))
    assert formula.has(sympy.CRootOf) and verify.equal(copy, formula) and parameter - p == 0
    assert not verify.equal(copy, formula + parameter / 10**9)


def test_no_case_is_kept_that_linear_conditions_rule_out():
    a, b, c = map(chains.parameter, "abc")
    found = [result for _, result in each_part(lambda: ((a > b) - (a < b), (b > c) - (b < c), (c > a) - (c < a)))]
    assert len(found) == len(set(found)) == 13  # the rankings of three things, with ties


def test_a_form_is_judged_along_rays():
    form = X**16 - X**12 * Y**4 + X**8 * Y**8 - X**4 * Y**12 + Y**16
    assert certified_sign(form, [(fmpq(0), fmpq(1))] * 2) == 1
    assert certified_sign(X * (X * X - X * Y + Y * Y), [(fmpq(-1), fmpq(1)), (fmpq(0), fmpq(1))]) == 0
    assert certified_sign(form, [(fmpq(0), fmpq(0)), (fmpq(0), fmpq(0))]) == 0


CUBICS = st.lists(st.integers(-2, 2), min_size=4, max_size=4)


@given(st.lists(CUBICS, min_size=4, max_size=4))
def test_arithmetic_keeps_lowest_terms(coefficients):
    def both(a, b, one):
        f, g, h, k = ((c[0] * one + c[1] * a + c[2] * b) * (one + c[3] * a) + a * a * b for c in coefficients)
        x, y = f / (g * h), (k * g) / (h * f)
        return [x + y, x - y, x * y, x / y, 2 - x, 3 / x, x**-2, (x + y) - y, x - x, -x / 2]

    for ours, theirs in zip(both(p, q, 1), both(*map(sympy.sympify, (p, q)), sympy.S.One)):
        point = {"p": F(17, 101), "q": F(5, 103)}
        assert sympy.sympify(ours).subs(point) == theirs.subs(point)
        assert isinstance(ours, F) or (ours.num.gcd(ours.den).is_one() and ours.den.leading_coefficient() == 1)


def test_a_long_formula_has_the_sign_of_both_its_halves():
    a = chains.parameter("a", "(0, 1]")
    long = sum((k + 1) * a**k for k in range(25))
    assert verify.at_most(long / (a - 2), 0) and verify.at_most(0, -long / (a - 2))
    assert not verify.at_most(long / (2 - a), 0) and not verify.at_most(long * (3 * a - 1), 0)
    assert not verify.at_most(0, long * (3 * a - 1))
    with pytest.raises(chains.InputError, match="a = 1/3: a formula divides by zero"):
        verify.at_most(0, long / (3 * a - 1) ** 2)


@given(st.lists(st.integers(-3, 3), min_size=3, max_size=5), SIDES)
def test_a_certified_sign_in_one_variable_holds_at_every_point(coefficients, side):
    polynomial = sum(c * ring(1).gen(0) ** k for k, c in enumerate(coefficients))
    if found := certified_sign(polynomial, [side]):
        assert all(found * polynomial(v) > 0 for v in GRID if Cell(*side).holds(v))


def test_plain_signs_need_no_halving():
    unit, positive, one = (fmpq(0), fmpq(1)), (fmpq(0), INF), (fmpq(1), fmpq(1))
    assert certified_sign(1 - X * X, [unit, positive], budget=0) == 1
    assert certified_sign(X - 1, [unit, (-INF, INF)], budget=0) == -1
    assert certified_sign(X * (2 - Y), [positive, one], budget=0) == 1
    assert certified_sign(X - Y, [one, one]) == 0


def test_many_parameters_are_not_multiplied_out():
    many = [chains.parameter(f"a{k}") for k in range(30)]
    assert verify.at_most(sum(many), 30) and not verify.at_most(sum(many), 15)


def test_a_sign_is_one_or_minus_one_and_an_irrational_pole_is_refused():
    a = chains.parameter("a")
    assert {s for _, s in each_part(lambda: sign((2 * a - 1) ** 2 * (a - 2) * (a - 3) * (a - 4)))} == {-1, 0}
    with pytest.raises(chains.InputError, match="divides by zero"):
        verify.at_most(0, 1 / (2 * a * a - 1) ** 2)


def test_empty_cases_are_dropped_also_beside_a_curve_of_high_degree():
    a, b, c = map(chains.parameter, "abc")
    curve = a**9 + b**8 * c - a * b * c**5 - F(1, 2)
    assert all(not all(order) for _, (_, *order) in each_part(lambda: (curve == 0, a > b, b > c, c > a)))
    found = {result for _, result in each_part(lambda: (a**14 + b**13 + a * b > 1, a > F(1, 2), b > F(1, 2)))}
    assert (True, False, False) not in found and len(found) == 7


def test_a_power_or_a_degree_that_would_exhaust_the_machine_is_refused():
    for job in (lambda: p**10**9, lambda: (1 - p) ** 10**6, lambda: verify.at_most(p**601, F(1, 2))):
        with pytest.raises(chains.TooLarge):
            job()


def test_a_polynomial_that_is_too_large_to_map_has_no_certified_sign():
    assert certified_sign(math.prod(1 + x**9 for x in ring(6).gens()) - 2, [(fmpq(0), fmpq(1))] * 6, budget=0) == 0


def test_a_sliver_that_nothing_finds_or_rules_out_is_kept():
    a, b = map(chains.parameter, "ab")
    curve = a**14 + b**13 + a * b
    assert (True, True) in {result for _, result in each_part(lambda: (curve > 1, curve < 1 + F(1, 10**12)))}
