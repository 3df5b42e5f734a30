"""fastens's online models as river classifiers."""

from typing import Any, Self

import sklearn.base

from fastens._engine.online import OnlineClassifier
from fastens.online._ensembles import OnlineDivBoost

try:
    from river import base
except ModuleNotFoundError as error:
    raise ImportError("RiverClassifier needs river: pip install 'fastens[river]'") from error


class RiverClassifier(base.Classifier):
    """One of fastens's online models, for river's pipelines and evaluation.

    A row may have its features in any order, and one that it lacks is a missing value. Text is a
    category. A new feature or category is learned from the first row that teaches it.

    Parameters
    ----------
    model : online model, optional
        An `OnlineDivBoost` by default. It is trained in place, and keeps what it has learned.

    Attributes
    ----------
    model_ : online model
        The model that learns: `model`, or the default.

    Notes
    -----
    Its predictions are those of `prequential`, which is far faster, as river calls Python for every
    row. river does not score the first row, which has no prediction; `prequential` counts it as
    wrong.

    It passes ``river.checks``, except ``check_shuffle_features_no_impact`` for MLPs: the order of
    the first row decides which feature gets which random weight.

    References
    ----------
    Montiel et al., "River: machine learning for streaming data in Python".

    Examples
    --------
    >>> from fastens.online import RiverClassifier
    >>> model = RiverClassifier()
    >>> model.learn_one({"carrier": "UA", "delay": 3.5}, "late")
    >>> model.predict_one({"carrier": "UA"})
    'late'
    """

    def __init__(self, model: Any = None) -> None:
        if model is not None and not isinstance(model, OnlineClassifier):
            raise TypeError(f"model must be one of fastens's online models, got {model!r}")
        self.model = model
        self.model_: OnlineClassifier = OnlineDivBoost() if model is None else model

    @property
    def _multiclass(self) -> bool:
        return True

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """Return an adapter whose model has the same parameters, and by default knows nothing.

        Parameters
        ----------
        new_params : dict, optional
            Parameters to change, as in river.
        include_attributes : bool
            Whether the copy keeps what the model has learned.

        Returns
        -------
        RiverClassifier
            The new adapter.
        """
        params = self._get_params() | (new_params or {})
        if not include_attributes:  # river would copy the model with all that it has learned
            return super().clone({k: sklearn.base.clone(v, safe=False) for k, v in params.items()})
        twin = super().clone(params, include_attributes=True)
        if twin.model is not None:
            twin.model_ = twin.model
        return twin

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one row.

        Parameters
        ----------
        x : dict
            The row's features by name.
        y : label
            The row's true class.
        w : float
            How many rows it counts as.
        """
        self.model_.learn_one(x, y, w)

    def predict_one(self, x: dict[Any, Any], **kwargs: Any) -> Any:
        """Return the class of one row; None until one was learned.

        Parameters
        ----------
        x : dict
            The row's features by name.
        **kwargs
            Further arguments of river's, which are ignored.

        Returns
        -------
        label or None
            The predicted class.
        """
        return self.model_.predict_one(x)

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Return the probability of each label learned so far.

        Parameters
        ----------
        x : dict
            The row's features by name.
        **kwargs
            Further arguments of river's, which are ignored.

        Returns
        -------
        dict
            The probabilities by label.
        """
        return self.model_.predict_proba_one(x)
