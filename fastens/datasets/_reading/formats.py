"""Open a file, recognize it by its content, and hand it to its parser."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from fastens.datasets._reading import arff, binary, libsvm
from fastens.datasets._reading.cells import Source
from fastens.datasets._reading.delimited import read_delimited
from fastens.datasets._reading.encoder import join
from fastens.datasets._reading.source import File, Reading, file_name
from fastens.datasets._reading.streams import Block, read_blocks, unpack

_BINARY = {"NumPy": binary.read_numpy, "Parquet": binary.read_parquet, "Excel": binary.read_excel}
_OTHER_TEXT = {
    "a web page or XML": ("<!doctype", "<html", "<?xml"),
    "JSON": ('{"', "[{", "[[", "{ ", "[ ", "{\n", "[\n"),
    "a Git LFS pointer": ("version https://git-lfs",),
}


class Table(NamedTuple):
    """A file's typed and named columns, the notes on them, and all its names, dropped or not."""

    frame: Any
    notes: list[str]
    names: list[str]


@contextmanager
def open_source(file: File | Any, reading: Reading, name: str = "") -> Iterator[Source]:
    """Open a path, an open file, ``"-"`` or a DataFrame. Any error within is given its name."""
    with ExitStack() as stack:
        stream, path = (None, None) if name else _open(file, reading, stack)
        reading.unit = "row"
        try:
            yield _parse(stream, path, reading) if stream else binary.read_frame(file, reading)
        except ValueError as error:
            raise ValueError(f"{name or file_name(file)}: {error}") from None


def read_table(file: File, reading: Reading | None = None) -> Table:
    """Read a file whole. Nothing is encoded, and only an index and `drop` are left out."""
    with open_source(file, reading or Reading()) as source:
        return Table(join(source), source.reading.notes, source.names)


def _open(file: File, reading: Reading, stack: ExitStack) -> tuple[IO[bytes], Path | None]:
    """Return the bytes, and their path if they can be read twice."""
    if file == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise ValueError("'-' reads standard input, but nothing is piped to it")
        return sys.stdin.buffer, None
    if isinstance(file, io.StringIO):
        reading.encoding = "utf-8"
        return io.BytesIO(file.read().encode()), None
    if not isinstance(file, str | os.PathLike):
        return getattr(file, "buffer", file), None
    path = Path(os.path.expanduser(file))  # noqa: PTH111 (Path's own raises on "~$a.csv")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a data file")
    if not path.exists():
        raise FileNotFoundError(f"no such file: {path}")
    return stack.enter_context(path.open("rb")), path if path.is_file() else None


def _parse(stream: IO[bytes], path: Path | None, reading: Reading) -> Source:
    kind, stream = unpack(stream, reading, path is not None)
    if kind in _BINARY:
        return _BINARY[kind](stream, reading)
    blocks, reading.unit = read_blocks(stream, reading), "line"
    if (head := next((block for block in blocks if not block.data.isspace()), None)) is None:
        raise ValueError("it is empty")
    if arff.START.match(text := head.data.decode()):
        return arff.read_arff(chain([head], blocks), reading)
    if reading.delimiter is None and ":" in text and libsvm.is_libsvm(head):
        preview = [head] if path is None else _again(path, replace(reading, notes=[]))
        return libsvm.read_libsvm(chain([head], blocks), preview, reading)
    for what, starts in _OTHER_TEXT.items():
        if reading.delimiter is None and text[:999].lstrip().lower().startswith(starts):
            raise ValueError(f"it is {what}, not a table: save the data as CSV")
    return read_delimited(head, blocks, reading)


def _again(path: Path, reading: Reading) -> Iterator[Block]:
    with path.open("rb") as stream:
        yield from read_blocks(unpack(stream, reading, True)[1], reading)
