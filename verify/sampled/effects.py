"""Whether a job may run in another process unasked: only if it has no effect but its result.

A sampler may touch a file on a branch so rare that no trial takes it. So this looks at all that its code can reach.
It errs towards no, which costs only time.
"""

import builtins
import dis
import gc
import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from chains.core.functions import looked_up

# The packages that only compute, but for the names below.
_LIBRARIES = {"chains", "verify", "numpy", "scipy", "flint"}
_STANDARD = {"builtins", "abc", "bisect", "cmath", "collections", "copy", "dataclasses", "enum", "fractions"}
_STANDARD |= {"functools", "heapq", "itertools", "math", "operator", "reprlib", "types", "typing"}
_OUTSIDE = {"open", "print", "input", "breakpoint", "eval", "exec", "globals", "__import__"}
_OUTSIDE |= {"load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "load_npz", "read", "read_coupling"}
_OUTSIDE |= {"save", "savetxt", "savez", "savez_compressed", "tofile", "dump", "save_npz", "write"}
_OUTSIDE |= {"memmap", "open_memmap", "io", "datasets", "ctypeslib"}
_ATOMS = int | float | str | bytes | np.generic | np.random.Generator | np.random.RandomState | None
_BUILT_IN = 1 << 8  # the flag of a type that is not written in Python
_MOST, _ALIKE = 10_000, 50  # values in all; entries that stand for the rest of one of our own tables


class Effect(Exception):
    """The job may depend on, or change, something that another process does not share."""


def harmless(task: Any) -> bool:
    try:
        _belongings(task)
    except Exception:
        return False
    return True


def unchanging(task: Any, work: Callable[[], Any]) -> Any:
    """`work()`, unless it changes something of the user's that `task` reaches: that change would be lost."""
    before, result = _belongings(task), work()
    if _belongings(task) != before:
        raise Effect
    return result


def _belongings(task: Any) -> list[tuple[int, int, Any]]:
    """Each value that the user's code can reach, with its identity and, for an array, a checksum."""
    found, seen, stack = [], set(), [(task, False)]
    while stack:
        thing, theirs = stack.pop()
        if theirs:
            found.append((id(thing), zlib.crc32(thing.tobytes()) if type(thing) is np.ndarray else 0, thing))
        if isinstance(thing, _ATOMS) or (id(thing), theirs) in seen:
            continue
        seen.add((id(thing), theirs))
        if (package := _package(thing)) not in _STANDARD or type(thing) is partial:
            theirs = package not in _LIBRARIES or (theirs and isinstance(thing, np.ndarray))
        parts = _parts(thing, package in _LIBRARIES or package in _STANDARD)
        stack += [(part, theirs) for part in (parts if theirs or package != "builtins" else parts[:_ALIKE])]
        if len(found) + len(stack) > _MOST:
            raise Effect
    return found


def _package(thing: Any) -> str:
    if isinstance(thing, FunctionType):
        name = thing.__globals__.get("__name__", "")
    elif isinstance(thing, ModuleType):
        name = thing.__name__
    else:
        name = (thing if isinstance(thing, type) else type(thing)).__module__
    return name.partition(".")[0].lstrip("_")


def _parts(thing: Any, known: bool) -> list[Any]:
    if callable(thing) and getattr(thing, "__name__", "") in _OUTSIDE:
        raise Effect
    if isinstance(thing, FunctionType):
        return [
            thing.__closure__,
            thing.__defaults__,
            thing.__kwdefaults__,
            vars(thing),
            *([] if known else _named(thing)),
        ]
    if isinstance(thing, type | ModuleType):
        if not known and (isinstance(thing, ModuleType) or thing.__flags__ & _BUILT_IN):
            raise Effect
        return [] if known else [*vars(thing).values(), *thing.__bases__]
    if isinstance(thing, np.ndarray):
        return [type(thing), thing.base, *(thing.flat if thing.dtype == object else ())]
    return [type(thing), *gc.get_referents(thing)]


def _named(function: FunctionType) -> list[Any]:
    """What a function's code names: among its globals, and in the modules that it finds there."""
    found, names, modules = [], _names(function.__code__), [vars(builtins), function.__globals__]
    for variables in modules:  # which grows
        for value in (looked_up(variables, name) for name in names if name in variables):
            if not isinstance(value, ModuleType) or _package(value) in _LIBRARIES | _STANDARD:
                found.append(value)
            elif "__getattr__" in vars(value):
                raise Effect
            elif not any(vars(value) is other for other in modules):
                modules.append(vars(value))
    return found


@lru_cache(1024)
def _names(code: CodeType) -> list[str]:
    if _OUTSIDE.intersection(code.co_names) or any(i.opname == "IMPORT_NAME" for i in dis.get_instructions(code)):
        raise Effect
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]
