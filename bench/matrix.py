"""Every estimator, loss and update rule, on each shape of data, beside a baseline in the same run."""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import ridgepursuit as rp
from measure import Result, header, main, number, row, run, seconds
from problems import Split, simulate, three_ridges

HARNESS = Path(__file__).parents[1] / "build/bench/cpp/harness"

# name: rows, columns, whether the inputs are tied, whether they come as a frame
SHAPES = {
    "200 x 2": (200, 2, False, False),
    "10,000 x 20": (10_000, 20, False, False),
    "10,000 x 20, tied, frame": (10_000, 20, True, True),
    "5,000 x 500": (5000, 500, False, False),
    "1,000,000 x 10": (1_000_000, 10, False, False),
}


def models() -> dict[str, Any]:
    """Each group of ours is followed by gradient boosting with the same loss, or the nearest."""
    families = {
        "curves": rp.ProjectionPursuitRegressor,
        "sigmoids": rp.SigmoidPursuitRegressor,
        "ridgelets": rp.RidgeletPursuitRegressor,
    }
    boosting = partial(HistGradientBoostingRegressor, random_state=0)
    found = {
        **{
            f"{name}, {u}": make(5, update=u)
            for name, make in families.items()
            for u in ("joint", "pure", "relaxed", "backfit")
        },
        "planes": rp.ProjectionPursuitRegressor(2, projection_dim=2),
        "local": rp.LocalGreedyRegressor(5),
        "band neighbours": rp.BandNeighborsRegressor(rp.ProjectionPursuitRegressor(3, n_bags=5)),
        "huber": rp.ProjectionPursuitRegressor(5, loss="huber"),
        "*boosting*": boosting(),
    }
    for loss in ("quantile", "poisson", "gamma"):
        found[loss] = rp.ProjectionPursuitRegressor(5, loss=loss)
        found[f"*boosting, {loss}*"] = boosting(loss=loss, quantile=0.5)
    found["classifier"] = rp.ProjectionPursuitClassifier(5)
    found["*boosting, classifier*"] = HistGradientBoostingClassifier(random_state=0)
    return found


def make_data(n: int, d: int, is_tied: bool, is_frame: bool) -> Split:
    def prepare(X: np.ndarray) -> np.ndarray:
        return np.round(2 * X) / 2 if is_tied else X

    X, y, X_test, y_test = simulate(lambda X: 5 + three_ridges(prepare(X)), n, d)
    wrap = partial(pd.DataFrame, columns=[f"c{j}" for j in range(d)]) if is_frame else np.asarray
    return Split(wrap(prepare(X)), y, wrap(prepare(X_test)), y_test)


def uses(model: Any, X: Any, path: Path) -> dict[str, float]:
    """Seconds for each use of a fitted model. Boosting's stand-ins are forward differences and joblib."""
    if hasattr(model, "explain"):
        gradient, explain = model.gradient, model.explain
        save, load = model.save, rp.load
    else:

        def gradient(rows: Any) -> np.ndarray:
            moved = np.asarray(rows)[:, None] + 0.1 * np.eye(X.shape[1] + 1, X.shape[1])
            moved = moved.reshape(-1, X.shape[1])
            return model.predict(pd.DataFrame(moved, columns=X.columns) if hasattr(X, "columns") else moved)

        explain, save, load = gradient, partial(joblib.dump, model), joblib.load
    works = {
        "predict 5,000 rows": partial(model.predict, X),
        "predict 1 row": partial(model.predict, X[:1]),
        "gradient of 100 rows": partial(gradient, X[:100]),
        "explain 1 row": partial(explain, X[:1]),
        "save": partial(save, path),
        "load": partial(load, path),
    }
    return {name: seconds(work, 0.02) for name, work in works.items()}


def fit_cell(serial: Result, parallel: Result) -> str:
    return f"{number(1e3 * serial.seconds)} / {number(1e3 * parallel.seconds)} ({parallel.error:.2g})"


def python() -> None:
    cells: dict[str, list[str]] = {name: [] for name in models()}
    times = {}
    for shape, settings in SHAPES.items():
        numbers = make_data(*settings)
        labels = numbers._replace(y=1.0 * (numbers.y > 5.5), y_test=1.0 * (numbers.y_test > 5.5))
        for name, model in models().items():
            data = labels if is_classifier(model) else numbers
            with threadpool_limits(1):
                serial = run(model, data, 0.1)
            cells[name].append(fit_cell(serial, run(model, data, 0.1)))
            with tempfile.TemporaryDirectory() as folder:
                times[shape, name] = uses(model, data.X_test, Path(folder) / "model")
    header("Fits from Python: ms on 1 / 2 threads (test RMSE)", "model", *SHAPES)
    for name, own in cells.items():
        row(name, *own)
    header("Using a model: ms for the median of ours / the slowest of ours / the quickest boosting", "use", *SHAPES)
    for use, column in pd.DataFrame(times).T.mul(1e3).items():
        is_peer = column[next(iter(SHAPES))].index.str.contains("boosting")
        spans = [(column[s][~is_peer].median(), column[s][~is_peer].max(), column[s][is_peer].min()) for s in SHAPES]
        row(use, *(" / ".join(map(number, span)) for span in spans))


def native() -> None:
    """Needs the harness, built in build/ at the root of the repository."""
    fits = pd.DataFrame(json.loads(subprocess.check_output([HARNESS, "fits"]))).dropna(subset="fit")
    fits["shape"] = [f"{n:,.0f} x {d:.0f}" for n, d in zip(fits.n, fits.d, strict=True)]
    header("Fits from C++: ms on 1 / 2 threads (test RMSE / ridge regression's)", "model", *fits["shape"].unique())
    for name, own in fits.groupby("fit", sort=False):
        pairs = [
            zip(pair.seconds, pair.rmse / pair.line_rmse, strict=True) for _, pair in own.groupby("shape", sort=False)
        ]
        row(name, *(fit_cell(*map(Result._make, pair)) for pair in pairs))
    lines = fits[fits.fit == fits.fit.iloc[0]].groupby("shape", sort=False).line_seconds
    row("*ridge regression*", *(fit_cell(*(Result(time, 1) for time in pair)) for _, pair in lines))


if __name__ == "__main__":
    main(python, native)
