"""Jones's local greedy algorithm."""

import warnings
from typing import Any, Literal

from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ridgepursuit._columns import ColumnTable
from ridgepursuit._greedy import GreedyRegressor
from ridgepursuit._native import Floats
from ridgepursuit._regressors import (
    Directions,
    LossName,
    ProjectionPursuitRegressor,
    RidgeletPursuitRegressor,
    Seed,
    SigmoidPursuitRegressor,
    Size,
    Tunable,
)

GlobalRegressor = ProjectionPursuitRegressor | SigmoidPursuitRegressor | RidgeletPursuitRegressor


class ThinBandWarning(UserWarning):
    """A band held too few training rows to fit anything local."""


def global_clone(owner: GreedyRegressor, name: str, estimator: Any) -> GreedyRegressor:
    """A clone of the global regressor that `owner` wraps in its parameter `name`."""
    if not isinstance(estimator, GlobalRegressor):
        raise ValueError(f"{name} must be one of this package's global regressors, not {estimator!r}")
    fresh: GreedyRegressor = clone(estimator)
    fresh.set_params(n_threads=owner.n_threads or fresh.n_threads, verbose=owner.verbose or fresh.verbose)
    return fresh


class LocalGreedyRegressor(GreedyRegressor):
    """Pursuit that favours the rows in a band around one centre, and predicts piecewise.

    Each step minimises the ratio of errors after and before it, with rows outside the band
    ``|a . (x - center)| < epsilon`` weighted by `w`.

    Parameters
    ----------
    center : one row, optional
        In the form of a row of X; the mean row by default.
    epsilon : float or "cv"
        The band's half-width, in standard deviations of the projection. "cv" tries 1/4, 1/2 and 1.
    w : float in [0, 1], or "cv"
        "cv" tries 1, 1/4 and 1/20. Both are tuned by the error on the held-out rows nearest the centre.
    ridge : {"smoother", "sigmoid"}
    update : {"relaxed", "pure"}
    init : global regressor, optional
        A clone of it is fitted first, as the start. Local steps then stay only if held-out rows near the centre
        clearly gain, and `n_terms` is their limit.

    The other parameters are those of `ProjectionPursuitRegressor`.

    Attributes
    ----------
    epsilon_, w_ : float
        The values used.
    """

    center: Any
    init: GlobalRegressor | None
    ridge: Literal["smoother", "sigmoid"]

    def __init__(
        self,
        n_terms: Size = "auto",
        *,
        center: Any = None,
        epsilon: Tunable = 0.25,
        w: Tunable = 0.25,
        ridge: Literal["smoother", "sigmoid"] = "smoother",
        update: Literal["relaxed", "pure"] = "relaxed",
        init: GlobalRegressor | None = None,
        max_terms: int = 50,
        span: Tunable = "cv",
        directions: Directions = "any",
        loss: LossName = "squared_error",
        quantile: float = 0.5,
        tau: float = 2e-3,
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _has_several_outputs(self) -> bool:
        return False

    def _plan(self, X: Any, y: Any, weights: Floats | None, validation: Any) -> tuple[ColumnTable, dict[str, Any]]:
        columns, options = super()._plan(X, y, weights, validation)
        center = (
            []
            if self.center is None
            else columns.encode_row(self.center, "center", hasattr(self, "feature_names_in_"))[0]
        )
        options |= {"family": options["ridge"], "center": list(center)}
        if self.init is not None:
            options["init"] = (
                global_clone(self, "init", self.init)
                .fit(X, self._response(y, "y"), weights, *(validation or ()))
                ._model
            )
        return columns, options

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        super()._adopt(model, columns, record)
        self.epsilon_, self.w_ = record["epsilon"], record["w"]

    def _notes(self) -> list[str]:
        return [f"epsilon = {self.epsilon_:g}, w = {self.w_:g}"]

    def _warn(self) -> None:
        super()._warn()
        if self._record["thin_bands"]:
            warnings.warn(
                f"A band held only {self._record['thinnest_band']} training rows, so {self._record['thin_bands']} "
                "steps were chosen by the global error. Raise epsilon, or move center towards the data.",
                ThinBandWarning,
                stacklevel=4,
            )

    def local_expansion(self) -> ProjectionPursuitRegressor:
        """The fixed sum of ridge functions that equals this model inside all of its bands, as a fitted regressor."""
        check_is_fitted(self)
        expansion = ProjectionPursuitRegressor(n_threads=self.n_threads)
        self._lend(expansion, self._model.local_expansion(), {"is_flat": True, "history": {}})
        return expansion

    def in_bands(self, X: Any) -> Any:
        """Whether each row lies in N_k, the intersection of the bands, where `local_expansion` holds."""
        inputs, terms = self._inputs(X), self._terms
        t = terms.own_projections(inputs.clip(terms.info["clip_low"], terms.info["clip_high"]))
        return (abs(t - terms.stacked("band_center", 1).T) < terms.stacked("band_half_width", 1).T).all(axis=1)
