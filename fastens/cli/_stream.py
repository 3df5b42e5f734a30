"""``fastens stream``: test, then train, on each row of a data set."""

import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from fastens._core.report import check_new_folder
from fastens._core.wording import counted
from fastens.cli import _options as options
from fastens.cli._output import announcing_compilation, note, print_json, print_table, say

_SCORES = ("accuracy", "kappa", "kappa_temporal", "no_change_accuracy")


@options.reads_files
def stream(
    context: typer.Context,
    data: options.Data,
    reading: options.Reading,
    model: options.Models = "online-divboost",
    learner: options.AnyLearner = None,
    members: options.Members = None,
    detector: Annotated[
        str | None,
        typer.Option(metavar="NAME", show_default="the model's own", help=options.DETECTORS),
    ] = None,
    alarm_every: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Also force an alarm after every N rows."),
    ] = None,
    window: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, show_default="1000 or less", help="Rows for a point of the plot."
        ),
    ] = None,
    delay: Annotated[
        int, typer.Option(metavar="N", min=0, help="Rows by which each label is late.")
    ] = 0,
    previous_label: Annotated[
        bool, typer.Option("--previous-label", help="Give models the latest label as a feature.")
    ] = False,
    seed: options.Seed = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the run in a new .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the model at the end, for --resume.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on with a saved model, and its options.")
    ] = None,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Run online models on a data set: predict each row, then learn it."""
    if plot is not None:
        _check_new_figure(plot)
    if out is not None:
        check_new_folder(out)

    from fastens._core.schema import Schema
    from fastens.cli._checkpoint import Checkpoint, Recipe, check_destination, read_checkpoint
    from fastens.cli._feed import Feed
    from fastens.online import WithPreviousLabel, prequential
    from fastens.studies._models import check_models, learner_for

    names = check_models(options.split_list(model))
    if len(names) > 1 and (save or resume):
        raise ValueError("--save and --resume take one model")
    if save is not None:
        check_destination(save, resume)
    recipe = Recipe(names[0], learner, members, detector, alarm_every, previous_label, seed)
    if resume is None:
        models, columns = {name: replace(recipe, model=name).make() for name in names}, None
        for name, built in models.items():
            if (detector or alarm_every) and "detector" not in built.get_params():
                note(f"--detector and --alarm-every have no effect on {name}.")
    else:
        given = {name: value for name, value in vars(recipe).items() if _is_given(context, name)}
        resumed, recipe, columns, saved = read_checkpoint(resume)
        reading = saved | reading
        recipe.check_agrees(given)
        models, learner = {recipe.model: resumed}, recipe.learner
    counts_classes = previous_label and resume is None
    with ExitStack() as stack, announcing_compilation():
        schema = Schema() if resume is None else resumed._schema
        feed = Feed(data, reading, stack, counts_classes or len(models) > 1, columns, schema)
        if counts_classes:
            size = max(2, len({c for _, y in feed.rows("classes") for c in y.tolist()}))
            models = {name: WithPreviousLabel(m, max_classes=size) for name, m in models.items()}
        window = window or min(1000, math.ceil(feed.n_first_rows / 20))
        runs = {}
        for name, built in models.items():
            runs[name] = prequential(
                built, feed.rows(name), window=window, delay=delay, keep_predictions=False
            )
    if save is not None:
        Checkpoint(models[recipe.model], recipe, feed.columns, reading).write(save)
    feed.announce()
    n_samples, n_features = sum(feed.chunks.classes.values()), len(feed.chunks.feature_names)
    title = f"Test-then-train on {feed.chunks.name}"
    features = counted(n_features, "feature") + " and the previous label" * recipe.previous_label
    learners = ", ".join(dict.fromkeys(learner_for(name, learner) for name in models))
    setting = f"{counted(n_samples, 'row')}, {features}; learner {learners}; seed {recipe.seed}"
    if plot is not None:
        _draw(runs, plot)
    if out is not None:
        from fastens.cli._stream_report import write

        notes = [*feed.describe(), f"{setting}; labels {counted(delay, 'row')} late."]
        write(out, title, notes + [f"{name}: {m!r}" for name, m in models.items()], runs)

    if json:
        scores = {name: _scores(run) for name, run in runs.items()}
        shown = {"models": scores} if len(scores) > 1 else next(iter(scores.values()))
        print_json({"n_samples": n_samples, **shown})
        return
    say(title, style="bold")
    say(setting)
    say()
    _print_scores(runs)
    if plot is not None:
        say(f"The figure is in {plot}")
    if out is not None:
        say(f"The report is {out / 'report.html'}")
    if save is not None:
        learned = counted(models[recipe.model].n_samples_seen_, "row")
        say(f"The model is in {save}; it has learned {learned}")


def _is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def _scores(run: Any) -> dict[str, Any]:
    scores = {name: float(getattr(run, name)) for name in _SCORES}
    return {**scores, "drifts": [int(row) for row in run.drifts]}


def _print_scores(runs: dict[str, Any]) -> None:
    columns = {"model": list(runs)}
    for name in _SCORES[:3]:
        values = [getattr(run, name) for run in runs.values()]
        columns[name.replace("_", " ")] = ["n/a" if math.isnan(v) else f"{v:.4f}" for v in values]
    columns["alarms"] = [f"{len(run.drifts):,}" for run in runs.values()]
    print_table(columns)
    baseline = next(iter(runs.values())).no_change_accuracy
    if not math.isnan(baseline):  # as when no label came before the last row
        say(f"Repeating the latest label scores {baseline:.4f}; kappa temporal is 0 there.")


def _check_new_figure(path: Path) -> None:
    if path.suffix.lower() not in {".png", ".svg", ".pdf"}:
        raise ValueError(f"--plot takes a .png, .svg or .pdf file, got {path}")
    if path.exists():
        raise FileExistsError(f"{path} exists: give --plot a new file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"no such folder: {path.parent}")


def _draw(runs: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    from fastens.cli._stream_report import draw

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    draw(runs, figure.add_subplot())
    figure.savefig(path, dpi=150)
