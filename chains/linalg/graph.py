"""Search on the graph of a square matrix's non-zero entries."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse import csgraph, csr_array

from chains.linalg.arrays import Array
from chains.linalg.matrix import Matrix


def levels(matrix: Matrix, sources: Array) -> Array:
    """The least number of steps from any source to each vertex; -1 where there is no path."""
    indptr, indices = matrix.indptr.tolist(), matrix.indices.data
    level, queue = [-1] * matrix.size, sources.tolist()
    for source in queue:
        level[source] = 0
    for i in queue:
        onward = level[i] + 1
        for j in indices[indptr[i] : indptr[i + 1]]:
            if level[j] < 0:
                level[j] = onward
                queue.append(j)
        if len(queue) == matrix.size:
            break
    return np.array(level, np.int64)


def reaching(matrix: Matrix, targets: Array) -> Array:
    """From which vertices a path leads into the mask `targets`."""
    return levels(matrix.flipped, np.flatnonzero(targets)) >= 0 if targets.any() else targets


def components(matrix: Matrix) -> Array:
    """A label for each vertex, equal within a strongly connected component."""
    first = np.zeros(1, np.intp)
    if levels(matrix, first).min() >= 0 and levels(matrix.flipped, first).min() >= 0:
        return np.zeros(matrix.size, np.intp)
    pattern = csr_array((np.ones(matrix.entries), matrix.indices, matrix.indptr), shape=(matrix.size,) * 2)
    return csgraph.connected_components(pattern, connection="strong")[1]


def classes(matrix: Matrix) -> tuple[list[Array], list[Array]]:
    """The components that no edge leaves, and the others; each list in the order of first vertices."""
    label = components(matrix)
    source = label[matrix.rows]
    leaks = np.zeros(matrix.size, bool)
    leaks[source[source != label[matrix.indices]]] = True
    groups = np.split(np.argsort(label, kind="stable"), np.cumsum(np.bincount(label))[:-1])
    groups.sort(key=lambda group: group[0])
    return [g for g in groups if not leaks[label[g[0]]]], [g for g in groups if leaks[label[g[0]]]]


def periods(matrix: Matrix, groups: Sequence[Array]) -> list[int]:
    """For each of these components, the greatest common divisor of the lengths of its cycles; 0 if it has none."""
    label = np.full(matrix.size, -1)
    for k, group in enumerate(groups):
        label[group] = k
    inside = (label[matrix.rows] == label[matrix.indices]) & (label[matrix.rows] >= 0)
    rows, cols = matrix.rows[inside], matrix.indices[inside]
    indptr = np.r_[0, np.cumsum(np.bincount(rows, minlength=matrix.size))]
    level = levels(Matrix(matrix.size, indptr, cols, cols, matrix.den, False), np.array([g[0] for g in groups]))
    found = np.zeros(len(groups), np.int64)
    np.gcd.at(found, label[rows], level[rows] + 1 - level[cols])
    return found.tolist()


def orbits(size: int, permutations: Sequence[Array]) -> Array:
    """The least member of each point's orbit, under the group that the permutations generate."""
    least = np.arange(size)
    while True:
        settled = True
        for permutation in permutations:
            image = least[permutation]
            if (moved := np.flatnonzero(image != least)).size:
                a, b, settled = least[moved], image[moved], False
                least[np.maximum(a, b)] = np.minimum(a, b)  # hook one root under another, then flatten
                while not np.array_equal(jumped := least[least], least):
                    least = jumped
        if settled:
            return least
