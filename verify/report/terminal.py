"""Verdicts, tables and reports as plain text."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from chains.core.numbers import decimal, show
from chains.core.states import spell
from chains.formats.escapes import clipped
from chains.formats.mathematics import is_formula, is_rational
from verify.report.document import STATISTICAL, Fact, Report, Section
from verify.report.exhibits import Table, abridged, column_blocks, law_table
from verify.report.text import line, width
from verify.verdict import Verdict
lazy from chains.formats.formulas import formula_text

_COLOURS = {0: "32", 1: "1;31", 2: "1;31", 3: "1;33"}  # by exit status


def value_text(value: Any, most: int = 400) -> str:
    """A number, a formula, a state or a collection of them, on one line."""
    if isinstance(value, Verdict):
        return value.status
    if is_rational(value):
        return repr(value) if hasattr(value, "steps") else show(value)
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{value_text(key)}: {value_text(p)}" for key, p in value.items()) + "}"
    elif isinstance(value, list):
        text = f"[{', '.join(map(value_text, value))}]"
    elif is_formula(value):
        text = formula_text(value)
    else:
        text = spell(value)
    return clipped(line(text), most)


def decimal_beside(value: Any) -> str:
    """The decimal that goes beside a fraction or a constant; "" for anything else."""
    if is_rational(value):
        return decimal(value) if value.denominator != 1 or abs(value) >= 10**24 else ""
    if is_formula(value) and getattr(value, "is_number", False) and value.is_real:
        return str(value.evalf(6))
    return ""


def table_lines(table: Table, most: int = 60) -> list[str]:
    """Where the table would be too wide, its longest fractions give way to their decimals.

    If that is not enough for a terminal, it is cut into blocks of columns.
    """
    columns = [[(value_text(name), "")] for name in table.columns]
    for row in abridged(table.rows, most):
        cells = [[("...", "")]] * len(columns) if row is ... else [_cell(value, table.decimals) for value in row]
        for parts in zip_longest(*cells, fillvalue=("", "")):
            for column, part in zip(columns, parts):
                column.append(part)
    room = screen - 4 if (screen := _screen()) else 90  # a report indents its tables
    for longest in (200, 41, 21, 13, 7):
        aligned = [_aligned(column, longest) for column in columns]
        if _span(aligned) <= room:
            break
    blocks = column_blocks(aligned, _span, room) if screen else [aligned]
    lines = ["  ".join(row).rstrip() for block in blocks for row in zip(*block)]
    left_out = [f"({len(table.rows):,} rows in all)"] * (len(table.rows) > most)
    return [line(table.caption)] * bool(table.caption) + lines + left_out


def _span(columns: list[list[str]]) -> int:
    return sum(width(column[0]) + 2 for column in columns) - 2


def _cell(value: Any, decimals: bool) -> list[tuple[str, str]]:
    """A line for each case of a formula; each with its decimal, if it has one."""
    texts = value_text(value, 2000).split("; ") if is_formula(value) else [value_text(value, 200)]
    return [(clipped(text, 200), decimal_beside(value) * decimals) for text in texts]


def _aligned(cells: list[tuple[str, str]], longest: int) -> list[str]:
    cells = [("about" if near and len(text) > longest else text, near) for text, near in cells]
    widest = max((width(text) for text, near in cells if near), default=0)
    texts = [f"{_padded(text, widest)}  {near}" if near else text for text, near in cells]
    widest = max(map(width, texts))
    return [_padded(text, widest) for text in texts]


def verdict_lines(verdict: Verdict, tables: bool = True) -> Iterator[str]:
    yield from _lines(f"{verdict.status}{' (statistical)' * (verdict.status in STATISTICAL)}: {verdict.reason}")
    if verdict.witness:
        yield "  Witness: " + ", ".join(f"{name} = {value_text(value)}" for name, value in verdict.witness.items())
    if verdict.covers:
        yield f"  Covers {line(verdict.covers)}."
    yield from (f"  Note: {line(note)}" for note in verdict.notes)
    for exhibit in verdict.exhibits if tables else ():
        yield from _indented(_item_lines(exhibit))


def verdict_text(verdict: Verdict) -> str:
    """The reason, the witness, what the verdict covers, its notes and its tables."""
    return "\n".join(map(folded, verdict_lines(verdict)))


def failure_lines(claim: Section) -> Iterator[str]:
    """What went against a claim: its witnesses, and its error."""
    against = [verdict for verdict in claim.verdicts if verdict.status not in ("proved", "consistent")]
    for verdict in against[:5] or (claim.verdicts[:5] if claim.exit_status == 1 else []):
        yield from verdict_lines(verdict, tables=False)
    if len(against) > 5:
        yield f"... and {len(against) - 5} more."
    yield from _lines(claim.error)


def report_text(report: Report, colour: bool = False) -> str:
    """A line for each claim, with the witness of each failure; or, for other reports, all that they hold."""

    def paint(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour else text

    lines, heading = [paint(line(report.title), "1"), *(folded(f"Note: {line(note)}") for note in report.notes)], None
    for section in report.sections:
        if section.heading and section.heading is not heading:
            lines += ["", paint(line((heading := section.heading).title), "1")]
        if section.expect:
            label = f"{'FAILED: ' * (section.exit_status == 1)}{section.outcome}"
            text = folded(f"  {label:<9}  {line(section.title)}", 11)
            lines.append(text.replace(label, paint(label, _COLOURS[section.exit_status]), 1))
            lines += map(folded, _indented(failure_lines(section), 6))
        elif body := [text for item in section.items for text in _item_lines(item, report.notes)]:
            lines += ["", paint(line(section.title), "1"), *map(folded, _indented(body))]
    if report.of_claims:
        lines += ["", paint(folded(report.tally), _COLOURS[report.exit_status])]
    return "\n".join(lines)


def folded(text: str, hang: int = 4) -> str:
    """In a terminal, a long line is broken between words, and goes on `hang` columns further in."""
    if not (room := _screen()) or len(text) <= room:
        return text
    indent = " " * (len(text) - len(text.lstrip()) + hang)
    return textwrap.fill(text, room, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _screen() -> int | None:
    """The width of the terminal, if the output goes to one."""
    return shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else None


def _item_lines(item: Any, said: Iterable[str] = ()) -> Iterable[str]:
    """Figures and the matrices of chains are left to the written reports."""
    if isinstance(item, Verdict):
        repeated = {f"  Note: {line(note)}" for note in said}
        return [text for text in verdict_lines(item) if text not in repeated]
    if isinstance(item, Table):
        return table_lines(item)
    if isinstance(item, Mapping):
        return table_lines(law_table(item), 24)
    if isinstance(item, Fact):
        if isinstance(item.value, Mapping):
            return [f"{line(item.name)}:", *_indented(table_lines(law_table(item.value), 24)[1:])]
        name, text, near = line(item.name), value_text(item.value, 2000), decimal_beside(item.value)
        if _screen() and is_formula(item.value) and "; " in text:
            return [f"{name}:", *_indented(text.split("; "))]
        return [f"{name}: {text}" + f"  ({near})" * bool(near)]
    return _lines(item) if isinstance(item, str) else []


def _lines(text: str) -> list[str]:
    """Only a break that is followed by an indent is the message's own: any other belongs to a name in it."""
    return [line(part) for part in re.split("\n(?=  )", text)] if text else []


def _padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def _indented(lines: Iterable[str], by: int = 2) -> list[str]:
    return [" " * by + text for text in lines]
