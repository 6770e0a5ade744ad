"""Comparing numbers, constants such as exp(-2), and formulas over the whole range of their parameters."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpq
lazy from sympy import check_assumptions

from chains.core.numbers import exact, public, show
from chains.core.parameters.cells import Parameter, by_name
from chains.core.parameters.points import compare
from chains.core.parameters.ratio import Ratio, parameters_of, sign
from chains.core.parts import part
from chains.core.rationals import NEAR, inexact
from chains.core.states import plain, spell
from chains.errors import InputError, Undecided
from verify.exact.answers import Time
from verify.verdict import Counterexample, Verdict, for_all_parameters
lazy from chains.core.parameters import constants
lazy from chains.core.parameters.cases import every
lazy from chains.core.parameters.constants import real, shown
lazy from chains.core.parameters.symbolic import NotRational, formula, resolved

Entry = tuple[str, Any, Any, bool]  # words for a place, two numbers, and whether either was rounded


def equal(a: Any, b: Any) -> Verdict:
    """a = b, for numbers, sympy constants or formulas; or entry by entry, for laws, lists and matrices.

    >>> equal("1/3", 1 / 3)
    proved: 1/3 = 1/3.
    """
    return _judged(a, b, "=")


def at_most(a: Any, b: Any) -> Verdict:
    """a <= b, for numbers, sympy constants or formulas; or entry by entry, for laws, lists and matrices.

    >>> at_most("1/2", "1/3")
    refuted: 1/2 is greater than 1/3.
    """
    return _judged(a, b, "<=")


def _judged(a: Any, b: Any, relation: str) -> Verdict:
    entries = list(_entries(a, b))
    sides = [side for entry in entries for side in entry[1:3]]
    verdict = _each_compared(entries, by_name(p for side in sides for p in parameters_of(side)), relation)
    if verdict.status == "proved":
        place, left, right, _ = entries[0]
        if place:
            holds = "equals" if relation == "=" else "is at most"
            reason = f"Each entry on the left {holds} the one on the right, {len(entries):,} in all."
            return Verdict("proved", reason, verdict.covers)
        statement = f"{_text(left)} {relation} {_text(right)}."
        return Verdict("proved", statement, verdict.covers, left=_given(left), right=_given(right))
    if verdict.witness and (doubt := _out_of_range(sides, verdict.witness.get("parameters", {}), relation)):
        return Verdict("undecided", f"{verdict.reason} But {doubt}: use chains.parameter.")
    return verdict


def _out_of_range(sides: list[Any], values: dict[str, Any], relation: str) -> str | None:
    """Why a counterexample in plain symbols may be none. A rational identity that fails, fails on every range."""
    if relation == "=" and not any(hasattr(side, "free_symbols") and not side.is_rational_function() for side in sides):
        return None
    for p in {p: None for side in sides for p in parameters_of(side) if p.plain is not None}:
        if not p.plain.is_real:
            return f"{p.name} has no stated range, so that may be outside it"
        if not check_assumptions(values.get(p.name, p.plain), p.plain):
            return f"sympy assumes more of {p.name} than a range, and that value is ruled out"
    return None


def _entries(a: Any, b: Any, keys: tuple[str, ...] = ()) -> Iterator[Entry]:
    """The pairs of numbers to compare. A state that one of two laws lacks has probability 0."""
    a, b = (side.tolist() if getattr(side, "shape", ()) and hasattr(side, "tolist") else side for side in (a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping) and (a or b):
        a, b = ({plain(x): p for x, p in side.items()} for side in (a, b))
        for x in {**a, **b}:
            yield from _entries(a.get(x, 0), b.get(x, 0), (*keys, f"the state {spell(x)}"))
    elif isinstance(a, list | tuple) and isinstance(b, list | tuple):
        if len(a) != len(b) or not a:
            raise InputError(f"lists must be of one length, and not empty; these have {len(a)} and {len(b)} entries.")
        for k, pair in enumerate(zip(a, b)):
            yield from _entries(*pair, (*keys, f"index {k}"))
    elif isinstance(a, Mapping | list | tuple) or isinstance(b, Mapping | list | tuple):
        raise InputError(f"the two sides must be of one shape; got {type(a).__name__} and {type(b).__name__}.")
    elif isinstance(a, Time) and isinstance(b, Time) and a.unit != b.unit:
        raise InputError(f"these times are in different units: {a!r}, and {b!r}. Compare their .steps.")
    else:
        yield f"At {', '.join(keys)}, " * bool(keys), _checked(a), _checked(b), inexact(a) or inexact(b)


def _checked(value: Any) -> Any:
    if isinstance(value, float | np.floating) and math.isinf(value):
        return float(value)
    if not hasattr(value, "free_symbols"):
        return value
    return real(value)


def _each_compared(entries: list[Entry], parameters: tuple[Parameter, ...], relation: str) -> Verdict:
    """Entry by entry, so that one's cases do not multiply another's. But plain symbols share one domain."""
    if not parameters or any(p.plain is not None for p in parameters):
        return _compared(entries, relation)
    doubt = None
    for entry in entries:
        if (verdict := _compared([entry], relation)).status == "refuted":
            return verdict
        if verdict.status == "undecided" and doubt is None:
            doubt = verdict
    return Verdict("proved", "", every(parameters)) if doubt is None else doubt


@for_all_parameters
def _compared(entries: list[Entry], relation: str) -> Verdict:
    doubt = None
    for place, a, b, rounded in entries:
        left, right = _here(a), _here(b)
        try:
            order = _order(left, right, relation, rounded)
        except Undecided as error:
            doubt = doubt or f"{place}{error}"
            continue
        if order > 0 or (order and relation == "="):
            reason = f"{place}{_text(left)} is {'greater' if order > 0 else 'less'} than {_text(right)}."
            return Verdict("refuted", reason, witness={"left": public(left), "right": public(right)})
    return Verdict("undecided", doubt) if doubt else Verdict("proved", "")


def _here(value: Any) -> Any:
    """A value on the present part: an inner number, an infinite float, or a sympy expression that is neither."""
    if isinstance(value, float) and math.isinf(value):
        return value
    if not hasattr(value, "free_symbols"):
        return exact(value)
    value = resolved(value)
    with suppress(NotRational):
        return exact(value)
    value = real(value.subs({p.symbol: formula(Ratio.of(p).local()) for p in parameters_of(value)}))
    return float(value) if value.is_infinite else value


def _order(left: Any, right: Any, relation: str, rounded: bool) -> int:
    """The sign of left - right. If a side came from an inexact float, a near tie is undecided."""
    if isinstance(left, float) or isinstance(right, float):
        return compare(left, right)
    if not isinstance(left, fmpq | Ratio) or not isinstance(right, fmpq | Ratio):
        left, right = formula(left), formula(right)
    order = _sign(left - right, relation)
    if rounded and order and _sign(left - right - order * (1 + abs(right)) / int(NEAR.q), relation) != order:
        raise Undecided(f"{_text(left)} and {_text(right)} are within a float's rounding. Give exact values.")
    return order


def _sign(gap: Any, relation: str) -> int:
    if isinstance(gap, fmpq | Ratio):
        return sign(gap)
    if not gap.free_symbols:
        return constants.sign(gap)
    with suppress(NotRational):  # rational functions times constants: by rationals around those
        low = high = fmpq(0)
        for term in gap.args if gap.is_Add else [gap]:
            constant, rest = term.as_independent(*gap.free_symbols, as_Add=False)
            values = [end * exact(rest) for end in constants.enclosure(constant)]
            low, high = low + min(values), high + max(values)
        if sign(low) == sign(high):
            return sign(low)
    if gap.expand() == 0:
        return 0
    where = part.get()
    for point in islice(where.samples() if where else (), 60):
        with suppress(Undecided, InputError):
            found = constants.sign(gap.subs({p.symbol: formula(value) for p, value in point.items()}))
            if found > 0 or (found and relation == "="):
                raise Counterexample(point)
    raise Undecided(f"{_text(gap)} is not a rational function of the parameters, and no counterexample was found.")


def _given(value: Any) -> Any:
    symbolic = isinstance(value, Ratio) or hasattr(value, "free_symbols")
    return public(value if symbolic or value in (math.inf, -math.inf) else exact(value))


def _text(value: Any) -> str:
    if hasattr(value := _given(value), "free_symbols") and not value.is_Rational:
        value = shown(value)
    text = show(value)
    return text if len(text) <= 120 else f"{text[:100]}..."
