"""The root command, and how every command ends."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from fastens import __version__
from fastens.cli import (
    _aceboost,
    _agreement,
    _blend,
    _info,
    _members,
    _noise,
    _reproduce,
    _stream,
    _stream_studies,
    _study,
)
from fastens.cli._options import help_if_bare
from fastens.cli._output import note

BAD_INPUT = 2
INTERRUPTED = 130

# Typer does not export this class, and its versions keep it in different places.
_UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
app.add_typer(_study.app, name="study")
app.command()(_members.diversity)
app.command()(_members.prune)
app.command()(_blend.blend)
app.command()(_agreement.agreement)
app.command()(_stream.stream)
app.command()(_info.info)
app.command()(_reproduce.reproduce)
for _command in (_noise.noise, *_stream_studies.COMMANDS, _aceboost.aceboost):
    _study.app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fastens {__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Ensemble diversity and voting margins, fast.

    Try: fastens study generalization breast
    """
    help_if_bare(context)


def run(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Errors and warnings take one line each."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            command = typer.main.get_command(app)
            return command.main(args, prog_name="fastens", standalone_mode=False) or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except _UsageError as error:
        path = error.ctx.command_path if error.ctx else "fastens"
        note(f"Error: {error.format_message()} (see '{path} --help')")
    except MemoryError as error:
        note(f"Error: not enough memory. {error}")
    except OSError as error:  # its own text starts with a number
        note(f"Error: {error.strerror}: {error.filename}" if error.filename else f"Error: {error}")
    except (ValueError, TypeError) as error:
        note(f"Error: {error}")
    return BAD_INPUT


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, and end the process.

    Parameters
    ----------
    args : sequence of str, optional
        The words after ``fastens``. By default they are those of the process.
    """
    sys.unraisablehook = _notice_lost_interrupt
    status = run(args)
    if status == INTERRUPTED:
        _quit_now()
    gc.freeze()  # spares the exit a slow search for garbage among all the modules' objects
    sys.exit(status)


def _notice_lost_interrupt(event: "sys.UnraisableHookArgs") -> None:
    # Ctrl-C while compiling tends to land in a callback of LLVM's, where Python would ignore it.
    if issubclass(event.exc_type, KeyboardInterrupt):
        _quit_now()
    sys.__unraisablehook__(event)


def _quit_now() -> NoReturn:
    # A normal exit would wait for a thread that may be compiling. Files are written atomically.
    with suppress(OSError):
        note("Interrupted.")
        sys.stdout.flush()
    os._exit(INTERRUPTED)
