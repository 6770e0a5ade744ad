"""From a table of numbers to a stochastic matrix, or to an error that says what is wrong with the table."""

import sys
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from chains.core.law import wrong_sum
from chains.core.numbers import ZERO, Number, exact, show
from chains.core.parts import Outside
from chains.core.states import Space, State, listed, plain, spell
from chains.errors import InputError
from chains.linalg.arrays import Array, integers, objects
from chains.linalg.matrix import Matrix
from chains.work import limits


class Entries:
    """Entry k of a square table is `values[codes[k]]`, at `(rows[k], cols[k])`, so that each value is read once."""

    def __init__(self, states: Sequence[State], rows: Array, cols: Array, codes: Array, values: Sequence[Any]) -> None:
        self.states, self.rows, self.cols, self.codes, self.values = states, rows, cols, codes, values

    @cached_property
    def unranged(self) -> list[int]:
        """The values that hold a sympy symbol with no range. The range is then where these are positive."""
        if "sympy" not in sys.modules:
            return []
        held = ((code, getattr(value, "free_symbols", ())) for code, value in enumerate(self.values))
        return [code for code, symbols in held if any(not hasattr(s, "parameter") for s in symbols)]

    def stochastic(self, normalize: bool = False, where: Callable[[int], str] | None = None) -> Matrix:
        """The matrix, checked. `where(i)` names row i in an error."""
        place = where or (lambda i: f"state {spell(self.states[i])}")
        try:
            if not all(self._number(code, place) > 0 for code in self.unranged):
                raise Outside
        except ZeroDivisionError:
            raise Outside from None
        numbers = [self._number(code, place) for code in range(len(self.values))]
        if negative := [code for code, number in enumerate(numbers) if number < 0]:
            raise InputError(self._negative(numbers, int(np.isin(self.codes, negative).argmax()), place))
        matrix = self._matrix(numbers, self.rows, self.cols)
        if not (short := matrix.short_rows()).any():
            return matrix
        if (empty := np.diff(matrix.indptr) == 0).any():
            raise InputError(f"{place(int(empty.argmax()))} has no transitions. If it is absorbing, give it a loop.")
        if normalize:
            return matrix.normalized()
        row = int(short.argmax())
        problem = f"{place(row)}: the row {wrong_sum([number for _, number in matrix.row(row)])}"
        if not self._matrix(numbers, self.cols, self.rows).short_rows().any():
            problem = problem.partition("\n")[0] + "\n  The columns sum to 1: transpose the matrix (--transpose)."
        raise InputError(problem)

    def _number(self, code: int, place: Callable[[int], str]) -> Number:
        try:
            return exact(self.values[code])
        except InputError as error:
            k = int((self.codes == code).argmax())
            raise InputError(f"{place(self.rows[k])}, towards {spell(self.states[self.cols[k]])}: {error}") from None

    def _negative(self, numbers: list[Number], k: int, place: Callable[[int], str]) -> str:
        row, state = self.rows[k], spell(self.states[self.cols[k]])
        problem = f"{place(row)}: the entry {show(numbers[self.codes[k]])}, towards {state}, is negative."
        if not sum((numbers[code] for code in self.codes[self.rows == row]), ZERO):
            problem += "\n  The row sums to 0, so this looks like a rate matrix, not a transition matrix."
        return problem

    def _matrix(self, numbers: list[Number], rows: Array, cols: Array) -> Matrix:
        kept, n = np.array([bool(number) for number in numbers], bool)[self.codes], len(self.states)
        rows, cols, codes = rows[kept], cols[kept], self.codes[kept]
        if all(type(number) is fmpq for number in numbers):
            p, q = integers([int(x.p) for x in numbers]), integers([int(x.q) for x in numbers])
            return Matrix.from_fractions((n, n), rows, cols, p[codes], q[codes])
        return Matrix.from_scaled(n, rows, cols, objects(numbers)[codes], np.ones(n, object), rational=False)


def entries_of(table: Any, states: Any = None) -> Entries:
    """The entries of nested lists, a mapping of mappings, or a NumPy, SciPy, sympy or pandas matrix."""
    names: Sequence[State] | None = None if states is None else Space.of(states).states
    if isinstance(table, Mapping) and not hasattr(table, "tocoo"):
        return _of_mapping(table, names)
    if isinstance(states, set | frozenset) and states != set(getattr(table, "columns", ())):
        raise InputError("a set has no order, so it cannot say which state has which row. Give the states as a list.")
    if isinstance(table, list | tuple) and any(isinstance(row, Mapping) for row in table):
        if len(names := names or range(len(table))) != len(table):
            raise InputError(f"the matrix has {len(table)} rows, but {len(names)} states are named.")
        return _of_mapping(dict(zip(names, table)), names)
    if hasattr(table, "iloc"):
        table, names = _of_frame(table, names)
    if hasattr(table, "tocoo"):
        sparse = table.tocoo()
        shape, rows, cols, values = sparse.shape, sparse.row, sparse.col, sparse.data
    else:
        grid = np.asarray(table) if isinstance(table, np.ndarray) and table.dtype.kind in "biuf" else _grid(table)
        shape = grid.shape
        if len(shape) == 2:
            rows, cols = np.nonzero(grid != 0 if grid.dtype != object else _NOT_ZERO(grid))
            values = grid[rows, cols]
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"a transition matrix is square and not empty; this one has the shape {shape}.")
    if names is not None and len(names) != shape[0]:
        raise InputError(f"the matrix has {shape[0]} rows, but {len(names)} states are named.")
    limits.allow("transitions", len(values), "transitions")
    distinct, codes = (
        np.unique(values, return_inverse=True) if values.dtype != object else (values, np.arange(len(values)))
    )
    return Entries(names or range(shape[0]), rows, cols, codes, list(distinct))


_NOT_ZERO = np.frompyfunc(lambda value: type(value) is not int or value != 0, 1, 1)


def _grid(table: Any) -> Array:
    try:
        given = list(table.tolist() if hasattr(table, "tolist") else table)
        rows = [objects(list(row)) for row in given]
    except TypeError:
        raise InputError('a transition matrix is a list of rows, such as [["1/2", "1/2"], [1, 0]].') from None
    for i, row in enumerate(rows):
        if isinstance(given[i], str | Set | Mapping):
            raise InputError(f"row {i} must be a list of numbers; got {given[i]!r:.60}.")
        if len(row) != len(rows):
            raise InputError(f"row {i} has {len(row)} entries, but the matrix has {len(rows)} rows.")
    return np.array(rows, object)


def _of_mapping(table: Mapping[State, Any], names: Sequence[State] | None) -> Entries:
    space = Space.of(names or list(table))
    rows, cols, values = list[int](), [], []
    for x, row in table.items():
        if not hasattr(row, "items"):
            raise InputError(f"the row of {spell(x)} must be a mapping from states to probabilities.")
        for y, value in row.items():
            if (column := space.index.get(plain(y))) is None:
                raise InputError(f"{spell(x)} leads to {spell(y)}, which has no transitions.")
            cols.append(column)
            values.append(value)
        if len(cols) > len(rows):
            rows += [space.position(x)] * (len(cols) - len(rows))
    return Entries(space.states, np.array(rows, np.intp), np.array(cols, np.intp), np.arange(len(values)), values)


def _of_frame(frame: Any, names: Sequence[State] | None) -> tuple[Array, Sequence[State] | None]:
    """A data frame's values, with the columns in the order of the rows, and its labels."""
    down, across = (list(map(plain, listed(axis))) for axis in (frame.index, frame.columns))
    numbered, values = list(range(len(down))), frame.to_numpy()
    if len(down) != len(across):
        return values, names
    column = {str(label): j for j, label in enumerate(across)}
    if len(set(across)) == len(across) and set(across) == set(down):
        values = values[:, list(map({label: j for j, label in enumerate(across)}.__getitem__, down))]
    elif len(column) == len(across) and column.keys() == set(map(str, down)):
        values = values[:, [column[str(label)] for label in down]]
    elif numbered in (down, across) and column.keys().isdisjoint(map(str, down)) and set(across).isdisjoint(down):
        down = across if down == numbered else down
    else:
        raise InputError(f"the rows are labelled {spell(tuple(down[:8]))}, but the columns {spell(tuple(across[:8]))}.")
    if names is not None and set(names) == set(down) and len(set(down)) == len(down):
        places = list(map({label: i for i, label in enumerate(down)}.__getitem__, names))
        return values[np.ix_(places, places)], names
    if names is not None and down != numbered and not set(names).isdisjoint(down):
        raise InputError(
            f"the frame is labelled {spell(tuple(down[:8]))}, but the states are {spell(tuple(names[:8]))}."
        )
    return values, down if names is None else names
