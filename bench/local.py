"""Local fits beside global ones and other local methods."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

from measure import figure_path, header, main, rmse, row, run
from problems import Split, friedman1, simulate
from ridgepursuit import LocalGreedyRegressor, ProjectionPursuitRegressor

STEPS = 15
WEIGHTS = (0.0, 0.05, 0.25, 1.0)


def near_centre(d: int, seed: int) -> tuple[Split, np.ndarray]:
    """Six ridges and an interaction, with test rows in the ball of radius epsilon about a random centre."""
    rng = np.random.default_rng(seed)
    axes = rng.standard_normal((d, 6))
    axes /= np.linalg.norm(axes, axis=0)

    def f(X: np.ndarray) -> np.ndarray:
        t = X @ axes
        return np.sin(2 * t[:, :2]).sum(1) + np.abs(t[:, 2]) + np.exp(-8 * t[:, 3] ** 2) + np.tanh(t[:, 4] * t[:, 5])

    X, centre, ball = rng.standard_normal((4000, d)), 0.5 * rng.standard_normal(d), rng.standard_normal((500, d))
    ball *= 0.25 * rng.uniform(0, 1, (500, 1)) ** (1 / d) / np.linalg.norm(ball, axis=1, keepdims=True)
    return Split(X, f(X) + rng.normal(0, 0.2, len(X)), centre + ball, f(centre + ball)), centre


def rival_errors(data: Split, centre: np.ndarray) -> dict[str, float]:
    """The Euclidean methods get their best setting on the test rows, which flatters them."""
    distance = np.linalg.norm(data.X - centre, axis=1)
    kernels = [np.exp(-((distance / np.sort(distance)[k]) ** 2) * 2) for k in (20, 100, 500)]
    start = ProjectionPursuitRegressor()
    tuned = LocalGreedyRegressor(center=centre, epsilon="cv", w="cv", init=start)
    return {
        "global joint fit": run(start, data, 1e-9).error,
        "init and cv": run(tuned, data, 1e-9).error,
        "kNN": min(run(KNeighborsRegressor(k), data, 1e-9).error for k in (5, 20, 80)),
        "kernel linear": min(
            rmse(Ridge(1e-6).fit(data.X, data.y, w).predict(data.X_test), data.y_test) for w in kernels
        ),
    }


def centres() -> None:
    dimensions, seeds = (2, 5, 10, 20, 50), range(8)
    figure, panels = plt.subplots(1, len(dimensions), figsize=(15, 3.6), layout="constrained", sharey=True)
    rivals = ["global joint fit", "init and cv", "kNN", "kernel linear"]
    header(
        f"RMSE near the centre after {STEPS} steps, 8 seeds",
        "d",
        *(f"w = {w:g}" for w in WEIGHTS),
        *rivals,
        "worst init and cv / start",
    )
    for d, ax in zip(dimensions, panels, strict=True):
        cases, last = [near_centre(d, seed) for seed in seeds], []
        for w in WEIGHTS:
            paths = []
            for data, centre in cases:
                model = LocalGreedyRegressor(STEPS, center=centre, w=w).fit(data.X, data.y)
                paths.append([rmse(stage, data.y_test) for stage in model.staged_predict(data.X_test)])
            ax.semilogy(range(1, STEPS + 1), np.mean(paths, axis=0), label=f"w = {w:g}")
            last.append(np.mean(paths, axis=0)[-1])
        errors = np.array([list(rival_errors(*case).values()) for case in cases])
        for name, level, style in zip(rivals, errors.mean(axis=0), ["-", (0, (1, 4)), "--", "-."], strict=True):
            ax.axhline(level, color="black", linestyle=style, linewidth=0.9, label=name)
        ax.set(title=f"d = {d}", xlabel="step")
        row(d, *last, *errors.mean(axis=0), max(errors[:, 1] / errors[:, 0]))
    panels[0].set_ylabel("RMSE near the centre")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(figure_path("local"), dpi=75)


def speed() -> None:
    header("Speed", "work", "ours s", "baseline", "its s", "ours / baseline")
    for n in (4000, 100_000):
        data = simulate(friedman1, n, 10, low=0)
        ours, theirs = (
            run(m, data).seconds for m in (LocalGreedyRegressor(10), ProjectionPursuitRegressor(10, update="relaxed"))
        )
        row(f"10 local steps, {n:,} x 10", ours, "global relaxed fit", theirs, ours / theirs)


if __name__ == "__main__":
    main(centres, speed)
