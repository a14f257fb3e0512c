"""Columns of numbers with missing cells, far codes, far clusters and skew."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from common import ESTIMATORS, REGRESSORS, base, base_for, each, refit, values
from ridgepursuit import ProjectionPursuitRegressor, RidgeletPursuitRegressor, SigmoidPursuitRegressor


def test_missing_cells_carry_signal():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = X[:, 0] + 3 * (X[:, 1] > 1)
    X[X[:, 1] > 1, 1] = np.nan
    model = ProjectionPursuitRegressor().fit(X, y)
    assert model.input_names_ == ["x0", "x1", "x1 (missing)"]
    assert_allclose(model.predict([[0, np.nan]]), 3, atol=1e-6)
    assert not model.outside(X).any()
    assert_array_equal(refit(model, np.ma.masked_equal(np.nan_to_num(X, nan=-99), -99), y, X), model.predict(X))


@each(ESTIMATORS)
@pytest.mark.parametrize(("code", "share"), [(-9999, 0.05), (-99, 0.01), (-1e30, 0.6)])
def test_a_far_code_is_a_missing_cell(model, code, share):
    X, y, _, _ = base_for(model, n=600)
    is_coded = np.random.default_rng(0).uniform(size=X.shape) < [share, share, 0, 0, 0]
    coded, missing = np.where(is_coded, code, X), np.where(is_coded, np.nan, X)
    expected = refit(model, missing, y, missing)
    assert_array_equal(values(model.fit(coded, y), coded), expected)
    assert_array_equal(values(model, missing), expected)


def test_each_code_keeps_its_own_meaning():
    answers = np.random.default_rng(0).choice([1, 2, 3, 4, 5, 98, 99, np.nan], 800)
    y = np.select([answers == 98, answers == 99, np.isnan(answers)], [-3, 9, 0], answers)
    model = ProjectionPursuitRegressor().fit(answers[:, None], y)
    assert sorted(model.input_names_) == ["x0", "x0 (code 98)", "x0 (code 99)", "x0 (missing)"]
    assert_allclose(model.predict(answers[:, None]), y, atol=1e-3)


@pytest.mark.parametrize(
    ("draw", "code"), [(lambda z: np.round(50 + 10 * z), -99), (lambda z: 1000 * np.exp(z), -9999)]
)
def test_a_code_need_not_dwarf_its_column(draw, code):
    z = np.random.default_rng(0).normal(size=2000)
    X = np.where(np.arange(2000) % 20 == 0, code, draw(z))[:, None]
    assert ProjectionPursuitRegressor(1).fit(X, z).input_names_[-1] == "x0 (missing)"


@pytest.mark.parametrize("rows", [3, 20, 30, 40, 50])
def test_a_rare_code_among_many_rows_is_found(rows):
    X, y, _, _ = base(30_000)
    X[:rows, 0] = 999
    assert "x0 (missing)" in ProjectionPursuitRegressor(1).fit(X, y).input_names_


@pytest.mark.parametrize("levels", [[0, 1], [0.1, 1, 10, 100, 1000], [0, 1, 10], [1, 2, 3, 4, 5, 9], [0, 40, 41, 90]])
def test_values_that_are_only_spaced_out_are_no_codes(levels):
    X = np.repeat(levels, 30)[:, None]
    assert ProjectionPursuitRegressor(1).fit(X, np.sqrt(X[:, 0])).input_names_ == ["x0"]


@each(REGRESSORS)
def test_a_far_cluster_that_the_response_follows_is_not_clipped(model):
    rng = np.random.default_rng(0)
    X, is_far = rng.normal(size=(6000, 2)), np.arange(6000) % 130 == 0
    X[is_far, 0] = rng.uniform(60, 100, is_far.sum())
    truth = X[:, 1] + is_far * (X[:, 0] - 80) / 2
    errors = model.fit(X, rng.normal(truth, 0.2)).predict(X) - truth
    assert errors[is_far].std() < 0.6 * truth[is_far].std()


def correlated(n, d, rank, noise):
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(rank, d))
    X = rng.normal(size=(n, rank)) @ mixing + noise * rng.normal(size=(n, d))
    return X, mixing.T @ mixing + noise**2 * np.eye(d)


@pytest.mark.parametrize(("d", "rank", "noise"), [(6, 3, 0.5), (40, 8, 1e-3), (150, 5, 0.3)])
def test_a_newly_missing_cell_is_its_mean_given_the_others(d, rank, noise):
    X, covariance = correlated(5000, d, rank, noise)
    model = ProjectionPursuitRegressor(0).fit(X, X[:, 0])
    rows = np.where(np.arange(d) < 2, np.nan, X[:50])
    expected = X[:50, 2:] @ np.linalg.solve(covariance[2:, 2:], covariance[2:, :2])
    assert_array_equal(model.encode(rows)[:, 2:], X[:50, 2:])
    assert np.std(model.encode(rows)[:, :2] - expected) < 0.25 * np.std(X[:50, :2] - expected)


@each(REGRESSORS)
def test_a_newly_missing_cell_adds_its_variance(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3)) @ [[1, 0.8, 0], [0, 0.6, 0], [0, 0, 1]]
    y = 2 * X[:, 0] + 0.5 * X[:, 2] ** 2 + 0.1 * rng.normal(size=4000)
    model.fit(X[:2000], y[:2000])
    for column, wanted in [(0, 2 * 0.6), (2, np.sqrt(0.5))]:
        rows = np.where(np.arange(3) == column, np.nan, X[2000:])
        mean, deviation = model.predict(rows, return_std=True)
        assert np.std(mean - y[2000:]) == pytest.approx(wanted, rel=0.1)
        assert deviation.mean() == pytest.approx(np.sqrt(np.mean((mean - y[2000:]) ** 2)), rel=0.15)
        assert model.outside(rows).all()
    assert np.isfinite(model.predict(np.full((1, 3), np.nan), return_std=True)).all()


def test_validation_rows_with_newly_missing_cells_are_estimated_too():
    X, _ = correlated(600, 10, 2, 0.01)
    y, gaps = np.sin(X[:, 0]), np.where(np.arange(10) == 0, np.nan, X[300:])
    model = ProjectionPursuitRegressor().fit(X[:300], y[:300], X_val=gaps, y_val=y[300:])
    assert model.history_["score"].min() == pytest.approx(np.mean((model.predict(gaps) - y[300:]) ** 2), abs=2e-3)


def skewed(n=3000):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(n, 3))
    return Z, Z[:, 0] + np.sin(1.5 * Z[:, 1]) + Z[:, 2] + 0.1 * rng.normal(size=n)


@pytest.mark.parametrize(
    ("warp", "name"),
    [
        (lambda z: np.exp(3 * z), r"log\(a\)"),
        (lambda z: -np.exp(2 * z), r"log\(-a\)"),
        (lambda z: 100 + np.exp(2 * z), r"log\(a - 99\.9\d*\)"),
        (lambda z: np.floor(np.exp(4 + 2 * z)), r"log\(a \+ \d\)"),
    ],
)
def test_a_skewed_column_gets_a_named_logarithm(warp, name):
    Z, y = skewed()
    X = pd.DataFrame({"a": warp(Z[:, 0]), "b": warp(Z[:, 1]), "c": Z[:, 2]})
    model = ProjectionPursuitRegressor().fit(X[:1500], y[:1500])
    assert model.score(X[1500:], y[1500:]) > 0.98
    assert pd.Series(model.input_names_).str.fullmatch(name).sum() == 1
    inputs = np.transpose([X.eval(name) for name in model.input_names_])
    # A name gives its shift to three digits.
    assert_allclose(model.encode(X), inputs, atol=5e-3)
    assert_allclose(model.transform(X), model.encode(X) @ model.directions_.T)
    assert np.isfinite(model.predict(-X, return_std=True)).all()


def test_the_gradient_passes_through_a_logarithm():
    Z, y = skewed()
    X = np.c_[np.exp(2 * Z[:, 0]), -np.exp(2 * Z[:, 1]), Z[:, 2]]
    model, rows = ProjectionPursuitRegressor().fit(X, y), X[:20]
    for j, step in enumerate(1e-6 * np.eye(3)):
        slopes = (model.predict(rows * (1 + step)) - model.predict(rows * (1 - step))) / (2e-6 * rows[:, j])
        assert_allclose(model.gradient(rows)[:, j], slopes, rtol=1e-5, atol=1e-8)


def test_the_gradient_is_zero_below_a_logarithms_floor():
    z = np.random.default_rng(0).normal(0, 4, 1000)
    model = ProjectionPursuitRegressor().fit(np.exp(z)[:, None], z)
    assert_array_equal(model.gradient([[0.0], [-1.0]]), 0)


def test_a_skewed_column_that_acts_as_it_is_stays_as_it_is():
    X = np.exp(np.random.default_rng(0).normal(size=(2000, 2)))
    y = np.random.default_rng(1).normal(X @ [1, -2], 0.1)
    assert ProjectionPursuitRegressor().fit(X, y).input_names_ == ["x0", "x1"]


@each([SigmoidPursuitRegressor(2), RidgeletPursuitRegressor(2), ProjectionPursuitRegressor(2, update="relaxed")])
def test_atoms_and_the_papers_updates_are_never_warped(model):
    Z, y = skewed(500)
    assert model.fit(np.exp(2 * Z), y).input_names_ == ["x0", "x1", "x2"]


@each(ESTIMATORS)
def test_outside_marks_rows_beyond_the_data(model):
    X, y, X_test, _ = base_for(model)
    flags = model.fit(X, y).outside(2 * X_test[:40])
    assert not model.outside(X).any()
    assert flags.dtype == bool
    assert flags[((2 * X_test[:40] < X.min(axis=0)) | (2 * X_test[:40] > X.max(axis=0))).any(axis=1)].all()
    assert flags.tolist() == [model.explain(row).outside for row in 2 * X_test[:40]]
    assert not flags.all()


def test_too_many_markers_are_refused_by_cause():
    X = np.where(np.arange(5)[:, None] == 0, np.nan, np.random.default_rng(0).normal(size=(5, 2100)))
    with pytest.raises(ValueError, match="missing cells, give 4200 inputs; the limit is 4096"):
        ProjectionPursuitRegressor().fit(X, np.arange(5))
