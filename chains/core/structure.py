"""What a chain's matrix says of it, by position: its classes, its stationary vector, its symmetries."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chains.core.law import Weights
from chains.core.numbers import show
from chains.core.parts import per_part
from chains.core.states import State, spell
from chains.draws.guards import described
from chains.errors import InputError
from chains.linalg import graph
from chains.linalg.arrays import Array, over_one_denominator
from chains.linalg.matrix import Matrix
from chains.linalg.stationary import evident_vector, rough_vector, solved_vector
from chains.linalg.symmetry import automorphisms, preserves
lazy from chains.core.chain import Chain


class Structure:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    @per_part
    def classes(self) -> tuple[list[Array], list[Array]]:
        """The closed communicating classes, and the others."""
        return graph.classes(self._chain.matrix())

    @per_part
    def periods(self) -> list[int]:
        """The period of each closed class."""
        return graph.periods(self._chain.matrix(), self.classes()[0])

    @per_part
    def stationary(self) -> tuple[Array, Any]:
        """The stationary law, as numerators and their sum."""
        matrix, evident = self._recurrent()
        num = self._spread(solved_vector(matrix) if evident is None else evident)
        return num, num.sum()

    @per_part
    def rough_stationary(self) -> tuple[Array, float] | None:
        """If the exact law would take a large linear system: floats, and a bound on their distance from it."""
        matrix, evident = self._recurrent()
        if evident is not None or not matrix.rational or matrix.size <= 20 or not (rough := rough_vector(matrix)):
            return None
        return self._spread(rough[0]), rough[1]

    @per_part
    def _recurrent(self) -> tuple[Matrix, Array | None]:
        """The matrix on the one closed class, and its fixed vector if that is evident."""
        if len(closed := self.classes()[0]) > 1:
            raise InputError(f"the stationary law is not unique: the closed classes are {self.named(closed)}.")
        matrix = self._chain.matrix().within(self._spread(np.ones(len(closed[0]), bool)))
        return matrix, evident_vector(matrix)

    def _spread(self, values: Array) -> Array:
        """From values on the closed class, those on all states."""
        spread = np.zeros(self._chain.matrix().size, values.dtype)
        spread[self.classes()[0][0]] = values
        return spread

    def named(self, groups: list[Array]) -> str:
        """Sets of positions as sets of states, shortened."""
        states = self._chain.states
        sets = [
            f"{{{', '.join(spell(states[i]) for i in group[:6])}{', ...' * (len(group) > 6)}}}" for group in groups[:8]
        ]
        return ", ".join(sets) + f", ... ({len(groups):,} in all)" * (len(groups) > 8)

    def vector(self, law: Weights) -> tuple[Array, Any]:
        """A law as numerators by position, and their denominator."""
        space = self._chain.space
        num, (values, den) = np.zeros(len(space), object), over_one_denominator(list(law.values()))
        num[[space.position(x) for x in law]] = values
        return num, den

    @per_part
    def permutations(self) -> list[Array]:
        """The declared symmetries as permutations, each checked exactly to leave the matrix unchanged."""
        return [self._permutation(symmetry) for symmetry in self._chain.symmetries]

    @per_part
    def automorphisms(self) -> list[Array]:
        """`permutations`; or if none are declared, any that a short search finds. A coupling need not respect them."""
        matrix = self._chain.matrix()
        if self._chain.symmetries or not matrix.rational or matrix.size < 60:
            return self.permutations()
        dense = 4 * matrix.entries > matrix.size**2
        return automorphisms(matrix, rounds=matrix.size // 4 if dense else 5 * matrix.size, orbits_only=True)

    def _permutation(self, symmetry: Callable[[State], State]) -> Array:
        chain, name = self._chain, f"the symmetry {getattr(symmetry, '__name__', symmetry)}"
        states, index, matrix = chain.states, chain.space.index, chain.matrix()
        try:
            moved = np.array([index.get(symmetry(x), -1) for x in states])
        except Exception as error:
            raise InputError(f"{name} raised {described(error)}") from error
        if moved.min() < 0:
            raise InputError(f"{name} takes {spell(states[moved.argmin()])} out of the state space.")
        if (hits := np.bincount(moved)).max() > 1:
            raise InputError(f"{name} takes two states to {spell(states[hits.argmax()])}.")
        if preserves(matrix, moved):
            return moved
        x, y = next(
            (x, y) for x in states for y, p in chain.rows[x].items() if chain.weight(symmetry(x), symmetry(y)) != p
        )
        there, image = chain.weight(x, y), chain.weight(symmetry(x), symmetry(y))
        raise InputError(
            f"{name} is false: the chain moves from {spell(x)} to {spell(y)} with probability {show(there)}, "
            f"but from {spell(symmetry(x))} to {spell(symmetry(y))} with {show(image)}."
        )
