"""``fastens diversity`` and ``fastens prune``: the commands for a table of predictions."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from fastens._core.compiling import announcing_compilation
from fastens.cli import _options as options

File = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="A table: the true label, and a column for each member."),
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,C",
        show_default="all that can be",
        help="The members' columns, by name or position; rf stands for rf_0, rf_1, rf_2.",
    ),
]
Positive = Annotated[
    str | None,
    typer.Option(
        metavar="CLASS",
        show_default="the one in the column's name, or else the last",
        help="The class of the probabilities.",
    ),
]


@options.reads_files
def diversity(
    file: File,
    reading: options.Reading,
    members: Columns = None,
    positive: Positive = None,
    resamples: Annotated[
        int, typer.Option(metavar="N", min=2, help="Bootstrap samples for the intervals.")
    ] = 1000,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Measure how alike the models in a table of predictions are."""
    from fastens.cli import _findings

    votes, notes = _read(file, reading, members, positive, out)
    with announcing_compilation():
        findings = _findings.diversity(votes, resamples, seed, jobs)
    findings.show(f"Diversity of {file.name}", notes, out, json)


@options.reads_files
def prune(
    file: File,
    reading: options.Reading,
    members: Columns = None,
    positive: Positive = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="kappa, hull, pareto, gasen, reduced_error or margin_distance."
        ),
    ] = "kappa",
    keep: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, show_default="the method's choice", help="Members to keep."
        ),
    ] = None,
    holdout: Annotated[
        float, typer.Option(metavar="SHARE", help="Of the rows, to test the choice on.")
    ] = 0.5,
    seed: options.Seed = 0,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Choose models on some rows of a table of predictions, and test the choice on the rest."""
    from fastens.cli import _findings
    from fastens.pruning import evaluate

    if not 0 < holdout < 1:
        raise ValueError(f"--holdout must be between 0 and 1, got {holdout}")
    votes, notes = _read(file, reading, members, positive, out)
    method = method.replace("-", "_")
    with announcing_compilation():
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            result = evaluate(votes, keep, method, holdout=holdout, random_state=seed)
        findings = _findings.pruning(votes, result, method, seed)
    notes += [f"Warning: {each.message}." for each in caught]  # so the report and JSON have it too
    findings.show(f"Pruning of {file.name}", notes, out, json)


def _read(
    file: Path,
    reading: options.Reading,
    members: str | None,
    positive: str | None,
    out: Path | None,
) -> tuple[Any, list[str]]:
    from fastens._core.report import check_new_folder
    from fastens.measures import read_votes

    if out is not None:
        check_new_folder(out)
    names = None if members is None else options.split_list(members)
    # As text, so that "-" is standard input.
    return read_votes(str(file), members=names, pos_label=positive, **reading)
