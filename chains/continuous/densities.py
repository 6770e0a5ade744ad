"""Densities on batches, as logarithms."""

from typing import Any

import numpy as np

from chains.errors import InputError
from chains.linalg.arrays import Array


class Log:
    """Densities, held as their logarithms, with the `*` and `<` that the couplers' formulas use."""

    __slots__ = ("log",)
    __array_ufunc__ = None  # an array times a density then comes to __rmul__

    def __init__(self, log: Any) -> None:
        self.log = log

    def __mul__(self, other: Any) -> Log:
        with np.errstate(divide="ignore", invalid="ignore"):
            return Log(self.log + (other.log if type(other) is Log else np.log(other)))

    __rmul__ = __mul__

    def __lt__(self, other: Log) -> Any:
        return self.log < other.log


def checked_logs(values: Any, states: Array) -> Array:
    """A copy of what a user's log density returned for a batch of states, which may be a scratch array."""
    logs = np.array(values, dtype=float)
    if logs.shape != states.shape[:1]:
        if logs.shape != (len(states), 1) and not logs.size == len(states) == 1:  # SciPy drops an axis of length 1
            raise InputError(
                f"a log density was given {len(states):,} states, as an array of the shape {states.shape}, and must "
                f"return one number for each; it returned the shape {logs.shape}. Sum over axis=-1 only."
            )
        logs = logs.ravel()
    if np.isnan(logs.min(initial=0)):
        state = states[np.isnan(logs).argmax()]
        raise InputError(f"a log density is NaN at {state}. Outside the support, return -inf.")
    return logs


def frozen_logs(frozen: Any, y: Array) -> Array:
    """The log density of a frozen SciPy distribution, summed over the coordinates."""
    logs = frozen.logpdf(y) if hasattr(frozen, "logpdf") else frozen.logpmf(y)
    return checked_logs(np.reshape(logs, (len(y), -1)).sum(axis=1), y)
