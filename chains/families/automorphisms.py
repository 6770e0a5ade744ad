"""The symmetries of a small graph, which the chains built on it inherit."""

from typing import Any

from chains.core.numbers import ONE
from chains.core.states import State, plain
from chains.errors import InputError
from chains.linalg import symmetry
from chains.linalg.matrix import Matrix

Neighbours = dict[State, frozenset[State]]


def neighbours_of(graph: Any) -> Neighbours:
    """The neighbours of each vertex of a simple undirected networkx graph."""
    if not hasattr(graph, "adj"):
        raise InputError(f"expected a networkx graph, such as chains.graph('grid:3x3'); got {graph!r}.")
    neighbours = {plain(v): frozenset(map(plain, graph.adj[v])) for v in graph}
    if graph.is_directed() or graph.size() * 2 != sum(map(len, neighbours.values())):
        raise InputError("this chain needs an undirected graph with no loops and no repeated edges.")
    return neighbours


def automorphisms(neighbours: Neighbours) -> list[dict[State, State]]:
    """Generators of the automorphism group; or of a subgroup, if the search grows long."""
    vertices, place = list(neighbours), {v: i for i, v in enumerate(neighbours)}
    if not 1 < len(vertices) <= 64:
        return []
    adjacency = Matrix.from_rows([dict.fromkeys(near, ONE) for near in neighbours.values()], place, len(place))
    return [{v: vertices[i] for v, i in zip(vertices, g)} for g in symmetry.automorphisms(adjacency, rounds=1000)]
