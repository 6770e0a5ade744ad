"""Polynomials in the parameters: their irreducible factors, and quotients in lowest terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb, lcm, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from chains.core.parameters.cells import Parameter
from chains.core.parameters.points import Point, compare, real_roots
from chains.work import limits

type Polynomial = Any  # FLINT's, in `ring(k)`
type Quotient = tuple[Polynomial, Polynomial]  # coprime


@lru_cache
def ring(variables: int) -> Any:
    return fmpq_mpoly_ctx.get([f"x{k}" for k in range(variables)], "lex")


@dataclass(frozen=True)
class Factor:
    """An irreducible polynomial with coprime integer coefficients, the leading one positive."""

    parameters: tuple[Any, ...]  # those that occur in it, in order
    terms: tuple[tuple[tuple[int, ...], int], ...]

    @classmethod
    def of(cls, polynomial: Polynomial, parameters: tuple[Any, ...]) -> Factor:
        used = [k for k, degree in enumerate(polynomial.degrees()) if degree > 0]
        monic = polynomial / polynomial.leading_coefficient()
        scale = lcm(*(int(c.q) for c in monic.coeffs()))
        terms = tuple((tuple(int(powers[k]) for k in used), int((c * scale).p)) for powers, c in monic.terms())
        return cls(tuple(parameters[k] for k in used), terms)

    @cached_property
    def roots(self) -> list[Point]:
        """The real roots, in order, of a factor in one parameter."""
        terms = {power: c for (power,), c in self.terms}
        return real_roots(tuple(terms.get(power, 0) for power in range(max(terms) + 1)))

    def sign_at(self, point: Mapping[Parameter, fmpq]) -> int:
        return compare(self._own(*(point[parameter] for parameter in self.parameters)), 0)

    @cached_property
    def _own(self) -> Polynomial:
        return ring(len(self.parameters)).from_dict(dict(self.terms))

    def over(self, parameters: tuple[Any, ...]) -> Polynomial:
        return widened(self._own, self.parameters, parameters)


def factorised(a: Polynomial, b: Polynomial, parameters: tuple[Any, ...]) -> tuple[fmpq, list[tuple[Factor, int]]]:
    """a/b as a constant, and factors with their exponents; those of b come first."""
    constant, found = fmpq(1), []
    for polynomial, side in ((b, -1), (a, 1)):
        constant *= polynomial.leading_coefficient() ** side
        for irreducible, power in polynomial.factor()[1]:
            found.append((factor := Factor.of(irreducible, parameters), side * int(power)))
            constant /= fmpq(factor.terms[0][1]) ** (side * int(power))
    return constant, found


def widened(polynomial: Polynomial, own: tuple[Any, ...], parameters: tuple[Any, ...]) -> Polynomial:
    """A polynomial in its `own` parameters, as one in these. One that is left out is set to 0."""
    wide = ring(len(parameters) or 1)
    images = (wide.gen(parameters.index(p)) if p in parameters else wide.constant(0) for p in own)
    return polynomial.compose(*images, ctx=wide)


def cancelled(a: Polynomial, b: Polynomial) -> tuple[Polynomial, Polynomial]:
    """Both over their greatest common divisor. A b of 0 is left for the caller to refuse."""
    return (a, b) if b.is_constant() or (common := a.gcd(b)).is_one() else (a / common, b / common)


def plus(a: Polynomial, b: Polynomial, c: Polynomial, d: Polynomial) -> Quotient:
    """a/b + c/d. Only a factor that b and d share can cancel, which keeps the divisions small."""
    if b == d:
        return cancelled(a + c, b)
    shared = b.gcd(d)
    b, d = b / shared, d / shared
    num, shared = cancelled(a * d + c * b, shared)
    return num, b * d * shared


def raised(a: Polynomial, n: int) -> Polynomial:
    terms = min(prod(n * int(degree) + 1 for degree in a.degrees()), comb(n + len(a) - 1, len(a) - 1))
    growth = max(c.height_bits() for c in a.coeffs()) - 1 + (len(a) - 1).bit_length()
    limits.allow("bits", terms * n * growth + 64 * n * int(a.total_degree()), "bits of a power of a formula")
    return a**n


def times(a: Polynomial, b: Polynomial, c: Polynomial, d: Polynomial) -> Quotient:
    """a/b * c/d."""
    (a, d), (c, b) = cancelled(a, d), cancelled(c, b)
    return a * c, b * d
