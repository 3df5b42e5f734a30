"""Ensembles that learn from a stream and follow its drift, and their test-then-train evaluation.

The catalog finds the models. Type checkers read ``__init__.pyi``, which is written from it.
"""

from fastens._engine import catalog as _catalog
from fastens.online._prequential import prequential
from fastens.online._previous import WithPreviousLabel
from fastens.online._result import PrequentialResult

_MODELS = {entry.class_name: entry.load() for entry in _catalog.named("online").values()}
globals().update(_MODELS)

__all__ = ["PrequentialResult", "WithPreviousLabel", "prequential", *sorted(_MODELS)]  # noqa: PLE0604


def __getattr__(name: str) -> object:
    # The adapter is not in `__all__`, so that ``import *`` works without river.
    if name != "RiverClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fastens.online._river import RiverClassifier

    return RiverClassifier
