"""The bytes and the text of a file, and its name in errors."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BytesIO, StringIO, TextIOWrapper

lazy import chardet

from chains.errors import InputError, TooLarge
from chains.work import limits

type File = str | os.PathLike[str]

# A few short names are too little evidence to tell one code page from another, so only the commonest is listed.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def contents(path: File) -> bytes:
    """All of a file, or with "-" of standard input."""
    data = BytesIO()
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            if path != "-":
                limits.allow("file_bytes", os.fstat(file.fileno()).st_size, "bytes in the file")
            while block := file.read(1 << 24):
                limits.allow("file_bytes", data.tell() + len(block), "bytes read so far")
                data.write(block)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}.") from None
    return data.getvalue()


def decoded(data: bytes, notes: list[str]) -> str:
    """The text, with every line end made a line feed."""
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
    if not (encoding := found["encoding"]):
        raise InputError("this is not text: it holds control characters. Save it as CSV in UTF-8, or as .xlsx.")
    try:
        text = TextIOWrapper(BytesIO(data), encoding).read()
    except UnicodeError:
        raise InputError("the text is damaged, or in an unknown encoding. Save it as UTF-8.") from None
    if not text or text.isspace():
        raise InputError("the file is empty.")
    if encoding == "cp1252" and not text.isascii():
        notes.append("The text was read as Windows-1252. If a name looks wrong, save the file as UTF-8.")
    return text


def lines_of(text: str) -> Iterator[str]:
    """The lines with their ends, never all in memory at once."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + (1 << 20)) + 1 or len(text)
        yield from StringIO(text[start:end])
        start = end


@contextmanager
def naming(place: File) -> Iterator[None]:
    """Put a file, or a place in one, in front of each refusal."""
    try:
        yield
    except (InputError, TooLarge) as error:
        joint = "," if str(error).startswith(("line ", "lines ", "state ", "pair ", "sheet ")) else ":"
        raise type(error)(f"{'standard input' if place == '-' else place}{joint} {error}") from None


def quoted(text: str) -> str:
    """A piece of a file, cut short and safe to print."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
