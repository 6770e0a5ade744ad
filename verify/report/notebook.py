"""Verdicts, tables and figures in a Jupyter notebook."""

import re
from base64 import b64encode
from typing import Any

from chains.formats.escapes import name_tex, visible
from chains.formats.mathematics import array_tex, decimal_tex, is_rational, value_tex
from verify.report.exhibits import Figure, Table, abridged
from verify.report.terminal import decimal_beside, value_text, verdict_lines
from verify.report.text import pieces
from verify.verdict import Verdict
lazy from verify.report.pictures import picture


def verdict_bundle(verdict: Verdict) -> dict[str, Any]:
    first, *others = (_markdown(text.strip()) for text in verdict_lines(verdict, tables=False))
    paragraphs = [first.replace(verdict.status, f"**{verdict.status}**", 1), *others]
    for exhibit in verdict.exhibits:
        if isinstance(exhibit, Table | Figure):
            paragraphs.append(_markdown(exhibit.caption))
            is_table = isinstance(exhibit, Table)
            paragraphs.append(_array(exhibit) if is_table else f"![](data:image/png;base64,{_png(exhibit)})")
    return {"text/plain": str(verdict), "text/markdown": "\n\n".join(paragraphs)}


def exhibit_bundle(exhibit: Any) -> dict[str, Any]:
    if isinstance(exhibit, Figure):
        return {"text/plain": repr(exhibit), "image/png": _png(exhibit)}
    caption = f"$${_cell(exhibit.caption)}$$\n" if exhibit.caption else ""
    return {"text/plain": repr(exhibit), "text/latex": caption + _array(exhibit)}


def _png(figure: Any) -> str:
    return b64encode(picture(figure, "png")).decode()


def _array(table: Any) -> str:
    dots = [r"\vdots"] * len(table.columns)
    rows = [dots if row is ... else [_cell(value, table.decimals) for value in row] for row in abridged(table.rows, 60)]
    return f"$${array_tex(list(map(_cell, table.columns)), rows)}$$"


def _cell(value: Any, decimals: bool = False) -> str:
    if isinstance(value, str | Verdict):
        text = value if isinstance(value, str) else value_text(value)
        return "".join(piece if is_tex else name_tex(piece) for piece, is_tex in pieces(text))
    return value_tex(value) + (
        rf" \approx {decimal_tex(value)}" if decimals and is_rational(value) and decimal_beside(value) else ""
    )


def _markdown(text: str) -> str:
    """Punctuation is written as character references, which Markdown does not read; a span hides $ from MathJax."""

    def escaped(piece: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&#|~$]", lambda m: f"<span>&#{ord(m[0])};</span>", visible(piece))

    return "".join(f"${piece}$" if is_tex else escaped(piece) for piece, is_tex in pieces(text))
