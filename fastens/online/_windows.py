"""Single models that are kept fitted to the latest rows."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_bool, check_float, check_int
from fastens._engine.incremental import check_scaling
from fastens._engine.online import OnlineClassifier
from fastens.learners import GaussianNB
from fastens.online._base import Wrapper, check_batches, check_window
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.windowed import make_windoweds
from fastens_kernels.online.windowed_svm import make_windowed_svms


class Windowed(Wrapper):
    """Keep a learner or an ensemble fitted to the latest rows, and to no others.

    Whenever rows leave the window, the model starts again and learns the rest in one pass. So a row
    costs about ``window / period`` times what it costs the model alone.

    Parameters
    ----------
    estimator : online model, optional
        The learner or ensemble to keep fitted. It is a `GaussianNB` by default.
    window : int
        The number of latest rows, up to 1,000,000; with `resize`, the most. About 20 bytes for each
        feature of each row are reserved at the start.
    period : int, optional
        The rows between two moves of the window's start. In between, the model learns new rows
        without forgetting any. By default it is a hundredth of the window, and at least 1.
    resize : bool
        Whether to cut the window also where the classes' means have changed, once the rows since
        then should give a nearest mean classifier less error. Categories and row weights play no
        part in that.
    random_state : int, Generator or None
        The seed. By default the estimator's is used.

    Attributes
    ----------
    window_ : int
        The number of rows to which the model is now fitted.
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
    `resize` is a reconstruction. The likeliest change is where Hotelling's T² between the classes'
    means is greatest, with the features taken to be independent, and it must be significant at 1%.

    A kept row stays scaled as it was when it came. A Hoeffding tree or `DWM` can at most double its
    room in one refit, so it reaches its full size only after a few.

    References
    ----------
    Kuncheva and Žliobaitė, "On the window size for classification in changing environments".

    Examples
    --------
    >>> from fastens.online import Windowed
    >>> X, y = [{"carrier": "UA"}] * 60, ["late"] * 50 + ["on time"] * 10
    >>> Windowed(window=15).fit(X, y).predict_one({"carrier": "UA"})
    'on time'
    """

    _name = "windowed"

    def __init__(
        self,
        estimator: Any = None,
        window: int = 500,
        *,
        period: int | None = None,
        resize: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.window = window
        self.period = period
        self.resize = resize
        self.random_state = random_state

    def _default(self) -> OnlineClassifier:
        return GaussianNB()

    def _build(self, layout: Layout) -> Any:
        window = check_window(layout, "window", self.window)
        return make_windoweds(
            layout,
            self._inner()._build(layout.nested("model", refits=True)),
            window,
            max(window // 100, 1) if self.period is None else check_int("period", self.period, 1),
            check_bool("resize", self.resize),
        )

    @property
    def window_(self) -> int:
        """The number of rows to which the model is now fitted."""
        check_is_fitted(self)
        state = self._machine.bank.state[0]
        return int(state["n_rows"] - state["first"])


class WindowedSVM(OnlineClassifier):
    """A linear SVM that chooses, after each batch, how many of the latest batches to learn.

    It takes the window for which the fewest rows of the newest batch could be wrong if they were
    left out. With more than two classes, each has a plane against the rest. `predict_proba` is a
    softmax of the scores, and not calibrated.

    Parameters
    ----------
    batch_size : int
        The number of rows between two fits.
    max_batches : int
        The longest window, in batches. A window grows by at most one batch at a time.
    C : float
        The price of a row's falling short of the margin. Larger fits the rows more closely.
    n_epochs : int
        The passes of dual coordinate descent for each window, which starts from the next shorter.
    standardize : bool or "ranks"
        Whether to scale the features by their running means and variances. A missing value becomes
        0. ``"ranks"`` averages that z-score with the value's rank, which suits skewed features.
    random_state : int, Generator or None
        The seed, on which no fit depends.

    Attributes
    ----------
    window_ : int
        The number of rows to which the SVM is now fitted.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    n_samples_seen_ : int
        The number of rows learned so far.

    Notes
    -----
    This is a reconstruction from an outline. Joachims's estimate of the error takes rho = 1, and R²
    as the greatest squared length of a row. Of equal windows the longer wins.

    References
    ----------
    Klinkenberg and Joachims, "Detecting concept drift with support vector machines".

    Examples
    --------
    >>> from fastens.online import WindowedSVM
    >>> X, y = [{"carrier": "UA"}, {"carrier": "AA"}] * 200, ["late", "on time"] * 200
    >>> WindowedSVM().fit(X, y).predict_one({"carrier": "UA"})
    'late'
    """

    _name = "windowed-svm"
    _own_learner = "its own SVM"  # as the command line calls it

    def __init__(
        self,
        batch_size: int = 50,
        max_batches: int = 10,
        *,
        C: float = 1.0,
        n_epochs: int = 5,
        standardize: bool | str = True,
        random_state: Any = None,
    ) -> None:
        self.batch_size = batch_size
        self.max_batches = max_batches
        self.C = C
        self.n_epochs = n_epochs
        self.standardize = standardize
        self.random_state = random_state

    def _scaling(self) -> int:
        return check_scaling(self.standardize)

    def _build(self, layout: Layout) -> Any:
        return make_windowed_svms(
            layout,
            *check_batches(layout, self.batch_size, self.max_batches, 8 * layout.n_classes, 100),
            check_float("C", self.C, 0, 1e6, exclusive=True),
            check_int("n_epochs", self.n_epochs, 1, 1000),
        )

    @property
    def window_(self) -> int:
        """The number of rows to which the SVM is now fitted."""
        check_is_fitted(self)
        return int(self._machine.bank.state[0]["window"])
