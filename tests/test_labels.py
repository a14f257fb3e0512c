"""A classifier's y."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import BaggingClassifier

from common import base, refit
from ridgepursuit import ProjectionPursuitClassifier, load


@pytest.mark.parametrize("kind", [bool, int, float])
def test_labels_may_be_objects(kind):
    X, y, _, _ = base()
    labels, model = (y > 0.5).astype(kind), ProjectionPursuitClassifier(1)
    assert_array_equal(refit(model, X, pd.Series(labels, dtype=object), X), refit(model, X, labels, X))


def test_masked_labels_are_missing():
    X, y, _, _ = base()
    labels, model = np.ma.masked_equal(np.where(np.arange(300) < 20, -99, y > 0.5), -99), ProjectionPursuitClassifier(1)
    with pytest.raises(ValueError, match="y contains missing labels"):
        model.fit(X, labels)
    assert model.fit(X, labels, ~labels.mask).classes_.tolist() == [0, 1]


@pytest.mark.parametrize(("classes", "absent"), [(3, 0), (3, 2), (4, 1)])
@pytest.mark.parametrize("by", ["sample_weight", "class_weight"])
def test_a_class_without_weight_stays_with_probability_zero(classes, absent, by, tmp_path):
    X, y, X_test, _ = base()
    labels = np.array(list("abcd"))[np.digitize(y, [0, 0.7, 1.4][: classes - 1])]
    kept, model = labels != "abcd"[absent], ProjectionPursuitClassifier(2)
    expected = np.insert(model.fit(X[kept], labels[kept]).predict_proba(X_test), absent, 0, axis=1)
    if by == "sample_weight":
        model.fit(X, labels, kept)
    else:
        model.set_params(class_weight={"abcd"[absent]: 0}).fit(X, labels)
    model.save(tmp_path / "model")
    for own in (model, load(tmp_path / "model")):
        assert own.classes_.tolist() == list("abcd"[:classes])
        assert_allclose(own.predict_proba(X_test), expected, atol=1e-12)
        assert not own.predict_proba(X_test)[:, absent].any()
        assert_allclose(own.decision_function(X), own.intercept_ + own.predict_terms(X) @ own.loadings_, atol=1e-9)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("only", [0, 1])
def test_a_single_class_with_weight_is_certain(classes, only):
    X, labels = base()[0], np.arange(300) % classes
    model = ProjectionPursuitClassifier().fit(X, labels, labels == only)
    assert_array_equal(model.predict_proba(X[:1])[0], np.eye(classes)[only])


def test_bagging_survives_a_rare_class():
    X, y, _, _ = base()
    labels = np.where(np.arange(300) == 0, 0, 1 + (y > 0.5))
    bags = BaggingClassifier(ProjectionPursuitClassifier(2), n_estimators=6, random_state=0).fit(X, labels)
    assert bags.score(X, labels) > 0.9
