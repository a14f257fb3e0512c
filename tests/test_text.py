"""Text that holds dates, amounts, identifiers or labels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ridgepursuit import IdentifierWarning, ProjectionPursuitRegressor

TIMES = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 10**6, 120), "min")
DAYS = (TIMES - pd.Timestamp(0)) / pd.Timedelta(days=1)


def fitted(cells):
    return ProjectionPursuitRegressor(1).fit(pd.DataFrame({"c": cells}), np.arange(len(cells)))


def read(model, cells):
    return model.encode(pd.DataFrame({"c": cells}))[:, 0]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        *(
            (form, np.floor(DAYS))
            for form in ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%y", "%Y.%m.%d"]
        ),
        *((form, DAYS) for form in ["%d.%m.%Y %H:%M", "%Y-%m-%d %H:%M:%S UTC", "%I:%M %p %d/%m/%Y", "%Y%m%dT%H%M%SZ"]),
        ("%Y-%m-%dT%H:%M+06:00", DAYS - 0.25),
        ("%a %b %d %Y %H:%M:%S GMT+0600", DAYS - 0.25),
        ("%H:%M:%S", DAYS % 1),
        ("%b %Y", (TIMES.to_period("M").to_timestamp() - pd.Timestamp(0)).days),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unambiguous_times_in_text_are_read(form, expected):
    text = list(TIMES.strftime(form))
    model = fitted([*text, "n/a"])
    assert model.input_names_ == ["c", "c (missing)"]
    assert_allclose(read(model, text), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        [f"{d:02}/{m:02}/2024" for d in range(1, 13) for m in (1, 2)],
        ["13/02/21", "14/03/22"],
        list(TIMES.strftime("%y-%b-%d")),
    ],
)
def test_ambiguous_dates_are_refused(text):
    with pytest.raises(ValueError, match="'c' holds ambiguous dates"):
        fitted(text)
    with pytest.raises(ValueError, match="'c' holds ambiguous dates"):
        read(fitted(TIMES), text)


def test_the_fitted_order_of_day_and_month_settles_later_dates():
    day_first, month_first = (fitted(TIMES.strftime(form)) for form in ("%d/%m/%Y", "%m/%d/%Y"))
    assert read(day_first, ["01/02/1970"]) == 31
    assert read(month_first, ["01/02/1970"]) == 1
    with pytest.raises(ValueError, match="'c' must hold dates"):
        read(day_first, ["01/02/1970", "01/31/1970"])


@pytest.mark.parametrize(
    "text",
    [
        *([form.format(37.7 * k) for k in range(50)] for form in ["${:,.0f}", "{:.1f} kg", "USD {:.2f}", "{:.0f}%"]),
        *(
            [form.format(37.7 * k) for k in range(50)]
            for form in ["\u2212{:.1f}", "{:.0f} m2", "({:,.2f})", "€ {:.0f}K"]
        ),
        [f"{k},000" for k in range(50)],
        [f"USD {k % 25}" for k in range(50)],
        list(TIMES.strftime("%Y-%m-%d %H:%M EST")),
        [f"{k},5" for k in range(50)],
        [f"${k}" for k in range(12)],
        [*map(str, range(49)), "<1"],
        [*TIMES.strftime("%Y-%m-%d"), "soon"],
        [*TIMES.strftime("%d/%m/%Y"), "12/31/2021"],
    ],
    ids=lambda text: text[-1],
)
def test_amounts_and_dates_that_cannot_be_read_are_not_taken_for_levels(text):
    with pytest.raises(ValueError, match="'c' looks like numbers or dates"):
        fitted(text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "labels",
    [
        ["36 months", "60 months"],
        ["May", "June", "Monday"],
        ["1.2.3", "1.2.4", "2.1.1"],
        ["10-20", "20-30", "1-50"],
        ["2018-19", "2019-20", "2010-11"],
        ["4", "6", "8"],
        [f"E{k / 10}" for k in range(100, 130)],
        [f"{k}th" for k in range(4, 30)],
        [f"store {k}" for k in range(25)],
        [f"{row}{seat}" for row in range(1, 6) for seat in "ABCDEF"],
    ],
    ids=lambda labels: labels[0],
)
def test_labels_with_digits_stay_labels(labels):
    assert fitted(labels * 5).input_names_[-1] == f"c={max(labels)}"


def test_an_identifier_is_left_out_by_name():
    x = np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"id": [f"row {k % 195}" for k in range(200)], "x": x})
    with pytest.warns(IdentifierWarning, match="'id' is left out"):
        model = ProjectionPursuitRegressor().fit(frame, np.sin(x))
    expected = ProjectionPursuitRegressor().fit(x[:, None], np.sin(x)).predict(x[:, None])
    assert_array_equal(model.predict(frame.assign(id=7)), expected)
    assert (model.input_names_, model.feature_importances_.tolist()) == (["x"], [0, 1])
    with pytest.warns(IdentifierWarning):
        assert_allclose(model.fit(frame[["id"]], x).predict(frame[["id"]]), x.mean(), atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("empty", [np.nan, None, "", pd.NaT])
@pytest.mark.parametrize("later", ["good", 3.5, pd.Timestamp("2020")])
def test_a_column_that_was_empty_may_hold_anything_later(empty, later):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 50), "pool": empty})
    model = ProjectionPursuitRegressor().fit(frame, frame["x"])
    assert_allclose(model.predict(frame.assign(pool=later)), frame["x"], atol=1e-9)


COLUMNS = {"numbers": np.arange(120.0), "dates": TIMES, "durations": TIMES - TIMES[0], "words": ["a", "b"] * 60}


@pytest.mark.parametrize(("kind", "other"), [(a, b) for a in COLUMNS for b in COLUMNS if a != b])
def test_a_column_of_another_kind_is_refused_by_name(kind, other):
    model = fitted(COLUMNS[kind])
    with pytest.raises(ValueError, match="Column 'c' must"):
        read(model, COLUMNS[other])
    with pytest.raises(ValueError, match="Column 'c' must"):
        model.explain({"c": COLUMNS[other][1]})
