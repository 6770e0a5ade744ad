"""Numbers on their way in and out. Inside they are FLINT rationals; users get `Fraction`."""

from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from chains.core.rationals import rational
from chains.errors import InputError
lazy from chains.core.parameters.symbolic import number

type Number = Any  # a FLINT rational, or a rational function of parameters

ZERO, ONE = fmpq(0), fmpq(1)


def exact(value: Any) -> Number:
    """Any number that a user may give, in its inner form."""
    if type(value) is fmpq:
        return value
    if hasattr(value, "local"):
        return value.local()
    if hasattr(value, "free_symbols") and not value.is_Rational:
        return number(value)
    return rational(value)


def probability(value: Any, name: str) -> Number:
    """`exact`, for a number that must lie between 0 and 1."""
    number = exact(value)
    if number < 0 or number > 1:
        raise InputError(f"{name} must lie between 0 and 1, not {show(number)}.")
    return number


def whole(value: Any, name: str, least: int = 0) -> int:
    """A size or a time, as a Python int."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        given = repr(value) if isinstance(value, str | bool) else show(value)
        raise InputError(f"{name} must be a whole number, at least {least}; got {given}.")
    return int(value)


class LongFraction(Fraction):
    """A `Fraction` that prints in full, however far past Python's limit on `str(int)` it is."""

    def __str__(self) -> str:
        return str(rational(self))

    def __repr__(self) -> str:
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else str(self)


class _Coprime(NamedTuple):
    """Handed to `Fraction`, this spares a second, slower gcd."""

    numerator: int
    denominator: int


Rational.register(_Coprime)


def public(value: Number) -> Any:
    """An inner number, or a list of them, as users get it. Anything else, such as `math.inf`, passes through."""
    if type(value) is fmpq:
        terms: Any = _Coprime(int(value.p), int(value.q))
        return LongFraction(terms) if value.height_bits() > 2000 else Fraction(terms)
    if type(value) is list:
        return list(map(public, value))
    return value._sympy_() if hasattr(value, "local") else value


def show(value: Any, digits: int | None = 24) -> str:
    """A number as text, with any numerator or denominator longer than `digits` cut short.

    >>> show(Fraction(1, 3**100))
    '1/515377...522001 (48 digits)'
    """
    if not isinstance(value, Rational | fmpq | fmpz):
        return str(value)
    parts = str(rational(value)).split("/")
    return "/".join(p if not digits or len(p) <= digits else f"{p[:6]}...{p[-6:]} ({len(p)} digits)" for p in parts)


def decimal(value: Any, digits: int = 6) -> str:
    """A rational to this many significant digits, also where a float would underflow.

    >>> decimal(Fraction(2, 3)), decimal(Fraction(1, 3**1000))
    ('0.666667', '7.56389e-478')
    """
    number = rational(value)
    power = (number.p.bit_length() - number.q.bit_length()) * 30103 // 100000
    if abs(power) < 300:
        return f"{float(number):.{digits}g}"
    mantissa, _, rest = f"{float(number / fmpq(10) ** power):.{digits - 1}e}".partition("e")
    return f"{mantissa}e{power + int(rest):+d}"
