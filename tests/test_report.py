import io

import pandas as pd
import pytest

from fastens._core.files import write_atomically
from fastens._core.report import Report, check_new_folder, to_csv


def test_text_is_never_markup(tmp_path):
    report, name = Report("<b>x</b>"), '"><b>x</b>'
    report.heading(name)
    report.text(name, lead=name)
    report.table("t", pd.DataFrame({name: [name]}), links=True)
    report.figure("f", lambda ax: ax.plot([1]), name)
    page = report.write(tmp_path).read_text()
    assert "<b>" not in page
    assert page.count("&lt;b&gt;x&lt;/b&gt;") == 8
    assert 'src="data:image/png;base64,' in page
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "f.png", "report.html"}


def test_a_csv_holds_no_formula_and_keeps_its_numbers():
    text = ["=1+1", "@x", "-1+1", " =1", "-1", "+.5", "a=b"]
    table = pd.DataFrame({"=A1": text, "kind": pd.Categorical(text), "value": -0.123456789})
    read = pd.read_csv(io.BytesIO(to_csv(table)))
    safe = ["'=1+1", "'@x", "'-1+1", "' =1", "-1", "+.5", "a=b"]
    assert read.to_dict("list") == {"'=A1": safe, "kind": safe, "value": [-0.123456789] * 7}
    assert list(table["=A1"]) == text


def test_a_long_table_is_whole_in_its_csv_only(tmp_path):
    report = Report("Long")
    report.table("t", pd.DataFrame({"a": range(1000)}))
    assert "The first 200 of 1,000 rows" in report.write(tmp_path).read_text()
    assert len(pd.read_csv(tmp_path / "t.csv")) == 1000


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    write_atomically(tmp_path / "a", b"old")
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "a", None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_only_a_new_or_empty_folder_will_do(tmp_path):
    check_new_folder(tmp_path)
    check_new_folder(tmp_path / "a" / "b")
    (tmp_path / "a").touch()
    for path, cause in [("", "not empty"), ("a", "is a file"), ("a/b", "is a file")]:
        with pytest.raises(FileExistsError, match=cause):
            check_new_folder(tmp_path / path)
