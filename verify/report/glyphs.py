"""Letters that pdfLaTeX's fonts lack, such as Cyrillic ones, drawn from the font that comes with matplotlib."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

lazy import matplotlib
lazy from matplotlib.font_manager import FontProperties, get_font
lazy from matplotlib.textpath import TextPath, text_to_path


def glyphs_tex(source: str) -> str:
    r"""A drawing for each `\ccchar` in the source that the font has, and that is written from left to right."""
    codes = sorted(set(re.findall(r"\\ccchar{([0-9A-F]+)}", source)))
    return "".join(_drawings(codes)) if codes else ""


def _drawings(codes: list[str]) -> Iterator[str]:
    files = [f"{matplotlib.get_data_path()}/fonts/ttf/DejaVu{face}.ttf" for face in ("Serif", "Sans")]
    for code in codes:
        c = chr(int(code, 16))
        file = next((file for file in files if get_font(file).get_char_index(ord(c))), None)
        if file and unicodedata.bidirectional(c) not in ("R", "AL", "NSM"):
            font = FontProperties(fname=file, size=900)  # in thousandths of an em; this font runs large
            width = text_to_path.get_text_width_height_descent(c, font, ismath=False)[0]
            outlines: list[Any] = TextPath((0, 0), c, prop=font).to_polygons()
            path = " ".join(
                f"{x:.0f} {y:.0f} {'l' if i else 'm'}" for outline in outlines for i, (x, y) in enumerate(outline)
            )
            yield rf"\ccglyph{{{code}}}{{{width:.0f}}}{{{path}}}" + "\n"
