import io
import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fastens import agreement
from tests.panels.helpers import as_long, simulate
from tests.test_docs import python_blocks

TABLE, TRUTH = simulate(60, [0.9, 0.8, 0.7, 0.6], 3, 0.2)
WORDS = np.array(["bad", "good", "tie", None], object)
IDS = [f"{i:03}" for i in range(60)]
WIDE = pd.DataFrame(WORDS[TABLE], columns=["gpt", "llama", "qwen", "human"])
RATINGS = pd.DataFrame(TABLE + 1, columns=WIDE.columns).astype(object).mask(TABLE < 0)


@pytest.fixture
def ask(cli, tmp_path):
    """Save a table, and give the command's JSON, or with `fails` its error."""

    def call(table, *options, fails=False, **saving):
        path = tmp_path / "panel.csv"
        text = table if isinstance(table, str) else table.to_csv(**{"index": False} | saving)
        path.write_text(text, "utf-8")
        status, out, err = cli("agreement", path, "--json", *options)
        assert status == 2 * fails, err
        return err if fails else json.loads(out)

    return call


def assert_whole(found):
    expected = agreement(TABLE, abstain=-1)
    assert (found["n_items"], found["n_members"], found["n_verdicts"]) == (
        60,
        4,
        (TABLE >= 0).sum(),
    )
    for name in "fleiss_kappa", "krippendorff_alpha":
        assert found[name] == pytest.approx(getattr(expected, name))


def notes(found):
    return " ".join(found["notes"])


def test_a_wide_table_keeps_every_row_and_judge(ask):
    table = WIDE.assign(id=IDS, text=[f"Is {i} good, or bad?" for i in IDS], model=["x", "y"] * 30)
    found = ask(table.assign(length=range(200, 260), majority=WIDE["gpt"], notes=None))
    assert_whole(found)
    expected = agreement(WIDE)
    assert found["member_accuracies"] == pytest.approx(expected.member_accuracies.to_dict())
    assert found["pairwise_kappa"]["gpt"] == pytest.approx(expected.pairwise_kappa["gpt"].to_dict())
    assert [(row["item"], row["consensus"]) for row in found["items"]] == [
        *zip(IDS, expected.consensus, strict=True)
    ]
    assert "'text', 'model', 'length', 'majority', 'notes'; see --members" in notes(found)


@pytest.mark.parametrize("units", [("item", "(label)"), (None, "label")])
def test_a_row_of_units_is_no_item(ask, units):
    table = WIDE.copy()
    table.insert(0, "id", IDS)
    first = pd.DataFrame([[units[0], *units[1:] * 4]], columns=table.columns)
    assert_whole(found := ask(pd.concat([first, table])))
    assert "holds units" in notes(found)


def test_a_first_item_of_a_rare_class_stays(ask):
    table = WIDE.copy()
    table.insert(0, "id", IDS)
    table.iloc[0, 1:] = "rare"
    assert ask(table)["n_items"] == 60


def test_numbers_beside_ratings_are_no_judges(ask):
    table = RATINGS.assign(fold=[1, 2, 3] * 20, gpt_confidence=[1, 2] * 30, words=range(1, 180, 3))
    table.insert(0, "q", range(1, 61))
    found = ask(table, "--level", "interval")
    assert list(found["member_accuracies"]) == list(WIDE)
    assert found["krippendorff_alpha"] == pytest.approx(
        agreement(RATINGS, level="interval").krippendorff_alpha
    )


def test_a_judge_that_is_silent_or_mostly_fails_is_kept(ask):
    found = ask(WIDE.assign(mute=None, broken=["good"] * 5 + ["oops"] * 55))
    assert list(found["member_accuracies"])[4:] == ["mute", "broken"]
    assert found["member_accuracies"]["mute"] is None


def test_without_a_header_and_with_pandas_index(ask):
    assert_whole(ask(WIDE, header=False))
    assert_whole(ask(RATINGS, header=False, index=True))
    found = ask(RATINGS.set_axis([f"q{i}" for i in IDS]), index=True)
    assert_whole(found)
    assert [row["item"] for row in found["items"]] == [f"q{i}" for i in IDS]


def test_three_judges_or_two_and_an_id_are_not_a_long_table(ask):
    assert ask(WIDE.iloc[:, :3])["n_items"] == 60
    assert ask(RATINGS.iloc[:, :2].assign(item=IDS))["n_members"] == 2
    assert (
        ask(RATINGS.iloc[:, :2].assign(item=IDS[:30] * 2, model=["x"] * 30 + ["y"] * 30))["n_items"]
        == 60
    )


@pytest.mark.parametrize(
    "names", [("task", "worker", "label"), ("Question ID", "model", "Score"), ("a", "b", "c")]
)
@pytest.mark.parametrize("places", [[0, 1, 2], [1, 2, 0]])
def test_long_tables_by_names_or_by_shape(ask, names, places):
    found = ask(as_long(TABLE).set_axis(names, axis=1).iloc[:, places])
    assert_whole(found)
    assert f"the item is {names[0]!r}, the judge {names[1]!r}" in notes(found)
    assert "--wide" in notes(found)


def test_names_of_a_long_table_do_not_hide_a_wide_ones_judges(ask):
    twice = IDS[:30] * 2
    assert_whole(ask(WIDE.assign(question_id=twice, model=["x"] * 30 + ["y"] * 30, label="good")))
    assert_whole(ask(WIDE.rename(columns={"human": "reviewer"}).assign(prompt=twice, response=IDS)))


@pytest.mark.parametrize(
    "names",
    [
        ("HITId", "WorkerId", "Answer.sentiment"),
        ("INPUT:image", "ASSIGNMENT:worker_id", "OUTPUT:result"),
    ],
)
def test_long_tables_with_prefixed_names(ask, names):
    rows = as_long(TABLE).set_axis(names, axis=1)
    assert_whole(ask(rows.assign(AssignmentId=rows.index, status="Approved")))


def test_a_long_table_with_more_columns_and_no_header(ask):
    rows = WIDE.assign(id=IDS).melt("id", var_name="judge", value_name="verdict")
    assert_whole(ask(rows.assign(reason=[f"as {i}" for i in rows.index], model="x")))
    assert_whole(ask(rows, header=False))
    assert "named twice" in ask(rows, "--item", "id", "--judge", "id", fails=True)
    assert "judged item '000' more than once" in ask(pd.concat([rows, rows[:9]]), fails=True)
    assert_whole(ask(pd.concat([rows, rows]), "--repeats", "last"))


def test_options_overrule_the_guesses(ask):
    rows = as_long(TABLE).set_axis(["a", "b", "c"], axis=1).assign(d=1)
    assert "name them with --item" in ask(rows, "--long", fails=True)
    assert_whole(ask(rows, "--item", "a", "--judge", "2", "--verdict", "c"))
    assert_whole(ask(rows, "--drop", "d"))
    assert ask(rows, "--members", "b,c")["n_items"] == len(rows)
    assert ask(rows[["a", "b", "c"]], "--wide")["n_items"] == len(rows)
    assert "do not go with" in ask(rows, "--wide", "--judge", "b", fails=True)
    assert "columns to drop" in ask(rows, "--judge", "b", "--drop", "b", fails=True)


@pytest.mark.parametrize("table", [WIDE, RATINGS], ids=["words", "numbers"])
def test_no_word_vanishes_in_silence(ask, table):
    n_gaps = (TABLE < 0).sum()
    found = ask(table, na_rep="NA")
    assert_whole(found)
    assert f"Took 'NA' for no answer, in {n_gaps} cells; to count it" in notes(found)
    assert "NA" in ask(table, "--na", "", na_rep="NA")["classes"]
    found = ask(table, na_rep="None")
    assert (found["classes"][0 if table is WIDE else -1], found["n_verdicts"]) == ("None", 240)
    assert "like any other: 'None'" in notes(found)
    found = ask(table, "--abstain", "can't say", "--abstain", "pas", na_rep="CAN'T SAY")
    assert_whole(found)
    assert "No verdict is 'pas'" in notes(found)
    assert_whole(ask(table, "--abstain", "-1", na_rep="-1.0"))


def test_a_stray_word_among_numbers_points_to_abstain(ask):
    table = RATINGS.copy()
    table.iloc[tuple(np.argwhere(TABLE < 0)[0])] = "hmm"
    assert "--abstain" in ask(table, fails=True)
    assert_whole(ask(table, "--abstain", "hmm"))


def test_spellings_of_one_verdict(ask):
    found = ask("a,b,c\nTRUE,1,1.0\nfalse,0,0.0\nTrue,1,\n")
    assert (len(found["classes"]), found["fleiss_kappa"]) == (2, 1)
    codes = "a,b\n3.1,3.1\n3.10,3.10\n"
    assert ask(codes, "--categorical", "a,b")["classes"] == ["3.1", "3.10"]
    shouted = WIDE.assign(gpt=WIDE["gpt"].str.upper())
    assert "--ignore-case" in notes(ask(shouted))
    assert_whole(ask(shouted, "--ignore-case"))


def test_ordered_words(ask):
    found = ask(WIDE, "--level", "ordinal", "--order", "bad,tie,good")
    expected = agreement(np.array([0, 2, 1, np.nan])[TABLE], level="ordinal")
    assert found["krippendorff_alpha"] == pytest.approx(expected.krippendorff_alpha)


@pytest.mark.parametrize(
    ("name", "options"), [("Ground Truth", []), ("x", ["--gold", "x"]), ("x", ["--label", "5"])]
)
def test_gold(ask, name, options):
    gold = np.where(np.arange(60) < 25, WORDS[TRUTH], None)
    found, expected = ask(WIDE.assign(**{name: gold}), *options), agreement(WIDE, gold=gold)
    assert_whole(found)
    assert [row["gold_accuracy"] for row in found["members"]] == list(
        expected.table["gold_accuracy"]
    )
    assert ("because of its name" in notes(found)) == (not options)


def test_standard_input(cli, monkeypatch):
    text = RATINGS.to_csv(index=False, sep=";")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert_whole(json.loads(cli("agreement", "-", "--json")[1]))


def test_too_few_judges(ask):
    assert "--members" in ask(WIDE[["gpt"]].assign(id=IDS), fails=True)


def test_a_crowd_has_no_table_of_pairs(ask):
    found = ask(as_long(simulate(40, [0.8] * 400, 2, 0.8)[0]))
    assert (found["n_members"], found["pairwise_kappa"]) == (400, None)


def test_the_report_keeps_ids_and_text_as_text(cli, tmp_path):
    table = WIDE.rename(columns={"gpt": "<b>[red]=x"}).assign(id=IDS)
    table.to_csv(tmp_path / "panel.csv", index=False)
    status, out, _ = cli("agreement", tmp_path / "panel.csv", "--out", tmp_path / "report")
    assert status == 0
    assert "<b>[red]=x" in out
    assert "<b>" not in (tmp_path / "report" / "report.html").read_text("utf-8")
    rates = pd.read_csv(tmp_path / "report" / "confusions.csv", index_col=[0, 1, 2])["rate"]
    expected = agreement(WIDE).confusion_matrices.loc[("qwen", "bad"), "tie"]
    assert rates["qwen", "bad", "tie"] == pytest.approx(expected)
    saved = pd.read_csv(tmp_path / "report" / "consensus.csv", dtype=str)
    assert saved["item"].tolist() == IDS
    assert saved["consensus"].tolist() == agreement(WIDE).consensus.tolist()
    assert cli("agreement", tmp_path / "panel.csv", "--out", tmp_path / "report")[0] == 2


def test_the_guides_commands_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(__file__).parents[2] / "docs" / "panels.md"
    exec("\n".join(python_blocks(page)), {})
    commands = re.findall(r"^fastens (agreement .*)$", page.read_text("utf-8"), re.MULTILINE)
    assert commands
    for command in commands:
        status, out, err = cli(*shlex.split(command, comments=True))
        assert status == 0, err
        assert "fleiss_kappa" in out
