"""The measures of many ensembles at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import resolve_jobs
from fastens._core.labels import as_array
from fastens._core.threads import map_chunks, split
from fastens.measures import _inputs
from fastens.measures._row_weights import check_row_weights
from fastens.measures._table import resolve_measures
from fastens_kernels.bits import empty_bits
from fastens_kernels.measures.statistics import STATISTICS, make_request, measure_batch

_CHUNK_VOTES = 1 << 22


def batch_diversity(
    correct: ArrayLike,
    *,
    measures: str | Iterable[str] | None = None,
    undefined: float | None = None,
    weights: ArrayLike | None = None,
    n_jobs: int | None = None,
    sample_weight: ArrayLike | None = None,
) -> dict[str, NDArray[np.float64]]:
    """Measure the diversity and error of many two-class ensembles of one size.

    Parameters
    ----------
    correct : array-like of bool, shape (n_ensembles, n_samples, n_members)
        Whether each member is right on each row.
    measures : str or iterable of str, optional
        Names from `MEASURES`; all 18 by default.
    undefined : float, optional
        The value of a pair whose ``q``, ``phi`` or ``pairwise_kappa`` is 0/0. By default such
        pairs are left out of the mean.
    weights : array-like of shape (n_members,) or (n_ensembles, n_members), optional
        The members' voting weights, as in `Votes`.
    n_jobs : int, optional
        The number of threads; -1 for every core. It changes no result.
    sample_weight : array-like of shape (n_samples,), optional
        The rows' weights, as in `Votes`; the same for every ensemble.

    Returns
    -------
    dict of ndarray
        For each measure, and for ``"error"``, one value for each ensemble.

    Examples
    --------
    >>> from fastens import batch_diversity
    >>> batch_diversity([[[True, True, False], [False, False, True]]])["error"]
    array([0.5])
    """
    names = (*resolve_measures(measures), "error")
    undefined, n_jobs = _inputs.check_undefined(undefined), resolve_jobs(n_jobs)
    oracles = as_array(correct, "correct")
    if oracles.ndim != 3:
        raise ValueError(
            f"correct must be 3-D (n_ensembles, n_samples, n_members), got shape {oracles.shape}; "
            "for one ensemble, use Votes.from_oracle"
        )
    n_ensembles, n_samples, n_members = oracles.shape
    _inputs.check_not_empty("correct", n_samples, n_members)
    _inputs.check_pair_limit(n_members, names)
    row_weights = check_row_weights(sample_weight, n_samples)
    counts = None if row_weights is None else row_weights.counts
    shares, counted = np.empty((n_ensembles, 0)), np.ones(n_ensembles, bool)
    if weights is not None:
        given = _inputs.check_weights(weights, (n_members,), (n_ensembles, n_members))
        shares = np.broadcast_to(_inputs.normalize(given), (n_ensembles, n_members))
        counted = np.broadcast_to(_inputs.are_equal(given), n_ensembles)

    def measure(oracles: NDArray[Any], shares: NDArray[np.float64]) -> NDArray[np.float64]:
        votes = np.require(_inputs.check_oracle(oracles), requirements=["C", "W"]).view(np.uint8)
        out = np.empty((len(votes), len(STATISTICS)))
        bits = empty_bits(n_members, n_rows=n_samples)
        request = make_request(names, n_members, undefined)
        measure_batch(votes.reshape(-1), n_samples, shares.copy(), counts, bits, request, out)
        return out

    def measure_chunk(chunk: slice) -> NDArray[np.float64]:
        plain = counted[chunk]
        out = measure(oracles[chunk], shares[chunk, : 0 if plain.all() else n_members])
        if plain.any() and not plain.all():  # these must agree with `Votes` to the last bit
            out[plain] = measure(oracles[chunk][plain], shares[chunk, :0][plain])
        return out

    # The pairs' cost grows with the members even on a few rows; keep a chunk short all the same.
    size = max(1, _CHUNK_VOTES // (max(n_samples, n_members) * n_members))
    chunks = [slice(*bounds) for bounds in split(n_ensembles, size)]
    columns = [STATISTICS.index(name) for name in names]
    results = np.empty((len(names), n_ensembles))
    for chunk, out in zip(chunks, map_chunks(measure_chunk, chunks, n_jobs), strict=True):
        results[:, chunk] = out.T[columns]
    return dict(zip(names, results, strict=True))
