"""Drift on any data set, by changing its labels."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.indicators import as_numbers
from fastens._core.labels import show_labels
from fastens.datasets._bundled import load_bundled
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, check_labels, take


def make_label_swap(
    X: Any = None,
    y: ArrayLike | None = None,
    *,
    mapping: Mapping[Any, Any] | Iterable[Mapping[Any, Any]] | None = None,
    n_samples: int | None = None,
    period: int | None = None,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Give a data set further concepts by changing its labels, as Minku, White and Yao do.

    The stream passes over the rows again and again, each time in a new random order. The first
    concept has the true labels. This is a reconstruction from section 4.4.2 of Stapenhurst's
    thesis, which does not give the paper's own changes.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features), optional
        A table of numbers or categories; by default the data set ``digits``. As in the studies,
        missing values are filled in, and a column of 3 to 100 categories becomes a feature for
        each.
    y : array-like of shape (n_rows,), optional
        Labels of any one type.
    mapping : dict or sequence of dict, optional
        For each further concept, the new label of each true label that changes. By default there is
        one, in which every class takes the label of the next in sorted order.
    n_samples : int, optional
        By default one period of each concept.
    period : int, optional
        The rows of each concept; by default as many as the data set has.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` and ``y``, with ``.drifts`` and ``.chunks()``.

    Notes
    -----
    Where over half of the labels change, as by default, a model that learned the first concept
    badly is at an advantage just after the change. Later concepts repeat the rows of the first,
    unless `period` is so short that all concepts fit in one pass.

    References
    ----------
    Minku, White and Yao, "The impact of diversity on online ensemble learning in the presence of
    concept drift".

    Examples
    --------
    >>> from fastens.datasets import make_label_swap
    >>> sample = make_label_swap(mapping=[{1: 7, 7: 1}, {3: 8}], random_state=0)
    >>> sample.drifts.tolist()
    [1797, 3594]
    """
    if (X is None) != (y is None):
        raise ValueError("give both X and y, or neither for the data set 'digits'")
    if y is None:
        digits = load_bundled("digits")
        X, y = digits.X, digits.y
    features = as_numbers(X)
    classes, codes = np.unique(check_labels(y, len(features)), return_inverse=True)
    if len(classes) < 2:
        raise ValueError("y has only one class, so no label can change")
    relabeled = _relabeled(classes.tolist(), mapping)
    schedule = Schedule.checked(len(codes) if period is None else period, width)
    source = partial(_label_swap, features, codes, classes[relabeled], schedule)
    n_samples = len(relabeled) * schedule.period if n_samples is None else n_samples
    concepts = np.unique(relabeled, axis=0, return_inverse=True)[1].ravel().tolist()
    return take(source, n_samples, random_state, schedule.period, concepts)


def _relabeled(classes: list[Any], mapping: Any) -> NDArray[np.int64]:
    """Return the class that each class becomes in each concept."""
    if mapping is None:
        mapping = dict(zip(classes, classes[1:] + classes[:1], strict=True))
    is_many = isinstance(mapping, Iterable) and not isinstance(mapping, Mapping)
    changes = list(mapping) if is_many else [mapping]
    if not all(isinstance(change, Mapping) for change in changes):
        raise TypeError(f"mapping must be a dict of labels, or a list of them, got {mapping!r:.60}")
    codes = {label: code for code, label in enumerate(classes)}
    for change in changes:
        if unknown := [label for pair in change.items() for label in pair if label not in codes]:
            raise ValueError(f"mapping has {unknown[0]!r}, but y has only {show_labels(classes)}")
    changed = [[codes[change.get(label, label)] for label in classes] for change in changes]
    return np.array([range(len(classes)), *changed])


def _label_swap(
    X: Floats,
    codes: NDArray[np.intp],
    labels: NDArray[Any],
    schedule: Schedule,
    seed: int,
    size: int,
) -> Iterator[Chunk]:
    rng, waiting = np.random.default_rng(seed), np.zeros(0, np.intp)
    for concept, _ in schedule.draws(seed, size, len(labels), 0):
        if len(waiting) < size:
            n_passes = -((len(waiting) - size) // len(X))
            waiting = np.append(waiting, rng.random((n_passes, len(X))).argsort(axis=1))
        rows, waiting = waiting[:size], waiting[size:]
        yield X[rows], labels[concept, codes[rows]]
