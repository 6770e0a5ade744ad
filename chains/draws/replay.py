"""The exact meaning of `r`: run a step once for every outcome of its draws."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from chains.core.law import Weights, merged
from chains.core.numbers import ONE, ZERO, Number
from chains.draws.base import Draws, Options, Stage, options_of
from chains.errors import StepError, last_refusal
from chains.work import limits

KEY, VALUE, WEIGHT, REST, BEFORE = range(5)  # the fields of one draw on the path


_UNTIL = sentinel("_UNTIL")  # the key of the draw that opens a rejection loop


class _Rejected(BaseException):
    """Ends a run whose rejection loop did not accept."""


class Replay(Draws):
    """Walks the tree of a step's draws, depth first. The path holds the draws of the present run."""

    exact = True

    def __init__(self) -> None:
        self._path: list[list[Any]] = []
        self._laws: list[Weights] = []  # the outcomes so far: of the whole step, and under each loop on the path
        self._rejected = False
        self.attempts = 1  # made in a rejection loop. If they are independent, the law does not depend on this
        self.looped = False
        self.depth = self.runs = self._spent = 0

    def law(self, step: Callable[..., Any], *args: Any) -> Weights:
        """The law of `step(*args, r)`."""
        self._spent, self._rejected = 0, False
        last_refusal.set("")
        law = self._outcomes(step, args)
        if caught := last_refusal.get():
            raise StepError(f"{caught} Catching that error does not help.")
        return law

    def run_once(self, step: Callable[..., Any], *args: Any) -> None:
        """Run the step on its first outcome, which moves on any counter that it hides."""
        self._outcomes(step, args, once=True)

    def rewind(self) -> None:
        """Go back to the start of the present run, so that the same draws give the same values."""
        self.depth, self._uniforms = 0, self._fence

    def fresh_draws(self) -> tuple[int, int]:
        """Changes with every draw, but for a comparison of a uniform that has been made already."""
        return self.depth - self.splits, self._uniforms

    def _outcomes(self, step: Callable[..., Any], args: tuple[Any, ...], once: bool = False) -> Weights:
        outer = self._path, self._laws, self.depth, self._fence
        path: list[list[Any]] = []
        laws: list[Weights] = [{}]
        self._path, self._laws, args, allowed = path, laws, (*args, self), limits.draws
        try:
            while True:
                self.depth, self._fence = 0, self._uniforms
                try:
                    value = step(*args)
                except _Rejected as rejection:
                    self._rejected, value = False, rejection.args
                if self._rejected:
                    raise StepError("the step has a bare `except` around r.until. Name the errors that it is for.")
                law, weight = laws[-1], path[-1][WEIGHT] if path else ONE
                try:
                    old = law.get(value)
                except TypeError:
                    raise StepError(f"the step returns {value!r}, which is not hashable: use tuples.") from None
                law[value] = weight if old is None else old + weight
                if self.depth != len(path):
                    unrepeatable()
                if once:
                    return {}
                self.runs += 1
                self._spent += self.depth
                if self._spent > allowed:
                    limits.allow("draws", self._spent, "draws replayed so far for one row")
                while path:
                    last = path[-1]
                    if option := next(last[REST], None):
                        last[VALUE], p = option
                        last[WEIGHT] = p if last[BEFORE] is ONE else last[BEFORE] * p
                        break
                    if path.pop()[KEY] is _UNTIL:
                        _close(laws, last[BEFORE], len(path))
                else:
                    return laws[0]
        finally:
            self._path, self._laws, self.depth, self._fence = outer

    def branch(self, key: Any, options: Callable[[Any], Options]) -> Any:
        path, depth = self._path, self.depth
        if depth < len(path):
            draw = path[depth]
            if draw[KEY] is not key and draw[KEY] != key:
                unrepeatable()
        else:
            if depth >= limits.depth:
                raise StepError(
                    f"the step makes more than {limits.depth:,} draws in one run (chains.limits.depth), so it may draw "
                    "without end. Write a rejection loop as r.until(draw, accept)."
                )
            rest = iter(options(key))
            value, p = next(rest)
            before = path[-1][WEIGHT] if path else ONE
            path.append(draw := [key, value, p if before is ONE else before * p, rest, before])
        self.depth = depth + 1
        return draw[VALUE]

    def until(self, draw: Callable[[Any], Any], accept: Callable[[Any], bool]) -> Any:
        # A run that the last attempt rejects has the outcome (_UNTIL, depth), which `_close` drops for this loop alone.
        if (depth := self.depth) == len(self._path):
            self.looped = True
            self._laws.append({})
        self.branch(_UNTIL, lambda _: [(None, ONE)])
        fence = self._fence
        for _ in range(self.attempts):
            self._fence = self._uniforms
            if accept(value := draw(self)):
                self._fence = fence
                return value
        self._rejected = True
        raise _Rejected(_UNTIL, depth)

    def fold(self, stages: Iterable[Stage], value: Any) -> Any:
        def options(_: Any) -> Options:
            law, known = {value: ONE}, dict[tuple[Stage, Any], Weights]()
            for stage in stages:
                for old in law:
                    if (stage, old) not in known:
                        known[stage, old] = self._outcomes(_staged, (stage, old))
                law = merged((new, p * q) for old, p in law.items() for new, q in known[stage, old].items())
            return options_of(law)

        return self.branch(("fold", value), options)


def _close(laws: list[Weights], mass: Number, depth: int) -> None:
    """Give the accepted outcomes of a finished rejection loop the whole mass that entered it."""
    accepted = laws.pop()
    accepted.pop((_UNTIL, depth), None)
    if not accepted:
        raise StepError("the step's r.until never accepts, so it draws without end.")
    scale, outer = mass / sum(accepted.values(), ZERO), laws[-1]
    for value, p in accepted.items():
        outer[value] = outer.get(value, ZERO) + p * scale


def _staged(stage: Stage, value: Any, r: Replay) -> Any:
    return stage(r, value)


def unrepeatable() -> NoReturn:
    raise StepError(
        "the step behaves differently when it is run again on the same draws. "
        "A step must take all its randomness from r, and keep nothing between calls."
    )
