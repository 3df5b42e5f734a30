"""An ensemble's votes on a set of rows, and what can be measured from them."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_choice, check_float, check_int, resolve_jobs, resolve_seed
from fastens.measures import _inputs, _intervals, _packing
from fastens.measures._packing import Labels
from fastens.measures._table import resolve_measures
from fastens_kernels.arrays import Words, padded
from fastens_kernels.bits import count_pairs, empty_bits, empty_pairs
from fastens_kernels.measures.margins import N_SUMS, multiclass_margins, two_class_margins
from fastens_kernels.measures.pairs import coefficient_table
from fastens_kernels.measures.statistics import (
    PAIRWISE,
    STATISTICS,
    make_request,
    measure,
    multiclass_measures,
)

_PAIR_MEASURES = (*PAIRWISE, "disagreement", "hamann", "double_fault")


class Contingency(NamedTuple):
    """Counts of rows for each pair of members; ``n10[j, k]`` has j right and k wrong."""

    n11: NDArray[np.int64]
    n10: NDArray[np.int64]
    n01: NDArray[np.int64]
    n00: NDArray[np.int64]


class Votes:
    """The votes of an ensemble's members, with their margins and diversity.

    Parameters
    ----------
    predictions : array-like or DataFrame of shape (n_samples, n_members)
        The label that each member predicts for each row; of any type and any number of
        classes. A DataFrame's columns name the members.
    y : array-like of shape (n_samples,)
        The true labels, matched to the rows by position.
    weights : array-like of shape (n_members,), optional
        The members' voting weights, at any scale. With two classes, a negative weight flips
        its member's vote. The measures that count members ignore weights.

    Examples
    --------
    >>> votes = Votes([["a", "a", "b", "a"], ["b", "a", "b", "a"]], ["a", "b"])
    >>> votes.margins()
    array([0.5, 0. ])
    >>> votes.error
    0.5
    >>> votes.diversity("kohavi_wolpert")
    {'kohavi_wolpert': 0.21875}
    """

    def __init__(
        self, predictions: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None
    ) -> None:
        table, names = _inputs.check_table(predictions, "predictions")
        bits, labels = _packing.pack_labels(table, y)
        self._store(bits, len(table), weights, labels, names)

    @classmethod
    def from_oracle(cls, correct: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Make votes from right-or-wrong outputs. The measures then assume two classes.

        Parameters
        ----------
        correct : array-like or DataFrame of bool, shape (n_samples, n_members)
            Whether each member is right on each row; 1 and 0 will do.
        weights : array-like of shape (n_members,), optional
            The members' voting weights.
        """
        table, names = _inputs.check_table(correct, "correct")
        bits = _packing.pack_oracle(table)
        return cls.__new__(cls)._store(bits, len(table), weights, None, names)

    @classmethod
    def from_estimator(cls, ensemble: Any, X: Any, y: ArrayLike) -> Self:
        """Collect the hard votes, weights and names of a fitted ensemble's members.

        Parameters
        ----------
        ensemble : estimator, or list or dict of fitted classifiers
            A scikit-learn forest, bagging, AdaBoost or voting classifier, or any model with
            ``predict_members(X)`` and, optionally, ``estimator_weights_``; or a pipeline or
            fitted search around one of these. Weights that are all zero count as equal.
        X : array-like of shape (n_samples, n_features)
            The rows, as the ensemble's ``predict`` takes them.
        y : array-like of shape (n_samples,)
            The true labels.
        """
        from fastens.measures._members import known_classes, member_predictions

        predictions, weights, names = member_predictions(ensemble, X)
        table, columns = _inputs.check_table(predictions, "predictions")
        bits, labels = _packing.pack_labels(table, y, known_classes(ensemble))
        return cls.__new__(cls)._store(bits, len(table), weights, labels, names or columns)

    @classmethod
    def _from_bits(
        cls,
        bits: Words,
        n_samples: int,
        weights: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> Self:
        """Copy two-class votes from (n_members, words) bits; ``truth`` is 0 or 1 for each row."""
        _inputs.check_not_empty("bits", n_samples, len(bits))
        n_words = -(-n_samples // 64)
        if bits.shape[1] < n_words:
            raise ValueError(f"{bits.shape[1]} words cannot hold {n_samples} rows")
        own = empty_bits(len(bits), n_rows=n_samples)
        own[:, :n_words] = bits[:, :n_words]
        own[:, n_words - 1] &= ~np.uint64(0) >> np.uint64(-n_samples % 64)
        labels = None
        if truth is not None:
            classes = np.array([0, 1] if classes is None else classes)
            labels = Labels(classes, np.array(truth, np.uint8).reshape(n_samples), None)
        return cls.__new__(cls)._store(own, int(n_samples), weights, labels, None)

    def _store(
        self, bits: Words, n_samples: int, weights: Any, labels: Labels | None, names: Any
    ) -> Self:
        shares = np.empty(0)  # to the kernels, no weights are equal weights
        if weights is not None:
            weights = _inputs.check_weights(weights, (len(bits),))
            if labels is not None and labels.codes is not None and weights.min() < 0:
                raise ValueError(
                    "a negative weight flips a vote, which needs two classes; "
                    f"there are {len(labels.classes)}"
                )
            if not _inputs.are_equal(weights):
                shares = _inputs.normalize(weights)
        self._bits, self._n_samples, self._shares = bits, n_samples, shares
        self._labels, self._names = labels, names
        return self

    def __repr__(self) -> str:
        labels = (
            "right or wrong" if self._labels is None else f"{len(self._labels.classes)} classes"
        )
        return f"<Votes: {self.n_samples:,} rows, {self.n_members:,} members, {labels}>"

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return self._n_samples

    @property
    def n_members(self) -> int:
        """The number of members."""
        return len(self._bits)

    @property
    def member_names(self) -> list[str]:
        """The members' names: "0", "1" and so on, unless they came with names."""
        return list(self._names or map(str, range(self.n_members)))

    @property
    def classes(self) -> NDArray[Any] | None:
        """The sorted labels of the truth and the predictions; None after `from_oracle`."""
        return None if self._labels is None else self._labels.classes.copy()

    @property
    def weights(self) -> NDArray[np.float64]:
        """The members' weights, scaled so that their absolute values sum to 1."""
        return (
            self._shares.copy() if self._shares.size else np.ones(self.n_members) / self.n_members
        )

    @property
    def correct(self) -> NDArray[np.bool_]:
        """Whether each member is right on each row, (n_samples, n_members)."""
        return _packing.unpack(self._bits, self.n_samples)

    @property
    def predictions(self) -> NDArray[Any]:
        """The label that each member predicts for each row, (n_samples, n_members)."""
        if self._labels is None:
            raise ValueError("votes made by from_oracle have no labels; use Votes(predictions, y)")
        return self._labels.classes[_packing.unpack_codes(self._bits, self._labels)]

    @property
    def member_accuracies(self) -> NDArray[np.float64]:
        """The share of rows on which each member is right, whatever its weight."""
        right: NDArray[np.int64] = np.bitwise_count(self._bits).sum(axis=1, dtype=np.int64)
        return right / self.n_samples

    @property
    def error(self) -> float:
        """The error rate of the weighted hard vote. A tie counts as wrong."""
        return self._statistics(["error"], None)["error"]

    def margins(self) -> NDArray[np.float64]:
        """Return each row's share of votes for the truth, less that of its strongest rival.

        Returns
        -------
        ndarray of shape (n_samples,)
            Margins in [-1, 1]; the vote is right where the margin is positive.
        """
        if (tallied := self._tally_classes(logs=False)) is not None:
            return tallied[0]
        margins = np.empty(self.n_samples)
        two_class_margins(self._bits, self._shares, margins)
        return margins

    def diversity(
        self, measures: str | Iterable[str] | None = None, undefined: float | None = None
    ) -> dict[str, float]:
        """Measure the ensemble's diversity.

        Parameters
        ----------
        measures : str or iterable of str, optional
            Names from `MEASURES`; all 18 by default.
        undefined : float, optional
            The value of a pair whose ``q``, ``phi`` or ``pairwise_kappa`` is 0/0. By default
            such pairs are left out of the mean.

        Returns
        -------
        dict
            Each measure's value. With one member, those that need a pair are NaN.
        """
        return self._statistics(resolve_measures(measures), _inputs.check_undefined(undefined))

    def intervals(
        self,
        measures: str | Iterable[str] | None = None,
        undefined: float | None = None,
        *,
        confidence: float = 0.95,
        n_resamples: int = 1000,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> dict[str, _intervals.Interval]:
        """Give percentile bootstrap intervals for `diversity`, over rows and for these members.

        Parameters
        ----------
        measures, undefined
            As for `diversity`.
        confidence : float
            Between 0 and 1.
        n_resamples : int
            The number of resamples of the rows.
        random_state : int, Generator or None
            The seed.
        n_jobs : int, optional
            The number of threads: one by default, and all cores for -1.

        Returns
        -------
        dict
            Each measure's ``(low, high)``; NaN if it is undefined on most resamples.
        """
        names, undefined = resolve_measures(measures), _inputs.check_undefined(undefined)
        confidence = check_float("confidence", confidence, 0, 1, exclusive=True)
        n_resamples = check_int("n_resamples", n_resamples, 2)
        _inputs.check_pair_limit(self.n_members, names)
        seed, n_jobs = resolve_seed(random_state), resolve_jobs(n_jobs)
        rows = _intervals.make_rows(self._bits, self.n_samples, self._shares, self._labels)
        values = _intervals.bootstrap(rows, names, undefined, n_resamples, seed, n_jobs)
        return {
            name: _intervals.percentile_interval(column, confidence)
            for name, column in zip(names, values.T, strict=True)
        }

    def contingency(self) -> Contingency:
        """Count, for each pair of members, the rows on which each is right or wrong.

        Returns
        -------
        Contingency
            A named tuple ``n11, n10, n01, n00`` of (n_members, n_members) arrays.
            ``n10[j, k]`` counts the rows on which j is right and k is wrong.
        """
        n11 = np.tril(self._count_pairs()[:, : self.n_members])
        n11 += np.tril(n11, -1).T
        right = n11.diagonal()
        n10, n01 = right[:, None] - n11, right - n11
        return Contingency(n11, n10, n01, (self.n_samples - right[:, None]) - n01)

    def pairwise(self, measure: str = "q") -> NDArray[np.float64]:
        """Return a pairwise measure for each pair of members.

        Parameters
        ----------
        measure : {"q", "phi", "pairwise_kappa", "disagreement", "hamann", "double_fault"}
            The measure.

        Returns
        -------
        ndarray of shape (n_members, n_members)
            A symmetric table, with NaN where the measure is 0/0.
        """
        measure = check_choice("a pairwise measure", measure, _PAIR_MEASURES)
        if measure in PAIRWISE:
            both = self._count_pairs()
            table, scratch = np.empty(both.shape), np.zeros(padded(self.n_members, 4))
            coefficient_table(PAIRWISE[measure], both, self.n_samples, scratch, table)
            return table[:, : self.n_members]
        _, n10, n01, n00 = self.contingency()
        if measure == "double_fault":
            return n00 / self.n_samples
        disagreement = (n10 + n01) / self.n_samples
        return disagreement if measure == "disagreement" else 1 - 2 * disagreement

    def subset(self, rows: Any = None, members: Any = None) -> Self:
        """Return the votes of some members on some rows.

        Parameters
        ----------
        rows : indices, boolean mask or slice, optional
            The rows to keep, in this order; all by default. An index may repeat.
        members : indices, boolean mask, slice or names, optional
            Likewise for the members, who keep their names and relative weights.

        Returns
        -------
        Votes
            A new object with the same classes.
        """
        names = self.member_names
        members = slice(None) if members is None else members
        members = _inputs.select(members, self.n_members, "members", names)
        rows = None if rows is None else _inputs.select(rows, self.n_samples, "rows")
        n_samples = self.n_samples if rows is None else len(rows)
        _inputs.check_not_empty("the subset", n_samples, len(members))

        labels = self._labels
        if labels is not None:
            classes, truth, codes = labels
            if codes is not None:
                codes = (
                    codes.take(members, axis=1) if rows is None else codes[np.ix_(rows, members)]
                )
            labels = Labels(classes, truth if rows is None else truth[rows], codes)
        bits = _packing.take(self._bits, self.n_samples, rows, members)
        weights = self._shares[members] if self._shares.size else None
        chosen = [names[member] for member in members]
        return self.__new__(type(self))._store(bits, n_samples, weights, labels, chosen)

    def _count_pairs(self) -> NDArray[np.int64]:
        _inputs.check_pair_limit(self.n_members)
        both = empty_pairs(self.n_members)
        count_pairs(self._bits, self.n_samples, both)
        return both

    def _tally_classes(
        self, *, logs: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
        """Return the margins and row sums of the vote, or None if the bits tell all."""
        if self._labels is None or self._labels.codes is None:
            return None
        codes, truth, classes = self._labels.codes, self._labels.truth, self._labels.classes
        margins, sums = np.empty(self.n_samples), np.empty(N_SUMS)
        multiclass_margins(codes, truth, self._shares, logs, np.zeros(len(classes)), margins, sums)
        return margins, sums

    def _statistics(self, names: Collection[str], undefined: float | None) -> dict[str, float]:
        _inputs.check_pair_limit(self.n_members, names)
        out, tallied = (
            np.empty(len(STATISTICS)),
            self._tally_classes(logs="entropy_cunningham" in names),
        )
        shares = self._shares if tallied is None else np.empty(0)
        measure(
            self._bits, self.n_samples, shares, make_request(names, self.n_members, undefined), out
        )
        if tallied is not None:
            multiclass_measures(tallied[1], self.n_samples, out)
        return {name: float(out[STATISTICS.index(name)]) for name in names}
