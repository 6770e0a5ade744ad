"""The sign of a sympy constant, by Arb's balls; and for an algebraic one, by how near 0 it could come."""

from functools import lru_cache, reduce
from math import lcm, log2, prod
from operator import add, mul
from typing import Any

import sympy
from flint import arb, ctx, fmpq, fmpz
from sympy.printing.str import StrPrinter

from chains.core.numbers import show
from chains.core.parameters.points import Point, Root, ends, real_roots
from chains.core.rationals import rational
from chains.errors import InputError, Undecided
from chains.work import limits

_FUNCTIONS = {"exp", "log", "sin", "cos", "tan", "cot", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf", "erfc"}
_FUNCTIONS |= {"asinh", "acosh", "atanh", "floor", "gamma"}
_NAMED = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.EulerGamma: arb.const_euler}
_MOST_BITS = 2_000_000


class _Printer(StrPrinter):
    def __init__(self, digits: int | None) -> None:
        super().__init__()
        self._digits = digits

    def _print_Rational(self, number: Any) -> str:
        return show(number, self._digits)

    _print_Integer = _print_Rational

    def _print_Dummy(self, symbol: Any) -> str:
        return symbol.name


def shown(expression: Any, digits: int | None = 1000) -> str:
    """`str`, with numbers cut to `digits`; also where they are past Python's limit on `str(int)`."""
    return str(_Printer(digits).doprint(expression))


def real(expression: Any) -> Any:
    """The expression with exact numbers for its floats, so that sympy will not round. What is not real is refused."""
    if not isinstance(expression, sympy.Expr) or expression is sympy.nan or expression.is_extended_real is False:
        raise InputError(f"{shown(expression)[:200]} is not a real number.")
    floats = {atom: rational(atom) for atom in expression.atoms(sympy.Float)}
    return expression.xreplace({atom: sympy.Rational(int(x.p), int(x.q)) for atom, x in floats.items()})


@lru_cache
def root_of(constant: Any, coefficients: tuple[int, ...] = ()) -> Point:
    """A real algebraic constant as a point. `coefficients` are its minimal polynomial's, if that is known."""
    if isinstance(constant, sympy.CRootOf):  # sympy keeps its polynomial irreducible, and counts real roots first
        return Root(tuple(map(int, constant.poly.all_coeffs()[::-1])), constant.index)
    coefficients = coefficients or tuple(map(int, sympy.minimal_polynomial(constant, polys=True).all_coeffs()[::-1]))
    roots, bits = real_roots(coefficients), 64
    while len(roots) > 1:
        with ctx.workprec(bits):
            roots = [root for root in roots if root.ball(bits).overlaps(ball(constant))]
        bits *= 2
    return roots[0]


def sign(constant: Any) -> int:
    """-1, 0 or 1. `Undecided` is raised if the constant may be 0 and is not plainly algebraic.

    >>> from sympy import cos, exp, pi, sin
    >>> sign(7 * exp(-2) - 1), sign(cos(pi / 7) ** 2 + sin(pi / 7) ** 2 - 1)
    (-1, 0)
    """
    constant, bits, gap = real(constant), 64, None
    while bits <= _MOST_BITS:
        with ctx.workprec(bits):
            value = ball(constant)
            if value > 0 or value < 0 or value.is_zero():
                return (value > 0) - (value < 0)
            if (gap := gap or _gap(constant)) and abs(value) < arb(2) ** -gap:
                return 0
        if bits > 4 * (gap or 4096):
            break
        bits *= 4
    if value.is_finite() and sympy.expand(sympy.expand_log(constant, factor=True)) == 0:
        return 0
    raise Undecided(f"no precision tried tells {shown(constant)[:200]} from 0, and it is not known to be 0.")


def enclosure(constant: Any) -> tuple[fmpq, fmpq]:
    """Rationals on both sides of a constant: as a rule within one part in 10^30, and equal if it is rational."""
    if (constant := real(constant)).is_Rational:
        return (rational(constant),) * 2
    for bits in (128, 1024, 16384):
        with ctx.workprec(bits):
            if (value := ball(constant)).rel_accuracy_bits() > 100:
                break
    if not value.is_finite():
        raise Undecided(f"{shown(constant)[:200]} may not be a real number.")
    limits.allow("digits", abs(int(value.mid().man_exp()[1])) * 3 // 10, f"digits of {shown(constant)[:200]}")
    return ends(value) if not value.contains(0) or sign(constant) else (fmpq(0), fmpq(0))


def ball(constant: Any) -> Any:
    """An enclosure, at the precision in force."""
    name = type(constant).__name__
    if constant.is_Rational or constant.is_Float:
        return arb(rational(constant))
    if constant in _NAMED:
        return _NAMED[constant]()
    if isinstance(constant, sympy.CRootOf) and constant.is_real:
        return root_of(constant).ball(ctx.prec)
    if not (
        constant.is_Add or constant.is_Mul or constant.is_Pow or name in {*_FUNCTIONS, "Abs", "Min", "Max", "ceiling"}
    ):
        raise Undecided(f"there is no rigorous way here to evaluate {shown(constant)[:200]}.")
    first, *rest = values = list(map(ball, constant.args))
    if not all(value.is_finite() for value in values):  # it may be infinite, or not real
        return arb("nan")
    if name == "log" and rest:
        return first.log() / rest[0].log()
    if constant.is_Pow:
        return first ** fmpz(int(constant.exp)) if constant.exp.is_Integer else first ** rest[0]
    if rest:
        return reduce({"Add": add, "Mul": mul, "Min": arb.min, "Max": arb.max}[name], values)
    return abs(first) if name == "Abs" else first.ceil() if name == "ceiling" else getattr(first, name)()


def _gap(constant: Any) -> int | None:
    """For an algebraic constant, a g such that it is 0 or at least 2^-g in size: Liouville's inequality."""
    return prod(size) if (size := height_and_degree(constant)) else None


def height_and_degree(constant: Any) -> tuple[int, int] | None:
    """If a constant is plainly algebraic, bounds on its absolute logarithmic height, in bits, and on its degree."""
    extensions: dict[Any, int] = {}
    angles = [1]

    def height(x: Any) -> float:
        if x.is_Rational:
            return float(rational(x).height_bits())
        if x.is_Add or x.is_Mul or isinstance(x, sympy.Abs | sympy.Min | sympy.Max):
            return sum(map(height, x.args)) + x.is_Add * log2(len(x.args))
        if x.is_Pow and x.exp.is_Rational:
            extensions[x.base, x.exp.q] = x.exp.q
            return abs(float(x.exp)) * height(x.base)
        if isinstance(x, sympy.CRootOf):
            extensions[x] = x.poly.degree()
            return log2(int(sum(map(abs, x.poly.all_coeffs()))))
        if isinstance(x, sympy.sin | sympy.cos | sympy.tan | sympy.cot) and (turn := x.args[0] / sympy.pi).is_Rational:
            angles.append(lcm(4, 2 * turn.q))  # it lies in the field of these roots of unity
            return 2.0
        raise LookupError

    try:
        bound = height(constant)
    except LookupError:
        return None
    return int(bound + 2), prod(extensions.values()) * int(fmpz(lcm(*angles)).euler_phi())
