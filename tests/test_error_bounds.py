"""Each error bound covers the worst that it allows, and not only what this machine's rounding happens to do."""

from fractions import Fraction as F

import numpy as np
import pytest
import reference
from flint import fmpq
from hypothesis import given, strategies as st
from strategies import any_chain, ergodic, flip, stiff

import chains
import verify
from benchmarks.inputs import ring
from chains.linalg import powers, readings, stationary
from chains.linalg.matrix import Matrix
from chains.linalg.operators import Transposed

chain = chains.Chain.from_matrix
U = F(1, 2**53)  # the most by which one rounding changes a float, relatively
irreducible = ergodic(2, 6) | stiff().filter(reference.irreducible)


def fraction(number):
    return F(int(number.numerator), int(number.denominator))


def distances(P, **options):
    Q = chain(P)
    return readings.Distances(Transposed(Q.matrix()), Q.structure.stationary, [], **options)


@pytest.mark.parametrize("n", [2, 40])
@pytest.mark.parametrize("t", [1, 2, 3, 64, 1000, 2**20 + 5])
@pytest.mark.parametrize("walk", [False, True])
def test_the_relative_error_pays_for_every_rounding(n, t, walk):
    """In any order of products, each of the t - 1 has n roundings, and each of the t factors three."""
    floats = powers.Floats(chain([[F(1, n)] * n] * n).matrix(), np.arange(n), [])
    t = min(t, 1000) if walk else t
    block = floats._walk(floats.start, t) if walk else floats.advance(floats.start, t)
    worst = U * (n * (t - 1) + 3 * t)
    assert worst / (1 - worst) <= block.error <= 3 * U * (n + 3) * t


def test_errors_compound_until_they_are_not_trusted():
    assert (1 + 4e-4) * (1 + 5e-4) - 1 - 1e-15 <= powers._compound(4e-4, 5e-4) < 1e-3
    assert powers._compound(0.01, 0.01) == np.inf
    line = distances(flip("1/3"))
    low, high = line.enclose(powers.Block(np.array([[np.nan, 1], [0, np.inf]]), np.inf))
    assert (low <= 0).all() and (high >= 1).all()


@given(any_chain().filter(reference.stationary), st.integers(0, 6), st.sampled_from([1e-12, 1e-4]), st.data())
def test_a_distance_is_enclosed_whichever_way_its_floats_are_off(P, t, error, data):
    rows, pi = reference.power(P, t), reference.stationary(P)
    signs = data.draw(st.lists(st.sampled_from([-1, 1]), min_size=len(P), max_size=len(P)))
    values = np.array([[float(p) * (1 + sign * error * 0.999) for p, sign in zip(row, signs)] for row in rows]).T
    for low, high, row in zip(*distances(P).enclose(powers.Block(values, error)), rows):
        assert F(low) <= reference.total_variation(row, pi) <= F(high)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("tail", [F(1, 3), F(1, 10**60), F(1, 10**120)])
def test_a_tail_is_enclosed_whichever_way_its_floats_are_off(sign, tail):
    line = readings.Masses(Matrix.identity(1), Matrix.identity(1))
    value = max(0, float(tail) * (1 + sign * 1e-4) + sign * 0.99 * powers.UNDERFLOW)
    (low,), (high,) = line.enclose(powers.Block(np.array([[value]]), 1e-4))
    assert F(low) <= tail <= F(high)


def test_the_mean_over_a_starting_law_is_rounded_too():
    """Hundreds of terms are each just too small to change the first."""
    n, crumb = 300, fmpq(99, 100 * 2**54)
    starts = Matrix.from_rows([{0: 1 - (n - 1) * crumb} | dict.fromkeys(range(1, n), crumb)] + [{}] * 9, range(n), n)
    (low,), (high,) = readings.Masses(Matrix.identity(n), starts).enclose(powers.Block(np.ones((n, 1))))
    assert low <= 1 <= high < 1 + 1e-12


def test_only_what_underflow_allows_is_flushed():
    lost = np.geomspace(1e-300, 1, 301)
    flushed = lost - powers._flushed(lost.copy())
    assert 0 < flushed.max() * 1e40 < powers.UNDERFLOW


@given(any_chain(), st.integers(0, 200), st.sampled_from([4, 12, 70]), st.booleans())
def test_fixed_point_stays_below_the_truth_and_within_its_error(P, t, bits, forward):
    matrix = chain(P).matrix()
    fixed = powers.Fixed(Transposed(matrix) if forward else matrix, np.arange(len(P)), [], bits)
    block = fixed.advance(fixed.start, t)
    rows = block.values.T if forward else block.values
    for row, truth in zip(rows, reference.power(P, t)):
        gaps = [p * 2**bits - int(value) for value, p in zip(row, truth)]
        assert min(gaps) >= 0 and sum(gaps) <= block.error <= 2 * len(P) * t


@pytest.mark.parametrize("t", [0, 1, 2, 3, 100])
def test_fixed_point_can_lose_nearly_all_that_it_allows(t):
    """Every entry is just below a multiple of the unit."""
    n, bits = 16, 20
    almost = fmpq(1, n) - fmpq(1, 2**50)
    matrix = Matrix.from_rows([dict.fromkeys(range(n), almost)] * n, range(n), n)
    fixed = powers.Fixed(Transposed(matrix), np.arange(n), [], bits)
    block = fixed.advance(fixed.block(np.full((n, 1), almost.p), almost.q), t)
    assert block.error / 3 < fraction(n * almost) ** (t + 1) * 2**bits - int(block.values.sum()) <= block.error


@given(any_chain().filter(reference.stationary), st.integers(0, 40), st.sampled_from([6, 16, 100]))
def test_fixed_point_encloses_a_distance_and_a_tail(P, t, bits):
    pi = reference.stationary(P)
    T = verify.meeting_time(chains.maximal(chain(P)))
    cases = [(distances(P), [reference.total_variation(row, pi) for row in reference.power(P, t)])]
    for line, truths in cases + [(T._curve(), [T.tail(t)])] * (len(P) > 1):
        fixed = line._fixed(bits)
        block = fixed.advance(line._rounded_first(fixed, np.arange(line.width)), t)
        for low, high, truth in zip(*line._bounds(fixed, block), truths, strict=True):
            assert fraction(low) <= truth <= fraction(high)


@given(irreducible, st.data())
def test_the_certificate_of_a_stationary_law_holds_for_any_guess(P, data):
    n, pi = len(P), reference.stationary(P)
    others = np.arange(n) != (pinned := data.draw(st.integers(0, n - 1)))
    noise = st.lists(st.sampled_from([1, 1, 1 + 1e-9, 0.99, 0.6, 0, 3]), min_size=n, max_size=n).map(np.array)
    x = np.array(pi, float) * data.draw(noise)
    means = np.array([reference.mean(reference.table(P), y, lambda z: z == pinned) for y in range(n)], float)
    bound = stationary.certified_error(chain(P).matrix(), others, x, means * data.draw(noise))
    assert bound >= reference.total_variation(map(F, x), pi)


@pytest.mark.parametrize("scale", [0.62, 1, 0.5, 0.1, 0, -1, np.nan])
@pytest.mark.parametrize("x", [[0.999, 0.001], [1, 0], [0.5, 0.5]])
def test_the_certificate_is_nearly_attained(scale, x):
    """State 1 is rare, and left after 1,000 steps on average."""
    P = [[1 - F(1, 10**7), F(1, 10**7)], [F(1, 1000), 1 - F(1, 1000)]]
    times = np.array([0, 1000 * scale])
    bound = stationary.certified_error(chain(P).matrix(), np.array([False, True]), np.array(x, float), times)
    truth = reference.total_variation(map(F, x), reference.stationary(P))
    assert truth <= bound <= 3 * truth if scale > 0.6 else bound == np.inf


def test_a_flow_too_small_for_floats_is_not_taken_for_none():
    """In floats x P = x, though x is 1e-7 from the truth."""
    P = flip(F(1, 10**10))
    x = np.array([0.5 + 1e-7, 0.5 - 1e-7])
    assert (x @ chain(P).matrix().image == x).all()
    assert stationary.certified_error(chain(P).matrix(), np.array([False, True]), x, np.array([0, 1e10])) > 1e-7


@pytest.mark.parametrize("n", [25, 300, 1600])
def test_a_rough_stationary_law_is_near_the_exact_one(n):
    rows = dict(enumerate(ring(n, n))) | {"transient": {0: 1}}
    P = chain(rows)
    x, error = P.structure.rough_stationary()
    assert reference.total_variation(map(F, x), map(P.stationary().__getitem__, rows)) <= error < 1e-10


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_law_is_found_only_for_a_near_tie(seed, monkeypatch):
    rows = dict(enumerate(ring(30, seed)))
    value = reference.distance([[row.get(y, 0) for y in rows] for row in rows.values()], 5)
    nudge = F(1, 10**30)
    assert [verify.mixing_time(chain(rows), value + gap) for gap in (0, nudge, -nudge)] == [5, 5, 6]
    monkeypatch.setattr("chains.core.structure.solved_vector", None)
    assert [verify.mixing_time(chain(rows), value + gap) for gap in (F(1, 10**9), F(-1, 10**9))] == [5, 6]


@pytest.mark.parametrize("shift", [0.1, -0.1])
def test_a_rough_target_never_decides_within_its_error(shift):
    P = [[F(9, 10), F(1, 10)], [F(3, 10), F(7, 10)]]
    for t in range(1, 8):
        line = distances(P, rough=(np.array([0.75 + shift, 0.25 - shift]), 0.1001))
        assert line.first_time(fmpq(*reference.distance(P, t).as_integer_ratio())) == t


def test_a_chain_too_stiff_for_the_certificate_is_solved_exactly():
    e, rows = F(1, 10**20), dict(enumerate(ring(25, 1)))
    rows[0] = {y: p * (1 - e) for y, p in rows[0].items()} | {"trap": e}
    P = chain(rows | {"trap": {"trap": 1 - e, 0: e}})
    assert P.structure.rough_stationary() is None and 10**19 < verify.mixing_time(P) < 10**21


def test_starts_are_ruled_out_below_the_resolution_of_floats(monkeypatch):
    monkeypatch.setattr(powers.Fixed, "cost", lambda *_: 1000)
    rows = ring(12, 2)
    P = [[row.get(y, 0) for y in range(12)] for row in rows]
    line, pi = distances(P), reference.stationary(P)
    plain = [reference.total_variation(row, pi) for row in reference.power(P, 256)]
    assert max(plain) < 1e-20 and (line._last_contention([256]) >= 0).sum() == 1
    assert (verify.distance(chain(P), 256), verify.worst_start(chain(P), 256)) == (max(plain), plain.index(max(plain)))


@pytest.mark.parametrize("digits", [14, 16, 17, 30])
@pytest.mark.parametrize("t", [1, 5])
def test_the_threshold_is_rounded_too(digits, t, monkeypatch):
    """These distances are floats, so an enclosure of no width is right."""
    monkeypatch.setattr(readings, "_widened", lambda value, slack: (value, value))
    P, value, nudge = chain(flip("1/4")), F(1, 2 ** (t + 1)), F(1, 10**digits)
    assert [verify.mixing_time(P, value * (1 + sign * nudge)) for sign in (1, 0, -1)] == [t, t, t + 1]


def test_of_two_starts_that_floats_confuse_one_may_be_above_the_threshold():
    gap = F(1, 10**40)
    P = chain({"a": {"a": F(1, 2) + gap, 0: F(1, 2) - gap}, "b": {"b": F(1, 2), 0: F(1, 2)}, 0: {0: 1}})
    assert verify.mixing_time(P, F(1, 8)) == 4
