"""Reads tables as the raw rows of a model whose columns are known."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ridgepursuit._native import Floats, core
from ridgepursuit._reading.cells import Cells, Distinct, as_distinct
from ridgepursuit._reading.labels import Levels, label_of
from ridgepursuit._reading.numbers import as_number, is_blank
from ridgepursuit._reading.tables import Table
from ridgepursuit._reading.times import Form, array_times, is_time, read_times

Kind = core.ColumnKind


class UnseenLevelWarning(UserWarning):
    """Rows have a level that training did not, and are predicted as an average level."""


@dataclass(frozen=True)
class ColumnReader:
    name: str
    kind: Kind
    levels: Sequence[str] = ()
    #: What a column of times held in training, if that is known.
    time_form: Form | None = None

    def read(self, cells: Cells) -> Floats:
        if self.kind == Kind.category:
            return self._read_levels(as_distinct(cells))
        return self._read_times(cells) if self.kind == Kind.time else self._read_numbers(cells)

    def _wrong_kind(self, wanted: str, found: str, advice: str = "") -> ValueError:
        return ValueError(f"Column {self.name!r} must {wanted}, but holds {found}.{advice}")

    def _read_numbers(self, cells: Cells) -> Floats:
        if not isinstance(cells, Distinct):
            if cells.dtype.kind in "mM":
                raise self._wrong_kind("be numeric", "dates or durations")
            return cells
        numbers = [as_number(value) for value in cells.values]
        if None in numbers:
            advice = " If its values are labels, give it a categorical type when fitting."
            raise self._wrong_kind("be numeric", repr(cells.values[numbers.index(None)]), advice)
        return np.asarray(np.array(numbers, dtype=float).take(cells.codes))

    def _read_times(self, cells: Cells) -> Floats:
        wanted = {None: "hold dates or durations", "duration": "hold durations"}.get(self.time_form, "hold dates")
        if isinstance(cells, Distinct) or cells.dtype.kind not in "mM":
            cells = as_distinct(cells)
            if all(map(is_blank, cells.values)):
                return np.full(len(cells.codes), np.nan)
            times = read_times(cells.values, self.name, self.time_form)
            if times is None:
                odd = (repr(value) for value in cells.values if not is_blank(value) and not is_time(value))
                raise self._wrong_kind(wanted, next(odd, "times in other forms than those fitted"))
            days, form = times.days.take(cells.codes), times.form
        else:
            days, form = array_times(cells)
        if self.time_form and (form == "duration") != (self.time_form == "duration") and not np.isnan(days).all():
            raise self._wrong_kind(wanted, "durations" if form == "duration" else "dates")
        return np.asarray(days)

    @cached_property
    def _levels(self) -> Levels:
        return Levels(self.levels)

    def _read_levels(self, cells: Distinct) -> Floats:
        found = [self._levels.cell(value) for value in cells.values]
        raw: Floats = np.array([core.UNSEEN_LEVEL if cell is None else cell for cell in found], float)[cells.codes]
        unseen = [value for value, cell in zip(cells.values, found, strict=True) if cell is None]
        if unseen and self.levels:
            self._report_unseen(unseen, cells, int(np.count_nonzero(raw == core.UNSEEN_LEVEL)))
        return raw

    def _report_unseen(self, unseen: list[Any], cells: Distinct, rows: int) -> None:
        is_all = len(unseen) == sum(value is not None for value in cells.values)
        is_other_kind = all(
            not isinstance(value, str) and (as_number(value) is not None or is_time(value)) for value in unseen
        )
        if is_all and is_other_kind and self._levels.are_words:
            raise self._wrong_kind(f"hold labels such as {self.levels[-1]!r}", label_of(unseen[0]))
        warnings.warn(
            f"Column {self.name!r} has a level that training did not in {rows:,} of {len(cells.codes):,} rows, "
            f"such as {label_of(unseen[0])!r}. `outside` marks them.",
            UnseenLevelWarning,
            stacklevel=8,
        )


class Reader:
    def __init__(self, columns: Sequence[ColumnReader]) -> None:
        self.columns = tuple(columns)
        self.names = [column.name for column in columns]
        #: Whether any numeric array already is raw rows.
        self.takes_numbers = all(column.kind in (Kind.number, Kind.unused) for column in columns)

    @classmethod
    def of_schema(cls, schema: core.Schema, time_forms: Mapping[int, Form]) -> Reader:
        return cls([ColumnReader(c.name, c.kind, c.levels, time_forms.get(j)) for j, c in enumerate(schema.columns)])

    @property
    def time_forms(self) -> dict[int, Form]:
        return {j: column.time_form for j, column in enumerate(self.columns) if column.time_form}

    def core_columns(self) -> list[core.Column]:
        described = [core.Column() for _ in self.columns]
        for column, own in zip(described, self.columns, strict=True):
            column.name, column.kind, column.levels = own.name, own.kind, list(own.levels)
        return described

    def read(self, table: Table) -> Floats:
        """The table's raw rows. An array of doubles is returned as it is."""
        table = table.for_prediction()
        if self.takes_numbers and (numbers := table.numbers()) is not None:
            return numbers
        raw = np.empty(table.shape, order="F")
        used = [None if column.kind == Kind.unused else column.name for column in self.columns]
        for j, cells in enumerate(table.cells(used)):
            raw[:, j] = np.nan if cells is None else self.columns[j].read(cells)
        return raw
