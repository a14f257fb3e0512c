"""The core's description of a model, in the form that users see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ridgepursuit._native import Floats, core

_TREND_POINTS = 25


@dataclass(frozen=True)
class Curve:
    """One term on a grid of its projection, in the units of the link (of y, for the usual losses).

    For a plane, `projection` has shape (points, points, 2) and the others (points, points).
    With several outputs, multiply by the term's row of `loadings_`.
    """

    projection: Floats
    value: Floats
    #: NaN unless the update was "joint".
    standard_error: Floats


class Terms:
    """The core's term k is a function of t = length * (x - center) . directions[k], for inputs x."""

    def __init__(self, info: core.ModelInfo, dims: int) -> None:
        self.link = info.link
        self.center, self.scale = np.array(info.center), np.array(info.scale)
        #: By input, with the lows in the first row and the highs in the second.
        self.seen, self.clips = np.array([info.seen_low, info.seen_high]), np.array([info.clip_low, info.clip_high])
        self.importances, self.baseline = np.array(info.importances), np.array(info.baseline)
        self.each = tuple(info.terms)
        self.count = len(self.each)
        self.dims = len(self.each[0].low) if self.count else dims
        outputs = len(self.baseline)
        #: The core's directions, whose lengths are the terms' scales.
        self.scaled_directions = raw = self.stacked(lambda term: term.direction, len(self.center))
        # The sign rule: a direction's entry of largest size is positive.
        largest = np.take_along_axis(raw, np.abs(raw).argmax(axis=1)[:, None], axis=1)
        largest[largest == 0] = 1
        self.lengths = largest[:, 0] * np.maximum(np.linalg.norm(raw / largest, axis=1), 1)
        self.directions = raw / self.lengths[:, None] + 0.0
        self.loadings = self.stacked(lambda term: term.loadings, outputs)
        #: Turns the core's values into the reported ones: a single output's loading is folded in.
        self.units = self.loadings[:, 0] if outputs == 1 else np.ones(self.count)

    def stacked(self, field: Callable[[core.TermInfo], float | list[float]], width: int = 1) -> Floats:
        return np.array([field(term) for term in self.each], dtype=float).reshape(-1, width)

    def direction_errors(self) -> Floats:
        errors = [term.direction_error for term in self.each]
        missing = np.full(self.dims * self.directions.shape[1], np.nan)
        return np.reshape([error if len(error) else missing for error in errors], self.directions.shape)

    def shares(self) -> Floats:
        """Each term's variance over the sum of the terms' variances."""
        variances: Floats = self.stacked(lambda term: term.spread)[:, 0] ** 2
        return variances / max(float(variances.sum()), 1e-300)

    def standardised(self) -> Floats:
        """The directions for standardised inputs, whose entries can be compared; unit rows."""
        directions = self.directions * self.scale
        directions /= np.maximum(np.abs(directions).max(axis=1, keepdims=True), 1e-300)
        return np.asarray(directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1))

    def trends(self, model: core.Model) -> Floats:
        """For each direction, the covariance of its projection with the core's curve, over a bell of projections."""
        trends = []
        for term, own in enumerate(self.each):
            low, high = np.array(own.low), np.array(own.high)
            grid = np.stack(np.meshgrid(*np.linspace(low, high, _TREND_POINTS).T), axis=-1).reshape(-1, self.dims)
            weights = np.exp(-8 * np.square(grid / np.maximum(high - low, 1e-300)).sum(axis=1)) + 1e-300
            values = model.curve(term, grid)[:, 0]
            trends.append((weights * (values - np.average(values, weights=weights))) @ grid)
        return np.asarray(np.ravel(trends) * np.sign(self.lengths))

    def own_projections(self, inputs: Floats) -> Floats:
        """The core's t for each row and direction."""
        return np.asarray((inputs.clip(*self.clips) - self.center) @ self.directions.T * self.lengths)

    def curve(self, model: core.Model, term: int, points: int) -> Curve:
        rows = slice(term * self.dims, (term + 1) * self.dims)
        own = self.each[term]
        ends = np.sort([np.array(own.low) / self.lengths[rows], np.array(own.high) / self.lengths[rows]], axis=0)
        grid = np.stack(np.meshgrid(*np.linspace(ends[0], ends[1], points).T, indexing="ij"), axis=-1)
        values = model.curve(term, grid.reshape(-1, self.dims) * self.lengths[rows]) * self.units[term]
        projection = grid + self.directions[rows] @ self.center
        value, error = values.T.reshape(2, *grid.shape[:-1])
        return Curve(projection[:, 0] if self.dims == 1 else projection, value, np.abs(error))
