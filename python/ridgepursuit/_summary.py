"""A fitted model's report, as text and as HTML."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ridgepursuit._columns import Column
from ridgepursuit._native import Floats

if TYPE_CHECKING:
    from ridgepursuit._fitted import RidgeModel

LOSS_NAMES = {
    "squared_error": "mean squared error",
    "huber": "mean absolute error",
    "quantile": "pinball loss",
    "poisson": "Poisson deviance",
    "gamma": "gamma deviance",
    "log_loss": "log loss",
}


def column_loadings(model: "RidgeModel") -> Floats:
    """Directions by columns, for standardised inputs. A category's entry is the norm of its levels'."""
    loadings, columns = model._terms.standardised(), model._columns
    if columns.is_plain or not len(loadings):
        return loadings
    norms = np.sqrt(np.add.reduceat(loadings**2, columns.starts, axis=1))
    return np.where(columns.is_category & (np.bincount(columns.owners) > 1), norms, loadings[:, columns.starts])


def _loading_text(column: Column, loading: float) -> str:
    """The space does not break, so that a wrapped label keeps each number with its name."""
    if column.kind != "category":
        return f"{loading:+.2f}\u00a0{column.name}"
    return (
        f"{loading:+.2f}\u00a0{column.input_names[0]}"
        if len(column.fill) == 1
        else f"±{loading:.2f}\u00a0{column.name}"
    )


def describe_direction(model: "RidgeModel", loadings: Floats, most: int) -> str:
    columns = model._columns
    leading = [j for j in np.argsort(-np.abs(loadings), kind="stable") if abs(loadings[j]) >= 0.05]
    parts = [_loading_text(columns.columns[j], loadings[j]) for j in leading[:most]]
    return " ".join(parts) + (" …" if len(leading) > most or not leading else "")


def describe_terms(model: "RidgeModel", most: int) -> list[str]:
    """Each term's leading columns, with their loadings."""
    texts, dims = [describe_direction(model, row, most) for row in column_loadings(model)], model._terms.dims
    return [" | ".join(texts[first : first + dims]) for first in range(0, len(texts), dims)]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def text(self) -> str:
        cells = [[" ".join(cell.split()) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)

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


def _scores(model: "RidgeModel") -> Table:
    record = model._record
    loss = record.get("loss", "")
    if not np.isfinite(record.get("held_out_loss", np.nan)):
        return Table(("Held-out score",), [("none: this fit held no rows out",)])
    constant = record["constant_loss"] or np.nan
    names = {"this model": "held_out_loss", "linear model": "linear_loss", "constant": "constant_loss"}
    return Table(
        ("On held-out rows", LOSS_NAMES[loss], "R²" if loss == "squared_error" else "share explained"),
        [
            (name, f"{record[key]:.4g}", f"{round(1 - record[key] / constant, 3) + 0:.3f}")
            for name, key in names.items()
        ],
    )


def summarise(model: "RidgeModel") -> Summary:
    size, width, importances = model.n_terms_, model.n_features_in_, model.feature_importances_
    rows = f", fitted to {model._record['rows']:,} rows" if "rows" in model._record else ""
    terms = zip(model._terms.shares(), describe_terms(model, 5), strict=True)
    tables = [
        _scores(model),
        Table(
            ("Term", "Share", "Leading loadings, for standardised columns (± marks a category)"),
            [(str(k), f"{share:.1%}", text) for k, (share, text) in enumerate(terms)],
        ),
        Table(
            ("Column", "Importance"),
            [(model._columns.names[j], f"{importances[j]:.1%}") for j in np.argsort(-importances, kind="stable")],
        ),
    ]
    title = f"{type(model).__name__}: {size} term{'s' * (size != 1)} in {width} column{'s' * (width != 1)}{rows}"
    return Summary(title + "".join(f"; {note}" for note in model._notes()), [table for table in tables if table.rows])
