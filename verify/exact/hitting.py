"""The time until a chain hits a set, or the copies of a coupling meet."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import ONE, ZERO, Number, whole
from chains.core.parts import numeric, per_part, piecewise
from chains.core.passage import Passage, until_hit, until_met
from chains.core.states import State, plain, spell
from chains.errors import InputError
from chains.linalg import graph
from chains.linalg.arrays import Array
from chains.linalg.matrix import Matrix
from chains.linalg.readings import Masses
from chains.linalg.solve import solve
from verify.exact.answers import Time, a_chain, a_coupling, at_threshold
from verify.verdict import in_sections


class PassageTime:
    """A random time T. Without a start, each question is answered for the start that is worst for it.

    Times count steps of `unit` steps of the original chain.
    """

    def __init__(self, build: Callable[[], Passage], name: str, unit: int) -> None:
        self._build, self.name, self.unit = build, name, unit

    @per_part
    def passage(self) -> Passage:
        return self._build()

    @piecewise
    def tail(self, t: int) -> Any:
        """P(T > t)."""
        return self.tails([whole(t, "t")])[0]

    def tails(self, times: Sequence[int]) -> list[Number]:
        """`tail` at each of these increasing times, as inner numbers."""
        return [value for value, _ in self._curve().values(times)]

    @piecewise
    def probability(self) -> Any:
        """P(T < inf)."""
        num, den = self._never()
        return ONE - ONE * num.max() / den

    @piecewise
    def mean(self) -> Any:
        """E[T], which is `math.inf` if T may be infinite."""
        return self._mean()[0]

    @numeric
    def quantile(self, epsilon: Any) -> Time | float:
        """The first t with P(T > t) <= epsilon; `math.inf` if there is none."""
        return at_threshold(epsilon, self._first_time)

    def _first_time(self, threshold: Number) -> Time | float:
        num, den = self._never()
        excess = num * threshold.q - threshold.p * den
        if (excess > 0).any() or ((excess == 0).any() and not self._bounded(excess == 0)):
            return math.inf
        return Time.of(self._curve().first_time(threshold), self.unit)

    @numeric
    def worst_start(self, question: str | int = "mean") -> Any:
        """The start that is worst for the "mean", for the "probability", or for the tail at a time t."""
        if question == "mean":
            row = self._mean()[1]
        elif question == "probability":
            row = int(self._never()[0].argmax())
        else:
            row = self._curve().values([whole(question, 'the question, if not "mean" or "probability",')])[0][1]
        return self.passage().label(row)

    def _curve(self) -> Masses:
        return Masses(*self.passage()[:2])

    @per_part
    def _fates(self) -> tuple[Array, Array]:
        """From which states arrival is impossible, and from which it is less than sure."""
        moves = self.passage().moves
        if not isinstance(moves, Matrix):
            return np.zeros(moves.size, bool), np.zeros(moves.size, bool)
        lost = ~graph.reaching(moves, moves.short_rows())
        return lost, graph.reaching(moves, lost)

    @per_part
    def _never(self) -> tuple[Array, Any]:
        """P(T = inf) from each start: numerators, and their denominator."""
        (moves, starts, _), (lost, doubtful) = self.passage(), self._fates()
        never, den = lost.astype(int).astype(object), 1
        if (open_ := doubtful & ~lost).any():
            assert isinstance(moves, Matrix)
            num, den = solve(moves.within(open_), moves.times(never)[open_])
            never = never * den
            never[open_] = num
        return starts.step(never[:, None])[:, 0], den * starts.scale

    @per_part
    def _mean(self) -> tuple[Any, int]:
        moves, starts, _ = self.passage()
        if (doubtful := self._fates()[1][starts.indices]).any():
            return math.inf, int(starts.rows[doubtful.argmax()])
        if not moves.size:
            return ZERO, 0
        num, den = solve(moves, moves.den)
        means = starts.step(num[:, None])[:, 0]
        return ONE * means[row := int(means.argmax())] / (den * starts.scale), row

    def _bounded(self, rows: Array) -> bool:
        """Whether, from these starts, T is bounded where it is finite: no cycle lies on a way to arrive."""
        moves, starts, _ = self.passage()
        if not isinstance(moves, Matrix):
            moves = moves.explicit()
        on_the_way = (graph.levels(moves, np.unique(starts.indices[rows[starts.rows]])) >= 0) & ~self._fates()[0]
        if not on_the_way.any():
            return True
        inner = moves.within(on_the_way)
        return len(set(graph.components(inner).tolist())) == inner.size and not (inner.rows == inner.indices).any()

    def __repr__(self) -> str:
        return f"<{self.name}{in_sections(self.unit)}>"


def meeting_time(coupling: Coupling, start: Any = None) -> PassageTime:
    """The first t >= 0 with X_t = Y_t, from a pair, a law on pairs, or a pair of independent laws."""
    a_coupling(coupling)
    if start is not None:
        piecewise(lambda: len(coupling.initial(start)))()
    return PassageTime(
        lambda: until_met(coupling, start), f"meeting time of {coupling.name}{_from(start)}", coupling.unit
    )


def hitting_time(chain: Chain, target: Any, start: Any = None) -> PassageTime:
    """The first t >= 0 with X_t in `target`: a state, a set of states, a predicate, or one of the chain's labels."""
    inside = _membership(a_chain(chain), target)
    if start is not None:
        piecewise(lambda: len(chain.initial(start)))()
    return PassageTime(lambda: until_hit(chain, inside, start), f"hitting time{_from(start)}", chain.unit)


def _membership(chain: Chain, target: Any) -> Callable[[State], bool]:
    if callable(target):
        return target
    space = chain.space.checked() if chain.origin else chain.space
    if isinstance(target, Hashable) and not isinstance(target, range) and plain(target) in space:
        return {plain(target)}.__contains__
    if isinstance(target, str) and target in chain.labels:
        return chain.labels[target].__contains__
    if isinstance(target, str) or not isinstance(target, Iterable):
        raise InputError(f"the target {target!r} is not a state of the chain, nor one of its labels.")
    members = list(map(plain, target))
    if members and all(type(x) is bool for x in members) and bool not in map(type, chain.states):
        raise InputError("the target is a list of True and False. List the states themselves, or give a predicate.")
    return set(map(chain.space.member, members)).__contains__


def _from(start: Any) -> str:
    return ", from the worst start" if start is None else f", from {spell(start)}"
