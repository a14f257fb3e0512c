import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ridgepursuit import leave_one_out_error, smooth


def local_line(x, y, w, k, at, without=None):
    distance = np.abs(x - at)
    near = distance <= np.partition(distance, k - 1)[k - 1]
    if without is not None:
        near[without] = False
    x, y, w = x[near] - at, y[near], w[near]
    x_mean, y_mean = np.average(x, weights=w), np.average(y, weights=w)
    if np.ptp(x) == 0:
        return y_mean
    return y_mean - x_mean * np.sum(w * (x - x_mean) * (y - y_mean)) / np.sum(w * (x - x_mean) ** 2)


SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 3, n),
    "tied": lambda rng, n: rng.integers(0, 50, n) / 1.0,
    "binary": lambda rng, n: rng.integers(0, 2, n) / 1.0,
    "grid": lambda rng, n: rng.permutation(n) / 1.0,
    "offset": lambda rng, n: 1e9 + rng.normal(size=n),
    "far point": lambda rng, n: np.r_[-1e12, rng.normal(size=n - 1)],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "span"), [(40, 0.1), (500, 0.05), (500, 1), (100_000, 0.05), (100_000, 0.0002)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_equals_brute_force(shape, n, span, is_weighted):
    rng = np.random.default_rng(0)
    x, y = SHAPES[shape](rng, n), rng.normal(size=n)
    w = rng.uniform(0.1, 2, n) if is_weighted else np.ones(n)
    rows = np.r_[x.argmin(), x.argmax(), rng.permutation(n)[:40]]
    expected = [local_line(x, y, w, round(span * n), x[i]) for i in rows]
    assert_allclose(smooth(x, y, span, w if is_weighted else None)[rows], expected, atol=1e-8)


def test_a_million_rows_equal_brute_force_on_any_thread_count():
    rng = np.random.default_rng(0)
    for shape in ("normal", "skewed", "tied"):
        x, y = SHAPES[shape](rng, 10**6), rng.normal(size=10**6)
        found = smooth(x, y, n_threads=2)
        assert_allclose(found[:5], [local_line(x, y, np.ones(10**6), 50_000, at) for at in x[:5]], atol=1e-10)
        assert_array_equal(found, smooth(x, y, n_threads=1))


@pytest.mark.parametrize("shape", ["normal", "tied"])
def test_new_points_equal_brute_force(shape):
    rng = np.random.default_rng(1)
    x, y, points = SHAPES[shape](rng, 300), rng.normal(size=300), rng.uniform(-10, 60, 100)
    assert_allclose(
        smooth(x, y, 0.1, x_new=points), [local_line(x, y, np.ones(300), 30, at) for at in points], atol=1e-8
    )
    assert smooth(x, y, x_new=[]).shape == (0,)


@pytest.mark.parametrize(("span", "window"), [(0.07, 7), (0.29, 29)])
def test_window_size(span, window):
    impulse = np.eye(100)[50]
    assert np.count_nonzero(np.abs(smooth(np.arange(100), impulse, span)) > 1e-12) == window


def test_leave_one_out_error_equals_refitting():
    rng = np.random.default_rng(2)
    x, y, w = rng.uniform(size=200), rng.normal(size=200), rng.uniform(0.5, 2, 200)
    errors = [y[i] - local_line(x, y, w, 20, x[i], without=i) for i in range(200)]
    assert leave_one_out_error(x, y, 0.1, w) == pytest.approx(np.average(np.square(errors), weights=w))


def test_cv_takes_the_best_span():
    rng = np.random.default_rng(3)
    x = rng.uniform(size=2000)
    y = np.sin(30 * x) + rng.normal(0, 0.3, 2000)
    best = min(0.5 ** np.arange(9), key=lambda span: leave_one_out_error(x, y, span))
    assert 0.005 < best < 0.2
    assert_array_equal(smooth(x, y, "cv"), smooth(x, y, best))


def test_zero_weight_is_deletion():
    rng = np.random.default_rng(4)
    x, y, kept = rng.normal(size=200), rng.normal(size=200), rng.uniform(size=200) < 0.7
    assert_allclose(smooth(x, np.where(kept, y, np.nan), 0.1, kept), smooth(x[kept], y[kept], 0.1, x_new=x))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter(scale):
    x, y = np.random.default_rng(5).normal(size=(2, 100))
    assert_allclose(smooth(scale * x, y, 0.2), smooth(x, y, 0.2), atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "x is empty"),
        (([1, 2], [1]), "differ in length"),
        (([1, np.nan], [1, 2]), "x contains NaN"),
        (([1, 2], [1, np.inf]), "y contains infinity"),
        (([1, 2], [1, 2], 0), "span"),
        (([1, 2], [1, 2], "auto"), "span"),
        (([1, 2], [1, 2], 0.5, [1, -1]), "sample_weight"),
        (([1, 2], [1, 2], 0.5, None, [np.nan]), "x_new"),
        (([[1, 2]], [1, 2]), "one-dimensional"),
        ((["a", "b"], [1, 2]), "x must hold numbers"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        smooth(*arguments)
