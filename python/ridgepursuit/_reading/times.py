"""Dates, as days since 1970 in UTC; and durations and times of day, as days."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from ridgepursuit._native import Floats
from ridgepursuit._reading.numbers import is_blank

#: What a column of times holds. Dates such as 01/02/2024 also need the order of their numbers.
Form = Literal["date", "duration", "day first", "month first", "year first"]

_ORDERS: tuple[Form, ...] = ("day first", "month first", "year first")
_DAY = datetime.timedelta(days=1)
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
# The parser takes whatever a text leaves out from here.
_UNSTATED = datetime.datetime(4, 1, 1)
_CLOCK = re.compile(r"\d+:\d\d[\d:.]*")
_NAMES = parser.parserinfo()

Moment = datetime.datetime | datetime.timedelta


class Times(NamedTuple):
    days: Floats
    form: Form


def array_times(array: NDArray[Any]) -> Times:
    if array.dtype.kind == "m":
        return Times(array / np.timedelta64(1, "D"), "duration")
    return Times((array - np.datetime64(0, "D")) / np.timedelta64(1, "D"), "date")


def _open_numbers(text: str) -> list[int] | None:
    """A date's leading numbers, if nothing but their order tells the day from the month or the year."""
    fields = re.findall(r"[^\W\d_]+|\d+", _CLOCK.sub(" ", text))
    numerals = [field for field in fields if field.isdigit()]
    if len(fields) >= 3 and (month := _NAMES.month(fields[1])) and fields[0].isdigit() and fields[2].isdigit():
        return None if len(fields[0] + fields[2]) > 4 else [int(fields[0]), month, int(fields[2])]
    if len(numerals) < 3 or max(map(len, numerals[:2])) > 2 or any(map(_NAMES.month, fields)):
        return None
    # A year has two digits or more, which keeps versions such as 1.2.3 from being dates.
    return [int(numeral) for numeral in numerals[:3]] if len(numerals[2]) > 1 else [0, 0, 0]


def _known_offset(name: str | None, offset: int | None) -> int | None:
    """The parser would otherwise read a zone's name by this machine's own zone, or ignore it."""
    if name and offset is None:
        raise ValueError(f"unknown time zone {name}")
    return offset


def _parse(text: str, order: Form) -> Moment | None:
    """The text as a date with a year and a month at least, or as a time of day."""
    if text[:4].isdigit() and text[4:5] == "-":
        # The common form, fifty times as quickly.
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text)
    # The parser reads "GMT+2" as two hours behind.
    text, numbers = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text), _open_numbers(text)
    flags = {"dayfirst": order == "day first", "yearfirst": order == "year first"} if numbers else {}
    try:
        found: datetime.datetime = parser.parse(text, default=_UNSTATED, tzinfos=_known_offset, **flags)
        if found.year == _UNSTATED.year:
            is_time_of_day = found.date() == _UNSTATED.date() and _CLOCK.search(text)
            return found.replace(tzinfo=None) - _UNSTATED if is_time_of_day else None
        if (
            found.month == 1
            and parser.parse(text, default=_UNSTATED.replace(month=3), ignoretz=True, **flags).month != 1
        ):
            return None
    except ValueError, ArithmeticError:
        return None
    # The parser silently swaps a day and a month that do not fit the order asked for.
    stated = {"day first": [found.day, found.month], "month first": [found.month, found.day]}
    wanted = stated.get(order, [found.year % 100, found.month])
    return found if numbers is None or numbers[:2] == wanted else None


def _days(value: Any, order: Form) -> tuple[float, Form] | None:
    if isinstance(value, str):
        value = _parse(value.strip(), order) if re.search(r"\d", value) else None
    elif hasattr(value, "to_timestamp"):
        value = value.to_timestamp()
    if isinstance(value, np.datetime64 | np.timedelta64):
        times = array_times(np.asarray(value))
        return float(times.days), times.form
    if isinstance(value, datetime.datetime):
        return (value if value.tzinfo else value.replace(tzinfo=datetime.UTC)).timestamp() / 86400, "date"
    if isinstance(value, datetime.date):
        return float((value - _EPOCH.date()).days), "date"
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_UNSTATED, value, tzinfo=None) - _UNSTATED
    return (value / _DAY, "duration") if isinstance(value, datetime.timedelta) else None


def is_time(value: Any) -> bool:
    """Whether it is a time in some reading, even in a zone that is known only by name."""
    value = re.sub(r"(?<=\d) [A-Z]{3,4}$", "", value) if isinstance(value, str) and _CLOCK.search(value) else value
    orders = _ORDERS if isinstance(value, str) and _open_numbers(value) else _ORDERS[:1]
    return any(_days(value, order) for order in orders)


def _read_in_order(values: Sequence[Any], order: Form) -> Times | None:
    days, forms = np.full(len(values), np.nan), set()
    for k, value in enumerate(values):
        if is_blank(value):
            continue
        if (found := _days(value, order)) is None:
            return None
        days[k] = found[0]
        forms.add(found[1])
    return Times(days, forms.pop()) if len(forms) == 1 else None


def read_times(values: Sequence[Any], name: str, known: Form | None = None) -> Times | None:
    """The values as times, if all are of one kind. A `known` order of day and month is followed."""
    open_texts = {value: numbers for value in values if isinstance(value, str) and (numbers := _open_numbers(value))}
    if not open_texts:
        return _read_in_order(values, "date")
    orders = [known] if known in _ORDERS else _ORDERS
    readings = [Times(times.days, order) for order in orders if (times := _read_in_order(values, order))]
    # A year of two digits seldom comes first, and takes fewer values than days do.
    firsts, _, lasts = map(set, zip(*open_texts.values(), strict=True))
    if len(readings) > 1 and len(firsts) > len(lasts):
        readings = [reading for reading in readings if reading.form != "year first"]
    if any(not np.array_equal(other.days, readings[0].days, equal_nan=True) for other in readings):
        raise ValueError(
            f"Column {name!r} holds ambiguous dates: {next(iter(open_texts))!r} and the others can be read "
            f"{' or '.join(reading.form for reading in readings)}. Convert it to dates, or give it a categorical type."
        )
    return readings[0] if readings else None
