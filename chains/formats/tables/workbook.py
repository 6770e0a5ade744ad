"""The cells of an Excel workbook."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

lazy from openpyxl import load_workbook

from chains.errors import InputError, TooLarge
from chains.formats.source import quoted
from chains.formats.tables.grid import NUMBER, Grid
from chains.work import limits

_NPZ = (
    "this is an .npz archive, which is not read. Save the matrix alone, "
    "with numpy.save as .npy or with scipy.io.mmwrite as .mtx."
)
_UNSAVED = "\0"  # in front of a formula whose value is not in the file


def sheet_of(data: bytes, wanted: str | None, notes: list[str]) -> Grid:
    """The wanted sheet, or the only one that holds a table of numbers."""
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = ZipFile(BytesIO(data)).filelist
            if all(part.filename.endswith(".npy") for part in parts):
                raise InputError(_NPZ)
            limits.allow("file_bytes", sum(part.file_size for part in parts), "bytes unpacked")
            grids = _grids(data)
    except InputError, TooLarge:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise InputError("this zip archive is damaged, or is no .xlsx workbook. Save it as .xlsx or CSV.") from None
    if wanted is None:
        numbers = {name: min(3, grid.numbers().sum()) for name, grid in grids.items()}
        wanted, *others = (name for name in grids if numbers[name] == max(numbers.values()))
        if others and numbers[wanted]:
            names = ", ".join(map(quoted, [wanted, *others]))
            raise InputError(f"several sheets hold numbers: {names}. Choose one with sheet= (--sheet).")
        if len(grids) > 1:
            notes.append(f"The sheet {quoted(wanted)} was read.")
    if wanted not in grids:
        raise InputError(f"there is no sheet {quoted(wanted)}, only {', '.join(map(quoted, grids))}.")
    grid = grids[wanted]
    grid.lengths[:] = grid.cells.shape[1]
    for code, text in enumerate(grid.texts):
        if text.startswith(_UNSAVED):
            raise InputError(
                f"line {grid.lines[(grid.cells == code).any(axis=1)][0]}: the formula {quoted(text[1:])} has no saved "
                "value. Open the workbook in a spreadsheet, and save it."
            )
    return grid


def _grids(data: bytes) -> dict[str, Grid]:
    typed, saved = (load_workbook(BytesIO(data), read_only=True, data_only=only) for only in (False, True))
    grids = {sheet.title: Grid(_rows(typed[sheet.title], sheet)) for sheet in saved.worksheets}
    return grids or {"": Grid([])}


def _rows(typed: Any, saved: Any) -> Iterator[tuple[int, list[str]]]:
    """The rows as text. The saved values, a second pass over the sheet, are read only as far as there are formulas."""
    typed.reset_dimensions()  # some programs state them wrongly
    saved.reset_dimensions()
    results = enumerate(saved.values, 1)
    for line, row in enumerate(typed.iter_rows(), 1):
        values = [cell.value for cell in row]
        if any(cell.data_type == "f" for cell in row):
            result = next(result for at, result in results if at == line)
            values = [_unsaved(formula) if value is None else value for formula, value in zip(values, result)]
        while values and values[-1] is None:
            values.pop()
        yield line, list(map(_text, values))


def _unsaved(formula: Any) -> str | None:
    if formula is None or '""' in str(formula):  # a formula that gives empty text has no value either
        return None
    return formula if NUMBER.fullmatch(str(formula)) else f"{_UNSAVED}{formula}"


def _text(value: Any) -> str:
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)
