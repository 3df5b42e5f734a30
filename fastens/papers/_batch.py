"""Chapters 2 and 3 of the thesis: ensembles trained in batch."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fastens import plots, studies
from fastens.measures import Votes
from fastens.papers import _published
from fastens.papers._lab import UCI, Case, Section
from fastens.plots._style import legend, line, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TOY_SETS = ("gauss", "checkerboard")
_TOLERANCE = 0.05  # of a correlation
_FULL_BIN = 0.01  # the share of all ensembles that a training error needs, to be compared
_ENSEMBLES = {
    "linear": "25 random linear classifiers. The thesis does not say how it drew them; of the "
    "readings that we tried, we took the one that gives this table, so agreement here is no "
    "independent check. We give its Q for transfusion at 0.45 the minus sign that it has lost",
    "bagged-stumps": "25 bagged stumps. The exhaustive stumps of the thesis's appendix fit 20 rows "
    "far better than those behind its table, so the two cover different training errors",
    "bagged-trees": "25 bagged trees",
    "adaboost": "15 stumps, boosted by AdaBoost",
}


def combiners(section: Section) -> None:
    """Figure 2.7."""
    from sklearn.svm import LinearSVC

    from fastens.decompositions import information_curve
    from fastens.ensembles import AdaBoost
    from fastens.learners import DecisionStump
    from fastens.pruning import error_by_size

    section.text(
        "AdaBoost trains 100 stumps on all of heart. The training error of its vote stands beside "
        "that of a linear SVM (C = 1) on the members' outputs, and of a lookup table of them."
    )
    for data in section.load("heart").values():
        model = AdaBoost(DecisionStump(), 100, random_state=section.lab.seed).fit(data.X, data.y)
        votes = Votes.from_estimator(model, data.X, data.y)
        signs = np.where(votes.predictions == data.y[0], 1.0, -1.0)
        sizes = np.arange(1, votes.n_members + 1)
        svm = LinearSVC(dual=False)
        errors = {
            "AdaBoost's vote": error_by_size(votes, sizes - 1),
            "linear SVM": [
                1 - svm.fit(signs[:, :n], data.y).score(signs[:, :n], data.y) for n in sizes
            ],
            "lookup table": information_curve(votes)["optimal_error"].to_numpy(),
        }
        table = pd.DataFrame(errors, index=pd.Index(sizes, name="members"))
        last, best = table.iloc[-1], table["lookup table"]
        section.claim(
            "A lookup table reaches zero training error.",
            {"heart": Case(best.min() == 0, f"{best.min():.3f} from {best.idxmin()} members on")},
        )
        section.claim(
            "A linear combiner does not, even with 100 members.",
            {name: Case(last[name] > 0, f"{last[name]:.3f}") for name in table.columns[:2]},
        )
        section.panels({"heart": table}, _draw_combiners, "Training error by ensemble size.")
        section.table(section.name, table.reset_index())


def _draw_combiners(table: pd.DataFrame, ax: Axes) -> None:
    lines = [ax.plot(table[name], **line(i, len(table)))[0] for i, name in enumerate(table)]
    legend(ax, lines, list(table.columns))
    ax.set(xlabel="Members", ylabel="Training error")


def correlations(ensemble: str, section: Section) -> None:
    """Tables 3.1 to 3.4."""
    how, paper = section.lab.how(100_000), _published.correlations(section.name[-3:])
    measures, enough = list(paper["measure"].unique()), _FULL_BIN * how["n_replicates"]
    section.text(
        "The correlation of diversity on 20 training rows with test error, at each training "
        f"error, among {how['n_replicates']:,} ensembles of {_ENSEMBLES[ensemble]}.",
        "A negative figure means: more diverse, worse test error. Verdicts use the training errors "
        f"that the thesis has, and that {_FULL_BIN:.0%} or more of our ensembles reach.",
    )
    tables, near, signs = {}, {}, {}
    for name, data in section.load(*_published.DATA).items():
        ours = studies.generalization(
            data.X, data.y, ensemble, measures=measures, standardize=name not in _TOY_SETS, **how
        ).table
        table = _beside(ours, paper[paper["data"] == name].drop(columns="data"), measures)
        tables[name] = table
        both = table[table["count"] >= enough].dropna(subset=["ours", "paper"])
        if both.empty:
            near[name] = Case(False, "no training error in common")
            continue
        rms = np.sqrt(np.mean((both["ours"] - both["paper"]) ** 2))
        near[name] = Case(rms <= _TOLERANCE, f"{rms:.3f}")
        if len(clear := both[both["paper"].abs() > _TOLERANCE]):
            same = int((clear["ours"] * clear["paper"] > 0).sum())
            signs[name] = Case(same == len(clear), f"{same} of {len(clear)}")
    section.claim(f"The correlations, to a root mean square difference of {_TOLERANCE}.", near)
    section.claim(f"The sign of each correlation that is beyond ±{_TOLERANCE}.", signs)

    def draw(table: pd.DataFrame, ax: Axes) -> None:
        ax.axhline(0, color="0.5", linewidth=0.8)
        for i, (measure, part) in enumerate(table.groupby("measure")):
            x, ours = part["train_error"], part["ours"].where(part["count"] >= enough)
            ax.plot(x, ours, label=f"{measure}, ours", **series(i))
            style = series(i, linestyle=":", fillstyle="none", markersize=7)
            ax.plot(x, part["paper"], label=f"{measure}, thesis", **style)
        ax.set(xlabel="Training error", ylabel="Correlation with test error")
        ax.set_xlim(-0.02, paper["train_error"].max() + 0.02)
        ax.legend()

    section.panels(
        tables, draw, f"Ours is drawn where it rests on {enough:,.0f} ensembles or more."
    )
    section.tables(tables)


def _beside(ours: pd.DataFrame, paper: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    parts = [
        ours[["train_error", "count"]]
        .round(2)
        .assign(measure=measure, p=ours[f"p_{measure}"], ours=ours[f"corr_{measure}"])
        for measure in measures
    ]
    table = pd.concat(parts).merge(paper, how="outer", on=["measure", "train_error"])
    table["count"] = table["count"].fillna(0).astype(int)
    return table[["measure", "train_error", "count", "ours", "paper", "p"]]


def polynomial(section: Section) -> None:
    """Figure 3.2."""
    how = section.lab.how(500)
    section.text(
        "Boosting on Taylor sums of the exponential loss, against AdaBoost: 15 members, on "
        f"{how['n_replicates']:,} splits of 100 training and 100 test rows (halves of iris). "
        "A gap is in points of test error, and counts if its 95% interval leaves out zero."
    )
    tables = {
        name: studies.polynomial(data.X, data.y, **how).table
        for name, data in section.load(*UCI, "transfusion", "iris").items()
    }
    closed, trees, stumps = {}, {}, {}
    for name, table in tables.items():
        last, first = (table[table["degree"] == k].set_index("learner") for k in (128, 2))
        apart = last[(last["low_gap"] > 0) | (last["high_gap"] < 0)]["mean_gap"]
        gaps = ", ".join(f"{learner} {100 * gap:+.2f}" for learner, gap in apart.items())
        closed[name] = Case(apart.empty, gaps or "no gap")
        mean, low, high = (100 * first[f"{part}_gap"] for part in ("mean", "low", "high"))
        trees[name] = Case(low["tree"] > 0, f"{mean['tree']:+.2f}")
        stumps[name] = Case(high["stump"] < 0, f"{mean['stump']:+.2f}")
    breast = closed.pop("breast")
    section.claim("By degree 128, every learner has AdaBoost's test error.", closed)
    section.claim(
        "Except on breast, where a gap remains.",
        {"breast": Case(not breast.holds, breast.evidence)},
    )
    section.claim("With trees, degree 2 is worse than AdaBoost.", trees)
    section.claim("With stumps, degree 2 is better than AdaBoost.", stumps)
    section.panels(tables, plots.gaps, "Means, with 95% intervals.")
    section.tables(tables)
