"""The k-nearest-neighbour local linear smoother."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ridgepursuit._native import Floats, core, thread_count
from ridgepursuit._parameters import float_vector, tunable


def _checked(
    x: ArrayLike, y: ArrayLike, span: object, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats, Floats | None, float | None]:
    weights = None if sample_weight is None else float_vector(sample_weight, "sample_weight")
    return float_vector(x, "x"), float_vector(y, "y"), weights, tunable("span", span)


def smooth(
    x: ArrayLike,
    y: ArrayLike,
    span: float | Literal["cv"] = core.DEFAULT_SPAN,
    sample_weight: ArrayLike | None = None,
    x_new: ArrayLike | None = None,
    *,
    n_threads: int | None = None,
) -> Floats:
    """Fit a line to the nearest rows at each point.

    Parameters
    ----------
    x, y : array-like of shape (n,)
        In any order. A window holds the ``round(span * n)`` nearest rows, at least two, and all that are as near.
    span : float in (0, 1], or "cv"
        "cv" takes the span among 1, 1/2, 1/4, ... with the least leave-one-out error.
    sample_weight : array-like of shape (n,), optional
        Relative weights. Rows of weight zero count as absent, but still get a value.
    x_new : array-like of shape (m,), optional
        Where to evaluate the smooth; `x` by default. Beyond the data it follows the last window's line.

    Returns
    -------
    ndarray of shape (n,) or (m,), in the caller's order.
    """
    data = _checked(x, y, span, sample_weight)
    points = data[0] if x_new is None else float_vector(x_new, "x_new")
    return np.ravel(core.smooth(*data, points, thread_count(n_threads, len(data[0]) + len(points))))


def leave_one_out_error(
    x: ArrayLike,
    y: ArrayLike,
    span: float | Literal["cv"] = core.DEFAULT_SPAN,
    sample_weight: ArrayLike | None = None,
    *,
    n_threads: int | None = None,
) -> float:
    """The mean squared error of `smooth` when each row is predicted from the rest of its window."""
    data = _checked(x, y, span, sample_weight)
    return float(core.leave_one_out_error(*data, thread_count(n_threads, len(data[0]))))
