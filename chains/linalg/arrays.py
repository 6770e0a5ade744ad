"""NumPy arrays of exact numbers: int64 where they fit, and objects where they do not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

type Array = np.ndarray[Any, Any]
WORD = 2**62  # numerators, denominators and row sums below this are held as int64


def wrapped(values: Array) -> Array:
    """Integers modulo 2^64."""
    return (values % 2**64 if values.dtype == object else values).astype(np.uint64)


def numbering(mask: Array) -> Array:
    """0, 1, 2, ... where `mask` holds, and -1 elsewhere."""
    return np.where(mask, np.cumsum(mask) - 1, -1)


def objects(values: Sequence[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def integral(values: Array) -> bool:
    return set(map(type, values.flat)) <= {int, fmpz}


def entries(matrix: Any) -> Array:
    """A FLINT matrix as an array."""
    return objects(matrix.entries()).reshape(matrix.nrows(), matrix.ncols())


def dense_product(left: Array, right: Array) -> Array:
    return entries(fmpz_mat(*left.shape, left.ravel().tolist()) * fmpz_mat(*right.shape, right.ravel().tolist()))


def integers(values: Sequence[int]) -> Array:
    """Non-negative Python ints as an array, of int64 if they all fit."""
    return np.array(values, np.int64) if max(values, default=0) < WORD else objects(values)


def over_one_denominator(values: Sequence[Any]) -> tuple[Array, Any]:
    """Numbers as numerators and a common denominator."""
    if not set(map(type, values)) <= {fmpq}:
        return objects(values), fmpz(1)
    den = fmpz(1)
    for value in values:
        den = den.lcm(value.q)
    return objects([value.p * (den // value.q) for value in values]), den


def units(size: int, places: Array, kind: type) -> Array:
    """The columns of the identity at these places."""
    block: Array = np.zeros((size, len(places)), kind)
    block[places, np.arange(len(places))] = 1
    return block
