"""Handing a chain, or the product chain of a coupling, to other libraries."""

from abc import ABC, abstractmethod
from typing import Any

lazy import networkx
lazy import sympy
lazy from scipy.sparse import csr_array

from chains.core.parts import each_part
from chains.errors import InputError
from chains.linalg.arrays import Array
from chains.linalg.matrix import Matrix
from chains.work import limits
lazy from chains.core.chain import Chain


class Exports(ABC):
    """Rows and columns are in the order of `states`."""

    @abstractmethod
    def as_chain(self) -> Chain: ...

    def to_sympy(self) -> Any:
        """The exact transition matrix."""
        chain = self.as_chain()
        size, index = len(chain.states), chain.space.index
        limits.allow("transitions", size**2, "entries of a dense matrix")
        matrix = sympy.zeros(size, size)
        for (x, y), p in self._transitions().items():
            matrix[index[x], index[y]] = p
        return matrix

    def to_numpy(self) -> Array:
        """The transition matrix, rounded to floats."""
        matrix = self._numeric()
        limits.allow("transitions", matrix.size**2 / 10, "tens of entries of a dense matrix")
        return matrix.dense(matrix.floats)

    def to_scipy(self) -> Any:
        """The transition matrix, rounded to floats, as a CSR array."""
        matrix = self._numeric()
        return csr_array((matrix.floats, matrix.indices, matrix.indptr), shape=(matrix.size,) * 2, copy=True)

    def to_networkx(self) -> Any:
        """A directed graph on the states, whose edges have their exact probability as `weight`."""
        graph = networkx.DiGraph()
        graph.add_nodes_from(self.as_chain().states)
        graph.add_weighted_edges_from((x, y, p) for (x, y), p in self._transitions().items())
        return graph

    def _transitions(self) -> dict[Any, Any]:
        chain = self.as_chain()
        each_part(chain.matrix)  # refuses a chain that is too large, and finds the rows in bulk
        return {(x, y): p for x in chain.states for y, p in chain.row(x).items()}

    def _numeric(self) -> Matrix:
        (part, matrix), *others = each_part(self.as_chain().matrix)
        if part or others:
            raise InputError("floats cannot hold a parameter. Give it a value with .at(...), or use .to_sympy().")
        return matrix
