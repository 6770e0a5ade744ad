"""Glauber dynamics for the hard-core and Ising models."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

lazy from networkx import bipartite

from chains.core.chain import Chain
from chains.core.law import Law, Weights
from chains.core.numbers import ONE, ZERO, Number, exact, show
from chains.core.parts import everywhere, piecewise
from chains.core.rationals import noting
from chains.errors import InputError
from chains.families.moves import by_moves
from chains.families.sites import Sites, Values, below, changed, on_sites


def hard_core(graph: Any, fugacity: Any = 1) -> Chain:
    """A random vertex is emptied; then, with the odds `fugacity` to 1, it is filled if its neighbours are empty.

    A state is a tuple of 0s and 1s, in the order of the graph's vertices. The coupling `identity` makes one
    move for all copies. On a bipartite graph it keeps the order `leq`: more on one side, less on the other.

    >>> import chains
    >>> hard_core(chains.graph("path:2"), 2).stationary()
    Law({(0, 0): 1/5, (0, 1): 2/5, (1, 0): 2/5})
    """
    sites = Sites(graph)

    def moves(odds: Number) -> Weights:
        return {
            (v, bit): (odds if bit else ONE) / (1 + odds) / sites.count for v in range(sites.count) for bit in (0, 1)
        }

    def update(x: Values, move: tuple[int, int]) -> Values:
        v, bit = move
        return x if any(map(x.__getitem__, sites.around[v])) else changed(x, v, bit)

    def leq(x: Values, y: Values) -> bool:
        return all(a <= b if side else a >= b for a, b, side in zip(x, y, sides))

    sides = list(map(bipartite.color(graph).__getitem__, graph)) if bipartite.is_bipartite(graph) else []
    law, shown, notes = _moves(moves, fugacity, "fugacity")
    space = sites.space((0, 1), lambda a, b: a == b == 1)
    chain = by_moves(space, f"hard_core({shown})", law, update, "identity", sites.symmetries)
    chain.rows.notes.update(notes)
    chain.couplings["identity"].symmetric = True
    return on_sites(chain, (0, 1), leq if sides else None)


def ising(graph: Any, weight: Any = 2) -> Chain:
    """A random vertex takes a new spin, +1 against -1 with the odds weight^s, where its neighbours sum to s.

    A state is a tuple of spins, in the order of the graph's vertices, and `weight` is exp(2 beta). The coupling
    `monotone` gives all copies one vertex and one uniform. If the weight is at least 1, it keeps the order `leq`.

    >>> import chains
    >>> ising(chains.graph("path:2"), 3).stationary()[1, 1]
    Fraction(3, 8)
    """
    sites = Sites(graph)

    def moves(odds: Number) -> Weights:
        """All that matters of the uniform is the least sum, or if odds < 1 the greatest, that gives +1."""
        sign, odds = (1, odds) if odds >= 1 else (-1, 1 / odds)
        found: Weights = {}
        for v, around in enumerate(sites.around):
            sums = range(-len(around), len(around) + 3, 2)
            cuts = [ZERO, *(odds**s / (1 + odds**s) for s in sums[:-1]), ONE]
            found |= {(v, sign, s): (b - a) / sites.count for s, (a, b) in zip(sums, pairwise(cuts)) if a != b}
        return found

    def update(x: Values, move: tuple[int, int, int]) -> Values:
        v, sign, least = move
        return changed(x, v, 1 if sign * sum(map(x.__getitem__, sites.around[v])) >= least else -1)

    def flip(x: Values) -> Values:
        return tuple(-spin for spin in x)

    law, shown, notes = _moves(moves, weight, "weight")
    chain = by_moves(sites.space((-1, 1)), f"ising({shown})", law, update, "monotone", [*sites.symmetries, flip])
    chain.rows.notes.update(notes)
    chain.couplings["monotone"].symmetric = True
    return on_sites(chain, (-1, 1), below)


def _moves(moves: Callable[[Number], Weights], odds: Any, name: str) -> tuple[Law, str, dict[str, None]]:
    """The law of a move, given positive odds; the odds as text; and notes on how they were read."""
    with noting(notes := dict[str, None]()):
        if not all(everywhere(lambda: exact(odds) > 0)):
            raise InputError(f"the {name} must be positive, not {show(odds)}.")
    return piecewise(lambda: Law.trusted(moves(exact(odds))))(), f"{name}={show(piecewise(exact)(odds))}", notes
