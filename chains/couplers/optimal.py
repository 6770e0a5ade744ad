"""The best one-step coupling for a metric."""

from collections.abc import Callable
from functools import cache
from typing import Any

from chains.core.coupling import Coupling, Node, two_chains
from chains.core.law import Weights
from chains.core.numbers import exact, public
from chains.core.parameters.fields import inner, irrational, outer
from chains.core.parts import fixing, per_part
from chains.core.rationals import inexact
from chains.core.relations import Codes, Relation, a_relation, along
from chains.core.states import State
from chains.linalg.transport import Transport, transport
from chains.work import limits


class Measured(Coupling):
    """A coupling that was made for a metric. Its powers keep that metric, and so does `at`."""

    def __init__(self, chains: Any, name: str, row: Callable[[Node], Weights], metric: Relation) -> None:
        super().__init__(chains, name, row=row)
        self.metric = metric

    def power(self, n: int) -> Measured:
        plain = super().power(n)
        return Measured(plain.chains, plain.name, plain.rows.__getitem__, self.metric)

    def at(self, **values: Any) -> Measured:
        def metric(x: State, y: State) -> Any:
            value = self.metric(x, y)
            return value if irrational(value) or inexact(value) else public(exact(value))

        plain = super().at(**values)
        return Measured(plain.chains, plain.name, plain.rows.__getitem__, fixing(values)(metric))


class Optimal(Measured):
    """From each pair, the next pair has the least mean distance that any coupling of the two rows can give."""

    def __init__(self, chains: Any, metric: Relation) -> None:
        super().__init__(chains, "optimal", self._row, metric)

    def at(self, **values: Any) -> Optimal:
        valued = super().at(**values)
        return Optimal(valued.chains, valued.metric)

    @per_part
    def _remembered(self) -> Relation:
        return cache(self.metric)

    def _solved(self, pair: Node) -> tuple[list[State], list[State], Transport]:
        mu, nu = (chain.rows[x] for chain, x in zip(self.chains, pair))
        limits.allow("pairs", len(mu) * len(nu), "pairs of states in one transport problem")
        code = Codes()
        codes = [along(self._remembered(), "metric", x, nu, code.__getitem__) for x in mu]
        values = inner(list(code))
        cost = [[values[k] for k in row] for row in codes]
        return list(mu), list(nu), transport(list(mu.values()), list(nu.values()), cost)

    def _row(self, pair: Node) -> Weights:
        xs, ys, found = self._solved(pair)
        return {(xs[i], ys[j]): mass for (i, j), mass in found.plan.items()}

    def potentials(self, pair: Node) -> tuple[dict[State, Any], dict[State, Any]]:
        """The dual: f(x) - g(y) <= metric(x, y), so that no coupling does better than E f(X) - E g(Y)."""
        xs, ys, found = self._solved(self.pair(pair))
        return dict(zip(xs, map(outer, found.f))), dict(zip(ys, map(outer, found.g)))


def optimal(chain: Any, metric: Relation | None = None) -> Optimal:
    """The one-step coupling that brings each pair closest in `metric(x, y)`, by default a family's own metric.

    Each row is an exact optimal transport plan, confirmed by its dual.

    >>> import chains
    >>> optimal(chains.cycle(5, "1/2"), lambda x, y: abs(x - y)).row((1, 3))
    Law({(0, 2): 1/2, (2, 4): 1/2})
    """
    first, second = two_chains(chain)
    return Optimal((first, second), a_relation(first.metric if metric is None else metric, "metric"))
