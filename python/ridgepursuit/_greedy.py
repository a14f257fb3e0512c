"""Fitting, which all estimators share."""

import warnings
from collections.abc import Iterator
from typing import Any, Literal, TypeVar, overload

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, column_or_1d

from ridgepursuit._cells import is_frame
from ridgepursuit._columns import ColumnTable
from ridgepursuit._fitted import RidgeModel
from ridgepursuit._native import Floats, core, thread_count
from ridgepursuit._parameters import core_options, float_array, float_vector
from ridgepursuit._progress import run_pursuit

Self = TypeVar("Self", bound="GreedyModel")


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    is_scalar = np.isscalar(sample_weight)
    weights = float_vector(np.full(rows, sample_weight) if is_scalar else sample_weight, "sample_weight")
    core.require_weights(weights, rows)
    return weights


def kept_rows(X: Any, kept: Any) -> Any:
    """The rows of a frame or an array that the mask keeps."""
    return X.filter(kept) if is_frame(X) and not hasattr(X, "iloc") else X[kept]


class GreedyModel(RidgeModel):
    verbose: bool

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, X_val: Any = None, y_val: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like or pandas or polars frame of shape (n_rows, n_features)
            Cells may be missing. A frame may have text, category, bool and datetime columns.
        y : array-like of shape (n_rows,), or (n_rows, n_outputs) for the joint update
        sample_weight : array-like of shape (n_rows,), optional
            Relative weights. Rows of weight zero count as absent.
        X_val, y_val : optional
            Rows that choose the size, in place of rows held out from X. They are not fitted.
        """
        self._forget()
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        X = self._checked(X, reset=True)
        weights = checked_weights(sample_weight, X.shape[0])
        y = y if np.ma.isMaskedArray(y) else np.asarray(y)
        if y.ndim == 0 or len(y) != X.shape[0]:
            raise ValueError(f"X and y differ in length: X has {X.shape[0]} rows and y has shape {y.shape}")
        absent = np.flatnonzero([] if weights is None else weights == 0)
        if weights is not None and len(absent):
            X, y, weights = kept_rows(X, weights > 0), y[weights > 0], weights[weights > 0]
        self._fit_rows(X, y, weights, None if X_val is None else (self._checked(X_val, name="X_val"), y_val), absent)
        return self

    def _fit_rows(
        self, X: Any, y: Any, weights: Floats | None, validation: tuple[Any, Any] | None, absent: Any
    ) -> None:
        """Fits checked rows of positive weight; `absent` are the caller's rows that were dropped."""
        columns, options = self._plan(X, y, weights, validation)
        response = self._learn_response(y, weights)
        data = [columns.encode(X), response.reshape(len(response), -1), self._weights(response, weights)]
        held: list[Floats | None] = [None, None, None]
        if validation is not None:
            target = self._response(validation[1], "y_val")
            held = [
                columns.encode(validation[0], "X_val"),
                target.reshape(len(target), -1),
                self._weights(target, None),
            ]
        pursuit = core.Pursuit(*data, *held, options, thread_count(self.n_threads))
        run_pursuit(pursuit, options, self.verbose)
        model, record = pursuit.best_model(), pursuit.summary()
        keys = ["n_terms", "train_loss", "score"]
        keys += ["bag"] if options.get("n_bags", 1) > 1 else []
        keys += ["ratio", "alpha", "beta", "band_rows"] if options["update"] in ("pure", "relaxed") else []
        record["history"] = {key: [step[key] for step in record["history"]] for key in keys}
        record |= {"is_flat": response.ndim == 1, "rows": len(response), "loss": options["loss"]}
        if "neighbors" in options:
            record["absent"] = absent
        self._adopt(model, columns, record)
        self._warn()

    def _plan(self, X: Any, y: Any, weights: Floats | None, validation: Any) -> tuple[ColumnTable, dict[str, Any]]:
        options = self._options()
        return ColumnTable.learn(X), options

    def _options(self) -> dict[str, Any]:
        """The core's options; presets add their own."""
        return {"family": "smoother", "loss": "log_loss"} | core_options(self.get_params(deep=False))

    def _learn_response(self, y: Any, weights: Floats | None) -> Floats:
        return self._response(y, "y")

    def _weights(self, response: Floats, weights: Floats | None) -> Floats | None:
        return weights

    def _response(self, y: Any, name: str) -> Floats:
        raise NotImplementedError

    def _warn(self) -> None:
        if self._record["hit_max_terms"]:
            message = "The model was still improving at its size limit; raise max_terms."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        if self._record["hit_max_iterations"]:
            message = "The last refit was still improving at its iteration limit; lower tau to allow more."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)


class GreedyRegressor(RegressorMixin, GreedyModel):
    def _has_several_outputs(self) -> bool:
        return bool(getattr(self, "update", None) == "joint")

    def _response(self, y: Any, name: str) -> Floats:
        values = float_array(y, name)
        if values.ndim == 2 and values.shape[1] == 1 and not self._has_several_outputs():
            return np.asarray(column_or_1d(values, warn=True))
        if values.ndim not in (1, 2) or values.size == 0:
            raise ValueError(f"{name} must have one or two dimensions and not be empty; its shape is {values.shape}")
        return values

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Predict each row. With `return_std`, also give the standard deviation of a new response about it."""
        if not return_std:
            return self._per_output(self._apply("predict", X))
        inputs = self._inputs(X)
        mean, deviation = (self._run(method, inputs) for method in (self._model.predict, self._model.predict_std))
        return self._per_output(mean), self._per_output(deviation)

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """Predictions from the first 1, 2, ..., `n_terms_` terms; the last equals `predict`.

        Pure, relaxed and local fits replay their steps. Otherwise the largest terms are reweighted to come
        closest to the whole model. A model without terms yields its one prediction.
        """
        return map(self._per_output, self._stages(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._has_several_outputs()
        tags.target_tags.positive_only = getattr(self, "loss", None) in ("poisson", "gamma")
        return tags
