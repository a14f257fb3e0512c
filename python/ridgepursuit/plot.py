"""Figures of fitted models, which need matplotlib.

Each function draws on the axes given, or on new ones, and returns them.
"""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from ridgepursuit._estimator import RidgeModel, fitted_model
from ridgepursuit._explain import LINK_SCALES, output_names
from ridgepursuit._fitted import FittedModel
from ridgepursuit._native import Floats, core
from ridgepursuit._summary import LOSS_NAMES, describe_direction

__all__ = ["curves", "error_path", "explanation", "importances", "loadings", "surface"]

_MOST_POINTS = 2000
_POSITIVE, _NEGATIVE, _NEUTRAL = "#1f77b4", "#d95f02", "#7f7f7f"


def _literal(text: str, width: int = 0) -> str:
    """Users' text, which matplotlib must not typeset as mathematics."""
    return (textwrap.fill(text, width) if width else text).replace("$", r"\$")


def _axes(ax: Axes | None, height: float = 4.0) -> Axes:
    return plt.subplots(figsize=(6.4, height), layout="constrained")[1] if ax is None else ax


def _grid(count: int) -> list[Axes]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = plt.figure(figsize=(4.0 * columns, 3.4 * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def _bars(ax: Axes | None, labels: Sequence[str], values: Floats, title: str, **style: Any) -> Axes:
    ax = _axes(ax, 1.2 + (0.3 if max(map(len, labels), default=0) <= 36 else 0.55) * len(labels))
    style.setdefault("color", np.where(values < 0, _NEGATIVE, _POSITIVE))
    ax.barh(range(len(labels)), values, **style)
    ax.set_yticks(range(len(labels)), [_literal(label, 36) for label in labels])
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.set_xlabel(title)
    return ax


def _projection_axis(fitted: FittedModel, row: int, output: int) -> tuple[Callable[[Floats], Floats], str]:
    """Maps a direction's projections to the axis that its label describes: the sum of the standardised inputs
    times their weights, or an input's own units if the term uses no other."""
    terms = fitted.terms
    direction, weights = terms.directions[row], fitted.rising_weights(output)[row]
    middle, length = direction @ terms.center, fitted.turns(output)[row] * np.linalg.norm(direction * terms.scale)
    lead = np.abs(weights).argmax()
    if abs(weights[lead]) > 0.999:
        return lambda t: terms.center[lead] + (t - middle) / direction[lead], _literal(fitted.input_names[lead], 44)
    return lambda t: (t - middle) / length, _literal(describe_direction(fitted, weights, 4), 44)


def _contribution_label(fitted: FittedModel, output: int) -> str:
    scale, names = LINK_SCALES[fitted.terms.link], output_names(fitted)
    return _literal(f"contribution to {scale}" + (f" ({names[output]})" if names != ["prediction"] else ""), 36)


def _working_residuals(model: RidgeModel, X: Any, y: Any, output: int) -> Floats | None:
    """Residuals on the scale of the link. A classifier's are too wild to show."""
    link = fitted_model(model).terms.link
    if y is None or link not in (core.Link.identity, core.Link.log):
        return None
    predictions = np.reshape(model.predict(X), (len(y), -1))[:, output]
    residuals = np.asarray(y, dtype=float).reshape(len(y), -1)[:, output] - predictions
    return np.asarray(residuals / predictions if link == core.Link.log else residuals)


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
    The projection is turned so that the curve rises overall. A model of planes gets surfaces.
    """
    fitted = fitted_model(model)
    shares = fitted.terms.shares()
    chosen = sorted(np.argsort(-shares, kind="stable")[:6]) if terms is None else list(terms)
    if not chosen:
        raise ValueError("The model has no terms to plot: it predicts a constant.")
    panels: list[Axes] = _grid(len(chosen)) if axes is None else list(np.ravel(axes))
    if len(panels) < len(chosen):
        raise ValueError(f"{len(chosen)} terms need as many axes, not {len(panels)}; pass fewer `terms`.")
    if fitted.terms.dims == 2:
        return [surface(model, term, X, output=output, ax=ax) for term, ax in zip(chosen, panels, strict=False)]
    if X is not None:
        shown = np.random.default_rng(0).permutation(len(X))[:_MOST_POINTS]
        projections, values = np.asarray(model.transform(X))[shown], model.predict_terms(X)[shown]
        residuals = _working_residuals(model, X, y, output)
    for term, ax in zip(chosen, panels, strict=False):
        curve, loading = model.curve(term, 1000), model.loadings_[term, output]
        place, label = _projection_axis(fitted, term, output)
        value, error = loading * curve.value, 2 * abs(loading) * curve.standard_error
        if X is not None and residuals is not None:
            partial = loading * values[:, term] + residuals[shown]
            ax.scatter(place(projections[:, term]), partial, s=6, color=_NEUTRAL, alpha=0.3, linewidths=0)
        elif X is not None:
            rug = place(projections[:, term])
            ax.plot(rug, np.full(len(rug), 0.02), "|", color=_NEUTRAL, alpha=0.3, transform=ax.get_xaxis_transform())
        ax.fill_between(place(curve.projection), value - error, value + error, color=_POSITIVE, alpha=0.25, linewidth=0)
        ax.plot(place(curve.projection), value, color=_POSITIVE, linewidth=2)
        ax.set(
            title=f"Term {term} ({shares[term]:.0%} of {len(shares)} terms)"
            if len(chosen) < len(shares)
            else f"Term {term} ({shares[term]:.0%})",
            xlabel=label,
        )
        ax.locator_params(axis="x", nbins=5)
    used = panels[: len(chosen)]
    limits = [ax.get_ylim() for ax in used]
    for ax in used:
        ax.set_ylim(np.min(limits), np.max(limits))
    used[0].set_ylabel(_contribution_label(fitted, output))
    return used


def surface(model: RidgeModel, term: int = 0, X: Any = None, *, output: int = 0, ax: Axes | None = None) -> Axes:
    """The contours of a term over its plane, with the rows of `X`."""
    fitted, curve = fitted_model(model), model.curve(term, 60)
    if curve.value.ndim != 2:
        raise ValueError("A surface needs a model fitted with projection_dim=2.")
    ax = _axes(ax)
    (across, x_label), (up, y_label) = (_projection_axis(fitted, 2 * term + axis, output) for axis in (0, 1))
    values = model.loadings_[term, output] * curve.value
    contours = ax.contourf(across(curve.projection[..., 0]), up(curve.projection[..., 1]), values, 15, cmap="coolwarm")
    ax.figure.colorbar(contours, ax=ax, label=_contribution_label(fitted, output))
    if X is not None:
        points = np.asarray(model.transform(X))[:_MOST_POINTS]
        ax.scatter(
            across(points[:, 2 * term]), up(points[:, 2 * term + 1]), s=4, color="black", alpha=0.5, linewidths=0
        )
    ax.set(title=f"Term {term}", xlabel=x_label, ylabel=y_label)
    return ax


def loadings(model: RidgeModel, direction: int = 0, *, most: int = 15, ax: Axes | None = None) -> Axes:
    """The largest entries of one row of `directions_`, for standardised inputs, with two standard errors.

    Their sign is the one that makes the term rise overall.
    """
    fitted = fitted_model(model)
    if not -len(model.directions_) <= direction < len(model.directions_):
        raise ValueError(f"The model has {len(model.directions_)} directions, so it has no direction {direction}.")
    scale, values = fitted.terms.scale, fitted.rising_weights()[direction]
    errors = model.directions_se_[direction] * scale / np.linalg.norm(model.directions_[direction] * scale)
    order = np.argsort(-np.abs(values), kind="stable")[:most]
    names = [model.input_names_[j] for j in order]
    return _bars(ax, names, values[order], f"weight in direction {direction}", xerr=np.nan_to_num(2 * errors[order]))


def importances(model: RidgeModel, *, most: int = 20, ax: Axes | None = None) -> Axes:
    """The largest `feature_importances_`, by column."""
    fitted = fitted_model(model)
    order = np.argsort(-model.feature_importances_, kind="stable")[:most]
    return _bars(ax, [fitted.reader.names[j] for j in order], model.feature_importances_[order], "share of importance")


def error_path(model: RidgeModel, *, ax: Axes | None = None) -> Axes:
    """The training loss and the score at each step, against the number of terms; a line for each bag."""
    fitted = fitted_model(model)
    ax, history = _axes(ax), model.history_
    sizes = history.get("n_terms", np.empty(0))
    bags = history.get("bag", np.zeros(len(sizes)))
    for bag in np.unique(bags):
        steps = np.flatnonzero(bags == bag)
        grown, pruned = np.split(steps, [sizes[steps].argmax() + 1])
        for key, label, color in [("train_loss", "training", _NEUTRAL), ("score", "score for new rows", _POSITIVE)]:
            ax.plot(sizes[grown], history[key][grown], ".-", color=color, label=None if bag else label)
            later = "after pruning or refitting" if key == "score" and not bag and len(pruned) else None
            ax.plot(sizes[pruned], history[key][pruned], "x", color=color, label=later)
    if len(sizes):
        if not bags.any():
            ax.axvline(sizes[-1], color=_NEGATIVE, linestyle=":", label="chosen")
        ax.set_yscale("log" if 0 < 30 * history["train_loss"].min() < history["score"].max() else "linear")
        ax.legend()
    ax.set(xlabel="terms", ylabel=LOSS_NAMES.get(fitted.record.loss or "", "loss"))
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
        steps.append(("correction by neighbours", np.ravel(parts.correction)[output]))
    changes = np.array([change for _, change in steps])
    levels = np.ravel(parts.baseline)[output] + np.cumsum([0, *changes])
    ax = _bars(ax, [label for label, _ in steps], changes, parts.scale, left=levels[:-1])
    for place, change in enumerate(changes):
        ax.annotate(f" {change:+.3g}", (max(levels[place : place + 2]), place), va="center", fontsize="small")
    ax.margins(x=0.15)
    ax.use_sticky_edges = False
    ax.axvline(levels[0], color=_NEUTRAL, linestyle=":")
    ax.axvline(levels[-1], color="black", linewidth=1)
    title = f"{parts.outputs[output]}: {np.ravel(parts.prediction)[output]:.5g}"
    ax.set_title(_literal(title + (" (outside the data)" if parts.outside else "")))
    return ax
