"""The file of a saved model: an uncompressed zip of ``model.json`` and ``.npy`` arrays."""

from __future__ import annotations

import copy
import io
import json
import math
import zipfile
from tokenize import TokenError
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from fastens._core.version import __version__
from fastens_kernels.arrays import Array

FORMAT = "fastens-model"
FORMAT_VERSION = 1
_DOCUMENT = "model.json"
_ZIP_ERRORS = (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError)


class DamageError(Exception):
    """What is wrong with a file, as the end of a sentence."""


class _Folder:
    """A place in the archive."""

    _prefix = ""

    def within(self, name: str) -> Self:
        """Return the same for the arrays of an inner model."""
        inner = copy.copy(self)
        inner._prefix = f"{self._prefix}{name}/"
        return inner


class Writer(_Folder):
    """Collects a model's arrays."""

    def __init__(self) -> None:
        self._arrays: dict[str, bytes] = {}

    def array(self, name: str, array: Array) -> str:
        """Store a copy of an array, little-endian. Returns the name by which to read it."""
        content, name = io.BytesIO(), f"{self._prefix}{name}.npy"
        np.save(
            content, np.ascontiguousarray(array, array.dtype.newbyteorder("<")), allow_pickle=False
        )
        self._arrays[name] = content.getvalue()
        return name

    def finish(self, sections: dict[str, Any]) -> bytes:
        """Return the file, with these entries in its document."""
        header = {"format": FORMAT, "format_version": FORMAT_VERSION, "fastens": __version__}
        document = json.dumps(header | sections, indent=1, allow_nan=False).encode()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, member in ({_DOCUMENT: document} | self._arrays).items():
                archive.writestr(zipfile.ZipInfo(name), member)
        return content.getvalue()


class Reader(_Folder):
    """Hands out a file's arrays, each only with the type and shape that is asked for."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        try:
            self.size = file.seek(0, io.SEEK_END)
            self._archive = zipfile.ZipFile(file)
            self.document = json.loads(self._read(_DOCUMENT))
            kind, version = self.document["format"], self.document["format_version"]
        except (*_ZIP_ERRORS, TypeError):
            kind = version = None
        if kind != FORMAT:
            raise ValueError(f"{name} is not a saved fastens model, or is truncated or damaged")
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{name} has format version {version!r}, and this fastens reads up to version "
                f"{FORMAT_VERSION}: upgrade it"
            )

    def _read(self, name: str) -> bytes:
        """Return a member, which can be no larger than the file."""
        member = self._archive.getinfo(name)
        if member.compress_type != zipfile.ZIP_STORED or member.compress_size > self.size:
            raise zipfile.BadZipFile(name)
        return self._archive.read(member)

    def array(self, name: str, dtype: DTypeLike, shape: tuple[int | None, ...]) -> Array:
        """Return an array. None in `shape` allows any length."""
        name = self._prefix + name
        try:
            content = io.BytesIO(self._read(name))
            npy.read_magic(content)
            found, by_column, kind = npy.read_array_header_1_0(content)
        except (*_ZIP_ERRORS, SyntaxError, TokenError):
            raise DamageError(f"the array {name} is missing or unreadable") from None
        if kind != np.dtype(dtype).newbyteorder("<"):
            raise DamageError(f"the array {name} has type {kind}, not {np.dtype(dtype)}")
        fits = (size is None or size == got for size, got in zip(shape, found, strict=True))
        data = content.read()
        if (
            len(found) != len(shape)
            or not all(fits)
            or len(data) != math.prod(found) * kind.itemsize
        ):
            raise DamageError(f"the array {name} has shape {found}, where {shape} is needed")
        values = np.frombuffer(data, kind).reshape(found, order="F" if by_column else "C")
        return values.astype(dtype, order="C")


def require(holds: Any, what: str) -> None:
    """Refuse a file in which something is out of range."""
    if not holds:
        raise DamageError(f"{what} has a value or an index that is out of range")
