"""A sample of meeting times, and what it says."""

from collections.abc import Mapping
from functools import cached_property
from math import inf, sqrt

import numpy as np

from chains.core.numbers import whole
from chains.errors import InputError, Undecided
from chains.linalg.arrays import Array
from verify.report.exhibits import Figure, figure
from verify.sampled.replicates import Replicates
from verify.sampled.tails import band
from verify.verdict import in_sections


class SampledTimes:
    """Simulated values of T, which counts the lag. Every figure here is an estimate, but for `band`.

    `censored` is the number of runs that had not met by time `horizon`. One step is `unit` steps of the chain.
    """

    def __init__(
        self,
        met: Mapping[int, int],
        censored: int,
        lag: int,
        max_steps: int,
        unit: int,
        run: Replicates,
        near_misses: int,
        notes: list[str],
    ) -> None:
        self.censored, self.lag, self.horizon, self.unit = censored, lag, lag + max_steps, unit
        self.samples, self.alpha, self.seed = run.samples, run.alpha, run.seed
        self.near_misses, self.notes, self._rng = near_misses, tuple(notes), run.rng()
        steps = sorted(t for t, count in met.items() if count)
        self._values, self._counts = np.array(steps, int) + lag, np.array([met[t] for t in steps], int)

    @cached_property
    def times(self) -> Array:
        """T for each run, in random order, as floats: inf if it was censored."""
        values = np.append(self._values, inf)
        bits = len(values).bit_length()
        # Sorting by random keys is faster than a shuffle, which jumps about in memory. The low bits name the value.
        keys = self._rng.bit_generator.random_raw(self.samples).view(np.int64)
        keys <<= bits
        keys |= np.arange(len(values), dtype=np.min_scalar_type(len(values))).repeat([*self._counts, self.censored])
        keys.sort()
        keys &= 2**bits - 1
        return values.take(keys)

    def _apart(self, t: int | Array) -> Array:
        return self.samples - np.append(0, self._counts.cumsum())[self._values.searchsorted(t, "right")]

    def tail(self, t: int) -> float:
        """The fraction of runs with T > t."""
        if whole(t, "t") > self.horizon and self.censored:
            raise Undecided(f"{self._stopped()}, so P(T > {t}) was not seen. Use band(t), or raise max_steps.")
        return float(self._apart(t) / self.samples)

    def band(self, t: int) -> tuple[float, float]:
        """Bounds on P(T > t). With probability at least 1 - alpha they hold for every t at once."""
        low, high = self._band(np.array([whole(t, "t")]))
        return float(low[0]), float(high[0])

    def _band(self, times: Array) -> tuple[Array, Array]:
        low, high = band(self._apart(times), self.samples, self.alpha / (self.horizon - self.lag + 1))
        return np.where(times > self.horizon, 0, low), high

    def mean(self) -> float:
        """The mean of T; inf if any run was censored."""
        return inf if self.censored else float(self._values @ self._counts / self.samples)

    def tv_bound(self, t: int) -> float:
        """An estimate of E max(0, ceil((T - lag - t) / lag)), which bounds X_t's distance from stationarity.

        The bound is that of Biswas, Jacob and Vanetti (2019). A censored run could add any amount: then it is inf.
        """
        terms = self._terms(t)
        return inf if self.censored else float(terms @ self._counts / self.samples)

    def tv_error(self, t: int) -> float:
        """The standard error of `tv_bound(t)`. It says little where few runs are still apart."""
        terms = self._terms(t)
        if self.censored or self.samples == 1:
            return inf
        return sqrt((terms - self.tv_bound(t)) ** 2 @ self._counts / (self.samples - 1) / self.samples)

    def _terms(self, t: int) -> Array:
        if not self.lag:
            raise InputError("the bound on the distance needs lagged copies: give init, and a lag of at least 1.")
        return np.maximum(0, -((self.lag + whole(t, "t") - self._values) // self.lag))

    def figure(self) -> Figure:
        """The tail of T with its band; with a lag, and no censored run, also the bound on the distance."""
        last = self.horizon if self.censored else int(self._values[-1])
        times = np.unique(np.linspace(0, last, 200).astype(int))
        low, high = self._band(times)
        curves = {"P(T > t)": self._apart(times) / self.samples, "upper band": high, "lower band": low}
        if self.lag and not self.censored:
            curves["bound on the distance"] = np.array([self.tv_bound(t) for t in times])
        series = {
            name: [p for p in zip(times.tolist(), curve.tolist()) if p[1] * self.samples > 0.1]
            for name, curve in curves.items()
        }
        caption = f"{self._summary()} The band has confidence 1 - {self.alpha:g}, for all t at once."
        xlabel = f"t{in_sections(self.unit)}"
        return figure({name: c for name, c in series.items() if c}, xlabel, caption=caption, log=True, style="steps")

    def _stopped(self) -> str:
        return f"{self.censored:,} of the runs had not met by t = {self.horizon:,}"

    def _summary(self) -> str:
        lag = f", lag {self.lag}" * bool(self.lag) + in_sections(self.unit)
        if self.censored:
            found = f"{self._stopped()} and are censored, so the mean and tv_bound are inf. Raise max_steps."
        else:
            found = f"all met, at mean time {self.mean():.4g}, the last at {self._values[-1]:,}."
        return f"{self.samples:,} simulated meeting times (seed {self.seed}{lag}): {found}"

    def __repr__(self) -> str:
        return " ".join([self._summary(), *self.notes])
