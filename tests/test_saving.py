import json
import pickle
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from common import ESTIMATORS, VARIANTS, base, base_for, each, run_python, values
from ridgepursuit import LocalGreedyRegressor, ProjectionPursuitClassifier, ProjectionPursuitRegressor, load
from ridgepursuit._native import core
from saved_models import FOLDER, awkward_behaviour, behaviour, kinds, mixed_table, table


def public_state(model):
    return {key: value for key, value in vars(model).items() if key.endswith("_") and key != "estimator_"}


@each(ESTIMATORS + VARIANTS)
def test_files_and_pickles_hold_the_whole_estimator(model, tmp_path):
    X, y, X_test, _ = base_for(model)
    model.fit(X, y).save(tmp_path / "model")
    for copy in (load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert repr(copy) == repr(model)
        assert repr(copy.summary()) == repr(model.summary())
        assert_equal(public_state(copy), public_state(model))
        assert_array_equal(values(copy, X_test), values(model, X_test))


@pytest.mark.parametrize("kind", kinds(np.zeros(1)))
def test_saved_models_of_every_version_still_open(kind):
    paths = sorted(FOLDER.glob(f"v*-{kind}.ridge"))
    assert paths
    for path in paths:
        assert_allclose(behaviour(load(path)), json.loads(path.with_suffix(".json").read_text()), rtol=1e-9, atol=1e-10)


@pytest.mark.filterwarnings("ignore::ridgepursuit.UnseenLevelWarning")
@pytest.mark.parametrize("version", [1, 2])
def test_saved_models_read_unseen_levels_and_missing_cells_as_they_did(version, tmp_path):
    path = FOLDER / f"v{version}-columns.ridge"
    expected = json.loads(path.with_suffix(".json").read_text())
    load(path).save(tmp_path / "saved again")
    for found in (awkward_behaviour(load(own)) for own in (path, tmp_path / "saved again")):
        assert found["inputs"] == expected["inputs"]
        assert_allclose(found["values"], expected["values"], rtol=1e-9, atol=1e-10)


def test_the_metadata_is_strict_json(tmp_path):
    X, y = mixed_table(300)
    model = LocalGreedyRegressor(1, center=X.iloc[3], epsilon=1, tau=np.float32(0.01)).fit(X, y)
    model.save(tmp_path / "model")
    text = core.Model.load(bytes(tmp_path / "model")).metadata()
    assert json.loads(text, parse_constant=pytest.fail)["ridgepursuit.python"]["class"] == "LocalGreedyRegressor"
    assert_array_equal(load(tmp_path / "model").fit(X, y).predict(X), model.predict(X))


def test_a_loaded_estimator_refits_as_the_original_would(tmp_path):
    X, y = table(150)
    for model, response in kinds(y).values():
        model.set_params(random_state=np.random.RandomState(3)).fit(X, response).save(tmp_path / "model")
        assert behaviour(load(tmp_path / "model").fit(X, response)) == behaviour(model.fit(X, response))


@pytest.mark.parametrize(
    "labels", [np.array(["é", '"</b>\0x']), np.array(["a", "b"], dtype=object), np.array([1, 2], "i1")]
)
def test_labels_keep_their_type(labels, tmp_path):
    X, y, _, _ = base()
    ProjectionPursuitClassifier(1).fit(X, labels[(y > 0.5) * 1]).save(tmp_path / "model")
    assert_array_equal(load(tmp_path / "model").classes_, np.sort(labels), strict=True)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model"
    ProjectionPursuitRegressor(1).fit(*base()[:2]).save(path)
    return path


def crc64(data):
    crc = 2**64 - 1
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0xC96C5795D7870F42 if crc & 1 else 0)
    return crc ^ (2**64 - 1)


def with_word(data, offset, value):
    """The file with one word replaced, under a correct checksum."""
    body = data[:offset] + struct.pack("<Q", value) + data[offset + 8 : -8]
    return body + struct.pack("<Q", crc64(body))


def test_any_cut_or_changed_byte_is_detected(saved):
    data = saved.read_bytes()
    for position in [*range(40), *range(40, len(data), 97), len(data) - 1]:
        for damaged in (data[:position], data[:position] + bytes([data[position] ^ 4]) + data[position + 1 :]):
            saved.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"cut short|damaged|not a ridgepursuit model"):
                load(saved)


def test_newer_and_absurd_files_are_refused_under_a_memory_cap(saved):
    data = saved.read_bytes()
    assert with_word(data, 8, 2) == data
    for name, offset, value in [
        ("newer", 8, 99),
        ("long", 16, 2**60),
        ("vector", 32, 2**30),
        ("negative", 32, 2**64 - 1),
    ]:
        saved.with_name(name).write_bytes(with_word(data, offset, value))
    with saved.with_name("huge").open("wb") as file:
        file.write(data)
        file.truncate(2**33)
    code = """
        import resource, ridgepursuit
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**26,) * 2)
        for name in ["newer", "long", "vector", "negative", "huge"]:
            try:
                ridgepursuit.load(name)
            except ValueError as error:
                print(error)
    """
    messages = run_python(code, cwd=saved.parent).splitlines()
    for message, word in zip(
        messages, ["newer", "cut short", "impossible size", "impossible size", "longer"], strict=True
    ):
        assert word in message


def test_a_section_that_this_release_does_not_know_is_refused(saved):
    data = saved.read_bytes()
    saved.write_bytes(with_word(data, data.rindex(b"imputer"), int.from_bytes(b"novelty\5", "little")))
    with pytest.raises(ValueError, match="does not know: it is from a newer"):
        load(saved)


def test_a_file_can_name_only_our_estimators(saved):
    model = core.Model.load(bytes(saved))
    model.with_metadata(model.metadata().replace(b"ProjectionPursuitRegressor", b"load")).save(bytes(saved))
    with pytest.raises(ValueError, match="Python state is damaged"):
        load(saved)


def test_a_failed_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    code = """
        import resource, ridgepursuit
        model = ridgepursuit.load("model").set_params(n_bags=7)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            model.save("model")
        except OSError as error:
            print(error)
    """
    assert "File too large" in run_python(code, cwd=saved.parent)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_keeps_links_and_permissions(saved):
    saved.chmod(0o600)
    link = saved.with_name("latest")
    link.symlink_to(saved)
    load(saved).set_params(n_bags=7).save(link)
    assert link.is_symlink()
    assert load(saved).n_bags == 7
    assert saved.stat().st_mode & 0o777 == 0o600


def test_missing_files_raise_the_usual_error(saved):
    with pytest.raises(FileNotFoundError):
        load(saved.with_name("absent"))
    with pytest.raises(FileNotFoundError):
        load(saved).save(saved.with_name("absent") / "model")
