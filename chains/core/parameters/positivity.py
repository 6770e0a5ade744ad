"""Proving that a polynomial keeps one sign on an open box, from the signs of its coefficients."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import fmpq

from chains.core.parameters.points import between, compare
from chains.core.parameters.polynomials import Polynomial

Box = Sequence[tuple[Any, Any]]  # for each variable, rational or infinite ends; equal ends are a point
Condition = tuple[Polynomial, int]  # a polynomial, and the sign that it must have

_TERMS = 20_000  # the most that a polynomial may grow to


def certified_sign(polynomial: Polynomial, box: Box, conditions: Sequence[Condition] = (), budget: int = 400) -> int:
    """1 or -1 if the polynomial has that sign wherever in the box the conditions hold; or else 0.

    0 says only that no proof was found. Where there is no such point, either sign is right.
    """
    if sign := _by_coefficients(polynomial, [(low, high if low == high else math.inf) for low, high in box], 3):
        return sign  # on a larger box, where a form that vanishes at the corner stays homogeneous
    for other, side in conditions:  # polynomial = factor * other + rest, and the two terms may agree in sign
        factor, rest = divmod(polynomial, other)
        terms = [side * _by_coefficients(factor, box, 3)] if side else []
        terms += [_by_coefficients(rest, box, 3)] if rest and factor and all(terms) else []
        if set(terms) in ({1}, {-1}):
            return terms[0]
    rays = [(fmpq(1), fmpq(1))] + [(fmpq(0), math.inf)] * (len(box) - 1)
    if _is_a_form(polynomial, box) and (sign := _by_halving(polynomial, rays, [], 60)):
        return sign
    return _by_halving(polynomial, box, conditions, budget)


def _is_a_form(polynomial: Polynomial, box: Box) -> bool:
    """Whether the sign is the same along each ray from 0, and the box is positive."""
    return len(set(map(sum, polynomial.monoms()))) == 1 and all(
        compare(low, 0) >= 0 < compare(high, 0) for low, high in box
    )


def _by_halving(polynomial: Polynomial, box: Box, conditions: Sequence[Condition], budget: int) -> int:
    """Halve the box until in each piece the sign is plain, or a condition fails."""
    own, found = _signs(polynomial, box), set()
    pieces = [("", list(box), [(_signs(f, box), side) for f, side in conditions])]
    for path, piece, open_ in pieces:  # with the conditions that may hold on just some of it
        budget -= 1 + len(open_)
        open_ = [(signs, side) for signs, side in open_ if not side or signs(path, piece) != side]
        if any(signs(path, piece) for signs, _ in open_):
            continue
        if sign := own(path, piece):
            found.add(sign)
        elif budget < 0 or not (free := [k for k, (low, high) in enumerate(piece) if low != high]):
            return 0
        else:
            k = free[len(path) % len(free)]
            low, high = piece[k]
            middle = between(low, high) if float in (type(low), type(high)) else (low + high) / 2
            cells = {"=": (middle, middle), "<": (low, middle), ">": (middle, high)}
            pieces += [(path + turn, [*piece[:k], cell, *piece[k + 1 :]], open_) for turn, cell in cells.items()]
        if len(found) > 1:
            return 0
    return found.pop() if found else 1


def _signs(polynomial: Polynomial, box: Box) -> Callable[[str, Box], int]:
    """`_by_coefficients` on a piece of the box, which its path names. Neighbouring parts ask the same again."""
    known = _known(tuple(polynomial.terms()), tuple(box))

    def sign(path: str, piece: Box) -> int:
        if path not in known:
            known[path] = _by_coefficients(polynomial, piece, 0 if path else 3)
        return known[path]

    return sign


@lru_cache(maxsize=1024)
def _known(*key: Any) -> dict[str, int]:
    return {}


def _by_coefficients(polynomial: Polynomial, box: Box, multipliers: int = 0) -> int:
    """Map the positive orthant onto the box. If the coefficients then agree in sign, so do all values."""
    if polynomial.total_degree() == 1:
        return _of_linear(polynomial, box)
    context = polynomial.context()
    one = context.constant(1)
    for k, ((low, high), x) in enumerate(zip(box, context.gens())):
        if isinstance(low, float):
            top, bottom = (x * x - 1, x) if isinstance(high, float) else (high - x, one)
        elif isinstance(high, float):
            top, bottom = low + x, one
        else:
            top, bottom = (low * one, one) if low == high else (low + high * x, 1 + x)
        if top == x and bottom == one:
            continue
        if (
            min(len(polynomial) * (polynomial.degrees()[k] + 1), math.prod(d + 1 for d in polynomial.degrees()))
            > _TERMS
        ):
            return 0
        # Horner's rule, on the coefficients of the powers of x
        total, power = context.constant(0), one
        for degree in range(polynomial.degrees()[k], -1, -1):
            leading, polynomial = divmod(polynomial, x**degree)
            total, power = total * top + leading * power, power * bottom
        polynomial = total
    for _ in range(multipliers + 1):  # Polya: a positive multiplier may clear the signs that disagree
        if not (coefficients := polynomial.coeffs()):
            break
        if min(coefficients) > 0 or max(coefficients) < 0:
            return 1 if coefficients[0] > 0 else -1
        if len(polynomial) * len(box) > _TERMS:
            break
        polynomial *= sum(context.gens())
    return 0


def _of_linear(polynomial: Polynomial, box: Box) -> int:
    """From the value at the worst corner, which lies outside the box unless the polynomial is constant on it."""
    slopes = [polynomial.derivative(k).leading_coefficient() for k in range(len(box))]
    moves = any(slope and low != high for slope, (low, high) in zip(slopes, box))
    for sign in (1, -1):
        corner = [0 if not slope else low if sign * slope > 0 else high for slope, (low, high) in zip(slopes, box)]
        if float not in map(type, corner) and compare(sign * polynomial(*corner), 0) + moves > 0:
            return sign
    return 0
