"""Loads the build of the C++ core that suits this CPU."""

import importlib
import os
from numbers import Integral
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from ridgepursuit._cpu import best_level

Floats = NDArray[np.float64]

SUPPORTED_LEVELS: tuple[str, ...] = ("baseline", "avx2", "avx512")[: best_level + 1]
CPU_LEVEL = os.environ.get("RIDGEPURSUIT_ARCH") or SUPPORTED_LEVELS[-1]
if CPU_LEVEL not in SUPPORTED_LEVELS:
    raise ImportError(f"RIDGEPURSUIT_ARCH is {CPU_LEVEL!r}, but this CPU runs only {', '.join(SUPPORTED_LEVELS)}")

core: Any = importlib.import_module(f"ridgepursuit._{CPU_LEVEL}._core")

_LEAST_PARALLEL_WORK = 20_000


def thread_count(n_threads: int | None, work: float = np.inf) -> int:
    """The threads for one call. Counting the cores costs more than a call with little `work` does."""
    if n_threads is None:
        return 1 if work < _LEAST_PARALLEL_WORK else int(min(core.default_threads(), joblib.cpu_count()))
    if not isinstance(n_threads, Integral) or n_threads < 1:
        raise ValueError(f"n_threads must be None or a positive integer, not {n_threads!r}")
    return min(int(n_threads), 2**16)
