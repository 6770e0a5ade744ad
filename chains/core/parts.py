"""Running a job over the whole range of its parameters.

No algorithm knows of piecewise values. A comparison whose answer changes within the present part of the
range raises `Split`, and the job is run again on each smaller part. A job without parameters runs once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from itertools import islice
from typing import Any

import numpy as np

from chains.core.numbers import public
from chains.core.parameters.cells import Parameter
from chains.core.parameters.region import Part, Split
from chains.core.rationals import rational
from chains.errors import InputError, NeedsValue, Undecided
from chains.work import limits, progress
lazy from chains.core.parameters.cases import joined

_FEW = 8  # parts

part: ContextVar[Part | None] = ContextVar("part", default=None)  # None until a parameter is met
running: ContextVar[bool] = ContextVar("running", default=False)  # whether someone will catch a Split


class Outside(BaseException):
    """The present part turns out not to belong to the range."""


class Pole(ZeroDivisionError):
    def __str__(self) -> str:
        return "a formula divides by zero"


class Memo(dict[Any, Any]):
    """Arithmetic that a job has done on one part, and is likely to repeat on the next."""

    held = 0  # about how many bytes

    def keep(self, key: Any, entry: Any, size: int) -> None:
        if self.held > 200_000_000:
            self.clear()
            self.held = 0
        self[key], self.held = entry, self.held + size


memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


def within[T](where: Part | None, job: Callable[[], T], known: Memo | None = None) -> T:
    tokens = part.set(where), running.set(True), memo.set(memo.get() if known is None else known)
    try:
        return job()
    finally:
        part.reset(tokens[0])
        running.reset(tokens[1])
        memo.reset(tokens[2])


def results[T](job: Callable[[], T]) -> Iterator[tuple[Part | None, T]]:
    """Each part of the whole range, with the job's result there."""
    pending: list[Part | None] = [None]
    found, guesses, known = 0, 0, Memo()
    while pending:
        where = pending.pop()
        try:
            with np.errstate(all="ignore") if where else nullcontext():  # NumPy would report FLINT's own flags
                result = within(where, job, known if found or len(pending) > 1 else None)
        except Split as split:
            guesses += not isinstance(split.subject, Parameter)
            if guesses > 100:
                raise Undecided("the answer turns on too many polynomials in several parameters.") from None
            smaller = [(where or Part()).refined(split.subject, case) for case in reversed(split.cases)]
            pending += [one for one in smaller if not one.is_empty()]
            limits.allow("parts", found + len(pending), "parts into which the range of the parameters falls")
            progress("Going through the range", found, found + len(pending))
        except Outside:
            continue
        except (InputError, ZeroDivisionError) as error:
            if where is None:
                raise
            if isinstance(error, Pole) and all(p.plain is not None for p in where.parameters):
                continue  # plain symbols range only over the values at which their formulas are defined
            raise _placed(error, where, job) from error
        else:
            found += 1
            yield where, result
    if not found:
        raise InputError(
            "at no value allowed for the symbols is every formula defined, and every non-zero entry of the matrix "
            "positive. To allow an entry to be 0, use chains.parameter with a closed range."
        )


def _placed(error: Exception, where: Part, job: Callable[[], Any]) -> Exception:
    """The error, as it reads at one value of the parameters."""
    if point := next(where.samples(), None):
        try:
            within(where.at(point), job)
        except (InputError, ZeroDivisionError) as plainer:
            error, where = plainer, where.at(point)
        except Split, Outside:
            pass
    elif where.assumed:
        return Undecided(f"no value was found with {where}, but if there is one: {error}")
    hint = "\n  Give a symbol a range with chains.parameter." * any(p.plain is not None for p in where.parameters)
    if isinstance(error, ZeroDivisionError):
        return InputError(f"at {where}: a formula divides by zero.{hint}")
    return type(error)(f"at {where}: {error}{hint}")


def each_part[T](job: Callable[[], T]) -> list[tuple[Part | None, T]]:
    """`results`; but inside another job, just the result on its present part."""
    return [(part.get(), job())] if running.get() else list(results(job))


def everywhere[T](job: Callable[[], T]) -> list[T]:
    """The job's results over the whole range, even if another job has narrowed it."""
    return [result for _, result in results(job)]


def piecewise[**Args](job: Callable[Args, Any]) -> Callable[Args, Any]:
    """Make a function that returns inner numbers, or laws, return them as users get them, for all parameters."""

    @wraps(job)
    def run(*args: Args.args, **kwargs: Args.kwargs) -> Any:
        return _as_one(each_part(lambda: job(*args, **kwargs)))

    return run


def at_each(job: Callable[[Sequence[int]], list[Any]], times: Sequence[int]) -> list[Any]:
    """`piecewise(job)(times)`. If the range falls into many parts, each time gets only those that it needs."""
    if running.get():
        return public(job(times))
    found = list(islice(results(lambda: job(times)), _FEW + 1))
    return _as_one(found) if len(found) <= _FEW else [piecewise(job)([t])[0] for t in times]


def _as_one(found: list[tuple[Part | None, Any]]) -> Any:
    if len(found) == 1:
        return public(found[0][1])
    return public(joined(found))


def numeric[**Args, T](job: Callable[Args, T]) -> Callable[Args, T]:
    """For a question that has no formula: if its input has a parameter, ask for a value."""

    @wraps(job)
    def run(*args: Args.args, **kwargs: Args.kwargs) -> T:
        try:
            return within(None, lambda: job(*args, **kwargs))
        except Split as split:
            raise needs_value(split.subject, f"{job.__name__} has no formula") from None  # type: ignore[arg-type]

    return run


def needs_value(parameter: Parameter, why: str) -> NeedsValue:
    example = next(Part(((parameter, parameter.cells()[0]),)).samples())[parameter]
    name = parameter.name
    if parameter.plain is not None and parameter.high > 0:
        example = rational("1/4")  # likelier than 0 or 1 to lie in the range of its matrix
    return NeedsValue(f'{why}: give {name} a value, with .at({name}="{example}") on the chain or the coupling.')


def fixing[T](values: Mapping[str, Any]) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """A decorator under which the parameters of these names have these values."""
    fixed = tuple((name, rational(value)) for name, value in values.items())
    narrowed: dict[Part | None, Part] = {}

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        def run(*args: Any) -> T:
            if (outer := part.get()) not in narrowed:
                narrowed[outer] = replace(outer or Part(), fixed=fixed + (outer.fixed if outer else ()))
            try:
                return within(narrowed[outer], lambda: function(*args))
            except Split as split:
                if running.get():
                    raise
                raise needs_value(split.subject, "this needs numbers") from None  # type: ignore[arg-type]

        return run

    return decorate


def per_part[T](method: Callable[[Any], T]) -> Callable[[Any], T]:
    """Cache a method's result on its object, once for each part of the range."""

    @wraps(method)
    def cached(self: Any) -> T:
        key = method.__name__, part.get()
        try:
            return self._per_part[key]
        except AttributeError, KeyError:
            pass
        result = self.__dict__.setdefault("_per_part", {})[key] = method(self)
        return result

    return cached
