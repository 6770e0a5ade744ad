"""Text, values and tables in LaTeX."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from chains.core.numbers import show
from chains.core.states import spell
from chains.formats.escapes import clipped, math_tex, text_tex
from chains.formats.mathematics import corner, decimal_tex, is_formula, is_number, is_rational, value_tex
from verify.report.exhibits import Table, abridged, column_blocks
from verify.report.terminal import decimal_beside, value_text
from verify.report.text import pieces, plain

_PAGE_WIDTH, _PAGE_LINES = 105, 38  # what a table may take, in characters and lines

_ABOUT = r"$\approx$"  # in place of a long fraction, before its decimal


class _Cell(NamedTuple):
    tex: str
    width: int
    near: str = ""  # its decimal
    prose: bool = False


def prose_tex(text: str, most: int = 4000) -> str:
    """Text, escaped, with the mathematics that is marked in it."""
    return "".join(
        f"${math_tex(piece) or ' '}$" if is_tex else text_tex(clipped(piece, most)) for piece, is_tex in pieces(text)
    )


def inline_tex(value: Any) -> str:
    """A value in running text, with its decimal."""
    if isinstance(value, str):
        return prose_tex(value)
    if not is_number(value) or hasattr(value, "steps"):
        return text_tex(value_text(value))
    near = _near(value)
    return r"\ccfit{$" + value_tex(value) + rf" \approx {near}" * bool(near) + "$}"


def matrix_table(source: Any, most: int) -> Table:
    """The transition matrix of a chain or a coupling, or its first corner."""
    states, matrix, size = corner(source, most)
    memory = ", in its first step" * bool(getattr(source, "first_memory", None))
    part = f": the first {len(states)} of its {size:,} rows and columns" * (size > len(states))
    names = [clipped(spell(state), 60) for state in states]
    rows = tuple((name, *(p or "\N{MIDDLE DOT}" for p in row)) for name, row in zip(names, matrix))
    return Table(("", *names), rows, f"The matrix of {source.name}{memory}{part}.", decimals=False)


def tabulars(table: Table, most: int | None = 108) -> list[str]:
    """The table, in as many blocks as it takes for each to fit on a page. With no `most`, it is one whole block."""
    shown = abridged(range(len(table.columns)), 24 if most else len(table.columns))
    rows = [table.columns, *abridged(table.rows, most or len(table.rows))]
    columns = [[_cell(... if row is ... or j is ... else row[j], table.decimals) for row in rows] for j in shown]
    if not most:
        return [_tabular(columns, range(1, len(rows)))]
    blocks = column_blocks(columns, lambda block: sum(map(_width, block)), 1.25 * _PAGE_WIDTH)  # a block can be shrunk
    return [_tabular(block, lines) for block in blocks for lines in _down(block)]


def _near(value: Any) -> str:
    if not (text := decimal_beside(value)):
        return ""
    return decimal_tex(value if is_rational(value) else text)


def _cell(value: Any, decimals: bool) -> _Cell:
    if value is ...:
        return _Cell(r"\dots", 3)
    if is_rational(value) and not hasattr(value, "steps"):
        if (len(text := show(value, 12)) > 19 and value.denominator != 1) or "..." in text:
            return _Cell(_ABOUT, 2, _near(value)) if decimals else _Cell(rf"$\approx {decimal_tex(value)}$", 10)
        return _Cell(f"${text}$", len(text), _near(value) * decimals)
    if is_formula(value) or isinstance(value, float):
        tex = value_tex(value, 200)
        width = max(len(re.sub(r"\\[a-z]+|[{}^ ]", "", row)) for row in tex.split(r"\\"))
        padded = rf"\raisebox{{0pt}}[\dimexpr\height+2pt\relax][\dimexpr\depth+2pt\relax]{{${tex}$}}"
        return _Cell(padded if is_formula(value) else f"${tex}$", width, _near(value) * decimals)
    text = value if isinstance(value, str) else value_text(value, 300)
    return _Cell(prose_tex(text, 300), min(len(plain(text)), 300), prose=True)


def _wraps(column: list[_Cell]) -> bool:
    return any(cell.prose and cell.width > 45 for cell in column)


def _width(column: list[_Cell]) -> int:
    widest = max(min(cell.width, 45) if cell.prose else cell.width for cell in column)
    return widest + 2 + 9 * any(cell.near for cell in column)


def _down(columns: list[list[_Cell]]) -> Iterator[range]:
    """Runs of rows, of about equal height."""

    def height(cell: _Cell) -> float:
        if cell.prose:
            return math.ceil(cell.width / 40) or 1
        return (1 + cell.tex.count(r"\\")) * (1.5 if "frac" in cell.tex else 1)

    heights = [max(map(height, row)) for row in zip(*columns)]
    share = sum(heights) / math.ceil(sum(heights) / _PAGE_LINES)
    start, used = 1, 0.0
    for i in range(1, len(heights) - 1):
        if (used := used + heights[i]) >= share:
            yield range(start, i + 1)
            start, used = i + 1, 0
    yield range(start, len(heights))


def _tabular(columns: list[list[_Cell]], lines: range) -> str:
    spec, head, body = "", [], []
    for column in columns:
        cells = [column[i] for i in lines]
        if _wraps(column):
            spec += "l"
            head.append(rf"\parbox[b]{{19em}}{{\raggedright {column[0].tex}\strut}}")
            body.append(
                [rf"\parbox[t]{{19em}}{{\raggedright {c.tex}{c.near and f' ${c.near}$'}\strut}}" for c in cells]
            )
        elif any(r"\begin{cases}" in cell.tex for cell in cells):  # formulas with cases
            spec += "l"
            head.append(column[0].tex)
            body.append([cell.tex if cell.tex != _ABOUT else rf"$\approx {cell.near}$" for cell in cells])
        elif any(cell.near for cell in cells):
            spec += r"r@{\ \ }l"
            head.append(rf"\multicolumn{{2}}{{c}}{{{column[0].tex}}}")
            body.append([f"{cell.tex} & " + rf"\ccdecimal{{${cell.near}$}}" * bool(cell.near) for cell in cells])
        else:
            spec += "l" if all(cell.prose for cell in cells) else "c"
            head.append(column[0].tex)
            body.append([cell.tex for cell in cells])
    rows = [" & ".join(row) + r" \\" for row in (head, *zip(*body))]
    return "\n".join(
        [rf"\begin{{tabular}}{{{spec}}}\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule\end{tabular}"]
    )
