"""What all online ensembles share: members, voting weights and the vote.

An ensemble's bank has ``members``, a bank in which ensemble m owns ``m * L`` to ``m * L + L``;
``weights``, (ensembles, L); ``soft``, true for a vote of probabilities; and ``state.key``.

A negative weight flips a vote between two classes, and is no vote among more. Until some member has
a weight, all count alike.
"""

from fastens_kernels.arrays import Codes, Floats, fill, unsigned
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.online.protocol import (
    Bank,
    Row,
    add_probabilities,
    argmax,
    forget,
    latest_vote,
    poll,
    reset,
    score,
    score_all,
    train_all,
    vote,
)
from fastens_kernels.rng import MEMBERS, POISSON, Key, draw
from fastens_kernels.vector import minimum, select

FAINT = 1e-6
"""The weight of an expert that has earned none, since a slot of weight zero is free."""


@inline
def voting_weight(weight: float, row: Row) -> float:
    """Return the weight with which a member votes."""
    return weight if row.n_classes == 2 else max(weight, 0.0)


@inline
def _is_silent(weights: Floats, row: Row) -> bool:
    for member in range(weights.size):  # noqa: SIM110
        if voting_weight(weights[member], row) != 0:
            return False
    return True


def tally(bank: Bank, m: int, row: Row) -> int:
    """Add up the members' weighted votes in the ensemble's scores."""
    scores, weights = bank.scores[unsigned(m)], bank.weights[unsigned(m)]
    first, size, silent = m * weights.size, weights.size, _is_silent(weights, row)
    while not silent and weights[unsigned(size - 1)] == 0:
        size -= 1
    if not score_all(bank.members, first, size, row):
        for i in range(size):
            if silent or voting_weight(weights[i], row) != 0:
                vote(bank.members, first + i, row)
    zero = one = flipped = 0.0
    fill(scores, 0.0)
    if row.n_classes == 2 and not bank.soft:  # in registers, and not through memory
        for i in range(size):
            weight, chosen = 1.0 if silent else weights[i], latest_vote(bank.members, first + i)
            flipped -= minimum(weight, 0.0)
            zero += select(chosen == 0, weight, 0.0)
            one += select(chosen == 0, 0.0, weight)
    else:
        for i in range(size):
            weight = 1.0 if silent else voting_weight(weights[i], row)
            flipped -= minimum(weight, 0.0)
            if weight != 0 and bank.soft:
                add_probabilities(bank.members, first + i, row, weight, scores)
            elif weight != 0:
                scores[unsigned(latest_vote(bank.members, first + i))] += weight
    scores[0] += zero + flipped
    scores[1] += one + flipped
    return argmax(scores, row.n_classes)


@inline
def add_shares(bank: Bank, m: int, row: Row, weight: float, sums: Floats) -> None:
    """Add each class's share of the vote."""
    scores, norm = bank.scores[m], 0.0
    for k in range(row.n_classes):
        norm += max(scores[k], 0.0)  # a flipped vote can round to just under 0
    for k in range(row.n_classes):
        sums[k] += weight * max(scores[k], 0.0) / norm


def _poll(bank: Bank, m: int, row: Row, votes: Codes, weights: Floats) -> int:
    own = bank.weights[unsigned(m)]
    silent = _is_silent(own, row)
    for i in range(own.size):
        votes[i] = vote(bank.members, m * own.size + i, row)
        weights[i] = 1.0 if silent else voting_weight(own[i], row)
    return int(own.size)


def votes_as_committee(bank: type) -> None:
    """Give an ensemble's bank the verbs of the vote."""
    implements(score, bank)(tally)
    implements(add_probabilities, bank)(add_shares)
    implements(poll, bank)(_poll)


def poll_experts(bank: Bank, m: int, row: Row, votes: Codes, weights: Floats) -> int:
    """Poll the members that have a weight. They all voted when the ensemble was scored."""
    own, n_experts = bank.weights[unsigned(m)], 0
    for i in range(own.size):
        if own[i] > 0:
            votes[unsigned(n_experts)] = latest_vote(bank.members, m * own.size + i)
            weights[unsigned(n_experts)] = own[i]
            n_experts += 1
    return n_experts


def votes_as_experts(bank: type) -> None:
    """Do the same for members that come and go, in slots. A slot of weight zero is free."""
    votes_as_committee(bank)
    implements(poll, bank)(poll_experts)


@inline
def lightest(weights: Floats) -> int:
    """Return the slot for a new expert: the first free one, or else that of the least weight."""
    found = 0
    for i in range(weights.size):
        if weights[i] < weights[unsigned(found)]:
            found = i
    return found


@inline
def train_experts(bank: Bank, m: int, row: Row, label: int, weight: float) -> None:
    """Teach the members that have a weight. The bank's ``counts`` are scratch."""
    weights, counts = bank.weights[unsigned(m)], bank.counts[unsigned(m)]
    for i in range(weights.size):
        counts[i] = weight * (weights[i] > 0)
    train_all(bank.members, m * weights.size, row, label, counts)


@subroutine
def restart(bank: Bank, m: int, key: Key) -> None:
    """Reset a member in mid-stream. It is rare, so its code stays out of the loop."""
    reset(bank, m, key)


@inline
def reset_committee(bank: Bank, m: int, key: Key, weight: float) -> None:
    """Reset every member, and give each this weight."""
    size = bank.weights.shape[1]
    for i in range(size):
        reset(bank.members, m * size + i, draw(draw(key, MEMBERS), i))
        bank.weights[m, i] = weight
    bank.state[m].key = draw(key, POISSON)
    forget(bank, m)
