"""A member's column means what its name and its values say, or a note says what is doubtful."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fastens import Votes
from fastens.measures import read_votes

rng = np.random.default_rng(0)
Y = rng.integers(2, size=200)
P = 1 / (1 + np.exp(1 - 2 * Y[:, None] + rng.normal(size=(200, 4))))  # of class 1
RIGHT = (P >= 0.5) == Y[:, None]
FRAUD = ("fraud", "legit")


def read(columns, footer="", **options):
    text = pd.DataFrame(columns).to_csv(index=False) + footer
    votes, notes = read_votes(StringIO(text), **options)
    return votes, " ".join(notes)


def labels(n_classes, accuracy=0.8, n_rows=300):
    """The truth and three members' labels, counted from 0."""
    draws = np.random.default_rng(1)
    y, guesses = np.arange(n_rows) % n_classes, draws.integers(n_classes, size=(3, n_rows))
    return y, *np.where(draws.random((3, n_rows)) < accuracy, y, guesses)


@pytest.mark.parametrize(
    ("classes", "name", "meant"),
    [
        *[
            (FRAUD, name, 0)
            for name in [
                *("rf_prob_fraud", "RF.Prob.FRAUD", "rfProbFraud", "P(fraud)", "fraud rf"),
                *("rfprobfraud", "fraudprob", "pfraud", "rf-fraud-score", "p_not_legit"),
            ]
        ],
        *[(FRAUD, name, 1) for name in ["fraud_rf_prob_legit", "p_nonfraud", "defrauder"]],
        (("fraud", "non-fraud"), "rf_NonFraud", 1),
        (("Not spam", "spam"), "rf_prob_not_spam", 0),
        (("female", "male"), "rf_female", 0),
        (("<=50K", ">50K"), "rf_<=50K", 0),
        (("bénin", "malin"), "rf_BÉNIN", 0),
        (("B", "M"), "rf_prob_B", 0),
        (("B", "M"), "rf_proba", 1),
        (("B", "M"), "model_b", 1),
        (("no", "yes"), "rf_no", 0),
        (("no", "yes"), "rf_no_bootstrap", 1),
        ((False, True), "prob_False", 0),
        ((False, True), "bootstrap=False", 1),
        *[((0, 1), name, 0) for name in ["rf_prob_0", "p0", "P(y=0)", "rf1_class_0.0", "rf_0"]],
        *[((0, 1), name, 1) for name in ["seed_0", "rf_0_prob_1", "rf_10", "rf_prob_0.5"]],
        ((-1, 1), "rf_prob_-1", 0),
        ((-1, 1), "rf-prob-1", 1),
        ((2, 10), "rf_prob_2", 0),
    ],
)
def test_a_probability_is_of_the_class_in_its_name(classes, name, meant):
    column = P[:, 0] if meant else 1 - P[:, 0]
    votes, notes = read({name: column, "svm": P[:, 1], "label": np.array(classes)[Y]})
    assert_array_equal(votes.correct, RIGHT[:, :2])
    assert meant or f"Read {name} as the probability of class {classes[0]}, as its name" in notes


@pytest.mark.parametrize("size", [2, 4])
@pytest.mark.parametrize("pattern", ["prob_{}", "p{}", "model_{}_prob", "m{}_prob_1"])
def test_the_number_of_a_member_is_no_class(pattern, size):
    votes, _ = read({**{pattern.format(i): P[:, i] for i in range(size)}, "y": Y})
    assert_array_equal(votes.correct, RIGHT[:, :size])


@pytest.mark.parametrize("classes", [FRAUD, (0, 1)])
def test_the_probabilities_of_both_classes_are_one_member(classes):
    columns = {
        f"{model}_{label}": (P[:, j] if k else 1 - P[:, j]).round(4)
        for j, model in enumerate(["rf", "svm_prob"])
        for k, label in enumerate(classes)
    }
    votes, _ = read({**columns, "label": np.array(classes)[Y]})
    assert_array_equal(votes.correct, RIGHT[:, :2])


def test_what_restates_named_probabilities_is_left_out():
    columns = {f"{model}_prob_fraud": 1 - P[:, j] for j, model in enumerate(["rf", "svm", "knn"])}
    names = np.array(FRAUD)
    more = {"z": 1 - P[:, :3].mean(axis=1), "rf": names[(P[:, 0] > 0.5) * 1], "label": names[Y]}
    assert read(columns | more)[0].member_names == list(columns)


@pytest.mark.parametrize("classes", [FRAUD, (0, 1)])
def test_a_tree_s_probabilities_are_no_labels(classes):
    tree = {f"tree_prob_{classes[0]}": (P[:, 0] < 0.5) * 1.0}
    votes, _ = read({**tree, "svm": P[:, 1], "label": np.array(classes)[Y]})
    assert_array_equal(votes.correct, RIGHT[:, :2])


def test_the_option_overrules_a_name():
    columns = {"fraud_rf": P[:, 0], "svm": P[:, 1], "label": np.array(FRAUD)[Y]}
    assert "Check fraud_rf: wrong on most rows" in read(columns)[1]
    votes, notes = read(columns, pos_label="legit")
    assert_array_equal(votes.correct, RIGHT[:, :2])
    assert "class legit, though its name says fraud" in notes


@pytest.mark.parametrize(("value", "kept"), [(1.0000001, 3), (-1e-9, 3), (1.001, 3), (1.2, 2)])
def test_a_probability_may_be_off_by_rounding(value, kept):
    votes, _ = read({"a": [value, *P[1:, 0]], "b": P[:, 1], "c": P[:, 2], "y": Y})
    assert votes.n_members == kept


@pytest.mark.parametrize("members", [None, ["a", "b", "c"]])
@pytest.mark.parametrize(
    ("coding", "phrase"),
    [
        ([0, 1, 2], "0 for 1, 1 for 2, 2 for 3"),
        (range(12), "0 for 1, 1 for 2, 2 for 3"),
        ([2, 3, 1], "1 for 3, 2 for 1, 3 for 2"),
        ([2, 1], "1 for 2, 2 for 1"),
        ([1, 2, 4, 3], "3 for 4, 4 for 3"),
    ],
)
def test_a_member_that_is_coded_otherwise_is_pointed_out(coding, phrase, members):
    y, a, b, c = labels(len(coding))
    columns = {"a": a + 1, "b": np.array(coding)[b], "c": c + 1, "y": y + 1}
    notes = read(columns, members=members)[1]
    assert notes.count("coded unlike the truth") == 1
    assert phrase in notes


def test_positions_in_place_of_names_are_explained():
    y, a, b, _ = labels(3)
    with pytest.raises(ValueError, match="0 for cat, 1 for dog, 2 for emu"):
        read({"a": a, "b": b, "y": np.array(["cat", "dog", "emu"])[y]})


@pytest.mark.parametrize("n_classes", [2, 3, 30])
@pytest.mark.parametrize("accuracy", [0, 0.3])
def test_a_poor_member_is_not_said_to_be_coded_otherwise(n_classes, accuracy):
    y, a, b, _ = labels(n_classes, accuracy)
    assert "coded" not in read({"a": a, "b": b, "c": y * 0, "y": y})[1]


def test_votes_warn_of_one_shifted_member():
    y, a, b, c = labels(3)
    with pytest.warns(UserWarning, match=r"member 1, .* \{0, 1, 2\} where y has \{1, 2, 3\}"):
        Votes(np.c_[a + 1, b, c + 1], y + 1)
    Votes(np.c_[a + 1, [0, *b[1:] + 1], c + 1], y + 1)  # a class that no row has is no shift


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("true_fine", "true_coarse"),
        ("fine_label", "coarse_label"),
        ("y", "GroundTruth2"),
        ("actual", "y_test"),
    ],
)
def test_a_second_truth_is_no_member(first, second):
    y, a, b, _ = labels(6)
    columns = {first: y, second: y // 2, "rf_label": a, "y_pred": b}
    votes, notes = read(columns, label=first)
    assert votes.member_names == ["rf_label", "y_pred"]
    assert f"Left out {second}: named like another true label" in notes
    notes = read(columns, label=first, members=[second, "y_pred"])[1]
    assert f"Check {second}: one answer for all rows of a class" in notes


@pytest.mark.parametrize("footer", ["Total,,,9.5", "Score,,71%,9.5", "n,,n=200,x\n" * 300])
@pytest.mark.parametrize("b", [P[:, 1], (P[:, 1] >= 0.5) * 1, P[:, 1] >= 0.5])
def test_a_row_with_no_truth_costs_no_member(footer, b):
    columns = {"id": range(200), "y": Y, "a": P[:, 0], "b": b}
    assert_array_equal(read(columns, footer)[0].correct, RIGHT[:, :2])


@pytest.mark.parametrize("prefix", ["", "c"])
def test_classes_are_listed_in_natural_order(prefix):
    y, a, b, _ = (np.char.add(prefix, (each + 1).astype(str)) for each in labels(12))
    assert f"{prefix}1 (25), {prefix}2 (25), {prefix}3 (25)" in read({"a": a, "b": b, "y": y})[1]


def test_notes_hold_no_escape_codes():
    names = np.array(["\x1b[2J", "b"])
    assert "\x1b" not in read({"a\x1b[31m": P[:, 0], "b": P[:, 1], "y": names[Y]})[1]
