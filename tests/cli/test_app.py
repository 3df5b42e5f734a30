import signal
import subprocess
import sys

import pytest

import fastens


def test_version(cli):
    assert cli("--version") == (0, f"fastens {fastens.__version__}\n", "")


@pytest.mark.parametrize(("args", "command"), [((), "study"), (("study",), "generalization")])
def test_a_bare_group_shows_its_help(cli, args, command):
    status, out, err = cli(*args)
    assert (status, err) == (0, "")
    assert "Usage" in out
    assert command in out


@pytest.mark.parametrize("args", [["--help"], ["study", "generalization", "--help"]])
def test_help_imports_nothing_heavy(args):
    command = [sys.executable, "-X", "importtime", "-m", "fastens", *args]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "scipy", "sklearn", "pandas", "matplotlib"}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["stody"], "stody"),
        (["--[/red]"], "[/red]"),
        (["study", "generalization"], "DATA"),
        (["study", "generalization", "iris", "--seed", "x"], "--seed"),
        (["study", "generalization", "iris", "--out"], "--out"),
    ],
)
def test_a_usage_error_is_one_line(cli, args, cause):
    status, out, err = cli(*args)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


BUSY_THREADS = """
def busy(_):
    os.write(1, b"ready\\n")
    time.sleep(600)
def work():
    list(map_chunks(busy, range(9), 2))
"""
INSIDE_A_C_CALLBACK = """
@ctypes.CFUNCTYPE(None)
def work():
    os.write(1, b"ready\\n")
    while True:
        time.sleep(0.01)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("work", [BUSY_THREADS, INSIDE_A_C_CALLBACK], ids=["threads", "callback"])
def test_ctrl_c_ends_the_process_without_a_traceback(work):
    script = f"""
import ctypes, os, signal, time
from fastens._core.threads import map_chunks
from fastens.cli._app import app, main
signal.signal(signal.SIGINT, signal.default_int_handler)
{work}
app.command("work")(lambda: work())
main(["work"])
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, "Interrupted.\n")


def test_a_missing_model_is_named_without_an_error_number(cli, tmp_path):
    status, _, err = cli("stream", "sea", "--resume", str(tmp_path / "absent.fastens"))
    assert status == 2
    assert "absent.fastens" in err.replace("\n", "")
    assert "Errno" not in err
