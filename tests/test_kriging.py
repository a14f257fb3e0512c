"""Band kriging, the default of the band neighbours."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import log_loss, mean_gamma_deviance, mean_pinball_loss, mean_poisson_deviance

from common import values
from ridgepursuit import (
    BandNeighborsClassifier,
    BandNeighborsRegressor,
    ProjectionPursuitClassifier,
    ProjectionPursuitRegressor,
    load,
    plot,
)


def bumps(n, seed=0, noise=0.1):
    """A slope under bumps that a few ridges cannot follow, with an idle column."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n, 4))
    return X, X[:, 2] + np.sin(7 * X[:, 0] * X[:, 1]) * np.cos(5 * X[:, 0]) + noise * rng.normal(size=n)


def small(**parameters):
    return BandNeighborsRegressor(ProjectionPursuitRegressor(2, n_bags=5, **parameters))


def small_classifier(**parameters):
    return BandNeighborsClassifier(ProjectionPursuitClassifier(2, n_bags=5, **parameters))


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


def coverage(model, X, y):
    low, high = model.predict_interval(X)
    return np.mean((low <= y) & (y <= high))


def differences(function, X, step=1e-7):
    return np.stack([(function(X + move) - function(X - move)) / (2 * step) for move in step * np.eye(X.shape[1])], -1)


@pytest.fixture(scope="module")
def fitted():
    return small().fit(*bumps(2000))


def test_it_fits_what_the_global_model_misses(fitted):
    X, y = bumps(2000, 1)
    assert rmse(fitted.estimator_, X, y) > 0.3
    assert rmse(fitted, X, y) < 0.135


def test_predictions_equal_a_dense_solve():
    X, y = bumps(1500)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model, queries = small().fit(X, y, weights), bumps(40, 1)[0]
    bands, info = model._fitted.neighbors, model._fitted.model.info()
    mean, unit = np.average(y, weights=weights), np.sqrt(np.cov(y, aweights=weights, ddof=0))

    def warped(t, warp):
        beyond = t - t.clip(warp.at[0], warp.at[-1])
        return np.interp(t, warp.at, warp.values) + beyond * np.ptp(warp.values) / np.ptp(warp.at)

    def points(rows):
        projections = (model.encode(rows) - info.center) @ model.bands_.T
        return np.column_stack(
            [*map(warped, projections.T, bands.warps, strict=True), (model.estimator_.predict(rows) - mean) / unit]
        )

    def kriged(kernel, rows, query):
        def distances(a, b):
            return np.linalg.norm((a[:, None] - b) / kernel.widths, 1 if kernel.is_product else 2, axis=2)

        near = np.argsort(distances(query[None], rows)[0])[: kernel.neighbors]
        covariance = np.exp(-(distances(np.vstack([rows[near], query]), rows[near]) ** kernel.power))
        noise = np.diag(kernel.nugget * weights.mean() / weights[near])
        residuals = (y[near] - mean) / unit - kernel.trust * rows[near, -1]
        return kernel.trust * query[-1] + covariance[-1] @ np.linalg.solve(covariance[:-1] + noise, residuals)

    rows = points(X)
    features = [[*(kriged(k, rows, query) - query[-1] for k in bands.kernels), 1] for query in points(queries)]
    errors = np.abs(
        model.estimator_.predict(queries) + unit * (np.array(features) @ bands.stacking) - model.predict(queries)
    )
    # The search rounds its coordinates, so a query may swap its farthest neighbour.
    assert np.quantile(errors, 0.7) < 1e-5
    assert errors.max() < 0.02


@pytest.mark.parametrize("loss", ["squared_error", "gamma"])
def test_the_gradient_is_that_of_the_corrected_prediction(loss):
    X, y = bumps(1000)
    model, queries = small(loss=loss).fit(X, np.exp(y)), 0.9 * bumps(50, 1)[0]
    assert np.abs(model.gradient(queries) - model.estimator_.gradient(queries)).mean() > 0.3
    assert np.quantile(np.abs(model.gradient(queries) - differences(model.predict, queries)), 0.97) < 1e-4


def test_intervals_cover_and_are_narrower_than_the_global_models(fitted):
    X, y = bumps(3000, 1)
    assert 0.87 < coverage(fitted, X, y) < 0.93
    assert (
        np.ptp(fitted.predict_interval(X), axis=0).mean()
        < 0.5 * np.ptp(fitted.estimator_.predict_interval(X), axis=0).mean()
    )


def test_deviations_grow_in_a_hole_and_outside():
    X, y = bumps(3000, noise=0.02)
    is_kept = np.abs(X[:, :2] - 0.4).max(axis=1) > 0.3
    model = small().fit(X[is_kept], y[is_kept])
    at_rows = np.median(model.predict(X[is_kept], return_std=True)[1])
    in_hole, outside = model.predict([[0.4, 0.4, 0, 0], [3, -3, 0, 0]], return_std=True)[1]
    assert min(in_hole, outside) > 3 * at_rows


@pytest.mark.parametrize("model", [BandNeighborsRegressor(), BandNeighborsClassifier()], indirect=True)
@pytest.mark.parametrize(("n", "d"), [(30, 3), (100, 20), (300, 20)])
def test_pure_noise_is_not_chased(model, n, d):
    ratios = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(n + 1000, d)), rng.integers(2, size=n + 1000)
        model.fit(X[:n], y[:n])
        own, before = (np.mean((values(each, X[n:]) - y[n:]) ** 2) for each in (model, model.estimator_))
        ratios.append(np.sqrt(own / before))
    assert np.mean(ratios) < 1.005


def test_a_dropped_correction_keeps_no_rows():
    X = np.random.default_rng(0).normal(size=(500, 3))
    model = BandNeighborsRegressor().fit(X, X[:, 0] + np.random.default_rng(1).normal(size=500))
    assert model.bands_.shape == (0, 3)
    assert model._fitted.neighbors.rows == 0
    assert_array_equal(model.predict(X, return_std=True), model.estimator_.predict(X, return_std=True))
    assert "no correction" in str(model.summary())


def panel(subjects, effects, rng):
    traits = np.random.default_rng(0).normal(size=(len(effects), 4))
    X = np.c_[traits[subjects], rng.normal(size=(len(subjects), 2))]
    return X, X[:, 0] + np.sin(X[:, 4]) + effects[subjects] + 0.3 * rng.normal(size=len(subjects))


@pytest.mark.parametrize("is_told", [True, False])
def test_new_subjects_lose_nothing(is_told):
    rng = np.random.default_rng(1)
    effects, subjects = rng.normal(size=2200), np.repeat(np.arange(200), 10)
    model = BandNeighborsRegressor().fit(*panel(subjects, effects, rng), groups=subjects if is_told else None)
    X, y = panel(np.arange(200, 2200), effects, rng)
    assert rmse(model, X, y) < 1.01 * rmse(model.estimator_, X, y)
    assert coverage(model, X, y) > coverage(model.estimator_, X, y) - 0.03


def test_known_subjects_gain_from_their_own_rows(tmp_path):
    rng = np.random.default_rng(1)
    effects, subjects = rng.normal(size=200), np.repeat(np.arange(200), 10)
    model = BandNeighborsRegressor().fit(*panel(subjects, effects, rng))
    X, y = panel(subjects, effects, rng)
    assert rmse(model, X, y) < 0.5 * rmse(model.estimator_, X, y)
    assert 0.86 < coverage(model, X, y) < 0.94
    model.save(tmp_path / "model")
    assert_array_equal(load(tmp_path / "model").predict(X, return_std=True), model.predict(X, return_std=True))


def test_a_drift_does_not_pass_for_a_pattern_when_times_are_given():
    rng = np.random.default_rng(0)
    X = np.cumsum(rng.normal(size=(3000, 5)), axis=0) / 30
    X[:, 0] = rng.normal(size=3000)
    y = X[:, 0] + np.convolve(rng.normal(size=3019), np.ones(20) / 20**0.5, "valid")
    model = BandNeighborsRegressor().fit(X[:2000], y[:2000], time=np.arange(2000))
    assert rmse(model, X[2000:], y[2000:]) < 1.01 * rmse(model.estimator_, X[2000:], y[2000:])


@pytest.mark.parametrize("jitter", [0, 1e-4])
def test_repeated_rows_do_not_mislead(jitter):
    (X, y), (X_test, y_test) = bumps(800, noise=0.3), bumps(2000, 1, noise=0.3)
    twice = small().fit(np.r_[X, X + jitter * np.random.default_rng(0).normal(size=X.shape)], np.r_[y, y])
    assert rmse(twice, X_test, y_test) < 1.05 * rmse(small().fit(X, y), X_test, y_test)
    assert 0.85 < coverage(twice, X_test, y_test) < 0.95


@pytest.mark.parametrize(
    ("loss", "draw", "score"),
    [
        ("poisson", lambda f, rng: rng.poisson(np.exp(f + 1)), mean_poisson_deviance),
        ("gamma", lambda f, rng: rng.gamma(10, np.exp(f) / 10), mean_gamma_deviance),
        ("huber", lambda f, rng: f + 0.1 * rng.standard_cauchy(len(f)), lambda y, p: np.median(np.abs(y - p))),
        ("quantile", lambda f, rng: f + 0.1 * rng.normal(size=len(f)), lambda y, p: mean_pinball_loss(y, p, alpha=0.8)),
    ],
)
def test_every_loss_gains(loss, draw, score):
    X, f = bumps(6000, noise=0)
    y = draw(f, np.random.default_rng(1))
    model = small(loss=loss, quantile=0.8).fit(X[:3000], y[:3000])
    X, y = X[3000:], y[3000:]
    assert score(y, model.predict(X)) < 0.85 * score(y, model.estimator_.predict(X))
    assert 0.86 < coverage(model, X, y) < 0.96
    if loss == "quantile":
        assert np.mean(y <= model.predict(X)) == pytest.approx(0.8, abs=0.04)
    elif loss != "huber":
        assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.03)


def test_categories_and_missing_cells_are_bands_too():
    X, y = bumps(4000)
    side = np.arange(4000) % 3 == 0
    frame = pd.DataFrame(X, columns=list("abcd")).assign(side=np.where(side, "left", "right"))
    frame.loc[::7, "d"] = np.nan
    y = np.where(side, -y, y)
    model = BandNeighborsRegressor().fit(frame[:3000], y[:3000])
    assert rmse(model, frame[3000:], y[3000:]) < 0.2


def test_a_newly_missing_cell_widens_by_what_the_correction_would_do_with_it(fitted):
    X, y = bumps(1000, 1)
    X[:, 0] = np.nan
    assert coverage(fitted, X, y) > 0.8


def test_two_validation_rows_do_not_set_the_intervals():
    (X, y), (X_val, y_val) = bumps(1000), bumps(2, 2)
    assert coverage(small().fit(X, y, X_val=X_val, y_val=y_val), *bumps(2000, 1)) > 0.85


def test_two_groups_can_judge_a_correction():
    assert rmse(small().fit(*bumps(2000), groups=np.arange(2000) % 2), *bumps(1000, 1)) < 0.3


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.3, 0.7], [0.15, 0.15, 0.7], [0.85, 0.1, 0.05]])
@pytest.mark.parametrize("label", ["groups", "time"])
def test_a_few_uneven_units_give_a_sound_model(shares, label):
    units = np.repeat(np.arange(len(shares)), (400 * np.array(shares)).astype(int))
    (X, y), (X_test, y_test) = bumps(len(units)), bumps(500, 1)
    model = small().fit(X, y, **{label: units})
    assert rmse(model, X_test, y_test) < 1.01 * rmse(model.estimator_, X_test, y_test)


def test_times_keep_a_correction_that_lasts():
    assert rmse(small().fit(*bumps(2000), time=np.arange(2000)), *bumps(1000, 1)) < 0.15


def test_a_few_outliers_do_not_veto_the_correction():
    (X, y), (X_test, y_test) = bumps(2000), bumps(1000, 1)
    y[:20] += 8 * np.random.default_rng(0).choice([-1, 1], 20)
    model = small().fit(X, y)
    assert rmse(model, X_test, y_test) < 0.8 * rmse(model.estimator_, X_test, y_test)


def test_threads_and_row_order_change_nothing(fitted):
    (X, y), order = bumps(2000), np.random.default_rng(0).permutation(2000)
    again = clone(fitted).set_params(n_threads=1).fit(X[order], y[order])
    assert_array_equal(again.predict(X, return_std=True), fitted.predict(X, return_std=True))
    assert_array_equal(order[again.explain(X[5]).neighbors], fitted.explain(X[5]).neighbors)
    assert_allclose(fitted.predict(X[5:6]), fitted.predict(X)[5:6], rtol=1e-12)


def test_a_numeric_epsilon_fixes_the_widths():
    widths = small().set_params(epsilon=2.0).fit(*bumps(800)).epsilon_
    assert set(widths) - {np.inf} == {2.0}


def test_validation_rows_judge_the_correction():
    (X, y), (X_val, y_val) = bumps(2000), bumps(1000, 1)
    assert len(small().fit(X, y, X_val=X_val, y_val=y_val).bands_) > 0
    with_bumps_reversed = 2 * X_val[:, 2] - y_val
    model = small().fit(X, y, X_val=X_val, y_val=with_bumps_reversed)
    assert rmse(model, X_val, with_bumps_reversed) <= rmse(model.estimator_, X_val, with_bumps_reversed)


def test_the_explanation_adds_up_and_names_near_rows(fitted):
    X = bumps(2000)[0]
    parts = fitted.explain(X[7])
    assert parts.baseline + parts.terms.sum() + parts.correction == pytest.approx(parts.prediction)
    assert parts.neighbors[0] == 7
    assert np.abs(X[parts.neighbors, :2] - X[7, :2]).max() < 0.3


def test_the_summary_scores_the_corrected_model_and_names_its_bands(fitted):
    scores, _, bands, *_ = fitted.summary().tables
    said = {name: float(loss.split()[0]) for name, loss, _ in scores.rows}
    assert said["this model"] == pytest.approx(rmse(fitted, *bumps(3000, 1)) ** 2, rel=0.2)
    assert said["without the correction"] > 5 * said["this model"]
    assert {"x0", "x1"} <= {name for *_, name in bands.rows[:4]}
    assert "x3" not in {name for *_, name in bands.rows[:4]}
    assert "correction" not in str(fitted.estimator_.summary())


def test_the_global_model_grows_on_where_kriging_cannot_stand_in():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 24))
    y = np.abs(X[:, :14]).sum(axis=1) + 0.1 * rng.normal(size=6000)
    assert BandNeighborsRegressor().fit(X[:4000], y[:4000]).score(X[4000:], y[4000:]) > 0.99


def labels(n, seed, cuts):
    X, y = bumps(n, seed, noise=0.3)
    return X, np.digitize(y, cuts)


@pytest.mark.parametrize("cuts", [[0], [-0.5, 0, 0.5]])
def test_a_classifier_gains_and_stays_calibrated(cuts):
    model, (X, y) = small_classifier().fit(*labels(3000, 0, cuts)), labels(6000, 1, cuts)
    chances = model.predict_proba(X)
    assert log_loss(y, chances) < 0.85 * log_loss(y, model.estimator_.predict_proba(X))
    happened = y[:, None] == model.classes_
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        within = (low <= chances) & (chances <= low + 0.2)
        assert happened[within].mean() == pytest.approx(chances[within].mean(), abs=0.05)
    slopes = differences(model.predict_proba, 0.9 * X[:40])
    assert np.quantile(np.abs(model.gradient(0.9 * X[:40]) - (slopes[:, 1] if len(cuts) == 1 else slopes)), 0.97) < 1e-4
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X[:64]), chances[:64])
    parts = model.explain(X[0])
    assert_allclose(parts.baseline + parts.terms.sum(axis=0) + parts.correction, model.decision_function(X[:1])[0])
    assert "correction by neighbours" in [label.get_text() for label in plot.explanation(model, X[0]).get_yticklabels()]


@pytest.mark.parametrize("cuts", [[-0.5, 0.5], [-0.5, 0, 0.5]])
def test_a_class_of_weight_zero_is_as_if_absent(cuts):
    X, y = labels(1500, 0, cuts)
    weighted, without = small_classifier().fit(X, y, y != 1), small_classifier().fit(X[y != 1], y[y != 1])
    assert len(without.bands_) > 0
    assert_allclose(weighted.predict_proba(X), np.insert(without.predict_proba(X), 1, 0, axis=1), atol=1e-12)


def test_the_classifier_names_a_wrong_estimator():
    with pytest.raises(ValueError, match="estimator must be a ProjectionPursuitClassifier"):
        BandNeighborsClassifier(ProjectionPursuitRegressor()).fit(*labels(100, 0, [0]))
