"""A uniform variable that is drawn only as far as comparisons need."""

from collections.abc import Callable
from typing import Any, NoReturn

from flint import fmpq

from chains.core.numbers import ONE, ZERO, Number, exact
from chains.errors import StepError


class Uniform:
    """`scale * U + shift`, where all that is known of U is an interval that each comparison splits."""

    __slots__ = ("_interval", "_scale", "_shift", "_toss")
    __array_ufunc__ = None  # NumPy's scalars then defer to the reflected operators

    def __init__(
        self, toss: Callable[[Number], bool], interval: list[Number], scale: Number = ONE, shift: Number = ZERO
    ) -> None:
        self._toss, self._interval, self._scale, self._shift = toss, interval, scale, shift

    def _affine(self, scale: Number, shift: Number) -> Uniform:
        return Uniform(self._toss, self._interval, scale, shift)

    def identity(self) -> list[Any]:
        """Which uniform of its run this is, and how it is scaled and shifted."""
        return [self._toss, self._scale, self._shift]

    def below(self, other: Any, or_equal: bool = False) -> bool:
        if type(other) is Uniform:
            return (self - other).below(ZERO, or_equal)
        scale, gap = self._scale, other if type(other) is fmpq else exact(no_residue(other))
        if self._shift is not ZERO:
            gap -= self._shift
        if not scale:
            return bool(gap >= 0 if or_equal else gap > 0)
        cut, interval = gap if scale is ONE else gap / scale, self._interval
        low, high = interval
        if cut <= low:
            under = False
        elif cut >= high:
            under = True
        else:
            under = self._toss((cut - low) / (high - low))
            interval[under] = cut
        return under == (scale > ZERO)

    __lt__ = below

    def __le__(self, other: Any) -> bool:
        return self.below(other, or_equal=True)

    def __gt__(self, other: Any) -> bool:
        return not self.below(other, or_equal=True)

    def __ge__(self, other: Any) -> bool:
        return not self.below(other)

    def __add__(self, other: Any) -> Uniform:
        if type(other) is not Uniform:
            return self._affine(self._scale, self._shift + exact(other))
        if other._interval is not self._interval:
            _refuse("combines or compares two different uniforms")
        return self._affine(self._scale + other._scale, self._shift + other._shift)

    def __mul__(self, other: Any) -> Uniform:
        if type(other) is Uniform:
            _refuse("multiplies two uniforms")
        factor = exact(other)
        return self._affine(self._scale * factor, ZERO if self._shift is ZERO else self._shift * factor)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Uniform:
        return self._affine(-self._scale, -self._shift)

    def __sub__(self, other: Any) -> Uniform:
        return -(-self + other)

    def __rsub__(self, other: Any) -> Uniform:
        return -self + other

    def __truediv__(self, other: Any) -> Uniform:
        if type(other) is Uniform:
            _refuse("divides by a uniform")
        return self * (ONE / exact(other))

    def __abs__(self) -> Uniform:
        return -self if self < 0 else self

    def __floor__(self) -> int:
        low, high = -1, 1
        while self < low or self >= high:
            low, high = 2 * low, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        return low

    def __ceil__(self) -> int:
        return -(-self).__floor__()

    def __int__(self) -> int:
        return self.__ceil__() if self < 0 else self.__floor__()

    def __floordiv__(self, other: Any) -> int:
        return (self / other).__floor__()

    def __mod__(self, other: Any) -> Uniform:
        return self - self // other * exact(other)

    def _value(self, *_: Any) -> NoReturn:
        _refuse("needs the value of a uniform")

    __float__ = __bool__ = __eq__ = __ne__ = __hash__ = __pow__ = __rpow__ = __rtruediv__ = __round__ = _value
    __str__ = __format__ = _value


def no_residue(value: Any) -> Any:
    """The value, unless it is a float such as 1 - 0.7 - 0.3, which would add a move that was never meant."""
    if isinstance(value, float) and 0 < min(abs(value), abs(1 - value)) < 1e-15 and (value * 2**60).is_integer():
        raise StepError(f"the float {value!r} looks like {round(value)} with a rounding error. Write fractions.")
    return value


def _refuse(what: str) -> NoReturn:
    raise StepError(
        f"the step {what}, which has no exact treatment. A uniform can be scaled, shifted, "
        "compared with a number, rounded with int(), or handed to law.quantile()."
    )
