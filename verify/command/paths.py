"""The files that a command line names."""

import re
from collections.abc import Iterable
from pathlib import Path

from chains.errors import InputError


def parts(text: str) -> tuple[str, str]:
    """The path and the name in FILE.py:NAME. Anything else is all path."""
    path, colon, name = text.rpartition(":")
    return (path, name) if colon and path.endswith(".py") else (text, "")


def is_python(text: str) -> bool:
    return parts(text)[0].endswith(".py")


def named(inputs: Iterable[str]) -> set[Path]:
    """What these may name. A path may be part of a word: `proposal=q.csv`, `flow.py+catalytic:catalyst=q.csv`."""
    words = (word.strip() for text in inputs for word in (text, text.partition("=")[2], *re.split("[][+=,]", text)))
    return {Path(parts(word)[0]).resolve() for word in words}


def keep_inputs(inputs: Iterable[str], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output that would replace an input or another output, or has no folder."""
    taken = named(inputs)
    for path in filter(None, outputs):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Name a file.")
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: this command already reads or writes it. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
        taken.add(path.resolve())
