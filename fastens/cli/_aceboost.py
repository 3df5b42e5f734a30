"""``fastens study aceboost``: the experiments of the AceBoost paper."""

import math
import warnings
from typing import TYPE_CHECKING, Annotated

import typer

from fastens.cli import _options as options
from fastens.cli._info import announce_dataset, load_for_study
from fastens.cli._output import print_table, say
from fastens.cli._running import running
from fastens.cli._stream_study_tables import estimate_cells, key_cells, print_detection, show_study

if TYPE_CHECKING:
    from fastens.studies import StudyResult


@options.reads_files
def aceboost(
    reading: options.Reading,
    data: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DATA]...",
            show_default="waveform and covertype; a sweep: waveform",
            help="Names of data sets, or files.",
        ),
    ] = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="NAME", help="diversity or overlap, in place of Table 1.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            show_default="aceboost,online-divboost,adob",
            help="Names that 'fastens stream' takes.",
        ),
    ] = None,
    learner: options.AnyLearner = None,
    rows: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, show_default="all; a sweep: 4000", help="Rows to use."),
    ] = None,
    replicates: Annotated[
        int | None,
        typer.Option(metavar="N", show_default="3; a sweep: 20", help="How many to run."),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Repeat the AceBoost paper's Table 1 and accuracy curves, or one of its sweeps."""
    from fastens import studies
    from fastens._core.indicators import PreparationWarning

    loaded = {name: load_for_study(name, reading) for name in data or []}
    tables = {name: (own.X, own.y) for name, own in loaded.items()}
    with running(scheduler, shard) as executor, warnings.catch_warnings():
        warnings.simplefilter("ignore", PreparationWarning)  # the notes below say the same
        result = studies.aceboost(
            (tables if reading else data) or None,
            sweep=sweep,
            models=None if model is None else options.split_list(model),
            learner=learner,
            n_samples=rows,
            n_replicates=replicates,
            random_state=seed,
            n_jobs=jobs,
            out=out,
            executor=executor,
        )
    for dataset in loaded.values():
        announce_dataset(dataset)
    where = data[0] if data else "waveform"
    title, body = {
        None: ("Test-then-train accuracy, beside the AceBoost paper's", _print_accuracy),
        "diversity": (f"Diversity against accuracy on {where}", _print_diversity),
        "overlap": (f"Test accuracy through a change of concept on {where}", print_detection),
    }[sweep]
    show_study(result, title, body, out, json)


def _print_accuracy(result: "StudyResult") -> None:
    table = result.table.drop_duplicates(["data", "model"], keep="last")
    columns = {
        "rows": [f"{row:,}" for row in table["row"]],
        "accuracy": estimate_cells(table, "accuracy", digits=4),
        "paper": ["" if math.isnan(a) else f"{a:.3f}" for a in table["paper_accuracy"]],
    }
    print_table(key_cells(table, "data", "model") | columns, n_keys=2)
    say("no-change repeats the previous label. --out draws the accuracy along each stream.")


def _print_diversity(result: "StudyResult") -> None:
    keys = ("disagreement", "double_fault", "accuracy")
    columns = {key.replace("_", " "): estimate_cells(result.table, key) for key in keys}
    print_table(key_cells(result.table, "model", "value") | columns, n_keys=2)
    say("The value is the target margin, which the paper calls the proxy.")
