"""The table of names, levels and fill values that turns users' columns into the core's inputs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from ridgepursuit._cells import (
    Kind,
    Row,
    column_kind,
    frame_columns,
    is_frame,
    is_numeric_frame,
    read_labels,
    read_numbers,
    row_cells,
)
from ridgepursuit._native import Floats, core

# Rarer levels share one input.
MIN_LEVEL_ROWS = 2
MAX_LEVELS = 100


@dataclass
class Column:
    """One of the user's columns.

    A number or a time gives its own input, and a second that marks missing cells if training had any.
    A category gives an input for each of `levels`, and one for all other levels if it has a rare one.
    `fill` holds the inputs of a missing number or an unseen level.
    """

    name: str
    kind: Kind = "number"
    fill: list[float] = field(default_factory=lambda: [0.0])
    levels: list[str] = field(default_factory=list)
    # The first of exactly two levels needs no input.
    reference: str | None = None

    @property
    def input_names(self) -> list[str]:
        if self.kind != "category":
            return [self.name, f"{self.name} (missing)"][: len(self.fill)]
        return [f"{self.name}={level}" for level in [*self.levels, "(other)"][: len(self.fill)]]

    def encode(self, source: Any, out: Floats) -> None:
        if self.kind == "category":
            labels, codes = read_labels(source)
            known = dict(zip(self.levels, np.eye(len(self.fill)), strict=False)) | {self.reference: np.zeros(1)}
            out[:] = np.array([known.get(label, self.fill) for label in labels])[codes]
            return
        out[:, 0] = source if isinstance(source, np.ndarray) else read_numbers(source, self.kind == "time")
        out[:, 1:] = 0
        out[np.isnan(out[:, 0])] = self.fill


def check_width(columns: int) -> None:
    if columns > core.MAX_INPUTS:
        raise ValueError(f"X has {columns} columns; the limit is {core.MAX_INPUTS}")


def _learn_category(name: str, source: Any) -> Column:
    labels, codes = read_labels(source)
    levels, ranks = np.unique(np.array(labels, dtype=object), return_inverse=True)
    cells = ranks[codes]
    encoder = OneHotEncoder(min_frequency=MIN_LEVEL_ROWS, max_categories=MAX_LEVELS + 1).fit(cells[:, None])
    rare = encoder.infrequent_categories_[0]
    common = np.setdiff1d(encoder.categories_[0], [] if rare is None else rare)
    if rare is not None:
        return Column(name, "category", [0.0] * len(common) + [1.0], levels[common].tolist())
    # An unseen level stands for the commonest: a mixture of levels could fall where the curves have no data.
    fill = (1.0 * (common == np.bincount(cells).argmax())).tolist()
    if len(common) == 2:
        return Column(name, "category", fill[1:], [levels[common[1]]], levels[common[0]])
    return Column(name, "category", fill, levels[common].tolist())


def _learn_number(name: str, kind: Kind, values: Floats) -> Column:
    if np.isinf(values).any():
        raise ValueError(f"X contains infinity in column {name!r}")
    if not np.isnan(values).any():
        return Column(name, kind, [float(values.mean())])
    imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(values[:, None])
    return Column(name, kind, [float(imputer.statistics_[0]), 1.0])


@dataclass
class ColumnTable:
    columns: list[Column]

    @classmethod
    def learn(cls, X: Any) -> "ColumnTable":
        """From a frame or a float array."""
        check_width(X.shape[1])
        if not is_frame(X):
            means = np.einsum("ij->j", X) / len(X)
            if np.isfinite(means).all():
                return cls([Column(f"x{j}", "number", [mean]) for j, mean in enumerate(means.tolist())])
            return cls([_learn_number(f"x{j}", "number", X[:, j]) for j in range(X.shape[1])])
        columns = []
        for source in frame_columns(X):
            name, kind = str(source.name), column_kind(source)
            is_category = kind == "category"
            columns.append(
                _learn_category(name, source)
                if is_category
                else _learn_number(name, kind, read_numbers(source, kind == "time"))
            )
        table = cls(columns)
        if len(table.owners) > core.MAX_INPUTS:
            raise ValueError(f"X's categories expand to {len(table.owners)} inputs; the limit is {core.MAX_INPUTS}")
        return table

    def __post_init__(self) -> None:
        widths = [len(column.fill) for column in self.columns]
        #: The column of each input, and each column's first input.
        self.owners = np.repeat(np.arange(len(widths)), widths)
        self.starts = np.cumsum([0, *widths[:-1]])
        self.is_category = np.array([column.kind == "category" for column in self.columns])
        self.is_plain = len(self.owners) == len(widths) and not self.is_category.any()

    @cached_property
    def _has_times(self) -> bool:
        return any(column.kind == "time" for column in self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def input_names(self) -> list[str]:
        return [name for column in self.columns for name in column.input_names]

    def encode_row(self, x: Any, name: str, has_names: bool) -> Floats:
        """One row, given by name or in the order of the columns."""
        cells = row_cells(x)
        if cells is not None and has_names:
            if differing := sorted(cells.keys() ^ set(self.names)):
                raise ValueError(f"{name} must have the fitted columns; these differ: {differing}")
            values = [cells[column] for column in self.names]
        else:
            array = np.array(x if cells is None else list(cells.values()), dtype=object)
            if array.shape not in ((len(self.columns),), (1, len(self.columns))):
                raise ValueError(f"{name} must be one row of {len(self.columns)} values, not of shape {array.shape}")
            values = list(array.flat)
        return self.encode(Row(dict(zip(self.names, values, strict=True))), name)

    def encode(self, X: Any, name: str = "X") -> Floats:
        """A frame or a float array as finite inputs. A clean array is returned as it is."""
        if self.is_plain and (not is_frame(X) or (not self._has_times and is_numeric_frame(X))):
            array = np.asarray(X, dtype=float)
            if core.all_finite(array):
                return array
        if not is_frame(X) and self.is_category.any():
            raise ValueError(f"{name} must be a data frame, because the model was fitted on one with categories")
        out = np.empty((X.shape[0], len(self.owners)), order="F")
        for column, source, start in zip(
            self.columns, frame_columns(X) if is_frame(X) else X.T, self.starts, strict=True
        ):
            column.encode(source, out[:, start : start + len(column.fill)])
            if np.isinf(out[:, start]).any():
                raise ValueError(f"{name} contains infinity in column {column.name!r}")
        return out
