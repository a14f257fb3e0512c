"""What every fitted estimator can do."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from ridgepursuit._explain import Explanation, explain
from ridgepursuit._fitted import FittedModel
from ridgepursuit._native import Floats, core, thread_count
from ridgepursuit._reading.columns import Reader
from ridgepursuit._reading.tables import as_table, row_table
from ridgepursuit._summary import Summary, summarise
from ridgepursuit._terms import Curve
lazy from ridgepursuit._persistence import save  # A file names the estimators, which build on this module.

#: A method of the core's model on raw rows, with a thread count.
RowMethod = Callable[[core.Model, Floats, int], NDArray[Any]]


def _require_order(given: list[str], fitted: list[str], name: str) -> None:
    """scikit-learn checks only names that are text. pandas' default names are positions, and match any."""
    positions = [str(j) for j in range(len(fitted))]
    is_unnamed = positions in (given, fitted) or fitted == [f"x{j}" for j in positions]
    if given != fitted and (set(given) == set(fitted) or not is_unnamed):
        raise ValueError(f"{name} must have the fitted columns in the same order: {fitted}, not {given}")


class RidgeModel(TransformerMixin, BaseEstimator):
    """A sum of ridge functions.

    Attributes
    ----------
    n_terms_ : int
    directions_ : ndarray of shape (n_terms_, n_inputs)
        Unit rows in the units of the inputs, each with its largest entry positive. A plane has two consecutive rows.
    directions_se_ : ndarray like `directions_`
        Their standard errors; NaN unless the update was "joint".
    input_names_ : list of str
        The inputs that the columns of X become, which are the columns of `directions_` and of `encode`.
    intercept_ : float or ndarray of shape (n_outputs,)
        The link value when every term of `predict_terms` is zero.
    loadings_ : ndarray of shape (n_terms_, n_outputs)
        The weight of each term in each output; 1 for a single output.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of the mean squared change when it is swapped between rows.
    history_ : dict of ndarray
        One entry a step: its `kind`, `n_terms`, `train_loss` and `score`, and `bag` with several bags.
        Pure, relaxed and local fits add `ratio`, `alpha`, `beta` and `band_rows`.
    stop_reason_ : str or None
        Why no more terms were added: "no_gain", "n_terms", "max_terms", "target_loss", "exact_fit", "too_few_rows" or
        "constant_inputs". With several bags it is the first one's. None if the model's file does not say.
    """

    n_threads: int | None
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keeps a constructor's arguments as attributes, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _adopt(self, fitted: FittedModel) -> None:
        """Takes a fitted model, and derives every public attribute."""
        self._fitted, terms = fitted, fitted.terms
        self.n_features_in_ = len(fitted.reader.columns)
        self.n_terms_ = terms.count
        self.directions_ = terms.directions.copy()
        self.directions_se_ = terms.direction_errors()
        self.input_names_ = list(fitted.input_names)
        self.intercept_ = fitted.intercept
        self.loadings_ = terms.loadings / terms.units[:, None]
        self.feature_importances_ = fitted.importances()
        self.history_ = {key: np.array(values) for key, values in fitted.record.history.items()}
        self.stop_reason_ = fitted.record.stop_reason

    def _lend(self, other: RidgeModel, fitted: FittedModel) -> None:
        """Makes `other` a fitted estimator of the same columns."""
        if "feature_names_in_" in vars(self):
            other.feature_names_in_ = self.feature_names_in_
        other._adopt(fitted)

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") or name == "_fitted"]:
            delattr(self, name)

    def _read(self, X: Any, reader: Reader, name: str = "X") -> Floats:
        """The raw rows of a table, after scikit-learn's checks of its columns."""
        has_names = "feature_names_in_" in vars(self)
        is_clean = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and len(X) > 0
        if is_clean and reader.takes_numbers and not has_names and X.shape[1] == self.n_features_in_:
            return np.asarray(X)
        table = as_table(X, name)
        if not (has_names and table.frame_names == reader.names):
            validate_data(self, table.native, reset=False, skip_check_array=True)
            if not has_names and table.frame_names is not None:
                _require_order(table.names, reader.names, name)
        return reader.read(table)

    def _raw(self, X: Any) -> Floats:
        return self._read(X, fitted_model(self).reader)

    def _raw_row(self, x: Any, reader: Reader, name: str) -> Floats:
        return reader.read(row_table(x, name, reader.names, "feature_names_in_" in vars(self)))

    def _threads(self, raw: Floats) -> int:
        return thread_count(self.n_threads, len(raw) * self._fitted.row_work)

    def _apply(self, method: RowMethod, X: Any) -> NDArray[Any]:
        raw = self._raw(X)
        return method(self._fitted.model, raw, self._threads(raw))

    def _stages(self, X: Any) -> Iterator[Floats]:
        raw = self._raw(X)
        for size in range(min(1, self.n_terms_), self.n_terms_ + 1):
            yield self._fitted.model.truncated(size).predict(raw, self._threads(raw))

    def encode(self, X: Any) -> Floats:
        """The inputs that each row becomes, of shape (n_rows, n_inputs), in the order of `input_names_`."""
        return self._apply(core.Model.encode, X)

    def transform(self, X: Any) -> Floats:
        """The projections ``encode(X) @ directions_.T``."""
        return np.asarray(self.encode(X) @ self._fitted.terms.directions.T)

    def outside(self, X: Any) -> NDArray[np.bool_]:
        """One bool a row: whether the training data do not cover it.

        That is a row beyond the training range of a column or of a term's projection, one with an unseen level, or
        one that lacks a cell in a column where training lacked none. `explain` names the cause.
        """
        return self._apply(core.Model.outside, X)[:, 0].view(np.bool_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Names for the columns of `transform`."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        suffixes = [""] if self._fitted.terms.dims == 1 else ["u", "v"]
        return np.array([f"term{k}{suffix}" for k in range(self.n_terms_) for suffix in suffixes], dtype=object)

    def predict_terms(self, X: Any) -> Floats:
        """Each term's centred contribution, of shape (n_rows, n_terms_).

        ``intercept_ + predict_terms(X) @ loadings_`` is the link value: the prediction, its logarithm for the
        Poisson and gamma losses, or a classifier's decision function.
        """
        return np.asarray(self._apply(core.Model.predict_terms, X) * self._fitted.terms.units)

    def gradient(self, X: Any) -> Floats:
        """The derivative of the prediction (a classifier's probability) by each column; times count in days.

        The shape is (n_rows, n_features_in_), or (n_rows, n_outputs, n_features_in_). A category's is zero.
        """
        raw = self._raw(X)
        return self._fitted.gradient(raw, self._threads(raw))

    def curve(self, term: int, points: int = 200) -> Curve:
        """One term and its standard error on a grid over its training range."""
        check_is_fitted(self)
        if not 0 <= term < self.n_terms_:
            raise ValueError(f"term must be below n_terms_ = {self.n_terms_}, not {term}")
        return self._fitted.terms.curve(self._fitted.model, term, points)

    def explain(self, x: Any) -> Explanation:
        """Splits one row's prediction into terms. `x` is a one-row frame, a dict, a Series or a sequence."""
        fitted = fitted_model(self)
        return explain(fitted, self._raw_row(x, fitted.reader, "x"))

    def summary(self) -> Summary:
        """A report that prints as text, and shows as HTML in notebooks."""
        return summarise(fitted_model(self), type(self).__name__)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole estimator atomically, for `ridgepursuit.load` and the C++ and C APIs."""
        save(self, path)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def fitted_model(estimator: RidgeModel) -> FittedModel:
    """The estimator's frozen model. Raises scikit-learn's error if it has not been fitted."""
    if "_fitted" not in vars(estimator):
        check_is_fitted(estimator)
    return estimator._fitted
