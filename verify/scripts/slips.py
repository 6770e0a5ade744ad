"""Slips in a claim's function that would let it pass while it checks less than it says."""

import ast
import dis
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from chains.core.functions import looked_up, signature_of
from chains.errors import InputError
from verify.verdict import Verdict

Variables = dict[tuple[int, str], Any]  # values, by the place and the name of their variable


def variables(check: Callable[[], Any]) -> Variables:
    """The outer variables that `check` and its helpers read, and do not set themselves."""
    functions = _with_helpers(check)
    written = {name for f in functions for name in _operands(f.__code__)["STORE_GLOBAL"]}
    return {key: value for f in functions for key, value in _read(f).items() if key[1] not in written}


def refuse_changes(check: Callable[[], Any], then: Variables) -> None:
    """Claims run after the whole script, so those of a loop would all see the last value of its variable."""
    for key, value in variables(check).items():
        if then.get(key, value) is not value:
            raise InputError(
                f"the claim uses {key[1]}, which was given another value after the claim was defined. "
                f"Give each value its own name, or pass it in: def check({key[1]}={key[1]})."
            )


def refuse_dropped_verdicts(check: Callable[[], Any]) -> None:
    """A line that only calls a check has lost its `yield`."""
    for function in _with_helpers(check):
        for name, line, source in _lone_calls(function):
            head, *attributes = (source or name).split(".")
            called = looked_up(sys.modules if source else function.__globals__, head)
            for attribute in attributes:
                called = getattr(called, attribute, None) if isinstance(called, ModuleType) else None
            if isinstance(called, FunctionType) and signature_of(called).return_annotation in (Verdict, "Verdict"):
                raise InputError(f"the verdict of {name} in line {line} is not used. Put yield or return before it.")


@lru_cache(1024)
def _lone_calls(function: FunctionType) -> list[tuple[str, int, str]]:
    """What each statement that is only a call calls; its line; and its full name, if the function imports it."""
    try:
        lines, first = inspect.getsourcelines(function)
        block = ["if True:\n"] * lines[0][0].isspace()
        nodes = list(ast.walk(ast.parse("".join(block + lines))))
    except OSError, SyntaxError:  # it has no source, or is a lambda in a longer statement
        return []
    imported, calls = dict(pair for node in nodes for pair in _imported(node)), []
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            head, dot, rest = (name := ast.unparse(node.value.func)).partition(".")
            source = imported[head] + dot + rest if head in imported else ""
            calls.append((name, first + node.lineno - 1 - len(block), source))
    return calls


def _imported(node: ast.AST) -> list[tuple[str, str]]:
    """The names that a statement imports, each with its full name."""
    if isinstance(node, ast.ImportFrom):
        return [(a.asname or a.name, f"{node.module}.{a.name}") for a in node.names]
    if isinstance(node, ast.Import):
        return [(a.asname, a.name) if a.asname else (root := a.name.partition(".")[0], root) for a in node.names]
    return []


def _with_helpers(check: Callable[[], Any]) -> list[FunctionType]:
    """The function, and those of its own module that it leads to."""
    functions = [f for f in [inspect.unwrap(check)] if isinstance(f, FunctionType)]
    for function in functions:  # which grows
        for helper in map(inspect.unwrap, filter(inspect.isroutine, _read(function).values())):
            own = isinstance(helper, FunctionType) and helper.__globals__ is function.__globals__
            if own and helper not in functions:
                functions.append(helper)
    return functions


def _read(function: FunctionType) -> Variables:
    names, operands = function.__globals__, _operands(function.__code__)
    found = {(id(names), name): looked_up(names, name) for name in operands["LOAD_GLOBAL"] if name in names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        if name not in operands["STORE_DEREF"]:
            with suppress(ValueError):  # it has no value yet
                found[id(cell), name] = cell.cell_contents
    return found


@lru_cache(1024)
def _operands(code: CodeType) -> defaultdict[str, list[Any]]:
    """For each kind of instruction in the code and in its inner functions, what it is applied to."""
    found, codes = defaultdict(list), [code]
    for inner in codes:  # which grows
        codes += [constant for constant in inner.co_consts if isinstance(constant, CodeType)]
        for step in dis.get_instructions(inner):
            found[step.opname].append(step.argval)
    return found
