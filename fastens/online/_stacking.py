"""A team of unlike online models, and a combiner that learns whom to trust."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_int, refuse_class, resolve_jobs
from fastens._core.schema import Schema
from fastens._engine.online import OnlineClassifier
from fastens._engine.team import TeamMachine, make_team
from fastens.learners import MLP, KNeighbors, LogisticRegression
from fastens.online._base import Composite
from fastens_kernels.arrays import Floats
from fastens_kernels.online.layout import Layout

_MOST_MEMBERS = 200


def _default_team() -> list[tuple[str, OnlineClassifier]]:
    """Return the default members. A saved stack names none, so a change here breaks its file."""
    network: dict[str, Any] = {"activation": "relu", "standardize": "ranks"}
    return [
        ("neighbors", KNeighbors(window=(50, 500, 5000), weights="learned", learn_scales=True)),
        ("slow-network", MLP(64, learning_rate=0.02, n_replays=6, buffer_size=5000, **network)),
        ("fast-network", MLP(32, learning_rate=0.05, n_replays=2, buffer_size=100, **network)),
        ("logistic", LogisticRegression(n_bins=16)),
    ]


class OnlineStacking(Composite):
    """Online models of any kinds, combined by weights that are learned along the stream.

    Every member predicts each row before it learns it. The stack's probabilities are a softmax of
    the weighted sum of the members' log probabilities, and the weights follow the log-loss by an
    online Newton step. So the stack leans on whichever members suit the stream at the time. A
    weight can fall below 0, where a member serves to cancel the mistakes of another.

    The default team needs no tuning. It has nearest neighbors in three windows, a network with a
    long memory, one with a short memory, and a logistic regression on bins.

    Parameters
    ----------
    estimators : list of online models, or of (name, model), optional
        The members: any of fastens's incremental learners and online models but another stack. None
        gives the default team. Each keeps its own scaling. A `CategoricalNB` sees only the columns
        of text or categories.
    random_state : int, Generator or None
        The seed, from which every member gets its own. By default a fresh one is drawn.
    n_jobs : int, optional
        The number of threads, of which each member can use one: one by default, and every core for
        -1. No result depends on it.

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
    member_names_ : list of str
        The members' names, in the order of `predict_members`.
    estimator_weights_ : ndarray of shape (n_members,)
        The members' weights now. They need not sum to 1, so they also correct members that are too
        sure or too shy.

    Notes
    -----
    The stack must be the outermost model, so put `ResetOnDrift` or `WithPreviousLabel` around its
    members. ``set_params`` does not reach into them: give it a new list. If the stack stays far
    behind one member, the weights start again from equal shares. A row counts at most 32 times in
    them.

    The default team compiles for about half a minute at its first use. Its memory is fixed once it
    has 5,000 rows, at about 80 KB for each feature. It learns from predictions that it makes when a
    label arrives, so under a long delay on a fast-changing stream its probabilities are too sure.

    References
    ----------
    Wolpert, "Stacked generalization".

    Hazan, Agarwal and Kale, "Logarithmic regret algorithms for online convex optimization".

    Examples
    --------
    >>> from fastens.online import OnlineStacking
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> model = OnlineStacking(random_state=0).fit(X, y)
    >>> model.predict_one({"carrier": "UA"})
    'late'
    >>> model.member_names_
    ['neighbors', 'slow-network', 'fast-network', 'logistic']
    """

    _name = "stacking"
    _own_learner = "the default team"  # as the command line calls it
    _machine_type = TeamMachine

    def __init__(
        self, estimators: Any = None, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.estimators = estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _members(self) -> dict[str, OnlineClassifier]:
        given = _default_team() if self.estimators is None else self.estimators
        if not isinstance(given, list | tuple):
            raise TypeError(f"estimators must be a list of online models, got {given!r}")
        check_int("the number of estimators", len(given), 1, _MOST_MEMBERS)
        members, kinds = {}, Counter[str]()
        for item in given:
            is_pair = isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)
            member = _check_member(item[1] if is_pair else item)
            kinds[kind := type(member).__name__] += 1
            name = item[0] if is_pair else kind if kinds[kind] == 1 else f"{kind}-{kinds[kind]}"
            if name in members:
                raise ValueError(f"two of the estimators are called {name!r}")
            members[name] = member
        return members

    @property
    def member_names_(self) -> list[str]:
        """The members' names, in the order of `predict_members` and `estimator_weights_`."""
        check_is_fitted(self)
        return list(self._machine.member_names)

    @property
    def estimator_weights_(self) -> Floats:
        """The members' weights now. With more than two classes, a negative one is given as 0."""
        weights = super().estimator_weights_
        return weights if len(self._book) <= 2 else np.maximum(weights, 0)

    def _build(self, layout: Layout) -> Any:
        return make_team(layout, list(self._members().values()))

    def _learner(self) -> Any:
        return self

    def _new_schema(self) -> Schema:
        return Schema()

    def _n_voters(self, layout: Layout) -> int:
        return len(self._members())

    def _n_threads(self) -> int:
        return resolve_jobs(self.n_jobs)


def _check_member(member: Any) -> OnlineClassifier:
    refuse_class("each of the estimators", member)
    if not isinstance(member, OnlineClassifier) or isinstance(member, OnlineStacking):
        raise TypeError(
            "each of the estimators must be one of fastens's online models, such as KNeighbors(), "
            f"and not a stack; got {member!r} of the module {type(member).__module__}"
        )
    return member
