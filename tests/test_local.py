import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from common import base
from ridgepursuit import (
    BandNeighborsRegressor,
    LocalGreedyRegressor,
    ProjectionPursuitRegressor,
    ThinBandWarning,
    smooth,
)
from ridgepursuit._native import core

CENTER = np.array([0.3, -0.2, 0.1, 0, 0.4])


def bands(model, X):
    t = (X - model.center) @ model.directions_.T
    return (np.abs(t) < model.epsilon_ * t.std(axis=0)).T


@pytest.mark.parametrize("ridge", ["smoother", "sigmoid"])
@pytest.mark.parametrize("update", ["relaxed", "pure"])
@pytest.mark.parametrize("w", [0, 0.05, 0.25])
def test_every_step_obeys_the_ratio_and_lemma_2(ridge, update, w):
    X, y, _, _ = base(800)
    model = LocalGreedyRegressor(10, center=CENTER, w=w, ridge=ridge, update=update).fit(X, y)
    errors = (y - np.array([np.full(len(y), y.mean()), *model.staged_predict(X)])) ** 2
    weights = np.where(bands(model, X), 1, w)
    ratio = np.sum(weights * errors[1:], axis=1) / np.sum(weights * errors[:-1], axis=1)
    assert_allclose(model.history_["ratio"], ratio)
    assert_array_equal(model.history_["band_rows"], bands(model, X).sum(axis=1))
    assert (ratio <= 1 + 1e-12).all()
    assert ratio.min() < 0.8
    # (M + R) / (M + 1) with M = (1 - w) / w
    assert (errors[1:].sum(axis=1) / errors[:-1].sum(axis=1) <= 1 - w + w * ratio + 1e-12).all()


@pytest.mark.parametrize("span", [0.05, "cv"])
def test_w_1_is_global_pure_pursuit(span):
    X, y, X_test, _ = base(1000)
    local = LocalGreedyRegressor(2, center=CENTER, w=1, update="pure", span=span).fit(X, y)
    assert_allclose(
        local.predict(X_test),
        ProjectionPursuitRegressor(2, update="pure", span=span).fit(X, y).predict(X_test),
        atol=1e-8,
    )


def test_alpha_and_beta_equal_a_grid_search():
    X, y, _, _ = base(1000, seed=3)
    y = y + np.sin(2 * X[:, 0]) * X[:, 1]
    model = LocalGreedyRegressor(8, center=CENTER, span=0.1).fit(X, y)
    grid, compared = np.linspace(0, 1, 501), []
    for k, fitted in enumerate(list(model.staged_predict(X))[:-1], start=1):
        t, inside = model.transform(X)[:, k], bands(model, X)[k]
        targets = [y - y.mean() - (1 - alpha) * (fitted - y.mean()) for alpha in grid]
        errors = np.array([(target - smooth(t, target, 0.1)) ** 2 for target in targets])
        for key, rows in [("alpha", inside), ("beta", ~inside)]:
            compared.append([model.history_[key][k], grid[errors[:, rows].sum(axis=1).argmin()]])
    found, searched = np.transpose(compared)
    assert np.count_nonzero(searched) >= 3
    assert_allclose(found, searched, atol=2e-3)


@pytest.mark.parametrize("ridge", ["smoother", "sigmoid"])
def test_the_local_expansion_holds_in_the_bands_only(ridge):
    X, y, X_test, _ = base(800)
    model = LocalGreedyRegressor(8, center=CENTER, ridge=ridge).fit(X, y)
    queries = np.vstack([CENTER + 0.1 * X_test, X_test])
    inside = model.in_bands(queries)
    gap = np.abs(model.local_expansion().predict(queries) - model.predict(queries))
    assert inside.sum() > 500
    assert gap[inside].max() < 1e-12
    assert gap[~inside].max() > 1e-3


def test_a_small_ridge_in_the_band_comes_first():
    X = np.random.default_rng(0).uniform(-np.sqrt(3), np.sqrt(3), (20_000, 3))
    near = np.sin(4 * np.pi * X[:, 0]) * (np.abs(X[:, 0]) < 0.25)
    far = np.sin(2 * np.pi * X[:, 1]) * (np.abs(X[:, 1] - 1) < 0.5)
    y = near + 0.85 * far
    assert near.std() < 0.85 * (0.85 * far.std())
    settings = {"n_terms": 1, "directions": "axes", "span": 0.01}
    assert_array_equal(LocalGreedyRegressor(center=np.zeros(3), **settings).fit(X, y).directions_, [[1, 0, 0]])
    assert_array_equal(ProjectionPursuitRegressor(update="pure", **settings).fit(X, y).directions_, [[0, 1, 0]])


@pytest.mark.parametrize("ridge", ["smoother", "sigmoid"])
def test_every_stage_has_its_own_neighbourhood_and_expansion(ridge):
    X, y, X_test, _ = base(1000)
    model = LocalGreedyRegressor(4, center=CENTER, epsilon=1, ridge=ridge).fit(X, y)
    sizes = [model.in_bands(X_test, 0).sum()]
    for k, stage in enumerate(model.staged_predict(X_test), 1):
        inside, expansion = model.in_bands(X_test, k), model.local_expansion(k)
        assert expansion.n_terms_ == k
        assert_allclose(expansion.predict(X_test[inside]), stage[inside], atol=1e-10)
        sizes.append(inside.sum())
    assert len(X_test) == sizes[0] > sizes[1] >= sizes[2] >= sizes[4] == model.in_bands(X_test).sum() > 0
    for k in (-1, 5, 1.5):
        with pytest.raises(ValueError, match="k must"):
            model.local_expansion(k)


@pytest.mark.parametrize("seed", range(10))
def test_a_side_that_a_sigmoid_barely_touches_gets_no_huge_amplitude(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1060, 20))
    y = (X[:, 0] > 0) + 0.3 * rng.normal(size=1060)
    model = LocalGreedyRegressor(6, w=1, ridge="sigmoid", epsilon=2).fit(X[:60], y[:60])
    assert np.abs(model.predict(X[60:])).max() < 10 * np.abs(y).max()


def test_init_keeps_only_steps_that_help():
    X, y, X_test, y_test = base(4000)
    start = ProjectionPursuitRegressor(2)
    tuned = LocalGreedyRegressor(center=CENTER, init=start, epsilon="cv", w="cv")
    assert_allclose(tuned.fit(X, y).predict(X_test), start.fit(X, y).predict(X_test))
    assert start.set_params(n_terms=1).fit(X, y).score(X_test, y_test) < 0.7
    assert tuned.fit(X, y).score(X_test, y_test) > 0.9
    assert tuned.w_ in (1, 0.25, 0.05)


@pytest.mark.parametrize("ridge", ["smoother", "sigmoid"])
@pytest.mark.parametrize(
    "settings", [{"epsilon": 1e-9}, {"epsilon": 1e-9, "w": 0}, {"center": np.full(5, 1e6)}], ids=str
)
def test_an_empty_band_warns_with_its_count(ridge, settings):
    X, y, X_test, y_test = base()
    with pytest.warns(ThinBandWarning, match="only 0 training rows, so 6 steps"):
        model = LocalGreedyRegressor(6, ridge=ridge, **settings).fit(X, y)
    assert np.isfinite(model.history_["ratio"]).all()
    assert model.score(X_test, y_test) > 0.5


@pytest.mark.parametrize(
    "parameters",
    [
        {"update": "joint"},
        {"w": 2},
        {"epsilon": 0},
        {"center": [1, 2]},
        {"center": [np.inf] * 5},
        {"ridge": "x"},
        {"init": 3},
    ],
    ids=str,
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        LocalGreedyRegressor(**parameters).fit(*base()[:2])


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
    return X, y, BandNeighborsRegressor(ProjectionPursuitRegressor(1, n_bags=2)).fit(X[:3000], y[:3000])


def test_band_neighbours_fit_what_the_global_model_misses(checkerboard):
    X, y, model = checkerboard
    assert model.estimator_.score(X[3000:], y[3000:]) < 0.6
    assert model.score(X[3000:], y[3000:]) > 0.75
    assert_array_equal(model.estimator_.predict(X), model.estimator.fit(X[:3000], y[:3000]).predict(X))


def test_the_correction_is_the_documented_formula(checkerboard):
    X, y, model = checkerboard
    fit = model.estimator_.predict(X)
    for query in range(3000, 3020):
        weights = model.w_ ** (np.abs((X[:3000] - X[query]) @ model.bands_.T) >= model.epsilon_).sum(axis=1)
        pulls = model.gain_ * (y - fit)[:3000] + model.pull_ * (fit[:3000] - fit[query])
        explanation = model.explain(X[query])
        assert explanation.correction == pytest.approx(weights @ pulls / (weights.sum() + model.shrinkage_))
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
    model = BandNeighborsRegressor(ProjectionPursuitRegressor(1, n_bags=2), epsilon=0.1).fit(X[1000:], y[1000:])
    assert np.std(model.predict(X[:1000]) - y[:1000]) < 0.5 * np.std(model.estimator_.predict(X[:1000]) - y[:1000])
