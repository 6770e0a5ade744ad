"""Merging rows that behave alike. A hash guesses the partition; it is used only if it checks exactly."""

from collections.abc import Callable

import numpy as np

from chains.linalg.arrays import Array, objects, over_one_denominator, wrapped
from chains.linalg.matrix import Matrix

_EFFORT = 200_000_000  # entries visited by the guess, before it is given up


def lump(matrix: Matrix) -> tuple[Matrix, Array]:
    """The quotient of a square matrix by the coarsest partition found, and the block of each row.

    Rows in one block put equal mass on each block. Blocks are numbered in the order of their first rows.
    """
    block = _guess(matrix)
    if block.max(initial=-1) + 1 < matrix.size:
        smaller, wrong = quotient(matrix, block)
        if wrong is None:
            return smaller, block
    return matrix, np.arange(matrix.size)


def quotient(matrix: Matrix, block: Array) -> tuple[Matrix, int | None]:
    """The matrix between blocks, read off their first rows; and a row that disagrees with it, if any does."""
    merged = matrix.merge(np.arange(matrix.size), block)
    firsts = np.unique(block, return_index=True)[1]
    columns = np.arange(merged.width)
    smaller = merged.merge(firsts, columns)
    if smaller.merge(block, columns).same(merged):
        return smaller, None
    return smaller, next(i for i in range(matrix.size) if list(merged.row(i)) != list(smaller.row(block[i])))


def _guess(matrix: Matrix) -> Array:
    """The blocks of the colours that settle, when a row's next colour depends on the mass that it puts on each."""
    weights, rounds = matrix.grid(_residues(matrix)), _EFFORT // (matrix.entries + 1000)
    colour = refined(np.ones(matrix.size, np.uint64), weights.__matmul__, rounds)
    _, firsts, block = np.unique(colour, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[block]


def refined(colour: Array, around: Callable[[Array], Array], most: float = np.inf) -> Array:
    """Mix each 64-bit colour with what is `around` it, until no more colours split, or for about `most` rounds."""
    colours, rounds = 0, 0
    while rounds < most and (now := len(np.unique(colour))) not in (colours, len(colour)):
        for _ in range(burst := 1 + rounds // 4):
            colour = scrambled(colour * np.uint64(0x9E3779B97F4A7C15) + around(colour) + np.uint64(1))
        colours, rounds = now, rounds + burst
    return colour


def scrambled(words: Array) -> Array:
    words = (words ^ words >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return words ^ words >> np.uint64(29)


def _residues(matrix: Matrix) -> Array:
    """The entries over their common denominator, modulo 2^64; of a function, its value at one point."""
    if not matrix.rational:
        num, _ = over_one_denominator([x.generic() if hasattr(x, "generic") else x for x in matrix.num])
        return wrapped(objects(list(map(int, num))))
    return wrapped(matrix.num) * wrapped(matrix.cofactors)[matrix.rows]
