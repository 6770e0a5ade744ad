"""Sending a report to the terminal and to files."""

import os
import sys
from pathlib import Path
from typing import Any

from chains.errors import InputError
from chains.formats.atomic import replacing
from verify.report.document import Report
from verify.report.exhibits import Figure
from verify.report.terminal import report_text
lazy from verify.report.latex import fragment_tex, report_tex
lazy from verify.report.pdf import compiled
lazy from verify.report.pictures import picture
lazy from verify.report.records import report_json

Target = str | os.PathLike[str]


def emit(report: Report, json: bool = False, tex: Target | None = None, pdf: Target | None = None) -> int:
    """Print the report, as text or as JSON, and write its files. Returns the exit status.

    A file that cannot be written is reported on stderr, with status 2: the verdicts are printed all the same.
    """
    if json:
        print(report_json(report))
    else:
        text = report_text(report, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    sys.stdout.flush()
    try:
        if tex or pdf:
            _write_files(report, tex, pdf)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return report.exit_status


def save(exhibit: Any, path: Target) -> None:
    """Write a table or a figure in the format that the suffix of `path` names."""
    suffix, known = Path(path).suffix.lower(), [".tex"] + [".pdf", ".svg", ".png"] * isinstance(exhibit, Figure)
    if suffix not in known:
        raise InputError(f"cannot save {path}: a {type(exhibit).__name__.lower()} saves as {', '.join(known)}.")
    if suffix == ".tex":
        _write(path, fragment_tex(exhibit).encode())
    else:
        _write(path, picture(exhibit, suffix[1:]))


def _write_files(report: Report, tex: Target | None, pdf: Target | None) -> None:
    for path, suffix in ((tex, ".tex"), (pdf, ".pdf")):  # as in `run --pdf lemma1.py lemma2.py`
        if path and Path(path).is_file() and Path(path).stat().st_size and Path(path).suffix.lower() != suffix:
            raise InputError(f"cannot write {path}: the report would replace it. Give a name that ends in {suffix}.")
    source = report_tex(report)
    if tex:
        _write(tex, source.encode())
    if not pdf:
        return
    try:
        document = compiled(source)
    except InputError as error:
        if not tex:
            _write(tex := _free_place(Path(pdf), source), source.encode())
        raise InputError(f"{pdf} was not written, but its source is in {tex}: {error}") from None
    _write(pdf, document)


def _free_place(pdf: Path, source: str) -> Path:
    """A .tex file beside the PDF that holds nothing else of the user's: only a report is ever replaced."""
    place, mark = pdf.with_suffix(".tex"), source.partition("\n")[0].encode()
    while place.exists() and not (place.is_file() and place.read_bytes().startswith(mark)):
        place = place.with_stem(f"{place.stem}-report")
    return place


def _write(path: Target, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
