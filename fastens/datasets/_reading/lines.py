"""Turn bytes into blocks of whole, numbered lines."""

import codecs
import io
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from fastens.datasets._reading import limits
from fastens.datasets._reading.source import Reading, see

_LIKELY = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class Block(NamedTuple):
    """Lines that each end in a line feed, and their numbers."""

    numbers: range
    text: str

    def lines(self, most: int = -1) -> list[str]:
        """Return the lines, or the first few, without their ends."""
        return self.text.split("\n", most)[:-1]

    def since(self, line: int) -> "Block":
        """Return the block from this line on."""
        n_before = line - self.numbers.start
        return Block(self.numbers[n_before:], self.text.split("\n", n_before)[-1])


def read_blocks(stream: IO[bytes], reading: Reading) -> Iterator[Block]:
    """Yield a stream's text, whatever its line ends."""
    newlines, size = io.IncrementalNewlineDecoder(None, translate=True), limits.BLOCK_CHARACTERS
    start, n_lines, text = 1, 0, ""
    try:
        for part in map(newlines.decode, _decoded(stream, reading)):
            if "\0" in part:
                line = start + n_lines + part.count("\n", 0, part.index("\0"))
                raise ValueError(f"line {line} has a zero byte: it is not text; {see('encoding')}")
            if not part.isascii():  # what looks the same is the same category
                part = unicodedata.normalize("NFC", part).replace("\xa0", " ")
                part = part.replace("\ufeff", "").replace("\u200b", "")
            text, n_lines = text + part, n_lines + int(np.count_nonzero(as_bytes(part) == 10))
            end = text.rfind("\n") + 1
            limits.check(len(text) - end, limits.MAX_LINE, f"characters in line {start + n_lines}")
            width = end - text.rfind("\n", 0, end - 1)
            if end >= min(max(size, width * limits.BLOCK_LINES), 8 * size):
                yield Block(range(start, start + n_lines), text[:end])
                start, n_lines, text = start + n_lines, 0, text[end:]
    except UnicodeDecodeError as error:
        line = start + n_lines + error.object.count(b"\n", 0, error.start)
        fault = f"line {line} is not text in {error.encoding}"
        raise ValueError(f"{fault}: {see('encoding')}") from None
    if last := text.rstrip("\n\x1a"):  # DOS ended files with Ctrl-Z
        n_lines += 1 - text.count("\n", len(last))
        yield Block(range(start, start + n_lines), last + "\n")


def as_bytes(text: str) -> Any:
    """Return a text as an array, in which NumPy finds a character ten times as fast as Python."""
    return np.frombuffer(text.encode(), np.uint8)


def _decoded(stream: IO[bytes], reading: Reading) -> Iterator[str]:
    parts = iter(lambda: stream.read(limits.BLOCK_CHARACTERS) + stream.readline(999), b"")
    for data in parts:
        if reading.encoding is None and data.isascii() and b"\0" not in data:
            yield data.decode()  # the likely encodings agree so far
            continue
        from chardet import detect

        guess = detect(data, max_bytes=len(data), include_encodings=_LIKELY)
        name = reading.encoding or guess["encoding"] or "utf-8"  # whose error then names a line
        if name != reading.encoding and not name.lower().startswith("utf"):
            reading.tell(f"The text is not UTF-8, and was read as {name}", "encoding")
        yield from codecs.iterdecode(chain([data], parts), name)
