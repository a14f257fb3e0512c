"""One row's prediction, taken apart."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgepursuit._fitted import FittedModel
from ridgepursuit._native import Floats, core
from ridgepursuit._summary import describe_terms

LINK_SCALES = {
    core.Link.identity: "prediction",
    core.Link.log: "log of the prediction",
    core.Link.logit: "log odds",
    core.Link.softmax: "class score",
}
_EXPLAINED_ROWS = 10


def output_names(fitted: FittedModel) -> list[str]:
    count, classes = len(fitted.terms.baseline), fitted.record.classes
    if classes is not None:
        return [f"probability of {label}" for label in classes[-count:]]
    return ["prediction"] if count == 1 else [f"response {k}" for k in range(count)]


@dataclass
class Explanation:
    """``baseline + terms.sum(axis=0) + correction`` is the link value, which for most losses is the prediction.

    With several outputs or classes, each number becomes an array with an entry for each.
    """

    prediction: Any
    baseline: Any
    #: Each term's centred contribution, and its leading columns.
    terms: Floats
    term_labels: list[str]
    #: The derivative of the prediction by each numeric column.
    gradient: dict[str, Any]
    #: The columns whose cell is beyond the training range, unseen or newly missing; the terms whose projection is.
    outside_columns: list[str]
    outside_terms: list[int]
    #: For each output: what is predicted, and the scale of the baseline and the terms.
    outputs: list[str]
    scale: str
    #: Band neighbours: the local correction, the training rows that weigh most in it, and their shares.
    correction: Any = 0.0
    neighbors: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    neighbor_weights: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def outside(self) -> bool:
        """Whether the row lies outside the data."""
        return bool(self.outside_columns or self.outside_terms)

    def __str__(self) -> str:
        def number(value: Any) -> str:
            return " ".join(f"{entry:+11.5g}" for entry in np.ravel(value))

        lines = [f"{number(self.prediction)}  {', '.join(self.outputs)}", f"{number(self.baseline)}  baseline"]
        if self.scale != "prediction":
            lines.insert(1, f"As {self.scale}:")
        lines += [f"{number(value)}  {label}" for value, label in zip(self.terms, self.term_labels, strict=True)]
        if len(self.neighbors):
            lines.append(f"{number(self.correction)}  correction, led by rows {self.neighbors[:5].tolist()}")
        lines += ["Gradient:", *(f"{number(value)}  {name}" for name, value in self.gradient.items())]
        if self.outside:
            beyond = [*self.outside_columns, *(f"term {k}" for k in self.outside_terms)]
            lines.append(f"Outside the training range of: {', '.join(beyond)}.")
        return "\n".join(lines)


def _add_neighbors(result: Explanation, fitted: FittedModel, raw: Floats) -> None:
    model = fitted.model
    change = model.predict_link(raw, 1) - model.without_neighbors().predict_link(raw, 1)
    result.correction = fitted.per_output(change)[0]
    heaviest = model.heaviest_rows(model.encode(raw, 1), _EXPLAINED_ROWS)
    # The core counts only the rows of positive weight.
    rows, absent = np.array([neighbor.row for neighbor in heaviest], dtype=np.intp), np.asarray(fitted.record.absent)
    result.neighbors = rows + np.searchsorted(absent - np.arange(len(absent)), rows, side="right")
    result.neighbor_weights = np.array([neighbor.share for neighbor in heaviest])


def explain(fitted: FittedModel, raw: Floats) -> Explanation:
    """Of one raw row."""
    model, columns = fitted.model, fitted.reader.columns
    gradient, numeric = fitted.gradient(raw, 1)[0].T, (core.ColumnKind.number, core.ColumnKind.time)
    by_column, by_term = np.split(model.outside_causes(raw)[0], [len(columns)])
    result = Explanation(
        prediction=fitted.per_output(model.predict(raw, 1))[0],
        baseline=fitted.intercept,
        terms=fitted.per_output(model.predict_terms(raw, 1)[0, :, None] * fitted.terms.loadings),
        term_labels=[f"term {k}: {label}" for k, label in enumerate(describe_terms(fitted, 3))],
        gradient={column.name: gradient[j] for j, column in enumerate(columns) if column.kind in numeric},
        outputs=output_names(fitted),
        scale=LINK_SCALES[fitted.terms.link],
        outside_columns=[columns[j].name for j in np.flatnonzero(by_column)],
        outside_terms=np.flatnonzero(by_term).tolist(),
    )
    if fitted.neighbors:
        _add_neighbors(result, fitted, raw)
    return result
