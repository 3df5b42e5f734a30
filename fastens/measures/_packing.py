"""Tables of votes to packed bits and back, a tile at a time so that no temporary is large."""

import warnings
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.labels import (
    TILE,
    Codebook,
    Codes,
    as_array,
    check_label_sets,
    class_array,
    is_by_column,
    is_pandas,
    show_labels,
    tiles,
)
from fastens._core.wording import counted
from fastens.measures._inputs import check_oracle
from fastens_kernels.arrays import Words
from fastens_kernels.bits import empty_bits, pack

SHIFTED = "some members seem to code the classes unlike y"
_SAMPLED_VOTES = 1 << 22


class Labels(NamedTuple):
    """What the bits do not say. With two classes, they and the truth imply every vote."""

    classes: NDArray[Any]
    truth: Codes  # positions in `classes`
    codes: Codes | None  # likewise, (n_samples, n_members); only for more than two classes

    def take(self, rows: Any, members: NDArray[np.intp]) -> "Labels":
        """Return the labels of these members on these rows, or on all if ``rows`` is None."""
        classes, truth, codes = self
        if codes is not None:
            codes = codes.take(members, axis=1) if rows is None else codes[np.ix_(rows, members)]
        return Labels(classes, truth if rows is None else truth[rows], codes)


def pack_oracle(correct: Any) -> Words:
    """Pack a table of right-or-wrong outputs."""
    bits = empty_bits(correct.shape[1], n_rows=len(correct))
    if not is_pandas(correct) and correct.dtype == bool and correct.flags.carray:
        _pack_tile(correct, bits, 0)
        return bits
    for rows, members in tiles(correct):
        tile = correct.iloc[rows, members] if is_pandas(correct) else correct[rows, members]
        _pack_tile(check_oracle(np.asarray(tile)), bits[members], rows.start)
    return bits


def pack_labels(predictions: Any, y: Any, known: Collection[Any] = ()) -> tuple[Words, Labels]:
    """Pack a table of predicted labels. The members can predict ``known``, even if none does."""
    y = _check_truth(y, predictions.shape)
    book = Codebook("y")
    truth = book.encode(y)
    true = book.sorted()
    book, truth = Codebook("predictions", true), _recode(truth, book, true)
    bits, codes = _scan(predictions, truth, book)

    classes = book.sorted()
    if len(classes) > len(true):  # rare: a label that y lacks, so the codes may have to move
        book, truth = Codebook("predictions", classes), _recode(truth, book, classes)
        bits, codes = _scan(predictions, truth, book)
    labels = Labels(class_array(classes), truth, codes)
    if not set(true) <= set(known) and (len(classes) > len(true) or book.has_fractions()):
        predicted = [classes[code] for code in _predicted(bits, labels)]
        check_label_sets(true, predicted)
        if codes is not None and len(true) > 2 and set(true) <= set(predicted):  # so far unsaid
            _warn_of_shifts(labels, codes)
    return bits, labels


def unpack(bits: Words, n_samples: int) -> NDArray[np.bool_]:
    """Return the booleans of shape (n_samples, n_members) that ``bits`` stand for."""
    return np.unpackbits(bits.view(np.uint8), axis=1, count=n_samples, bitorder="little").T.view(
        bool
    )


def unpack_codes(bits: Words, labels: Labels) -> Codes:
    """Return each vote's position in the classes."""
    if labels.codes is not None:
        return labels.codes
    codes: Codes = np.equal(unpack(bits, len(labels.truth)), labels.truth[:, None]).view(np.uint8)
    return codes


def take(bits: Words, n_samples: int, rows: Any, members: NDArray[np.intp]) -> Words:
    """Return the bits of these members on these rows, or on all if ``rows`` is None."""
    taken = empty_bits(len(members), n_rows=n_samples if rows is None else len(rows))
    if rows is None:
        return np.take(bits, members, axis=0, out=taken, mode="clip")  # "raise" would buffer
    step = max(1, TILE // max(n_samples, len(rows)))
    for first in range(0, len(members), step):
        group = slice(first, first + step)
        _pack_tile(unpack(bits[members[group]], n_samples).T.take(rows, axis=1).T, taken[group], 0)
    return taken


def first_rows(bits: Words, n_samples: int) -> Words:
    """Return a copy of the first rows of ``bits``, with none set beyond them."""
    n_words = -(-n_samples // 64)
    if bits.shape[1] < n_words:
        raise ValueError(f"{bits.shape[1]} words cannot hold {n_samples} rows")
    own = empty_bits(len(bits), n_rows=n_samples)
    own[:, :n_words] = bits[:, :n_words]
    own[:, n_words - 1] &= ~np.uint64(0) >> np.uint64(-n_samples % 64)
    return own


def _check_truth(y: Any, shape: tuple[int, int]) -> Any:
    if not (is_pandas(y) and y.ndim == 1):
        y = as_array(y, "y")
        y = y[:, 0] if y.shape[1:] == (1,) else y
    if y.ndim != 1:
        raise ValueError(f"y must be 1-D, with one label for each row, got shape {y.shape}")
    if len(y) != shape[0]:
        hint = "; rows are samples, so transpose it" if len(y) == shape[1] else ""
        raise ValueError(f"predictions has {counted(shape[0], 'row')} but y has {len(y):,}{hint}")
    return y


def _recode(codes: Codes, old: Codebook, classes: list[Any]) -> Codes:
    table = np.empty(len(classes), np.min_scalar_type(len(classes) - 1))
    table[[old[label] for label in classes]] = range(len(classes))
    return table[codes]


def _scan(predictions: Any, truth: Codes, book: Codebook) -> tuple[Words, Codes | None]:
    """Code and pack every vote. The codes hold only if the book meets no new label."""
    bits = empty_bits(predictions.shape[1], n_rows=len(truth))
    codes = np.empty(predictions.shape, truth.dtype) if len(book) > 2 else None
    for rows, members in tiles(predictions):
        if is_pandas(predictions):
            book.source = f"column {predictions.columns[members.start]!r} of predictions"
            tile = book.encode(predictions.iloc[rows, members.start])[:, None]
        else:
            tile = book.encode(predictions[rows, members])
        _pack_tile(tile == truth[rows, None], bits[members], rows.start)
        if codes is not None:
            codes[rows, members] = tile
    return bits, codes


def _predicted(bits: Words, labels: Labels) -> NDArray[np.intp]:
    """Return the codes of the classes that get a vote."""
    seen = np.zeros(len(labels.classes), bool)
    step = max(64, TILE // len(bits) // 64 * 64)
    for first in range(0, len(labels.truth), step):
        rows = slice(first, first + step)
        codes = None if labels.codes is None else labels.codes[rows]
        words = bits[:, first // 64 : (first + step) // 64]
        seen[unpack_codes(words, Labels(labels.classes, labels.truth[rows], codes))] = True
    return np.flatnonzero(seen)


def _warn_of_shifts(labels: Labels, codes: Codes) -> None:
    """Warn of members that would be far better if their n-th label meant the n-th class of y."""
    step = max(1, codes.size // _SAMPLED_VOTES)
    codes, truth = codes[::step], labels.truth[::step]
    true, rank = np.unique(truth, return_inverse=True)
    if len(truth) < 2 * len(true):
        return
    members = np.arange(codes.shape[1])
    seen = np.zeros((len(labels.classes), len(members)), bool)
    seen[codes, members] = True
    by_rank = (seen.cumsum(axis=0, dtype=np.int32) - 1)[codes, members] == rank[:, None]
    gains = by_rank.mean(axis=0) - (codes == truth[:, None]).mean(axis=0)
    shifted = np.flatnonzero((gains > 1 / 3) & (seen.sum(axis=0) == len(true)))
    if shifted.size:
        own, meant = labels.classes[seen[:, shifted[0]]], labels.classes[true]
        warnings.warn(
            f"{SHIFTED}: member {shifted[0]}, counted from 0, has {show_labels(own.tolist())} "
            f"where y has {show_labels(meant.tolist())}",
            stacklevel=4,
        )


def _pack_tile(correct: NDArray[np.bool_], bits: Words, first_row: int) -> None:
    if is_by_column(correct) or correct.shape[1] == 1:
        packed = np.packbits(correct.T, axis=1, bitorder="little")
        bits.view(np.uint8)[:, first_row // 8 :][:, : packed.shape[1]] = packed
    else:
        votes = np.require(correct, requirements=["C", "W"]).reshape(-1).view(np.uint8)
        pack(votes, 0, len(correct), bits, first_row // 64)
