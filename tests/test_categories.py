"""Levels: few and many, unseen and retyped."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier

from common import ESTIMATORS, REGRESSORS, VARIANTS, each, refit, run_python, values
from ridgepursuit import (
    LocalGreedyRegressor,
    ProjectionPursuitClassifier,
    ProjectionPursuitRegressor,
    UnseenLevelWarning,
)


def shops(levels, rows, seed=0, curve=np.sin):
    """A frame, its true mean, and each level's effect."""
    rng = np.random.default_rng(seed)
    shop, x, effects = rng.permutation(np.arange(rows) % levels), rng.normal(size=rows), rng.normal(size=levels)
    return pd.DataFrame({"x": x, "shop": [f"s{k}" for k in shop]}), curve(x) + effects[shop], effects


def noisy(truth, deviation=0.3):
    return np.random.default_rng(1).normal(truth, deviation)


@each(ESTIMATORS + VARIANTS)
@pytest.mark.parametrize("levels", [12, 400])
def test_every_level_keeps_its_effect(model, levels):
    X, truth, _ = shops(levels, 8000)
    y = noisy(truth) > 0 if is_classifier(model) else noisy(truth)
    assert model.fit(X[:6000], y[:6000]).score(X[6000:], y[6000:]) > 0.85
    assert not model.outside(X[:6000]).any()


@pytest.mark.parametrize(
    ("loss", "draw"),
    [
        ("huber", lambda rng, eta: rng.standard_t(2, len(eta)) * 0.3 + eta),
        ("quantile", lambda rng, eta: rng.laplace(eta, 0.3)),
        ("poisson", lambda rng, eta: rng.poisson(np.exp(eta))),
        ("gamma", lambda rng, eta: rng.gamma(4, np.exp(eta) / 4)),
    ],
)
def test_many_levels_under_other_losses(loss, draw):
    X, truth, _ = shops(200, 8000)
    model = ProjectionPursuitRegressor(loss=loss).fit(X, draw(np.random.default_rng(0), truth))
    assert np.std(model.intercept_ + model.predict_terms(X).sum(axis=1) - truth) < 0.25


def test_many_levels_serve_several_classes():
    rng = np.random.default_rng(0)
    shop = rng.integers(0, 150, 4000)
    y = np.where(rng.uniform(size=4000) < 0.9, shop % 4, rng.integers(0, 4, 4000))
    X = pd.DataFrame({"shop": pd.Categorical(shop)})
    assert ProjectionPursuitClassifier().fit(X[:3000], y[:3000]).score(X[3000:], shop[3000:] % 4) > 0.99


def test_small_effects_are_found_beside_a_large_curve():
    X, truth, _ = shops(300, 4000, curve=lambda x: 10 * np.cos(2 * x))
    model = ProjectionPursuitRegressor().fit(X[:3000], noisy(truth, 0.1)[:3000])
    assert np.median(np.abs(model.predict(X[3000:]) - truth[3000:])) < 0.12


def test_levels_that_go_with_a_number_do_not_take_its_effect():
    X, _, effects = shops(200, 4000)
    shop = X["shop"].str[1:].astype(int)
    X["x"] += 2 * np.random.default_rng(2).normal(size=200)[shop]
    model = ProjectionPursuitRegressor().fit(X, noisy(X["x"] + effects[shop]))
    assert model.gradient(X)[:, 0].mean() == pytest.approx(1, abs=0.03)


@pytest.mark.filterwarnings("ignore::ridgepursuit.UnseenLevelWarning")
@pytest.mark.parametrize("levels", [30, 300, 1000])
def test_levels_without_effect_cost_nothing_and_claim_nothing(levels):
    X, _, _ = shops(levels, 3000)
    y = noisy(X["x"], 1)
    model = ProjectionPursuitRegressor().fit(X[:1500], y[:1500])
    mean, deviation = model.predict(X[1500:], return_std=True)
    assert np.std(mean - X["x"][1500:]) < 0.13
    assert deviation.mean() == pytest.approx(1, abs=0.06)


@each(ESTIMATORS)
@pytest.mark.parametrize("levels", [5, 100])
def test_row_order_threads_and_unused_categories_change_nothing(model, levels):
    X, truth, _ = shops(levels, 3000)
    y, order = noisy(truth) > 0, np.random.default_rng(0).permutation(3000)
    declared = X.astype({"shop": pd.CategoricalDtype(["never", *X["shop"].unique()])})
    assert_array_equal(
        refit(model.set_params(n_threads=1), X, y, X),
        refit(model.set_params(n_threads=2), declared.iloc[order], y[order], X),
    )


@each(REGRESSORS)
@pytest.mark.parametrize("levels", [2, 6, 200])
def test_an_unseen_level_is_the_average_one_and_says_so(model, levels):
    X, truth, effects = shops(levels, 4000, curve=lambda x: x)
    new = pd.DataFrame({"x": 0.0, "shop": ["s0", "new", "newer"]})
    with pytest.warns(UnseenLevelWarning, match="'shop' has a level that training did not in 2 of 3 rows"):
        mean, deviation = model.fit(X, noisy(truth, 0.1)).predict(new, return_std=True)
    assert_allclose(mean, [effects[0], effects.mean(), effects.mean()], atol=0.15)
    assert deviation[0] < 0.25
    assert deviation[1] == pytest.approx(np.hypot(effects.std(), 0.1), rel=0.15)
    with pytest.warns(UnseenLevelWarning):
        assert model.outside(new).tolist() == [False, True, True]
    with pytest.warns(UnseenLevelWarning):
        assert model.explain(new[1:2]).outside_columns == ["shop"]


@pytest.mark.filterwarnings("error")
def test_a_missing_level_is_its_own_or_else_the_mean_row():
    frame = pd.DataFrame({"level": ["a"] * 300 + ["b"] * 100})
    y, asked = (frame["level"] == "b") * 4.0, pd.DataFrame({"level": ["a", "b", None]})
    model = ProjectionPursuitRegressor().fit(frame, y)
    assert_allclose(model.predict(asked), [0, 4, 1], atol=0.02)
    assert model.outside(asked).tolist() == [False, False, True]
    frame.loc[:49, "level"], y[:50] = None, -7
    assert_allclose(model.fit(frame, y).predict(asked), [0, 4, -7], atol=0.02)
    assert not model.outside(asked).any()


DAYS = [datetime.date(2024, 1, day) for day in (1, 2, 3)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fitted", "given"),
    [
        (["01", "02", "10"], [1, 2, 10]),
        (["01", "02", "10"], [1.0, 2.0, 10.0]),
        ([1, 2, 10], ["01", " 2", "10.0"]),
        (["0.10", "0.25", "1.50"], np.float32([0.1, 0.25, 1.5])),
        (["FALSE", "TRUE", "maybe"], [False, True, "maybe"]),
        ([2**60, 2**60 + 1, 5], [str(2**60), str(2**60 + 1), "5"]),
        ([str(day) for day in DAYS], pd.to_datetime(DAYS)),
    ],
)
def test_a_retyped_label_is_still_its_level(fitted, given):
    model = ProjectionPursuitRegressor().fit(pd.DataFrame({"k": pd.Categorical(fitted * 30)}), [0, 5, 1] * 30)
    assert_allclose(model.predict(pd.DataFrame({"k": given})), [0, 5, 1], atol=1e-3)


def test_a_label_that_could_be_two_levels_is_unseen():
    model = ProjectionPursuitRegressor().fit(pd.DataFrame({"k": ["01", "001", "2"] * 30}), [0, 5, 1] * 30)
    with pytest.warns(UnseenLevelWarning, match="in 1 of 2 rows"):
        assert model.outside(pd.DataFrame({"k": [1, 2]})).tolist() == [True, False]


@pytest.mark.parametrize("update", ["joint", "backfit"])
@pytest.mark.parametrize("directions", ["axes", 2])
def test_directions_count_columns_so_a_factor_enters_whole(update, directions):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(0, 8, (3, 2000)), rng.normal(size=2000)
    X = pd.DataFrame({name: pd.Categorical(own) for name, own in zip("abc", codes, strict=True)}).assign(x=x)
    y = noisy(np.sin(3 * codes[0]) + np.cos(2 * codes[1]) + np.tanh(x), 0.1)
    model = ProjectionPursuitRegressor(3, directions=directions, update=update).fit(X, y)
    owners = np.array([name[0] for name in model.input_names_])
    for direction in model.directions_:
        used = set(owners[direction != 0])
        assert len(used) <= (1 if directions == "axes" else 2)
        assert all(direction[owners == column].all() for column in used)
    assert model.score(X, y) > 0.98


def test_validation_rows_and_a_local_start_may_have_unseen_levels():
    X, truth, _ = shops(60, 3000)
    y, seen = noisy(truth), X["shop"] != "s0"
    for model in (ProjectionPursuitRegressor(), LocalGreedyRegressor(init=ProjectionPursuitRegressor())):
        with pytest.warns(UnseenLevelWarning):
            fitted = clone(model).fit(X[seen][:2000], y[seen][:2000], X_val=X[2000:], y_val=y[2000:])
        assert np.std(values(fitted, X[seen]) - truth[seen]) < 0.12


@each([ProjectionPursuitRegressor(3), ProjectionPursuitRegressor(update="pure"), ProjectionPursuitRegressor()])
@pytest.mark.parametrize("levels", [200, 197])
def test_levels_of_one_row_each_are_not_memorised(model, levels):
    X, _, _ = shops(levels, 200)
    X = X.astype({"shop": "category"})
    assert np.std(model.fit(X, noisy(X["x"], 1)).predict(X) - X["x"]) < 0.3


@pytest.mark.filterwarnings("ignore::ridgepursuit.UnseenLevelWarning")
@pytest.mark.parametrize("unknown", [None, "new"])
def test_validation_rows_are_scored_as_they_are_predicted(unknown):
    X = pd.DataFrame({"x": np.linspace(0, 1, 500), "k": list("aaaaaaaabc") * 50})
    y, rows = noisy(X["x"] + 10 * (X["k"] == "a")), X.assign(k=unknown)
    model = ProjectionPursuitRegressor(1).fit(X, y, X_val=rows, y_val=y)
    assert model.history_["score"][0] == pytest.approx(np.mean((model.predict(rows) - y) ** 2), rel=0.02)


def test_memory_does_not_grow_with_the_levels():
    code = """
        import resource, numpy as np, pandas as pd, ridgepursuit as rp
        rng = np.random.default_rng(0)
        X = pd.DataFrame({f"c{k}": pd.Categorical(rng.integers(0, k, 200_000)) for k in [*range(20, 28), 500, 9000]})
        y = rng.normal(X["c20"].cat.codes % 3 + X["c9000"].cat.codes % 2)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        score = rp.ProjectionPursuitRegressor(1).fit(X, y).score(X, y)
        print(score, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)
    """
    score, megabytes = map(float, run_python(code).split())
    assert score > 0.45
    # The 188 levels of the small categories alone would take 300 MB as columns.
    assert megabytes < 120


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_level_has_its_share_of_the_importance(seed):
    """Importances are measured on some of the rows, which hold a rare level too often or never."""
    rng = np.random.default_rng(seed)
    codes = np.minimum(rng.permutation(4000) // 4, 10)
    X = pd.DataFrame(rng.normal(size=(4000, 80))).add_prefix("x").assign(kind=pd.Categorical(codes))
    effects = np.where(codes == 0, 12.0, 0.0)
    y = X["x0"] + effects + 0.05 * rng.normal(size=len(X))
    model = ProjectionPursuitRegressor(1).fit(X, y)
    assert model.feature_importances_[-1] == pytest.approx(effects.var() / y.var(), rel=0.3)
