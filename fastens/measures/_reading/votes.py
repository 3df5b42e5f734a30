"""A file of predictions as `Votes`."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from fastens.datasets._reading import find_column, read_table
from fastens.datasets._reading.formats import File, file_name
from fastens.measures._reading.columns import check_members, guess_label, guess_members
from fastens.measures._reading.notes import doubtful_members, listed, odd_labels
from fastens.measures._reading.truth import Truth
from fastens.measures._votes import Votes


def read_votes(
    path: File,
    *,
    label: str | int | None = None,
    members: Iterable[str | int] | None = None,
    positive: object = None,
) -> tuple[Votes, list[str]]:
    r"""Read a table of predictions, as ``fastens diversity`` and ``fastens prune`` do.

    Parameters
    ----------
    path : str, path or open file
        A file in any format that `fastens.datasets.load` reads, with a column of true labels and
        a column for each member. ``"-"`` is standard input.
    label : str or int, optional
        The column of true labels, by name or by position counted from 1. By default it is found
        by its name, such as ``label`` or ``y_true``, or as the only one that is unlike a member.
    members : iterable of str or int, optional
        The members' columns, likewise. Each holds labels or, with two classes, probabilities, of
        which 0.5 or more is a vote for the positive class. By default they are all that can be
        members, without IDs, notes on the rows and combinations of other columns.
    positive : label, optional
        The class that the probabilities are of; by default the last in sorted order.

    Returns
    -------
    votes : Votes
        Of the rows that have a label and every member's prediction. The labels are text.
    notes : list of str
        Sentences on all that was chosen, assumed or left out, and on what looks doubtful.

    Examples
    --------
    >>> from io import StringIO
    >>> file = StringIO("id,svm,tree,label\n7,0.9,yes,yes\n8,0.2,yes,no\n9,0.6,no,no\n")
    >>> votes, notes = read_votes(file)
    >>> votes.member_names, votes.predictions[:, 0].tolist()
    (['svm', 'tree'], ['yes', 'no', 'yes'])
    >>> notes[2]
    'Left out id: a different value in each row, like an ID.'
    """
    table = read_table(path)
    frame = table.frame
    column, guess = guess_label(frame) if label is None else (find_column(frame, label), [])
    truth = Truth(frame[column], positive)
    if members is None:
        names, left_out = guess_members(frame.drop(columns=column), truth)
    else:
        asked = [members] if isinstance(members, str) else members
        names, left_out = check_members(frame, asked, truth), {}
    reasons = [
        f"Left out {listed([name for name in left_out if left_out[name] == reason])}: {reason}."
        for reason in dict.fromkeys(left_out.values())
    ]
    if len(names) < 2:
        raise ValueError(
            f"two or more members are needed, but {file_name(path)} gives {len(names)} with "
            f"{column!r} as the true label. {' '.join(reasons[:3])} "
            "See --label and --members (label= and members= in Python)."
        )

    whole = frame[[column, *names]].dropna()
    if whole.empty:
        raise ValueError(f"no row of {file_name(path)} has a label and every member's prediction")
    y = truth.as_text(whole[column])
    predictions = pd.DataFrame({name: truth.votes(whole[name]) for name in names})
    votes = Votes(predictions, y)
    counts = [f"{name} ({count:,})" for name, count in y.value_counts().sort_index().items()]
    notes = [
        f"{len(whole):,} rows; the true label is {column!r}, with the classes {listed(counts)}.",
        f"{len(names):,} members: {listed(names)}.",
        *guess,
        *table.notes,
        *reasons,
    ]
    if len(whole) < len(frame):
        gaps = [name for name in whole.columns if frame[name].hasnans]
        notes.append(f"Left out {len(frame) - len(whole):,} rows with gaps in {listed(gaps)}.")
    if soft := [name for name in names if truth.is_probability(whole[name])]:
        notes.append(
            f"Read {listed(soft)} as the probability of class {truth.positive}: 0.5 or more is a "
            f"vote for it, and less for {truth.negative} (see --positive, or positive= in Python)."
        )
    return votes, notes + odd_labels(predictions, y) + doubtful_members(votes, soft)
