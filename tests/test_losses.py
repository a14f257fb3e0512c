"""One battery for every loss; classification; several responses; uncertainty."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from common import REGRESSORS, base, each
from ridgepursuit import (
    BandNeighborsRegressor,
    LocalGreedyRegressor,
    ProjectionPursuitClassifier,
    ProjectionPursuitRegressor,
    SigmoidPursuitRegressor,
)

# For each loss, responses whose minimiser is `target`.
DRAWS = {
    "squared_error": lambda rng, target: rng.normal(target, 0.5),
    "huber": lambda rng, target: target + 0.3 * rng.standard_t(1.2, len(target)),
    "quantile": lambda rng, target: target + 0.5 * (rng.normal(size=len(target)) - 0.8416),
    "poisson": lambda rng, target: rng.poisson(target),
    "gamma": lambda rng, target: rng.gamma(8, target / 8),
}
FITS = [
    ProjectionPursuitRegressor(),
    ProjectionPursuitRegressor(update="relaxed"),
    ProjectionPursuitRegressor(update="backfit"),
    SigmoidPursuitRegressor(),
    LocalGreedyRegressor(),
]


def problem(loss):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (4000, 3))
    target = np.exp(1.5 + np.tanh(2 * (X[:, 0] + X[:, 1])))
    return X, DRAWS[loss](rng, target), target


@pytest.mark.parametrize("loss", DRAWS)
@each(FITS)
def test_recovers_the_minimiser_in_any_units(model, loss):
    X, y, target = problem(loss)
    predictions = model.set_params(loss=loss, quantile=0.8).fit(X, y).predict(X)
    assert np.sqrt(np.mean((predictions - target) ** 2)) < 0.12 * target.std()
    assert_allclose(model.fit(X, 1024.0 * y).predict(X) / 1024, predictions, rtol=0.02)


@pytest.mark.parametrize("loss", DRAWS)
def test_gradients_terms_and_neighbours_follow_the_link(loss):
    X, y, target = problem(loss)
    wrapper = BandNeighborsRegressor(ProjectionPursuitRegressor(loss=loss, quantile=0.8)).fit(X, y)
    assert np.sqrt(np.mean((wrapper.predict(X) - target) ** 2)) < 0.12 * target.std()
    model, step = wrapper.estimator_, np.array([1e-6, 0, 0])
    assert_allclose(model.gradient(X)[:, 0], (model.predict(X + step) - model.predict(X - step)) / 2e-6, atol=1e-4)
    link = model.intercept_ + model.predict_terms(X).sum(axis=1)
    assert_allclose(np.exp(link) if loss in ("poisson", "gamma") else link, model.predict(X))


@pytest.mark.parametrize("level", [0.1, 0.5, 0.9])
def test_quantiles_cover(level):
    X, y, X_test, y_test = base(3000)
    noise = np.random.default_rng(1).exponential(size=4000) * np.exp(0.3 * np.r_[X[:, 0], X_test[:, 0]])
    model = ProjectionPursuitRegressor(loss="quantile", quantile=level).fit(X, y + noise[:3000])
    assert np.mean(y_test + noise[3000:] <= model.predict(X_test)) == pytest.approx(level, abs=0.04)


@pytest.mark.parametrize(("loss", "value"), [("poisson", -1), ("gamma", 0)])
def test_responses_outside_the_domain_are_refused(loss, value):
    with pytest.raises(ValueError, match="y must be"):
        ProjectionPursuitRegressor(loss=loss).fit([[0], [1], [2]], [1, 2, value])


def classes(count, n=4000):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4))
    p = softmax(np.c_[np.zeros(n), 3 * np.sin(X[:, 0] + X[:, 1]), X[:, 2] ** 2 - 1][:, :count], axis=1)
    return X, (rng.uniform(size=(n, 1)) > p.cumsum(axis=1)).sum(axis=1), p


@pytest.mark.parametrize(("count", "update"), [(2, "joint"), (2, "relaxed"), (3, "joint")])
def test_probabilities_are_recovered(count, update):
    X, y, p = classes(count)
    model = ProjectionPursuitClassifier(update=update).fit(X, y)
    assert np.abs(model.predict_proba(X) - p).mean() < 0.035
    scores = model.decision_function(X)
    assert_allclose(
        softmax(np.c_[0 * scores, scores] if count == 2 else scores, axis=1), model.predict_proba(X), atol=1e-12
    )
    assert_allclose((model.intercept_ + model.predict_terms(X) @ model.loadings_).squeeze(), scores, atol=1e-10)
    step = np.array([1e-7, 0, 0, 0])
    slopes = (model.predict_proba(X + step) - model.predict_proba(X - step)) / 2e-7
    assert_allclose(model.gradient(X)[..., 0], slopes[:, 1] if count == 2 else slopes, atol=1e-5)


@pytest.mark.parametrize(
    "labels", [["no", "yes"], [False, True], [-3, 7], [1.0, 2.0], pd.Categorical(["a", "b"])], ids=str
)
def test_any_label_type(labels):
    X, y, _ = classes(2, 300)
    expected = np.asarray(labels)[ProjectionPursuitClassifier().fit(X, y).predict(X)]
    assert_array_equal(ProjectionPursuitClassifier().fit(X, pd.Series(labels).iloc[y]).predict(X), expected)


def test_class_weights_move_the_odds():
    X, y = np.zeros((100, 1)), np.arange(100) < 20
    for weight, share in [(None, 0.2), ("balanced", 0.5), ({True: 8}, 2 / 3)]:
        assert ProjectionPursuitClassifier(class_weight=weight).fit(X, y).predict_proba(X)[0, 1] == pytest.approx(
            share, abs=1e-3
        )


@pytest.mark.parametrize(
    ("y", "message"), [([1, 1, 1], "one class"), (["a", None, "b"], "missing"), ([0.5, 1.2, 3], "continuous")]
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        ProjectionPursuitClassifier().fit([[0], [1], [2]], y)


def test_responses_share_directions():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 5))
    Y = np.c_[np.tanh(X[:, 0] + X[:, 1]), np.cos(X[:, 2] - X[:, 3])] @ [[1, -2000, 0], [1, 0, 0.01]]
    model = ProjectionPursuitRegressor().fit(X, Y + rng.normal(0, 0.1, Y.shape) * Y.std(axis=0))
    assert model.n_terms_ == 2
    assert model.score(X, Y) > 0.999
    assert_allclose(model.intercept_ + model.predict_terms(X) @ model.loadings_, model.predict(X), atol=1e-8)
    assert model.gradient(X).shape == (1000, 3, 5)
    assert_allclose(model.predict(X, return_std=True)[1].mean(axis=0), 0.1 * Y.std(axis=0), rtol=0.15)
    with pytest.raises(ValueError, match="update='joint'"):
        ProjectionPursuitRegressor(update="pure").fit(X, Y)


@each(REGRESSORS)
def test_intervals_cover(model):
    X, y, X_test, y_test = base(1500)
    noise = np.random.default_rng(1).normal(0, 0.3, 2500)
    mean, deviation = model.fit(X, y + noise[:1500]).predict(X_test, return_std=True)
    assert 0.86 <= np.mean(np.abs(y_test + noise[1500:] - mean) < 1.645 * deviation) <= 0.94


def test_the_deviation_follows_the_noise():
    X, y, target = problem("gamma")
    for loss in ("gamma", "squared_error"):
        deviation = ProjectionPursuitRegressor(loss=loss).fit(X, y).predict(X, return_std=True)[1]
        assert np.median(np.abs(deviation / (target / np.sqrt(8)) - 1)) < 0.1


def test_standard_errors_match_the_spread_over_refits():
    X = np.random.default_rng(0).uniform(-1, 1, (500, 3))
    truth = np.sin(2 * X @ [0.8, 0.5, 0.33])
    fits = [ProjectionPursuitRegressor(1).fit(X, np.random.default_rng(seed).normal(truth, 0.3)) for seed in range(60)]
    spread = np.std([fit.directions_ for fit in fits], axis=0)
    assert_allclose(np.mean([fit.directions_se_ for fit in fits], axis=0), spread, rtol=0.35)
    curves = [fit.curve(0, 11) for fit in fits]
    spread = np.std(
        [np.interp(curves[0].projection, *(lambda c: (c.projection, c.value))(fit.curve(0))) for fit in fits], axis=0
    )
    assert_allclose(np.mean([curve.standard_error for curve in curves], axis=0)[1:-1], spread[1:-1], rtol=0.5)


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "gamma"])
def test_surplus_sigmoids_do_no_harm(loss):
    for seed in range(8):
        X, y, _, _ = base(300, 3, seed)
        losses = SigmoidPursuitRegressor(5, loss=loss).fit(X > 0, np.exp(y / 2)).history_["train_loss"]
        assert losses[-1] < 1.05 * losses[0]


def test_quantiles_cover_with_few_rows_or_uneven_weights():
    model, covered = ProjectionPursuitRegressor(loss="quantile", quantile=0.9), []
    for seed in range(8):
        X, y, X_test, y_test = base(seed=seed)
        covered.append(np.mean(y_test <= model.fit(X, y).predict(X_test)))
    assert 0.85 < np.mean(covered) < 0.95
    X, y, X_test, y_test = base(2000)
    is_junk = np.arange(2000) < 1200
    model.fit(X, y + is_junk * np.random.default_rng(0).normal(0, 3, 2000), np.where(is_junk, 1e-9, 1))
    assert 0.82 < np.mean(y_test <= model.predict(X_test)) < 0.96


def test_class_weights_apply_to_validation_rows():
    X, y, X_val, y_val = base(400)
    labels, held = np.digitize(y, [0, 1]), np.digitize(y_val, [0, 1])
    model = ProjectionPursuitClassifier(class_weight={0: 1, 1: 1, 2: 0}).fit(X, labels, X_val=X_val, y_val=held)
    assert model.score(X_val[held < 2], held[held < 2]) > 0.9
