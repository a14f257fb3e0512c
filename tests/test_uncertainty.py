"""Deviations, intervals and reported figures claim no more than is true."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from common import REGRESSORS, base, each
from ridgepursuit import ProjectionPursuitRegressor, load


def coverage(model, X, y, level=0.9):
    low, high = model.predict_interval(X, level)
    return np.mean((low <= y) & (y <= high), axis=0)


@each([*REGRESSORS, ProjectionPursuitRegressor(2), ProjectionPursuitRegressor(update="backfit")])
def test_intervals_cover_new_rows(model, tmp_path):
    X, y, X_test, y_test = base(n=1000)
    model.fit(X, y).save(tmp_path / "model")
    assert 0.85 < coverage(model, X_test, y_test) < 0.97
    assert_array_equal(load(tmp_path / "model").predict_interval(X_test), model.predict_interval(X_test))


@pytest.mark.parametrize("loss", ["squared_error", "huber", "quantile", "poisson", "gamma"])
@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_intervals_follow_skewed_noise_under_every_loss(loss, level):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10_000, 3))
    y = np.exp(np.sin(X[:, 0])) * rng.gamma(1.5, size=len(X))
    model = ProjectionPursuitRegressor(loss=loss, quantile=0.8).fit(X[:5000], y[:5000])
    low, high = model.predict_interval(X[5000:], level)
    tail = (1 - level) / 2
    assert_allclose([np.mean(y[5000:] < low), np.mean(y[5000:] > high)], tail, atol=0.1 * np.sqrt(tail))


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_intervals_stay_within_the_domain(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2))
    y = rng.poisson(np.exp(X[:, 0] - 1)) if loss == "poisson" else rng.gamma(0.7, np.exp(X[:, 0]))
    low, high = ProjectionPursuitRegressor(loss=loss).fit(X, y).predict_interval(np.r_[X, 100 * X], 0.999)
    assert (low > 0).all() if loss == "gamma" else low.min() == 0
    assert (low < high).all()


def test_an_interval_of_rare_counts_holds_zero():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    model = ProjectionPursuitRegressor(loss="poisson").fit(X, rng.poisson(np.exp(X[:, 0] - 2)))
    assert not model.predict_interval(X)[0][model.predict(X) < 1].any()


@pytest.mark.parametrize(
    ("rows", "columns", "settings"),
    [
        (60, 200, {"n_terms": 1}),
        (60, 200, {"n_terms": 1, "update": "pure"}),
        (400, 4, {"n_terms": 30, "update": "relaxed"}),
    ],
)
def test_a_given_size_that_uses_up_its_rows_still_has_honest_intervals(rows, columns, settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows + 1000, columns))
    y = X.sum(axis=1) / np.sqrt(columns) + 0.5 * rng.normal(size=len(X))
    model = ProjectionPursuitRegressor(**settings).fit(X[:rows], y[:rows])
    assert 0.75 < coverage(model, X[rows:], y[rows:]) < 0.99


def test_intervals_of_several_responses():
    X, y, X_test, y_test = base(n=1000)
    model = ProjectionPursuitRegressor().fit(X, np.c_[y, -1000 * y])
    assert_allclose(coverage(model, X_test, np.c_[y_test, -1000 * y_test]), 0.9, atol=0.05)


@pytest.mark.parametrize("level", [0, 1, 90, np.nan, "most"])
def test_a_bad_coverage_is_named(level):
    X, y, _, _ = base()
    with pytest.raises(ValueError, match="coverage"):
        ProjectionPursuitRegressor(1).fit(X, y).predict_interval(X, level)


@pytest.mark.parametrize("seed", range(5))
def test_a_fit_through_every_run_keeps_its_held_out_error(seed):
    X = np.random.default_rng(seed).random((1050, 5))
    y = (X @ [1, 0.8, -0.6, 0.4, 0.2] > 1) + 0.3 * X[:, 1] ** 2
    model = ProjectionPursuitRegressor().fit(X[:50], y[:50])
    assert np.mean(model.predict(X[50:], return_std=True)[1] ** 2) > 0.9 * model.history_["score"][-1]
    assert coverage(model, X[50:], y[50:]) > 0.7


@each([*REGRESSORS, ProjectionPursuitRegressor(0)])
def test_the_deviation_grows_beyond_the_data(model):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, (500, 1))
    deviations = model.fit(x, 2 * x[:, 0] + rng.normal(size=500)).predict([[5], [20], [200], [1e300]], True)[1]
    assert (np.diff(deviations) > 0).all()
    assert deviations[2] > 3 * deviations[0]
    assert np.isfinite(deviations).all()


@pytest.mark.parametrize(("noise", "n_terms"), [(0, "auto"), (0.1, "auto"), (0.1, 1)])
def test_a_straight_curve_stays_straight_inside_the_box(noise, n_terms):
    rng = np.random.default_rng(0)
    X = rng.random((500, 50))
    model = ProjectionPursuitRegressor(n_terms).fit(X, X.sum(axis=1) + noise * rng.normal(size=500))
    assert_allclose(model.predict(np.outer([0.1, 0.9], np.ones(50))), [5, 45], atol=1e-6 + 10 * noise)


@pytest.mark.parametrize("n_terms", [1, "auto"])
def test_losses_of_several_responses_are_in_their_units(n_terms):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 3))
    Y = np.c_[rng.normal(size=500), 1000 * X[:, 0] + 10 * rng.normal(size=500)]
    model = ProjectionPursuitRegressor(n_terms).fit(X, Y)
    assert model.history_["train_loss"][-1] == pytest.approx(np.mean((model.predict(X) - Y) ** 2))
    assert model.history_["score"][-1] == pytest.approx(model.history_["train_loss"][-1], rel=0.5)


@pytest.mark.parametrize("others", [1, 20])
def test_a_rare_flag_has_its_importance(others):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(30_000, others)), np.arange(30_000) < 15]
    model = ProjectionPursuitRegressor().fit(X, X[:, 0] + 100 * X[:, -1] + 0.1 * rng.normal(size=30_000))
    assert model.feature_importances_[-1] == pytest.approx(5 / 6, abs=0.06)
