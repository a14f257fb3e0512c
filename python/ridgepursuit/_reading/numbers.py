"""Numbers among Python objects and text, and text that holds amounts."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

_MISSING_WORDS = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "?", ".", "-"])
# What stands before and after a numeral, which may have separators for thousands and a decimal point or comma.
_AMOUNT = re.compile(
    r"(\D{0,6}?)(\d{1,3}(?:[,.' \u00a0\u202f]\d{2,3})*[,.' \u00a0\u202f]\d{3}(?:[.,]\d+)?|\d*[.,]?\d+)(\D{0,12}[23]?)"
)
# Amounts share a few units, where codes such as "12A" and "E11.9" have many letters.
_MOST_UNITS = 4


def is_blank(value: Any) -> bool:
    """Whether a cell of a column of numbers or times is missing."""
    return value is None or (isinstance(value, str) and value.strip().lower() in _MISSING_WORDS)


def as_number(value: Any) -> float | None:
    """NaN if the value is missing, and None if it is no number."""
    if is_blank(value):
        return np.nan
    if not isinstance(value, str):
        is_number = isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64)
        return float(value) if is_number else None
    try:
        return None if "_" in value else float(value)
    except ValueError:
        return None


def _unit(text: str) -> str | None:
    """The letters around an amount; empty if it has only symbols, and None if the text is no amount."""
    found = _AMOUNT.fullmatch(text.strip())
    if not found:
        return None
    before, numeral, after = found.groups()
    if any(unicodedata.category(character) == "Sc" for character in before + after):
        return ""
    # "row 12" and "#12" name something, where "USD 12.50" measures it.
    if numeral.isdigit() and any(character.isalpha() or character == "#" for character in before):
        return None
    return "".join(filter(str.isalpha, before + after))


def count_amounts(texts: Sequence[str]) -> int:
    """How many of the texts are numbers with a currency, a unit, a bound or separators."""
    units = [unit for unit in map(_unit, texts) if unit is not None]
    return len(units) if len(set(units) - {""}) <= _MOST_UNITS else units.count("")
