"""A job for every public function, as an expression in its size n; and a job that passes each limit."""

import random
from fractions import Fraction

import chains
import verify
from benchmarks import inputs

# Each is timed at this n, and at ten times it. Where the states are exponential in a size, n counts the states.
JOBS = {
    "Chain.from_matrix(floats(n), normalize=True)": 30,
    "Chain.from_graph(graph(f'grid:30x{n}')).stationary()": 30,
    "ring(n).stationary()": 300,
    "queue(n).lazy().power(2).lump(lambda x: x).reversed().to_scipy()": 100,
    "ring(n).after(30, 0)": 1000,
    "ring(100).simulate(0, n)": 30_000,
    "write(ring(n), 'ring.tra'), read('ring.tra')": 5000,
    "write(maximal(P := ring(n)), 'pairs.csv'), read_coupling(P, 'pairs.csv')": 10,
    "total_variation(law(n, 0), law(n, 1))": 10_000,
    "separating_event(law(n, 0), law(n, 1))": 10_000,
    "couples(maximal(law(n, 0), law(n, 1)), law(n, 0), law(n, 1))": 40,
    "dominates(Law.uniform(range(1, n + 1)), Law.uniform(range(n)))": 2000,
    "equal(law(n, 0), law(n, 0))": 10_000,
    "at_most((parameter('p') * (1 - parameter('p'))) ** n, Fraction(1, 4**n))": 30,
    "irreducible(P := ring(n)), aperiodic(P)": 5000,
    "reversible(queue(n))": 1000,
    "mixing_time(ring(n))": 700,
    "mixing_time(queue(n))": 100,
    "mixing_time(Chain.from_matrix(floats(n), normalize=True))": 30,
    "mixing_time(walk(graph(f'cycle:{n}'), stay='1/3'))": 300,
    "mixing_time(top_to_random(n)), mixing_time(random_to_top(n)), mixing_time(riffle(n))": 30,
    "mixing_time(hypercube(n))": 40,
    "mixing_time(matchings(graph(f'path:{log(n, 1.618):.0f}')))": 400,
    "mixing_time(hard_core(graph(f'path:{log(n, 1.618):.0f}')))": 400,
    "mixing_time(ising(graph(f'cycle:{log(n, 2):.0f}')))": 800,
    "mixing_time(colourings(graph(f'cycle:{log(n, 3):.0f}'), 4))": 2000,
    "mixing_time(adjacent_transpositions(7 + (n > 5040)))": 5040,
    "mixing_time(metropolis(law(n, 0), cycle(n)))": 80,
    "mixing_time(gibbs({divmod(x, 10): p for x, p in law(n, 0).items()}))": 40,
    "distance(ring(n), 30), worst_start(ring(n), 30)": 150,
    "distance(cycle(100), n)": 10_000,
    "decays(ring(n), 3, '0.95')": 100,
    "asymptotic_variance(ring(n), lambda x: x % 3)": 100,
    "capture_bound(ring(n), 5)": 6,
    "hitting_time(ring(n), 0).mean()": 300,
    "hitting_time(queue(n), 0).quantile('1/4')": 500,
    "marginals(mirror(n))": 30,
    "marginals(Flow.inverse_cdf(queue(n)))": 100,
    "marginals(optimal(ring(n), lambda x, y: abs(x - y)))": 10,
    "marginals(independence(cycle(n)))": 3,
    "marginals(catalytic(cycle(n)))": 2,
    "marginals(funnelweb(cycle(3), 2, k=1 + n // 10))": 2,
    "marginals(gamma(queue(n), [0, 1])), marginals(multigamma(queue(n), [[0, 1], [2, 3]]))": 6,
    "marginals(splitting(P := queue(n), minorisation(P, [0, 1])))": 20,
    "sticky(mirror(n))": 5000,
    "path_law(ahead(n), (0, 1))": 200,
    "monotone(Flow.inverse_cdf(queue(n)))": 30,
    "contraction(Flow.inverse_cdf(queue(n)), edges=[(x, x + 1) for x in range(n - 1)], rate=1)": 1000,
    "meeting_time(doeblin(ring(n))).mean()": 8,
    "meeting_time(doeblin(cycle(n, parameter('p', '(0, 1/2)'))), (0, 1)).mean()": 20,
    "meeting_time(mirror(n), (0, n // 2)).mean()": 2000,
    "coalescence_time(Flow.inverse_cdf(queue(n))).quantile('1/4')": 30,
    "mixing_bound(maximal(ring(n)))": 20,
    "coupling_bound(doeblin(ring(n)), 10)": 15,
    "coupling_bound(doeblin(ring(10)), n)": 40,
    "side_by_side([doeblin(P := ring(n)), maximal(P)])": 5,
    "sweep(lambda G: irreducible(matchings(G)), graphs(6)[:n])": 15,
    "sampled_marginals(reflection(autoregression(0.5)), starts=[(0.0, 1.0)], samples=n)": 200_000,
    "sampled_paths(rejection(autoregression(0.5)), starts=[(0.0, 1.0)], samples=n)": 20_000,
    "sampled_sticky(rejection(circle_walk(normal())), [0.0], samples=n)": 20_000,
    "sampled_overlap(reflection(autoregression(0.5)), starts=[(0.0, 1.0)], samples=n)": 200_000,
    "sampled_meeting_times(rejection(kernel(normal)), start=(0.0, 1.0), samples=n, max_steps=50)": 5000,
    "trajectories(independence(autoregression(0.5), normal()), [float(x) for x in range(n)], 3, seed=0)": 300,
    "str(table(['t', math('t^2')], [(t, t * t) for t in range(n)])), figure({'t': list(range(n))})": 2000,
}

PAST_LIMITS = {
    "states": "Chain.from_step(lambda x, r: x + r.choice([0, 1]), start=0).states",
    "pairs": "marginals(mirror(1100))",
    "transitions": "meeting_time(doeblin(cycle(5000))).mean()",
    "outcomes": "Chain.from_step(lambda x, r: r.choice(range(3000)), range(3000)).stationary()",
    "draws": "riffle(52).row(tuple(range(52)))",
    "depth": "catalytic(cycle(3), k=2000)",
    "digits": "Law({0: '1e-1000000', 1: 1})",
    "parts": "Law({0: 1}).mean(lambda _: bisect(range(3000), 3000 * parameter('p')))",
    "unknowns": "ring(30_000).stationary()",
    "bits": "distance(ring(100), 10**9)",
    "operations": "mixing_time(ring(100_000))",
    "file_bytes": "open('big.csv', 'w').truncate(2 * 10**9), read('big.csv')",
    "file_states": "Path('big.tra').write_text('30000000 1\\n0 0 1\\n'), read('big.tra')",
}


def ring(n: int) -> chains.Chain:
    return chains.Chain.from_matrix(dict(enumerate(inputs.ring(n, seed=7))))


def queue(n: int) -> chains.Chain:
    return chains.Chain.from_step(lambda x, r: min(n - 1, max(0, x + r.choice([-1, 0, 1], [4, 2, 3]))), range(n))


def floats(n: int) -> list[list[float]]:
    rng = random.Random(n)
    return [[rng.random() for _ in range(n)] for _ in range(n)]


def law(n: int, seed: int) -> chains.Law:
    rng = random.Random(seed)
    return chains.Law({x: rng.randint(1, 99) for x in range(n)}, normalize=True)


def mirror(n: int) -> chains.Coupling:
    """As a user would write it, with no symmetry declared."""

    def step(x, y, r):
        w = r.choice([-1, 0, 1])
        return (x + w) % n, (y + w if x == y else y - w) % n

    return chains.Coupling.from_step(chains.cycle(n, Fraction(1, 3)), step)


def ahead(n: int) -> chains.Coupling:
    """Its memory holds the next step, so only `path_law` holds."""

    def step(x, y, w, r):
        return (x + w) % n, (y + w if x == y else y - w) % n, r.choice([-1, 0, 1])

    return chains.Coupling.from_step(chains.cycle(n, Fraction(1, 3)), step, chains.Law.uniform([-1, 0, 1]))


def normal(x=0.0):
    from scipy import stats

    return stats.norm(x / 2, 1.5)


def reported(answer: object):
    """What a claim yields for this answer: its verdicts, or else one that there is an answer."""
    verdicts = [part for part in (answer if type(answer) is tuple else [answer]) if isinstance(part, verify.Verdict)]
    return verdicts or [verify.equal(int(answer is not None), 1)]
