"""Flows: couplings of any number of particles, on finite and continuous spaces alike."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from chains.core.chain import Chain
from chains.core.coupling import Coupling, Node, two_chains
from chains.core.derived import name_of
from chains.core.law import Quantiles, Weights, as_law
from chains.core.maps import Draw, tabulated
from chains.core.numbers import ONE, ZERO, whole
from chains.core.parts import fixing, per_part
from chains.core.rows import Rows
from chains.core.states import State
from chains.errors import InputError, StepError
from chains.linalg.arrays import Array
lazy from chains.continuous.particles import trajectories

Move = Callable[[Any, State, tuple[State, ...]], tuple[State, tuple[State, ...]]]


class Kernel(Protocol):
    """What a flow moves its particles by. A chain is one; a law is one that ignores x."""

    def sample(self, r: Any, x: State) -> State: ...
    def weight(self, x: State, y: State) -> Any: ...


class Flow(Coupling):
    """`move(r, m, xs)` takes the memory m and any number of particles to the next memory and places.

    `first_memory` is the law of the memory at time 0, or a function of r that draws it. Particles that are together
    must stay together, and their order must not matter. As a coupling, a flow is its view of two particles.
    """

    _draw: Draw | None = None

    def __init__(self, kernel: Any, move: Move, first_memory: Any = None, name: str = "flow") -> None:
        if not hasattr(kernel, "sample") or not callable(move):
            raise InputError(
                f"a flow takes a chain or a kernel, and then a function move(r, m, xs); got {kernel!r:.60}."
            )
        if isinstance(first_memory, Mapping):
            first_memory = as_law(first_memory).sample
        elif first_memory is not None and not callable(first_memory):
            raise InputError(f"the first memory is a law, such as {{0: 1}}, or a function; got {first_memory!r:.60}.")

        def checked(r: Any, m: State, xs: tuple[State, ...]) -> tuple[State, tuple[State, ...]]:
            match moved := move(r, m, xs):
                case m, tuple() | list() | np.ndarray() as ys if len(ys) == len(xs):
                    if m is not None and not first_memory:
                        raise StepError(f"the move returns the memory {m!r:.60}, but the flow has no first_memory.")
                    return m, tuple(ys)
            raise StepError(f"the move must return (m, ys), with {len(xs)} places in ys; got {moved!r:.60}.")

        self.kernel, self.move = kernel, checked

        def remembering(x: State, y: State, m: State, r: Any) -> Node:
            m, (x, y) = checked(r, m, (x, y))
            return x, y, m

        def forgetful(x: State, y: State, r: Any) -> Node:
            return checked(r, None, (x, y))[1]

        super().__init__(
            (kernel, kernel), name, step=remembering if first_memory else forgetful, first_memory=first_memory
        )

    def memory(self, r: Any) -> State:
        """Draw the memory at time 0: None, for a flow that has none."""
        return self.first_memory(r) if self.first_memory else None

    @staticmethod
    def from_map(kernel: Kernel, draw: Draw, name: str | None = None) -> Flow:
        """From `draw(r)`, which returns a map F(x). Its draws are shared; those inside F are made for each x."""
        if not callable(draw):
            raise InputError("Flow.from_map takes a chain, and then a function draw(r) that returns a map F(x).")
        name = name or name_of(draw, "flow")
        flow = Flow(kernel, lambda r, m, xs: (m, r.each(draw(r), xs)), name=name)
        flow._draw = draw
        return flow

    @staticmethod
    def independent(kernel: Any) -> Flow:
        """Particles in distinct states move independently."""
        flow = Flow(kernel, lambda r, m, xs: (m, r.each(lambda x: kernel.sample(r, x), xs)), name="independent")
        flow.factors = flow.symmetric = True
        return flow

    @staticmethod
    def inverse_cdf(chain: Any) -> Flow:
        """One shared uniform, inverted through each row in the order of `states`."""
        inverse = _InverseRows(two_chains(chain)[0])
        flow = Flow.from_map(chain, inverse.draw, "inverse_cdf")
        flow.rows = Rows(inverse.row, "pair")
        flow.rows.first = chain.rows.first
        return flow

    def power(self, n: int) -> Flow:
        """The flow that takes n steps at a time."""
        n = whole(n, "n", 1)

        def stage(r: Any, value: tuple[State, tuple[State, ...]]) -> tuple[State, tuple[State, ...]]:
            return self.move(r, *value)

        def move(r: Any, m: State, xs: tuple[State, ...]) -> tuple[State, tuple[State, ...]]:
            return r.fold((stage for _ in range(n)), (m, xs))

        pairs = super().power(n)
        flow = Flow(pairs.chain, move, self.first_memory, pairs.name)
        flow.rows, flow.symmetric = pairs.rows, self.symmetric
        return flow

    def at(self, **values: Any) -> Flow:
        pairs = super().at(**values)
        flow = Flow(pairs.chain, fixing(values)(self.move), pairs.first_memory, self.name)
        flow.rows, flow.symmetric, flow.factors = pairs.rows, self.symmetric, self.factors
        return flow

    def simulate(self, start: Any, steps: int, seed: Any = None) -> list[Node]:
        if hasattr(self.kernel, "space"):
            return super().simulate(start, steps, seed)
        return [tuple(pair) for pair in trajectories(self, start, steps, seed)]

    @per_part
    def maps(self) -> tuple[Array, list[Any]] | None:
        if not self._draw:
            return None
        self.rows.narrow()
        return tabulated(self._draw, self.chain.space)


class _InverseRows:
    """The quantile function of each row of a chain, in the order of its states."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    @per_part
    def _of(self) -> Callable[[State], Quantiles]:
        rows, index = self._chain.rows, self._chain.space.index
        return cache(lambda x: Quantiles(sorted(rows[x].items(), key=lambda item: index[item[0]])))

    def draw(self, r: Any) -> Callable[[State], State]:
        u = r.uniform()
        return lambda x: self._of()(x)(u)

    def row(self, pair: Node) -> Weights:
        """Both copies are constant between one cut of [0, 1) and the next."""
        first, second = map(self._of(), pair)
        pieces = pairwise(sorted([ZERO, *first.cuts, *second.cuts, ONE]))
        return {(first(low), second(low)): high - low for low, high in pieces if high != low}
