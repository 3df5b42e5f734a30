"""Chapter 4 and section 5.4.2 of the thesis: what online ensembles and detectors do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastens import datasets, plots, studies
from fastens.papers._lab import UCI, Case, Section
from fastens.plots._style import line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CHANGE, _PAPER_ALARM = 500, 513  # of Figure 4.2
_RATE = 0.005  # of Figure 4.5


def ddm(section: Section) -> None:
    """Figure 4.2."""
    from fastens.drift import DDM
    from fastens.learners import CategoricalNB
    from fastens.online import prequential

    def trace(seed: int) -> pd.DataFrame:
        X, y = datasets.make_stagger(2 * _CHANGE, balanced=True, period=_CHANGE, random_state=seed)
        wrong = np.ma.filled(prequential(CategoricalNB(), X, y).predictions != y, True)
        return DDM().trace(wrong).set_axis(pd.RangeIndex(1, len(y) + 1, name="row"))

    traces = [trace(section.lab.seed + i) for i in range(section.lab.size(100))]
    firsts = pd.Series([t.index[t["drift"] & (t.index > _CHANGE)].min() for t in traces]).dropna()
    low, median, high = firsts.quantile([0.025, 0.5, 0.975])
    section.text(
        f"DDM watches naive Bayes on STAGGER, whose concept changes after row {_CHANGE}. The "
        f"thesis shows one stream. We ran {len(traces)}, and draw the first."
    )
    found = f"found in {len(firsts)}; median row {median:.0f}, 95% from {low:.0f} to {high:.0f}"
    section.claim(
        f"The change is detected at row {_PAPER_ALARM}: within the central 95% of our streams.",
        {"STAGGER": Case(low <= _PAPER_ALARM <= high, found)},
    )
    section.panels({"STAGGER": traces[0]}, _draw_trace, "DDM starts again after an alarm.")
    section.table(section.name, traces[0].reset_index())


def _draw_trace(trace: pd.DataFrame, ax: Axes) -> None:
    curves = {
        "error rate p": trace["mean"],
        "p + s": trace["mean"] + trace["deviation"],
        "warning level": trace["warning_level"],
        "drift level": trace["drift_level"],
    }
    for i, (label, curve) in enumerate(curves.items()):
        ax.plot(curve, label=label, **line(i, len(curve)))
    for row in trace.index[trace["drift"]]:
        ax.axvline(row, color="0.3", linestyle=":", label="alarm")
    ax.set(xlabel="Row", ylabel="Error rate", yscale="log")
    ax.legend()


def fading(section: Section) -> None:
    """Figure 4.4."""
    how = section.lab.how(50)
    section.text(
        "Online Bagging's diversity, by Poisson rate and rows learned. The thesis's text names no "
        f"data or learner; we take 15 MLPs on the Gaussian toy set, {how['n_replicates']} times."
    )
    X, y = datasets.make_gauss(2000, random_state=section.lab.seed)
    rates, sizes = (0.005, 0.01, 0.05, 0.1, 0.5, 1), (10, 30, 100, 200, 400, 700, 1000)
    table = studies.tradeoff(
        X, y, models="online-bagging", values=rates, n_train=sizes, **how
    ).table
    grid = table.pivot_table("mean_abs_margin", "n_train", "value")

    def rises(curve: pd.Series[float]) -> Case:
        return Case(curve.iloc[-1] > curve.iloc[0], f"{curve.iloc[0]:.2f} to {curve.iloc[-1]:.2f}")

    section.claim(
        "The absolute margin is higher after many rows than after few: diversity fades.",
        {f"rate {rate:g}": rises(grid[rate]) for rate in rates},
    )
    section.claim(
        "It is higher at the highest rate than at the lowest.",
        {f"{size} rows": rises(row) for size, row in grid.iterrows()},
    )
    section.figure(section.name, lambda ax: plots.tradeoff(table, ax), "A value is a Poisson rate.")
    section.table(section.name, table)


def untrained(section: Section) -> None:
    """Figure 4.5."""
    n_runs = section.lab.size(50)
    section.text(
        f"Online Bagging of 25 naive Bayes members at rate {_RATE}, on {n_runs} random halves of "
        "car. The thesis relabeled that data and we do not, which alters only the test error."
    )
    for data in section.load("car").values():
        runs = [_follow_members(data, section.lab.seed + i) for i in range(n_runs)]
        table = pd.concat(runs).groupby("row").mean()
        table["exp(-rate × rows)"] = np.exp(-_RATE * table.index.to_numpy())  # noqa: RUF001
        apart = (table["untrained members"] - table.iloc[:, -1]).abs().max()
        share = table["rows learned by a member"].iloc[-1]
        section.claim(
            "The share of untrained members follows equation 4.25, to within 0.05.",
            {"car": Case(apart <= 0.05, f"at most {apart:.3f} apart")},
        )
        section.claim(
            "A member learns about 1 row in 200, to within a tenth.",
            {"car": Case(abs(share / _RATE - 1) <= 0.1, f"{200 * share:.2f} in 200")},
        )
        section.panels({"car": table}, _draw_shares, "Means over the runs.")
        section.table(section.name, table.reset_index())


def _follow_members(data: datasets.Dataset, seed: int) -> pd.DataFrame:
    from fastens.learners import CategoricalNB
    from fastens.online import OnlineBagging

    train, test = np.array_split(np.random.default_rng(seed).permutation(len(data.y)), 2)
    model: Any = OnlineBagging(CategoricalNB(), 25, rate=_RATE, random_state=seed)
    points = []
    for rows in np.array_split(train, 24):
        model.partial_fit(data.X[rows], data.y[rows])
        learned = model._machine.bank.members.priors.sum(axis=1)  # each member's class counts
        points.append(
            {
                "row": model.n_samples_seen_,
                "test error": np.mean(model.predict(data.X[test]) != data.y[test]),
                "rows learned by a member": learned.mean() / model.n_samples_seen_,
                "untrained members": np.mean(learned == 0),
            }
        )
    return pd.DataFrame(points)


def _draw_shares(table: pd.DataFrame, ax: Axes) -> None:
    for i, name in enumerate(table.columns[:-1]):
        ax.plot(table[name], label=name, **line(i, len(table)))
    ax.plot(table.iloc[:, -1], "k:", label=table.columns[-1])
    ax.set(xlabel="Rows seen", ylabel="Share")
    ax.legend()


def margins(section: Section) -> None:
    """Figure 5.2."""
    how = section.lab.how(100)
    section.text(
        f"The test margins of Online DivBoost with 15 MLPs, on {how['n_replicates']} random halves."
    )
    tables = {
        name: studies.margins(data.X, data.y, **how).table
        for name, data in section.load(*UCI).items()
    }
    follows, below = {}, {}
    for name, table in tables.items():
        medians = table.groupby("target")["mean_median_margin"].first()
        follows[name] = Case(
            medians.is_monotonic_increasing, ", ".join(map("{:.2f}".format, medians))
        )
        excess = (medians - medians.index.to_numpy()).max()
        below[name] = Case(excess <= 0, f"median less target at most {excess:+.3f}")
    section.claim("The target controls the margins: their median rises with it.", follows)
    section.claim("Most margins lie below the target.", below)
    section.panels(tables, plots.margins, "A steep curve means that the margins cluster.")
    section.tables(tables)


def tradeoff(section: Section) -> None:
    """Figure 5.3."""
    how = section.lab.how(50)
    section.text(
        f"Accuracy against diversity, with 15 MLPs, on {how['n_replicates']} random halves. The "
        "gain is the mean distance between the curves, in points, over the range that they share."
    )
    tables = {
        name: studies.tradeoff(data.X, data.y, **how).table
        for name, data in section.load(*UCI).items()
    }
    better, wider = {}, {}
    for name, table in tables.items():
        ordered = table.sort_values("mean_abs_margin")
        (x, y), (rival_x, rival_y) = (
            ordered[ordered["model"] == model][["mean_abs_margin", "mean_accuracy"]].to_numpy().T
            for model in ("online-divboost", "online-bagging")
        )
        shared = np.linspace(max(x[0], rival_x[0]), min(x[-1], rival_x[-1]))
        gain = 100 * np.mean(np.interp(shared, x, y) - np.interp(shared, rival_x, rival_y))
        better[name] = Case(gain > 0, f"{gain:+.1f}")
        wider[name] = Case(x[0] < rival_x[0], f"absolute margin {x[0]:.2f} to {rival_x[0]:.2f}")
    section.claim("At equal diversity, DivBoost is more accurate than Online Bagging.", better)
    section.claim("DivBoost can make more diverse ensembles than Online Bagging.", wider)
    section.panels(tables, plots.tradeoff, "Numbers are target margins, or Poisson rates.")
    section.tables(tables)
