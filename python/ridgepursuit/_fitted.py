"""What every fitted estimator can do."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from ridgepursuit._cells import is_frame
from ridgepursuit._columns import ColumnTable, check_width
from ridgepursuit._explain import Explanation, explain
from ridgepursuit._native import Floats, core, thread_count
from ridgepursuit._parameters import float_array
from ridgepursuit._persistence import save
from ridgepursuit._summary import Summary, summarise
from ridgepursuit._terms import Curve, Terms


class RidgeModel(TransformerMixin, BaseEstimator):
    """A sum of ridge functions.

    Attributes
    ----------
    n_terms_ : int
    directions_ : ndarray of shape (n_terms_, n_inputs)
        Unit rows in the units of X, each with its largest entry positive. A plane has two consecutive rows.
    directions_se_ : ndarray like `directions_`
        Their standard errors; NaN unless the update was "joint".
    input_names_ : list of str
        The inputs after encoding, which are the columns of `directions_`.
    intercept_ : float or ndarray of shape (n_outputs,)
        The link value when every term of `predict_terms` is zero.
    loadings_ : ndarray of shape (n_terms_, n_outputs)
        The weight of each term in each output; 1 for a single output.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of the mean squared change when its inputs are swapped between rows.
    history_ : dict of ndarray
        One entry a step: `n_terms`, `train_loss` and `score`, and `bag` with several bags.
        Pure, relaxed and local fits add `ratio`, `alpha`, `beta` and `band_rows`.
    """

    n_threads: int | None
    n_features_in_: int

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keeps a constructor's arguments as attributes, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        """Takes a core model, with what the fit recorded, and derives every public attribute."""
        self._model, self._columns, self._record = model, columns, record
        self._terms = terms = Terms(model.info(), getattr(self, "projection_dim", 1))
        self.n_terms_ = terms.count
        self.directions_ = terms.directions.copy()
        self.directions_se_ = terms.direction_errors()
        self.input_names_ = columns.input_names
        self.intercept_ = self._per_output(terms.info["baseline"][None])[0]
        self.loadings_ = terms.loadings / terms.units[:, None]
        self.feature_importances_ = np.bincount(columns.owners, terms.info["importances"]).astype(float)
        self.history_ = {key: np.array(values) for key, values in record["history"].items()}

    def _lend(self, other: "RidgeModel", model: Any, record: dict[str, Any]) -> None:
        """Makes `other` a fitted estimator of the same columns."""
        for name in {"n_features_in_", "feature_names_in_"} & vars(self).keys():
            setattr(other, name, getattr(self, name))
        other._adopt(model, self._columns, record)

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") or name in ("_model", "_terms")]:
            delattr(self, name)

    def _checked(self, X: Any, reset: bool = False, name: str = "X") -> Any:
        """A frame as it is, and anything else as a float array, after scikit-learn's checks."""
        if is_frame(X):
            if 0 in X.shape:
                raise ValueError(f"{name} is empty: its shape is {X.shape}")
            return validate_data(self, X, reset=reset, skip_check_array=True)
        is_clean = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and len(X) > 0
        if is_clean and not reset and X.shape[1] == self.n_features_in_ and "feature_names_in_" not in vars(self):
            return X
        if reset and isinstance(X, np.ndarray) and X.ndim == 2:
            check_width(X.shape[1])
        if np.ma.isMaskedArray(X):
            X = float_array(X, name)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)

    def _inputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._columns.encode(self._checked(X))

    def _apply(self, method: str, X: Any) -> Floats:
        """Runs a method of the core's model on the user's rows."""
        if "_model" not in vars(self):
            check_is_fitted(self)
        X, run = self._checked(X), getattr(self._model, method)
        if self._columns.is_plain and isinstance(X, np.ndarray):
            # The core refuses cells that are not finite, so a clean array needs no scan beforehand.
            with suppress(ValueError):
                return self._run(run, X)
        return self._run(run, self._columns.encode(X))

    def _row_work(self) -> int:
        return len(self.input_names_) + 5 * self.n_terms_

    def _run(self, method: Callable[[Floats, int], Floats], inputs: Floats) -> Floats:
        return method(inputs, thread_count(self.n_threads, len(inputs) * self._row_work()))

    def _per_output(self, values: Floats) -> Floats:
        return values[:, 0] if self._record["is_flat"] else values

    def _stages(self, X: Any) -> Iterator[Floats]:
        inputs = self._inputs(X)
        for size in range(min(1, self.n_terms_), self.n_terms_ + 1):
            yield self._run(self._model.truncated(size).predict, inputs)

    def transform(self, X: Any) -> Floats:
        """The projections ``X @ directions_.T`` of the encoded rows."""
        return np.asarray(self._inputs(X) @ self._terms.directions.T)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Names for the columns of `transform`."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        suffixes = [""] if self._terms.dims == 1 else ["u", "v"]
        return np.array([f"term{k}{suffix}" for k in range(self.n_terms_) for suffix in suffixes], dtype=object)

    def predict_terms(self, X: Any) -> Floats:
        """Each term's centred contribution, of shape (n_rows, n_terms_).

        ``intercept_ + predict_terms(X) @ loadings_`` is the link value: the prediction, its logarithm for the
        Poisson and gamma losses, or a classifier's decision function.
        """
        return np.asarray(self._apply("predict_terms", X) * self._terms.units)

    def gradient(self, X: Any) -> Floats:
        """The derivative of the prediction (a classifier's probability) by each column; times count in days.

        The shape is (n_rows, n_features_in_), or (n_rows, n_outputs, n_features_in_). A category's is zero.
        """
        inputs = self._inputs(X)
        return self._gradient(inputs)

    def _gradient(self, inputs: Floats) -> Floats:
        values = self._run(self._model.gradient, inputs).reshape(len(inputs), -1, inputs.shape[1])
        if not self._columns.is_plain:
            values = np.where(self._columns.is_category, 0.0, values[..., self._columns.starts])
        return self._per_output(values)

    def curve(self, term: int, points: int = 200) -> Curve:
        """One term and its standard error on a grid over its training range."""
        check_is_fitted(self)
        if not 0 <= term < self.n_terms_:
            raise ValueError(f"term must be below n_terms_ = {self.n_terms_}, not {term}")
        return self._terms.curve(self._model, term, points)

    def explain(self, x: Any) -> Explanation:
        """Splits one row's prediction into terms. `x` is a one-row frame, a dict, a Series or a sequence."""
        return explain(self, self._row_inputs(x))

    def _row_inputs(self, x: Any) -> Floats:
        check_is_fitted(self)
        return self._columns.encode_row(x, "x", hasattr(self, "feature_names_in_"))

    def summary(self) -> Summary:
        """A report that prints as text, and shows as HTML in notebooks."""
        check_is_fitted(self)
        return summarise(self)

    def _notes(self) -> list[str]:
        """What a preset adds to the summary's title."""
        return []

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole estimator atomically, for `ridgepursuit.load` and the C++ and C APIs."""
        check_is_fitted(self)
        save(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        # Bytes, unlike the core's class, open on any CPU level.
        state = dict(super().__getstate__())
        return state | {"_model": state["_model"].to_bytes()} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_model": core.Model.from_bytes(state["_model"])} if "_model" in state else state)
