"""The numbers in a claim: held exactly where that is possible, and else between two rationals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from chains.core.numbers import Number, exact, public, show
from chains.core.parameters.fields import inner, irrational, outer
from chains.core.rationals import NEAR, inexact
lazy from chains.core.parameters.constants import enclosure, height_and_degree

EXACTLY = "Give the numbers exactly, as fractions or with sympy."
_DEGREE = 600  # past this bound on the degree, sympy takes minutes to find a minimal polynomial


class Bracket(NamedTuple):
    """A claim of "at most this number" is proved with `low`, and refuted with `high`."""

    low: Number
    high: Number
    shown: str


def brackets(values: Sequence[Any], algebraic: bool, beside: Sequence[Any] = ()) -> tuple[list[Bracket], list[Number]]:
    """A bracket for each value, and `inner` of the numbers `beside` them, all in one field.

    A bracket is one point, unless its value is a rounded float, is transcendental or of a high degree, or cannot be
    held as `algebraic` because there are parameters about.
    """
    algebraic = algebraic and all(irrational(value) or type(exact(value)) is fmpq for value in (*values, *beside))
    loose = [irrational(value) and (inexact(value) or not (algebraic and _manageable(value))) for value in values]
    numbers = inner([*(0 if wide else value for value, wide in zip(values, loose)), *beside])
    return list(map(_bracket, values, loose, numbers)), numbers[len(values) :]


def _manageable(constant: Any) -> bool:
    return bool(constant.is_algebraic) and (height_and_degree(constant) or (0, 0))[1] <= _DEGREE


def _bracket(value: Any, loose: bool, number: Number) -> Bracket:
    low = high = number
    if loose:
        low, high = enclosure(value)
    if inexact(value):
        low, high = low - NEAR * abs(low), high + NEAR * abs(high)
    as_given = loose or inexact(value) or hasattr(public(value), "free_symbols")
    return Bracket(low, high, str(value) if as_given else text(number))


def text(number: Number) -> str:
    return show(outer(number))


def factor(shown: str) -> str:
    """Text that can stand in a product, or under a power."""
    return shown if shown.isalnum() else f"({shown})"
