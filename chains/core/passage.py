"""The process until it arrives: a chain until it hits a set, a coupling until its copies meet."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from chains.core.chain import Chain
from chains.core.coupling import Coupling, Node
from chains.core.law import Weights
from chains.core.numbers import ONE
from chains.core.states import State
from chains.linalg.arrays import Array, numbering
from chains.linalg.graph import levels
from chains.linalg.lumping import lump
from chains.linalg.matrix import Matrix
from chains.linalg.sandwich import Sandwich
from chains.work import limits

Naming = Callable[[int], Any]


class Passage(NamedTuple):
    """Mass that a row of `moves` or of `starts` lacks has arrived. A Sandwich arrives with probability 1."""

    moves: Matrix | Sandwich
    starts: Matrix  # a row for each start that might be the worst
    names: tuple[Naming, Naming]  # for the rows of each

    def state(self, row: int) -> Any:
        """One of the states that a row of `moves` stands for."""
        return self.names[0](row)

    def label(self, row: int) -> Any:
        """The start that a row of `starts` stands for."""
        return self.names[1](row)


def explored(rows: Iterable[tuple[State, Weights]], starts: Sequence[tuple[Any, Weights]]) -> Passage:
    """From the row of each state that has not arrived, and from labelled starting laws."""
    found = dict(rows)
    column = defaultdict(lambda: -1, {state: i for i, state in enumerate(found)})
    moves = Matrix.from_rows(list(found.values()), column, len(found))
    laws = Matrix.from_rows([law for _, law in starts], column, len(found))
    return _reduced(moves, laws, list(found).__getitem__, lambda i: starts[i][0])


def until_hit(chain: Chain, inside: Callable[[State], bool], start: Any) -> Passage:
    if start is not None and chain.step and (chain.origin or not chain.space.size or chain.space.huge):
        law = chain.initial(start)
        return explored(chain.rows.explore(law, inside), [(start, law)])
    states = chain.states
    outside = np.array([not inside(x) for x in states])
    moves, places = chain.matrix().within(outside), np.flatnonzero(outside)

    def state(i: int) -> State:
        return states[places[i]]

    if start is None and outside.any():
        return _reduced(moves, Matrix.identity(moves.size), state, state)
    start = states[0] if start is None else start
    law, place = chain.initial(start), numbering(outside)
    starts = Matrix.from_rows([law], {x: place[chain.space.position(x)] for x in law}, moves.size)
    return _reduced(moves, starts, state, lambda _: start)


def until_met(coupling: Coupling, start: Any) -> Passage:
    chain, size = coupling.chain, coupling.chain.space.size
    law = None if start is None else coupling.initial(start)
    if (law is None or (size and size <= 2000)) and len(chain.states) > 1:
        if coupling.symmetric and not coupling.first_memory and (law is None or coupling.factors):
            return _by_orbits(coupling, start, law)
        most = 2 * limits.transitions / len(chain.states) ** 2  # maps, for all pairs to fit in one matrix
        if law is None and most >= 1 and (maps := coupling.maps()) and len(maps[1]) <= most:
            return by_maps(chain, *maps, np.triu_indices(len(chain.states), 1))
    starts = [(start, law)] if law else [(pair, coupling.nodes(pair)) for pair in _apart(coupling.pairs())]
    return explored(coupling.explore((node for _, nodes in starts for node in nodes), _met), starts)


def _met(node: Node) -> bool:
    return bool(node[0] == node[1])


def _apart(pairs: list[Node]) -> list[Node]:
    return [pair for pair in pairs if not _met(pair)] or pairs


def _by_orbits(coupling: Coupling, start: Any, law: Weights | None) -> Passage:
    """With one unknown for each orbit of pairs, under the swap and the chain's checked symmetries."""
    chain = coupling.chain
    states, index = chain.states, chain.space.index
    limits.allow("transitions", len(states) ** 2, "pairs of states")
    grid = Sandwich(chain.matrix(), chain.structure.permutations())

    def pair_at(i: int) -> Node:
        return states[grid.first[i]], states[grid.second[i]]

    def matrix(rows: list[Weights]) -> Matrix:
        column = {pair: grid.unknown[index[pair[0]], index[pair[1]]] for row in rows for pair in row}
        return Matrix.from_rows(rows, column, grid.size)

    starts = Matrix.identity(grid.size) if law is None else matrix([law])
    names = pair_at, pair_at if law is None else lambda _: start
    if not coupling.factors:
        limits.allow("pairs", grid.size, "pairs of states")
        pairs = [pair_at(i) for i in range(grid.size)]
        return _reduced(matrix([row for _, row in coupling.rows.many(pairs)]), starts, *names)
    # Independent copies are sure to meet just when the chain converges, and then need no product matrix.
    large = grid.rational and grid.size > 2 * len(states) + 200 and chain.structure.periods() == [1]
    if large and grid.explicit_entries > 2_000_000:
        return Passage(grid, starts, names)
    passage = _reduced(grid.explicit(), starts, *names)
    # The product of a long, thin chain has sparse factors, which are quicker still.
    thin = levels(chain.matrix(), np.arange(1)).max() > max(15, len(states) / 8)
    return Passage(grid, starts, names) if large and passage.moves.size > grid.size * 0.6 and not thin else passage


def by_maps(chain: Chain, table: Array, weights: list[Any], pairs: Any, start: Any = None) -> Passage:
    """Two particles under one random map, assembled by indexing its images.

    `pairs` are two arrays of positions, closed under the maps. The start is one of them; by default, any.
    """
    states, (first, second) = chain.states, pairs
    limits.allow("transitions", len(first) * len(weights), "transitions of the product chain")
    unknown = np.full((len(states),) * 2, -1)
    unknown[first, second] = unknown[second, first] = np.arange(len(first))
    moves = Matrix.from_maps(unknown[table[first], table[second]], weights)

    def pair_at(i: int) -> Node:
        return states[first[i]], states[second[i]]

    if start is None:
        return _reduced(moves, Matrix.identity(moves.size), pair_at, pair_at)
    return _reduced(moves, Matrix.from_rows([{start: ONE}], unknown, moves.size), pair_at, lambda _: start)


def _reduced(moves: Matrix, starts: Matrix, state: Naming, label: Naming) -> Passage:
    """Without the states that no start leads to, and with those that behave alike merged."""
    rows, kept = np.arange(starts.size), np.arange(moves.size)
    if len(sources := np.unique(starts.indices)) < moves.size:
        reached = levels(moves, sources) >= 0
        moves, starts, kept = moves.within(reached), starts.merge(rows, numbering(reached)), kept[reached]
    moves, block = lump(moves)
    kept = kept[np.unique(block, return_index=True)[1]]
    if starts.entries == starts.size and (starts.den == 1).all() and starts.rational:  # each start is one state
        rows = np.sort(np.unique(block[starts.indices], return_index=True)[1])
    return Passage(moves, starts.merge(rows, block), (lambda i: state(int(kept[i])), lambda i: label(int(rows[i]))))
