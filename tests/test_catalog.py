"""One catalog finds every model, and the manual's recipe for a new one works."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from fastens._engine import catalog

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("package", ["learners", "online", "drift"])
def test_the_names_in_the_source_are_those_of_the_classes(package):
    ours = [c for c in catalog.classes().values() if c.__module__.startswith(f"fastens.{package}.")]
    expected = {vars(kind)["_name"]: kind for kind in ours if "_name" in vars(kind)}
    assert {name: entry.load() for name, entry in catalog.named(package).items()} == expected != {}


def test_a_new_ensemble_takes_three_files(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    steps = re.findall(r"^\d\. The [^`]*`(\S+\.py)`.*?```py\n(.*?)   ```", page, re.M | re.S)
    assert len(steps) == 3
    for part in ("fastens", "kernels", "tests"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for path, code in steps:
        with (tmp_path / path).open("a", encoding="utf-8") as file:
            file.write(textwrap.dedent(code))

    def run(*arguments):
        paths = os.pathsep.join([str(tmp_path), str(tmp_path / "kernels")])
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": paths}, "text": True}
        return subprocess.check_output([sys.executable, "-m", *arguments], **options)

    shared = [f"tests/online/test_{name}.py" for name in ("twins", "tables")]
    assert int(re.search(r"(\d+) passed", run("pytest", "-q", *shared, "-k", "rota"))[1]) >= 10
    assert "rota" in run("fastens", "stream", "iris", "--model", "rota")
