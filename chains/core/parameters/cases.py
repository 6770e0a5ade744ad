"""Joining the results of a job on the parts of a range into one, piecewise only where it must be."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any

import sympy
from flint import fmpq

from chains.core.law import Law
from chains.core.numbers import ZERO, exact
from chains.core.parameters.cells import Cell, Parameter, by_name, left_to_right
from chains.core.parameters.constants import shown
from chains.core.parameters.points import compare
from chains.core.parameters.ratio import Ratio
from chains.core.parameters.region import Part, Split
from chains.core.parameters.symbolic import formula, polynomial
from chains.core.parts import within
from chains.errors import InputError

Found = Sequence[tuple[Any, Any]]  # each part, with a result
_NARROWED = "where each formula is defined and any matrix's non-zero entries are positive"


def joined(found: Found) -> Any:
    """Numbers become a Piecewise; laws and lists are joined entry by entry; anything else is listed by part."""
    first = found[0][1]
    if all(isinstance(result, Law) for _, result in found):
        states = dict.fromkeys(state for _, law in found for state in law)
        return Law.trusted({x: joined([(where, law.given.get(x, ZERO)) for where, law in found]) for x in states})
    if all(_identical(result, first) for _, result in found):
        return first
    if all(type(result) is list and len(result) == len(first) for _, result in found):
        return [joined([(where, result[k]) for where, result in found]) for k in range(len(first))]
    if all(
        isinstance(result, fmpq | Ratio | sympy.Expr | float) or hasattr(result, "denominator") for _, result in found
    ):
        return _piecewise([(where, _inner(result, where)) for where, result in found])
    return {described(where): result for where, result in found}


def _inner(value: Any, where: Part) -> Any:
    try:
        return within(where, lambda: exact(value))
    except InputError, Split:  # infinite, or not rational
        return value


def _identical(a: Any, b: Any) -> bool:
    if type(a) is list is type(b):
        return len(a) == len(b) and all(map(_identical, a, b))
    return a.identical(b) if isinstance(a, Ratio) else not isinstance(b, Ratio) and bool(a == b)


def _piecewise(found: Found) -> Any:
    """A part that is thin, such as a point, takes the formula of a neighbour if that is right there too."""
    if line := _on_a_line([where for where, _ in found]):
        found = sorted(found, key=lambda item: left_to_right(item[0].cells[0][1]))
    parts, values, case = [where for where, _ in found], list[Any](), dict[int, int]()
    for i in sorted(range(len(parts)), key=lambda i: _thinness(parts[i])):
        where, value = found[i]
        near = (case[j] for j in ((i - 1, i + 1) if line else case) if j in case and _touches(where, parts[j]))
        agreeing = (k for k in dict.fromkeys(near if _thinness(where) else ()) if _agrees(values[k], value, where))
        same = (k for k, other in enumerate(values) if _identical(other, value))
        case[i] = next(chain(agreeing, same), len(values))
        values += [value] * (case[i] == len(values))
    if len(values) == 1:
        return values[0]
    if line:
        return sympy.Piecewise(*_cascade(parts, case, values), evaluate=False)
    pieces = [
        (formula(v), sympy.Or(*(condition(parts[i]) for i in case if case[i] == k))) for k, v in enumerate(values)
    ]
    return sympy.Piecewise(*pieces[:0:-1], (pieces[0][0], True), evaluate=False)


def _on_a_line(parts: Sequence[Part]) -> bool:
    return len(parts[0].cells) == 1 and all(where.parameters == parts[0].parameters for where in parts)


def _cascade(parts: list[Part], case: dict[int, int], values: list[Any]) -> list[tuple[Any, Any]]:
    """The pieces from left to right, each with the condition that ends it."""
    pieces = []
    for k, run in groupby(range(len(parts)), case.__getitem__):
        parameter, last = parts[(places := list(run))[-1]].cells[0]
        relation = sympy.Lt if not last.is_point else sympy.Le if len(places) > 1 else sympy.Eq
        pieces.append((formula(values[k]), relation(parameter.symbol, formula(last.high), evaluate=False)))
    return [*pieces[:-1], (pieces[-1][0], True)]


def _thinness(where: Part) -> int:
    return sum(cell.is_point for _, cell in where.cells) + sum(not sign for _, sign in where.assumed)


def _touches(where: Part, other: Part) -> bool:
    cells = dict(other.cells)
    return all(
        p not in cells or compare(cells[p].low, cell.high) <= 0 <= compare(cells[p].high, cell.low)
        for p, cell in where.cells
    )


def _agrees(a: Any, b: Any, where: Part) -> bool:
    def same() -> bool:
        gap = exact(a) - b
        zero = any(where.vanishes(f) for f, power in gap.factors[1] if power > 0) if isinstance(gap, Ratio) else not gap
        return zero and (not isinstance(a, Ratio) or a.den.is_one() or bool(Ratio(a.parameters, a.den, a.den**0)))

    try:
        return isinstance(a, fmpq | Ratio) and isinstance(b, fmpq | Ratio) and within(where, same)
    except Split, ZeroDivisionError:
        return False


def condition(where: Part) -> Any:
    """What marks out a part within the whole range."""
    relations = [
        (sympy.Eq, sympy.Gt, sympy.Lt)[sign](polynomial(factor), 0, evaluate=False) for factor, sign in where.assumed
    ]
    for parameter, cell in where.cells:
        ends = [(sympy.Eq, cell.low)] if cell.is_point else [(sympy.Gt, cell.low), (sympy.Lt, cell.high)]
        relations += [
            relation(parameter.symbol, formula(end), evaluate=False)
            for relation, end in ends
            if cell.is_point or _cuts(parameter, end)
        ]
    return sympy.And(*relations)


def _cuts(parameter: Parameter, end: Any) -> bool:
    """Whether the end of a cell says more than the range does."""
    return all(closed or compare(end, own) for own, closed in zip((parameter.low, parameter.high), parameter.closed))


def described(*parts: Part) -> str:
    """One or more parts, in words."""
    if _on_a_line(parts):
        return _cells_text(parts[0].parameters[0], [where.cells[0][1] for where in parts])
    if len(parts) > 1:
        return " or ".join(map(described, parts[:4])) + f" or {len(parts) - 4} more such cases" * (len(parts) > 4)
    texts = [_cells_text(parameter, [cell]) for parameter, cell in parts[0].cells]
    return ", ".join(texts + [f"{shown(polynomial(factor))} {'=><'[sign]} 0" for factor, sign in parts[0].assumed])


def every(parameters: Sequence[Parameter]) -> str:
    return " and ".join(f"every {p.name} in {p.range}" for p in parameters)


def whole_range(parts: Sequence[Part]) -> str:
    """What these parts, all those of one job, make up."""
    parameters = by_name(parameter for where in parts for parameter in where.parameters)
    text = every(parameters)
    if all(p.plain is None for p in parameters):
        return text
    if len(parameters) > 1:
        return f"{text}, {_NARROWED}"
    covered = _cells_text(parameters[0], [cell for where in parts for _, cell in where.cells])
    return text if covered == _cells_text(parameters[0], parameters[0].cells()) else f"every {covered}, {_NARROWED}"


def _cells_text(parameter: Parameter, cells: list[Cell]) -> str:
    """With cells that adjoin run together."""
    runs: list[list[Cell]] = []
    for cell in sorted(set(cells), key=left_to_right):
        if not runs or compare(runs[-1][-1].high, cell.low) or not (runs[-1][-1].is_point or cell.is_point):
            runs.append([])
        runs[-1].append(cell)
    return " or ".join(
        f"{parameter.name} = {_end_text(run[0].low)}"
        if run[0].is_point and len(run) == 1
        else f"{parameter.name} in {'(['[run[0].is_point]}{_end_text(run[0].low)}, "
        f"{_end_text(run[-1].high)}{')]'[run[-1].is_point]}"
        for run in runs
    )


def _end_text(point: Any) -> str:
    return str(point) if isinstance(point, float) else shown(formula(point))
