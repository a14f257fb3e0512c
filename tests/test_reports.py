import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import is_classifier

from common import ESTIMATORS, REGRESSORS, VARIANTS, base, base_for, each
from ridgepursuit import ProjectionPursuitClassifier, ProjectionPursuitRegressor, SigmoidPursuitRegressor, plot

NAMES = ["<script>alert(1)</script>", r"$\bad{ & $", "_under", "größe", 'a"b']


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@each(ESTIMATORS + VARIANTS)
def test_users_text_stays_text(model):
    X, y, _, _ = base_for(model)
    frame = pd.DataFrame(X, columns=NAMES)
    summary = model.fit(frame, y).summary()
    assert all(name in str(summary) for name in NAMES)
    assert "<script>" not in summary._repr_html_()
    assert "&lt;script&gt;" in summary._repr_html_()
    axes = [
        plot.curves(model, frame, y, terms=[0])[0],
        plot.loadings(model),
        plot.error_path(model),
        plot.explanation(model, frame[:1]),
    ]
    for ax in [*axes, plot.importances(model)]:
        ax.figure.draw_without_rendering()
    assert r"\$\bad{ & \$" in [label.get_text() for label in ax.get_yticklabels()]


def test_the_summary_scores_are_honest():
    X, y, X_test, y_test = base(3000)
    model = ProjectionPursuitRegressor().fit(X, y)
    scores = {name: float(share.split()[0]) for name, _, share in model.summary().tables[0].rows}
    linear = np.c_[X_test, np.ones(1000)] @ np.linalg.lstsq(np.c_[X, np.ones(3000)], y, rcond=None)[0]
    assert scores["this model"] == pytest.approx(model.score(X_test, y_test), abs=0.01)
    assert scores["linear model"] == pytest.approx(1 - np.var(y_test - linear) / y_test.var(), abs=0.1)
    assert "held no rows out" in str(ProjectionPursuitRegressor(2).fit(X, y).summary())


@each([ProjectionPursuitRegressor(1), SigmoidPursuitRegressor(1), ProjectionPursuitClassifier(1)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_weights_sign_is_that_of_its_effect(model, sign):
    X = np.random.default_rng(0).normal(size=(500, 2))
    y = sign * np.tanh(2 * X[:, 0] - X[:, 1]) + 0.2 * np.random.default_rng(1).normal(size=500)
    model.fit(X, y > 0 if is_classifier(model) else y)
    assert model.directions_[0, 0] > 0
    for text in (str(model.summary()), model.explain(X[0]).term_labels[0], plot.curves(model)[0].get_xlabel()):
        assert float(re.findall(r"([+-]0\.\d\d)\sx0", text)[0]) == pytest.approx(0.89 * sign, abs=0.03)
    line = plot.curves(model)[0].lines[-1]
    assert np.corrcoef(line.get_xdata(), line.get_ydata())[0, 1] > 0.8
    assert np.sign(plot.loadings(model).patches[0].get_width()) == sign


@each(REGRESSORS + VARIANTS)
def test_an_explanation_adds_up(model):
    X, y, _, _ = base()
    parts = model.fit(X, y).explain(X[0])
    assert parts.baseline + parts.terms.sum() + parts.correction == pytest.approx(model.predict(X)[0])
    assert_allclose(list(parts.gradient.values()), model.gradient(X)[0])
    assert not parts.outside
    far = model.explain(X[0] + [0, 50, 0, 0, 0])
    assert far.outside_columns == ["x1"]
    assert "Outside the training range of: x1" in str(far)


def test_a_row_can_be_outside_along_a_direction_only():
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    X = np.c_[x, x + 0.05 * noise]
    parts = ProjectionPursuitRegressor(1).fit(X, np.sin(noise)).explain([0.5, -0.5])
    assert (parts.outside_columns, parts.outside_terms) == ([], [0])


def test_curves_use_the_given_axes_on_one_scale():
    X, y, _, _ = base()
    model, given = ProjectionPursuitRegressor(2).fit(X, y), plt.subplots(1, 2)[1]
    axes = plot.curves(model, X, y, axes=given)
    assert axes == list(given)
    assert axes[0].get_ylim() == axes[1].get_ylim()
    assert_allclose(axes[1].lines[0].get_ydata(), model.curve(1, 1000).value)
    partial = model.predict_terms(X)[:, 0] + y - model.predict(X)
    assert_allclose(np.sort(axes[0].collections[0].get_offsets()[:, 1]), np.sort(partial))


def test_several_classes_are_plotted_one_at_a_time():
    X, y, _, _ = base()
    model = ProjectionPursuitClassifier().fit(X, np.digitize(y, [0, 1]))
    assert_allclose(
        plot.curves(model, X, output=2)[0].lines[-1].get_ydata(), model.loadings_[0, 2] * model.curve(0, 1000).value
    )
    assert plot.explanation(model, X[0], output=2).get_title().endswith(f"{model.predict_proba(X)[0, 2]:.5g}")


def test_a_model_without_terms_can_be_reported():
    X, y, _, _ = base()
    model = ProjectionPursuitRegressor(0).fit(X, y)
    assert "0 terms" in str(model.summary())
    assert model.explain(X[0]).prediction == pytest.approx(y.mean())
    with pytest.raises(ValueError, match="no terms"):
        plot.curves(model)


def run_example(name, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))


def test_the_examples(tmp_path, monkeypatch):
    start = run_example("quickstart", tmp_path, monkeypatch)
    assert start["model"].score(start["X_test"], start["y_test"]) > 0.35
    assert 0.86 < run_example("analyst_frame", tmp_path, monkeypatch)["covered"] < 0.95
    assert_allclose(run_example("surrogate", tmp_path, monkeypatch)["exponents"], [1, 3, -1, -1, -3], atol=0.05)
    assert len(run_example("explain_row", tmp_path, monkeypatch)["explanation"].neighbors) == 10
    assert {path.name for path in tmp_path.iterdir()} == {"wage-curves.png", "explanation.png"}


def test_loadings_of_a_constant_are_refused_by_name():
    model = ProjectionPursuitRegressor().fit(np.arange(40.0)[:, None], np.ones(40))
    with pytest.raises(ValueError, match="no direction 0"):
        plot.loadings(model)
