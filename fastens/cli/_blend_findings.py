"""What ``blend`` finds, said once for the terminal, the report and JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastens._core.wording import counted
from fastens.cli._findings import CommandFindings, Figure, Topic

if TYPE_CHECKING:
    from fastens.blending import BlendResult
    from fastens.measures import Predictions

TABLES = ("scores", "members", "gain", "sizes")


def describe(table: Predictions, result: BlendResult, n_folds: int, seed: int) -> CommandFindings:
    """Describe how the blend scores, who is in it, and where its gain comes from."""
    split = result.decomposition
    summary: dict[str, Any] = {
        "n_samples": len(table.y),
        "n_members": len(table.members),
        "classes": table.classes,
        "metric": result.metric,
        "weights": result.weights.to_dict(),
        "score": result.score,
        "cv_score": result.cv_score,
        "best_member": result.best_member,
        "verdict": result.verdict,
        "summary": result.summary.to_dict("index"),
        "table": result.table.reset_index().to_dict("records"),
        "path": result.path.to_dict("records"),
        "decomposition": None if split is None else split.to_dict(),
    }
    parts = [_scores(result, n_folds, seed), _members(result), *_gain(result), _sizes(result)]
    # Members differ in the fourth digit of the score, whatever its units.
    decimals = int(np.clip(4 - np.floor(np.log10(result.score or 1)), 2, 12))
    return CommandFindings(
        summary, [part._replace(brief=_brief(part.table, decimals)) for part in parts]
    )


def _brief(table: pd.DataFrame, decimals: int) -> pd.DataFrame:
    def written(name: str) -> pd.Series[str]:
        style = f"{{:z.{3 if name == 'weight' else decimals}f}}"
        return table[name].map(style.format).where(table[name].notna(), "")

    return table.assign(**{name: written(name) for name in table.select_dtypes(float).columns})


def _scores(result: BlendResult, n_folds: int, seed: int) -> Topic:
    rivals = result.summary.reset_index(drop=True)
    rivals.insert(0, result.metric, ["the blend", "the best member", "the mean of all"])
    sentences = [result.verdict, "The score is on the rows that chose the blend, which flatter it."]
    if n_folds:
        sentences[1] += (
            f" For cv_score, each choice was made again in {n_folds:,} folds (seed {seed}). The "
            "gain is the blend's on the held-out rows; low and high bound its 95% interval."
        )
    return Topic("scores", sentences, rivals)


def _members(result: BlendResult) -> Topic:
    table = result.table.reset_index().sort_values("weight", ascending=False, kind="stable")
    sentences = [
        f"The blend takes {np.count_nonzero(table['weight']):,} of {counted(len(table), 'member')}."
        f" The best alone is {result.best_member}.",
        "If a member is dropped, the others share its weight. Its twin predicts most alike.",
    ]
    return Topic("members", sentences, table)


def _gain(result: BlendResult) -> list[Topic]:
    if (split := result.decomposition) is None or np.count_nonzero(result.weights) == 1:
        return []
    sentence = (
        f"In {str(split.name).replace('squared_', 'squared ')}, taking in worse members costs "
        f"{-split['accuracy']:.4g}, and their diversity wins {split['diversity']:.4g}: a gain of "
        f"{split['gain']:.4g} over the best member."
    )
    return [Topic("gain", [sentence], split.to_frame().T)]


def _sizes(result: BlendResult) -> Topic:
    sentences = ["The best blend among the first members to join; --keep N stops at a size."]
    curve = Figure("sizes", result.plot, "The score against the number of members.")
    return Topic("sizes", sentences, result.path, (curve,))
