"""C and C++ programs, built outside the tree against the installed library."""

import io
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cmake import CMAKE_BIN_DIR
from numpy.testing import assert_allclose, assert_array_equal

from common import REGRESSORS, base, each
from ridgepursuit import load
from saved_models import awkward_rows, mixed_table


def run(*command, given=None):
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """By default they use the wheel's library. HOST_CMAKE_FLAGS points them at another."""
    folder, cmake = tmp_path_factory.mktemp("hosts"), Path(CMAKE_BIN_DIR) / "cmake"
    shutil.copytree(Path(__file__).with_name("embed"), folder / "source")
    wheel = "-Dridgepursuit_DIR=" + run(sys.executable, "-m", "ridgepursuit", "--cmake-dir").strip()
    flags = os.environ["HOST_CMAKE_FLAGS"].split() if "HOST_CMAKE_FLAGS" in os.environ else [wheel]
    run(
        cmake,
        "-S",
        folder / "source",
        "-B",
        folder,
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}",
        *flags,
    )
    run(cmake, "--build", folder, "--parallel", "2")
    return folder


@each(REGRESSORS)
@pytest.mark.parametrize("host", ["c_host", "cpp_host"])
def test_models_travel_both_ways(hosts, host, model, tmp_path):
    X, y, _, _ = base(d=3)
    model.fit(X, y + np.prod(np.sin(3 * X), axis=1)).save(tmp_path / "from python")
    printed = np.loadtxt(io.StringIO(run(hosts / host, tmp_path / "from python", tmp_path / "from host")))
    rows, (ours, theirs, slope) = printed[:, :3], printed[:, 3:].T
    assert_allclose(ours, model.predict(rows), atol=1e-12, rtol=0)
    assert_allclose(slope, model.gradient(rows)[:, 0], atol=1e-12, rtol=1e-12)
    assert_allclose(load(tmp_path / "from host").predict(rows), theirs, atol=1e-12, rtol=0)
    assert_allclose(theirs, np.tanh(rows[:, 0] + rows[:, 1]), atol=1e-3)


def test_a_host_with_its_own_eigen(hosts):
    ours, linear = map(float, run(hosts / "eigen_host").split())
    assert ours < 0.01 * linear


@each(REGRESSORS)
@pytest.mark.filterwarnings("ignore::ridgepursuit.UnseenLevelWarning")
def test_c_predicts_raw_rows_as_python_does(hosts, model, tmp_path):
    model.fit(*mixed_table(900)).save(tmp_path / "model")
    rows = awkward_rows()
    cells = rows.assign(day=(rows["day"] - pd.Timestamp(0)) / pd.Timedelta(days=1), end="")
    lines = cells.to_csv(sep=";", header=False, index=False, float_format="%.17g")
    columns, *results = run(hosts / "raw_host", tmp_path / "model", given=lines).splitlines()
    assert columns.startswith("income 0 0 -;gappy 0 0 -;coded 0 0 -;day 1 0 -;pair 2 2 no;colour 2 4 blue;shop 2 ")
    assert columns.endswith(model.input_names_[-1])
    raw, encoded, deviation, outside, slope, allocated, earlier, low, high = np.loadtxt(results).T
    assert_allclose([raw, deviation], model.predict(rows, return_std=True), rtol=1e-7)
    assert_allclose([low, high], model.predict_interval(rows, 0.8), rtol=1e-7)
    assert_allclose(encoded, raw, rtol=1e-12)
    assert_allclose(slope, model.gradient(rows)[:, 0], rtol=1e-7, atol=1e-12)
    assert_array_equal(outside, model.outside(rows))
    assert earlier.all()
    assert not allocated.any() or hasattr(model, "bands_")


@pytest.mark.parametrize("what", ["traps", "threadprivate", "malloc", "fork"])
def test_the_core_leaves_its_host_alone(hosts, what):
    assert subprocess.run([hosts / "wary_host", what]).returncode == 0
