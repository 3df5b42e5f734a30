"""What goes into Votes, and what comes back out."""

import enum
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastens import Votes
from fastens._core import labels as _labels
from tests.measures.helpers import assert_same, draw, results

Color = enum.Enum("Color", "RED GREEN BLUE")
LABELS = [
    np.array([-1, 1, 0], np.int8),
    np.array([2**63 + 2, 2**63 + 1, 5], np.uint64),
    np.array([2.0, 1.0, 7.0]),
    np.array([0.5, 1.5, 2.5], np.float32),
    np.array(["b", "a", "c"]),
    np.array(["spam", "ham", "None"]),
    np.array([b"no", b"yes", b"?"]),
    np.array(["spam", "ham", "eggs"], object),
    np.array(["spam", "ham", "eggs"], np.dtypes.StringDType()),
    np.array(["2021", "2020", "2022"], "datetime64[ns]"),
    np.array(list(Color)),
]


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: str(labels.dtype))
@pytest.mark.parametrize("n_classes", [2, 3])
def test_renaming_the_labels_changes_nothing(labels, n_classes):
    predictions, y = draw(70, 5, n_classes)
    votes = Votes(labels[predictions], labels[y])
    assert_same(results(votes), results(Votes(predictions, y)))
    assert_array_equal(votes.predictions, labels[predictions])
    assert set(votes.classes) == set(labels[:n_classes])


@pytest.mark.parametrize("n_classes", [2, 3, 40])
@pytest.mark.parametrize("shape", [(700, 3), (130, 11)], ids=str)
def test_layouts_and_tiles(monkeypatch, n_classes, shape):
    monkeypatch.setattr(_labels, "TILE", 256)
    predictions, y = draw(*shape, n_classes)
    y[:n_classes] = range(n_classes)
    strided = np.repeat(predictions, 2, axis=1)[:, ::2]
    frames = pd.DataFrame(predictions), pd.DataFrame(predictions, dtype="Int8")
    for form in predictions, np.asfortranarray(predictions), strided, predictions.tolist(), *frames:
        votes = Votes(form, y)
        assert_array_equal(votes.predictions, predictions)
        assert_array_equal(votes.correct, predictions == y[:, None])
    correct = predictions == y[:, None]
    for form in correct, np.asfortranarray(correct), correct[::-1], correct * 1.0:
        assert_array_equal(Votes.from_oracle(form).correct, form)


def test_a_class_that_appears_late_and_only_in_the_predictions(monkeypatch):
    monkeypatch.setattr(_labels, "TILE", 256)
    predictions, y = draw(700, 3)
    predictions[-1, -1] = -5
    with pytest.warns(UserWarning, match="3 classes"):
        votes = Votes(predictions, y)
    assert_array_equal(votes.classes, [-5, 0, 1])
    assert_array_equal(votes.predictions, predictions)


@pytest.mark.parametrize(
    ("labels", "dtypes"),
    [
        (["x", "y"], ["category", "string", object]),
        (["x", "y"], ["category"] * 3),
        ([0, 1], ["Int64", "boolean", "Float32"]),
        ([0, 1], [bool, float, "int8"]),
    ],
)
def test_data_frames(labels, dtypes):
    predictions, y = (np.array(labels)[codes] for codes in draw(70, 3))
    frame = pd.DataFrame(predictions, columns=list("abc")).astype(
        dict(zip("abc", dtypes, strict=True))
    )
    votes = Votes(frame, pd.Series(y).astype(dtypes[0]))
    assert votes.member_names == ["a", "b", "c"]
    assert_array_equal(votes.predictions, predictions)
    assert_array_equal(votes.correct, predictions == y[:, None])
    oracle = Votes.from_oracle(pd.DataFrame(votes.correct, columns=list("abc"), dtype="boolean"))
    assert oracle.member_names == ["a", "b", "c"]
    assert_array_equal(oracle.correct, votes.correct)


@pytest.mark.parametrize(
    ("predictions", "y", "message"),
    [
        (np.empty((3, 0)), [0, 1, 0], "no members"),
        (np.empty((0, 3)), [], "no rows"),
        ([0, 1], [0, 1], "2-D"),
        ([[0, 1], [0]], [0, 1], "same length"),
        ([[0, 1, 1], [1, 0, 1]], [0, 1, 1], "2 rows.*3.*transpose"),
        ([[0], [1]], [[0, 1], [1, 0]], "y must be 1-D"),
        ([["1"], ["0"]], [1, 0], "numbers.*strings"),
        ([[1, "1"], [0, "0"]], ["1", "0"], "strings.*numbers"),
        (np.array([[b"a"], [b"b"]]), ["a", "b"], "strings.*bytes"),
        (pd.DataFrame({"a": [1, 0], "b": ["1", "0"]}), [1, 0], "strings.*column 'b'"),
        ([[0, np.nan], [1, 1]], [0, 1], "predictions has a missing"),
        ([["a", np.nan], ["b", "b"]], ["a", "b"], "missing"),
        ([["a", None], ["b", "b"]], ["a", "b"], "missing"),
        ([[0], [1]], [0, None], "y has a missing"),
        ([[0], [1]], pd.Series([True, None], dtype="boolean"), "y has a missing"),
        (pd.DataFrame({"a": [0, None]}, dtype="Int64"), [0, 1], "column 'a'.* missing"),
        (pd.DataFrame({"a": ["x", None]}, dtype="category"), ["x", "y"], "missing"),
        (np.ma.masked_equal([[0], [1]], 1), [0, 1], "masked"),
        ([[0, np.inf], [1, 1]], [0, 1], "infinite"),
        ([[0.0, 0.3], [1.0, 0.9]], [0, 1], "probabilities"),
        ([[0], [1]], [0, 0.8], "probabilities"),
        ([["a"], ["b"]], ["A", "B"], "nothing in common"),
        ([[1], [1]], [0, 0], "nothing in common"),
        ([[-1], [1]], [0, 1], "same way"),
        ([[0], [1]], [-1, 1], "same way"),
        (np.zeros((70_000, 1)), np.arange(70_000), "65,536"),
    ],
)
def test_bad_labels(predictions, y, message):
    with pytest.raises(ValueError, match=message):
        Votes(predictions, y)


@pytest.mark.parametrize(
    ("predictions", "y"),
    [([[0], [1]], [1, 2]), ([[0, -1], [1, 1]], [0, 1]), ([[0], [1], [2]], [1, 2, 3])],
)
def test_suspicious_labels_warn_at_the_callers_line(predictions, y):
    with pytest.warns(UserWarning, match="code the classes as y does") as caught:
        Votes(predictions, y)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "correct", [[[1, -1]], [[0.5, 1]], [[np.nan, 1]], [["1", "0"]], [[None, 1]]]
)
def test_an_oracle_is_boolean(correct):
    with pytest.raises(ValueError, match="0 and 1"):
        Votes.from_oracle(correct)


def test_any_nonzero_byte_of_a_boolean_is_true():
    correct = np.random.default_rng(0).choice(np.uint8([0, 1, 2, 255]), size=(130, 40))
    assert_array_equal(Votes.from_oracle(correct.view(bool)).correct, correct != 0)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], "shape"),
        ([0, 0, 0], "all zero"),
        ([1, np.nan, 1], "finite"),
        (["a", "b", "c"], "numbers"),
        ([1, -1, 1], "two classes"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        Votes(*draw(30, 3, 3), weights)


@pytest.mark.parametrize("scale", [1, 5e307, 1e-310])
def test_weights_are_normalized(scale):
    votes = Votes.from_oracle([[1, 1, 0]], np.array([2, -1, 1]) * scale)
    assert_allclose(votes.weights, [0.5, -0.25, 0.25])


def test_attributes():
    votes = Votes([["b", "a"], ["b", "b"], ["a", "b"]], [["b"], ["b"], ["b"]])
    assert (votes.n_samples, votes.n_members, votes.member_names) == (3, 2, ["0", "1"])
    assert votes.classes.tolist() == ["a", "b"]
    assert_allclose(votes.weights, [0.5, 0.5])
    assert_allclose(votes.member_accuracies, [2 / 3, 2 / 3])
    assert repr(votes) == "<Votes: 3 rows, 2 members, 2 classes>"
    assert_array_equal(pickle.loads(pickle.dumps(votes)).margins(), votes.margins())


def test_an_oracle_has_no_labels():
    votes = Votes.from_oracle([[True, False]]).subset(members=[0])
    assert votes.classes is None
    with pytest.raises(ValueError, match="from_oracle"):
        _ = votes.predictions


@pytest.mark.parametrize("n_classes", [2, 3])
def test_no_array_is_shared_with_the_caller(n_classes):
    predictions, y = (codes.astype(np.uint8) for codes in draw(70, 4, n_classes))
    weights = np.array([0.125, 0.125, 0.25, 0.5])
    same = Votes(predictions.copy(), y.copy(), weights.copy())
    votes = Votes(predictions, y, weights)
    for array in predictions, y, weights, votes.weights, votes.classes, votes.predictions:
        array[...] = 0
    assert_same(results(votes), results(same))
    assert_array_equal(votes.predictions, same.predictions)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("rows", "members"),
    [
        (None, None),
        (slice(3, None, 2), None),
        (None, slice(None, None, -1)),
        ([5, 5, -1, 64, 0], [4, 0, 0, -2]),
        (np.arange(130) % 3 > 0, [True, False, True, True, False]),
    ],
)
def test_subset(rows, members, n_classes):
    predictions, y = draw(130, 5, n_classes)
    weights = np.arange(1.0, 6)
    subset = Votes(predictions, y, weights).subset(rows, members)
    rows, members = (slice(None) if index is None else index for index in (rows, members))
    chosen = predictions[rows][:, members]
    assert_array_equal(subset.predictions, chosen)
    assert_same(results(subset), results(Votes(chosen, y[rows], weights[members])))
    assert subset.member_names == np.array(list("01234"))[members].tolist()


def test_subset_by_name():
    predictions, y = draw(20, 4)
    votes = Votes(pd.DataFrame(predictions, columns=list("abcc")), y)
    assert_array_equal(votes.subset(members=["b", "a"]).predictions, predictions[:, [1, 0]])
    assert votes.subset(members="b").member_names == votes.subset(members=1).member_names == ["b"]
    with pytest.raises(ValueError, match="2 members are named 'c'"):
        votes.subset(members=["c"])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rows": [20]}, IndexError, "20 is out of range"),
        ({"members": [-4]}, IndexError, "-4 is out of range"),
        ({"members": np.uint64([2**64 - 1])}, IndexError, "out of range"),
        ({"rows": [True, False]}, IndexError, "mask"),
        ({"rows": []}, ValueError, "no rows"),
        ({"members": slice(0)}, ValueError, "no members"),
        ({"members": ["z"]}, ValueError, "named 'z'"),
        ({"members": [0]}, ValueError, "all zero"),
        ({"rows": [0.5]}, TypeError, "integers"),
        ({"rows": [[0]]}, ValueError, "1-D"),
    ],
)
def test_bad_subsets(options, error, message):
    with pytest.raises(error, match=message):
        Votes(*draw(20, 3), [0, 1, 2]).subset(**options)


def test_bad_arguments():
    votes = Votes(*draw(20, 3))
    with pytest.raises(ValueError, match="q, phi"):
        votes.pairwise("difficulty")
    with pytest.raises(TypeError, match="undefined"):
        votes.diversity(undefined="zero")


def test_from_bits():
    bits = np.array([[0b011], [0b110]], np.uint64)
    votes = Votes._from_bits(bits, 3, [3, 1], truth=[0, 1, 1], classes=["n", "y"])
    assert votes.predictions.tolist() == [["n", "y"], ["y", "y"], ["n", "y"]]
    assert_allclose(votes.margins(), [0.5, 1, -0.5])
    assert_allclose(Votes._from_bits(bits, 2).member_accuracies, [1, 0.5])  # stray bits go
    with pytest.raises(ValueError, match="65 rows"):
        Votes._from_bits(bits, 65)


@pytest.mark.parametrize("order", "CF")
def test_two_classes_take_one_bit_a_vote(order):
    predictions = np.random.default_rng(0).integers(2, size=(100_000, 100), dtype=np.int8)
    predictions, y = np.asarray(predictions, order=order), predictions[:, 0]
    Votes(predictions[:100], y[:100])  # compile first
    tracemalloc.start()
    votes = Votes(predictions, y)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert votes.n_samples == 100_000
    assert kept < predictions.size / 7
    assert peak < predictions.size / 4


def test_votes_imports_nothing_heavy():
    script = (
        "import sys; from fastens import Votes; Votes([['a', 'b']], ['a']).diversity();"
        "print(*{'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ""
