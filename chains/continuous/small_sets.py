"""A minorisation on a continuous space. It cannot be checked everywhere, so it is checked wherever it is used."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chains.continuous.base import Continuous, as_distribution, reals
from chains.continuous.densities import Log
from chains.errors import InputError
from chains.linalg.arrays import Array


class SmallSet:
    def __init__(self, kernel: Continuous, inside: Any, epsilon: Any, mu: Any) -> None:
        if epsilon is None or mu is None or not (inside is None or callable(inside)):
            raise InputError(
                "on a continuous space a small set is a predicate, such as lambda x: abs(x) < 1, "
                "and its epsilon and mu must be given."
            )
        size = reals(epsilon, "epsilon")
        if size.ndim or not 0 < size <= 1:
            raise InputError(f"epsilon must be above 0 and at most 1, not {epsilon}.")
        self.kernel, self._inside, self._log_epsilon = kernel, inside, np.log(size)
        self.mu = as_distribution(mu, "mu")
        self.others: list[SmallSet] = []  # from which it must be disjoint

    def holds(self, x: Array) -> Array:
        inside = np.ones(len(x), bool) if self._inside is None else np.asarray(self._inside(x.copy()), bool)
        if inside.shape != x.shape[:1]:
            raise InputError(f"a small set must say True or False once for each state; got the shape {inside.shape}.")
        return inside

    def sample(self, r: Any, xs: Sequence[Array]) -> Array:
        """A draw from mu, at which the minorisation is checked for each of the particles."""
        z = self.mu.sample(r, xs[0])
        for x in xs:
            if ((self.weight(x, z).log > -np.inf) & np.isnan(self.kernel.weight(x, z).log)).any():
                raise InputError("mu has an atom where the kernel has one of unknown mass, so it cannot be used.")
        return z

    def weight(self, x: Array, y: Array) -> Log:
        """epsilon mu(y) if x is in the set, and otherwise 0."""
        inside = self.holds(x)
        for other in self.others:
            if (both := inside & other.holds(x)).any():
                raise InputError(f"the small sets must be disjoint, but {x[both.argmax()]} is in two.")
        floor, p = (
            np.where(inside, self._log_epsilon + self.mu.log_density(x, y), -np.inf),
            self.kernel.log_density(x, y),
        )
        if (broken := floor > p + 1e-9).any():
            i = broken.argmax()
            raise InputError(
                f"the minorisation fails at the state {x[i]}: its density at {y[i]} is {np.exp(p[i]):.6g}, "
                f"less than epsilon mu = {np.exp(floor[i]):.6g}."
            )
        return Log(floor)
