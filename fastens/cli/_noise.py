"""``fastens study noise``."""

from typing import TYPE_CHECKING, Annotated

import typer

from fastens._core.wording import counted
from fastens.cli import _options as options
from fastens.cli._estimators import read_models, with_estimators
from fastens.cli._info import load_each
from fastens.cli._output import print_table, say
from fastens.cli._running import each_study, print_answers, run_study, show
from fastens.cli._stream_study_tables import estimate_cells, key_cells
from fastens.cli._study import _announce, _sizes

if TYPE_CHECKING:
    from fastens.studies import StudyResult, SweepResult

_MODELS = "bagging, adaboost, or AnyBoost's sigmoid, gaussian or quadratic loss."


@options.reads_files
def noise(
    data: options.DataSets,
    reading: options.Reading,
    model: Annotated[
        str, with_estimators(_MODELS, "forest=RandomForest(50)")
    ] = "bagging,adaboost,sigmoid,gaussian",
    rates: Annotated[
        str, typer.Option(metavar="A,B", help="Shares of the training labels to flip, up to 0.5.")
    ] = "0,0.1,0.2,0.3",
    members: Annotated[str, options.counts("Trees in an ensemble.")] = "50",
    depth: Annotated[str, options.counts("The depth of a tree.")] = "3",
    train: Annotated[str | None, options.counts("Training rows.", "half, up to 500")] = None,
    test: Annotated[str | None, options.counts("Test rows.", "the others, up to 1,000")] = None,
    replicates: options.Replicates = 100,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Follow diversity, margins and test error as more training labels are flipped."""
    lists = _sizes(members, train, test)
    lists["max_depth"] = options.split_numbers("--depth", depth, int)
    shares, models = options.split_numbers("--rates", rates, float), read_models(model)
    loaded = load_each(data, reading)

    from fastens import studies

    result = run_study(
        studies.noise,
        {name: (dataset.X, dataset.y) for name, dataset in loaded.items()},
        lists,
        scheduler,
        shard,
        models=models,
        rates=shares,
        n_replicates=replicates,
        random_state=seed,
        n_jobs=jobs,
        out=out,
    )
    heading = (
        f"Label noise on {', '.join(data)}",
        f"{_announce(loaded)}; {counted(replicates, 'split')}; seed {seed}",
    )
    show(result, heading, _print_rates, out, json)


def _print_rates(result: "StudyResult | SweepResult") -> None:
    for study in each_study(result):
        keys = ("test_error", "margin", "disagreement")
        columns = {key.replace("_", " "): estimate_cells(study.table, key) for key in keys}
        print_table(key_cells(study.table, "model", "rate") | columns, n_keys=2)
    say("The margin and disagreement are on the training rows, with their noisy labels.")
    say("In brackets: half the width of the 95% interval. --json and --out give more measures.")
    print_answers(result)
