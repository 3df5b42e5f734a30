"""Arguments and options that commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from fastens._engine.catalog import model_names, named

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A data set's name, such as breast or iris; a file (CSV, ARFF, LIBSVM, Excel...); "
        "or - for standard input.",
    ),
]
DataSets = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A data set's name, such as breast or iris; a file (CSV, ARFF, LIBSVM, Excel...); "
        "or - for standard input. Several, or a list for an option marked N,N, make a sweep.",
    ),
]
Reading = dict[str, Any]
"""The arguments of `datasets.load` that were given. See `reads_files`."""

Replicates = Annotated[int, typer.Option(metavar="N", help="How many replicates to run.")]
Seed = Annotated[
    int, typer.Option(metavar="N", min=0, help="The same seed gives the same results.")
]
Jobs = Annotated[
    int,
    typer.Option(
        metavar="N", show_default="all cores", help="Threads. Results do not depend on it."
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="A folder for the records, table, figure and report. The same command resumes there.",
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Shard = Annotated[
    str | None,
    typer.Option(metavar="I/N", help="Be job I of N that share --out. 0/N is the same as N/N."),
]
ReportFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A new folder for a report, tables and figures.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def _either(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}."


MODELS = _either(model_names())

DETECTORS, _LEARNERS = _either(named("drift")), _either(named("learners"))
_OWN = "the model's own"
AnyLearner = Annotated[str | None, typer.Option(metavar="NAME", show_default=_OWN, help=_LEARNERS)]
Members = Annotated[int | None, typer.Option(metavar="N", show_default=_OWN, help="Ensemble size.")]


def counts(text: str, default: str | bool = True) -> Any:
    """Return an option that takes a whole number, or several to sweep over."""
    return typer.Option(metavar="N,N", show_default=default, help=text)


Learners = Annotated[str, typer.Option(metavar="A,B", help=f"{_LEARNERS} Several make a sweep.")]
Sizes = Annotated[str | None, counts("Ensemble size.", _OWN)]


def _how_to_read(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    option = typer.Option(
        flag, metavar=metavar, help=text, show_default=False, rich_help_panel="Reading a file"
    )
    return Annotated[kind | None, option]


_READING = {
    "label": _how_to_read(str, "--label", "COLUMN", "The label: a name, or a position from 1."),
    "header": _how_to_read(bool, "--header/--no-header", None, "Whether the first row has names."),
    "delimiter": _how_to_read(str, "--delimiter", "CHAR", "Between cells, such as ';' or tab."),
    "encoding": _how_to_read(str, "--encoding", "NAME", "Of the text, such as cp1251."),
    "na_values": _how_to_read(
        list[str], "--na", "A,B", "Markers of a missing value, in place of NA, ? and the like."
    ),
    "categorical": _how_to_read(
        list[str], "--categorical", "A,B", "Columns to keep as categories."
    ),
    "drop": _how_to_read(list[str], "--drop", "A,B", "Columns to leave out."),
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options on how to read a file, which it gets together as `reading`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        values = {name: given.pop(name) for name in _READING}
        reading = {name: value for name, value in values.items() if value not in (None, [])}
        if "na_values" in reading:
            reading["na_values"] = split_list(",".join(reading["na_values"]))
        command(**given, reading=reading)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    for name, kind in _READING.items():
        own.append(inspect.Parameter(name, own[-1].kind, default=None, annotation=kind))
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    run.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    return run


def split_list(text: str) -> tuple[str, ...]:
    """Split an option such as ``a, b`` at its commas."""
    return tuple(item.strip() for item in text.split(",") if item.strip())


def split_numbers(option: str, text: str | None, kind: type) -> list[Any] | None:
    """Read an option such as ``1, 2``, if it was given, as a list of int or of float."""
    try:
        return None if text is None else [kind(item) for item in split_list(text)]
    except ValueError:
        what = "whole numbers" if kind is int else "numbers"
        raise ValueError(f"{option} takes {what}, split by commas; got {text!r}") from None


def help_if_bare(context: typer.Context) -> None:
    """Show a group's help when no command follows it."""
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
