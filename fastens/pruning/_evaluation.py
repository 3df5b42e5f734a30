"""The test of a pruning on rows that it did not see."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastens._core.checks import check_float, resolve_seed
from fastens._core.wording import counted
from fastens.measures import Votes
from fastens.measures._arguments import check_votes
from fastens.pruning._choosing import choose, error_by_size, prune
from fastens_kernels.arrays import Array, Ints

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PruningResult:
    """What `evaluate` found. There is no need to construct one.

    Attributes
    ----------
    members : ndarray of int
        The positions of the members to keep, in the order of choice.
    best_member : int
        The position of the member that is most accurate on the selection rows.
    summary : pandas.DataFrame
        The ``holdout_error`` and its ``standard_error``, in the rows ``kept`` for the vote of
        `members`, ``all`` for that of all members, and ``best`` for `best_member` alone.
    table : pandas.DataFrame
        For each ``size``, the ``member`` that joins, and the vote's ``selection_error`` and
        ``holdout_error``.
    selection_rows : ndarray of int
        The rows that the members were chosen on.
    holdout_rows : ndarray of int
        The rows that they were tested on.
    """

    members: Ints
    best_member: int
    summary: DataFrame
    table: DataFrame
    selection_rows: Ints
    holdout_rows: Ints

    def __repr__(self) -> str:
        summary = self.summary.to_string(float_format="{:.4f}".format)
        of_all = counted(len(self.table), "member")
        return f"Pruning to {len(self.members):,} of {of_all}\n{summary}"


def evaluate(
    votes: Votes,
    n_members: int | None = None,
    method: str = "kappa",
    *,
    holdout: float = 0.5,
    random_state: Any = None,
) -> PruningResult:
    """Choose members on a random part of the rows, and test the choice on the rest.

    Parameters
    ----------
    votes : Votes
        On rows that the members were not trained on. A row goes to one side with all its weight,
        and a row of weight 0 to neither. Whole weights count as repeated rows in the standard
        errors, as in `Votes.intervals`.
    n_members : int, optional
        How many to keep; by default the method chooses, as in `prune`.
    method : str, default="kappa"
        One of the methods of `prune`.
    holdout : float, default=0.5
        The share of the rows to test on.
    random_state : int, Generator or None
        The seed of the split, and of the method.

    Returns
    -------
    PruningResult
        The chosen members, and their held-out error beside that of all members and of the best one.

    Examples
    --------
    >>> import numpy as np
    >>> from fastens import Votes
    >>> from fastens.pruning import evaluate
    >>> y = np.arange(40) % 2
    >>> votes = Votes(np.column_stack([1 - y, y, np.zeros_like(y)]), y)
    >>> result = evaluate(votes, method="reduced_error", random_state=0)
    >>> result.members.tolist(), float(result.summary.loc["kept", "holdout_error"])
    ([1], 0.0)
    """
    import pandas as pd

    check_votes(votes)
    holdout = check_float("holdout", holdout, 0, 1, exclusive=True)
    seed = resolve_seed(random_state)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(votes.sample_weight))
    n_test = round(holdout * len(rows))
    if not 0 < n_test < len(rows):
        raise ValueError(f"too few rows to hold out {holdout:g} of them: only {len(rows):,}")
    test, train = votes.subset(rows[:n_test]), votes.subset(rows[n_test:])

    kept = prune(train, n_members, method, seed)
    order = choose(train, votes.n_members, method, seed)  # starts with those that are kept
    best, unseen = int(train.member_accuracies.argmax()), error_by_size(test, order)
    errors = np.array([unseen[len(kept) - 1], unseen[-1], 1 - test.member_accuracies[best]])
    summary = {
        "holdout_error": errors,
        "standard_error": _standard_errors(test, errors, kept, best),
    }
    table = {
        "size": range(1, len(order) + 1),
        "member": np.array(votes.member_names, object)[order],
        "selection_error": error_by_size(train, order),
        "holdout_error": unseen,
    }
    return PruningResult(
        members=kept,
        best_member=best,
        summary=pd.DataFrame(summary, index=["kept", "all", "best"]),
        table=pd.DataFrame(table),
        selection_rows=rows[n_test:],
        holdout_rows=rows[:n_test],
    )


def _standard_errors(test: Votes, errors: Array, kept: Ints, best: int) -> Array:
    weights = test._row_weights
    if weights is None or weights.are_whole:
        return np.asarray(np.sqrt(errors * (1 - errors) / test._total))
    # The variance of a weighted mean depends on whether the heavy rows are the wrong ones.
    margins = test.subset(members=kept).margins(), test.margins()
    wrong = np.column_stack([*(each <= 0 for each in margins), ~test.correct[:, best]])
    shares = weights.counts / weights.total
    return np.asarray(np.linalg.norm(shares[:, None] * (wrong - errors), axis=0))
