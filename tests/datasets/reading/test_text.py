import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fastens import datasets
from fastens.datasets._reading.formats import read_table

HEAD, BODY = "a,b,kind\n", "1.5,2000,é\n-3.25,4,v\n5,6,é\n7.5,8,v\n"
CLEAN = HEAD + BODY
X, Y = [[1.5, 2000], [-3.25, 4], [5, 6], [7.5, 8]], ["é", "v", "é", "v"]


def each_line(form, text=CLEAN):
    return "".join(form.format(line, i) + "\n" for i, line in enumerate(text.splitlines()))


SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "grouped with points": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "grouped with commas": CLEAN.replace("2000", '"2,000"'),
    "grouped with spaces": CLEAN.replace("2000", "2\xa0000"),
    "money": CLEAN.replace("2000", '"$2,000.00"').replace("-3.25", "(3.25)"),
    "percent": CLEAN.replace("1.5", "150%"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": each_line("  {} ").replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces and a tab": "".join(
        "{}   {}\t{}\n".format(*line.split(",")) for line in CLEAN.splitlines()
    ),
    "spaces and a last tab": each_line("{}\t").replace(",", " "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    **{code: CLEAN.encode(code) for code in ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"]},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last end": CLEAN.rstrip(),
    "title": "My results\nSaved on Monday, by me\n\n" + CLEAN,
    "padded title": "My results,,\n,,\n" + CLEAN,
    "empty rows": each_line("{}\n\n,,\n  "),
    "empty column": each_line(",{}"),
    "invisible": CLEAN.replace("é", "e\u0301\u200b", 1),
    "padded": CLEAN.replace(",", " , "),
    "trailing delimiter": each_line("{},"),
    "trailing delimiter in rows": HEAD + each_line("{},", BODY),
    "comments": "# one, two, three\n" + HEAD + each_line("{}\n# a remark", BODY),
    "savetxt": "# " + CLEAN,
    "pandas index": "," + HEAD + each_line("{1},{0}", BODY),
    "pandas index twice": ",Unnamed: 0," + HEAD + each_line("{1},{1},{0}", BODY),
    "title and index": "Results\n," + HEAD + each_line("{1},{0}", BODY),
    "write.csv": '"","a","b","kind"\n' + each_line('"r{1}",{0}', BODY),
    "write.table": ('"a","b","kind"\n' + each_line('"{1}",{0}', BODY)).replace(",", " "),
    "ends in semicolons": each_line("{};"),
    "ends in several semicolons": each_line("{};;;"),
    "single quotes": each_line("'{}'").replace(",", "','"),
    "a few single quotes": CLEAN.replace("-3.25", "'-3.25'").replace("v", "'v'", 1),
    "header repeated in quotes": CLEAN.replace("5,6", '"a", "b","kind" \n5,6'),
    "ends in a padded semicolon": each_line("{}; "),
    "repeated header": CLEAN.replace("5,6", HEAD + "5,6"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(load, content):
    data = load(content)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert (data.feature_names, data.label) == (("a", "b"), "kind")


@pytest.mark.parametrize("title", ["", "My results\n"])
def test_no_header(load, title):
    data = load(title + BODY)
    assert (data.X.tolist(), data.y.tolist(), data.label) == (X, Y, "3")
    assert "no header" in data.notes[-1]


def test_no_header_and_the_label_first(load):
    data = load("b,1.5\n", label=1)
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5]], ["b"])


@pytest.mark.parametrize("header", ["", "cap,stem,kind\n"])
def test_a_table_of_words_alone(load, header):
    assert len(load(header + "x,s,p\nb,s,e\nx,y,e\nb,y,p\n" * 5).y) == 20


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,class", "0,1,y"])
def test_numbers_as_names(load, header):
    assert load(f"{header}\n" + "5,6,1\n7,8,0\n" * 6).feature_names == tuple(header.split(",")[:2])


@pytest.mark.parametrize("header", ["y,1,2,3", "id,label,1,2"])
def test_numbered_columns_after_the_label(write, header):
    frame = read_table(write(f"{header}\n" + "0,1,1,0\n1,0,1,1\n" * 20)).frame
    assert (list(frame), len(frame)) == (header.split(","), 40)


@pytest.mark.parametrize(("first", "late"), [("0,25", "1,125"), ("0,25", "1,5"), ("3", "1,5")])
def test_whole_numbers_may_get_a_decimal_comma_late(load, small_blocks, first, late):
    data = load("a;b;y\n" + f"{first};0;1\n" * 300 + f"4;{late};0\n")
    assert data.X[-1].tolist() == [4, float(late.replace(",", "."))]


def test_a_row_that_starts_like_a_comment(load):
    data = load("what,x,y\n# note\n% change,1,a\ntotal,2,b\n# 7,8,a\n% change,3,b\n")
    assert data.frame["what"].tolist() == ["% change", "total", "# 7", "% change"]
    assert data.notes[0] == "Skipped comments, which start with # or %, from line 2."


def test_labels_that_are_one_number(load):
    assert "one class: '1.1', '1.10'" in load("x,y\n1,1.1\n2,1.10\n3,2\n").notes[-1]
    assert not load("x,y\n1,1\n2,1.0\n3,+1\n4,0\n").notes


def test_a_few_fractions_are_classes(load):
    assert load("x,y\n1,1\n2,1.5\n3,1\n").y.tolist() == ["1.0", "1.5", "1.0"]


def test_an_id_may_hold_a_letter(load):
    rows = "".join(f"{i}{'b' * (i == 17)},{i % 3},u\n" for i in range(40))
    assert load("id,x,y\n" + rows).feature_names == ("x",)


def test_blank_and_repeated_names(load):
    assert load("a,a,,y\n1,2,3,u\n").feature_names == ("a", "a_2", "column_3")


def test_missing_values_and_a_class_called_none(load):
    data = load("a,b,kind\n1,NA,u\n?,2.5,None\n3,,u\n4,5,\n")
    assert_array_equal(data.X, [[1, np.nan], [np.nan, 2.5], [3, np.nan]])
    assert data.y.tolist() == ["u", "None", "u"]
    assert data.notes == (
        "Left out 1 row with no label, from line 5.",
        "3 missing values in 'a', 'b'.",
    )


def test_categories_and_truth_values(load):
    data = load('doors,new,note,y\n2,TRUE,"a,\nb",1\nmore,false,c,0\n1_2,True,c,1\n')
    assert data.categories == {"doors": ("1_2", "2", "more"), "note": ("a,\nb", "c")}
    assert data.X.tolist() == [[1, 1, 0], [2, 0, 1], [0, 1, 1]]
    assert data.y.dtype == np.int64


def test_ids_and_dates_are_left_out_of_a_data_set_but_not_of_a_table(write):
    rows = "".join(f"{90 + i},n{i},2020-01-{i + 1:02},{i},{i % 2}\n" for i in range(30))
    path = write("PassengerId,name,day,x,y\n" + rows)
    data, frame = datasets.load(path), read_table(path).frame
    assert data.feature_names == ("x",)
    assert all(name in " ".join(data.notes) for name in ["PassengerId", "'name'", "'day'"])
    assert (frame.shape, frame["y"].dtype) == ((30, 5), np.int64)


def test_the_default_label_is_found_by_its_name(load):
    assert load("Class,a,b\nu,1,2\n").label == "Class"


@pytest.mark.parametrize("label", ["kind", 1, "1", np.int64(1)])
def test_the_label_by_name_or_position(load, label):
    data = load("kind,a,b\nu,1,2\nv,3,4\n", label=label)
    assert (data.label, data.y.tolist(), data.X.tolist()) == ("kind", ["u", "v"], [[1, 2], [3, 4]])


def test_a_name_wins_over_a_position(load):
    assert load("0,1,2\n5,6,7\n", label="1").y.tolist() == [6]


def test_numbers_survive_a_round_trip(load, small_blocks):
    X = np.random.default_rng(0).normal(size=(200, 3))
    assert_array_equal(load(pd.DataFrame(X).assign(y=1).to_csv(index=False)).X, X)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,y\n", "no rows"),
        ("a\n1\n2\n", "one column"),
        ("a,y\n1,2,u\n3,4,v\n", "line 2 has 3 cells"),
        ("a,y\n1,u\n2,u\n3,4,v\n", "line 4 has 3 cells"),
        ("a,b,y\n1,2,u\n3,4\n", "line 3 has 2 cells"),
        (CLEAN + '5",6",1,v\n', "line 6 has 4 cells"),
        (CLEAN + "1,big,v\n", "line 6: column 'b' holds numbers, but also 'big'"),
        (CLEAN + '1,2,"v\n3,4,u\n', "line 6: a quote is not closed"),
        (CLEAN + '1,2,"v\n3,4,u"\n', "line 6: a quote is not closed"),
        ("a\ty\n1,234\tu\n", "line 2: the comma of '1,234'.*decimals or thousands"),
        ("a,y\ninf,u\n", "line 2: column 'a' holds infinity"),
        ("a,y\n1,\n2,\n", "missing in every row"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("<!DOCTYPE html>\n<p>a,b</p>", "a web page"),
        ("a,y\n" + "".join(f"{i % 2},{i}.5\n" for i in range(30)), "like a measurement.*are 'a'"),
        ("a,y\n" + "".join(f"1,p{i}\n" for i in range(30)), "'y' looks like an ID"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(load, content, message):
    with pytest.raises(ValueError, match=rf"\A.*data\.csv: .*{message}.*\Z"):
        load(content)


@pytest.mark.parametrize(
    ("label", "error", "message"),
    [
        ("knd", ValueError, "did you mean 'kind'"),
        (0, ValueError, "counted from 1"),
        ("-1", ValueError, "counted from 1"),
        (3, ValueError, "at most 2"),
        (1.0, TypeError, "integer"),
    ],
)
def test_a_bad_label(load, label, error, message):
    with pytest.raises(error, match=message):
        load("a,kind\n1,u\n", label=label)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        datasets.load("absent.csv")
    with pytest.raises(IsADirectoryError, match="folder"):
        datasets.load(tmp_path)
    with pytest.raises(TypeError, match="name or a path"):
        datasets.load(np.eye(2))


def test_a_full_row_of_totals_goes_below_a_column_of_categories(tmp_path):
    rows = [f"{'ab'[i % 2]},{i}.5,{i % 3 == 0:d}" for i in range(12)]
    (path := tmp_path / "t.csv").write_text("\n".join(["site,x,class", *rows, "Total,72.0,4"]))
    data = datasets.load(path)
    assert data.y.tolist() == [1, 0, 0] * 4
    assert "a summary" in " ".join(data.notes)


@pytest.mark.parametrize("row", ["Total,,9.5", "TOTAL:,3,", "Mean,1.2,0.5", "Sum,4"])
def test_a_summary_below_the_table_is_skipped(load, row):
    data = load(f"{CLEAN}{row}\n")
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert "line 6, a summary" in data.notes[0]


@pytest.mark.parametrize("row", ["average,,3,w", "total,5,6,w", "average,,,u", ",,,average"])
def test_a_category_is_no_summary(load, row):
    assert len(load(f"rating,a,b,y\ngood,1,1,u\npoor,2,2,v\n{row}\n").y) == 3


def test_a_first_name_may_start_like_a_comment(load):
    data = load("% fat,class,protein\n1,u,2.5\n2,v,3.5\n")
    assert (data.feature_names, data.y.tolist()) == (("% fat", "protein"), ["u", "v"])


def test_cells_of_many_lines_may_cross_the_first_block(load, small_blocks):
    cell = "line\n" * 9 + "end"
    data = load("x,note,y\n" + f'1,"{cell}",u\n' * 60)
    assert (len(data.y), data.categories) == (60, {"note": (cell,)})


def test_values_that_differ_in_case_are_pointed_out(load):
    data = load("state,y\nGOOD,u\ngood,U\nbad,u\n")
    assert data.notes[-2:] == (
        "Values of 'y' differ only in case: 'u', 'U'.",
        "Values of 'state' differ only in case: 'GOOD', 'good'.",
    )


def test_a_column_keeps_its_own_decimal_mark(load, small_blocks):
    data = load("a;b;c;y\n" + "1,5;2,5;0.5;u\n" * 300 + "1,234;2,5;1.234;v\n" * 300)
    assert data.X[[0, -1]].tolist() == [[1.5, 2.5, 0.5], [1.234, 2.5, 1.234]]


@pytest.mark.parametrize("n_rows", [3, 300])
def test_wide_and_tall_tables_keep_the_spelling_of_text(load, n_rows):
    header = ",".join(f"x{j}" for j in range(20)) + ",code,y\n"
    rows = ["1.5," * 19 + end for end in ("NA,01,true\n", "2,1.10,NA\n", "3,TRUE,false\n")]
    data = load(header + "".join(rows) * (n_rows // 3), categorical="code,y", na_values=[])
    assert data.frame["code"][:3].tolist() == ["01", "1.10", "TRUE"]
    assert data.y[:3].tolist() == ["true", "NA", "false"]
    assert_array_equal(data.X[:3, 19], [np.nan, 2, 3])


@pytest.mark.parametrize(
    ("title", "delimiter"),
    [("Results of Monday", "\t"), ("Run 3 of 5", " "), ("Saved on Monday, by me", " ")],
)
def test_the_words_of_a_title_are_no_names(load, title, delimiter):
    data = load(f"{title}\n" + CLEAN.replace(",", delimiter))
    assert (data.feature_names, data.X.tolist(), data.y.tolist()) == (("a", "b"), X, Y)


def test_names_between_spaces_may_head_cells_between_tabs(load):
    data = load(HEAD.replace(",", " ") + BODY.replace(",", "\t"))
    assert (data.feature_names, data.X.tolist()) == (("a", "b"), X)


@pytest.mark.parametrize("delimiter", ", ")
@pytest.mark.parametrize(("rows", "n_cells"), [("1_2\n1_2_3_4", 2), ('"1_2"_3', 2), ("1_2_3_4", 4)])
def test_a_gap_in_the_last_column_hides_no_odd_row(load, small_blocks, delimiter, rows, n_cells):
    text = "y_a_b\n" + "1_2_NA\n0_3_4\n" * 150 + rows + "\n1_2_3\n"
    with pytest.raises(ValueError, match=f"line 302 has {n_cells} cells"):
        load(text.replace("_", delimiter), label="y")


def test_dates_that_come_late_are_categories(load, small_blocks):
    data = load("x,day,y\n" + "1,,u\n" * 300 + "2,2020-01-02,v\n" * 9)
    assert data.categories == {"day": ("2020-01-02",)}
    assert_array_equal(data.X[[0, -1], 1], [np.nan, 0])


def test_late_text_keeps_its_spelling(load, small_blocks):
    data = load("x,y\n" + "1,u\n2,v\n" * 100 + "3,01\n" * 300 + "4,TRUE\n" * 300)
    assert set(data.y) == {"u", "v", "01", "TRUE"}
