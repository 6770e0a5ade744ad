"""Finite-sample bounds for counts: the only place where a probability of error is computed.

The binomial and hypergeometric laws are log-concave, so past the mode each term is a smaller fraction of
the one before. A tail is then at most its first term over 1 - r, where r is the ratio of the second term to
the first. That is within a few per cent of a small tail, and is evaluated in ball arithmetic.
"""

from bisect import bisect_left
from math import inf, log, nextafter, sqrt

import numpy as np
from flint import arb

from chains.linalg.arrays import Array

MISS = 0.05  # a verdict's resolution is the discrepancy that it misses at most this often


def _log_choose(n: int, k: int) -> arb:
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()


def _tail(first: arb, ratio: arb) -> float:
    return min(1.0, nextafter(float((first / (1 - ratio)).upper()), inf)) if ratio < 1 else 1.0


def two_counts(a: int, b: int, n: int) -> float:
    """An upper bound on the two-sided p-value of Fisher's exact test, for an event seen a and b times in n.

    >>> two_counts(500, 500, 1000), two_counts(600, 400, 1000) < 1e-18
    (1.0, True)
    """
    a, b = int(max(a, b)), int(min(a, b))
    first = (_log_choose(n, a) + _log_choose(n, b) - _log_choose(2 * n, a + b)).exp()
    return _tail(2 * first, arb((n - a) * b) / ((a + 1) * (n - b + 1)))


def one_count(k: int, n: int, p: float) -> float:
    """An upper bound on the two-sided p-value of an event of probability p that was seen k times in n."""
    k, yes, no = int(k), arb(p), 1 - arb(p)
    if p in (0, 1):
        return float(k == n * p)
    if k < n * p:
        k, yes, no = n - k, no, yes
    first = (_log_choose(n, k) + k * yes.log() + (n - k) * no.log()).exp()
    return _tail(2 * first, (n - k) * yes / ((k + 1) * no))


def resolution(n: int, level: float) -> float:
    """A difference in probability that a test at this level finds 95 times in 100, whatever the event.

    It is the gap that rejects an event of probability 1/2, the hardest, plus Hoeffding's allowance for chance.
    """
    half = bisect_left(range(n // 2 + 1), True, key=lambda g: two_counts((n + 1) // 2 + g, n // 2 - g, n) <= level)
    return min(1.0, (2 * half + 2) / n + sqrt(-log(MISS) / n))


def band(counts: Array, n: int, level: float) -> tuple[Array, Array]:
    """For each count, an interval that misses its probability with chance at most `level` (Chernoff's bound)."""
    distinct, places = np.unique(counts, return_inverse=True)
    seen = distinct / n
    allowed = log(2 / level) / n * (1 + 1e-6) + 1e-14  # the excess covers rounding in the divergence

    inside, outside = seen, np.array([[0.0], [1.0]])  # both ends are bisected at once
    with np.errstate(all="ignore"):
        for _ in range(60):
            p = (inside + outside) / 2
            far = np.nansum([seen * np.log(seen / p), (1 - seen) * np.log((1 - seen) / (1 - p))], axis=0) > allowed
            inside, outside = np.where(far, inside, p), np.where(far, p, outside)
    return outside[0, places], outside[1, places]
