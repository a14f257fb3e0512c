"""A fitted model's report, as text and as HTML."""

from dataclasses import dataclass
from html import escape
from itertools import groupby

import numpy as np

from ridgepursuit._fitted import FittedModel
from ridgepursuit._native import Floats, core

LOSS_NAMES = {
    "squared_error": "mean squared error",
    "huber": "mean absolute error",
    "quantile": "pinball loss",
    "poisson": "Poisson deviance",
    "gamma": "gamma deviance",
    "log_loss": "log loss",
}


_HOLD_OUTS = {
    "rows": "single rows, at random",
    "neighbors": "small clusters of neighbouring rows",
    "shared_values": "rows that share their values in several columns, kept together",
    "groups": "whole groups",
    "latest_rows": "the latest rows in time",
    "latest_groups": "the latest whole groups in time",
    "validation": "the validation rows that were given",
}

# Smaller weights are left out of a direction's description.
_LEAST_SHOWN_WEIGHT = 0.05
# Bands with a smaller share are left out.
_LEAST_SHOWN_SHARE = 0.02


def _weighted_names(fitted: FittedModel, weights: Floats) -> list[tuple[float, str]]:
    """Each input's weight and its text. A category's levels are one entry, with the norm of their weights.

    The space does not break, so that a wrapped label keeps each number with its name.
    """
    entries = []
    for column, group in groupby(enumerate(fitted.inputs), lambda pair: pair[1].column):
        places = [place for place, _ in group]
        if len(places) > 1 and fitted.reader.columns[column].kind == core.ColumnKind.category:
            size = float(np.linalg.norm(weights[places]))
            entries.append((size, f"±{size:.2f}\u00a0{fitted.reader.names[column]}"))
        else:
            entries += [(abs(weights[j]), f"{weights[j]:+.2f}\u00a0{fitted.input_names[j]}") for j in places]
    return entries


def describe_direction(fitted: FittedModel, weights: Floats, most: int) -> str:
    """From its weights for standardised inputs."""
    entries = sorted(_weighted_names(fitted, weights), key=lambda entry: -entry[0])
    leading = [text for size, text in entries if size >= _LEAST_SHOWN_WEIGHT]
    return " ".join(leading[:most]) + (" …" if len(leading) > most or not leading else "")


def describe_terms(fitted: FittedModel, most: int) -> list[str]:
    """Each term's leading inputs, with the weights along which it rises overall."""
    texts, dims = [describe_direction(fitted, row, most) for row in fitted.rising_weights()], fitted.terms.dims
    return [" | ".join(texts[first : first + dims]) for first in range(0, len(texts), dims)]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def text(self) -> str:
        cells = [[" ".join(cell.split()) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)

    def html(self) -> str:
        def row(cells: tuple[str, ...], tag: str) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"

        return f"<table>{row(self.header, 'th')}{''.join(row(cells, 'td') for cells in self.rows)}</table>"


@dataclass(frozen=True, repr=False)
class Summary:
    title: str
    tables: list[Table]

    def __repr__(self) -> str:
        return "\n\n".join([self.title, *(table.text() for table in self.tables)])

    def _repr_html_(self) -> str:
        # The classes stop notebooks from typesetting dollar signs in names as mathematics.
        body = "".join(table.html() for table in self.tables)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>{body}</div>'


def _with_error(text: str, error: float, form: str) -> str:
    return f"{text} ± {error:{form}}" if 0 < error < np.inf else text


def _scores(fitted: FittedModel) -> Table:
    record = fitted.record
    if record.loss is None or not np.isfinite(record.held_out_loss):
        return Table(("Held-out score",), [("none: this fit held no rows out",)])
    constant = record.constant_loss or np.nan

    def row(name: str, loss: float, error: float = np.nan, share_error: float = np.nan) -> tuple[str, ...]:
        share = f"{round(1 - loss / constant, 3) + 0:.3f}"
        return name, _with_error(f"{loss:.4g}", error, ".2g"), _with_error(share, share_error, ".3f")

    scores = [row("this model", record.held_out_loss, record.held_out_error, record.explained_error)]
    if np.isfinite(record.corrected_loss):
        share_error = record.explained_error * record.corrected_error / (record.held_out_error or np.nan)
        scores = [
            row("this model", record.corrected_loss, record.corrected_error, share_error),
            row("without the correction", record.held_out_loss),
        ]
    return Table(
        ("On held-out rows", LOSS_NAMES[record.loss], "R²" if record.loss == "squared_error" else "share explained"),
        [*scores, row("linear model", record.linear_loss), row("constant", record.constant_loss)],
    )


def _bands(fitted: FittedModel) -> Table:
    """The bands that do most to tell a query's neighbours from other rows."""
    bands, rows = fitted.neighbors, []
    if bands and bands.kernels:
        directions = np.reshape(bands.directions, (-1, len(fitted.inputs))) * fitted.model.info().scale
        for direction, share, width in zip(directions, bands.shares, bands.half_widths, strict=False):
            used = np.flatnonzero(direction)
            weights = direction / np.linalg.norm(direction)
            name = fitted.input_names[used[0]] if len(used) == 1 else describe_direction(fitted, weights, 3)
            rows.append((share, f"{width:.3g}", name))
        rows.append((sum(bands.shares[len(directions) :]), "", "the global model's fit"))
    leading = sorted((row for row in rows if row[0] >= _LEAST_SHOWN_SHARE), reverse=True)
    return Table(
        ("Share of distance", "Width", "Band of the correction"),
        [(f"{share:.1%}", width, name) for share, width, name in leading],
    )


def _hold_out(fitted: FittedModel) -> Table:
    record, lines = fitted.record, []
    if record.hold_out in _HOLD_OUTS:
        lines.append(f"{_HOLD_OUTS[record.hold_out]}: {record.held_out_rows:,} rows; ± is one standard error")
    if record.rows and record.distinct_rows and record.distinct_rows < record.rows:
        lines.append(f"identical rows count as one with their total weight, which leaves {record.distinct_rows:,}")
    return Table(("How rows were held out",), [(line,) for line in lines])


def _title(fitted: FittedModel, estimator_name: str) -> str:
    size, width, record, bands = fitted.terms.count, len(fitted.reader.columns), fitted.record, fitted.neighbors
    title = f"{estimator_name}: {size} term{'s' * (size != 1)} in {width} column{'s' * (width != 1)}"
    if record.rows is not None:
        title += f", fitted to {record.rows:,} rows"
    if record.epsilon:
        title += f"; epsilon = {record.epsilon:g}, w = {record.w:g}"
    if bands and bands.kernels:
        return title + "; corrected by band kriging"
    if bands and (bands.gain > 0 or bands.pull > 0):
        return title + f"; {len(bands.half_widths)} bands, w = {bands.w:g}; scores are before the correction"
    return title + ("; no correction" if bands else "")


def summarise(fitted: FittedModel, estimator_name: str) -> Summary:
    importances, columns = fitted.importances(), fitted.reader.columns
    terms = zip(fitted.terms.shares(), describe_terms(fitted, 5), strict=True)
    tables = [
        _scores(fitted),
        _hold_out(fitted),
        _bands(fitted),
        Table(
            (
                "Term",
                "Share",
                "Leading weights of standardised inputs, along which the term rises (± marks a category)",
            ),
            [(str(k), f"{share:.1%}", text) for k, (share, text) in enumerate(terms)],
        ),
        Table(
            ("Column", "Importance"),
            [
                (columns[j].name, "left out" if columns[j].kind == core.ColumnKind.unused else f"{importances[j]:.1%}")
                for j in np.argsort(-importances, kind="stable")
            ],
        ),
    ]
    return Summary(_title(fitted, estimator_name), [table for table in tables if table.rows])
