"""Figures of fitted models, which need matplotlib.

Each function draws on the axes given, or on new ones, and returns them.
"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ridgepursuit._native import Floats
from ridgepursuit._summary import LOSS_NAMES, column_loadings, describe_direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ridgepursuit._fitted import RidgeModel

__all__ = ["curves", "error_path", "explanation", "importances", "loadings", "surface"]

_MOST_POINTS = 2000
_POSITIVE, _NEGATIVE, _NEUTRAL = "#1f77b4", "#d95f02", "#7f7f7f"


def _literal(text: str, width: int = 0) -> str:
    """Users' text, which matplotlib must not typeset as mathematics."""
    return (textwrap.fill(text, width) if width else text).replace("$", r"\$")


def _axes(ax: Axes | None, height: float = 4.0) -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(6.4, height), layout="constrained")[1] if ax is None else ax


def _grid(count: int) -> list[Axes]:
    import matplotlib.pyplot as plt

    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = plt.figure(figsize=(4.0 * columns, 3.4 * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def _bars(ax: Axes | None, labels: Sequence[str], values: Floats, title: str, **style: Any) -> Axes:
    ax = _axes(ax, 1.2 + 0.3 * len(labels))
    style.setdefault("color", np.where(values < 0, _NEGATIVE, _POSITIVE))
    ax.barh(range(len(labels)), values, **style)
    ax.set_yticks(range(len(labels)), [_literal(label, 48) for label in labels])
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.set_xlabel(title)
    return ax


def _direction_label(model: RidgeModel, row: int) -> str:
    return _literal(describe_direction(model, column_loadings(model)[row], 4), 44)


def _working_residuals(model: RidgeModel, X: Any, y: Any, output: int) -> Floats | None:
    """Residuals on the scale of the link. A classifier's are too wild to show."""
    link = model._terms.info["link"]
    if y is None or link not in ("identity", "log"):
        return None
    predictions = np.reshape(model.predict(X), (len(y), -1))[:, output]
    residuals = np.asarray(y, dtype=float).reshape(len(y), -1)[:, output] - predictions
    return np.asarray(residuals / predictions if link == "log" else residuals)


def curves(
    model: RidgeModel,
    X: Any = None,
    y: Any = None,
    *,
    terms: Sequence[int] | None = None,
    output: int = 0,
    axes: Any = None,
) -> list[Axes]:
    """Each term against its projection, on one vertical scale, with a band of two standard errors.

    With `X` there is a rug, and with `y` too, partial residuals. `terms` defaults to the six largest.
    A model of planes gets surfaces.
    """
    check_is_fitted(model)
    shares = model._terms.shares()
    chosen = sorted(np.argsort(-shares, kind="stable")[:6]) if terms is None else list(terms)
    if not chosen:
        raise ValueError("The model has no terms to plot: it predicts a constant.")
    panels: list[Axes] = _grid(len(chosen)) if axes is None else list(np.ravel(axes))
    if len(panels) < len(chosen):
        raise ValueError(f"{len(chosen)} terms need as many axes, not {len(panels)}; pass fewer `terms`.")
    if model._terms.dims == 2:
        return [surface(model, term, X, output=output, ax=ax) for term, ax in zip(chosen, panels, strict=False)]
    if X is not None:
        shown = np.random.default_rng(0).permutation(len(X))[:_MOST_POINTS]
        projections, values = np.asarray(model.transform(X))[shown], model.predict_terms(X)[shown]
        residuals = _working_residuals(model, X, y, output)
    for term, ax in zip(chosen, panels, strict=False):
        curve, loading = model.curve(term), model.loadings_[term, output]
        value, error = loading * curve.value, 2 * abs(loading) * curve.standard_error
        if X is not None and residuals is not None:
            partial = loading * values[:, term] + residuals[shown]
            ax.scatter(projections[:, term], partial, s=6, color=_NEUTRAL, alpha=0.3, linewidths=0)
        elif X is not None:
            rug = projections[:, term]
            ax.plot(rug, np.full(len(rug), 0.02), "|", color=_NEUTRAL, alpha=0.3, transform=ax.get_xaxis_transform())
        ax.fill_between(curve.projection, value - error, value + error, color=_POSITIVE, alpha=0.25, linewidth=0)
        ax.plot(curve.projection, value, color=_POSITIVE, linewidth=2)
        ax.set(title=f"Term {term} ({shares[term]:.0%})", xlabel=_direction_label(model, term))
        ax.locator_params(axis="x", nbins=5)
    used = panels[: len(chosen)]
    limits = [ax.get_ylim() for ax in used]
    for ax in used:
        ax.set_ylim(np.min(limits), np.max(limits))
    used[0].set_ylabel("contribution")
    return used


def surface(model: RidgeModel, term: int = 0, X: Any = None, *, output: int = 0, ax: Axes | None = None) -> Axes:
    """The contours of a term over its plane, with the rows of `X`."""
    curve = model.curve(term, 60)
    if curve.value.ndim != 2:
        raise ValueError("A surface needs a model fitted with projection_dim=2.")
    ax = _axes(ax)
    contours = ax.contourf(*np.moveaxis(curve.projection, -1, 0), model.loadings_[term, output] * curve.value, 15)
    ax.figure.colorbar(contours, ax=ax, label="contribution")
    if X is not None:
        points = np.asarray(model.transform(X))[:_MOST_POINTS, 2 * term : 2 * term + 2]
        ax.scatter(points[:, 0], points[:, 1], s=3, color="black", alpha=0.25, linewidths=0)
    ax.set(title=f"Term {term}", xlabel=_direction_label(model, 2 * term), ylabel=_direction_label(model, 2 * term + 1))
    return ax


def loadings(model: RidgeModel, direction: int = 0, *, most: int = 15, ax: Axes | None = None) -> Axes:
    """The largest entries of one row of `directions_`, for standardised inputs, with two standard errors."""
    check_is_fitted(model)
    scale, values = model._terms.info["scale"], model._terms.standardised()[direction]
    errors = model.directions_se_[direction] * scale / np.linalg.norm(model.directions_[direction] * scale)
    order = np.argsort(-np.abs(values), kind="stable")[:most]
    names = [model.input_names_[j] for j in order]
    return _bars(ax, names, values[order], f"loading in direction {direction}", xerr=np.nan_to_num(2 * errors[order]))


def importances(model: RidgeModel, *, most: int = 20, ax: Axes | None = None) -> Axes:
    """The largest `feature_importances_`, by column."""
    check_is_fitted(model)
    order = np.argsort(-model.feature_importances_, kind="stable")[:most]
    return _bars(ax, [model._columns.names[j] for j in order], model.feature_importances_[order], "share of importance")


def error_path(model: RidgeModel, *, ax: Axes | None = None) -> Axes:
    """The training loss and the score at each step, against the number of terms."""
    check_is_fitted(model)
    ax, history = _axes(ax), model.history_
    sizes = history.get("n_terms", np.empty(0))
    bags = history.get("bag", np.zeros(len(sizes)))
    for bag in np.unique(bags):
        for key, label, color in [("train_loss", "training", _NEUTRAL), ("score", "score for new rows", _POSITIVE)]:
            ax.plot(sizes[bags == bag], history[key][bags == bag], ".-", color=color, label=None if bag else label)
    if len(sizes):
        if not bags.any():
            ax.axvline(sizes[-1], color=_NEGATIVE, linestyle=":", label="chosen")
        ax.set_yscale("log" if history["train_loss"].min() > 0 else "linear")
        ax.legend()
    ax.set(xlabel="terms", ylabel=LOSS_NAMES.get(model._record.get("loss", ""), "loss"))
    ax.locator_params(axis="x", integer=True)
    return ax


def explanation(model: RidgeModel, x: Any, *, most: int = 10, output: int = 0, ax: Axes | None = None) -> Axes:
    """How the terms lead from the baseline to one row's link value."""
    parts = model.explain(x)
    values = parts.terms if parts.terms.ndim == 1 else parts.terms[:, output]
    order = np.argsort(-np.abs(values), kind="stable")
    steps = [(parts.term_labels[k], values[k]) for k in order[:most]]
    if len(order) > most:
        steps.append((f"{len(order) - most} other terms", values[order[most:]].sum()))
    if len(parts.neighbors):
        steps.append(("correction by neighbours", parts.correction))
    changes = np.array([change for _, change in steps])
    levels = np.ravel(parts.baseline)[output] + np.cumsum([0, *changes])
    scale = {"identity": "prediction", "log": "log of the prediction"}.get(
        model._terms.info["link"], "decision function"
    )
    ax = _bars(ax, [label for label, _ in steps], changes, scale, left=levels[:-1])
    ax.use_sticky_edges = False
    ax.axvline(levels[0], color=_NEUTRAL, linestyle=":")
    ax.axvline(levels[-1], color="black", linewidth=1)
    ax.set_title(f"{levels[0]:.5g} to {levels[-1]:.5g}" + (" (outside the data)" if parts.outside else ""))
    return ax
