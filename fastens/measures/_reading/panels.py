"""Tables of judges' verdicts, which have no truth, and are for ``fastens agreement``."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from fastens.measures._reading.names import tokens, words
from fastens.measures._reading.probabilities import has_fractions
from fastens.measures._reading.truth import TrueLabels

_JUDGES = (
    {"judge", "juror", "annotator", "ann", "rater", "reviewer", "coder", "worker"}
    | {"labeler", "labeller", "grader", "assessor", "expert", "reader", "observer"}
)  # fmt: skip
_FEW_GAPS = 0.9  # the share of rows on which every member answers
_MOST_WORDS = 3  # for abstaining
_AGREEMENT = "use fastens agreement (fastens.agreement in Python)"
_NO_TRUTH = f"If no column is the truth, as in a panel of judges, {_AGREEMENT}."
_ABSTENTIONS = f"If members abstain, or only some rows have a truth, {_AGREEMENT}."
_LONG_OR_WIDE = (
    "For judges' verdicts, with no truth, with abstentions, or with a row for each item and judge, "
    f"{_AGREEMENT}."
)


@contextmanager
def pointing_to_agreement(frame: pd.DataFrame, *, is_told: bool) -> Iterator[None]:
    """Add to an error that the table may be a panel's. `is_told`: the user named the members."""
    try:
        yield
    except ValueError as error:
        names_judges = any(words(name) & _JUDGES for name in frame.columns)
        is_soft = sum(has_fractions(column) for _, column in frame.items()) > 1
        if is_told or (is_soft and not names_judges):
            raise
        raise ValueError(f"{str(error).rstrip('.')}. {_LONG_OR_WIDE}") from None


def refuse_a_judge(label: str, names: list[str]) -> None:
    """Refuse to guess that one of a series of judges, such as judge_9, is the truth."""

    def series(name: str) -> list[str]:
        return [part if part.isalpha() and len(part) > 1 else "" for part in tokens(name)]

    if words(label) & _JUDGES and list(map(series, names)).count(series(label)) > 1:
        raise ValueError(
            f"no column is named as the truth, and {label!r} is named like the other judges: "
            "if it is the truth, give --label (label= in Python)"
        )


def panel_notes(
    frame: pd.DataFrame, truth: TrueLabels, members: list[str], *, is_guessed: bool
) -> list[str]:
    """Point to ``fastens agreement`` if a table of labels may have no truth, or has abstentions."""
    if is_guessed:
        return [_NO_TRUTH]
    is_whole = frame[members].notna().all(axis=1)
    for name, column in frame.items():
        if not has_fractions(column) and column.nunique() <= len(truth.classes) + _MOST_WORDS:
            known = truth.as_text(column).isin(truth.classes)
            # Numbers that are only sometimes a class are more often a fold than a judge.
            is_judge = column.dtype.kind not in "iuf" or known.sum() == column.count()
            if known.any() and (is_judge or name in members or words(str(name)) & _JUDGES):
                is_whole &= known
    return [_ABSTENTIONS] if is_whole.mean() < _FEW_GAPS else []
