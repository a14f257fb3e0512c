"""Estimators and data that many tests share."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from ridgepursuit import (
    BandNeighborsClassifier,
    BandNeighborsRegressor,
    LocalGreedyRegressor,
    ProjectionPursuitClassifier,
    ProjectionPursuitRegressor,
    RidgeletPursuitRegressor,
    SigmoidPursuitRegressor,
)

REGRESSORS = [
    ProjectionPursuitRegressor(),
    SigmoidPursuitRegressor(),
    RidgeletPursuitRegressor(),
    LocalGreedyRegressor(),
    BandNeighborsRegressor(),
]
ESTIMATORS = [*REGRESSORS, ProjectionPursuitClassifier(), BandNeighborsClassifier()]
# With the estimators, these cover every kind of model.
VARIANTS = [
    ProjectionPursuitRegressor(4, update="pure", span=0.05),
    ProjectionPursuitRegressor(4, update="relaxed", n_bags=2),
    ProjectionPursuitRegressor(3, update="backfit", directions=2),
    ProjectionPursuitRegressor(2, projection_dim=2),
    SigmoidPursuitRegressor(6, update="relaxed"),
    RidgeletPursuitRegressor(6, update="pure", order=2, dilations=[2, 4, 8]),
    LocalGreedyRegressor(6, ridge="sigmoid"),
    LocalGreedyRegressor(init=ProjectionPursuitRegressor(1), w="cv"),
    BandNeighborsRegressor(ProjectionPursuitRegressor(1, n_bags=2), w=0.25),
]


def each(estimators):
    """Runs a test with a fresh `model` for each estimator."""
    return pytest.mark.parametrize("model", estimators, ids=lambda e: " ".join(repr(e).split()), indirect=True)


def base(n=300, d=5, seed=0):
    """Two ridges with a little noise: training X and y, then test X and y."""
    rng = np.random.default_rng(seed)
    a, b = np.linalg.qr(rng.standard_normal((d, 2)))[0].T
    X = rng.standard_normal((n + 1000, d))
    y = np.tanh(2 * X @ a) + 0.5 * (X @ b) ** 2 + 0.1 * rng.standard_normal(len(X))
    return X[:n], y[:n], X[n:], y[n:]


def base_for(model, **size):
    """The same, with labels for a classifier."""
    X, y, X_test, y_test = base(**size)
    return (X, y > 0.5, X_test, y_test > 0.5) if is_classifier(model) else (X, y, X_test, y_test)


def values(model, X):
    return model.predict_proba(X)[:, -1] if is_classifier(model) else model.predict(X)


def refit(model, X, y, X_test, **fit):
    return values(clone(model).fit(X, y, **fit), X_test)


def run_python(code, **options):
    """Runs code in a new interpreter, and returns what it prints."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
