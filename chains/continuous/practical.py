"""The two maximal couplings of coupled MCMC. Of many particles, each is coupled with the first."""

from typing import Any

import numpy as np

from chains.continuous.kernels import Gaussian, dot
from chains.continuous.samplers import Metropolis
from chains.core.flow import Flow
from chains.core.states import State
from chains.couplers.inputs import a_flow
from chains.couplers.proposals import Places
from chains.draws.batch import Batch, across, same
from chains.errors import InputError


def rejection(kernel: Any) -> Flow:
    """The maximal coupling by rejection, of a kernel with a density or of a finite chain.

    The first copy moves from x to z. The second joins it with probability p(y, z) / p(x, z); or else it draws
    until a draw falls where its own density is above that of the first.
    """
    if isinstance(kernel, Flow):
        raise InputError("chains.rejection takes a kernel or a chain. That of a flow is its .kernel.")
    p = a_flow(kernel).kernel

    def attempt(r: Any, x: State, y: State) -> tuple[State, Any]:
        z = p.sample(r, y)
        return z, (r.uniform() * p.weight(y, z) < p.weight(x, z)) ^ True

    def move(r: Any, m: State, xs: Places) -> tuple[State, Places]:
        x, z = xs[0], p.sample(r, xs[0])
        level = r.uniform() * p.weight(x, z)

        def follow(y: State) -> State:
            joins = same(x, y) | (level < p.weight(y, z))
            if isinstance(r, Batch):
                return r.retry(~joins, attempt, (x, y), z)
            return z if joins else r.until(lambda r: attempt(r, x, y), lambda tried: tried[1])[0]

        return m, (z, *r.each(follow, xs[1:]))

    return Flow(p, move, name="rejection")


def reflection(kernel: Any) -> Any:
    """The reflection-maximal coupling of a Gaussian kernel: if the copies do not meet, their noises mirror each other.

    For a Metropolis kernel it couples the Gaussian proposals, and one uniform decides on both.
    """
    if isinstance(kernel, Metropolis) and isinstance(kernel.proposal, Gaussian):
        return kernel.rule.through(kernel, reflection(kernel.proposal))
    if not isinstance(kernel, Gaussian):
        raise InputError(
            f"reflection needs a chains.autoregression, or Metropolis proposals by one; got {kernel!r:.60}."
        )

    def move(r: Any, m: State, xs: Places) -> tuple[State, Places]:
        # With d the whitened gap between the means, the second copy's noise is z + d if they meet, and else z less
        # twice its part along d. So it lands at first - c gap, and c = 0 makes the copies equal to the last bit.
        mean, z = kernel.mean(xs[0]), r.normal(*xs[0].shape[1:])
        first, level = mean + kernel.colour(z), r.exponential()

        def follow(y: State) -> State:
            gap = np.subtract(mean, kernel.mean(y), dtype=float)
            d = kernel.whiten(gap)
            half, c = dot(d, d), dot(d, z)
            half *= 0.5
            c += half  # minus the logarithm of phi(z + d) / phi(z)
            c *= c > level
            half += 1e-300
            c /= half
            gap *= across(c, gap)
            return np.subtract(first, gap, out=gap)

        return m, (first, *map(follow, xs[1:]))

    return Flow(kernel, move, name="reflection")
