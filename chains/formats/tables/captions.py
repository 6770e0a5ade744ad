"""The words around a matrix: titles, comments, and captions such as "From"."""

import re

import numpy as np

from chains.errors import InputError
from chains.formats.source import quoted
from chains.formats.tables.grid import WHOLE, Grid
from chains.formats.tables.headings import SOURCE, TARGET, TITLE, plain


def reads_as_title(grid: Grid, i: int, names: list[str], notes: list[str]) -> bool:
    """Whether a line above the numbers is a title that happens to fall into as many pieces as there are states."""
    spaced, text = grid.separator == " ", " ".join(names)
    if TITLE.search(text) and (spaced or re.match(r"table \d", text, re.I)):
        notes.append(f"Line {grid.lines[i]} was taken for a title.")
        return True
    if spaced and re.fullmatch(r"[A-Z][a-z]+ .*\b[a-z]{2}.*|.*:", text[:200]) and " " not in "".join(names):
        raise InputError(
            f"line {grid.lines[i]}: {quoted(text)} could be a title, or the names of the states. "
            "Put # before a title; for names, put them before the rows too."
        )
    if spaced:
        notes.append(f"Line {grid.lines[i]} was read as the names of the states.")
    return False


def names_in_comment(grid: Grid, i: int, size: int, notes: list[str]) -> list[str]:
    """NumPy writes a header as a comment: `# a,b,c`. With spaces, that might be a title too."""
    names = [name for text in grid.read(grid.cells[i]) if (name := text.removeprefix("#").strip())]
    if len(set(names)) == len(names) == size > 1:
        if all(map(WHOLE.fullmatch, names)) or (grid.separator != " " and " " not in "".join(names)):
            return names
        notes.append(f"Line {grid.lines[i]} is a comment. If it names the states, take out the #.")
    return []


def take_caption(grid: Grid) -> str:
    """Take out a "From" or "To" that stands alone to the left of the names of the rows."""
    data = np.flatnonzero(grid.numbers().sum(axis=1) >= 2)
    used = np.flatnonzero(grid.cells[data].any(axis=0))
    if len(used) > 3 and len(data) > 1 and grid.cells[data[1:], used[1]].all():
        side = grid.cells[data, used[0]]
        if len(words := grid.read(side[side != 0])) == 1 and re.fullmatch(f"{SOURCE}|{TARGET}", plain(words)[0]):
            column = grid.cells[: data[-1] + 1, used[0]]
            column[~np.isin(column, grid.cells[data, used[1]])] = 0  # with any title above it
            return words[0]
    return ""


def bring_labels_first(grid: Grid) -> None:
    """If the names of the rows stand to the right of the numbers, move that column to the left."""
    data = np.flatnonzero(grid.numbers().sum(axis=1) >= 2)
    if len(data) > 1 and (grid.lengths[data] == grid.cells.shape[1]).all():
        last = np.flatnonzero(grid.cells[data].any(axis=0))[-1]
        names = grid.cells[data, last]
        headed = len(set(names) & set(grid.cells[: data[0]].flat) - {0}) == len(data)
        if headed and not grid.is_number[names].any() and grid.is_number[grid.cells[data, 0]].any():
            grid.cells[:, : last + 1] = np.roll(grid.cells[:, : last + 1], 1, axis=1)
