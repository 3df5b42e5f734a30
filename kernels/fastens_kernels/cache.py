"""A disk cache for compiled kernels that cannot go stale.

Numba's own cache looks only at the file that defines a function, and its index is not safe under
concurrent writers. Here each compiled signature is one checksummed file, written atomically and
named by a hash of everything that decides its machine code: the source of each kernel module
that it or its arguments' banks import, directly or not, the compiler's versions and settings, and
the processor.

A file's time of modification is that of its last use. Whenever a kernel is stored, the files unused
for 90 days are removed, and then the least recently used beyond 500 MB.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import tempfile
import time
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
from numba.core.runtime import rtsys

on_compile: list[Callable[[str], None]] = []
"""Listeners that get a kernel's name when it is not in the cache and must be compiled."""

_PACKAGE = Path(__file__).parent
# Read at import, so that an upgrade under a running process cannot mislabel old code.
_SOURCES = {file: file.read_bytes() for file in _PACKAGE.rglob("[!.]*.py")}
_IMPORT = re.compile(rb"^from fastens_kernels([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_DIGEST_SIZE = hashlib.sha256().digest_size
_KERNEL_BYTES = 1 << 16  # about what a small kernel takes
_SUFFIX = ".fastens-kernel"  # the folder may hold other things
_MOST_SECONDS = 90 * 24 * 60 * 60
_MOST_BYTES = 500_000_000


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


def _prune(folder: Path) -> None:
    """Remove the entries that are too old, or too many.

    It takes no lock: a process that loses a file, of whichever version, compiles it again.
    """
    entries = []
    for path in folder.glob(f"*{_SUFFIX}"):
        with contextlib.suppress(OSError):  # another process may be pruning too
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    total, oldest = 0, time.time() - _MOST_SECONDS
    for last_use, size, path in sorted(entries, reverse=True):
        total += size
        if last_use < oldest or total > _MOST_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()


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
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return directory() / f"{self._name}-{digest[:32]}{_SUFFIX}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the compiled kernel for these argument types, or None."""
        # Numba's own cache refreshes the context here, which imports most of Numba and SciPy's
        # linear algebra. Only compiling needs that, and does it itself. The runtime's symbols are
        # kept, as a helper of Numba's may bring them in, and a missing symbol ends the process.
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError, RuntimeError):
            path = self._path(sig, target_context.codegen())
            stored = path.read_bytes()
            digest, payload = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
            if hashlib.sha256(payload).digest() == digest:
                with contextlib.suppress(OSError):  # a cache that is read-only still serves
                    os.utime(path)
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        for listener in on_compile:
            listener(self._name)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Store a compiled kernel, if there is somewhere to put it."""
        with contextlib.suppress(OSError, RuntimeError):
            payload = serialize.dumps(cres._reduce())
            _write(self._path(sig, cres.codegen), hashlib.sha256(payload).digest() + payload)
            _prune(directory())
