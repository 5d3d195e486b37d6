"""Fits a user's words into a chart, where matplotlib neither wraps them nor leaves `$` alone."""

from functools import cache

from simulator.reporting.fonts import MAIN_FONT, font_of

LINE_SPACING = 1.3


@cache
def _ems(letter: str, bold: bool) -> float:
    font = font_of(MAIN_FONT, bold)
    if not font.get_char_index(ord(letter)):
        return 1.0  # What the main font lacks is mostly Chinese, which is square.
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def width(text: str, size: float, bold: bool = False) -> float:
    """Of the longest line, in inches."""
    return max(sum(_ems(letter, bold) for letter in line) for line in text.split("\n")) * size / 72


def height(text: str, size: float) -> float:
    return len(text.splitlines()) * size * LINE_SPACING / 72


def fit(text: str, inches: float, size: float, lines: int = 2, bold: bool = False) -> str:
    """Wraps the text. What is too long loses its middle, as names often differ only at the end."""
    # Control characters are not allowed in SVG.
    rest = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    fitted: list[str] = []
    while (count := _fitting(rest, inches, size, bold)) < len(rest):
        if len(fitted) == lines - 1:
            head = rest[: _fitting(rest, inches / 2, size, bold)] + "…"
            tail = _fitting(rest[::-1], inches - width(head, size, bold), size, bold)
            rest = head + rest[len(rest) - tail :]
            break
        comma, space = rest.rfind(", ", 0, count + 1) + 1, rest.rfind(" ", 0, count + 1)
        last_line = [at for at in (comma, space) if at > 0 and width(rest[at + 1 :], size, bold) <= inches]
        cut = last_line[0] if last_line else space if space > count // 2 else max(count, 1)
        fitted.append(rest[:cut])
        rest = rest[cut:].lstrip()
    return "\n".join([*fitted, rest])


def _fitting(text: str, inches: float, size: float, bold: bool) -> int:
    """How many of the first letters fit."""
    for count, letter in enumerate(text):
        inches -= _ems(letter, bold) * size / 72
        if inches < 0:
            return count
    return len(text)
