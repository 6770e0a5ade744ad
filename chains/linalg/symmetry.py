"""Finding permutations that leave a matrix unchanged. Hashes guess each one; it is kept only if it checks exactly."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from chains.linalg.arrays import Array
from chains.linalg.graph import orbits
from chains.linalg.lumping import refined, scrambled
from chains.linalg.matrix import Matrix

_DEPTH = 64  # the most points marked in turn. On a star, every leaf would be
_MISSES = 16  # the most wrong guesses in a search for orbits. On a regular graph, every guess may be one


class _Tired(Exception):
    """The search has had all its rounds or all its wrong guesses, or goes too deep."""


def preserves(matrix: Matrix, permutation: Array) -> bool:
    """Whether entry (i, j) is always equal to entry (permutation[i], permutation[j])."""
    return matrix.merge(np.argsort(permutation), permutation).same(matrix)


def automorphisms(matrix: Matrix, rounds: int, orbits_only: bool = False) -> list[Array]:
    """Generators of a group that preserves a square rational matrix: as much of the whole as `rounds` can find.

    With `orbits_only`, the search ends once no more generators could make an orbit larger.
    """
    search, found = _Search(matrix, rounds, _MISSES if orbits_only else rounds), list[Array]()
    with suppress(_Tired):
        colour = search.settled(np.ones(matrix.size, np.uint64))
        for permutation in search.generators(colour):
            found.append(permutation)
            if orbits_only and len(np.unique(orbits(matrix.size, found))) == len(np.unique(colour)):
                break
    return found


class _Search:
    """Give one point a colour of its own, refine, and repeat until all colours differ. Two such ways to tell all
    points apart give a permutation, by matching their colours.
    """

    def __init__(self, matrix: Matrix, rounds: int, misses: int) -> None:
        self._matrix, self._rounds, self._misses = matrix, rounds, misses
        self._weights = matrix.grid(scrambled(matrix.floats.view(np.uint64)))
        self._backward = self._weights.T

    def generators(self, colour: Array) -> Iterator[Array]:
        way = list(self._way(colour))
        for colour in way[:-1]:
            first, *others = _tied(colour).tolist()
            fixing, least = list[Array](), np.arange(len(colour))  # these fix all the points marked so far
            for other in reversed(others):
                if least[other] != least[first]:
                    *_, last = self._way(self._marked(colour, other))
                    permutation = np.argsort(last)[np.argsort(np.argsort(way[-1]))]
                    if preserves(self._matrix, permutation):
                        fixing.append(permutation)
                        least = orbits(len(colour), fixing)
                        yield permutation
                    else:
                        self._misses -= 1

    def _way(self, colour: Array) -> Iterator[Array]:
        for _ in range(_DEPTH):
            yield colour
            if not (tied := _tied(colour)).size:
                return
            colour = self._marked(colour, tied[0])
        raise _Tired

    def _marked(self, colour: Array, point: int) -> Array:
        return self.settled(scrambled(colour + (np.arange(len(colour)) == point)))

    def settled(self, colour: Array) -> Array:
        return refined(colour, self._around)

    def _around(self, colour: Array) -> Array:
        self._rounds -= 1
        if min(self._rounds, self._misses) < 0:
            raise _Tired
        return self._weights @ colour + scrambled(self._backward @ colour)


def _tied(colour: Array) -> Array:
    """The points of the commonest colour, if there are several."""
    values, counts = np.unique(colour, return_counts=True)
    return np.flatnonzero((colour == values[counts.argmax()]) & (counts.max() > 1))
