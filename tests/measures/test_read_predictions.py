"""Every layout of the same predictions gives the same arrays, or an error that names the cause."""

from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastens.measures import read_predictions
from tests.measures.test_class_columns import MODELS, PETS, probabilities, spread

IDS = [f"{i:03}" for i in range(120)]
Y, PAIRS = probabilities(2)
P = dict(zip(MODELS, PAIRS[..., 1], strict=True))
Y3, P3 = probabilities(3)
PRICE = np.random.default_rng(0).integers(100, 900, 120)
GUESSES = {name: PRICE + 50 * (p - 0.5) for name, p in P.items()}  # the tree's are whole


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, columns, seed=None, **options):
    frame = pd.DataFrame(columns)
    frame = frame if seed is None else frame.sample(frac=1, random_state=seed)
    Path(name).parent.mkdir(exist_ok=True)
    frame.to_csv(name, **{"index": False} | options)
    return name


def read(columns, **options):
    return read_predictions(save("oof.csv", columns), **options)


def check(table, members, y=None):
    assert list(table.members) == list(members)
    assert_allclose(list(table.members.values()), list(members.values()), rtol=0, atol=1e-12)
    if y is not None:
        assert_array_equal(table.y, y)


def each(members, column="pred", pattern="{}.csv", **others):
    """A shuffled file for each model."""
    return [
        save(pattern.format(name), {"id": IDS, **others, column: values}, seed)
        for seed, (name, values) in enumerate(members.items())
    ]


@pytest.mark.parametrize("classes", [[0, 1], [1, 2], ["no", "yes"], [False, True]])
@pytest.mark.parametrize("pattern", [None, "{m}_{c}", "{m}_prob_{k}"])
def test_two_classes(classes, pattern):
    columns = P if pattern is None else spread(PAIRS, pattern, classes)
    notes = {"fold": Y[::-1], "sample_weight": P["rf"] ** 2, "age": PRICE % 50, "remark": None}
    table = read({"id": IDS, **notes, **columns, "label": np.array(classes)[Y]})
    check(table, P, Y)
    assert (table.classes, table.ids.tolist()) == (list(map(str, classes)), IDS)


def test_the_positive_class_is_last():
    soft, y = {name: P[name] for name in ["rf", "lr"]}, np.array(["ok", "bad"])[Y]
    with pytest.raises(ValueError, match=r"rf, lr would be .* class ok.*--positive"):
        read({**soft, "y": y})
    told = read({**soft, "y": y}, pos_label="bad")
    named = read({"rf_prob_bad": P["rf"], "lr_prob_bad": P["lr"], "y": y})
    check(told, soft, Y)
    check(named, {f"{name}_prob_bad": p for name, p in soft.items()}, Y)
    assert told.classes == named.classes == ["ok", "bad"]
    assert "Check lr: lower on the rows" in read({**P, "lr": 1 - P["lr"], "y": Y}).notes[-1]


@pytest.mark.parametrize("classes", [[0, 1, 2], [2, 10, 11], PETS])
def test_many_classes_with_labels_and_an_absent_class(classes):
    names, expected = np.array(classes), dict(zip(MODELS, P3, strict=True))
    columns = {**spread(P3[:2], classes=classes, models=MODELS[:2]), "dt": names[P3[2].argmax(1)]}
    check(read({**columns, "rf_pred": names[P3[0].argmax(1)], "y": names[Y3]}), expected, Y3)
    table = read(pd.DataFrame({**spread(P3, classes=classes), "y": names[Y3]})[Y3 < 2])
    check(table, {name: p[Y3 < 2] for name, p in expected.items()}, Y3[Y3 < 2])


@pytest.mark.parametrize("y", [PRICE, PRICE + 0.5])
def test_numbers(y):
    columns = {"house": range(1000, 1120), "price": y, "kfold": Y3, **GUESSES}
    check(table := read(columns), GUESSES, y)
    check(read(columns | {"rooms": Y3}, label="price"), GUESSES, y)
    with pytest.raises(ValueError, match="--label"):
        read(columns | {"rooms": Y3, "price": PRICE + 0.5})
    assert (table.classes, table.ids.name) == ([], "house")


def test_numbered_regressors_of_a_grade_are_no_classes():
    members = {f"tree_{k}": Y3 + p - 0.3 for k, p in enumerate(P.values())}
    check(read({**members, "y": Y3}), members, Y3)


def test_a_model_is_never_guessed_to_be_the_target():
    with pytest.raises(ValueError, match="--label"):
        read({"price": PRICE, "a": GUESSES["rf"], "b": GUESSES["lr"]})


@pytest.mark.parametrize(("members", "y"), [(P, Y), (GUESSES, PRICE)])
@pytest.mark.parametrize("label", ["target", "paid"])
def test_a_file_for_each_model(members, y, label):
    truth = save("truth.csv", {"id": IDS, label: y})
    data = save("train.csv", {"id": IDS, "share": P["rf"] / 2, "size": PRICE / 7, label: y})
    for files in (
        [*each(members), truth],
        [truth, *each(members, label, "{}/oof.csv")],  # under the truth's name
        [*each(members, label, "like/{}.csv.gz"), data],
        [save("all.csv", {"id": IDS, **members}, seed=1), truth],
    ):
        check(read_predictions(files, label=label if data in files else None), members, y)
    table = read_predictions(each(members, **{label: y}))
    order = table.ids.astype(int)
    check(table, {name: values[order] for name, values in members.items()}, y[order])


def test_files_with_a_column_for_each_class_and_options_that_only_some_have():
    files = [
        save(f"{name}.csv", {"key": IDS, **dict(zip(PETS, p.T, strict=True))}, seed=1)
        for name, p in zip(MODELS, P3, strict=True)
    ]
    rows = {"shop": PRICE % 7, "cost": PRICE, "junk": PRICE / 3}
    files.append(save("y.csv", {"key": IDS, "y": np.array(PETS)[Y3], **rows}))
    table = read_predictions(
        files, groups="shop", sample_weight="cost", drop="junk", members=["dt", "rf"]
    )
    check(table, {"dt": P3[2], "rf": P3[0]}, Y3)
    assert_array_equal([table.groups, table.sample_weight], [rows["shop"], PRICE])
    with pytest.raises(ValueError, match=r"'junc' is not a column of any file.*'junk'"):
        read_predictions(files, drop="junc")


def test_files_without_a_column_of_ids():
    in_order = [save(f"{name}.csv", {"pred": p}) for name, p in P.items()]
    check(read_predictions([*in_order, save("y.csv", {"y": Y})]), P, Y)
    indexed = [save(f"{n}.csv", {"pred": p}, seed=1, index=True) for n, p in P.items()]
    check(read_predictions([*indexed, save("y.csv", {"y": Y}, index=True)]), P, Y)
    by_day = [save(f"{n}.csv", {"day": Y3, "pred": P[n]}, seed=i) for i, n in enumerate(P)]
    with pytest.raises(ValueError, match="'day' in different orders"):
        read_predictions(by_day)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"id": ["7", *IDS[1:]]}, "do not match: only rf.csv has '000', and only dt.csv has '7'"),
        ({"id": ["001", *IDS[1:]]}, "dt.csv: the ID 'id' repeats '001'"),
        ({"id": ["", *IDS[1:]]}, "dt.csv: the ID 'id' is blank in row 1"),
        ({}, "dt.csv has no column of IDs"),
        ({"id": IDS, "y": 1 - Y}, "the truth 'y' of the ID .* in rf.csv, but .* in dt.csv"),
    ],
)
def test_files_that_do_not_match(columns, cause):
    files = each(P, y=Y)
    save("dt.csv", {"y": Y, **columns, "pred": P["dt"]})
    with pytest.raises(ValueError, match=cause):
        read_predictions(files)


def test_a_tree_is_not_taken_for_a_missing_truth():
    with pytest.raises(ValueError, match="add a file of true values"):
        read_predictions(each(P, "target"))


def at_row_5(values, cell):
    return np.where(np.arange(len(values)) == 4, cell, values)


WIDE, MANY = {**P, "y": Y}, {**spread(P3), "y": Y3}


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        (WIDE | {"lr": 9 * P["lr"] - 4}, {}, "oof.csv: 'lr' holds .* no probability. Turn logits"),
        (WIDE | {"lr": at_row_5(P["lr"], np.nan)}, {}, "'lr' is blank or NaN in row 5$"),
        (WIDE | {"dt": at_row_5(P["dt"], np.nan)}, {}, "'dt' is blank or NaN in row 5$"),
        (WIDE | {"lr": np.nan}, {}, "'lr' is blank or NaN in row 1 and 119 more"),
        (WIDE | {"lr": at_row_5(P["lr"], np.inf)}, {}, "'lr' is infinite in row 5"),
        (WIDE | {"y": at_row_5(Y, np.nan)}, {}, "'y' is blank or NaN in row 5"),
        (WIDE | {"dt": at_row_5(P["dt"], 7)}, {}, "'dt' holds '7' in row 5, which is not among"),
        (WIDE | {"y": 1}, {}, "'y' has fewer than two classes"),
        (WIDE | {"w": -P["rf"]}, {"sample_weight": "w"}, "weights in 'w' must be"),
        (WIDE, {"members": ["rf", "y"]}, "'y' cannot be a member"),
        (WIDE, {"members": ["rf", "lrr"]}, "did you mean 'lr'"),
        (WIDE, {"members": "rf"}, "two or more members"),
        (WIDE | {"y": Y3}, {}, "'rf' holds fractions, but with 3 classes"),
        (WIDE | {"y": PRICE / 7}, {"regression": False}, "'y' holds fractions, not classes"),
        (MANY, {"regression": True}, "'y' holds classes"),
        (MANY | {"lr_1": at_row_5(P3[1, :, 1], 1)}, {}, "lr_0, lr_1, lr_2 .* row 5, not to 1"),
        (MANY | {"dt_1": at_row_5(P3[2, :, 1], 0)}, {}, "dt_0, dt_1, dt_2 .* row 5, not to 1"),
        (MANY | {"lr_1": at_row_5(P3[1, :, 1], np.nan)}, {}, "'lr_1' is blank or NaN in row 5"),
        (MANY | spread(np.log(P3 + 0.1)), {}, "rf_0, rf_1, rf_2 are no probabilities.*logits"),
        (MANY | spread(P3 / 2), {}, "rf_0, rf_1, rf_2 .* sum to 0.5 in row 1"),
        ({**spread(PAIRS / 2), "y": Y}, {}, "rf_0, rf_1 .* sum to 0.5 in row 1"),
        (MANY | {"y": np.arange(120) % 4}, {}, "none of them is named for class 3"),
    ],
)
def test_bad_input(columns, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(columns, **options)


@pytest.mark.parametrize("ids", [IDS, ["NA", *IDS[1:]], [str(10**19 + i) for i in range(120)]])
def test_ids_stay_as_written_in_paths_and_open_files(ids):
    text = pd.DataFrame({"id": ids, **WIDE}).to_csv(index=False)
    table = read({"id": ids, **WIDE})
    for file in ("oof.csv", StringIO(text), BytesIO(text.encode())):
        assert table.read_new(file).ids.tolist() == ids


def test_ids_may_repeat_in_a_file_that_is_not_joined():
    ids = IDS[:40] * 3
    assert read({"fold_id": Y3, "patient_id": ids, **WIDE}).ids.tolist() == ids


def test_new_rows_are_found_by_name():
    flipped = {"rf_oof": P["rf"], "lr_prob_0": 1 - P["lr"], "dt": P["dt"]}
    table = read({**flipped, "y": Y})
    new = save("new.csv", {"lr_prob_0": 1 - P["lr"], "row": IDS, "rf_test": P["rf"]})
    check(table.read_new(new, ["rf_oof", "lr_prob_0"]), {"rf_oof": P["rf"], "lr_prob_0": P["lr"]})
    with pytest.raises(ValueError, match=r"new\.csv has no column 'dt'"):
        table.read_new(new)
    with pytest.raises(ValueError, match="'id' is blank or NaN in row 2"):
        table.read_new(save("new.csv", {"id": ["a", ""], "dt": [0, 1]}), ["dt"])


def test_a_tree_may_have_fractions_only_for_new_rows():
    check(read(WIDE).read_new(save("new.csv", {"dt": P["rf"]}), ["dt"]), {"dt": P["rf"]})


def test_new_rows_without_a_header_lack_the_truth():
    table = read_predictions(save("oof.csv", {"y": Y, **P}, header=False), label=1)
    check(
        table.read_new(save("new.csv", P, header=False)), dict(zip("234", P.values(), strict=True))
    )
    with pytest.raises(ValueError, match="the same 3 columns"):
        table.read_new("oof.csv")


@pytest.mark.parametrize(
    ("old", "new"),
    [("oof_{}.csv", "{}_test.csv"), ("{}/oof.csv", "{}/sub.csv"), ("a/{}.csv", "lb_{}.csv")],
)
def test_new_files_are_paired_by_name_and_joined(old, new):
    table = read_predictions(each(P, "oof", old, y=Y))
    tests = each(P, "target", new)[::-1]
    found = table.read_new(tests)
    order = found.ids.astype(int)
    check(found, {name: p[order] for name, p in zip(table.members, P.values(), strict=True)})
    with pytest.raises(ValueError, match="name the files alike"):
        table.read_new(tests[1:])


def test_new_rows_may_be_one_table_for_many_files():
    check(read_predictions(each(P, y=Y)).read_new(save("new.csv", P)), P)


def test_the_models_of_one_table_may_have_a_test_file_each():
    table = read({"id": IDS, **P, "label": Y})
    new = table.read_new(each(P, "label", "credit_test_{}.csv"))
    check(new, {name: p[new.ids.astype(int)] for name, p in P.items()})


def test_new_predictions_on_another_scale_are_pointed_out():
    table, first = read({**GUESSES, "target": PRICE}), MODELS[0]
    assert table.read_new(save("test.csv", GUESSES)).notes == []
    [note] = table.read_new(save("test.csv", GUESSES | {first: np.log(GUESSES[first])})).notes
    assert note.startswith(f"Check {first}: far higher or lower on the new rows")


@pytest.mark.parametrize(("cell", "cause"), [(np.inf, "infinite"), (-2.5, "no probability")])
def test_a_faulty_member_is_refused_though_it_votes_as_another(cell, cause):
    rare = {name: p / 3 for name, p in P.items()}  # as for a rare class, none ever votes for it
    with pytest.raises(ValueError, match=f"'net' .*{cause}"):
        read({**rare, "net": [cell, *[0.125] * 119], "label": Y})


def test_swapped_classes_are_refused_though_one_member_is_weak():
    weak = 0.5 + np.random.default_rng(0).normal(0, 0.1, 120) - 0.03 * Y
    swapped = {"rf": 1 - P["rf"], "weak": weak}
    with pytest.raises(ValueError, match=r"lower on its rows.*--positive"):
        read({**swapped, "label": Y})
    check(read({**swapped, "label": Y}, pos_label=0), swapped, 1 - Y)
