"""The library leaves the Python process and its files alone. tests/embed/wary_host.c does the same for C."""

import os
import shutil
import stat
import threading
from pathlib import Path

import pytest

import ridgepursuit
from common import base, run_python
from ridgepursuit import ProjectionPursuitRegressor, load
from ridgepursuit._native import SUPPORTED_LEVELS

DATA = """
import os, signal, sys, threading, time, numpy as np
X = np.random.default_rng(0).normal(size=(20_000, 4))
y = np.sin(X[:, 0] + X[:, 1])
"""


@pytest.mark.parametrize("work", ["model.predict(X)", "model.fit(X, y)", "model.predict(np.tile(X, (200, 1)))"])
def test_python_exits_while_a_daemon_thread_works(work):
    code = f"""
import ridgepursuit
model = ridgepursuit.ProjectionPursuitRegressor(2).fit(X, y)
started = threading.Event()
def serve():
    while True:
        started.set()
        {work}
threading.Thread(target=serve, daemon=True).start()
print(started.wait())
"""
    assert run_python(DATA + code) == "True\n"


@pytest.mark.parametrize("imports_first", [True, False])
def test_children_and_grandchildren_fit_after_the_parent_used_lightgbm(imports_first):
    code = f"""
import lightgbm
{"import ridgepursuit" if imports_first else ""}
lightgbm.LGBMRegressor(n_estimators=5, n_jobs=2, verbose=-1).fit(X, y)
for generation in range(2):
    if child := os.fork():
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    signal.alarm(120)
    import ridgepursuit
    print(ridgepursuit.ProjectionPursuitRegressor(1, n_threads=2).fit(X, y).score(X, y) > 0.999, flush=True)
"""
    assert run_python(DATA + code) == "True\nTrue\n"


def test_import_picks_the_best_level_that_was_built(tmp_path):
    left_out = shutil.ignore_patterns("lib", *(f"_{level}" for level in ("avx2", "avx512")))
    shutil.copytree(Path(ridgepursuit.__file__).parent, tmp_path / "ridgepursuit", ignore=left_out)
    environment = {name: value for name, value in os.environ.items() if name != "RIDGEPURSUIT_ARCH"}
    code = "import ridgepursuit; print(ridgepursuit.CPU_LEVEL)"
    assert run_python(code, cwd=tmp_path, env=environment) == "baseline\n"
    assert run_python(code, env=environment) == SUPPORTED_LEVELS[-1] + "\n"


@pytest.fixture(scope="module")
def models():
    return [ProjectionPursuitRegressor(size).fit(*base()[:2]) for size in (1, 3)]


def test_saving_writes_through_links(models, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "current").symlink_to("store/latest")
    (tmp_path / "store" / "latest").symlink_to("first")
    for model in models:
        model.save(tmp_path / "current")
        assert (tmp_path / "current").is_symlink()
        assert load(tmp_path / "store" / "first").n_terms_ == model.n_terms_
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"):
        models[0].save(tmp_path / "loop")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_saving_keeps_the_owner_and_the_permissions(models, tmp_path):
    models[0].save(path := tmp_path / "model")
    os.chown(path, 1234, 5678)
    path.chmod(0o640)
    models[1].save(path)
    assert (path.stat().st_uid, path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (1234, 5678, 0o640)


def test_saving_replaces_neither_a_read_only_file_nor_a_fifo(models, tmp_path):
    models[0].save(path := tmp_path / "model")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        models[1].save(path)
    assert load(path).n_terms_ == 1
    os.mkfifo(pipe := tmp_path / "pipe")
    for call in (models[0].save, load):
        with pytest.raises(OSError, match="no regular file"):
            call(pipe)
    assert pipe.is_fifo()
    assert len(list(tmp_path.iterdir())) == 2


def test_a_load_during_saves_sees_a_whole_file(models, tmp_path):
    for k, model in enumerate(models):
        model.save(tmp_path / str(k))
    # Another process, because a thread's calls would take turns with ours.
    code = """
        import ridgepursuit
        models = [ridgepursuit.load(str(k)) for k in (0, 1)]
        for k in range(400):
            models[k % 2].save("0")
    """
    saver = threading.Thread(target=run_python, args=[code], kwargs={"cwd": tmp_path})
    saver.start()
    sizes = set()
    while saver.is_alive():
        sizes.add(load(tmp_path / "0").n_terms_)
    assert sizes == {1, 3}
