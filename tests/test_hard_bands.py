"""Band neighbours with a numeric w."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from common import base
from ridgepursuit import BandNeighborsRegressor, ProjectionPursuitRegressor, ThinBandWarning
from ridgepursuit._native import core


@pytest.mark.parametrize(("n", "n_bands"), [(1, 1), (63, 3), (1000, 7), (777, 40)])
def test_the_band_kernel_equals_brute_force(n, n_bands):
    rng = np.random.default_rng(0)
    rows, queries = (rng.integers(-16, 16, (size, n_bands)) / 8 for size in (n, 70))
    widths, r, w = rng.integers(1, 16, n_bands) / 8, rng.normal(size=n), rng.uniform(size=n)
    missed = (np.abs(queries[:, None] - rows) >= widths).sum(axis=2)[:, None] == np.arange(n_bands + 1)[:, None]
    assert_allclose(core.band_sums(rows, r, w, queries, widths, 2), [missed @ w, missed @ (w * r)], atol=1e-12)


@pytest.fixture(scope="module")
def checkerboard():
    X = np.random.default_rng(0).uniform(-1, 1, (4000, 3))
    y = X[:, 2] + np.prod(np.sign(np.sin(7 * X[:, :2])), axis=1)
    return X, y, BandNeighborsRegressor(ProjectionPursuitRegressor(1, n_bags=2), w=0.01).fit(X[:3000], y[:3000])


def test_band_neighbours_fit_what_the_global_model_misses(checkerboard):
    X, y, model = checkerboard
    assert model.estimator_.score(X[3000:], y[3000:]) < 0.3
    assert model.score(X[3000:], y[3000:]) > 0.45
    assert_array_equal(model.estimator_.predict(X), model.estimator.fit(X[:3000], y[:3000]).predict(X))


def test_the_correction_is_the_documented_formula(checkerboard):
    X, y, model = checkerboard
    fit = model.estimator_.predict(X)
    assert len(set(model.epsilon_)) == 1
    for query in range(3000, 3020):
        weights = model.w_ ** (np.abs((X[:3000] - X[query]) @ model.bands_.T) >= model.epsilon_).sum(axis=1)
        explanation = model.explain(X[query])
        assert explanation.correction == pytest.approx(weights @ (y - fit)[:3000] / (weights.sum() + 1))
        assert explanation.prediction == pytest.approx(fit[query] + explanation.correction)
        assert_allclose(explanation.neighbor_weights, np.sort(weights)[::-1][:10] / weights.sum())
        assert_allclose(explanation.neighbor_weights, weights[explanation.neighbors] / weights.sum())


def test_neighbours_are_the_callers_rows_despite_zero_weights():
    X, y, _, _ = base()
    model = BandNeighborsRegressor(epsilon=0.1, w=0.1).fit(X, y, np.arange(300) % 3 > 0)
    assert [model.explain(X[row]).neighbors[0] for row in (1, 152, 299)] == [1, 152, 299]


def test_empty_bands_leave_the_global_model():
    X, y, X_test, _ = base()
    with pytest.warns(ThinBandWarning, match="about 0 other rows"):
        model = BandNeighborsRegressor(epsilon=1e-9, w=0).fit(X, y)
    assert_allclose(model.predict(X_test), model.estimator_.predict(X_test))


def test_a_few_bags_of_many_rows_tune_their_neighbours():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (241_000, 2))
    y = X[:, 0] + 0.3 * np.sin(4 * X[:, 0]) * np.sin(4 * X[:, 1])
    model = BandNeighborsRegressor(ProjectionPursuitRegressor(1, n_bags=2), w=0.01).fit(X[1000:], y[1000:])
    assert np.std(model.predict(X[:1000]) - y[:1000]) < 0.5 * np.std(model.estimator_.predict(X[:1000]) - y[:1000])
