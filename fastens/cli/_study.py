"""``fastens study ...``: the thesis's experiments."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from fastens._core.wording import counted
from fastens.cli import _options as options
from fastens.cli._info import announce_dataset, load_for_study
from fastens.cli._output import print_table, say
from fastens.cli._running import running, show

if TYPE_CHECKING:
    from pandas import DataFrame


_TOY_SETS = ("gauss", "checkerboard")

app = typer.Typer()


@app.callback(invoke_without_command=True)
def _study(context: typer.Context) -> None:
    """Run an experiment on many ensembles."""
    options.help_if_bare(context)


@app.command()
@options.reads_files
def generalization(
    data: options.Data,
    reading: options.Reading,
    ensemble: Annotated[
        str, typer.Option(metavar="KIND", help="linear, bagged-stumps, bagged-trees or adaboost.")
    ] = "linear",
    replicates: options.Replicates = 100_000,
    members: Annotated[
        int | None,
        typer.Option(metavar="N", show_default="25; 15 for adaboost", help="Ensemble size."),
    ] = None,
    train: Annotated[int, typer.Option(metavar="N", help="Training rows per ensemble.")] = 20,
    test: Annotated[
        int | None,
        typer.Option(metavar="N", show_default="all the others", help="Test rows per ensemble."),
    ] = None,
    measures: Annotated[
        str, typer.Option(metavar="A,B", help="abs_margin, or any of the diversity measures.")
    ] = "abs_margin,q",
    standardize: Annotated[
        bool | None,
        typer.Option(
            "--standardize/--no-standardize",
            show_default=False,
            help="Z-score the features. On, except for gauss and checkerboard.",
        ),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Correlate diversity with test error, among ensembles of equal training error."""
    dataset = load_for_study(data, reading)

    from fastens import studies

    with running(scheduler, shard) as executor:
        result = studies.generalization(
            dataset.X,
            dataset.y,
            ensemble=ensemble,
            n_replicates=replicates,
            n_members=members,
            n_train=train,
            n_test=test,
            measures=options.split_list(measures),
            standardize=data not in _TOY_SETS if standardize is None else standardize,
            random_state=seed,
            n_jobs=jobs,
            out=out,
            executor=executor,
        )
    announce_dataset(dataset)
    n_samples, n_features = dataset.X.shape
    heading = (
        f"Correlation of diversity with test error on {data}",
        f"{counted(n_samples, 'row')}, {counted(n_features, 'feature')}; "
        f"{counted(replicates, f'{ensemble} ensemble')}, "
        f"{counted(train, 'training row')} each; seed {seed}",
    )
    show(result, heading, lambda: _print_correlations(result.table), out, json)


def _print_correlations(table: "DataFrame") -> None:
    from fastens.measures import MEASURES
    from fastens.plots._studies import SIGNIFICANCE

    names = [name.removeprefix("corr_") for name in table.columns if name.startswith("corr_")]
    columns = {
        "training error": [f"{error:.4f}" for error in table["train_error"]],
        "ensembles": [f"{count:,}" for count in table["count"]],
    }
    for name in names:
        columns[name] = [
            "n/a " if math.isnan(r) else f"{r:+.4f}{'*' if p < SIGNIFICANCE else ' '}"
            for r, p in zip(table[f"corr_{name}"], table[f"p_{name}"], strict=True)
        ]
    print_table(columns, n_keys=2)

    say(f"* p < {SIGNIFICANCE}. n/a: too few ensembles, or no variation among them.")
    rising = [name for name in names if name in MEASURES and MEASURES[name].high_is_diverse]
    falling = [name for name in names if name not in rising]
    for sign, group in [("Negative", falling), ("Positive", rising)]:
        if group:
            say(f"{sign} for {', '.join(group)} means: more diverse, worse test error.")


@app.command()
@options.reads_files
def polynomial(
    data: options.Data,
    reading: options.Reading,
    learners: Annotated[
        str, typer.Option(metavar="A,B", help="The members to boost.")
    ] = "naive-bayes,tree,perceptron,stump",
    degrees: Annotated[
        str, typer.Option(metavar="K,K", help="Even degrees, from 2 to 1024.")
    ] = "2,4,8,16,32,64,128",
    replicates: options.Replicates = 500,
    members: Annotated[int, typer.Option(metavar="N", help="Ensemble size.")] = 15,
    train: Annotated[
        int, typer.Option(metavar="N", help="Training rows; half, for data of under 200 rows.")
    ] = 100,
    test: Annotated[int, typer.Option(metavar="N", help="Test rows; likewise.")] = 100,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    shard: options.Shard = None,
    json: options.Json = False,
) -> None:
    """Compare AdaBoost with boosting on polynomial approximations of its loss."""
    try:
        orders = [int(degree) for degree in options.split_list(degrees)]
    except ValueError:
        raise ValueError(f"--degrees takes whole numbers, such as 2,4,8; got {degrees!r}") from None

    dataset = load_for_study(data, reading)

    from fastens import studies

    with running(scheduler, shard) as executor:
        result = studies.polynomial(
            dataset.X,
            dataset.y,
            learners=options.split_list(learners),
            degrees=orders,
            n_replicates=replicates,
            n_members=members,
            n_train=train,
            n_test=test,
            random_state=seed,
            n_jobs=jobs,
            out=out,
            executor=executor,
        )
    announce_dataset(dataset)
    n_samples, n_features = dataset.X.shape
    heading = (
        f"Polynomial losses against AdaBoost on {data}",
        f"{counted(n_samples, 'row')}, {counted(n_features, 'feature')}; "
        f"{counted(replicates, 'split')}, {counted(members, 'member')}; seed {seed}",
    )
    show(result, heading, lambda: _print_gaps(result.table), out, json)


def _print_gaps(table: "DataFrame") -> None:
    ends = zip(table["low_gap"], table["high_gap"], strict=True)
    columns = {
        "learner": list(table["learner"]),
        "degree": [str(degree) for degree in table["degree"]],
        "test error": [f"{error:.4f}" for error in table["test_error"]],
        "gap": [f"{gap:+.4f}" for gap in table["mean_gap"]],
        "95% interval": ["n/a" if math.isnan(a) else f"{a:+.4f} to {b:+.4f}" for a, b in ends],
    }
    print_table(columns, n_keys=2)
    say("The gap is the test error less AdaBoost's. Positive means: the polynomial is worse.")
    say(f"Steps that did not converge: {table['unconverged'].sum():,}")
