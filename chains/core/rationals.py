"""Reading a rational number: exactly as it is written, or as a float most plainly means it."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite
from numbers import Integral, Rational
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from chains.errors import InputError
from chains.work import limits

NEAR = fmpq(1, 10**12)  # a gap that rounding in the user's own arithmetic may explain
ROUNDED = "Some floats are near no simple fraction, and were taken as they stand, rounding errors included."

_FLOAT_ERROR = Fraction(1, 10**15)
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)
_notes: ContextVar[dict[str, None] | None] = ContextVar("notes", default=None)


def rational(value: Any) -> fmpq:
    """`value` as an exact rational."""
    kind = type(value)
    if kind is int or kind is fmpq or kind is fmpz:
        return fmpq(value)
    if isinstance(value, float):
        number, remark = _from_float(float(value))
        if remark:
            note([remark])
        return number
    if kind is Fraction or isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Integral | np.bool_):
        return fmpq(int(value))
    if isinstance(value, str | Decimal | np.floating):
        return _from_text(str(value))
    if (sympy := sys.modules.get("sympy")) and isinstance(value, sympy.Float):
        return rational(float(value)) if sympy.Float(float(value)) == value else _from_text(str(value))
    raise InputError(f'{value!r} is not a rational number. Write one such as 1, "1/3" or "0.25".')


def inexact(value: Any) -> bool:
    """Whether `value` is, or holds, a float that looks like the rounding of something else."""
    if hasattr(value, "local"):
        return value.rounded
    if hasattr(value, "free_symbols"):
        return any(inexact(float(atom)) for atom in value.atoms() if atom.is_Float)
    if not isinstance(value, float | np.floating) or not isfinite(value):
        return False
    digits = len(Decimal(str(value)).as_tuple().digits)
    return digits > (12 if isinstance(value, float) else 5) and _complicated(rational(value))


def _complicated(number: fmpq) -> bool:
    return number.q > 10**4 and number.p.bit_length() > 4


def near_tie(a: Any, b: Any, notes: Iterable[str]) -> bool:
    """Whether rounding may explain the gap between two probabilities, in an input with these notes."""
    return ROUNDED in notes and type(gap := a - b) is fmpq and abs(gap) < NEAR


def nearby_fraction(value: Fraction, tolerance: Fraction, denominator: int) -> Fraction | None:
    """The fraction with at most this denominator that lies within `tolerance` of `value`; never 0 or 1."""
    # Euclid's remainders tell how near such a fraction can come, which rules out most values cheaply.
    a, b, before, k = value.denominator, value.numerator % value.denominator, 0, 1
    while b and (following := before + a // b * k) <= denominator:
        a, b, before, k = b, a % b, k, following
    if b * tolerance.denominator > tolerance.numerator * value.denominator * denominator:
        return None
    near = value.limit_denominator(denominator)
    return near if near not in (0, 1) and abs(near - value) <= tolerance else None


@contextmanager
def noting(notes: dict[str, None]) -> Iterator[None]:
    """Add a key to `notes` for each float that is read as a nearby fraction, or that looks rounded."""
    token = _notes.set(notes)
    try:
        yield
    finally:
        _notes.reset(token)


def note(remarks: Iterable[str]) -> None:
    if (notes := _notes.get()) is not None:
        notes.update(dict.fromkeys(remarks))


@lru_cache(maxsize=4096)
def _from_float(value: float) -> tuple[fmpq, str]:
    if not isfinite(value):
        raise InputError(f"{value} is not a finite number.")
    binary, printed = Fraction(*value.as_integer_ratio()), Decimal(repr(value))
    if near := nearby_fraction(binary, _FLOAT_ERROR, 10**6):
        return rational(near), "" if near == printed else f"{value!r} was read as {near}."
    digits = len(printed.as_tuple().digits)
    number = fmpq(*(printed if digits <= 15 and binary.numerator.bit_length() > 20 else value).as_integer_ratio())
    return number, ROUNDED * (digits > 12 and _complicated(number))


def _from_text(text: str) -> fmpq:
    body = text.strip().replace("\N{MINUS SIGN}", "-")
    top, slash, bottom = body.removesuffix("%").partition("/")
    number = _from_decimal(top, text)
    if slash:
        if not (divisor := _from_decimal(bottom, text)):
            raise InputError(f"{text!r} divides by zero.")
        number /= divisor
    return number / 100 if body.endswith("%") else number


def _from_decimal(part: str, text: str) -> fmpq:
    if not (match := _DECIMAL.fullmatch(part.strip())):
        raise InputError(f'{text[:40]!r} is not a number. Write one such as "1/3", "0.25", "1e-30" or "25%".')
    sign, whole, decimals, power = match.groups("")
    exponent = int(fmpz(power.lstrip("+") or 0)) - len(decimals)
    limits.allow("digits", max(len(whole) + len(decimals), abs(exponent)), f"digits of the number {text[:40]!r}")
    number = fmpz(whole + decimals) * fmpq(10) ** exponent
    return -number if sign == "-" else number
