"""Tables with a line for each transition: from, to, probability; or for pairs x, y, x', y', probability."""

import re
from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np

from chains.core.states import State
from chains.errors import InputError
from chains.formats.listing import Listing
from chains.formats.names import labels_in, state_of
from chains.formats.source import naming, quoted
from chains.formats.tables.grid import HEAD, WHOLE, Grid
from chains.formats.tables.headings import ENDS, TOTAL, VALUES, plain
from chains.linalg.arrays import Array


def by_header(grid: Grid, ends: int) -> tuple[int, list[int]] | None:
    """The row after a header that names the columns, and those columns: the ends, and then the probability."""
    for i, row in enumerate(grid.cells[:HEAD, :HEAD]):
        names = plain(grid.read(row))
        found = [[j for j, name in enumerate(names) if re.fullmatch(end, name)] for end in ENDS[ends] + VALUES]
        if all(len(columns) == 1 for columns in found[:ends]):
            columns = [j for (j,) in found[:ends]]
            others = [j for j, name in enumerate(names) if name and j not in columns]
            if len(value := found[-2] or found[-1] or others) == 1 and not _heads_data(grid, i, columns + value):
                # R leaves the column of row names out of the header
                shift = int(i + 1 < len(grid.cells) and (grid.lengths[i + 1 :] == grid.lengths[i] + 1).all())
                shift = shift if shift and grid.cells[i + 1 :, grid.lengths[i]].all() else 0
                if grid.separator == " " and grid.texts[row[0]] == "#":  # NumPy writes the header as a comment
                    shift = -1
                return i + 1, [j + shift for j in columns + value]
    return None


def _heads_data(grid: Grid, i: int, columns: list[int]) -> bool:
    """Whether a row that reads like a header is a transition, or names a matrix's states, such as start and end."""
    row, below = grid.cells[i], grid.cells[i + 1 :]
    if not len(below):
        return True
    if grid.is_number[row[columns[-1]]]:  # pandas heads an unnamed column with 0
        return grid.texts[row[columns[-1]]] != "0" or bool(np.isin(row[columns[:-1]], below).any())
    numbers = grid.is_number[below[:HEAD]] | (below[:HEAD] == 0)
    if numbers.all():
        return len(below) == np.count_nonzero(row) and not {"from", "source"} & set(map(str.lower, grid.read(row)))
    left = int(below[:HEAD].any(axis=0).argmax())
    return bool(np.isin(row[columns[1:]], below[:, left]).all() and numbers[:, max(columns[1], left + 1)].all())


def by_position(grid: Grid, ends: int) -> tuple[int, list[int]] | None:
    """The first row and the columns, if the rows from there on are mostly as wide as a transition."""
    numbers, filled = grid.numbers(), grid.cells != 0
    full = (filled.sum(axis=1) == ends + 1) & numbers.any(axis=1) & ~grid.comments()
    if not full.any():
        return None
    columns = np.flatnonzero(filled[np.flatnonzero(full)[full.sum() // 2]]).tolist()
    full &= filled[:, columns].all(axis=1) & numbers[:, columns[-1]]
    start = int(full.argmax())
    while start:  # a damaged first transition is no title
        row = grid.cells[start - 1]
        if grid.read(row[columns]) == [""] * ends + ["0"] or (
            not (row[columns].all() and row[columns[0]] in grid.cells[start:])
            and not grid.is_number[row[row != 0]].all()
        ):
            break
        start -= 1
    return (start, columns) if 2 * full.sum() > len(full) - start else None


def _refuse_other_order(header: list[str], line: int) -> None:
    """Refuse a header of which too little is understood to go by, if that little is not in its usual place."""
    names, usual = plain(header), "from,to,probability" if len(header) == 3 else "x,y,x',y',probability"
    for k, end in enumerate(ENDS[len(header) - 1]):
        found = [j for j, name in enumerate(names) if re.fullmatch(end, name)]
        if found and k not in found:
            raise InputError(
                f"line {line}: the column {quoted(header[found[0]])} is not in its usual place, and the header does "
                f"not say which the others are. Name the columns {usual}, in any order."
            )


def likeness(grid: Grid, start: int, columns: list[int]) -> str:
    """Whether these columns are "surely" an edge list, "perhaps" one on numbered states, or "not" one."""
    sources, targets, values = grid.cells[start:][~grid.comments()[start:]][:, columns].T
    words = ~grid.is_number[targets]
    numbered = all(map(WHOLE.fullmatch, grid.read(np.unique(targets[~words]))))
    repeated = len(np.unique(sources)) < len(sources)
    if words.all() or (numbered and (np.isin(targets[words], sources).any() or (repeated and len(sources) > 4))):
        return "surely"
    closed = np.isin(targets, sources).all() and len(set(zip(sources.tolist(), targets.tolist()))) == len(sources)
    return "perhaps" if numbered and closed and "0" not in grid.read(values) else "not"


def edge_listing(
    grid: Grid, start: int, columns: list[int], notes: list[str], readers: Sequence[Callable[[str], State]] = ()
) -> Listing:
    """The transitions from row `start` on. The `readers` turn the names in each column of a source into states."""
    header = [name.lower() for name in grid.read(grid.cells[start - 1])] if start else []
    if start and not by_header(grid, len(columns) - 1) and np.flatnonzero(grid.cells[start - 1]).tolist() == columns:
        _refuse_other_order(grid.read(grid.cells[start - 1, columns]), grid.lines[start - 1])
    cells, lines = _body(grid, start, columns, notes)
    sides = len(columns) // 2
    ends = [cells[:, columns[side:-1:sides]].ravel("F") for side in range(sides)]  # the sources, then the targets
    states, at = _in_order([_read(grid, *side, lines) for side in zip(ends, readers or [state_of] * sides)])
    del ends
    rows, values = at[: len(lines)], grid.distinct(cells[:, columns[-1]])
    listing = Listing(states, rows, at[len(lines) :], *values, lines.item, noun="state" if sides == 1 else "pair")
    listing.refuse_repeats("Keep one line, with the whole probability.")
    if sides == 1:
        listing.remarks = _misspelt(listing)
    if "labels" in header:
        column = cells[:, header.index("labels")]
        for i, code in zip(rows[column != 0].tolist(), column[column != 0].tolist()):
            for label in labels_in(grid.texts[code]):
                listing.labels.setdefault(label, set()).add(states[i])
    return listing


def _read(grid: Grid, cells: Array, reader: Callable[[str], State], lines: Array) -> tuple[list[State], Array]:
    """The states that these cells name, and which of them is in each."""
    codes, names = grid.distinct(cells)
    index: dict[State, int] = {}
    places = np.zeros(len(names), np.int32)
    for code, name in enumerate(names):
        try:
            places[code] = index.setdefault(reader(name), len(index))
        except InputError:
            with naming(f"line {lines[np.flatnonzero(codes == code) % len(lines)].min()}"):
                raise
    return list(index), places[codes]


def _in_order(sides: list[tuple[list[State], Array]]) -> tuple[list[State], Array]:
    """The states of one side, or the pairs of two, numbered afresh in the order in which they first appear."""
    states, at = sides[0]
    for others, beside in sides[1:]:
        pairs, at = np.unique(at.astype(np.int64) * len(others) + beside, return_inverse=True)
        states = [(states[pair // len(others)], others[pair % len(others)]) for pair in pairs.tolist()]
    firsts = np.full(len(states), len(at))
    np.minimum.at(firsts, at, np.arange(len(at)))
    ordering = np.argsort(firsts)
    return [states[i] for i in ordering.tolist()], np.argsort(ordering)[at]


def _misspelt(listing: Listing) -> dict[int, str]:
    """Remarks on names that are alike, of which one is never left or never entered."""
    size, remarks = len(listing.states), dict[int, str]()
    lonely = (np.bincount(listing.rows, minlength=size) == 0) | (np.bincount(listing.cols, minlength=size) == 0)
    first: dict[str, int] = {}
    for i, state in enumerate(listing.states if lonely.any() else ()):
        if isinstance(state, str):
            j = first.setdefault(normalize("NFKC", state).casefold().replace(" ", "").rstrip("."), i)
            if j != i and (lonely[i] or lonely[j]):
                remarks |= {i: f" [also spelt {listing.states[j]}?]", j: f" [also spelt {state}?]"}
    return remarks


def _body(grid: Grid, start: int, columns: list[int], notes: list[str]) -> tuple[Array, Array]:
    """The rows that are transitions, and their lines: not comments, a footnote or a total."""
    kept = ~grid.comments()[start:]
    cells, lines = grid.cells[start:][kept], grid.lines[start:][kept]
    while len(cells) and not cells[-1, columns[:-1]].all():
        words = cells[-1][(cells[-1] != 0) & ~grid.is_number[cells[-1]]]
        if len(words) != 1 or words[0] in cells[:-1, columns[:-1]]:
            break
        if grid.is_number[cells[-1]].any():
            if not TOTAL.fullmatch(grid.texts[words[0]]):
                break
            notes.append(f"Line {lines[-1]} was taken for a total, and left out.")
        cells, lines = cells[:-1], lines[:-1]
    if not len(cells):
        raise InputError("there is a header, but no transitions.")
    if (blank := cells[:, columns] == 0).any():
        i, j = divmod(int(blank.argmax()), len(columns))
        missing = "the probability" if j == len(columns) - 1 else "a state"
        raise InputError(f"line {lines[i]}: {missing} is missing.")
    last = max(columns[-1], np.flatnonzero(grid.cells[start - 1]).max() if start else 0, *columns)
    if (stray := cells[:, last + 1 :]).any():
        i = int(stray.any(axis=1).argmax())
        raise InputError(
            f"line {lines[i]}: {quoted(grid.texts[stray[i].max()])} is in no column. "
            "Put quotation marks around a name or a number that holds the separator."
        )
    return cells, lines
