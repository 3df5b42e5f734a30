"""MkDocs hooks that fill in the reference from the code, and check that nothing is missing.

A page of the reference names its module in a line ``::: fastens.MODULE``. The names come from the
imported module, because reading the source cannot find those that are exported on first use or
through the catalog. mkdocstrings then renders the docstring of each.
"""

import inspect
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import griffe
import typer
from mkdocs.exceptions import PluginError

import fastens
from fastens.cli._app import app

MODULES = ["fastens", *(f"fastens.{name}" for name in sorted(fastens._SUBMODULES))]
OPTIONAL = {"fastens.online": ["RiverClassifier"]}  # public, but kept out of ``import *``
RESULTS = {"Dataset", "Predictions", "Reproduction", "Sample"}  # returned, and never constructed
NO_CONSTRUCTOR = "\n    options:\n      merge_init_into_class: false"
CONSTANTS = {
    "MEASURES": "The name, direction and formula of each diversity measure.",
    "__version__": "The version of fastens, as text.",
}


class BorrowedMethods(griffe.Extension):
    """Describe ``fit = Other.fit`` in a class as that method, and not as an attribute."""

    def on_class_members(self, *, cls, **_):
        """Replace each such attribute by an alias of the method."""
        for name, member in list(cls.members.items()):
            value = member.value if isinstance(member, griffe.Attribute) else None
            is_borrowed = isinstance(value, griffe.ExprAttribute) and value.last.name == name
            if is_borrowed and "class-attribute" in member.labels:
                cls.set_member(name, griffe.Alias(name, value.canonical_path))


class TypesAsWritten(griffe.Extension):
    """Keep types such as ``{"a", "b"} or callable``, which griffe would misread as Python."""

    def on_object(self, *, obj, **_):
        """Give each documented parameter and attribute the text after its colon."""
        if obj.docstring is None:
            return
        lines = re.findall(r"^(\w[\w, ]*) : (.+)$", obj.docstring.value, flags=re.M)
        written = {name: text for names, text in lines for name in names.split(", ")}
        for section in obj.docstring.parsed if written else []:
            if section.kind.value in {"parameters", "attributes"}:
                for item in section.value:
                    if item.name in written:
                        item.annotation, item.value = written[item.name], None


def on_page_markdown(markdown, **_):
    """Expand the line that names a module, or the commands."""
    markdown = re.sub(r"^::: commands$", lambda _: command_sections(), markdown, flags=re.M)
    return re.sub(
        r"^::: (fastens\S*)$", lambda line: module_sections(line[1]), markdown, flags=re.M
    )


def on_post_build(config):
    """Fail if a public name, or a method that one of our classes defines or inherits, is absent."""
    pages = Path(config.site_dir, "reference").glob("*.html")
    text = "".join(page.read_text("utf-8") for page in pages)
    anchors = set(re.findall(r' id="([\w.]+)"', text))
    if missing := sorted(set(expected_anchors()) - anchors):
        raise PluginError(f"The reference does not describe {', '.join(missing)}")


def public_names(path):
    """Give each name that a module exports, what it is, and the path that describes it."""
    module = import_module(path)
    for name in sorted([*module.__all__, *OPTIONAL.get(path, [])], key=str.lower):
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            continue
        home = fastens._HOME_OF.get(name) if module is fastens else None
        is_elsewhere = home in fastens._SUBMODULES
        yield name, thing, f"fastens.{home}.{name}" if is_elsewhere else f"{path}.{name}"


def expected_anchors():
    """Give the full path of everything that must have a heading."""
    for module in MODULES:
        for _, thing, path in public_names(module):
            yield path
            if inspect.isclass(thing):
                yield from (f"{path}.{name}" for name in methods(thing))


def methods(kind):
    """Give the public methods and properties that a class has from fastens."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("fastens.")]
    for name in {name for base in ours for name in vars(base)}:
        member = getattr(kind, name, None)
        is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
        if is_code and not re.fullmatch(r"_.*|set_\w+_request", name):
            yield name


def module_sections(module):
    """Write a table of a module's names, and a section for each."""
    rows, sections = [], []
    for name, thing, path in public_names(module):
        summary = CONSTANTS.get(name) or inspect.getdoc(thing).splitlines()[0]
        target = f"(#{path})" if name in CONSTANTS else f"[{path}]"
        rows.append([f"[`{name}`]{target}", summary])
        if name in CONSTANTS:
            sections.append(f'<span id="{path}"></span>\n\n## `{name}`\n\n{summary}')
        elif path == f"{module}.{name}":
            is_result = name.endswith("Result") or name in RESULTS
            sections.append(f"::: {path}" + NO_CONSTRUCTOR * is_result)
    return "\n\n".join([table(["Name", "Summary"], rows), *sections])


def command_sections():
    """Write a table of the commands, and a section for each with all of its flags."""
    rows, sections = [], []
    for path, command in commands(typer.main.get_command(app), "fastens"):
        text = inspect.cleandoc(command.help)
        rows.append([f"[`{path}`](#{path.replace(' ', '-')})", text.splitlines()[0]])
        flags = table(["Argument", "Meaning", "Default"], map(flag, command.params))
        sections += [f"## `{path}`", as_markdown(text), flags]
    return "\n\n".join([table(["Command", "Summary"], rows), *sections])


def commands(group, path):
    """Give every command below a group, with the words that call it."""
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def flag(parameter):
    """Give an argument's spelling, help and default."""
    words = [word for word in (*parameter.opts, *parameter.secondary_opts) if word.startswith("-")]
    spelling = " ".join(filter(None, [" / ".join(words), parameter.metavar]))
    if isinstance(parameter.show_default, str):
        default = parameter.show_default
    elif parameter.required:
        default = "required"
    else:
        is_unset = parameter.default is None or parameter.default is False
        default = "" if is_unset else f"`{parameter.default}`"
    return [f"`{spelling}`", as_markdown(parameter.help), default]


def as_markdown(text):
    """Set the flags in a command's help as code."""
    return re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text)


def table(header, rows):
    """Write a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)
