"""Values as they are typed on a command line. Nothing here is evaluated as code."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import fields
from difflib import get_close_matches
from inspect import Parameter
from typing import Any

import chains
from chains.core.functions import signature_of
from chains.core.numbers import public
from chains.core.rationals import rational
from chains.core.states import State
from chains.errors import InputError
from chains.work import limits


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """The message for a name that is none of those known."""
    close = get_close_matches(name, known, 1)
    choices = f"Choose from {', '.join(known)}." if known else "There are none to choose from."
    return f"there is no {kind} {name!r}. " + (f"Did you mean {close[0]}? " if close else "") + choices


def settings(words: Iterable[str]) -> dict[str, str]:
    """Words of the form name=value, as a mapping."""
    found: dict[str, str] = {}
    for word in words:
        name, _, text = (part.strip() for part in word.partition("="))
        if not (name and text):
            raise InputError(f"expected name=value, such as d=12, with no spaces around the =; got {word!r}.")
        if found.setdefault(name, text) != text:
            raise InputError(f"{name} is given twice, as {found[name]} and as {text}. Quote any value with braces.")
    return found


def arguments(function: Callable[..., Any], skip: int = 0) -> dict[str, Parameter]:
    """The arguments that a function takes by name, after the first `skip`."""
    given = list(signature_of(function).parameters.values())[skip:]
    return {p.name: p for p in given if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def check_names(owner: str, given: Collection[str], wanted: dict[str, Parameter], example: str = "") -> None:
    """Refuse an argument that `owner` does not take, or the lack of one that it needs."""
    hint = f" For example: {example}" if example else ""
    for name in given:
        if name not in wanted:
            raise InputError(f"{owner} has no argument {name!r}. It takes {', '.join(wanted) or 'none'}.{hint}")
    if missing := [name for name, p in wanted.items() if p.default is p.empty and name not in given]:
        raise InputError(f"{owner} needs {' and '.join(f'{name}=...' for name in missing)}{hint and '.'}{hint}")


def value(name: str, text: str, default: Any = None) -> Any:
    """A graph, a truth value, a parameter with its range, or a number.

    >>> value("d", "12"), value("p", "0.25"), value("improper", "yes", default=False)
    (12, Fraction(1, 4), True)
    """
    if name == "graph":
        return chains.graph(text)
    if isinstance(default, bool):
        if text.lower() not in ("true", "yes", "1", "false", "no", "0"):
            raise InputError(f"{name} is true or false; got {text!r}.")
        return text.lower() in ("true", "yes", "1")
    if text.startswith(("(", "[")):
        return chains.parameter(name, text)
    return _number(name, text)


def _number(name: str, text: str) -> Any:
    try:
        number = rational(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return int(number) if number.q == 1 else public(number)


def split(text: str) -> Iterator[str]:
    """The parts of `text` between the commas that no bracket encloses.

    >>> list(split("(0, 1), {a, b},c"))
    ['(0, 1)', '{a, b}', 'c']
    """
    depth, start = 0, 0
    for mark in re.finditer(r"[][(){},]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and not depth:
            yield text[start : mark.start()].strip()
            start = mark.end()
    yield text[start:].strip()


def items(text: str, *brackets: str) -> list[str]:
    """The members of a list such as `a,b`, `[a,b]` or `{a,b}`; or of one in these further `brackets`."""
    first, *rest = split(text)
    enclosed = not rest and first[:1] + first[-1:] in ("[]", "{}", *brackets)
    return list(split(first[1:-1])) if enclosed else [first, *rest]


def weights(name: str, text: str) -> Any:
    """A list of numbers, perhaps nested, or a mapping from names to numbers.

    >>> weights("target", "[1,2],[3,4]"), weights("target", "a:1,2:5")
    ([[1, 2], [3, 4]], {'a': 1, 2: 5})
    """
    parts = items(text)
    if all(":" in part for part in parts):
        return entries(text, lambda state: int(state) if re.fullmatch("-?[0-9]{1,18}", state) else state, name)
    return [weights(name, part) if part[:1] + part[-1:] == "[]" else _number(name, part) for part in parts]


def entries(text: str, state: Callable[[str], State], name: str) -> dict[State, Any]:
    """From `a:1,b:2`."""
    parts = [part.rpartition(":") for part in items(text)]
    found = {state(key.strip()): _number(name, weight) for key, _, weight in parts}
    if len(found) < len(parts):
        raise InputError(f"{name}: {text} names a state twice.")
    return found


def set_limits(words: Iterable[str]) -> None:
    """Apply each `name=N` to `chains.limits`."""
    names = [field.name for field in fields(limits)]
    for name, text in settings(words).items():
        if name not in names:
            raise InputError(unknown("limit", name, names))
        size = rational(re.sub(r"[,_](?=\d{3})", "", text))
        if size.q != 1 or size < 1:
            raise InputError(f"the limit {name} must be a whole number, at least 1; got {text}.")
        setattr(limits, name, int(size))
