"""Finite probability laws."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from flint import fmpq

from chains.core.numbers import ONE, ZERO, Number, decimal, exact, public, show
from chains.core.parts import each_part, per_part, piecewise
from chains.core.rationals import nearby_fraction, note, noting
from chains.core.states import State, listed, order, plain, spell
from chains.errors import InputError
lazy from chains.formats.mathematics import law_tex

type Weights = dict[State, Number]  # a law's inner form: positive inner numbers


class Law(Mapping[State, Any]):
    """A finite law: a mapping from states to exact probabilities that sum to 1, and 0 elsewhere.

    >>> coin = Law({"heads": "2/3", "tails": 1 / 3})
    >>> coin["heads"], coin["edge"]
    (Fraction(2, 3), Fraction(0, 1))
    """

    given: Weights  # with parameters, these are formulas for the whole range, and may be 0 on parts of it
    notes: tuple[str, ...] = ()  # on how floats were read

    def __init__(self, mapping: Mapping[State, Any], normalize: bool = False) -> None:
        if not hasattr(mapping, "items"):
            raise InputError(f"a law is a mapping from states to probabilities; got {mapping!r}.")
        items = [(plain(state), value) for state, value in mapping.items()]
        with noting(notes := dict[str, None]()):
            self.given = piecewise(lambda: Law.trusted(checked(items, "the law", normalize)))().given
        self.notes = tuple(notes)
        note(notes)

    @classmethod
    def trusted(cls, weights: Weights) -> Law:
        """A law from weights that are known to be one."""
        law = cls.__new__(cls)
        law.given = weights
        return law

    @classmethod
    def uniform(cls, states: Iterable[State]) -> Law:
        """Equal chances; a state that is repeated counts as often."""
        return cls(Counter(iter(listed(states))), normalize=True)

    @per_part
    def weights(self) -> Weights:
        return {state: number for state, value in self.given.items() if (number := exact(value))}

    def __getitem__(self, state: State) -> Any:
        return public(self.given.get(state, ZERO))

    def __contains__(self, state: object) -> bool:
        return state in self.given

    def __iter__(self) -> Iterator[State]:
        return iter(self.given)

    def __len__(self) -> int:
        return len(self.given)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        try:
            return all(same for _, same in each_part(lambda: self.weights() == as_law(other).weights()))
        except InputError:
            return False

    def __hash__(self) -> int:
        return hash(frozenset(self.given))

    def __repr__(self) -> str:
        shown = [f"{spell(state)}: {show(self[state])}" for state, _ in zip(self, range(20))]
        return f"Law({{{', '.join(shown)}{f', ... ({len(self)} states)' * (len(self) > 20)}}})"

    def _repr_latex_(self) -> str:
        return law_tex(self)

    @piecewise
    def map(self, function: Callable[[State], State]) -> Law:
        """The law of `function(X)`."""
        return Law.trusted(merged((plain(function(state)), p) for state, p in self.weights().items()))

    def probability(self, event: Any) -> Any:
        """The probability of a state, of a set or list of states, or of those that satisfy a predicate."""
        several = isinstance(event, Iterable) and not isinstance(event, str)
        if isinstance(event, tuple | frozenset):  # these are one state, in a law on their like
            several = not any(isinstance(state, type(event)) for state in self)
        holds = event if callable(event) else (set(event) if several else {event}).__contains__
        return self.mean(lambda state: bool(holds(state)))

    @piecewise
    def mean(self, function: Callable[[State], Any] = lambda state: state) -> Any:
        """The mean of `function(X)`."""
        return sum((p * exact(function(state)) for state, p in self.weights().items()), ZERO)

    def quantile(self, u: Any) -> State:
        """The first state, in sorted order, at which the cumulative probability passes `u`."""
        note(self.notes)
        return self._quantiles()(u if hasattr(u, "below") else exact(u))

    @per_part
    def _quantiles(self) -> Quantiles:
        return Quantiles(sorted(self.weights().items(), key=lambda item: order(item[0])))

    def sample(self, r: Any, x: State = None) -> State:
        """A law is a kernel that ignores where it starts."""
        return r.choice(self)

    def density(self, x: State, y: State) -> Any:
        return self[y]

    def weight(self, x: State, y: State) -> Number:
        """`density`, as an inner number."""
        return self.weights().get(y, ZERO)


def is_law(start: Any) -> bool:
    """Whether a start, which is a state or a law, is a law. A frozendict is hashable, and so a state."""
    return isinstance(start, Mapping) and not isinstance(start, frozendict)


def as_law(value: Any) -> Law:
    law = value if isinstance(value, Law) else Law(value)
    note(law.notes)
    return law


class Quantiles:
    """The inverse of the cumulative distribution function, with the states in the order given."""

    def __init__(self, items: Iterable[tuple[State, Number]]) -> None:
        self._states, chances = zip(*items)
        self.cuts = list(accumulate(chances[:-1]))

    def __call__(self, u: Any) -> State:
        return self._states[bisect_right(self.cuts, u)]


def merged(items: Iterable[tuple[State, Number]]) -> Weights:
    """Add up the weights of equal states."""
    weights: Weights = {}
    for state, p in items:
        weights[state] = weights[state] + p if state in weights else p
    return weights


def checked(items: Iterable[tuple[State, Any]], what: str, normalize: bool = False) -> Weights:
    """The weights of a law given by a user, or an error that names `what` and the mend."""
    numbers = []
    for state, value in items:
        try:
            number = exact(value)
        except InputError as error:
            raise InputError(f"{what}, at {spell(state)}: {error}") from None
        if number < 0:
            raise InputError(f"{what} has the negative entry {show(number)}, at {spell(state)}.")
        if number:
            numbers.append((state, number))
    weights = merged(numbers)
    total = sum(weights.values(), ZERO)
    if total == ONE:
        return weights
    if normalize and total:
        return {state: p / total for state, p in weights.items()}
    raise InputError(f"{what} {wrong_sum(list(weights.values()))}")


def wrong_sum(numbers: list[Number]) -> str:
    """The rest of a sentence about numbers that should sum to 1: their sum, and the likely mend."""
    total = sum(numbers, ZERO)
    if not total:
        return "has no positive entry."
    if not all(type(number) is fmpq for number in numbers):
        return f"sums to {show(total)}, not 1."
    text = f"sums to {_typed(total)}, not 1"
    if abs(total - 1) < fmpq(1, 1000):
        text += f": it is {'short' if total < 1 else 'over'} by {_typed(abs(total - 1))}"
    meant = [_meant(number) for number in numbers]
    if sum(meant, ZERO) == 1:
        typed, fraction = next(pair for pair in zip(numbers, meant) if pair[0] != pair[1])
        text += f".\n  For {_typed(typed)}, did you mean {fraction}? Write it as a fraction, or rescale"
    elif all(number.q == 1 for number in numbers):
        text += ".\n  These look like counts. Rescale them"
    else:
        text += ".\n  Mend it, or rescale"
    return f"{text} with normalize=True (--normalize)."


def _typed(number: fmpq) -> str:
    """A number as it was likely typed: as a decimal if it has a few places, else as a fraction."""
    if number.q >= 100 and 10**12 % number.q == 0 and number < 1000:
        return f"{float(number):.12f}".rstrip("0")
    return show(number) if number.q < 10**6 else f"{show(number)} (about {decimal(number)})"


def _meant(number: fmpq) -> fmpq:
    """The simple fraction of which `number` may be a rounding."""
    places = next((k for k in range(2, 18) if 10**k % number.q == 0), 17)
    near = nearby_fraction(public(number), Fraction(1, 10 ** min(places, 7)), 12 if places < 4 else 100)
    return exact(near) if near and 10**12 % near.denominator else number
