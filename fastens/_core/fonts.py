"""Names in any script, in figures whose font may lack their characters.

Matplotlib looks in no font but those that a text names, and warns of each missing glyph whenever
the figure is drawn, which may be long after we have returned it. So the texts are mended first.
"""

from __future__ import annotations

import dataclasses
import functools
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontEntry
    from matplotlib.text import Text

_REGULAR = 400  # a font's weight


def fit_fonts(panels: Iterable[Axes]) -> None:
    """Give each text installed fonts that have its characters, and a ``?`` where none has one."""
    from matplotlib.text import Text

    panels = list(panels)
    ticks = {axis: axis.get_ticklabels() for ax in panels for axis in (ax.xaxis, ax.yaxis)}
    texts = (text for ax in panels for text in ax.findobj(Text))
    needs = {text: lacking for text in texts if (lacking := _lacking(text))}
    if not needs:
        return
    wanted = set[str]().union(*needs.values())
    controls = {c for c in wanted if unicodedata.category(c) in ("Cc", "Cs")}
    families, absent = _cover(wanted - controls)
    marks = dict.fromkeys(map(ord, absent | controls), "?")
    for text in needs:
        text.set_fontfamily([*text.get_fontfamily(), *families])
        text.set_text(text.get_text().translate(marks))
    for axis, labels in ticks.items():
        if marks and not needs.keys().isdisjoint(labels):  # or else drawing would restore them
            axis.set_ticks(axis.get_ticklocs(), [label.get_text() for label in labels])
    if absent:
        _warn_once()


def _lacking(text: Text) -> set[str]:
    """Return the characters that none of a text's own fonts has."""
    from matplotlib.font_manager import findfont

    lacking = {c for c in text.get_text() if not " " <= c <= "~" and c != "\n"}
    for family in text.get_fontfamily() if lacking else ():
        properties = text.get_fontproperties().copy()
        properties.set_family(family)
        lacking -= _glyphs(findfont(properties), lacking)
    return lacking


def _glyphs(path: str, characters: set[str]) -> set[str]:
    """Return those of the characters that a font has."""
    from matplotlib.font_manager import get_font

    try:
        font = get_font(path)
    except (OSError, RuntimeError):  # removed or damaged since Matplotlib listed it
        return set()
    return {c for c in characters if font.get_char_index(ord(c))}


def _cover(characters: set[str]) -> tuple[list[str], set[str]]:
    """Choose few families that have these characters. Return them, and the characters left."""
    from matplotlib.font_manager import fontManager

    fonts = _installed() if characters else []
    offers = [(font, _glyphs(font.fname, characters)) for font in fonts]
    families = []
    while offers := [(font, has & characters) for font, has in offers if has & characters]:
        font, has = max(offers, key=lambda offer: len(offer[1]))
        if font.weight != _REGULAR:  # or else Matplotlib logs the mismatch, for each size
            fontManager.ttflist.append(dataclasses.replace(font, weight=_REGULAR))
        families.append(font.name)
        characters = characters - has
    return families, characters


def _installed() -> list[FontEntry]:
    """Return the plainest face of each family, the plainest first."""
    from matplotlib.font_manager import findSystemFonts, fontManager, weight_dict

    # Matplotlib lists the fonts once for good, and so misses any that were installed later.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(Exception):  # as Matplotlib does with a font that it cannot read
            fontManager.addfont(path)

    def oddness(font: FontEntry) -> tuple[bool, int, bool, str]:
        weight = weight_dict[font.weight] if isinstance(font.weight, str) else font.weight
        return font.style != "normal", abs(weight - _REGULAR), "Sans" not in font.name, font.name

    plainest: dict[str, FontEntry] = {}
    for font in sorted(fontManager.ttflist, key=oddness):
        if "LastResort" not in font.name.replace(" ", ""):  # which has a box for everything
            plainest.setdefault(font.name, font)
    return list(plainest.values())


@functools.cache
def _warn_once() -> None:
    # Python's own memory of warnings is wiped whenever a library changes the filters.
    warnings.warn(
        "no installed font has some characters of the names, so figures show ? for them; install "
        "a font for their script, such as one of the Noto family",
        stacklevel=2,
    )
