"""Timing, errors, R's ppr, and the tables that the benchmarks print."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from problems import Split

RESULTS = Path(__file__).with_name("results")


class Result(NamedTuple):
    seconds: float
    error: float


def seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of as many calls as fit in the budget, and at least one."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 2000:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def rmse(predictions: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((np.ravel(predictions) - truth) ** 2)))


def geomean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def run(estimator: Any, data: Split, budget: float = 0.5) -> Result:
    spent = seconds(lambda: estimator.fit(data.X, data.y), budget)
    return Result(spent, rmse(estimator.predict(data.X_test), data.y_test))


def scaled(estimator: Any) -> Any:
    """A peer with standardised inputs and response."""
    return TransformedTargetRegressor(make_pipeline(StandardScaler(), estimator), transformer=StandardScaler())


def run_r(data: Split, terms: int = 0) -> Result:
    """R's ppr on standardised inputs, timed inside R. Zero terms tunes it."""
    scaler = StandardScaler().fit(data.X)
    with tempfile.NamedTemporaryFile() as train, tempfile.NamedTemporaryFile() as test:
        np.vstack([scaler.transform(data.X).T, data.y]).tofile(train.name)
        scaler.transform(data.X_test).T.tofile(test.name)
        command = ["Rscript", str(Path(__file__).with_name("ppr.R")), train.name, test.name]
        printed = subprocess.check_output([*command, str(data.X.shape[1]), str(terms)], text=True)
    spent, *predictions = map(float, printed.split())
    return Result(max(spent, 1e-3), rmse(np.array(predictions), data.y_test))


def header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def row(*cells: object) -> None:
    print(f"| {' | '.join(number(cell) if isinstance(cell, float) else str(cell) for cell in cells)} |", flush=True)


def figure_path(name: str) -> Path:
    RESULTS.mkdir(exist_ok=True)
    return RESULTS / f"{name}.png"


def main(*sections: Callable[[], None]) -> None:
    """Runs the sections named on the command line, or all of them."""
    known = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", help=", ".join(known))
    for name in parser.parse_args().sections or known:
        known[name]()
