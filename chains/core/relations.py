"""A user's function of two states, such as a metric or an order."""

from collections.abc import Callable, Iterable
from typing import Any

from chains.core.numbers import exact
from chains.core.parameters.fields import irrational
from chains.core.states import State, spell
from chains.draws.guards import described
from chains.errors import InputError, TooLarge, Undecided

Relation = Callable[[State, State], Any]


class Codes(dict[Any, int]):
    """Numbers the distinct values of a metric as they come, and refuses what is no number."""

    def __missing__(self, value: Any) -> int:
        if not irrational(value):
            exact(value)
        return self.setdefault(value, len(self))


def a_relation(function: Any, name: str) -> Relation:
    if not callable(function):
        raise InputError(f"{name} must be a function {name}(x, y) of two states; got {function!r:.60}.")
    return function


def along(function: Relation, name: str, x: State, ys: Iterable[State], read: Callable[[Any], Any]) -> list[Any]:
    """`read(function(x, y))` for each y. An error names the pair."""
    found = []
    try:
        for y in ys:
            found.append(read(function(x, y)))
    except TooLarge, Undecided:
        raise
    except Exception as error:
        problem = error if isinstance(error, InputError) else described(error)
        raise InputError(f"{name}({spell(x)}, {spell(y)}) failed: {problem}") from error
    return found
