"""The README's first command in a new process, with an empty kernel cache and with a full one."""

import atexit
import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.work import Allowance, Contest, Side, Target, Verdict, Work, load_data
from fastens import studies

COMMAND = ["fastens", "study", "generalization", "breast"]
COMPUTING = "its computing alone"
NUMBA = "Numba's own start"

# asv reads its timing from standard output, so the script keeps off it. Its last word on standard
# error counts the kernels that it compiled.
_SCRIPT = """
import contextlib, io, os, sys, tempfile
sys.argv, compiled = {command!r}, []
with tempfile.TemporaryDirectory() as folder:
    if {cold}:
        os.environ["FASTENS_CACHE_DIR"] = folder
    from fastens.cli import main
    from fastens_kernels.cache import on_compile
    on_compile.append(compiled.append)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            main()
    except SystemExit as stop:
        if stop.code:
            raise
print(len(compiled), file=sys.stderr)
"""
_TRIVIAL = """
import sys, numba
@numba.njit(cache=True)
def increment(x):
    return x + 1
increment(1)
print(len(increment.stats.cache_misses), file=sys.stderr)
"""


def _run(*arguments):
    """Run Python, and return how many kernels it compiled."""
    command = [sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"a new interpreter failed:\n{done.stderr}")
    return int(done.stderr.split()[-1])


def _cold_script():
    return _SCRIPT.format(cold=True, command=COMMAND)


@functools.cache
def _warm_script():
    script = _SCRIPT.format(cold=False, command=COMMAND)
    _run("-c", script)
    return script


def _side(name, call, *, compiles):
    def check(_, n_compiled):
        return Verdict(bool(n_compiled) == compiles, f"compiled {n_compiled} kernels")

    return Side(name, call, 1, check)


def _cold(scale):
    return Contest(_side("fastens", lambda: _run("-c", _cold_script()), compiles=True))


def _warm(scale):
    script, data = _warm_script(), load_data("breast")
    trivial = Path(tempfile.mkdtemp(), "trivial.py")  # Numba caches only what is in a file
    atexit.register(shutil.rmtree, trivial.parent)
    trivial.write_text(_TRIVIAL)

    def compute():
        return studies.generalization(
            data.X, data.y, n_replicates=100_000, random_state=0, n_jobs=-1
        )

    return Contest(
        _side("fastens", lambda: _run("-c", script), compiles=False),
        [Side(COMPUTING, compute), _side(NUMBA, lambda: _run(trivial), compiles=False)],
    )


WORK = [
    Work(
        name="startup-cold",
        title=f"{' '.join(COMMAND)}, first run",
        unit="run",
        setup=_cold,
        target=Target(40),
        script=_cold_script,
        warm_up=False,
    ),
    Work(
        name="startup-warm",
        title=f"{' '.join(COMMAND)}, second run, on all cores",
        unit="run",
        setup=_warm,
        target=Target(Allowance({COMPUTING: 1, NUMBA: 1.3}), Allowance({COMPUTING: 1}, 0.6)),
        script=_warm_script,
    ),
]
