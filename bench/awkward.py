"""Seeded problems with awkward rows, for every loss, and the simple models that a fit must not trail."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn import linear_model, metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ridgepursuit import ProjectionPursuitClassifier, ProjectionPursuitRegressor

LOSSES = ["squared_error", "huber", "quantile", "poisson", "gamma", "log_loss"]
KINDS = ["plain", "wide", "repeated", "grouped", "heavy X", "heavy y", "rare events", "uneven weights"]
QUANTILE = 0.8
TEST_ROWS = 4000
GROUP_ROWS = 6


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray | None


def _signal(rng: np.random.Generator, X: np.ndarray) -> np.ndarray:
    """Bounded, of about unit size: nothing, a line, or two curves."""
    u, v = np.clip(X @ rng.normal(size=(X.shape[1], 2)) / np.sqrt(X.shape[1]), -3, 3).T
    return [0 * u, u, np.tanh(2 * u) + 0.4 * v**2, np.sin(2 * u) + 0.5 * v][rng.integers(4)]


def _responses(rng: np.random.Generator, loss: str, kind: str, signal: np.ndarray) -> np.ndarray:
    n, is_rare = len(signal), kind == "rare events"
    noise = rng.standard_t(2.5, n) if kind == "heavy y" else rng.normal(size=n)
    if loss == "log_loss":
        return rng.random(n) < expit(2 * signal - 5 * is_rare)
    mean = np.exp(0.6 * signal + (0.8 * rng.normal(size=n) if kind == "heavy y" else 0))
    if loss == "poisson":
        return rng.poisson(mean * (0.02 if is_rare else 2))
    if loss == "gamma":
        return rng.gamma(0.3 if is_rare else 3, mean) + 1e-12
    if is_rare:
        return (rng.random(n) < 0.04 * mean) * rng.lognormal(size=n) + 0.01 * noise
    return signal + rng.choice([0.2, 0.5, 1.5]) * noise


def problem(seed: int, loss: str, kind: str) -> Problem:
    rng = np.random.default_rng(seed)
    n = int(np.exp(rng.uniform(np.log(10), np.log(150 if kind == "wide" else 5000))))
    d = int(n * rng.uniform(1.1, 3)) if kind == "wide" else int(rng.integers(1, 21))
    X = rng.standard_t(2, (n + TEST_ROWS, d)) if kind == "heavy X" else rng.normal(size=(n + TEST_ROWS, d))
    groups, effects = np.r_[np.arange(n), np.arange(TEST_ROWS) + GROUP_ROWS * n] // GROUP_ROWS, 0.0
    if kind == "grouped":
        X[:, d // 2 :] = rng.normal(size=(groups.max() + 1, d - d // 2))[groups]
        effects = 0.7 * rng.normal(size=groups.max() + 1)[groups]
    y = _responses(rng, loss, kind, _signal(rng, X) + effects)
    if loss in ("log_loss", "poisson"):
        y[:2] = [0, 1]
    train = np.repeat(np.arange(n), rng.integers(1, 5, n))[:5000] if kind == "repeated" else np.arange(n)
    weights = np.exp(rng.choice([1, 2]) * rng.normal(size=n)) if kind == "uneven weights" else None
    # Half of the grouped problems must find their groups by themselves.
    is_told = kind == "grouped" and rng.random() < 0.5
    return Problem(X[train], y[train], X[n:], y[n:], weights, groups[:n] if is_told else None)


def _simple_models(loss: str, data: Problem) -> list[Any]:
    """A constant, and a GLM whose penalty is that of a standard normal prior, or is cross-validated."""
    penalty = 1 / len(data.y)
    median, quantile = DummyRegressor(strategy="median"), DummyRegressor(strategy="quantile", quantile=QUANTILE)
    return {
        "squared_error": [DummyRegressor(), linear_model.RidgeCV(np.logspace(-3, 4, 15))],
        "huber": [median, linear_model.HuberRegressor(alpha=1)],
        "quantile": [quantile, linear_model.QuantileRegressor(quantile=QUANTILE, alpha=penalty, solver="highs-ipm")],
        "poisson": [DummyRegressor(), linear_model.PoissonRegressor(alpha=penalty)],
        "gamma": [DummyRegressor(), linear_model.GammaRegressor(alpha=penalty)],
        "log_loss": [DummyClassifier(), linear_model.LogisticRegression()],
    }[loss]


def _test_loss(model: Any, loss: str, data: Problem) -> float:
    if loss == "log_loss":
        return metrics.log_loss(data.y_test, model.predict_proba(data.X_test), labels=[False, True])
    predictions = model.predict(data.X_test)
    if loss in ("poisson", "gamma"):
        power = 1 if loss == "poisson" else 2
        return metrics.mean_tweedie_deviance(data.y_test, predictions.clip(1e-100, 1e100), power=power)
    if loss == "squared_error":
        return metrics.mean_squared_error(data.y_test, predictions)
    return metrics.mean_pinball_loss(data.y_test, predictions, alpha=QUANTILE if loss == "quantile" else 0.5)


def default_fit(loss: str, data: Problem) -> Any:
    regressor = ProjectionPursuitRegressor(loss=loss, quantile=QUANTILE, n_threads=1)
    model = ProjectionPursuitClassifier(n_threads=1) if loss == "log_loss" else regressor
    return model.fit(data.X, data.y, data.weights, groups=data.groups)


def loss_ratio(seed: int) -> tuple[str, str, float]:
    """The default fit's test loss over the better simple model's. Seeds go through the losses and kinds in turn."""
    loss, kind = LOSSES[seed % len(LOSSES)], KINDS[seed // len(LOSSES) % len(KINDS)]
    data = problem(seed, loss, kind)
    simple_losses = []
    for model in _simple_models(loss, data):
        pipeline = make_pipeline(StandardScaler(), model)
        weights = None if data.weights is None else data.weights / data.weights.mean()
        pipeline.fit(data.X, data.y, **{f"{pipeline.steps[1][0]}__sample_weight": weights})
        simple_losses.append(_test_loss(pipeline, loss, data))
    return loss, kind, _test_loss(default_fit(loss, data), loss, data) / min(simple_losses)
