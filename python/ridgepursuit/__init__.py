"""Regression by sums of ridge functions g(a . x), fitted greedily."""

from ridgepursuit import plot
from ridgepursuit._classifier import ProjectionPursuitClassifier
from ridgepursuit._explain import Explanation
from ridgepursuit._local import LocalGreedyRegressor
from ridgepursuit._native import CPU_LEVEL
from ridgepursuit._neighbors import BandNeighborsClassifier, BandNeighborsRegressor
from ridgepursuit._persistence import load
from ridgepursuit._pursuit import ThinBandWarning
from ridgepursuit._reading.columns import UnseenLevelWarning
from ridgepursuit._reading.kinds import IdentifierWarning
from ridgepursuit._regressors import ProjectionPursuitRegressor, RidgeletPursuitRegressor, SigmoidPursuitRegressor
from ridgepursuit._smooth import leave_one_out_error, smooth
from ridgepursuit._summary import Summary
from ridgepursuit._terms import Curve

__version__ = "0.2.0"

__all__ = [
    "CPU_LEVEL",
    "BandNeighborsClassifier",
    "BandNeighborsRegressor",
    "Curve",
    "Explanation",
    "IdentifierWarning",
    "LocalGreedyRegressor",
    "ProjectionPursuitClassifier",
    "ProjectionPursuitRegressor",
    "RidgeletPursuitRegressor",
    "SigmoidPursuitRegressor",
    "Summary",
    "ThinBandWarning",
    "UnseenLevelWarning",
    "leave_one_out_error",
    "load",
    "plot",
    "smooth",
]
