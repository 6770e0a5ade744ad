"""A figure in floats, ready to be drawn by TeX or by matplotlib."""

import math
from dataclasses import replace
from typing import Any

lazy import sympy

from chains.core.numbers import public, show
from chains.core.parameters.ratio import parameters_of
from chains.formats.mathematics import is_rational
from verify.report.exhibits import Curve, Figure
from verify.report.text import math as formula_label

COLOURS = ("0B62A4", "D1541B", "1B8A5A", "8E4A9E", "B08900", "3A9BC4", "B0304F", "555555")
_SAMPLES = 120  # of a formula
_POINTS = 12_000  # in one figure, which TeX holds in memory


def plotted(figure: Figure) -> Figure:
    """The figure with floats for points, and only those that can be drawn. On a log scale, y is its log10."""
    figure = _against_parameter(figure)
    share, curves, left_out = max(20, _POINTS // max(1, len(figure.curves))), [], False
    for curve in figure.curves[: _POINTS // 20]:
        stride = math.ceil(len(curve.points) / share) or 1
        kept = [*curve.points[:-1:stride], *curve.points[-1:]]
        points = [(_float(x), _log10(y) if figure.log else _float(y)) for x, y in kept]
        finite = tuple(point for point in points if all(map(math.isfinite, point)))
        left_out |= len(finite) < len(points)
        curves.append(curve._replace(points=finite))
    notes = ["Values that are 0 or infinite are off this scale." if figure.log else "Infinite values are not drawn."]
    notes = notes * left_out
    if len(figure.curves) > len(curves) or any(len(curve.points) > share for curve in figure.curves):
        notes.append("The points are thinned.")
    caption = " ".join([figure.caption, *notes]).strip()
    return replace(figure, curves=tuple(curve for curve in curves if curve.points), caption=caption)


def decades(figure: Figure) -> tuple[int, int, range]:
    """The lowest and highest power of ten on a log scale, and the powers that get a tick."""
    values = [y for curve in figure.curves for _, y in curve.points] or [0]
    low = math.floor(min(values) + 1e-9)
    high = max(math.ceil(max(values) - 1e-9), low + 1)
    return low, high, range(high, low - 1, -math.ceil((high - low) / 6))


def is_marked(curve: Curve) -> bool:
    """Whether a line has few enough points to show each."""
    return bool(curve.name) and curve.style == "lines" and len(curve.points) <= 30


def whole_x(figure: Figure) -> bool:
    return all(x == int(x) for curve in figure.curves for x, _ in curve.points)


def _against_parameter(figure: Figure) -> Figure:
    """Formulas become curves over their parameter's range. A curve whose points are formulas gives a few of them."""
    values = [
        v for c in figure.curves for v in ([y for _, y in c.points] if isinstance(c.points, tuple) else [c.points])
    ]
    parameters = list({p.symbol: p for value in values for p in parameters_of(value)}.values())
    if len(parameters) > 1 or any(p.plain is not None for p in parameters):
        return Figure(
            (), caption=f"{figure.caption} Only formulas in one parameter, with a range, can be drawn.".strip()
        )
    if not parameters:
        xs = [x for c in figure.curves if isinstance(c.points, tuple) for x, _ in c.points] or [0, 1]
        ends = min(xs), max(xs)
        levels = (c if isinstance(c.points, tuple) else _level(c, ends) for c in figure.curves)
        return replace(figure, curves=tuple(levels))
    (parameter,), curves, xlabel = parameters, [], figure.xlabel
    for curve in figure.curves:
        if not isinstance(curve.points, tuple):
            curves.append(curve._replace(points=_sampled(curve.points, parameter)))
        elif not (formulas := [(x, y) for x, y in curve.points if parameters_of(y)]):
            curves.append(curve)
        else:
            xlabel = ""
            for x, y in dict([formulas[0], formulas[-1]]).items():
                name = f"{curve.name}, {figure.xlabel or 'x'} = {show(x)}"
                curves.append(Curve(name * bool(curve.name), _sampled(y, parameter), "lines"))
    return replace(figure, curves=tuple(curves), xlabel=xlabel or formula_label(parameter.symbol))


def _level(curve: Curve, ends: tuple[Any, Any]) -> Curve:
    return curve._replace(points=tuple((x, curve.points) for x in ends))


def _sampled(formula: Any, parameter: Any) -> tuple[tuple[Any, Any], ...]:
    """Exact values inside the range, since floats would cancel. An endless range is cut to a length of 10."""
    low, high = (sympy.sympify(public(end)) for end in (parameter.low, parameter.high))
    low = low if low.is_finite else high - 10 if high.is_finite else sympy.Integer(-5)
    length = (high if high.is_finite else low + 10) - low
    xs = [low + length * sympy.Rational(2 * k + 1, 2 * _SAMPLES) for k in range(_SAMPLES)]
    formula = sympy.sympify(formula, strict=True)
    formula = formula.xreplace({root: sympy.Rational(root.evalf(30)) for root in formula.atoms(sympy.CRootOf)})
    return tuple((x, formula.xreplace({parameter.symbol: x})) for x in xs)


def _float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError, TypeError:
        return math.nan


def _log10(value: Any) -> float:
    """Also far below the smallest float."""
    if is_rational(value):
        return math.log10(int(value.numerator)) - math.log10(int(value.denominator)) if value > 0 else math.nan
    return math.log10(number) if (number := _float(value)) > 0 else math.nan
