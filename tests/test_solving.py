"""Each way of solving x = Q x + b, at a size that reaches it. An answer is checked by substitution, in Fractions."""

import random
from fractions import Fraction as F

import numpy as np
import pytest
import reference
from flint import fmpq, fmpz
from hypothesis import given, strategies as st
from strategies import any_chain, ergodic, normalised

import chains
import verify
from benchmarks.inputs import folded, ring
from chains.linalg import lifting, solve as solving
from chains.linalg.arrays import objects
from chains.linalg.matrix import Matrix
from chains.linalg.sandwich import Sandwich


def matrix(rows):
    inner = [{j: fmpq(p.numerator, p.denominator) for j, p in row.items()} for row in rows]
    return Matrix.from_rows(inner, range(len(rows)), len(rows))


def fractions(num, den):
    return [F(int(value), int(den)) for value in num]


def leaky(n, bits, seed=0, leak=1, terms=3):
    """A sparse Q with weights of this many bits. Each row loses about `leak` times as much as one entry holds."""
    rng, rows = random.Random(seed), []
    for i in range(n):
        places = list({(i + 1) % n, *rng.sample(range(n), terms - 1)})
        weights = [rng.getrandbits(bits) + 1 for _ in places]
        rows.append(dict(zip(places, normalised([*weights, leak * F(weights[0])]))))
    return rows


def solves(rows, b, solution):
    x = fractions(*solution)
    return all(x[i] == b[i] + sum(p * x[j] for j, p in row.items()) for i, row in enumerate(rows))


def right_side(Q, b):
    return objects([int(den) * value for den, value in zip(Q.den, b)])


@pytest.mark.parametrize("n", [9, 40])
@pytest.mark.parametrize("bits", [3, 30, 49, 50, 52, 60, 61, 64, 200])
def test_lifting_on_both_sides_of_each_word_size(n, bits):
    rows = leaky(n, bits)
    Q, b = matrix(rows), [(-3) ** (i % 5) * 10 ** (bits % 7 * 9) * (i % 3) for i in range(n)]
    assert solves(rows, b, lifting.lift(Q, right_side(Q, b), solving.float_solver(Q)))


@pytest.mark.parametrize(("n", "bits"), [(260, 3), (210, 62)])
def test_lifting_with_a_sparse_factorisation(n, bits):
    rows = leaky(n, bits, terms=2)
    Q = matrix(rows)
    assert not isinstance(Q.image, np.ndarray)
    assert solves(rows, [1] * n, lifting.lift(Q, right_side(Q, [1] * n), solving.float_solver(Q)))


@given(st.integers(3, 14), st.integers(1, 70), st.integers(0, 45), st.integers(0, 99))
def test_any_conditioning(n, bits, stiffness, seed):
    rows = leaky(n, bits, seed, F(1, 4**stiffness))
    Q, b = matrix(rows), [i % 3 for i in range(n)]
    for method in (solving.solve, solving._eliminate, solving._dense):
        assert solves(rows, b, method(Q, right_side(Q, b)))


@pytest.mark.parametrize("terms", [2, 6])
@pytest.mark.parametrize("leak", [F(1, 10**30), F(1, 10**400)])
def test_a_system_that_is_singular_in_floats(leak, terms):
    rows = leaky(12, 3, leak=leak, terms=terms)
    Q = matrix(rows)
    approximate = solving.float_solver(Q)
    assert not approximate or lifting.lift(Q, Q.den, approximate) is None
    assert solves(rows, [1] * 12, solving.solve(Q, Q.den))


@pytest.mark.parametrize("noise", [1e-12, 1e-7, 1e-4, 1e-2, np.nan])
@pytest.mark.parametrize("honest_calls", [0, 4])
def test_a_bad_float_solver_never_gives_a_wrong_answer(noise, honest_calls):
    rows, rng, calls = leaky(12, 8), np.random.default_rng(0), []
    Q = matrix(rows)
    inverse = solving.float_solver(Q)

    def noisy(v):
        calls.append(v)
        return inverse(v) * (1 + noise * rng.uniform(-1, 1, 12) if len(calls) > honest_calls else 1)

    solution = lifting.lift(Q, Q.den.astype(object), noisy)
    assert solves(rows, [1] * 12, solution) if noise < 1e-3 or solution else solution is None


def test_a_simple_fraction_very_near_the_solution_is_not_taken_for_it():
    rows = [{(i + 1) % 12: F(1, 2) + F(i == 5, 10**200)} for i in range(12)]
    Q = matrix(rows)
    assert solves(rows, [1] * 12, lifting.lift(Q, Q.den, solving.float_solver(Q)))


@given(st.integers(1, 3000), st.randoms(use_true_random=True))
def test_a_denominator_is_recovered_from_twice_its_bits(size, rng):
    x, bits = F(rng.getrandbits(size + 3) - 2**size, rng.getrandbits(size) + 1), 2 * size + 64
    assert lifting._denominator(fmpz(round(x * 2**bits)), bits) == x.denominator


def test_a_target_with_huge_denominators_does_not_upset_the_rest():
    rows = dict(enumerate(ring(230, 0)))
    expected = verify.hitting_time(chains.Chain.from_matrix(rows), 0).mean()
    rows[0] = {0: 1 - F("1e-30"), 1: F("1e-30")}
    assert verify.hitting_time(chains.Chain.from_matrix(rows), 0).mean() == expected


@pytest.mark.parametrize("n", [12, 230])
@pytest.mark.parametrize("rare", [F(1, 7), F(1, 2**61 + 1), F("1e-30"), F("1e-400")])
def test_stationary_laws_with_one_rare_move(n, rare):
    rows = ring(n, 1)
    rows[3] = {3: 1 - rare, 4: rare}
    pi = chains.Chain.from_matrix(dict(enumerate(rows))).stationary()
    after = dict.fromkeys(range(n), 0)
    for x, row in enumerate(rows):
        for y, p in row.items():
            after[y] += pi[x] * p
    assert after == dict(pi) and sum(after.values()) == 1


def test_a_chain_that_is_nearly_doubly_stochastic_or_nearly_reversible():
    e = F("1e-20")
    P = [[F(1, 3) + e, F(1, 3) - e, F(1, 3)], [F(1, 3)] * 3, [F(1, 3)] * 3]
    assert list(chains.Chain.from_matrix(P).stationary().values()) == reference.stationary(P)


def test_a_law_that_spans_hundreds_of_orders_of_magnitude():
    n = 400
    rows = {x: {0: F(9, 10), min(x + 1, n - 1): F(1, 10)} for x in range(n)}
    P = chains.Chain.from_matrix(rows)
    assert P.stationary()[n - 1] == F(1, 10 ** (n - 1))
    assert verify.hitting_time(P, n - 1, 0).mean() == F(10**n - 10, 9)


def explicit_rows(P, grid):
    doeblin, rows = reference.doeblin(P), []
    for pair in zip(grid.first.tolist(), grid.second.tolist()):
        rows.append({})
        for to, p in doeblin[pair].items():
            if not reference.met(to):
                rows[-1][grid.unknown[to]] = rows[-1].get(grid.unknown[to], 0) + p
    return rows


@given(any_chain().filter(lambda P: len(P) > 1))
def test_the_sandwich_is_the_doeblin_product_chain(P):
    grid = Sandwich(matrix(reference.table(P).values()), [])
    rows, v = explicit_rows(P, grid), objects([3**k for k in range(grid.size)])
    expected = [sum(p * v[j] for j, p in row.items()) for row in rows]
    assert grid.explicit().same(matrix(rows))
    assert fractions(grid.step(v[:, None])[:, 0], grid.scale) == expected
    assert [F(int(a), int(b)) for a, b in zip(grid.times(v), grid.den)] == expected
    assert grid @ v.astype(float) == pytest.approx([float(value) for value in expected], rel=1e-14, abs=0)


@given(any_chain().filter(lambda P: len(P) > 1 and reference.stationary(P)))
def test_solving_with_the_sandwich(P):
    P = [[(p + (x == y)) / 2 for y, p in enumerate(row)] for x, row in enumerate(P)]
    grid = Sandwich(matrix(reference.table(P).values()), [])
    assert solves(explicit_rows(P, grid), [1] * grid.size, solving.solve(grid, grid.den))


@given(ergodic(3, 6))
def test_the_float_solver_of_the_sandwich_is_good_enough_to_lift(P):
    grid = Sandwich(matrix(reference.table(P).values()), [])
    solution = lifting.lift(grid, grid.den.astype(object), grid.float_solver)
    assert solves(explicit_rows(P, grid), [1] * grid.size, solution)


@pytest.mark.parametrize("rare", [F(1, 5), F(1, 2**33 + 1), F("1e-30")])
@pytest.mark.parametrize("traps", [1, 2])
def test_a_large_doeblin_coupling_agrees_with_its_product_chain(rare, traps):
    rows = ring(24, 2)
    for x in (3, 11)[:traps]:
        rows[x] = {x: 1 - rare, x + 1: rare}
    T = verify.meeting_time(chains.doeblin(chains.Chain.from_matrix(dict(enumerate(rows)))), (0, 12))
    assert isinstance(T.passage().moves, Sandwich)
    plain = verify.hitting_time(chains.Chain.from_matrix(dict(enumerate(folded(rows, (0, 12))))), 1, 0)
    assert (T.mean(), T.tail(9), T.probability()) == (plain.mean(), plain.tail(9), 1)
    assert T.quantile("1/2") == plain.quantile("1/2") and T.quantile(T.tail(9)) == 9


def test_a_large_periodic_chain_is_not_taken_to_be_sure_to_meet():
    rows = [{(2 * y + x + 1) % 40: p for y, p in row.items()} for x, row in enumerate(ring(20, 0) + ring(20, 1))]
    T = verify.meeting_time(chains.doeblin(chains.Chain.from_matrix(dict(enumerate(rows)))))
    assert T.probability() == 0 and T.passage().moves.size > 300


def test_the_fallback_from_the_sandwich_keeps_the_right_side():
    """Floats cannot solve this, and the row of the pair (8, 9) has a smaller denominator than the product of theirs."""
    rows, rare = ring(24, 2), F("1e-30")
    rows[3], rows[11] = ({x: 1 - rare, x + 1: rare} for x in (3, 11))
    rows[8] = rows[9] = {0: F(1, 2), 1: F(1, 2)}
    T = verify.meeting_time(chains.doeblin(chains.Chain.from_matrix(dict(enumerate(rows)))), (8, 9))
    assert isinstance(T.passage().moves, Sandwich)
    assert T.mean() == verify.hitting_time(chains.Chain.from_matrix(dict(enumerate(folded(rows, (8, 9))))), 1, 0).mean()


def test_a_large_chain_with_two_traps_is_not_taken_to_be_sure_to_meet():
    rows = ring(28, 0)
    rows[0], rows[14] = {0: F(1)}, {14: F(1)}
    T = verify.meeting_time(chains.doeblin(chains.Chain.from_matrix(dict(enumerate(rows)))), (1, 15))
    plain = verify.hitting_time(chains.Chain.from_matrix(dict(enumerate(folded(rows, (1, 15))))), 1, 0)
    assert 0 < T.probability() == plain.probability() < 1
