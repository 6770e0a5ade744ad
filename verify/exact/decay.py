"""Geometric bounds that hold for every t."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

from chains.core.chain import Chain
from chains.core.numbers import Number, decimal, exact, public, show, whole
from chains.core.parameters.fields import irrational, is_constant
from chains.core.parameters.region import Split
from chains.core.parts import Outside, part, within
from chains.core.rationals import inexact
from chains.errors import InputError, TooLarge
from chains.work import progress
from verify.exact.answers import states_of
from verify.exact.brackets import EXACTLY, brackets, factor
from verify.exact.certificates import Certificate, Course
from verify.exact.drift import TailCourse
from verify.exact.hitting import PassageTime
from verify.exact.submultiplicative import DistanceCourse, ReducedCourse
from verify.report.exhibits import Table
from verify.verdict import Counterexample, Verdict, for_all_parameters, in_sections

_HORIZON, _WITH_PARAMETERS, _AT_VALUES = 4096, 16, 512  # the degree of a formula grows with t
_SHOWN = 30  # rows of a drift function


@for_all_parameters
def decays(subject: Chain | PassageTime, constant: Any, rate: Any, horizon: int | None = None) -> Verdict:
    """d(t) of a chain, or P(T > t) of a meeting or hitting time, is at most constant * rate**t for every t >= 0.

    A proof is a check of the first times, with a `certificate` for all later ones. The witness of a refutation
    is the first `t` that fails, with the `value` and the `bound` there. If neither is found by the time
    `horizon`, by default 4096, or 16 with a parameter, the verdict is undecided.

    >>> flip = Chain.from_matrix([["2/3", "1/3"], ["1/3", "2/3"]])
    >>> decays(flip, "1/2", "1/3").status, decays(flip, 1, "1/4").witness.t
    ('proved', 3)
    """
    course, scope, notes = _course(subject)
    (first, ratio), _ = brackets([constant, rate], course.rational)
    if first.low < 0 or ratio.low < 0:
        raise InputError(f"the constant and the rate cannot be negative; got {show(constant)} and {show(rate)}.")
    symbolic = not (course.rational and is_constant(first.low) and is_constant(ratio.low))
    last = (_WITH_PARAMETERS if symbolic else _HORIZON) if horizon is None else whole(horizon, "horizon")
    claim = f"{course.name} <= {factor(first.shown)} * {factor(ratio.shown)}^t"
    clock = in_sections(subject.unit)

    low, high, tie, stop = first.low, first.high, None, f"Raise horizon={last} to look further."
    try:
        for t in range(last + 1):
            if not course.at_most(t, low):
                if low is high or not course.at_most(t, high):
                    value, bound = course.value(t), _given(constant) * _given(rate) ** t
                    reason = f"{claim} {'first ' * (tie is None)}fails at t = {t}{clock}: "
                    reason += f"{_sized(public(value))} is above {_sized(bound)}."
                    return Verdict(
                        "refuted", reason, witness={"t": t, "value": public(value), "bound": bound}, notes=notes
                    )
                tie = t if tie is None else tie
            if tie is None and (found := _certificate(course, t, ratio.low, low)):
                reason = f"{claim} for every t. It holds up to t = {t}, and {found.reason}"
                covers, exhibits = f"every t >= 0{clock}, for {scope}", _shown(found.table)
                return Verdict("proved", reason, covers, None, exhibits, notes, certificate=found, unit=subject.unit)
            same = low is high and ratio.low is ratio.high
            low *= ratio.low
            high = low if same else high * ratio.high
            progress("Looking for a certificate", t, last)
    except TooLarge as error:
        t, stop = max(t - 1, 0), f"To look further is {error}"
    if symbolic and horizon is None:
        _try_values(subject, constant, rate)
    if tie is not None:
        reason = f"At t = {tie}, {claim} is too close to call with a rounded constant or rate. {EXACTLY}"
    else:
        reason = f"{claim} holds up to t = {t}, but no certificate was found for later times. {stop}"
        reason += f" The rate may be too close to call. {EXACTLY}" * inexact(rate)
    return Verdict("undecided", reason, f"t = 0..{t}{clock} only, for {scope}", notes=notes)


def _course(subject: Any) -> tuple[Course, str, tuple[str, ...]]:
    """What to follow; what it covers; and the notes that go with it."""
    if isinstance(subject, PassageTime):
        return TailCourse(subject), f"the {subject.name}", ()
    if not isinstance(subject, Chain):
        raise InputError(f"expected a chain, or a time such as verify.meeting_time(C); got {subject!r:.60}.")
    if reduction := subject.reduction:
        return ReducedCourse(reduction), subject.name, (f"The theorem used: {reduction.theorem}.",)
    return DistanceCourse(subject), states_of(subject), subject.notes


def _try_values(subject: Chain | PassageTime, constant: Any, rate: Any) -> None:
    """Look for a later failure at a few values of the parameters, where it is cheap to look further."""
    if not (where := part.get()):
        return
    for point in islice(where.samples(), 3):
        with suppress(Split, Outside):
            if within(where.at(point), lambda: decays(subject, constant, rate, _AT_VALUES)).status == "refuted":
                raise Counterexample(point)


def _shown(drift: Table | None) -> list[Table]:
    if not drift or len(drift.rows) <= _SHOWN:
        return [drift] if drift else []
    caption = f"{drift.caption} These are {_SHOWN} of the {len(drift.rows):,} rows of certificate.table."
    return [replace(drift, rows=drift.rows[:_SHOWN], caption=caption)]


def _certificate(course: Course, t: int, rate: Number, bound: Number) -> Certificate | None:
    if rate >= 1:
        return Certificate("monotone", f"{course.name} never grows.")
    return course.certificate(t, rate, bound)


def _given(value: Any) -> Any:
    return value if irrational(value) else public(exact(value))


def _sized(value: Any) -> str:
    """A number, with its size if that is hard to read off."""
    if isinstance(value, Fraction) and value.denominator > 1000:
        return f"{show(value)} (about {decimal(value)})"
    return f"{show(value)} (about {value.evalf(6)})" if irrational(value) else show(value)
