import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fastens import datasets
from fastens.datasets._reading import limits, streams
from fastens.datasets._reading.formats import read_table

ARFF = "@relation r\n@attribute a numeric\n@attribute c {u, v}\n@data\n"
X, Y = np.array([[1.5, 0], [0, -2], [3, 4]]), [1, 0, 1]
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(y=Y)


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(save)


def excel():
    pytest.importorskip("openpyxl")
    return saved(lambda file: FRAME.to_excel(file, startrow=2, startcol=1))


def parquet():
    pytest.importorskip("pyarrow")
    return saved(FRAME.set_axis([7, 3, 5]).to_parquet)


FORMATS = {
    "csv": lambda: FRAME.to_csv().encode(),
    "arff": lambda: (
        b"@relation r\n@attribute a real\n@attribute b real\n@attribute y {0,1}\n"
        b"@data\n1.5,0,1\n{1 -2}\n3 4 1\n"
    ),
    "libsvm": lambda: b"# made up\n+1 1:1.5\n0 qid:3 2:-2 # note\n1 1:3 2:4\n",
    "libsvm from 0": lambda: b"1 0:1.5\n0 1:-2\n1 0:3 1:4\n",
    "npy": lambda: saved(lambda file: np.save(file, FRAME.to_numpy())),
    "records": lambda: saved(lambda file: np.save(file, FRAME.to_records(index=False))),
    "npz": lambda: saved(lambda file: np.savez(file, X=X, y=Y)),
    "excel": excel,
    "parquet": parquet,
}
PACKINGS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "zip": lambda content: zipped({"d/t": content, "d/t.names": "", "__MACOSX/._t": ""}),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_in_every_packing_from_a_path_or_a_pipe(load, form, packing):
    content = PACKINGS[packing](FORMATS[form]())
    pipe = io.BytesIO(content)
    for data in load(content), datasets.load(pipe):
        assert (data.X.tolist(), data.y.tolist(), data.y.dtype) == (X.tolist(), Y, np.int64)
    assert not pipe.closed


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("1.5,u,\n\n\n", [(1.5, "u")]),
        ("{0 2}\n{}\n{1 v}\n", [(2, "u"), (0, "u"), (0, "v")]),
        ("1,'v',{0.5}\n{0 2},{3} % weighted\n", [(1, "v"), (2, "u")]),
    ],
)
def test_arff_rows(load, body, rows):
    data = load(ARFF + body)
    assert list(zip(data.X[:, 0], data.y, strict=True)) == rows


def test_keel_and_quoted_values(load):
    data = load(
        "@RELATION r\n@attribute c{ u , 'v w', None, 'it\\'s' } % note\n"
        "@attribute 'n 1' integer [0,9]\n@attribute spare real[0.0, 1.0]\n@attribute k {z, a}\n"
        "@inputs n 1, k\n@outputs c\n@data\n'v w', 1, 0, a\nNone, <null>, 0, z\n\"it's\",2,0,?\n"
    )
    assert (data.y.tolist(), data.feature_names) == (["v w", "None", "it's"], ("n 1", "k"))
    assert_array_equal(data.X, [[1, 1], [np.nan, 0], [2, np.nan]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,w\n", "line 5: 'w' is not a declared value"),
        (ARFF + "1,u\nx,u\n", "line 6: column 'a' holds numbers"),
        (ARFF + "1\n", "line 5: 1 value for 2 attributes"),
        (ARFF + "{2 1}\n", "line 5: expected a new index"),
        (ARFF + "1,'u\n", "line 5: a quote"),
        (ARFF[:-6], "line 3: .* no @data"),
        ("@relation r\n@attribute bag relational\n", "line 2: type 'relational'"),
        ("1 1:2\n0 1:x\n", "line 2: expected index:value"),
        ("1 1:2\n0 1:1 1:2\n", "line 2: index 1 comes twice"),
        ("1 1:2\n0 4000000000:1\n", "limit of 100,000 columns in line 2"),
        ("1," * 100_001 + "1", "limit of 100,000"),
        (gzip.compress(b"a,y\n1,u\n" * 9)[:-9], "cut short"),
        (zipped({"a.csv": "", "b.csv": ""}), "holds 'a.csv', 'b.csv'"),
        (saved(lambda file: np.save(file, np.array([[{}]]))), "unsafe"),
        (saved(lambda file: np.savez(file, X=X, y=[1])), "y has shape"),
    ],
    ids=lambda value: "file" if len(value) > 60 or isinstance(value, bytes) else None,
)
def test_errors(load, content, message):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{message}"):
        load(content)


def test_limits(load, monkeypatch, small_blocks):
    with pytest.raises(ValueError, match="limit of 10,000,000 characters in line 2"):
        load("a,y\n" + "1" * 10_001_000)
    monkeypatch.setattr(limits, "MAX_CLASSES", 50)
    with pytest.raises(ValueError, match="limit of 50 classes"):
        load("a,y\n" + "1,0\n" * 99 + "".join(f"1,{i}\n" for i in range(99)))
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    with pytest.raises(ValueError, match="limit of 50 cells"):
        load("a,y\n" + "1,0\n" * 99)
    monkeypatch.setattr(streams, "MEGABYTE", 4096)
    bomb = b"1,0\n" * 10**6
    for content in gzip.compress(bomb), zipped({"a.csv": bomb}):
        with pytest.raises(ValueError, match="256 times its size"):
            load(content)


def test_a_missing_extra_is_named(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ValueError, match=r"fastens\[formats\]"):
        load(b"PAR1\x15")


@pytest.fixture
def files():
    folder = Path(os.environ.get("FASTENS_DATA", "absent/data")).parent / "files"
    if not (folder / "labor.arff").exists():
        pytest.skip("needs a folder of real files, called files, beside FASTENS_DATA")
    return folder


@pytest.mark.parametrize(
    ("name", "label", "shape", "counts", "n_missing"),
    [
        ("labor.arff", None, (57, 17), [37, 20], 326),
        ("zoo.arff", None, (101, 18), [41, 20, 13, 10, 8, 5, 4], 0),
        ("weka_mixed_sparse_date.arff", "NominalAtt1", (21, 7), [12, 6, 3], None),
        ("electricity_tiny.arff", None, (2000, 7), [1208, 792], 0),
        ("keel_ecoli4.dat", None, (336, 8), [316, 20], 0),
        ("horse-colic.data", 24, (300, 28), [191, 109], 1605),
        ("heart_scale.libsvm", None, (270, 14), [150, 120], 0),
        ("heart.statlog.arff", None, (270, 14), [150, 120], 0),
        ("heart.dat", None, (270, 14), [150, 120], 0),
        ("transfusion.data", None, (748, 5), [570, 178], 0),
        ("pima-indians-diabetes.csv", None, (768, 9), [500, 268], 0),
        ("per_model_predictions.csv", None, (624, 7), [390, 234], 0),
    ],
)
def test_real_files(files, name, label, shape, counts, n_missing):
    data = datasets.load(files / name, label=label)
    assert read_table(files / name).frame.shape == shape
    assert sorted(Counter(data.y).values(), reverse=True) == counts
    assert n_missing in {None, np.isnan(data.X).sum()}


@pytest.mark.parametrize("name", ["heart.statlog.arff", "heart.dat"])
def test_real_files_with_the_same_numbers(files, load_data, name):
    assert_array_equal(datasets.load(files / name).X, load_data("heart").X)


def test_in_arff_only_a_quoted_question_mark_is_a_value(load):
    header = "@relation r\n@attribute a {u,'?'}\n@attribute y {p,q}\n@data\n"
    data = load(header + "u,p\n'?',q\n?,p\n?,'q'\n{0 ?}\n")
    np.testing.assert_array_equal(data.X[:, 0], [0, 1, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("text", ["0,5", "0.5", "50%"])
def test_a_sheet_s_numbers_stay_numbers(load, text):
    pytest.importorskip("openpyxl")
    frame = pd.DataFrame({"a": [1.234, 2.125, text], "b": [1.234, 2.125, 3], "y": Y})
    data = load(saved(lambda file: frame.to_excel(file, index=False)))
    assert data.X.tolist() == [[1.234, 1.234], [2.125, 2.125], [0.5, 3]]


def test_parquet_s_types_are_kept(load):
    pytest.importorskip("pyarrow")
    sizes = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True)
    columns = {"price": [Decimal("1.234"), None, Decimal(2)], "size": sizes}
    columns |= {"new": [True, None, False], "code": ["NA", "01", " x"], "y": Y}
    content = saved(pd.DataFrame(columns).to_parquet)
    data = load(content)
    assert_array_equal(data.X[:, :3], [[1.234, 0, 1], [np.nan, 2, np.nan], [2, 1, 0]])
    assert data.categories == {"size": ("low", "mid", "high"), "code": (" x", "01", "NA")}
    assert load(content, categorical="price").categories["price"] == ("1.234", "2")


def meka(n_labels):
    attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
    return f"@relation 'music: -C {n_labels}'\n{attributes}@data\n1,0,0,0\n0,1,1,0\n"


@pytest.mark.parametrize(("n", "label", "features"), [(2, "b", "cd"), (-2, "c", "ab")])
def test_several_labels_need_a_choice(load, n, label, features):
    with pytest.raises(ValueError, match=r"multi-label.*--label"):
        load(meka(n))
    assert load(meka(n), label=label).feature_names == tuple(features)
    assert load(meka(n // 2)).label == ("a" if n > 0 else "d")


@pytest.mark.parametrize("labels", ["1,3", "1, 3", "1 3", "0,2,5"])
@pytest.mark.parametrize("first", ["", "2 1:1 2:3\n"])
def test_multi_label_libsvm_is_refused_by_name(load, first, labels):
    with pytest.raises(ValueError, match="multi-label"):
        load(first + f"{labels} 1:0.5 2:1\n" * 3)


def test_nan_in_libsvm_is_missing(load):
    assert_array_equal(load("1 1:nan 2:1\n0 1:2 2:NaN\n").X, [[np.nan, 1], [2, np.nan]])


@pytest.mark.parametrize("read", [datasets.load, datasets.read_chunks])
def test_a_few_sparse_rows_may_not_stand_for_a_huge_table(write, read):
    attributes = "".join(f"@attribute a{j} real\n" for j in range(50_000))
    for text in "1 99999:1\n" * 20_000, f"@relation r\n{attributes}@data\n" + "{}\n" * 20_000:
        for file in write(text), io.BytesIO(text.encode()):
            with pytest.raises(ValueError, match="256 cells for each character"):
                read(file)


def test_a_gzip_that_swells_late_is_refused(load, monkeypatch):
    monkeypatch.setattr(streams, "MEGABYTE", 1 << 14)
    start = pd.DataFrame({"a": np.random.default_rng(0).random(5000), "y": 1}).to_csv(index=False)
    with pytest.raises(ValueError, match="256 times its size"):
        load(gzip.compress(start.encode() + b"1,0\n" * 10**7))


@pytest.mark.parametrize("relation", ["d-weka.filters.AddNoise -C 2", "svm -C 1.0"])
def test_another_program_s_option_names_no_labels(load, relation):
    assert load(meka(1).replace("music: -C 1", relation)).label == "d"


def test_arff_may_have_tabs_after_its_commas(load):
    assert load(ARFF + "1,\t'u'\n2,\t'v'\n").y.tolist() == ["u", "v"]


def test_unusual_binary_columns(load):
    assert load(saved(lambda file: np.save(file, FRAME.to_numpy(">f8")))).y.tolist() == Y
    pytest.importorskip("pyarrow")
    data = load(saved(FRAME.assign(a=[[1, 2], [3], [3]], b=[b"\xff", b"x", b"x"]).to_parquet))
    assert data.X.tolist() == [[0, 1], [1, 0], [1, 0]]


@pytest.mark.parametrize("row", ["<null>,<null>,q", "<null> <null> q", "{0 <null>,1 '?',2 q}"])
def test_keel_s_null_is_missing_however_its_row_is_written(load, row):
    header = "@attribute a {u,v}\n@attribute s string\n@attribute y {p,q}\n@data\n"
    assert_array_equal(load(f"{header}u,w,p\n{row}\n").X, [[0, 0], [np.nan, np.nan]])
