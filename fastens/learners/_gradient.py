"""Learners that take gradient steps."""

from typing import Any

from fastens._core.checks import check_choice, check_float, check_int
from fastens._engine.incremental import IncrementalLearner, check_scaling
from fastens_kernels.arrays import Array
from fastens_kernels.learners.linear import make_linears
from fastens_kernels.learners.logistic import make_logistics
from fastens_kernels.learners.mlp import make_networks
from fastens_kernels.learners.replay import make_replays
from fastens_kernels.online.layout import Layout


class _GradientLearner(IncrementalLearner):
    n_epochs: int
    standardize: bool | str

    def _n_epochs(self) -> int:
        return check_int("n_epochs", self.n_epochs, 1)

    def _scaling(self) -> int:
        return check_scaling(self.standardize)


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
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed, or None for a fresh one. In an ensemble, the ensemble's seed is used.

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
    A row's weight counts as that many steps, rounded at random and at most 32, so give weights near
    1. The arithmetic is in float32.

    References
    ----------
    Rosenblatt, "The perceptron: a probabilistic model for information storage and organization in
    the brain".

    Examples
    --------
    >>> from fastens.learners import Perceptron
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
        standardize: bool | str = True,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_linears(layout, _check_rate("learning_rate", self.learning_rate), hinge=False)


class MLP(_GradientLearner):
    """A neural network with one hidden layer, trained row by row on cross-entropy, as in Netlab.

    Parameters
    ----------
    n_hidden : int
        The number of hidden units. Multiples of 8 cost no more than the numbers just below them.
    learning_rate : float
        The size of each step down the gradient.
    activation : {"tanh", "relu"}
        The function of the hidden units. With ``"relu"``, a layer's rate is at most 1 over its
        input's squared length.
    n_replays : int
        Before each new row, the network learns this many earlier ones again, drawn at random from a
        buffer. With ``"relu"``, about 6 get far more out of a short stream.
    buffer_size : int
        The number of latest rows that the buffer holds.
    n_epochs : int
        The passes that `fit` makes, each in a new random order. `partial_fit` makes one, in order.
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed, or None for a fresh one. In an ensemble, the ensemble's seed is used.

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
    A row's weight counts as that many steps, rounded at random and at most 32, so give weights near
    1. The arithmetic is in float32.

    References
    ----------
    Nabney, "Netlab: Algorithms for Pattern Recognition".

    Examples
    --------
    >>> from fastens.learners import MLP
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
        activation: str = "tanh",
        n_replays: int = 0,
        buffer_size: int = 5000,
        n_epochs: int = 10,
        standardize: bool | str = True,
        random_state: Any = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.activation = activation
        self.n_replays = n_replays
        self.buffer_size = buffer_size
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        n_hidden = check_int("n_hidden", self.n_hidden, 1, 100_000)
        relu = check_choice("activation", self.activation, ["tanh", "relu"]) == "relu"
        bank = make_networks(
            layout, n_hidden, _check_rate("learning_rate", self.learning_rate), relu
        )
        size = check_int("buffer_size", self.buffer_size, 1, 10_000_000)
        n_replays = check_int("n_replays", self.n_replays, 0, 1000)
        return make_replays(layout, bank, n_replays, size) if n_replays else bank

    def _hide_features(self, state: dict[str, Array], hidden: Array) -> None:
        state["hidden_weights"] *= ~hidden[:, :, None]  # they still have their random start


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
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed, or None for a fresh one. In an ensemble, the ensemble's seed is used.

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
    A row's weight counts as that many steps, rounded at random and at most 32, so give weights near
    1. The arithmetic is in float32.

    References
    ----------
    Crammer et al., "Online passive-aggressive algorithms".

    Examples
    --------
    >>> from fastens.learners import LinearSVM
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
        standardize: bool | str = True,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        return make_linears(layout, _check_rate("C", self.C), hinge=True)


class LogisticRegression(_GradientLearner):
    """Logistic regression for any number of classes, with a step size for each weight.

    A weight's steps shrink as its gradients add up, so a rare category still learns fast. A row
    costs the same however many categories its columns have.

    Parameters
    ----------
    learning_rate : float
        The longest step that a weight can take.
    decay : float
        What is left of a weight's past gradients after each of its steps. At 1 the steps shrink
        for ever, as in AdaGrad; below it, the model goes on following a drift.
    n_bins : int
        Each number also gets a weight for each of this many equal ranges of its scaled value, from
        -4 to 4, so that its effect can bend. With 0 the model is linear.
    n_epochs : int
        The passes that `fit` makes, each in a new random order. `partial_fit` makes one, in order.
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed, or None for a fresh one. In an ensemble, the ensemble's seed is used.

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
    A row of weight k makes one step, on k times the gradient.

    References
    ----------
    Duchi, Hazan and Singer, "Adaptive subgradient methods for online learning and stochastic
    optimization".

    Examples
    --------
    >>> from fastens.learners import LogisticRegression
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> LogisticRegression(random_state=0).fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "logistic-regression"

    def __init__(
        self,
        *,
        learning_rate: float = 0.1,
        decay: float = 0.9999,
        n_bins: int = 0,
        n_epochs: int = 10,
        standardize: bool | str = "ranks",
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.decay = decay
        self.n_bins = n_bins
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _build(self, layout: Layout) -> Any:
        rate, decay = (
            _check_rate("learning_rate", self.learning_rate),
            check_float("decay", self.decay, 0, 1),
        )
        return make_logistics(layout, rate, decay, check_int("n_bins", self.n_bins, 0, 1000))
