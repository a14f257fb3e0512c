"""The labels of a category, and how a cell finds its level."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ridgepursuit._reading.numbers import as_number

MISSING = "(missing)"


def encodable(text: str) -> str:
    """The core holds UTF-8, which has no place for the lone surrogates of a misread file."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def label_of(value: Any) -> str:
    # A column of whole numbers turns into floats when it gains a missing cell.
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return MISSING if value is None else encodable(str(value).strip()) or MISSING


def _meaning(label: str) -> Hashable | None:
    """What stays of a label when a file or a cast changes its type: "01", 1.0 and True all mean 1."""
    with suppress(ValueError):
        return None if "_" in label else int(label)
    number = as_number(label)
    if number is not None and math.isfinite(number):
        # Fractions may have passed through single precision.
        return int(number) if number.is_integer() else float(np.float32(number))
    # Dates print in ISO form, with or without their midnight.
    day, _, clock = label.replace("T", " ").partition(" ")
    is_midnight = day[:4].isdigit() and day[4:5] == "-" and not clock.strip("0:.")
    return day if is_midnight else None


class Levels:
    """Finds labels among a category's levels."""

    def __init__(self, levels: Sequence[str]) -> None:
        self._places = {level: place for place, level in enumerate(levels)}

    @cached_property
    def _by_meaning(self) -> dict[Hashable, int | None]:
        """None where two levels mean the same."""
        places: dict[Hashable, int | None] = {}
        for level, place in self._places.items():
            if (meaning := _meaning(level)) is not None:
                places[meaning] = None if meaning in places else place
        return places

    @property
    def are_words(self) -> bool:
        """Whether there are levels, and none is a number or a date."""
        return bool(self._places.keys() - {MISSING}) and not self._by_meaning

    def cell(self, value: Any) -> float | None:
        """The index of the value's level; NaN if it is missing, and None if it is unseen."""
        label = label_of(value)
        if label in self._places:
            return self._places[label]
        if label == MISSING:
            return np.nan
        return self._by_meaning.get(_meaning(label))
