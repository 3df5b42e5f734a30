"""The pruning methods."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastens._core.checks import check_choice, check_int, resolve_seed
from fastens._core.wording import counted
from fastens.measures import Votes
from fastens.measures._arguments import check_votes
from fastens.measures._inputs import check_pair_limit, select
from fastens.measures._packing import pack_oracle, unpack, unpack_codes
from fastens.measures._pairs import count_both_right
from fastens.measures._row_weights import count_right
from fastens_kernels.arrays import Array, Floats, Ints, aligned_zeros, padded
from fastens_kernels.pruning import gasen, greedy, pairs

METHODS = ("kappa", "hull", "pareto", "gasen", "reduced_error", "margin_distance")

_TARGET_MARGIN = 0.075  # of margin-distance pruning, as its authors set it


class KappaError(NamedTuple):
    """The points of a kappa-error diagram, by rising kappa and then rising error.

    Attributes
    ----------
    pairs : ndarray of shape (n_pairs, 2)
        The two members, the more accurate first.
    kappa : ndarray of shape (n_pairs,)
        Cohen's kappa of their predicted labels; 1 if both always predict one class.
    error : ndarray of shape (n_pairs,)
        The mean of their error rates.
    """

    pairs: Ints
    kappa: Floats
    error: Floats


def prune(
    votes: Votes, n_members: int | None = None, method: str = "kappa", random_state: Any = None
) -> Ints:
    """Choose members by their votes on rows that they were not trained on.

    Parameters
    ----------
    votes : Votes
        Of any number of classes, with or without row weights. The first three methods need
        predicted labels.
    n_members : int, optional
        How many to choose. By default, ``"hull"``, ``"pareto"`` and ``"gasen"`` choose their own
        number, and the others the smallest number whose vote has the least error.
    method : {"kappa", "hull", "pareto", "gasen", "reduced_error", "margin_distance"}
        ``"kappa"`` takes the least alike pairs. ``"hull"`` and ``"pareto"`` take the pairs on the
        lower left convex hull or the Pareto front of `kappa_error`, and then those of what is
        left. ``"gasen"`` evolves weights that make joint errors rare, and takes the heavy members.
        ``"reduced_error"`` adds the member that most lowers the weighted vote's error, and
        ``"margin_distance"`` the one that brings all margins nearest to a small positive target.
    random_state : int, Generator or None
        The seed of ``"gasen"``, or None for a fresh one. The other methods draw nothing.

    Returns
    -------
    ndarray of int
        The members' positions, in the order of choice.

    Warns
    -----
    UserWarning
        If the chosen members' vote errs more on these rows than the best member alone.

    Notes
    -----
    Start with ``"reduced_error"``, which begins from the best member. ``"kappa"`` seeks
    disagreement alone, and can drop the one good member among many poor ones.

    Of equally good members the more accurate is chosen. A member of negative weight is judged as it
    votes, flipped. The first four methods look at all pairs, and take up to 10,000 members. GASEN's
    operators (50 individuals, 100 generations) and the margin distance's target of 0.075 are
    reconstructions from an outline.

    Examples
    --------
    >>> from fastens import Votes
    >>> from fastens.pruning import prune
    >>> votes = Votes([[0, 0, 1], [1, 1, 1], [0, 0, 1], [0, 0, 0]], [0, 1, 1, 0])
    >>> prune(votes, method="reduced_error").tolist()
    [0]
    """
    chosen = choose(votes, n_members, method, random_state)
    if n_members != votes.n_members:  # to ask for all is to ask only for their order
        _warn_if_worse(votes, chosen, method)
    return chosen


def _warn_if_worse(votes: Votes, chosen: Ints, method: str) -> None:
    accuracies, kept = votes.member_accuracies, votes.weights[chosen]
    error, best = votes.subset(members=chosen).error if kept.any() else 1, accuracies.argmax()
    if error > 1 - accuracies[best] + 1e-12:
        advice = "" if method == "reduced_error" else "the method reduced_error, or "
        warnings.warn(
            f"the vote of the {counted(len(chosen), 'member')} that {method} pruning chose errs on "
            f"{error:.1%} of the rows that chose them, more than the best single member, "
            f"{votes.member_names[best]!r}, with {1 - accuracies[best]:.1%}; try {advice}a blend",
            stacklevel=3,
        )


def choose(votes: Votes, n_members: int | None, method: str, random_state: Any) -> Ints:
    """Do the work of `prune`, and warn of nothing."""
    field, method = _Voters(votes), check_choice("method", method, METHODS)
    size, seed = votes.n_members, resolve_seed(random_state)
    if n_members is not None:
        size = check_int("n_members", n_members, 1)
        if size > votes.n_members:
            raise ValueError(f"cannot choose {size:,} members from {votes.n_members:,}")
    if method == "gasen":
        weights = _evolve(field, seed)
        size = size if n_members else max(1, int(np.count_nonzero(weights > 1 / size)))
        return np.argsort(-weights, kind="stable")[:size]
    if method in ("hull", "pareto"):
        return _by_pairs(field, size, method, once=n_members is None)
    if method == "kappa":
        order = _by_pairs(field, size, method, once=False)
    else:
        order = (_reduce_error if method == "reduced_error" else _approach_margin)(field, size)
    return order if n_members else order[: error_by_size(votes, order).argmin() + 1]


def error_by_size(votes: Votes, members: ArrayLike) -> Floats:
    """Return the error of the weighted vote of the first 1, 2, ... of these members.

    A tie counts as wrong, as in `Votes.error`.

    Parameters
    ----------
    votes : Votes
        The votes of all members.
    members : sequence of int
        The positions of some members, in the order in which they join.

    Returns
    -------
    ndarray of float
        The error at each size.
    """
    field = _Voters(votes)
    order = select(members, votes.n_members, "members", votes.member_names).astype(np.int64)
    (codes, truth, n_classes), errors = field.codes(), np.zeros(len(order), np.int64)
    tally = np.zeros(n_classes)
    greedy.count_errors(codes, truth, field.counts, field.weights, order, tally, errors)
    return errors / field.total


def kappa_error(votes: Votes) -> KappaError:
    """Return each pair of members' agreement on their labels, and their mean error.

    Parameters
    ----------
    votes : Votes
        The members' votes. They must have labels, unlike those of `Votes.from_oracle`.

    Returns
    -------
    KappaError
        A named tuple of the ``pairs``, their ``kappa`` and their mean ``error``.
    """
    return _kappa_error(_Voters(votes))


class _Voters:
    """The members as they vote: one of negative weight is flipped."""

    def __init__(self, votes: Votes) -> None:
        check_votes(votes)
        self.n_rows, self.labels = votes.n_samples, votes._labels
        self.counts, self.total = votes._counts, votes._total
        self.bits, self.weights = votes._bits, np.abs(votes.weights)
        if (flipped := votes.weights < 0).any():
            self.bits = pack_oracle(votes.correct ^ flipped)
        self.bits = np.require(self.bits, None, ["C", "A", "W"])
        self.right = count_right(self.bits, self.counts)

    def ranking(self) -> Ints:
        return np.argsort(-self.right, kind="stable")

    @property
    def is_binary(self) -> bool:
        return self.labels is None or self.labels.codes is None

    def codes(self) -> tuple[Array, Array, int]:
        """Return the votes and the truth as classes, and their number."""
        if self.labels is None or self.labels.codes is None:
            correct = np.ascontiguousarray(unpack(self.bits, self.n_rows)).view(np.uint8)
            return correct, np.ones(self.n_rows, np.uint8), 2
        classes, truth, codes = self.labels
        return np.require(codes, None, ["C", "W"]), np.array(truth), len(classes)


def _kappa_error(field: _Voters) -> KappaError:
    if field.labels is None:
        raise ValueError(
            "kappa compares predicted labels, which votes made by from_oracle lack; "
            "use Votes(predictions, y), or the method gasen, reduced_error or margin_distance"
        )
    (n_members, n_words), n = field.bits.shape, float(field.total)
    check_pair_limit(n_members)
    codes, n_classes = unpack_codes(field.bits, field.labels), max(len(field.labels.classes), 2)
    planes = aligned_zeros((n_members, (n_classes - 1).bit_length(), n_words), np.uint64)
    for plane in range(planes.shape[1]):
        planes[:, plane] = pack_oracle((codes >> plane & 1).astype(np.bool_))
    tallies = np.zeros((n_members, n_classes))
    pairs.count_classes(np.require(codes, None, ["C", "W"]), field.counts, tallies)

    both = field.ranking()[np.column_stack(np.triu_indices(n_members, 1))]
    differ = np.zeros(len(both), np.int64)
    if field.counts is None:
        pairs.count_differences(planes, both, differ)
    else:
        pairs.weigh_differences(planes, both, field.counts, differ)
    by_chance = (tallies @ (n - tallies).T)[both[:, 0], both[:, 1]]
    kappa = 1 - np.divide(n * differ, by_chance, out=np.zeros(len(both)), where=by_chance > 0)
    error = 1 - field.right[both].sum(axis=1) / (2 * n)
    order = np.lexsort((error, kappa))
    return KappaError(both[order], kappa[order], error[order])


def _by_pairs(field: _Voters, size: int, method: str, *, once: bool) -> Ints:
    both, kappa, error = _kappa_error(field)
    taken, chosen = np.zeros(len(field.right), np.bool_), np.zeros(size, np.int64)
    if method == "kappa":
        count = pairs.walk_pairs(both, taken, chosen)
    else:
        front, convex = np.zeros(len(both), np.int64), method == "hull"
        count = pairs.peel_fronts(both, kappa, error, convex, once, front, taken, chosen)
    return chosen[: max(count, 1)]  # a lone member is in no pair


def _reduce_error(field: _Voters, size: int) -> Ints:
    ranking, gains = field.ranking(), np.zeros(len(field.right))
    if field.is_binary and np.ptp(field.weights) == 0:
        n_words = field.bits.shape[1]
        n_right, decisive = np.zeros(64 * n_words, np.int32), np.zeros(n_words, np.uint64)
        greedy.reduce_error_of_bits(
            field.bits, field.counts, ranking, size, n_right, decisive, gains
        )
    else:
        codes, truth, n_classes = field.codes()
        tallies, rivals = np.zeros((field.n_rows, n_classes)), np.zeros(field.n_rows)
        greedy.reduce_error(
            codes, truth, field.counts, field.weights, ranking, size, tallies, rivals, gains
        )
    return ranking[:size]


def _approach_margin(field: _Voters, size: int) -> Ints:
    ranking, n_members = field.ranking(), len(field.right)
    overlaps, gains = np.zeros(n_members), np.zeros(n_members)
    target = _TARGET_MARGIN * n_members  # the chosen votes' sum is divided by the whole number
    greedy.approach_margin(
        field.bits, field.counts, field.right, ranking, size, target, overlaps, gains
    )
    return ranking[:size]


def _evolve(field: _Voters, seed: int) -> Floats:
    n_members = len(field.right)
    table, width = count_both_right(field.bits, field.n_rows, field.counts), padded(n_members, 4)
    n11 = np.tril(table[:, :n_members])
    faults = np.zeros((n_members, width))
    faults[:, :n_members] = (
        n11 + np.tril(n11, -1).T + field.total - np.add.outer(*[field.right] * 2)
    )
    herds, costs = np.zeros((2, gasen.POPULATION, width)), np.zeros((2, gasen.POPULATION))
    for generation in range(gasen.GENERATIONS):  # one call each, so that Ctrl-C is prompt
        best = gasen.evolve(faults, seed, generation, herds, costs)
    weights: Floats = herds[generation % 2, best, :n_members]
    return weights
