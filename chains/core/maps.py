"""The table of a random map: all its outcomes, each run once on every state."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from chains.core.states import Space, State
from chains.draws.guards import Enumerated, without_global_generators
from chains.draws.replay import Replay
from chains.draws.uniform import Uniform
from chains.linalg.arrays import Array
from chains.work import limits

Draw = Callable[[Any], Callable[[State], State]]


def tabulated(draw: Draw, space: Space) -> tuple[Array, list[Any]] | None:
    """Each map's images, as a column of positions, and their probabilities.

    None unless the map is a function of x and the shared draws alone, and has few enough outcomes.
    """
    states, index, n = space.states, space.index, len(space)

    def images(order: int, r: Replay) -> tuple[int, ...]:
        unused = draw(r)
        r.rewind()  # for a second map from the same draws
        function, drawn, splits, found = draw(r), r.fresh_draws(), r.splits, []
        for x in states[::order]:
            found.append(index[function(x)])
            if r.fresh_draws() != drawn or (len(found) in (1, n) and not _alike(function, unused)):
                raise LookupError("the map draws for itself, or keeps something between calls")
        # A uniform that each state cuts anew can give far more maps than any pair has outcomes.
        if r.runs * n > (min(n * (4 * n + 200), 5e6) if r.splits > splits else 4 * limits.transitions):
            raise LookupError("there are too many maps")
        return tuple(found[::order])

    try:
        with without_global_generators():
            forward = Enumerated(images)(1)
            if forward != Enumerated(images)(-1):
                return None
    except Exception:  # going pair by pair will handle it, or say where it fails
        return None
    return np.array(list(forward)).T, list(forward.values())


def _alike(a: Any, b: Any) -> bool:
    """Whether two values are equal; for functions, whether all that they hold is."""
    if a is b:
        return True
    if (held := _held(a)) is not None:
        return all(_alike(*pair) for pair in zip(held, _held(b) or (), strict=True))
    if type(a) is type(b) and type(a) in (list, tuple) and any(isinstance(item, Uniform) for item in a):
        return all(_alike(*pair) for pair in zip(a, b, strict=True))
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else bool(a == b)


def _held(f: Any) -> list[Any] | None:
    if isinstance(f, FunctionType):
        return [
            *(cell.cell_contents for cell in f.__closure__ or ()),
            *(f.__defaults__ or ()),
            f.__kwdefaults__,
            vars(f),
        ]
    if isinstance(f, Uniform):
        return f.identity()
    if isinstance(f, partial):
        return [f.func, *f.args, *f.keywords.values()]
    return [f.__self__] if hasattr(f, "__self__") else None
