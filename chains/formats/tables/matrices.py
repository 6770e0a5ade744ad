"""The matrix in a table: which column goes with which row."""

import re
from collections import Counter

import numpy as np

from chains.errors import InputError
from chains.formats.listing import Listing
from chains.formats.names import state_of
from chains.formats.source import quoted
from chains.formats.tables.headings import counting
from chains.formats.tables.layout import Layout

_ZERO = re.compile(r"(?:0+[.,]?0*(?:[eE][-+]?\d+)?%?)?")
_SHORT_NUMBER = re.compile(r"(?=.{1,15}$)-?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+][0-9]{1,2})?")


def matrix_listing(layout: Layout, notes: list[str]) -> Listing:
    names, places = _names(layout)
    cells = layout.grid.cells[np.ix_(layout.rows, layout.columns[places])]
    notes += layout.notes + ["Blank cells were read as 0."] * (not cells.all())
    wanted = ~layout.grid.matches(_ZERO)[cells]
    np.fill_diagonal(wanted, True)  # so that even a row of zeros has a line
    rows, cols = np.nonzero(wanted)
    codes, texts = layout.grid.distinct(cells[wanted])
    states, lines = list(map(state_of, names)) or range(len(cells)), layout.grid.lines[layout.rows]
    listing = Listing(states, rows, cols, codes, [text or "0" for text in texts], lambda k: int(lines[rows[k]]))
    listing.remarks = dict.fromkeys(np.flatnonzero(~cells.all(axis=1)).tolist(), ", with a blank cell")
    return listing


def check_shape(layout: Layout) -> None:
    grid, size, width = layout.grid, len(layout.rows), len(layout.columns)
    lines, lengths = grid.lines[layout.rows], grid.lengths[layout.rows]
    if size and width and (lengths <= layout.columns[-1]).any():
        usual = Counter(lengths.tolist()).most_common(1)[0][0]
        if (odd := lengths != usual).any():
            i = int(odd.argmax())
            raise InputError(f"line {lines[i]} has {lengths[i]} cells, but line {lines[~odd][0]} has {usual}.")
        advice = " Put quotation marks around names with spaces." * (grid.separator == " ")
        raise InputError(f"line {lines[0]} has fewer cells than the header.{advice}")
    if size == 1 and layout.rows[0] < len(grid.cells) - 1 and not grid.comments()[-1]:
        raise InputError(f"line {grid.lines[layout.rows[0] + 1]}: expected a row of numbers.")
    if "" in layout.down:
        raise InputError(f"line {lines[layout.down.index('')]}: the row has no name.")
    for names in (layout.down, layout.across):
        if twice := [name for name, times in Counter(names).items() if times > 1 and name]:
            second = names.index(twice[0], names.index(twice[0]) + 1)
            place = f"line {lines[second]}" if names is layout.down else "the header"
            advice = " An edge list has three columns: from,to,probability." * (width == 1)
            raise InputError(f"{place}: two states are named {twice[0]}.{advice}")
    if "" in layout.across:
        column = grid.cells[layout.rows, layout.columns[layout.across.index("")]]
        raise InputError(f"line {lines[column.astype(bool).argmax()]} has a cell under no name in the header.")
    if size != width or not size:
        if layout.down and layout.across and layout.matched:
            raise InputError(_mismatch(layout))
        unsure = abs(size - width) == 1 and not layout.down and not layout.across
        raise InputError(
            f"from line {lines[0] if size else 1} on there are {size:,} rows of {width:,} numbers, but a "
            "transition matrix is square. "
            + "If numbers name the states, put them both above and before the entries. " * unsure
            + "For an edge list, add the header from,to,probability."
        )


def _mismatch(layout: Layout) -> str:
    down, across = set(layout.down), set(layout.across)
    problems = [
        f"line {layout.grid.lines[i]}: {quoted(name)} has a row but no column"
        for i, name in zip(layout.rows, layout.down)
        if name not in across
    ][:1] + [f"{quoted(name)} has a column but no row" for name in layout.across if name not in down][:1]
    return ", and ".join(problems) + ". Rows and columns must name the same states."


def _names(layout: Layout) -> tuple[list[str], list[int]]:
    """The names of the states, and for each the place of its column."""
    down, across, places = layout.down, layout.across, list(range(len(layout.rows)))
    if not down or not across:
        return down or across, places
    for spelling in (str, str.casefold, _as_in_r, _as_number):
        column = {spelling(name): j for j, name in enumerate(across)}
        if len(column) == len(across) and column.keys() == set(map(spelling, down)):
            return down, [column[spelling(name)] for name in down]
    if set(down).isdisjoint(across):
        for own, made_up in ((down, across), (across, down)):
            numbers, counted = ([_last_number(name) for name in names] for names in (own, made_up))
            if counting(made_up) and (numbers == counted or set(numbers) != set(counted)):  # S2, S1 are not 1, 2
                return own, places
    raise InputError(_mismatch(layout))


def _as_number(name: str) -> str:
    """One spelling for 2, 02, 2.0 and 2E+00."""
    return repr(float(name.replace(",", "."))) if _SHORT_NUMBER.fullmatch(name) else name


def _last_number(name: str) -> str:
    return "".join(re.findall(r"0*([0-9]+)", name)[-1:])


def _as_in_r(name: str) -> str:
    """A name as R's data frames spell it in a header."""
    return re.sub(r"\W", ".", name if name[0].isalpha() else f"X{name}")
