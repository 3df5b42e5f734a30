"""Describe the public interface, and say what a later one has lost of it.

An interface maps each name to its arguments, spelled as in a signature, or to None if it is not
called. A command is spelled as a function whose flags are its keywords.
"""

import dataclasses
import inspect
import pkgutil
import re
from contextlib import redirect_stderr
from importlib import import_module
from io import StringIO
from tempfile import TemporaryDirectory

import numpy as np
import typer

import fastens
from fastens import datasets, decompositions, ensembles, learners, online, pruning, studies
from fastens.cli._app import app, run

OF_SCIKIT_LEARN = {"get_params", "score", "set_params"}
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


def describe():
    return dict(sorted([*python_names(), *command_names(), *choices()]))


def python_names():
    found = [name for _, name, _ in pkgutil.iter_modules(fastens.__path__, "fastens.")]
    for path in ["fastens", *(name for name in found if "._" not in name)]:
        module = import_module(path)
        yield path, None
        for name in [*module.__all__, *OPTIONAL.get(path, [])]:
            thing, is_called = getattr(module, name), name not in RESULTS
            yield f"{path}.{name}", arguments(thing) if is_called else None
            if inspect.isclass(thing):
                yield from ((f"{path}.{name}.{key}", value) for key, value in members(thing))
    yield from (
        (f"fastens.MEASURES[...].{key}", None) for key in fastens.measures.MEASURES["q"]._fields
    )


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("fastens.")]
    stated = {name for base in ours for names, _ in attributes(base) for name in names.split(", ")}
    if dataclasses.is_dataclass(kind):
        stated |= {field.name for field in dataclasses.fields(kind)}
    defined = {name for base in ours for name in vars(base)} | OF_SCIKIT_LEARN & set(dir(kind))
    for name in stated | defined:
        if not re.fullmatch(r"_.*|set_\w+_request", name):
            yield name, arguments(getattr(kind, name, None))


def arguments(function):
    if not callable(function):
        return None
    spelled = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in spelled):
            spelled.append("*")
        spelled.append(str(each.replace(annotation=each.empty)))
    return [word for word in spelled if word != "self"]


def command_names():
    root = typer.main.get_command(app)
    for path, command in [("fastens", root), *commands(root)]:
        positions, flags = [], []
        for each in command.params:
            default = "" if each.required else f"={each.default}"
            if each.param_type_name == "argument":
                positions.append(f"argument {len(positions) + 1}{default}")
                positions += ["*arguments"] * (each.nargs == -1)
            else:
                value = "" if each.is_flag else " VALUE"
                flags += [f"{flag}{value}{default}" for flag in each.opts + each.secondary_opts]
        yield f"$ {path}", [*positions, "*", *flags]


def choices():
    """The names that arguments take, as the refusal of a wrong one lists them."""
    X, y = datasets.make_gauss(40, random_state=0)
    votes = fastens.Votes.from_oracle(np.eye(3, dtype=bool))
    calls = {
        "AnyBoost(loss)": lambda name: ensembles.AnyBoost(loss=name).fit(X, y),
        "DDD(ensemble)": lambda name: online.DDD(ensemble=name).fit(X, y),
        "DecisionTree(min_samples_split)": lambda name: learners.DecisionTree(
            min_samples_split=name
        ).fit(X, y),
        "OnlineBagging(voting)": lambda name: online.OnlineBagging(voting=name).fit(X, y),
        "Votes.diversity(measures)": votes.diversity,
        "Votes.pairwise(measure)": votes.pairwise,
        "aceboost(sweep)": lambda name: studies.aceboost(sweep=name),
        "bias_variance_diversity(loss)": lambda name: decompositions.bias_variance_diversity(
            np.ones((2, 2, 2)), [0, 1], loss=name
        ),
        "datasets.load(name)": datasets.load,
        "detection(detector)": lambda name: studies.detection(X, y, detector=name),
        "detection(learner)": lambda name: studies.detection(X, y, learner=name),
        "detection(models)": lambda name: studies.detection(X, y, models=name),
        "generalization(ensemble)": lambda name: studies.generalization(X, y, name),
        "generalization(measures)": lambda name: studies.generalization(X, y, measures=[name]),
        "polynomial(learners)": lambda name: studies.polynomial(X, y, learners=name),
        "prune(method)": lambda name: pruning.prune(votes, method=name),
        "tradeoff(models)": lambda name: studies.tradeoff(X, y, models=name),
        "fastens reproduce NAME": reproduce,
        "fastens stream --detector": lambda name: command(
            "stream", "sea", "--model", "replace", "--detector", name
        ),
        "fastens stream --learner": lambda name: command("stream", "sea", "--learner", name),
        "fastens stream --model": lambda name: command("stream", "sea", "--model", name),
    }
    for argument, call in calls.items():
        yield from ((f"{argument} takes {name}", None) for name in offered(call))


def offered(call):
    try:
        call("zzz")
    except (ValueError, OSError) as refusal:
        message = str(refusal)
    else:
        raise AssertionError("a wrong name was taken")
    # The longest list in the message.
    lists = re.findall(
        r"[\w.-]+(?:(?:, | or | and )[\w.-]+)+|(?<=one of )[\w.-]+", message.replace("'", "")
    )
    assert lists, message
    return re.split(r", | or | and ", max(lists, key=len).rstrip("."))


def command(*words):
    with redirect_stderr(StringIO()) as said:
        if run(words):
            raise ValueError(said.getvalue())


def reproduce(name):
    with TemporaryDirectory() as folder:
        command("reproduce", name, "--out", folder)


def losses(old, new):
    """Sentences on each way in which code written for `old` could break on `new`."""
    for name, before in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif (before is None) != (new[name] is None):
            yield f"{name} is no longer used in the same way"
        elif before is not None:
            yield from (f"{name}: {loss}" for loss in lost_arguments(before, new[name]))


def lost_arguments(before, after):
    old, new = parsed(before), parsed(after)
    for name, (position, default) in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif position not in (None, new[name][0]):
            yield f"{name} has moved"
        elif default not in (None, new[name][1]):
            yield f"{name} has lost its default, {default}"
    for name, (_, default) in new.items():
        if name not in old and default is None and not name.startswith("*"):
            yield f"{name} is new and required"


def parsed(spelled):
    """Each argument's position and default, or None where it has none."""
    found, is_positional = {}, True
    for position, word in enumerate(spelled):
        name, has_default, default = word.partition("=")
        is_positional &= not name.startswith("*")
        if name != "*":
            found[name] = position if is_positional else None, default if has_default else None
    return found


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
