"""Metropolis-Hastings and the Gibbs sweep in R^d. Users build them with `chains.metropolis` and `chains.gibbs`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chains.continuous.base import Continuous, as_distribution, as_kernel
from chains.continuous.densities import Log, checked_logs
from chains.continuous.kernels import autoregression
from chains.draws.batch import same
from chains.errors import InputError
from chains.families.samplers import Hastings, Sweep
from chains.linalg.arrays import Array


class Metropolis(Continuous):
    name = "metropolis"

    def __init__(self, target: Any, log_density: Any, proposal: Any, scale: Any) -> None:
        if log_density is not None and (target is not None or not callable(log_density)):
            raise InputError("give either a target distribution or a function log_density(x), and not both.")
        if proposal is not None and scale is not None:
            raise InputError("scale belongs to the default proposal. Give a proposal or a scale, and not both.")
        self._target = None if target is None else as_distribution(target, "the target")
        if proposal is None:
            proposal = autoregression(1, scale)
        self.proposal = as_kernel(proposal, "the proposal")

        def pi(x: Array) -> Log:
            return self._target.density(x, x) if self._target else Log(checked_logs(log_density(x.copy()), x))

        self.rule = Hastings(pi, self.proposal, lambda r: Log(-r.exponential()), self.proposal.symmetric)

    def sample(self, r: Any, x: Array) -> Array:
        return self.rule.step(x, r)

    def log_density(self, x: Array, y: Array) -> Array:
        """The density in (9) of Breyer and Roberts (2000), which is infinite at the atom y = x."""
        return self._logs(x, y, np.inf)

    def weight(self, x: Array, y: Array) -> Log:
        """The atom's mass is unknown. As NaN it fails every comparison, so no coupler moves mass into it or out."""
        return Log(self._logs(x, y, np.nan))

    def _logs(self, x: Array, y: Array, atom: float) -> Array:
        there, back = self.rule.flux(x, y).log, self.rule.flux(y, x).log
        with np.errstate(invalid="ignore"):
            accepted = np.where(back == -np.inf, -np.inf, np.minimum(back - there, 0))
        return np.where(same(x, y), atom, self.proposal.log_density(x, y) + accepted)

    def stationary(self) -> Continuous:
        return self._target or super().stationary()

    def reversed(self) -> Continuous:
        return self

    def uniform(self) -> Continuous:
        return self.proposal.uniform()


class Gibbs(Continuous):
    name = "gibbs"

    def __init__(self, conditionals: Sequence[Any], sites: list[int]) -> None:
        self._conditionals, self._sites = conditionals, sites
        self._sweep = Sweep([(i, as_kernel(conditionals[i], "a conditional", site=True)) for i in sites])

    def sample(self, r: Any, x: Array) -> Array:
        if np.shape(x)[1:] != (d := len(self._conditionals),):
            raise InputError(f"a state of this Gibbs sampler has {d} coordinates; got the shape {np.shape(x)[1:]}.")
        return self._sweep.step(x, r)

    def log_density(self, x: Array, y: Array) -> Array:
        if len(self._sites) < len(self._conditionals):
            raise InputError("only a sweep of all the coordinates has a density, which this coupler needs.")
        return self._sweep.weight(x, y).log

    def reversed(self) -> Continuous:
        return Gibbs(self._conditionals, self._sites[::-1])
