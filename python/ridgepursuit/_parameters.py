"""Checks the types of parameters and translates them for the core, which checks their ranges."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ridgepursuit._native import Floats

_LOSSES = ("squared_error", "huber", "quantile", "poisson", "gamma")

# For each parameter: the kind of number that it takes, its least value here, and the words that it takes.
_RULES: dict[str, tuple[type | None, float, Mapping[str, object]]] = {
    "n_terms": (Integral, 0, {"auto": None}),
    "max_terms": (Integral, 0, {}),
    "update": (None, 0, {word: word for word in ("pure", "relaxed", "backfit", "joint")}),
    "span": (Real, -np.inf, {"cv": None}),
    "directions": (Integral, 1, {"any": 0, "axes": 1}),
    "projection_dim": (Integral, 1, {}),
    "loss": (None, 0, {word: word for word in _LOSSES}),
    "quantile": (Real, -np.inf, {}),
    "n_bags": (Integral, 1, {}),
    "tau": (Real, -np.inf, {}),
    "target_loss": (Real, 0, {}),
    "order": (Integral, 1, {"admissible": 0}),
    "penalty": (Real, 0, {}),
    "epsilon": (Real, -np.inf, {"cv": None}),
    "w": (Real, -np.inf, {"cv": None}),
    "ridge": (None, 0, {word: word for word in ("smoother", "sigmoid")}),
}


def core_value(name: str, value: Any) -> Any:
    """The core's form of one parameter."""
    kind, least, words = _RULES[name]
    if isinstance(value, str) and value in words:
        return words[value]
    number: Any = value
    if kind is not None and isinstance(value, kind) and not isinstance(value, bool) and not number < least:
        return min(int(number), 2**31 - 1) if kind is Integral else float(number)
    allowed = [repr(word) for word in words]
    if kind is not None:
        allowed.append(("an integer" if kind is Integral else "a number") + (f" >= {least}" if least >= 0 else ""))
    raise ValueError(f"{name} must be {' or '.join(allowed)}, not {value!r}")


def core_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The core's form of every parameter that has a rule, and a seed."""
    options = {name: core_value(name, value) for name, value in parameters.items() if name in _RULES}
    state = parameters["random_state"]
    is_seed = isinstance(state, Integral) and 0 <= int(state) < 2**64
    return options | {"seed": int(state if is_seed else check_random_state(state).randint(2**31))}


def float_array(values: Any, name: str) -> Floats:
    """The values as doubles, without a copy if they already are."""
    try:
        array = np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("Complex data not supported")
        if array.dtype.kind in "mM":
            raise TypeError("convert dates and durations to numbers first")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error


def float_vector(values: Any, name: str) -> Floats:
    array = float_array(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, not of shape {array.shape}")
    return array
