"""Band neighbours: every query is its own centre."""

import warnings
from typing import Any

import numpy as np

from ridgepursuit._columns import ColumnTable
from ridgepursuit._explain import Explanation, explain
from ridgepursuit._greedy import GreedyRegressor
from ridgepursuit._local import GlobalRegressor, ThinBandWarning, global_clone
from ridgepursuit._native import Floats
from ridgepursuit._parameters import core_value
from ridgepursuit._regressors import ProjectionPursuitRegressor, Seed, Tunable

_EXPLAINED_ROWS = 10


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
        epsilon: Tunable = "cv",
        w: Tunable = "cv",
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _global(self) -> GreedyRegressor:
        default = ProjectionPursuitRegressor(n_bags=5, random_state=self.random_state)
        return global_clone(self, "estimator", default if self.estimator is None else self.estimator)

    def _options(self) -> dict[str, Any]:
        bands = {"epsilon": core_value("epsilon", self.epsilon), "w": core_value("w", self.w)}
        return self._global()._options() | {"neighbors": bands}

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        super()._adopt(model, columns, record)
        self.estimator_ = self._global()
        self._lend(self.estimator_, model.without_neighbors(), record)
        info = model.neighbor_info()
        self.bands_: Floats = info["directions"].reshape(-1, len(self.input_names_))
        self.epsilon_: Floats = info["half_widths"]
        self.w_, self.shrinkage_, self.gain_, self.pull_ = (info[key] for key in ("w", "shrinkage", "gain", "pull"))
        self._training_rows = int(info["rows"])

    def _row_work(self) -> int:
        return super()._row_work() + self._training_rows

    def _notes(self) -> list[str]:
        is_used = self.gain_ > 0 or self.pull_ > 0
        return [
            f"{len(self.bands_)} bands, w = {self.w_:g}; scores are before the correction"
            if is_used
            else "no correction"
        ]

    def _warn(self) -> None:
        super()._warn()
        # A band of half-width epsilon holds about 0.56 epsilon of the rows of a Gaussian projection.
        rows = 0.56 * self._training_rows * self.epsilon_.max(initial=0)
        if self.epsilon != "cv" and len(self.bands_) and rows < 1:
            message = f"A band holds about {rows:.0f} other rows, unless they tie with the query. Raise epsilon."
            warnings.warn(message, ThinBandWarning, stacklevel=4)

    def explain(self, x: Any) -> Explanation:
        """As for a global model, with the local correction and the training rows that weigh most in it."""
        inputs = self._row_inputs(x)
        result = explain(self, inputs)
        links = [model._model.predict_link(inputs, 1).item() for model in (self, self.estimator_)]
        result.correction = links[0] - links[1]
        shares = self._model.heaviest_rows(inputs, _EXPLAINED_ROWS)
        # The core counts only the rows of positive weight.
        rows, absent = np.array(list(shares), dtype=np.intp), np.asarray(self._record.get("absent", []))
        result.neighbors = rows + np.searchsorted(absent - np.arange(len(absent)), rows, side="right")
        result.neighbor_weights = np.array(list(shares.values()))
        return result
