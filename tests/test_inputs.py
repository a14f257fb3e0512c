"""Awkward but ordinary inputs, with default settings."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.linear_model import RidgeCV

from common import ESTIMATORS, REGRESSORS, VARIANTS, base, base_for, each, refit, values
from ridgepursuit import (
    BandNeighborsRegressor,
    LocalGreedyRegressor,
    ProjectionPursuitRegressor,
)


def base_score(model):
    X, y, X_test, y_test = base_for(model)
    return clone(model).fit(X, y).score(X_test, y_test)


def slack(model):
    """How far a score may fall below the base problem's and still be as good."""
    return 0.04 if is_classifier(model) or isinstance(model, LocalGreedyRegressor) else 0.015


@each(ESTIMATORS)
def test_base(model):
    assert base_score(model) > (0.9 if slack(model) > 0.02 else 0.95)


@each(ESTIMATORS + VARIANTS)
def test_row_order_and_threads_change_nothing(model):
    X, y, X_test, _ = base_for(model, n=2500)
    order = np.random.default_rng(0).permutation(len(y))
    expected = refit(model.set_params(n_threads=1), X.round(1), y.round(1) if y.dtype == float else y, X_test)
    assert_array_equal(
        refit(model.set_params(n_threads=2), X.round(1)[order], (y.round(1) if y.dtype == float else y)[order], X_test),
        expected,
    )


def test_threads_change_nothing_on_many_rows():
    X, y, X_test, _ = base(60_000)
    assert_array_equal(*(refit(ProjectionPursuitRegressor(n_threads=k), X, y, X_test) for k in (1, 2)))


COLUMN_CHANGES = {
    "scaled": lambda X: X * [1e-6, 1e-3, 1, 1e3, 1e6],
    "extreme": lambda X: X * [1e-200, 1e200, 1, 1, 1],
    "offset": lambda X: X + 1e9,
    "timestamp": lambda X: np.c_[X, 1.7e18 + 1e15 * np.sin(1e3 * X[:, 0])],
    "constant": lambda X: np.c_[np.full(len(X), 0.1), X],
    "duplicated": lambda X: np.c_[X, X[:, :2]],
    "collinear": lambda X: np.c_[X, X[:, 0] - 2 * X[:, 1]],
}


@each(ESTIMATORS)
@pytest.mark.parametrize("change", COLUMN_CHANGES.values(), ids=COLUMN_CHANGES)
def test_awkward_columns(model, change):
    X, y, X_test, y_test = base_for(model)
    assert model.fit(change(X), y).score(change(X_test), y_test) > base_score(model) - slack(model)
    assert_allclose(np.linalg.norm(model.directions_, axis=1), 1)


@each(REGRESSORS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_units_of_y(model, scale, offset):
    X, y, X_test, y_test = base()
    assert model.fit(X, scale * y + offset).score(X_test, scale * y_test + offset) > base_score(model) - slack(model)


@each(ESTIMATORS)
@pytest.mark.parametrize("value", [999, 1e6])
@pytest.mark.parametrize("seed", range(5))
def test_one_wild_cell(model, value, seed):
    X, y, X_test, y_test = base_for(model, seed=seed)
    X[7, seed] = value
    assert model.fit(X, y).score(X_test, y_test) > (0.85 if slack(model) > 0.02 else 0.9)


@each(REGRESSORS)
@pytest.mark.parametrize("value", [100, 1e9])
def test_huber_ignores_one_wild_response(model, value):
    X, y, X_test, y_test = base()
    y[7] = value
    is_wrapper = isinstance(model, BandNeighborsRegressor)
    robust = clone(model).set_params(
        **{"estimator": ProjectionPursuitRegressor(loss="huber", n_bags=5)} if is_wrapper else {"loss": "huber"}
    )
    assert robust.fit(X, y).score(X_test, y_test) > base_score(model) - slack(model)


@each(REGRESSORS)
@pytest.mark.parametrize(
    "levels", [*(np.indices([2] * d).reshape(d, -1).T for d in (1, 2, 3)), np.arange(2015, 2021)[:, None]], ids=np.size
)
def test_tied_inputs_give_group_means(model, levels):
    rng = np.random.default_rng(0)
    y = rng.normal(rng.normal(size=(len(levels), 1)), 0.3, (len(levels), 200))
    X = np.repeat(levels, 200, axis=0)
    predictions = model.fit(X, y.ravel()).predict(X).reshape(y.shape)
    assert np.ptp(predictions, axis=1).max() < 1e-12
    assert_allclose(predictions[:, 0], y.mean(axis=1), atol=0.06)
    assert np.abs(model.predict((levels[1:] + levels[:-1]) / 2)).max() < 4 * np.abs(y).max()


@each(REGRESSORS)
def test_pure_noise(model):
    scores = []
    for seed in range(12):
        X, y = (np.random.default_rng([seed, k]).normal(size=shape) for k, shape in enumerate([(2300, 20), 2300]))
        scores.append(model.fit(X[:300], y[:300]).score(X[300:], y[300:]))
    assert np.median(scores) > -0.02
    assert min(scores) > -0.1


@each(REGRESSORS)
@pytest.mark.parametrize("factors", [3, 100])
def test_more_columns_than_rows(model, factors):
    gaps = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1030, factors)) @ rng.normal(size=(factors, 100)) / np.sqrt(factors) + 0.3 * rng.normal(
            size=(1030, 100)
        )
        y = X @ rng.normal(size=100) / 10 + 0.3 * rng.normal(size=1030)
        ours, ridge = (m.fit(X[:30], y[:30]).score(X[30:], y[30:]) for m in (model, RidgeCV(np.logspace(-2, 4, 13))))
        gaps.append(ours - ridge)
    assert np.mean(gaps) > -0.1


@each(REGRESSORS)
def test_rare_dummies_do_not_lead(model):
    X, y, X_test, y_test = base()
    dummies = np.eye(300)[:, :20] + np.eye(300)[:, 20:40] * (np.arange(20) % 2)
    model.fit(np.c_[X, dummies], y + np.random.default_rng(0).normal(0, 0.3, 300))
    assert model.feature_importances_[5:].sum() < 0.1
    assert model.score(np.c_[X_test, np.zeros((1000, 20))], y_test) > 0.75


@each(REGRESSORS + VARIANTS)
@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.filterwarnings("ignore::ridgepursuit.ThinBandWarning")
def test_a_handful_of_rows(model, n):
    X, y, X_test, _ = base(n)
    assert np.isfinite(model.fit(X, y).predict(X_test, return_std=True)).all()


@each(REGRESSORS + VARIANTS)
def test_constant_response_or_inputs(model):
    X, y, X_test, _ = base()
    assert_array_equal(model.fit(X, np.full(300, 0.1)).predict(X_test), 0.1)
    assert model.n_terms_ == 0
    assert_allclose(model.fit(0 * X, y).predict(X_test), y.mean(), atol=0.05)


@each([ProjectionPursuitRegressor(), ProjectionPursuitRegressor(5)])
@pytest.mark.parametrize("draw", ["normal", "lognormal"])
@pytest.mark.parametrize("n", [12, 300, 20_000])
def test_an_exact_line(model, draw, n):
    X = getattr(np.random.default_rng(0), draw)(size=(n, 3))
    y = X @ [1, -2, 3] + 4
    assert_allclose(model.fit(X, y).predict(X), y, atol=1e-9 * np.abs(y).max())
    assert model.history_["n_terms"].max() == 1


@each(REGRESSORS)
@pytest.mark.parametrize(
    "target", [lambda X: X[:, 0] * X[:, 1], lambda X: X.sum(axis=1) ** 2 / 50], ids=["product", "square"]
)
def test_no_linear_signal_in_fifty_columns(model, target):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 50))
    assert model.fit(X[:1000], rng.normal(target(X[:1000]), 0.1)).score(X[1000:], target(X[1000:])) > (
        0.6 if slack(model) > 0.02 else 0.9
    )


@each(ESTIMATORS)
def test_zero_weight_is_deletion_and_weights_are_relative(model):
    X, y, X_test, _ = base_for(model)
    weights = np.random.default_rng(0).integers(0, 4, 300)
    expected = refit(model, X[weights > 0], y[weights > 0], X_test, sample_weight=weights[weights > 0])
    X[weights == 0] = np.inf
    y = np.where(weights > 0, y, np.nan)
    for factor in (1, 1e-9, 7e5):
        assert_allclose(refit(model, X, y, X_test, sample_weight=factor * weights), expected, atol=1e-6)


def spoiled(values, index, value):
    values = np.array(values, dtype=float)
    values[index] = value
    return values


BAD_DATA = [
    (lambda X, y: (X, y, spoiled(np.ones(300), 3, -1)), "sample_weight.*negative"),
    (lambda X, y: (X, y, spoiled(np.ones(300), 3, np.nan)), "sample_weight.*NaN"),
    (lambda X, y: (X, y, np.zeros(300)), "sample_weight.*zero"),
    (lambda X, y: (X, y, np.ones(299)), "sample_weight.*299"),
    (lambda X, y: (spoiled(X, (5, 2), np.inf), y), "X contains infinity in column 'x2'"),
    (lambda X, y: (X, spoiled(y, 5, np.nan)), "y contains NaN"),
    (lambda X, y: (X[:0], y[:0]), "0 sample"),
    (lambda X, y: (X, y[1:]), "X and y differ in length"),
    (lambda X, y: (X, y, None, X), "X_val and y_val"),
    (lambda X, y: (X, y, None, X, y[1:]), "X_val and y_val differ in length"),
    (lambda X, y: (np.broadcast_to(np.float32(1), (300, 10**6)), y), "1000000 columns; the limit is 4096"),
]


@each(ESTIMATORS)
@pytest.mark.parametrize(("spoil", "message"), BAD_DATA, ids=[message for _, message in BAD_DATA])
def test_bad_data_is_named(model, spoil, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*spoil(*base_for(model)[:2]))


@each(ESTIMATORS)
def test_any_array_layout(model, tmp_path):
    X, y, _, _ = base_for(model)
    X = np.round(8 * X)
    expected = refit(model, X, y, X)
    np.save(tmp_path / "X.npy", X)
    packed = np.zeros(300, dtype=[("flag", "i1"), ("x", "f8", 5)])
    packed["x"] = X
    layouts = [X.astype("f4"), X.astype(int), X.astype(">f8"), np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]]
    for same in [*layouts, X[::-1].copy()[::-1], packed["x"], np.load(tmp_path / "X.npy", mmap_mode="r"), X.tolist()]:
        assert_array_equal(refit(model, same, y.tolist(), same), expected)
        assert_array_equal(same, X)


@each(REGRESSORS + VARIANTS)
def test_far_queries_are_bounded(model):
    X, y, X_test, _ = base()
    model.fit(X, y)
    for distance in (100, 1e6, 1e300):
        mean, deviation = model.predict(distance * X_test, return_std=True)
        assert np.abs(mean).max() < 10 * np.abs(y).max()
        assert np.isfinite(deviation).all()
        assert model.explain(distance * X_test[0]).outside


@each(ESTIMATORS + VARIANTS)
def test_batches_equal_single_rows(model):
    X, y, X_test, _ = base_for(model)
    batch, order = values(model.fit(X, y), X_test), np.random.default_rng(0).permutation(1000)
    assert_allclose(values(model, X_test[order]), batch[order], atol=1e-12)
    assert_allclose([values(model, row[None])[0] for row in X_test[:20]], batch[:20], atol=1e-12)


@each(ESTIMATORS)
def test_refitting_starts_afresh(model):
    X, y, X_test, _ = base_for(model)
    before = values(model.fit(X, y), X_test)
    after = values(model.set_params(random_state=5).fit(X, y), X_test)
    assert_array_equal(after, refit(model, X, y, X_test))
    assert not np.array_equal(before, after)
