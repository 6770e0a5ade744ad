"""Chains and couplings from files."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from chains.core.chain import Chain
from chains.core.coupling import Coupling, two_chains
from chains.core.states import Space, spell
from chains.errors import InputError
from chains.formats.arrays import market_listing, npy_listing
from chains.formats.drn import drn_listing
from chains.formats.listing import Listing
from chains.formats.names import finder
from chains.formats.prism import looks_like_tra, tra_listing
from chains.formats.source import File, contents, decoded, naming
from chains.formats.tables.doubts import refuse_doubts
from chains.formats.tables.edges import by_header, by_position, edge_listing
from chains.formats.tables.grid import Grid, grid_of
from chains.formats.tables.kinds import table_listing
from chains.formats.tables.workbook import sheet_of


def read(path: File, normalize: bool = False, transpose: bool = False, sheet: str | None = None) -> Chain:
    """The chain in a file, or with "-" on standard input: a table, .npy, Matrix Market, .tra or .drn.

    `normalize` rescales each row to sum to 1. `transpose` is for a matrix whose columns are the laws.
    `sheet` names one of a workbook's sheets. `P.notes` says how anything that was not plain was read.
    """
    notes: list[str] = []
    with naming(path):
        found = _found(path, sheet, notes)
        listing = table_listing(found, notes, normalize, transpose) if isinstance(found, Grid) else found
        if normalize and isinstance(found, Grid):
            refuse_doubts(listing, found.separator)
        del found  # a large grid is not kept while the matrix is built
        matrix, states = listing.matrix(notes, normalize, transpose), listing.states
        space = Space(lambda: states, len(states))
        chain = Chain(space if isinstance(states, range) else space.checked(), _title(path), matrix=lambda: matrix)
    chain.labels = listing.labels
    chain.rows.notes.update(dict.fromkeys(notes))
    return chain


def read_coupling(chain: Any, path: File, normalize: bool = False, sheet: str | None = None) -> Coupling:
    """The coupling of a chain, or of a pair of chains, in a table with the columns x, y, x', y', probability.

    A pair (x, x) that has no lines moves together.
    """
    first, second = two_chains(chain)
    notes: list[str] = []
    with naming(path):
        grid = _found(path, sheet, notes)
        if not isinstance(grid, Grid) or not (layout := by_header(grid, 4) or by_position(grid, 4)):
            raise InputError("a coupling is a table with five columns: x, y, x', y', probability.")
        listing = edge_listing(grid, *layout, notes, [finder(first), finder(second)])
        if normalize:
            refuse_doubts(listing, grid.separator)
        pairs, given = listing.states, int(listing.rows.max()) + 1
        for k in np.flatnonzero(listing.cols >= given).tolist():
            x, y = pair = pairs[listing.cols[k]]
            if x != y or first is not second:
                raise InputError(f"{listing.entry(k)}: the pair {spell(pair)} has no lines of its own.")
        listing.loop(np.arange(given, len(pairs)))
        matrix = listing.matrix(notes, normalize)
        rows = {pairs[i]: {pairs[j]: p for j, p in matrix.row(i)} for i in range(given)}
        coupling = Coupling.from_matrix((first, second), rows)
    coupling.name = _title(path)
    coupling.rows.notes.update(dict.fromkeys(notes))
    return coupling


def _found(path: File, sheet: str | None, notes: list[str]) -> Grid | Listing:
    """The cells of a table, or the entries of any other format. The content decides, where it can."""
    data, suffix = contents(path), Path(path).suffix.lower()
    if data.startswith(b"PK\3\4"):
        return sheet_of(data, sheet, notes)
    if sheet is not None:
        raise InputError("a sheet is named, but this is not an .xlsx workbook.")
    if data.startswith(b"\x93NUMPY"):
        return npy_listing(data)
    text = decoded(data, notes)
    del data
    if suffix == ".mtx" or re.match(r"\s*%%MatrixMarket", text, re.I):
        return market_listing(text)
    if suffix == ".drn" or re.match(r"(?:\s*+//.*+)*+\s*@type:", text):
        return drn_listing(text)
    if suffix == ".tra" or (suffix not in (".csv", ".tsv") and looks_like_tra(text)):
        return tra_listing(text, Path(path) if suffix == ".tra" else None, notes)
    if suffix in (".sta", ".lab"):
        raise InputError("this file holds no transitions. Name the .tra file beside it.")
    return grid_of(text)


def _title(path: File) -> str:
    return "standard input" if path == "-" else Path(path).name
