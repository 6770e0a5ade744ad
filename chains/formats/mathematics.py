"""Numbers, laws and chains as TeX."""

import math
import re
import sys
from itertools import islice, product
from numbers import Rational
from typing import Any

from flint import fmpq, fmpz

from chains.core.numbers import decimal, show
from chains.core.states import State, spell
from chains.errors import TooLarge
from chains.formats.escapes import clipped, name_tex
lazy from chains.formats.formulas import formula_tex


def is_rational(value: Any) -> bool:
    return isinstance(value, Rational | fmpq | fmpz) and not isinstance(value, bool)


def is_formula(value: Any) -> bool:
    """Whether this is a sympy expression other than a rational number. It never imports sympy."""
    return (
        "sympy" in sys.modules
        and (hasattr(value, "free_symbols") or hasattr(value, "_sympy_"))
        and not is_rational(value)
    )


def is_number(value: Any) -> bool:
    return is_rational(value) or isinstance(value, float) or is_formula(value)


def value_tex(value: Any, length: int = 300) -> str:
    r"""A number or a formula, for math mode. Long digits are cut, and so is a formula of over `length` characters.

    >>> from fractions import Fraction
    >>> print(value_tex(Fraction(-2, 3)), value_tex(1e-9))
    -\frac{2}{3} 1\cdot 10^{-9}
    """
    if is_formula(value):
        return formula_tex(value, length)
    if isinstance(value, float):
        return decimal_tex(value)
    if not is_rational(value):
        return name_tex(clipped(spell(value), 60))
    parts = [
        re.sub(r"\.\.\.(\d+) (.*)", r"\\ldots \1\\,{\\scriptstyle\\text{\2}}", p) for p in show(abs(value)).split("/")
    ]
    return "-" * bool(value < 0) + (parts[0] if len(parts) == 1 else rf"\frac{{{parts[0]}}}{{{parts[1]}}}")


def decimal_tex(value: Any, digits: int = 4) -> str:
    """A rational or a float, rounded, for math mode."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", r"\infty").replace("nan", r"\mathrm{nan}")
    mantissa, _, power = (f"{value:.{digits}g}" if isinstance(value, float) else decimal(value, digits)).partition("e")
    return mantissa + (rf"\cdot 10^{{{int(power)}}}" if power else "")


def corner(source: Any, most: int) -> tuple[list[State], list[list[Any]], int]:
    """The first states of a chain, or pairs of a coupling, the matrix between them, and how many there are in all."""
    if sides := getattr(source, "chains", None):
        first, second = (side.states for side in sides)
        states, size = list(islice(product(first, second), most)), len(first) * len(second)
    else:
        states, size = list(source.states[:most]), len(source.states)
    return states, [[row[y] for y in states] for row in map(source.row, states)], size


def array_tex(head: list[str], rows: list[list[str]]) -> str:
    """A table for a notebook, from cells that are TeX."""
    body = r" \\ ".join(" & ".join(f"{{{cell}}}" for cell in row) for row in rows)
    return rf"\begin{{array}}{{c|{'c' * (len(head) - 1)}}} {' & '.join(head)} \\ \hline {body} \end{{array}}"


def law_tex(law: Any) -> str:
    """A law as a row of states over a row of probabilities."""
    states, more = list(islice(law, 12)), len(law) > 12
    head = [r"\text{state}", *map(value_tex, states), *[rf"\cdots\ ({len(law)}\text{{ states}})"] * more]
    row = [r"\text{probability}", *(value_tex(law[x]) for x in states), *[r"\cdots"] * more]
    return f"$${array_tex(head, [row])}$$"


def chain_tex(chain: Any) -> str | None:
    """A chain as its matrix, or a corner of it; None if that would mean listing very many states."""
    if (chain.space.size or 0) > 5000 or (chain.origin and not chain.space.size):
        return None
    try:
        states, matrix, size = corner(chain, 10)
    except TooLarge:
        return None
    more = size > len(states)
    head = [name_tex(chain.name), *map(value_tex, states), *[rf"\cdots\ ({size}\text{{ states}})"] * more]
    rows = [[value_tex(x), *map(value_tex, row), *[r"\cdots"] * more] for x, row in zip(states, matrix)]
    return "$$" + array_tex(head, rows + [[r"\vdots"] * (len(states) + 1) + [r"\ddots"]] * more) + "$$"
