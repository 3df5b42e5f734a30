"""``fastens study ...``: the thesis's experiments on online models."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from fastens.cli import _options as options
from fastens.cli import _stream_study_tables as tables
from fastens.cli._estimators import read_models, with_estimators
from fastens.cli._info import announce_dataset, load_each
from fastens.cli._running import run_study

if TYPE_CHECKING:
    from fastens.studies import StudyResult, SweepResult


def _several(text: str, default: str) -> Any:
    return typer.Option(metavar="A,B", show_default=default, help=text)


_OVERLAPS = "The features that a data set's two concepts share."
_SEVERITIES = "The severities of plane's change, from 1 to 6."
_WIDTH = "Rows over which the change takes place; 0 is abrupt."
_STANDARDIZE = "Turn a table's features into z-scores."


@options.reads_files
def margins(
    data: options.DataSets,
    reading: options.Reading,
    targets: Annotated[
        str, typer.Option(metavar="A,B", help="The target margins.")
    ] = "0.25,0.5,0.75,1,1.5",
    learner: options.Learners = "mlp",
    members: options.Sizes = None,
    train: Annotated[str | None, options.counts("Training rows.", "half")] = None,
    replicates: options.Replicates = 100,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Find the distribution of Online DivBoost's test margins, for several targets."""
    result = _run(
        "margins",
        data,
        reading,
        {"learner": learner, "n_members": members, "n_train": train},
        scheduler,
        shard,
        targets=options.split_numbers("--targets", targets, float),
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    tables.show_study(
        result,
        f"Online DivBoost's test margins on {', '.join(data)}",
        tables.print_margins,
        out,
        json,
    )


@options.reads_files
def tradeoff(
    data: options.DataSets,
    reading: options.Reading,
    model: Annotated[
        str, typer.Option(metavar="A,B", help="Either, both, or aceboost.")
    ] = "online-divboost,online-bagging",
    values: Annotated[
        str | None, _several("Target margins, and Poisson rates.", "20, from 0.002 to 1.5")
    ] = None,
    learner: options.Learners = "mlp",
    members: options.Sizes = None,
    train: Annotated[str | None, _several("Test after each of these many rows.", "half")] = None,
    replicates: options.Replicates = 50,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Find what diversity costs in accuracy, in Online DivBoost and Online Bagging."""
    result = _run(
        "tradeoff",
        data,
        reading,
        {"learner": learner, "n_members": members},
        scheduler,
        shard,
        models=options.split_list(model),
        values=options.split_numbers("--values", values, float),
        n_train=options.split_numbers("--train", train, int),
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    tables.show_study(
        result, f"Diversity against accuracy on {', '.join(data)}", tables.print_tradeoff, out, json
    )


@options.reads_files
def adaptation(
    data: options.DataSets,
    reading: options.Reading,
    model: Annotated[
        str, with_estimators(options.MODELS)
    ] = "adaptive-divboost,keep,replace,diverse-bagging",
    overlaps: Annotated[str | None, _several(_OVERLAPS, "none to all, by thirds")] = None,
    severities: Annotated[str | None, _several(_SEVERITIES, "all")] = None,
    width: Annotated[str, options.counts(_WIDTH)] = "0",
    delay: Annotated[str, options.counts("Rows by which the alarm is late.")] = "0",
    standardize: Annotated[bool, typer.Option(help=_STANDARDIZE)] = True,
    learner: options.Learners = "mlp",
    members: options.Sizes = None,
    before: Annotated[
        str | None, options.counts("Rows before the change.", "half; plane: 100")
    ] = None,
    after: Annotated[str, options.counts("Rows after the change.")] = "50",
    test: Annotated[str | None, options.counts("Test rows.", "the others, up to 200")] = None,
    replicates: options.Replicates = 100,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Follow online models after a change of concept, of which an oracle tells them."""
    result = _run(
        "adaptation",
        data,
        reading,
        {
            "width": width,
            "delay": delay,
            "learner": learner,
            "n_members": members,
            "n_before": before,
            "n_after": after,
            "n_test": test,
        },
        scheduler,
        shard,
        models=read_models(model),
        overlaps=options.split_numbers("--overlaps", overlaps, int),
        severities=options.split_numbers("--severities", severities, int),
        standardize=standardize,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    tables.show_study(
        result,
        f"Test accuracy after a change of concept on {', '.join(data)}",
        tables.print_steps,
        out,
        json,
    )


@options.reads_files
def detection(
    data: options.DataSets,
    reading: options.Reading,
    model: Annotated[str, with_estimators(options.MODELS)] = "adaptive-divboost,keep,replace,dwm",
    overlaps: Annotated[str | None, _several(_OVERLAPS, "0")] = None,
    severities: Annotated[str | None, _several(_SEVERITIES, "6")] = None,
    width: Annotated[str, options.counts(_WIDTH)] = "0",
    detector: Annotated[
        str, typer.Option(metavar="A,B", help=f"{options.DETECTORS} Several make a sweep.")
    ] = "ddm",
    standardize: Annotated[bool, typer.Option(help=_STANDARDIZE)] = True,
    learner: options.Learners = "mlp",
    members: options.Sizes = None,
    before: Annotated[str | None, options.counts("Rows before the change.", "up to 100")] = None,
    after: Annotated[str | None, options.counts("Rows after the change.", "up to 100")] = None,
    test: Annotated[str, options.counts("Test rows of each concept.")] = "50",
    replicates: options.Replicates = 200,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Follow online models through a change of concept, which they must detect."""
    result = _run(
        "detection",
        data,
        reading,
        {
            "width": width,
            "detector": detector,
            "learner": learner,
            "n_members": members,
            "n_before": before,
            "n_after": after,
            "n_test": test,
        },
        scheduler,
        shard,
        models=read_models(model),
        overlaps=options.split_numbers("--overlaps", overlaps, int),
        severities=options.split_numbers("--severities", severities, int),
        standardize=standardize,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    tables.show_study(
        result,
        f"Test accuracy with a drift detector on {', '.join(data)}",
        tables.print_detection,
        out,
        json,
    )


COMMANDS = (margins, tradeoff, adaptation, detection)


def _run(
    study: str,
    data: list[str],
    reading: options.Reading,
    lists: dict[str, str | None],
    scheduler: str | None,
    shard: str | None,
    **settings: Any,
) -> "StudyResult | SweepResult":
    """Run a study. `lists` has the text of the options that may be swept over."""
    values = {
        key: options.split_list(text or "")
        if key in ("learner", "detector")
        else options.split_numbers(f"--{key.removeprefix('n_')}", text, int)
        for key, text in lists.items()
    }
    loaded = load_each(data, reading)
    problems: dict[str, Any] = {name: (dataset.X, dataset.y) for name, dataset in loaded.items()}
    if "plane" in loaded and "severities" in settings:  # it is drawn afresh for each replicate
        problems["plane"] = "plane", None
        del loaded["plane"]

    from fastens import studies

    result = run_study(getattr(studies, study), problems, values, scheduler, shard, **settings)
    for dataset in loaded.values():
        announce_dataset(dataset)
    return result
