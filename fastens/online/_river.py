"""fastens's online models as river classifiers."""

import warnings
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

    The first row that is learned fixes the features and their order. A later row may have them in
    any order, and one that it lacks is a missing value. Other features are ignored, with a warning.

    Parameters
    ----------
    model : online model, optional
        An `OnlineDivBoost` by default. It is trained in place, and keeps what it has learned.

    Attributes
    ----------
    model_ : online model
        The model that learns: `model`, or the default.
    """

    def __init__(self, model: Any = None) -> None:
        if model is not None and not isinstance(model, OnlineClassifier):
            raise TypeError(f"model must be one of fastens's online models, got {model!r}")
        self.model = model
        self.model_: OnlineClassifier = OnlineDivBoost() if model is None else model
        self._warned = False

    @property
    def _multiclass(self) -> bool:
        return True

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """Return an adapter whose model has the same parameters, and by default knows nothing."""
        params = self._get_params() | (new_params or {})
        if not include_attributes:  # river would copy the model with all that it has learned
            return super().clone({k: sklearn.base.clone(v, safe=False) for k, v in params.items()})
        twin = super().clone(params, include_attributes=True)
        if twin.model is not None:
            twin.model_ = twin.model
        return twin

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        """Learn one row."""
        self.model_.learn_one(self._known(x), y)

    def predict_one(self, x: dict[Any, Any], **kwargs: Any) -> Any:
        """Return the class of one row; None until one was learned."""
        return self.model_.predict_one(self._known(x))

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Return the probability of each label learned so far."""
        return self.model_.predict_proba_one(self._known(x))

    def _known(self, x: dict[Any, Any]) -> dict[Any, Any]:
        """Return the row without the features that the model cannot take."""
        keys = getattr(self.model_, "_keys", None)
        if keys is None or tuple(x) == keys:
            return x
        known = {key: x[key] for key in keys if key in x}
        if len(known) < len(x) and not self._warned:
            self._warned = True
            warnings.warn(
                f"ignoring {next(key for key in x if key not in known)!r}, and from now on any "
                "feature that the first row lacked; give that row every feature, with None for a "
                "missing value",
                stacklevel=3,
            )
        return known
