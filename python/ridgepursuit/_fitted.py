"""A fitted model, frozen. Estimators, reports, plots and files all read this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgepursuit._native import Floats, core
from ridgepursuit._reading.columns import Reader
from ridgepursuit._reading.times import Form
from ridgepursuit._terms import Terms


@dataclass(frozen=True)
class Record:
    """What a fit knows beyond the core's model. A model from native code has only the first."""

    #: Whether y had one dimension, so that results have no axis for outputs.
    is_flat: bool
    classes: NDArray[Any] | None = None
    #: By column.
    time_forms: Mapping[int, Form] = field(default_factory=dict)
    history: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    stop_reason: str | None = None
    loss: str | None = None
    rows: int | None = None
    #: Band neighbours: the caller's rows that had weight zero.
    absent: Sequence[int] = ()
    #: How rows were held out, as `core.HoldOut` names it, how many were, and how many were left once copies had merged.
    hold_out: str | None = None
    held_out_rows: int = 0
    distinct_rows: int | None = None
    held_out_loss: float = np.nan
    #: The standard errors of that loss, and of the share that the model explains.
    held_out_error: float = np.nan
    explained_error: float = np.nan
    #: Band kriging: the held-out loss after the correction, and its standard error.
    corrected_loss: float = np.nan
    corrected_error: float = np.nan
    linear_loss: float = np.nan
    constant_loss: float = np.nan
    #: Local fits: the band that was used.
    epsilon: float = 0.0
    w: float = 0.0


@dataclass(frozen=True, eq=False)
class FittedModel:
    model: core.Model
    record: Record
    #: The directions of each term, which only matters where there are no terms.
    dims: int = 1

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.model.info(), self.dims)

    @cached_property
    def _trends(self) -> Floats:
        return self.terms.trends(self.model)

    def turns(self, output: int = 0) -> Floats:
        """For each direction, the sign that makes its term rise overall in this output."""
        return np.where(self._trends * np.repeat(self.terms.loadings[:, output], self.terms.dims) < 0, -1.0, 1.0)

    def rising_weights(self, output: int = 0) -> Floats:
        """The directions for standardised inputs, as reports show them."""
        return self.terms.standardised() * self.turns(output)[:, None] + 0.0

    @cached_property
    def _schema(self) -> core.Schema:
        return self.model.schema()

    @cached_property
    def reader(self) -> Reader:
        return Reader.of_schema(self._schema, self.record.time_forms)

    @cached_property
    def inputs(self) -> tuple[core.Input, ...]:
        return tuple(self._schema.inputs)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(own.name for own in self.inputs)

    @cached_property
    def neighbors(self) -> core.NeighborInfo | None:
        return self.model.neighbor_info()

    @cached_property
    def row_work(self) -> float:
        """The nanoseconds that predicting a row takes, roughly."""
        return self.model.row_work()

    def importances(self) -> Floats:
        """By column."""
        owners = [own.column for own in self.inputs]
        return np.bincount(owners, self.terms.importances, minlength=len(self.reader.columns)).astype(float)

    def per_output(self, values: Floats) -> Floats:
        """Drops the second axis, which is for outputs, if y had none."""
        return values[:, 0] if self.record.is_flat else values

    @property
    def intercept(self) -> Any:
        return self.per_output(self.terms.baseline[None].copy())[0]

    def gradient(self, raw: Floats, threads: int) -> Floats:
        return self.per_output(self.model.gradient(raw, threads).reshape(len(raw), -1, raw.shape[1]))

    def __reduce__(self) -> tuple[Callable[..., FittedModel], tuple[bytes, Record, int]]:
        # Bytes, unlike the core's class, open on any CPU level.
        return _unpickle, (self.model.to_bytes(), self.record, self.dims)


def _unpickle(data: bytes, record: Record, dims: int) -> FittedModel:
    return FittedModel(core.Model.from_bytes(data), record, dims)
