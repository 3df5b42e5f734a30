"""AceBoost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fastens._core.checks import check_float, check_int
from fastens._engine.online import OnlineClassifier
from fastens.learners import LinearSVM
from fastens.online._base import DetectorDriven, Ensemble
from fastens.online._ensembles import build_divboost, check_setting
from fastens_kernels.drift.detectors import DDM
from fastens_kernels.online.aceboost import make_aceboosts
from fastens_kernels.online.layout import Layout

if TYPE_CHECKING:
    from pandas import DataFrame


class AceBoost(Ensemble, DetectorDriven):
    """Museba's AceBoost, reconstructed from the paper's outline.

    Two ensembles descend the double-fault loss, whose Poisson rate is DivBoost's but for a factor
    L / (L - 1) on the margin. The one of low diversity predicts, and DDM watches its errors. At a
    drift it becomes a copy of the diverse one, and learns the rows since DDM's warning again.

    Parameters
    ----------
    estimator : online learner, optional
        The learner of which each member is a copy. It is a `LinearSVM` by default, so give it an
        `MLP` for curved boundaries.
    n_estimators : int
        The number of members in each ensemble, at least 2.
    target_margin : float
        The paper's proxy mu for the ensemble that predicts. Above 1 it seeks only accuracy.
    diverse_margin : float
        The proxy of the other ensemble. Lower makes it more diverse.
    detector : DDM, optional
        The detector, a `DDM` by default. It must be one, though it may be inside a `Scheduled`.
    replay_weight : float
        A replayed row's Poisson rates are multiplied by this times the drift's severity.
    buffer_size : int
        The most rows that are kept for replay: the latest.
    voting : {"hard", "soft"}
        Whether the ensemble adds up its members' classes (``"hard"``) or their probabilities
        (``"soft"``). Shares of a hard vote are often exactly 0 or 1, so choose soft if you need
        probabilities.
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
    drifts_ : ndarray of int
        The rows at which the detector found a drift, counted from the first that was learned. The
        latest 10,000 are kept.
    drift_report_ : pandas.DataFrame
        Each drift's ``position``, ``width`` and ``severity``. A change that the members follow by
        themselves raises no alarm, and is not reported.

    Notes
    -----
    The paper gives no code or settings. The defaults are ours, chosen on eight streams other than
    its two, and only the SVM's ``C`` matters much. A Hoeffding tree learns from replayed rows, but
    splits only on new ones.

    References
    ----------
    Museba, "The impact of ensemble diversity on learning big data in dynamic environments".

    Examples
    --------
    >>> from fastens.online import AceBoost
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> AceBoost(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "aceboost"

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 15,
        *,
        target_margin: float = 1.5,
        diverse_margin: float = 0.5,
        detector: Any = None,
        replay_weight: float = 4.0,
        buffer_size: int = 500,
        voting: str = "hard",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.target_margin = target_margin
        self.diverse_margin = diverse_margin
        self.detector = detector
        self.replay_weight = replay_weight
        self.buffer_size = buffer_size
        self.voting = voting
        self.random_state = random_state

    def _default(self) -> OnlineClassifier:
        return LinearSVM()

    def _build(self, layout: Layout) -> Any:
        size, rule = check_int("n_estimators", self._size(), 2), self._rule()
        if rule.kind != DDM:
            raise TypeError(f"AceBoost measures severity with a DDM, got {self.detector!r}")
        target = check_setting("target_margin", self.target_margin)
        return make_aceboosts(
            layout,
            build_divboost(
                self, layout.nested("ensembles", 2, copies=True), target, size / (size - 1)
            ),
            rule,
            check_setting("diverse_margin", self.diverse_margin),
            check_float("replay_weight", self.replay_weight, 0, 1e6),
            check_int("buffer_size", self.buffer_size, 1, 1_000_000),
        )

    @property
    def drift_report_(self) -> DataFrame:
        """A row for each of the latest 10,000 drifts.

        ``position`` is as in `drifts_`. ``width`` is the number of rows from DDM's warning to the
        drift, both included. ``severity`` is how far the error rate on those rows had risen from
        its minimum toward that of guessing, from 0 to 1.
        """
        import pandas as pd

        positions, (_, widths, severities) = self.drifts_, self._machine.drifts.T
        return pd.DataFrame(
            {"position": positions, "width": widths.astype(int), "severity": severities}
        )
