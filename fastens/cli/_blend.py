"""``fastens blend``: weigh the models in files of predictions, and blend a test file."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fastens._core.compiling import announcing_compilation
from fastens.cli import _options as options
from fastens.cli._members import Positive

if TYPE_CHECKING:
    from fastens.blending import BlendResult
    from fastens.measures import Predictions

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Out-of-fold predictions and the truth: one table, or a file for each model.",
    ),
]
Models = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,C", show_default="all", help="The models, by their names, columns or files."
    ),
]
Metric = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        show_default="log_loss; for a number, rmse",
        help="log_loss, brier, roc_auc, accuracy, rmse or mae.",
    ),
]
Keep = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, show_default="no limit", help="The most members to weigh."),
]
_NEW = "Blending a test set"
Apply = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="TEST",
        show_default=False,
        help="The same models' predictions for other rows. Repeat it for a file for each model.",
        rich_help_panel=_NEW,
    ),
]
To = Annotated[
    Path | None,
    typer.Option(metavar="OUT", help="The CSV file for their blend.", rich_help_panel=_NEW),
]
Hard = Annotated[
    bool,
    typer.Option(
        "--hard", help="Write the likeliest class, not probabilities.", rich_help_panel=_NEW
    ),
]


Id = Annotated[
    str | None, typer.Option("--id", metavar="COLUMN", help="The IDs, on which files are joined.")
]
Groups = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Rows of one group stay in one fold.")
]
Weight = Annotated[str | None, typer.Option(metavar="COLUMN", help="The rows' weights.")]


@options.reads_files
def blend(
    files: Files,
    reading: options.Reading,
    metric: Metric = None,
    keep: Keep = None,
    apply: Apply = None,
    to: To = None,
    hard: Hard = False,
    members: Models = None,
    positive: Positive = None,
    id_column: Id = None,
    groups: Groups = None,
    weight: Weight = None,
    steps: Annotated[
        int, typer.Option(metavar="N", min=1, help="Additions of a member, with replacement.")
    ] = 100,
    cv: Annotated[
        int, typer.Option(metavar="N", min=0, help="Folds for the held-out score; 0 skips it.")
    ] = 5,
    bags: Annotated[
        int, typer.Option(metavar="N", min=1, help="Average N choices among half the members.")
    ] = 1,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Weigh models by their out-of-fold predictions, and say whether blending helps."""
    from fastens._core.report import check_new_folder
    from fastens.blending._metrics import check_metric
    from fastens.cli import _blend_findings, _blended_file
    from fastens.measures import read_predictions

    measure = None if metric is None else check_metric(metric.lower().replace("-", "_"))
    if cv == 1:
        raise ValueError("--cv takes 2 folds or more, or 0 to skip the held-out score")
    if out is not None:
        check_new_folder(out)
    _blended_file.check_paths(files, apply or [], to, out, hard=hard)
    table = read_predictions(
        map(str, files),  # as text, so that "-" is standard input
        members=None if members is None else options.split_list(members),
        pos_label=positive,
        regression=None if measure is None else measure.needs == "numbers",
        ids=id_column,
        groups=groups,
        sample_weight=weight,
        **reading,
    )
    if hard and not table.classes:
        raise ValueError(f"--hard writes classes, but {table.y.name!r} is a number")
    name = measure.name if measure else "log_loss" if table.classes else "rmse"
    settings = {"n_steps": steps, "max_members": keep, "cv": cv or None, "n_bags": bags}
    result = _weigh(table, name, random_state=seed, n_jobs=jobs, **settings)

    findings, notes = _blend_findings.describe(table, result, cv, seed), table.notes
    if apply and to:
        notes = notes + _blended_file.write(table, result, apply, to, hard=hard)
    others = f" and {len(files) - 1:,} more" * (len(files) > 1)
    findings.show(f"Blend of {files[0].name}{others}", notes, out, json)


def _weigh(table: "Predictions", metric: str, **settings: Any) -> "BlendResult":
    """Call `blend`, and put its error on folds in the file's and the command's words."""
    from fastens.blending import blend as choose
    from fastens.blending._validation import FoldError

    rows: dict[str, Any] = {"groups": table.groups, "sample_weight": table.sample_weight}
    try:
        with announcing_compilation(), warnings.catch_warnings():
            # The notes say that in the file's classes, where `blend` sees only their positions.
            warnings.filterwarnings("ignore", "even the best member")
            return choose(table.members, table.y, metric, **rows, **settings)
    except FoldError as error:
        text = error.explain(
            lambda code: f"{table.classes[code]!r} of {table.y.name!r}",
            "lower --cv, or give --cv 0",
        )
        raise ValueError(text) from None
