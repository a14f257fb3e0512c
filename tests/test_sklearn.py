import numpy as np
import pytest
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from common import ESTIMATORS, base_for, each


@parametrize_with_checks(ESTIMATORS)
@pytest.mark.filterwarnings("ignore::ridgepursuit.ThinBandWarning")
def test_estimator_checks(estimator, check):
    check(estimator)


@each(ESTIMATORS)
def test_pipelines_searches_and_partial_dependence(model):
    X, y, X_test, y_test = base_for(model)
    pipeline = make_pipeline(StandardScaler(), model)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__random_state": [0, 1]}, cv=2).fit(X, y)
    assert search.score(X_test, y_test) > 0.85
    assert np.ptp(partial_dependence(search.best_estimator_, X, [0, 1], grid_resolution=5)["average"]) > 0.05
