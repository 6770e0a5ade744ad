"""Real algebraic numbers, such as sin(pi/7), with exact arithmetic and an exact order."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly, fmpz
lazy import sympy
lazy from sympy.polys.constructor import construct_domain
lazy from sympy.polys.polyerrors import BasePolynomialError

from chains.core.numbers import Number, exact, public
from chains.errors import InputError
lazy from chains.core.parameters.constants import real, root_of
lazy from chains.core.parameters.symbolic import formula


class Field:
    """The rationals, extended by the real number `generator`, which has the minimal polynomial `modulus`."""

    def __init__(self, modulus: fmpq_poly, generator: Any) -> None:
        self.modulus, self.generator, whole = modulus, generator, modulus.numer()
        self.root = root_of(generator, tuple(int(c // whole.content()) for c in whole.coeffs()))

    @cached_property
    def powers(self) -> list[Any]:
        """Those of the generator that lie below the degree, as expanded sympy constants."""
        found = [self.generator**0]
        while len(found) < self.modulus.degree():
            found.append((found[-1] * self.generator).expand())
        return found

    def number(self, poly: fmpq_poly) -> Number:
        """This polynomial in the generator; a FLINT rational if it is one."""
        poly %= self.modulus
        return Algebraic(self, poly) if poly.degree() > 0 else poly[0]


class Algebraic:
    """An irrational member of a field. It mixes with FLINT's rationals, and with others of its field."""

    __slots__ = ("field", "poly")

    def __init__(self, field: Field, poly: fmpq_poly) -> None:
        self.field, self.poly = field, poly

    def __add__(self, other: Number) -> Number:
        return self.field.number(self.poly + _poly(other))

    def __mul__(self, other: Number) -> Number:
        return self.field.number(self.poly * _poly(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Algebraic:
        return Algebraic(self.field, -self.poly)

    def __sub__(self, other: Number) -> Number:
        return self.field.number(self.poly - _poly(other))

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __rtruediv__(self, other: Number) -> Number:
        unit, inverse, _ = self.poly.xgcd(self.field.modulus)
        return self.field.number(inverse / unit[0] * _poly(other))

    def __truediv__(self, other: Number) -> Number:
        return self * (fmpq(1) / other)

    def __pow__(self, n: int) -> Number:
        if not n:
            return fmpq(1)
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    def positive(self) -> bool:
        """The number is not 0, so some precision shows its sign."""
        bits = 64
        while True:
            with ctx.workprec(bits):
                if (value := ball(self)) > 0 or value < 0:
                    return bool(value > 0)
            bits *= 4

    def _sign(self, other: Number) -> int:
        gap = self - other
        return (1 if gap.positive() else -1) if type(gap) is Algebraic else (gap > 0) - (gap < 0)

    def __lt__(self, other: Number) -> bool:
        return self._sign(other) < 0

    def __le__(self, other: Number) -> bool:
        return self._sign(other) <= 0

    def __gt__(self, other: Number) -> bool:
        return self._sign(other) > 0

    def __ge__(self, other: Number) -> bool:
        return self._sign(other) >= 0

    def __abs__(self) -> Algebraic:
        return self if self.positive() else -self

    def __eq__(self, other: object) -> bool:
        return type(other) is Algebraic and self.poly == other.poly

    def __hash__(self) -> int:
        return hash(tuple(self.poly.coeffs()))

    def expression(self) -> Any:
        """As a sympy constant: with one square root, if that is enough."""
        top = self.poly.degree()
        middle = _poly(self * self)[top] / self.poly[top] / 2
        if type(square := (self - middle) ** 2) is fmpq:
            return formula(middle) + self._sign(middle) * sympy.sqrt(formula(square))
        return sympy.Add(*(formula(c) * power for c, power in zip(self.poly.coeffs(), self.field.powers)))


def _poly(number: Number) -> fmpq_poly:
    if type(number) is Algebraic:
        return number.poly
    if not isinstance(number, int | fmpz | fmpq):
        raise InputError("an irrational number cannot be combined with a parameter. Give the parameter a value.")
    return fmpq_poly([number])


def ball(number: Number) -> arb:
    """A rational or algebraic number, at the precision in force."""
    if type(number) is not Algebraic:
        return arb(number)
    value, root = arb(0), number.field.root.ball(ctx.prec)
    for coefficient in reversed(number.poly.coeffs()):
        value = value * root + coefficient
    return value


def irrational(value: Any) -> bool:
    """Whether this is a sympy constant that is not written as a rational or a float."""
    return getattr(value, "is_number", False) and not value.is_Number


def in_one_field(constants: Sequence[Any]) -> list[Number]:
    """Real algebraic sympy constants, as numbers that mix with each other.

    >>> from sympy import cos, pi, sqrt
    >>> a, b = in_one_field([cos(pi / 5), sqrt(5)])
    >>> 4 * a - b, a < b, (1 / a).expression()
    (1, True, -1 + sqrt(5))
    """

    def poly(element: Any) -> fmpq_poly:
        return fmpq_poly([fmpq(int(c.numerator), int(c.denominator)) for c in element.to_list()[::-1]])

    try:
        domain, elements = construct_domain(list(constants), extension=True)
    except BasePolynomialError, NotImplementedError:
        domain = None
    if not (domain and domain.is_AlgebraicField and domain.ext.root.evalf(30).is_real):
        raise InputError(f"expected real algebraic numbers, such as sqrt(2) or sin(pi/7); got {constants[0]}.")
    if domain.mod.degree() == 1:
        return [poly(element)[0] for element in elements]
    field = Field(poly(domain.mod), domain.ext.root)
    return [field.number(poly(element)) for element in elements]


def inner(values: Sequence[Any]) -> list[Number]:
    """`exact` for each of these, which may also be algebraic."""
    if constants := list(filter(irrational, values)):
        constants = list(map(real, constants))
    if wrong := [value for value in constants if not value.is_algebraic]:
        raise InputError(f"{wrong[0]} is not known to be algebraic. Use a fraction near it.")
    found = iter(in_one_field(constants) if any(map(irrational, constants)) else map(exact, constants))
    return [next(found) if irrational(value) else exact(value) for value in values]


def is_constant(number: Number) -> bool:
    """Whether an inner number is free of parameters."""
    return type(number) in (fmpq, Algebraic)


def outer(number: Number) -> Any:
    """`public`, for a number that may be algebraic."""
    return number.expression() if type(number) is Algebraic else public(number)
