"""Undo the compression of a file or a pipe, within limits."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from xopen import xopen

from fastens._core.wording import listed, shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.limits import MAX_EXPANSION, MEGABYTE
from fastens.datasets._reading.source import Reading

_NOT_DATA = r"(.*/)?((readme|license|index)(\.\w+)?|\.[^/]*|)|.*\.(names|md|pdf|html|docx?|info)"
_BOMB = "times its size in unpacked bytes", "unpack it yourself"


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
    for depth in range(3):
        file, meter = stream if is_own and depth == 0 else None, _Metered(_parts(stream))
        head = (stream := io.BufferedReader(meter)).peek()
        if (plain := xopen(stream, "rb", threads=0)) is not stream:
            stream = io.BufferedReader(_Metered(_bounded(plain, meter)))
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
                stream = io.BufferedReader(_Metered(_bounded(archive.open(data[0]), None)))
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
