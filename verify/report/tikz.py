"""Figures and the diagrams of small chains, in TikZ."""

import math
from typing import Any

from chains.core.numbers import show
from chains.core.states import spell
from chains.formats.escapes import clipped, text_tex
from chains.formats.mathematics import corner, is_rational, value_tex
from verify.report.exhibits import Curve, Figure
from verify.report.plots import COLOURS, decades, is_marked, whole_x
from verify.report.text import plain
from verify.report.typeset import prose_tex


def axis_tex(figure: Figure) -> str:
    """A pgfplots picture of a figure that is `plotted`."""
    if not figure.curves:
        return ""
    names = [plain(curve.name) for curve in figure.curves if curve.name][:16]
    options = [
        "scale only axis, width=6.3cm, height=4.2cm, axis lines*=left, grid=major, grid style={black!8}",
        r"font=\footnotesize, tick align=outside, enlargelimits=0.04, scaled ticks=false, clip marker paths=true",
        "xlabel near ticks, ylabel near ticks, tick label style={/pgf/number format/precision=4}",
        f"xlabel={{{prose_tex(figure.xlabel, 60)}}}, ylabel={{{prose_tex(figure.ylabel, 40)}}}",
        "legend style={at={(0.5,1.02)}, anchor=south, draw=none}",
        "legend style={/tikz/every even column/.append style={column sep=1ex}}",
        f"legend cell align=left, legend columns={max(1, 54 // (6 + max(map(len, names), default=0)))}",
    ]
    xs, ys = zip(*(point for curve in figure.curves for point in curve.points))
    for axis, values in (("x", xs), ("y", ys)):
        if 0.01 < max(map(abs, values)) < 1e5:
            options.append(f"{axis}ticklabel style={{/pgf/number format/fixed}}")
    if whole_x(figure) and max(xs) - min(xs) <= 8 and max(map(abs, xs)) < 1e5:
        options.append(f"xtick={{{','.join(map(str, range(int(min(xs)), int(max(xs)) + 1)))}}}")
    if figure.log:
        low, high, ticks = decades(figure)
        options.append(f"ymin={low}, ymax={high}, ytick={{{','.join(map(str, ticks[::-1]))}}}")
        options.append(f"yticklabels={{{','.join(f'$10^{{{k}}}$' for k in ticks[::-1])}}}")
    colours = [rf"\definecolor{{cc{i}}}{{HTML}}{{{code}}}" for i, code in enumerate(COLOURS[: len(figure.curves)])]
    legend = [curve for curve in figure.curves if curve.name][:16]
    plots = [_plot(curve, i % len(COLOURS), curve in legend) for i, curve in enumerate(figure.curves)]
    head = r"\begin{axis}[" + ",\n  ".join(options) + "]"
    return "\n".join([r"\begin{tikzpicture}", "".join(colours), head, *plots, r"\end{axis}", r"\end{tikzpicture}"])


def _plot(curve: Curve, colour: int, in_legend: bool) -> str:
    options = [f"cc{colour}", "thick" if curve.name else "thin, opacity=0.75"]
    if curve.style == "points":
        options.append(f"only marks, mark=*, mark size={1.3 if len(curve.points) <= 100 else 0.25}pt")
    else:
        options.append("mark=*, mark size=1.1pt" if is_marked(curve) else "no marks")
        options += ["const plot"] * (curve.style == "steps")
    points = [f"({x:.7g},{y:.6g})" for x, y in curve.points]
    lines = "\n  ".join(" ".join(points[i : i + 6]) for i in range(0, len(points), 6))
    plot = rf"\addplot[{', '.join(options + ['forget plot'] * (not in_legend))}] coordinates {{{lines}}};"
    return plot + (rf"\addlegendentry{{{prose_tex(curve.name, 60)}}}" if in_legend else "")


def diagram_tex(chain: Any) -> str:
    """The states on a circle, with their arrows; "" if that would be crowded."""
    states, matrix, size = corner(chain, 6)
    arrows = [(i, j, p) for i, row in enumerate(matrix) for j, p in enumerate(row) if p]
    if size > 6 or len(arrows) > 3 * size or any(len(show(p)) > 9 for _, _, p in arrows):
        return ""
    names = [clipped(spell(state), 24) for state in states]
    radius = (0.9 + 0.13 * size + 0.07 * max(map(len, names))) * (size > 1)
    angles = [(180 if size == 2 else 90) - 360 * i // size for i in range(size)]
    lines = [r"\begin{tikzpicture}[font=\footnotesize, >=stealth, shorten >=1pt]"]
    for i, (name, angle) in enumerate(zip(names, angles)):
        x, y = radius * math.cos(math.radians(angle)), radius * math.sin(math.radians(angle))
        style = "draw, rounded corners=7pt, fill=black!4, minimum size=16pt"
        lines.append(rf"\node[{style}] (s{i}) at ({round(x, 2) + 0},{round(y, 2) + 0}) {{{text_tex(name)}}};")
    for i, j, p in arrows:
        label = f"${show(p) if is_rational(p) else value_tex(p)}$"
        if i == j:
            edge = f"loop {'above' if angles[i] >= 0 or angles[i] <= -180 else 'below'}, min distance=6mm"
        else:
            edge = f"bend left={22 * bool(matrix[j][i])}"
        node = r"font=\scriptsize, inner sep=1pt" + ", fill=white" * (i != j)
        lines.append(rf"\path[->] (s{i}) edge[{edge}] node[{node}] {{{label}}} (s{j});")
    return "\n".join([*lines, r"\end{tikzpicture}"])
