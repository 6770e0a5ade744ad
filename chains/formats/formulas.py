"""Formulas as TeX, shortened until they fit on a page, and as text."""

from functools import partial
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from chains.core.parameters.constants import shown
from chains.formats.escapes import GREEK, text_tex
from chains.formats.mathematics import decimal_tex, value_tex


class _Printer(LatexPrinter):
    """Prints at most `most` terms of a sum, and a few more cases of a piecewise formula."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def _print_Add(self, expr: Any, order: Any = None) -> str:
        terms = self._as_ordered_terms(expr, order=order)
        if len(terms) <= self.most:
            return super()._print_Add(expr, order)
        head = super()._print_Add(sympy.Add(*terms[: self.most - 1], evaluate=False), "none")
        return rf"{head} + \cdots + {self._print(terms[-1])}".replace("+ -", "-")

    def _print_Rational(self, expr: Any) -> str:
        return value_tex(expr)

    def _print_Symbol(self, expr: Any, style: str = "plain") -> str:
        if expr.name.isascii() and expr.name.replace("_", "").isalnum():
            return super()._print_Symbol(expr, style)
        return GREEK.get(expr.name) or rf"\mbox{{{text_tex(expr.name)}}}"

    _print_Dummy = _print_Symbol

    def _print_ComplexRootOf(self, expr: Any) -> str:
        near = decimal_tex(float(expr), 6) if expr.is_real else f"no.\\ {expr.index}"
        return rf"\operatorname{{root}}_{{\approx {near}}}\left({self._print(expr.expr)}\right)"

    def _print_Piecewise(self, expr: Any) -> str:
        cases = [
            self._print(value)
            + (r" & \text{otherwise}" if when == sympy.true else rf" & \text{{if }} {self._print(when)}")
            for value, when in expr.args
        ]
        if len(cases) > 8:
            cases[6:-1] = [rf"\vdots & \text{{({len(cases) - 7} more cases)}}"]
        return r"\begin{cases} " + r" \\ ".join(cases) + r" \end{cases}"


def formula_tex(formula: Any, length: int) -> str:
    """The formula with as many terms of each sum as keep its lines within `length` characters of TeX."""
    for most in (40, 12, 8, 5, 3, 2):
        tex = _Printer(most).doprint(sympy.sympify(formula, strict=True))
        longest = max(map(len, tex.replace(r"\left", "").replace(r"\right", "").split(r"\\")))
        if longest <= length:
            break
    return tex if longest <= 3 * length else r"\text{(a formula too long to print)}"


def formula_text(formula: Any, for_people: bool = True) -> str:
    """The whole formula: with its cases in words, or as `sympy.sympify` reads it."""
    formula, text = sympy.sympify(formula, strict=True), partial(shown, digits=None)

    def condition(when: Any) -> str:
        if isinstance(when, sympy.And | sympy.Or):
            return f" {type(when).__name__.lower()} ".join(map(condition, when.args))
        return f"{text(when.lhs)} = {text(when.rhs)}" if isinstance(when, sympy.Eq) else text(when)

    if for_people and isinstance(formula, sympy.Piecewise):
        cases = ((text(v), "otherwise" if when == sympy.true else f"if {condition(when)}") for v, when in formula.args)
        return "; ".join(map(" ".join, cases))
    return text(formula)
