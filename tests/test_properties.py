"""Seeded properties of every estimator, on small tables of awkward values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier

from common import ESTIMATORS, VARIANTS, each, refit, values
from ridgepursuit import load

pytestmark = pytest.mark.filterwarnings(
    "ignore::ridgepursuit.ThinBandWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)

COLUMNS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.integers(0, 2, n),
    lambda rng, n: rng.integers(0, 4, n),
    lambda rng, n: rng.lognormal(0, 4, n),
    lambda rng, n: rng.standard_cauchy(n),
    lambda rng, n: np.full(n, 3.0),
    lambda rng, n: np.arange(n) == 0,
    lambda rng, n: 1e12 + rng.normal(size=n),
    lambda rng, n: np.where(rng.uniform(size=n) < 0.3, np.nan, rng.normal(size=n)),
]


@st.composite
def tables(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.sampled_from([2, 3, 7, 20, 40, 120]))
    X = np.transpose([COLUMNS[k](rng, n) for k in draw(st.lists(st.integers(0, 8), min_size=2, max_size=5))]).astype(
        float
    )
    y = np.sin(np.nan_to_num(X[:, 0])) + COLUMNS[draw(st.integers(0, 7))](rng, n)
    return X, y, draw(st.sampled_from([None, rng.lognormal(0, 3, n)]))


def response(model, y):
    return np.argsort(np.argsort(y)) * 3 // len(y) if is_classifier(model) else y


@each(ESTIMATORS + VARIANTS)
@given(table=tables())
def test_output_is_finite_and_survives_saving(model, tmp_path, table):
    X, y, weights = table
    queries = np.vstack([X, -1000 * X])
    found = values(model.fit(X, response(model, y), weights), queries)
    assert np.isfinite(found).all()
    assert np.isfinite(model.gradient(queries)).all()
    assert np.isfinite(model.feature_importances_).all()
    assert_allclose(values(model, queries[1:2]), found[1:2], rtol=1e-9, atol=1e-9 * np.abs(found).max())
    model.save(tmp_path / "model")
    assert_array_equal(values(load(tmp_path / "model"), queries), found)


@each(ESTIMATORS + VARIANTS)
@given(table=tables(), exponent=st.integers(-60, 60))
def test_order_units_and_threads_change_nothing(model, table, exponent):
    X, y, weights = table
    y, scale = response(model, y), 2.0 ** (exponent * (-1) ** np.arange(X.shape[1]))
    expected = refit(model.set_params(n_threads=1), X, y, X, sample_weight=weights)
    backwards = None if weights is None else weights[::-1]
    found = refit(model.set_params(n_threads=2), scale * X[::-1], y[::-1], scale * X, sample_weight=backwards)
    assert_allclose(found, expected, rtol=1e-9, atol=1e-9 * np.abs(expected).max())
