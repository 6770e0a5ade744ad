"""What every reader finds in a file, and the stochastic matrix that it stands for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from flint import fmpq

from chains.core.law import wrong_sum
from chains.core.numbers import show
from chains.core.states import State, spell
from chains.core.stochastic import Entries
from chains.errors import InputError
from chains.formats.decimals import FLOAT_DIGITS, Numbers, as_floats, nearby, written
from chains.linalg.arrays import Array
from chains.linalg.matrix import Matrix
from chains.work import limits

_IDLE = " has no transitions. If it is absorbing, give it a loop."


def coder() -> defaultdict[str, int]:
    """A mapping that numbers texts from 0, as they are first looked up."""
    return defaultdict(count().__next__)


def check_count(announced: int, found: int, things: str) -> None:
    if found != announced:
        raise InputError(f"{announced:,} {things} are announced, but {found:,} were found.")


@dataclass
class Listing:
    """Entry k leads from state `rows[k]` to state `cols[k]`, is written `texts[codes[k]]`, and is on `line(k)`."""

    states: Sequence[State]
    rows: Array
    cols: Array
    codes: Array
    texts: Sequence[str]
    line: Callable[[int], int] | None = None
    labels: dict[str, set[State]] = field(default_factory=dict)
    noun: str = "state"
    remarks: dict[int, str] = field(default_factory=dict)  # what may be wrong with a state, for its errors

    def refuse_strays(self, first: int = 0) -> None:
        """Refuse a state that does not exist, in a file that numbers them from `first`."""
        size, rows, cols = len(self.states), self.rows, self.cols
        if self.line and (outside := (np.minimum(rows, cols) < 0) | (np.maximum(rows, cols) >= size)).any():
            k = int(outside.argmax())
            state, last = first + int(cols[k] if 0 <= rows[k] < size else rows[k]), first + size - 1
            raise InputError(f"line {self.line(k)}: there is no state {state}: they run from {first} to {last}.")

    def refuse_repeats(self, advice: str) -> None:
        keys = self.rows.astype(np.int64) * len(self.states) + self.cols
        ordering = np.argsort(keys, kind="stable")
        if self.line and len(twice := np.flatnonzero(np.diff(keys[ordering]) == 0)):
            j, k = ordering[twice[0] : twice[0] + 2]
            x, y = (spell(self.states[i]) for i in (self.rows[k], self.cols[k]))
            raise InputError(f"lines {self.line(j)} and {self.line(k)}: {x} to {y} is given twice. {advice}")

    def loop(self, states: Array) -> None:
        """Give these states, which have no entries, a loop."""
        self.rows, self.cols = np.r_[self.rows, states], np.r_[self.cols, states]
        self.codes, self.texts = np.r_[self.codes, np.full(len(states), len(self.texts))], [*self.texts, "1"]

    def matrix(self, notes: list[str], normalize: bool = False, transpose: bool = False) -> Matrix:
        """The matrix, checked. What a report should say of the reading is added to `notes`."""
        limits.allow("file_states", len(self.states), "states")
        limits.allow("transitions", len(self.codes), "transitions")
        rows, cols = (self.cols, self.rows) if transpose else (self.rows, self.cols)
        if len(self.states) > len(rows):  # before anything is allocated for states that are only announced
            raise InputError(self._place(int(np.setdiff1d(np.arange(len(rows) + 1), rows)[0])) + _IDLE)
        typed = written(self.texts, lambda code: self.entry(int((self.codes == code).argmax())))
        if (negative := (typed.p < 0)[self.codes]).any():
            self._refuse_negative(typed, int(negative.argmax()))
        p, q, matrix = self._reading(typed, rows, cols)
        place = self._column if transpose else self._place
        if (idle := np.diff(matrix.indptr) == 0).any():
            hint = _flipped(matrix, transpose)
            raise InputError(place(int(idle.argmax())) + (f" has no transitions.{hint}" if hint else _IDLE))
        if (short := matrix.short_rows()).any() and not normalize:
            problem = wrong_sum([number for _, number in matrix.row(int(short.argmax()))])
            if hint := _flipped(matrix, transpose):
                problem = problem.partition("\n")[0] + hint
            raise InputError(f"{place(int(short.argmax()))}: the row {problem}")
        self._note_nearby(typed, p, q, notes)
        if transpose:
            notes.append("The matrix was transposed.")
        if short.any():
            notes.append("Each row was rescaled to sum to 1.")
        return matrix.normalized() if short.any() else matrix

    def _reading(self, typed: Numbers, rows: Array, cols: Array) -> tuple[Array, Array, Matrix]:
        """The entries as nearby fractions; in a row that then misses 1, as written or as floats if that mends it."""
        size = len(self.states)
        p, q = (part[self.codes] for part in nearby(typed)[:2])

        def having(entries: Array) -> Array:
            return np.bincount(rows[entries], minlength=size) > 0

        def mend(read: Callable[[Numbers], Numbers], among: Array) -> bool:
            nonlocal p, q
            if not (chosen := (short & among)[rows]).any():
                return False
            used, codes = np.unique(self.codes[chosen], return_inverse=True)
            new_p, new_q, _ = (part[codes] for part in read(Numbers(*(part[used] for part in typed))))
            short[mended := ~_built(size, rows[chosen], cols[chosen], new_p, new_q).short_rows()] = False
            p, q = p.astype(np.result_type(p, new_p), copy=False), q.astype(np.result_type(q, new_q), copy=False)
            p[mended[rows]], q[mended[rows]] = new_p[kept := mended[rows[chosen]]], new_q[kept]
            return bool(mended.any())

        matrix = _built(size, rows, cols, p, q)
        if not (short := matrix.short_rows()).any():
            return p, q, matrix
        changed = mend(lambda numbers: numbers, having(q != typed.q[self.codes]))
        # A printed float has fewer than 15 digits if the last ones happen to be zeros.
        clipped = (typed.digits >= 10) & (typed.digits < FLOAT_DIGITS)
        changed |= mend(lambda numbers: nearby(numbers, 10), having(clipped[self.codes]))
        if mend(as_floats, np.arange(size) == short.argmax()):  # this is slow, so one row must show that it helps
            mend(as_floats, short)
        elif not changed:
            return p, q, matrix
        del matrix
        return p, q, _built(size, rows, cols, p, q)

    def _note_nearby(self, typed: Numbers, p: Array, q: Array, notes: list[str]) -> None:
        at = np.flatnonzero(q != typed.q[self.codes])
        entry = np.full(len(self.texts), -1)  # for each text, one entry where it has another denominator
        entry[self.codes[at]] = at
        codes = np.flatnonzero((entry >= 0) & (typed.q % q[entry] == 0))
        entry[codes[typed.q[codes] // q[entry[codes]] * p[entry[codes]] == typed.p[codes]]] = -1  # only reduced
        at = entry[entry >= 0]
        for k in at[:3]:
            notes.append(f"{self.texts[self.codes[k]][:40]} was read as {show(fmpq(int(p[k]), int(q[k])))}.")
        if len(at) > 3:
            notes.append(f"In all, {len(at):,} different decimals were read as nearby fractions.")

    def _refuse_negative(self, typed: Numbers, k: int) -> None:
        """Raise the error that the row of entry k would give in `Chain.from_matrix`."""
        own = np.flatnonzero(self.rows == self.rows[k])
        values = [fmpq(int(typed.p[code]), int(typed.q[code])) for code in self.codes[own]]
        entries = Entries(self.states, self.rows[own], self.cols[own], np.arange(len(own)), values)
        entries.stochastic(where=lambda i: self._place(i, k))

    def _place(self, i: int, k: int | None = None) -> str:
        state = f"{self.noun} {spell(self.states[i])}{self.remarks.get(i, '')}"
        if k is None and (own := self.rows == i).any():
            k = int(own.argmax())
        if self.line and k is not None:
            return f"line {self.line(k)} ({state})"
        entering = np.flatnonzero(self.cols == i)
        return f"line {self.line(int(entering[0]))}: {state}" if self.line and len(entering) else state

    def _column(self, i: int) -> str:
        return f"state {spell(self.states[i])} (a column of the file)"

    def entry(self, k: int) -> str:
        return f"{self._place(int(self.rows[k]), k)}, towards {spell(self.states[self.cols[k]])}"


def _built(size: int, rows: Array, cols: Array, p: Array, q: Array) -> Matrix:
    kept = slice(None) if p.all() else p != 0  # a slice makes no copies
    return Matrix.from_fractions((size, size), rows[kept], cols[kept], p[kept], q[kept])


def _flipped(matrix: Matrix, transposed: bool) -> str:
    """Advice, if the columns sum to about 1 and the rows do not."""
    if (matrix.num > 2 * matrix.den[matrix.rows]).any():
        return ""
    rows, columns = (abs(np.bincount(at, matrix.floats, matrix.size) - 1).max() for at in (matrix.rows, matrix.indices))
    if columns >= min(0.02, rows / 10):
        return ""
    if transposed:
        return "\n  The rows sum to 1 as they stand: leave out --transpose."
    return f"\n  The columns sum to {'about ' * int(columns > 1e-12)}1: transpose the matrix (--transpose)."
