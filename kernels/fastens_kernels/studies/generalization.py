"""The thesis's Algorithm 2: diversity on the training rows against error on the others."""

from typing import Any, NamedTuple

from fastens_kernels.arrays import Array, Floats, Ints, Words, unsigned
from fastens_kernels.bits import ONE
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.statistics import Request
from fastens_kernels.rng import MEMBERS, Key, draw
from fastens_kernels.studies.ballots import count_votes
from fastens_kernels.studies.ensembles import cast_votes, set_weights
from fastens_kernels.studies.panel import Panel, gather
from fastens_kernels.studies.sampling import Draw, Population, draw_rows


class Outcomes(NamedTuple):
    """What is kept of each replicate of a block."""

    statistics: Floats  # the measures' STATISTICS, and then the test error
    sizes: Ints  # the number of members, as boosting may stop early
    correct: Array  # (replicates, training rows, members); without replicates if not wanted


@inline
def _unpack(bits: Words, correct: Array) -> None:
    for row in range(correct.shape[0]):
        for member in range(bits.shape[0]):
            correct[row, member] = bits[member, unsigned(row >> 6)] >> unsigned(row & 63) & ONE


@kernel
def generalization(
    ensemble: Any,
    population: Population,
    everything: Panel,
    panel: Panel,
    places: Ints,
    drawn: Draw,
    ballot: Any,
    request: Request,
    seed: Key,
    first: int,
    outcomes: Outcomes,
) -> tuple[int, bool]:
    """Fill ``outcomes`` for the replicates from ``first`` on.

    ``panel`` is ``everything`` unless test rows are drawn too, and the training rows have
    ``places`` in it. Returns the last replicate's number of weights, and whether it was inverted.
    """
    n_weights, inverted = 0, False
    for i in range(outcomes.sizes.size):
        draw_rows(seed, first + i, drawn.deck, drawn.rows)
        if drawn.rows.size > places.size:
            gather(everything, drawn.rows, panel)
        key = draw(draw(seed, first + i), MEMBERS)
        n_members = cast_votes(ensemble, population, drawn, panel, key, ballot)
        n_weights = set_weights(ensemble, n_members, ballot.weights)
        weights, record = ballot.weights[:n_weights], outcomes.statistics[i]
        errors, inverted = count_votes(ballot, panel, places, n_members, weights, request, record)
        record[-1], outcomes.sizes[i] = errors / (panel.n_rows - places.size), n_members
        if outcomes.correct.size:
            _unpack(ballot.train_bits[:n_members], outcomes.correct[i])
    return n_weights, inverted
