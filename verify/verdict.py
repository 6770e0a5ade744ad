"""What a check returns."""

from collections.abc import Callable, Iterable
from functools import wraps
from itertools import chain
from typing import Any, Literal

from chains.core.parts import results, running
from chains.errors import Undecided
lazy from verify.ranges import over_range
lazy from verify.report.notebook import verdict_bundle
lazy from verify.report.terminal import verdict_text

Status = Literal["proved", "refuted", "undecided", "consistent", "rejected"]


class Witness(dict[str, Any]):
    """Where a claim fails. Its fields read as `witness.pair` or as `witness["pair"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this witness has {', '.join(self)}, but no {name}") from None


class Verdict:
    """The outcome of a check.

    `status` is "proved", "refuted" or "undecided"; for a statistical check, "consistent" or "rejected".
    `reason` says in a sentence or two what holds, or where it fails, and `covers` what was checked.
    `exhibits` are its tables and figures. The `values` that the check found also read as attributes.
    """

    def __init__(
        self,
        status: Status,
        reason: str,
        covers: str = "",
        witness: dict[str, Any] | None = None,
        exhibits: Iterable[Any] = (),
        notes: Iterable[str] = (),
        **values: Any,
    ) -> None:
        self.status, self.reason, self.covers, self.values = status, reason, covers, values
        self.witness = None if witness is None else Witness(witness)
        self.exhibits, self.notes = tuple(exhibits), tuple(notes)

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["values"][name]
        except KeyError:
            raise AttributeError(f"this verdict has no {name}") from None

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise Undecided(f"an undecided verdict is neither true nor false: {self.reason}")
        return self.status in ("proved", "consistent")

    def __repr__(self) -> str:
        return f"{self.status}: {self.reason}" + (f" Covers {self.covers}." if self.covers else "")

    def __str__(self) -> str:
        return verdict_text(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return verdict_bundle(self)


def in_sections(unit: int) -> str:
    """What to add after a time, if each of its steps is `unit` steps of the original chain."""
    return f", in sections of {unit} steps" * (unit != 1)


class Counterexample(BaseException):
    """Raised by a check that cannot judge a whole part of the range, but has found a point at which it fails."""


def for_all_parameters[**Args](check: Callable[Args, Verdict]) -> Callable[Args, Verdict]:
    """Make a check hold for the whole range of any parameters in its input.

    A refutation is found again at one value of them, which its witness then gives as `parameters`.
    """

    @wraps(check)
    def run(*args: Args.args, **kwargs: Args.kwargs) -> Verdict:
        if running.get():
            return check(*args, **kwargs)

        def job() -> Any:
            try:
                return check(*args, **kwargs)
            except Undecided as error:
                return Verdict("undecided", str(error))
            except Counterexample as found:
                return found.args[0]

        outcomes = results(job)
        try:
            first = next(outcomes)
            if first[0] is None:
                return first[1]
            return over_range(chain([first], outcomes), job)
        except Undecided as error:
            return Verdict("undecided", str(error))

    return run
