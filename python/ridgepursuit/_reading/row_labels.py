"""The groups and the times of rows, as numbers that sort as they do."""

from typing import Any

import numpy as np

from ridgepursuit._native import Floats
from ridgepursuit._reading.cells import Cells, Distinct, array_cells, as_distinct
from ridgepursuit._reading.labels import MISSING, label_of
from ridgepursuit._reading.numbers import as_number
from ridgepursuit._reading.times import array_times, read_times


def _cells(values: Any, name: str, rows: int) -> Cells:
    # A list that mixes text with NaN would become all text.
    array = np.array(values, dtype=object) if isinstance(values, list | tuple) else np.asarray(values)
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"{name} must have one value for each of the {rows} rows of X; its shape is {array.shape}")
    if np.ma.is_masked(values):
        array = np.array(values.tolist(), dtype=object)
    return array_cells(array.ravel(), name)


def read_groups(values: Any, rows: int) -> Floats:
    """The rank of each row's label; NaN if it is missing."""
    distinct = as_distinct(_cells(values, "groups", rows))
    labels = np.array([label_of(value) for value in distinct.values], dtype=object)
    ranks = np.unique(labels, return_inverse=True)[1]
    return np.asarray(np.where(labels == MISSING, np.nan, ranks)[distinct.codes])


def read_time(values: Any, rows: int) -> Floats:
    """Numbers, or days; NaN if missing."""
    distinct = _cells(values, "time", rows)
    if not isinstance(distinct, Distinct):
        return array_times(distinct).days if distinct.dtype.kind in "mM" else distinct.astype(float)
    numbers = [as_number(value) for value in distinct.values]
    if None not in numbers:
        return np.asarray(np.array(numbers)[distinct.codes])
    if (times := read_times(distinct.values, "time")) is None:
        raise ValueError("time must hold numbers, dates or durations")
    return np.asarray(times.days[distinct.codes])
