"""Long-run averages, and the bound on the distance that a single autocatalyst gives."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from flint import fmpz

from chains.core.chain import Chain
from chains.core.coupling import Coupling, Node
from chains.core.law import Weights
from chains.core.numbers import ONE, ZERO, Number, exact, whole
from chains.core.parts import piecewise
from chains.core.passage import Passage, explored
from chains.core.rows import Rows
from chains.core.states import State, spell
from chains.draws.guards import described
from chains.errors import InputError
from chains.linalg import graph
from chains.linalg.arrays import Array, objects, over_one_denominator
from chains.linalg.matrix import Matrix
from chains.linalg.solve import solve
from chains.linalg.stationary import fixed_vector
from chains.work import limits
from verify.exact.answers import a_chain, a_coupling
from verify.exact.hitting import PassageTime


@piecewise
def asymptotic_variance(process: Chain | Coupling, f: Any, start: Any = None, side: str = "X") -> Any:
    """The limit of Var(f(X_1) + ... + f(X_t)) / t, for a chain or for one `side` of a coupling.

    `f` is a function of the state, or a mapping. The limit is `math.inf` if the long-run average is itself
    random. `start` may be left out when the answer is the same from everywhere.

    >>> import chains
    >>> asymptotic_variance(chains.Chain.from_matrix([["2/3", "1/3"], ["1/3", "2/3"]]), lambda x: x)
    Fraction(1, 2)
    """
    if side not in ("X", "Y"):
        raise InputError(f'side must be "X" or "Y"; got {side!r}.')
    nodes, matrix, states = _walked(process, start, "XY".index(side))
    value = {x: _value(f, x) for x in dict.fromkeys(states)}
    values, closed = objects([value[x] for x in states]), graph.classes(matrix)[0]
    moments = [_moments(matrix, group, values[group]) for group in closed]
    if all(pair == moments[0] for pair in moments):
        return moments[0][1]
    if start is None:
        raise InputError("the long-run average or its variance depends on the closed class. Give a start.")
    if any(mean != moments[0][0] for mean, _ in moments):
        return math.inf
    variances, transient = np.full(matrix.size, ZERO, object), np.ones(matrix.size, bool)
    for group, (_, variance) in zip(closed, moments):
        variances[group], transient[group] = variance, False
    if transient.any():
        variances[transient] = _solved(matrix, transient, matrix.times(variances))
    law = process.initial(start)
    return sum((law[node] * variance for node, variance in zip(nodes, variances) if node in law), ZERO)


def _walked(process: Any, start: Any, side: int) -> tuple[list[State], Matrix, list[State]]:
    """What the process can reach from the start, its matrix there, and the state that is watched in each."""
    if isinstance(process, Coupling):
        laws = map(a_coupling(process).nodes, process.pairs()) if start is None else [process.initial(start)]
        rows = dict(process.explore(node for law in laws for node in law))
        states = [node[side] for node in rows]
    elif start is None:
        return list(a_chain(process).states), process.matrix(), list(process.states)
    else:
        states = list(rows := dict(a_chain(process).rows.explore(process.initial(start))))
    index = {node: i for i, node in enumerate(rows)}
    return list(rows), Matrix.from_rows(list(rows.values()), index, len(rows)), states


def _value(f: Callable[[State], Any] | Mapping[State, Any], x: State) -> Number:
    if not callable(f) and not isinstance(f, Mapping):
        raise InputError(f"f must be a function of the state, or a mapping from states to numbers; got {f!r:.60}.")
    try:
        value = f(x) if callable(f) else f[x]
        return exact(int(value) if isinstance(value, bool | np.bool_) else value)
    except Exception as error:
        raise InputError(f"f gives no number at the state {spell(x)}: {described(error)}") from error


def _moments(matrix: Matrix, group: Array, values: Array) -> tuple[Number, Number]:
    """The stationary mean and the asymptotic variance on a closed class, by Poisson's equation."""
    if len(group) == 1:
        return values[0], ZERO
    matrix = matrix.within(np.isin(np.arange(matrix.size), group))
    weights = fixed_vector(matrix) * ONE
    mean = (weights * values).sum() / (total := weights.sum())
    centred = objects([value - mean for value in values])
    potential, others = np.full(matrix.size, ZERO, object), np.arange(matrix.size) > 0
    potential[others] = _solved(matrix, others, centred * matrix.den.astype(object))
    return mean, (weights * centred * (2 * potential - centred)).sum() / total


def _solved(matrix: Matrix, inside: Array, rhs: Array) -> Array:
    """`solve` on a part of the matrix, with fractions in and out."""
    numerators, scale = over_one_denominator(rhs[inside].tolist())
    num, den = solve(matrix.within(inside), objects([int(b) if type(b) is fmpz else b for b in numerators]))
    return objects([ONE * value / (den * scale) for value in num])


def capture_bound(chain: Chain, factors: int, start: Any = None) -> Any:
    """The mean of the product of max(0, 1 - R_s) over s < `factors`, where R_s is the ratio of an autocatalyst.

    R_s = P(X_s, Y_{s+1}) P(Y_s, X_{s+1}) / (P(X_s, X_{s+1}) P(Y_s, Y_{s+1})).
    X and Y are independent copies of the chain: Y is stationary, and X is from `start`, by default the worst
    state. With t factors this bounds d(t). Formula (12) of Breyer and Roberts has t + 1, and does not.

    >>> import chains
    >>> capture_bound(chains.Chain.from_matrix([["2/3", "1/3"], ["1/3", "2/3"]]), 1)
    Fraction(1, 6)
    """
    a_chain(chain)

    def escaping(pair: Node) -> Weights:
        """The law of the next pair, or of None if X accepts the offer."""
        xs, ys = chain.rows[pair[0]], chain.rows[pair[1]]
        kept = (((x, y), p * q - xs.get(y, ZERO) * ys.get(x, ZERO)) for x, p in xs.items() for y, q in ys.items())
        row: Weights = {to: p for to, p in kept if p > 0}
        captured = ONE - sum(row.values(), ZERO)
        return row | {None: captured} if captured else row

    def passage() -> Passage:
        pi = chain.law_of(*chain.structure.stationary()).weights()
        limits.allow(
            "pairs", len(pi) * (len(chain.states) if start is None else len(chain.initial(start))), "first pairs"
        )
        starts = [
            (first, {(x, y): p * q for x, p in chain.initial(first).items() for y, q in pi.items()})
            for first in (chain.states if start is None else [start])
        ]
        pairs = (pair for _, law in starts for pair in law)
        return explored(Rows(escaping, "pair").explore(pairs, lambda pair: pair is None), starts)

    return PassageTime(passage, "time of capture", chain.unit).tail(whole(factors, "factors"))
