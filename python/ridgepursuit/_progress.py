"""The greedy loop, with its progress bar."""

import sys
from typing import Any

_WIDTH = 24


def run_pursuit(pursuit: Any, options: dict[str, Any], verbose: bool) -> None:
    """Steps the pursuit to its end."""
    bags, limit = options.get("n_bags", 1), options["n_terms"] or options["max_terms"]
    done = 0.0
    while not pursuit.finished():
        step = pursuit.step()
        if not verbose:
            continue
        # The size is not known in advance, so the bar follows the share of the limit that has been used.
        done = max(done, (step["bag"] + min(step["n_terms"] / max(limit, 1), 1)) / bags)
        bar = "#" * (_WIDTH if pursuit.finished() else int(done * (_WIDTH - 1)))
        bag = f"bag {step['bag'] + 1}/{bags}  " if bags > 1 else ""
        print(
            f"\r[{bar:<{_WIDTH}}] {bag}{step['n_terms']:3d} terms  train loss {step['train_loss']:<10.4g}"
            f" score {step['score']:<10.4g}",
            end="\n" if pursuit.finished() else "",
            file=sys.stderr,
            flush=True,
        )
