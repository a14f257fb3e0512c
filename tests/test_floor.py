"""No automatically sized fit is worse than a penalised linear model, and its totals and range are sound."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import GammaRegressor, LogisticRegression, PoissonRegressor, RidgeCV
from sklearn.metrics import log_loss

from common import each
from ridgepursuit import (
    LocalGreedyRegressor,
    ProjectionPursuitClassifier,
    ProjectionPursuitRegressor,
    RidgeletPursuitRegressor,
    SigmoidPursuitRegressor,
)

KINDS = [
    ProjectionPursuitRegressor(),
    ProjectionPursuitRegressor(update="pure"),
    ProjectionPursuitRegressor(update="backfit", directions=3),
    ProjectionPursuitRegressor(directions="axes"),
    ProjectionPursuitRegressor(projection_dim=2),
    SigmoidPursuitRegressor(update="relaxed"),
    RidgeletPursuitRegressor(),
    LocalGreedyRegressor(),
]


def linear_problem(loss, rows=150, columns=20, seed=0):
    """X and y, then new rows and their true mean."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + 2000, columns))
    link = X @ rng.normal(size=columns) / np.sqrt(columns)
    mean = np.exp(0.5 * link + 1) if loss in ("poisson", "gamma") else link
    draws = {"poisson": lambda: rng.poisson(mean), "gamma": lambda: rng.gamma(5, mean / 5)}
    y = draws.get(loss, lambda: mean + 0.7 * rng.normal(size=len(X)))()
    return X[:rows], y[:rows], X[rows:], mean[rows:]


@each(KINDS)
@pytest.mark.parametrize("loss", ["squared_error", "huber", "quantile", "poisson", "gamma"])
def test_a_weak_line_is_fitted_as_well_as_by_a_glm(model, loss):
    X, y, X_test, mean = linear_problem(loss)
    glm = {"poisson": PoissonRegressor(alpha=0.1), "gamma": GammaRegressor(alpha=0.05)}.get(loss, RidgeCV())
    ours, theirs = (np.std(fit.fit(X, y).predict(X_test) - mean) for fit in (model.set_params(loss=loss), glm))
    assert ours < 1.4 * theirs


@pytest.mark.parametrize(("directions", "max_terms"), [("axes", 50), (3, 50), ("axes", 12), ("any", 1)])
def test_the_line_keeps_to_the_users_limits(directions, max_terms):
    X, y, _, _ = linear_problem("squared_error", rows=80)
    model = ProjectionPursuitRegressor(directions=directions, max_terms=max_terms).fit(X, y)
    assert model.history_["kind"][-1] == "line"
    assert model.n_terms_ <= max_terms
    assert np.count_nonzero(model.directions_, axis=1).max() == {"axes": 1, "any": 20}.get(directions, directions)
    assert_allclose(np.ptp(model.gradient(X), axis=0), 0, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("seed", range(3))
def test_few_rows_of_nearly_separable_classes(classes, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3000, 10))
    y, n = (X @ rng.normal(size=(10, classes))).argmax(axis=1), 40 * classes
    ours, theirs = (
        log_loss(y[n:], model.fit(X[:n], y[:n]).predict_proba(X[n:]))
        for model in (ProjectionPursuitClassifier(), LogisticRegression())
    )
    assert ours < 1.1 * theirs


@pytest.mark.parametrize(("rows", "columns", "unevenness"), [(10, 40, 0), (120, 10, 3)])
def test_noise_is_not_fitted(rows, columns, unevenness):
    for rng in map(np.random.default_rng, range(100, 120)):
        X, y, weights = (
            rng.normal(size=(600, columns)),
            rng.normal(size=600),
            np.exp(unevenness * rng.normal(size=rows)),
        )
        errors = ProjectionPursuitRegressor().fit(X[:rows], y[:rows], weights).predict(X[rows:]) - y[rows:]
        assert np.mean(errors**2) < 2 * np.mean((np.average(y[:rows], weights=weights) - y[rows:]) ** 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_large_claims_grow_no_spike(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 6))
    rate = np.exp(-2.5 + 0.5 * X[:, 0])
    model = ProjectionPursuitRegressor().fit(X[:4000], (rng.poisson(rate) * rng.lognormal(0, 1.2, 6000))[:4000])
    assert model.predict(X[4000:]).max() < 3 * np.exp(0.72) * rate.max()


@pytest.mark.parametrize("seed", range(3))
def test_a_gain_that_a_few_large_responses_carry_still_counts(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (200, 2))
    X[:4, 1] = [-3, 3, -3, 3]
    y = X[:, 1] ** 4 + 0.1 * rng.normal(size=200)
    assert ProjectionPursuitRegressor().fit(X, y).score(X, y) > 0.95


@each([*KINDS, ProjectionPursuitRegressor(2, n_bags=3), SigmoidPursuitRegressor(3, update="pure")])
def test_poisson_totals_balance(model):
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(400, 3)), rng.uniform(0.1, 3, 400)
    counts = rng.poisson(exposure * np.exp(np.sin(2 * X[:, 0]) - 1))
    model.set_params(loss="poisson").fit(X, counts / exposure, exposure)
    assert model.predict(X) @ exposure == pytest.approx(counts.sum(), rel=1e-6)


@pytest.mark.parametrize(("classes", "settings"), [(2, {}), (2, {"update": "pure"}), (5, {}), (5, {"n_bags": 2})])
def test_class_totals_balance(classes, settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    y = (np.sin(X @ rng.normal(size=(4, classes))) + 0.3 * rng.gumbel(size=(600, classes))).argmax(axis=1)
    model = ProjectionPursuitClassifier(**settings).fit(X, y)
    assert_allclose(model.predict_proba(X).sum(axis=0), np.bincount(y), rtol=1e-6)


def test_three_events_are_three_events():
    X, y = np.random.default_rng(0).normal(size=(300, 3)), 1.0 * (np.arange(300) < 3)
    for seed in range(5):
        assert ProjectionPursuitRegressor(loss="poisson", random_state=seed).fit(X, y).predict(
            X
        ).sum() == pytest.approx(3)


def test_a_log_link_stays_near_the_range_of_y():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (500, 20))
    y = rng.gamma(100, np.exp(X.sum(axis=1)) / 100)
    model, corners = ProjectionPursuitRegressor(loss="gamma").fit(X, y), np.outer([0, 1], np.ones(20))
    assert_allclose(model.predict(corners), [y.min() / 4, 4 * y.max()])
    assert not model.gradient(corners).any()


@pytest.mark.parametrize("seed", range(6))
def test_a_refit_with_wild_inputs_keeps_what_was_reached(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(1, (1600, 2))
    y = np.digitize(np.tanh(2 * X[:, 0]) + 0.5 * np.minimum(X[:, 1] ** 2, 9) + 0.1 * rng.normal(size=1600), [0.3, 1.5])
    assert ProjectionPursuitClassifier().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.85


@pytest.mark.parametrize("target", [0.25, 0.246, 0.243])
def test_a_target_is_met_on_all_rows_or_a_warning_says_so(target):
    rng = np.random.default_rng(4)
    X = rng.normal(size=(20_000, 10))
    y = np.tanh(X[:, 0] + X[:, 1]) + 0.5 * rng.normal(size=20_000)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model = ProjectionPursuitRegressor(target_loss=target, max_terms=4).fit(X, y)
    assert (np.mean((model.predict(X) - y) ** 2) > target) == bool(caught)
