"""Unpack a file or a pipe within limits, and cut its text into blocks of numbered lines."""

import codecs
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
from xopen import xopen

from fastens._core.wording import listed, shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.limits import MAX_EXPANSION, MEGABYTE
from fastens.datasets._reading.source import Reading, see

_NOT_DATA = r"(.*/)?((readme|license|index)(\.\w+)?|\.[^/]*|)|.*\.(names|md|pdf|html|docx?|info)"
_BOMB = "times its size in unpacked bytes", "unpack it yourself"
_ADVICE = see("encoding")
_LIKELY = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class Block(NamedTuple):
    """Lines of UTF-8 that each end in a line feed, and their numbers."""

    numbers: range
    data: bytes

    def lines(self) -> Iterator[tuple[int, str]]:
        """Pair the lines with their numbers."""
        return enumerate((line[:-1].decode() for line in io.BytesIO(self.data)), self.numbers.start)

    def since(self, line: int) -> "Block":
        """Return the block from this line on."""
        n_before = line - self.numbers.start
        return Block(self.numbers[n_before:], self.data.split(b"\n", n_before)[-1])


def read_blocks(stream: Any, reading: Reading) -> Iterator[Block]:
    """Yield a buffered stream's text, whatever its encoding and line ends."""
    size, start, rest, encoding = limits.BLOCK_CHARACTERS, 1, b"", reading.encoding
    decoder = _decoder(encoding or "ascii")
    # Once it has freed this much, glibc keeps a block's memory, and need not map it anew each time.
    np.empty(7 * size, np.uint8)
    while data := stream.read(size):
        n_more = limits.BLOCK_LINES // (16 * data.count(b"\n", -size // 16) + 1)
        data += stream.read(size * min(n_more, 7)) + stream.readline(limits.MAX_LINE)
        if not encoding and (not data.isascii() or b"\0" in data):  # the likely ones share ASCII
            decoder = _decoder(encoding := _encoding(data, reading))
        is_last = not stream.peek(1)
        if encoding or rest or b"\r" in data:
            try:  # what looks the same is the same category
                text = unicodedata.normalize("NFC", decoder.decode(data, is_last))
            except UnicodeDecodeError as error:
                line = start + error.object.count(b"\n", 0, error.start)
                raise ValueError(f"line {line} is not text in {encoding}: {_ADVICE}") from None
            text = text.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "")
            data = rest + text.encode()
        if b"\0" in data:
            line = start + data.count(b"\n", 0, data.index(0))
            raise ValueError(f"line {line} has a zero byte: it is not text; {_ADVICE}")
        if is_last:  # DOS ended files with Ctrl-Z
            data = data.rstrip(b"\n\x1a") + b"\n"
        stop = start + int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        n_last = len(data) - data.rfind(b"\n", 0, -1) - 2  # no other line can outgrow a block
        line = stop - data.endswith(b"\n")
        limits.check(n_last, limits.MAX_LINE, f"characters in line {line}")
        if end := data.rfind(b"\n") + 1:
            yield Block(range(start, stop), data[:end])
        start, rest = stop, data[end:]


def _decoder(encoding: str) -> io.IncrementalNewlineDecoder:
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)


def _encoding(data: bytes, reading: Reading) -> str:
    from chardet import detect

    guess = detect(data, max_bytes=len(data), include_encodings=_LIKELY)
    name = guess["encoding"] or "utf-8"  # whose error then names a line
    if not name.lower().startswith("utf"):
        reading.tell(f"The text is not UTF-8, and was read as {name}", "encoding")
    return name


class _Metered(io.RawIOBase):
    """A stream of the bytes in some parts, with a count of those that were read."""

    def __init__(self, parts: Iterator[bytes]) -> None:
        self.parts, self.part, self.count = parts, io.BytesIO(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self.part.readinto(buffer)):
            self.part = io.BytesIO(next(self.parts, b""))
            size = self.part.readinto(buffer)
        self.count += size
        return size


def unpack(stream: IO[bytes], reading: Reading, is_own: bool) -> tuple[str, IO[bytes]]:
    """Return what a stream holds, and its plain bytes. It is rewound only if it `is_own`."""
    parts = _parts(stream)
    for file in stream if is_own else None, None, None:
        head = (stream := io.BufferedReader(meter := _Metered(parts))).peek()
        if (plain := xopen(stream, "rb", threads=0)) is not stream:
            parts = _bounded(plain, meter)
        elif head.startswith((b"\x93NUMPY", b"PAR1\x15")):
            return "Parquet" if head.startswith(b"P") else "NumPy", _seekable(file or stream)
        elif head.startswith(b"\xd0\xcf\x11\xe0") or head[257:262] == b"ustar":
            raise ValueError("it is an old Excel file or a tar archive: save or unpack it as CSV")
        elif not head.startswith((b"PK\3\4", b"PK\5\6")):
            return "text", _seekable(file) if file else stream
        else:
            stream = _seekable(file or stream)
            with damage("zip"):
                archive = zipfile.ZipFile(stream)
            size, names = sum(member.file_size for member in archive.infolist()), archive.namelist()
            limits.check(size // max(MEGABYTE, stream.seek(0, io.SEEK_END)), MAX_EXPANSION, *_BOMB)
            if "xl/workbook.xml" in names or (names and all(n.endswith(".npy") for n in names)):
                return "Excel" if "xl/workbook.xml" in names else "NumPy", _seekable(stream)
            data = [name for name in names if not re.fullmatch(_NOT_DATA, name, re.I)]
            if len(data) != 1:
                held = "OpenDocument" if "content.xml" in data else listed(data) or "no data"
                raise ValueError(f"the archive holds {held}: give one table, as CSV or .xlsx")
            if len(names) > 1:
                reading.tell(f"Read {shown(data[0])} from the archive")
            with damage("zip"):
                parts = _bounded(archive.open(data[0]), None)
    raise ValueError("it is compressed three times over: unpack it yourself")


def _parts(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(MEGABYTE), b"")


def _bounded(plain: IO[bytes], packed: _Metered | None) -> Iterator[bytes]:
    """Unpack each packed megabyte whole, so that a bomb is refused before any of it is parsed."""
    waiting, start = list[bytes](), 0
    with damage("compressed"), plain:
        for part in _parts(plain):
            waiting.append(part)
            if packed is None or packed.count - start >= MEGABYTE:
                yield from waiting
                waiting, start = [], packed.count if packed else 0
            elif len(waiting) > MAX_EXPANSION:
                break
    limits.check(len(waiting), MAX_EXPANSION, *_BOMB)
    yield from waiting


def _seekable(stream: IO[bytes]) -> IO[bytes]:
    if not stream.seekable():
        parts, stream = _parts(stream), io.BytesIO()
        for part in parts:
            limits.check(stream.tell() + stream.write(part), limits.MAX_BYTES, "bytes to unpack")
    stream.seek(0)
    return stream


@contextmanager
def damage(kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into one plain error."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        if "allow_pickle" in cause:
            raise ValueError("it holds Python objects, which are unsafe to load") from None
        raise ValueError(f"it is a {kind} file that is damaged or cut short ({cause})") from error
