"""``fastens agreement``: the command for a panel of judges."""

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fastens._core.compiling import announcing_compilation
from fastens._core.wording import counted, listed
from fastens.cli import _options as options

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.cli._findings import CommandFindings, Topic
    from fastens.panels import AgreementResult

_MOST_PAIRED = 300  # judges; a crowd's pairs would swamp the output
_MOST_CONFUSED = 12  # classes
_N_SHOWN = 5  # of the confusions, the least certain items, and the pairs at each end

File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE",
        help="A table with a column for each judge, or a row for each verdict.",
    ),
]


def _column(text: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(
        metavar=metavar, help=text, show_default=False, rich_help_panel="Columns, if not guessed"
    )


@options.reads_files
def agreement(
    file: File,
    reading: options.Reading,
    abstain: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Means no answer, as a blank does. Repeat it for more."),
    ] = None,
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Take 'Yes', 'yes' and 'yes.' for one verdict.")
    ] = False,
    level: Annotated[
        str, typer.Option(metavar="NAME", help="Of alpha: nominal, ordinal or interval.")
    ] = "nominal",
    order: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="All verdicts, from low to high.")
    ] = None,
    repeats: Annotated[
        str,
        typer.Option(metavar="NAME", help="For an item judged twice by one: error, first or last."),
    ] = "error",
    smoothing: Annotated[
        float, typer.Option(metavar="N", help="Pull judges with few verdicts to the mean; try 5.")
    ] = 0.0,
    gold: Annotated[str | None, _column("True labels, blank where unknown. Or --label.")] = None,
    item: Annotated[str | None, _column("The items' names.")] = None,
    members: Annotated[str | None, _column("The judges of a wide table.", "A,B,C")] = None,
    judge: Annotated[str | None, _column("The judges' names in a long table.")] = None,
    verdict: Annotated[str | None, _column("The verdicts in a long table.")] = None,
    long: Annotated[
        bool | None,
        typer.Option(
            "--long/--wide",
            help="Whether each row is one verdict.",
            show_default=False,
            rich_help_panel="Columns, if not guessed",
        ),
    ] = None,
    out: options.ReportFolder = None,
    json: options.Json = False,
) -> None:
    """Measure how far judges or annotators agree, and find their consensus. No truth is needed."""
    from fastens import panels
    from fastens._core.report import check_new_folder
    from fastens.panels._files import read_verdicts
    from fastens.panels._roles import Roles

    if out is not None:
        check_new_folder(out)
    label = reading.pop("label", None)
    if label is not None and gold not in (None, label):
        raise ValueError("--label and --gold both name the column of true labels: give one")
    names = None if members is None else list(options.split_list(members))
    roles = Roles(item, judge, verdict, label if gold is None else gold, names)
    # As text, so that "-" is standard input.
    table, notes = read_verdicts(str(file), roles, long, abstain or [], reading)
    with announcing_compilation():
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the notes have them
            panel = panels.agreement(
                **table,
                level=level,
                order=None if order is None else options.split_list(order),
                ignore_case=ignore_case,
                repeats=repeats,
                smoothing=smoothing,
            )
        findings = _findings(panel)
    size = (
        f"{counted(panel.n_items, 'item')}, {counted(panel.n_members, 'judge')} and "
        f"{counted(panel.n_verdicts, 'verdict')}; the classes are {listed(panel.classes, 12)}."
    )
    findings.show(f"Agreement in {file.name}", [size, *notes, *panel.notes], out, json)


def _findings(panel: "AgreementResult") -> "CommandFindings":
    import pandas as pd

    from fastens.cli._findings import CommandFindings, Topic

    has_gold, is_small = "gold" in panel.items, panel.n_members <= _MOST_PAIRED
    names = ["observed_agreement", "fleiss_kappa", "krippendorff_alpha", "effective_members"]
    figures = {name: getattr(panel, name) for name in names + ["gold_effective_members"] * has_gold}
    judges, items = _with_names(panel.table, "judge"), _with_names(panel.items, "item")
    summary = {
        "n_items": panel.n_items,
        "n_members": panel.n_members,
        "n_verdicts": panel.n_verdicts,
        "classes": panel.classes,
        "level": panel.level,
        **figures,
        "member_accuracies": panel.member_accuracies.to_dict(),
        "members": judges.to_dict("records"),
        "pairwise_kappa": panel.pairwise_kappa.to_dict() if is_small else None,
        "items": items.to_dict("records"),
    }
    on_figures = [
        f"Kappa and alpha ({panel.level}) are 1 for full agreement, and 0 for that of chance.",
        f"The judges are worth about {panel.effective_members:.1f} independent ones, or fewer: "
        "errors that most of them share show only against gold labels.",
    ]
    on_judges = [
        "Accuracy is estimated by Dawid and Skene's model, in which judges err independently."
        + " Gold accuracy is measured on the items with a gold label." * has_gold
    ]
    parts = [
        Topic("agreement", on_figures, pd.DataFrame(figures.items(), columns=["measure", "value"])),
        Topic("judges", on_judges, judges.sort_values("accuracy", ascending=False, kind="stable")),
        *([_pairs(panel)] if is_small else []),
        *([_confusions(panel)] if 1 < len(panel.classes) <= _MOST_CONFUSED else []),
        _consensus(panel, items),
    ]
    if not is_small:
        on_judges.append(f"Pairs are listed for up to {_MOST_PAIRED} judges; Python gives more.")
    return CommandFindings(summary, parts)


def _with_names(table: "DataFrame", key: str) -> "DataFrame":
    return table.rename_axis(key).reset_index()


def _pairs(panel: "AgreementResult") -> "Topic":
    from fastens import plots
    from fastens.cli._findings import Figure, Topic

    pairs, kappa = panel.pairs, panel.pairwise_kappa
    ends = pairs.drop(pairs.index[_N_SHOWN:-_N_SHOWN]).drop(columns="error_correlation")
    heat = partial(plots.pairwise, kappa, names=list(kappa.columns), label="Cohen's kappa")
    figure = Figure("pairs", heat, "A blank pair shares no item, or its kappa is 0/0.", (7, 5.5))
    sentence = "Cohen's kappa on the items that both judged, from the most alike to the least."
    return Topic("pairs", [sentence], pairs, (figure,) * pairs["kappa"].notna().any().item(), ends)


def _confusions(panel: "AgreementResult") -> "Topic":
    from fastens.cli._findings import Topic

    rates = panel.confusion_matrices.rename_axis(["judge", "truth"]).stack(future_stack=True)
    table = rates.rename("rate").reset_index()  # type: ignore[call-overload]
    worst = table[table["truth"] != table["verdict"]].dropna().nlargest(_N_SHOWN, "rate")
    sentence = (
        "The estimated rate of a judge's verdict, given the truth. The terminal shows the worst."
    )
    return Topic(
        "confusions", [sentence], table, brief=worst.astype({"truth": str, "verdict": str})
    )


def _consensus(panel: "AgreementResult", items: "DataFrame") -> "Topic":
    from fastens.cli._findings import Topic

    sizes = panel.consensus.value_counts()
    shares = ", ".join(f"{name} ({size:,})" for name, size in sizes.head(12).items())
    sentences = [
        f"The consensus is {shares}{', ...' * (len(sizes) > 12)}.",
        f"Confidence is under 0.9 for {counted(int((panel.confidence < 0.9).sum()), 'item')}. "
        "The terminal shows the least certain; --out and --json have every item.",
    ]
    doubtful = items.nsmallest(_N_SHOWN, "confidence").dropna(subset="confidence")
    doubtful = doubtful.drop(columns="gold", errors="ignore")
    doubtful["item"], doubtful["consensus"] = (
        [str(value)[:30] for value in doubtful[name]] for name in ("item", "consensus")
    )
    return Topic("consensus", sentences, items, brief=doubtful)
