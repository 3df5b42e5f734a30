"""Read LIBSVM's format. scikit-learn's parser names no bad line, and reads a pipe whole."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from fastens._core.wording import shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.cells import Batch, Source
from fastens.datasets._reading.source import Column, Reading
from fastens.datasets._reading.streams import Block

# Atomic groups, because before Python 3.11.5 a possessive one keeps what its failed try consumed.
_LABELS = r"[-+.\d]++(?>(?:(?:, ?| )[-+.\d]++(?!:))*)|[^\s:,]+(?>(?:,[^\s:,]+)*)"
_ROW = re.compile(rf"({_LABELS})(\s+qid:\d+)?(\s+\d+:([-+]?(nan?|inf|\?)|[-+.\de]++))+", re.I)
_CLOCK = re.compile(r"[^:]+\s\d\d?:\d\d")


def is_libsvm(head: Block) -> bool:
    """Whether most of the first rows are a label and then ``index:value`` pairs."""
    rows = [text for _, text in _rows(head, 100) if re.search(r"\s", text)]
    n_like = sum(_ROW.fullmatch(row) is not None for row in rows)
    return n_like >= max(1, len(rows) / 2) and not all(map(_CLOCK.fullmatch, rows))


def read_libsvm(blocks: Iterator[Block], preview: Iterable[Block], reading: Reading) -> Source:
    """Read rows whose indices, from 1 unless a 0 is used, are within those of the `preview`."""
    low, high, n_rows, n_characters = 1, 0, 0, 0
    for number, text in (row for block in preview for row in _rows(block)):
        found = [1, *map(int, re.findall(r"\s(\d{1,18}):", text))]
        low, high = min(low, *found), max(high, *found)
        n_rows, n_characters = n_rows + 1, n_characters + len(text)
        limits.check(high, limits.MAX_COLUMNS, f"columns in line {number}")
    limits.check_sparseness(n_rows * high, n_characters)
    indices = range(low, high + 1)
    columns = [Column("label", role="label"), *(Column(f"x{i}", "number") for i in indices)]
    parts = (part for block in blocks for part in _parts(block, indices))
    return Source(columns, reading, parts, n_rows=n_rows)


def _parts(block: Block, indices: range) -> Iterator[Batch]:
    rows, step = _rows(block), max(100, limits.BATCH_CELLS // (len(indices) + 1))
    limits.check_sparseness(len(rows) * len(indices), len(block.data))
    for part in (dict(rows[at : at + step]) for at in range(0, len(rows), step)):
        X = np.zeros((len(part), len(indices)))
        labels = [_fill(x, *row, indices) for x, row in zip(X, part.items(), strict=True)]
        yield [np.array(labels, object), *X.T], list(part)


def _rows(block: Block, most: int | None = None) -> list[tuple[int, str]]:
    lines = islice(block.lines(), most)
    return [(i, text) for i, line in lines if (text := line.partition("#")[0].strip())]


def _fill(row: np.ndarray, line: int, text: str, indices: range) -> str:
    """Write a line's features into `row`, and return its label."""
    (label, *pairs), seen = text.split(), set[int]()
    if ":" in label or "," in label or (pairs and pairs[0].isdecimal()):
        raise ValueError(f"line {line}: expected one label, not multi-label data: {shown(text)}")
    for pair in pairs[bool(pairs) and pairs[0].startswith("qid:") :]:
        key, _, value = pair.partition(":")
        try:
            index, number = int(key), float(value)
        except ValueError:
            raise ValueError(f"line {line}: expected index:value, got {shown(pair)}") from None
        if index in seen or index not in indices:
            fault = "comes twice" if index in seen else "is new: give the file by its path"
            raise ValueError(f"line {line}: index {index} {fault}")
        row[index - indices.start] = number
        seen.add(index)
    return label
