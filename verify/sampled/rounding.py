"""Near misses: copies that land within rounding of each other, but unequal, and so have not met."""

from collections.abc import Sequence

import numpy as np

from chains.linalg.arrays import Array
from verify.sampled.batches import States, differ
from verify.sampled.tails import one_count

ADVICE = "Compute the shared point once, and give that one value to both copies."
EQUAL, ROUNDING, CLOSE, APART = range(4)
ROUNDED = 0.75  # numbers that agree in this fraction of their digits may differ by rounding alone


def precision(*parts: Array) -> float:
    """The relative error of the coarsest of these arrays; 0 if none holds floats."""
    return max((float(np.finfo(part.dtype).eps) for part in parts if part.dtype.kind == "f"), default=0.0)


def closeness(x: States, y: States, *before: States) -> Array:
    """For each replicate, EQUAL, ROUNDING (to 3/4 of the digits), CLOSE (to half of them) or APART.

    Rounding errors scale with the states `before`, too. But two numbers that are merely tiny beside those are CLOSE.
    """
    grade = np.zeros(x.n, np.int8)
    rows = np.flatnonzero(differ(x.fields, y.fields))
    for name, whole in x.fields.items():
        for columns in (slice(1), slice(1, None))[: whole.shape[1]]:  # the first entry settles most pairs
            a, b, *earlier = (s.fields[name][rows, columns] for s in (x, y, *before))
            found = (a != b) * np.int8(APART)
            if a.dtype.kind == b.dtype.kind == "f":
                epsilon, gap = precision(a, b), np.abs(a - b)
                sizes = np.abs([a, b, *earlier]).astype(float)
                size, own = sizes.max(axis=0), sizes[:2].max(axis=0)
                close = (gap > 0) & (gap <= epsilon**0.5 * size)
                found -= close
                found -= close & (gap <= epsilon**ROUNDED * size) & (gap <= epsilon ** (1 - ROUNDED) * own)
            grade[rows] = np.maximum(grade[rows], found.max(axis=1))
            rows = rows[grade[rows] < APART]
    return grade


def _gap(x: States, y: States) -> Array:
    """The largest difference between entries that are numbers."""
    numbers = [(a, b) for a, b in zip(x.fields.values(), y.fields.values()) if object not in (a.dtype, b.dtype)]
    return np.max([np.zeros(x.n), *(np.abs(a.astype(float) - b).max(axis=1) for a, b in numbers)], axis=0)


class Approaches:
    """How each replicate first came from apart to close but unequal.

    By chance, or by contracting, copies come CLOSE far more often than they jump to within ROUNDING. A jump
    gains at least half of the digits in one step.
    """

    def __init__(self, n: int) -> None:
        self.first = np.zeros(n, np.int8)

    def watch(self, old: Sequence[States], new: Sequence[States], rows: Array | slice = slice(None)) -> None:
        grade = closeness(*new, *old)
        if (found := (grade != EQUAL) & (grade != APART) & (self.first[rows] == EQUAL)).any():
            grade[_gap(*new) > precision(*new[0].fields.values()) ** 0.5 * _gap(*old)] = CLOSE
            self.first[rows] += grade * (found & (closeness(*old) == APART))

    def tally(self) -> Array:
        return np.bincount(self.first, minlength=APART)[ROUNDING:APART]


def near_misses(tally: Array, level: float = 0.025) -> int:
    """How many replicates jumped to within rounding; 0 unless a sign test puts that beyond chance."""
    rounding, close = map(int, tally)
    return rounding if rounding > 2 * close and one_count(rounding, rounding + close, 2 / 3) <= level else 0


def warning(count: int, runs: int) -> list[str]:
    """The note that reports near misses, if there are any."""
    found = f"In {count:,} of {runs:,} runs the copies came within rounding of each other but were unequal"
    return [f"{found}, so they did not meet. {ADVICE}"] if count else []
