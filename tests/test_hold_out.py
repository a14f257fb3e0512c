"""Which rows judge a model: copies, shared values, neighbours, groups, times and validation rows."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from common import ESTIMATORS, base, base_for, each, refit
from ridgepursuit import LocalGreedyRegressor, ProjectionPursuitClassifier, ProjectionPursuitRegressor, load


def reported_r2(model):
    """The summary's R², and its standard error."""
    return map(float, re.findall(r"this model.* (\S+) ± (\S+)", str(model.summary()))[0])


def panel(seed, subjects=100, visits=8, jitter=0.0):
    """Traits that a subject keeps, and a noise of its own. The first subjects train, and 1,000 new ones test."""
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects + 1000), visits)
    traits = rng.normal(size=(subjects + 1000, 5))[subject] + jitter * rng.normal(size=(len(subject), 5))
    y = traits[:, 0] + 0.5 * traits[:, 1] + rng.normal(size=subjects + 1000)[subject]
    X, n = np.c_[traits, rng.normal(size=len(y))], subjects * visits
    y += 0.3 * rng.normal(size=len(y))
    return X[:n], y[:n], X[n:], y[n:], subject[:n]


@each(ESTIMATORS)
def test_copies_of_a_row_are_one_row_with_a_weight(model):
    X, y, X_test, _ = base_for(model)
    copies = np.random.default_rng(0).integers(1, 4, len(y))
    repeated = refit(model, np.repeat(X, copies, axis=0), np.repeat(y, copies), X_test)
    assert_allclose(repeated, refit(model, X, y, X_test, sample_weight=copies), atol=1e-3)
    assert "which leaves 300" in str(model.fit(np.r_[X, X], np.r_[y, y]).summary())


def test_repeats_that_chance_explains_stay_evidence():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (3000, 5))
    y = rng.random(3000) < np.where((X[:, 0] == 1) != (X[:, 1] == 2), 0.6, 0.4)
    model = ProjectionPursuitClassifier().fit(X, y)
    assert "single rows" in str(model.summary())
    assert "identical" not in str(model.summary())
    assert model.score(X, y) > 0.57


def test_a_replicated_design_is_held_out_by_row():
    rng = np.random.default_rng(0)
    X = np.tile(np.stack(np.meshgrid(np.arange(12.0), np.arange(12.0)), axis=-1).reshape(-1, 2), (4, 1))
    model = ProjectionPursuitRegressor().fit(X, np.sin(X[:, 0] / 2) + 0.3 * rng.normal(size=len(X)))
    assert "single rows" in str(model.summary())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("jitter", "is_told", "words"), [(0, False, "share their values"), (0.3, True, "whole groups")]
)
def test_subjects_are_held_out_whole(seed, jitter, is_told, words):
    X, y, X_test, y_test, subject = panel(seed, jitter=jitter)
    model = ProjectionPursuitRegressor().fit(X, y, groups=subject if is_told else None)
    assert words in str(model.summary())
    assert model.score(X_test, y_test) > RidgeCV().fit(X, y).score(X_test, y_test) - 0.05
    said, error = reported_r2(model)
    assert 0.03 < error < 0.12
    assert abs(said - model.score(X_test, y_test)) < 3 * error


def test_near_copies_are_held_out_together():
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.normal(size=(150, 6)), 3, axis=0), np.repeat(rng.normal(size=150), 3)
    model = ProjectionPursuitRegressor().fit(X + 0.01 * rng.normal(size=X.shape), y + 0.01 * rng.normal(size=450))
    assert "neighbouring" in str(model.summary())
    assert model.predict(rng.normal(size=(1000, 6))).std() < 0.25


def test_coarse_traits_do_not_give_a_subject_away():
    rng = np.random.default_rng(0)
    subject, year = np.repeat(np.arange(1300), 7), np.tile(np.arange(7), 1300)
    traits, age = rng.integers(0, 2, (1300, 7))[subject], rng.integers(20, 60, 1300)[subject] + year
    X, y = np.c_[traits, age, year], traits[:, 0] + 0.03 * age + 0.6 * rng.normal(size=1300)[subject]
    y += 0.1 * rng.normal(size=len(y))
    scores = [
        model.fit(X[:2100], y[:2100]).score(X[2100:], y[2100:]) for model in (ProjectionPursuitRegressor(), RidgeCV())
    ]
    assert scores[0] > scores[1] - 0.07


@pytest.mark.parametrize("seed", range(5))
def test_every_fold_has_its_share_of_rare_events(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(22_000, 8))
    y = rng.random(len(X)) < 1 / (1 + np.exp(5.5 - 1.2 * X[:, 0] - 0.8 * X[:, 1]))
    ours, logistic = (
        roc_auc_score(y[2000:], model(class_weight="balanced").fit(X[:2000], y[:2000]).decision_function(X[2000:]))
        for model in (ProjectionPursuitClassifier, LogisticRegression)
    )
    assert ours > logistic - 0.08


def test_the_latest_rows_judge_and_are_then_fitted():
    rng = np.random.default_rng(0)
    X, time = rng.normal(size=(1000, 2)), rng.permutation(1000)
    y = X[:, 0] + np.where(time >= 800, 2, 0) + 0.1 * rng.normal(size=1000)
    model = ProjectionPursuitRegressor().fit(X, y, time=time)
    assert "the latest rows in time: 200 rows" in str(model.summary())
    assert model.history_["score"][-1] == pytest.approx(4, rel=0.05)
    assert model.predict(X).mean() == pytest.approx(y.mean())


def test_with_both_the_latest_groups_are_held_out():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(50), 10)
    X = rng.normal(size=(500, 2))
    y = X[:, 0] + np.where(groups >= 40, 2, 0) + 0.1 * rng.normal(size=500)
    model = ProjectionPursuitRegressor().fit(X, y, groups=groups, time=groups + 3 * np.tile(np.arange(10), 50))
    assert "the latest whole groups in time: 100 rows" in str(model.summary())
    assert model.history_["score"][-1] == pytest.approx(4, rel=0.05)


@each([*ESTIMATORS, ProjectionPursuitRegressor(2), ProjectionPursuitRegressor(n_bags=7)])
@pytest.mark.parametrize("name", ["groups", "time"])
def test_row_order_changes_nothing(model, name):
    X, y, X_test, _ = base_for(model)
    labels, order = np.arange(len(y)) // 5, np.random.default_rng(0).permutation(len(y))
    shuffled = refit(model, X[order], y[order], X_test, **{name: labels[order]})
    assert_array_equal(shuffled, refit(model, X, y, X_test, **{name: labels}))


DAYS = np.arange(300) // 5
DATES = np.datetime64("2020-01-01") + DAYS.astype("timedelta64[D]")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("groups", [f"site {day}" for day in DAYS]),
        ("groups", pd.Series(-DAYS, index=np.arange(300)[::-1]).astype("category")),
        ("groups", pl.Series(DAYS.astype(str))),
        ("groups", 2**62 + DAYS),
        ("time", DATES),
        ("time", DATES.astype(str).tolist()),
        ("time", pd.Series(DATES).dt.tz_localize("Asia/Tokyo")),
        ("time", pl.Series(DATES)),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_labels_may_be_of_any_type(name, labels):
    X, y, X_test, _ = base()
    model = ProjectionPursuitRegressor()
    assert_array_equal(refit(model, X, y, X_test, **{name: labels}), refit(model, X, y, X_test, **{name: DAYS}))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("groups", DAYS[1:]),
        ("groups", np.zeros(300)),
        ("groups", np.arange(300) == 0),
        ("time", np.arange(300) > 1),
        ("time", np.arange(300) == 0),
        ("groups", [None, *DAYS[1:]]),
        ("groups", [np.nan, *DAYS[1:].astype(str)]),
        ("time", np.ones(300)),
        ("time", np.r_[np.datetime64("NaT", "D"), DATES[1:]]),
        ("time", ["soon", "later"] * 150),
        ("sample_weight_val", np.ones(300)),
    ],
)
def test_bad_labels_are_named(name, values):
    with pytest.raises(ValueError, match=name):
        ProjectionPursuitRegressor().fit(*base()[:2], **{name: values})


@pytest.mark.parametrize("name", ["groups", "time"])
def test_a_class_that_only_held_out_rows_have_does_not_flatten_the_others(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    y = np.r_[2 * X[:290, 0] + rng.logistic(size=290) > 0, np.full(10, 2)]
    model = ProjectionPursuitClassifier().fit(X, y, **{name: np.arange(300) // 60})
    assert np.ptp(model.predict_proba(X)[:, 1]) > 0.8


def test_rows_without_weight_need_no_label():
    X, y, X_test, _ = base()
    model, groups = ProjectionPursuitRegressor(), np.where(DAYS < 2, np.nan, DAYS)
    weighted = refit(model, X, y, X_test, sample_weight=1.0 * (DAYS >= 2), groups=groups)
    assert_allclose(weighted, refit(model, X[10:], y[10:], X_test, groups=DAYS[10:]))


def test_validation_rows_have_weights():
    X, y, X_val, y_val = base()
    model, weights = ProjectionPursuitRegressor(), 1.0 * (np.arange(len(y_val)) % 2)
    weighted = refit(model, X, y, X, X_val=X_val, y_val=y_val * weights, sample_weight_val=weights)
    assert_allclose(weighted, refit(model, X, y, X, X_val=X_val[1::2], y_val=y_val[1::2]))
    with pytest.raises(ValueError, match="sample_weight_val contains a negative"):
        model.fit(X, y, X_val=X_val, y_val=y_val, sample_weight_val=-weights)


def test_groups_and_times_are_routed():
    X, y, _, _, subject = panel(0, jitter=0.3)
    with sklearn.config_context(enable_metadata_routing=True):
        model = ProjectionPursuitRegressor().set_fit_request(groups=True, time=False)
        pipeline = make_pipeline(StandardScaler(), model)
        results = cross_validate(pipeline, X, y, cv=GroupKFold(2), params={"groups": subject}, return_estimator=True)
        timed = make_pipeline(clone(model).set_fit_request(time=True)).fit(X, y, time=subject)
    assert "whole groups" in str(results["estimator"][0][-1].summary())
    assert "latest rows" in str(timed[-1].summary())


def test_the_hold_out_is_saved(tmp_path):
    model = ProjectionPursuitRegressor().fit(*base()[:2], groups=DAYS)
    model.save(tmp_path / "model")
    assert str(load(tmp_path / "model").summary()) == str(model.summary())


def test_a_start_that_saw_every_row_claims_no_held_out_score():
    rng = np.random.default_rng(0)
    init = ProjectionPursuitRegressor(10, update="pure", span=0.05)
    model = LocalGreedyRegressor(init=init).fit(rng.normal(size=(300, 10)), rng.normal(size=300))
    assert "this model" not in str(model.summary())
