"""`equal` and `at_most`: on numbers, on constants, and over the whole range of their parameters."""

import math
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, strategies as st
from sympy import Rational, cos, exp, log, pi, sin, sqrt

import chains
import verify
from chains import parameter
from verify import at_most, equal

TINY = Rational(1, 10**300)
p, q, closed = parameter("p", "(0, 1)"), parameter("q", "(0, 1)"), parameter("c", "[0, 1]")
x = sympy.sympify(p)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1/3", 1 / 3),
        (math.inf, sympy.oo),
        (sqrt(2) + sqrt(3), sqrt(5 + 2 * sqrt(6))),
        (cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7), "1/2"),
        (log(52), 2 * log(2) + log(13)),
        ((1 - p**2) / (1 - p), 1 + p),
        ((p + q) ** 2, p * p + 2 * p * q + q * q),
        (sympy.Max(x, 1 - x), Rational(1, 2) + abs(x - Rational(1, 2))),
    ],
)
def test_ties(a, b):
    assert equal(a, b) and at_most(a, b) and at_most(b, a)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (0, TINY),
        (10**400, math.inf),
        (exp(-2), "1/7"),
        (exp(-2), exp(-2) + TINY),
        (sqrt(2) + sqrt(3), sqrt(5 + 2 * sqrt(6) + TINY)),
        (cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) - TINY, "1/2"),
        (p * (1 - p), "1/4"),
        (p * (1 - p), exp(-1)),
        (0, (2 * p * p - 1) ** 2),
        (p * q, p),
        (closed**2, closed),
    ],
)
def test_an_inequality_is_proved_and_its_converse_refuted(low, high):
    assert [v.status for v in (at_most(low, high), at_most(high, low), equal(low, high))] == [
        "proved",
        *["refuted"] * 2,
    ]


def test_a_claim_that_fails_only_at_a_point_or_in_a_sliver():
    assert not at_most(p * (1 - p), F(1, 4) - F(1, 10**300))
    assert not at_most(F(1, 10**300), (2 * p * p - 1) ** 2) and not at_most(F(1, 10**300), p)
    assert not equal(sympy.Piecewise((0, sympy.Eq(x, sqrt(2) / 2)), (1, True)), 1)
    jump = sympy.Piecewise((1, sympy.sympify(closed) < 1), (2, True))
    assert at_most(jump, 1).witness.parameters == {"c": 1}


def test_a_pole_in_the_range_is_no_proof():
    with pytest.raises(chains.InputError, match="divides by zero"):
        at_most(0, 1 / (2 * x - 1) ** 2)


def test_what_cannot_be_decided_is_not_guessed():
    assert at_most(2 * p * q, p * p + q * q).status != "refuted"
    assert at_most(F(1, 10**30), (3 * p - 1) ** 2 + (7 * q - 1) ** 2).status != "proved"
    assert at_most(1 - x, exp(-x)).status != "refuted" and not at_most(exp(-x), 1 - x)
    assert equal(sin(1) ** 2 + cos(1) ** 2, 1).status != "refuted"
    verdict = equal(math.cos(math.pi / 7), cos(pi / 7))
    assert verdict.status == "undecided"
    with pytest.raises(chains.Undecided):
        bool(verdict)


ROOTS = st.lists(st.fractions(-1, 2, max_denominator=4), min_size=1, max_size=5)


@given(ROOTS, st.sampled_from([1, -1]), st.sampled_from(["(0, 1)", "[0, 1]", "(1/4, 1/2]"]))
def test_the_sign_of_a_product_of_known_factors(roots, side, interval):
    def product(t):
        return side * math.prod(t - root for root in roots)

    low, high = map(F, interval[1:-1].split(","))
    verdict = at_most(product(parameter("t", interval)), 0)
    assert bool(verdict) == all(product(F(k, 48)) <= 0 for k in range(49) if low < F(k, 48) < high)
    assert verdict or (low <= (t := verdict.witness.parameters["t"]) <= high and product(t) == verdict.witness.left > 0)


@given(st.lists(st.integers(-3, 3), min_size=6, max_size=6))
def test_an_inequality_in_two_parameters_is_never_judged_wrongly(c):
    def form(a, b):
        return c[0] + c[1] * a + c[2] * b + c[3] * a * a + c[4] * a * b + c[5] * b * b

    verdict = at_most(form(p, q), 0)
    if verdict.status == "refuted":
        at = {"p": F(1, 2), "q": F(1, 2), **verdict.witness.get("parameters", {})}
        assert form(at["p"], at["q"]) > 0 and all(0 < value < 1 for value in at.values())
    elif verdict.status == "proved":
        assert all(form(F(i, 12), F(j, 12)) <= 0 for i in range(1, 12) for j in range(1, 12))


def test_laws_and_lists_are_compared_entry_by_entry():
    assert equal(chains.cycle(3, p / 2).stationary(), chains.Law.uniform(range(3)))
    assert not equal({0: p, 1: 1 - p}, {0: 1 - p, 1: p}) and not at_most([0, 1], [0, "1/2"])
    assert verify.at_most([0, p], [0, 1])


def test_a_counterexample_near_a_corner_is_found():
    assert at_most(p * p + p + 3 * q * q - 2 * q, 2).status == "refuted"
    assert at_most(p * q, "99/100").status == "refuted"


def test_sympy_does_not_round_a_float_into_a_tie():
    assert not at_most(0.5 * exp(1), (Rational(1, 2) - TINY) * exp(1))
    assert not equal(exp(1) + 0.5, exp(1) + Rational(1, 2) + TINY)
    assert equal(0.1 * exp(x), exp(x) / 10)


def test_a_rounded_float_beside_a_parameter_refutes_no_tie():
    assert equal(1 - p * math.sqrt(2), 1 - x * sqrt(2)).status == "undecided"
    assert equal((p * math.sqrt(2)) ** 2, 2 * p * p).status == "undecided"
    assert not at_most(p * math.sqrt(2), p)


def test_constants_as_coefficients():
    assert at_most(x * exp(-1), x) and at_most(sqrt(2) * x * (1 - x), exp(-1))
    assert not at_most(sqrt(2) * x, 1)


@pytest.mark.parametrize("value", [sympy.I, sympy.nan, sympy.zoo, sympy.asin(2), sympy.Eq(x, 1), math.nan, None, [1]])
def test_what_is_not_a_real_number_is_refused(value):
    with pytest.raises(chains.InputError):
        at_most(value, value if value != [1] else 1)


def test_times_in_different_units_are_not_compared():
    P = chains.cycle(9, "1/3")
    truth, bound = verify.mixing_time(P), verify.mixing_bound(chains.doeblin(P).power(8))
    with pytest.raises(chains.InputError, match="different units"):
        at_most(truth, bound)
    assert truth > bound and at_most(truth.steps, bound.steps)


def test_numbers_too_long_for_python_to_print():
    small = F(3**21000, 7**12000 + 1)
    assert at_most(small * p, 1) and at_most(small * exp(-2), 1) and not at_most(1, small * p)
    assert "digits" in repr(small * p)


def test_matrices_are_compared_entry_by_entry():
    matrix = chains.cycle(3, p / 2).to_sympy()
    assert equal(matrix, matrix.T) and equal(chains.cycle(2, "1/4").to_numpy(), [["1/2"] * 2] * 2)
    assert "index 0, index 1" in at_most(matrix, sympy.eye(3)).reason


def test_results_in_plain_symbols_can_be_compared():
    a, b = sympy.symbols("a b")
    law = chains.Chain.from_matrix(sympy.Matrix([[1 - a, a], [b, 1 - b]])).stationary()
    assert equal(law[0], b / (a + b)) and equal(law, {0: b / (a + b), 1: a / (a + b)})
    assert not equal(law[0], a / (a + b))
    assert at_most(law[0], 1).status == "undecided"
    assert "a in (-inf, 0) or a in (0, inf)" in equal(1 / a, 1 / a).covers


def test_a_counterexample_respects_what_sympy_assumes():
    n = sympy.Symbol("n", integer=True, positive=True)
    assert at_most(n, n**2).status == "undecided"
    assert at_most(n**2, n).witness.parameters == {"n": 2}
    a, b = sympy.symbols("a b", positive=True)
    assert "a in (0, inf) and every b in (0, inf)" in at_most(a, a + b).covers


def test_a_parameter_declared_twice_alike_is_one_parameter():
    first, second = (chains.parameter("p", "(0, 1/2]") for _ in range(2))
    assert verify.at_most(first * second, first / 2).covers == "every p in (0, 1/2]"
    assert verify.at_most(first, "1/3").status == verify.at_most(second, "1/3").status == "refuted"


def test_inequalities_of_low_degree_are_decided_though_they_are_tight():
    a, b, c = (parameter(name, "(0, inf)") for name in "abc")
    assert at_most(3 * a * b * c, a**3 + b**3 + c**3) and at_most(0, (3 * p - 1) ** 2 + (7 * q - 1) ** 2)
    at = at_most(F(1, 10**30), (37 * p - 11) ** 2 + (71 * q - 13) ** 2).witness.parameters
    assert (37 * at["p"] - 11) ** 2 + (71 * at["q"] - 13) ** 2 < F(1, 10**30)


def test_the_cases_of_one_entry_do_not_multiply_those_of_another():
    chains.limits.parts = 5
    gaps = [abs(p - F(k, 20)) for k in range(20)]
    assert at_most([0] * 21, [*gaps, q]).covers == "every p in (0, 1) and every q in (0, 1)"
    assert at_most([1 - x, 0], [exp(-x), 1]).status == "undecided"
    assert "index 1" in at_most([1 - x, 2], [exp(-x), 1]).reason


def test_a_proof_says_what_was_compared():
    assert equal([1, 2], [1, 2]).reason == "Each entry on the left equals the one on the right, 2 in all."
    assert at_most([1], [2]).reason == "Each entry on the left is at most the one on the right, 1 in all."


def test_a_tie_at_a_sample_point_is_no_counterexample():
    assert at_most(exp(x * (1 - x)), exp(Rational(1, 4))).status == "undecided"
    assert at_most(exp(x), 2).status == "refuted" and equal(exp(x), 3).status == "refuted"


ROOT = sqrt(2) / 2
CONDITIONS = [x < ROOT, x <= ROOT, sympy.Eq(x, ROOT), sympy.Gt(ROOT, x), 2 * x < 1, x * x > x / 3]
CONDITIONS += [x > cos(pi / 7) ** 2 + sin(pi / 7) ** 2 - Rational(1, 4)]


@given(st.lists(st.sampled_from(CONDITIONS), min_size=3, max_size=3), st.integers(0, 3))
def test_a_piecewise_formula_is_read_as_sympy_reads_it(conditions, shape):
    a, b, c = conditions
    condition = [a, a & ~(b | c), sympy.ITE(a, b, c), ~(a & b) | c][shape]
    formula = sympy.Piecewise((1, condition), (0, True), evaluate=False)
    for low, high in (0, "1/3"), ("1/3", "1/2"), ("1/2", "7/10"), ("71/100", "3/4"), ("3/4", 1):
        window = sympy.Piecewise((1, (x > Rational(low)) & (x < Rational(high))), (0, True))
        assert equal(window * formula, window * formula.subs(x, (Rational(low) + Rational(high)) / 2))


def test_the_sides_of_an_irrational_breakpoint():
    def step(condition):
        return sympy.Piecewise((1, condition), (0, True))

    assert equal(step(x < ROOT), step(2 * x * x < 1)) and equal(step(x > ROOT), step(2 * x * x > 1))
    assert equal(step(x <= ROOT), step(2 * x * x <= 1)) and not equal(step(x <= ROOT), step(2 * x * x < 1))


def test_an_identity_that_shows_on_expansion():
    assert equal(exp(x) * (1 + x), exp(x) + x * exp(x)) and not equal(exp(x) * (1 + x) + 1, exp(x) + x * exp(x))
