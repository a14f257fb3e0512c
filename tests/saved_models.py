"""One small model of each kind. Run this file to add the fixtures of a new format version; never change old ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import ridgepursuit as rp

FOLDER = Path(__file__).with_name("models")


def table(n):
    """Made by arithmetic, so that it never changes with NumPy's generators."""
    k = np.arange(n)
    frame = pd.DataFrame({"a": np.sin(1.7 * k), "b": np.cos(0.61 * k), "kind": np.array(["p", "q", "r"])[k % 3]})
    y = 3 + np.sin(3 * frame["a"]) * np.sin(4 * frame["b"]) + frame["a"] + (k % 3 == 1)
    frame.loc[k % 17 == 5, "b"] = np.nan
    return frame, y.to_numpy()


def kinds(y):
    regressor = rp.ProjectionPursuitRegressor
    return {
        "curves": (regressor(2), y),
        "relaxed": (regressor(2, update="relaxed", loss="poisson"), y),
        "plane": (regressor(1, projection_dim=2), y),
        "responses": (regressor(1), np.c_[y, -y]),
        "sigmoid": (rp.SigmoidPursuitRegressor(2, n_bags=2), y),
        "ridgelet": (rp.RidgeletPursuitRegressor(2, order=2, dilations=(1, 8)), y),
        "local": (rp.LocalGreedyRegressor(2, center=table(2)[0].iloc[1]), y),
        "neighbors": (rp.BandNeighborsRegressor(regressor(1)), y),
        "binary": (rp.ProjectionPursuitClassifier(1, class_weight={True: 2.0}), y > 3),
        "classes": (rp.ProjectionPursuitClassifier(1), np.array(["low", "mid", "high"])[np.digitize(y, [3, 4])]),
    }


def behaviour(model):
    X = table(6)[0]
    outputs = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X, return_std=True)
    parts = [outputs, model.gradient(X), model.directions_, model.feature_importances_, model.history_["train_loss"]]
    return np.concatenate([np.ravel(part) for part in parts]).tolist()


if __name__ == "__main__":
    X, y = table(150)
    for name, (model, response) in kinds(y).items():
        version = int.from_bytes(model.fit(X, response)._model.to_bytes()[8:16], "little")
        path = FOLDER / f"v{version}-{name}.ridge"
        if not path.exists():
            model.save(path)
            path.with_suffix(".json").write_text(json.dumps(behaviour(model)) + "\n")
