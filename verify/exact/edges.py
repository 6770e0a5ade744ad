"""The edges of a path coupling argument, as positions of states."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import count, islice, permutations
from operator import or_
from typing import Any

import numpy as np

from chains.core.coupling import Coupling
from chains.core.states import State, listed, spell
from chains.draws.guards import described
from chains.errors import InputError, TooLarge
from chains.linalg.arrays import Array
from chains.linalg.graph import levels, orbits
from chains.linalg.matrix import Matrix
from chains.work import limits, progress


class Edges:
    """From pairs of states, a networkx graph, or a function from a state to its neighbours; None is all pairs.

    `ends` has a row for each edge, the way round that it was given. `neighbours` goes both ways.
    """

    def __init__(self, coupling: Coupling, given: Any) -> None:
        space = coupling.chain.space.checked()
        self.size = n = len(space)
        if given is None:
            limits.allow("pairs", n * (n - 1), "pairs of states (give edges, to visit fewer)")
            pairs: Iterable[Any] = permutations(range(n), 2)
        else:
            pairs = ((space.index[x], space.index[y]) for x, y in _pairs(coupling, given))
        found = list(islice(pairs, limits.pairs + 1))
        limits.allow("pairs", len(found), "edges found so far")
        self.ends = np.array([(i, j) for i, j in dict.fromkeys(found) if i != j], np.intp).reshape(-1, 2)
        self._keys, self._firsts = np.unique(self._key(self.ends), return_index=True)
        rows, cols = np.concatenate([self.ends, self.ends[:, ::-1]]).T
        self._graph = graph = Matrix.from_scaled(n, rows, cols, np.ones(len(rows), np.int64), np.ones(n, np.int64))
        self.neighbours = [near.tolist() for near in np.split(graph.indices, graph.indptr[1:-1])]

    def __len__(self) -> int:
        return len(self._keys)

    def _key(self, ends: Array) -> Array:
        return ends.min(axis=1) * self.size + ends.max(axis=1)

    def _from(self, i: Any) -> Array:
        return levels(self._graph, np.array([i], np.intp))

    def unreached(self) -> int | None:
        """A position that no path of edges joins to position 0."""
        level = self._from(0)
        return int(level.argmin()) if level.min() < 0 else None

    def hops(self, pairs: Iterable[tuple[int, int]]) -> tuple[dict[tuple[int, int], int], int]:
        """In a connected graph, the distances of these pairs, and the diameter. Each ball is a set of bits."""
        n, (least, most) = self.size, self._diameter_bounds()
        limits.allow("bits", 3 * n * n, "bits to hold the distances between all states")
        wanted, found, balls = [0] * n, {}, [1 << i for i in range(n)]
        for i, j in pairs:
            wanted[i] |= 1 << j
        for radius in count():
            for i, ball in enumerate(balls):
                while new := wanted[i] & ball:
                    found[i, (j := new.bit_length() - 1)] = radius
                    wanted[i] ^= 1 << j
            if (least == most and not any(wanted)) or all(ball.bit_count() == n for ball in balls):
                break
            rounds = radius if least == most else max(radius, least)
            limits.allow("operations", rounds * 2 * len(self) * (n // 16 + 200), "operations to find the diameter")
            progress("Finding the diameter", radius, most)
            balls = [reduce(or_, map(balls.__getitem__, near), ball) for ball, near in zip(balls, self.neighbours)]
        return found, max(radius, least)

    def _diameter_bounds(self) -> tuple[int, int]:
        """From a long path, and from the two longest to its middle. On a path they agree."""
        one = self._from(self._from(0).argmax())
        middle = np.maximum(one, self._from(one.argmax())).argmin()
        return int(one.max()), int(np.sort(self._from(middle))[-2:].sum())

    def representatives(self, symmetries: Sequence[Array]) -> Array:
        """One edge of each orbit, under the swap and those of these permutations that keep the set of edges."""
        ends = self.ends[self._firsts]
        images = [self._key(g[ends]) for g in symmetries]
        moves = [np.searchsorted(self._keys, keys) for keys in images if np.array_equal(np.sort(keys), self._keys)]
        return self.ends[np.sort(self._firsts[np.unique(orbits(len(ends), moves))])]


def _pairs(coupling: Coupling, given: Any) -> Iterator[tuple[State, ...]]:
    if isinstance(given, dict) or not (callable(given) or isinstance(given, Iterable)):
        raise InputError(
            f"edges are pairs of states, or a function from a state to its neighbours; got {given!r:.60}. "
            "Their lengths come from the metric."
        )
    if isinstance(pairs := given.edges() if hasattr(given, "adj") else given, Iterable):
        yield from map(coupling.pair, listed(pairs))
        return
    member = coupling.chain.space.member
    for x in coupling.chain.states:
        try:
            yield from ((x, member(y)) for y in listed(given(x)))
        except TooLarge:
            raise
        except Exception as error:
            problem = error if isinstance(error, InputError) else described(error)
            raise InputError(f"edges({spell(x)}) failed: {problem}") from error
