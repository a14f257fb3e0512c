"""Raw frames, other losses, classification, intervals and surrogates, beside scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LogisticRegressionCV, PoissonRegressor, RidgeCV
from sklearn.metrics import log_loss, mean_poisson_deviance
from sklearn.neural_network import MLPClassifier

from measure import geomean, header, main, rmse, row, run, seconds
from problems import TABLES, frame, friedman1, raw_pipeline, simulate, split, table, with_categories
from ridgepursuit import ProjectionPursuitClassifier, ProjectionPursuitRegressor
from simulators import RANGES


def frames() -> None:
    header(
        "Raw frames, mean of 5 splits",
        "table",
        "our R²",
        "RidgeCV R²",
        "boosting R²",
        "ours s",
        "boosting s",
        "leading columns",
    )
    for package, item, target, drop, transform in [
        ("palmerpenguins", "penguins", "body_mass_g", (), np.asarray),
        ("ISLR", "Wage", "logwage", ("wage",), np.asarray),
        ("modeldata", "ames", "Sale_Price", (), np.log),
    ]:
        X, y = frame(package, item, target, drop)
        ours, results = ProjectionPursuitRegressor(), []
        models = [
            (ours, X),
            (raw_pipeline(RidgeCV(np.logspace(-3, 4, 15))), X),
            (HistGradientBoostingRegressor(), with_categories(X)),
        ]
        for seed in range(5):
            splits = [split(inputs, transform(y), seed) for _, inputs in models]
            fits = [run(model, data, 1e-9) for (model, _), data in zip(models, splits, strict=True)]
            results.append(
                [*(1 - fit.error**2 / splits[0].y_test.var() for fit in fits), fits[0].seconds, fits[2].seconds]
            )
        means = np.mean(results, axis=0)
        row(
            item,
            *(f"{score:.4f}" for score in means[:3]),
            *means[3:],
            ", ".join(X.columns[np.argsort(-ours.feature_importances_)[:5]]),
        )


def coverage() -> None:
    header("Share of test rows covered, 5 splits", "table", "90% interval", "0.9 quantile")
    for name in TABLES:
        shares = []
        for X, y, X_test, y_test in (table(name, seed) for seed in range(1 if name == "diamonds" else 5)):
            low, high = ProjectionPursuitRegressor().fit(X, y).predict_interval(X_test)
            upper = ProjectionPursuitRegressor(loss="quantile", quantile=0.9).fit(X, y).predict(X_test)
            shares.append([np.mean((low <= y_test) & (y_test <= high)), np.mean(y_test <= upper)])
        row(name, *np.mean(shares, axis=0))


def classification() -> None:
    peers = {
        "ours": ProjectionPursuitClassifier(),
        "LogisticRegressionCV": raw_pipeline(LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000)),
        "MLPClassifier": raw_pipeline(MLPClassifier(random_state=0)),
        "boosting": raw_pipeline(HistGradientBoostingClassifier(random_state=0)),
    }
    header("Test log loss, mean of 3 splits", "table", "classes", *peers)
    losses = []
    for package, item, target, drop in [
        ("modeldata", "credit_data", "Status", ()),
        ("modeldata", "mlc_churn", "churn", ()),
        ("modeldata", "cells", "class", ("case",)),
        ("modeldata", "hpc_data", "class", ()),
        ("DAAG", "spam7", "yesno", ()),
        ("ISLR", "OJ", "Purchase", ()),
        ("carData", "TitanicSurvival", "survived", ()),
        ("carData", "Chile", "vote", ()),
        ("AER", "SwissLabor", "participation", ()),
    ]:
        X, y = frame(package, item, target, drop)
        splits, found = [split(X, y, seed) for seed in range(3)], []
        for model in peers.values():
            for data in splits:
                model.fit(data.X, data.y)
                found.append(log_loss(data.y_test, model.predict_proba(data.X_test), labels=model.classes_))
        losses.append(np.reshape(found, (len(peers), -1)).mean(axis=1))
        row(item, y.nunique(), *losses[-1])
    row("geometric mean", "", *map(geomean, np.transpose(losses)))


def counts() -> None:
    header("Test Poisson deviance, mean of 3 splits", "table", "ours", "PoissonRegressor")
    for package, item, target, drop in [
        ("datasets", "quakes", "stations", ()),
        ("AER", "NMES1988", "visits", ()),
        ("COUNT", "rwm5yr", "docvis", ("id",)),
    ]:
        splits = [split(*frame(package, item, target, drop), seed) for seed in range(3)]
        models = [ProjectionPursuitRegressor(loss="poisson"), raw_pipeline(PoissonRegressor(alpha=1e-3, max_iter=1000))]
        row(
            item,
            *(
                np.mean([mean_poisson_deviance(s.y_test, m.fit(s.X, s.y).predict(s.X_test)) for s in splits])
                for m in models
            ),
        )


def surrogates() -> None:
    header("300 noise-free points: RMSE / sd, median of 5 seeds", "simulator", "ours", "Gaussian process")
    for f, (low, high) in RANGES.items():
        results = []
        for seed in range(5):
            X, X_test = np.split(np.random.default_rng(seed).uniform(low, high, (5300, len(low))), [300])
            model = ProjectionPursuitRegressor().fit(X, f(X))
            kernel = kernels.ConstantKernel() * kernels.RBF(np.subtract(high, low), (1e-5, 1e9))
            process = GaussianProcessRegressor(kernel, alpha=1e-8, normalize_y=True).fit(X, f(X))
            errors = [rmse(m.predict(X_test), f(X_test)) / f(X_test).std() for m in (model, process)]
            results.append(errors)
        row(f.__name__, *np.median(results, axis=0))


def loss_times() -> None:
    losses = ["huber", "quantile", "poisson", "gamma"]
    header("Fit time over squared error's, 5 terms", "n", "squared error s", *losses, "log loss")
    for n in (1000, 10_000, 200_000):
        X, y, _, _ = simulate(friedman1, n, 10, low=0)
        y = np.abs(y) + 1
        fits = [partial(ProjectionPursuitRegressor(5, loss=loss).fit, X, y) for loss in ["squared_error", *losses]]
        times = [seconds(fit) for fit in [*fits, partial(ProjectionPursuitClassifier(5).fit, X, pd.qcut(y, 2).codes)]]
        row(f"{n:,}", times[0], *np.divide(times[1:], times[0]))


if __name__ == "__main__":
    main(frames, coverage, classification, counts, surrogates, loss_times)
