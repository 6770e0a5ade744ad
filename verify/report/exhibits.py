"""Tables and figures: what they hold. The other modules here draw them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from chains.core.law import Law
from chains.core.states import plain, spell
from chains.errors import InputError
from chains.formats.mathematics import is_number, is_rational
from verify.report.text import math
lazy from verify.report.notebook import exhibit_bundle
lazy from verify.report.output import save
lazy from verify.report.terminal import table_lines

STYLES = ("lines", "steps", "points")


class Exhibit:
    def save(self, path: str | os.PathLike[str], caption: bool = True) -> None:
        r"""Write a `.tex` fragment for `\input`. A figure also saves as `.pdf`, `.svg` or `.png`, with no TeX."""
        save(self if caption else replace(self, caption=""), path)  # type: ignore[type-var]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return exhibit_bundle(self)


@dataclass(frozen=True, repr=False)
class Table(Exhibit):
    columns: tuple[Any, ...]
    rows: tuple[tuple[Any, ...], ...]
    caption: str = ""
    decimals: bool = True

    def __repr__(self) -> str:
        return "\n".join(table_lines(self))


class Curve(NamedTuple):
    name: str  # "" if it has no entry in the legend
    points: Any  # a tuple of (x, y), or a formula in one parameter
    style: str


@dataclass(frozen=True, repr=False)
class Figure(Exhibit):
    curves: tuple[Curve, ...]
    xlabel: str = ""
    ylabel: str = ""
    caption: str = ""
    log: bool = False

    def __repr__(self) -> str:
        return f"<figure of {len(self.curves)} curve{'s' * (len(self.curves) != 1)}>"


def table(columns: Sequence[Any], rows: Iterable[Sequence[Any]], caption: str = "", decimals: bool = True) -> Table:
    """A table of text, states, exact numbers and formulas. With `decimals`, each fraction has one beside it.

    >>> from fractions import Fraction
    >>> table(["t", "tail"], [(t, Fraction(1, 3**t)) for t in (1, 2)])
    t  tail
    1  1/3  0.333333
    2  1/9  0.111111
    """
    if isinstance(columns, str) or not (columns := tuple(columns)):
        raise InputError('a table needs a list of column names, such as ["t", "d(t)"].')
    if isinstance(rows, Mapping):
        raise InputError("a table needs a list of rows. For a row for each key of a dict, give its .items().")
    cells = []
    for number, row in enumerate(rows, 1):
        listed = isinstance(row, Iterable) and not isinstance(row, str | Mapping | Set)
        if not listed or len(row := tuple(row)) != len(columns):
            raise InputError(f"row {number} of the table must be a list of {len(columns)} cells, one for each column.")
        cells.append(tuple(map(plain, row)))
    return Table(columns, tuple(cells), _label(caption), decimals)


def figure(
    series: Mapping[str, Any] | Iterable[Any],
    xlabel: str = "",
    ylabel: str = "",
    caption: str = "",
    log: bool = False,
    style: str | Mapping[str, str] = "lines",
) -> Figure:
    """Curves by name. A curve is a mapping from x to y, a list of (x, y), a list of y, or a formula in one parameter.

    Curves given as a list, or under names that begin with "_", are drawn thin and stay out of the legend.
    `style` is "lines", "steps" or "points", or a mapping from names to these. `log` scales the y axis.
    """
    if not isinstance(series, Mapping):
        series = list(series)
        if series and all(is_rational(y) or isinstance(y, float) for y in series):  # one curve, not a list of them
            series = [series]
    curves = []
    for key, curve in series.items() if isinstance(series, Mapping) else (("", curve) for curve in series):
        name, how = spell(key), style if isinstance(style, str) else style.get(key, "lines")
        if how not in STYLES:
            raise InputError(f"a figure's style is one of {', '.join(STYLES)}; got {how!r}.")
        curves.append(Curve("" if name.startswith("_") else name, _points(curve, name), how))
    return Figure(tuple(curves), _label(xlabel), _label(ylabel), _label(caption), log)


def _label(value: Any) -> str:
    return math(value) if is_number(value) else "" if value is None else str(value)


def _points(curve: Any, name: str) -> Any:
    if is_number(curve):
        return curve
    if isinstance(curve, Iterable):
        given = curve.items() if hasattr(curve, "items") else curve
        points = tuple(tuple(map(plain, p if isinstance(p, Iterable) else (i, p))) for i, p in enumerate(given))
        if all(len(p) == 2 and all(is_number(v) or isinstance(v, bool) for v in p) for p in points):
            return points
    raise InputError(f"the curve {name!r} must be numbers: a mapping from x to y, a list of (x, y), or a formula.")


def law_table(law: Mapping[Any, Any], caption: str = "") -> Table:
    """A law, or any other mapping from states, as a table."""
    return table(["state", "probability" if isinstance(law, Law) else "value"], law.items(), caption)


def abridged(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` of the items: if there are more, `...` stands for those left out of the middle."""
    return list(items) if len(items) <= most else [*items[: most - 4], ..., *items[-3:]]


def column_blocks(columns: list[Any], span: Callable[[list[Any]], float], room: float) -> Iterator[list[Any]]:
    """Runs of columns whose `span` is within `room`, each led by the first column."""
    block = columns[:2]
    for column in columns[2:]:
        if span([*block, column]) > room:
            yield block
            block = columns[:1]
        block = [*block, column]
    yield block
