"""Learners that take gradient steps. They work in float32."""

from typing import Any

from fastens._core.checks import check_bool, check_float, check_int
from fastens._engine.incremental import IncrementalLearner
from fastens_kernels.learners.linear import make_linears
from fastens_kernels.learners.mlp import make_networks
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.stream import RAW, STANDARDIZED


class _GradientLearner(IncrementalLearner):
    n_epochs: int
    standardize: bool

    def _n_epochs(self) -> int:
        return check_int("n_epochs", self.n_epochs, 1)

    def _scaling(self) -> int:
        return STANDARDIZED if check_bool("standardize", self.standardize) else RAW


def _check_rate(name: str, value: Any) -> float:
    return check_float(name, value, 0, 1e6, exclusive=True)


class Perceptron(_GradientLearner):
    """Rosenblatt's perceptron, for any number of classes.

    On a mistake, the true class's weights move toward the row and its strongest rival's away.
    `predict_proba` is a softmax of the scores, and not calibrated.

    Parameters
    ----------
    learning_rate : float
        The size of a step. Weights start at zero, so it scales the scores and no more.
    n_epochs : int
        The passes that `fit` makes, each in a new random order. `partial_fit` makes one, in order.
    standardize : bool
        Scale the features by their running means and variances. A missing value becomes 0.
    random_state : int, Generator or None
        The seed. In an ensemble, the ensemble's seed is used.

    References
    ----------
    Rosenblatt, "The perceptron: a probabilistic model for information storage and organization in
    the brain".

    Examples
    --------
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> Perceptron(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "perceptron"

    def __init__(
        self,
        *,
        learning_rate: float = 0.01,
        n_epochs: int = 10,
        standardize: bool = True,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_linears(layout, _check_rate("learning_rate", self.learning_rate), hinge=False)


class MLP(_GradientLearner):
    """Netlab's multilayer perceptron: one tanh layer, trained row by row on cross-entropy.

    Parameters
    ----------
    n_hidden : int
        The number of hidden units. Multiples of 8 cost no more than the numbers just below them.
    learning_rate : float
        The size of a step.
    n_epochs : int
        The passes that `fit` makes, each in a new random order. `partial_fit` makes one, in order.
    standardize : bool
        Scale the features by their running means and variances. A missing value becomes 0.
    random_state : int, Generator or None
        The seed. In an ensemble, the ensemble's seed is used.

    References
    ----------
    Nabney, "Netlab: Algorithms for Pattern Recognition".

    Examples
    --------
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> MLP(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "mlp"

    def __init__(
        self,
        n_hidden: int = 5,
        *,
        learning_rate: float = 0.1,
        n_epochs: int = 10,
        standardize: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        n_hidden = check_int("n_hidden", self.n_hidden, 1, 100_000)
        return make_networks(layout, n_hidden, _check_rate("learning_rate", self.learning_rate))


class LinearSVM(_GradientLearner):
    """A linear support vector machine that learns online, for any number of classes.

    It is passive-aggressive: a row whose margin over the strongest rival class is under 1 gets the
    step that would make it 1, up to a cap. `predict_proba` is a softmax of the scores.

    Parameters
    ----------
    C : float
        The cap on a step. Smaller is steadier on noisy streams, and larger follows drift faster.
    n_epochs : int
        The passes that `fit` makes, each in a new random order. `partial_fit` makes one, in order.
    standardize : bool
        Scale the features by their running means and variances. A missing value becomes 0.
    random_state : int, Generator or None
        The seed. In an ensemble, the ensemble's seed is used.

    References
    ----------
    Crammer et al., "Online passive-aggressive algorithms".

    Examples
    --------
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> LinearSVM(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "linear-svm"

    def __init__(
        self,
        *,
        C: float = 0.01,
        n_epochs: int = 10,
        standardize: bool = True,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_linears(layout, _check_rate("C", self.C), hinge=True)
