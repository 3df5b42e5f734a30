"""The thesis's Algorithm 2: diversity on the training rows against error on the others."""

from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Floats, Ints, Words, fill, signed, unsigned
from fastens_kernels.bits import ONE, empty_bits, majority, row_mask
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.margins import weighted_margins
from fastens_kernels.measures.statistics import Request, measure
from fastens_kernels.rng import MEMBERS, Key, draw
from fastens_kernels.studies.ensembles import cast_votes, set_weights
from fastens_kernels.studies.panel import Panel, gather
from fastens_kernels.studies.sampling import Draw, Population, draw_rows
from fastens_kernels.vector import popcount, to_bits


class Ballot(NamedTuple):
    """The votes of the latest replicate."""

    bits: Words  # of each member, on the panel
    right: Words  # of the ensemble, on the panel
    train_bits: Words
    places: Ints  # where the training rows are in the panel
    weights: Floats


def make_ballot(n_members: int, n_train: int, n_panel: int) -> Ballot:
    """Return an empty ballot."""
    return Ballot(
        empty_bits(n_members, n_rows=n_panel),
        empty_bits(n_rows=n_panel),
        empty_bits(n_members, n_rows=n_train),
        np.arange(n_train, dtype=np.int64),
        np.zeros(n_members),
    )


@inline
def _vote(bits: Words, weights: Floats, n_rows: int, places: Ints, right: Words) -> tuple[int, int]:
    """Return the ensemble's number of errors on the training rows, and on the panel's others."""
    if weights.size:
        fill(right, 0)
        for row in range(0, n_rows, 32):
            right[row >> 6] |= to_bits(weighted_margins(bits, weights, row) > 0) << (row & 63)
    else:
        majority(bits, right)
    train_errors, errors = places.size, n_rows
    for i in range(places.size):
        train_errors -= signed(right[unsigned(places[i] >> 6)]) >> (places[i] & 63) & 1
    for word in range(right.size):
        errors -= signed(popcount(right[word] & row_mask(n_rows, word)))
    return train_errors, errors - train_errors


@inline
def _invert(bits: Words, n_rows: int) -> None:
    for word in range(bits.shape[1]):
        mask = row_mask(n_rows, word)
        for member in range(bits.shape[0]):
            bits[member, word] ^= mask


@inline
def _extract(bits: Words, places: Ints, train_bits: Words) -> None:
    """Copy the training rows' bits."""
    for first in range(0, places.size, 64):
        for member in range(bits.shape[0]):
            train_bits[member, first >> 6] = 0
        for i in range(first, min(first + 64, places.size)):
            word, bit = unsigned(places[i] >> 6), unsigned(places[i] & 63)
            for member in range(bits.shape[0]):
                vote = bits[member, word] >> bit & ONE
                train_bits[member, unsigned(first >> 6)] |= vote << unsigned(i & 63)


@kernel
def generalization(
    ensemble: Any,
    population: Population,
    everything: Panel,
    panel: Panel,
    drawn: Draw,
    ballot: Ballot,
    request: Request,
    seed: Key,
    first: int,
    records: Floats,
) -> tuple[int, int, bool]:
    """Fill ``records`` for the replicates from ``first`` on: the statistics, then the test error.

    ``panel`` is ``everything`` unless test rows are drawn too. Returns the last replicate's
    number of members, its number of weights, and whether it was inverted.
    """
    n_train, n_members, n_weights, inverted = drawn.y.size, 0, 0, False
    places = ballot.places if drawn.rows.size > n_train else drawn.rows
    for i in range(records.shape[0]):
        draw_rows(seed, first + i, drawn.deck, drawn.rows)
        if drawn.rows.size > n_train:
            gather(everything, drawn.rows, panel)
        key = draw(draw(seed, first + i), MEMBERS)
        n_members = cast_votes(ensemble, population, drawn, panel, key, ballot.bits)
        n_weights = set_weights(ensemble, n_members, ballot.weights)
        bits, weights = ballot.bits[:n_members], ballot.weights[:n_weights]

        train_errors, test_errors = _vote(bits, weights, panel.n_rows, places, ballot.right)
        inverted = 2 * train_errors > n_train
        if inverted:
            _invert(bits, panel.n_rows)
            errors = _vote(bits, weights, panel.n_rows, places, ballot.right)
            inverted = errors[0] < train_errors  # a tied vote is wrong either way
            if inverted:
                test_errors = errors[1]
            else:
                _invert(bits, panel.n_rows)

        _extract(bits, places, ballot.train_bits)
        measure(ballot.train_bits[:n_members], n_train, weights, None, request, records[i])
        records[i, -1] = test_errors / (panel.n_rows - n_train)
    return n_members, n_weights, inverted
