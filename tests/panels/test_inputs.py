"""Every form of a table gives the same figures, and a bad one a clear error."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fastens import agreement
from fastens.panels import _panel
from fastens_kernels.panels import extremes
from tests.panels.helpers import LONG, as_long, simulate

TABLE, TRUTH = simulate(120, [0.9, 0.8, 0.7, 0.6], 3, 0.2)
FLOATS = np.where(TABLE < 0, np.nan, TABLE)


def spelt(*words):
    return np.array(words, object)[TABLE]


def assert_same(panel, other=None):
    other = other or agreement(FLOATS)
    for name in "fleiss_kappa", "krippendorff_alpha", "effective_members", "n_verdicts":
        assert getattr(panel, name) == pytest.approx(getattr(other, name))
    for name in "probabilities", "member_accuracies":
        assert_allclose(getattr(panel, name).sort_index(), getattr(other, name), atol=1e-9)


FORMS = {
    "lists": lambda: spelt("a", "b", "c", None).tolist(),
    "NaN among words": lambda: spelt("a", "b", "c", np.nan).tolist(),
    "blanks": lambda: spelt("a", "b", "c", " ").astype(str),
    "StringDType": lambda: spelt("a", "b", "c", "").astype(np.dtypes.StringDType()),
    "pd.NA": lambda: spelt(0, 1, 2, pd.NA),
    "masked": lambda: np.ma.masked_less(TABLE, 0),
    "Fortran": lambda: np.asfortranarray(FLOATS, np.float32),
    "big-endian": lambda: FLOATS.astype(">f8"),
    "nullable": lambda: pd.DataFrame(FLOATS).astype("Int8"),
    "mixed dtypes": lambda: pd.DataFrame(FLOATS).astype({0: "Int64", 1: "category", 2: object}),
    "strings": lambda: pd.DataFrame(spelt("a", "b", "c", None)).astype("string"),
    "dict": lambda: dict(enumerate(spelt("a", "b", "c", None).T.tolist())),
    "records": lambda: [{j: v for j, v in enumerate(row) if v >= 0} for row in TABLE],
    "polars": lambda: pytest.importorskip("polars").DataFrame(FLOATS, orient="row"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_wide_table(form):
    assert_same(agreement(FORMS[form]()))


@pytest.mark.parametrize("dtype", [np.int8, np.int64, object])
def test_a_number_can_abstain_and_the_input_is_left_alone(dtype):
    table = TABLE.astype(dtype)
    assert_same(agreement(table, abstain=-1))
    assert (table == TABLE).all()


def test_integers_far_apart():
    assert_same(agreement(np.array([-(2**63), 0, 2**63 - 1, 7])[TABLE], abstain=7))


def test_words_abstain_in_any_case():
    table = spelt("a", "b", "c", "Pass ")
    table[:50][TABLE[:50] < 0] = "N/A"
    assert_same(agreement(table, abstain=["pass", "n/a"]))


def test_long_tables():
    rows = as_long(TABLE)
    assert_same(agreement(rows, **LONG))
    assert_same(agreement(rows.sort_values(["task", "worker"]), **LONG))
    assert_same(agreement(rows.astype("category"), **LONG))
    assert_same(agreement(list(rows.itertuples(index=False)), item=0, judge=1, verdict=2))
    assert_same(
        agreement(
            pd.DataFrame(FLOATS).reset_index().melt("index"),
            item="index",
            judge="variable",
            verdict="value",
        )
    )


def test_names_are_kept():
    frame = pd.DataFrame(spelt("a", "b", "c", None), [f"q{i}" for i in range(120)], list("wxyz"))
    for panel in agreement(frame), agreement(frame.reset_index(), item="index"):
        assert panel.consensus.index.tolist() == panel.items.index.tolist() == list(frame.index)
        assert list(panel.pairwise_kappa) == list(panel.table.index) == list("wxyz")
        assert panel.confusion_matrices.loc["x"].index.tolist() == panel.classes == ["a", "b", "c"]
        assert repr(panel).startswith(f"A panel of 4 members on 120 items: {(TABLE >= 0).sum()} ")
    agreed = (frame.to_numpy() == panel.consensus.to_numpy()[:, None]).sum(axis=1)
    assert_allclose(panel.items["support"], agreed / frame.count(axis=1))


def test_true_and_one_are_one_class():
    panel = agreement([[True, 1, 1.0, "1"], [False, 0, 0.0, "0.0"], [1, np.True_, "TRUE", None]])
    assert (panel.classes, panel.fleiss_kappa) == ([0, 1], 1)
    assert agreement([["1", "1.0"], ["1", "1"]]).classes == ["1", "1.0"]


def test_the_consensus_has_the_type_of_the_verdicts():
    assert agreement(FLOATS).consensus.dtype == np.int64
    assert agreement(TABLE > 0).consensus.dtype == bool
    pairs = pd.DataFrame({"a": [(1, 2), (3, 4)], "b": [(1, 2), (3, 4)]})
    assert agreement(pairs).consensus.tolist() == [(1, 2), (3, 4)]


def test_lookalikes_are_pointed_out_or_merged():
    table = [["Yes", "yes "], ["no", "No."], ["Yes", "Yes"]]
    with pytest.warns(UserWarning, match=r"differ only in case.*'Yes', 'yes '.*ignore_case"):
        assert len(agreement(table).classes) == 4
    merged = agreement(table, ignore_case=True)
    assert (merged.classes, merged.fleiss_kappa) == (["Yes", "no"], 1)


def test_a_judge_spelt_in_two_ways_is_pointed_out():
    rows = [(1, "GPT", 0), (1, "phi", 0), (2, "gpt ", 1), (2, "phi", 1)]
    with pytest.warns(UserWarning, match="may be the same: 'GPT', 'gpt '"):
        assert agreement(rows, item=0, judge=1, verdict=2).n_members == 3


def test_a_word_for_no_answer_is_pointed_out():
    with pytest.warns(UserWarning, match=r"like any other: 'NA'.*abstain"):
        assert "NA" in agreement(spelt("a", "b", "c", "NA")).classes
    with pytest.warns(UserWarning, match="like any other: 'hmm'"):
        assert agreement(spelt(1, 2, 3, "hmm")).classes == [1, 2, 3, "hmm"]


def test_ids_and_long_tables_taken_for_members_are_pointed_out():
    with pytest.warns(UserWarning, match="Most verdicts of 'id'"):
        agreement(pd.DataFrame(FLOATS).assign(id=range(120)), max_iter=2)
    with pytest.warns(UserWarning, match=r"'task'.*judge="):
        agreement(as_long(TABLE), max_iter=2)


def test_free_text_is_doubted_or_refused():
    texts = np.array([[f"text {i}"] * 3 for i in range(3000)])
    with pytest.warns(UserWarning, match="100 different verdicts among 300"):
        assert agreement(texts[:100]).krippendorff_alpha == 1
    with pytest.raises(ValueError, match=r"3,000 different verdicts.*limit is 1,000"):
        agreement(texts)


def test_ordered_words():
    words, expected = ["low", "mid", "high"], agreement(FLOATS, level="ordinal")
    frame = pd.DataFrame(spelt(*words, None))
    assert_same(agreement(frame, level="ordinal", order=words), expected)
    ordered = frame.astype(pd.CategoricalDtype(words, ordered=True))
    assert_same(agreement(ordered, level="ordinal"), expected)


def test_forms_of_gold():
    some = np.where(np.arange(120) < 40, TRUTH, np.nan)
    expected, series = agreement(FLOATS, gold=some), pd.Series(some).dropna()[::-1]
    assert not np.allclose(expected.probabilities, agreement(FLOATS).probabilities)
    assert expected.items["gold"].tolist() == [*TRUTH[:40], *[None] * 80]
    for gold in list(some), series, series.to_dict():
        assert_same(agreement(FLOATS, gold=gold), expected)
    assert_same(agreement(pd.DataFrame(FLOATS).assign(y=some), gold="y"), expected)
    rows = as_long(TABLE)
    assert_same(agreement(rows, **LONG, gold=series), expected)
    assert_same(agreement(rows.assign(y=some[rows["task"]]), **LONG, gold="y"), expected)
    with pytest.warns(UserWarning, match="Left out 1 gold label"):
        assert_same(agreement(FLOATS, gold={**series, 999: 1}), expected)


def test_one_class():
    panel = agreement([["a", "a", "a"]] * 9)
    assert np.isnan([panel.fleiss_kappa, panel.krippendorff_alpha]).all()
    assert panel.pairwise_kappa.isna().all(axis=None)
    assert (panel.observed_agreement, panel.effective_members) == (1, 1)
    assert set(panel.consensus) == {"a"}
    assert "undefined" in panel.notes[0]


def test_items_and_members_with_no_verdict_change_nothing():
    padded = np.pad(FLOATS, (0, 2), constant_values=np.nan)
    panel, plain = agreement(padded, gold={121: 2}), agreement(FLOATS)
    assert_allclose(panel.probabilities[:120], plain.probabilities)
    assert panel.consensus[119:].tolist() == [plain.consensus[119], None, 2]
    assert np.isnan([panel.confidence[120], *panel.member_accuracies[4:]]).all()
    assert panel.confusion_matrices.loc[5].isna().all(axis=None)
    assert (panel.fleiss_kappa, panel.effective_members) == (
        plain.fleiss_kappa,
        plain.effective_members,
    )
    assert panel.notes == [
        "There is no verdict from '4', '5'.",
        "There is no verdict, and so no consensus, for 1 item.",
    ]


def test_a_pair_with_no_common_item_has_no_kappa():
    panel = agreement([[0, 0, None], [1, 1, None], [None, 0, 1], [None, 1, 0]])
    assert_allclose(panel.pairwise_kappa, [[1, 1, np.nan], [1, 1, -1], [np.nan, -1, 1]])
    assert panel.pairs[["first", "second"]].to_numpy().tolist() == [[0, 1], [1, 2]]


def test_repeats():
    rows = as_long(TABLE)
    again = rows.head(3).assign(label=lambda some: (some["label"] + 1) % 3)
    with pytest.raises(ValueError, match=r"more than once \(3 repeats in all\)"):
        agreement(pd.concat([rows, again]), **LONG)
    assert_same(agreement(pd.concat([rows, again]), **LONG, repeats="first"))
    assert_same(agreement(pd.concat([again, rows]), **LONG, repeats="last"))
    assert_same(agreement(pd.concat([again.assign(label=np.nan), rows]), **LONG))


ROWS = pd.DataFrame({"task": [1, 1], "worker": ["a", "b"], "label": [0, 1], "y": [0, 1]})


@pytest.mark.parametrize(
    ("verdicts", "options", "message"),
    [
        ([[1], [0]], {}, "two or more members.*only '0'"),
        ([[None, None]], {}, "none has any"),
        (np.empty((0, 3)), {}, "none has any"),
        (pd.DataFrame(), {}, "none has any"),
        (ROWS[:0], LONG, "none has any"),
        ([[1, None], [None, 1]], {}, "no item has verdicts from two"),
        ([1, 0, 1], {}, "table of items by members"),
        ([[1, 0], [1]], {}, "same length"),
        (np.zeros((2, 2, 2)), {}, r"shape \(2, 2, 2\)"),
        ([[[1], 0], [1, 0]], {}, "one verdict"),
        (pd.DataFrame([[1, 1]], columns=["a", "a"]), {}, "several columns are called 'a'"),
        (ROWS, {"judge": "worker"}, "needs item=, judge= and verdict="),
        (ROWS, LONG | {"judge": "workers"}, "did you mean 'worker'"),
        (ROWS, LONG | {"judge": "task"}, "a column of its own"),
        (ROWS.assign(task=[1, None]), LONG, "'task' is blank in 1 row"),
        (ROWS, LONG | {"gold": "y"}, "item '1' has different gold labels"),
        (ROWS, LONG | {"gold": [0, 1]}, "gold is a column's name, dict or Series"),
        (ROWS, LONG | {"gold": {"1": 0}}, "no gold label belongs to an item"),
        (FLOATS, {"gold": [0, 1]}, "each of 120 items"),
        (FLOATS, {"gold": {0: "yes"}}, "nothing in common"),
        ([["a", "b"]], {"level": "ordinal"}, "needs numbers, or --order"),
        ([[1, np.inf]], {"level": "interval"}, "needs numbers.*'inf'"),
        ([["a", "b"]], {"order": ["a"]}, "lacks the verdicts 'b'"),
        ([["a", "b"]], {"order": ["a", "b", "a"]}, "twice"),
        (FLOATS, {"level": "ratio"}, "level must be one of"),
        (FLOATS, {"smoothing": -1}, "at least 0"),
    ],
)
def test_bad_input(verdicts, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        agreement(verdicts, **options)


def test_a_table_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(_panel, "MOST_CELLS", 300)
    with pytest.raises(ValueError, match="120 items by 3 classes is over the limit"):
        agreement(FLOATS)


def test_a_gold_label_that_no_member_gives_is_pointed_out():
    gold = [*TRUTH[:40], *[-9] * 80]
    with pytest.warns(UserWarning, match="gives the gold label.*-9.*--abstain"):
        agreement(FLOATS, gold=gold)
    assert_same(
        agreement(FLOATS, gold=gold, abstain=-9), agreement(FLOATS, gold=pd.Series(TRUTH[:40]))
    )


def test_a_member_named_like_the_truth_is_pointed_out():
    frame = pd.DataFrame(FLOATS).assign(Gold=TRUTH)
    with pytest.warns(UserWarning, match="'Gold' counts as a member"):
        assert agreement(frame).n_members == 5
    assert agreement(frame, gold="Gold").n_members == 4


@pytest.mark.parametrize("size", [1, 2, 31, 1000])
def test_the_extremes_of_integers_are_numpys(size):
    cells = np.random.default_rng(size).integers(-(2**63), 2**63 - 1, size)
    cells.flags.writeable = False
    assert extremes(cells) == (cells.min(), cells.max())
