"""What continuous kernels share. States come in batches: an array of shape (n,), or (n, d) in d dimensions."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

from chains.continuous.densities import Log, checked_logs, frozen_logs
from chains.core.derived import repeated
from chains.core.numbers import whole
from chains.core.rationals import rational
from chains.errors import InputError
from chains.linalg.arrays import Array


class Continuous:
    """A kernel on a continuous space: `sample(r, x)` draws from it, and `log_density(x, y)` is its log density."""

    name = "kernel"
    unit = 1  # steps of the original kernel in one step of this one
    symmetric = False  # known by construction: p(x, y) = p(y, x)
    ignores_start = False  # it is a law

    def sample(self, r: Any, x: Any) -> Array:
        raise NotImplementedError

    def log_density(self, x: Array, y: Array) -> Array:
        raise InputError(f"{self.name} has no known density, which this coupler needs.")

    def density(self, x: Array, y: Array) -> Log:
        return Log(self.log_density(x, y))

    def weight(self, x: Array, y: Array) -> Log:
        """`density`, as the couplers use it."""
        return self.density(x, y)

    def power(self, n: int) -> Continuous:
        """The kernel that takes n steps at a time."""
        return self if whole(n, "n", 1) == 1 else _Power(self, n)

    def stationary(self) -> Continuous:
        if self.ignores_start:
            return self
        raise InputError(f"{self.name} has no known stationary law to draw from.")

    def reversed(self) -> Continuous:
        raise InputError(f"{self.name} has no known time reversal.")

    def uniform(self) -> Continuous:
        raise InputError("this space has no uniform law. Give a proposal, such as scipy.stats.norm(0, 2).")

    def __repr__(self) -> str:
        return f"<{self.name}>"


class _Power(Continuous):
    def __init__(self, base: Continuous, n: int) -> None:
        self.base, self.n, self.unit, self.name = base, n, base.unit * n, repeated(base.name, n)

    def sample(self, r: Any, x: Array) -> Array:
        return r.fold(repeat(self.base.sample, self.n), x)


class Point(Continuous):
    """The law of a fixed state."""

    def __init__(self, state: Any) -> None:
        self.state = reals(state, "a state")

    def sample(self, r: Any, x: Any) -> Array:
        return np.repeat(self.state[None], r.n, axis=0)


class Distribution(Continuous):
    """A frozen SciPy distribution. One of a single variable is used for each coordinate, independently."""

    ignores_start = True

    def __init__(self, frozen: Any) -> None:
        self.frozen, self.name = frozen, getattr(getattr(frozen, "dist", None), "name", "distribution")

    def sample(self, r: Any, x: Any) -> Array:
        if not hasattr(self.frozen, "ppf"):
            values = self.frozen.rvs(size=max(r.n, 2), random_state=r.rng)[: r.n]  # SciPy drops an axis of length 1
            return values[:, None] if values.ndim == 1 and np.ndim(x) == 2 else values
        parameters = (*self.frozen.args, *self.frozen.kwds.values()) if hasattr(self.frozen, "kwds") else ()
        shape = np.broadcast_shapes(*map(np.shape, parameters))
        return self.frozen.rvs(size=(r.n, *(shape or np.shape(x)[1:])), random_state=r.rng)

    def log_density(self, x: Any, y: Array) -> Array:
        return frozen_logs(self.frozen, y)


class _Conditional(Continuous):
    def __init__(self, law: Callable[[Array], Any], site: bool) -> None:
        self.law, self.site = law, site

    def _at(self, x: Array) -> Any:
        if not hasattr(frozen := self.law(x.copy()), "ppf"):
            raise InputError(
                "a conditional law must be a frozen SciPy distribution of one variable, with a parameter for each "
                f"replicate, such as scipy.stats.norm(x / 2, 1); got {frozen!r:.60}."
            )
        return frozen

    def sample(self, r: Any, x: Array) -> Array:
        return self._at(x).rvs(size=r.n if self.site else x.shape, random_state=r.rng)

    def log_density(self, x: Array, y: Array) -> Array:
        return frozen_logs(self._at(x), y)


class _Own(Continuous):
    def __init__(self, sample: Callable[..., Any], log_density: Callable[..., Any] | None) -> None:
        self._sample, self._log_density = sample, log_density

    def sample(self, r: Any, x: Array) -> Array:
        y = np.array(self._sample(x.copy(), r.rng))
        if y.shape != x.shape:
            raise InputError(f"sample(x, rng) was given states of the shape {x.shape}, but returned {y.shape}.")
        return y

    def log_density(self, x: Array, y: Array) -> Array:
        if not self._log_density:
            return super().log_density(x, y)
        return checked_logs(self._log_density(x.copy(), y.copy()), y)


def kernel(law: Any = None, *, sample: Any = None, log_density: Any = None) -> Continuous:
    """A continuous kernel of your own, whose functions work on batches of states.

    Give `law(x)`, which returns a frozen SciPy distribution such as `scipy.stats.norm(x / 2, 1)`; or
    `sample(x, rng)` and, for the couplers that need it, `log_density(x, y)`.
    """
    if law is None and callable(sample):
        return _Own(sample, log_density)
    if law is None or sample is not None or log_density is not None:
        raise InputError("chains.kernel takes either a function law(x), or sample= and perhaps log_density=.")
    return as_kernel(law, "law")


def as_kernel(value: Any, name: str, site: bool = False) -> Continuous:
    """A kernel, from one, from a frozen distribution, or from a function of x. A `site` draws one coordinate."""
    if isinstance(value, Continuous):
        return value
    if callable(value) and not hasattr(value, "rvs"):
        return _Conditional(value, site)
    return _Conditional(lambda x: value, site) if site else as_distribution(value, name)


def as_distribution(value: Any, name: str) -> Continuous:
    if isinstance(value, Continuous) and value.ignores_start:
        return value
    if not hasattr(value, "rvs") or callable(value):
        raise InputError(
            f"{name} must be a frozen SciPy distribution, such as scipy.stats.norm(0, 2); got {value!r:.60}."
        )
    return Distribution(value)


def reals(value: Any, name: str) -> Array:
    """Finite floats, from numbers as users write them."""
    try:
        array = np.asarray(float(rational(value)) if isinstance(value, str) else value, dtype=float)
    except TypeError, ValueError:
        array = np.asarray(np.nan)
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be a finite number, or an array of them; got {value!r:.60}.")
    return array
