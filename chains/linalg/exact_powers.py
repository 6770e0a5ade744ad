"""Exact powers of an operator on a block of columns, by the cheapest of three methods."""

import numpy as np
from flint import fmpz_mat, fmpz_poly

from chains.linalg.arrays import Array, entries, integral, units
from chains.linalg.operators import Operator
from chains.work import count, limits, progress


def exact_cost(operator: Operator, steps: int, width: int) -> tuple[int, int, int]:
    """About how many word operations `exact_power` takes by each of its `_METHODS`."""
    n, bits = operator.size, (operator.scale - 1).bit_length()
    words = 1 + steps * bits // 64
    listing = 60 * n * operator.entries
    step = width * (operator.entries * (60 + words // 2) + n * words * (bits // 128)) + 20_000
    squaring = listing + n * n * (n // 2 + 200) * (2 * words * words.bit_length() + steps.bit_length())
    polynomial = listing + n**3 * (1 + n * bits // 100) + 150 * n * words * words.bit_length() + 4 * n * step
    return steps * step, squaring, polynomial


def exact_power(operator: Operator, block: Array, steps: int) -> Array:
    """`(scale * operator)^steps` times a block of exact numerators."""
    if not block.size:
        return block
    costs = exact_cost(operator, steps, block.shape[1])
    choice = costs.index(min(costs))
    if choice and not (operator.rational and integral(block)):
        choice = 0
    afford(operator, steps, block.shape[1], costs[choice])
    return _METHODS[choice](operator, block, steps)


def afford(operator: Operator, steps: int, width: int, cost: int) -> None:
    bits = operator.size * width * steps * (operator.scale - 1).bit_length()
    limits.allow("bits", bits, f"bits after {count(steps)} exact steps")
    limits.allow("operations", cost, f"operations for {count(steps)} exact steps")


def _by_walking(operator: Operator, block: Array, steps: int) -> Array:
    for step in range(steps):
        progress("Stepping exactly", step, steps)
        block = operator.step(block)
    return block


def _by_squaring(operator: Operator, block: Array, steps: int) -> Array:
    power, columns = fmpz_mat(_numerators(operator).tolist()), fmpz_mat(block.tolist())
    for bit in range(steps.bit_length()):
        power = power * power if bit else power
        columns = power * columns if steps >> bit & 1 else columns
    return entries(columns)


def _by_polynomial(operator: Operator, block: Array, steps: int) -> Array:
    """A matrix is a root of its characteristic polynomial, so x^steps may be reduced by that first."""
    modulus, power = fmpz_mat(_numerators(operator).tolist()).charpoly(), fmpz_poly([1])
    for bit in f"{steps:b}":
        power = (power * power).left_shift(int(bit)) % modulus
    total = 0 * block
    for coefficient in reversed(power.coeffs()):
        total = operator.step(total) + block * coefficient
    return total


_METHODS = _by_walking, _by_squaring, _by_polynomial


def _numerators(operator: Operator) -> Array:
    return operator.step(units(operator.size, np.arange(operator.size), object))
