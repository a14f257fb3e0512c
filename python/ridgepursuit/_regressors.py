"""The global regressors: presets of the one engine."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ridgepursuit._fitted import FittedModel
from ridgepursuit._greedy import GreedyRegressor
from ridgepursuit._native import Floats, core
from ridgepursuit._parameters import (
    Defaults,
    Directions,
    LossName,
    Seed,
    Size,
    Tunable,
    Update,
    float_vector,
    integer,
    number,
)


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
        "axes" gives an additive model; an integer is the most columns that one term may use.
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
        n_terms: Size = Defaults.n_terms,
        *,
        max_terms: int = Defaults.max_terms,
        update: Update = Defaults.update,
        span: Tunable = Defaults.span,
        directions: Directions = Defaults.directions,
        projection_dim: int = Defaults.projection_dim,
        loss: LossName = Defaults.loss,
        quantile: float = Defaults.quantile,
        n_bags: int = Defaults.n_bags,
        tau: float = Defaults.tau,
        target_loss: float = Defaults.target_loss,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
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
        ``expit(encode(X) @ coefs_[0] + intercepts_[0]) @ coefs_[1] + intercepts_[1]``.
    input_bounds_ : ndarray of shape (2, n_inputs)
        Inputs are clipped to these first. They cut nothing real unless a column was constant or held wild values.
    """

    def __init__(
        self,
        n_terms: Size = Defaults.n_terms,
        *,
        max_terms: int = Defaults.max_atoms,
        update: Update = Defaults.update,
        directions: Directions = Defaults.directions,
        loss: LossName = Defaults.loss,
        quantile: float = Defaults.quantile,
        n_bags: int = Defaults.n_bags,
        tau: float = Defaults.tau,
        target_loss: float = Defaults.target_loss,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _options(self) -> core.Options:
        options = super()._options()
        options.family = core.Family.sigmoid
        return options

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        terms = fitted.terms
        hidden = terms.scaled_directions.T.copy()
        amplitudes, shifts = terms.stacked(lambda term: term.atom, 2).T
        self.coefs_: list[Floats] = [hidden, amplitudes[:, None] * terms.loadings]
        self.intercepts_: list[Floats] = [
            -shifts - terms.center @ hidden,
            terms.baseline - terms.stacked(lambda term: term.mean)[:, 0] @ terms.loadings,
        ]
        self.input_bounds_ = terms.clips.copy()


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

    order: int | Literal["admissible"]
    dilations: Literal["auto"] | Sequence[float]
    penalty: float

    def __init__(
        self,
        n_terms: Size = Defaults.n_terms,
        *,
        max_terms: int = Defaults.max_atoms,
        update: Update = Defaults.update,
        order: int | Literal["admissible"] = Defaults.order,
        dilations: Literal["auto"] | Sequence[float] = "auto",
        penalty: float = Defaults.penalty,
        directions: Directions = Defaults.directions,
        loss: LossName = Defaults.loss,
        quantile: float = Defaults.quantile,
        n_bags: int = Defaults.n_bags,
        tau: float = Defaults.tau,
        target_loss: float = Defaults.target_loss,
        n_threads: int | None = None,
        random_state: Seed = Defaults.random_state,
        verbose: bool = False,
    ) -> None:
        self._store(locals())

    def _options(self) -> core.Options:
        options = super()._options()
        options.family = core.Family.ridgelet
        options.ridgelet.order = integer("order", self.order, 1, {"admissible": 0})
        options.ridgelet.penalty = number("penalty", self.penalty, 0)
        if isinstance(self.dilations, str) and self.dilations == "auto":
            return options
        values = sorted(self.dilations) if isinstance(self.dilations, set | frozenset) else self.dilations
        options.ridgelet.dilations = float_vector(values, "dilations").tolist()
        options.ridgelet.dilations_are_range = isinstance(values, tuple) and len(values) == 2
        if not options.ridgelet.dilations:
            raise ValueError("dilations is empty")
        return options

    def _adopt(self, fitted: FittedModel) -> None:
        super()._adopt(fitted)
        terms = fitted.terms
        sides = np.minimum(terms.seen[1], terms.clips[1]) - np.maximum(terms.seen[0], terms.clips[0])
        self.dilations_ = np.linalg.norm(terms.scaled_directions * sides, axis=1)
