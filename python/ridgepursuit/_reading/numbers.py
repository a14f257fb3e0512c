"""Numbers among Python objects and text, and text that holds amounts."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

_MISSING_WORDS = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "?", ".", "-"])
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}
_CURRENCIES = frozenset(["USD", "EUR", "GBP", "JPY", "CNY", "INR", "CHF", "CAD", "AUD", "Rs", "kr"])
# What stands before and after a numeral, which may have separators for thousands and a decimal point or comma.
_AMOUNT = re.compile(
    r"(\D{0,6}?)(\d{1,3}(?:[,.' \u00a0\u202f]\d{2,3})*[,.' \u00a0\u202f]\d{3}(?:[.,]\d+)?|\d*[.,]?\d+)(\D{0,12}[23]?)"
)
# Amounts share a few units, where codes such as "12A" have many letters.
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
        return _TRUTH_VALUES.get(value.strip().lower())


def _unit(text: str) -> str | None:
    """The letters around an amount; empty if it has only symbols, and None if the text is no amount."""
    found = _AMOUNT.fullmatch(text.strip())
    if not found:
        return None
    before, numeral, after = found.groups()
    if before.strip(" .") in _CURRENCIES or any(unicodedata.category(sign) == "Sc" for sign in before + after):
        return ""
    # "row 12", "#12", "E11.9" and "12th" name something, where "SEK 12.50" measures it.
    is_named = any(character.isalpha() or character == "#" for character in before)
    if (is_named and (numeral.isdigit() or before == before.rstrip())) or after in ("st", "nd", "rd", "th"):
        return None
    return "".join(filter(str.isalpha, before + after))


def count_amounts(texts: Sequence[str]) -> int:
    """How many of the texts are numbers with a currency, a unit, a bound or separators."""
    units = [unit for unit in map(_unit, texts) if unit is not None]
    return len(units) if len(set(units) - {""}) <= _MOST_UNITS else units.count("")
