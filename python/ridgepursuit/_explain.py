"""One row's prediction, taken apart."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ridgepursuit._native import Floats
from ridgepursuit._summary import describe_terms

if TYPE_CHECKING:
    from ridgepursuit._fitted import RidgeModel


LINK_SCALES = {"identity": "prediction", "log": "log of the prediction", "logit": "log odds", "softmax": "class score"}


def output_names(model: "RidgeModel") -> list[str]:
    count = len(model._terms.info["baseline"])
    if hasattr(model, "classes_"):
        return [f"probability of {label}" for label in model.classes_[-count:]]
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
    #: The columns, and the terms, whose training range this row lies beyond.
    outside_columns: list[str]
    outside_terms: list[int]
    #: For each output: what is predicted, and the scale of the baseline and the terms.
    outputs: list[str]
    scale: str
    #: Band neighbours: the local correction, the training rows that weigh most in it, and their shares.
    correction: float = 0.0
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
            lines.append(f"Outside the training range of: {', '.join(beyond)}. Far enough out, the model is flat.")
        return "\n".join(lines)


def explain(model: "RidgeModel", inputs: Floats) -> Explanation:
    terms, columns, info = model._terms, model._columns, model._terms.info
    values = model._model.predict_terms(inputs, 1)[0, :, None] * terms.loadings
    gradient = model._gradient(inputs)[0].T
    beyond = (inputs[0] < info["seen_low"]) | (inputs[0] > info["seen_high"])
    t = terms.own_projections(np.clip(inputs, info["clip_low"], info["clip_high"])).reshape(-1, terms.dims)
    low, high = terms.stacked("low", terms.dims), terms.stacked("high", terms.dims)
    slack = 1e-6 * (high - low)
    return Explanation(
        prediction=model._per_output(model._model.predict(inputs, 1))[0],
        baseline=model.intercept_,
        terms=model._per_output(values),
        term_labels=[f"term {k}: {label}" for k, label in enumerate(describe_terms(model, 3))],
        gradient={name: gradient[j] for j, name in enumerate(columns.names) if not columns.is_category[j]},
        outputs=output_names(model),
        scale=LINK_SCALES[info["link"]],
        outside_columns=[columns.names[j] for j in np.unique(columns.owners[beyond])],
        outside_terms=np.flatnonzero(((t < low - slack) | (t > high + slack)).any(axis=1)).tolist(),
    )
