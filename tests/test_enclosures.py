"""Floats may guide a search only through enclosures that hold: at near ties, in underflow, over long products."""

import random
from fractions import Fraction as F
from math import inf

import numpy as np
import pytest
import reference
import sympy
from flint import fmpq
from hypothesis import given, strategies as st
from strategies import any_chain, ergodic, flip, normalised, stiff

import chains
import verify
from benchmarks.inputs import ring
from chains.linalg import curve, exact_powers, powers, readings
from chains.linalg.operators import Transposed
from chains.linalg.sandwich import Sandwich

chain = chains.Chain.from_matrix
NUDGES = [F(1, 10**digits) for digits in (12, 15, 16, 17, 25, 100, 400, 6000)]


def distances(P):
    Q = chain(P)
    return readings.Distances(Transposed(Q.matrix()), Q.structure.stationary, [])


def floats_after(line, t):
    return line._floats.advance(line._rounded_first(line._floats, np.arange(line.width)), t)


def check_ties(first_time, value, t, nudges=NUDGES):
    """`value` is that at time t of a strictly falling curve."""
    assert first_time(value) == t
    for nudge in nudges:
        assert (first_time(value * (1 + nudge)), first_time(value * (1 - nudge))) == (t, t + 1)


@given(any_chain().filter(reference.stationary), st.integers(0, 300))
def test_the_enclosure_of_each_distance_holds_and_is_narrow(P, t):
    line, pi = distances(P), reference.stationary(P)
    for low, high, row in zip(*line.enclose(floats_after(line, t)), reference.power(P, t)):
        assert F(low) <= reference.total_variation(row, pi) <= F(high) and high - low < 1e-11


@given(any_chain(4).filter(lambda P: len(P) > 1), st.integers(0, 300))
def test_the_enclosure_of_a_tail_holds_and_is_narrow(P, t):
    T = verify.meeting_time(chains.maximal(chain(P)))
    line = T._curve()
    (low,), (high,) = line.enclose(floats_after(line, t))
    assert F(low) <= T.tail(t) <= F(high) and high - low <= 1e-11 * high + 1e-99


@pytest.mark.parametrize("e", [F(1, 3 * 10**6), F(1, 7 * 10**9), F(1, 10**13), F(1, 10**17)])
@pytest.mark.parametrize("j", [10, 20, 30, 38, 45, 70])
def test_the_enclosure_holds_over_a_long_product(e, j):
    line = distances(flip(e))
    low, high = line.enclose(floats_after(line, 2**j + 1))
    truth = sympy.Float(sympy.Rational(1 - 2 * e), 80) ** (2**j + 1) / 2
    assert (low <= truth).all() and (high >= truth).all()


@given(ergodic() | stiff().filter(reference.stationary), st.integers(1, 30), st.sampled_from(NUDGES))
def test_the_mixing_time_at_a_near_tie(P, t, nudge):
    Q, value = chain(P), reference.distance(P, t)
    for epsilon in (value, min(1, value * (1 + nudge)), value * (1 - nudge)):
        found = verify.mixing_time(Q, epsilon)
        if found <= 2 * t:
            assert reference.distance(P, found) <= epsilon
            assert found == 0 or reference.distance(P, found - 1) > epsilon
        else:
            assert reference.distance(P, 2 * t) > epsilon


@pytest.mark.parametrize(("e", "t"), [(F(1, 3), 200), (F(1, 3), 670), (F(1, 3), 2000), (F(1, 1000), 3000)])
def test_ties_down_to_and_past_underflow(e, t):
    P = chain(flip(e))
    check_ties(lambda epsilon: verify.mixing_time(P, epsilon), (1 - 2 * e) ** t / 2, t)
    check_ties(verify.meeting_time(chains.maximal(P)).quantile, (1 - 2 * e) ** t, t)


@pytest.mark.parametrize("digits", [9, 12, 16, 70, 80, 320, 400])
def test_each_higher_precision(digits):
    e = sympy.Rational(1, 10**digits)
    expected = int((sympy.log(2) / (2 * e + 2 * e**2 + 8 * e**3 / 3)).evalf(digits + 30)) + 1
    assert verify.mixing_time(chain(flip(F(1, 10**digits)))) == expected


def test_a_time_beyond_every_precision_is_refused(monkeypatch):
    monkeypatch.setattr(curve, "_PRECISIONS", (256,))
    with pytest.raises(chains.TooLarge):
        verify.mixing_time(chain(flip(F(1, 10**100))))


def test_mass_that_underflows_is_not_lost():
    """Two rare steps in a row, with a chance far below the least float, lead to a state that is left very slowly."""
    e, slow = F(1, 10**200), F(1, 1000)
    T = verify.hitting_time(
        chain({0: {1: e, 3: 1 - e}, 1: {2: e, 3: 1 - e}, 2: {2: 1 - slow, 3: slow}, 3: {3: 1}}), 3, 0
    )
    check_ties(T.quantile, e**2 * (1 - slow) ** 98, 100)
    assert T.quantile(0) == inf


def test_a_tail_that_sits_on_the_threshold():
    rows = {x: {x + 1: 1} for x in range(1, 50)} | {0: {1: "1/3", 50: "2/3"}, 50: {50: 1}}
    T = verify.hitting_time(chain(rows), 50, 0)
    assert [T.quantile(epsilon) for epsilon in (F(1, 3), F(1, 3) - NUDGES[-1], 0)] == [1, 50, 50]


def test_a_tail_that_reaches_its_limit_and_one_that_only_tends_to_it():
    reaches = verify.hitting_time(chain([[0, "1/3", "2/3"], [0, 1, 0], [0, 0, 1]]), 2, 0)
    tends = verify.hitting_time(chain([["1/2", "1/6", "1/3"], [0, 1, 0], [0, 0, 1]]), 2, 0)
    assert (reaches.quantile("1/3"), tends.quantile("1/3")) == (1, inf)
    check_ties(lambda excess: tends.quantile(F(1, 3) + excess), F(2, 3) / 2**90, 90)


def plain_distances(rows, pi, t):
    """d(t) from each start, in integers."""
    from flint import fmpq_mat

    n = len(rows)
    P = fmpq_mat(n, n, [fmpq(*F(row.get(y, 0)).as_integer_ratio()) for row in rows for y in range(n)])
    target = [fmpq(*pi[y].as_integer_ratio()) for y in range(n)]
    return [F(str(sum(abs(p - q) for p, q in zip(row, target)) / 2)) for row in (P**t).tolist()]


@pytest.mark.parametrize("dense", [True, False])
def test_walking_in_batches_agrees_with_squaring(dense, monkeypatch):
    monkeypatch.setattr(powers.Floats, "dense", dense)
    rows = ring(140, 3)
    rows[133] = {133: F(4, 5), 134: F(1, 5)}  # the worst start is in the last batch
    P = chain(dict(enumerate(rows)))
    plain = plain_distances(rows, P.stationary(), 7)
    assert verify.distance(P, 7) == max(plain) and verify.worst_start(P, 7) == plain.index(max(plain)) > 128
    check_ties(lambda epsilon: verify.mixing_time(P, epsilon), max(plain), 7, NUDGES[2:4])


def test_a_sparse_image_agrees_with_the_closed_form():
    """Each step either resets the chain or moves it on, so d(t) is that of a geometric law's tail."""
    n, go = 300, F(9, 10)
    P = chain({x: {0: 1 - go, min(x + 1, n - 1): go} for x in range(n)})
    assert not isinstance(P.matrix().image, np.ndarray)
    value = verify.distance(P, 20)
    assert value == go**20 - min(P.stationary()[min(x + 20, n - 1)] for x in range(n))
    check_ties(lambda epsilon: verify.mixing_time(P, epsilon), value, 20, NUDGES[2:4])


@pytest.mark.parametrize("sign", [1, -1])
def test_starts_that_floats_cannot_tell_apart_are_all_kept(sign):
    n, e = 30, sign * F(1, 10**40)
    rows = [{(x + step) % n: F(1, 3) for step in (-1, 0, 1)} for x in range(n)]
    rows[17] = {16: F(1, 3) - e, 17: F(1, 3) + 2 * e, 18: F(1, 3) - e}
    P = chain(dict(enumerate(rows)))
    plain = plain_distances(rows, P.stationary(), 25)
    assert verify.distance(P, 25) == max(plain) and verify.worst_start(P, 25) == plain.index(max(plain))


def test_starts_that_a_rough_stationary_law_leaves_in_doubt_are_pruned_by_the_exact_one():
    P = chain(dict(enumerate(ring(100, 5))))
    worst, rough = verify.worst_start(P, 20), (np.full(100, 0.01), 1.0)
    chains.limits.operations = 3 * 10**7  # too few to follow all starts exactly
    assert readings.Distances(Transposed(P.matrix()), P.structure.stationary, [], rough=rough).worst(20) == worst


def test_starts_are_pruned_for_all_times_together():
    rows = ring(40, 5)
    P = chain(dict(enumerate(rows)))
    line = readings.Distances(Transposed(P.matrix()), P.structure.stationary, [])
    times = [1, 2, 3, 5, 8, 30]
    assert 1 < (line._last_contention(times) >= 0).sum() < 40
    assert [F(str(d)) for d, _ in line.values(times)] == [max(plain_distances(rows, P.stationary(), t)) for t in times]


@given(st.integers(2, 12), st.integers(1, 60), st.integers(0, 99))
def test_exact_powers_by_each_method(n, t, seed):
    rng = random.Random(seed)
    P = [normalised([rng.choice([0, 1, 2, 10**20]) + (x == y) for y in range(n)]) for x in range(n)]
    law = reference.power(P, 0)[0]
    for _ in range(min(t, 200 // n)):
        law = reference.step(law, P)
    for costs in [(0, 1, 1), (1, 0, 1), (1, 1, 0)]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(exact_powers, "exact_cost", lambda *_, costs=costs: costs)
            assert chain(P).after(min(t, 200 // n), 0) == dict(enumerate(law))


def test_a_deterministic_chain_after_astronomically_many_steps():
    assert chains.cycle(7, 1, 0).after(10**30, 0) == {10**30 % 7: 1}


@pytest.mark.parametrize("pairs", [False, True])
def test_the_bound_covers_roundings_that_all_go_one_way(pairs):
    """A row adds hundreds of terms to its first, each just too small to change it."""
    n, crumb = 220, F(99, 100 * 2**54)
    rows = {x: {x: F(1)} for x in range(n)} | {0: {0: 1 - (n - 1) * crumb} | dict.fromkeys(range(1, n), crumb)}
    operator = chain(rows).matrix()
    truth = 1
    if pairs:  # from (0, 1), the copies meet only if the first jumps to 1
        operator, truth = Sandwich(operator, []), 1 - crumb * sum((1 - (n - 1) * crumb) ** k for k in range(20))
    start = powers.Block(np.ones((operator.size, 1)))
    block = powers.Floats(operator, np.zeros(1, int), [])._walk(start, 20)
    assert block.error / 20 < abs(F(block.values[0, 0]) / truth - 1) < block.error


def test_the_enclosure_covers_the_rounding_of_the_distance_itself():
    line = distances([[F(1, 3)] * 3] * 3)
    low, high = line.enclose(floats_after(line, 0))
    assert F(low[0]) < F(2, 3) < F(high[0])


@pytest.mark.parametrize("length", range(3, 12))
def test_a_start_just_above_the_threshold_outlasts_those_far_above(length):
    chance = F(1, 4) + F(1, 10**40)
    rows = {x: {max(x - 1, 0): 1} for x in range(length + 1)} | {"late": {length: chance, 0: 1 - chance}}
    assert verify.mixing_time(chain(rows)) == length + 1 and verify.mixing_time(chain(rows), chance) == length


@pytest.mark.parametrize("patience", [17, 1000])
@given(ergodic(), st.integers(1, 40))
def test_walking_gives_way_to_squaring_and_to_a_tie(patience, P, t):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(curve.Curve, "_patience", patience)
        value = reference.distance(P, t)
        for epsilon in (value, value * F(9, 10)):
            assert verify.mixing_time(chain(P), epsilon) == reference.mixing_time(P, epsilon)
