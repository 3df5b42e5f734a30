"""``fastens stream``: test, then train, on each row of a data set."""

import math
import warnings
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from fastens._core.compiling import announcing_compilation
from fastens._core.report import check_new_folder
from fastens._core.wording import counted
from fastens.cli import _options as options
from fastens.cli._estimators import split_models, with_estimators
from fastens.cli._output import note, print_json, say


@options.reads_files
def stream(
    context: typer.Context,
    data: options.Data,
    reading: options.Reading,
    model: Annotated[
        str, with_estimators(options.MODELS, "Windowed(window=50)")
    ] = "online-divboost",
    learner: options.AnyLearner = None,
    members: options.Members = None,
    voting: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            show_default="the model's own",
            help="hard counts the members' classes; soft adds their probabilities.",
        ),
    ] = None,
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
    metrics: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Also score log_loss, brier, roc_auc, f1, precision, recall, balanced_accuracy; "
            "or all.",
        ),
    ] = None,
    positive: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL",
            show_default="the later of two; the average of more",
            help="The class that roc_auc, f1, precision and recall are for.",
        ),
    ] = None,
    seed: options.Seed = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the run in a new .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the model at the end, for --resume. It replaces only the file resumed.",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Go on with a saved model and its options, --na, --categorical and --drop "
            "included. The data needs the same columns, in any order. Only its rows are scored.",
        ),
    ] = None,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Run online models on a data set: predict each row, then learn it.

    For accuracy and sound probabilities without tuning, try --model stacking.
    """
    from fastens._core.checks import check_choice

    if voting is not None:
        check_choice("--voting", voting, ["hard", "soft"])
    if plot is not None:
        _check_new_figure(plot)
    if out is not None:
        check_new_folder(out)

    from fastens._core.schema import Schema
    from fastens.cli._checkpoint import Checkpoint, ModelOptions, check_destination, read_checkpoint
    from fastens.cli._feed import Feed
    from fastens.cli._stream_scores import as_json, print_scores, remarks
    from fastens.online import prequential
    from fastens.online._probabilities import HardVotesWarning
    from fastens.studies._models import listed

    sources, wanted = split_models(model), _metric_names(metrics)
    first, *others = listed("models", sources.values())
    if others and (save or resume):
        raise ValueError("--save and --resume take one model")
    if save is not None:
        check_destination(save, resume)
    recipe = ModelOptions(
        first, learner, members, detector, alarm_every, previous_label, seed, voting
    )
    if resume is None:
        recipes = {name: replace(recipe, model=source) for name, source in sources.items()}
        models, columns = {name: each.make() for name, each in recipes.items()}, None
        for name, built in models.items():
            if (detector or alarm_every) and not recipes[name].takes_detector():
                note(f"--detector and --alarm-every have no effect on {name}.")
            for option in recipes[name].idle_options():
                note(f"{option} has no effect on {name}.")
            if window and hasattr(type(built), "window_"):
                note(
                    f"--window sets the points of the plot, and not the window of {name}. For "
                    f"that, give --model '{type(built).__name__}(...)' with its arguments."
                )
    else:
        given = {name: value for name, value in vars(recipe).items() if _is_given(context, name)}
        resumed, recipe, columns, saved = read_checkpoint(resume)
        reading = saved | reading
        recipe.check_agrees(given)
        recipes, models = {recipe.model: recipe}, {recipe.model: resumed}
    counts_classes = previous_label and resume is None
    cautions = _hard_vote_warnings(models, wanted)
    with ExitStack() as stack, announcing_compilation(), warnings.catch_warnings():
        warnings.simplefilter("ignore", HardVotesWarning)  # the cautions name flags instead
        schema = Schema() if resume is None else resumed._schema
        feed = Feed(data, reading, stack, counts_classes or len(models) > 1, columns, schema)
        pos_label = None if positive is None else feed.label("--positive", positive)
        for line in cautions:
            note(line)
        if counts_classes:
            size = max(2, len({c for _, y in feed.rows("classes") for c in y.tolist()}))
            models = {name: _with_previous_label(m, size) for name, m in models.items()}
        window = window or min(1000, math.ceil(feed.n_first_rows / 20))
        runs = {}
        for name, built in models.items():
            runs[name] = prequential(
                built,
                feed.rows(name),
                window=window,
                delay=delay,
                keep_predictions=False,
                metrics=wanted,
                pos_label=pos_label,
            )
    trained = next(iter(models.values()))
    if save is not None:
        Checkpoint(trained, recipe, feed.columns, reading).write(save)
    feed.announce()
    n_samples, n_features = sum(feed.chunks.classes.values()), len(feed.chunks.feature_names)
    title = f"Test-then-train on {feed.chunks.name}"
    features = counted(n_features, "feature") + " and the previous label" * recipe.previous_label
    learners = ", ".join(dict.fromkeys(each.learner_name() for each in recipes.values()))
    setting = f"{counted(n_samples, 'row')}, {features}; learner {learners}; seed {recipe.seed}"
    verdicts = remarks(runs, feed.chunks.classes)
    if plot is not None:
        from fastens.cli._stream_report import save_figure

        save_figure(runs, plot)
    if out is not None:
        from fastens.cli._stream_report import write

        notes = [*feed.describe(), f"{setting}; labels {counted(delay, 'row')} late."]
        notes += [f"{name}: {m!r}" for name, m in models.items()]
        write(out, title, notes, runs, verdicts + cautions)

    if json:
        scores = {name: as_json(run) for name, run in runs.items()}
        shown = {"models": scores} if len(scores) > 1 else next(iter(scores.values()))
        print_json({"n_samples": n_samples, **shown})
        return
    say(title, style="bold")
    say(setting)
    say()
    print_scores(runs)
    for line in verdicts:
        say(line)
    if not _is_given(context, "model") and resume is None:
        say("For a model that is usually more accurate, try --model stacking.")
    if plot is not None:
        say(f"The figure is in {plot}")
    if out is not None:
        say(f"The report is {out / 'report.html'}")
    if save is not None:
        learned = counted(trained.n_samples_seen_, "row")
        say(f"The model is in {save}; it has learned {learned}")


def _with_previous_label(model: Any, max_classes: int) -> Any:
    from fastens.online import OnlineStacking, WithPreviousLabel

    if not isinstance(model, OnlineStacking):
        return WithPreviousLabel(model, max_classes=max_classes)
    members = model._members().items()
    return model.set_params(
        estimators=[(n, _with_previous_label(m, max_classes)) for n, m in members]
    )


def _is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def _metric_names(text: str | None) -> tuple[str, ...]:
    from fastens.online._metrics import METRICS, check_metrics

    if text is None:
        return ()
    names = options.split_list(text.lower().replace("-", "_"))
    if not names:
        raise ValueError(f"--metrics is empty: give all, or any of {', '.join(METRICS)}")
    return METRICS if names == ("all",) else check_metrics(names)


def _hard_vote_warnings(models: dict[str, Any], metrics: tuple[str, ...]) -> list[str]:
    from fastens.online._probabilities import votes_hard

    hard = [name for name, model in models.items() if "log_loss" in metrics and votes_hard(model)]
    if not hard:
        return []
    return [
        f"Warning: the log-loss of {', '.join(hard)} means little, because shares of a hard vote "
        "are often exactly 0 or 1. Use --voting soft, or --model stacking."
    ]


def _check_new_figure(path: Path) -> None:
    if path.suffix.lower() not in {".png", ".svg", ".pdf"}:
        raise ValueError(f"--plot takes a .png, .svg or .pdf file, got {path}")
    if path.exists():
        raise FileExistsError(f"{path} exists: give --plot a new file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"no such folder: {path.parent}")
