"""Finds fonts for the letters that matplotlib's own font lacks, and says when there are none."""

import logging
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font, weight_dict
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

MAIN_FONT = "DejaVu Sans"
PREFERRED_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("PingFang SC", "Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS"),  # macOS
    *("Microsoft YaHei", "Microsoft JhengHei", "SimHei", "Yu Gothic", "Malgun Gothic"),  # Windows
)
"""They suit the main font. Any other that has a letter comes after them."""

_UNREADABLE = re.compile(r"^\.|Last ?Resort|Adobe Blank|Color Emoji")
"""Fonts that are private to macOS, or that claim letters which matplotlib then draws as boxes or blanks."""
_FONT_ERRORS = OSError, RuntimeError, ValueError
"""What a damaged font raises, or one made of bitmaps."""
_LETTERS_SHOWN = 8

_told = False


def give_fonts(figure: Figure) -> set[str]:
    """Lets the figure's text fall back on the fonts that it needs. Returns the letters that none has."""
    texts = figure.findobj(Text)
    families, missing = _fonts_for("".join(text.get_text() for text in texts))
    for text in texts if families else ():
        text.set_fontfamily([MAIN_FONT, *families, "sans-serif"])
    if missing:
        # A filter that lasts, as the figure may be saved by its caller. It is for these letters alone.
        codes = "|".join(str(ord(letter)) for letter in sorted(missing))
        warnings.filterwarnings("ignore", rf"Glyph ({codes}) |Matplotlib currently does not support \w+ nat")
    return missing


def missing_from(drawings: Iterable[bytes]) -> set[str]:
    """The letters that no font has, in SVGs which other processes may have drawn."""
    return _fonts_for(b"".join(drawings).translate(None, bytes(range(128))).decode())[1]


def tell_of(missing: set[str], again: bool) -> None:
    """Names the cure. Without `again`, a process that has named it keeps quiet."""
    global _told
    if missing and (again or not _told):
        _told = True
        letters = " ".join(sorted(missing)[:_LETTERS_SHOWN]) + " …" * (len(missing) > _LETTERS_SHOWN)
        logging.getLogger(__name__).warning(
            f"No installed font has {letters}, so PNG charts show boxes there; the page and the SVGs use "
            "the viewer's fonts. Install a font that has them, such as Noto Sans CJK for Chinese, Japanese "
            "and Korean (on Debian or Ubuntu: apt install fonts-noto-cjk; fonts-noto-core for other scripts, "
            "fonts-symbola for emoji). Then draw the charts again: for a run, with `funnelsim report DIR`."
        )


def font_of(family: str, bold: bool) -> FT2Font:
    return get_font(findfont(FontProperties(family=[family], weight="bold" if bold else "normal")))


def _fonts_for(words: str) -> tuple[list[str], set[str]]:
    """The families that the words need besides the main one, and the letters that are still missing."""
    letters = {letter for letter in set(words) if not letter.isascii() and letter.isprintable()}
    if not (needed := _lacking(MAIN_FONT, letters)):
        return [], set()
    families, missing = _cover(needed, PREFERRED_FONTS)
    if missing:  # Only now, as listing the system's fonts can take seconds.
        _add_new_fonts()
        others = sorted(fontManager.get_font_names(), key=lambda name: ("Sans" not in name, name))
        families, missing = _cover(needed, [*PREFERRED_FONTS, *others])
    return families, missing


def _cover(letters: set[str], choices: Iterable[str]) -> tuple[list[str], set[str]]:
    files = {entry.name: entry.fname for entry in fontManager.ttflist if Path(entry.fname).exists()}
    families = []
    for family in dict.fromkeys(choices):
        # One file stands for the family at first, as `findfont` is too slow to ask of hundreds.
        if family in files and not _UNREADABLE.search(family) and _has_any(files[family], letters):
            _give_both_weights(family)
            if (rest := _lacking(family, letters)) != letters:
                families.append(family)
                letters = rest
        if not letters:
            break
    return families, letters


def _has_any(file: str, letters: set[str]) -> bool:
    with suppress(*_FONT_ERRORS):
        return any(map(get_font(file).get_char_index, map(ord, letters)))
    return False


def _lacking(family: str, letters: set[str]) -> set[str]:
    fonts = [font_of(family, bold) for bold in (False, True) if letters]
    return {letter for letter in letters if not all(font.get_char_index(ord(letter)) for font in fonts)}


def _add_new_fonts() -> None:
    """matplotlib lists the fonts on its first use, and keeps that list for good."""
    for file in sorted(set(font_manager.findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}):
        with suppress(*_FONT_ERRORS):
            fontManager.addfont(file)


def _give_both_weights(family: str) -> None:
    """Many fonts have no bold. Unless the nearest face is listed as one, matplotlib logs each use."""
    faces = [entry for entry in fontManager.ttflist if entry.name == family]
    for weight in (weight_dict["normal"], weight_dict["bold"]):
        nearest = min(
            faces, key=lambda face: (face.style != "normal", fontManager.score_weight(weight, face.weight))
        )
        if nearest.weight != weight:
            fontManager.ttflist.append(replace(nearest, weight=weight))
