"""Every small graph, for a sweep."""

from typing import Any

lazy import networkx

from chains.core.numbers import whole
from chains.errors import TooLarge

_ATLAS = 7  # the most vertices of a graph in Read and Wilson's atlas, which networkx carries


def graphs(max_vertices: int, connected: bool = False) -> list[Any]:
    """One networkx graph of each shape with 1..max_vertices vertices: by fewest vertices, then by fewest edges.

    >>> len(graphs(4)), len(graphs(4, connected=True))
    (18, 10)
    """
    if whole(max_vertices, "max_vertices", 1) > _ATLAS:
        raise TooLarge(
            f"too large: graphs are listed up to {_ATLAS} vertices. For more, give sweep a list of your own."
        )
    found = [graph for graph in networkx.graph_atlas_g() if 1 <= len(graph) <= max_vertices]
    for graph in found:
        graph.name = ",".join(f"{u}-{v}" for u, v in graph.edges)
    return [graph for graph in found if not connected or networkx.is_connected(graph)]
