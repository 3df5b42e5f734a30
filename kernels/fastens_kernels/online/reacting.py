"""Two plain reactions to a drift: start again, or stop being diverse."""

from typing import NamedTuple

from fastens_kernels.arrays import Array, unsigned
from fastens_kernels.drift.detectors import (
    DRIFT,
    WARNING,
    Detectors,
    Rule,
    copy_detector,
    make_detectors,
    reset_detector,
)
from fastens_kernels.jit import implements
from fastens_kernels.online.committee import restart
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Row,
    copy,
    forget,
    learn,
    reset,
    train,
    vote,
)
from fastens_kernels.online.wrapper import active, votes_as_active_member, watch
from fastens_kernels.rng import RESETS, STANDBY, Key, draw


class Resets(NamedTuple):
    """Models that are replaced at a drift: by a new one, or with ``size`` 2 by a standby."""

    state: Array
    members: Bank
    size: int
    detectors: Detectors
    reports: bool


votes_as_active_member(Resets)


def make_resets(layout: Layout, members: Bank, size: int, rule: Rule) -> Resets:
    """Allocate a bank over ``members``, which has ``size`` for each wrapper."""
    state = layout.state(key="u8", active="i8", stale="b1")
    layout.require("active", lambda: ((state["active"] >= 0) & (state["active"] < size)).all())
    return Resets(state, members, size, make_detectors(layout, rule), layout.is_outermost)


@implements(learn, Resets)
def _learn(bank: Resets, m: int, row: Row, label: int, weight: float) -> int:
    state, main = bank.state[unsigned(m)], active(bank, m)
    found = watch(bank, m, row, vote(bank.members, main, row) != label)
    standby = m * bank.size + (bank.size - 1 - state.active)
    both = found == WARNING and bank.size == 2
    if found == DRIFT or (both and state.stale):
        restart(bank.members, main if found == DRIFT else standby, draw(state.key, row.time))
    if found == DRIFT:
        state.active, main = bank.size - 1 - state.active, standby
    else:
        state.stale = found != WARNING  # the stream has been stable since the standby last learned
    for turn in range(1 + both):
        train(bank.members, standby if turn else main, row, label, weight)
    return UNKNOWN


@implements(reset, Resets)
def _reset(bank: Resets, m: int, key: Key) -> None:
    # The first member gets the wrapper's own key: until a drift, wrapping changes nothing.
    state = bank.state[m]
    state.key, state.active, state.stale = draw(key, RESETS), 0, False
    for i in range(bank.size):
        restart(bank.members, m * bank.size + i, draw(key, STANDBY) if i else key)
    reset_detector(bank.detectors, m)
    forget(bank, m)


@implements(copy, Resets)
def _copy(bank: Resets, m: int, source: int) -> None:
    for i in range(bank.size):
        copy(bank.members, m * bank.size + i, source * bank.size + i)
    copy_detector(bank.detectors, m, source)
    bank.state[m].active, bank.state[m].stale = bank.state[source].active, bank.state[source].stale
    forget(bank, m)


class DiverseBaggings(NamedTuple):
    """Ensembles whose setting, such as a Poisson rate, changes for good at the first drift."""

    state: Array
    members: Bank
    size: int
    detectors: Detectors
    reports: bool
    after: float


votes_as_active_member(DiverseBaggings)


def make_diverse_baggings(
    layout: Layout, members: Bank, rule: Rule, after: float
) -> DiverseBaggings:
    """Allocate a bank over ``members``, which has one ensemble for each wrapper."""
    state = layout.state(active="i8?")
    return DiverseBaggings(
        state, members, 1, make_detectors(layout, rule), layout.is_outermost, after
    )


@implements(learn, DiverseBaggings)
def _learn_switch(bank: DiverseBaggings, m: int, row: Row, label: int, weight: float) -> int:
    if watch(bank, m, row, vote(bank.members, m, row) != label) == DRIFT:
        bank.members.state[m].setting = bank.after
    train(bank.members, m, row, label, weight)
    return UNKNOWN


@implements(reset, DiverseBaggings)
def _reset_switch(bank: DiverseBaggings, m: int, key: Key) -> None:
    reset(bank.members, m, key)
    reset_detector(bank.detectors, m)
    forget(bank, m)
