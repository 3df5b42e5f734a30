"""A file of predictions as `Votes`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import pandas as pd

from fastens._core.wording import counted, printable
from fastens.datasets._load import Columns, Markers
from fastens.datasets._reading.formats import Table, read_table
from fastens.datasets._reading.source import File, Reading, file_name
from fastens.measures._packing import SHIFTED
from fastens.measures._reading.class_columns import described, find_class_columns
from fastens.measures._reading.collapsing import asked_for, one_column_each
from fastens.measures._reading.columns import check_members, find_column, guess_label, guess_members
from fastens.measures._reading.notes import (
    doubtful_members,
    listed,
    odd_codings,
    odd_labels,
    overview,
    reasons,
)
from fastens.measures._reading.panels import panel_notes, pointing_to_agreement, refuse_a_judge
from fastens.measures._reading.rows import labelled_rows
from fastens.measures._reading.truth import TrueLabels
from fastens.measures._votes import Votes


def read_votes(
    path: File,
    *,
    label: str | int | None = None,
    members: Iterable[str | int] | None = None,
    pos_label: object = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    na_values: Markers = None,
    categorical: Columns = None,
    drop: Columns = None,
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
        which 0.5 or more is a vote for their class. A model with a column for each class, as in
        ``rf_0, rf_1, rf_2``, is one member, ``rf``, and votes for its likeliest. By default they
        are all that can be members, without IDs, notes on the rows and combinations of others.
    pos_label : label, optional
        The class that all probabilities are of. By default it is the one in each column's name, as
        in ``rf_prob_fraud``, or else the last in sorted order.
    header, delimiter, encoding, na_values, categorical, drop : optional
        How to read the file, as for `fastens.datasets.load`.

    Returns
    -------
    votes : Votes
        Of the rows that have a label and every member's prediction. The labels are text.
    notes : list of str
        Sentences on all that was chosen, assumed or left out, and on what looks doubtful.

    Notes
    -----
    Unless `members` is given, these columns are left out, each with a note: those that are mostly
    empty, or of which under 90% are among the classes; a model's columns for three classes or more,
    if they are logits or do not sum to 1; and those named like a second truth, a note on the row or
    a combination, such as ``true_coarse``, ``fold`` or ``ensemble``. From 30 rows on, so is a
    column that only restates or averages others.

    A class can stand anywhere in a name, in any case, and ``not_fraud`` means the other class. The
    numbers of a series such as ``prob_0, prob_1, prob_2`` are no classes, unless there are just two
    columns and they sum to 1. A number or a short word that does not follow a word such as ``prob``
    counts as the class only if the column is higher on that class's rows.

    Examples
    --------
    >>> from io import StringIO
    >>> from fastens.measures import read_votes
    >>> file = StringIO("id,svm,tree,label\n7,0.9,yes,yes\n8,0.2,yes,no\n9,0.6,no,no\n")
    >>> votes, notes = read_votes(file)
    >>> votes.member_names, votes.predictions[:, 0].tolist()
    (['svm', 'tree'], ['yes', 'no', 'yes'])
    >>> notes[2]
    'Left out id: a different value in each row, like an ID.'
    """
    table = read_table(path, Reading(header, delimiter, encoding, na_values, categorical, drop))
    column = None if label is None else find_column(table, label)
    with pointing_to_agreement(table.frame, is_told=members is not None or pos_label is not None):
        votes, notes = _read(table, file_name(path), column, members, pos_label)
    return votes, list(map(printable, notes))


def _read(
    table: Table,
    source: str,
    label: str | None,
    members: Iterable[str | int] | None,
    pos_label: object,
) -> tuple[Votes, list[str]]:
    column, guess = guess_label(table.frame) if label is None else (label, [])
    if guess:
        refuse_a_judge(column, table.names)
    frame = labelled_rows(table.frame, column)
    truth = TrueLabels(frame[column], frame.drop(columns=column), pos_label)
    models = find_class_columns(frame.drop(columns=column), truth.classes, truth.labels)
    if members is None:
        frame, models, left_out = one_column_each(frame, models, truth)
        names, others = guess_members(frame.drop(columns=[column, *left_out]), truth)
        left_out |= others
    else:
        frame, names, left_out = *asked_for(table, frame, models, truth, members), {}
        check_members(frame, names, truth)
    if len(names) < 2:
        raise ValueError(
            f"two or more members are needed, but {source} gives {len(names)} with "
            f"{column!r} as the true label. {' '.join(reasons(left_out)[:3])} "
            "See --label and --members (label= and members= in Python)."
        )

    whole = frame[[column, *names]].dropna()
    if whole.empty:
        raise ValueError(f"no row of {source} has a label and every member's prediction")
    y = truth.as_text(whole[column])
    predictions = pd.DataFrame({name: truth.votes(whole[name]) for name in names})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", SHIFTED)  # the notes say it, with the members' names
        votes = Votes(predictions, y)
    soft = [name for name in names if name in truth.class_of]
    models = [model for model in models if model.name in names]
    notes = [*overview(y, names), *guess, *table.notes, *reasons(left_out)]
    if n_dropped := len(table.frame) - len(whole):
        gaps = [column] * table.frame[column].hasnans + [n for n in names if frame[n].hasnans]
        notes.append(f"Left out {counted(n_dropped, 'row')} with gaps in {listed(gaps)}.")
    if not soft and not models:
        notes += panel_notes(table.frame, truth, names, is_guessed=bool(guess))
    notes += described(models) + _readings(soft, truth)
    notes += odd_codings(predictions.drop(columns=soft), y)
    return votes, notes + odd_labels(predictions, y) + doubtful_members(votes, soft)


def _readings(soft: list[str], truth: TrueLabels) -> list[str]:
    """Say of which class each column of probabilities was taken to be, and why."""
    groups: dict[tuple[str, str | None], list[str]] = {}
    for name in soft:
        groups.setdefault((truth.class_of[name], truth.named.get(name)), []).append(name)
    notes = []
    for (label, named), names in groups.items():
        says = "its name says" if len(names) == 1 else "their names say"
        why = {None: "", label: f", as {says}"}.get(named, f", though {says} {named}")
        notes.append(
            f"Read {listed(names)} as the probability of class {label}{why}: 0.5 or more is a vote "
            f"for it, and less for {truth.other(label)} (see --positive, or pos_label= in Python)."
        )
    return notes
