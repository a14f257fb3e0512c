import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from common import base
from ridgepursuit import (
    LocalGreedyRegressor,
    ProjectionPursuitRegressor,
    ThinBandWarning,
    smooth,
)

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
    start = ProjectionPursuitRegressor(2)
    tuned, kept = LocalGreedyRegressor(center=CENTER, init=start, epsilon="cv", w="cv"), []
    for seed in range(6):
        X, y, X_test, y_test = base(4000, seed=seed)
        kept.append(not np.allclose(tuned.fit(X, y).predict(X_test), start.fit(X, y).predict(X_test)))
    # About one sample in thirty passes the margin by chance.
    assert sum(kept) <= 1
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
