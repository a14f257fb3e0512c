"""One column's cells, whichever library held them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import get_pandas
from numpy.typing import NDArray

# On fewer rows, a frame library's own calls cost more than a Python loop.
_LEAST_NATIVE_ROWS = 500


@dataclass(frozen=True)
class Distinct:
    """A column of Python objects: its distinct values, with None for missing ones, and each row's among them."""

    values: list[Any]
    codes: NDArray[np.integer[Any]]
    #: Whether its type says that it holds categories.
    is_declared: bool = False


#: An array holds numbers, bools, dates or durations.
Cells = NDArray[Any] | Distinct


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | Decimal):
        return math.isnan(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return bool(np.isnat(value))
    pandas = get_pandas()
    return (
        value is None or value is np.ma.masked or (pandas is not None and (value is pandas.NA or value is pandas.NaT))
    )


def _distinct_objects(values: Sequence[Any], is_declared: bool = False) -> Distinct:
    places: dict[Any, int] = {}
    codes = np.fromiter((places.setdefault(value, len(places)) for value in values), np.intp, len(values))
    return Distinct([None if is_missing(value) else value for value in places], codes, is_declared)


def as_distinct(cells: Cells) -> Distinct:
    if isinstance(cells, Distinct):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    return Distinct([None if is_missing(value) else value for value in values], codes)


def array_cells(array: NDArray[Any], name: str) -> Cells:
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r}")
    if array.dtype.kind in "biufmM":
        return array
    values = array.astype(str).tolist() if array.dtype.kind == "S" else array.tolist()
    if set(map(type, values)) <= {float, np.float64}:
        return np.array(values)
    try:
        return _distinct_objects(values)
    except TypeError as error:
        raise TypeError(f"In column {name!r}, each argument must be a string, a date or a number: {error}") from error


def series_cells(series: nw.Series[Any], name: str) -> Cells:
    dtype = series.dtype
    is_declared = dtype in (nw.Categorical, nw.Enum)
    if not is_declared and dtype != nw.String:
        return array_cells(series.to_numpy(), name)
    if len(series) < _LEAST_NATIVE_ROWS:
        return _distinct_objects(series.to_list(), is_declared)
    if series.implementation.is_pandas_like():
        # Its categories may be of any type, and narwhals gives no codes. A missing cell's is -1.
        codes, values = series.to_native().factorize()
        return Distinct([*values.tolist(), *[None] * bool(codes.min() < 0)], codes, is_declared)
    text = series.cast(nw.String).fill_null("")
    labels = text.unique().to_list()
    codes = text.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32).to_numpy()
    return Distinct([label or None for label in labels], codes, is_declared)
