"""The file of a saved model: an uncompressed zip of ``model.json`` and ``.npy`` arrays."""

from __future__ import annotations

import copy
import io
import json
import zipfile
from tokenize import TokenError
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from fastens._core.version import __version__
from fastens_kernels.arrays import Array

FORMAT = "fastens-model"
FORMAT_VERSION = 2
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
        if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
            raise ValueError(
                f"{name} has format version {version!r}, and this fastens reads up to version "
                f"{FORMAT_VERSION}: upgrade it"
            )
        self._arrays: dict[str, Array] = {}  # those that were read, or that a migration made
        self._names = {name.removesuffix(".npy") for name in self._archive.namelist()}

    def _read(self, name: str) -> bytes:
        """Return a member, which can be no larger than the file."""
        member = self._archive.getinfo(name)
        if member.compress_type != zipfile.ZIP_STORED or member.compress_size > self.size:
            raise zipfile.BadZipFile(name)
        return self._archive.read(member)

    def names(self) -> list[str]:
        """Return the names of the arrays in this place."""
        return sorted(n[len(self._prefix) :] for n in self._names if n.startswith(self._prefix))

    def get(self, name: str) -> Array:
        """Return an array as it is stored, unchecked and read-only."""
        name = self._prefix + name
        if name in self._arrays:
            return self._arrays[name]
        try:
            content = io.BytesIO(self._read(f"{name}.npy"))
            npy.read_magic(content)
            shape, by_column, kind = npy.read_array_header_1_0(content)
            values = np.frombuffer(content.read(), kind)
            return values.reshape(shape, order="F" if by_column else "C")
        except (*_ZIP_ERRORS, SyntaxError, TokenError):
            raise DamageError(f"the array {name} is missing or unreadable") from None

    def put(self, name: str, array: Array) -> None:
        """Add or replace an array, in memory. This is how a migration changes a file."""
        self._arrays[self._prefix + name] = array
        self._names.add(self._prefix + name)

    def array(
        self, name: str, dtype: DTypeLike, shape: tuple[int | None, ...], *, finite: bool = True
    ) -> Array:
        """Return a copy of an array. None in `shape` allows any length."""
        found, name = self.get(name), self._prefix + name
        if found.dtype != np.dtype(dtype).newbyteorder("<"):
            raise DamageError(f"the array {name} has type {found.dtype}, not {np.dtype(dtype)}")
        fits = (size is None or size == got for size, got in zip(shape, found.shape, strict=True))
        if found.ndim != len(shape) or not all(fits):
            raise DamageError(f"the array {name} has shape {found.shape}, where {shape} is needed")
        if finite and not np.isfinite(found).all():
            raise DamageError(f"the array {name} holds NaN or infinity")
        return found.astype(dtype, order="C")


def require(holds: Any, what: str) -> None:
    """Refuse a file in which something is out of range."""
    if not holds:
        raise DamageError(f"{what} has a value or an index that is out of range")
