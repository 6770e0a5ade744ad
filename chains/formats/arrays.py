"""Matrices from NumPy and SciPy: .npy and Matrix Market."""

import re
import warnings
from io import BytesIO
from itertools import islice

import numpy as np

from chains.errors import InputError
from chains.formats.listing import Listing, check_count, coder
from chains.formats.source import quoted
from chains.formats.triples import COUNT, content, triples
from chains.work import limits


def npy_listing(data: bytes) -> Listing:
    try:
        with warnings.catch_warnings(action="ignore"):
            array = np.load(BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy passes on whatever the parser of the header raises
        if "allow_pickle" in str(error):
            raise InputError("it holds Python objects, which are never unpickled. Save floats, or text.") from None
        raise InputError("this .npy file is damaged or cut short.") from None
    if array.ndim != 2 or array.shape[0] != array.shape[1] or not array.size:
        raise InputError(f"a transition matrix is square and not empty; this array has the shape {array.shape}.")
    if array.dtype.kind not in "biufU" or not array.itemsize:
        raise InputError(f"it holds values of type {array.dtype}, not real numbers.")
    limits.allow("transitions", int(np.count_nonzero(array)), "transitions")
    rows, cols = np.nonzero(array)
    values, codes = np.unique(array[rows, cols], return_inverse=True)
    if array.dtype.kind == "f" and array.itemsize < 8:
        simple = _simple_fractions(array.dtype)
        texts = [simple.get(value) or str(value) for value in values]
    else:
        texts = list(map(str, (values.astype(int) if array.dtype.kind == "b" else values).tolist()))
    return Listing(range(len(array)), rows, cols, codes, texts)


def _simple_fractions(kind: np.dtype[np.floating]) -> dict[np.floating, str]:
    """Short floats that stand for simple fractions, with the 7 digits that say so. Their own seventh may be off."""
    largest = 10 ** (np.finfo(kind).precision // 3)
    return {kind.type(p / q): f"{p / q:.6e}" for q in range(2, largest + 1) for p in range(1, q)}


def market_listing(text: str) -> Listing:
    banner = text.lstrip()[:200].partition("\n")[0]
    kinds = r"%%MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|\S*integer|pattern)\s+(general|symmetric)\s*"
    if not (kind := re.fullmatch(kinds, banner.lower(), re.I)):
        raise InputError(f"line 1: expected a real matrix, general or symmetric, not {quoted(banner[15:])}.")
    sparse, symmetric = kind[1] == "coordinate", kind[3] == "symmetric"
    number, line = next(content(text, "%"), (1, ""))
    if not (sizes := re.fullmatch(r"\s+".join([COUNT] * (2 + sparse)), line)):
        raise InputError(f"line {number}: expected the size of the matrix, not {quoted(line)}.")
    size, width, *announced = map(int, sizes.groups())
    if size != width or not size:
        raise InputError(f"line {number}: a transition matrix is square and not empty, not {size} by {width}.")
    if kind[2] == "pattern":
        text = re.sub(r"(?m)^[ \t]*\d+[ \t]+\d+(?=[ \t]*$)", r"\g<0> 1", text)
    listing = triples(text, "%", size, announced[0], 1) if sparse else _dense(text, size, symmetric)
    return _mirrored(listing) if symmetric else listing


def _dense(text: str, size: int, symmetric: bool) -> Listing:
    values, expected = coder(), size * (size + 1) // 2 if symmetric else size**2
    codes = np.fromiter((values[line] for _, line in islice(content(text, "%"), 1, None)), np.intp)
    check_count(expected, len(codes), "entries")
    cols, rows = np.triu_indices(size) if symmetric else np.divmod(np.arange(expected), size)
    return Listing(range(size), rows, cols, codes, list(values))


def _mirrored(half: Listing) -> Listing:
    off, line = np.flatnonzero(half.rows != half.cols), half.line
    source = np.r_[np.arange(len(half.rows)), off]
    rows, cols = np.r_[half.rows, half.cols[off]], np.r_[half.cols, half.rows[off]]
    whole = Listing(half.states, rows, cols, half.codes[source], half.texts, line and (lambda k: line(int(source[k]))))
    whole.refuse_repeats("A symmetric file holds one triangle.")
    return whole
