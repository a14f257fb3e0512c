"""Format 1 kept a model's columns in Python's metadata. This turns them into the core's schema."""

from dataclasses import fields
from typing import Any

import numpy as np

from ridgepursuit._fitted import Record
from ridgepursuit._native import core
from ridgepursuit._reading.labels import MISSING, encodable


def _input(name: str, column: int, kind: core.InputKind, index: int, fill: float) -> core.Input:
    made = core.Input()
    made.name, made.column, made.kind, made.index, made.fill, made.unseen = name, column, kind, index, fill, fill
    return made


def _category_inputs(saved: dict[str, Any], column: core.Column, place: int) -> list[core.Input]:
    """One for each listed level, and perhaps one for all others, which no level's index matches."""
    levels = [encodable(level) for level in saved["levels"]]
    column.levels = levels + ([] if saved["reference"] is None else [encodable(saved["reference"])])
    column.missing_level = column.levels.index(MISSING) if MISSING in column.levels else -1
    indexed = [*enumerate(levels), (len(column.levels), "(other)")]
    return [
        _input(f"{column.name}={level}", place, core.InputKind.level, index, fill)
        for (index, level), fill in zip(indexed, saved["fill"], strict=False)
    ]


def _number_inputs(saved: dict[str, Any], column: core.Column, place: int) -> list[core.Input]:
    inputs = [_input(column.name, place, core.InputKind.value, 0, saved["fill"][0])]
    if len(saved["fill"]) > 1:
        column.gaps = [np.nan]
        inputs.append(_input(f"{column.name} {MISSING}", place, core.InputKind.marker, 0, 0.0))
    return inputs


def migrated_schema(saved_columns: list[dict[str, Any]]) -> core.Schema:
    schema, columns, inputs = core.Schema(), [], []
    for place, saved in enumerate(saved_columns):
        column = core.Column()
        column.name, column.kind = encodable(saved["name"]), core.ColumnKind[saved["kind"]]
        inputs += (_category_inputs if column.kind == core.ColumnKind.category else _number_inputs)(
            saved, column, place
        )
        columns.append(column)
    schema.columns, schema.inputs = columns, inputs
    return schema


def migrated_record(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 also recorded which warnings the fit gave."""
    return {field.name: saved[field.name] for field in fields(Record) if field.name in saved}
