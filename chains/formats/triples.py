"""Lines of `row column value`, as PRISM and Matrix Market have them."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from chains.errors import InputError
from chains.formats.listing import Listing, check_count, coder
from chains.formats.source import lines_of, naming, quoted
from chains.work import limits

COUNT = "([0-9]{1,18})"


def content(text: str, comment: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    for number, line in enumerate(lines_of(text), 1):
        if line := line.partition(comment)[0].strip():
            yield number, line


def triples(text: str, comment: str, size: int | None, announced: int | None, first: int) -> Listing:
    """The entries after the first line of content, on `size` states that the file numbers from `first`."""
    limits.allow("file_states", size or 0, "states")
    limits.allow("transitions", announced or 0, "transitions")
    values, (skipped, _) = coder(), next(content(text, comment))
    try:
        with warnings.catch_warnings(action="ignore"):  # of a file without entries
            form: dict[str, Any] = {"comments": comment, "skiprows": skipped, "usecols": (0, 1, 2), "ndmin": 2}
            rows, cols, codes = np.loadtxt(lines_of(text), np.int64, converters={2: values.__getitem__}, **form).T
    except ValueError:
        for number, line in islice(content(text, comment), 1, None):
            if not re.match(rf"{COUNT}\s+{COUNT}\s+\S", line):
                raise InputError(f"line {number}: expected two states and a probability, not {quoted(line)}.") from None
        raise InputError("expected two states and a probability on each line.") from None
    if announced is not None:
        with naming(f"line {skipped}"):
            check_count(announced, len(codes), "transitions")
    rows, cols = rows - first, cols - first
    if size is None:
        size = int(max(rows.max(initial=-1), cols.max(initial=-1))) + 1
    if not size:
        raise InputError("there are no states.")

    def line_of(k: int) -> int:
        return next(islice(content(text, comment), k + 1, None))[0]

    listing = Listing(range(size), rows, cols, codes.copy(), list(values), line_of)
    listing.refuse_strays(first)
    return listing
