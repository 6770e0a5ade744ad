"""A parameter, and the cells into which its range is cut."""

import math
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq

from chains.core.parameters.points import Point, between, compare
from chains.core.rationals import rational
from chains.errors import InputError
lazy from chains.core.parameters.symbolic import symbol_of


class Cell(NamedTuple):
    """An open interval, or with equal ends a point."""

    low: Point
    high: Point

    @property
    def is_point(self) -> bool:
        return not compare(self.low, self.high)

    def holds(self, point: Point) -> bool:
        below, above = compare(self.low, point), compare(point, self.high)
        return below == above and below <= 0

    def cut(self, points: Iterable[Point]) -> list[Cell]:
        """The intervals between those of these distinct points that lie inside, and then the points."""
        inside = sorted(filter(self.holds, points), key=cmp_to_key(compare))
        return [Cell(*ends) for ends in pairwise([self.low, *inside, self.high])] + [Cell(x, x) for x in inside]


left_to_right = cmp_to_key(lambda a, b: compare(a.low, b.low) or compare(a.high, b.high))  # type: ignore[attr-defined]


@lru_cache(maxsize=16384)
def sample(cell: Cell, axis: int, attempt: int) -> fmpq:
    """A rational in a cell: as the attempts go on, less simple, and nearer to its ends."""
    (low, high), chance = cell, random.Random(attempt << 16 | axis)
    if cell.is_point:
        return low
    leftward = chance.choice([0.1, 0.5, 0.9])
    for _ in range(chance.randint(0, attempt.bit_length())):
        middle = (low + high) / 2 if attempt > 100 and type(low) is type(high) is fmpq else between(low, high)
        low, high = (low, middle) if chance.random() < leftward else (middle, high)
    return between(low, high)


@dataclass(frozen=True)
class Parameter:
    name: str
    low: Point
    high: Point
    closed: tuple[bool, bool] = (False, False)
    plain: Any = None  # the user's own sympy symbol, if it came with no range

    @classmethod
    def read(cls, name: str, text: str) -> Parameter:
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"the name of a parameter is a word such as 'p'; got {name!r}.")
        if not isinstance(text, str) or not (match := re.fullmatch(r"\s*([(\[])([^,]+),([^,]+)([)\]])\s*", text)):
            raise InputError(f'the range of {name} is text such as "(0, 1/2]" or "[0, 1]"; got {text!r}.')
        low, high = (_end(end.strip()) for end in match.group(2, 3))
        closed = match[1] == "[" and low != -math.inf, match[4] == "]" and high != math.inf
        if compare(low, high) >= all(closed):
            raise InputError(f"the range {text} of {name} is empty.")
        return cls(name, low, high, closed)

    @property
    def range(self) -> str:
        return f"{'(['[self.closed[0]]}{self.low}, {self.high}{')]'[self.closed[1]]}"

    @property
    def symbol(self) -> Any:
        return symbol_of(self)

    def cells(self) -> list[Cell]:
        ends = [Cell(end, end) for end, closed in zip((self.low, self.high), self.closed) if closed]
        return [Cell(self.low, self.high), *ends] if self.low != self.high else ends[:1]

    def __hash__(self) -> int:
        return hash(self.name)


def _end(text: str) -> Point:
    if text.lstrip("+-").lower() in ("inf", "oo", "infinity", "\N{INFINITY}"):
        return -math.inf if text[0] == "-" else math.inf
    return rational(text)


def by_name(parameters: Iterable[Parameter]) -> tuple[Parameter, ...]:
    """Distinct parameters, sorted. Two of one name are refused."""
    ordered = sorted(set(parameters), key=lambda parameter: parameter.name)
    for a, b in pairwise(ordered):
        if a.name == b.name:
            raise InputError(
                f"two parameters are named {a.name}, with the ranges {' and '.join(sorted([a.range, b.range]))}. "
                "Rename one; or if they are the same, take its symbol from sympy.sympify(parameter)."
            )
    return tuple(ordered)
