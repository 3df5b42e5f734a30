import pytest

from fastens import datasets
from fastens.datasets._reading import limits


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(write):
    return lambda content, **options: datasets.load(write(content), **options)


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few hundred rows take many batches."""
    monkeypatch.setattr(limits, "BLOCK_CHARACTERS", 200)
    monkeypatch.setattr(limits, "BLOCK_LINES", 20)
    monkeypatch.setattr(limits, "BATCH_CELLS", 120)
