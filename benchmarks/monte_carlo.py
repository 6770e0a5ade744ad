"""Meeting times of reflection-coupled Metropolis pairs: a standard normal target and start, and a lag of 1.

The peer is a vectorised NumPy loop, on one core. Ours runs the library's coupler, and also the peer's own
functions. It may use other processes: their start is timed, but their memory is not counted.
"""

from functools import partial
from multiprocessing import active_children

import numpy as np
from joblib.externals.loky import get_reusable_executor

import chains
import verify
from benchmarks.harness import Row


def dot(a, b):
    return a * b if a.ndim == 1 else np.einsum("ij,ij->i", a, b)


def across(values, x):
    return values if x.ndim == 1 else values[:, None]


def scale(x):
    return 1.0 if x.ndim == 1 else x.shape[1] ** -0.5


def log_target(x):
    return -0.5 * dot(x, x)


def decided(x, proposal, log_u):
    return np.where(across(log_u < log_target(proposal) - log_target(x), x), proposal, x)


def kernel(x, rng):
    return decided(x, x + scale(x) * rng.standard_normal(x.shape), np.log(rng.random(len(x))))


def coupled(x, y, rng):
    z, gap = rng.standard_normal(x.shape), (x - y) / scale(x)
    along, square = dot(z, gap), dot(gap, gap)
    meet = np.log(rng.random(len(x))) <= -along - square / 2
    new_x = x + scale(x) * z
    mirrored = y + scale(x) * (z - across(2 * along / (square + 1e-300), x) * gap)
    log_u = np.log(rng.random(len(x)))
    return decided(x, new_x, log_u), decided(y, np.where(across(meet, x), new_x, mirrored), log_u)


def init(d, rng, n):
    return rng.standard_normal(n if d == 1 else (n, d))


def summary(times):
    return times.mean(), times.std() / len(times) ** 0.5


def by_hand(d, size, seed, clock):
    with clock:
        rng = np.random.default_rng(seed)
        x, y = kernel(init(d, rng, size), rng), init(d, rng, size)
        times, rows, t = np.zeros(size, int), np.arange(size), 1
        while len(rows):
            t += 1
            x, y = coupled(x, y, rng)
            apart = x != y if d == 1 else (x != y).any(axis=1)
            times[rows[~apart]] = t
            x, y, rows = x[apart], y[apart], rows[apart]
    return summary(times)


def ours(own_functions, d, size, seed, clock):
    with clock:
        if own_functions:
            sampler = coupled, kernel
        else:
            sampler = chains.reflection(chains.metropolis(log_density=log_target, scale=d**-0.5)), None
        result = verify.sampled_meeting_times(*sampler, partial(init, d), samples=size, seed=seed, vectorized=True)
        times = result.times
    if active_children():  # the harness would leave the workers behind
        get_reusable_executor(reuse=True).shutdown()
    return summary(times)


def agree(first, second):
    """The two means lie within five standard errors."""
    return abs(first[0] - second[0]) < 5 * np.hypot(first[1], second[1])


TITLE = "Monte Carlo"
ROWS = [
    Row(
        f"meeting-{d}d{'-own' * own}",
        f"meeting times of {{:,}} Metropolis pairs, d = {d}, "
        + ("the peer's functions" if own else "chains.reflection"),
        size=1_000_000,
        quick=2_000,
        ours=partial(ours, own, d),
        peers={"NumPy by hand": partial(by_hand, d)},
        ratio=2,
        same=agree,
    )
    for d in (1, 10)
    for own in (False, True)
]
