"""Text, and the mathematics that its author has marked in it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from chains.errors import InputError
from chains.formats.escapes import GREEK, SYMBOLS, visible
from chains.formats.mathematics import value_tex

# Two noncharacters fence a formula, so that it survives f-strings. Only what `math` has fenced counts:
# the same characters in a state's name are text.
_FENCED = re.compile("\ufdd0([^\ufdd0\ufdd1]*)\ufdd1")
_declared: set[str] = set()

_PLAIN = {command: character for character, command in (GREEK | SYMBOLS).items()} | {
    **dict.fromkeys([r"\left", r"\right", r"\big", r"\bigl", r"\bigr", r"\!", r"\mathbb", r"\mathbf"], ""),
    **dict.fromkeys([r"\mathcal", r"\mathrm", r"\operatorname", r"\text"], ""),
    **dict.fromkeys([r"\,", r"\;", r"\ ", r"\quad"], " "),
    **{r"\le": "≤", r"\ge": "≥", r"\ne": "≠", r"\to": "→", r"\dots": "...", r"\ldots": "...", r"\epsilon": "ε"},
    **{r"\|": "‖", r"\lceil": "⌈", r"\rceil": "⌉", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\sim": "~", r"\mid": "|"},
}


def math(source: Any) -> str:
    r"""Mathematics, for a statement, a caption or a cell, alone or in an f-string.

    `source` is TeX, or text with TeX between dollar signs, or a number or a sympy formula.

    >>> plain(f"The law {math(r'π_0')} is " + math(r"within $\frac{1}{4}$ of $\mu$."))
    'The law π_0 is within 1/4 of μ.'
    """
    if not isinstance(source, str):
        source = value_tex(source)
    parts = re.split(r"(?<!\\)\$", re.sub(r"(?s)(?<!\S)\$\$(.+?)\$\$", r"$\1$", source))
    if len(parts) % 2 == 0:
        raise InputError(rf"verify.math: a $ is not closed in {source!r}. Write \$ for a dollar sign.")
    if len(parts) == 1:
        parts = ["", source]
    _declared.update(parts[1::2])
    return "".join(f"\ufdd0{part}\ufdd1" if i % 2 else part.replace(r"\$", "$") for i, part in enumerate(parts))


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is TeX."""
    done = 0
    for match in _FENCED.finditer(text):
        if match[1] in _declared:
            yield text[done : match.start()], False
            yield match[1], True
            done = match.end()
    yield text[done:], False


def plain(text: str) -> str:
    """The text with its mathematics spelled out in Unicode."""
    return "".join(_spelled(piece) if is_tex else piece for piece, is_tex in pieces(text))


def line(text: str) -> str:
    """`plain`, with no character that a terminal would act on."""
    return visible(plain(text))


def width(text: str) -> int:
    """The columns that the text takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _spelled(tex: str) -> str:
    def grouped(part: str) -> str:
        return part if re.fullmatch(r"\\?\w+", part) else f"({part})"

    def command(match: re.Match[str]) -> str:
        return _PLAIN.get(match[0], match[0][1:] if match[0][0] == "\\" else "")

    count = 1
    while count:  # from the innermost braces out
        tex, fractions = re.subn(r"\\[dt]?frac{([^{}]*)}{([^{}]*)}", lambda m: f"{grouped(m[1])}/{grouped(m[2])}", tex)
        tex, scripts = re.subn(r"([_^]|\\sqrt){([^{}]*)}", lambda m: m[1] + grouped(m[2]), tex)
        count = fractions + scripts
    spelled = " ".join(re.sub(r"\\[A-Za-z]+|\\.|[{}]", command, tex).split())
    return re.sub("(?<=[⌈⌊]) | (?=[⌉⌋])", "", spelled)
