"""Solving in floats, some forty bits a round, and proving the result in integers.

Nothing here needs to be right but one line of `lift`: a guess is returned only if substituting it
into the system, exactly, gives the right side.
"""

from collections.abc import Callable
from math import log2
from typing import Any

import numpy as np
from flint import fmpz

from chains.linalg.arrays import Array, objects
from chains.linalg.matrix import Matrix
from chains.linalg.sandwich import Sandwich
from chains.work import limits, progress

_SLACK = 9  # bits by which the scaled error may exceed 1
_INT = np.frompyfunc(int, 1, 1)  # FLINT's integers have no division into a float


def lift(
    system: Matrix | Sandwich, rhs: Array, approximate: Callable[[Array], Array], most: int = 48
) -> tuple[Array, Any] | None:
    """Solve `den * x - system.times(x) == rhs`, given an approximate inverse of I - Q. None if floats cannot."""
    n, den = system.size, system.den

    def product(x: Array) -> Array:
        return den * x - system.times(x)

    def guess(residual: Array) -> Array:
        return approximate(((_INT(residual) if residual.dtype == object else residual) / den).astype(float))

    try:
        with np.errstate(all="ignore"):
            trial = np.random.default_rng(0).integers(-100, 100, n).astype(object)
            error = max(abs(guess(product(trial)) - trial.astype(float)).max() / 100, 2.0**-52)
            if not error < 2.0**-12:
                return None
            shift = min(most, int(-log2(error) - 1) // 8 * 8)
            head, residual = np.zeros(n, object), rhs
            for _ in range(100):
                if abs(y := guess(residual)).max() < 2:
                    break
                head += objects([int(value) for value in np.rint(y)])
                residual = rhs - product(head)
            else:
                return None
    except OverflowError, ValueError:
        return None
    if int(den.max()) < 2 ** (61 - _SLACK) and abs(residual).max() < 2**62:
        # Products then overflow, but the next residual is small, and so right.
        residual, den = residual.astype(np.int64), den.astype(np.int64)

    # The determinant of an M-matrix is at most the product of its diagonal, and twice its bits are enough.
    enough = 2 * int(sum(map(log2, den.tolist()))) + 256
    hopeless = n * enough > limits.bits
    digits: list[Array] = []
    attempt = 128
    while True:
        while len(digits) * shift < min(attempt, enough):
            if not abs(y := guess(residual)).max() < 2**_SLACK:
                return lift(system, rhs, approximate, shift - 8) if shift > 8 else None
            digits.append(digit := np.rint(y * 2.0**shift).astype(np.int64))
            residual = (residual << shift) - product(digit.astype(residual.dtype, copy=False))
        progress("Solving", len(digits) * shift, enough)
        if found := _reconstruct(digits, shift):
            num, common = found[0] + head * found[1], found[1]
            if np.array_equal(product(num), rhs * common):
                return num, common
        if attempt >= enough:
            return None
        if hopeless and n * attempt > limits.bits // 100:
            limits.allow("bits", n * enough, f"bits that the exact solution in {n:,} unknowns may need")
        attempt = attempt * 5 // 4 if 4 * attempt > enough else attempt * 2


def _reconstruct(digits: list[Array], shift: int) -> tuple[Array, Any] | None:
    """Fractions with one denominator that have these signed digits, if they are far simpler than chance."""
    bits = shift * len(digits)
    probe = _integers([digit[-1:] for digit in digits], shift)(0)
    if not (common := _denominator(probe, bits)):
        return None
    integer, num = _integers(digits, shift), list[Any]()
    while len(num) < len(digits[0]):
        spare = max(0, bits - common.bit_length() - 64)
        scaled = (integer(len(num)) >> spare) * common
        nearest = (scaled + (1 << (bits - spare - 1))) >> (bits - spare)
        if abs(scaled - (nearest << (bits - spare))) <= common << (_SLACK + 1):
            num.append(nearest)
            continue
        own = _denominator(integer(len(num)), bits)
        if not own or common % own == 0 or 2 * common.lcm(own).bit_length() > bits:
            return None
        factor = common.lcm(own) // common
        common, num = common * factor, [value * factor for value in num]
    return objects(num), common


def _integers(digits: list[Array], shift: int) -> Callable[[int], Any]:
    """The function from i to the integer whose signed digits, in base 2^shift, are `digits[...][i]`."""
    width, carry = shift // 8, np.zeros(len(digits[0]), np.int64)
    packed = np.empty((len(carry), len(digits), width), np.uint8)
    for place, digit in enumerate(reversed(digits)):
        total = (digit + carry).astype("<i8", copy=False)
        packed[:, place], carry = total.view(np.uint8).reshape(-1, 8)[:, :width], total >> shift
    return lambda i: fmpz(int.from_bytes(packed[i].data, "little") + (int(carry[i]) << shift * len(digits)))


def _denominator(value: Any, bits: int) -> Any:
    """The denominator of a simple fraction very near `value / 2^bits`; 0 if there is none."""
    modulus = fmpz(1) << bits
    denominator = abs(fmpz(_euclid(modulus, value % modulus, bits // 2)[3]))
    return denominator if 2 * denominator.bit_length() + 32 < bits else 0


def _euclid(a: Any, b: Any, stop: int) -> tuple[Any, Any, Any, Any]:
    """The matrix of Euclid's steps on a >= b, until b has at most `stop` bits. Leading bits steer long runs."""
    p, q, r, s = 1, 0, 0, 1
    if a.bit_length() < 1000:
        a, b = int(a), int(b)
        while b.bit_length() > stop:
            k = a // b
            a, b, p, q, r, s = b, a - k * b, r, s, p - k * r, q - k * s
        return p, q, r, s
    while b.bit_length() > stop:
        size = a.bit_length()
        gain = min(size - stop - 32, size // 4)
        if gain > 32 and size - b.bit_length() < gain // 2:
            cut = size - 2 * gain - 64
            e, f, g, h = _euclid(a >> cut, b >> cut, gain + 64)
        else:
            e, f, g, h = 0, 1, 1, -(a // b)
        a, b = e * a + f * b, g * a + h * b
        if a < 0:
            a, e, f = -a, -e, -f
        if b < 0:
            b, g, h = -b, -g, -h
        if a < b:
            a, b, e, f, g, h = b, a, g, h, e, f
        p, q, r, s = e * p + f * r, e * q + f * s, g * p + h * r, g * q + h * s
    return p, q, r, s
