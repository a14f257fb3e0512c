"""Reads one column of a pandas or polars frame as numbers, times or labels."""

import datetime
import re
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ridgepursuit._native import Floats

Kind = Literal["number", "time", "category"]

MISSING = "(missing)"
_MISSING_TEXT = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "?", ".", "-"])
_ISO_DATE = re.compile(r"\d{4}(-(0\d|1[0-2])|[-/]\d\d[-/]\d\d([T ]\d\d:\d\d.*)?)")
_POLARS_NUMBERS = frozenset(["Float32", "Float64", "Int8", "Int16", "Int32", "Int64"])
_DAY = 86400.0
# Digits with separators, units or bounds, and dates in other forms: "1,200", "$5", "<0.1", "01/02/2024".
_DECORATED_NUMBER = re.compile(
    r"[-+<>$€£ ]*\d[\d,. ]*[%$€£]?|(\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d{4}/\d\d?/\d\d?)( \d.*)?"
)


def is_frame(X: object) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def frame_columns(frame: Any) -> list[Any]:
    return list(frame.get_columns()) if hasattr(frame, "get_columns") else [column for _, column in frame.items()]


def is_numeric_frame(frame: Any) -> bool:
    """Whether every column's type converts to floats exactly as `read_numbers` would convert it."""
    return all(
        dtype.kind in "biuf"
        if isinstance(dtype, np.dtype)
        else hasattr(dtype, "is_float") and str(dtype) in _POLARS_NUMBERS
        for dtype in set(frame.dtypes)
    )


class Row:
    """One row of Python values, with as much of a frame's and a column's interface as is read here."""

    dtype = "object"
    dtypes = (dtype,)

    def __init__(self, cells: dict[str, Any]) -> None:
        self.columns, self.shape, self._cells = list(cells), (1, len(cells)), list(cells.values())
        self.name = self.columns[0]

    def get_columns(self) -> list["Row"]:
        return [Row({name: cell}) for name, cell in zip(self.columns, self._cells, strict=True)]

    def to_list(self) -> list[Any]:
        return [None if str(cell) in ("<NA>", "NaT") else cell for cell in self._cells]

    def to_numpy(self) -> NDArray[Any]:
        return np.array(self._cells, dtype=object)


def row_cells(x: Any) -> dict[str, Any] | None:
    """The cells by name, if x is a mapping, a pandas row or a one-row frame."""
    if is_frame(x):
        if x.shape[0] != 1:
            raise ValueError(f"Expected one row, not {x.shape[0]}")
        return {str(column.name): column.to_list()[0] for column in frame_columns(x)}
    return {str(name): cell for name, cell in x.items()} if hasattr(x, "items") else None


def _is_declared_category(column: Any) -> bool:
    return str(column.dtype).lower().startswith(("categor", "enum", "dictionary"))


def _distinct(column: Any) -> tuple[list[Any], NDArray[np.intp]]:
    """The column's distinct values, with None for any missing one, and each row's position among them."""
    if hasattr(column, "factorize"):
        codes, values = column.factorize()
        return [*values, None], np.asarray(codes)
    positions: dict[Any, int] = {}
    codes = np.array([positions.setdefault(value, len(positions)) for value in column.to_list()], dtype=np.intp)
    return [None if value != value else value for value in positions], codes


def _days(times: NDArray[Any]) -> Floats:
    return np.asarray((times - np.datetime64(0, "D") if times.dtype.kind == "M" else times) / np.timedelta64(1, "D"))


def _as_number(value: Any) -> float | None:
    """The value as a number, with times in days; NaN if it is missing, and None if it is neither."""
    if isinstance(value, str):
        text = value.strip()
        if text.lower() in _MISSING_TEXT:
            return np.nan
        try:
            if _ISO_DATE.fullmatch(text):
                return _as_number(
                    datetime.datetime.fromisoformat(
                        text.replace("Z", "+00:00").replace("/", "-") + "-01" * (len(text) == 7)
                    )
                )
            return None if "_" in text else float(text)
        except ValueError:
            return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return float(_days(np.asarray(value)))
    if isinstance(value, datetime.datetime):
        return (value if value.tzinfo else value.replace(tzinfo=datetime.timezone.utc)).timestamp() / _DAY
    if isinstance(value, datetime.date):
        return float((value - datetime.date(1970, 1, 1)).days)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds() / _DAY
    if isinstance(value, datetime.time):
        return (value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6) / _DAY
    if hasattr(value, "to_timestamp"):
        return _as_number(value.to_timestamp())
    if value is None:
        return np.nan
    return float(value) if isinstance(value, Real | Decimal | np.bool_) else None


def _is_time(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_ISO_DATE.fullmatch(value.strip()))
    return isinstance(
        value, datetime.date | datetime.timedelta | datetime.time | np.datetime64 | np.timedelta64
    ) or hasattr(value, "to_timestamp")


def _plain_array(column: Any) -> NDArray[Any] | None:
    """The column as a NumPy array of numbers or times, if it is one."""
    if _is_declared_category(column) or str(column.dtype).lower().startswith("str"):
        return None
    array = np.asarray(column.to_numpy())
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r}")
    return array if array.dtype.kind in "biufmM" else None


def column_kind(column: Any) -> Kind:
    """Text counts as numbers or dates if all of it reads as such, unless its type declares categories."""
    array = _plain_array(column)
    if array is not None:
        return "time" if array.dtype.kind in "mM" else "number"
    if _is_declared_category(column):
        return "category"
    values = _distinct(column)[0]
    unread = [value for value in values if _as_number(value) is None]
    if not unread:
        if any(map(_is_time, values)):
            return "time"
        # A few numerals in text may be labels, among which a word turns up later.
        return (
            "category"
            if len(values) <= 8
            and any(isinstance(value, str) and _as_number(value) == _as_number(value) for value in values)
            else "number"
        )
    numeric = len(values) - len(unread) + sum(bool(_DECORATED_NUMBER.fullmatch(str(value))) for value in unread)
    if len(values) > 20 and numeric > 0.9 * len(values):
        raise ValueError(
            f"Column {column.name!r} looks like numbers or dates, but holds text such as {unread[0]!r}. "
            "Convert it, or give it a categorical type."
        )
    return "category"


def read_numbers(column: Any, is_time: bool) -> Floats:
    """Missing cells are NaN; times are days since 1970, in UTC."""
    array = _plain_array(column)
    if array is None:
        values, codes = _distinct(column)
        numbers = [_as_number(value) for value in values]
        if None in numbers:
            wanted = "dates, as such or in ISO form" if is_time else "numeric"
            raise ValueError(
                f"Column {column.name!r} must be {wanted}, but holds {values[numbers.index(None)]!r}. "
                "If its values are labels, give it a categorical type when fitting."
            )
        return np.array(numbers, dtype=float)[codes]
    if is_time and array.dtype.kind not in "mM" and not np.isnan(array).all():
        raise ValueError(f"Column {column.name!r} must hold dates or durations, but holds numbers")
    return _days(array) if array.dtype.kind in "mM" else array.astype(float, copy=False)


def _as_label(value: Any) -> str:
    # A column of whole numbers turns into floats when it gains a missing cell.
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return MISSING if value is None else str(value).strip() or MISSING


def read_labels(column: Any) -> tuple[list[str], NDArray[np.intp]]:
    """The column's labels, and each row's position among them."""
    values, codes = _distinct(column)
    return [_as_label(value) for value in values], codes
