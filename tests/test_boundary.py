"""What Python and the core must agree on."""

import ast
import enum
from pathlib import Path

import numpy as np
import pytest

import ridgepursuit
from common import ESTIMATORS, base, each
from ridgepursuit import ProjectionPursuitRegressor, RidgeletPursuitRegressor
from ridgepursuit._native import core


def declared(body):
    names = {}
    for node in body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            names[node.name] = node
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            names[(node.target if isinstance(node, ast.AnnAssign) else node.targets[0]).id] = node
    return {name: node for name, node in names.items() if not name.startswith("_")}


def bound(thing):
    names = thing.__members__ if isinstance(thing, enum.EnumMeta) else vars(thing)
    return {name for name in names if not name.startswith("_")}


def test_the_stub_file_declares_what_the_core_binds():
    stub = declared(ast.parse(Path(ridgepursuit.__file__).with_name("_core.pyi").read_text()).body)
    assert set(stub) == bound(core)
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert set(declared(node.body)) == bound(getattr(core, name)), name


def test_the_default_estimator_asks_for_the_cores_defaults():
    ours, theirs = ProjectionPursuitRegressor()._options(), core.Options()
    for name in bound(core.Options) - {"ridgelet"}:
        assert getattr(ours, name) == getattr(theirs, name), name
    assert RidgeletPursuitRegressor().order == theirs.ridgelet.order


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("update", ["joint", "pure", "backfit"])
@pytest.mark.parametrize(
    ("reason", "settings", "change"),
    [
        ("no_gain", {}, lambda X, y: (X, y)),
        ("n_terms", {"n_terms": 2}, lambda X, y: (X, y)),
        ("max_terms", {"max_terms": 1}, lambda X, y: (X, y)),
        ("target_loss", {"target_loss": 0.1}, lambda X, y: (X, y)),
        ("exact_fit", {}, lambda X, y: (X, 0 * y)),
        ("too_few_rows", {}, lambda X, y: (X[:2], y[:2])),
        ("constant_inputs", {}, lambda X, y: (0 * X, y)),
    ],
)
def test_a_fit_says_why_it_stopped(update, reason, settings, change):
    assert ProjectionPursuitRegressor(update=update, **settings).fit(*change(*base()[:2])).stop_reason_ == reason


def test_steps_record_their_kind():
    history = ProjectionPursuitRegressor().fit(*base(12_000)[:2]).history_
    kinds, changes = history["kind"], np.diff(history["n_terms"], prepend=0)
    assert set(kinds) == {"grow", "widen", "prune", "thin", "refit"}
    assert set(changes[kinds == "grow"]) == {1}
    assert set(changes[kinds == "prune"]) == {-1}
    assert kinds[-1] == "refit"


@each(ESTIMATORS)
def test_changing_an_attribute_leaves_the_fitted_model_alone(model):
    X, y, _, _ = base()
    before = repr(model.fit(X, y > 0.5).summary()), str(model.explain(X[0]))
    model.directions_[:], model.feature_importances_[:], model.input_names_[:] = 0, 0, []
    assert (repr(model.summary()), str(model.explain(X[0]))) == before
