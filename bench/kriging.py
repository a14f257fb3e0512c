"""Band kriging beside its own global model, boosting and brute-force neighbours. Linux only."""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor

from measure import geomean, header, main, rmse, row, run, seconds
from problems import TABLES, Split, table
from ridgepursuit import BandNeighborsRegressor, ProjectionPursuitRegressor
from scaling import seconds_and_bytes
from sweep import tables as raw_tables

RAW_TABLES = 300
RAW_SEED = 11


def _covered(model: BandNeighborsRegressor, data: Split) -> float:
    low, high = model.predict_interval(data.X_test)
    return float(np.mean((low <= data.y_test) & (data.y_test <= high)))


def tables() -> None:
    header("RMSE over that of", "table", "its global model", "the default global model", "boosting", "90% covers", "s")
    ratios = []
    for name in TABLES:
        results = []
        for data in (table(name, seed) for seed in range(1 if name == "diamonds" else 3)):
            model = BandNeighborsRegressor()
            ours = run(model, data, 1e-9)
            peers = (ProjectionPursuitRegressor(), HistGradientBoostingRegressor())
            own = rmse(model.estimator_.predict(data.X_test), data.y_test)
            others = [run(peer, data, 1e-9).error for peer in peers]
            results.append([ours.seconds, _covered(model, data), ours.error, own, *others])
        spent, covered, error, *others = np.mean(results, axis=0)
        ratios.append(error / np.array(others))
        row(name, *ratios[-1], f"{covered:.1%}", spent)
    row("geometric mean", *map(geomean, np.transpose(ratios)), "", "")


def raw() -> None:
    header("Raw tables that lose 3% to their global model, or are slow", "table", "shape", "RMSE ratio", "s")
    ratios = []
    warnings.simplefilter("ignore")
    for _, (name, data) in zip(range(RAW_TABLES), raw_tables(RAW_SEED), strict=False):
        if len(data.y) < 75 or np.ptp(data.y_test) == 0:
            continue
        start = time.perf_counter()
        try:
            model = BandNeighborsRegressor().fit(data.X, data.y)
        except ValueError as error:
            row(name, data.X.shape, "", error)
            continue
        spent = time.perf_counter() - start
        own, before = (
            rmse(each.predict(data.X_test), data.y_test) + 1e-6 * np.std(data.y) for each in (model, model.estimator_)
        )
        ratios.append(own / before)
        if ratios[-1] > 1.03 or spent > 10:
            row(name, data.X.shape, ratios[-1], spent)
    better, worse = np.mean(np.less(ratios, 0.99)), np.mean(np.greater(ratios, 1.01))
    print(f"\nOf {len(ratios)} tables, {better:.1%} gain over 1% and {worse:.1%} lose that much.")
    print(f"The ratios have a geometric mean of {geomean(ratios):.3f}.")


def bumps(n: int, d: int) -> Split:
    """A slope under twelve round bumps in six of the columns, with 100,000 test rows."""
    rng = np.random.default_rng(0)
    centers, heights = rng.uniform(-1, 1, (12, 6)), 5 * rng.normal(size=12)
    X = rng.uniform(-1, 1, (n + 100_000, d))
    y = X.sum(axis=1) / 3 + 0.03 * rng.normal(size=len(X))
    for center, height in zip(centers, heights, strict=True):
        y += height * np.exp(-2 * ((X[:, :6] - center) ** 2).sum(axis=1))
    return Split(X[:n], y[:n], X[n:], y[n:])


def queries() -> None:
    header("300,000 rows of bumps", "columns", "100,000 queries s", "brute-force kNN s", "ratio", "one query ms")
    for d in (8, 30):
        data = bumps(300_000, d)
        model = BandNeighborsRegressor().fit(data.X, data.y)
        if not len(model.bands_):
            raise RuntimeError("The correction is off, so its time would not be measured.")
        peer = KNeighborsRegressor(algorithm="brute").fit(data.X, data.y)
        ours, theirs = (seconds(partial(each.predict, data.X_test)) for each in (model, peer))
        row(d, ours, theirs, ours / theirs, 1000 * seconds(partial(model.predict, data.X_test[:1])))


def rows() -> None:
    header("Fits of bumps in 30 columns", "n", "s", "peak extra MB", "RMSE", "boosting s", "its RMSE")
    for n in (10**4, 10**5, 10**6):
        data, model = bumps(n, 30), BandNeighborsRegressor()
        spent, extra = seconds_and_bytes(partial(model.fit, data.X, data.y))
        row(
            f"{n:,}",
            spent,
            extra / 1e6,
            rmse(model.predict(data.X_test), data.y_test),
            *run(HistGradientBoostingRegressor(), data),
        )


if __name__ == "__main__":
    main(tables, raw, queries, rows)
