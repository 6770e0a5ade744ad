"""What has powers: a matrix, its transpose, or a `Sandwich`."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from chains.linalg.arrays import Array
from chains.linalg.matrix import Matrix


class Operator(Protocol):
    @property
    def size(self) -> int: ...
    @property
    def entries(self) -> int: ...  # multiplications, for one column
    @property
    def terms(self) -> int: ...  # roundings in one entry of a float product, those of the image apart
    @property
    def scale(self) -> int: ...
    @property
    def rational(self) -> bool: ...
    @property
    def image(self) -> Any: ...
    def step(self, block: Array) -> Array: ...


class Transposed:
    """The transpose of a square matrix, as far as taking its powers needs."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix, self.size, self.entries, self.rational = matrix, matrix.size, matrix.entries, matrix.rational
        self.scale, self.terms = matrix.scale, int(np.bincount(matrix.indices).max())

    @cached_property
    def image(self) -> Any:
        image = self._matrix.image.T
        return image if isinstance(image, np.ndarray) else image.tocsr()

    def step(self, block: Array) -> Array:
        matrix = self._matrix
        return matrix.flipped.times(block if (matrix.den == self.scale).all() else block * matrix.cofactors[:, None])
