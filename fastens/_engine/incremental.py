"""Learners that serve both in batch and online."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from fastens._core.checks import check_bool
from fastens._core.schema import Schema
from fastens._engine.base import BatchLearner
from fastens._engine.inputs import read_labels
from fastens._engine.machine import Machine
from fastens._engine.members import Members
from fastens._engine.online import OnlineClassifier
from fastens._engine.streamed import StreamedMembers
from fastens_kernels.arrays import Array
from fastens_kernels.online.stream import RANKED, RAW, STANDARDIZED


def check_scaling(standardize: Any) -> int:
    """Return the scaling that a learner's `standardize` asks for."""
    if isinstance(standardize, str):
        if standardize != "ranks":
            raise TypeError(f"standardize must be True or False, or 'ranks', got {standardize!r}")
        return RANKED
    return STANDARDIZED if check_bool("standardize", standardize) else RAW


class IncrementalLearner(OnlineClassifier, BatchLearner):
    """A learner with one state for batch and online use: `partial_fit` goes on from `fit`."""

    fit = BatchLearner.fit

    def _can_be_member(self) -> bool:
        return True

    def _n_epochs(self) -> int:
        """Return the shuffled passes that `fit` makes, or 0 for one pass in order."""
        return 0

    def _new_members(self) -> Members:
        return StreamedMembers(clone(self), self._n_epochs(), self._scaling())

    def _hide_features(self, state: dict[str, Array], hidden: Array) -> None:
        """Make a bagged member's state ignore the features outside its subspace.

        On its own it is shown every feature. Most learners never use one that was constant.
        """

    def _adopt(self, member: Members, classes: NDArray[Any], schema: Schema) -> None:
        assert isinstance(member, StreamedMembers)
        state = member.layout.snapshot()
        arrays = state.arrays
        self._hide_features(arrays, ~arrays.pop("features"))
        if member.scaler.ranks.sizes.size:
            arrays["stream.ranked"], arrays["stream.n_ranked"] = (
                a[None, None] for a in member.scaler.ranks
            )
        arrays["stream.moments"] = member.scaler.moments[None, None]
        arrays["stream.frequencies"] = member.scaler.frequencies[None, None]
        arrays["stream.n_seen"] = np.array([[len(classes)]])
        arrays["stream.time"] = np.array([[member.n_rows]])
        schema = replace(schema, is_streamed=True, n_first=schema.n_columns)
        self._machine, self.seed_ = Machine(member.learner, schema, state), member.seed
        self._book, self._declared = read_labels(classes, len(classes))[1], []
