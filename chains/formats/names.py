"""States and labels as text, such that what is written reads back as it was."""

import ast
import re
import warnings
from collections.abc import Callable, Set
from fractions import Fraction
from math import isfinite
from unicodedata import is_normalized

from chains.core.chain import Chain
from chains.core.states import State, order, spell
from chains.errors import InputError
from chains.formats.source import quoted

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,999}")
_INTEGERS = re.compile(rf"\((?:(?:{INTEGER.pattern}), )+(?:{INTEGER.pattern})\)")
_LABEL = re.compile(r'"([^"]*)"|(\S+)')


def name_of(state: State) -> str:
    """A state as a Python literal. Text goes bare if it cannot be taken for a number, a formula or a literal.

    >>> print(*map(name_of, ["sun", 7, "007", "=1+1", (0, "a"), frozenset({2, 1}), Fraction(1, 2)]))
    sun 7 '007' '=1+1' (0, 'a') {1, 2} (1/2)
    """
    if isinstance(state, bool | float | Fraction | None):
        return f"({_literal(state)})"
    if isinstance(state, int | tuple | Set):
        return _literal(state)
    text = spell(state)
    bare = text[:1].isalpha() and text.isprintable() and text == text.strip() and is_normalized("NFC", text)
    return text if bare else _literal(text)


def state_of(name: str) -> State:
    """The state that `name_of` gives this name; if there is none, the name itself. Nothing is evaluated."""
    if INTEGER.fullmatch(name):
        return int(name)
    if not name.startswith(("(", "{", "'", '"')):
        return name
    if _INTEGERS.fullmatch(name):
        return tuple(map(int, name[1:-1].split(",")))
    try:
        with warnings.catch_warnings(action="ignore"):
            state = _value(ast.parse(name, mode="eval").body)
        return state if name_of(state) == name else name
    except SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError:
        return name


def _literal(state: State) -> str:
    if isinstance(state, tuple):
        return f"({', '.join(map(_literal, state))}{',' * (len(state) == 1)})"
    if isinstance(state, Set):
        return f"{{{', '.join(map(_literal, sorted(state, key=order)))}}}"
    if isinstance(state, Fraction):
        return f"{state.numerator}/{state.denominator}"
    if isinstance(state, int | None) or (isinstance(state, float) and isfinite(state)):
        return str(state)
    text = spell(state)
    return repr(text) if is_normalized("NFC", text) else ascii(text)


def _value(node: ast.expr) -> State:
    match node:
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.Dict([]):
            return frozenset()
        case ast.Set(items):
            return frozenset(map(_value, items))
        case ast.BinOp(top, ast.Div(), bottom):
            return Fraction(_value(top), _value(bottom))
    return ast.literal_eval(node)


def labels_in(text: str) -> list[str]:
    """The labels in a list such as `init "two words"`."""
    return [within or bare for within, bare in _LABEL.findall(text)]


def finder(chain: Chain) -> Callable[[str], State]:
    """A function that finds a state of the chain by its name, as written or as printed, with or without spaces."""
    index = chain.space.checked().index
    printed: dict[str, list[State]] = {}

    def find(name: str) -> State:
        if (state := state_of(name)) in index:
            return chain.states[index[state]]
        if not printed:
            for state in index:
                for text in {spell(state).replace(" ", ""), name_of(state).replace(" ", "")}:
                    printed.setdefault(text, []).append(state)
        if len(found := printed.get(name.replace(" ", ""), [])) != 1:
            examples = ", ".join(map(spell, chain.states[:3]))
            raise InputError(f"{quoted(name)} is not one of the chain's states, such as {examples}.")
        return found[0]

    return find
