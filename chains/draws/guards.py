"""Refusing a step function whose enumerated law could be wrong, and saying where one failed."""

import gc
import pickle
import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from chains.core.functions import looked_up
from chains.core.law import Weights
from chains.draws.base import Draws
from chains.draws.replay import Replay, unrepeatable
from chains.errors import InputError, StepError, TooLarge, Undecided

_OURS = Path(__file__).parents[1]
_GLOBAL = random.random.__self__, np.random.random.__self__  # type: ignore[attr-defined]
_NOT_ENUMERABLE = "whose outcomes cannot be enumerated. Draw from r: r.choice, r.bernoulli, r.uniform."


class Enumerated:
    """The exact law of `step(*args, r)`, found twice over so that hidden randomness or memory shows.

    The first rows are found many times, since a small chain has few rows in which to catch a stray coin.
    Once a step has repeated itself over 20,000 outcomes, only every eighth row is.
    """

    def __init__(self, step: Callable[..., Any]) -> None:
        self._step, self._r, self._rows = step, Replay(), 0
        self._generators: list[Any] = []
        self.outcomes = 0

    def __call__(self, *args: Any) -> Weights:
        if not self._rows:
            self._generators = _generators_near(self._step)
        r, before, states = self._r, self._r.runs, self._generators and pickle.dumps(self._generators)
        thorough = self.outcomes < 20_000 or self._rows % 8 == 0
        fields = _fields(args) if thorough else {}
        law = r.law(self._step, *args)
        if fields and not fields.items() <= _fields(args).items():
            raise StepError("the step changes its state in place. Return a new state.")
        if states and states != pickle.dumps(self._generators):
            raise StepError(f"the step uses a random generator of its own, {_NOT_ENUMERABLE}")
        runs = r.runs - before
        self.outcomes += runs
        self._rows += 1
        if thorough:
            for _ in range(40 // (self._rows * runs) or 1):
                r.run_once(self._step, *args)
                if list(r.law(self._step, *args).items()) != list(law.items()):
                    unrepeatable()
        if r.looped and runs * runs * self._rows <= 20_000:
            longer = Replay()
            longer.attempts = 2
            if longer.law(self._step, *args) != law:
                raise StepError("the attempts of the step's r.until are not independent: one remembers the last.")
        return law


def _fields(states: tuple[Any, ...]) -> dict[Any, str]:
    """The attributes of those states, or items of tuple states, that are objects, as text."""
    parts = [part for state in states for part in (state if type(state) is tuple else (state,))]
    found = dict[Any, str]()
    for k, part in enumerate(parts):
        if hasattr(part, "__dict__") or (hasattr(part, "__slots__") and not isinstance(part, Fraction)):
            held: Any = object.__getstate__(part)  # its dict; or that and its slots
            for fields in filter(None, held if type(held) is tuple else [held]):
                found |= {(k, name): repr(value) for name, value in fields.items()}
    return found


def _generators_near(step: Any) -> list[Any]:
    """The generators that a function reaches through its closure, its defaults and the globals that it names."""
    queue, seen = [step], {id(step)}
    for thing in queue:
        if isinstance(thing, FunctionType):
            codes = [thing.__code__]
            for code in codes:
                codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            names = [] if _OURS in Path(codes[0].co_filename).parents else [n for code in codes for n in code.co_names]
            near = [looked_up(thing.__globals__, name) for name in names]
            near += [looked_up(vars(each), name) for each in near if isinstance(each, ModuleType) for name in names]
            near += thing.__closure__, thing.__defaults__, thing.__kwdefaults__
        elif isinstance(thing, type | ModuleType) or (type(thing) in (dict, list, tuple, set) and len(thing) > 50):
            continue
        else:
            near = gc.get_referents(thing)
        fresh = {id(other): other for other in near if id(other) not in seen and not isinstance(other, int | str)}
        seen.update(fresh)
        queue += list(fresh.values())[: 500 - len(queue)]
    found = [x for x in queue if isinstance(x, random.Random | np.random.Generator | np.random.RandomState)]
    if any(isinstance(generator, random.SystemRandom) for generator in found):
        raise StepError(f"the step uses the system's random generator, {_NOT_ENUMERABLE}")
    return [generator for generator in found if generator not in _GLOBAL]


@contextmanager
def without_global_generators(watch: bool = True) -> Iterator[None]:
    """Refuse the steps run inside, if they drew from `random` or `numpy.random`."""
    if not watch:
        yield
        return
    before = global_generators()
    try:
        yield
    except StepError:
        _compare(before)
        raise
    _compare(before)


def global_generators() -> tuple[Any, ...]:
    state: Any = np.random.get_state(legacy=False)
    return random.getstate(), state["has_gauss"], [np.asarray(field).tobytes() for field in state["state"].values()]


def _compare(before: tuple[Any, ...]) -> None:
    if global_generators() != before:
        raise StepError(
            f"the step uses the global generator of `random` or `numpy.random`, {_NOT_ENUMERABLE}"
        ) from None


def located(error: Exception, where: str) -> Exception:
    """The error to raise for one that came out of a user's function, called at `where`."""
    if isinstance(error, TooLarge | Undecided):
        return type(error)(*error.args)
    if isinstance(error, InputError):
        return StepError(f"{where}: {error}")
    if isinstance(error, AttributeError) and isinstance(error.obj, Draws):
        return StepError(f"{where}: r has no {error.name}. Its draws are r.choice, r.bernoulli, r.uniform and r.until.")
    return StepError(f"{where}: the step raised {described(error)}")


def described(error: BaseException) -> str:
    """An exception in one line, with the last line of the user's own code that led to it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if _OURS not in Path(f.filename).parents]
    frames = [f for f in frames if not {"site-packages", "verify"} & set(Path(f.filename).parts)] or frames
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
