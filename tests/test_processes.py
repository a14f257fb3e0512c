"""Signals, forks, threads, clusters and CPU levels."""

import os
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

from common import ESTIMATORS, base, base_for, each, run_python, values
from ridgepursuit import LocalGreedyRegressor, ProjectionPursuitRegressor
from ridgepursuit._native import SUPPORTED_LEVELS, thread_count

SETUP = """
import numpy as np, ridgepursuit as rp
X = np.random.default_rng(0).normal(size=(20_000, 4))
y = np.sin(X[:, 0] + X[:, 1]) + np.prod(np.sin(3 * X[:, 2:]), axis=1)
"""


@pytest.mark.parametrize(
    "endless",
    [
        "model.set_params(estimator__n_bags=1000).fit(X, y)",
        "model.predict(np.broadcast_to(X[:1], (10**7, 4)))",
    ],
)
def test_ctrl_c_interrupts_and_the_estimator_recovers(endless):
    code = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
model = rp.BandNeighborsRegressor(rp.ProjectionPursuitRegressor(1), epsilon=0.25, w=0.1).fit(X, y)
before = model.predict(X[:50])
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {endless}
except KeyboardInterrupt:
    print(np.array_equal(model.set_params(estimator__n_bags=1).fit(X, y).predict(X[:50]), before))
"""
    assert run_python(SETUP + code) == "True\n"


def test_a_forked_child_can_fit():
    code = """
import multiprocessing
def fit(_): return rp.ProjectionPursuitRegressor(2, n_threads=2).fit(X, y).predict(X)
first = fit(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(np.array_equal(pool.map_async(fit, [0]).get(120)[0], first), np.array_equal(fit(0), first))
"""
    assert run_python(SETUP + code) == "True True\n"


@each(ESTIMATORS)
def test_python_threads_share_a_model(model):
    X, y, X_test, _ = base_for(model)
    expected = values(model.fit(X, y), X_test)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda _: values(model, X_test), range(16))), [expected] * 16)


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_each_cpu_level(level, tmp_path):
    environment = os.environ | {"RIDGEPURSUIT_ARCH": level}
    if level not in SUPPORTED_LEVELS:
        with pytest.raises(AssertionError, match="this CPU runs only"):
            run_python("import ridgepursuit", env=environment)
        return
    X, y, X_test, y_test = base(3000)
    model = ProjectionPursuitRegressor().fit(X, y)
    joblib.dump((model, ESTIMATORS[:5], X, y, X_test, y_test), tmp_path / "case")
    code = """
        import joblib, ridgepursuit
        model, others, X, y, X_test, y_test = joblib.load("case")
        joblib.dump((model.predict(X_test), [other.fit(X, y).score(X_test, y_test) for other in others]), "result")
        print(ridgepursuit._native.core.__name__)
    """
    assert run_python(code, env=environment, cwd=tmp_path) == f"ridgepursuit._{level}._core\n"
    predictions, scores = joblib.load(tmp_path / "result")
    assert_allclose(predictions, model.predict(X_test), atol=1e-12)
    assert min(scores) > 0.97


def test_default_threads_respect_limits():
    with threadpool_limits(1):
        assert thread_count(None) == 1
    assert max(joblib.Parallel(joblib.cpu_count())(joblib.delayed(thread_count)(None) for _ in range(4))) == 1


def test_a_dask_cluster_gives_the_same_results():
    X, y, X_test, _ = base()
    search = GridSearchCV(ProjectionPursuitRegressor(), {"n_terms": [1, 2]}, cv=2, n_jobs=-1)

    def work():
        centres = (joblib.delayed(LocalGreedyRegressor(3, center=x).fit)(X, y) for x in X_test[:3] / 4)
        scores = search.fit(X, y).cv_results_["mean_test_score"]
        return np.concatenate([scores, *(local.predict(X) for local in joblib.Parallel(-1)(centres))])

    with joblib.parallel_config(backend="sequential"):
        expected = work()
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        assert_array_equal(work(), expected)
        assert joblib.Parallel(-1)(joblib.delayed(thread_count)(None) for _ in range(4)) == [1] * 4
