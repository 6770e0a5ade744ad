"""To and from sympy, which is for results and display only."""

import math
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any

import sympy
from flint import fmpq

from chains.core.numbers import Number, exact
from chains.core.parameters import constants
from chains.core.parameters.cells import Parameter
from chains.core.parameters.points import Point, Root, compare
from chains.core.parameters.polynomials import Factor, ring
from chains.core.parameters.ratio import Ratio, sign
from chains.core.parts import Pole, part
from chains.core.rationals import rational
from chains.errors import InputError


class NotRational(InputError):
    """An expression is not a rational function of the parameters."""


class ParameterSymbol(sympy.Symbol):
    """The symbol of a parameter. It remembers the range, so two of one name need not be equal."""

    __slots__ = ("parameter",)

    def __new__(cls, parameter: Parameter) -> ParameterSymbol:
        symbol = sympy.Symbol.__xnew__(cls, parameter.name, real=True)
        symbol.parameter = parameter
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[Parameter], dict[str, Any]]:
        return (self.parameter,), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return *super()._hashable_content(), self.parameter.range

    def _eval_subs(self, old: Any, new: Any) -> Any:
        """So that `formula.subs("p", value)` does not quietly do nothing."""
        return new if old == sympy.Symbol(self.name) else super()._eval_subs(old, new)


@lru_cache
def symbol_of(parameter: Parameter) -> Any:
    return ParameterSymbol(parameter) if parameter.plain is None else parameter.plain


def parameter_of(symbol: Any) -> Parameter:
    if isinstance(symbol, ParameterSymbol):
        return symbol.parameter
    low, high = fmpq(0) if symbol.is_nonnegative else -math.inf, fmpq(0) if symbol.is_nonpositive else math.inf
    closed = (low == 0 and not symbol.is_positive, high == 0 and not symbol.is_negative)
    return Parameter(symbol.name, low, high, closed, symbol)


def formula(value: Any) -> Any:
    """An inner number, or a point of the line, as a sympy expression."""
    if isinstance(value, Root):
        return _root(value)
    return sympy.Rational(int(value.p), int(value.q)) if isinstance(value, fmpq) else sympy.sympify(value, strict=True)


def factored(ratio: Ratio) -> Any:
    constant, factors = ratio.factors
    terms = [polynomial(factor) ** power for factor, power in factors]
    if len(terms) > 1 and constant != 1:  # sympy would spread a constant over a lone sum
        return sympy.Mul(formula(constant), *terms)
    return formula(constant) * sympy.Mul(*terms)


@lru_cache(maxsize=4096)
def _root(root: Root) -> Any:
    return sympy.rootof(sympy.Poly(root.coefficients[::-1], sympy.Symbol("x")), root.rank)


@lru_cache(maxsize=4096)
def polynomial(factor: Factor) -> Any:
    symbols = list(map(symbol_of, factor.parameters))
    return sympy.Add(*(sympy.Mul(c, *map(sympy.Pow, symbols, powers)) for powers, c in factor.terms))


def number(expression: Any) -> Number:
    """A sympy expression as an inner number, on the present part of the range."""
    if expression.is_Float:
        return rational(expression)
    if (whole := _polynomial_in(expression)) is not None:
        return exact(whole)
    if expression.is_Add or expression.is_Mul:
        return reduce(add if expression.is_Add else mul, map(number, expression.args))
    if expression.is_Pow and expression.exp.is_Integer:
        base = number(expression.base)
        if expression.exp < 0 and not base:
            raise Pole
        return base ** int(expression.exp)
    if isinstance(expression, sympy.Piecewise):
        return number(_branch(expression))
    if isinstance(expression, sympy.Abs):
        return abs(number(expression.args[0]))
    if isinstance(expression, sympy.Min | sympy.Max):
        return (min if isinstance(expression, sympy.Min) else max)(map(number, expression.args))
    raise NotRational(f"{constants.shown(expression)} is not a rational number, nor a rational function of parameters.")


@lru_cache(maxsize=4096)
def _polynomial_in(expression: Any) -> Number | None:
    """The polynomial that an expression is, if it is one. That does not depend on the part."""
    if expression.is_Rational:
        return rational(expression)
    if expression.is_Symbol:
        return Ratio.of(parameter_of(expression))
    power = expression.is_Pow and expression.exp.is_Integer and expression.exp > 0
    if not (power or expression.is_Add or expression.is_Mul):
        return None
    terms: list[Number] = list(map(_polynomial_in, expression.args))
    if any(term is None for term in terms):
        return None
    return terms[0] ** int(expression.exp) if power else reduce(add if expression.is_Add else mul, terms)


def resolved(expression: Any) -> Any:
    """The expression with each Piecewise replaced by its case for the present part."""
    if isinstance(expression, sympy.Piecewise):
        return resolved(_branch(expression))
    return expression.func(*map(resolved, expression.args)) if expression.has(sympy.Piecewise) else expression


def _branch(cases: Any) -> Any:
    for value, condition in cases.args:
        if _true(condition):
            return value
    raise InputError("none of the cases of a Piecewise applies.")


def _true(condition: Any) -> bool:
    if isinstance(condition, sympy.And | sympy.Or):
        return (all if isinstance(condition, sympy.And) else any)(map(_true, condition.args))
    if isinstance(condition, sympy.Not):
        return not _true(condition.args[0])
    if isinstance(condition, sympy.ITE):
        return _true(condition.args[1 if _true(condition.args[0]) else 2])
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    if not condition.is_Relational:
        raise NotRational(f"the condition {condition} is not a comparison.")
    left, right = condition.args if condition.lhs.free_symbols else condition.args[::-1]
    if left.is_Symbol and right.is_algebraic and right.is_number and not right.is_Rational:
        side = _side(parameter_of(left), constants.root_of(right))
    else:
        side = sign(number(left) - number(right))
    return bool(condition.func(side if left is condition.lhs else -side, 0))


def _side(parameter: Parameter, point: Point) -> int:
    """The sign of `parameter - point`."""
    if not isinstance(point, Root):
        return sign(Ratio.of(parameter) - point)
    if type(value := Ratio.of(parameter).local()) is fmpq:
        return compare(value, point)
    terms = {(power,): c for power, c in enumerate(point.coefficients) if c}
    sign(Ratio((parameter,), ring(1).from_dict(terms), ring(1).constant(1)))  # cuts the range at the point
    cell = part.get().cell(parameter)  # type: ignore[union-attr]
    return compare(cell.low, point) or compare(cell.high, point)
