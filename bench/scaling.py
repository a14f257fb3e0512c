"""Time and memory against the rows, leaks, and the answer to Ctrl-C. Linux only."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from measure import header, main, row, run, seconds
from problems import Split, simulate, three_ridges
from ridgepursuit import ProjectionPursuitRegressor, SigmoidPursuitRegressor


def memory(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(field + ":")[1].split()[0])


def seconds_and_bytes(work: Callable[[], object]) -> tuple[float, int]:
    """The time, and the peak of the extra resident memory."""
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmRSS")
    return seconds(work), memory("VmHWM") - before


def rows() -> None:
    header("The default fit of three ridges in 20 columns", "n", "s", "peak extra MB", "extra / size of X")
    for n in (10**5, 10**6, 10**7):
        X, y, _, _ = simulate(three_ridges, n, 20)
        spent, extra = seconds_and_bytes(partial(ProjectionPursuitRegressor().fit, X, y))
        row(f"{n:,}", spent, extra / 1e6, extra / X.nbytes)


def categories() -> None:
    from lightgbm import LGBMRegressor

    header("Ten categories of 50 to 5,000 levels", "n", "ours s", "LightGBM s", "our RMSE", "its RMSE", "our extra MB")
    for n in (30_000, 1_000_000):
        rng, columns, y = np.random.default_rng(0), {}, np.zeros(n + 20_000)
        for levels in np.geomspace(50, 5000, 10).astype(int):
            # Each level is as common as one over its rank.
            codes = (levels ** rng.uniform(size=len(y))).astype(int)
            columns[f"c{levels}"] = pd.Categorical(codes)
            y += rng.normal(size=levels)[codes]
        X, y, model = pd.DataFrame(columns), rng.normal(y), ProjectionPursuitRegressor()
        data = Split(X[:n], y[:n], X[n:], y[n:])
        extra = seconds_and_bytes(partial(model.fit, data.X, data.y))[1]
        ours, theirs = run(model, data), run(LGBMRegressor(verbose=-1), data)
        row(f"{n:,}", ours.seconds, theirs.seconds, ours.error, theirs.error, extra / 1e6)


def leaks() -> None:
    header("Resident memory over repeated fits", "fits", "MB")
    X, y, _, _ = simulate(three_ridges, 300, 5)
    for fits in range(1, 1201):
        ProjectionPursuitRegressor().fit(X, y).predict(X)
        if fits % 200 == 0:
            row(fits, f"{memory('VmRSS') / 1e6:.1f}")


def interrupts() -> None:
    header("Seconds from Ctrl-C to KeyboardInterrupt at 10,000,000 x 20, at 8 moments", "work", "median", "worst")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    X, y, _, _ = simulate(three_ridges, 10**7, 20)
    model = ProjectionPursuitRegressor()
    works = {
        "default fit": partial(model.fit, X, y),
        "predict": lambda: fitted.predict(X),
        "pure smoother fit": partial(ProjectionPursuitRegressor(1, update="pure", span=0.05).fit, X, y),
        "relaxed sigmoid fit": partial(SigmoidPursuitRegressor(2, update="relaxed").fit, X, y),
    }
    fitted = ProjectionPursuitRegressor().fit(X[:5000], y[:5000])
    for name, work in works.items():
        delays = []
        for moment in np.linspace(0.02, 0.9, 8) * seconds(work, 1e-9):
            start = time.perf_counter()
            threading.Timer(moment, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                work()
                time.sleep(60)
            except KeyboardInterrupt:
                delays.append(time.perf_counter() - start - moment)
        row(name, np.median(delays), max(delays))


if __name__ == "__main__":
    main(rows, categories, leaks, interrupts)
