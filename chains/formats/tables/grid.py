"""The cells of a table, from text with any of the usual separators."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from unicodedata import normalize

import numpy as np

from chains.errors import InputError
from chains.formats.decimals import DATE
from chains.formats.listing import coder
from chains.formats.source import lines_of
from chains.linalg.arrays import Array
from chains.work import limits

_DECIMAL = r"[-+\N{MINUS SIGN}]?(?:\d++(?:[.,']\d++)*+\.?|\.\d++)(?:e[-+]?\d++)?"
NUMBER = re.compile(rf"=?{_DECIMAL}(?: ?/ ?{_DECIMAL})?\s?%?|{DATE.pattern}", re.I)  # or an attempt at one
WHOLE = re.compile(r"-?[0-9]{1,99}")
_UNSPLIT = re.compile(r"[,;|\t]|^[\d./]+ +[\d./ ]+$")
_RULE = re.compile(r"```\w*|:?[-=]{3,}:?|")
_COMMENT = re.compile(r"(?!#N/A$|#[A-Z/0]+[!?]$)#.*", re.S)  # but not a spreadsheet's error
_FOOTNOTE, YEAR = re.compile(r"(?:source|note)s?:.*", re.I | re.S), re.compile(r"(?:19|20)\d\d")
_LISTS = re.compile(r"\s*+(?:\w++\s*+=\s*+)?(?:[\w.]++\()?(\[[][\d\s.,;/eE+-]*\])\)?;?\s*")
HEAD = 100  # a header is looked for in this many rows


class Grid:
    """The cell in row i and column j is `texts[cells[i, j]]`, and `texts[0]` is blank.

    Row i is on `lines[i]` of the file, where it has `lengths[i]` cells. Empty rows and rules are left out.
    """

    def __init__(self, rows: Iterable[tuple[int, Sequence[str]]], separator: str = "") -> None:
        raw, flat, lines, lengths = coder(), array("i"), array("i"), array("i")
        code = raw.__getitem__
        for line, row in rows:
            if row:
                flat.extend(map(code, row))
                lines.append(line)
                lengths.append(len(row))
                if not len(lines) % 1024:
                    limits.allow("transitions", len(flat) / 10, "tens of cells so far")
        clean = coder()
        clean[""]
        codes = np.array([clean[text.strip() if text.isascii() else _tidy(text)] for text in raw], np.int32)
        self.texts, self.separator = list(clean), separator
        self.lines, self.lengths = np.array(lines), np.array(lengths)
        width = self.lengths.max(initial=1)
        if int(width) * len(lines) > 10 * len(flat) + 10**7:
            raise InputError(f"line {lines[self.lengths.argmax()]} has {width:,} cells, far more than the others.")
        self.cells = np.zeros((len(lines), width), np.int32)
        self.cells[np.arange(width) < self.lengths[:, None]] = codes[np.array(flat)]
        self.is_number = self.matches(NUMBER)
        self._is_comment = self.matches(_COMMENT, ~self.is_number)
        kept = ~self.matches(_RULE, ~self.is_number)[self.cells].min(axis=1)
        self.cells, self.lines, self.lengths = self.cells[kept], self.lines[kept], self.lengths[kept]

    def matches(self, pattern: re.Pattern[str], among: Array | None = None) -> Array:
        """Which of the texts match."""
        among = np.ones(len(self.texts), bool) if among is None else among
        found = among.copy()
        found[among] = [pattern.fullmatch(self.texts[k]) is not None for k in np.flatnonzero(among).tolist()]
        return found

    def numbers(self) -> Array:
        """Which of the cells hold numbers."""
        return self.is_number[self.cells]

    def read(self, codes: Array) -> list[str]:
        return [self.texts[code] for code in codes.tolist()]

    def distinct(self, codes: Array) -> tuple[Array, list[str]]:
        """These codes, numbered afresh, and the texts that they use."""
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return (np.cumsum(used, dtype=np.int32) - 1)[codes], self.read(np.flatnonzero(used))

    def comments(self) -> Array:
        """Which rows are footnotes, or start with a # that is not in the name of a state from another column."""
        marked = self._is_comment.copy()
        if marked.any():
            marked[self.cells[:, 1:]] = False
            marked[self.texts.index("#") if "#" in self.texts else 0] = "#" in self.texts and self.separator == " "
        found = marked[self.cells[:, 0]]
        if _FOOTNOTE.fullmatch(self.texts[self.cells[-1, 0]] if len(found) else ""):
            found[-1] = all(map(YEAR.fullmatch, self.read(self.cells[-1][self.is_number[self.cells[-1]]])))
        return found


def _tidy(text: str) -> str:
    """Without the differences that cannot be seen."""
    return normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ")).strip().strip("\ufeff\u200b")


def grid_of(text: str) -> Grid:
    if lists := _LISTS.fullmatch(text):
        return Grid(_bracketed(lists[1], text.count("\n", 0, lists.start(1)) + 1), ",")
    old = csv.field_size_limit(2**31 - 1)
    try:
        sample = list(islice(lines_of(text[:1_000_000]), 2 * HEAD))
        separator = max("\t;| ,", key=lambda separator: _fit(sample, separator))
        if len(text) > limits.transitions:
            _refuse_too_many(text, separator)
        return Grid(_split(lines_of(text), separator), separator)
    finally:
        csv.field_size_limit(old)


def _refuse_too_many(text: str, separator: str) -> None:
    """There is a transition for each line, and for each cell with a digit other than 0, but for titles and labels."""
    lines = text.count("\n") - text.count("\n\n") - text.count("\n#")
    limits.allow("transitions", lines - HEAD, "transitions, at least")
    others = bytes(set(range(256)) - set(f"123456789{separator}".encode()))
    marks = text.encode().translate(bytes.maketrans(b"123456789", b"1" * 9), others)
    limits.allow("transitions", marks.count(f"1{separator}".encode()) - 10 * lines, "transitions, at least")


def _bracketed(text: str, line: int) -> Iterator[tuple[int, list[str]]]:
    """The rows of `[[1, 0], [0, 1]]`, as Python prints it, or of MATLAB's `[1 0; 0 1]`."""
    for row in re.split(r"[];]" if text.count("[") > 1 else r"(?<=\n)|[];]", text):
        yield line + row.rstrip().count("\n"), re.findall(r"[^[\s,]+", row)
        line += row.count("\n")


def _split(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\N{NO-BREAK SPACE}", " ").strip() + "\n" for line in lines)
    reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    start, line, row = 0, 0, []
    for row in reader:
        start, line = line + 1, reader.line_num
        yield start, row
    if row:
        raise InputError(f"line {start}: a quotation mark is never closed.")


def _fit(sample: list[str], separator: str) -> int:
    """How well the separator cuts numbers out of rows. Those count most in which it leaves no other separator."""
    score = 0
    if separator == " " and not any(re.search(r"\d +[\d.]", line) for line in sample):
        sample = [line for line in sample if "\t" not in line]  # their spaces are within names
    with suppress(InputError):
        for _, row in _split((line for line in sample if not line.startswith("# ")), separator):
            cells = [cell.strip() for cell in row[:HEAD]]
            words = [cell for cell in cells if not NUMBER.fullmatch(cell)]
            if 1 < len(cells) > len(words):
                score += min(len(cells) - len(words), 2) * (1 if any(map(_UNSPLIT.search, words)) else 3)
    return score
