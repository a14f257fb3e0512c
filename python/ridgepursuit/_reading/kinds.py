"""Decides what kind of column the training cells make."""

import warnings
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ridgepursuit._native import Floats, core
from ridgepursuit._reading.cells import Cells, Distinct
from ridgepursuit._reading.columns import ColumnReader, Reader
from ridgepursuit._reading.labels import MISSING, label_of
from ridgepursuit._reading.numbers import as_number, count_amounts, is_blank
from ridgepursuit._reading.tables import Table
from ridgepursuit._reading.times import array_times, is_time, read_times

Kind = core.ColumnKind

# Fewer distinct numerals in text may be labels, among which a word turns up later.
_LEAST_NUMERALS = 8
# Up to this many amounts that repeat, such as "36 months" and "60 months", lose nothing as levels.
_MOST_AMOUNT_LEVELS = 20
# The share of a column's values that "nearly all" are, and the rows that it takes to tell.
_NEARLY_ALL = 0.9
_LEAST_JUDGED_ROWS = 10
# Text that is no label is recognised on this many of its distinct values.
_JUDGED_VALUES = 100


class IdentifierWarning(UserWarning):
    """A column of text was left out, because nearly every row has a value of its own."""


def _refuse_amounts(values: Sequence[Any], name: str) -> None:
    """Levels would lose the order of text that nearly all holds quantities."""
    judged = sorted(values, key=str)[:: -(-len(values) // _JUDGED_VALUES)]
    unread = [value for value in judged if as_number(value) is None]
    amounts = count_amounts([value for value in unread if isinstance(value, str)])
    spare = (1 - _NEARLY_ALL) * len(judged)
    is_numeric = len(unread) - amounts < spare
    # Parsing is slow, so a few values show first whether there are dates at all.
    has_dates = any(map(is_time, unread[:: -(-len(unread) // _LEAST_JUDGED_ROWS) or 1]))
    if is_numeric or (has_dates and sum(not is_time(value) for value in unread) < spare):
        odd = (value for value in values if as_number(value) is None and (is_numeric or not is_time(value)))
        raise ValueError(
            f"Column {name!r} looks like numbers or dates, but holds text such as {next(chain(odd, unread))!r}. "
            "Convert it, or give it a categorical type."
        )


def _learn_category(cells: Distinct, name: str) -> tuple[ColumnReader, Floats]:
    labels = [label_of(value) for value in cells.values]
    levels = sorted(set(labels) - {MISSING})
    rows = int(np.array([label != MISSING for label in labels])[cells.codes].sum())
    is_unique = not cells.is_declared and rows >= _LEAST_JUDGED_ROWS and len(levels) > _NEARLY_ALL * rows
    present = [value for value in cells.values if not is_blank(value)]
    if present and not cells.is_declared and (is_unique or len(levels) > _MOST_AMOUNT_LEVELS):
        _refuse_amounts(present, name)
    if is_unique:
        message = (
            f"Column {name!r} is left out: with {len(levels):,} distinct values in {rows:,} rows, it looks like an "
            "identifier. To use it, convert it to numbers or dates, or give it a categorical type."
        )
        warnings.warn(message, IdentifierWarning, stacklevel=5)
    if is_unique or not levels:
        return ColumnReader(name, Kind.unused), np.full(len(cells.codes), np.nan)
    places = {level: place for place, level in enumerate(levels)}
    return ColumnReader(name, Kind.category, levels), np.array([places.get(label, np.nan) for label in labels], float)[
        cells.codes
    ]


def _learn_column(cells: Cells, name: str) -> tuple[ColumnReader, Floats]:
    """Text counts as numbers or times if all of it reads as such, unless its type declares categories."""
    if not isinstance(cells, Distinct):
        if cells.dtype.kind not in "mM":
            return ColumnReader(name, Kind.number), cells
        days, form = array_times(cells)
        return ColumnReader(name, Kind.time, time_form=form), days
    if cells.is_declared:
        return _learn_category(cells, name)
    numbers = [as_number(value) for value in cells.values]
    if None not in numbers:
        present = [value for value in cells.values if not is_blank(value)]
        if len(present) >= _LEAST_NUMERALS or not any(isinstance(value, str) for value in present):
            return ColumnReader(name, Kind.number), np.array(numbers)[cells.codes]
    elif times := read_times(cells.values, name):
        return ColumnReader(name, Kind.time, time_form=times.form), times.days[cells.codes]
    return _learn_category(cells, name)


def learn_reader(table: Table) -> tuple[Reader, Floats]:
    """A reader for tables like this one, and this one's raw rows."""
    names, raw = table.names, table.numbers()
    if raw is not None:
        columns = [ColumnReader(name, Kind.number) for name in names]
    else:
        columns, raw = [], np.empty(table.shape, order="F")
        for j, cells in enumerate(table.cells(names)):
            assert cells is not None
            column, raw[:, j] = _learn_column(cells, names[j])
            columns.append(column)
    for j in np.flatnonzero(np.isnan(raw[0])).tolist():
        if np.isnan(raw[:, j]).all():
            columns[j] = ColumnReader(names[j], Kind.unused)
    return Reader(columns), raw
