"""Regression by sums of ridge functions g(a . x), fitted greedily."""

from ridgepursuit import plot
from ridgepursuit._classifier import ProjectionPursuitClassifier
from ridgepursuit._explain import Explanation
from ridgepursuit._local import LocalGreedyRegressor, ThinBandWarning
from ridgepursuit._native import CPU_LEVEL
from ridgepursuit._neighbors import BandNeighborsRegressor
from ridgepursuit._persistence import load
from ridgepursuit._regressors import ProjectionPursuitRegressor, RidgeletPursuitRegressor, SigmoidPursuitRegressor
from ridgepursuit._smooth import leave_one_out_error, smooth
from ridgepursuit._summary import Summary
from ridgepursuit._terms import Curve

__version__ = "0.1.1"

__all__ = [
    "CPU_LEVEL",
    "BandNeighborsRegressor",
    "Curve",
    "Explanation",
    "LocalGreedyRegressor",
    "ProjectionPursuitClassifier",
    "ProjectionPursuitRegressor",
    "RidgeletPursuitRegressor",
    "SigmoidPursuitRegressor",
    "Summary",
    "ThinBandWarning",
    "leave_one_out_error",
    "load",
    "plot",
    "smooth",
]
