"""Coupling by splitting: the Gamma and MultiGamma couplers, (6) of Breyer and Roberts (2000)."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from chains.continuous.small_sets import SmallSet
from chains.core.chain import Chain
from chains.core.coupling import Coupling, Node
from chains.core.flow import Flow
from chains.core.numbers import whole
from chains.core.states import State, listed, spell
from chains.couplers.inputs import a_flow, noted
from chains.couplers.minorisation import Minorisation
from chains.couplers.one_step import doeblin
from chains.couplers.proposals import Places, coupler_name
from chains.errors import InputError


@noted
def gamma(flow: Any, small_set: Any = None, epsilon: Any = None, mu: Any = None) -> Flow:
    """The Gamma coupler: a particle of the small set that has moved from x to y goes instead to one shared draw
    from mu, if epsilon mu(y) / p(x, y) is above one shared uniform.

    Left out, the set is all states, and the minorisation is the largest on it. On a continuous space `epsilon` and
    `mu` must be given, and the set is a predicate.
    """
    flow = a_flow(flow)
    coupled = _regenerating(flow, [_small(flow.kernel, small_set, epsilon, mu)], "gamma")
    coupled.symmetric = flow.symmetric and small_set is None and mu is None
    return coupled


@noted
def multigamma(flow: Any, small_sets: Iterable[Any]) -> Flow:
    """`gamma` on several disjoint sets, with a draw for each, and one uniform for all.

    Each of `small_sets` is a set, a triple (set, epsilon, mu), or a result of `chains.minorisation`.
    """
    flow = a_flow(flow)
    if not isinstance(small_sets, Iterable) or not (given := list(listed(small_sets))):
        raise InputError("small_sets is a list of one or more sets of states, such as [[0, 1], [2, 3]].")
    smalls = [_small(flow.kernel, *(item if _is_triple(flow.kernel, item) else [item])) for item in given]
    if isinstance(flow.kernel, Chain):
        owner: dict[State, int] = {}
        for i, small in enumerate(smalls, 1):
            for x in small.small_set:
                if owner.setdefault(x, i) != i:
                    raise InputError(f"the small sets must be disjoint, but {spell(x)} is in sets {owner[x]} and {i}.")
    else:
        for i, small in enumerate(smalls):
            small.others = smalls[:i]
    return _regenerating(flow, smalls, "multigamma")


def _regenerating(flow: Flow, smalls: list[Any], name: str) -> Flow:
    p = flow.kernel

    def regenerate(r: Any, xs: Places, moved: Places) -> Places:
        xi, ys = r.uniform(), moved
        for small in smalls:
            taken = [xi * p.weight(x, y) < small.weight(x, y) for x, y in zip(xs, moved)]
            if np.any(taken):
                z = small.sample(r, xs)
                ys = tuple([r.where(take, z, y) for take, y in zip(taken, ys)])
        return ys

    def move(r: Any, m: State, xs: Places) -> tuple[State, Places]:
        stages = [lambda r, now: flow.move(r, *now), lambda r, now: (now[0], regenerate(r, xs, now[1]))]
        return r.fold(stages, (m, xs))

    return Flow(p, move, flow.first_memory, coupler_name(name, flow))


@noted
def splitting(coupling: Any, small_set: Any = None, n: int = 1, epsilon: Any = None, mu: Any = None) -> Coupling:
    """Nummelin's splitting, as a coupling of `P.power(n)`.

    When both copies are in the small set, they go to one draw from mu with probability epsilon, and otherwise move
    independently by the residual kernel. Elsewhere they take n steps of `coupling`; given a chain, of Doeblin's.
    """
    base = doeblin(coupling) if isinstance(coupling, Chain) else coupling
    base = base if isinstance(base, Coupling) else a_flow(base)
    if not isinstance(base.chain, Chain) or base.chains[0] is not base.chains[1]:
        raise InputError("splitting joins two copies of one finite chain. On a continuous space, use chains.gamma.")
    section = base if whole(n, "n", 1) == 1 else base.power(n)
    small = _small(section.chain, small_set, epsilon, mu)
    residual = small.residual()

    def step(*arguments: Any) -> Node:
        node, r = arguments[:-1], arguments[-1]
        if node[0] not in small or node[1] not in small:
            return r.pick(section.rows[node])
        memory = r.pick(section.rows[node])[2:] if base.first_memory else ()
        if r.bernoulli(small.mass()):
            return (z := small.sample(r), z, *memory)
        return (*r.each(lambda x: residual.sample(r, x), node[:2]), *memory)

    return Coupling(section.chain, coupler_name("splitting", base, n=n), step=step, first_memory=base.first_memory)


def _small(kernel: Any, small_set: Any, epsilon: Any = None, mu: Any = None) -> Any:
    if not isinstance(kernel, Chain):
        return SmallSet(kernel, small_set, epsilon, mu)
    if not isinstance(small_set, Minorisation):
        return Minorisation(kernel, small_set, epsilon, mu)
    if epsilon is not None or mu is not None:
        raise InputError("a minorisation has its own epsilon and mu: leave them out.")
    if small_set.chain.unit != kernel.unit:
        raise InputError(
            f"the minorisation is of {small_set.chain.unit} steps, but the flow takes {kernel.unit} at a time. "
            "Use flow.power(n), or for splitting give n."
        )
    return Minorisation(kernel, small_set.small_set, *small_set.given)


def _is_triple(kernel: Any, item: Any) -> bool:
    """Whether this is (set, epsilon, mu), and not a set of three states."""
    if not isinstance(item, tuple | list) or len(item) != 3:
        return False
    if not isinstance(kernel, Chain) or isinstance(item[2], Mapping | list | np.ndarray):
        return True
    return not isinstance(item[0], Hashable) or (
        item[0] not in kernel.space and (item[0] is None or isinstance(item[0], Iterable) or callable(item[0]))
    )
