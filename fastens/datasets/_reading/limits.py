"""How much is read at a time, and how much is refused."""

BLOCK_CHARACTERS = 1 << 22
BLOCK_LINES = 5000  # a block of wide rows grows up to 8 times, to hold this many
BATCH_CELLS = 1 << 20

MAX_LINE = 10_000_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 10_000
MAX_CATEGORIES = 100_000
MAX_CELLS = 1_000_000_000  # of a table that is held whole
MAX_BYTES = 4 << 30  # of a binary file that is unpacked in memory
MAX_EXPANSION = 256  # of each packed megabyte, and of a character of sparse rows into cells
MEGABYTE = 1 << 20


def check(count: int, limit: int, what: str, advice: str = "") -> None:
    """Refuse too many of something."""
    if count > limit:
        raise ValueError(f"it has more than the limit of {limit:,} {what}{advice and ': '}{advice}")


def check_cells(n_cells: int) -> None:
    """Refuse to hold too large a table."""
    check(n_cells, MAX_CELLS, "cells", "'fastens stream' and read_chunks take text of any length")


def check_sparseness(n_cells: int, n_characters: int) -> None:
    """Refuse a little text that stands for a huge table."""
    if n_cells > MAX_CELLS // 10:
        check(n_cells // n_characters, MAX_EXPANSION, "cells for each character of sparse rows")
