"""The numbers of a file, in bulk: as they are written, and as the fractions of which they may be roundings."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import repeat
from operator import add
from typing import NamedTuple

import numpy as np

from chains.core.rationals import rational
from chains.errors import InputError
from chains.formats.source import naming, quoted
from chains.linalg.arrays import WORD, Array, objects
from chains.work import limits

_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
DATE = re.compile(rf"\d{{4}}-\d\d-\d\d.*|\d\d?[-.] ?{_MONTH}|{_MONTH}-\d\d|\d\d?([/.])\d\d?\1(?:\d\d){{1,2}}", re.I)
FLOAT_DIGITS = 15
_COMMON = re.compile(  # whole part, denominator, decimals, exponent, and whatever else there is
    r"(\d{0,99})(?:/([1-9]\d{0,99})(?=\n))?[.,]?((?<=[.,])\d{1,99}|)(?:[eE]([-+]?\d{1,3}))?(.*)\n", re.ASCII
)
_BLOCK, _PLACES = 1 << 14, 400
_TENS = objects([10**k for k in range(_PLACES)])


class Numbers(NamedTuple):
    """Number k is `p[k] / q[k]`. If it was a decimal, it had `digits[k]` significant digits after the point."""

    p: Array
    q: Array
    digits: Array


def written(texts: Sequence[str], where: Callable[[int], str]) -> Numbers:
    """Each text exactly as it stands. `where(k)` places text k in an error."""
    blocks, bits = [], 0
    for start in range(0, len(texts), _BLOCK):
        block = texts[start : start + _BLOCK]
        (p, q, digits), done = _common_forms(block)
        for k in np.flatnonzero(~done).tolist():
            try:
                p[k], q[k], digits[k] = _any_form(block[k])
                bits += p[k].bit_length() + q[k].bit_length()
                limits.allow("bits", 20 * bits, "bits needed for the numbers so far")
            except ValueError:
                with naming(where(start + k)):
                    raise
        blocks.append((packed(p), packed(q), digits))
    return Numbers(*map(np.concatenate, zip(*blocks)))


def nearby(numbers: Numbers, float_digits: int = FLOAT_DIGITS) -> Numbers:
    """With each long decimal replaced by the simple fraction that rounds to it, if there is one.

    From `float_digits` digits on, a decimal may be a printed float.
    """
    p, q = numbers.p.copy(), numbers.q.copy()
    for start in range(0, len(p), _BLOCK):
        a, b, digits = (part[start : start + _BLOCK] for part in numbers)
        moderate = (a > 0) & (a // 10**6 < b)
        for floats, among in ((True, digits >= float_digits), (False, (digits >= 7) & (digits < FLOAT_DIGITS))):
            if not len(at := np.flatnonzero(among & moderate)):
                continue
            largest = np.full(len(at), 1e6) if floats else 10.0 ** ((digits[at] - 3) // 2)
            top, bottom = _convergents(x := (a[at] / b[at]).astype(float), largest)
            rough = abs(x - top / bottom) < 2e-15 * (1 + x) + (0 if floats else 1 / b[at])
            found = rough & (top != 0) & (top != bottom)
            at, top, bottom = at[found], top[found].astype(object), bottom[found].astype(object)
            error = abs(top * b[at] - bottom * a[at])  # in units of 1 / (bottom * b)
            close = error * 10**FLOAT_DIGITS <= bottom * b[at] if floats else 2 * error <= bottom
            p[start + at[close]], q[start + at[close]] = top[close], bottom[close]
    return Numbers(packed(p), packed(q), numbers.digits)


def as_floats(numbers: Numbers) -> Numbers:
    """With printed floats replaced by what they mean as floats: often a short decimal."""
    p, q = numbers.p.astype(object), numbers.q.astype(object)
    for k in np.flatnonzero(numbers.digits >= FLOAT_DIGITS).tolist():
        if q[k] < p[k] << 1000 and p[k] < q[k]:
            number = rational(p[k] / q[k])
            p[k], q[k] = int(number.p), int(number.q)
    return Numbers(packed(p), packed(q), numbers.digits)


def packed(values: Array) -> Array:
    """Integers as int64, if they all fit."""
    return values.astype(np.int64, copy=False) if values.min() > -WORD and values.max() < WORD else values


def _convergents(x: Array, largest: Array) -> tuple[Array, Array]:
    """For each x, the last convergent of its continued fraction whose denominator is at most `largest`."""
    best = np.zeros((2, len(x)))
    at: Array = np.arange(len(x))
    top, bottom, old_top, old_bottom = np.array([np.rint(x), np.ones(len(x)), np.ones(len(x)), np.zeros(len(x))])
    rest = x - top
    with np.errstate(all="ignore"):
        while len(at):
            best[0, at], best[1, at] = top, bottom
            term = np.rint(rest := 1 / rest)
            top, bottom, old_top, old_bottom = term * top + old_top, term * bottom + old_bottom, top, bottom
            going = np.flatnonzero(abs(bottom) <= largest[at])
            at, rest, top, bottom, old_top, old_bottom = (
                a[going] for a in (at, rest - term, top, bottom, old_top, old_bottom)
            )
    return abs(best[0]).astype(np.int64), abs(best[1]).astype(np.int64)


def _common_forms(texts: Sequence[str]) -> tuple[Numbers, Array]:
    """The short texts of the forms 1/3, 0.25 and 2.5e-01, all at once, and which texts those are."""
    joined = "\n".join(texts)
    if joined.count("\n") >= len(texts) or limits.digits < _PLACES:
        joined = "\n" * (len(texts) - 1)  # a text has a line break, or might be past the limit: leave them all
    parts = _COMMON.split(joined + "\n")  # one flat list: a tuple for each text would keep the garbage collector busy
    whole, bottom, decimals, power, rest = (parts[k::6] for k in range(1, 6))
    figures, places = list(map(add, whole, decimals)), _lengths(decimals)
    places[_filled(power)] -= np.fromiter(map(int, filter(None, power)), int)
    done = (filled := _filled(figures)) & ~_filled(rest) & (places >= 0) & (places < _PLACES)
    p, q = np.zeros(len(texts), object), _TENS[np.where(done, places, 0)]
    p[filled], q[_filled(bottom)] = (objects(list(map(int, filter(None, part)))) for part in (figures, bottom))
    return Numbers(p, q, np.minimum(_lengths(map(str.lstrip, figures, repeat("0"))), places)), done


def _lengths(texts: Iterable[str]) -> Array:
    return np.fromiter(map(len, texts), int)


def _filled(texts: Iterable[str | None]) -> Array:
    return np.fromiter(map(bool, texts), bool)


def _any_form(text: str) -> tuple[int, int, int]:
    body = text.removeprefix("=").replace(",", ".")
    try:
        number = rational(body)
    except InputError:
        raise InputError(f"{quoted(text)} is not a number. {_advice(text)}") from None
    if "/" in body or number <= 0:
        return int(number.p), int(number.q), 0
    _, figures, exponent = Decimal(body.replace("\N{MINUS SIGN}", "-").strip().removesuffix("%")).as_tuple()
    places = max(0, 2 * body.count("%") - int(exponent))
    return int((number * 10**places).p), 10**places, min(len(figures), places)


def _advice(text: str) -> str:
    if DATE.fullmatch(text):
        return "A spreadsheet has turned a fraction into a date: type =1/3 there, not 1/3."
    if re.fullmatch(r"\d{1,3}([.,'\s]\d{3})+([.,]\d+)?", text):
        return "Write it without thousands separators."
    return 'Write one such as "1/3", "0.25", "1e-30" or "25%".'
