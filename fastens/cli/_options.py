"""Arguments and options that commands share."""

from collections.abc import Iterable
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
Label = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The label column: its name, or its position from 1."),
]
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


Models = Annotated[str, typer.Option(metavar="A,B", help=_either(model_names()))]
DETECTORS, _LEARNERS = _either(named("drift")), _either(named("learners"))
Learner = Annotated[str, typer.Option(metavar="NAME", help=_LEARNERS)]
AnyLearner = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        show_default="mlp; aceboost: linear-svm; adob, bole: hoeffding-tree",
        help=_LEARNERS,
    ),
]
Members = Annotated[
    int | None,
    typer.Option(
        metavar="N", show_default="15; adob, bole: 10; dwm: no limit", help="Ensemble size."
    ),
]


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
