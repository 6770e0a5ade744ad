"""Certificates for a tail. Q is the chain before it arrives, so that Q^t 1 is P(T > t) from each state."""

import numpy as np

from chains.core.numbers import ONE, Number
from chains.core.parameters.fields import outer
from chains.core.states import spell
from chains.linalg.arrays import Array, objects, over_one_denominator
from chains.linalg.matrix import Matrix
from chains.linalg.readings import Masses
from chains.linalg.solve import solve
from verify.exact.certificates import Certificate, MatrixCourse, power, steps, worth_trying
from verify.exact.hitting import PassageTime
from verify.report.exhibits import Table, table


class TailCourse(MatrixCourse):
    name = "P(T > t)"

    def __init__(self, time: PassageTime) -> None:
        self._passage = passage = time.passage()
        super().__init__(Masses(passage.moves, passage.starts), np.arange(1))
        self._earlier: list[tuple[int, Array, Number]] = []  # the tails at time 0, and at the last power of two
        self._hopeless = False

    def certificate(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        block, den = self.exact(t)
        tails = block[:, 0]
        if not tails.any():
            return Certificate("monotone", "by then T is sure to have come.", since=t)
        for since, old, old_den in self._earlier:
            if worth_trying(t - since):
                factor = rate ** (t - since) * den / old_den
                if all(new <= factor * before for new, before in zip(tails, old)):
                    return self._repeating(since, t - since, old * (ONE / old_den), tails * (ONE / den))
        if t.bit_count() > 1:
            return None
        self._earlier[1:] = [(t, tails, den)]
        return self._drifting(t, tails * (ONE / den), rate, bound)

    def _repeating(self, since: int, block: int, tails: Array, later: Array) -> Certificate:
        """Q^block V <= rate^block V, for V = Q^since 1. Multiply by Q^t."""
        if not since:
            reason = (
                f"P(T > {block}) <= {power(block)} from any state on the way, so each such block gains that factor."
            )
            return Certificate("block", reason, block)
        reason = (
            f"V = P(T > {since}), as a function of the state, is a drift function: "
            f"from any state on the way, its mean after {steps(block)} is at most {power(block)} times V."
        )
        return Certificate("drift", reason, block, since, self._table(tails, later, block))

    def _drifting(self, t: int, tails: Array, rate: Number, bound: Number) -> Certificate | None:
        """If V >= Q^t 1 and Q V <= rate V, then P(T > t + s) <= rate^s V at the start."""
        moves, starts, *_ = self._passage
        if self._hopeless or not rate or moves.size > 200 + t * t:
            return None
        moves = moves if isinstance(moves, Matrix) else moves.explicit()
        drift = least_drift(moves, tails, rate)
        self._hopeless = drift is None  # whether there is one does not depend on t
        if drift is None or not all(value <= bound * starts.scale for value in starts.step(drift[:, None])[:, 0]):
            return None
        reason = (
            f"there is a drift function V, at least {f'P(T > {t})' if t else 1} in each state on the way, whose mean "
            f"after one step is at most the rate times V. At the start, V is within the bound for t = {t}."
        )
        later = moves.step(drift[:, None])[:, 0] * (ONE / moves.scale)
        return Certificate("drift", reason, 1, t, self._table(drift, later, 1))

    def _table(self, drift: Array, later: Array, block: int) -> Table:
        rows = [(spell(self._passage.state(i)), outer(drift[i]), outer(later[i])) for i in range(len(drift))]
        caption = "The drift function, which is 0 once T has come. A state stands for all that behave alike."
        return table(["state", "V", f"mean after {steps(block)}"], rows, caption)


def least_drift(moves: Matrix, floor: Array, rate: Number) -> Array | None:
    """The least V >= floor with Q V <= rate V, if there is one.

    V is the value of a stopping problem. Wherever the inequality fails, it is made an equation.
    """
    rows = [{j: p / rate for j, p in moves.row(i)} for i in range(moves.size)]
    scaled = Matrix.from_rows(rows, range(moves.size), moves.size)
    drift, free = floor, np.zeros(moves.size, bool)
    while (short := np.asarray(scaled.times(drift) > scaled.den.astype(object) * drift, bool)).any():
        free |= short
        drift = np.where(free, 0 * ONE, floor)
        rhs, common = over_one_denominator(list(scaled.times(drift)[free] * ONE))
        if scaled.rational:
            rhs = objects(list(map(int, rhs)))
        try:
            num, den = solve(scaled.within(free), rhs)
        except ZeroDivisionError:
            return None
        drift[free] = num * (ONE / (den * common))
        if (drift < floor).any():
            return None
    return drift
