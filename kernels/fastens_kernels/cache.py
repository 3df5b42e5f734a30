"""A disk cache for compiled kernels that cannot go stale.

Numba's own cache looks only at the file that defines a function, and its index is not safe under
concurrent writers. Here each compiled signature is one checksummed file, written atomically and
named by a hash of everything that decides its machine code: the source of each kernel module
that it or its arguments' banks import, directly or not, the compiler's versions and settings, and
the processor.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

on_compile: list[Callable[[str], None]] = []
"""Listeners that get a kernel's name when it is not in the cache and must be compiled."""

_PACKAGE = Path(__file__).parent
# Read at import, so that an upgrade under a running process cannot mislabel old code.
_SOURCES = {file: file.read_bytes() for file in _PACKAGE.rglob("[!.]*.py")}
_IMPORT = re.compile(rb"^from fastens_kernels([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_DIGEST_SIZE = hashlib.sha256().digest_size
_KERNEL_BYTES = 1 << 16  # about what a small kernel takes


def directory() -> Path:
    """Return the cache's folder, which need not exist or be writable."""
    if chosen := os.environ.get("FASTENS_CACHE_DIR"):
        return Path(chosen)
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or Path.home() / ".cache") / "fastens"


def _write(path: Path, content: bytes) -> None:
    """Write a file of the cache, whole or not at all."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def is_writable() -> bool:
    """Tell whether kernels can be stored, by trying: permissions do not show a full disk."""
    try:
        probe = directory() / f".{uuid.uuid4().hex}"
        _write(probe, bytes(_KERNEL_BYTES))
        probe.unlink()
    except (OSError, RuntimeError):
        return False
    return True


def _files_of(parts: list[str]) -> list[Path]:
    """Return the files that Python runs to import a dotted name under this package."""
    paths = [_PACKAGE.joinpath(*parts[: depth + 1]) for depth in range(len(parts))]
    files = [file for path in paths for file in (path / "__init__.py", path.with_suffix(".py"))]
    return [file for file in files if file in _SOURCES]


@functools.cache
def _imports(file: Path) -> list[Path]:
    """Return the kernel files that a file imports."""
    return [
        imported
        for module, names in _IMPORT.findall(_SOURCES[file])
        for name in re.findall(r"\w+", names.decode())
        for imported in _files_of([*module.decode().split(".")[1:], name])
    ]


@functools.cache
def _source_hash(module: str) -> str:
    """Hash a module's source with that of every kernel module it depends on."""
    pending, seen = _files_of(module.split(".")[1:]), set()
    while pending:
        if (file := pending.pop()) not in seen:
            seen.add(file)
            pending += _imports(file)
    return hashlib.sha256(b"\0".join(_SOURCES[file] for file in sorted(seen))).hexdigest()


def _bank_modules(argument_types: Any) -> Iterator[str]:
    """Yield the module of each named tuple. It holds verbs' bodies that no kernel imports."""
    for argument in argument_types:
        if isinstance(argument, types.BaseNamedTuple):
            yield argument.instance_class.__module__
        if isinstance(argument, types.BaseTuple):
            yield from _bank_modules(argument)


class DiskCache(NullCache):
    """The cache of one kernel. Where the disk fails, the kernel is simply compiled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._module = function.__name__, function.__module__

    def _path(self, argument_types: Any, codegen: Any) -> Path:
        modules = dict.fromkeys([self._module, *_bank_modules(argument_types)])
        key = (
            [(module, _source_hash(module)) for module in modules],
            str(argument_types),
            codegen.magic_tuple(),
            (sys.version, np.__version__, numba.__version__, llvmlite.__version__),
            [str(getattr(numba.config, setting)) for setting in _SETTINGS],
        )
        return directory() / f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the compiled kernel for these argument types, or None."""
        target_context.refresh()
        with contextlib.suppress(OSError, RuntimeError):
            stored = self._path(sig, target_context.codegen()).read_bytes()
            digest, payload = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
            if hashlib.sha256(payload).digest() == digest:
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        for listener in on_compile:
            listener(self._name)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Store a compiled kernel, if there is somewhere to put it."""
        with contextlib.suppress(OSError, RuntimeError):
            payload = serialize.dumps(cres._reduce())
            _write(self._path(sig, cres.codegen), hashlib.sha256(payload).digest() + payload)
