"""How alpha is shared, and the numbers that a verdict reports.

The counts do not depend on alpha. So a check that makes k tests must turn at alpha = k p, for the least p-value p.
"""

from functools import partial
from itertools import pairwise
from math import comb, inf, log

import numpy as np
import pytest
from scipy.special import rel_entr

import chains
import verify
from verify.sampled import paths
from verify.sampled.rounding import near_misses
from verify.sampled.tails import one_count, resolution, two_counts
from verify.sampled.trials import _check_alike

fixed = {"seed": 1, "vectorized": True}


def turns_at(check, alpha):
    return check(alpha=0.999 * alpha).status == "consistent" and check(alpha=1.001 * alpha).status == "rejected"


def coin(x, rng, p=0.5):
    return 1.0 * (rng.random(len(x)) < p)


def meeting(x, y, rng):
    """Meets with probability x."""
    return x, np.where(rng.random(len(x)) < x, x, y)


def near_miss(x, y, rng):
    z = rng.normal(size=len(x))
    return z, np.where(x == y, z, np.nextafter(z, inf))


@pytest.mark.parametrize("others", [0, 2])
def test_marginals_shares_alpha_among_pairs_sides_statistics_and_events(others, monkeypatch):
    def coupled(x, y, rng):
        return coin(x, rng), coin(y, rng, np.where(y == 9, 0.7, 0.5))

    cuts, choose = [], paths.most_different
    monkeypatch.setattr(paths, "most_different", lambda c, *rest, n: cuts.append(len(c)) or choose(c, *rest, n))
    check = partial(verify.sampled_marginals, coupled, coin, [(0.0, 9.0)] + [(0.0, 1.0)] * others, 1000, **fixed)
    verdict = check(alpha=0.01)
    witness, statistics = verdict.witness, len(cuts) // 2
    p = two_counts(round(1000 * witness.found), round(1000 * witness.expected), 1000)
    tests = (1 + others) * 2 * statistics * comb(cuts[-1] + 1, 2)
    assert witness.statistic == "state" and abs(witness.found - witness.expected) == pytest.approx(0.2, abs=0.06)
    assert turns_at(check, tests * p) and verdict.resolution == resolution(1000, 0.01 / tests)
    assert [curve.points[-1][1] for curve in verdict.exhibits[0].curves] == [1, 1] and verdict.near_misses == 0


@pytest.mark.parametrize("others", [0, 2])
def test_overlap_shares_alpha_among_pairs(others):
    check = partial(verify.sampled_overlap, meeting, None, [(0.6, 2)] + [(0.5, 2)] * others, 1000, overlap=0.5, **fixed)
    verdict = check(alpha=0.01)
    assert turns_at(check, (1 + others) * one_count(round(1000 * verdict.found[0]), 1000, 0.5))
    assert verdict.resolution == resolution(1000, 0.01 / (1 + others)) and verdict.near_misses == 0


def test_the_witness_is_the_clearest_plain_statistic():
    def kernel(x, rng, shift=0):
        return rng.normal(shift, size=x.shape)

    coupled = lambda x, y, rng: (kernel(x, rng, [0.3, -0.3, 0, 1]), kernel(y, rng))  # noqa: E731
    verdict = verify.sampled_marginals(coupled, kernel, [([0.0] * 4, [1.0, 1, 0, 0])], 4000, **fixed)
    assert verdict.witness.statistic == "state[3]"


@pytest.mark.parametrize(("chance", "holds"), [(0.3, True), (0.7, False)])
def test_an_overlap_that_need_not_be_maximal_is_tested_from_above(chance, holds):
    assert (
        bool(verify.sampled_overlap(meeting, None, [(chance, 2)], 1000, overlap=0.5, maximal=False, **fixed)) == holds
    )


def test_samplers_are_scalar_unless_they_are_said_to_be_vectorised():
    def coupled(x, y, rng):
        return float(x), float(y)

    assert verify.sampled_overlap(coupled, None, [(0, 1)], 100, overlap=0)
    assert verify.sampled_paths(coupled, lambda x, rng: float(x), [(0, 1)], samples=100)


def test_overlap_needs_enough_samples_to_reject():
    check = partial(verify.sampled_overlap, meeting, None, [(0.5, 2)] * 2, 10, overlap=0.5, **fixed)
    assert check(alpha=4.01 / comb(20, 10))
    with pytest.raises(chains.InputError, match="too few"):
        check(alpha=3.99 / comb(20, 10))


@pytest.mark.parametrize("states", [1, 3])
def test_sticky_shares_alpha_among_states(states):
    check = partial(verify.sampled_sticky, near_miss, [0.0] * states, 20, steps=1, **fixed)
    assert turns_at(check, states * 2 * (2 / 3) ** 20) and check(alpha=0.5).witness.found == 1
    passed = check(alpha=1e-9)
    assert 1 - passed.resolution == pytest.approx(0.05 ** (1 / 20)) and passed.near_misses == 0


def test_near_misses_must_be_over_twice_the_close_calls_and_beyond_chance():
    p = one_count(90, 100, 2 / 3)
    assert near_misses([90, 10], 1.001 * p) == 90 and near_misses([90, 10], 0.999 * p) == 0
    assert [near_misses(tally) for tally in ([7000, 3000], [6000, 4000], [11, 0], [10, 0])] == [7000, 0, 11, 0]


def test_the_guard_on_shared_draws_shares_its_level_among_events_and_pairs_of_batches():
    counts, level = np.array([[50, 20, 7], [51, 70, 7], *[[49, 40, 7]] * 4]), 3 * 15 * two_counts(70, 20, 100)
    _check_alike(counts, 100, "coupled", 0.999 * level)
    with pytest.raises(chains.StepError, match="not independent"):
        _check_alike(counts, 100, "coupled", 1.001 * level)


def test_a_draw_that_few_batches_share_turns_a_rejection_into_an_error():
    def coupled(x, y, rng):
        return meeting(x, y, rng) if len(x) < 1000 or rng.random() < 0.9 else (x, y)

    for seed in range(5):  # the first trial, of four batches, misses it more often than not
        with pytest.raises(chains.StepError, match="not independent"):
            verify.sampled_overlap(coupled, None, [(0.5, 2)], 2000, seed=seed, vectorized=True, overlap=0.9)


def test_the_band_shares_alpha_among_the_times_and_the_two_ends():
    T = verify.sampled_meeting_times(meeting, lambda x, rng: x / 4, 0.8, 1, 1000, 0.01, max_steps=4, **fixed)
    for t in (2, T.horizon):
        for end in T.band(t):
            divergence = rel_entr(T.tail(t), end) + rel_entr(1 - T.tail(t), 1 - end)
            assert 1 + 1e-7 < 1000 * divergence / log(2 * 5 / 0.01) < 1 + 1e-5


def test_the_error_of_the_lagged_bound_is_the_standard_error_of_its_terms():
    run = partial(verify.sampled_meeting_times, meeting, lambda x, rng: x / 2, 0.8, 2, **fixed)
    T = run(samples=50)
    assert T.tv_error(3) == pytest.approx(np.maximum(0, np.ceil((T.times - 5) / 2)).std(ddof=1) / 50**0.5)
    assert run(samples=1).tv_error(0) == inf


def test_each_cohort_of_the_pool_has_its_own_clock(monkeypatch):
    def coupled(x, y, rng):
        return np.maximum(x - 1, 0), 0 * y

    monkeypatch.setattr("verify.sampled.meeting._POOL", 256)
    T = verify.sampled_meeting_times(coupled, None, lambda rng, n: rng.integers(0, 9, n), 0, 8000, max_steps=5, **fixed)
    assert set(T.times) == {0, 1, 2, 3, 4, 5, inf} and T.band(5)[0] < 24 / 81 < T.band(5)[1]


@pytest.mark.parametrize("memory", [False, True])
def test_every_run_is_counted_and_watched_in_a_small_pool_and_memories_do_not_mix(memory, monkeypatch):
    def coupled(x, y, rng):
        return x, np.where(y == 0, np.where(rng.random(len(x)) < 0.8, np.nextafter(x, 9), y), x)

    def timed(x, y, m, rng):
        assert m.shape == x.shape and len(set(m)) == 1
        return *coupled(x, y, rng), m + 1

    monkeypatch.setattr("verify.sampled.meeting._POOL", 128)
    options = {"start": (1.0, 0.0), "samples": 40_000, "memory": 0 if memory else None}
    T = verify.sampled_meeting_times(timed if memory else coupled, **options, **fixed)
    assert T.near_misses == 40_000 // 64 and all(T.band(t + 1)[0] <= 0.2**t <= T.band(t + 1)[1] for t in range(9))


def test_a_run_that_parts_is_counted_once_at_its_first_parting():
    def coupled(x, y, rng):
        return x, coin(x, rng)

    verdict = verify.sampled_sticky(coupled, [0.0], 4000, **fixed)
    curve = verdict.exhibits[0].curves[0].points
    assert [t for t, _ in curve] == [1, 2, 3, 4, 5, 6] and all(a[1] < b[1] for a, b in pairwise(curve))
    assert [parted for _, parted in curve[:3]] == pytest.approx([1 / 2, 3 / 4, 7 / 8], abs=0.03)
    assert verdict.witness.found == curve[-1][1] < 1 and verdict.near_misses == 0


def test_the_overlap_is_the_given_one_or_else_that_of_the_density_or_of_the_chain():
    def kernel(x, rng):
        return x + rng.random(len(x))

    def uniform(x, z):
        return np.where((x <= z) & (z < x + 1), 0, -inf)

    check = partial(verify.sampled_overlap, meeting, kernel, [(0.25, 1.0)], 2000, log_density=uniform, **fixed)
    assert check().expected == pytest.approx([0.25], abs=0.03) and "1 - TV" in check().reason
    assert check(overlap=lambda x, y: np.array([0.5])).expected == [0.5]
    with pytest.raises(chains.InputError, match="density is 0"):
        check(log_density=lambda x, z: uniform(x + 0.1, z))
    verdict = verify.sampled_overlap(chains.doeblin(chains.cycle(5, "1/4")), None, [(0, 1), (0, 2)], 200, seed=1)
    assert verdict.expected == [0.5, 0.25] and verdict.covers.startswith("one step")


def test_near_misses_from_any_pair_are_reported():
    for check in (partial(verify.sampled_overlap, overlap=lambda x, y: int(x == y)), verify.sampled_marginals):
        verdict = check(near_miss, lambda x, rng: rng.normal(size=len(x)), [(0.0, 1.0), (0.0, 0.0)], 100, **fixed)
        assert verdict and verdict.near_misses == 100


def test_the_default_sizes_are_those_of_the_manual():
    def together(x, y, rng):
        return x, y

    assert verify.sampled_sticky(together, [0.0], **fixed).covers.startswith("3 steps from the state 0, with 50,000 ")
    covers = verify.sampled_paths(together, lambda x, rng: x, [(0.0, 1.0)], **fixed).covers
    assert covers.startswith("4 steps from the pair (0, 1), with 250,000 ")


@pytest.mark.parametrize("states", [0.0, "ab", {"x": 0}, []])
def test_sticky_needs_a_list_of_states(states):
    with pytest.raises(chains.InputError, match="list of states"):
        verify.sampled_sticky(meeting, states)
