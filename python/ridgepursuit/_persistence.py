"""Saving and loading. The core writes the file; an estimator's own state travels in it as JSON."""

import base64
import dataclasses
import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ridgepursuit._cells import is_frame, row_cells
from ridgepursuit._columns import Column, ColumnTable
from ridgepursuit._native import core

if TYPE_CHECKING:
    from ridgepursuit._fitted import RidgeModel


def _classes() -> dict[str, type["RidgeModel"]]:
    """The only classes that a file can name."""
    import ridgepursuit

    return {
        name: getattr(ridgepursuit, name) for name in ridgepursuit.__all__ if name.endswith(("Regressor", "Classifier"))
    }


def _to_json(value: Any) -> Any:
    """Whatever is not a JSON scalar or list becomes {kind: contents}."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    if isinstance(value, tuple | set | frozenset | range):
        return {"tuple" if isinstance(value, tuple) else "set": [_to_json(item) for item in value]}
    if isinstance(value, Mapping):
        return {"dict": [[_to_json(key), _to_json(item)] for key, item in value.items()]}
    if isinstance(value, np.random.RandomState):
        return {"random_state": _to_json(value.get_state())}
    if hasattr(value, "_adopt"):
        if value.__sklearn_is_fitted__():
            return {"model": base64.b64encode(_with_state(value).to_bytes()).decode()}
        return {"estimator": _describe(value)}
    if is_frame(value) or hasattr(value, "items"):
        return _to_json(row_cells(value))
    array = np.asarray(value)
    if array.dtype.kind in "mM":
        return {"array": [array.dtype.str, array.astype(np.int64).tolist()]}
    if array.dtype.kind == "O" and array.ndim == 0:
        return str(value)
    return {"array": [array.dtype.kind if array.dtype.kind == "U" else array.dtype.str, _to_json(array.tolist())]}


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, contents),) = value.items()
    if kind == "model":
        return _restore(core.Model.from_bytes(base64.b64decode(contents)))
    if kind == "estimator":
        return _build(contents)
    contents = _from_json(contents)
    if kind == "random_state":
        state = np.random.RandomState(0)
        state.set_state(contents)
        return state
    if kind == "array":
        if np.dtype(contents[0]).itemsize > 16:
            raise ValueError("an array has an unknown type")
        return np.array(contents[1], dtype=contents[0])
    return {"tuple": tuple, "set": set, "dict": dict}[kind](contents)


def _describe(estimator: "RidgeModel") -> dict[str, Any]:
    own: Any = next(cls for cls in type(estimator).__mro__ if cls in _classes().values())
    parameters = {name: getattr(estimator, name) for name in own._get_param_names()}
    return {"class": own.__name__, "parameters": {name: _to_json(value) for name, value in parameters.items()}}


def _build(description: dict[str, Any]) -> "RidgeModel":
    parameters = {name: _from_json(value) for name, value in description["parameters"].items()}
    return _classes()[description["class"]](**parameters)


def _with_state(estimator: "RidgeModel") -> Any:
    state = _describe(estimator) | {
        "columns": [dataclasses.asdict(column) for column in estimator._columns.columns],
        "has_names": hasattr(estimator, "feature_names_in_"),
        "record": {key: _to_json(value) for key, value in estimator._record.items()},
    }
    return estimator._model.with_metadata(json.dumps({"ridgepursuit.python": state}))


def _native_state(model: Any) -> dict[str, Any]:
    """The state for a model that was saved from C++ or C."""
    info = model.info()
    outputs = len(info["baseline"])
    record = {"is_flat": outputs == 1, "history": {"dict": []}}
    is_classifier = info["link"] in ("logit", "softmax")
    regressor = "BandNeighborsRegressor" if model.neighbor_info() else "ProjectionPursuitRegressor"
    return {
        "class": "ProjectionPursuitClassifier" if is_classifier else regressor,
        "parameters": {},
        "columns": [{"name": f"x{j}", "fill": [center]} for j, center in enumerate(info["center"].tolist())],
        "has_names": False,
        "record": record | ({"classes": _to_json(np.arange(max(outputs, 2)))} if is_classifier else {}),
    }


def _restore(model: Any) -> "RidgeModel":
    try:
        text = model.metadata()
        is_ours = text.startswith(b'{"ridgepursuit.python"')
        state = json.loads(text)["ridgepursuit.python"] if is_ours else _native_state(model)
        estimator = _build(state)
        columns = ColumnTable([Column(**column) for column in state["columns"]])
        estimator.n_features_in_ = len(columns.columns)
        if state["has_names"]:
            estimator.feature_names_in_ = np.array(columns.names, dtype=object)
        estimator._adopt(model, columns, {key: _from_json(value) for key, value in state["record"].items()})
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"The model's Python state is damaged, or from a newer ridgepursuit: {error!r}") from error
    return estimator


def save(estimator: "RidgeModel", path: str | os.PathLike[str]) -> None:
    _with_state(estimator).save(_file_name(path))


def load(path: str | os.PathLike[str]) -> Any:
    """Read an estimator written by its `save`, or a model saved from C++ or C. Nothing in the file is executed.

    A damaged file, or one from a newer release, raises `ValueError`.
    """
    return _restore(core.Model.load(_file_name(path)))


def _file_name(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("The path contains a null byte")
    return name
