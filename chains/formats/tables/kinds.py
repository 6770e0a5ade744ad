"""What a table holds: an edge list or a matrix."""

import re

import numpy as np

from chains.errors import InputError
from chains.formats.listing import Listing
from chains.formats.source import quoted
from chains.formats.tables.edges import by_header, by_position, edge_listing, likeness
from chains.formats.tables.grid import Grid
from chains.formats.tables.headings import TARGET, plain
from chains.formats.tables.layout import Layout
from chains.formats.tables.matrices import check_shape, matrix_listing


def table_listing(grid: Grid, notes: list[str], normalize: bool, transpose: bool) -> Listing:
    if found := by_header(grid, 4) or by_header(grid, 2):
        return edge_listing(grid, *found, notes)
    found = by_position(grid, 2)
    edges = likeness(grid, *found) if found else "not"
    layout: Layout | None = None
    try:
        if edges != "surely":
            check_shape(layout := Layout(grid))
    except InputError:
        if edges == "not":
            raise
        layout = None
    if found and edges == "perhaps":
        short = np.count_nonzero(~grid.comments()[found[0] :]) < 3  # a matrix that is labelled, or lacks a row
        if not layout.matched if layout else short:
            raise InputError(
                "this could be a matrix or an edge list. For an edge list, add the header from,to,probability; "
                "for a matrix, name its rows and columns."
            )
    if layout is None:
        assert found
        notes.append("The three columns were read as from, to and probability.")
        return edge_listing(grid, *found, notes)
    if not transpose:
        _refuse_transposed(layout, normalize)
    return matrix_listing(layout, notes)


def _refuse_transposed(layout: Layout, normalize: bool) -> None:
    """Refuse a matrix whose captions say that its rows are where the chain goes. Its sums might not show it."""
    side, corner = layout.caption, layout.corner
    if re.fullmatch(r"to\W+from", corner, re.I):
        raise InputError(f"the corner says {quoted(corner)}: transpose the matrix (--transpose).")
    if re.fullmatch(TARGET, plain([side or corner])[0]) and (side or normalize):
        raise InputError(
            f"the rows are headed {quoted(side or corner)}. If they are where the chain goes, transpose the matrix "
            "(--transpose); if not, head them 'from'."
        )
