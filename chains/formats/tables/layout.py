"""Where a table keeps its matrix: which cells are titles, labels, totals and entries."""

import re

import numpy as np

from chains.errors import InputError
from chains.formats.decimals import written
from chains.formats.names import INTEGER
from chains.formats.source import quoted
from chains.formats.tables.captions import bring_labels_first, names_in_comment, reads_as_title, take_caption
from chains.formats.tables.grid import HEAD, WHOLE, YEAR, Grid
from chains.formats.tables.headings import SOURCE, TITLE, TOTAL, counting, plain
from chains.linalg.arrays import Array


class Layout:
    """Where the matrix is: the grid's `rows` and `columns`, and their labels, if any, `down` and `across`.

    `corner` is the cell where the labels meet. A `caption` such as "From" heads the rows alone.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid, self.notes, self.corner = grid, list[str](), ""
        self.caption = take_caption(grid)
        bring_labels_first(grid)
        self.numbers = grid.numbers()
        self.down, self.across, self.matched = list[str](), list[str](), False
        comments = grid.comments()
        data = self.numbers.any(axis=1) & ~comments
        if not data.any():
            raise InputError("it holds no numbers. Expected a matrix, or lines of from, to, probability.")
        header = self._header(data, comments)
        self.rows = self._body(header, data, comments)
        used = grid.cells[self.rows].any(axis=0)
        if header is not None:
            used |= grid.cells[header] != 0
        self.columns = np.flatnonzero(used)
        self._take_labels(header)
        self._drop_margins()
        if header is not None and not self.caption:
            above, below = ("".join(grid.read(grid.cells[i])) if i >= 0 else "" for i in (header - 1, header + 1))
            if self.rows.size and self.rows[0] > header + 1:  # as pandas prints it
                self.caption = below
            elif re.fullmatch(SOURCE, plain([above])[0]):  # as R prints it
                self.caption = self.corner
        if not self.down and not self.across and self.rows[0] and comments[self.rows[0] - 1]:
            self.across = names_in_comment(grid, self.rows[0] - 1, len(self.columns), self.notes)

    def _header(self, data: Array, comments: Array) -> int | None:
        """The row that repeats the labels of the rows below it; else the last row of text above the numbers."""
        cells, counts = self.grid.cells, self.numbers.sum(axis=1)
        solid = data & (counts >= 2) & (2 * counts >= (cells != 0).sum(axis=1))
        first = int(solid.argmax() if solid.any() else np.flatnonzero(data)[-1])
        left = int(cells[first:][data[first:]].any(axis=0).argmax())
        for i in reversed(range(min(first + 1, HEAD))):
            below = cells[i + 1 :][data[i + 1 :]]
            labels, names = below[:, left], cells[i][cells[i] != 0]
            if self.numbers[i, left]:  # no corner, so the very same numbers; and 1, 0 is more likely a short row
                same = np.array_equal(names, labels) or (len(names) > 2 and sorted(names) == sorted(labels))
                repeats = same and below[:, left + len(names) :].any()
            else:
                width = below.any(axis=0).sum()
                found = np.isin(labels, names[1:] if data[i] and cells[i, left] and len(names) >= width else names)
                wide = len(names) >= len(labels) > 1 if data[i] else len(names) >= width - 2
                repeats = wide and 2 * found.sum() > len(labels)
            if repeats:
                self.matched = True
                return i
        width = (cells[first] != 0).sum()
        least = min(width, data[first:].sum())
        for i in reversed(range(first + 1)):
            names = self.grid.read(cells[i][cells[i] != 0])
            if i == first:
                blank_corner = not cells[i, left] and data[i + 1 :].any() and cells[i + 1 :][data[i + 1 :], left].all()
                if (blank_corner and len(set(names)) == len(names) > 1) or self._counts_columns(i, left):
                    return i
                continue
            wide = len(names) >= least or (not cells[i, left] and cells[i, left + 1 : left + width].all())
            if wide and not comments[i] and len(set(names)) > 1 and 2 * counts[i] < len(names):
                fits = self.grid.separator != " " or len(names) <= width
                return i if fits and not reads_as_title(self.grid, i, names, self.notes) else None
        return None

    def _counts_columns(self, i: int, left: int) -> bool:
        """Whether a row reads like `state,1,2,3`, above as many rows."""
        row = self.grid.cells[i, left + 1 :]
        names = self.grid.read(row[row != 0])
        return not self.numbers[i, left] and len(names) == len(self.grid.cells) - i - 1 > 1 and counting(names)

    def _body(self, header: int | None, data: Array, comments: Array) -> Array:
        """The rows with numbers, and those that have none but are labelled with a state."""
        cells = self.grid.cells
        if header is None:
            rows = np.flatnonzero(data)
            filled = (cells[rows] != 0).sum(axis=1)
            labelled = not self.numbers[rows[-1], cells[rows[-1]].astype(bool).argmax()]
            size = np.ptp(np.flatnonzero(cells[rows[-2:]].any(axis=0))) + 1 - labelled
            for narrow in (filled < filled[-1])[:-1]:
                if len(rows) <= size - (narrow and not labelled) or not self._is_title(int(rows[0]), narrow, labelled):
                    break
                rows = rows[1:]
            return rows
        firsts = cells[np.arange(len(cells)), (cells != 0).argmax(axis=1)]
        named = np.isin(firsts, cells[header]) & ~comments & self.matched
        named &= ~(cells == cells[header]).all(axis=1)
        return np.flatnonzero((data | named) & (np.arange(len(cells)) > header))

    def _is_title(self, i: int, narrow: bool, labelled: bool) -> bool:
        """Whether a row such as `Table 1` or `Year,2020`, one too many for a square, names no states."""
        cells = self.grid.cells[i]
        if not cells[0] or self.numbers[i, 0]:
            return False
        year = any(map(YEAR.fullmatch, self.grid.read(cells)))
        return narrow or (not labelled and (year or bool(TITLE.search(" ".join(self.grid.read(cells))))))

    def _take_labels(self, header: int | None) -> None:
        grid, size = self.grid, len(self.rows)
        if not size:
            raise InputError("there is a header, but no rows of numbers.")
        first, width = grid.cells[self.rows, self.columns[0]], len(self.columns)
        words = (first != 0) & ~grid.is_number[first]
        top = [] if header is None else grid.read(grid.cells[header, self.columns])
        labelled = self.matched or 2 * words.sum() > size or top[:1] == [""]
        if top and not labelled and width == size + 1:  # whole numbers as labels, unless the last column is spare
            spare = TOTAL.fullmatch(top[-1]) or not self.numbers[self.rows, self.columns[-1]].any()
            labelled = not spare and all(map(WHOLE.fullmatch, grid.read(first[first != 0])))
        if header is None and not labelled and width == size + 1:
            labelled = self._numbered(first, grid.cells[np.ix_(self.rows, self.columns[1:])], "column")
        elif header is None and not labelled and size == width + 1:
            row, rest = np.split(grid.cells[np.ix_(self.rows, self.columns)], [1])
            if self._numbered(row[0], rest, "row"):
                top, self.rows = grid.read(row[0]), self.rows[1:]
        if labelled:
            if top and top[0] and not top[-1] and grid.cells[self.rows, self.columns[-1]].all():
                top = ["", *top[:-1]]  # R and aligned text leave out the corner
            self.down, self.columns = grid.read(first), self.columns[1:]
            self.corner, top = (top[0], top[1:]) if top else ("", top)
        second = grid.read(grid.cells[self.rows, self.columns[0]]) if len(top) == size + 1 else []
        if self.down and second and counting(self.down) and set(second) == set(top[1:]):  # a data frame's row numbers
            self.down, self.columns, self.corner, top = second, self.columns[1:], top[0], top[1:]
        self.across = top

    def _numbered(self, labels: Array, rest: Array, side: str) -> bool:
        """Whether words and whole numbers beside a square of numbers are its labels, not part of a matrix cut short."""
        names = self.grid.read(labels)
        numbers = self.grid.read(labels[self.grid.is_number[labels]])
        if len(names) < 2 or len(set(names) - {""}) < len(names) or not all(map(WHOLE.fullmatch, numbers)):
            return False
        fractions = not all(map(INTEGER.fullmatch, self.grid.read(np.unique(rest))))
        if found := counting(names) or numbers != names or (fractions and not {"0", "1"} >= set(names)):
            self.notes.append(f"The first {side} was read as the names of the states.")
        return found

    def _drop_margins(self) -> None:
        """Leave out totals, and columns of remarks."""
        if len(self.down) > 2 and self.down[-1:] == self.across[-1:] and self._has_totals():
            if not TOTAL.fullmatch(self.down[-1]):
                raise InputError(
                    f"line {self.grid.lines[self.rows[-1]]}: the row and the column {quoted(self.down[-1])} hold the "
                    "sums of the others. If they are totals, name them Total; if not, give probabilities."
                )
            self._drop_row()
            self._drop_column(len(self.columns) - 1)
        spare = self.across or len(self.rows) > len(self.columns)
        last = "".join(self.down[-1:]).lower()
        if spare and TOTAL.fullmatch(last) and last not in map(str.lower, self.across):
            self._drop_row()
        known = set(map(str.lower, self.down))
        for j in reversed(range(len(self.across))):
            if len(self.columns) > len(self.rows) and self.across[j].lower() not in known:
                column = self.grid.cells[self.rows, self.columns[j]]
                if TOTAL.fullmatch(self.across[j]) or (column.any() and not self.grid.is_number[column].any()):
                    self._drop_column(j)

    def _has_totals(self) -> bool:
        """Whether the last column holds the sums of the rows, and unless it is so named, the last row the others."""
        named, edge = TOTAL.fullmatch(self.down[-1]), self.grid.cells[np.ix_(self.rows, self.columns)]
        for line in edge[:-1][:HEAD] if named else (*edge, *edge.T):
            try:
                p, q, _ = written([text or "0" for text in self.grid.read(line)], str)
                *parts, total = (p / q).tolist()
            except ValueError, OverflowError:
                return False
            if total in (0, 1 / 2) or abs(sum(parts) - total) > total * (0.02 if named else 1e-9):
                return False  # a last entry of 1/2 is the sum of the others in any law
        return True

    def _drop_row(self) -> None:
        self.notes.append(f"Line {self.grid.lines[self.rows[-1]]} was taken for totals, and left out.")
        self.rows, self.down = self.rows[:-1], self.down[:-1]

    def _drop_column(self, j: int) -> None:
        self.notes.append(f"The column {quoted(self.across.pop(j))} is not a state, and was left out.")
        self.columns = np.delete(self.columns, j)
