"""``fastens study ...``: the thesis's experiments on online models."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fastens._core.wording import counted
from fastens.cli import _options as options
from fastens.cli._info import announce_dataset, load_for_study
from fastens.cli._output import print_table, say
from fastens.cli._running import running, show

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.studies import StudyResult


def _count(text: str, default: str) -> Any:
    return typer.Option(metavar="N", show_default=default, help=text)


def _several(text: str, default: str) -> Any:
    return typer.Option(metavar="A,B", show_default=default, help=text)


_OVERLAPS = "The features that a data set's two concepts share."
_SEVERITIES = "The severities of plane's change, from 1 to 6."


@options.reads_files
def margins(
    data: options.Data,
    reading: options.Reading,
    targets: Annotated[
        str, typer.Option(metavar="A,B", help="The target margins.")
    ] = "0.25,0.5,0.75,1,1.5",
    learner: options.Learner = "mlp",
    members: options.Members = None,
    train: Annotated[int | None, _count("Training rows.", "half")] = None,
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
        scheduler,
        shard,
        targets=options.split_numbers("--targets", targets, float),
        learner=learner,
        n_members=members,
        n_train=train,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    _show(result, f"Online DivBoost's test margins on {data}", _print_margins, out, json)


@options.reads_files
def tradeoff(
    data: options.Data,
    reading: options.Reading,
    model: Annotated[
        str, typer.Option(metavar="A,B", help="Either, both, or aceboost.")
    ] = "online-divboost,online-bagging",
    values: Annotated[
        str | None, _several("Target margins, and Poisson rates.", "20, from 0.002 to 1.5")
    ] = None,
    learner: options.Learner = "mlp",
    members: options.Members = None,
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
        scheduler,
        shard,
        models=options.split_list(model),
        values=options.split_numbers("--values", values, float),
        learner=learner,
        n_members=members,
        n_train=options.split_numbers("--train", train, int),
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    _show(result, f"Diversity against accuracy on {data}", _print_tradeoff, out, json)


@options.reads_files
def adaptation(
    data: options.Data,
    reading: options.Reading,
    model: options.Models = "adaptive-divboost,keep,replace,diverse-bagging",
    overlaps: Annotated[str | None, _several(_OVERLAPS, "none to all, by thirds")] = None,
    severities: Annotated[str | None, _several(_SEVERITIES, "all")] = None,
    delay: Annotated[int, typer.Option(metavar="N", help="Rows by which the alarm is late.")] = 0,
    learner: options.Learner = "mlp",
    members: options.Members = None,
    before: Annotated[int | None, _count("Rows before the change.", "half; plane: 100")] = None,
    after: Annotated[int, typer.Option(metavar="N", help="Rows after the change.")] = 50,
    test: Annotated[int | None, _count("Test rows.", "the others, up to 200")] = None,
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
        scheduler,
        shard,
        models=options.split_list(model),
        overlaps=options.split_numbers("--overlaps", overlaps, int),
        severities=options.split_numbers("--severities", severities, int),
        delay=delay,
        learner=learner,
        n_members=members,
        n_before=before,
        n_after=after,
        n_test=test,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    _show(result, f"Test accuracy after a change of concept on {data}", _print_steps, out, json)


@options.reads_files
def detection(
    data: options.Data,
    reading: options.Reading,
    model: options.Models = "adaptive-divboost,keep,replace,dwm",
    overlaps: Annotated[str | None, _several(_OVERLAPS, "0")] = None,
    severities: Annotated[str | None, _several(_SEVERITIES, "6")] = None,
    detector: Annotated[str, typer.Option(metavar="NAME", help=options.DETECTORS)] = "ddm",
    learner: options.Learner = "mlp",
    members: options.Members = None,
    before: Annotated[int | None, _count("Rows before the change.", "up to 100")] = None,
    after: Annotated[int | None, _count("Rows after the change.", "up to 100")] = None,
    test: Annotated[int, typer.Option(metavar="N", help="Test rows of each concept.")] = 50,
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
        scheduler,
        shard,
        models=options.split_list(model),
        overlaps=options.split_numbers("--overlaps", overlaps, int),
        severities=options.split_numbers("--severities", severities, int),
        detector=detector,
        learner=learner,
        n_members=members,
        n_before=before,
        n_after=after,
        n_test=test,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    _show(result, f"Test accuracy with a drift detector on {data}", _print_detection, out, json)


COMMANDS = (margins, tradeoff, adaptation, detection)


def _run(
    study: str,
    data: str,
    reading: options.Reading,
    scheduler: str | None,
    shard: str | None,
    **settings: Any,
) -> "StudyResult":
    dataset = load_for_study(data, reading)
    is_drawn = data == "plane" and "severities" in settings

    from fastens import studies

    with running(scheduler, shard) as executor:
        problem = [data] if is_drawn else [dataset.X, dataset.y]
        result: StudyResult = getattr(studies, study)(*problem, executor=executor, **settings)
    if not is_drawn:
        announce_dataset(dataset)
    return result


def _show(
    result: "StudyResult", title: str, body: Callable[["StudyResult"], None], out: Any, json: bool
) -> None:
    def explained() -> None:
        body(result)
        say("In brackets: half the width of the 95% interval. --json and --out give every row.")

    settings = f"{counted(result.n_replicates, 'replicate')} of {result.parameters['learner']}"
    show(result, (title, f"{settings}; seed {result.seed}"), explained, out, json)


def _estimates(table: "DataFrame", key: str, digits: int = 3) -> list[str]:
    return [
        f"{mean:.{digits}f}" + ("" if math.isnan(high) else f" ({high - mean:.{digits}f})")
        for mean, high in zip(table[f"mean_{key}"], table[f"high_{key}"], strict=True)
    ]


def _keys(table: "DataFrame", *names: str) -> dict[str, list[str]]:
    return {name: [str(cell) for cell in table[name]] for name in names}


def _print_margins(result: "StudyResult") -> None:
    table = result.table.drop_duplicates("target")
    columns = {
        key.replace("_", " "): _estimates(table, key) for key in ("median_margin", "accuracy")
    }
    print_table(_keys(table, "target") | columns)


def _print_tradeoff(result: "StudyResult") -> None:
    table = result.table
    columns = {key.replace("_", " "): _estimates(table, key) for key in ("abs_margin", "accuracy")}
    print_table(_keys(table, "model", "value", "n_train") | columns, n_keys=3)
    say("The value is the target margin, or Bagging's rate. A low abs margin is diverse.")


def _print_steps(result: "StudyResult", change: int = 0, key: str = "accuracy") -> None:
    """Print three steps: that of the change, the tenth after it, and the last."""
    level = "severity" if "severity" in result.table else "overlap"
    last = result.table["step"].max()
    table = result.table[result.table["step"].isin([change or 1, change + 10, last])]
    table = table.sort_values(level, kind="stable")
    steps = {f"step {step}": _estimates(part, key) for step, part in table.groupby("step")}
    print_table(_keys(table[table["step"] == last], level, "model") | steps, n_keys=2)


def _print_detection(result: "StudyResult") -> None:
    change = result.parameters["n_before"]
    _print_steps(result, change)
    say(f"Alarms so far; the concept changes after step {change:,}", style="bold")
    say()
    _print_steps(result, change, "alarms")
