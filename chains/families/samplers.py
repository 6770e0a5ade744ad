"""The Metropolis-Hastings rule and the Gibbs sweep, for finite and continuous spaces alike."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from chains.core.coupling import Coupling, Node
from chains.core.flow import Flow
from chains.core.states import State
from chains.couplers.proposals import Places


class Hastings:
    """Rule (8) of Breyer and Roberts (2000). `pi(x)` is the target's weight; `uniform(r)` draws one, as a weight."""

    def __init__(self, pi: Callable[[State], Any], proposal: Any, uniform: Any, symmetric: bool = False) -> None:
        self.pi, self.proposal, self._uniform, self._symmetric = pi, proposal, uniform, symmetric

    def flux(self, x: State, z: State) -> Any:
        """pi(x) q(x, z), less any factor that it shares with pi(z) q(z, x)."""
        return self.pi(x) if self._symmetric else self.pi(x) * self.proposal.weight(x, z)

    def accept(self, r: Any, xs: Places, zs: Places) -> Places:
        """Each particle goes from x to its proposal z, or stays, by one uniform that all share."""
        psi = self._uniform(r)
        return tuple([r.where(psi * self.flux(x, z) < self.flux(z, x), z, x) for x, z in zip(xs, zs)])

    def step(self, x: State, r: Any) -> State:
        return self.accept(r, (x,), (self.proposal.sample(r, x),))[0]

    def through(self, kernel: Any, proposals: Coupling) -> Coupling:
        """The coupling of `kernel`, the chain of this rule, that couples the proposals by `proposals`."""

        def move(r: Any, m: State, xs: Places) -> tuple[State, Places]:
            def decide(r: Any, now: tuple[State, Places]) -> tuple[State, Places]:
                return now[0], self.accept(r, xs, now[1])

            return r.fold([lambda r, now: proposals.move(r, *now), decide], (m, xs))  # type: ignore[attr-defined]

        def step(*arguments: Any) -> Node:
            node, r = arguments[:-1], arguments[-1]
            proposed = r.pick(proposals.rows[node])
            return *self.accept(r, node[:2], proposed[:2]), *proposed[2:]

        name = f"{proposals.name} through the proposal"
        if isinstance(proposals, Flow):
            return Flow(kernel, move, proposals.first_memory, name)
        return Coupling(kernel, name, step=step, first_memory=proposals.first_memory)


class Sweep:
    """Each coordinate i of `sites` in turn is drawn from its conditional law, a kernel from states to values."""

    def __init__(self, sites: Sequence[tuple[int, Any]]) -> None:
        self.sites = sites

    def step(self, x: State, r: Any) -> State:
        for i, conditional in self.sites:
            x = _replaced(x, i, conditional.sample(r, x))
        return x

    def weight(self, x: State, y: State) -> Any:
        """The density of a whole sweep: the product of pi_i(y_i | y_1, ..., y_(i-1), x_(i+1), ..., x_d)."""
        factors = []
        for i, conditional in self.sites:
            value = y[i] if isinstance(y, tuple) else y[:, i]
            factors.append(conditional.weight(x, value))
            x = _replaced(x, i, value)
        return reduce(mul, factors)


def _replaced(x: State, i: int, value: Any) -> State:
    if isinstance(x, tuple):
        return (*x[:i], value, *x[i + 1 :])
    x = np.array(x, np.result_type(x, value))
    x[:, i] = value
    return x
