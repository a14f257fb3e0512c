"""Classification by log loss."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from ridgepursuit._fitted import FittedModel
from ridgepursuit._greedy import GreedyModel
from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import Defaults, Directions, Seed, Size, Tunable, Update
from ridgepursuit._responses import Classes, ClassWeight


class GreedyClassifier(ClassifierMixin, GreedyModel):
    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        self.classes_: NDArray[Any] = np.array(fitted.record.classes)

    def _all_classes(self, probabilities: Floats) -> Floats:
        return np.hstack([1 - probabilities, probabilities]) if len(self.classes_) == 2 else probabilities

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second class, or with more classes each one's score before the softmax."""
        values = self._apply(core.Model.predict_link, X)
        return self._fitted.per_output(values)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, in the order of `classes_`."""
        return self._all_classes(self._apply(core.Model.predict, X))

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


class ProjectionPursuitClassifier(GreedyClassifier):
    """Logistic or multinomial regression on a sum of free-form curves g(a . x), which the classes share.

    Parameters
    ----------
    class_weight : dict, "balanced" or None
        Multiplies the weights of each class's rows.

    The others are those of `ProjectionPursuitRegressor`. More than two classes need the joint update.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Every label of y. One whose rows all have weight zero has probability 0.
    """

    class_weight: ClassWeight
    update: Update

    def __init__(
        self,
        n_terms: Size = Defaults.n_terms,
        *,
        max_terms: int = Defaults.max_terms,
        update: Update = Defaults.update,
        span: Tunable = Defaults.span,
        directions: Directions = Defaults.directions,
        projection_dim: int = Defaults.projection_dim,
        class_weight: ClassWeight = None,
        n_bags: int = Defaults.n_bags,
        tau: float = Defaults.tau,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _options(self) -> core.Options:
        options = super()._options()
        options.loss = core.LossKind.log_loss
        return options

    def _responses(self, y: Any, weights: Floats | None) -> Classes:
        return Classes(y, weights, self.class_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.update == "joint"
        return tags
