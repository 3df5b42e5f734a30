"""Every piece of work. To add an area, write a module with a list `WORK`, and name it here."""

from benchmarks.areas import (
    blending,
    boosting,
    cluster,
    detectors,
    ensembles,
    files,
    forests,
    generalization,
    measures,
    neighbors,
    online,
    panels,
    pruning,
    random_forest,
    stacking,
    startup,
    streams,
    studies,
    voting,
)

# The cluster comes last, because its workers stay up and take time from whatever follows.
_AREAS = (
    generalization,
    measures,
    boosting,
    random_forest,
    ensembles,
    pruning,
    blending,
    panels,
    voting,
    streams,
    online,
    detectors,
    forests,
    neighbors,
    stacking,
    studies,
    files,
    startup,
    cluster,
)

WORK = {work.name: work for area in _AREAS for work in area.WORK}
