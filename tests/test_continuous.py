"""The couplers on batches of continuous states, against laws that are known or are sampled by plain code."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import chains
from chains import Flow, InputError, StepError
from chains.draws.batch import Batch, same

N = 10_000
COVARIANCE = [[2, 0.9], [0.9, 1]]


def batch(state, n=N):
    return np.repeat(np.array([state], float), n, axis=0)


def run(flow, starts, steps=1):
    r, xs = Batch(1, N), tuple(map(batch, starts))
    m = flow.memory(r)
    for _ in range(steps):
        m, xs = flow.move(r, m, xs)
    return xs


def alike(a, b):
    a, b = a.reshape(N, -1), b.reshape(N, -1)
    return all(stats.ks_2samp(u, v, method="asymp").pvalue > 1e-5 for u, v in [*zip(a.T, b.T), (a.sum(1), b.sum(1))])


def near(hits, p):
    return abs(np.mean(hits) - p) < 5 * np.sqrt(p * (1 - p) / N)


def plain_langevin(x, rng):
    z = x / 2 + rng.standard_normal(x.shape)
    ratio = (x * x - z * z + (z - x / 2) ** 2 - (x - z / 2) ** 2) / 2 - z**4 / 4 + x**4 / 4
    return np.where(np.log(rng.random(N)) < ratio, z, x)


def plain_metropolis(x, rng):
    z = x + 0.7 * rng.standard_normal(x.shape)
    return np.where((np.log(rng.random(N)) < (x * x - z * z).sum(1) / 2)[:, None], z, x)


def plain_gibbs(x, rng):
    first = rng.normal(0.8 * x[:, 1], 0.6)
    return np.stack([first, rng.normal(0.8 * first, 0.6)], axis=1)


gibbs = chains.gibbs([lambda x: stats.norm(0.8 * x[:, 1], 0.6), lambda x: stats.norm(0.8 * x[:, 0], 0.6)])
line, plane = stats.t(5), stats.multivariate_normal([0, 0], 2)
KERNELS = {  # the kernel, its step written out, three starts, and a law
    "autoregression": (chains.autoregression("1/2", 2), lambda x, rng: rng.normal(x / 2, 2), (0, 3, -1), line),
    "correlated": (
        chains.autoregression(0.5, covariance=COVARIANCE),
        lambda x, rng: x / 2 + rng.multivariate_normal([0, 0], COVARIANCE, N),
        ((0, 0), (2, -1), (1, 1)),
        plane,
    ),
    "circle": (
        chains.circle_walk(stats.expon(0, 2)),
        lambda x, rng: np.angle(np.exp(1j * (x + rng.exponential(2, N)))),
        (3, -2, 0),
        stats.uniform(0, 2 * np.pi),
    ),
    "von Mises": (
        chains.circle_walk(stats.vonmises(2, 1)),
        lambda x, rng: rng.vonmises(x + 1, 2),
        (3, -2, 0),
        stats.uniform(-np.pi, 2 * np.pi),
    ),
    "Langevin": (
        chains.metropolis(log_density=lambda x: -x * x / 2 - x**4 / 4, proposal=chains.autoregression(lambda x: x / 2)),
        plain_langevin,
        (0, 1.5, -1),
        line,
    ),
    "Metropolis": (chains.metropolis(stats.norm(), scale=0.7), plain_metropolis, ((0, 0), (1, 0), (0, 1)), plane),
    "Gibbs": (gibbs, plain_gibbs, ((0, 0), (2, 1), (0, -1)), plane),
    "conditional": (
        chains.kernel(lambda x: stats.gamma(1 + x)),
        lambda x, rng: rng.gamma(1 + x),
        (0, 1, 2),
        stats.expon(),
    ),
}
COUPLERS = {
    "independence": lambda kernel, law: chains.independence(kernel, law, k=2),
    "autocatalytic": lambda kernel, law: chains.catalytic(kernel, start=law, k=2),
    "composed": lambda kernel, law: chains.independence(chains.catalytic(kernel, law), law),
    "funnelweb": lambda kernel, law: chains.funnelweb(kernel, 2, root=law, reverse=kernel),
    "stepwise": lambda kernel, law: chains.funnelweb(kernel, 2, root=law, reverse=kernel, stepwise=True),
    "rejection": lambda kernel, law: chains.rejection(kernel),
    "reflection": lambda kernel, law: chains.reflection(kernel),
}
GAUSSIAN = ("autoregression", "correlated", "Langevin", "Metropolis")


@pytest.mark.parametrize(
    ("name", "coupler"), [(k, c) for k in KERNELS for c in COUPLERS if c != "reflection" or k in GAUSSIAN]
)
def test_marginals_and_meeting(name, coupler):
    kernel, step, starts, law = KERNELS[name]
    flow, rng = COUPLERS[coupler](kernel, law), np.random.default_rng(2)
    *ys, twin = run(flow, (*starts, starts[1]), 2 // flow.unit)
    for x, y in zip(starts, ys):
        assert alike(y, step(step(batch(x), rng), rng))
    assert same(ys[0], ys[1]).mean() > 0.02
    assert twin.tobytes() == ys[1].tobytes()
    close = np.isclose(ys[0], ys[1], rtol=0, atol=1e-12).reshape(N, -1).all(axis=1)
    assert (close == same(ys[0], ys[1])).all()


def test_the_same_step_for_all():
    kernel, step, starts, law = KERNELS["von Mises"]
    flow = kernel.couplings["same_step"]
    x, y = run(flow, starts[:2])
    assert np.allclose(np.cos(x - y), np.cos(5))
    x, y = run(chains.independence(flow, law), starts[:2])
    assert alike(y, step(batch(starts[1]), np.random.default_rng(0))) and same(x, y).any()


def test_several_gaussian_steps_at_a_time():
    flow = KERNELS["correlated"][0].couplings["same_step"].power(3)
    x, y = run(flow, ((0, 0), (8, 8)))
    assert np.allclose(y - x, 1) and flow.unit == 3
    assert alike(y, flow.kernel.sample(Batch(4, N), batch((8, 8))))
    assert alike(y, run(chains.independence(flow, plane), ((0, 0), (8, 8)))[1])


def test_a_log_density_may_overwrite_its_argument():
    def overwriting(x):
        x -= 1
        return -x * x

    flows = [chains.reflection(chains.metropolis(log_density=f)) for f in (overwriting, lambda x: -(x - 1) * (x - 1))]
    assert np.array_equal(*(run(flow, (0, 1)) for flow in flows))


def test_a_log_density_may_return_a_scratch_array():
    scratch, x, y = np.empty(5), np.zeros(5), np.arange(1.0, 6)
    kernel = chains.metropolis(log_density=lambda x: np.multiply(x, -x / 2, out=scratch))
    assert np.allclose(kernel.log_density(x, y), stats.norm.logpdf(y) - y * y / 2)


def test_a_rejection_loop_may_be_slow_but_not_endless():
    assert Batch(0, N).until(lambda r: r.uniform(), lambda u: u < 1 / 300).max() < 1 / 300
    unnormalised = chains.kernel(sample=lambda x, rng: rng.normal(x), log_density=lambda x, y: -50 * x)
    with pytest.raises(StepError, match="does not accept"):
        run(chains.rejection(unnormalised), (0, 1))


def test_the_comparison_of_samples_can_fail():
    assert not alike(run(Flow.independent(chains.autoregression(0.5, 1.2)), [0])[0], Batch(5, N).normal())


@pytest.mark.parametrize("coupler", [chains.reflection, chains.rejection])
@pytest.mark.parametrize("y", [0.001, 3, [1] * 10])
def test_gaussians_meet_as_often_as_they_can(coupler, y):
    moved = run(coupler(chains.autoregression(1, 2)), (np.zeros_like(y), y))
    assert near(same(*moved), 2 * stats.norm.cdf(-np.linalg.norm(y) / 4))


def test_copies_that_do_not_meet_are_mirror_images():
    x, y = run(chains.reflection(chains.autoregression(1)), ((-1, 5), (1, 5)))
    apart = ~same(x, y)
    assert np.allclose(x[apart] * [-1, 1], y[apart])


def test_densities():
    x, y = Batch(0, 5).normal(2), Batch(1, 5).normal(2)
    expected = stats.multivariate_normal([0, 0], COVARIANCE).logpdf(y - x / 2)
    assert np.allclose(KERNELS["correlated"][0].log_density(x, y), expected)
    assert np.allclose(chains.autoregression(0.5, [1, 3]).log_density(x, y), stats.norm(x / 2, [1, 3]).logpdf(y).sum(1))
    angles = np.linspace(-np.pi, np.pi, N)
    for step in 1, 5, stats.norm(1, 4), stats.vonmises(0.5, 2):
        walk = chains.circle_walk(step)
        density = np.exp(walk.log_density(batch(2), angles))
        assert np.trapezoid(density, angles) == pytest.approx(1, abs=1e-3)
        assert np.allclose(density, np.exp(walk.reversed().log_density(angles, batch(2))))


def test_a_metropolis_density_is_0_outside_the_support_and_its_defaults_are_the_documented_ones():
    kernel = chains.metropolis(stats.expon())
    x, y = np.array([1.0, 1, -1]), np.array([2.0, -1, -2])
    assert np.allclose(kernel.log_density(x, y), [stats.norm.logpdf(1) - 1, -np.inf, -np.inf])
    assert alike(kernel.stationary().sample(Batch(0, N), None), np.random.default_rng(1).exponential(size=N))
    assert np.allclose(np.exp(chains.circle_walk().log_density(np.zeros(2), np.array([0.9, 1.1]))), [0.5, 0])


def test_powers_and_reversals_of_an_autoregression():
    twice = chains.autoregression(lambda x: x / 2).power(2).sample(Batch(0, N), batch(8))
    assert alike(twice, 2 + 1.25**0.5 * Batch(1, N).normal())
    x, y = np.zeros(1), np.ones(1)
    assert np.allclose(chains.autoregression(0.5).power(2).log_density(x, y), stats.norm(0, 1.25**0.5).logpdf(1))
    assert walk.reversed() is walk


def test_a_law_takes_the_shape_of_the_states():
    single = stats.multivariate_normal([0], 2)
    for law, state in (single, [0]), (single, 0), (line, [0, 0]), (chains.autoregression(0), 0):
        assert run(chains.independence(walk, law), (state, state))[0].shape == batch(state).shape
    column = chains.metropolis(log_density=lambda x: -x * x)
    assert run(chains.reflection(column), ([0], [1]))[0].shape == (N, 1)


def test_a_minorisation_may_be_tight_but_may_not_fail_in_any_replicate():
    assert same(*run(chains.gamma(chains.autoregression(0), None, 1, stats.norm()), (0, 1))).all()
    with pytest.raises(InputError, match=r"fails at the state 0.0: its density at -?[12]\."):
        run(chains.gamma(walk, None, 0.5, stats.uniform(-2, 4)), (0, 0))


def test_the_default_catalysts_are_stationary():
    (places,) = chains.catalytic(chains.autoregression(0.6, 2, dimension=2)).memory(Batch(0, N))
    assert alike(places, 2.5 * Batch(1, N).normal(2))


def test_gamma_and_multigamma():
    kernel = chains.autoregression(0.5)
    halves = [
        (lambda x: (x >= 0) & (x < 2), 0.25, stats.uniform(-0.5, 2)),
        (lambda x: x < 0, 0.2, stats.uniform(-1, 1)),
    ]
    starts = 0, 1.9, -1, -0.5, 5
    for flow in chains.gamma(kernel, *halves[0]), chains.multigamma(kernel, halves):
        ys = run(flow, starts)
        assert all(alike(y, x / 2 + Batch(2, N).normal()) for x, y in zip(starts, ys))
        assert same(ys[0], ys[1]).any() and not same(ys[0], ys[2]).any() and not same(ys[0], ys[4]).any()
    assert same(ys[2], ys[3]).any()
    with pytest.raises(InputError, match=r"fails at the state 9\.0"):
        run(chains.gamma(kernel, None, *halves[0][1:]), (0, 9))
    with pytest.raises(InputError, match="disjoint"):
        run(chains.multigamma(kernel, [halves[0]] * 2), (0, 1))


@pytest.mark.parametrize("coupler", [chains.rejection, lambda kernel: chains.independence(kernel, stats.poisson(2))])
def test_the_atom_of_a_metropolis_kernel_on_the_integers(coupler):
    kernel = chains.metropolis(stats.poisson(1), stats.poisson(2))
    for x, y in zip((0, 1), run(coupler(kernel), (0, 1))):
        assert alike(y, kernel.sample(Batch(3, N), batch(x)))


def test_metropolis_through_a_flow_of_proposals():
    flow = chains.metropolis(stats.norm(), chains.catalytic(chains.autoregression(1, 0.7), start=(0, 0)))
    x, y = run(flow, ((0, 0), (1, 0)))
    assert alike(y, plain_metropolis(batch((1, 0)), np.random.default_rng(0))) and same(x, y).any()


def test_paths_on_the_circle_coalesce():
    starts = np.linspace(-3, 3, 50)
    paths = chains.trajectories(chains.independence(chains.circle_walk(), k=5), starts, 100, seed=1)
    counts = [len(set(places)) for places in paths]
    assert paths.shape == (101, 50) and (paths[0] == starts).all()
    assert counts == sorted(counts, reverse=True) and counts[-1] == 1
    assert (np.cos(np.diff(paths, axis=0)) >= np.cos(1)).all()


@given(st.data(), st.sampled_from([(6,), (6, 1), (6, 3), (6, 2, 2)]))
def test_where_keeps_every_bit(data, shape):
    a, b, condition = data.draw(arrays(float, shape)), data.draw(arrays(float, shape)), data.draw(arrays(bool, 6))
    expected = np.array([a[i] if condition[i] else b[i] for i in range(6)])
    assert Batch(0, 6).where(condition, a, b).tobytes() == expected.tobytes()
    single, whole = Batch(0, 6).where(condition, (a, np.ones(shape, np.int8)), (b, np.zeros(shape)))
    assert single.tobytes() == expected.tobytes() and (condition == whole.T).all()


def test_the_draws_of_a_batch():
    r = Batch(0, N)
    assert near(r.bernoulli("1/3"), 1 / 3) and near(r.choice([0, 1, 1]), 2 / 3)
    assert near(r.choice([0, 1], [3, 1]), 1 / 4) and near(r.choice({0: "1/5", 1: "4/5"}), 4 / 5)
    assert near(r.until(lambda r: r.uniform(), lambda u: u < 0.5) < 0.1, 1 / 5)
    xs = [r.choice([0.0, 1.0]) for _ in range(4)]
    ys = r.each(lambda x: r.uniform(), xs)
    assert all(((xs[i] == xs[j]) == (ys[i] == ys[j])).all() for i in range(4) for j in range(i))
    with pytest.raises(StepError, match="does not accept"):
        r.until(lambda r: r.uniform(), lambda u: u < 0)


walk = chains.autoregression(1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: chains.autoregression(1, -1), "positive standard deviation"),
        (lambda: chains.autoregression(1, COVARIANCE), "covariance="),
        (lambda: chains.autoregression(1, covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: chains.autoregression(1, 0), "positive standard deviation"),
        (lambda: chains.autoregression(1, covariance=[[2, 0], [1, 2]]), "symmetric"),
        (lambda: chains.autoregression(1, [1, 2], dimension=3), "dimension is 3"),
        (lambda: chains.kernel(stats.norm, sample=np.add), "either"),
        (lambda: chains.metropolis(stats.norm(), log_density=np.abs), "not both"),
        (lambda: chains.gamma(walk, None, 1.5, line), "at most 1"),
        (lambda: chains.circle_walk(-1), "positive number"),
        (lambda: chains.circle_walk(stats.cauchy()), "tails"),
        (lambda: chains.independence(walk), "Give a proposal"),
        (lambda: chains.independence(walk, stats.norm), "frozen"),
        (lambda: chains.catalytic(walk), "give the catalysts' start"),
        (lambda: chains.gamma(walk), "must be given"),
        (lambda: chains.reflection(gibbs), "needs a chains.autoregression"),
        (lambda: run(chains.independence(walk, plane), (0, 1)), "shapes"),
        (lambda: run(chains.catalytic(chains.autoregression(0.5)), ((0, 0), (1, 1))), "dimension"),
        (lambda: run(Flow.independent(gibbs), (0, 1)), "2 coordinates"),
        (lambda: run(chains.rejection(chains.kernel(sample=lambda x, rng: x)), (0, 1)), "no known density"),
        (lambda: run(chains.reflection(chains.metropolis(log_density=np.sum)), (0, 1)), "one number for each"),
        (lambda: run(chains.reflection(chains.metropolis(log_density=lambda x: x * np.nan)), (0, 1)), "NaN"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(InputError, match=message):
        build()
