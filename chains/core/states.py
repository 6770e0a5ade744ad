"""States: any hashable values, with one order and one spelling that never depend on hashing."""

from collections.abc import Callable, Iterable, Iterator, Set, Sized
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from chains.core.numbers import show
from chains.errors import InputError
from chains.work import limits

type State = Any
_SIMPLE = {int, str}


def plain(state: State) -> State:
    """The state with NumPy's scalars, which overflow silently, replaced by Python's."""
    kind = type(state)
    if kind in _SIMPLE:
        return state
    if kind is tuple or kind is frozenset:
        return state if _SIMPLE.issuperset(map(type, state)) else kind(map(plain, state))
    return state.item() if isinstance(state, np.generic) else state


def order(state: State) -> tuple[Any, ...]:
    """A sort key for states of any mix of types."""
    if isinstance(state, Real):
        return 0, state
    if isinstance(state, str):
        return 1, state
    if isinstance(state, tuple):
        return 2, tuple(map(order, state))
    if isinstance(state, Set):
        return 3, len(state), sorted(map(order, state))
    if isinstance(state, frozendict):
        return 5, sorted(map(order, state.items()))
    kind: Any = type(state)
    if state is None or kind.__lt__ is not vars(object)["__lt__"]:
        return 4, kind.__name__, state
    if kind.__repr__ is object.__repr__:
        raise InputError(f"states of type {kind.__name__} have no order: give the class a __lt__ or a __repr__.")
    return 4, kind.__name__, repr(state)


def listed(items: Iterable[Any]) -> Iterable[Any]:
    """The items in their own order; a set, which has none, is sorted."""
    return sorted(items, key=order) if isinstance(items, set | frozenset) else items


def spell(state: State) -> str:
    """A state as its user would write it."""
    if isinstance(state, tuple) and not hasattr(state, "_fields"):
        return f"({', '.join(map(spell, state))}{',' * (len(state) == 1)})"
    if isinstance(state, Set):
        return f"{{{', '.join(map(spell, sorted(state, key=order)))}}}"
    return show(state, None) if type(state) is not bool else str(state)


def _integer(state: State) -> bool:
    return type(state) is int or (isinstance(state, Real) and state % 1 == 0)


class Space:
    """A finite set of states, listed only when a question needs them all.

    `size` and `contains` let a space that is too large to list be counted and checked.
    """

    def __init__(
        self,
        listing: Callable[[], Iterable[State]],
        size: int | None = None,
        contains: Callable[[State], bool] | None = None,
    ) -> None:
        self._listing, self.size, self._contains = listing, size, contains

    @classmethod
    def of(cls, states: Iterable[State]) -> Space:
        if not isinstance(states, Iterable):
            raise InputError(f"states must be a collection, such as range(5); got {states!r}.")
        if isinstance(states, range):
            size = max(0, -((states.start - states.stop) // states.step))
            return cls(lambda: states, size, lambda x: _integer(x) and int(x) in states)
        if isinstance(states, Sized):
            copy = tuple(listed(states))
            return cls(lambda: copy, len(copy))
        seen: list[State] = []

        def listing() -> list[State]:
            seen.extend(islice(states, max(0, limits.states + 1 - len(seen))))
            return seen

        return cls(listing)

    @property
    def huge(self) -> bool:
        """Whether it is known to have more states than may be listed."""
        return (self.size or 0) > limits.states

    @cached_property
    def states(self) -> tuple[State, ...]:
        listing = None
        if self._contains or self.size is None:
            limits.allow("states", self.size or 0, "states")
            listing = list(islice(self._listing(), limits.states + 1))
            limits.allow("states", len(listing), "states found so far")
        if not (states := tuple(map(plain, listing or self._listing()))):
            raise InputError("a chain needs at least one state.")
        return states

    @cached_property
    def index(self) -> dict[State, int]:
        try:
            index = {state: i for i, state in enumerate(self.states)}
        except TypeError as error:
            raise InputError(f"states must be hashable: use tuples, not lists or arrays ({error}).") from None
        if len(index) < len(self.states):
            twice = next(state for i, state in enumerate(self.states) if index[state] != i)
            raise InputError(f"two states are named {spell(twice)}.")
        if any(state != state for state in index):
            raise InputError("a state is NaN, which is not equal to itself.")
        return index

    def checked(self) -> Space:
        """This space, once its states are listed and known to be distinct."""
        self.size = len(self.index)
        return self

    def __contains__(self, state: State) -> bool:
        return self._contains(state) if self._contains and "index" not in self.__dict__ else state in self.index

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def member(self, state: State) -> State:
        """`state`, as given by a user, checked, and spelled as the chain spells it if that is known."""
        try:
            if (state := plain(state)) in self:
                return self.states[self.index[state]] if "index" in self.__dict__ else state
        except TypeError:
            raise InputError(f"{state!r} is not a state: states are hashable, such as tuples.") from None
        raise InputError(f"{state!r} is not a state of the chain.")

    def position(self, state: State) -> int:
        return self.checked().index[self.member(state)]
