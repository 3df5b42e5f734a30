"""Panels whose members judge some of the items: counts, Dawid and Skene's EM, and pairs.

Verdicts lie end to end, item by item: those of item i are ``starts[i]:starts[i + 1]``. So time
and memory follow the verdicts given, however sparse the table of items by members is.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Codes, Floats, Ints, unsigned
from fastens_kernels.batch.line import LANES as EXP_LANES
from fastens_kernels.batch.line import exp
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import largest, load, maximum, select, splat, store, total

LANES = 4  # the EM pads its classes to a multiple of this
BLOCK = 32
_NEGLIGIBLE = -600.0  # lower log odds would lead to subnormal numbers, which are slow


class Ballots(NamedTuple):
    """Who gave each verdict, and its class."""

    starts: Ints
    members: Codes
    labels: Codes


@kernel
def extremes(cells: Ints) -> tuple[int, int]:
    """Return the least and the greatest of some integers, in one pass."""
    low = high = cells[0]
    for position in range(len(cells)):
        low, high = min(low, cells[position]), max(high, cells[position])
    return low, high


@kernel
def factorize(cells: Ints, lowest: int, seen: Codes, codes: Codes, firsts: Ints) -> int:
    """Number the integers of a short range as they come; `seen` is -1s. Return how many differ."""
    size = 0
    for position in range(len(cells)):
        slot = unsigned(cells[position] - lowest)
        if seen[slot] < 0:
            seen[slot], firsts[size] = size, cells[position]
            size += 1
        codes[position] = seen[slot]
    return size


@kernel
def recode(codes: Codes, classes: Codes) -> None:
    """Replace each code by its class, and leave the -1 of a gap."""
    for position in range(len(codes)):
        if codes[position] >= 0:
            codes[position] = classes[unsigned(codes[position])]


@kernel
def gather(table: Codes, ballots: Ballots) -> None:
    """List the verdicts of a table of items by members, in which -1 is an abstention."""
    size = 0
    for i in range(table.shape[0]):
        for j in range(table.shape[1]):
            if table[i, j] >= 0:
                ballots.members[unsigned(size)], ballots.labels[unsigned(size)] = j, table[i, j]
                size += 1
        ballots.starts[i + 1] = size


@kernel
def sort_by_counting(
    keys: Codes, names: Codes, labels: Codes, out: tuple[Ints, Codes, Codes]
) -> None:
    """Group verdicts stably by their keys. The starts are zeros, two more than there are keys."""
    starts, sorted_names, sorted_labels = out
    for key in keys:
        starts[unsigned(key + 2)] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for v in range(len(keys)):
        after = unsigned(keys[v] + 1)
        place = unsigned(starts[after])
        sorted_names[place], sorted_labels[place] = names[v], labels[v]
        starts[after] += 1


@kernel
def number_answers(ballots: Ballots, numbers: Codes, answers: Codes) -> None:
    """Look up each verdict in a table of members by classes."""
    for v in range(len(answers)):
        answers[v] = numbers[unsigned(ballots.members[v]), unsigned(ballots.labels[v])]


@kernel
def count_verdicts(ballots: Ballots, by_item: Floats, by_member: Ints, latest: Ints) -> bool:
    """Count each class by item and by member. Return whether a member judged an item twice."""
    is_repeated = False
    for i in range(len(by_item)):
        for v in range(unsigned(ballots.starts[i]), unsigned(ballots.starts[i + 1])):
            member, label = unsigned(ballots.members[v]), unsigned(ballots.labels[v])
            by_item[i, label] += 1
            by_member[member, label] += 1
            is_repeated |= latest[member] == i
            latest[member] = i
    return is_repeated


class Model(NamedTuple):
    """An answer is a pair of a member and a class that it gave. Padded classes have no prior."""

    log_priors: Floats
    log_rates: Floats  # (n_answers, n_classes): the answer's probability, given each truth


@kernel
def expect(
    starts: Ints, answers: Codes, model: Model, items: Ints, beliefs: Floats, odds: Floats
) -> float:
    """Take the E-step for some items, and return the largest change of a belief.

    `odds` is scratch for `BLOCK` items, whose exponentials overlap when taken together.
    """
    change, width = splat(0.0, LANES), beliefs.shape[1]
    for first in range(0, len(items), BLOCK):
        size = min(BLOCK, len(items) - first)
        for row in range(size):
            i = unsigned(items[first + row])
            _score(answers, starts[i], starts[i + 1], model, odds, row * width)
        for place in range(0, size * width, EXP_LANES):
            logs = load(odds, place, EXP_LANES)
            store(odds, place, select(logs > _NEGLIGIBLE, exp(logs), 0.0))
        for row in range(size):
            i, whole = items[first + row], 0.0
            for c in range(0, width, LANES):
                whole += total(load(odds, row * width + c, LANES))
            for c in range(0, width, LANES):
                belief = load(odds, row * width + c, LANES) * (1 / whole)
                change = maximum(change, abs(belief - load(beliefs, (i, c), LANES)))
                store(beliefs, (i, c), belief)
    return largest(change)


@inline
def _score(answers: Codes, start: int, stop: int, model: Model, odds: Floats, place: int) -> None:
    """Write the log of each class's odds against the likeliest."""
    top = -np.inf
    for c in range(0, len(model.log_priors), LANES):
        score = load(model.log_priors, c, LANES)
        for v in range(unsigned(start), unsigned(stop)):
            score += load(model.log_rates, (answers[v], c), LANES)
        store(odds, place + c, score)
        top = max(top, largest(score))
    for c in range(place, place + len(model.log_priors), LANES):
        store(odds, c, load(odds, c, LANES) - top)


@kernel
def tally(starts: Ints, answers: Codes, beliefs: Floats, tallies: Floats, sizes: Floats) -> None:
    """Add each item's beliefs to the tallies of its answers, and to the sizes of the classes."""
    for i in range(len(beliefs)):
        if starts[i] == starts[i + 1]:
            continue
        for c in range(0, beliefs.shape[1], LANES):
            belief = load(beliefs, (i, c), LANES)
            store(sizes, c, load(sizes, c, LANES) + belief)
            for v in range(unsigned(starts[i]), unsigned(starts[i + 1])):
                place = answers[v], c
                store(tallies, place, load(tallies, place, LANES) + belief)


class Careers(NamedTuple):
    """The same verdicts member by member: those of member j are ``starts[j]:starts[j + 1]``."""

    starts: Ints
    items: Codes
    labels: Codes


class Meetings(NamedTuple):
    """What one member shares with each later one. All but `met` is zero between members."""

    met: Codes  # those with whom it shares an item
    sums: Floats  # (n_members, N_SUMS)
    labels: Codes  # (n_members, 2, n_classes): how often each of the two gave each class


# The columns of a pair. CHANCE is the sum over classes of the product of the two members' counts.
FIRST, SECOND, SHARED, AGREED, CHANCE, FIRST_WRONG, SECOND_WRONG, BOTH_WRONG = range(8)
N_SUMS = 8
_VISITS_A_CALL = 1 << 24  # of verdicts, before Python gets a chance to see Ctrl-C


@kernel
def compare_members(
    ballots: Ballots, careers: Careers, beliefs: Floats, own: Meetings, first: int, pairs: Floats
) -> tuple[int, int]:
    """Write a row for each pair that shares an item, from the member `first` on, while they fit.

    Errors are expected counts, under the beliefs. Return the next member and the number of rows.
    """
    n_members, size, work = len(own.met), 0, 0
    while first < n_members and size + n_members <= len(pairs) and work < _VISITS_A_CALL:
        n_met = 0
        for v in range(careers.starts[first], careers.starts[first + 1]):
            item = careers.items[v]
            n_met = _meet(ballots, beliefs[item], item, first, careers.labels[v], own, n_met)
            work += ballots.starts[item + 1] - ballots.starts[item]
        for position in range(n_met):
            _write_pair(own, first, own.met[position], pairs[size + position])
        size, first = size + n_met, first + 1
    return first, size


@inline
def _meet(
    ballots: Ballots, belief: Floats, item: int, first: int, label: int, own: Meetings, n_met: int
) -> int:
    wrong = 1 - belief[label]
    for v in range(unsigned(ballots.starts[item]), unsigned(ballots.starts[item + 1])):
        if ballots.members[v] <= first:
            continue
        second, other = unsigned(ballots.members[v]), unsigned(ballots.labels[v])
        if own.sums[second, SHARED] == 0:
            own.met[n_met] = second
            n_met += 1
        agrees = ballots.labels[v] == label
        own.sums[second, SHARED] += 1
        own.sums[second, AGREED] += agrees
        own.sums[second, FIRST_WRONG] += wrong
        own.sums[second, SECOND_WRONG] += 1 - belief[other]
        own.sums[second, BOTH_WRONG] += wrong - (not agrees) * belief[other]
        own.labels[second, 0, unsigned(label)] += 1
        own.labels[second, 1, other] += 1
    return n_met


@inline
def _write_pair(own: Meetings, first: int, second: int, pair: Floats) -> None:
    for column in range(N_SUMS):
        pair[column], own.sums[second, column] = own.sums[second, column], 0
    pair[FIRST], pair[SECOND] = first, second
    for c in range(own.labels.shape[2]):
        pair[CHANCE] += float(own.labels[second, 0, c]) * own.labels[second, 1, c]
        own.labels[second, 0, c] = own.labels[second, 1, c] = 0
