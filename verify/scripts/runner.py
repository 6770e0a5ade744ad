"""Running proof scripts."""

import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from chains.errors import InputError
from chains.work import progress
from verify.report.document import Heading, Report, Section
from verify.scripts.claims import CLAIMS, described
from verify.scripts.neighbours import beside


def run_scripts(paths: Iterable[str | os.PathLike[str]]) -> Report:
    """Check every claim of these scripts. What they print goes to stderr.

    The first paragraph of a script's docstring is its title, and the rest its introduction.
    """
    scripts = [Path(path) for path in paths]
    for path in scripts:
        if not path.is_file():
            raise InputError(f"{path}: {'this is a folder, not a script' if path.is_dir() else 'no such file'}.")
    with _printing_to_stderr():
        reports = [_run(path.absolute()) for path in scripts]
    if len(reports) == 1:
        return reports[0]
    for report in reports:
        heading = Heading(report.title, report.introduction)
        for section in report.sections:
            section.heading = section.heading or heading
    return Report(", ".join(path.name for path in scripts), [s for report in reports for s in report.sections])


def load(path: Path) -> ModuleType:
    """Run a script as a module whose name shadows nothing, and whose functions reach other processes by value."""
    module = sys.modules["__proof__"] = module_from_spec(
        ModuleSpec("__proof__", SourceFileLoader("__proof__", str(path)))
    )
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        sys.modules.pop("__proof__", None)
    return module


def _run(path: Path) -> Report:
    with _leaving_no_trace(), beside(path):
        try:
            module = load(path)
            if not (claims := getattr(module, CLAIMS, None)):
                raise InputError('it has no claims. Put @verify.claim("...") above a function that returns a verdict.')
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = Section(f"{path.name} could not be run.", expect="proved", error=described(error, str(path)))
            return Report(path.name, [failure])
        sections = []
        for done, claim in enumerate(claims):
            progress(f"Checking {claim.name}", done, len(claims))
            sections.append(claim.run())
    title, _, introduction = inspect.cleandoc(module.__doc__ or path.name).partition("\n\n")
    return Report(" ".join(title.split()).removesuffix("."), sections, introduction=introduction)


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """A script may change the working folder and `sys.path`, but not for the next script, or for the outputs."""
    path = list(sys.path)
    with chdir(Path.cwd()):
        yield
    sys.path[:] = path


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Also for what child processes and C libraries print."""
    _flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(saved, 1)
        os.close(saved)


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        stream.flush()
