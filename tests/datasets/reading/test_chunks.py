import gc
import io
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastens import datasets
from fastens.datasets._dataset import for_studies
from fastens.datasets._reading.streams import Block

pytestmark = pytest.mark.usefixtures("small_blocks")


@pytest.mark.parametrize("size", [1, 7, 1000, None])
def test_later_rows_bring_a_category_a_class_and_a_gap(write, size):
    path = write("a,color,late,y\n" + "1,red,,u\n2,blue,,v\n" * 50 + '?,"a\nb",new,third\n' * 30)
    chunks, data = datasets.read_chunks(path, chunk_size=size), datasets.load(path)
    Xs, ys = zip(*chunks, strict=True)
    expected = [[1, 1, np.nan], [2, 0, np.nan]] * 50 + [[np.nan, 2, 0]] * 30
    for X, y in (np.concatenate(Xs), np.concatenate(ys)), (data.X, data.y):
        assert_array_equal(X, expected)
        assert y.tolist() == ["u", "v"] * 50 + ["third"] * 30
    assert {len(y) for y in ys[:-1]} <= {size or len(ys[0])}
    assert (chunks.notes, chunks.categories) == (data.notes, data.categories)
    assert chunks.classes == {"u": 50, "v": 50, "third": 30}


@pytest.mark.parametrize("row", ["1,x,0", "1,0", "1,2,3,4", "1,inf,0"])
def test_a_late_error_has_its_line(load, row):
    with pytest.raises(ValueError, match=r"data\.csv: line 303\b"):
        load("a,b,y\n\n" + "1,2,0\n" * 300 + f"{row}\n" + "1,2,0\n" * 99)


def test_a_late_libsvm_index_needs_a_path(load):
    content = b"1 1:2\n" * 300 + b"0 3:1\n"
    assert load(content).X[-2:].tolist() == [[2, 0, 0], [0, 0, 1]]
    with pytest.raises(ValueError, match=r"line 301: .*by its path"):
        datasets.load(io.BytesIO(content))


# In a process of its own, because tracemalloc counts what every thread allocates.
PEAKS = """
import sys, tracemalloc
from fastens import datasets
from fastens.datasets._reading import limits
limits.BLOCK_CHARACTERS, limits.BLOCK_LINES = 5000, 20
for path in sys.argv[1:]:
    next(datasets.read_chunks(path))
    tracemalloc.start()
    chunks = datasets.read_chunks(path, chunk_size=100)
    print(sum(len(y) for _, y in chunks), tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
"""


def test_memory_does_not_grow_with_the_file(write):
    rows = [f"name{i:07},{i % 7}.5,{'uv'[i % 2]}\n" for i in range(20_000)]
    paths = [write("id,a,y\n" + "".join(rows[:n]), f"{n}.csv") for n in (20_000, 2000)]
    printed = subprocess.check_output([sys.executable, "-c", PEAKS, *paths])
    n_long, long, n_short, short = map(int, printed.split())
    assert (n_long, n_short) == (20_000, 2000)
    assert long < 1.2 * short


def test_blocks_of_text_are_let_go_once_they_are_read(write):
    def count_blocks():
        return sum(type(thing) is Block for thing in gc.get_objects())

    gc.collect()
    before = count_blocks()
    chunks = datasets.read_chunks(write("a,y\n" + "1.5,u\n2.5,v\n" * 2000), chunk_size=800)
    assert max(count_blocks() for _ in chunks) - before <= 4


def test_studies_get_medians_and_indicators(load):
    data, _ = for_studies(load("a,c,none,y\n1,r,,u\n2,g,,v\n9,b,,u\n?,r,,v\n2,?,,v\n"))
    assert data.feature_names == ("a", "c=b", "c=g", "c=r")
    assert data.X.tolist() == [[1, 0, 0, 1], [2, 0, 1, 0], [9, 1, 0, 0], [2, 0, 0, 1], [2, 0, 0, 1]]


def test_frames_have_the_categories_that_were_met_so_far(write):
    path = write("a,color,y\n" + "1,red,u\n2,blue,v\n" * 50 + "3,amber,u\n4,,v\n")
    frames, ys = zip(*datasets.read_chunks(path, chunk_size=50).frames(), strict=True)
    assert frames[0]["color"].tolist() == ["red", "blue"] * 25
    assert frames[-1].to_numpy(object, na_value="-").tolist() == [[3, "amber"], [4, "-"]]
    assert ys[-1].tolist() == ["u", "v"]


@pytest.mark.parametrize("encoding", ["ascii", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", ",\n", ",,\r\n"])
def test_many_blocks_join_into_one_array(write, monkeypatch, encoding, end):
    monkeypatch.setattr("fastens.datasets._load._RESERVED_CELLS", 100)
    path = write(("a,b,y" + "".join(f"{end}{i},{i}.5,u" for i in range(300))).encode(encoding))
    X = datasets.load(path).X
    assert X.tolist() == [[i, i + 0.5] for i in range(300)]
    assert all(own.flags.c_contiguous for own in (X, next(datasets.read_chunks(path))[0]))
