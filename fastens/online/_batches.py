"""Ensembles that gain members after each batch of rows."""

from typing import Any

from fastens._core.checks import check_choice, check_float, check_int
from fastens.online._base import Experts, check_batches, check_window
from fastens_kernels.online.kbs import make_kbs_streams
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.learn_nse import Rule, make_learn_nses


class LearnNSE(Experts):
    """Learn++.NSE: a member for each batch, weighted by its errors on the batches since.

    Errors count most on the rows that the ensemble got wrong, and on a member's later batches.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `GaussianNB` by default.
    max_estimators : int
        The most members; at that size a new one replaces the oldest.
    batch_size : int
        The number of rows in a batch. Until the first is full, the model relearns it whenever it
        has doubled, so that it can predict from the start.
    slope : float
        How steeply a member's later batches come to count more than its early ones. Its k-th batch
        after its own counts ``1 / (1 + exp(-slope (k - midpoint)))``.
    midpoint : float
        The batch that counts half in that formula.
    variant : {"nse", "original"}
        The original Learn++ is for streams with no drift. It boosts `n_rounds` members on each
        batch, and never changes their weights.
    n_rounds : int
        The members for each batch, in the original.
    voting : {"hard", "soft"}
        Whether to predict from the members' classes or from their probabilities. The weights always
        come from the classes.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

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
    estimator_weights_ : ndarray of shape (n_members,)
        The weights with which the members vote now.

    Notes
    -----
    This is a reconstruction from an outline. The sigmoid weights are normalized over a member's own
    batches, which MOA does otherwise.

    References
    ----------
    Elwell and Polikar, "Incremental learning of concept drift in nonstationary environments".

    Polikar, Udpa, Udpa and Honavar, "Learn++: an incremental learning algorithm for supervised
    neural networks".

    Examples
    --------
    >>> from fastens.online import LearnNSE
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> LearnNSE(batch_size=100, random_state=0).fit(X, y).predict_members(X).shape
    (400, 4)
    """

    _name = "learn-nse"

    def __init__(
        self,
        estimator: Any = None,
        max_estimators: int = 15,
        *,
        batch_size: int = 250,
        slope: float = 0.5,
        midpoint: float = 10.0,
        variant: str = "nse",
        n_rounds: int = 3,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_estimators = max_estimators
        self.batch_size = batch_size
        self.slope = slope
        self.midpoint = midpoint
        self.variant = variant
        self.n_rounds = n_rounds
        self.voting = voting
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        is_original = check_choice("variant", self.variant, ("nse", "original")) == "original"
        rule = Rule(
            check_int("n_rounds", self.n_rounds, 1, self._size()) if is_original else 1,
            is_original,
            check_float("slope", self.slope, 0, 5),
            check_float("midpoint", self.midpoint, 0, 100),
        )
        members = self._build_members(layout, self._size(), refits=True)
        a_row = 4 * self._size() + 8 * layout.n_classes + 8  # votes, tallies and a weight
        batch_size = check_window(layout, "batch_size", self.batch_size, a_row)
        return make_learn_nses(layout, members, self._size(), self._is_soft(), batch_size, rule)


class KBSStream(Experts):
    """KBS-Stream: after each batch, either add a member or refit the newest on more rows.

    Both are tried, and the next batch decides between them. A member learns rows that are weighted
    so that the earlier members know nothing of them. The classes' probabilities come from how each
    member's votes go with the classes, so a member that has become wrong is put to use too.
    `estimator_weights_` only sums that up, as the mean log odds that a vote gives its class.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `GaussianNB` by default.
    max_estimators : int
        The most members, of which one is on trial and does not vote yet. At that size the one whose
        votes say least goes.
    batch_size : int
        The number of rows in a batch. Until the first is full, the model relearns it whenever it
        has doubled, so that it can predict from the start.
    max_batches : int
        The most batches that the newest member learns.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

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
    estimator_weights_ : ndarray of shape (n_members,)
        The weights with which the members vote now.

    Notes
    -----
    This is a reconstruction from an outline. A member has two lifts for each class: one for voting
    for it, and one for not doing so.

    References
    ----------
    Scholz and Klinkenberg, "Boosting classifiers for drifting concepts".

    Examples
    --------
    >>> from fastens.online import KBSStream
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> KBSStream(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "kbs-stream"

    def __init__(
        self,
        estimator: Any = None,
        max_estimators: int = 10,
        *,
        batch_size: int = 100,
        max_batches: int = 10,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.max_estimators = max_estimators
        self.batch_size = batch_size
        self.max_batches = max_batches
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        size = self._size() + 1  # the two candidates differ in their newest member
        members = self._build_members(layout, size, copies=True, refits=True)
        batch_size, n_batches = check_batches(layout, self.batch_size, self.max_batches, 12)
        return make_kbs_streams(layout, members, size, batch_size, batch_size * n_batches)
