"""Online models, learners and detectors by name, for the studies and the command line alike."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from fastens._core.checks import check_choice, check_int, refuse_class
from fastens._engine.catalog import PRESETS, model_names, named
from fastens.studies._running.identity import identity

LEARNERS, DETECTORS, MODELS = named("learners"), named("drift"), model_names()
_WITH_MLPS = ("dwm", "reset-on-drift", *PRESETS)  # as in the thesis, whatever their classes take


def make_learner(learner: Any) -> Any:
    """Return an unfitted online learner, given its name or an instance."""
    from sklearn.base import clone

    from fastens._engine.incremental import IncrementalLearner

    if isinstance(learner, str):
        return LEARNERS[check_choice("learner", learner, LEARNERS)].load()()
    refuse_class("learner", learner)
    if not isinstance(learner, IncrementalLearner):
        raise TypeError(
            f"learner must be one of {', '.join(LEARNERS)}, or an online learner of "
            f"fastens.learners such as MLP(); got {learner!r}"
        )
    return clone(learner)


def learner_for(model: str, learner: Any) -> Any:
    """Return `learner`, or the name of the model's own if that is None or cannot be changed."""
    if model in _WITH_MLPS:
        return "mlp" if learner is None else learner
    kind = named("online")[model].load()
    if learner is not None and _takes_learner(kind):
        return learner
    return own_learner(kind())


def own_learner(model: Any) -> str:
    """Return the name of the learner inside an online model."""
    return str(getattr(model, "_own_learner", None) or model._learner()._name)


def _takes_learner(kind: type) -> bool:
    return "estimator" in inspect.signature(kind).parameters


def make_detector(detector: Any) -> Any:
    """Return a drift detector, given its name or an instance."""
    from fastens.drift._base import Detector

    if isinstance(detector, str):
        return DETECTORS[check_choice("detector", detector, DETECTORS)].load()()
    refuse_class("detector", detector)
    if not isinstance(detector, Detector):
        raise TypeError(
            f"detector must be one of {', '.join(DETECTORS)}, or a detector of fastens.drift "
            f"such as DDM(); got {detector!r}"
        )
    return detector


def make_model(name: str, learner: Any, *, n_members: int | None = None, **settings: Any) -> Any:
    """Build a named model. Each of its classes takes those settings that it has, unless None."""
    from fastens.learners import HoeffdingTree
    from fastens.online._base import Wrapper

    layers, preset = PRESETS.get(check_choice("a model", name, MODELS), ((name,), {}))
    settings |= preset
    if n_members is not None:
        size = check_int("n_members", n_members, 1)
        settings |= {"n_estimators": size, "max_estimators": size}
    kinds = [named("online")[layer].load() for layer in layers]
    if kinds and not _takes_learner(kinds[0]):
        return kinds[0](**_accepted(kinds[0], settings))
    model = make_learner(learner := learner_for(name, learner))
    for kind in kinds:
        default = kind()._default()
        if isinstance(default, Wrapper):
            # Members keep their own detectors: each skips rows, so a schedule would fire late.
            model = default.set_params(estimator=model)
        elif isinstance(default, HoeffdingTree) and learner == default._name:
            model = None  # a forest has its own settings of the trees
        model = kind(model, **_accepted(kind, settings))
    return model if kinds else model.set_params(**_accepted(type(model), settings))


def _accepted(kind: type, settings: dict[str, Any]) -> dict[str, Any]:
    names = inspect.signature(kind).parameters
    return {name: value for name, value in settings.items() if name in names and value is not None}


def check_models(models: Any, choices: Iterable[str] = MODELS) -> list[str]:
    """Return the distinct names of one or several models."""
    names = [check_choice("a model", name, choices) for name in listed("models", models)]
    return list(dict.fromkeys(names))


def name_models(models: Any) -> dict[str, Any]:
    """Return one model's name, several, or a dict of names or estimators, as such a dict."""
    if isinstance(models, Mapping):
        if others := [
            key for key in listed("models", models) if not isinstance(key, str) or not key
        ]:
            raise TypeError(f"the keys of models must be names, got {others[0]!r}")
        return dict(models)
    names = [models] if hasattr(models, "get_params") else listed("models", models)
    for model in names:
        if hasattr(model, "get_params"):
            raise TypeError(f"an estimator needs a name: pass models={{'mine': {model!r}}}")
    return {str(name): name for name in names}


def describe_models(models: Mapping[str, Any]) -> dict[str, Any]:
    """Return the manifest's parameters for some models. One that is only a name needs no more."""
    own = {name: identity(model) for name, model in models.items() if model != name}
    return {"models": list(models)} | ({"estimators": own} if own else {})


def adopt_model(name: str, model: Any, detector: Any) -> Any:
    """Return a copy of a user's online model. If it takes a detector and has none, it gets this."""
    from sklearn.base import clone

    from fastens._engine.online import OnlineClassifier

    refuse_class(f"the model {name!r}", model)
    if not isinstance(model, OnlineClassifier):
        raise TypeError(
            f"the model {name!r} must be a name such as 'keep', or one of fastens's online models "
            f"such as OnlineDivBoost(); got {model!r}"
        )
    lacks_detector = getattr(model, "detector", "takes none") is None
    return clone(model).set_params(detector=detector) if lacks_detector else clone(model)


def listed(name: str, values: Any) -> list[Any]:
    """Return one value, or several, as a list."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    items = list(values) if is_many else [values]
    if not items:
        raise ValueError(f"{name} is empty: give at least one")
    return items


def learner_identity(learner: Any) -> str:
    """Check a study's learner, which may be None, and spell it for the manifest."""
    return "each model's usual learner" if learner is None else identity(make_learner(learner))
