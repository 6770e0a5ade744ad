"""Meeting, sticking and overlap, against known answers."""

from functools import partial
from math import inf

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import chains
import verify
from benchmarks.planted import SIGMA, apart, by_rejection, coupled_metropolis, metropolis, reflected, walk

recomputed = partial(reflected, mistake="recomputed")
fast = {"seed": 1, "vectorized": True, "samples": 20_000}


def gaussian_overlap(x, y):
    return 2 * norm.cdf(-np.linalg.norm(np.subtract(x, y)) / (2 * SIGMA))


def log_density(x, z):
    return -((z - x) ** 2).sum(axis=1) / (2 * SIGMA**2)


@pytest.mark.parametrize("coupled", [reflected, by_rejection, chains.reflection(chains.autoregression(1, SIGMA))])
def test_gaussians_meet_with_the_known_probability(coupled):
    pairs = [apart(0.2), apart(1, 10), apart(4, 2), apart(0)]
    assert verify.sampled_overlap(coupled, starts=pairs, overlap=gaussian_overlap, **fast)
    verdict = verify.sampled_overlap(coupled, walk, pairs, log_density=log_density, **fast)
    assert verdict and verdict.expected == pytest.approx([gaussian_overlap(*pair) for pair in pairs], abs=0.02)


def test_meeting_too_seldom_is_not_maximal_and_too_often_is_no_coupling():
    check = partial(verify.sampled_overlap, starts=[apart(1)], kernel=walk, log_density=log_density, **fast)
    assert check(partial(reflected, mistake="variance")).reason.startswith("not maximal")
    assert check(partial(reflected, mistake="variance"), maximal=False)
    assert check(partial(by_rejection, mistake="inverted"), maximal=False).reason.startswith("not a coupling")


def test_a_given_overlap_is_not_called_the_maximal_one():
    for chance in (0, 0.9, lambda x, y: gaussian_overlap(x - y, 0)):
        verdict = verify.sampled_overlap(reflected, starts=[([0.0], [1.0])], overlap=chance, **fast)
        assert bool(verdict) == callable(chance) and "given overlap" in verdict.reason and "TV" not in verdict.reason


def test_chains_and_kernels_know_their_own_overlap():
    P, K = chains.cycle(5, "1/3"), chains.metropolis(norm())
    assert verify.sampled_overlap(chains.maximal(P), starts=[(0, 1), (0, 2)], samples=1000, seed=1)
    assert verify.sampled_overlap(chains.rejection(K), starts=[(0, 1), (1, 1)], **fast)
    assert not verify.sampled_overlap(chains.Flow.independent(K), starts=[(0, 1)], **fast)


def test_sticky():
    assert verify.sampled_sticky(coupled_metropolis, apart(1, 3), **fast).status == "consistent"
    assert verify.sampled_sticky(chains.maximal(chains.cycle(4, "1/3")), range(4), samples=50, seed=1)

    def two_uniforms(x, y, rng):
        return metropolis(x, rng), metropolis(y, rng)

    verdict = verify.sampled_sticky(two_uniforms, [[0.0]], **fast)
    assert verdict.status == "rejected" and verdict.witness.next[0] != verdict.witness.next[1] and verdict.exhibits


def test_copies_that_differ_in_the_last_bit_are_reported_by_every_check():
    verdict = verify.sampled_sticky(recomputed, [[0.3]], **fast)
    assert not verdict and "rounding" in verdict.reason
    for run in (
        lambda f: verify.sampled_marginals(f, walk, [apart(1, 2)], **fast),
        lambda f: verify.sampled_overlap(f, starts=[apart(1, 2)], overlap=gaussian_overlap, **fast),
        lambda f: verify.sampled_meeting_times(f, start=apart(1, 2), max_steps=20, **fast),
    ):
        assert run(recomputed).near_misses and "rounding" in str(run(recomputed))
        assert not run(reflected).near_misses


def test_copies_that_part_by_rounding():
    def coupled(x, y, rng):
        z = rng.normal()
        return 0.1 * (x + z), 0.1 * y + 0.1 * z

    assert "only by rounding" in verify.sampled_sticky(coupled, [0.7], samples=100, seed=1).reason


@pytest.mark.parametrize("draw", [lambda g, n: g.gamma(0.01, size=n), lambda g, n: g.beta(0.002, 0.002, n)])
def test_draws_that_pile_up_at_an_edge_are_not_near_misses(draw):
    def doeblin(x, y, rng):
        z = draw(rng, len(x))
        return z, np.where(x == y, z, draw(rng, len(x)))

    assert verify.sampled_sticky(doeblin, [0.5], **fast)


@pytest.mark.parametrize(("shift", "dtype"), [(0, np.float32), (1e5, np.float64)])
def test_near_misses_show_in_single_precision_and_far_from_the_origin(shift, dtype):
    def coupled(x, y, rng):
        new, meet = x + rng.standard_normal(x.shape, dtype), rng.random((len(x), 1)) < 0.5
        return new, np.where(x == y, new, np.where(meet, y + (3 * new - 3 * y) / 3, y))

    assert verify.sampled_sticky(coupled, [np.full(3, shift, dtype)], **fast).near_misses


@pytest.mark.parametrize(("dtype", "rate"), [(np.float32, 10), (np.float32, 1000), (np.float64, 10), (np.float64, 1e7)])
def test_copies_that_contract_or_come_close_by_chance_are_not_near_misses(dtype, rate):
    def contracting(x, y, rng):
        z = rng.standard_normal(x.shape, dtype)
        return x / rate + z, y / rate + z

    assert verify.sampled_sticky(contracting, [dtype(1)], steps=20, **fast)


@pytest.mark.parametrize("build", [chains.doeblin, chains.maximal, partial(chains.funnelweb, n=2), chains.catalytic])
def test_on_a_finite_chain_the_band_covers_the_exact_tail(build):
    C = build(chains.cycle(4, "1/3"))
    T, exact = verify.sampled_meeting_times(C, start=(0, 2), samples=1500, seed=1), verify.meeting_time(C, (0, 2))
    for t in range(30):
        low, high = T.band(t)
        assert low <= exact.tail(t) <= high < low + 0.2 and T.tail(t) == (T.times > t).mean()
    assert T.unit == C.unit and T.mean() == pytest.approx(T.times.mean())


def test_a_memory_that_changes_shape_with_time():
    flow = chains.Flow.independent(chains.autoregression(0.5))
    whole, stepwise = (
        verify.sampled_meeting_times(chains.funnelweb(flow, 3, stepwise=s), start=(0, 1), samples=100_000, seed=1)
        for s in (False, True)
    )
    assert whole.unit == 3 and whole.tail(2) == pytest.approx(stepwise.tail(6), abs=0.01)


def countdown(x, y, rng):
    return np.maximum(x - 1, 0), np.maximum(y - 1, 0)


@pytest.mark.parametrize("lag", [0, 1, 3])
def test_the_pool_gives_the_times_of_a_plain_loop(lag):
    def init(rng, n):
        return rng.integers(0, 12, n)

    def down(x, rng):
        return np.maximum(x - 1, 0)

    T = verify.sampled_meeting_times(countdown, down, init, lag, 400_000, seed=1, vectorized=True, max_steps=9)
    starts = [(max(x - lag, 0), y) for x in range(12) for y in range(12)]
    steps = np.array([0 if x == y else max(x, y) for x, y in starts])
    assert len(T.times) == 400_000 and T.censored == np.isinf(T.times).sum() and T.horizon == 9 + lag
    for t in range(T.horizon + 1):
        assert T.band(t)[0] <= (steps + lag > t).mean() <= T.band(t)[1]


@pytest.mark.parametrize("lag", [1, 4])
def test_the_lagged_bound_is_its_formula_and_lies_above_the_true_distance(lag):
    T = verify.sampled_meeting_times(chains.reflection(chains.autoregression(0.8, 0.6)), init=5, lag=lag, seed=1)
    grid = np.linspace(-8, 12, 20_001)
    for t in range(1, 20):
        law = norm(5 * 0.8**t, (1 - 0.64**t) ** 0.5)
        assert abs(law.pdf(grid) - norm.pdf(grid)).sum() / 2000 <= T.tv_bound(t) + 4 * T.tv_error(t)
        assert T.tv_bound(t) == pytest.approx(np.maximum(0, np.ceil((T.times - lag - t) / lag)).mean())
    assert T.tv_bound(19) < 0.06 and "bound on the distance" in [curve.name for curve in T.figure().curves]


@pytest.mark.parametrize("lag", [1, 2, 5])
def test_the_lagged_bound_of_a_finite_chain_is_the_exact_sum_of_tails(lag):
    P = np.array([[0.7, 0.3, 0], [0.1, 0.6, 0.3], [0.2, 0, 0.8]])

    def step(x, rng):
        return (rng.random((len(x), 1)) > P.cumsum(axis=1)[x, :2]).sum(axis=1)

    T = verify.sampled_meeting_times(lambda x, y, g: (step(x, g), step(y, g)), step, 0, lag, **fast)
    unmet, tails = np.outer(np.linalg.matrix_power(P, lag)[0], [1, 0, 0]), [1] * lag
    for _ in range(300):
        np.fill_diagonal(unmet, 0)
        tails.append(unmet.sum())
        unmet = P.T @ unmet @ P
    for t in range(12):
        assert abs(T.tv_bound(t) - sum(tails[t + lag :: lag])) < 4 * T.tv_error(t)


def test_two_different_chains_have_no_lagged_bound():
    P, Q = chains.cycle(2, "1/200"), chains.cycle(2, "1/4")
    C = chains.Coupling.from_step((P, Q), lambda x, y, r: (r.choice(P.row(x)), r.choice(Q.row(y))))
    with pytest.raises(chains.InputError, match="two different chains"):
        verify.sampled_meeting_times(C, init=0)


@pytest.mark.parametrize("init", [0, lambda rng, n: np.zeros(n, int)])
def test_a_whole_start_does_not_truncate_a_real_chain(init):
    def step(x, rng):
        x[:] = rng.random(len(x))
        return x

    T = verify.sampled_meeting_times(lambda x, y, g: (step(x, g), step(y, g)), step, init, max_steps=3, **fast)
    assert T.censored == T.samples


@pytest.mark.parametrize("init", [multivariate_normal([0, 0]), norm([0, 1]), lambda rng: [rng.normal(), 0.0]])
def test_scipy_drops_no_axis_when_one_pair_is_left(init):
    target = multivariate_normal([0, 0])

    def coupled(x, y, rng):
        z, meet = target.rvs(len(x), rng), rng.random(len(x)) < 0.1
        y[meet] = z[meet]
        return z, y

    run = partial(verify.sampled_meeting_times, init=init, samples=65, seed=1, vectorized=True)
    flow = chains.reflection(chains.metropolis(log_density=target.logpdf))
    assert not run(coupled, lambda x, rng: x / 2 + target.rvs(len(x), rng)).censored and not run(flow).censored
    assert chains.trajectories(flow, [[0, 0], [1, 1]], 2, seed=1).shape == (3, 2, 2)


def test_no_bound_leaves_out_censored_runs():
    T = verify.sampled_meeting_times(reflected, walk, [0.0], max_steps=5, **fast)
    assert 0 < T.censored < 20_000 and f"{T.censored:,} of the runs" in repr(T)
    assert T.mean() == T.tv_bound(0) == T.tv_bound(1000) == T.tv_error(3) == inf
    assert T.tail(6) == T.censored / 20_000 and T.band(1000)[0] == 0 and T.band(1000)[1] > T.tail(6)
    assert "bound on the distance" not in [curve.name for curve in T.figure().curves]
    with pytest.raises(chains.Undecided, match="max_steps"):
        T.tail(7)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    "init", [norm(), lambda rng: rng.normal(), lambda rng, n: rng.normal(size=n), lambda n, rng: rng.normal(size=n), 0]
)
def test_each_form_of_init(init, vectorized):
    def coin(x, rng):
        return rng.integers(2, size=np.shape(x))

    def coupled(x, y, rng):
        return coin(x, rng), coin(y, rng)

    T = verify.sampled_meeting_times(coupled, coin, init, samples=300, seed=1, vectorized=vectorized)
    assert T.band(3)[0] < (1 / 8 if init == 0 else 1 / 4) < T.band(3)[1] < 0.5


def test_times_are_in_random_order_however_many_values_they_take():
    T = verify.sampled_meeting_times(countdown, None, lambda rng, n: rng.integers(0, 400, n), 0, max_steps=350, **fast)
    assert all(T.tail(t) == (T.times > t).mean() for t in range(351)) and len(set(T.times)) > 300
    ranks = T.times.clip(0, 400)
    assert abs(np.corrcoef(ranks[1:], ranks[:-1])[0, 1]) < 0.03 > abs(np.corrcoef(ranks, range(20_000))[0, 1])


def test_a_law_as_init():
    T = verify.sampled_meeting_times(countdown, None, chains.Law({3: "1/4", 1: "3/4"}), 0, **fast)
    assert T.band(0)[0] < 3 / 8 < T.band(0)[1] and set(T.times) == {0, 3}


def test_a_lag_and_a_pair_do_not_mix():
    with pytest.raises(chains.InputError, match="one law"):
        verify.sampled_meeting_times(reflected, walk, start=apart(1), lag=1, **fast)
    with pytest.raises(chains.InputError, match="lagged"):
        verify.sampled_meeting_times(reflected, start=apart(1), max_steps=1, **fast).tv_bound(0)
    with pytest.raises(chains.InputError, match="either init"):
        verify.sampled_meeting_times(reflected, walk, **fast)


def test_a_parting_that_few_chunks_see_is_reported():
    def rarely_parts(x, y, rng):
        new = x + rng.standard_normal(len(x))
        return new, new + (rng.random(len(x)) < 2e-5)

    verdict = verify.sampled_sticky(rarely_parts, [0.0], samples=200_000, steps=1, seed=1, vectorized=True)
    assert verdict.status == "rejected" and 0 < verdict.witness.found < 1e-4
