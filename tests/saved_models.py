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
        "neighbors": (rp.BandNeighborsRegressor(regressor(1), w=0.25), y),
        "kriging": (rp.BandNeighborsRegressor(regressor(1, n_bags=5)), y),
        "kriged_labels": (
            rp.BandNeighborsClassifier(rp.ProjectionPursuitClassifier(1, n_bags=5)),
            np.digitize(y, [3, 4]),
        ),
        "binary": (rp.ProjectionPursuitClassifier(1, class_weight={True: 2.0}), y > 3),
        "classes": (rp.ProjectionPursuitClassifier(1), np.array(["low", "mid", "high"])[np.digitize(y, [3, 4])]),
    }


def behaviour(model):
    X = table(6)[0]
    outputs = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X, return_std=True)
    parts = [outputs, model.gradient(X), model.directions_, model.feature_importances_, model.history_["train_loss"]]
    return np.concatenate([np.ravel(part) for part in parts]).tolist()


def mixed_table(n):
    """A column of each kind that needs encoding."""
    k = np.arange(n)
    frame = pd.DataFrame(
        {
            "income": np.exp(3 * np.sin(1.7 * k) + 2 * np.sin(0.37 * k)),
            "gappy": np.where(k % 11 == 3, np.nan, np.cos(0.61 * k)),
            "coded": np.where(k % 13 == 4, -9999, np.cos(2.3 * k)),
            "day": pd.Timestamp("2020") + pd.to_timedelta(k * 7 % 400, "D"),
            "pair": np.array(["no", "yes"])[k % 2],
            "colour": np.array(["red", "green", "blue", None, "red"])[k % 5],
            "shop": [f"s{i % 121 if i > 0 else 'olo'}" for i in k],
        }
    )
    y = np.log(frame["income"]) + np.sin(3 * frame["gappy"].fillna(0.4)) + k % 2 + (k % 5 == 3) + np.sin(k % 121)
    return frame, (y + k * 7 % 400 / 200 + 0.1 * np.sin(5.1 * k)).to_numpy()


def awkward_rows():
    """Training rows; then a missing cell in each column in turn; then an unseen level in each category."""
    rows = mixed_table(24)[0]
    for place, name in enumerate(rows.columns, 14):
        rows.loc[place, name] = None
    for place, name in enumerate(["pair", "colour", "shop"], 21):
        rows.loc[place, name] = "new"
    return rows


def awkward_behaviour(model):
    rows = awkward_rows()
    parts = [model.predict(rows, return_std=True), model.gradient(rows), model.transform(rows)]
    return {"inputs": model.input_names_, "values": np.concatenate([np.ravel(part) for part in parts]).tolist()}


def add_fixture(name, model, describe):
    model.save(draft := FOLDER / "draft")
    path = FOLDER / f"v{int.from_bytes(draft.read_bytes()[8:16], 'little')}-{name}.ridge"
    if path.exists():
        draft.unlink()
    else:
        draft.rename(path).with_suffix(".json").write_text(json.dumps(describe(model)) + "\n")


if __name__ == "__main__":
    X, y = table(150)
    for name, (model, response) in kinds(y).items():
        add_fixture(name, model.fit(X, response), behaviour)
    add_fixture("columns", rp.ProjectionPursuitRegressor(2).fit(*mixed_table(900)), awkward_behaviour)
