"""What `decays` follows through time, and what lets it stop."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from flint import fmpz

from chains.core.numbers import ONE, Number
from chains.linalg.arrays import Array
from chains.linalg.curve import Curve
from chains.linalg.exact_powers import exact_cost, exact_power
from chains.work import limits


class Certificate(NamedTuple):
    """Why a bound that holds at the first times holds for ever.

    `kind` is "block", "spectral", "drift" or "monotone". Over each `block` of steps, from the time `since` on, the
    quantity in `reason` shrinks by at least rate**block. A drift function has all its values in `table`.
    """

    kind: str
    reason: str
    block: int = 1
    since: int = 0
    table: Any = None


class Course(ABC):
    """A quantity that never grows with t. It is asked about t = 0, 1, 2, ... in turn."""

    name: str
    rational = True  # free of parameters

    @abstractmethod
    def value(self, t: int) -> Number: ...

    @abstractmethod
    def at_most(self, t: int, bound: Number) -> bool: ...

    @abstractmethod
    def certificate(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        """A proof for all later times, if the claim holds up to t, where it gives `bound`. The rate is below 1."""


class MatrixCourse(Course):
    """One that is read off the powers of a matrix."""

    def __init__(self, curve: Curve, columns: Array) -> None:
        self.curve, self.operator, self._columns = curve, curve.operator, columns
        self.rational = self.operator.rational
        self._now: tuple[int, Array, Any] | None = None

    def exact(self, t: int) -> tuple[Array, Any]:
        """The curve's columns at time t: numerators, and their denominator."""
        cost = exact_cost(self.operator, t, len(self._columns))[0]
        limits.allow("operations", 20 * cost, f"operations to compare {t:,} exact steps")
        now, block, den = self._now or (0, *self.curve.first(self._columns))
        self._now = (
            t,
            exact_power(self.operator, block, t - now) if t > now else block,
            den * fmpz(self.operator.scale) ** (t - now),
        )
        return self._now[1:]

    def value(self, t: int) -> Number:
        readings, divisor = self.curve.read(*self.exact(t))
        return ONE * readings.max() / divisor

    def at_most(self, t: int, bound: Number) -> bool:
        readings, divisor = self.curve.read(*self.exact(t))
        return bool(readings.max() <= bound * divisor)


def worth_trying(block: int) -> bool:
    """Short blocks, which a tight bound with a period needs; and ever longer ones."""
    return 0 < block <= 12 or block.bit_count() == 1


def steps(count: int) -> str:
    return "one step" if count == 1 else f"{count} steps"


def power(count: int) -> str:
    return "the rate" if count == 1 else f"rate^{count}"
