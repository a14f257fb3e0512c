"""Loads the build of the C++ core that suits this CPU."""

import importlib
import importlib.util
import os
from numbers import Integral
from typing import TYPE_CHECKING

import joblib
import numpy as np
from numpy.typing import NDArray

from ridgepursuit._cpu import best_level

__all__ = ["CPU_LEVEL", "SUPPORTED_LEVELS", "Floats", "core", "thread_count"]

Floats = NDArray[np.float64]

#: The levels that this CPU runs and that were built.
SUPPORTED_LEVELS: tuple[str, ...] = tuple(
    level
    for level in ("baseline", "avx2", "avx512")[: best_level + 1]
    if importlib.util.find_spec(f"ridgepursuit._{level}") and importlib.util.find_spec(f"ridgepursuit._{level}._core")
)
if not SUPPORTED_LEVELS:
    raise ImportError("This build of ridgepursuit has no CPU level that this CPU runs; build the baseline level too")
CPU_LEVEL = os.environ.get("RIDGEPURSUIT_ARCH") or SUPPORTED_LEVELS[-1]
if CPU_LEVEL not in SUPPORTED_LEVELS:
    raise ImportError(
        f"RIDGEPURSUIT_ARCH is {CPU_LEVEL!r}, but of the levels built this CPU runs only {', '.join(SUPPORTED_LEVELS)}"
    )

if TYPE_CHECKING:
    from ridgepursuit import _core as core
else:
    core = importlib.import_module(f"ridgepursuit._{CPU_LEVEL}._core")

_LEAST_PARALLEL_WORK = 20_000


def thread_count(n_threads: int | None, work: float = np.inf) -> int:
    """The threads for one call. Counting the cores costs more than a call with little `work` does."""
    if n_threads is None:
        return 1 if work < _LEAST_PARALLEL_WORK else int(min(core.default_threads(), joblib.cpu_count()))
    if not isinstance(n_threads, Integral) or n_threads < 1:
        raise ValueError(f"n_threads must be None or a positive integer, not {n_threads!r}")
    return min(int(n_threads), 2**16)
