"""Jones's local greedy algorithm."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from ridgepursuit._estimator import fitted_model
from ridgepursuit._fitted import FittedModel, Record
from ridgepursuit._greedy import GreedyModel, GreedyRegressor
from ridgepursuit._native import core
from ridgepursuit._parameters import Defaults, Directions, LossName, Seed, Size, Tunable, integer, member, tunable
from ridgepursuit._pursuit import Rows, pursue
from ridgepursuit._reading.columns import Reader
from ridgepursuit._regressors import ProjectionPursuitRegressor, RidgeletPursuitRegressor, SigmoidPursuitRegressor

GlobalRegressor = ProjectionPursuitRegressor | SigmoidPursuitRegressor | RidgeletPursuitRegressor


def clone_for[Inner: GreedyModel](owner: GreedyModel, estimator: Inner) -> Inner:
    """A clone that takes its owner's threads and progress bar."""
    fresh: Inner = clone(estimator)
    fresh.set_params(n_threads=owner.n_threads or fresh.n_threads, verbose=owner.verbose or fresh.verbose)
    return fresh


def global_clone(owner: GreedyModel, name: str, estimator: Any) -> GreedyRegressor:
    """A clone of the global regressor that `owner` wraps in its parameter `name`."""
    if not isinstance(estimator, GlobalRegressor):
        raise ValueError(f"{name} must be one of this package's global regressors, not {estimator!r}")
    return clone_for(owner, estimator)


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
    epsilon: Tunable
    w: Tunable
    init: GlobalRegressor | None
    ridge: Literal["smoother", "sigmoid"]

    def __init__(
        self,
        n_terms: Size = Defaults.n_terms,
        *,
        center: Any = None,
        epsilon: Tunable = Defaults.local_epsilon,
        w: Tunable = Defaults.local_w,
        ridge: Literal["smoother", "sigmoid"] = "smoother",
        update: Literal["relaxed", "pure"] = "relaxed",
        init: GlobalRegressor | None = None,
        max_terms: int = Defaults.max_terms,
        span: Tunable = Defaults.span,
        directions: Directions = Defaults.directions,
        loss: LossName = Defaults.loss,
        quantile: float = Defaults.quantile,
        tau: float = Defaults.tau,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _has_several_outputs(self) -> bool:
        return False

    def _options(self) -> core.Options:
        options = super()._options()
        options.family = member("ridge", self.ridge, core.Family, but=core.Family.ridgelet)
        return options

    def _complete(self, options: core.Options, rows: Rows, reader: Reader) -> None:
        local = core.LocalOptions()
        local.epsilon, local.w = tunable("epsilon", self.epsilon), tunable("w", self.w)
        if self.center is not None:
            local.center = self._raw_row(self.center, reader, "center")[0].tolist()
        if self.init is not None:
            init = global_clone(self, "init", self.init)
            local.init = pursue(rows, init._options(), init.n_threads, init.verbose)[0]
        options.local = local

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        self.epsilon_, self.w_ = fitted.record.epsilon, fitted.record.w

    def _first_terms(self, k: int | None) -> FittedModel:
        fitted = fitted_model(self)
        if k is None:
            return fitted
        if integer("k", k, 0, {}) > self.n_terms_:
            raise ValueError(f"k must be at most n_terms_ = {self.n_terms_}, not {k}")
        return replace(fitted, model=fitted.model.truncated(k))

    def local_expansion(self, k: int | None = None) -> ProjectionPursuitRegressor:
        """The fixed sum of ridge functions that equals the model of the first `k` terms in N_k, as a fitted regressor.

        N_k is the intersection of those terms' bands. By default `k` is `n_terms_`.
        """
        fitted, expansion = self._first_terms(k), ProjectionPursuitRegressor(n_threads=self.n_threads)
        record = Record(is_flat=True, time_forms=fitted.record.time_forms)
        self._lend(expansion, FittedModel(fitted.model.local_expansion(), record))
        return expansion

    def in_bands(self, X: Any, k: int | None = None) -> NDArray[np.bool_]:
        """Whether each row lies in N_k, where `local_expansion(k)` holds."""
        terms = self._first_terms(k).terms
        distances = abs(terms.own_projections(self.encode(X)) - terms.stacked(lambda term: term.band_center).T)
        return np.asarray((distances < terms.stacked(lambda term: term.band_half_width).T).all(axis=1))
