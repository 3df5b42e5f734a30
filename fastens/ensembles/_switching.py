"""Class switching and output flipping."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastens._core.checks import check_choice, check_float, resolve_jobs
from fastens._core.threads import map_chunks, split
from fastens._engine.inputs import Training
from fastens.ensembles._base import BatchEnsemble
from fastens.ensembles._varied import fit_labelings, generator, joined
from fastens.learners import DecisionTree
from fastens_kernels.arrays import Codes

_SHARE_OF_LIMIT = 0.4  # the paper advises 0.6, for 1,000 members
_LABELS_A_CALL = 1 << 16  # over all the members of a call, which share one sorting of the rows


class LabelSwitching(BatchEnsemble):
    """Members that each learn all rows, with some labels changed at random, and vote hard.

    Each row's label changes independently, whatever its weight. The members should fit their
    labels closely, as unpruned trees do, and be many enough to outvote the noise.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier of which each member is a copy: a `DecisionTree` by default.
    n_estimators : int
        The number of members.
    rate : float, optional
        The expected share of the labels that change. It must be under the limit at which some
        class's rows get another label as often as their own: (K - 1) / K for switching among K
        classes, and for flipping between two the share of the rarer. By default it is 0.4 of that.
    method : {"switching", "flipping"}
        Switching moves a label to each other class alike. Breiman's flipping moves it to each in
        proportion to that class's share of the weight, which keeps those shares.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads: one by default, and every core for -1. No result depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    rate_ : float
        The rate that was used.
    estimator_weights_ : ndarray of shape (n_members,)
        All ones, since the members vote equally.
    seed_ : int
        The seed that was used. Pass it as `random_state` to repeat the run.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimators_ : list
        A copy of each fitted member.

    Notes
    -----
    The paper changes an exact number of labels, and at a higher rate, which is meant for 1,000
    members. Row weights do little unless the trees' depth is limited.

    References
    ----------
    Martínez-Muñoz and Suárez, "Switching class labels to generate classification ensembles", 2005.

    Breiman, "Randomizing outputs to increase prediction accuracy", 2000.

    Examples
    --------
    >>> from fastens.ensembles import LabelSwitching
    >>> X, y = [["cat", 4], ["dog", 30], ["cat", None], ["dog", 25]] * 5, ["meow", "woof"] * 10
    >>> model = LabelSwitching(rate=0.2, random_state=0).fit(X, y)
    >>> model.predict([["dog", 28]]).tolist()
    ['woof']
    """

    _default = DecisionTree
    rate_: float

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        rate: float | None = None,
        method: str = "switching",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.rate = rate
        self.method = method
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        shares, n_jobs = np.bincount(data.y, data.weights), self._n_threads()
        if check_choice("method", self.method, ("switching", "flipping")) == "switching":
            shares = np.sign(shares)
        shares = shares / shares.sum()
        # Either method draws some labels afresh from the shares, and this many of those change.
        changing = float(shares @ (1 - shares))
        rate = self._rate(changing / float(1 + np.ptp(shares[shares > 0])))
        bounds = np.cumsum(shares) * (rate / changing if rate else 0)

        def relabel(index: int) -> Codes:
            drawn = bounds.searchsorted(generator(data, index).random(len(data.y)), "right")
            return np.where(drawn < len(bounds), drawn, data.y).astype(np.int32)

        def fit(span: tuple[int, int]) -> Any:
            return fit_labelings(self._template(), data, [*map(relabel, range(*span))], span[0])

        size = min(-(-n_members // n_jobs), max(_LABELS_A_CALL // len(data.y), 2))
        members = joined(list(map_chunks(fit, split(n_members, size), n_jobs)))
        return {"_members": members, "rate_": rate, "estimator_weights_": np.ones(n_members)}

    def _rate(self, limit: float) -> float:
        rate = _SHARE_OF_LIMIT * limit if self.rate is None else check_float("rate", self.rate, 0)
        if not limit:  # there is no other class
            return 0.0
        if rate >= limit or math.isclose(rate, limit):
            raise ValueError(
                f"rate must be less than {limit:.4g} for {self.method} among these classes, got "
                f"{rate:g}: some class's rows would get another label as often as their own"
            )
        return rate
