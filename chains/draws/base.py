"""What a step function may ask of `r`. Subclasses say how one branching is resolved."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import lru_cache, partial
from typing import Any

import numpy as np
from flint import fmpq

from chains.core.law import Law, Weights, checked
from chains.core.numbers import ONE, ZERO, Number, probability
from chains.core.rationals import note
from chains.core.states import State, listed, plain
from chains.draws.uniform import Uniform, no_residue
from chains.errors import InputError, StepError
from chains.work import limits

type Options = Sequence[tuple[Any, Number]]  # values, with their positive probabilities
type Stage = Callable[[Any, Any], Any]  # stage(r, value) -> value


class Draws(ABC):
    """The `r` of a step function."""

    exact = False  # whether every outcome is visited
    splits = 0  # how many comparisons of a uniform have branched
    _uniforms = 0  # how many have been made
    _fence = 0  # those made before this many may not be split

    @abstractmethod
    def branch(self, key: Any, options: Callable[[Any], Options]) -> Any:
        """One of the values of `options(key)`. Equal keys must give equal options."""

    @abstractmethod
    def until(self, draw: Callable[[Any], Any], accept: Callable[[Any], bool]) -> Any:
        """A rejection loop: `draw(r)`, given that `accept(value)` holds."""

    @abstractmethod
    def fold(self, stages: Iterable[Stage], value: Any) -> Any:
        """Pass a hashable value through `stage(r, value)`, for each stage in turn."""

    def choice(self, items: Any, weights: Iterable[Any] | None = None) -> Any:
        """One of a sequence, in which repeats count and weights need not sum to 1; or a draw from a law."""
        kind = type(items)
        if kind is not list and kind is not tuple and kind is not range:
            if kind is Law or (isinstance(items, Mapping) and not _of_a_graph(items)):
                return self._from_law(items, weights)
            items = _sequence(items, weights is not None)
        if weights is None:
            item = items[self.branch(len(items), _equal_chances)]
        elif type(weights) is not list and isinstance(weights, Mapping | Set | str):
            raise StepError("the weights of r.choice are a list, in the order of the items. Or draw from a law.")
        else:
            item = items[self.branch((len(items), *weights), _weighted)]
        return item if type(item) is int else plain(item)

    def _from_law(self, law: Mapping[State, Any], weights: object) -> State:
        if weights is not None:
            raise StepError("the step gives weights to a law, which has its own.")
        if isinstance(law, Law):
            if law.notes:
                note(law.notes)
            return self.pick(law.weights())
        return plain(list(law)[self.branch(tuple(law.values()), lambda _: _positions(law))])

    def pick(self, weights: Weights) -> State:
        """A draw from a law in its inner form."""
        return self.branch(weights, options_of)

    def bernoulli(self, p: Any) -> bool:
        """True with probability `p`."""
        return self.branch(p, _coin)

    def uniform(self) -> Any:
        """A uniform on [0, 1), which can be shared, scaled, shifted and compared."""
        self._uniforms += 1
        return Uniform(partial(self._split, self._uniforms), [ZERO, ONE])

    def _split(self, serial: int, p: Number) -> bool:
        if serial <= self._fence:
            raise StepError(
                "the step compares a uniform that was drawn outside the r.until or r.fold that uses it, or in an "
                "earlier step. Compare it before the loop, or draw it inside."
            )
        self.splits += 1
        return self.branch(p, _split_coin)

    def each(self, function: Callable[[State], State], xs: Sequence[State]) -> tuple[State, ...]:
        """`function` at each of `xs`, with one call for each distinct state."""
        images = {x: function(x) for x in dict.fromkeys(xs)}
        return tuple(map(images.__getitem__, xs))

    def where(self, condition: Any, a: Any, b: Any) -> Any:
        """`a if condition else b`, in a form that also runs on batches."""
        return a if condition else b


def _of_a_graph(view: Mapping[Any, Any]) -> bool:
    """networkx shows nodes, edges and neighbours as mappings to their attributes."""
    return isinstance(next(iter(view.values()), {}), Mapping)


def _sequence(items: Any, weighted: bool) -> list[Any]:
    if weighted and isinstance(items, set | frozenset):
        raise StepError("the step gives weights to a set, which has no order. Use a list.")
    if hasattr(items, "iloc"):
        raise StepError("r.choice cannot tell what a pandas object means: give it list(s), or dict(s) for a law.")
    if not isinstance(items, Iterable):
        raise StepError(f"r.choice needs a sequence or a law, such as range(5); got {items!r}.")
    return list(listed(items))


def options_of(weights: Mapping[State, Number]) -> Options:
    return list(weights.items())


@lru_cache(maxsize=64)
def _equal_chances(count: int) -> Options:
    if not count:
        raise InputError("the step chooses from an empty sequence.")
    limits.allow("draws", count, "items in one r.choice")
    chance = fmpq(1, count)
    return [(i, chance) for i in range(count)]


def _weighted(key: tuple[Any, ...]) -> Options:
    count, *weights = key
    if len(weights) != count:
        raise StepError(f"the step gives r.choice {count} items but {len(weights)} weights.")
    return options_of(checked(enumerate(map(no_residue, weights)), "the list of weights", normalize=True))


def _positions(law: Mapping[State, Any]) -> Options:
    weights = checked(law.items(), "the law")
    return [(i, weights[state]) for i, state in enumerate(law) if state in weights]


def _split_coin(p: Number) -> Options:
    return (True, p), (False, ONE - p)


def _coin(chance: Any) -> Options:
    if isinstance(chance, Uniform | np.ndarray):
        raise StepError("the p of r.bernoulli must be one number.")
    p = probability(no_residue(chance), "the p of r.bernoulli")
    return [option for option in _split_coin(p) if option[1]]
