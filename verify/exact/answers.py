"""Answers that carry more than their value, and checks on the arguments of questions."""

from collections.abc import Callable
from typing import Any

from flint import ctx

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import LongFraction, Number, probability, show
from chains.core.parameters.fields import irrational
from chains.core.parameters.points import ends
from chains.errors import InputError, Undecided
lazy from chains.core.parameters.constants import ball

BUT_FOR_ROUNDING = "but for a gap that the rounding of floats may explain. Give the probabilities exactly."


class Time(int):
    """A number of steps, each of which is `unit` steps of the original chain. `rests_on` names any theorem used."""

    unit: int = 1
    rests_on: str = ""

    @classmethod
    def of(cls, value: int, unit: int, rests_on: str = "") -> Time:
        time = cls(value)
        time.unit, time.rests_on = unit, rests_on
        return time

    @property
    def steps(self) -> int:
        """This time in steps of the original chain."""
        return self * self.unit

    def __repr__(self) -> str:
        return show(
            int(self), None
        ) + f" section{'s' * (self != 1)} of {self.unit} steps ({show(self.steps)} steps)" * (self.unit != 1)


class Derived(LongFraction):
    """A fraction that was found through the theorem that `rests_on` names."""

    rests_on: str = ""


def a_chain(value: Any) -> Chain:
    if not isinstance(value, Chain):
        hint = "Its chain is .chain." if isinstance(value, Coupling) else "Build one with chains.Chain.from_matrix."
        raise InputError(f"expected a chain; got {value!r:.60}. {hint}")
    return value


def a_coupling(value: Any) -> Coupling:
    if not isinstance(value, Coupling):
        raise InputError(f"expected a coupling, such as chains.doeblin(P); got {value!r:.60}.")
    if not isinstance(value.chain, Chain):
        raise InputError("exact checks need a finite chain. For a continuous one, use the sampled checks.")
    return value


def at_threshold(epsilon: Any, first_time: Callable[[Number], Time | float]) -> Time | float:
    """A time that never grows with epsilon. For a constant such as 1/(2e), rationals on both sides must agree."""
    if not irrational(epsilon):
        return first_time(probability(epsilon, "epsilon"))
    for bits in (64, 256, 4096):
        with ctx.workprec(bits):
            sides = ends(ball(epsilon))
        late, early = (first_time(probability(side, "epsilon")) for side in sides)
        if late == early:
            return early
    raise Undecided(f"{epsilon} cannot be told from a value on the curve. Give it as a fraction.")


def states_of(chain: Chain) -> str:
    """What a verdict on a whole chain covers."""
    return f"all {len(chain.states):,} states{chain.origin} of {chain.name}"
