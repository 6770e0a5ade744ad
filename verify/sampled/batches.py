"""Batches of states: arrays with a leading axis of replicates, perhaps inside dicts and tuples."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from chains.core.states import spell
from chains.errors import InputError
from chains.linalg.arrays import Array

type Batch = Any
type Fields = dict[str, Array]  # the parts of a batch by name, each with one row for each replicate
type Place = tuple[Any, ...]  # the keys that lead to one array of a batch
LABELS = (str, bytes, frozenset)
_NESTED = (dict, tuple, list)


class States(NamedTuple):
    """Where one copy is, in each of n replicates."""

    n: int
    batch: Batch
    fields: Fields

    def at(self, rows: Array) -> States:
        """Some of the replicates, as copies."""
        return self._rebuilt(len(rows), lambda leaf: leaf.take(rows, axis=0))

    def copy(self) -> States:
        return self._rebuilt(self.n, np.ndarray.copy)

    def joined(self, other: States) -> States:
        """These replicates and then the other's, as copies."""
        return self._rebuilt(self.n + other.n, lambda *leaves: np.concatenate(leaves), other)

    def _rebuilt(self, n: int, function: Callable[..., Array], *others: States) -> States:
        batch = mapped(function, self.batch, *[other.batch for other in others])
        if type(batch) is np.ndarray and batch.dtype.kind in "fiub" and n:  # its one field is a view of it
            return States(n, batch, {"": batch.reshape(n, -1)})
        return States(n, batch, mapped(function, self.fields, *[other.fields for other in others]))


def mapped(function: Callable[..., Any], first: Any, *others: Any) -> Any:
    """`function` on the matching leaves of some states or batches."""
    if type(first) is np.ndarray:
        return function(first, *others)
    if isinstance(first, dict):
        if not all(isinstance(other, dict) and other.keys() == first.keys() for other in others):
            raise InputError(f"the states do not all have the keys {list(first)}.")
        return {key: mapped(function, first[key], *(other[key] for other in others)) for key in first}
    if isinstance(first, tuple | list):
        if not all(hasattr(other, "__len__") and len(other) == len(first) for other in others):
            raise InputError(f"the states do not all have {len(first)} parts.")
        return _like(first, [mapped(function, *parts) for parts in zip(first, *others)])
    return function(first, *others)


def _like(model: Any, parts: Iterable[Any]) -> Any:
    return getattr(model, "_make", type(model))(parts)


def copied(state: Any) -> Any:
    """A state or a batch that shares no array with this one."""
    if isinstance(state, np.ndarray):
        return state.copy()
    return mapped(copied, state) if isinstance(state, _NESTED) else state


def taken(batch: Batch, rows: Array) -> Batch:
    return mapped(lambda leaf: leaf.take(rows, axis=0) if np.ndim(leaf) else leaf, batch)


def boxed(states: Sequence[Any]) -> Array:
    """States of any kind, as a batch that does not look inside them."""
    return np.fromiter(states, object, len(states))


def stacked(states: Sequence[Any]) -> Batch:
    def stack(*leaves: Any) -> Array:
        try:
            labels = any(issubclass(kind, LABELS) for kind in set(map(type, leaves)))
            return boxed(leaves) if labels else np.array(leaves)
        except ValueError:
            raise InputError("the states do not all have the same shape.") from None

    return mapped(stack, *states)


def unstacked(batch: Batch) -> list[Any]:
    """The states of a batch, which share nothing with it."""
    if isinstance(batch, dict):
        return [dict(zip(batch, parts)) for parts in zip(*map(unstacked, batch.values()))]
    if isinstance(batch, tuple | list):
        return [_like(batch, parts) for parts in zip(*map(unstacked, batch))]
    return batch.tolist() if batch.ndim == 1 else list(batch.copy())


def state_of(states: States, row: int) -> Any:
    return unstacked(taken(states.batch, np.array([row])))[0]


def as_arrays(state: Any) -> Any:
    """A state in which each list or tuple of numbers is an array, as vectorised code expects."""
    if isinstance(state, Mapping):
        return {key: as_arrays(part) for key, part in state.items()}
    if not isinstance(state, tuple | list):
        return state
    parts = [as_arrays(part) for part in state]
    plain = not hasattr(state, "_fields") and all(isinstance(part, Number | tuple | list) for part in state)
    if plain and all(isinstance(part, Number | np.ndarray) for part in parts) and len(set(map(np.shape, parts))) == 1:
        return np.array(parts)
    return _like(state, parts)


def whole_parts(batch: Batch, place: Place = ()) -> list[Place]:
    """Where a batch has arrays of integers."""
    if isinstance(batch, np.ndarray):
        return [place] if batch.dtype.kind in "iu" else []
    keys = batch if isinstance(batch, dict) else range(len(batch))
    return [found for key in keys for found in whole_parts(batch[key], (*place, key))]


def as_real(batch: Batch, places: Collection[Place], place: Place = ()) -> Batch:
    """The batch, with floats at these places."""
    if isinstance(batch, dict):
        return {key: as_real(part, places, (*place, key)) for key, part in batch.items()}
    if isinstance(batch, tuple | list):
        return _like(batch, [as_real(part, places, (*place, i)) for i, part in enumerate(batch)])
    return np.asarray(batch, float) if place in places else batch


def fields(batch: Batch, n: int, name: str = "") -> Fields:
    """The parts of a batch of n states, checked."""
    if isinstance(batch, _NESTED) and len(batch):
        keys = sorted(batch, key=repr) if isinstance(batch, dict) else range(len(batch))
        parts = {k: v for key in keys for k, v in fields(batch[key], n, f"{name}[{key!r}]").items()}
        if isinstance(batch, dict) or any(part.dtype == object for part in parts.values()):
            return parts
        return {name: np.concatenate(list(parts.values()), axis=1)}
    part = f"state{name}" if name else "the state"
    if not isinstance(batch, np.ndarray) or batch.shape[:1] != (n,) or not batch.size:
        got = f"has shape {batch.shape}" if isinstance(batch, np.ndarray) else f"is {batch!r}"
        raise InputError(f"{part} {got}, but must be an array with a leading axis of {n} replicates.")
    if batch.dtype.kind in "OUS":
        batch = batch.astype(object)
        for value in batch.flat:
            if not isinstance(value, (Number, *LABELS)) or value != value:
                raise InputError(f"{part} is {value!r}. States are numbers, arrays, text, or dicts and tuples of them.")
    elif batch.dtype.kind in "fc" and not np.isfinite(batch).all():
        raise InputError(f"{part} holds {'NaN' if np.isnan(batch).any() else 'an infinity'}.")
    if batch.dtype.kind == "c":
        return fields(batch.real, n, f"{name}.real") | fields(batch.imag, n, f"{name}.imag")
    return {name: batch.reshape(n, -1)}


def layout(parts: Fields) -> dict[str, int]:
    return {f"state{name}": part.shape[1] for name, part in parts.items()}


def width(parts: Fields) -> int:
    return sum(part.shape[1] for part in parts.values())


def differ(first: Fields, second: Fields) -> Array:
    """For each replicate, whether the two states differ at all."""
    (a, b), *rest = zip(first.values(), second.values())
    apart = a[:, 0] != b[:, 0]
    if rest or a.shape[1] > 1:  # most pairs differ in their first entry: look further only at the others
        rows = np.flatnonzero(~apart)
        for p, q in [(a, b), *rest]:
            apart[rows] |= (p.take(rows, axis=0) != q.take(rows, axis=0)).any(axis=1)
    return apart


def text(state: Any) -> str:
    """A state, short enough for a sentence."""
    if isinstance(state, dict):
        return "{" + ", ".join(f"{key!r}: {text(part)}" for key, part in state.items()) + "}"
    if isinstance(state, np.ndarray | np.generic):
        return text(state.tolist())
    if isinstance(state, list) or type(state) is tuple:
        inner = ", ".join([text(part) for part in state[:4]] + ["..."] * (len(state) > 4))
        return f"[{inner}]" if isinstance(state, list) else f"({inner})"
    return f"{state:.6g}" if isinstance(state, float | complex) else spell(state)
