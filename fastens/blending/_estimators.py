"""Blends of scikit-learn models, which are scikit-learn models themselves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)
from sklearn.utils import assert_all_finite, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fastens._core.checks import check_bool, check_int, refuse_class, resolve_jobs, resolve_seed
from fastens.blending._blend import blend
from fastens.blending._fitting import TrainingData
from fastens.blending._metrics import check_metric
from fastens.measures._members import named_models
from fastens.measures._outputs import output_of
from fastens.measures._row_weights import check_row_weights
from fastens_kernels.arrays import Array, Floats


class _Blending(BaseEstimator):
    """What the classifier and the regressor share: all but the kind of output."""

    def __init__(
        self,
        estimators: Any,
        metric: str | Callable[..., float] | None = None,
        *,
        n_steps: int = 100,
        max_members: int | None = None,
        n_bags: int = 1,
        cv: Any = 5,
        prefit: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.metric = metric
        self.n_steps = n_steps
        self.max_members = max_members
        self.n_bags = n_bags
        self.cv = cv
        self.prefit = prefit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        members = [get_tags(model).input_tags for model in self._models().values()]
        tags.input_tags.allow_nan = all(each.allow_nan for each in members)
        tags.input_tags.sparse = all(each.sparse for each in members)
        return tags

    def _models(self) -> dict[Any, Any]:
        if not isinstance(self.estimators, list | tuple | Mapping):
            raise TypeError("estimators must be a list of models or of (name, model), or a dict")
        models, names = named_models(self.estimators)
        for model in models:
            refuse_class("each of estimators", model)
        if names is not None and len(set(names)) < len(names):
            raise ValueError(f"the names of estimators must differ, got {names}")
        return dict(enumerate(models) if names is None else zip(names, models, strict=True))

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose the weights on out-of-fold predictions, and fit the members that earn any.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            It goes to the members as it is. Fitted members must not have been trained on it.
        y : array-like of shape (n_samples,)
            The true classes or numbers.
        sample_weight : array-like of shape (n_samples,), optional
            For the members' ``fit``, and for the metric.
        groups : array-like of shape (n_samples,), optional
            Rows of one group stay in one fold.

        Returns
        -------
        self
            The model itself.
        """
        models, seed = self._models(), resolve_seed(self.random_state)
        if check_bool("prefit", self.prefit):
            models = {name: FrozenEstimator(model) for name, model in models.items()}
        for model in models.values():
            if is_regressor(model) if is_classifier(self) else is_classifier(model):
                kind = "regressor" if is_regressor(model) else "classifier"
                raise TypeError(f"{type(model).__name__} is a {kind}, unlike {type(self).__name__}")
        metric = self.metric or ("log_loss" if is_classifier(self) else "rmse")
        check_metric(metric)
        validate_data(self, X, y, skip_check_array=True)
        X, truth = indexable(X, column_or_1d(y, warn=True))
        assert_all_finite(truth, input_name="y")
        checked = check_row_weights(sample_weight, len(truth))
        weights = None if checked is None else checked.given
        classes = self._read_classes(truth, weights, models)
        data = TrainingData(X, truth, weights, classes)

        parallel = Parallel(resolve_jobs(self.n_jobs), prefer="threads")
        outputs = data.out_of_fold(models, lambda: self._split(X, truth, groups, seed), parallel)
        self.result_ = blend(
            outputs,
            truth if classes is None else np.searchsorted(classes, truth),
            metric,
            self.n_steps,
            self.max_members,
            None,
            sample_weight=weights,
            random_state=seed,
            n_jobs=self.n_jobs,
            n_bags=self.n_bags,
        )
        self.predictions_, self.weights_ = outputs, self.result_.weights
        kept = self.weights_.index[self.weights_ > 0]
        members = parallel(delayed(data.fit_member)(models[name], None) for name in kept)
        self._members = dict(zip(kept, members, strict=True))
        self.estimators_ = {name: member.model for name, member in self._members.items()}
        return self

    def _read_classes(self, y: Array, weights: Floats | None, models: Any) -> NDArray[Any] | None:
        return None

    def _split(self, X: Any, y: Array, groups: Any, seed: int) -> list[tuple[Array, Array]]:
        if isinstance(self.cv, int | np.integer):
            kinds = (
                (KFold, StratifiedKFold) if groups is None else (GroupKFold, StratifiedGroupKFold)
            )
            kind, n_folds = kinds[is_classifier(self)], check_int("cv", self.cv, 2)
            splitter = kind(n_folds, shuffle=True, random_state=seed % 2**32)
        else:
            splitter = check_cv(self.cv, y, classifier=is_classifier(self))
        splits = list(splitter.split(X, y, groups))
        if not np.array_equal(np.sort(np.concatenate([test for _, test in splits])), range(len(y))):
            raise ValueError("cv must hold out every row exactly once")
        return splits

    def _member_outputs(self, X: Any) -> dict[Any, Floats]:
        check_is_fitted(self)
        classes = getattr(self, "classes_", None)
        return {name: output_of(member, X, classes) for name, member in self._members.items()}

    def _blend(self, X: Any) -> Floats:
        outputs = self._member_outputs(X)
        return self.result_.predict(outputs)


class BlendingClassifier(ClassifierMixin, _Blending):
    """A weighted mean of any classifiers' probabilities, with the weights that `blend` chooses.

    `fit` predicts each row with copies of the models that have not learned it, chooses the weights
    on those predictions, and fits again only the models that earned any.

    Parameters
    ----------
    estimators : list or dict
        Any classifiers with scikit-learn's interface, or pairs of a name and a model. Each is
        cloned, unless it is wrapped in scikit-learn's ``FrozenEstimator``. It is trained on the
        positions of the sorted classes, so key its ``class_weight`` by 0, 1, 2 and so on.
    metric : str or callable, optional
        As in `blend`; by default ``"log_loss"``. A function gets the classes' positions.
    n_steps : int
        The number of additions to the blend. A model's weight is its share of them.
    max_members : int, optional
        The most models that may have weight. There is no limit by default.
    n_bags : int
        With more than one, the weights are averaged over that many selections, each among a random
        half of the models. That overfits less when rows are few.
    cv : int or splitter, default=5
        The folds of the out-of-fold predictions. A number of folds is shuffled and stratified.
    prefit : bool
        Whether all the models are fitted already. `fit` then only chooses their weights, and must
        be given rows that they have not seen.
    random_state : int, Generator or None
        The seed of the folds and the bags, or None for a fresh one. The models keep their own.
    n_jobs : int, optional
        The number of threads that fit the models and choose the blend: one by default, and every
        core for -1.

    Attributes
    ----------
    weights_ : pandas.Series
        Each model's weight, by name or position.
    estimators_ : dict
        The fitted models that have weight.
    result_ : BlendResult
        The blend's explanation.
    predictions_ : dict
        Each model's out-of-fold predictions. Pass them to `blend` for a ``cv_score``.
    classes_ : ndarray
        The sorted labels, with any that only the fitted models know.

    Notes
    -----
    Store a blend with `pickle`, as you do its models: `fastens.save` does not take it.

    References
    ----------
    Caruana, Niculescu-Mizil, Crew and Ksikes, "Ensemble Selection from Libraries of Models".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from fastens.blending import BlendingClassifier
    >>> models = {"bayes": GaussianNB(), "guess": DummyClassifier()}
    >>> model = BlendingClassifier(models, random_state=0).fit(*load_iris(return_X_y=True))
    >>> model.weights_.idxmax(), model.predict([[5.1, 3.5, 1.4, 0.2]]).tolist()
    ('bayes', [0])
    """

    def _read_classes(self, y: Array, weights: Floats | None, models: Any) -> NDArray[Any]:
        check_classification_targets(y)
        if len(np.unique(y if weights is None else y[weights > 0])) < 2:
            raise ValueError("y has only one class of any weight; a blend needs two or more")
        self.classes_ = np.unique(y)
        for model in models.values():  # a fitted one may know a rare class that these rows lack
            known = getattr(model, "classes_", []) if isinstance(model, FrozenEstimator) else []
            if set(self.classes_.tolist()) < set(known):
                self.classes_ = np.unique(known)
        return self.classes_

    def predict_proba(self, X: Any) -> Floats:
        """Return the blend's probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        return self._blend(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest class. Of tied classes, the first wins.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        winners = self._blend(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class BlendingRegressor(RegressorMixin, _Blending):
    """A weighted mean of any regressors, with the weights that `blend` chooses.

    `fit` predicts each row with copies of the models that have not learned it, chooses the weights
    on those predictions, and fits again only the models that earned any.

    Parameters
    ----------
    estimators : list or dict
        Any regressors with scikit-learn's interface, or pairs of a name and a model. Each is
        cloned, unless it is wrapped in scikit-learn's ``FrozenEstimator``.
    metric : str or callable, optional
        ``"rmse"``, which is the default; ``"mae"``; or a loss function, as in `blend`.
    n_steps : int
        The number of additions to the blend. A model's weight is its share of them.
    max_members : int, optional
        The most models that may have weight. There is no limit by default.
    n_bags : int
        With more than one, the weights are averaged over that many selections, each among a random
        half of the models. That overfits less when rows are few.
    cv : int or splitter
        The folds of the out-of-fold predictions. A number of folds is shuffled.
    prefit : bool
        Whether all the models are fitted already. `fit` then only chooses their weights, and must
        be given rows that they have not seen.
    random_state : int, Generator or None
        The seed of the folds and the bags, or None for a fresh one. The models keep their own.
    n_jobs : int, optional
        The number of threads that fit the models and choose the blend: one by default, and every
        core for -1.

    Attributes
    ----------
    weights_ : pandas.Series
        Each model's weight, by name or position.
    estimators_ : dict
        The fitted models that have weight.
    result_ : BlendResult
        The blend's explanation.
    predictions_ : dict
        Each model's out-of-fold predictions. Pass them to `blend` for a ``cv_score``.

    Notes
    -----
    Store a blend with `pickle`, as you do its models: `fastens.save` does not take it.

    References
    ----------
    Caruana, Niculescu-Mizil, Crew and Ksikes, "Ensemble Selection from Libraries of Models".

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> from fastens.blending import BlendingRegressor
    >>> X, y = [[i] for i in range(10)], range(0, 20, 2)
    >>> model = BlendingRegressor([DummyRegressor(), LinearRegression()]).fit(X, y)
    >>> model.weights_.tolist(), model.predict([[50]]).round().tolist()
    ([0.0, 1.0], [100.0])
    """

    def predict(self, X: Any) -> Floats:
        """Return the blend's prediction.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A number for each row.
        """
        return self._blend(X)
