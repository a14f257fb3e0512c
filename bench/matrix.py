"""Every estimator, loss and update rule, on each shape of data, beside gradient boosting in the same run."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import ridgepursuit as rp
from measure import header, main, row, run, seconds
from problems import Split, simulate, three_ridges

# name: rows, columns, whether the inputs are tied, whether they come as a frame
SHAPES = {
    "200 x 2": (200, 2, False, False),
    "10,000 x 20": (10_000, 20, False, False),
    "10,000 x 20, tied, frame": (10_000, 20, True, True),
    "5,000 x 500": (5000, 500, False, False),
    "1,000,000 x 10": (1_000_000, 10, False, False),
}


def models() -> dict[str, object]:
    families = {
        "curves": rp.ProjectionPursuitRegressor,
        "sigmoids": rp.SigmoidPursuitRegressor,
        "ridgelets": rp.RidgeletPursuitRegressor,
    }
    return {
        **{
            f"{name}, {u}": make(5, update=u)
            for name, make in families.items()
            for u in ("joint", "pure", "relaxed", "backfit")
        },
        **{loss: rp.ProjectionPursuitRegressor(5, loss=loss) for loss in ("huber", "quantile", "poisson", "gamma")},
        "planes": rp.ProjectionPursuitRegressor(2, projection_dim=2),
        "local": rp.LocalGreedyRegressor(5),
        "band neighbours": rp.BandNeighborsRegressor(rp.ProjectionPursuitRegressor(3), epsilon=0.25),
        "classifier": rp.ProjectionPursuitClassifier(5),
        "boosting": HistGradientBoostingRegressor(random_state=0),
        "boosting classifier": HistGradientBoostingClassifier(random_state=0),
    }


def make_data(n: int, d: int, is_tied: bool, is_frame: bool) -> Split:
    def prepare(X: np.ndarray) -> np.ndarray:
        return np.round(2 * X) / 2 if is_tied else X

    X, y, X_test, y_test = simulate(lambda X: 5 + three_ridges(prepare(X)), n, d)
    wrap = partial(pd.DataFrame, columns=[f"c{j}" for j in range(d)]) if is_frame else np.asarray
    return Split(wrap(prepare(X)), y, wrap(prepare(X_test)), y_test)


def matrix() -> None:
    path = Path(tempfile.mkdtemp()) / "model"
    for shape, settings in SHAPES.items():
        numbers = make_data(*settings)
        labels = numbers._replace(y=1.0 * (numbers.y > 5.5), y_test=1.0 * (numbers.y_test > 5.5))
        header(
            f"{shape}; ms, with 5,000 queries",
            "model",
            "fit, 1 thread",
            "fit, 2",
            "RMSE",
            "predict",
            "gradient",
            "explain",
            "save",
            "load",
        )
        for name, model in models().items():
            data = labels if is_classifier(model) else numbers
            with threadpool_limits(1):
                serial = run(model, data, 0.1)
            result = run(model, data, 0.1)
            works = [partial(model.predict, data.X_test)]
            if hasattr(model, "explain"):
                works += [
                    partial(model.gradient, data.X_test),
                    partial(model.explain, data.X_test[:1]),
                    partial(model.save, path),
                    partial(rp.load, path),
                ]
            times = [1e3 * seconds(work, 0.02) for work in works]
            row(name, 1e3 * serial.seconds, 1e3 * result.seconds, result.error, *times, *[""] * (5 - len(times)))


if __name__ == "__main__":
    main(matrix)
