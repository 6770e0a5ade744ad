import ast
import math
from fractions import Fraction as F

import pytest
import reference
import strategies
import sympy
from hypothesis import given, strategies as st
from strategies import R3, S2, U2, flip, parse

import chains
import verify
from chains import Chain

JORDAN = parse("1/2 1/2 0; 0 1/2 1/2; 0 0 1")
CONSTANTS = st.sampled_from([F(1, 2), F(3, 4), 1, F(3, 2), 2, 5])
RATES = st.fractions(0, 1, max_denominator=6)


def test_equality_throughout_is_proved():
    verdict = verify.decays(Chain.from_matrix(S2), "1/2", "1/3")
    assert verdict and verdict.certificate[::2][:2] == ("block", 1)
    assert "every t" in verdict.covers


def test_the_first_failure_is_the_witness():
    assert verify.decays(Chain.from_matrix(S2), 1, "1/4").witness == {"t": 3, "value": F(1, 54), "bound": F(1, 64)}


def test_a_jordan_block_fails_late_and_is_never_proved():
    P = Chain.from_matrix(JORDAN)
    assert verify.decays(P, 1000, "1/2").witness.t == 1000
    assert verify.decays(verify.hitting_time(P, 2), 1000, "1/2").witness.t == 1000
    for subject in (P, verify.hitting_time(P, 2)):
        verdict = verify.decays(subject, 10**9, "1/2", horizon=200)
        assert verdict.status == "undecided" and "0..200 only" in verdict.covers
        assert verify.decays(subject, 30, "0.51")


def test_the_union_bound_is_proved_by_a_drift_function_though_it_is_tight_in_the_limit():
    T = verify.meeting_time(chains.hypercube(4).couplings["same_bit"])
    verdict = verify.decays(T, 4, "3/4")
    assert verdict.certificate.kind == "drift"
    assert sorted(value for _, value, _ in verdict.certificate.table.rows) == [1, 2, 3, 4]
    assert not verify.decays(T, "3.999", "3/4")
    assert verify.decays(T, 4, sympy.exp(-sympy.Rational(1, 4)))


def test_a_rate_that_is_the_second_eigenvalue():
    assert verify.decays(chains.hypercube(4), 2, "3/4")
    assert not verify.decays(chains.hypercube(4), 2, "0.74")
    assert verify.decays(chains.cycle(5, "1/2"), 1, sympy.cos(sympy.pi / 5))  # the eigenvalue is minus the rate


@pytest.mark.parametrize("n", [5, 7])
def test_an_algebraic_rate_is_proved_and_its_float_is_undecided(n):
    P = chains.cycle(n)
    for subject, constant, angle in ((P, 1, 2), (verify.hitting_time(P, 0), 2, 1)):
        rate = (1 + sympy.cos(angle * sympy.pi / n)) / 2
        assert verify.decays(subject, constant, rate)
        assert verify.decays(subject, constant, float(rate), horizon=100).status == "undecided"
        assert not verify.decays(subject, constant, rate - sympy.Rational(1, 100))


def test_a_near_tie_with_a_rounded_constant_is_undecided():
    P = Chain.from_matrix(S2)
    assert verify.decays(P, 0.5 - math.pi * 1e-14, 1 / 3, horizon=20).status == "undecided"
    assert verify.decays(P, 0.5, 1 / 3)
    assert verify.decays(P, math.pi, math.exp(-1))
    assert verify.decays(P, sympy.pi, 1 / sympy.pi).witness.t == 40


def test_the_ends_of_the_range_of_rates():
    assert verify.decays(Chain.from_matrix(U2), "1/2", 0)
    assert verify.decays(Chain.from_matrix(S2), 1, 0).witness.t == 1
    assert verify.decays(chains.cycle(4, "1/2"), "3/4", 1)
    assert not verify.decays(chains.cycle(4, "1/2"), 5, "0.9")
    assert verify.decays(verify.hitting_time(Chain.from_matrix(S2), [0, 1]), 0, "1/2")
    assert verify.decays(Chain.from_matrix(flip("1e-30")), "1/2", 1 - F(2, 10**30))


def test_times_carry_their_unit():
    assert "sections of 2 steps" in verify.decays(Chain.from_matrix(S2).power(2), "1/2", "1/9").covers


def test_floats_and_integers_find_the_same_first_failure():
    P = chains.matchings(chains.graph("grid:2x4"))
    t = verify.decays(P, 1, "0.9").witness.t
    assert [verify.distance(P, s) > F(9, 10) ** s for s in range(t + 1)] == [False] * t + [True]
    assert verify.decays(P, 2, "0.98")


@pytest.mark.parametrize(
    "arguments",
    [
        (R3, 1, "1/2"),
        (Chain.from_matrix(R3), -1, "1/2"),
        (Chain.from_matrix(R3), 1, "x"),
        (Chain.from_matrix(R3), 1, sympy.exp(-sympy.log(3), evaluate=False)),
    ],
)
def test_bad_input(arguments):
    with pytest.raises(chains.InputError):
        verify.decays(*arguments)


def agrees(verdict, values, constant, rate):
    failing = [t for t, value in enumerate(values) if value > constant * rate**t]
    if verdict.status == "refuted":
        assert verdict.witness.t == failing[0]
    else:
        assert not failing


@given(strategies.any_chain(4).filter(lambda P: len(reference.closed_classes(P)) == 1), CONSTANTS, RATES)
def test_no_verdict_is_contradicted_by_the_distance(rows, constant, rate):
    P = Chain.from_matrix(rows)
    pi, laws, values = reference.stationary(rows), reference.power(rows, 0), []
    for _ in range(40):
        values.append(max(sum(abs(p - q) for p, q in zip(law, pi)) for law in laws) / 2)
        laws = reference.multiply(laws, rows)
    eigenvalues = [abs(F(e)) for e in sympy.Matrix(rows).charpoly().ground_roots() if abs(e) < 1]
    for r in (rate, *eigenvalues):
        agrees(verify.decays(P, constant, r, horizon=39), values, constant, r)


@given(strategies.matrices(2, 5), CONSTANTS, RATES, st.sampled_from([None, 1]))
def test_no_verdict_is_contradicted_by_the_tail(rows, constant, rate, start):
    tails, values = [F(x != 0) for x in range(len(rows))], []
    for _ in range(60):
        values.append(max(tails) if start is None else tails[start])
        tails = [sum(p * tail for p, tail in zip(row, tails)) * (x != 0) for x, row in enumerate(rows)]
    T = verify.hitting_time(Chain.from_matrix(rows), 0, start)
    for r in (rate, rows[1][1], rows[-1][-1]):
        agrees(verify.decays(T, constant, r, horizon=59), values, constant, r)


def test_over_a_range_of_parameters():
    p, u = chains.parameter("p", "(0, 1/2]"), chains.parameter("u")
    P = Chain.from_matrix([[1 - p, p], [p, 1 - p]])
    assert verify.decays(P, "1/2", 1 - 2 * p) and verify.decays(P, sympy.sqrt(2), 1 - p)
    assert verify.decays(verify.meeting_time(chains.doeblin(P)), 1, 1 - 2 * p * (1 - p))
    witness = verify.decays(P, 1, "1/2").witness
    assert verify.distance(P.at(**witness.parameters), witness.t) == witness.value > witness.bound
    assert verify.decays(Chain.from_matrix(S2), 1 + u, (1 + u) / 3)
    assert not verify.decays(Chain.from_matrix(S2), u, "1/3")


def test_a_certificate_never_hides_a_failure_after_it():
    """Each of these holds at the first times, with room to spare, and fails later."""
    for subject, constant, rate in [
        (chains.hypercube(5), "1.01", "4/5"),
        (chains.cycle(9, "1/2"), "0.9", sympy.cos(sympy.pi / 9) - sympy.Rational(1, 1000)),
        (verify.hitting_time(chains.cycle(30), 0), "1.27", (1 + sympy.cos(sympy.pi / 30)) / 2),
    ]:
        assert verify.decays(subject, constant, rate).witness.t > 0


def test_a_parameter_does_not_hide_a_late_failure():
    p = chains.parameter("p", "(1/4, 1/2)")
    P = Chain.from_matrix([[1 - p, p, 0], [0, 1 - p, p], [0, 0, 1]])
    witness = verify.decays(P, 100, 1 - p).witness
    assert witness.t > 16 and verify.distance(P.at(**witness.parameters), witness.t) > witness.bound
    assert "up to t = 20," in verify.decays(P, 100, 1 - p, horizon=20).reason


def test_a_chain_that_is_too_large_to_list_is_followed_through_its_theorem():
    P = chains.random_to_top(52)
    verdict = verify.decays(P, 52, "51/52")
    assert verdict and P.reduction.theorem in verdict.notes[0]
    assert 2 * verify.distance(P, m := verdict.certificate.block) <= F(51, 52) ** m
    t = verify.decays(P, 5, "51/52").witness.t
    assert verify.distance(P, t) > 5 * F(51, 52) ** t and verify.distance(P, t - 1) <= 5 * F(51, 52) ** (t - 1)


def shown(verdict):
    return {ast.literal_eval(state): (value, later) for state, value, later in verdict.certificate.table.rows}


def test_the_drift_function_is_shown_on_every_state_on_the_way():
    """Nothing here behaves alike, and 0 is not on the way. So the table can be checked against the chain."""
    P = Chain.from_matrix(parse("0 1 0 0 0; 0 1/2 1/2 0 0; 0 1/5 1/5 3/5 0; 0 0 1/3 0 2/3; 0 0 0 0 1"))
    for start in (1, 3, {2: "1/2", 4: "1/2"}):
        verdict = verify.decays(verify.hitting_time(P, 4, start), 3, "4/5")
        V, block = shown(verdict), verdict.certificate.block
        assert set(V) == {1, 2, 3} and verdict.exhibits == (verdict.certificate.table,)
        for x, (value, later) in V.items():
            assert later == P.after(block, x).mean(lambda y, V=V: V[y][0] if y in V else 0) <= F(4, 5) ** block * value


@pytest.mark.parametrize("start", [None, ((0, 0, 0), (1, 1, 1))])
@pytest.mark.parametrize("way", ["symmetric", "map", "step"])
def test_a_row_of_the_drift_function_names_one_of_its_pairs(start, way):
    P = chains.hypercube(3)
    C = P.couplings["same_bit"]
    C.symmetric = way == "symmetric"
    C = chains.Coupling.from_step(P, C.step) if way == "step" else C
    V = shown(verify.decays(verify.meeting_time(C, start), 3, "2/3"))
    assert len(V) == 3 and all(values == (P.metric(*pair), F(2, 3) * P.metric(*pair)) for pair, values in V.items())


def test_a_long_drift_function_is_cut_short_and_says_so():
    verdict = verify.decays(verify.hitting_time(chains.cycle(80), 0, 1), 2, "0.9999")
    assert len(verdict.certificate.table.rows) == 40 and "30 of the 40" in verdict.exhibits[0].caption


def test_a_tie_that_floats_straddle_is_decided_exactly():
    n = 12
    P = Chain.from_matrix([[F(1, 2 * n) + F(i == j, 2) for j in range(n)] for i in range(n)])
    assert verify.decays(P, 1 - F(1, n), "1/2")
    assert verify.decays(P, 1 - F(1, n), F(1, 2) - F(1, 10**40)).witness.t == 1


def test_one_state_that_arrives_at_once_is_no_certificate():
    P = Chain.from_matrix(parse("1/2 0 1/2; 0 0 1; 0 0 1"))
    assert verify.decays(verify.hitting_time(P, 2), 2, "1/4").witness.t == 2


def test_a_rate_of_one_is_proved_for_a_chain_that_never_mixes():
    assert verify.decays(chains.cycle(4, "1/2"), 1, 1).certificate.kind == "monotone"


def test_a_rate_just_above_an_eigenvalue_or_at_a_complex_one():
    assert verify.decays(chains.cycle(7), 1, "0.81175").certificate.kind == "spectral"
    assert not verify.decays(chains.cycle(7), 1, "0.8")
    assert verify.decays(chains.cycle(7), 1, "0.81174", horizon=70).status == "undecided"
    biased, size = chains.cycle(5, "1/2", "1/4"), sympy.sqrt((7 + sympy.sqrt(5)) / 32)
    assert verify.decays(biased, "0.8", size).certificate.kind == "spectral"


def test_singular_values_are_taken_in_the_norm_of_the_stationary_law():
    P = Chain.from_matrix(parse("1/2 1/2 0; 1/8 5/8 1/4; 0 1/3 2/3"))
    second = sorted(P.to_sympy().eigenvals())[1]
    low = F(int(second * 10**6), 10**6)
    assert verify.decays(P, 5, low + F(1, 10**6), horizon=70).certificate.kind == "spectral"
    assert verify.decays(P, 5, low, horizon=70).status == "undecided"


def test_a_certificate_that_is_out_of_reach_does_not_end_the_search():
    P = Chain.from_step(lambda x, r: min(max(x + r.choice([-1, 1, 1]), 0), 39), range(40))
    assert verify.decays(P, 10**6, "0.95").certificate.kind == "spectral"
    chains.limits.operations = 10**8
    assert verify.decays(P, 10**6, "0.95", horizon=100).covers.startswith("t = 0..100 only")
    assert verify.decays(P, 1000, "0.93").witness.t > 64


def test_singular_values_where_the_stationary_law_is_too_small_for_floats():
    e = F(1, 10**400)
    P = Chain.from_matrix([[1 - e, e, 0], ["1/2", "1/4", "1/4"], [0, "1/3", "2/3"]])
    assert verify.decays(P, 10**201, "0.8144", horizon=40).certificate.kind == "spectral"


def test_floats_spare_the_singular_values_only_where_they_plainly_fail():
    P = Chain.from_matrix(parse("1/2 1/2 0; 1/8 5/8 1/4; 0 1/3 2/3"))
    second = sorted(P.to_sympy().eigenvals())[1]
    assert verify.decays(P, 5, second + sympy.Rational(1, 10**30), horizon=40).certificate.kind == "spectral"
    assert verify.decays(P, 5, second - sympy.Rational(1, 10**30), horizon=40).status == "undecided"
