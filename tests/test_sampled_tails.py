"""The inequalities behind the false-alarm guarantee, against exact sums."""

from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, log, sqrt

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import binom

from verify.sampled.events import counts_below, cuts_of, most_different, number_of_events
from verify.sampled.tails import band, one_count, resolution, two_counts


@given(st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.integers(0, n), st.just(n))))
def test_the_bound_for_two_counts_is_above_fishers_p_value_and_close_when_small(case):
    a, b, n = case
    ways = sum(comb(n, k) * comb(n, a + b - k) for k in range(a + b + 1) if abs(2 * k - a - b) >= abs(a - b))
    p = Fraction(ways, comb(2 * n, a + b))
    assert p <= two_counts(a, b, n)
    assert p > 1e-4 or two_counts(a, b, n) < 1.1 * p


def geometric_bound(first, second):
    return pytest.approx(float(min(1, 2 * first / (1 - second / first))) if second < first else 1, rel=1e-10, abs=0)


@pytest.mark.parametrize("n", [1, 2, 7, 24])
def test_each_bound_is_twice_the_geometric_series_of_the_first_two_terms_and_above_the_tail(n):
    for a, b in combinations_with_replacement(range(n, -1, -1), 2):
        terms = [Fraction(comb(n, a + i) * comb(n, b - i), comb(2 * n, a + b)) for i in range(b + 1)] + [0]
        assert min(1, 2 * sum(terms)) <= two_counts(a, b, n) == two_counts(b, a, n) == geometric_bound(*terms[:2])
    for k, p in product(range(n + 1), (Fraction(3, 16), Fraction(11, 16))):
        counts = range(k, -1, -1) if k < n * p else range(k, n + 1)
        terms = [comb(n, j) * p**j * (1 - p) ** (n - j) for j in counts] + [0]
        assert min(1, 2 * sum(terms)) <= one_count(k, n, float(p)) == geometric_bound(*terms[:2])


def test_an_event_that_is_certain_or_impossible_allows_one_count():
    assert [one_count(k, 2, p) for p in (0.0, 1.0) for k in range(3)] == [1, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("n", [40, 100, 101, 2000])
def test_the_resolution_is_the_least_gap_that_rejects_about_one_half_and_hoeffdings_allowance(n):
    gap = next(n - 2 * b for b in range(n // 2, -1, -1) if two_counts(n - b, b, n) <= 1e-9)
    assert resolution(n, 1e-9) == pytest.approx(min(1, (gap + 2 - n % 2) / n + sqrt(log(20) / n)))


@given(st.integers(1, 120), st.sampled_from([0.0, 2**-30, 0.125, 0.5, 0.75, 1.0]), st.sampled_from([0.3, 0.05, 1e-6]))
def test_one_count_rejects_a_true_probability_at_most_as_often_as_its_level(n, p, level):
    q = Fraction(p)
    assert sum(comb(n, k) * q**k * (1 - q) ** (n - k) for k in range(n + 1) if one_count(k, n, p) <= level) <= level


def test_one_count_rejects_on_both_sides():
    assert max(one_count(400, 1000, 0.5), one_count(600, 1000, 0.5), one_count(1, 1000, 0.0)) < 1e-9


@pytest.mark.parametrize("p", [1e-4, 0.02, 0.5, 0.97])
def test_a_band_misses_at_most_as_often_as_its_level(p):
    counts = np.arange(2001)
    low, high = band(counts, 2000, 0.01)
    assert binom.pmf(counts, 2000, p)[(p < low) | (p > high)].sum() <= 0.01
    assert (high - low).max() <= 2.001 * sqrt(log(200) / 4000)


@pytest.mark.parametrize("p", [0.0, 0.1, 0.35, 0.42, 0.5, 0.7])
def test_a_difference_of_the_resolution_is_found_95_times_in_100(p):
    n, level, rng = 2000, 1e-11, np.random.default_rng(0)
    draws = zip(rng.binomial(n, p, 300), rng.binomial(n, p + resolution(n, level), 300))
    assert sum(two_counts(a, b, n) <= level for a, b in draws) >= 285


def test_the_chosen_event_may_lie_between_adjacent_cuts_and_a_half_line_is_the_rarer_one():
    cuts = np.arange(3.0)
    assert most_different(cuts, np.array([30, 70, 85]), np.array([50, 50, 75]), 100)[:4] == (0, 1, 40, 0)
    assert most_different(cuts[:1], np.array([90]), np.array([60]), 100)[:4] == (0, np.inf, 10, 40)


@given(st.integers(0, 10**6), st.booleans())
def test_the_chosen_event_has_the_counts_that_it_claims(seed, atoms):
    rng = np.random.default_rng(seed)
    samples = rng.normal([[0], [0.3], [0], [0.3]], size=(4, 200))
    *pilot, a, b = samples.round() if atoms else samples
    cuts = cuts_of(*pilot)
    event = most_different(cuts, counts_below(a, cuts), counts_below(b, cuts), 200)
    assert [((event.low <= s) & (s < event.high)).sum() for s in (a, b)] == [event.found, event.expected]
    assert number_of_events(cuts) == comb(len(cuts) + 1, 2)
