"""Compression: each class's rows give way to half as many centroids, by k-means++.

A centroid has its rows' mean in each number, their commonest value in each category, and their mean
weight. The seeding is that of Arthur and Vassilvitskii, "k-means++: the advantages of careful
seeding".
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, fill, padded, unsigned
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.learners.distances import TILE
from fastens_kernels.learners.sam.rows import (
    Neighbors,
    Rows,
    copy_row,
    get_value,
    make_neighbors,
    measure,
    pick,
    query_from,
    rows_of,
    search,
    set_value,
)
from fastens_kernels.online.layout import Layout
from fastens_kernels.rng import Key, draw, uniform

_MOST_ROUNDS = 20  # of k-means, which bounds the pause that a compression causes


class Clusters(NamedTuple):
    """Scratch for one member or, along a first axis, for all. A point is a row of one class."""

    centroids: Rows
    points: Codes  # their slots
    costs: Array  # each point's distance from the nearest seed
    owners: Codes  # each point's centroid
    heads: Codes  # each centroid's first point, or -1
    links: Codes  # the next point of the same centroid, or -1
    found: Neighbors


def make_clusters(layout: Layout, rows: Rows) -> Clusters:
    """Allocate scratch for compressing these rows. The centroids share their query."""
    size = rows.labels.shape[1]
    centroids = rows._replace(
        tiles=layout.scratch(rows.tiles.shape[1:], np.float32),
        labels=layout.scratch((size,), np.int32),
        weights=layout.scratch((size,), np.float64),
        gone=layout.scratch((padded(size, TILE),), np.uint8),
    )
    points, owners, heads, links = (layout.scratch((size,), np.int32) for _ in range(4))
    costs = layout.scratch((size,), np.float32)
    return Clusters(centroids, points, costs, owners, heads, links, make_neighbors(layout, 1))


@inline
def clusters_of(clusters: Clusters, m: int) -> Clusters:
    """Return one member's scratch."""
    centroids, points, costs, owners, heads, links, found = clusters
    return Clusters(
        rows_of(centroids, m), points[m], costs[m], owners[m], heads[m], links[m], pick(found, m)
    )


@inline
def _seed(
    clusters: Clusters, rows: Rows, n_points: int, start: int, key: Key, categorical: Codes
) -> int:
    """Draw centroids into the slots from ``start`` on, and return where they stop.

    There are fewer than half the points only if the others are all duplicates of them.
    """
    centroids, points, costs = clusters.centroids, clusters.points, clusters.costs[:n_points]
    chosen, stop = int(uniform(key, 0) * n_points), start + max(n_points // 2, 1)
    fill(costs, np.inf)
    for centroid in range(start, stop):
        copy_row(centroids, centroid, rows, points[chosen])
        query_from(rows, points[chosen], categorical)
        measure(rows, points[0] + 0, points[n_points - 1] + 1)
        total = 0.0
        for i in range(n_points):
            costs[i] = min(costs[i], rows.distances[unsigned(points[i])])
            total += costs[i]
        if total == 0:
            return centroid + 1
        chosen, left = 0, uniform(key, centroid - start + 1) * total
        while chosen < n_points - 1 and left >= costs[unsigned(chosen)]:
            left -= costs[unsigned(chosen)]
            chosen += 1
    return stop


@inline
def _assign(
    clusters: Clusters, rows: Rows, n_points: int, start: int, stop: int, categorical: Codes
) -> bool:
    """Give each point to its nearest centroid. Tells whether any has changed hands."""
    changed = False
    fill(clusters.heads[start:stop], -1)
    for i in range(n_points - 1, -1, -1):
        query_from(rows, clusters.points[i], categorical)
        measure(clusters.centroids, start, stop)
        search(rows.distances, start, stop, clusters.found)
        owner = max(clusters.found.slots[0], start)  # none is found if distances overflow
        changed |= owner != clusters.owners[i]
        clusters.owners[i], clusters.links[i] = owner, clusters.heads[owner]
        clusters.heads[owner] = i
    return changed


@inline
def _commonest(clusters: Clusters, rows: Rows, head: int, j: int) -> float:
    """Return a cluster's commonest category in a feature, the first of equals; or 0 for none."""
    best, most, i = 0.0, 0, head
    while i >= 0:
        value = get_value(rows, clusters.points[i], j)
        if value > 0 and value != best:
            count, later = 0, i
            while later >= 0:
                count += get_value(rows, clusters.points[later], j) == value
                later = clusters.links[later]
            if count > most:
                best, most = value, count
        i = clusters.links[i]
    return best


@inline
def _mean(clusters: Clusters, rows: Rows, head: int, j: int) -> float:
    """Return a cluster's mean in a feature or, if ``j`` is -1, its mean weight."""
    total, count, i = 0.0, 0, head
    while i >= 0:
        slot = clusters.points[i]
        total += rows.weights[slot] if j < 0 else get_value(rows, slot, j)
        count, i = count + 1, clusters.links[i]
    return total / count


@inline
def _move(clusters: Clusters, rows: Rows, centroid: int, categorical: Codes) -> None:
    """Put a centroid in the middle of its points, if it has any."""
    centroids, head = clusters.centroids, clusters.heads[centroid]
    if head >= 0:
        centroids.weights[centroid] = _mean(clusters, rows, head, -1)
        for j in range(rows.tiles.shape[1]):
            set_value(centroids, centroid, j, _mean(clusters, rows, head, j))
        for j in categorical:
            set_value(centroids, centroid, j, _commonest(clusters, rows, head, j))


@subroutine
def compress(
    clusters: Clusters, rows: Rows, end: int, n_classes: int, key: Key, categorical: Codes
) -> int:
    """Replace the rows below ``end`` with centroids, class after class. Returns their number."""
    centroids, stop = clusters.centroids, 0
    for label in range(n_classes):
        n_points = 0
        for slot in range(end):
            if rows.labels[slot] == label and not rows.gone[slot]:
                clusters.points[n_points], clusters.owners[n_points] = slot, -1
                n_points += 1
        if n_points:
            start, stop = stop, _seed(clusters, rows, n_points, stop, draw(key, label), categorical)
            for _ in range(_MOST_ROUNDS):
                if not _assign(clusters, rows, n_points, start, stop, categorical):
                    break
                for centroid in range(start, stop):
                    _move(clusters, rows, centroid, categorical)
    for slot in range(stop):
        copy_row(rows, slot, centroids, slot)
    fill(rows.gone[stop:end], True)
    return stop
