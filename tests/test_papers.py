"""The global algorithms, against what the two papers say of them."""

from math import factorial

import numpy as np
import pytest
from numpy.polynomial.hermite_e import hermeval
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from common import base
from ridgepursuit import ProjectionPursuitRegressor, RidgeletPursuitRegressor, SigmoidPursuitRegressor, smooth
from ridgepursuit._estimator import fitted_model

FAMILIES = [ProjectionPursuitRegressor, SigmoidPursuitRegressor, RidgeletPursuitRegressor]


def stages(model, X, y):
    return np.array([np.full(len(y), y.mean()), *model.staged_predict(X)])


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("update", ["pure", "relaxed", "backfit"])
def test_steps_never_raise_the_loss(family, update):
    X, y, X_test, y_test = base(600)
    model = family(12, update=update).fit(X, y)
    assert model.n_terms_ == len(model.history_["train_loss"]) == 12
    assert (np.diff(model.history_["train_loss"]) <= 1e-12).all()
    assert model.score(X_test, y_test) > 0.8
    if update != "backfit":
        assert_allclose(np.mean((stages(model, X, y)[1:] - y) ** 2, axis=1), model.history_["train_loss"])


@pytest.mark.parametrize("family", FAMILIES)
def test_backfitting_and_the_joint_update_beat_pure_pursuit(family):
    X, y, _, _ = base(600)
    y = y + np.sin(X[:, 0] + X[:, 1])
    loss = {
        update: family(5, update=update).fit(X, y).history_["train_loss"][-1] for update in ("pure", "backfit", "joint")
    }
    assert max(loss["joint"], loss["backfit"]) < loss["pure"]


def test_a_pure_step_is_the_five_percent_smooth():
    X, y, _, _ = base(2000)
    model = ProjectionPursuitRegressor(1, update="pure", span=0.05).fit(X, y)
    assert np.std(model.predict(X) - smooth(model.transform(X)[:, 0], y, 0.05)) < 0.03 * y.std()


def test_a_frozen_smooth_is_as_fine_as_its_span():
    x = np.random.default_rng(0).uniform(size=(20_000, 1))
    y = np.sin(400 * np.pi * x[:, 0])
    model = ProjectionPursuitRegressor(1, update="pure", span=0.001).fit(x, y)
    assert np.std(model.predict(x) - smooth(x[:, 0], y, 0.001)) < 0.05


@pytest.mark.parametrize("update", ["pure", "relaxed"])
@pytest.mark.parametrize("seed", range(3))
def test_a_step_minimises_the_loss_itself(update, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 3))
    y = np.exp(1.2 * np.sin(2 * X[:, 0]) + 0.35 * X[:, 1] ** 2 + 0.7 * X[:, 2]) * rng.gamma(5, 0.2, 500)
    model = ProjectionPursuitRegressor(1, loss="gamma", directions="axes", span=0.2, update=update)
    ratios = [model.fit(columns, y).history_["ratio"][0] for columns in (X, X[:, [0]], X[:, [1]], X[:, [2]])]
    assert ratios[0] < min(ratios[1:]) + 0.01


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_one_pure_step_finds_a_log_linear_mean(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    mean = np.exp(X @ [0.8, 0.6, 0])
    y = rng.poisson(mean) if loss == "poisson" else rng.gamma(5, mean / 5)
    model = ProjectionPursuitRegressor(1, loss=loss, update="pure").fit(X, y)
    assert np.std(np.log(model.predict(X) / mean)) < 0.15


def test_pure_ridgelet_pursuit_conserves_energy():
    X, y, _, _ = base()
    path = stages(RidgeletPursuitRegressor(15, update="pure", order="admissible").fit(X, y), X, y)
    # The norm of a step is its unit-norm atom's coefficient.
    assert np.sum(np.diff(path, axis=0) ** 2) + np.sum((y - path[-1]) ** 2) == pytest.approx(
        np.sum((y - y.mean()) ** 2), rel=1e-10
    )


@pytest.mark.parametrize(("order", "derivative"), [(1, 1), (2, 2), ("admissible", 3)])
def test_atoms_are_derivatives_of_a_gaussian(order, derivative):
    X, y, _, _ = base()
    model = RidgeletPursuitRegressor(1, update="pure", order=order).fit(X, y)
    term = fitted_model(model).terms.each[0]
    t = (X - X.mean(axis=0)) @ term.direction - term.atom[1]
    psi = hermeval(t, np.eye(derivative + 1)[-1]) * np.exp(-t * t / 2) / np.sqrt(factorial(derivative))
    assert_allclose(model.predict(X), y.mean() + psi * (psi @ (y - y.mean())) / (psi @ psi), atol=1e-10)


def test_the_penalty_shrinks_the_coefficient():
    X, y, _, _ = base()
    step = RidgeletPursuitRegressor(1, update="pure", penalty=1).fit(X, y).predict(X) - y.mean()
    assert step @ (y - y.mean()) / (step @ step) == pytest.approx(2)


@pytest.mark.parametrize("update", ["pure", "joint"])
def test_dilations_stay_in_their_set_or_range(update):
    X, y, _, _ = base()
    dyadic = RidgeletPursuitRegressor(8, update=update, dilations=(2, 4, 8, 16)).fit(X, y).dilations_
    assert set(dyadic.round(8)) <= {2, 4, 8, 16}
    bounded = RidgeletPursuitRegressor(8, update=update, dilations=(3, 6)).fit(X, y).dilations_.round(8)
    assert 3 <= bounded.min() <= bounded.max() <= 6


def test_stopping_on_training_and_validation_error():
    X, y, X_val, y_val = base()
    losses = RidgeletPursuitRegressor(update="pure", target_loss=0.1).fit(X, y).history_["train_loss"]
    assert losses[-1] <= 0.1 < losses[-2]
    chosen = RidgeletPursuitRegressor(update="pure", max_terms=8, tau=1e-3)
    errors = [np.mean((stage - y_val) ** 2) for stage in chosen.set_params(n_terms=8).fit(X, y).staged_predict(X_val)]
    wrong = list(chosen.staged_predict(X_val))[2]
    assert_allclose(chosen.fit(X, y, X_val=X_val, y_val=y_val).history_["score"], errors)
    assert chosen.set_params(n_terms="auto").fit(X, y, X_val=X_val, y_val=wrong).n_terms_ == 3


def test_an_additive_function_takes_d_axis_steps():
    X = np.random.default_rng(0).uniform(size=(20_000, 4))
    y = 4 * X[:, 2] + np.sin(6 * X[:, 0]) + 6 * (X[:, 3] - 0.5) ** 2 + np.abs(X[:, 1] - 0.5)
    model = ProjectionPursuitRegressor(4, update="pure", directions="axes", span=0.05).fit(X, y)
    assert_allclose(model.directions_, np.eye(4)[[2, 0, 3, 1]])
    assert model.score(X, y) > 0.999


def test_relaxed_pursuit_meets_the_square_root_bound():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 4))
    members = rng.choice([-1, 1], 30) * expit(X @ rng.normal(0, 2, (4, 30)) + rng.normal(size=30))
    y = members @ rng.dirichlet(np.ones(30))
    history = SigmoidPursuitRegressor(40, update="relaxed").fit(X, y).history_
    # For members within B of the start, the squared error after n steps is at most (B^2 - |f|^2) / n.
    bound = np.mean((members - y.mean()) ** 2, axis=0).max() - y.var()
    assert (history["train_loss"] <= bound / history["n_terms"]).all()
    assert history["train_loss"][-1] < y.var() / 40
    assert history["alpha"].max() > 0


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("update", ["pure", "backfit", "joint"])
@pytest.mark.parametrize(("directions", "most"), [("axes", 1), (2, 2)])
def test_restricted_dictionaries(family, update, directions, most):
    X = np.random.default_rng(0).normal(size=(500, 6))
    model = family(3, update=update, directions=directions).fit(X, np.tanh(X[:, 1] - X[:, 4]))
    assert np.count_nonzero(model.directions_, axis=1).max() == most
    assert model.feature_importances_[[1, 4]].sum() > 0.9


@pytest.mark.parametrize("settings", [{}, {"update": "relaxed"}, {"n_bags": 2}])
def test_sigmoids_are_an_ordinary_network(settings):
    X, y, X_test, _ = base()
    model = SigmoidPursuitRegressor(6, **settings).fit(3 * X + 5, y)
    hidden = expit(10 * X_test @ model.coefs_[0] + model.intercepts_[0])
    assert_allclose((hidden @ model.coefs_[1] + model.intercepts_[1])[:, 0], model.predict(10 * X_test), atol=1e-9)


def test_one_plane_fits_what_one_ridge_cannot():
    X = np.random.default_rng(0).uniform(-1, 1, (3000, 5))
    y = np.sin(2 * (X[:, 0] + X[:, 1])) * np.exp(X[:, 2] - X[:, 3])
    plane = ProjectionPursuitRegressor(1, projection_dim=2).fit(X[:2000], y[:2000])
    assert plane.directions_.shape == (2, 5)
    assert plane.score(X[2000:], y[2000:]) > 0.995
    assert ProjectionPursuitRegressor(1).fit(X, y).score(X, y) < 0.8


def test_a_smaller_tau_searches_harder():
    X, y, _, _ = base(d=8)
    loose, tight = (SigmoidPursuitRegressor(5, update="pure", tau=tau).fit(X, y).score(X, y) for tau in (1.0, 1e-5))
    assert tight > loose


@pytest.mark.parametrize(("update", "target"), [("relaxed", 0.008), ("joint", 0.02)])
def test_a_target_loss_is_met_or_warned_of(update, target):
    X, y, X_val, y_val = base()
    model = ProjectionPursuitRegressor(update=update, target_loss=target).fit(X, y, X_val=X_val, y_val=y_val)
    assert model.history_["train_loss"].min() <= target
    with pytest.warns(ConvergenceWarning, match="max_terms"):
        model.set_params(max_terms=1).fit(X, y)
