"""Saving and loading. The core writes the file; an estimator's own state travels in it as JSON."""

import base64
import dataclasses
import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ridgepursuit._estimator import RidgeModel, fitted_model
from ridgepursuit._fitted import FittedModel, Record
from ridgepursuit._format1 import migrated_record, migrated_schema
from ridgepursuit._native import core
from ridgepursuit._reading.cells import is_missing
from ridgepursuit._reading.tables import named_cells
lazy import ridgepursuit

_KEY = "ridgepursuit.python"


def _classes() -> dict[str, type[RidgeModel]]:
    """The only classes that a file can name."""
    return {
        name: getattr(ridgepursuit, name) for name in ridgepursuit.__all__ if name.endswith(("Regressor", "Classifier"))
    }


def _to_json(value: Any) -> Any:
    """Whatever is not a strict JSON scalar or list becomes {kind: contents}."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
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
    if isinstance(value, RidgeModel):
        if value.__sklearn_is_fitted__():
            return {"model": base64.b64encode(_with_state(value).to_bytes()).decode()}
        return {"estimator": _describe(value)}
    if (cells := named_cells(value)) is not None:
        return _to_json(cells)
    array = np.asarray(value)
    if array.dtype.kind in "mM":
        return {"array": [array.dtype.str, array.astype(np.int64).tolist()]}
    if array.dtype.kind == "O" and array.ndim == 0:
        return None if is_missing(value) else str(value)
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
    return {"float": float, "tuple": tuple, "set": set, "dict": dict}[kind](contents)


def _describe(estimator: RidgeModel) -> dict[str, Any]:
    own: Any = next(cls for cls in type(estimator).__mro__ if cls in _classes().values())
    parameters = {name: getattr(estimator, name) for name in own._get_param_names()}
    return {"class": own.__name__, "parameters": {name: _to_json(value) for name, value in parameters.items()}}


def _build(description: dict[str, Any]) -> RidgeModel:
    parameters = {name: _from_json(value) for name, value in description["parameters"].items()}
    return _classes()[description["class"]](**parameters)


def _with_state(estimator: RidgeModel) -> core.Model:
    fitted = fitted_model(estimator)
    state = _describe(estimator) | {
        "has_names": hasattr(estimator, "feature_names_in_"),
        "record": {field.name: _to_json(getattr(fitted.record, field.name)) for field in dataclasses.fields(Record)},
    }
    return fitted.model.with_metadata(json.dumps({_KEY: state}, allow_nan=False))


def _native_state(model: core.Model) -> dict[str, Any]:
    """The state for a model that was saved from C++ or C."""
    info = model.info()
    outputs, is_classifier = len(info.baseline), info.link in (core.Link.logit, core.Link.softmax)
    family = "BandNeighbors" if model.neighbor_info() else "ProjectionPursuit"
    return {
        "class": family + ("Classifier" if is_classifier else "Regressor"),
        "parameters": {},
        "has_names": any(column.name != f"x{j}" for j, column in enumerate(model.schema().columns)),
        "record": {"is_flat": outputs == 1, "classes": _to_json(np.arange(max(outputs, 2))) if is_classifier else None},
    }


def _restore(model: core.Model) -> RidgeModel:
    try:
        text = model.metadata()
        state = json.loads(text)[_KEY] if text.startswith(f'{{"{_KEY}"'.encode()) else _native_state(model)
        record = {key: _from_json(value) for key, value in state["record"].items()}
        if "columns" in state:
            model, record = model.with_schema(migrated_schema(state["columns"])), migrated_record(record)
        estimator = _build(state)
        fitted = FittedModel(model, Record(**record), getattr(estimator, "projection_dim", 1))
        if state["has_names"]:
            estimator.feature_names_in_ = np.array(fitted.reader.names, dtype=object)
        estimator._adopt(fitted)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"The model's Python state is damaged, or from a newer ridgepursuit: {error!r}") from error
    return estimator


def save(estimator: RidgeModel, path: str | os.PathLike[str]) -> None:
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
