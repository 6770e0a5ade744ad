"""Finding the chain or the coupling in a user's Python file, given as FILE.py or FILE.py:NAME."""

import sys
from collections.abc import Callable
from functools import cache, partial
from inspect import isfunction
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.flow import Flow
from chains.core.functions import looked_up
from chains.core.states import spell
from chains.errors import InputError, TooLarge, Undecided
from verify.command.paths import parts
from verify.command.values import arguments, check_names, unknown, value
from verify.scripts.claims import described
from verify.scripts.neighbours import beside
from verify.scripts.runner import load

_CHAIN, _DRAWS = ("P", "chain"), ("r", "rng")
_FORMS = "a function step(x, y, r), a chains.Coupling, or a function coupling(P) that returns either"


def chain_in(text: str, given: dict[str, str]) -> tuple[Chain, dict[str, Any]]:
    """The file's Chain, or what its function `chain` returns; and the values of the arguments given to it."""
    module, name = _open(text)
    names = [name for name, thing in _defined(module) if isinstance(thing, Chain)]
    name = name or _choose(text, "chain", module, names, "a chains.Chain, or a function chain(...) that returns one")
    found = getattr(module, name)
    wanted = arguments(found) if callable(found) else {}
    check_names(f"{name} in {parts(text)[0]}", given, wanted)
    values = {key: value(key, typed, wanted[key].default) for key, typed in given.items()}
    if callable(found):
        found = _call(text, found, **values)
    if not isinstance(found, Chain):
        raise InputError(f"{text}: {name} gives {found!r:.60}, not a chains.Chain.")
    return found, values


def coupling_in(text: str, chain: Chain, values: dict[str, Any]) -> Coupling:
    """The file's coupling of `chain`. A function that asks by name for P, or for one of the values, is given it."""
    module, name = _open(text)
    known = {**values, **dict.fromkeys(_CHAIN, chain)}
    name = name or _choose(text, "coupling", module, _candidates(module, known), _FORMS)
    found = getattr(module, name)
    if callable(found) and len(needs := _needs(found, known)) < 2 and not set(needs) & set(_DRAWS):
        found = _call(text, _bound(found, {**known, **dict.fromkeys(needs, chain)}))
    if isinstance(found, Coupling):
        _same_chain(text, found, chain)
        if found.name in ("coupling", "flow"):
            found.name = name
        return found
    if not callable(found):
        raise InputError(f"{text}: {name} gives {found!r:.60}. Expected {_FORMS}.")
    coupling = _from_function(text, module, chain, _bound(found, known), _needs(found, known))
    coupling.name = name if name not in ("coupling", "step") else Path(parts(text)[0]).name
    return coupling


def _from_function(text: str, module: ModuleType, chain: Chain, step: Callable[..., Any], needs: list[str]) -> Coupling:
    if len(needs) == 1:
        return Flow.from_map(chain, step)
    if len(needs) == 3:
        return Coupling.from_step(chain, step)
    if len(needs) == 4 and needs[-1] in _DRAWS:
        if not hasattr(module, "memory"):
            raise InputError(f"{text}: a step with memory needs the law of its first value, such as memory = {{0: 1}}.")
        return Coupling.from_step(chain, step, module.memory)
    raise InputError(
        f"{text}: the function takes ({', '.join(needs)}), but a step takes (x, y, r), or with memory (x, y, m, r). "
        "It may also ask for P, and for any name=value that the command line gives."
    )


def _open(text: str) -> tuple[ModuleType, str]:
    path, name = parts(text)
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file.")
    module = _module(Path(path).resolve())
    if name and not hasattr(module, name):
        raise InputError(f"{path}: {unknown('name', name, [name for name, _ in _defined(module)])}")
    return module, name


@cache
def _module(path: Path) -> ModuleType:
    """Run once, so that a file can give both the chain and its couplings."""
    with beside(path):
        module = _call(str(path), partial(load, path))
    sys.path.append(str(path.parent))  # for a neighbour that is imported inside a function
    return module


def _defined(module: ModuleType) -> list[tuple[str, Any]]:
    """The file's public chains, couplings and own functions, each under its first name."""
    found: dict[int, tuple[str, Any]] = {}
    for name in list(vars(module)):
        if not name.startswith("_") and _is_own(module, thing := looked_up(vars(module), name)):
            found.setdefault(id(thing), (name, thing))
    return list(found.values())


def _is_own(module: ModuleType, thing: Any) -> bool:
    return isinstance(thing, Chain | Coupling) or (isfunction(thing) and thing.__module__ == module.__name__)


def _candidates(module: ModuleType, known: dict[str, Any]) -> list[str]:
    """What looks like a coupling, and is not just a part of another."""
    couplings, shaped = [], list[tuple[str, Any]]()
    for name, thing in _defined(module):
        if isinstance(thing, Coupling):
            couplings.append(thing)
            shaped.append((name, thing))
        elif isfunction(thing):
            needs, of_chain = _needs(thing, known), any(key in _CHAIN for key in arguments(thing))
            draws = any(key in _DRAWS for key in needs)
            of_pair = needs[:2] == ["x", "y"] and (len(needs) > 2 or name == "step")
            if (draws and len(needs) != 2) or of_pair or (of_chain and not needs):
                shaped.append((name, thing))
    parts = [part for coupling in couplings for part in (coupling.step, getattr(coupling, "_draw", None))]
    used = {name for _, thing in shaped if isfunction(thing) for name in _mentioned(thing.__code__)}
    return [name for name, thing in shaped if thing not in parts and name not in used]


def _mentioned(code: CodeType) -> set[str]:
    inner = (_mentioned(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner) - {code.co_name}


def _choose(text: str, kind: str, module: ModuleType, names: list[str], forms: str) -> str:
    """The thing that is called `kind`, else the only one of its kind."""
    if _is_own(module, getattr(module, kind, None)):
        return kind
    if len(names) > 1:
        raise InputError(f"{text} has more than one {kind}: {', '.join(names)}. Name one, as in {text}:{names[0]}")
    if not names:
        raise InputError(f"{text} has no {kind}. Define {forms}; or name yours, as in {text}:NAME")
    return names[0]


def _needs(function: Callable[..., Any], known: dict[str, Any]) -> list[str]:
    """The arguments that have no default, and no value on the command line."""
    return [name for name, p in arguments(function).items() if p.default is p.empty and name not in known]


def _bound(function: Callable[..., Any], known: dict[str, Any]) -> Callable[..., Any]:
    """The function, with the known values filled in wherever they stand among its arguments."""
    names, needs = list(arguments(function)), _needs(function, known)
    filled = {name: known[name] for name in names if name in known}
    if names[: len(needs)] == needs:
        return partial(function, **filled) if filled else function
    return lambda *rest: function(**dict(zip(needs, rest)), **filled)


def _call(text: str, function: Callable[..., Any], /, **values: Any) -> Any:
    try:
        return function(**values)
    except TooLarge, Undecided:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(described(error, str(Path(parts(text)[0]).resolve()))) from error


def _same_chain(text: str, coupling: Coupling, chain: Chain) -> None:
    """A verdict on a coupling of some other chain would be taken for one on this."""
    for other in {*coupling.chains} - {chain}:
        mine = chain.power(other.unit // chain.unit) if other.unit > chain.unit else chain
        if set(other.states) != set(chain.states):
            fault = "its states differ"
        elif differing := [x for x in chain.states if other.row(x) != mine.row(x)][:1]:
            fault = f"it moves differently from {spell(differing[0])}"
        else:
            continue
        raise InputError(
            f"{text} couples {other.name}, which is not {chain.name}: {fault}. "
            "To couple the chain on the command line, define a function coupling(P)."
        )
