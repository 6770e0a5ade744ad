"""Statistics of several coordinates at once, fitted to tell two pilot samples apart."""

from collections.abc import Iterator

import numpy as np

from chains.linalg.arrays import Array

_MOST = 128  # coordinates
_CELLS = 32


class Joint:
    """Samples have a row for each coordinate. Any fit is valid, as the test is on other samples; a good one has power.

    Coordinates are standardised and clipped, so that neither units nor heavy tails decide the fit. Their
    absolute values come too, which shows dependence that leaves no correlation. One that varies by no more than
    its `noise` is left out.
    """

    def __init__(self, names: list[str], found: Array, expected: Array, noise: Array) -> None:
        pooled = np.concatenate([found[:, :2048], expected[:, :2048]], axis=1)
        centre = np.median(pooled, axis=1, keepdims=True)
        deviations = np.abs(pooled - centre)
        scale = np.quantile(deviations, 0.9, axis=1, keepdims=True)
        scale = np.where(scale > noise, scale, deviations.max(axis=1, keepdims=True))
        varying = np.flatnonzero(scale > noise)
        self._rows = varying[np.linspace(0, len(varying) - 1, min(len(varying), _MOST)).astype(int)]
        self._centre, self._scale = centre[self._rows], scale[self._rows]
        if (d := len(self._rows)) < 2:
            return
        a, b = self._features(found), self._features(expected)
        shift, first, second = a.mean(axis=1) - b.mean(axis=1), np.cov(a), np.cov(b)
        both, change = (first + second) / 2 + 1e-6 * np.eye(2 * d), first - second
        self._mean = b.mean(axis=1, keepdims=True)
        directions = []
        for k in (2 * d, d):
            white = np.linalg.inv(np.linalg.cholesky(both[:k, :k]))
            values, vectors = np.linalg.eigh(white @ change[:k, :k] @ white.T)
            axes = vectors.T @ white
            directions += [np.pad(v, (0, 2 * d - k)) for v in (white.T @ white @ shift[:k], axes[0], axes[-1])]
        self._directions, self._axes, self._weights = np.array(directions), axes, values
        spread = np.sqrt(np.diag(both))
        strength = np.abs(change) / np.outer(spread, spread) * np.tile(1 - np.eye(d), (2, 2))
        self._pair = np.unravel_index(np.argmax(strength), strength.shape)
        self._pair_name = " and ".join(("the size of " * int(i >= d)) + names[self._rows[i % d]] for i in self._pair)
        anchors = np.concatenate([a[:d, : _CELLS // 2], b[:d, : _CELLS // 2]], axis=1)
        self._anchors = anchors + 1e-3 * np.random.default_rng(0).standard_normal(anchors.shape)  # breaks ties
        seen = [np.bincount(self._cell(sample[:d]), minlength=_CELLS) + 1 for sample in (a, b)]
        self._ranks = np.argsort(np.argsort(seen[0] / seen[1], kind="stable")).astype(float)

    def _features(self, sample: Array) -> Array:
        standard = ((sample[self._rows] - self._centre) / self._scale).clip(-3, 3)
        return np.concatenate([standard, np.abs(standard)])

    def _cell(self, standard: Array) -> Array:
        nearness = standard.T @ self._anchors
        nearness -= (self._anchors**2).sum(axis=0) / 2
        return nearness.argmax(axis=1)

    def __call__(self, sample: Array) -> Iterator[tuple[str, Array]]:
        if (d := len(self._rows)) < 2:
            return
        features = self._features(sample)
        yield "the rank of its cell in a fitted partition", self._ranks[self._cell(features[:d])]
        features -= self._mean
        yield f"the centred product of {self._pair_name}", features[self._pair[0]] * features[self._pair[1]]
        kinds = ("mean shifts most", "variance falls most", "variance grows most")
        names = [f"the combination of {of} whose {kind}" for of in ("entries and sizes", "entries") for kind in kinds]
        yield from zip(names, self._directions @ features)
        squares = (self._axes @ features[:d]) ** 2
        yield "the squared Mahalanobis distance from the mean", squares.sum(axis=0)
        yield "a fitted quadratic form", self._weights @ squares
