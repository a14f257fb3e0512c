"""Band neighbours: every query is its own centre."""

import warnings
from dataclasses import replace

import numpy as np

from ridgepursuit._fitted import FittedModel
from ridgepursuit._greedy import GreedyRegressor
from ridgepursuit._local import GlobalRegressor, global_clone
from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import Defaults, Seed, Tunable, tunable
from ridgepursuit._pursuit import ThinBandWarning
from ridgepursuit._regressors import ProjectionPursuitRegressor


class BandNeighborsRegressor(GreedyRegressor):
    """A global model, corrected at each query by its residuals on the rows that share the query's bands.

    The bands lie along the global model's directions and the inputs' axes. A training row weighs
    ``w ** (bands missed)``. `gradient`, `predict_terms`, `transform` and the uncertainty are the global model's.

    Parameters
    ----------
    estimator : global regressor, optional
        A clone of it is fitted; ``ProjectionPursuitRegressor(n_bags=5)`` by default.
    epsilon : float or "cv"
        The bands' half-width, in standard deviations. "cv" tunes one for each band, on rows left out.
    w : float in [0, 1], or "cv"
    n_threads, verbose
        As in `ProjectionPursuitRegressor`.
    random_state : int, RandomState or None
        Seeds the default estimator. One that you pass keeps its own.

    Attributes
    ----------
    estimator_ : the fitted global regressor
    bands_ : ndarray of shape (n_bands, n_inputs)
        The directions in use, scaled so that their projections have unit variance.
    epsilon_ : ndarray of shape (n_bands,)
    w_, shrinkage_, gain_, pull_ : float
        The correction is ``sum(weight * (gain_ * residual + pull_ * (row's fit - query's fit)))`` over
        ``sum(weight) + shrinkage_``. Both factors are zero if no correction clearly helped.
    """

    estimator: GlobalRegressor | None
    epsilon: Tunable
    w: Tunable
    random_state: Seed

    def __init__(
        self,
        estimator: GlobalRegressor | None = None,
        *,
        epsilon: Tunable = Defaults.neighbor_epsilon,
        w: Tunable = Defaults.neighbor_w,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _global(self) -> GreedyRegressor:
        default = ProjectionPursuitRegressor(n_bags=5, random_state=self.random_state)
        return global_clone(self, "estimator", default if self.estimator is None else self.estimator)

    def _options(self) -> core.Options:
        options, bands = self._global()._options(), core.NeighborOptions()
        bands.epsilon, bands.w = tunable("epsilon", self.epsilon), tunable("w", self.w)
        options.neighbors = bands
        return options

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        self.estimator_ = self._global()
        self._lend(self.estimator_, replace(fitted, model=fitted.model.without_neighbors()))
        bands = fitted.neighbors
        if bands is None:
            raise ValueError("The model has no band neighbours")
        self.bands_: Floats = np.reshape(bands.directions, (-1, len(self.input_names_)))
        self.epsilon_: Floats = np.array(bands.half_widths)
        self.w_, self.shrinkage_, self.gain_, self.pull_ = bands.w, bands.shrinkage, bands.gain, bands.pull

    def _warn(self) -> None:
        # A band of half-width epsilon holds about 0.56 epsilon of the rows of a Gaussian projection.
        rows = 0.56 * (self._fitted.record.rows or 0) * self.epsilon_.max(initial=0)
        if self.epsilon != "cv" and len(self.bands_) and rows < 1:
            message = f"A band holds about {rows:.0f} other rows, unless they tie with the query. Raise epsilon."
            warnings.warn(message, ThinBandWarning, stacklevel=3)
