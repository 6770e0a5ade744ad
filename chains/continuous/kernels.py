"""The Gaussian autoregression, and the walk on the circle."""

from collections.abc import Callable
from math import ceil, log, pi, tau
from typing import Any

import numpy as np
lazy from scipy.stats import uniform

from chains.continuous.base import Continuous, as_distribution, reals
from chains.core.flow import Flow
from chains.core.numbers import whole
from chains.errors import InputError
from chains.linalg.arrays import Array


class Gaussian(Continuous):
    """The next state is mean(x) + factor Z. The factor is a number, a diagonal, or a lower triangular matrix."""

    def __init__(self, rho: Any, factor: Array, dimension: int | None) -> None:
        self.rho, self.factor, self.dimension = rho, factor, dimension
        self.symmetric, self.ignores_start = rho == 1, rho == 0
        self._inverse = np.linalg.inv(factor) if factor.ndim == 2 else 1 / factor
        self.name = "Gaussian autoregression" + ("" if callable(rho) else f"({rho:g})")

    def mean(self, x: Array) -> Array:
        if self.dimension and x.shape[1:] != (self.dimension,):
            raise InputError(f"a state of this kernel has {self.dimension} coordinates; got the shape {x.shape[1:]}.")
        if not callable(self.rho):
            return x if self.symmetric else self.rho * x
        if (mean := np.array(self.rho(x.copy()))).shape != x.shape:
            raise InputError(f"the mean was given states of the shape {x.shape}, but returned {mean.shape}.")
        return mean

    def colour(self, z: Array) -> Array:
        return _times(self.factor, z)

    def whiten(self, step: Array) -> Array:
        return _times(self._inverse, step)

    def sample(self, r: Any, x: Any) -> Array:
        if x is None:
            return self.colour(r.normal(self.dimension) if self.dimension else r.normal())
        mean, y = self.mean(x), self.colour(r.normal(*x.shape[1:]))
        y += mean
        return y

    def log_density(self, x: Array, y: Array) -> Array:
        if x.shape != y.shape:
            raise InputError(
                f"states of the shapes {x.shape[1:]} and {y.shape[1:]} are mixed in one flow. Give the proposal or "
                "the catalysts' start as many coordinates as the states, or give autoregression its dimension."
            )
        z = self.whiten(y - self.mean(x))
        scales = np.diagonal(self.factor) if self.factor.ndim == 2 else np.broadcast_to(self.factor, y.shape[1:])
        return -0.5 * dot(z, z) - (np.log(scales).sum() + scales.size * log(tau) / 2)

    @property
    def couplings(self) -> dict[str, Flow]:
        def move(r: Any, m: None, xs: tuple[Array, ...]) -> tuple[None, tuple[Array, ...]]:
            step = self.colour(r.normal(*xs[0].shape[1:]))
            return m, tuple(self.mean(x) + step for x in xs)

        return {"same_step": Flow(self, move, name="same_step")}

    def power(self, n: int) -> Continuous:
        if callable(self.rho) or whole(n, "n", 1) == 1:
            return super().power(n)
        spread = np.linalg.norm(self.rho ** np.arange(n))
        kernel = Gaussian(self.rho**n, np.asarray(self.factor * spread), self.dimension)
        kernel.name, kernel.unit = super().power(n).name, self.unit * n
        return kernel

    def stationary(self) -> Continuous:
        if callable(self.rho) or abs(self.rho) >= 1:
            return super().stationary()
        return Gaussian(0.0, np.asarray(self.factor / np.sqrt(1 - self.rho**2)), self.dimension)

    def reversed(self) -> Continuous:
        return super().reversed() if callable(self.rho) or abs(self.rho) > 1 else self


def autoregression(rho: Any, sigma: Any = None, *, covariance: Any = None, dimension: int | None = None) -> Gaussian:
    """The kernel that moves from x to rho x + sigma Z, for a standard normal Z. With rho = 1 it is a random walk.

    `rho` is a number, or a function that gives the next means of a batch, such as a Langevin step. `sigma` is the
    standard deviation, by default 1, or one for each coordinate; or give the `covariance` matrix. It moves states of
    any dimension, unless these or `dimension` fix one.
    """
    if not callable(rho):
        if (rho := reals(rho, "rho")).ndim:
            raise InputError("rho is one number. For a matrix A, give the function lambda x: x @ A.T.")
        rho = float(rho)
    if covariance is None:
        factor = reals(1 if sigma is None else sigma, "sigma")
        if factor.ndim > 1 or not factor.size or (factor <= 0).any():
            raise InputError("sigma is a positive standard deviation, or a list of them. A matrix is a covariance=.")
    else:
        matrix = reals(covariance, "the covariance")
        square = matrix.ndim == 2 and matrix.shape == matrix.T.shape and matrix.size
        if sigma is not None or not square or abs(matrix - matrix.T).max() > 1e-9 * abs(matrix).max():
            raise InputError("the covariance is a symmetric matrix, given in place of sigma.")
        try:
            factor = np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise InputError("the covariance must be positive definite.") from None
    if dimension is not None:
        dimension = whole(dimension, "dimension", 1)
        if factor.ndim and len(factor) != dimension:
            raise InputError(f"the dimension is {dimension}, but the noise has {len(factor)} coordinates.")
    return Gaussian(rho, factor, len(factor) if factor.ndim else dimension)


def dot(a: Array, b: Array) -> Array:
    """The inner product of two states, in each replicate."""
    return a * b if a.ndim == 1 else np.einsum("ij,ij->i", a.reshape(len(a), -1), b.reshape(len(b), -1))


def _times(factor: Array, z: Array) -> Array:
    if factor.ndim == 2:
        return z @ factor.T
    return z if not factor.ndim and factor == 1 else z * factor


class _Circle(Continuous):
    """The step is `sign` times a draw from `step`, all but 2e-15 of which lies between `low` and `high`."""

    name = "circle walk"

    def __init__(self, step: Any, sign: int = 1) -> None:
        self._step, self._sign = step, sign
        self._low, self._high = step.ppf(1e-15), step.isf(1e-15)
        if np.ndim(self._low) or not hasattr(step, "pdf") or not self._high - self._low < 200 * tau:
            raise InputError("the step must be one angle, with a density, and tails that end within 200 turns.")

    def _rotation(self, r: Any) -> Callable[[Array], Array]:
        step = self._sign * self._step.rvs(size=r.n, random_state=r.rng)

        def rotate(x: Array) -> Array:
            if x.ndim != 1:
                raise InputError(f"a state on the circle is one angle; got the shape {x.shape[1:]}.")
            return (x + step + pi) % tau - pi

        return rotate

    def sample(self, r: Any, x: Array) -> Array:
        return self._rotation(r)(x)

    @property
    def couplings(self) -> dict[str, Flow]:
        return {"same_step": Flow.from_map(self, self._rotation, "same_step")}

    def log_density(self, x: Array, y: Array) -> Array:
        turns = tau * np.arange(ceil((self._high - self._low) / tau))[:, None]
        steps = self._low + (self._sign * (y - x) - self._low) % tau + turns
        logs = np.where((steps <= self._high) & (abs(y) <= pi), self._step.logpdf(steps), -np.inf)
        return np.logaddexp.reduce(logs, axis=0)

    def uniform(self) -> Continuous:
        return as_distribution(_uniform(pi), "the uniform law")

    stationary = uniform

    def reversed(self) -> Continuous:
        return _Circle(self._step, -self._sign)


def circle_walk(step: Any = 1) -> Continuous:
    """The walk on angles from -pi to pi. `step` is a frozen SciPy distribution, or a number a: uniform on (-a, a)."""
    if not hasattr(step, "ppf"):
        if (reach := reals(step, "the step")).ndim or reach <= 0:
            raise InputError(f"the step is a positive number, or a frozen SciPy distribution; got {step!r:.60}.")
        step = _uniform(float(reach))
    as_distribution(step, "the step")
    return _Circle(step)


def _uniform(reach: float) -> Any:
    return uniform(-reach, 2 * reach)
