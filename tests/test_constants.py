"""Sympy constants: their balls against mpmath, their enclosures, and the test for zero."""

import math

import pytest
import sympy
from flint import ctx
from hypothesis import given, strategies as st
from sympy import CRootOf, Rational, cos, exp, pi, sin, sqrt, tan

import chains
from chains.core.parameters.constants import ball, enclosure, height_and_degree, root_of, sign
from chains.core.parameters.fields import in_one_field, outer
from chains.core.parameters.points import bounds

x = sympy.Symbol("x")
CUBIC, ONE = CRootOf(x**3 - 3 * x + 1, 1), sin(1) ** 2 + cos(1) ** 2
ALGEBRAIC = [Rational(22, 7), sqrt(2), 3 ** Rational(-2, 3), cos(pi / 7), sin(2 * pi / 9), tan(pi / 7), CUBIC]


@pytest.mark.parametrize(
    "constant",
    [
        *ALGEBRAIC,
        *(f(sin(1), cos(1), evaluate=False) for f in (sympy.Min, sympy.Max, sympy.log)),
        *(f(pi - 7, evaluate=False) for f in (sympy.Abs, sympy.ceiling, sympy.floor)),
        sympy.E**pi - sympy.EulerGamma,
    ],
)
def test_a_ball_is_around_the_value(constant):
    with ctx.workprec(64):
        assert float(ball(constant)) == pytest.approx(float(constant), rel=1e-14)


@pytest.mark.parametrize("constant", [exp(-2), -sqrt(2), ONE - 1 + exp(-300), exp(1000), Rational(1, 3)])
def test_an_enclosure_is_tight_and_on_both_sides(constant):
    low, high = (Rational(int(end.p), int(end.q)) for end in enclosure(constant))
    assert sign(constant - low) >= 0 >= sign(constant - high) and high - low <= abs(low) / 10**29


def test_an_enclosure_of_zero_of_a_doubtful_number_and_of_a_tiny_one():
    assert enclosure(cos(pi / 7) ** 2 + sin(pi / 7) ** 2 - 1) == (0, 0)
    for doubtful in ONE - 1, 1 / (ONE - 1), sympy.Min(1, sqrt(ONE - 1), evaluate=False):
        with pytest.raises(chains.Undecided):
            enclosure(doubtful)
    with pytest.raises(chains.TooLarge):
        enclosure(exp(-(10**12)))


@pytest.mark.parametrize(
    "constant",
    [*ALGEBRAIC, sqrt(2) + sqrt(3) + 1, sqrt(1 + sqrt(5)) / 9, (1 + sqrt(2)) ** 40, cos(pi / 7) ** 50, CUBIC**40],
)
def test_height_and_degree_are_bounds(constant):
    polynomial = sympy.minimal_polynomial(constant, x, polys=True)
    height, degree = height_and_degree(constant)
    # The largest coefficient is at most 2^degree times Mahler's measure, which is 2^(degree * height).
    least = math.log2(int(polynomial.max_norm())) / polynomial.degree() - 1
    assert degree >= polynomial.degree() and height >= least


@given(st.sampled_from(ALGEBRAIC), st.sampled_from(ALGEBRAIC), st.integers(-1, 1), st.integers(1, 400))
def test_a_hidden_zero_is_told_from_its_neighbours(a, b, side, digits):
    zero = (a + b) ** 3 - sympy.expand((a + b) ** 3)
    assert sign(zero + side * Rational(1, 10**digits)) == side


def test_a_small_power_of_a_unit_is_not_taken_for_zero():
    assert sign(sympy.expand((sqrt(2) - 1) ** 200)) == 1


@pytest.mark.parametrize("constant", [sqrt(2), -sqrt(2), 1 - sqrt(2) / 10**40, cos(3 * pi / 7), CUBIC])
def test_a_constant_is_the_right_root_of_its_polynomial(constant):
    low, high = (Rational(int(end.p), int(end.q)) for end in bounds(root_of(constant), 256))
    assert sign(constant - low) == sign(high - constant) == 1


@given(st.integers(-3, 3).filter(bool), st.integers(-3, 3), st.sampled_from([0, 1, 30, 100]))
def test_a_field_orders_its_numbers_and_gives_them_back(k, shift, power):
    constant = sympy.expand(k * (sqrt(2) - 1) ** (power + 1))
    a, b, _ = in_one_field([constant + shift, sympy.Integer(shift), sqrt(3)])
    assert (a > b, a >= b, a < b, a <= b) == (k > 0, k > 0, k < 0, k < 0) and a >= a <= a
    assert outer(a) == constant + shift
    (c,) = in_one_field([k * cos(pi / 7) + shift])
    assert sign(outer(c * c) - (k * cos(pi / 7) + shift) ** 2) == 0
