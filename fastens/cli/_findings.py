"""What ``diversity`` and ``prune`` find, said once for the terminal, the report and JSON."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from fastens import plots
from fastens._core.report import Report
from fastens._core.wording import counted
from fastens.cli._output import note, print_json, print_table, say
from fastens.decompositions import good_bad_diversity
from fastens.measures import MEASURES, Votes
from fastens.pruning import PruningResult, kappa_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PRINTED = 30  # rows of a table
_N_PAIRS = 3  # at each end
_MAY_BE_UNDEFINED = ("q", "phi", "pairwise_kappa")


class Figure(NamedTuple):
    """The arguments of `Report.figure`."""

    name: str
    draw: Callable[[Axes], object]
    caption: str
    size: tuple[float, float] = (7, 4.5)


class Topic(NamedTuple):
    """One topic. The terminal gets `brief` in place of the table, if there is one."""

    name: str
    sentences: list[str]
    table: pd.DataFrame
    figures: tuple[Figure, ...] = ()
    brief: pd.DataFrame | None = None


class CommandFindings(NamedTuple):
    """A command's results: as JSON, and as topics to read."""

    summary: dict[str, Any]
    parts: list[Topic]

    def show(self, title: str, notes: list[str], out: Path | None, json: bool) -> None:
        """Print the findings as text or JSON, and write their report if `out` is given."""
        page = None if out is None else self.report(title, notes).write(out)
        if json:
            for sentence in notes:
                note(sentence)
            print_json({**self.summary, "notes": notes})
            return
        say(title, style="bold")
        for sentence in notes:
            say(sentence)
        self.print()
        if page is not None:
            say(f"The report is {page}")

    def print(self) -> None:
        """Print each topic's sentences, and the start of its table."""
        for part in self.parts:
            table = part.table if part.brief is None else part.brief
            say()
            say(part.name.capitalize(), style="bold")
            for sentence in part.sentences:
                say(sentence)
            shown = table.head(_MOST_PRINTED)
            print_table({name: list(map(_cell, shown[name])) for name in shown.columns})
            if len(table) > _MOST_PRINTED:
                say(f"And {len(table) - _MOST_PRINTED:,} more; --out writes them all.")

    def report(self, title: str, notes: list[str]) -> Report:
        """Lay out the same topics on a page, with their figures."""
        report = Report(title)
        report.text(*notes)
        for part in self.parts:
            report.heading(part.name.capitalize())
            report.text(*part.sentences)
            for figure in part.figures:
                report.figure(*figure)
            report.table(part.name, part.table)
        return report


def diversity(votes: Votes, n_resamples: int, seed: int, n_jobs: int) -> CommandFindings:
    """Measure the members, their margins and their pairs."""
    values, split = votes.diversity(), good_bad_diversity(votes)
    intervals = votes.intervals(n_resamples=n_resamples, random_state=seed, n_jobs=n_jobs)
    measures = pd.DataFrame(
        [
            (name, "high" if MEASURES[name].high_is_diverse else "low", value, *intervals[name])
            for name, value in values.items()
        ],
        columns=["measure", "diverse if", "value", "low", "high"],
    )
    members = pd.DataFrame({"member": votes.member_names, "accuracy": votes.member_accuracies})
    margins, pairs = votes.margins(), _pair_table(votes)
    quantiles = np.quantile(margins, [0, 0.25, 0.5, 0.75, 1]).tolist()
    spread = dict(zip(["min", "q1", "median", "q3", "max"], quantiles, strict=True))
    spread |= {"mean": float(margins.mean()), "mean_abs": float(np.abs(margins).mean())}
    undefined = {name: int(pairs[name].isna().sum()) for name in _MAY_BE_UNDEFINED}
    counts = ", ".join(f"{count:,} for {name}" for name, count in undefined.items())

    summary = {
        "n_samples": votes.n_samples,
        "n_members": votes.n_members,
        "measures": values,
        "intervals": intervals,
        "undefined_pairs": undefined,
        "accuracies": dict(zip(votes.member_names, votes.member_accuracies.tolist(), strict=True)),
        "margins": spread,
        **split._asdict(),
        "most_alike": pairs.head(_N_PAIRS).to_dict("records"),
        "least_alike": pairs[::-1].head(_N_PAIRS).to_dict("records"),
    }
    on_measures = [
        f"Low and high bound a 95% interval, from {n_resamples:,} bootstrap samples of the rows.",
        f"Of {counted(len(pairs), 'pair')}, these are undefined (0/0) and left out of the mean: "
        f"{counts}.",
    ]
    on_members = [
        f"The majority vote's accuracy is {1 - split.error:.4f}; a tie counts as wrong.",
        f"Its error, {split.error:.4f}, is the members' mean error, {split.member_error:.4f}, less "
        f"good diversity, {split.good:.4f}, plus bad diversity, {split.bad:.4f}.",
    ]
    on_margins = ["A row's margin is the share of votes for the truth, less its strongest rival's."]
    curve = Figure(
        "margins", partial(plots.margin_distribution, margins), "The height at 0 is the error."
    )
    parts = [
        Topic("measures", on_measures, measures),
        Topic(
            "members", on_members, members.sort_values("accuracy", ascending=False, kind="stable")
        ),
        Topic("margins", on_margins, pd.DataFrame([spread]), (curve,)),
        _pairs(votes, pairs),
    ]
    return CommandFindings(summary, parts)


def _pair_table(votes: Votes) -> pd.DataFrame:
    """Return every pair, the most alike first. Disagreement orders them, as it is never 0/0."""
    names, (j, k) = np.array(votes.member_names, object), np.triu_indices(votes.n_members, 1)
    measures = ("disagreement", "double_fault", *_MAY_BE_UNDEFINED)
    columns = {name: votes.pairwise(name)[j, k] for name in measures}
    table = pd.DataFrame({"first": names[j], "second": names[k], **columns})
    return table.sort_values("disagreement", kind="stable")


def _pairs(votes: Votes, pairs: pd.DataFrame) -> Topic:
    ends = pairs.drop(pairs.index[_N_PAIRS:-_N_PAIRS])
    most, least = (f"{first} and {second}" for first, second in pairs.iloc[[0, -1], :2].to_numpy())
    heat = partial(plots.pairwise, votes.pairwise("q"), names=votes.member_names, label="Q")
    points = kappa_error(votes)
    figures = (
        Figure("pairs", heat, "Q is 1 for members that err on the same rows.", (7, 5.5)),
        Figure(
            "kappa-error",
            partial(plots.kappa_error, points.kappa, points.error),
            "A point is a pair. The diverse and accurate ones lie at the lower left.",
        ),
    )
    sentences = [f"By disagreement, the most alike are {most}; the least alike are {least}."]
    brief = ends[["first", "second", "disagreement", "double_fault", "q"]]
    return Topic("pairs", sentences, pairs, figures, brief)


def pruning(votes: Votes, result: PruningResult, method: str, seed: int) -> CommandFindings:
    """Describe the members that were kept, and how they did on the held-out rows."""
    table, size, n_test = result.table, len(result.members), len(result.holdout_rows)
    names = [votes.member_names[member] for member in result.members]
    rivals = result.summary.reset_index(drop=True)
    rivals.insert(
        0, "vote of", [f"the {size:,} kept", f"all {len(table):,}", "the best single member"]
    )
    errors, train = rivals["holdout_error"], votes.subset(result.selection_rows)

    summary = {
        "n_samples": votes.n_samples,
        "n_members": votes.n_members,
        "n_holdout": n_test,
        "method": method,
        "chosen": names,
        **dict(zip(["error", "error_of_all", "error_of_best"], errors.tolist(), strict=True)),
        "table": table.to_dict("records"),
    }
    on_choice = [
        f"The method {method} chose on {counted(train.n_samples, 'random row')} (seed {seed}), "
        f"and held out the other {n_test:,}. On the former, the best single member is "
        f"{votes.member_names[result.best_member]}.",
        f"Keep {size:,} of {len(table):,}: {', '.join(names)}.",
    ]
    on_sizes = [
        "Members join in the order of choice. A tie counts as wrong, which handicaps even sizes."
    ]
    seen, unseen = table[["selection_error", "holdout_error"]].to_numpy().T
    curves, points = {"selection rows": seen, "held-out rows": unseen}, kappa_error(train)
    both = np.isin(points.pairs, result.members).all(axis=1)
    diagram = Figure(
        "kappa-error",
        partial(plots.kappa_error, points.kappa, points.error, chosen=both),
        "A point is a pair of members, on the selection rows.",
    )
    curve = Figure(
        "sizes",
        partial(plots.error_by_size, curves, chosen=size),
        "The selection rows flatter the choice; the held-out rows do not.",
    )
    spaced = np.geomspace(1, len(table), _MOST_PRINTED - 1).round().astype(int)
    brief = table if len(table) <= _MOST_PRINTED else table[table["size"].isin([*spaced, size])]
    parts = [
        Topic("choice", on_choice, rivals, (diagram,)),
        Topic("sizes", on_sizes, table, (curve,), brief),
    ]
    return CommandFindings(summary, parts)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "n/a" if math.isnan(value) else f"{value:.4f}"
    return str(value)
