"""Theorems that give d(t) of a huge family without listing its states.

Each chain looks the same from every start, has the uniform stationary law, and at time t gives equal
probabilities to all states in one of a few classes.
"""

from collections.abc import Callable
from math import comb, factorial, log
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from chains.linalg.arrays import Array, objects
from chains.work import count, limits


class Reduction(NamedTuple):
    theorem: str
    n: int  # about how many classes there are
    bits: int  # by which the denominator grows at each step
    guess: int  # about the mixing time
    law: Callable[[int], tuple[list[Any], Array, Any]]  # t -> class sizes, a state's numerator in each, denominator

    def distance(self, t: int) -> fmpq:
        work = self.n**2 * (60 + (t * self.bits + self.n * self.n.bit_length()) // 64)
        limits.allow("operations", 30 * work, f"operations for a search that reaches d({count(t)})")
        sizes, num, den = self.law(t)
        states = sum(sizes)
        return fmpq(sum(size * max(0, value * states - den) for size, value in zip(sizes, num)), den * states)


def one_card_at_a_time(n: int) -> Reduction:
    """Top-to-random, and its inverse. Class m: the bottom m cards, and no more, are still in their old order."""

    def law(t: int) -> tuple[list[Any], Array, Any]:
        at_least = [factorial(n) // factorial(m) for m in range(n + 1)]
        unmoved = _missing(n, t) * objects([comb(n, m) * factorial(m) for m in range(n + 1)])
        return [a - b for a, b in zip(at_least, [*at_least[1:], 0])], np.cumsum(unmoved), fmpz(n) ** t * factorial(n)

    theorem = "t top-to-random shuffles are a mixture of top-m-to-random shuffles (Diaconis, Fill and Pitman, 1992)"
    return Reduction(theorem, n, n.bit_length(), 1 + int(n * log(n)), law)


def rising_sequences(n: int) -> Reduction:
    """The riffle shuffle. Class r: the deck has r rising sequences."""

    def law(t: int) -> tuple[list[Any], Array, Any]:
        eulerian = [1]
        for size in range(2, n + 1):
            eulerian = [(k + 1) * a + (size - k) * b for k, (a, b) in enumerate(zip([*eulerian, 0], [0, *eulerian]))]
        packets = fmpz(2) ** t
        return eulerian, objects([(packets - r).rising(n) // factorial(n) for r in range(n)]), packets**n

    theorem = "after t riffles, a deck's probability depends on its rising sequences alone (Bayer and Diaconis, 1992)"
    return Reduction(theorem, n, n, 1, law)


def hamming_weight(n: int) -> Reduction:
    """The hypercube. Class k: k bits agree with the start, the untouched ones among them."""

    def law(t: int) -> tuple[list[Any], Array, Any]:
        num = _binomial_sums(_missing(n, t) * objects([2**m for m in range(n + 1)]), np.add)
        return [comb(n, k) for k in range(n + 1)], num, fmpz(n) ** t * 2**n

    return Reduction(
        "on the hypercube, a state's probability depends on its distance from the start alone",
        n,
        n.bit_length(),
        1 + int(n * log(n)),
        law,
    )


def _missing(n: int, t: int) -> Array:
    """For m = 0..n, how many sequences of t picks from n things miss just a given m of them."""
    return _binomial_sums(objects([fmpz(k) ** t for k in range(n + 1)]), np.subtract)[::-1]


def _binomial_sums(values: Array, combine: np.ufunc) -> Array:
    """The first entry after each round of combining neighbours: sums or differences with binomial weights."""
    firsts = []
    while len(values):
        firsts.append(values[0])
        values = combine(values[1:], values[:-1])
    return objects(firsts)
