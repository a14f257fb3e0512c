"""Time and memory against the rows, leaks, and the answer to Ctrl-C. Linux only."""

import os
import signal
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np

from measure import header, main, row, seconds
from problems import simulate, three_ridges
from ridgepursuit import ProjectionPursuitRegressor, SigmoidPursuitRegressor


def memory(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(field + ":")[1].split()[0])


def rows() -> None:
    header("The default fit of three ridges in 20 columns", "n", "s", "peak extra MB", "extra / size of X")
    for n in (10**5, 10**6, 10**7):
        X, y, _, _ = simulate(three_ridges, n, 20)
        Path("/proc/self/clear_refs").write_text("5")
        before = memory("VmRSS")
        spent = seconds(partial(ProjectionPursuitRegressor().fit, X, y))
        extra = memory("VmHWM") - before
        row(f"{n:,}", spent, extra / 1e6, extra / X.nbytes)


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
    main(rows, leaks, interrupts)
