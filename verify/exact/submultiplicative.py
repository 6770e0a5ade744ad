"""Certificates for d(t), which is not submultiplicative itself.

What is: d(t + m) <= d(t) dbar(m), where dbar(m) <= 2 d(m) is the largest distance between two rows of P^m.
"""

from contextlib import suppress
from functools import cached_property
from math import lcm

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from chains.core.chain import Chain
from chains.core.numbers import ONE, Number
from chains.core.parameters.fields import is_constant
from chains.errors import TooLarge
from chains.families.reductions import Reduction
from chains.linalg.arrays import Array, units
from chains.linalg.exact_powers import exact_power
from chains.linalg.operators import Transposed
from chains.linalg.powers import Block, Floats
from chains.linalg.readings import Distances
from chains.work import limits
from verify.exact.certificates import Certificate, Course, MatrixCourse, power, steps, worth_trying

_DENSE = 150  # up to this many states all rows of a power are compared; up to this many eigenvalues, taken apart
_SPECTRUM = 1100  # the most states for which eigenvalues are sought
_SINGULAR = 10**11  # the most operations on bits that are spent on singular values


class ReducedCourse(Course):
    """For a chain that is too large to list, but whose d(t) a theorem gives."""

    name = "d(t)"

    def __init__(self, reduction: Reduction) -> None:
        self._reduction, self._latest = reduction, ONE

    def value(self, t: int) -> Number:
        self._latest = self._reduction.distance(t)
        return self._latest

    def at_most(self, t: int, bound: Number) -> bool:
        return bool(self._latest <= bound or self.value(t) <= bound)

    def certificate(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        return _block(t) if worth_trying(t) and self.at_most(t, rate**t / 2) else None


class DistanceCourse(MatrixCourse):
    name = "d(t)"
    curve: Distances

    def __init__(self, chain: Chain) -> None:
        self._stationary = chain.structure.stationary()
        operator, permutations = Transposed(chain.matrix()), chain.structure.permutations()
        curve = Distances(operator, chain.structure.stationary, permutations)
        super().__init__(curve, np.arange(curve.width))
        limits.allow("transitions", operator.size * curve.width, "probabilities to follow from all starts")
        self._floats: Floats | None = None
        if operator.rational and operator.entries * curve.width > 1000:
            self._floats = Floats(operator, curve.basis, permutations)
            self._rough = 0, Block(units(operator.size, curve.basis, float))
        self._modes: list[Array] | None = None
        self._good, self._block = 0, 0

    def at_most(self, t: int, bound: Number) -> bool:
        if self._floats and is_constant(bound):
            now, block = self._rough
            self._rough = t, (block := self._floats.leap(block, 0) if t > now else block)
            low, high = (edge.max() for edge in self.curve.enclose(block))
            if np.isfinite(high) and fmpq(*high.as_integer_ratio()) <= bound:
                return True
            if np.isfinite(low) and fmpq(*low.as_integer_ratio()) > bound:
                return False
        return super().at_most(t, bound)

    def value(self, t: int) -> Number:
        return self.curve.values([t])[0][0] if self._floats else super().value(t)

    def certificate(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        small = (size := self.operator.size) <= _DENSE
        if worth_trying(t) and (self.at_most(t, rate**t / 2) or (small and self._rows_within(t, rate**t))):
            return _block(t)
        cheap = small or (size <= min(_SPECTRUM, 8 * t) and size * self.curve.width <= _DENSE**2)
        if not (t >= 2 and self.operator.rational and is_constant(rate) and rate):
            return None
        found = self._without_slowest(t, rate, bound) if cheap else None
        if not found and small and t >= 32 and worth_trying(t):
            with suppress(TooLarge):  # floats can still follow d(t), to a failure or to a block
                return self._in_mean_square(t, rate, bound)
        return found

    def _rows_within(self, t: int, bound: Number) -> bool:
        """Whether dbar(t) <= bound. It is at least d(t)."""
        if not self.at_most(t, bound):
            return False
        laws, den = self.exact(t)
        if len(self.curve.basis) < self.operator.size:
            laws = exact_power(self.operator, self._identity, t)
        return all(_norm(laws - laws[:, [x]]) <= 2 * bound * den for x in self.curve.basis)

    @cached_property
    def _identity(self) -> Array:
        return units(self.operator.size, np.arange(self.operator.size), object)

    def _in_mean_square(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        """2 d(t) is at most the distance in L2(pi), which each step shrinks by the largest singular value of P - Pi."""
        num, common = self._stationary
        bits = (lcm(*map(int, num)) * int(common) * self.operator.scale**2).bit_length()
        if not num.all() or self.operator.size**4 * bits > _SINGULAR or self._plainly_fails(t, rate, bound):
            return None
        pi, (laws, den) = num * (ONE / common), self.exact(t)
        if (laws * laws / pi[:, None]).sum(axis=0).max() / den**2 - 1 > 4 * bound * bound:
            return None
        # A polynomial with only real roots has none above a point if no Taylor coefficient there is negative.
        coefficients = self._singular
        while coefficients:
            *coefficients, taylor = _divided(coefficients, rate * rate)
            if taylor < 0:
                return None
        reason = (
            "there half the distance in L2(pi), which is at least d, is within the bound; "
            "each step shrinks that by the rate, since no singular value of P - Pi is above it."
        )
        return Certificate("spectral", reason, 1, t)

    def _plainly_fails(self, t: int, rate: Number, bound: Number) -> bool:
        """Whether floats put a singular value above the rate, or the distance above the bound. It only saves work."""
        (num, common), image = self._stationary, self.operator.image
        root = np.sqrt([[int(value) / int(common)] for value in num])
        if root.min() < 1e-100 or not is_constant(bound):
            return False
        singular = np.linalg.norm(image * root.T / root - root * root.T, 2)
        distance = np.linalg.norm(np.linalg.matrix_power(image, t) / root - root, axis=0).max()
        singular, distance = (fmpq(*(x - 1e-8 * (1 + x)).as_integer_ratio()) for x in (singular, distance))
        return bool(singular > rate or distance > 2 * bound)

    @cached_property
    def _singular(self) -> list[Number]:
        """A polynomial, highest power first, whose roots are the squares of the singular values of P - Pi in L2(pi)."""
        pi = self._stationary[0][:, None] * (ONE / self._stationary[1])
        gap = self.operator.step(self._identity) * (ONE / self.operator.scale) - pi
        return (fmpq_mat((gap * pi.T / pi).T.tolist()) * fmpq_mat(gap.tolist())).charpoly().coeffs()[::-1]

    def _without_slowest(self, t: int, rate: Number, bound: Number) -> Certificate | None:
        """For a rate that is an eigenvalue, or minus one: then P^t = Pi + rate^t (L_t + R_t).

        L_t depends only on the parity of t, and R_(t+m) = R_t R_m for even m. So if R_m has a norm of at most 1,
        the sum of the two norms need be small enough at just m consecutive times.
        """
        if self._modes is None:
            self._modes = self._slowest(rate)
        if not self._modes:
            return None
        (laws, den), (num, common), size = self.exact(t), self._stationary, rate**t
        slow = self._modes[t % 2] * size
        rest = _norm(laws * (ONE / den) - num[:, None] * (ONE / common) - slow)
        if not self._block and t % 2 == 0 and rest <= size:
            self._block = t
        self._good = self._good + 1 if _norm(slow) + rest <= 2 * bound else 0
        if not 0 < self._block <= self._good:
            return None
        since = t - self._block + 1
        reason = (
            "P^t - Pi has a part on the eigenvalues rate and -rate, and a rest that shrinks by "
            f"rate^{self._block} in each block of {self._block} steps. At t = {since}..{t} the sum of their norms is "
            "within the bound."
        )
        return Certificate("block", reason, self._block, since)

    def _slowest(self, rate: Number) -> list[Array]:
        """L_t for even and for odd t, at the starts; nothing if it is 0, or if there is a Jordan block."""
        operator = self.operator
        scaled = fmpz_mat(operator.step(self._identity).tolist())
        if nmod_mat(scaled, 2**31 - 1).minpoly().degree() > _DENSE:
            return []
        minimal = (fmpq_mat(scaled) / operator.scale).minpoly().coeffs()
        projections = []
        for root in (rate, -rate):
            *quotient, remainder = _divided(minimal[::-1], root)
            projection = np.zeros((operator.size, self.curve.width), object)
            if not remainder:
                if not (slope := _divided(quotient, root)[-1]):
                    return []
                block = self._identity[:, self.curve.basis]
                for k, coefficient in enumerate(reversed(quotient)):
                    projection = projection + block * (coefficient / slope / fmpz(operator.scale) ** k)
                    block = operator.step(block)
            projections.append(projection)
        plus, minus = projections
        return [plus + minus, plus - minus] if plus.any() or minus.any() else []


def _block(m: int) -> Certificate:
    """dbar(m) <= rate^m."""
    reason = (
        f"after {steps(m)} the laws from any two starts are within {power(m)} of each other; "
        f"so each block of {steps(m)} shrinks d by that factor."
    )
    return Certificate("block", reason, m)


def _divided(coefficients: list[Number], root: Number) -> list[Number]:
    """A polynomial, highest power first, over x - root: the quotient, and then the remainder."""
    found = coefficients[:1]
    for coefficient in coefficients[1:]:
        found.append(found[-1] * root + coefficient)
    return found


def _norm(columns: Array) -> Number:
    return ONE * abs(columns).sum(axis=0).max()
