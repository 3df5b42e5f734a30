"""What the reference describes, for the record of each release's interface."""

import inspect
import re

# Returned, and never constructed.
RESULTS = {
    "AgreementResult",
    "BlendResult",
    "Dataset",
    "Predictions",
    "PrequentialResult",
    "PruningResult",
    "Reproduction",
    "Sample",
    "StudyResult",
    "SweepResult",
}
OPTIONAL = {"fastens.online": ["RiverClassifier"]}  # public, but kept out of ``import *``


def attributes(kind):
    """The names and texts under "Attributes" in a class's docstring."""
    section = inspect.getdoc(kind).partition("Attributes\n----------\n")[2].partition("\n\n")[0]
    return re.findall(r"^(\w[\w, ]*?)(?: :.*)?\n((?: .*\n?)*)", section, re.MULTILINE)


def commands(group, path="fastens"):
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command
