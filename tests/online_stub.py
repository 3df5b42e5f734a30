"""Write the type stub of `fastens.online` from the catalog: ``python -m tests.online_stub``."""

from pathlib import Path

import fastens.online

PATH = Path(__file__).parents[1] / "fastens" / "online" / "__init__.pyi"


def stub():
    """What `fastens.online` exports, which type checkers cannot find through the catalog."""
    names = sorted([*fastens.online.__all__, "RiverClassifier"])
    homes = sorted((getattr(fastens.online, name).__module__, name) for name in names)
    lines = ["# Written from the catalog by `python -m tests.online_stub`."]
    lines += [f"from {home} import {name} as {name}" for home, name in homes]
    lines += ["", "__all__ = [", *(f'    "{name}",' for name in fastens.online.__all__), "]"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PATH.write_text(stub(), "utf-8")
