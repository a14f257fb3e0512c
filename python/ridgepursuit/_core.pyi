"""The C++ core, as each CPU level's module binds it. cpp/include/ridgepursuit documents the same names."""

from collections.abc import Sequence
from enum import Enum

import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float64]

DEFAULT_SPAN: float
MAX_INPUTS: int
MAX_OUTPUTS: int
UNSEEN_LEVEL: float

class ColumnKind(Enum):
    number = 0
    time = 1
    category = 2
    unused = 3

class InputKind(Enum):
    value = 0
    logarithm = 1
    marker = 2
    level = 3
    effect = 4

class Link(Enum):
    identity = 0
    log = 1
    logit = 2
    softmax = 3

class Family(Enum):
    smoother = 0
    sigmoid = 1
    ridgelet = 2

class Update(Enum):
    pure = 0
    relaxed = 1
    backfit = 2
    joint = 3

class LossKind(Enum):
    squared_error = 0
    huber = 1
    quantile = 2
    poisson = 3
    gamma = 4
    log_loss = 5

class StepKind(Enum):
    grow = 0
    widen = 1
    prune = 2
    detail = 3
    refit = 4
    line = 5
    thin = 6

class StopReason(Enum):
    running = 0
    n_terms = 1
    max_terms = 2
    target_loss = 3
    exact_fit = 4
    no_gain = 5
    too_few_rows = 6
    constant_inputs = 7

class Column:
    name: str
    kind: ColumnKind
    levels: list[str]
    missing_level: int
    gaps: list[float]

class Input:
    name: str
    column: int
    kind: InputKind
    index: int
    fill: float
    unseen: float

class Schema:
    columns: list[Column]
    inputs: list[Input]

class RidgeletOptions:
    order: int
    dilations: list[float]
    dilations_are_range: bool
    penalty: float

class LocalOptions:
    center: list[float]
    epsilon: float | None
    w: float | None
    init: Model | None

class NeighborOptions:
    may_stop_early: bool
    epsilon: float | None
    w: float | None

class Options:
    family: Family
    update: Update
    loss: LossKind
    quantile: float
    n_terms: int | None
    max_terms: int
    span: float | None
    max_inputs: int
    projection_dim: int
    n_bags: int
    tau: float
    target_loss: float
    seed: int
    ridgelet: RidgeletOptions
    local: LocalOptions | None
    neighbors: NeighborOptions | None

class HoldOut(Enum):
    none = 0
    rows = 1
    neighbors = 2
    shared_values = 3
    groups = 4
    latest_rows = 5
    latest_groups = 6
    validation = 7

class Step:
    kind: StepKind
    bag: int
    n_terms: int
    train_loss: float
    score: float
    ratio: float
    alpha: float
    beta: float
    band_rows: int

class Summary:
    history: list[Step]
    stop_reason: StopReason
    hold_out: HoldOut
    held_out_rows: int
    distinct_rows: int
    held_out_loss: float
    held_out_error: float
    explained_error: float
    corrected_loss: float
    corrected_error: float
    linear_loss: float
    constant_loss: float
    hit_max_terms: bool
    hit_max_iterations: bool
    epsilon: float
    w: float
    thin_bands: int
    thinnest_band: int

class TermInfo:
    direction: list[float]
    direction_error: list[float]
    loadings: list[float]
    low: list[float]
    high: list[float]
    atom: list[float]
    mean: float
    spread: float
    band_center: float
    band_half_width: float

class ModelInfo:
    link: Link
    center: list[float]
    scale: list[float]
    seen_low: list[float]
    seen_high: list[float]
    clip_low: list[float]
    clip_high: list[float]
    importances: list[float]
    baseline: list[float]
    terms: list[TermInfo]

class KernelInfo:
    is_product: bool
    widths: list[float]
    power: float
    nugget: float
    trust: float
    neighbors: int

class WarpInfo:
    at: list[float]
    values: list[float]

class NeighborInfo:
    directions: list[float]
    half_widths: list[float]
    w: float
    shrinkage: float
    gain: float
    pull: float
    rows: int
    is_kriged: bool
    warps: list[WarpInfo]
    kernels: list[KernelInfo]
    stacking: list[float]
    shares: list[float]

class Neighbor:
    row: int
    share: float

class Model:
    """Every `x` holds raw rows."""

    def encode(self, x: _Floats, threads: int, /) -> _Floats: ...
    def predict(self, x: _Floats, threads: int, /) -> _Floats: ...
    def predict_link(self, x: _Floats, threads: int, /) -> _Floats: ...
    def predict_std(self, x: _Floats, threads: int, /) -> _Floats: ...
    def predict_interval(self, x: _Floats, coverage: float, threads: int, /) -> _Floats: ...
    def predict_terms(self, x: _Floats, threads: int, /) -> _Floats: ...
    def gradient(self, x: _Floats, threads: int, /) -> _Floats: ...
    def outside(self, x: _Floats, threads: int, /) -> NDArray[np.uint8]: ...
    def outside_causes(self, x: _Floats, /) -> NDArray[np.uint8]: ...
    def curve(self, term: int, t: _Floats, /) -> _Floats: ...
    def info(self) -> ModelInfo: ...
    def schema(self) -> Schema: ...
    def with_schema(self, schema: Schema, /) -> Model: ...
    def with_classes(self, places: Sequence[int], classes: int, /) -> Model: ...
    def truncated(self, n_terms: int, /) -> Model: ...
    def local_expansion(self) -> Model: ...
    def row_work(self) -> float: ...
    def without_neighbors(self) -> Model: ...
    def neighbor_info(self) -> NeighborInfo | None: ...
    def heaviest_rows(self, inputs: _Floats, most: int, /) -> list[Neighbor]: ...
    def metadata(self) -> bytes: ...
    def with_metadata(self, metadata: str | bytes, /) -> Model: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Model: ...
    def save(self, path: bytes, /) -> None: ...
    @staticmethod
    def load(path: bytes, /) -> Model: ...

class Pursuit:
    def __init__(
        self,
        x: _Floats,
        y: _Floats,
        weights: _Floats | None,
        x_val: _Floats | None,
        y_val: _Floats | None,
        weights_val: _Floats | None,
        columns: Sequence[Column],
        groups: _Floats | None,
        time: _Floats | None,
        options: Options,
        threads: int,
        /,
    ) -> None: ...
    def finished(self) -> bool: ...
    def step(self) -> Step: ...
    def best_model(self) -> Model: ...
    def summary(self) -> Summary: ...

def default_threads() -> int: ...
def require_weights(weights: _Floats, rows: int, name: str, /) -> None: ...
def smooth(
    x: _Floats, y: _Floats, weights: _Floats | None, span: float | None, at: _Floats, threads: int, /
) -> _Floats: ...
def leave_one_out_error(
    x: _Floats, y: _Floats, weights: _Floats | None, span: float | None, threads: int, /
) -> float: ...
def band_sums(
    rows: _Floats, residuals: _Floats, weights: _Floats | None, queries: _Floats, half_widths: _Floats, threads: int, /
) -> tuple[_Floats, _Floats]: ...
