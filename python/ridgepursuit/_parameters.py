"""Checks the types of parameters and translates them for the core, which checks their ranges and has the defaults."""

from collections.abc import Mapping
from enum import Enum
from numbers import Integral, Real
from typing import Any, Literal, cast

import numpy as np
from sklearn.utils import check_random_state

from ridgepursuit._native import Floats, core

Size = int | Literal["auto"]
Update = Literal["pure", "relaxed", "backfit", "joint"]
Directions = int | Literal["any", "axes"]
LossName = Literal["squared_error", "huber", "quantile", "poisson", "gamma"]
Tunable = float | Literal["cv"]
Seed = int | np.random.RandomState | None

_DIRECTION_WORDS = {"any": 0, "axes": 1}


def _as_tunable(value: float | None) -> Tunable:
    return "cv" if value is None else value


class Defaults:
    """The core's defaults, in the form that the estimators' parameters have."""

    _options, _local, _neighbors = core.Options(), core.LocalOptions(), core.NeighborOptions()

    n_terms: Size = "auto" if _options.n_terms is None else _options.n_terms
    max_terms = _options.max_terms
    #: An atom is a smaller step than a free-form curve.
    max_atoms = 2 * max_terms
    update = cast(Update, _options.update.name)
    span = _as_tunable(_options.span)
    directions: Directions = _options.max_inputs or "any"
    projection_dim = _options.projection_dim
    loss = cast(LossName, _options.loss.name)
    quantile = _options.quantile
    n_bags = _options.n_bags
    tau = _options.tau
    target_loss = _options.target_loss
    random_state = _options.seed
    order = _options.ridgelet.order
    penalty = _options.ridgelet.penalty
    local_epsilon, local_w = _as_tunable(_local.epsilon), _as_tunable(_local.w)
    neighbor_epsilon, neighbor_w = _as_tunable(_neighbors.epsilon), _as_tunable(_neighbors.w)


def _refusal(name: str, value: Any, allowed: list[str]) -> ValueError:
    return ValueError(f"{name} must be {' or '.join(allowed)}, not {value!r}")


def integer[Word](name: str, value: Any, least: int, words: Mapping[str, Word]) -> int | Word:
    if isinstance(value, str) and value in words:
        return words[value]
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return min(int(value), 2**31 - 1)
    raise _refusal(name, value, [*map(repr, words), f"an integer >= {least}"])


def number(name: str, value: Any, least: float | None = None) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and (least is None or not float(value) < least):
        return float(value)
    raise _refusal(name, value, ["a number" if least is None else f"a number >= {least}"])


def tunable(name: str, value: Any) -> float | None:
    if isinstance(value, str) and value == "cv":
        return None
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    raise _refusal(name, value, ["'cv'", "a number"])


def member[Member: Enum](name: str, value: Any, kind: type[Member], but: Member | None = None) -> Member:
    """The member of this name, other than `but`."""
    allowed = {option.name: option for option in kind if option is not but}
    if isinstance(value, str) and value in allowed:
        return allowed[value]
    raise _refusal(name, value, [*map(repr, allowed)])


def core_options(given: Mapping[str, Any]) -> core.Options:
    """The options for the parameters that estimators share. Those that one lacks keep their defaults."""
    given, options = {**vars(Defaults), **given}, core.Options()
    options.n_terms = integer("n_terms", given["n_terms"], 0, {"auto": None})
    options.max_terms = integer("max_terms", given["max_terms"], 0, {})
    options.update = member("update", given["update"], core.Update)
    options.span = tunable("span", given["span"])
    options.max_inputs = integer("directions", given["directions"], 1, _DIRECTION_WORDS)
    options.projection_dim = integer("projection_dim", given["projection_dim"], 1, {})
    options.loss = member("loss", given["loss"], core.LossKind, but=core.LossKind.log_loss)
    options.quantile = number("quantile", given["quantile"])
    options.n_bags = integer("n_bags", given["n_bags"], 1, {})
    options.tau = number("tau", given["tau"])
    options.target_loss = number("target_loss", given["target_loss"], 0)
    state = given["random_state"]
    is_seed = isinstance(state, Integral) and 0 <= int(state) < 2**64
    options.seed = int(state if is_seed else check_random_state(state).randint(2**31))
    return options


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
