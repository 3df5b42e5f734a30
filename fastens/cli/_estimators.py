"""``--model`` of the commands that also take estimators, written as in Python.

The text is parsed and never run: it can hold only the catalog's classes and plain values.
"""

import ast
import re
from collections.abc import Iterator
from typing import Any

import typer

from fastens._engine.catalog import classes

_EXAMPLE = "short=Windowed(OnlineDivBoost(), window=50)"


def with_estimators(names: str, example: str = _EXAMPLE) -> Any:
    """Return the option, given the names that it takes."""
    return typer.Option(metavar="A,B", help=f"{names} Also a class of fastens, as in '{example}'.")


def read_models(text: str) -> dict[str, Any]:
    """Return the names and estimators of a list such as ``keep, mine=DWM(period=5)``, by label."""
    return {label: read_model(source) for label, source in split_models(text).items()}


def split_models(text: str) -> dict[str, str]:
    """Return the text of each model in such a list, by label."""
    sources: dict[str, str] = {}
    for item in filter(None, map(str.strip, _split(text))):
        labeled = re.fullmatch(r"([^=(]+?)\s*=\s*(.*)", item, re.DOTALL)
        label, source = labeled.groups() if labeled else (item, item)
        if label in sources and item != label:
            raise ValueError(f"--model names two models {label!r}")
        sources[label] = source
    return sources


def is_estimator(source: str) -> bool:
    """Tell a class with its arguments from a model's name."""
    return "(" in source


def read_model(source: str) -> Any:
    """Return the estimator that a text describes, or else the text, which is a name."""
    try:
        return _build(ast.parse(source, mode="eval").body) if is_estimator(source) else source
    except SyntaxError as error:
        raise ValueError(f"--model cannot read {source!r}: {error.msg}") from None


def _split(text: str) -> Iterator[str]:
    """Split at the commas that are outside all brackets."""
    depth = start = 0
    for i, character in enumerate(text):
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            yield text[start:i]
            start = i + 1
    yield text[start:]


def _build(node: ast.expr) -> Any:
    from fastens._core.checks import check_choice  # it loads NumPy, which --help does without

    if isinstance(node, ast.Call):
        kind = classes()[check_choice("a class in --model", ast.unparse(node.func), classes())]
        named = {str(keyword.arg): _build(keyword.value) for keyword in node.keywords}
        return kind(*map(_build, node.args), **named)
    if isinstance(node, ast.List):
        return list(map(_build, node.elts))
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(
            f"--model cannot read {ast.unparse(node)}: a value is a number, text in quotes, or a "
            "class with its brackets, such as MLP()"
        ) from None
