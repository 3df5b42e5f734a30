"""The experiments that sections 3.5.4, 6.3 and 6.4 and appendix C of the thesis leave open.

They have no published result to agree with, so each gives an answer and makes no claim.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastens import studies
from fastens._core.wording import counted
from fastens.papers._lab import UCI, Section
from fastens.papers._many_classes import classes_and_forests
from fastens.plots._stream_studies import _bands, _panels
from fastens.plots._style import legend
from fastens.studies._answers import Estimate, name_the_best, name_the_change
from fastens.studies._noise import OUTCOMES, name_the_effects

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastens.datasets import Dataset

_BANDS = "Means, with 95% intervals."
_FLIPPED = "Share of training labels flipped"
_MOST_NOISE = 0.3
_N_AFTER = 80  # rows from the start of a change, which leaves heart 55 to test on
_WIDTHS = (0, 20, 40, 60)
_WINDOWS = (25, 50, 100, None)
_DIVERSE, _PLAIN = 0.5, 1.5  # target margins


def label_noise(section: Section) -> None:
    """Section 6.4: the second extension of the work on diversity."""
    how = section.lab.how(100)
    section.text(
        "Large margins need not help when labels are noisy. What becomes of diversity and margins "
        "as the noise rises, and do the robust losses resist it (section 6.4)?",
        f"On {how['n_replicates']} random splits, up to {_MOST_NOISE:.0%} of the training labels "
        "are flipped. Bagging, AdaBoost, and AnyBoost with its default sigmoid and Gaussian losses "
        "each fit 50 trees of depth 3, and are tested on true labels.",
    )
    rates = (0, 0.1, 0.2, _MOST_NOISE)
    results = {
        name: studies.noise(data.X, data.y, rates=rates, **how)
        for name, data in section.load(*UCI).items()
    }
    if not results:
        return
    records = _joined({name: result.records for name, result in results.items()})
    errors = _pooled(records[records["rate"] == _MOST_NOISE], "test_error")
    robust = (
        name_the_change(f"with the {loss} loss the test error", errors[loss] - errors["adaboost"])
        for loss in ("sigmoid", "gaussian")
    )
    by_rate = [records[records["rate"] == rate] for rate in rates]
    outcomes = np.array([np.dstack([_pooled(part, key) for part in by_rate]) for key in OUTCOMES])
    section.text(
        f"{_over(results)}, with {_MOST_NOISE:.0%} of the labels flipped, {_best(1 - errors)}. "
        f"Against AdaBoost, {', and '.join(robust)}.",
        *name_the_effects(outcomes, list(errors.columns), rates),
        lead="Answer.",
    )
    tables = {name: result.table for name, result in results.items()}
    rows = {"test_error": "Test error", "margin": "Training margin", "disagreement": "Disagreement"}
    _draw_grid(section, tables, rows)
    section.tables({name: _narrow(table, "test_error") for name, table in tables.items()})


def gradual_drift(section: Section) -> None:
    """Section 6.3: the thesis's changes are all abrupt."""
    how = section.lab.how(100)
    section.text(
        "The thesis tests only abrupt changes (section 6.3). Does a diverse ensemble still help "
        "when the change is gradual?",
        f"In {how['n_replicates']} runs, ensembles of 15 MLPs meet a change that keeps a third of "
        f"the features and takes up to {_WIDTHS[-1]} rows. They are told when it starts, and are "
        f"compared by their mean accuracy on the new concept over the next {_N_AFTER} rows.",
    )
    scores = {
        name: pd.concat(_adapt(data, width=width, **how).assign(width=width) for width in _WIDTHS)
        for name, data in section.load(*UCI).items()
    }
    if not scores:
        return
    abrupt, gradual = (
        _pooled(_joined(scores).query(f"width == {width}")) for width in (0, _WIDTHS[-1])
    )

    def diverse_start(accuracies: pd.DataFrame, what: str) -> str:
        gains = accuracies[["keep", "replace"]].rsub(accuracies["adaptive-divboost"], axis=0)
        return ", and ".join(name_the_change(f"{what} {r}", gains[r]) for r in gains.columns)

    section.text(
        f"{_over(scores)}, when the change takes {_WIDTHS[-1]} rows, with Adaptive DivBoost "
        f"{diverse_start(gradual, 'the accuracy relative to')}. Of all four, {_best(gradual)}.",
        f"From abrupt to gradual, {diverse_start(gradual - abrupt, 'its lead over')}.",
        lead="Answer.",
    )
    tables = {name: _accuracies(part, "model", "width") for name, part in scores.items()}
    section.panels(tables, partial(_draw, "model", "width", "Rows that the change takes"), _BANDS)
    section.tables(tables)


def windows(section: Section) -> None:
    """Section 6.4: the first extension of the work on drift."""
    from fastens.online import OnlineDivBoost, Windowed

    how = section.lab.how(50)
    section.text(
        "The thesis manages diversity without a window, and proposes to join the two (section "
        "6.4). Does diversity add anything to a window?",
        "Online DivBoost with 15 MLPs keeps all rows, or is refitted to a window that moves by a "
        f"fifth of its length. In {how['n_replicates']} runs it meets an abrupt change that keeps "
        f"a third of the features, with no alarm. The score is the mean accuracy over the next "
        f"{_N_AFTER} rows. A low target margin makes the members diverse.",
    )
    models, settings = {}, []
    for size in _WINDOWS:
        for target in (0.25, _DIVERSE, 1.0, _PLAIN):
            window = "no window" if size is None else f"a window of {size}"
            name, model = f"target {target:g} with {window}", OnlineDivBoost(target_margin=target)
            models[name] = model if size is None else Windowed(model, size, period=size // 5)
            settings.append({"model": name, "window": window, "target_margin": target})
    scores = {
        name: _adapt(data, models=models, **how).merge(pd.DataFrame(settings))
        for name, data in section.load(*UCI).items()
    }
    if not scores:
        return
    joined, effects = _joined(scores), []
    for label, part in joined.groupby("window", sort=False):
        by_target = _pooled(part, by="target_margin")
        gain = by_target[_DIVERSE] - by_target[_PLAIN]
        effects.append(name_the_change(f"with {label} the accuracy", gain))
    plain = _pooled(joined[joined["target_margin"] == _PLAIN], by="window")
    gains = plain.sub(plain.pop("no window"), axis=0)
    own_effects = (name_the_change(f"with {w} the accuracy", gains[w]) for w in gains.columns)
    section.text(
        f"{_over(scores)}, when the target margin is lowered from {_PLAIN} to {_DIVERSE}: "
        f"{'; '.join(effects)}.",
        f"The window itself, at the target {_PLAIN} and against none: {'; '.join(own_effects)}.",
        lead="Answer.",
    )
    tables = {name: _accuracies(part, "window", "target_margin") for name, part in scores.items()}
    draw = partial(_draw, "window", "target_margin", "Target margin (low is diverse)")
    section.panels(tables, draw, _BANDS)
    section.tables(tables)


def losses(section: Section) -> None:
    """Section 6.4: the second extension of the work on drift."""
    from fastens.online import OnlineDivBoost

    how = section.lab.how(100)
    section.text(
        "Online DivBoost's quadratic loss punishes every margin that is far from its target. Would "
        "another loss, such as a negative Gaussian, do better on noisy labels (section 6.4)?",
        f"On {how['n_replicates']} random splits, 15 MLPs learn the training rows once, with up to "
        f"{_MOST_NOISE:.0%} of the labels flipped. Each loss has its defaults, and the two that "
        f"have a target margin also run with the diverse target of {_DIVERSE}. The losses also "
        "differ in how much a member learns from an average row, and that is not held equal.",
    )
    others, diverse = ("gaussian", "sigmoid", "exponential"), f" at {_DIVERSE}"
    models = {loss: OnlineDivBoost(loss=loss) for loss in ("quadratic", *others)} | {
        loss + diverse: OnlineDivBoost(loss=loss, target_margin=_DIVERSE)
        for loss in ("quadratic", "gaussian")
    }
    results = {
        name: studies.noise(data.X, data.y, models=models, rates=(0, 0.15, _MOST_NOISE), **how)
        for name, data in section.load(*UCI).items()
    }
    if not results:
        return
    records = _joined({name: result.records for name, result in results.items()})

    def against_quadratic(rate: float) -> str:
        errors = _pooled(records[records["rate"] == rate], "test_error")
        pairs = [(f"with the {loss} loss", errors[loss] - errors["quadratic"]) for loss in others]
        gap = errors[f"gaussian{diverse}"] - errors[f"quadratic{diverse}"]
        pairs.append((f"with the gaussian loss, when both have the target {_DIVERSE},", gap))
        return "; ".join(name_the_change(f"{what} the test error", gaps) for what, gaps in pairs)

    section.text(
        f"{_over(results)}, against the quadratic loss with {_MOST_NOISE:.0%} of the labels "
        f"flipped: {against_quadratic(_MOST_NOISE)}.",
        f"With no noise: {against_quadratic(0)}.",
        lead="Answer.",
    )
    tables = {name: result.table for name, result in results.items()}
    _draw_grid(section, tables, {"test_error": "Test error", "disagreement": "Disagreement"})
    section.tables({name: _narrow(table, "test_error") for name, table in tables.items()})


def _adapt(data: Dataset, **options: Any) -> pd.DataFrame:
    """Return each replicate's and model's mean accuracy, after a moderate change."""
    overlap = data.X.shape[1] // 3
    records = studies.adaptation(
        data.X, data.y, overlaps=overlap, n_after=_N_AFTER, **options
    ).records
    return records.groupby(["replicate", "model"], sort=False)[["accuracy"]].mean().reset_index()


def _joined(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts.values(), ignore_index=True)


def _pooled(records: pd.DataFrame, key: str = "accuracy", by: str = "model") -> pd.DataFrame:
    """Return replicates by settings. Averaging over data sets leaves replicates independent."""
    return records.pivot_table(key, "replicate", by, sort=False)


def _over(parts: Mapping[str, Any]) -> str:
    return f"Averaged over {counted(len(parts), 'data set')}"


def _best(accuracies: pd.DataFrame) -> str:
    return name_the_best(accuracies.to_numpy(), list(accuracies.columns))


def _accuracies(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    groups = scores.groupby(list(keys), sort=False)["accuracy"]
    rows = [(*key, *Estimate.of(values)) for key, values in groups]
    return pd.DataFrame(rows, columns=[*keys, *(f"{end}_accuracy" for end in Estimate._fields)])


def _narrow(table: pd.DataFrame, key: str) -> pd.DataFrame:
    """Keep the means and only one interval, so that the table fits the page."""
    return table.filter(regex=f"^(model|rate|mean_.*|low_{key}|high_{key})$")


def _draw(by: str, x: str, label: str, table: pd.DataFrame, ax: Axes) -> None:
    lines = _bands(ax, table, by, x, "accuracy")
    legend(ax, list(lines.values()), list(lines))
    ax.set(xlabel=label, ylabel="Mean test accuracy")


def _draw_grid(section: Section, tables: dict[str, pd.DataFrame], rows: dict[str, str]) -> None:
    """Draw tables of the noise study: a column for each data set, and a row for each measure."""

    def draw(ax: Axes) -> None:
        panels = iter(_panels(ax, len(rows), len(tables)))
        for i, (key, label) in enumerate(rows.items()):
            for j, (name, table) in enumerate(tables.items()):
                lines = _bands(panel := next(panels), table, "model", "rate", key)
                panel.set(title=name * (i == 0), ylabel=label * (j == 0))
                panel.set_xlabel(_FLIPPED * (i == len(rows) - 1), fontsize="small")
        place: dict[str, Any] = {"loc": "outside lower center", "ncols": len(lines)}
        ax.figure.legend(list(lines.values()), list(lines), frameon=False, **place)

    section.figure(section.name, draw, _BANDS, (10, 0.8 + 2.1 * len(rows)))


BEYOND: dict[str, tuple[str, Callable[[Section], None]]] = {
    "label-noise": ("Label noise", label_noise),
    "gradual-drift": ("Gradual drift", gradual_drift),
    "windows": ("Diversity with windows", windows),
    "losses": ("Online DivBoost's losses", losses),
    "classes-and-forests": ("Many classes, and forests", classes_and_forests),
}
