"""Nearest neighbors in memories that adjust to drift."""

from typing import Any

from fastens._core.checks import check_float, check_int
from fastens._engine.incremental import IncrementalLearner, check_scaling
from fastens.learners._memory import check_window_fits
from fastens_kernels.arrays import Array
from fastens_kernels.learners.sam.memories import make_memories
from fastens_kernels.online.layout import Layout

_MOST_ROWS = 1_000_000


class SAMKNeighbors(IncrementalLearner):
    """The vote of the nearest rows in a self-adjusting memory (SAM-kNN), with MOA's defaults.

    A short-term memory holds the latest rows, and halves itself whenever that would have predicted
    them better. The rows that it drops go to a long-term memory, which loses those that newer rows
    contradict, and is compressed by k-means when room runs out. Either memory or their union
    predicts, whichever was right most often on the rows now in the short-term one.

    Distances are Euclidean, with a missing number at 0, and two different categories as far apart
    as their 0/1 indicators. Of equally near rows the newer wins. A neighbor's vote is its row's
    weight over its distance; weights have no other effect. `fit` takes the rows as a stream too,
    so shuffle them if their order means nothing.

    Parameters
    ----------
    n_neighbors : int
        The number of nearest rows that vote.
    max_rows : int
        The rows that the two memories hold together.
    min_short_term : int
        The short-term memory is never halved to fewer rows. It must exceed `n_neighbors`.
    long_term_share : float
        When the memories are full, the long-term one takes the oldest rows until it has more than
        this share of `max_rows`, and is then compressed to half. From 0 to under 1.
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances first. As in MOA it does
        not by default, but features in unlike units need it. ``"ranks"`` averages that z-score with
        the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed of k-means. In an ensemble, the ensemble's seed is used.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.

    Notes
    -----
    Preferring the newer of equally near rows, and comparing categories only for equality, are
    departures from MOA.

    References
    ----------
    Losing, Hammer and Wersing, "KNN classifier with self adjusting memory for heterogeneous
    concept drift", ICDM 2016.

    Examples
    --------
    The classes swap after 300 rows, and the rows before that are soon outvoted or deleted.

    >>> from fastens.learners import SAMKNeighbors
    >>> X = [[i % 10] for i in range(400)]
    >>> y = ["yes" if (i % 10 < 5) == (i < 300) else "no" for i in range(400)]
    >>> model = SAMKNeighbors(random_state=0)
    >>> model.partial_fit(X[:300], y[:300]).predict_one([2])
    'yes'
    >>> model.partial_fit(X[300:], y[300:]).predict_one([2])
    'no'
    """

    _name = "sam-k-neighbors"

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        max_rows: int = 5000,
        min_short_term: int = 50,
        long_term_share: float = 0.4,
        standardize: bool | str = False,
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.min_short_term = min_short_term
        self.long_term_share = long_term_share
        self.standardize = standardize
        self.random_state = random_state

    def _scaling(self) -> int:
        return check_scaling(self.standardize)

    def _build(self, layout: Layout) -> Any:
        capacity = check_int("max_rows", self.max_rows, 1, _MOST_ROWS)
        k = check_int("n_neighbors", self.n_neighbors, 1, capacity)
        shortest = check_int("min_short_term", self.min_short_term, 2, _MOST_ROWS)
        if shortest <= k:
            raise ValueError(
                f"min_short_term must exceed n_neighbors, which is {k}; got {shortest}"
            )
        share = check_float("long_term_share", self.long_term_share, 0, 1)
        if share == 1:
            raise ValueError("long_term_share must be under 1, to leave a short-term memory")
        check_window_fits(layout, "max_rows", capacity, 9, 150)  # a copy to compress, and gaps
        return make_memories(
            layout, k, capacity, min(int(share * capacity), capacity - 1), shortest
        )

    def _hide_features(self, state: dict[str, Array], hidden: Array) -> None:
        state["ignored"][...] = hidden
