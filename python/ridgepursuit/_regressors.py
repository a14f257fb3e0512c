"""The global regressors: presets of the one engine."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ridgepursuit._columns import ColumnTable
from ridgepursuit._greedy import GreedyRegressor
from ridgepursuit._native import Floats
from ridgepursuit._parameters import float_vector

Size = int | Literal["auto"]
Update = Literal["pure", "relaxed", "backfit", "joint"]
Directions = int | Literal["any", "axes"]
LossName = Literal["squared_error", "huber", "quantile", "poisson", "gamma"]
Tunable = float | Literal["cv"]
Seed = int | np.random.RandomState | None


class ProjectionPursuitRegressor(GreedyRegressor):
    """Regression by a sum of free-form curves g(a . x).

    Parameters
    ----------
    n_terms : int or "auto"
        "auto" sizes the model on held-out rows, and may choose zero.
    max_terms : int
        The most terms that "auto" may choose, for each bag.
    update : {"joint", "pure", "relaxed", "backfit"}
        What a step refits: all terms together; the new term alone; the new term and a shrinkage of the others;
        or each term in turn.
    span : float or "cv"
        The smoother's share of rows. The joint update ends with splines, and takes only "cv".
    directions : "any", "axes" or int
        "axes" gives an additive model; an integer is the most inputs that one term may use.
    projection_dim : {1, 2}
        2 fits surfaces over planes.
    loss : {"squared_error", "huber", "quantile", "poisson", "gamma"}
        The last two have a log link.
    quantile : float
        The level for ``loss="quantile"``.
    n_bags : int
        Average this many models, each fitted with a different fifth of the rows held out.
    tau : float
        Step n searches until its error ratio improves by less than ``tau / n``; smaller values also use more starts.
    target_loss : float
        If positive, add terms until the training loss is at most this, without holding rows out.
    n_threads : int, optional
        By default, the cores that the process may use. The result does not depend on it.
    random_state : int, RandomState or None
    verbose : bool
        Show a progress bar.
    """

    def __init__(
        self,
        n_terms: Size = "auto",
        *,
        max_terms: int = 50,
        update: Update = "joint",
        span: Tunable = "cv",
        directions: Directions = "any",
        projection_dim: int = 1,
        loss: LossName = "squared_error",
        quantile: float = 0.5,
        n_bags: int = 1,
        tau: float = 2e-3,
        target_loss: float = 0.0,
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())


class SigmoidPursuitRegressor(GreedyRegressor):
    """A network with one hidden layer of logistic units c * sigmoid(r a . x - t), grown a unit at a time.

    The parameters are those of `ProjectionPursuitRegressor`.

    Attributes
    ----------
    coefs_, intercepts_ : lists of two ndarray
        The network, laid out as in `MLPRegressor`: the link value is
        ``expit(X @ coefs_[0] + intercepts_[0]) @ coefs_[1] + intercepts_[1]``.
    input_bounds_ : ndarray of shape (2, n_inputs)
        Inputs are clipped to these first. They cut nothing real unless a column was constant or held wild values.
    """

    def __init__(
        self,
        n_terms: Size = "auto",
        *,
        max_terms: int = 100,
        update: Update = "joint",
        directions: Directions = "any",
        loss: LossName = "squared_error",
        quantile: float = 0.5,
        n_bags: int = 1,
        tau: float = 2e-3,
        target_loss: float = 0.0,
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"family": "sigmoid"}

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        super()._adopt(model, columns, record)
        terms, info = self._terms, self._terms.info
        hidden = terms.stacked("direction", len(info["center"])).T
        amplitudes, shifts = terms.stacked("atom", 2).T
        self.coefs_: list[Floats] = [hidden, amplitudes[:, None] * terms.loadings]
        self.intercepts_: list[Floats] = [
            -shifts - info["center"] @ hidden,
            info["baseline"] - terms.stacked("mean", 1)[:, 0] @ terms.loadings,
        ]
        self.input_bounds_ = np.array([info["clip_low"], info["clip_high"]])


class RidgeletPursuitRegressor(GreedyRegressor):
    """Rakotomamonjy's ridgelet pursuit: a sum of atoms c * psi(s u . x - b). ``update="pure"`` is the paper's.

    Parameters
    ----------
    order : int or "admissible"
        psi is this derivative of a Gaussian, and has as many vanishing moments. "admissible" is ceil(d / 2).
    dilations : "auto", a tuple (low, high), or any other sequence of the allowed values
        Limits on s, for inputs scaled to the unit cube. "auto" takes them from the number of rows.
    penalty : float
        Coefficients of unit-norm atoms are divided by ``1 + penalty``. The joint update sets its own penalty.

    The other parameters are those of `ProjectionPursuitRegressor`. The paper's three stopping rules are
    `n_terms`, `target_loss`, and ``n_terms="auto"`` with `X_val`.

    Attributes
    ----------
    dilations_ : ndarray of shape (n_terms_,)
        Each atom's s, for inputs scaled to the unit cube.
    """

    dilations: Literal["auto"] | Sequence[float]

    def __init__(
        self,
        n_terms: Size = "auto",
        *,
        max_terms: int = 100,
        update: Update = "joint",
        order: int | Literal["admissible"] = 1,
        dilations: Literal["auto"] | Sequence[float] = "auto",
        penalty: float = 0.0,
        directions: Directions = "any",
        loss: LossName = "squared_error",
        quantile: float = 0.5,
        n_bags: int = 1,
        tau: float = 2e-3,
        target_loss: float = 0.0,
        n_threads: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _options(self) -> dict[str, Any]:
        options = super()._options() | {"family": "ridgelet"}
        if isinstance(self.dilations, str) and self.dilations == "auto":
            return options
        values = sorted(self.dilations) if isinstance(self.dilations, set | frozenset) else self.dilations
        dilations = float_vector(values, "dilations").tolist()
        if not dilations:
            raise ValueError("dilations is empty")
        return options | {"dilations": dilations, "dilations_are_range": isinstance(values, tuple) and len(values) == 2}

    def _adopt(self, model: Any, columns: ColumnTable, record: dict[str, Any]) -> None:
        super()._adopt(model, columns, record)
        info = self._terms.info
        sides = np.minimum(info["seen_high"], info["clip_high"]) - np.maximum(info["seen_low"], info["clip_low"])
        self.dilations_ = np.linalg.norm(self._terms.stacked("direction", len(sides)) * sides, axis=1)
