"""Frames, arrays and lists of rows, as one kind of table."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from ridgepursuit._native import Floats, core
from ridgepursuit._reading.cells import Cells, array_cells, series_cells
from ridgepursuit._reading.labels import encodable


@dataclass(frozen=True)
class Table:
    data: NDArray[Any] | nw.DataFrame[Any]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def native(self) -> Any:
        return self.data if isinstance(self.data, np.ndarray) else self.data.to_native()

    @property
    def frame_names(self) -> list[Any] | None:
        """A frame's column names, which pandas allows to be of any type."""
        return None if isinstance(self.data, np.ndarray) else self.data.columns

    @property
    def names(self) -> list[str]:
        given = self.frame_names
        return [f"x{j}" for j in range(self.shape[1])] if given is None else [encodable(str(name)) for name in given]

    def keep(self, rows: NDArray[np.bool_]) -> Table:
        return Table(self.data[rows] if isinstance(self.data, np.ndarray) else self.data[np.flatnonzero(rows)])

    def first_row(self) -> list[Any]:
        """As Python values of the columns' own types."""
        if isinstance(self.data, np.ndarray):
            return list(self.data[0])
        # pandas would give a row of numbers one type, which may round a large integer.
        is_pandas = self.data.implementation.is_pandas_like()
        return list(self.native.to_numpy(dtype=object)[0] if is_pandas else self.data.rows()[0])

    def numbers(self) -> Floats | None:
        """All cells at once, if every column's type is numeric. Doubles are not copied."""
        if isinstance(self.data, np.ndarray):
            kind = self.data.dtype.kind
            is_numeric = kind in "biuf" or (kind == "O" and all(type(cell) in (float, int) for cell in self.data.flat))
            return self.data.astype(np.float64, copy=False) if is_numeric else None
        if all(dtype.is_numeric() or dtype == nw.Boolean for dtype in set(self.data.schema.dtypes())):
            # pandas refuses this for its own missing value.
            with suppress(TypeError, ValueError):
                return np.asarray(self.native, dtype=np.float64)
        return None

    def for_prediction(self) -> Table:
        """One row of a frame as an array of objects, which is quicker to read than a series for each cell."""
        if isinstance(self.data, np.ndarray) or len(self.data) > 1:
            return self
        return Table(np.fromiter(self.first_row(), object)[None])

    def cells(self, names: Sequence[str | None]) -> Iterator[Cells | None]:
        """Each column's cells. `names` serve in errors; a column that has none is skipped."""
        read = array_cells if isinstance(self.data, np.ndarray) else series_cells
        columns: Iterable[Any] = self.data.T if isinstance(self.data, np.ndarray) else self.data.iter_columns()
        return (None if name is None else read(column, name) for column, name in zip(columns, names, strict=True))


def _as_frame(X: Any, name: str) -> nw.DataFrame[Any] | None:
    if isinstance(X, np.ndarray | list | tuple | dict):
        return None
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise ValueError(f"{name} is a lazy frame; collect or compute it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def _as_array(X: Any) -> Any:
    if np.ma.isMaskedArray(X):
        is_numeric = X.dtype.kind in "biuf"
        return np.ma.filled(X.astype(float), np.nan) if is_numeric else np.array(X.tolist(), dtype=object)
    if isinstance(X, list | tuple):
        array = np.asarray(X)
        # NumPy would turn the numbers beside any text into text, and round large integers beside floats.
        is_changed = array.dtype.kind in "US" or (array.dtype.kind == "f" and (abs(array) >= 2**53).any())
        return np.asarray(X, dtype=object) if is_changed else array
    return X


def as_table(X: Any, name: str = "X") -> Table:
    frame = _as_frame(X, name)
    if frame is not None and 0 in frame.shape:
        raise ValueError(f"{name} is empty: its shape is {frame.shape}")
    table = Table(
        check_array(_as_array(X), dtype=None, ensure_all_finite=False, input_name=name) if frame is None else frame
    )
    if table.shape[1] > core.MAX_INPUTS:
        raise ValueError(f"{name} has {table.shape[1]} columns; the limit is {core.MAX_INPUTS}")
    return table


def named_cells(x: Any, name: str = "x") -> dict[str, Any] | None:
    """One row's cells by name, if x is a mapping, a pandas row or a one-row frame."""
    frame = _as_frame(x, name)
    if frame is None:
        return {str(column): cell for column, cell in x.items()} if hasattr(x, "items") else None
    if len(frame) != 1:
        raise ValueError(f"Expected one row, not {len(frame)}")
    return dict(zip(map(str, frame.columns), Table(frame).first_row(), strict=True))


def row_table(x: Any, name: str, columns: Sequence[str], has_names: bool) -> Table:
    """One row, given by name or in the order of the columns."""
    cells = named_cells(x, name)
    if cells is not None and (has_names or cells.keys() == set(columns)):
        if differing := sorted(cells.keys() ^ set(columns)):
            raise ValueError(f"{name} must have the fitted columns; these differ: {differing}")
        x = [cells[column] for column in columns]
    elif cells is not None:
        x = list(cells.values())
    row = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
    if row.shape not in ((len(columns),), (1, len(columns))):
        raise ValueError(f"{name} must be one row of {len(columns)} values, not of shape {row.shape}")
    return as_table(row.reshape(1, -1), name)
