"""Each certificate for d(t) is given just when what it states is true, by a plain computation in sympy."""

import math
from fractions import Fraction as F
from itertools import combinations

import pytest
import reference
import strategies
import sympy
from hypothesis import given, strategies as st
from strategies import S2, parse

import chains
import verify
from chains import Chain


@given(strategies.positive(2, 4), st.fractions("1/10", "9/10", max_denominator=10))
def test_the_block_is_the_first_over_which_all_rows_come_close(rows, rate):
    def close(m):
        return all(reference.total_variation(*two) <= rate**m for two in combinations(reference.power(rows, m), 2))

    verdict = verify.decays(Chain.from_matrix(rows), 10**12, rate, horizon=6)
    by_rows = verdict.status == "proved" and "any two starts" in verdict.reason
    if by_rows or verdict.status == "undecided":
        assert next(filter(close, range(1, 7)), None) == (verdict.certificate.block if by_rows else None)


def test_rows_that_are_just_close_enough_make_a_block():
    P = Chain.from_matrix(strategies.A2)  # d(1) = 1/6 is above half the rate, and the rows are 1/4 apart
    assert verify.decays(P, 1, "1/4").certificate.block == 1


def norm(matrix):
    return max(sum(map(abs, row)) for row in matrix.tolist())


@pytest.mark.parametrize(
    ("P", "rate"),
    [
        (chains.hypercube(3), F(2, 3)),
        (chains.cycle(6, "1/4"), F(3, 4)),
        # both the rate and minus the rate are eigenvalues
        (Chain.from_matrix(parse("0 3/4 0 0 1/4; 1/4 0 1/4 0 1/2; 0 1/4 0 0 3/4; 3/4 0 0 1/4 0; 0 0 0 0 1")), F(1, 2)),
    ],
)
@pytest.mark.parametrize("room", ["101/100", "3/2"])
def test_the_slowest_part_is_set_aside_as_the_eigenvectors_say(P, rate, room):
    matrix, size = P.to_sympy(), len(P.states)
    parts = {}
    for root in (1, rate, -rate):
        shifted = matrix - root * sympy.eye(size)
        right, left = (sympy.Matrix.hstack(*m.nullspace()) for m in (shifted, shifted.T))
        parts[root] = right * (left.T * right).inv() * left.T if right else sympy.zeros(size)
    slow = [parts[rate] + (-1) ** t * parts[-rate] for t in range(31)]
    rest = [(matrix**t - parts[1]) / rate**t - slow[t] for t in range(31)]
    constant = F(room) * max(F(norm(slow[t] + rest[t]) / 2) for t in range(31))
    block = next(m for m in range(2, 31, 2) if norm(rest[m]) <= 1)
    good = [norm(slow[t]) + norm(rest[t]) <= 2 * constant for t in range(31)]
    since = next(t for t in range(2, 31 - block) if all(good[t : t + block]))
    found = verify.decays(P, constant, rate, horizon=30).certificate
    assert "eigenvalues" in found.reason and (found.block, found.since) == (block, since)


def test_the_distance_in_mean_square_must_be_within_the_bound():
    rows = parse("1/2 1/2 0; 1/8 5/8 1/4; 0 1/3 2/3")
    second = sorted(sympy.Matrix(rows).eigenvals())[1]
    rate, pi = F(math.ceil(second * 10**6), 10**6), reference.stationary(rows)
    square = max(sum((p - q) ** 2 / q for p, q in zip(law, pi)) for law in reference.power(rows, 32))
    least = F(math.isqrt(int(square / rate**64 / 4 * 10**12)), 10**6)
    enough, short = (verify.decays(Chain.from_matrix(rows), c, rate, 32) for c in (least + F(1, 10**6), least))
    assert (enough.certificate.kind, short.status) == ("spectral", "undecided")


def test_a_rounded_rate_or_constant_of_any_size_refutes_no_near_tie():
    P, off = Chain.from_matrix(S2), 1 - math.pi * 1e-13
    assert verify.decays(P, "1/2", off / 3, horizon=20).status == "undecided"
    T = verify.hitting_time(P, 0, {0: "9/10", 1: "1/10"})
    assert verify.decays(T, off / 10, "2/3", horizon=20).status == "undecided"
    assert not verify.decays(T, (1 - math.pi * 1e-11) / 10, "2/3")
    assert verify.decays(T, (1 + math.pi * 1e-11) / 10, "2/3")


def test_a_search_that_is_cut_short_covers_only_what_it_checked():
    chains.limits.operations = 10**7
    verdict = verify.decays(Chain.from_matrix(parse("1/2 1/2 0; 0 1/2 1/2; 0 0 1")), 10**9, "1/2")
    last = int(verdict.covers.split("..")[1].split()[0])
    assert verdict.status == "undecided" and "too large" in verdict.reason and 0 < last < 4096


def test_a_rate_of_very_high_degree_is_bracketed():
    assert verify.decays(Chain.from_matrix(S2), 1, sympy.cos(sympy.pi / 1009))
