"""What a batch ensemble asks of its members.

A *bank* is a named tuple of arrays that holds all members of one kind. A kind of learner gives
these verbs their bodies for its bank, and every batch ensemble then runs on it, compiled.
"""

from typing import Any, NamedTuple, TypeAlias

from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.jit import verb
from fastens_kernels.rng import Key

Bank: TypeAlias = Any


class TrainingSet(NamedTuple):
    """The training rows. Labels and weights change between members, so they travel apart."""

    X: Floats
    order: Codes  # see trees.order; empty for learners that do not need it
    n_classes: int


@verb
def fit(
    bank: Bank,
    member: int,
    sample: TrainingSet,
    y: Codes,
    weights: Floats,
    features: Array,
    key: Key,
) -> None:
    """Fit a member afresh on the features marked true. Rows of weight zero do not exist."""
    raise NotImplementedError


@verb
def predict(bank: Bank, member: int, X: Floats, classes: Codes) -> None:
    """Set a member's class for every row."""
    raise NotImplementedError


@verb
def predict_sample(bank: Bank, member: int, sample: TrainingSet, classes: Codes) -> None:
    """Do as ``predict`` for the rows that the member was fitted on."""
    predict(bank, member, sample.X, classes)


@verb
def has_room(bank: Bank, member: int, n_rows: int) -> bool:
    """Tell whether one more member should fit. If not, the caller grows the bank."""
    return True


@verb
def overflowed(bank: Bank, member: int) -> bool:
    """Tell whether a fit ran out of room after all. If so, the caller grows the bank and refits."""
    return False
