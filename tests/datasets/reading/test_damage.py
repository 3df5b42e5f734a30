"""Damaged input gives an error that names the file, or else accounts for every row."""

import gzip
import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastens.datasets._reading.formats import read_table

ROWS = [(i * 1.5, i % 4, "uv"[i % 2]) for i in range(12)]
ARFF = "@relation r\n@attribute a real\n@attribute b integer [0,9]\n@attribute c {u,'v'}\n@data\n"
FILES = {
    "csv": ("a,b,c\n", "{},{},{}"),
    "quoted": ('"a";"b";"c"\n', '{};"{}";"{}"'),
    "spaces": ("a b c\n", "{} {}  {}"),
    "arff": (ARFF, "{},{},'{}'"),
    "sparse": (ARFF, "{{0 {}, 1 {}, 2 {}}}"),
    "libsvm": ("", "{1} 1:{0} 3:{1}"),
}
JUNK = st.text(",;\t \"'{}:?\\@-.e019xé\0", max_size=4)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 4), JUNK), min_size=1, max_size=3)


def damaged(text, edits):
    for place, n_cut, junk in edits:
        place %= len(text) + 1
        text = text[:place] + junk + text[place + n_cut :]
    return text


@pytest.mark.parametrize("form", FILES)
@settings(max_examples=200)
@given(row=st.integers(0, 11), edits=EDITS)
def test_a_damaged_row_is_kept_or_reported_with_its_line(form, row, edits):
    header, pattern = FILES[form]
    lines = [pattern.format(*values) for values in ROWS]
    lines[row] = damaged(lines[row], edits)
    try:
        table = read_table(io.BytesIO((header + "\n".join(lines)).encode()))
    except ValueError as error:
        message = str(error)
    else:
        is_blank = not lines[row].strip(',; \t"')
        is_told = any(note.startswith(("Skipped", "Took")) for note in table.notes)
        assert len(table.frame) == len(ROWS) or is_blank or is_told
        return
    assert re.match(r"the stream: line \d+", message)


@pytest.mark.parametrize("form", FILES)
@settings(max_examples=200)
@given(edits=EDITS, end=st.integers(0, 400))
def test_damage_anywhere_is_never_a_traceback(form, edits, end):
    header, pattern = FILES[form]
    text = header + "\n".join(pattern.format(*values) for values in ROWS)
    assert_read_or_refused(damaged(text[:end], edits).encode())


@pytest.mark.parametrize("form", ["gzip", "npz"])
@given(place=st.integers(0, 999), byte=st.integers(0, 255))
def test_damaged_bytes(form, place, byte):
    np.savez(file := io.BytesIO(), X=np.eye(3), y=[0, 1, 0])
    content = bytearray(file.getvalue() if form == "npz" else gzip.compress(b"a,y\n1,u\n", mtime=0))
    content[place % len(content)] = byte
    assert_read_or_refused(content)


def assert_read_or_refused(content):
    try:
        table = read_table(io.BytesIO(content))
    except ValueError as error:
        message = str(error)
    else:
        assert table.frame.size
        return
    assert re.match(r"the stream: (line \d+|it |its |the archive|X has)", message)
