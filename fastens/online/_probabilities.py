"""The probabilities that a model gives along a stream, as `predict_proba` would give them."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastens._engine.base import lead_with
from fastens._engine.rows import learning_events
from fastens.online._base import Wrapper
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.online.stream import Script


class HardVotesWarning(UserWarning):
    """A log-loss was asked of shares of a hard vote."""


def votes_hard(model: Any) -> bool:
    """Tell whether a model's probabilities are only shares of a hard vote."""
    model = model._machine.blueprint if hasattr(model, "_machine") else model
    while isinstance(model, Wrapper):
        model = model._inner()
    return getattr(model, "voting", None) == "hard"


def settle_lone_class(probabilities: Floats, script: Script, n_seen: int) -> None:
    """Give probability 1 to the first class in the events before a second was learned.

    A model keeps a slot for a second class from the start. It knew `n_seen` before the script.
    """
    if n_seen > 1:
        return
    teaches = learning_events(script) & (script.y[script.rows] > 0)
    alone = slice(teaches.argmax() + 1 if teaches.any() else None)  # a row is predicted first
    probabilities[alone] = 0
    probabilities[alone, 0] = 1


def by_sorted_class(blocks: list[Floats], predictions: Codes, model: Any) -> Floats:
    """Join blocks, whose columns are the classes met so far, under the model's `classes_`."""
    positions, start = model._positions(), 0
    table = np.zeros((len(predictions), len(model.classes_)))
    for block in blocks:
        table[start : start + len(block), positions[: block.shape[1]]] = block
        start += len(block)
    lead_with(table, (np.arange(len(table)), positions[predictions]))
    table[predictions < 0] = np.nan
    return table
