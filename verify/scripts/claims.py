"""Claims: statements, each with the function that checks it."""

import inspect
import sys
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.law import Law
from chains.errors import InputError, TooLarge, Undecided
from verify.report.document import WORST_FIRST, Fact, Heading, Section
from verify.report.exhibits import Figure, Table
from verify.report.terminal import value_text
from verify.scripts.slips import Variables, refuse_changes, refuse_dropped_verdicts, variables
from verify.verdict import Verdict

# A script's claims are listed under this name in its own namespace. The pytest plugin knows it too.
CLAIMS = "__couplecheck_claims__"
_HEADING = "__couplecheck_heading__"
_ITEMS = Verdict | Table | Figure | Fact | Chain | Coupling | Mapping | str


@dataclass(frozen=True)
class Claim:
    statement: str
    check: Callable[[], Any]
    expect: str
    heading: Heading | None
    path: str
    line: int
    variables: Variables = field(default_factory=dict)  # that `check` reads, as they were when it was defined

    @property
    def name(self) -> str:
        return getattr(self.check, "__name__", "claim")

    def run(self, *passing: type[BaseException]) -> Section:
        """Check the claim. An exception, unless `passing`, becomes the section's error, and is no refutation."""
        section = Section(self.statement, expect=self.expect, name=self.name, heading=self.heading)
        try:
            if inspect.iscoroutinefunction(self.check) or inspect.isasyncgenfunction(self.check):
                raise InputError("a claim is an ordinary function. Remove async.")
            refuse_changes(self.check, self.variables)
            refuse_dropped_verdicts(self.check)
            for item in _flattened(self.check()):
                section.items.append(item)
            if not section.verdicts:
                raise InputError("the claim gave no verdict. Return or yield one, such as verify.equal(a, b).")
        except Undecided as error:
            section.items.append(Verdict("undecided", str(error)))
        except BaseException as error:
            if isinstance(error, (KeyboardInterrupt, *passing)):
                raise
            section.error = described(error, self.path, self.line)
        return section


def claim[Check: Callable[[], Any]](statement: str, expect: str = "proved") -> Callable[[Check], Check]:
    """Mark a function as the check of `statement`, for `couplecheck run` and for pytest.

    The function returns a verdict, or yields several, among any tables, figures, chains, couplings, laws and
    paragraphs of text that go with them. The claim holds when all its verdicts do. `expect="refuted"` records
    a false statement and needs a refutation; `expect="rejected"` is content with a statistical one.
    """
    if not isinstance(statement, str) or not statement.strip():
        raise InputError('a claim needs its statement: write @verify.claim("The coupling meets ...").')
    if expect not in ("proved", "refuted", "rejected"):
        raise InputError(f'expect is "proved", "refuted" or "rejected"; got {expect!r}.')

    script = _script()
    names, place = script.f_globals, (script.f_code.co_filename, script.f_lineno)
    if names.get("__name__") == "__main__" and "__file__" in names and CLAIMS not in names:
        print(f"Python alone checks no claim. Use: couplecheck run {Path(place[0]).name}", file=sys.stderr)
    stated = Claim(_one_line(statement), unattached, expect, names.get(_HEADING), *place)
    claims = names.setdefault(CLAIMS, [])
    claims.append(stated)  # until it gets its function
    index = len(claims) - 1

    def register(check: Check) -> Check:
        attached = replace(stated, check=check, variables=variables(check))
        if claims[index] is stated:
            claims[index] = attached
        else:  # one statement, for several functions
            claims.append(attached)
        return check

    return register


def unattached() -> None:
    raise InputError("this statement has no function. Put @ before verify.claim.")


def heading(title: str, text: str = "") -> None:
    """Put the claims that follow under a heading, with some paragraphs of `text` before them."""
    _script().f_globals[_HEADING] = Heading(title, inspect.cleandoc(text))


def include(*modules: ModuleType) -> None:
    """Make the claims of these modules, which a long script has imported, its own, in this order."""
    for module in modules:
        if not hasattr(module, CLAIMS):
            raise InputError(f"verify.include takes modules that have claims; got {module!r:.60}.")
        _script().f_globals.setdefault(CLAIMS, []).extend(getattr(module, CLAIMS))


def described(error: BaseException, path: str, line: int = 0) -> str:
    """An exception, with the last line of the script at `path` that led to it."""
    lines = [number for frame, number in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    line = lines[-1] if lines else line
    kind = "" if isinstance(error, InputError | TooLarge) else f"{type(error).__name__}: "
    return f"{Path(path).name}{f', line {line}' * bool(line)}: {kind}{error}".rstrip(": ")


def _script() -> Any:
    """The frame of the module that is being run, even if it makes its claims through a helper."""
    frame = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
        if frame.f_code is Claim.run.__code__ or frame.f_code.co_name == "pytest_pyfunc_call":
            raise InputError("a claim inside a claim or a test would never be checked. Move it to the top level.")
    return frame


def _one_line(text: str) -> str:
    return " ".join(part.strip() for part in text.strip().split("\n"))


def _flattened(result: Any) -> Iterator[Any]:
    if isinstance(result, _ITEMS):
        yield from _verdicts_in(result)
        if not isinstance(result, Verdict):
            yield result
    elif isinstance(result, Generator):
        while True:
            try:
                item = next(result)
            except StopIteration as end:  # a verdict that is returned after others were yielded counts too
                yield from _flattened(end.value)
                return
            yield from _flattened(_given(item))
    elif isinstance(result, list | tuple | Iterator):
        for item in result:
            yield from _flattened(_given(item))
    elif result is not None:
        raise InputError(f"the claim gave {value_text(result, 60)}, not a verdict. Compare with verify.equal(a, b).")


def _verdicts_in(value: Any) -> Iterator[Verdict]:
    """A verdict counts wherever it stands: in a table's cell, or deep in a dict."""
    if isinstance(value, Verdict):
        if value.status not in WORST_FIRST:
            raise InputError(f"a verdict's status is one of {', '.join(WORST_FIRST)}; got {value.status!r}.")
        yield value
    elif isinstance(value, Table):
        yield from _verdicts_in((value.columns, value.rows))
    elif isinstance(value, list | tuple | Set | Mapping) and not isinstance(value, Law):
        for part in value.items() if isinstance(value, Mapping) else value:
            yield from _verdicts_in(part)


def _given(item: Any) -> Any:
    if item is None:
        raise InputError("the claim gave None among its verdicts. Does a function that it calls lack a return?")
    return item
