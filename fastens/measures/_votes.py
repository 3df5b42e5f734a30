"""An ensemble's votes on a set of rows, and what can be measured from them."""

from collections.abc import Collection, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_choice, check_float, check_int, resolve_jobs, resolve_seed
from fastens._core.wording import counted
from fastens.measures import _inputs, _intervals, _packing, _pairs
from fastens.measures._packing import Labels
from fastens.measures._pairs import Contingency
from fastens.measures._row_weights import RowWeights, check_row_weights, count_right
from fastens.measures._table import resolve_measures
from fastens_kernels.arrays import Words
from fastens_kernels.measures.counts import Counts
from fastens_kernels.measures.margins import N_SUMS, multiclass_margins, two_class_margins
from fastens_kernels.measures.statistics import (
    PAIRWISE,
    STATISTICS,
    make_request,
    measure,
    multiclass_measures,
)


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
    sample_weight : array-like of shape (n_samples,), optional
        The rows' weights, none negative. They hold in everything that is measured from the votes:
        a weight of 2 is the row given twice, and a row of weight 0 plays no part.

    Notes
    -----
    A missing label, strings mixed with numbers, probabilities in place of labels, and predictions
    that share no label with `y` raise ValueError. Labels that look shifted, as {0, 1, 2} against
    {1, 2, 3}, give a warning.

    The members' weights enter the margins, `error`, ``kohavi_wolpert``, ``difficulty``,
    ``entropy_cunningham``, the four ambiguities and ``diversity_melville``. They may not all be
    zero. A weighted margin within rounding of 0 is exactly 0.

    Row weights that are all whole numbers count rows, in `intervals`, `contingency` and the bounds
    on new rows. Otherwise only their proportions matter, and those bounds refuse them.

    Examples
    --------
    >>> from fastens import Votes
    >>> votes = Votes([["a", "a", "b", "a"], ["b", "a", "b", "a"]], ["a", "b"])
    >>> votes.margins()
    array([0.5, 0. ])
    >>> votes.error
    0.5
    >>> votes.diversity("kohavi_wolpert")
    {'kohavi_wolpert': 0.21875}
    """

    _row_weights: RowWeights | None = None

    def __init__(
        self,
        predictions: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        table, names = _inputs.check_table(predictions, "predictions")
        bits, labels = _packing.pack_labels(table, y)
        self._store(bits, len(table), weights, labels, names, sample_weight)

    @classmethod
    def from_oracle(
        cls,
        correct: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make votes from right-or-wrong outputs. The measures then assume two classes.

        Parameters
        ----------
        correct : array-like or DataFrame of bool, shape (n_samples, n_members)
            Whether each member is right on each row; 1 and 0 will do.
        weights : array-like of shape (n_members,), optional
            The members' voting weights.
        sample_weight : array-like of shape (n_samples,), optional
            The rows' weights.

        Returns
        -------
        Votes
            Votes that have no labels.
        """
        table, names = _inputs.check_table(correct, "correct")
        bits = _packing.pack_oracle(table)
        return cls.__new__(cls)._store(bits, len(table), weights, None, names, sample_weight)

    @classmethod
    def from_estimator(
        cls, ensemble: Any, X: Any, y: ArrayLike, *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Collect the hard votes, weights and names of a fitted ensemble's members.

        Parameters
        ----------
        ensemble : estimator, or list or dict of fitted classifiers
            A scikit-learn forest, bagging, AdaBoost, voting or stacking classifier; mlxtend's
            ``EnsembleVoteClassifier``; any model with ``predict_members(X)`` and, optionally,
            ``estimator_weights_``; or a pipeline or fitted search around one of these. Weights
            that are all zero count as equal, and so do the base models of a stack.
        X : array-like of shape (n_samples, n_features)
            The rows, as the ensemble's ``predict`` takes them.
        y : array-like of shape (n_samples,)
            The true labels.
        sample_weight : array-like of shape (n_samples,), optional
            The rows' weights.

        Returns
        -------
        Votes
            The members' votes on these rows.

        Notes
        -----
        The votes are hard, so they can differ from the ``predict`` of a model that averages
        probabilities. Gradient boosting and regressors cast no votes, and are refused. Pass a
        scikit-learn forest itself, not its ``estimators_``: its trees predict positions in
        ``classes_``.
        """
        from fastens.measures._members import known_classes, member_predictions

        predictions, weights, names = member_predictions(ensemble, X)
        table, columns = _inputs.check_table(predictions, "predictions")
        bits, labels = _packing.pack_labels(table, y, known_classes(ensemble))
        names = names or columns
        return cls.__new__(cls)._store(bits, len(table), weights, labels, names, sample_weight)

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
        own = _packing.first_rows(bits, n_samples)
        labels = None
        if truth is not None:
            classes = np.array([0, 1] if classes is None else classes)
            labels = Labels(classes, np.array(truth, np.uint8).reshape(n_samples), None)
        return cls.__new__(cls)._store(own, int(n_samples), weights, labels, None)

    @classmethod
    def _from_codes(
        cls,
        codes: NDArray[Any],
        truth: NDArray[Any],
        weights: ArrayLike | None,
        classes: NDArray[Any],
    ) -> Self:
        """Copy votes that are positions in ``classes``, as (n_samples, n_members)."""
        bits, kind = (
            _packing.pack_oracle(codes == truth[:, None]),
            np.min_scalar_type(len(classes) - 1),
        )
        kept = codes.astype(kind, order="C") if len(classes) > 2 else None
        labels = Labels(classes, truth.astype(kind), kept)
        return cls.__new__(cls)._store(bits, len(truth), weights, labels, None)

    def _store(
        self,
        bits: Words,
        n_samples: int,
        weights: Any,
        labels: Labels | None,
        names: Any,
        sample_weight: Any = None,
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
        self._row_weights = check_row_weights(sample_weight, n_samples)
        return self

    def __repr__(self) -> str:
        known = self._labels
        labels = "right or wrong" if known is None else counted(len(known.classes), "class")
        rows = counted(self.n_samples, "row" if self._row_weights is None else "weighted row")
        return f"<Votes: {rows}, {counted(self.n_members, 'member')}, {labels}>"

    @property
    def n_samples(self) -> int:
        """The number of rows, whatever their weights."""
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
    def sample_weight(self) -> NDArray[np.float64]:
        """The rows' weights as they were given; all 1 if none were."""
        rows = self._row_weights
        return np.ones(self.n_samples) if rows is None else rows.given.copy()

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
        return count_right(self._bits, self._counts) / self._total

    @property
    def error(self) -> float:
        """The error rate of the weighted hard vote. A tie counts as wrong."""
        return self._statistics(["error"], None)["error"]

    @property
    def oracle_accuracy(self) -> float:
        """The share of rows on which at least one member is right, whatever its weight."""
        any_right = np.bitwise_or.reduce(self._bits, keepdims=True)
        return float(count_right(any_right, self._counts)[0] / self._total)

    def margins(self) -> NDArray[np.float64]:
        """Return each row's share of votes for the truth, less that of its strongest rival.

        Returns
        -------
        ndarray of shape (n_samples,)
            Margins in [-1, 1]; the vote is right where the margin is positive. Every row has
            one, so give `sample_weight` to whatever averages or plots them.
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

        Notes
        -----
        ``interrater_kappa`` is NaN if all votes are right or all wrong, and
        ``generalized_diversity`` if all are right, whatever `undefined` is. ``pairwise_kappa``
        equals Cohen's kappa of the right-or-wrong outputs when two members are equally accurate,
        and is otherwise at least as far from 0.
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

        Row weights that are all whole numbers count rows, so a resample is as large as their sum.
        Otherwise their scale plays no part: the rows are resampled, each with its weight.

        Parameters
        ----------
        measures : str or iterable of str, optional
            Names from `MEASURES`; all of them by default.
        undefined : float, optional
            The value of a pair whose measure is 0/0, as for `diversity`.
        confidence : float
            The share of the resamples that an interval covers, between 0 and 1.
        n_resamples : int
            The number of resamples of the rows.
        random_state : int, Generator or None
            The seed of all random draws. By default a fresh one is drawn.
        n_jobs : int, optional
            The number of threads: one by default, and every core for -1. No result depends on it.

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
        votes = self._present()
        bits, weights = votes._bits, votes._row_weights
        rows = _intervals.make_rows(bits, votes.n_samples, self._shares, votes._labels)
        values = _intervals.bootstrap(
            rows, bits, weights, names, undefined, n_resamples, seed, n_jobs
        )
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
            ``n10[j, k]`` counts the rows on which j is right and k is wrong. Row weights are
            summed, as floats unless they are all whole numbers.
        """
        tables, rows = _pairs.contingency(self._count_pairs(), self._total), self._row_weights
        if rows is None or rows.are_whole:
            return tables
        return Contingency(*(table * (rows.given.sum() / rows.total) for table in tables))

    def pairwise(self, measure: str = "q") -> NDArray[np.float64]:
        """Return a pairwise measure for each pair of members.

        Parameters
        ----------
        measure : {"q", "phi", "pairwise_kappa", "disagreement", "hamann", "double_fault"}
            The measure; or ``"odds_ratio"``, which is ``n11 n00 / (n10 n01)`` and can be infinite.

        Returns
        -------
        ndarray of shape (n_members, n_members)
            A symmetric table, with NaN where the measure is 0/0.
        """
        measure = check_choice("a pairwise measure", measure, _pairs.PAIR_MEASURES)
        return _pairs.pairwise(measure, self._count_pairs(), self._total)

    def subset(self, rows: Any = None, members: Any = None) -> Self:
        """Return the votes of some members on some rows.

        Parameters
        ----------
        rows : indices, boolean mask or slice, optional
            The rows to keep, in this order; all by default. An index may repeat. The rows keep
            their weights.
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

        labels = None if self._labels is None else self._labels.take(rows, members)
        bits = _packing.take(self._bits, self.n_samples, rows, members)
        weights = self._shares[members] if self._shares.size else None
        chosen = [names[member] for member in members]
        votes = self.__new__(type(self))._store(bits, n_samples, weights, labels, chosen)
        if self._row_weights is not None:
            votes._row_weights = self._row_weights if rows is None else self._row_weights.take(rows)
        return votes

    @property
    def _counts(self) -> Counts:
        return None if self._row_weights is None else self._row_weights.counts

    @property
    def _total(self) -> int:
        """The sum of `_counts`, or else the number of rows."""
        return self.n_samples if self._row_weights is None else self._row_weights.total

    def _present(self) -> Self:
        """Return the votes without their rows of weight zero."""
        counts = self._counts
        return self if counts is None or counts.all() else self.subset(counts > 0)

    def _mean(self, values: NDArray[Any]) -> float:
        """Average a value over the rows."""
        return float(np.average(values.astype(np.float64, copy=False), weights=self._counts))

    def _count_pairs(self) -> NDArray[np.int64]:
        return _pairs.count_both_right(self._bits, self.n_samples, self._counts)

    def _tally_classes(
        self, *, logs: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
        """Return the margins and row sums of the vote, or None if the bits tell all."""
        if self._labels is None or self._labels.codes is None:
            return None
        codes, truth, classes = self._labels.codes, self._labels.truth, self._labels.classes
        margins, sums = np.empty(self.n_samples), np.empty(N_SUMS)
        tally = np.zeros(len(classes))
        multiclass_margins(codes, truth, self._shares, self._counts, logs, tally, margins, sums)
        return margins, sums

    def _statistics(self, names: Collection[str], undefined: float | None) -> dict[str, float]:
        _inputs.check_pair_limit(self.n_members, names)
        out = np.empty(len(STATISTICS))
        tallied = self._tally_classes(logs="entropy_cunningham" in names)
        shares = self._shares if tallied is None else np.empty(0)
        bits, counts = self._bits, self._counts
        later = set() if _pairs.is_brief(bits, counts) else PAIRWISE.keys() & names
        request = make_request(set(names) - later, self.n_members, undefined)
        measure(bits, self.n_samples, shares, counts, request, out)
        if later:
            request = make_request(later, self.n_members, undefined)
            _pairs.measure_pairs(bits, self.n_samples, counts, self._total, request, out)
        if tallied is not None:
            multiclass_measures(tallied[1], self._total, out)
        return {name: float(out[STATISTICS.index(name)]) for name in names}
