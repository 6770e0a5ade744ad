"""Graphs by name, such as `grid:3x3`."""

import re
from typing import Any

lazy import networkx

from chains.errors import InputError
from chains.work import limits

# Each form, with the networkx function that builds it and a bound on its vertices and edges.
GRAPHS = {
    "path:N": ("path_graph", lambda n: 2 * n),
    "cycle:N": ("cycle_graph", lambda n: 2 * n),
    "complete:N": ("complete_graph", lambda n: n * n // 2),
    "star:N": ("star_graph", lambda n: 2 * n),
    "wheel:N": ("wheel_graph", lambda n: 3 * n),
    "cube:N": ("hypercube_graph", lambda n: n * 2 ** min(n, 64)),
    "grid:MxN": ("grid_2d_graph", lambda m, n: 3 * m * n),
    "bipartite:MxN": ("complete_bipartite_graph", lambda m, n: m * n + m + n),
    "petersen": ("petersen_graph", lambda: 25),
}


def graph(name: str) -> Any:
    """A networkx graph by name: one of the forms in `GRAPHS`, or a list of edges such as `0-1,1-2`.

    >>> graph("grid:2x3").number_of_edges(), sorted(graph("a-b,b-c"))
    (7, ['a', 'b', 'c'])
    """
    for form, (function, bound) in GRAPHS.items():
        if match := re.fullmatch(re.sub("[MN]", "([0-9]{1,18})", form), name.strip()):
            sizes = list(map(int, match.groups()))
            limits.allow("states", bound(*sizes), f"vertices and edges of {name}")  # type: ignore[operator]
            return getattr(networkx, function)(*sizes)
    edges = [re.fullmatch(r"\s*(\w+)-(\w+)\s*", edge, re.ASCII) for edge in name.split(",")]
    if not all(edges):
        raise InputError(f"there is no graph {name!r}. Try {', '.join(GRAPHS)}, or edges such as 0-1,1-2.")
    return networkx.Graph([[int(v) if v.isdigit() else v for v in edge.groups()] for edge in edges if edge])
