"""The parts into which comparisons cut the range of the parameters."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from flint import fmpq

from chains.core.parameters.cells import Cell, Parameter, by_name, sample
from chains.core.parameters.points import bounds, compare
from chains.core.parameters.polynomials import Factor
from chains.core.parameters.positivity import Box, Condition, certified_sign
from chains.core.parameters.systems import Unsolved, solution
from chains.errors import InputError
lazy from chains.core.parameters.cases import described

Cells = tuple[tuple[Parameter, Cell], ...]
Assumed = tuple[tuple[Factor, int], ...]
Values = dict[Parameter, fmpq]


class Split(BaseException):
    """The job must be run again on each of these refinements: a parameter's cell, or a factor's sign."""

    def __init__(self, subject: Parameter | Factor, cases: list[Any]) -> None:
        self.subject, self.cases = subject, cases


@dataclass(frozen=True)
class Part:
    """A cell for each parameter met so far, signs assumed for factors in several, and values fixed by name."""

    cells: Cells = ()
    assumed: Assumed = ()
    fixed: tuple[tuple[str, fmpq], ...] = ()
    _signs: dict[Factor, int] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.cells, self.assumed, self.fixed))

    def __str__(self) -> str:
        return described(self)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter, _ in self.cells)

    def refined(self, subject: Parameter | Factor, case: Any) -> Part:
        if isinstance(subject, Factor):
            smaller = replace(self, assumed=(*self.assumed, (subject, case)))
        else:
            cells = {**dict(self.cells), subject: case}
            smaller = replace(self, cells=tuple((parameter, cells[parameter]) for parameter in by_name(cells)))
        smaller._signs.update(self._signs)
        return smaller

    def at(self, point: Mapping[Parameter, fmpq]) -> Part:
        return Part(tuple((parameter, Cell(value, value)) for parameter, value in point.items()), (), self.fixed)

    def value(self, parameter: Parameter) -> fmpq | None:
        """The parameter's value, if here it is one rational."""
        for name, value in self.fixed:
            if name == parameter.name:
                if not any(cell.holds(value) for cell in parameter.cells()):
                    raise InputError(f"{name} = {value} is outside its range {parameter.range}.")
                return value
        cell = self.cell(parameter)
        return cell.low if type(cell.low) is fmpq and cell.is_point else None

    def cell(self, parameter: Parameter) -> Cell:
        for known, cell in self.cells:
            if known is parameter or known == parameter:
                return cell
        raise Split(parameter, parameter.cells())

    def sign(self, factor: Factor) -> int:
        """The sign that a factor has throughout this part. If it has none, the part is split."""
        if (sign := self._signs.get(factor)) is None:
            sign = self._signs[factor] = (self._of_one if len(factor.parameters) == 1 else self._of_several)(factor)
        return sign

    def vanishes(self, factor: Factor) -> bool:
        """Whether this part was cut out as a zero of the factor."""
        if len(factor.parameters) > 1:
            return (factor, 0) in self.assumed
        return self.cell(factor.parameters[0]).is_point and not self._of_one(factor)

    def _of_one(self, factor: Factor) -> int:
        cell, roots = self.cell(factor.parameters[0]), factor.roots
        below = bisect_left(roots, 0, key=lambda root: compare(root, cell.high))
        if below and compare(roots[below - 1], cell.low) > 0:
            raise Split(factor.parameters[0], cell.cut(roots))
        if below < len(roots) and not compare(roots[below], cell.low):
            return 0
        return (-1) ** (len(roots) - below)

    def _of_several(self, factor: Factor) -> int:
        if (sign := dict(self.assumed).get(factor)) is not None:
            return sign
        seen = {factor.sign_at(point) for point in _sampled(self.cells, self.assumed)}
        if len(seen) <= 1 and (sign := self._certified(factor, budget=400)):
            return sign
        cases = [sign for sign in (1, -1, 0) if not self.refined(factor, sign).is_empty()]
        if len(cases) == 1 and cases[0]:  # a zero is recorded, so that `vanishes` knows of it
            return cases[0]
        raise Split(factor, cases)

    def is_empty(self) -> bool:
        """Whether the assumed signs are proved to contradict each other."""
        return _is_empty(self.cells, self.assumed)

    def _certified(self, factor: Factor, budget: int) -> int:
        """The factor's sign, as far as the cells and the signs assumed of other factors prove it."""
        others = [(f, sign) for (f, sign), (other, _) in zip(self._conditions, self.assumed) if other != factor]
        return certified_sign(factor.over(self.parameters), self._box, others, budget)

    @cached_property
    def _box(self) -> Box:
        """It holds the part, and has rational ends."""
        return [(bounds(cell.low)[0], bounds(cell.high)[1]) for _, cell in self.cells]

    @cached_property
    def _conditions(self) -> list[Condition]:
        return [(factor.over(self.parameters), sign) for factor, sign in self.assumed]

    def samples(self) -> Iterator[Values]:
        """Rational points of this part, simple ones first. There may be none, or none may be found."""
        for point in _points(self.cells, 1500):
            if all(factor.sign_at(point) == sign for factor, sign in self.assumed):
                yield point
        with suppress(Unsolved):
            values = solution(self._conditions, self._box)
            if values and all(cell.holds(value) for (_, cell), value in zip(self.cells, values)):
                yield dict(zip(self.parameters, values))


@lru_cache(maxsize=4096)
def _is_empty(cells: Cells, assumed: Assumed) -> bool:
    if not assumed or _sampled(cells, assumed):
        return False
    where = Part(cells, assumed)
    with suppress(Unsolved):
        return solution(where._conditions, where._box) is None
    with suppress(Unsolved):
        if solution([(f, sign) for f, sign in where._conditions if f.total_degree() == 1], where._box) is None:
            return True
    budgets = [0] * (len(assumed) - 1) + [200]  # halving tests all the signs, so once is enough
    return any(where._certified(factor, budget) not in (0, sign) for (factor, sign), budget in zip(assumed, budgets))


@lru_cache(maxsize=1024)
def _sampled(cells: Cells, assumed: Assumed) -> list[Values]:
    """Those of the first 200 points at which the signs are as assumed."""
    if not assumed:
        return list(_points(cells, 200))
    factor, sign = assumed[-1]
    return [point for point in _sampled(cells, assumed[:-1]) if factor.sign_at(point) == sign]


def _points(cells: Cells, attempts: int) -> Iterator[Values]:
    if not any(cell.is_point and type(cell.low) is not fmpq for _, cell in cells):
        for attempt in range(attempts):
            yield {parameter: sample(cell, k, attempt) for k, (parameter, cell) in enumerate(cells)}
