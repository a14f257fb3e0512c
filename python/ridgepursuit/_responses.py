"""From users' y to the core's responses."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import float_array
from ridgepursuit._reading.cells import is_missing

ClassWeight = Mapping[Any, float] | Literal["balanced"] | None


class Numbers:
    """One response or several."""

    classes = None

    def __init__(self, allows_several: bool) -> None:
        self._allows_several = allows_several

    def weights(self, y: Any, given: Floats | None, name: str) -> Floats | None:
        return given

    def encode(self, y: Any, name: str) -> Floats:
        values = float_array(y, name)
        if values.ndim == 2 and values.shape[1] == 1 and not self._allows_several:
            return np.asarray(column_or_1d(values, warn=True))
        if values.ndim not in (1, 2) or values.size == 0:
            raise ValueError(f"{name} must have one or two dimensions and not be empty; its shape is {values.shape}")
        return values

    def finish(self, model: core.Model) -> core.Model:
        return model


def _labels(y: Any, name: str, warn: bool = False) -> NDArray[Any]:
    if np.ma.is_masked(y):
        raise ValueError(f"{name} contains missing labels, which are masked")
    labels = np.asarray(column_or_1d(y, warn=warn))
    if labels.dtype.kind == "O":
        distinct = set(labels)
        if any(map(is_missing, distinct)):
            raise ValueError(f"{name} contains missing labels (NaN or None)")
        is_text = {isinstance(label, str) for label in distinct}
        if len(is_text) > 1:
            raise ValueError(f"{name} mixes text with other labels")
        # Bools and integers stay objects in a column that once had a missing cell.
        labels = labels if is_text == {True} else np.array(labels.tolist())
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return labels


def _sound_labels(y: Any, like: NDArray[Any]) -> list[Any]:
    """Those values of rows without weight that could be labels beside these."""
    values = {value for value in np.ma.compressed(y).tolist() if not is_missing(value)}
    if isinstance(like[0], str):
        return [value for value in values if isinstance(value, str)]
    return [value for value in values if isinstance(value, int) or (isinstance(value, float) and value.is_integer())]


class Classes:
    """Labels. A class whose rows have no weight is not fitted, and gets probability 0."""

    def __init__(self, y: Any, weights: Floats | None, class_weight: ClassWeight) -> None:
        counted = slice(None) if weights is None else weights > 0
        labels = _labels(y[counted], "y", warn=True)
        check_classification_targets(labels)
        seen, codes = np.unique(labels, return_inverse=True)
        others = [] if weights is None else _sound_labels(y[weights == 0], seen)
        self.classes = np.unique(np.concatenate([seen, np.array(others, dtype=seen.dtype)])) if others else seen
        if not 2 <= len(self.classes) <= core.MAX_OUTPUTS:
            found = "one class" if len(self.classes) == 1 else f"{len(self.classes)} classes"
            raise ValueError(f"y has {found}; a classifier needs from 2 to {core.MAX_OUTPUTS}")
        if isinstance(class_weight, str) and class_weight == "balanced":
            factors = 1 / np.bincount(codes, None if weights is None else weights[counted])
        else:
            factors = compute_class_weight(class_weight, classes=seen, y=labels)
        self._factors = np.zeros(len(self.classes))
        self._factors[np.searchsorted(self.classes, seen)] = factors
        self._fitted = np.flatnonzero(self._factors)

    def _places(self, y: Any, name: str) -> NDArray[np.intp]:
        labels = _labels(y, name)
        if not np.isin(labels, self.classes).all():
            raise ValueError(f"{name} has labels that y does not")
        return np.searchsorted(self.classes, labels)

    def weights(self, y: Any, given: Floats | None, name: str) -> Floats | None:
        """Times each row's class's."""
        if (self._factors == 1).all():
            return given
        weights = np.ones(len(y)) if given is None else given.copy()
        weights[weights > 0] *= self._factors[self._places(np.asanyarray(y)[weights > 0], name)]
        return weights

    def encode(self, y: Any, name: str) -> Floats:
        """Rows of a class that is not fitted have no weight, so any code will do for them."""
        codes = np.searchsorted(self._fitted, self._places(y, name)) % len(self._fitted)
        return codes.astype(float) if len(self._fitted) <= 2 else np.eye(len(self._fitted))[codes]

    def finish(self, model: core.Model) -> core.Model:
        if len(self._fitted) == len(self.classes):
            return model
        model = model.truncated(0) if len(self._fitted) == 1 else model
        return model.with_classes(self._fitted.tolist(), len(self.classes))
