"""The greedy loop, with its progress bar and its warnings."""

import sys
import warnings
from typing import Any, NamedTuple

from sklearn.exceptions import ConvergenceWarning

from ridgepursuit._native import Floats, core, thread_count

_BAR_WIDTH = 24


class ThinBandWarning(UserWarning):
    """A band held too few training rows to fit anything local."""


class Rows(NamedTuple):
    """Raw rows and their responses, in the order that the core's pursuit takes them."""

    x: Floats
    y: Floats
    weights: Floats | None
    x_val: Floats | None
    y_val: Floats | None
    weights_val: Floats | None
    columns: list[core.Column]
    groups: Floats | None
    time: Floats | None


def _show_progress(step: core.Step, share: float, bags: int, is_last: bool) -> None:
    bar = "#" * (_BAR_WIDTH if is_last else int(share * (_BAR_WIDTH - 1)))
    bag = f"bag {step.bag + 1}/{bags}  " if bags > 1 else ""
    print(
        f"\r[{bar:<{_BAR_WIDTH}}] {bag}{step.n_terms:3d} terms  train loss {step.train_loss:<10.4g}"
        f" score {step.score:<10.4g}",
        end="\n" if is_last else "",
        file=sys.stderr,
        flush=True,
    )


def _warn(summary: core.Summary) -> None:
    if summary.hit_max_terms:
        message = "The model was still improving at its size limit; raise max_terms."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    if summary.hit_max_iterations:
        message = "The last refit was still improving at its iteration limit; lower tau to allow more."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    if summary.thin_bands:
        message = (
            f"A band held only {summary.thinnest_band} training rows, so {summary.thin_bands} "
            "steps were chosen by the global error. Raise epsilon, or move center towards the data."
        )
        warnings.warn(message, ThinBandWarning, stacklevel=4)


def pursue(rows: Rows, options: core.Options, n_threads: int | None, verbose: bool) -> tuple[core.Model, core.Summary]:
    """Steps a pursuit to its end."""
    pursuit = core.Pursuit(*rows, options, thread_count(n_threads))
    limit, shares = max(options.n_terms or options.max_terms, 1), [0.0] * options.n_bags
    while not pursuit.finished():
        step = pursuit.step()
        if verbose:
            # The size is not known in advance, so the bar follows the share of the limit that has been used.
            shares[step.bag] = max(shares[step.bag], min(step.n_terms / limit, 1))
            _show_progress(step, sum(shares) / options.n_bags, options.n_bags, pursuit.finished())
    model, summary = pursuit.best_model(), pursuit.summary()
    _warn(summary)
    return model, summary


def history_columns(steps: list[core.Step], options: core.Options) -> dict[str, list[Any]]:
    """The fields of the steps that mean something under these options."""
    keys = ["n_terms", "train_loss", "score"]
    keys += ["bag"] if options.n_bags > 1 else []
    keys += ["ratio", "alpha", "beta", "band_rows"] if options.update in (core.Update.pure, core.Update.relaxed) else []
    return {"kind": [step.kind.name for step in steps]} | {key: [getattr(step, key) for step in steps] for key in keys}
