"""Points of the real line: rationals, irrational roots of polynomials, and the two infinities."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

from flint import arb, ctx, fmpq, fmpz_poly

from chains.work import limits

type Point = Any  # fmpq, Root, or an infinite float


@dataclass(frozen=True)
class Root:
    """A real root of an irreducible polynomial of degree 2 or more, with positive leading coefficient."""

    coefficients: tuple[int, ...]  # from the constant up, with no common factor
    rank: int  # among the real roots, from the least

    def ball(self, bits: int) -> Any:
        return _balls(self.coefficients, bits)[self.rank]

    @cached_property
    def _bounds(self) -> dict[int, tuple[fmpq, fmpq]]:
        return {}


@lru_cache(maxsize=4096)
def _balls(coefficients: tuple[int, ...], bits: int) -> list[Any]:
    """Disjoint balls around the real roots, in order. FLINT gives just these an imaginary part of exactly 0."""
    with ctx.workprec(bits):
        return [z.real for z, _ in fmpz_poly(list(coefficients)).complex_roots() if z.imag.is_zero()]


@lru_cache(maxsize=4096)
def real_roots(coefficients: tuple[int, ...]) -> list[Point]:
    """The real roots, in order, of a polynomial such as `Root` holds, or of a linear one."""
    if len(coefficients) == 2:
        return [fmpq(-coefficients[0], coefficients[1])]
    limits.allow("operations", len(coefficients) ** 4, "operations to isolate the roots of a polynomial")
    return [Root(coefficients, rank) for rank in range(len(_balls(coefficients, 64)))]


def ends(ball: Any) -> tuple[fmpq, fmpq]:
    """The ends of a finite ball, exactly."""
    middle, radius = (
        mantissa * fmpq(2) ** int(power) for mantissa, power in (ball.mid().man_exp(), arb(ball.rad()).man_exp())
    )
    return middle - radius, middle + radius


def bounds(point: Point, bits: int = 64) -> tuple[Any, Any]:
    """Rationals on either side of a root; any other point, twice."""
    if type(point) is not Root:
        return point, point
    if bits not in point._bounds:
        point._bounds[bits] = ends(point.ball(bits))
    return point._bounds[bits]


def compare(a: Point, b: Point) -> int:
    """The sign of a - b."""
    if isinstance(a, float) or isinstance(b, float):
        left, right = (x if isinstance(x, float) else 0 for x in (a, b))
        return (left > right) - (left < right)
    if type(a) is not Root and type(b) is not Root:
        return (a > b) - (a < b)
    bits = 64
    while True:
        (a_low, a_high), (b_low, b_high) = bounds(a, bits), bounds(b, bits)
        if a_high < b_low or b_high < a_low:
            return -1 if a_high < b_low else 1
        if type(a) is type(b) and a == b:
            return 0
        bits *= 2


def between(low: Point, high: Point) -> fmpq:
    """A simple rational strictly between two points."""
    if compare(low, fmpq(0)) < 0:
        return fmpq(0) if compare(high, fmpq(0)) > 0 else -_above(_negated(high), _negated(low))
    return _above(low, high)


def _above(low: Point, high: Point) -> fmpq:
    for denominator in chain(range(1, 13), (2**k for k in range(4, 64)), (2**2**k for k in count(6))):
        top = bounds(low, 64 * (1 + denominator.bit_length() // 32))[1]
        if compare(candidate := fmpq((top * denominator).floor() + 1, denominator), high) < 0:
            return candidate
    raise AssertionError


def _negated(point: Point) -> Point:
    if not isinstance(point, Root):
        return -point
    degree = len(point.coefficients) - 1
    mirrored = tuple(c * (-1) ** (degree - k) for k, c in enumerate(point.coefficients))
    return real_roots(mirrored)[-1 - point.rank]
