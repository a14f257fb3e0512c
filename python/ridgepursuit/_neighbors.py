"""Band neighbours: a global model, corrected at each query by its residuals on nearby rows."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ridgepursuit._classifier import GreedyClassifier, ProjectionPursuitClassifier
from ridgepursuit._fitted import FittedModel
from ridgepursuit._greedy import GreedyModel, GreedyRegressor
from ridgepursuit._local import GlobalRegressor, clone_for, global_clone
from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import Defaults, Seed, Tunable, tunable
from ridgepursuit._pursuit import ThinBandWarning
from ridgepursuit._regressors import ProjectionPursuitRegressor
from ridgepursuit._responses import Classes

#: As many as there are folds, so that every row is held out once.
_DEFAULT_BAGS = 5


class BandNeighbors(GreedyModel):
    estimator: GreedyModel | None
    epsilon: Tunable
    random_state: Seed

    def _global(self) -> GreedyModel:
        raise NotImplementedError

    def _options(self) -> core.Options:
        options, bands = self._global()._options(), core.NeighborOptions()
        bands.epsilon, bands.w = tunable("epsilon", self.epsilon), tunable("w", getattr(self, "w", "cv"))
        bands.may_stop_early = self.estimator is None
        options.neighbors = bands
        return options

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        self.estimator_ = self._global()
        record = replace(fitted.record, corrected_loss=np.nan, corrected_error=np.nan)
        self._lend(self.estimator_, replace(fitted, model=fitted.model.without_neighbors(), record=record))
        bands = fitted.neighbors
        if bands is None:
            raise ValueError("The model has no band neighbours")
        self.bands_: Floats = np.reshape(bands.directions, (-1, len(self.input_names_)))
        self.epsilon_: Floats = np.array(bands.half_widths)


class BandNeighborsRegressor(BandNeighbors, GreedyRegressor):
    """A global model, corrected at each query by kriging its residuals on the nearest training rows.

    Nearness is measured along *bands*: the inputs' axes, the global model's directions and its fit. A correction that
    does not clearly help is dropped. `predict_terms` and `transform` are the global model's.

    Parameters
    ----------
    estimator : global regressor, optional
        A clone of it is fitted; it sets the loss. The default is ``ProjectionPursuitRegressor(n_bags=5)``, stopped
        at eight terms a bag where kriging does the rest.
    epsilon : float or "cv"
        The bands' width, in standard deviations. "cv" tunes it on rows left out: one for each soft band, or one for
        all hard bands.
    w : "cv", or float in [0, 1]
        A number makes the bands hard, and the correction a mean of residuals, in which a row weighs
        ``w ** (bands missed)``. `gradient` and the uncertainty are then the global model's.
    n_threads, verbose
        As in `ProjectionPursuitRegressor`.
    random_state : int, RandomState or None
        Seeds the default estimator. One that you pass keeps its own.

    Attributes
    ----------
    estimator_ : the fitted global regressor
    bands_ : ndarray of shape (n_bands, n_inputs)
        The bands' directions. There are none if the correction was dropped.
    epsilon_ : ndarray of shape (n_bands,)
        Their widths. A soft band has one in each of two kernels, and this is the smaller; infinite if it is unused.
    w_, shrinkage_, gain_, pull_ : float, or None for soft bands
        The correction by hard bands is ``sum(weight * (gain_ * residual + pull_ * (row's fit - query's fit)))`` over
        ``sum(weight) + shrinkage_``. The last three are 1, 1 and 0, unless the model was saved by release 0.1.
    """

    estimator: GlobalRegressor | None
    w: Tunable
    w_: float | None
    shrinkage_: float | None
    gain_: float | None
    pull_: float | None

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
        default = ProjectionPursuitRegressor(n_bags=_DEFAULT_BAGS, random_state=self.random_state)
        return global_clone(self, "estimator", default if self.estimator is None else self.estimator)

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        bands = fitted.neighbors
        blend = [bands.w, bands.shrinkage, bands.gain, bands.pull] if bands and not bands.is_kriged else [None] * 4
        self.w_, self.shrinkage_, self.gain_, self.pull_ = blend

    def _warn(self) -> None:
        # A band of half-width epsilon holds about 0.56 epsilon of the rows of a Gaussian projection.
        rows = 0.56 * (self._fitted.record.rows or 0) * self.epsilon_.max(initial=0)
        if self.w != "cv" and self.epsilon != "cv" and len(self.bands_) and rows < 1:
            message = f"A band holds about {rows:.0f} other rows, unless they tie with the query. Raise epsilon."
            warnings.warn(message, ThinBandWarning, stacklevel=3)


class BandNeighborsClassifier(BandNeighbors, GreedyClassifier):
    """A global classifier whose probabilities are corrected by kriging, and then calibrated on rows left out.

    Parameters
    ----------
    estimator : ProjectionPursuitClassifier, optional
        A clone of it is fitted; ``ProjectionPursuitClassifier(n_bags=5)`` by default. It sets the class weights.
    epsilon, n_threads, random_state, verbose
        As in `BandNeighborsRegressor`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimator_, bands_, epsilon_
        As in `BandNeighborsRegressor`.
    """

    estimator: ProjectionPursuitClassifier | None

    def __init__(
        self,
        estimator: ProjectionPursuitClassifier | None = None,
        *,
        epsilon: Tunable = Defaults.neighbor_epsilon,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _global(self) -> ProjectionPursuitClassifier:
        if self.estimator is None:
            return clone_for(self, ProjectionPursuitClassifier(n_bags=_DEFAULT_BAGS, random_state=self.random_state))
        if not isinstance(self.estimator, ProjectionPursuitClassifier):
            raise ValueError(f"estimator must be a ProjectionPursuitClassifier, not {self.estimator!r}")
        return clone_for(self, self.estimator)

    def _responses(self, y: Any, weights: Floats | None) -> Classes:
        return self._global()._responses(y, weights)
