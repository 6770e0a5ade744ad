"""Compiling a report with the TeX that is installed."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from chains.errors import InputError
from chains.formats.escapes import visible

_INSTALL = (
    "Install TeX Live or MiKTeX; on Debian or Ubuntu, "
    "apt install texlive-latex-recommended texlive-pictures texlive-fonts-recommended."
)
_SECONDS = 600


def compiled(source: str) -> bytes:
    """The PDF. TeX runs in an empty folder, with no shell escape and no access to files elsewhere."""
    if not (program := shutil.which("pdflatex")):
        raise InputError(f"pdflatex was not found. {_INSTALL}")
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    environment = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    with TemporaryDirectory() as folder:
        Path(folder, "report.tex").write_bytes(source.encode())
        try:
            run = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise InputError(f"pdflatex had not finished after {_SECONDS} seconds.") from None
        if run.returncode or not Path(folder, "report.pdf").exists():
            raise InputError(_failure((run.stdout + run.stderr).decode(errors="replace")))
        return Path(folder, "report.pdf").read_bytes()


def _failure(log: str) -> str:
    error, place = (re.search(pattern, log, re.MULTILINE) for pattern in ("^! ?(.*)", r"^l\.(\d+)"))
    message = visible(error[1] if error else log.strip()[-200:]).rstrip(".")
    if "not found" in message or "not loadable" in message:
        return f"pdflatex says: {message}. {_INSTALL}"
    return f"pdflatex stopped{f' at line {place[1]}' if place else ''}: {message}. Check what verify.math was given."
