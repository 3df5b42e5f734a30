import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

import fastens_kernels
from fastens_kernels import cache

CALLEE = """from fastens_kernels.jit import inline
@inline
def value():
    return {}
"""
CALLER = """from fastens_kernels import (
    middle,
)
from fastens_kernels.jit import kernel
@kernel
def answer():
    return middle.value()
"""
SCRIPT = """from fastens_kernels import cache, caller
cache.on_compile.append(lambda name: print("compiled", end=" "))
print(caller.answer())
"""
GENERIC = """from fastens_kernels.jit import kernel, verb
@verb
def value(bank):
    return 0
@kernel
def answer(banks):
    return value(banks[0])
"""
BANK = """from typing import NamedTuple
from fastens_kernels.generic import value
from fastens_kernels.jit import implements
class Bank(NamedTuple):
    size: int
@implements(value, Bank)
def _value(bank):
    return {}
"""
BANK_SCRIPT = """from fastens_kernels import bank, generic
print(generic.answer((bank.Bank(0), 0.5)))
"""
NEEDY = """import math
from fastens_kernels.jit import kernel
@kernel
def needy(records, i):
    if i < 0:
        raise ValueError("negative")
    return math.lgamma(records[i].x) + math.erfc(records[i].x) + records[i].x ** 0.3
"""
NEEDY_SCRIPT = """import sys
from concurrent.futures import ThreadPoolExecutor
import llvmlite.binding, numpy as np
from fastens_kernels.needy import needy
records = np.full(2, 2.0, [("x", "f8")])
with ThreadPoolExecutor(4) as pool:
    calls = [pool.submit(needy, records, i) for i in (0, 1, 2, -1)]
print(*(type(call.exception()).__name__ for call in calls), round(calls[0].result(), 4))
print(bool(llvmlite.binding.address_of_symbol("NRT_MemInfo_call_dtor")))
print("numba.np.arraymath" in sys.modules)
print(round(needy(records, np.dtype(sys.argv[1]).type(0)), 4))
"""
DAY = 24 * 60 * 60


def test_the_cache_is_used_and_never_stale(tmp_path):
    package, folder = tmp_path / "fastens_kernels", tmp_path / "cache"
    shutil.copytree(Path(fastens_kernels.__file__).parent, package)
    (package / "caller.py").write_text(CALLER)
    (package / "middle.py").write_text("from fastens_kernels.callee import value\n")
    (package / "callee.py").write_text(CALLEE.format(1))

    def run(**settings):
        defaults = {"FASTENS_CACHE_DIR": str(folder), "NUMBA_BOUNDSCHECK": "0"}
        options = {"cwd": tmp_path, "env": os.environ | defaults | settings, "text": True}
        return subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], **options).strip()

    assert run() == "compiled 1"
    (package / "bits.py").write_text("# not a dependency")
    assert run() == "1"

    (stored,) = folder.iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert run() == "compiled 1"

    (package / "callee.py").write_text(CALLEE.format(2))
    assert run() == "compiled 2"
    assert run(NUMBA_BOUNDSCHECK="1") == "compiled 2"
    assert run(FASTENS_CACHE_DIR=str(stored / "under a file")) == "compiled 2"


def test_the_cache_follows_the_module_of_a_bank(tmp_path):
    """A kernel imports the verb alone; the body comes with the type of its argument."""
    package = tmp_path / "fastens_kernels"
    shutil.copytree(Path(fastens_kernels.__file__).parent, package)
    (package / "generic.py").write_text(GENERIC)
    env = os.environ | {"FASTENS_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", BANK_SCRIPT]
    for value in (1, 2):
        (package / "bank.py").write_text(BANK.format(value))
        assert int(subprocess.check_output(command, cwd=tmp_path, env=env)) == value


def test_a_kernel_loads_without_the_compiler_s_tables_and_another_then_compiles(tmp_path):
    package = tmp_path / "fastens_kernels"
    shutil.copytree(Path(fastens_kernels.__file__).parent, package)
    (package / "needy.py").write_text(NEEDY)
    env = os.environ | {"FASTENS_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_BOUNDSCHECK": "1"}
    for new_type, has_tables in [("int64", True), ("int32", False)]:
        command = [sys.executable, "-B", "-c", NEEDY_SCRIPT, new_type]
        assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True).splitlines() == [
            "NoneType NoneType IndexError ValueError 1.2358",
            "True",
            str(has_tables),
            "1.2358",
        ]


def double(x):
    return 2 * x


def use(x):
    """Call a cached function as a new process would, and tell whether it was compiled."""
    dispatcher = numba.njit(double)
    dispatcher._cache = cache.DiskCache(double)
    assert dispatcher(x) == 2 * x
    return bool(dispatcher.stats.cache_misses)


def leave(path, days, size=1):
    """Make a file that was last used some days ago."""
    path.write_bytes(bytes(size))
    age(path, days)
    return path


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FASTENS_CACHE_DIR", str(tmp_path))
    return tmp_path


def test_storing_removes_our_entries_that_are_long_unused_and_loading_removes_none(folder):
    assert use(1)
    (used,) = folder.iterdir()
    age(used, 91)
    old, recent = leave(folder / "a.fastens-kernel", 91), leave(folder / "b.fastens-kernel", 89)
    (folder / "inner").mkdir()
    others = [leave(folder / name, 999) for name in (f"notes-{'0' * 32}", "inner/c.fastens-kernel")]
    assert not use(1)
    assert old.exists()
    assert use(1.5)
    assert not old.exists()
    assert all(path.exists() for path in [used, recent, *others])


def test_the_least_recently_used_entries_go_when_there_are_too_many(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_BYTES", 500_000)
    entries = [leave(folder / f"{days}.fastens-kernel", days, 200_000) for days in (3, 1, 4, 2)]
    other = leave(folder / "data.csv", 0, 600_000)
    assert use(1)
    assert [path.exists() for path in entries] == [False, True, False, True]
    assert other.exists()
    assert not use(1)


def test_pruning_passes_over_what_has_vanished_or_cannot_be_removed(folder):
    (folder / "vanished.fastens-kernel").symlink_to(folder / "nowhere")
    (folder / "stuck.fastens-kernel").mkdir()
    age(folder / "stuck.fastens-kernel", 100)
    old = leave(folder / "old.fastens-kernel", 200)
    assert use(1)
    assert not old.exists()


def test_a_cache_that_cannot_be_marked_as_used_still_serves(folder, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    assert use(1)
    monkeypatch.setattr(os, "utime", refuse)
    assert not use(1)
