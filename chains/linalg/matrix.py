"""Exact sparse non-negative matrices: integer numerators, and one denominator for each row."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq
lazy from scipy.sparse import csr_array

from chains.linalg.arrays import (
    WORD,
    Array,
    dense_product,
    integers,
    integral,
    numbering,
    objects,
    over_one_denominator,
    wrapped,
)
from chains.work import limits

SMALL = 200  # up to this many rows, dense arrays are quicker than importing scipy.sparse


class Matrix:
    """Entry k of the compressed rows is `num[k] / den[row]`, in column `indices[k]`.

    Rows are sorted and hold no zeros; the `from_` methods and `merge` give them in lowest terms.
    If the matrix is not `rational`, its numerators
    are elements of some other ordered field, and its denominators are 1.
    """

    def __init__(self, width: int, indptr: Array, indices: Array, num: Array, den: Array, rational: bool) -> None:
        self.size, self.width, self.entries = len(den), width, len(num)
        self.indptr, self.indices, self.num, self.den, self.rational = indptr, indices, num, den, rational

    @classmethod
    def from_scaled(cls, width: int, rows: Array, cols: Array, num: Array, den: Array, rational: bool = True) -> Matrix:
        """From positive entries `num / den[rows]`, in any order. Those in one place are added."""
        limits.allow("transitions", len(num), "transitions")
        keys = rows.astype(np.int64) * width + cols
        if (keys[1:] <= keys[:-1]).any():
            ordering = np.argsort(keys, kind="stable")
            keys = keys[ordering]
            firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
            num = np.add.reduceat(num[ordering], firsts)
            rows, cols = np.divmod(keys[firsts], width)
        indptr = np.r_[0, np.cumsum(np.bincount(rows, minlength=len(den)))]
        if rational:
            common = np.gcd(_by_row(np.gcd, num, indptr, 0), den)
            num, den = num // common[rows], den // common
            if object in (num.dtype, den.dtype):
                kind = (
                    np.int64
                    if max(den.max(initial=1), _by_row(np.add, num, indptr, 0).max(initial=0)) < WORD
                    else object
                )
                num, den = num.astype(kind), den.astype(kind)
        return cls(width, indptr, np.ascontiguousarray(cols, np.intp), num, den, rational)

    @classmethod
    def from_fractions(cls, shape: tuple[int, int], rows: Array, cols: Array, p: Array, q: Array) -> Matrix:
        """From positive entries `p / q`, in any order. The arrays hold int64 or Python ints."""
        den = np.ones(shape[0], np.int64)
        if fits := p.dtype == q.dtype == np.int64:
            np.lcm.at(den, rows, q)  # it may overflow, but any positive common multiple will do
            sums = np.maximum(np.bincount(rows, p / q, shape[0]), 1)
            fits = (den > 0).all() and (den * sums < WORD / 2).all() and not (den[rows] % q).any()
        if not fits:
            p, q, den = p.astype(object), q.astype(object), np.ones(shape[0], object)
            np.lcm.at(den, rows, q)
            bits = np.fromiter(map(int.bit_length, den.tolist()), np.int64, len(den))
            limits.allow("bits", int(bits[rows].sum()), "bits of the entries over their rows' denominators")
        return cls.from_scaled(shape[1], rows, cols, p * (den[rows] // q), den)

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[Any, Any]], column: Any, width: int) -> Matrix:
        """From mappings of keys to FLINT rationals or field elements. Those with `column[key] == -1` are left out."""
        cols = np.fromiter(map(column.__getitem__, chain.from_iterable(rows)), np.intp)
        values = objects([value for row in rows for value in row.values()])[kept := cols >= 0]
        at = np.repeat(np.arange(len(rows)), [len(row) for row in rows])[kept]
        if set(map(type, values)) <= {fmpq}:
            p, q = [int(value.p) for value in values], [int(value.q) for value in values]
            return cls.from_fractions((len(rows), width), at, cols[kept], integers(p), integers(q))
        return cls.from_scaled(width, at, cols[kept], values, np.ones(len(rows), object), rational=False)

    @classmethod
    def from_maps(cls, table: Array, weights: Sequence[Any]) -> Matrix:
        """Row i has `weights[k]` in column `table[i, k]`, for each k. Column -1 is left out."""
        num, den = over_one_denominator(weights)
        rational, kind = all(type(w) is fmpq for w in weights), np.int64 if den < WORD else object
        num = objects(list(map(int, num))).astype(kind) if rational else num
        rows, maps = np.nonzero(table >= 0)
        dens = np.full(len(table), int(den), num.dtype)
        return cls.from_scaled(len(table), rows, table[rows, maps], num[maps], dens, rational)

    @classmethod
    def from_dense(cls, num: Array, den: Any, rational: bool) -> Matrix:
        """From exact numerators over one denominator."""
        rows, cols = np.nonzero(num)
        values = objects(list(map(int, num[rows, cols]))) if rational else num[rows, cols]
        return cls.from_scaled(num.shape[1], rows, cols, values, np.full(len(num), int(den), object), rational)

    @classmethod
    def identity(cls, size: int) -> Matrix:
        ones = np.ones(size, np.int64)
        return cls(size, np.arange(size + 1), np.arange(size), ones, ones, True)

    @cached_property
    def rows(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(self.size), np.diff(self.indptr))

    def row(self, i: int) -> Iterator[tuple[int, Any]]:
        span, den = slice(self.indptr[i], self.indptr[i + 1]), fmpq(int(self.den[i]))
        return zip(self.indices[span].tolist(), [num / den for num in self.num[span].tolist()])

    def spans(self, rows: Array) -> tuple[Array, Array]:
        """For the entries of these rows: which of `rows` each is in, and its place in `indices` and `num`."""
        lengths = np.diff(self.indptr)[rows]
        owner = np.repeat(np.arange(len(rows)), lengths)
        return owner, np.arange(len(owner)) + (self.indptr[rows] - np.cumsum(lengths) + lengths)[owner]

    def merge(self, rows: Array, column: Array) -> Matrix:
        """These rows, with column j added into `column[j]`, or left out where that is -1."""
        owner, at = self.spans(rows)
        cols = column[self.indices[at]]
        kept, width = cols >= 0, int(column.max(initial=-1)) + 1
        return Matrix.from_scaled(width, owner[kept], cols[kept], self.num[at[kept]], self.den[rows], self.rational)

    def within(self, mask: Array) -> Matrix:
        """The square part on the rows and columns where `mask` holds. Each row keeps its denominator."""
        if mask.all():
            return self
        inside = mask[self.rows] & mask[self.indices]
        indptr = np.r_[0, np.cumsum(np.bincount(self.rows[inside], minlength=self.size)[mask])]
        indices = numbering(mask)[self.indices[inside]]
        return Matrix(len(indptr) - 1, indptr, indices, self.num[inside], self.den[mask], self.rational)

    def same(self, other: Matrix) -> bool:
        return all(np.array_equal(getattr(self, a), getattr(other, a)) for a in ("indptr", "indices", "den", "num"))

    @cached_property
    def flipped(self) -> Matrix:
        """The numerators transposed, over the same denominators."""
        ordering = np.argsort(self.indices, kind="stable")
        indptr = np.r_[0, np.cumsum(np.bincount(self.indices, minlength=self.width))]
        return Matrix(self.size, indptr, self.rows[ordering], self.num[ordering], self.den, self.rational)

    def short_rows(self) -> Array:
        """Which rows do not sum to 1."""
        return np.asarray(_by_row(np.add, self.num, self.indptr, 0) != self.den, bool)

    def normalized(self) -> Matrix:
        """With each row, of which none may be empty, rescaled to sum to 1."""
        sums = _by_row(np.add, self.num, self.indptr, 0)
        if self.rational:
            return Matrix.from_scaled(self.width, self.rows, self.indices, self.num, sums)
        return Matrix(self.width, self.indptr, self.indices, self.num / sums[self.rows], self.den, False)

    @cached_property
    def scale(self) -> int:
        """A common denominator of all entries."""
        return lcm(*set(self.den.tolist()))

    @cached_property
    def cofactors(self) -> Array:
        return self.scale // self.den.astype(object)

    @cached_property
    def terms(self) -> int:
        """The most entries in a row."""
        return int(np.diff(self.indptr).max(initial=0))

    def dense(self, values: Array) -> Array:
        """These values, one for each entry, as a NumPy matrix."""
        dense = np.zeros((self.size, self.width), values.dtype)
        dense[self.rows, self.indices] = values
        return dense

    def grid(self, values: Array, small: int = SMALL) -> Any:
        """`dense`, or a SciPy matrix if that is large and sparse."""
        if max(self.size, self.width) <= small or 4 * self.entries > self.size * self.width:
            return self.dense(values)
        return csr_array((values, self.indices, self.indptr), shape=(self.size, self.width))

    @cached_property
    def floats(self) -> Array:
        """The entries, each within three roundings of the truth, or underflowed."""
        return (self.num / self.den[self.rows]).astype(float)

    @cached_property
    def image(self) -> Any:
        return self.grid(self.floats)

    @cached_property
    def _words(self) -> Any:
        return self.grid(wrapped(self.num).view(np.int64))

    @cached_property
    def _words_for_blocks(self) -> Any:
        """Integer products have no BLAS, so for many columns sparse pays much sooner."""
        return self.grid(wrapped(self.num).view(np.int64), small=50)

    @cached_property
    def _objects(self) -> Array:
        return self.num.astype(object, copy=False)

    def times(self, v: Array) -> Array:
        """The numerators times a vector or a block of columns: exactly for objects, modulo 2^64 for int64."""
        if v.dtype != object:
            return (self._words if v.ndim == 1 else self._words_for_blocks) @ v
        if v.size > 5 * len(v) and 8 * self.entries > self.size * self.width > 400 and self.rational and integral(v):
            return dense_product(self.dense(self._objects), v)
        out = np.zeros((self.size, *v.shape[1:]), object)
        stride = max(1, 8192 * self.size * self.width // max(1, self.entries * v.size))  # bounds the big products held
        for first, last in pairwise([*range(0, self.size, stride), self.size]):
            indptr = self.indptr[first : last + 1]
            span = slice(indptr[0], indptr[-1])
            products = (self._objects[span] * v[self.indices[span]].T).T
            out[first:last] = _by_row(np.add, products, indptr - indptr[0], 0)
        return out

    def step(self, block: Array) -> Array:
        """`scale` times the matrix times a block of columns, exactly."""
        product = self.times(block)
        return product if (self.den == self.den[:1]).all() else product * self.cofactors[:, None]


def _by_row(operation: np.ufunc, values: Array, indptr: Array, empty: int) -> Array:
    filled = indptr[1:] > indptr[:-1]
    if filled.all():
        return operation.reduceat(values, indptr[:-1])
    out = np.full((len(filled), *values.shape[1:]), empty, values.dtype)
    out[filled] = operation.reduceat(values, indptr[:-1][filled])
    return out
