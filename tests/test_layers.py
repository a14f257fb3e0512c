"""Includes point down only."""

import re
import shutil
from pathlib import Path

import pytest

CPP = Path(__file__).parents[1] / "cpp"
# From the bottom up. The public headers lie below all of them, and the bindings see only those.
LAYERS = ["base", "model", "data", "objective", "optimise", "propose", "select", "fit", "api"]


def rank(path, cpp):
    top, folder = path.relative_to(cpp).parts[:2]
    return LAYERS.index(folder) if top == "src" else -1


def upward_includes(cpp):
    found = []
    for path in sorted([*cpp.rglob("*.[ch]pp"), *cpp.rglob("*.h")]):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
            places = [(folder / name).resolve() for folder in (path.parent, cpp / "src")]
            if any(place.is_file() and rank(place, cpp) > rank(path, cpp) for place in places):
                found.append(f"{path.relative_to(cpp)} includes {name}")
    return found


def test_no_include_points_up_a_layer():
    assert upward_includes(CPP.resolve()) == []


@pytest.mark.parametrize(
    ("file", "include"),
    [
        ("src/model/term.cpp", '"data/block.hpp"'),
        ("src/optimise/knots.hpp", '"../select/policy.hpp"'),
        ("include/ridgepursuit/model.hpp", "<base/linalg.hpp>"),
        ("bindings/model.cpp", '"model/ensemble.hpp"'),
    ],
)
def test_such_an_include_is_found(file, include, tmp_path):
    copy = shutil.copytree(CPP, tmp_path.resolve() / "cpp")
    (copy / file).write_text(f"#include {include}\n")
    assert upward_includes(copy) == [f"{file} includes {include[1:-1]}"]
