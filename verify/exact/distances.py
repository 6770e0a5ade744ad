"""Total variation, the distance to stationarity, and the mixing time."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from chains.core.chain import Chain
from chains.core.law import as_law
from chains.core.numbers import ZERO, Number, whole
from chains.core.parts import numeric, piecewise
from chains.core.states import State
from chains.linalg.operators import Transposed
from chains.linalg.readings import Distances
from verify.exact.answers import Derived, Time, a_chain, at_threshold


@piecewise
def total_variation(mu: Any, nu: Any) -> Any:
    """Half the sum of |mu(x) - nu(x)|: the largest gap between the two laws over all events.

    >>> total_variation({0: "1/2", 1: "1/2"}, {0: "1/3", 1: "2/3"})
    Fraction(1, 6)
    """
    first, second = as_law(mu).weights(), as_law(nu).weights()
    return sum((max(p - second.get(x, ZERO), ZERO) for x, p in first.items()), ZERO)


def distance(chain: Chain, t: int, start: Any = None) -> Any:
    """d(t): the total variation between the law at time t and the stationary law; by default from the worst state."""
    value = piecewise(distances)(a_chain(chain), [whole(t, "t")], start)[0]
    if _reduced(chain, start):
        value = Derived(value)
        value.rests_on = chain.reduction.theorem
    return value


def distances(chain: Chain, times: Sequence[int], start: Any = None) -> list[Number]:
    """`distance` at each of these increasing times, as inner numbers."""
    if _reduced(chain, start):
        return list(map(chain.reduction.distance, times))
    return [value for value, _ in _curve(chain, start, rough=False).values(times)]


@numeric
def worst_start(chain: Chain, t: int) -> State:
    """The first state from which the distance at time t is largest."""
    curve = _curve(a_chain(chain))
    return chain.states[curve.basis[curve.worst(whole(t, "t"))]]


@numeric
def mixing_time(chain: Chain, epsilon: Any = "1/4") -> Time | float:
    """The first t with d(t) <= epsilon; `math.inf` if there is none, or if the stationary law is not unique."""
    return at_threshold(epsilon, partial(_mixing_time, a_chain(chain)))


def _mixing_time(chain: Chain, threshold: Number) -> Time | float:
    if reduction := chain.reduction:
        if not threshold:
            return math.inf
        enough = next(2**k for k in count((reduction.guess - 1).bit_length()) if reduction.distance(2**k) <= threshold)
        first = bisect_left(range(enough), True, key=lambda t: reduction.distance(t) <= threshold)
        return Time.of(first, chain.unit, reduction.theorem)
    periods = chain.structure.periods()
    # With period k, d(t) reaches its limit 1 - 1/k in finitely many steps, unless k = 1.
    if len(periods) > 1 or (1 - threshold) * periods[0] > 1 or (not threshold and not _ever_stationary(chain)):
        return math.inf
    return Time.of(_curve(chain).first_time(threshold), chain.unit)


def _reduced(chain: Chain, start: Any) -> bool:
    """Whether the chain's reduction applies. It does from any one state."""
    if not chain.reduction or isinstance(start, Mapping):
        return False
    return start is None or chain.space.member(start) is not None


def _ever_stationary(chain: Chain) -> bool:
    """Whether d(t) is ever 0: then every eigenvalue but one is 0, and d(n) = 0 for n states."""
    trace = sum((row.get(x, ZERO) for x, row in chain.rows.many(chain.states)), ZERO)
    return trace == 1 and not distances(chain, [len(chain.states)])[0]


def _curve(chain: Chain, start: Any = None, rough: bool = True) -> Distances:
    """A `rough` stationary law may spare the exact one, unless values are wanted."""
    operator, structure = Transposed(chain.matrix()), chain.structure
    if start is not None:
        return Distances(operator, structure.stationary, [], structure.vector(chain.initial(start)))
    floats = structure.rough_stationary() if rough else None
    return Distances(operator, structure.stationary, structure.automorphisms(), rough=floats)
