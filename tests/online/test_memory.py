"""A stream's memory stays flat, and a window that would fill the memory is refused at once."""

import gc
import tracemalloc
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from sklearn.base import clone

from fastens.ensembles import Bagging
from fastens.learners import GaussianNB, IncrementalTree, KNeighbors, SAMKNeighbors
from fastens.online import (
    IBoost,
    KBSStream,
    LearnNSE,
    OnlineBagging,
    OnlineStacking,
    ONSBoost,
    Windowed,
    WindowedSVM,
    prequential,
)
from fastens_kernels.online.layout import Layout

X, y = np.zeros((2, 100)), [0, 1]

# Each takes from 70 to 170 MB.
LARGE = [
    (Windowed(window=40_000), "window"),
    (WindowedSVM(4_000), "batch_size or max_batches"),
    (LearnNSE(max_estimators=200, batch_size=30_000), "batch_size"),
    (KBSStream(batch_size=4_000), "batch_size or max_batches"),
    (IBoost(max_estimators=200, window=20_000), "window"),
    (ONSBoost(window=40_000), "window"),
    (KNeighbors(window=(10, 200_000)), "window"),
    (SAMKNeighbors(max_rows=100_000), "max_rows"),
    (IncrementalTree(max_rows=40_000), "max_rows"),
    (OnlineBagging(KNeighbors(window=20_000), 10), "window"),
]


def set_memory(monkeypatch, total):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=total))


@pytest.mark.parametrize(("model", "name"), LARGE, ids=lambda value: type(value).__name__)
def test_a_window_is_refused_if_the_model_does_not_fit_twice(model, name, monkeypatch):
    def build():
        return model._build(Layout(1, X.shape[1], {}))

    tracemalloc.start()
    try:
        bank = build()
        size = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    del bank
    set_memory(monkeypatch, 2.2 * size)
    build()
    set_memory(monkeypatch, 1.8 * size)
    with pytest.raises(MemoryError, match=f"rows of 100 features .* GB.*; lower {name}, or"):
        clone(model).partial_fit(X, y)


def test_the_windows_of_members_add_up(monkeypatch):
    set_memory(monkeypatch, 3e8)
    with pytest.raises(MemoryError, match="200,000 rows"):
        OnlineStacking([KNeighbors(window=200_000)] * 2).fit(X, y)
    with pytest.raises(MemoryError, match="in each of 15 members"):
        Bagging(KNeighbors(window=200_000)).fit(X, y)


def test_nothing_is_kept_for_each_chunk():
    held = []

    def chunks():
        for _ in range(3):
            yield from [(X, y)] * 150
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])

    GaussianNB().partial_fit(X, y)  # compiling is slow when it is traced
    tracemalloc.start()
    try:
        prequential(GaussianNB(), chunks(), keep_predictions=False)
    finally:
        tracemalloc.stop()
    assert held[2] - held[1] < 150 * 100  # an empty array takes more than 100 bytes
