"""Time and test error beside the peers, in the same run."""

from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, RidgeCV

import problems
from measure import figure_path, geomean, header, main, row, run, run_r, scaled, seconds
from problems import friedman1, mutilated_gaussian, robot_arm, simulate, table, three_ridges
from ridgepursuit import ProjectionPursuitRegressor, smooth


def versus_r() -> None:
    """R takes about eight minutes over these."""
    header("The same number of terms as R", "case", "terms", "ours s", "R s", "speed-up", "our RMSE", "R's RMSE")
    large = {
        "Friedman 1, 50,000 x 10": (partial(simulate, friedman1, 50_000, 10, low=0), 5),
        "three ridges, 100,000 x 20": (partial(simulate, three_ridges, 100_000, 20), 3),
        "diamonds, 43,152 x 23": (partial(table, "diamonds"), 5),
        "robot arm, 200,000 x 6": (partial(simulate, robot_arm, 200_000, 6, low=0), 6),
        "three ridges, 500,000 x 8": (partial(simulate, three_ridges, 500_000, 8), 3),
        "Friedman 1, 100,000 x 50": (partial(simulate, friedman1, 100_000, 50, low=0), 5),
    }
    small = {name: (partial(table, name), 3) for name in ("auto", "quakes", "concrete", "saratoga", "computers")}
    gains = []
    for name, (make, terms) in (large | small).items():
        data = make()
        ours, theirs = run(ProjectionPursuitRegressor(terms), data), run_r(data, terms)
        gains.append(theirs.seconds / ours.seconds)
        row(name, terms, ours.seconds, theirs.seconds, gains[-1], ours.error, theirs.error)
    row("geometric mean, first three", "", "", "", geomean(gains[:3]), "", "")
    row("geometric mean, first six", "", "", "", geomean(gains[:6]), "", "")


def versus_port() -> None:
    from skpp import ProjectionPursuitRegressor as Port

    title = "The Python port, three ridges, 10,000 x 20, 3 terms"
    header(title, "its curves", "ours s", "port s", "speed-up", "our RMSE", "its RMSE")
    data = simulate(three_ridges, 10_000, 20)
    ours = run(ProjectionPursuitRegressor(3), data)
    for curves in ("polyfit", "spline"):
        # The port remembers a fit of the same data, so it runs once.
        theirs = run(Port(r=3, fit_type=curves), data, 1e-9)
        row(curves, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds, ours.error, theirs.error)


def smoother() -> None:
    from supsmu import supsmu

    def peer(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        order, out = np.argsort(x), np.empty_like(y)
        out[order] = supsmu(x[order], y[order], span=0.05)
        return out

    header("smooth at span 0.05", "x", "n", "ours ms", "supsmu ms", "speed-up")
    rng = np.random.default_rng(0)
    for n in (100_000, 1_000_000):
        kinds = {
            "unsorted": rng.normal(size=n),
            "skewed": rng.lognormal(0, 2, n),
            "tied": rng.integers(0, 200, n) / 1.0,
        }
        for name, x in kinds.items():
            y = np.sin(x) + rng.normal(size=n)
            ours, theirs = seconds(partial(smooth, x, y)), seconds(partial(peer, x, y))
            row(name, f"{n:,}", 1e3 * ours, 1e3 * theirs, theirs / ours)


def defaults() -> None:
    import matplotlib.pyplot as plt

    cases = {name: partial(table, name) for name in problems.TABLES} | {
        "Friedman 1": partial(simulate, friedman1, 1000, 10, low=0),
        "three ridges": partial(simulate, three_ridges, 3000, 20),
        "robot arm": partial(simulate, robot_arm, 6000, 8, low=0),
        "mutilated Gaussian": partial(simulate, mutilated_gaussian, 1024, 2, noise=0.75),
    }
    peers = {
        "tuned R ppr": run_r,
        "boosting": partial(run, HistGradientBoostingRegressor(random_state=0), budget=0.1),
        "ridge regression": partial(run, scaled(RidgeCV(np.logspace(-6, 3, 19))), budget=0.1),
    }
    header(
        "Defaults: each peer's time and RMSE over ours",
        "case",
        "ours s",
        *(f"{p}: {q}" for p in peers for q in ("time", "RMSE")),
    )
    ratios = []
    for name, make in cases.items():
        splits = [make(seed=seed) for seed in range(1 if name == "diamonds" else 3)]
        ours = np.mean([run(ProjectionPursuitRegressor(), data, 0.1) for data in splits], axis=0)
        ratios.append(np.ravel([np.mean([peer(data) for data in splits], axis=0) / ours for peer in peers.values()]))
        row(name, ours[0], *ratios[-1])
    row("geometric mean", "", *map(geomean, np.transpose(ratios)))
    figure, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for name, points in zip(peers, np.reshape(ratios, (len(cases), -1, 2)).swapaxes(0, 1), strict=True):
        ax.loglog(*points.T, "o", label=name, alpha=0.7)
    ax.axhline(1, color="black", linewidth=0.8)
    ax.axvline(1, color="black", linewidth=0.8)
    ax.set(xlabel="peer's fit time / ours", ylabel="peer's test RMSE / ours", title="Up and to the right, we win")
    ax.legend()
    figure.savefig(figure_path("time-error"), dpi=90)


def prediction() -> None:
    header("Prediction, 5 terms, 20 inputs", "rows", "ours ms", "baseline", "its ms", "ours / baseline")
    data = simulate(friedman1, 5000, 20, low=0)
    model, linear = ProjectionPursuitRegressor(5).fit(data.X, data.y), LinearRegression().fit(data.X, data.y)
    many, one = np.random.default_rng(0).uniform(0, 1, (1_000_000, 20)), data.X[:1]
    for X, name, baseline in [
        (many, "`X @ directions_.T`", lambda X: X @ model.directions_.T),
        (one, "`LinearRegression`", linear.predict),
    ]:
        ours, theirs = seconds(partial(model.predict, X)), seconds(partial(baseline, X))
        row(f"{len(X):,}", 1e3 * ours, name, 1e3 * theirs, ours / theirs)


def threads() -> None:
    header("Two threads against one", "work", "n", "1 thread s", "2 threads s", "speed-up")
    for n in (200, 2000, 20_000, 1_000_000):
        X, y, _, _ = simulate(three_ridges, n, 20)
        models = {k: ProjectionPursuitRegressor(n_threads=k) for k in (1, 2)}
        works = {
            "fit": [partial(models[k].fit, X, y) for k in models],
            "predict": [partial(models[k].predict, X) for k in models],
            "smooth": [partial(smooth, X[:, 0].copy(), y, n_threads=k) for k in models],
        }
        for name, pair in works.items():
            one, two = map(seconds, pair)
            row(name, f"{n:,}", one, two, one / two)


def wide() -> None:
    header("20,000 x 500, 10 terms", "target", "ours s", "boosting s", "our RMSE", "its RMSE")
    for f, low in [(three_ridges, -1), (friedman1, 0)]:
        data = simulate(f, 20_000, 500, low=low)
        ours, theirs = run(ProjectionPursuitRegressor(10), data), run(HistGradientBoostingRegressor(), data)
        row(f.__name__, ours.seconds, theirs.seconds, ours.error, theirs.error)


if __name__ == "__main__":
    main(versus_r, versus_port, smoother, defaults, prediction, threads, wide)
