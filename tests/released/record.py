"""Record the importable fastens as a release: ``python -m tests.released.record``."""

import json
from pathlib import Path

import fastens
from tests.released import interface, results

HERE = Path(__file__).parent


def lines(entries, indent=""):
    """JSON with a line for each list, so that a difference can be read."""
    if not isinstance(entries, dict):
        return json.dumps(entries)
    inner = indent + " "
    rows = [f"{inner}{json.dumps(key)}: {lines(value, inner)}" for key, value in entries.items()]
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def record(folder):
    found = {
        "interface": interface.describe(),
        "results": {name: results.computed(name) for name in results.CASES},
    }
    folder.mkdir()  # a release is recorded once
    for name, entries in found.items():
        (folder / f"{name}.json").write_text(lines(entries) + "\n", "utf-8")


if __name__ == "__main__":
    record(HERE / fastens.__version__)
