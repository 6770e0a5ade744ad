"""The vectorised meaning of `r`: n independent outcomes at once. Every value has a leading axis of n replicates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from chains.core.law import Law, as_law
from chains.core.numbers import probability
from chains.core.states import listed
from chains.errors import StepError
from chains.linalg.arrays import Array
from chains.work import limits


class Batch:
    """The `r` of a flow on a continuous space. Beside the usual draws it has `normal`, `exponential` and `rng`."""

    exact = False

    def __init__(self, rng: Any, n: int) -> None:
        self.rng, self.n = np.random.default_rng(rng), n

    def uniform(self) -> Array:
        return self.rng.random(self.n)

    def exponential(self) -> Array:
        """Minus the logarithms of uniforms, which are quicker to draw than to take."""
        return self.rng.standard_exponential(self.n)

    def normal(self, *shape: int) -> Array:
        """Standard normals, of this shape for each replicate."""
        return self.rng.standard_normal((self.n, *shape))

    def bernoulli(self, p: Any) -> Array:
        return self.uniform() < (p if isinstance(p, np.ndarray) else float(probability(p, "the p of r.bernoulli")))

    def choice(self, items: Any, weights: Iterable[Any] | None = None) -> Array:
        if weights is not None:
            return np.asarray(list(items))[self.choice(Law(dict(enumerate(weights)), normalize=True))]
        if not isinstance(items, Mapping):
            return self.rng.choice(np.asarray(list(listed(items))), self.n)
        law = as_law(items)
        return self.rng.choice(np.asarray(list(law)), self.n, p=[float(p) for p in law.values()])

    def where(self, condition: Any, a: Any, b: Any) -> Any:
        """For each replicate, the whole of `a` or the whole of `b`."""
        if isinstance(a, tuple):
            return tuple(self.where(condition, *sides) for sides in zip(a, b, strict=True))
        condition, a, b = np.asarray(condition, bool), np.asarray(a), np.asarray(b)
        if a.ndim and b.ndim and a.shape != b.shape:
            raise StepError(f"states of the shapes {a.shape[1:]} and {b.shape[1:]} are mixed in one flow.")
        if not (a.dtype == b.dtype == float and condition.shape == a.shape[:1] == b.shape[:1] == (self.n,)):
            return np.where(across(condition, a if a.ndim else b), a, b)
        if a.ndim == 1:  # np.where branches, which is several times slower when the condition is random
            bits = a.view(np.int64) ^ b.view(np.int64)
            bits *= condition
            bits ^= b.view(np.int64)
            return bits.view(float)
        rows, chosen = np.flatnonzero(condition), b.copy()
        chosen[rows] = a.take(rows, axis=0)
        return chosen

    def fold(self, stages: Iterable[Callable[[Any, Any], Any]], value: Any) -> Any:
        for stage in stages:
            value = stage(self, value)
        return value

    def each(self, function: Callable[[Array], Array], xs: Sequence[Array]) -> tuple[Array, ...]:
        """`function` at each of `xs`. In a replicate where two are equal, so are their images."""
        images, stack = [function(x) for x in xs], np.array(xs)
        for j in range(1, len(xs)):
            equal = (stack[:j] == stack[j]).reshape(j, self.n, -1).all(axis=2)
            for i in np.unique(equal.argmax(axis=0)[equal.any(axis=0)]):
                images[j] = self.where(equal[i], images[i], images[j])
        return tuple(images)

    def until(self, draw: Callable[[Any], Any], accept: Callable[[Any], Any]) -> Any:
        value, tries, most, accepted = draw(self), 1, limits.draws // max(self.n, 10) + 1000, 0
        while not np.all(done := accept(value)):
            if (now := int(np.sum(done))) > accepted:  # the last of n replicates takes about log n times the mean
                accepted, most = now, max(most, 20 * tries)
            if (tries := tries + 1) > most:
                raise _never()
            value = self.where(done, value, draw(self))
        return value

    def retry(self, needed: Array, attempt: Callable[..., Any], given: Sequence[Array], otherwise: Array) -> Array:
        """`until`, at the cost of only the replicates that need it: `attempt(r, *given)` is (value, accepted)."""
        result, pending, tries, in_vain = otherwise.copy(), np.flatnonzero(needed), 1, 0
        while size := len(pending):
            rows = np.repeat(pending, tries)
            values, accepted = attempt(Batch(self.rng, len(rows)), *(array[rows] for array in given))
            accepted = accepted.reshape(size, tries)
            done = accepted.any(axis=1)
            result[pending[done]] = values[(np.arange(size) * tries + accepted.argmax(axis=1))[done]]
            pending, in_vain = pending[~done], 0 if done.any() else in_vain + len(rows)
            tries = max(1, min(2 * tries, 2**16 // max(1, len(pending))))
            if in_vain * size > 100 * limits.draws:  # acceptance is about as rare as the need for it
                raise _never()
        return result


def across(values: Any, states: Any) -> Any:
    """One number for each replicate, shaped so that it broadcasts across the coordinates of `states`."""
    return np.reshape(values, np.shape(values) + (1,) * (np.ndim(states) - np.ndim(values)))


def same(x: Any, y: Any) -> Any:
    """Whether two states are equal; for batches, in each replicate."""
    equal = x == y
    return equal.reshape(len(equal), -1).all(axis=1) if np.ndim(equal) > 1 else equal


def _never() -> StepError:
    return StepError("a rejection loop does not accept, in more tries than chains.limits.draws allows.")
