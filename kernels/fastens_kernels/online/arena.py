"""Slots that the members of a bank draw from one store, so that memory follows those in use.

Member m's i-th slot is ``slots[m, i]``. Free slots are a stack, so those that a reset returns are
the first to be used again. Members on different threads share it, under a lock. Which slot a member
gets then varies from run to run, but no result depends on it, and a snapshot renumbers them all.

Nothing can be allocated in the middle of a row. So an arena raises ``full`` while it still has the
``margin`` that one row can take, and the caller grows it before the next.
"""

from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Ints
from fastens_kernels.jit import inline
from fastens_kernels.vector import exchange

LOCK, N_FREE = range(2)


class Arena(NamedTuple):
    """Who has which slot."""

    sizes: Array  # how many each member has
    slots: Codes  # (members, the most that one may have)
    free: Codes
    header: Ints
    full: Array
    margin: int
    copies: bool  # one row may also copy every slot in use


def slots_in_use(arena: Arena, members: Any) -> Codes:
    """Return the slots of some members, one member after another."""
    in_use = np.arange(arena.slots.shape[1]) < arena.sizes[members, None]
    slots: Codes = arena.slots[members][in_use]
    return slots


def hand_out(arena: Arena) -> None:
    """Give the members the first slots, in order, as a snapshot has them."""
    in_use = np.arange(arena.slots.shape[1]) < arena.sizes[:, None]
    arena.slots[in_use] = np.arange(in_use.sum())
    arena.free[:] = np.arange(arena.free.size)[::-1]
    arena.header[N_FREE] = arena.free.size - in_use.sum()


@inline
def resize(arena: Arena, m: int, size: int) -> None:
    """Give a member this many slots, keeping its first. New ones hold what was left in them."""
    while exchange(arena.header, LOCK, 1):
        pass
    n_free = arena.header[N_FREE]
    for i in range(arena.sizes[m] - 1, size - 1, -1):
        arena.free[n_free] = arena.slots[m, i]
        n_free += 1
    for i in range(arena.sizes[m], size):
        n_free -= 1
        arena.slots[m, i] = arena.free[n_free]
    arena.header[N_FREE], arena.sizes[m] = n_free, size
    if n_free < arena.margin + arena.copies * (arena.free.size - n_free):
        arena.full[0] = True
    exchange(arena.header, LOCK, 0)
