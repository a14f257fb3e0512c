"""Fitting, which all estimators share."""

from collections.abc import Iterator
from typing import Any, Literal, Self, overload

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ridgepursuit._estimator import RidgeModel
from ridgepursuit._fitted import FittedModel, Record
from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import core_options, float_vector, number
from ridgepursuit._pursuit import Rows, history_columns, pursue
from ridgepursuit._reading.columns import Reader
from ridgepursuit._reading.kinds import learn_reader
from ridgepursuit._reading.row_labels import read_groups, read_time
from ridgepursuit._reading.tables import as_table
from ridgepursuit._responses import Classes, Numbers

#: The fields of the core's summary that a record takes as they are.
_RECORDED = (
    "held_out_rows",
    "distinct_rows",
    "held_out_loss",
    "held_out_error",
    "explained_error",
    "corrected_loss",
    "corrected_error",
    "linear_loss",
    "constant_loss",
    "epsilon",
    "w",
)


def checked_weights(sample_weight: Any, rows: int, name: str = "sample_weight") -> Floats | None:
    if sample_weight is None:
        return None
    is_scalar = np.isscalar(sample_weight)
    weights = float_vector(np.full(rows, sample_weight) if is_scalar else sample_weight, name)
    core.require_weights(weights, rows, name)
    return weights


def _as_columns(values: Floats) -> Floats:
    return values.reshape(len(values), -1)


class GreedyModel(RidgeModel):
    verbose: bool

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        *,
        sample_weight_val: Any = None,
        groups: Any = None,
        time: Any = None,
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, list of rows, or pandas, polars or Arrow frame, of shape (n_rows, n_features)
            Columns may hold numbers, bools, times, text or categories, and cells may be missing.
        y : array-like of shape (n_rows,), or (n_rows, n_outputs) for a global regressor with the joint update
        sample_weight : array-like of shape (n_rows,), optional
            Relative weights. Rows of weight zero count as absent.
        X_val, y_val : optional
            Rows that choose the size, in place of rows held out from X. They are not fitted.
        sample_weight_val : array-like, optional
            Their relative weights.
        groups : array-like of shape (n_rows,), optional
            A label for each row, such as its subject. Rows with the same one are held out together.
        time : array-like of shape (n_rows,), optional
            A number or a date for each row. The latest rows are held out; with `groups`, the latest groups.
            The chosen model is then refitted on all rows.
        """
        self._forget()
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        if X_val is None and sample_weight_val is not None:
            raise ValueError("sample_weight_val needs X_val and y_val")
        options, table = self._options(), as_table(X)
        validate_data(self, table.native, reset=True, skip_check_array=True)
        weights = checked_weights(sample_weight, table.shape[0])
        y = y if np.ma.isMaskedArray(y) else np.asarray(y)
        if y.ndim == 0 or len(y) != table.shape[0]:
            raise ValueError(f"X and y differ in length: X has {table.shape[0]} rows and y has shape {y.shape}")
        responses = self._responses(y, weights)
        weights = checked_weights(responses.weights(y, weights, "y"), len(y))
        groups = None if groups is None else read_groups(groups, len(y))
        time = None if time is None else read_time(time, len(y))
        absent = [] if weights is None else np.flatnonzero(weights == 0).tolist()
        if weights is not None and absent:
            table, kept = table.keep(weights > 0), weights > 0
            y, weights, groups, time = (None if part is None else part[kept] for part in (y, weights, groups, time))
        reader, raw = learn_reader(table)
        target = responses.encode(y, "y")
        rows = Rows(raw, _as_columns(target), weights, None, None, None, reader.core_columns(), groups, time)
        if X_val is not None:
            x_val, target_val = self._read(X_val, reader, "X_val"), _as_columns(responses.encode(y_val, "y_val"))
            given = checked_weights(sample_weight_val, len(target_val), "sample_weight_val")
            rows = rows._replace(x_val=x_val, y_val=target_val, weights_val=responses.weights(y_val, given, "y_val"))
        self._complete(options, rows, reader)
        model, summary = pursue(rows, options, self.n_threads, self.verbose)
        record = Record(
            is_flat=target.ndim == 1 if responses.classes is None else len(responses.classes) == 2,
            classes=responses.classes,
            time_forms=reader.time_forms,
            history=history_columns(summary.history, options),
            stop_reason=summary.stop_reason.name,
            loss=options.loss.name,
            rows=len(raw),
            absent=absent if options.neighbors else [],
            hold_out=summary.hold_out.name,
            **{name: getattr(summary, name) for name in _RECORDED},
        )
        self._adopt(FittedModel(responses.finish(model), record, options.projection_dim))
        self._warn()
        return self

    def _options(self) -> core.Options:
        """The core's options; presets add their own."""
        return core_options(self.get_params(deep=False))

    def _complete(self, options: core.Options, rows: Rows, reader: Reader) -> None:
        """Sets the options that depend on the data."""

    def _responses(self, y: Any, weights: Floats | None) -> Numbers | Classes:
        raise NotImplementedError

    def _warn(self) -> None:
        """Gives a preset's own warnings about its fit."""


class GreedyRegressor(RegressorMixin, GreedyModel):
    def _has_several_outputs(self) -> bool:
        return bool(getattr(self, "update", None) == "joint")

    def _responses(self, y: Any, weights: Floats | None) -> Numbers:
        return Numbers(self._has_several_outputs())

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Predict each row. With `return_std`, also give the standard deviation of a new response about it."""
        raw = self._raw(X)
        fitted, threads = self._fitted, self._threads(raw)
        mean = fitted.per_output(fitted.model.predict(raw, threads))
        return (mean, fitted.per_output(fitted.model.predict_std(raw, threads))) if return_std else mean

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """(low, high), between which a new response lies with the chance `coverage`.

        The bounds are calibrated on the rows that the fit held out, and stay within the domain of its loss.
        """
        raw = self._raw(X)
        bounds = self._fitted.model.predict_interval(raw, number("coverage", coverage), self._threads(raw))
        low, high = map(self._fitted.per_output, np.hsplit(bounds, 2))
        return low, high

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """Predictions from the first 1, 2, ..., `n_terms_` terms; the last equals `predict`.

        Pure, relaxed and local fits replay their steps. Otherwise the largest terms are reweighted to come
        closest to the whole model. A model without terms yields its one prediction.
        """
        return (self._fitted.per_output(stage) for stage in self._stages(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._has_several_outputs()
        tags.target_tags.positive_only = getattr(self, "loss", None) in ("poisson", "gamma")
        return tags
