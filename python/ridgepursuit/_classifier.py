"""Classification by log loss."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from ridgepursuit._columns import ColumnTable
from ridgepursuit._greedy import GreedyModel
from ridgepursuit._native import Floats, core
from ridgepursuit._regressors import Directions, Seed, Size, Tunable, Update


def _is_missing(label: Any) -> bool:
    return label is None or str(label != label) != "False"


def _labels(y: Any, name: str) -> NDArray[Any]:
    labels = np.asarray(column_or_1d(y, warn=True))
    if labels.dtype.kind == "O":
        distinct = set(labels)
        if any(map(_is_missing, distinct)):
            raise ValueError(f"{name} contains missing labels (NaN or None)")
        if len({isinstance(label, str) for label in distinct}) > 1:
            raise ValueError(f"{name} mixes text with other labels")
    elif labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return labels


class ProjectionPursuitClassifier(ClassifierMixin, GreedyModel):
    """Logistic or multinomial regression on a sum of free-form curves g(a . x), which the classes share.

    Parameters
    ----------
    class_weight : dict, "balanced" or None
        Multiplies the weights of each class's rows.

    The others are those of `ProjectionPursuitRegressor`. More than two classes need the joint update.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    """

    class_weight: Mapping[Any, float] | Literal["balanced"] | None
    update: Update

    def __init__(
        self,
        n_terms: Size = "auto",
        *,
        max_terms: int = 50,
        update: Update = "joint",
        span: Tunable = "cv",
        directions: Directions = "any",
        projection_dim: int = 1,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        n_bags: int = 1,
        tau: float = 2e-3,
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _learn_response(self, y: Any, weights: Floats | None) -> Floats:
        labels = _labels(y, "y")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if not 2 <= len(self.classes_) <= core.MAX_OUTPUTS:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise ValueError(f"y has {found}; a classifier needs from 2 to {core.MAX_OUTPUTS}")
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            self._class_factors = 1 / np.bincount(codes, weights)
        else:
            self._class_factors = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        return self._indicators(codes)

    def _weights(self, response: Floats, weights: Floats | None) -> Floats | None:
        if self.class_weight is None:
            return weights
        return np.asarray(
            self._all_classes(response.reshape(len(response), -1))
            @ self._class_factors
            * (1 if weights is None else weights)
        )

    def _response(self, y: Any, name: str) -> Floats:
        labels = _labels(y, name)
        if not np.isin(labels, self.classes_).all():
            raise ValueError(f"{name} has labels that y does not")
        return self._indicators(np.searchsorted(self.classes_, labels))

    def _indicators(self, codes: NDArray[np.intp]) -> Floats:
        return codes.astype(float) if len(self.classes_) == 2 else np.eye(len(self.classes_))[codes]

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        self.classes_ = record.setdefault("classes", getattr(self, "classes_", None))
        super()._adopt(model, columns, record)

    def _all_classes(self, probabilities: Floats) -> Floats:
        return np.hstack([1 - probabilities, probabilities]) if len(self.classes_) == 2 else probabilities

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second class, or with more classes each one's score before the softmax."""
        return self._per_output(self._apply("predict_link", X))

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, in the order of `classes_`."""
        return self._all_classes(self._apply("predict", X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """Probabilities from the first 1, 2, ..., `n_terms_` terms."""
        return map(self._all_classes, self._stages(X))

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """Classes from the first 1, 2, ..., `n_terms_` terms."""
        return (self.classes_[stage.argmax(axis=1)] for stage in self.staged_predict_proba(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.update == "joint"
        return tags
