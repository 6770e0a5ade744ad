"""Numbers that depend on parameters: rational functions, ordered by their values on the present part of the range."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any

from flint import fmpq, fmpz

from chains.core.numbers import Number, exact, public
from chains.core.parameters.cells import Parameter, by_name
from chains.core.parameters.polynomials import (
    Factor,
    Quotient,
    cancelled,
    factorised,
    plus,
    raised,
    ring,
    times,
    widened,
)
from chains.core.parameters.positivity import certified_sign
from chains.core.parameters.region import Part, Split
from chains.core.parts import Pole, everywhere, memo, needs_value, part, running
from chains.core.rationals import inexact, rational
from chains.errors import InputError
lazy from chains.core.parameters.constants import shown
lazy from chains.core.parameters.symbolic import factored, parameter_of

_CONSTANTS = (fmpq, int, fmpz, Real, Decimal)


def parameter(name: str, interval: str = "(0, 1)") -> Ratio:
    """A number with a range, such as "(0, 1/2]" or "(0, inf)". It goes wherever a probability does.

    >>> p = parameter("p", "(0, 1/2]")
    >>> 1 - 2 * p, p < 1
    (1 - 2*p, True)
    """
    return Ratio((Parameter.read(name, interval),), ring(1).gen(0), ring(1).constant(1), given=True)


def parameters_of(value: Any) -> tuple[Parameter, ...]:
    """The parameters of a formula, by name."""
    if type(value) is Ratio:
        return tuple(p for p, *powers in zip(value.parameters, value.num.degrees(), value.den.degrees()) if any(powers))
    if not hasattr(value, "free_symbols"):
        return ()
    return by_name(map(parameter_of, value.free_symbols))


def _comparison(holds: Callable[[int, int], bool]) -> Callable[[Ratio, Any], Any]:
    def method(self: Ratio, other: Any) -> Any:
        if not isinstance(other, (Ratio, *_CONSTANTS)) and not hasattr(other, "free_symbols"):
            return NotImplemented
        if isinstance(other, float) and math.isinf(other):
            return holds(0, 1 if other > 0 else -1)
        if running.get():
            right = exact(other)
            return holds(sign(self if type(right) is fmpq and not right else self.local() - right), 0)
        if len(answers := set(everywhere(lambda: method(self, other)))) > 1:
            raise InputError(f"how {self} compares with {other} depends on the parameters. Use verify.at_most.")
        return answers.pop()

    return method


def _arithmetic(combine: Callable[..., Quotient]) -> Callable[[Ratio, Any], Any]:
    """An operator, from the numerator and denominator that it makes of a/b and c/d."""

    def method(self: Ratio, other: Any) -> Any:
        if type(other) is Ratio:
            given, rounded = self.given and other.given, self.rounded or other.rounded
            key: tuple[Any, ...] = combine, id(self), id(other)
        elif isinstance(other, _CONSTANTS):
            given = self.given and type(other) is not fmpq
            rounded, other = given and (self.rounded or inexact(other)), rational(other)
            key = combine, id(self), given, rounded, int(other.p), int(other.q)
        else:
            return NotImplemented
        if (known := memo.get()) is not None and key in known:
            return known[key][0]
        parameters, *terms = self._terms(other)
        num, den = combine(*terms)
        result = _number(parameters, num, den, given, rounded)
        if known is not None:  # the entry holds the operands, so that their ids are not used again
            known.keep(key, (result, self, other), (len(num) + len(den) + 60) ** 2 // 4)
        return result

    return method


class Ratio:
    """`num / den`: coprime polynomials, not both constant, in the `parameters`. The denominator is monic.

    One that is `given` is in a user's hands: where its parameters cancel, it leaves a `Fraction`. It is
    `rounded` if an inexact float went into it.
    """

    def __init__(
        self, parameters: tuple[Parameter, ...], num: Any, den: Any, given: bool = False, rounded: bool = False
    ) -> None:
        self.parameters, self.num, self.den, self.given, self.rounded = parameters, num, den, given, rounded
        self._at: Part | None = None  # where it is known to have no parameter with one rational value

    @staticmethod
    @lru_cache
    def of(parameter: Parameter) -> Ratio:
        return Ratio((parameter,), ring(1).gen(0), ring(1).constant(1))

    @cached_property
    def _inner(self) -> Ratio:
        return Ratio(self.parameters, self.num, self.den)

    def local(self) -> Number:
        """This number on the present part: with each parameter that has one rational value there replaced by it."""
        if self.given:
            return self._inner.local()
        where = part.get()
        if where is self._at is not None:
            return self
        try:
            values = {k: v for k, p in enumerate(self.parameters) if (v := (where or Part()).value(p)) is not None}
        except Split as split:
            if running.get():
                raise
            raise needs_value(split.subject, "this needs numbers") from None  # type: ignore[arg-type]
        if not values:
            self._at = where
            return self
        kept = tuple(p for k, p in enumerate(self.parameters) if k not in values)
        num, den = (widened(f.subs(values), self.parameters, kept) for f in (self.num, self.den))
        return _number(kept, *cancelled(num, den))

    @cached_property
    def evident_sign(self) -> int:
        """The sign on the whole of the open range, if a long formula shows it without being factored; or else 0."""
        if len(self.num) + len(self.den) < 20:
            return 0
        box = [(p.low, p.high) for p in self.parameters]
        return (top := certified_sign(self.num, box, budget=6)) and top * certified_sign(self.den, box, budget=6)

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Factor, int]]]:
        return factorised(self.num, self.den, self.parameters)

    def generic(self) -> fmpq:
        """The value at one arbitrary point, at which different numbers are unlikely to agree."""
        point = [fmpq(int.from_bytes(p.name.encode()) * 48271 % 65521 + 65521, 786433) for p in self.parameters]
        return self.num(*point) / (self.den(*point) or fmpq(1))

    def _terms(self, other: Number) -> tuple[Any, ...]:
        """The parameters of both numbers, and each one's numerator and denominator in them."""
        if type(other) is not Ratio:
            return self.parameters, self.num, self.den, (one := self.den**0) * other, one
        if other.parameters == self.parameters:
            return self.parameters, self.num, self.den, other.num, other.den
        both = by_name(self.parameters + other.parameters)
        return both, *(widened(f, x.parameters, both) for x in (self, other) for f in (x.num, x.den))

    __add__ = __radd__ = _arithmetic(plus)
    __sub__ = _arithmetic(lambda a, b, c, d: plus(a, b, -c, d))
    __rsub__ = _arithmetic(lambda a, b, c, d: plus(-a, b, c, d))
    __mul__ = __rmul__ = _arithmetic(times)
    __truediv__ = _arithmetic(lambda a, b, c, d: times(a, b, d, c))
    __rtruediv__ = _arithmetic(lambda a, b, c, d: times(b, a, c, d))

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Ratio:
        return self

    def __pow__(self, power: Any) -> Any:
        if not hasattr(power, "__index__"):
            return self._sympy_() ** power
        num, den = (raised(f, abs(int(power))) for f in ((self.num, self.den) if power >= 0 else (self.den, self.num)))
        return _number(self.parameters, num, den, self.given, self.rounded)

    def __rpow__(self, base: Any) -> Any:
        return base ** self._sympy_()

    def __abs__(self) -> Any:
        return (-self if self < 0 else self) if running.get() else abs(self._sympy_())

    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    _equals = _comparison(operator.eq)

    def __eq__(self, other: object) -> Any:
        return self.identical(other) or self._equals(other)

    def identical(self, other: object) -> bool:
        return type(other) is Ratio and all(getattr(self, a) == getattr(other, a) for a in ("parameters", "num", "den"))

    def __hash__(self) -> int:
        return hash(self.generic())

    def __bool__(self) -> bool:
        return not self._equals(0)

    def __float__(self) -> float:
        raise needs_value(self.parameters[0], "this needs numbers")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.parameters, self.num.to_dict(), self.den.to_dict(), self.given, self.rounded)

    def _sympy_(self) -> Any:
        return self._formula

    @cached_property
    def _formula(self) -> Any:
        return factored(self)

    def __repr__(self) -> str:
        return shown(self._formula)


def sign(number: Number) -> int:
    """The sign of a number throughout the present part, which is split if there is no one sign."""
    if type(number) is Ratio:
        number = number.local()
    if type(number) is not Ratio:
        return (number > 0) - (number < 0)
    if number.evident_sign:
        return number.evident_sign
    constant, factors = number.factors
    result, where = 1 if constant > 0 else -1, part.get()
    assert where is not None
    for factor, power in factors:
        if not (own := where.sign(factor)):
            if power < 0:
                raise Pole
            return 0
        result *= own if power % 2 else 1
    return result


def _number(parameters: tuple[Parameter, ...], num: Any, den: Any, given: bool = False, rounded: bool = False) -> Any:
    """The quotient of two coprime polynomials."""
    if not den:
        raise Pole
    if (leading := den.leading_coefficient()) != 1:
        num, den = num / leading, den / leading
    if not num or (num.is_constant() and den.is_one()):
        value = num.leading_coefficient() if num else fmpq(0)
        return public(value) if given else value
    return Ratio(parameters, num, den, given, rounded)


def _rebuilt(parameters: tuple[Parameter, ...], num: Any, den: Any, *flags: bool) -> Ratio:
    polynomial = ring(len(parameters)).from_dict
    return Ratio(parameters, polynomial(num), polynomial(den), *flags)
