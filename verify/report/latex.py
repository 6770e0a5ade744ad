"""A report as a LaTeX document, and an exhibit as a fragment of one."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from string import Template
from typing import Any, NamedTuple

lazy import jinja2

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.parameters.ratio import parameters_of
from chains.errors import TooLarge
from verify.report.document import STATISTICAL, Fact, Report, Section
from verify.report.exhibits import Figure, Table, figure, law_table
from verify.report.glyphs import glyphs_tex
from verify.report.plots import plotted
from verify.report.tikz import axis_tex, diagram_tex
from verify.report.typeset import inline_tex, matrix_table, prose_tex, tabulars
from verify.report.verdicts import colour, condensed, reason_tex, verdict_tex
from verify.verdict import Verdict

_FRAGMENT = Template(r"""% Written by couplecheck. $needs
\begingroup\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}%
\providecommand{\ccdecimal}[1]{{\footnotesize #1}}\providecommand{\ccchar}[1]{{[}U+#1]}%
\noindent\begin{minipage}{\linewidth}\centering\sbox0{$body}%
\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0
$caption\end{minipage}\endgroup
""")


class _Boxes(NamedTuple):
    """Things that stand side by side if there is room, over one caption."""

    boxes: list[str]
    caption: str


def report_tex(report: Report) -> str:
    environment = jinja2.Environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<!",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        loader=jinja2.PackageLoader("verify.report", ""),
    )
    environment.filters.update(tex=prose_tex, paragraphs=_paragraphs, body=_body, colour=colour, reason=reason_tex)
    numbered = list(enumerate(report.sections, 1))
    groups = [(heading, list(group)) for heading, group in groupby(numbered, lambda pair: pair[1].heading)]
    template = environment.get_template("report.tex.jinja")
    source = template.render(report=report, groups=groups, numbered=numbered, statistical=STATISTICAL)
    return source.replace("\n\\begin{document}", f"{glyphs_tex(source)}\n\\begin{{document}}", 1)


def fragment_tex(exhibit: Table | Figure) -> str:
    """One box, no wider than the line. It works with no package, except pgfplots for a figure."""
    if isinstance(exhibit, Figure):
        exhibit = plotted(exhibit)
        body, needs = axis_tex(exhibit), "Needs the package pgfplots."
    else:
        (body,) = tabulars(exhibit, None)
        needs = "Uses booktabs and graphicx if they are loaded; formulas need amsmath."
    caption = rf"\par\smallskip{{\small {prose_tex(exhibit.caption)}\par}}" * bool(exhibit.caption)
    return _FRAGMENT.substitute(needs=needs, body=body, caption=caption)


def _paragraphs(text: str) -> str:
    return "\n\n".join(prose_tex(" ".join(part.split())) for part in re.split(r"\n\s*\n", text))


def _body(section: Section, said: list[str]) -> str:
    """A section's items in their order. Exhibits that follow one another share a line if they fit."""
    parts = [rf"\ccverdict{{false}}{{error}}{{{_paragraphs(section.error)}}}"] * bool(section.error)
    notes = set(said)
    pieces = [piece for item in condensed(section.items) for piece in _pieces(item, notes)]
    for are_boxes, group in groupby(pieces, lambda piece: isinstance(piece, _Boxes)):
        run: list[Any] = list(group)
        parts += [_row(run)] if are_boxes else run
    return "\n".join(parts)


def _pieces(item: Any, said: set[str]) -> Iterator[str | _Boxes]:
    if isinstance(item, Verdict):
        yield verdict_tex(item, said)
        said.update(item.notes)
        for exhibit in item.exhibits:
            yield from _pieces(exhibit, said)
    elif isinstance(item, Table):
        left_out = f" It has {len(item.rows):,} rows." * (len(item.rows) > 108)
        yield _Boxes(tabulars(item), item.caption + left_out)
    elif isinstance(item, Figure):
        item = plotted(item)
        yield _Boxes([axis_tex(item)], item.caption)
    elif isinstance(item, Chain | Coupling):
        yield from _matrix(item)
    elif isinstance(item, Mapping):
        yield _law(item, "")
    elif isinstance(item, Fact) and isinstance(item.value, Mapping):
        yield _law(item.value, f"The {item.name}.")
    elif isinstance(item, Fact):
        yield rf"\ccfact{{{prose_tex(item.name)}}}{{{inline_tex(item.value)}}}"
        if [p.plain for p in parameters_of(item.value)] == [None]:
            plot = plotted(figure({item.name: item.value}))
            heights = sorted(y for curve in plot.curves for _, y in curve.points) or [0]
            steep = heights[0] > 0 and heights[-1] > 20 * heights[len(heights) // 2]
            if heights[0] < heights[-1]:  # a level line would hide what happens at the ends of the range
                yield from _pieces(figure({item.name: item.value}, log=steep), said)
    elif isinstance(item, str):
        yield f"\n{_paragraphs(item)}\n"


def _law(law: Mapping[Any, Any], caption: str) -> _Boxes:
    more = f" It has {len(law):,} states." * (len(law) > 24)
    return _Boxes(tabulars(law_table(law), 24), (caption + more).lstrip())


def _matrix(source: Chain | Coupling) -> Iterator[_Boxes]:
    chain = source.chain if isinstance(source, Coupling) else source
    try:
        if not isinstance(chain, Chain) or (chain.space.size or len(chain.states)) > (2000 if chain is source else 12):
            return
        table = matrix_table(source, 9)
    except TooLarge:
        return
    diagram = diagram_tex(chain) if chain is source else ""
    yield _Boxes([*tabulars(table), *[diagram] * bool(diagram)], table.caption)


def _row(run: list[_Boxes]) -> str:
    """Boxes with one caption stand over it together; the others each have their own."""
    merged: list[_Boxes] = []
    for boxes, caption in run:
        if merged and merged[-1].caption and caption.startswith(merged[-1].caption):
            merged[-1] = _Boxes(merged[-1].boxes + boxes, caption)
        else:
            merged.append(_Boxes(boxes, caption))
    parts = []
    for boxes, caption in merged:
        if len(boxes) == 1:
            parts.append(f"\\ccexhibit{{{boxes[0]}}}{{{prose_tex(caption, 1000)}}}")
        else:
            parts += [r"\par", *(f"\\ccpart{{{box}}}" for box in boxes), f"\\cccaption{{{prose_tex(caption)}}}"]
    return "\n".join([r"\begin{exhibits}", *parts, r"\end{exhibits}"])
