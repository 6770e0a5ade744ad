"""Exact maximum flow and optimal transport, in any ordered field."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from chains.linalg.arrays import WORD, Array, over_one_denominator


class Shipment:
    """A flow from sources to sinks. `into[j][i]` has gone from i to j; `supply` and `demand` are what is left."""

    def __init__(self, supply: Sequence[Any], demand: Sequence[Any]) -> None:
        self.supply, self.demand = list(supply), list(demand)
        self.into: list[dict[int, Any]] = [{} for _ in demand]

    def fill(self, routes: Sequence[Sequence[int]]) -> tuple[set[int], set[int]]:
        """Ship all that can go, from each source i to the sinks `routes[i]`.

        Return the sources and the sinks that the supply which is left can reach: a minimum cut.
        """
        sources: set[int] = set()
        sinks: set[int] = set()
        for first in range(len(routes)):
            while self.supply[first] and first not in sources:
                self._augment(first, routes, sources, sinks)
        return sources, sinks

    def _augment(self, first: int, routes: Sequence[Sequence[int]], sources: set[int], sinks: set[int]) -> None:
        """Ship along a shortest path from `first`. If there is none, add all that it reaches to the cut."""
        sender, relieved, queue = dict[int, int](), {first: -1}, [first]
        for i in queue:
            for j in routes[i]:
                if j not in sender and j not in sinks:
                    sender[j] = i
                    if self.demand[j]:
                        return self._ship(first, j, sender, relieved)
            for j in routes[i]:
                if sender.get(j) == i:
                    for k in self.into[j]:
                        if k not in relieved and k not in sources:
                            relieved[k] = j
                            queue.append(k)
        sources.update(relieved)
        sinks.update(sender)

    def _ship(self, first: int, last: int, sender: dict[int, int], relieved: dict[int, int]) -> None:
        forward, backward = [(sender[last], last)], []
        while (i := forward[-1][0]) != first:
            backward.append((i, j := relieved[i]))
            forward.append((sender[j], j))
        mass = min(self.supply[first], self.demand[last], *(self.into[j][i] for i, j in backward))
        self.supply[first] -= mass
        self.demand[last] -= mass
        for i, j in forward:
            self.into[j][i] = self.into[j].get(i, 0) + mass
        for i, j in backward:
            self.into[j][i] -= mass
            if not self.into[j][i]:
                del self.into[j][i]

    def plan(self) -> dict[tuple[int, int], Any]:
        return {(i, j): mass for j, senders in enumerate(self.into) for i, mass in senders.items()}


class Transport(NamedTuple):
    """A plan, and potentials with f[i] - g[j] <= cost[i][j] which show that none is cheaper."""

    plan: dict[tuple[int, int], Any]
    f: list[Any]
    g: list[Any]


def transport(supply: Sequence[Any], demand: Sequence[Any], cost: Sequence[Sequence[Any]]) -> Transport:
    """The cheapest way to move one positive mass onto an equal one, by the primal-dual method.

    >>> transport([1, 1], [1, 1], [[1, 2], [2, 5]]).plan
    {(1, 0): 1, (0, 1): 1}
    """
    prices, scale = _scaled(cost)
    shipment, f, g = Shipment(supply, demand), prices.min(axis=1), 0 * prices[0]
    while True:
        slack, routes = prices + g - f[:, None], [list[int]() for _ in supply]
        for i, j in zip(*(places.tolist() for places in (slack == 0).nonzero())):
            routes[i].append(j)
        sources, sinks = shipment.fill(routes)
        if not sources:
            break
        rise = slack[list(sources)][:, [j for j in range(len(g)) if j not in sinks]].min()
        f[list(sources)] += rise
        g[list(sinks)] += rise
    found = Transport(shipment.plan(), *([a / scale for a in side.tolist()] for side in (f, g)))
    if not is_optimal(found, supply, demand, cost):
        raise AssertionError("a transport plan does not agree with its dual")
    return found


def _scaled(cost: Sequence[Sequence[Any]]) -> tuple[Array, fmpq]:
    """The costs times a common denominator; as machine words, if no potential can overflow."""
    prices, den = over_one_denominator([c for row in cost for c in row])
    if set(map(type, prices)) == {fmpz} and abs(prices).max() * 4 * len(prices) < WORD:
        prices = prices.astype(np.int64)
    return prices.reshape(len(cost), -1), fmpq(den)


def is_optimal(found: Transport, supply: Sequence[Any], demand: Sequence[Any], cost: Sequence[Sequence[Any]]) -> bool:
    """Whether the plan and the potentials are both feasible, and have one value."""
    (plan, f, g), left, right = found, list(supply), list(demand)
    for (i, j), mass in plan.items():
        left[i] -= mass
        right[j] -= mass
    if any(left) or any(right) or not all(mass > 0 for mass in plan.values()):
        return False
    primal = sum(mass * cost[i][j] for (i, j), mass in plan.items())
    dual = sum(p * a for p, a in zip(supply, f)) - sum(q * b for q, b in zip(demand, g))
    return primal == dual and all(a - b <= c for a, row in zip(f, cost) for b, c in zip(g, row))
