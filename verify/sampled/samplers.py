"""One way to drive whatever the user brings: functions, scalar or vectorised; flows; finite couplings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator

from chains.continuous.base import Continuous, Distribution, reals
from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.functions import signature_of
from chains.core.law import Law, as_law, is_law
from chains.core.states import listed, plain
from chains.draws.batch import Batch as BatchDraws
from chains.draws.guards import described
from chains.draws.simulation import Simulation
from chains.errors import InputError, StepError, TooLarge
from chains.linalg.arrays import Array
from verify.sampled import batches
from verify.sampled.batches import Batch, Fields, Place, States, boxed, copied, layout, stacked, taken, text, unstacked

Source = Callable[[int, Generator], Batch]  # source(n, rng): n draws
_NUMBERS, _SEQUENCES = (int, float, np.bool_, Real), (tuple, list, np.ndarray)
_ONCE, _TWICE = np.zeros(1, int), np.zeros(2, int)


class Sampler:
    """Moves batches of replicates. The user's code sees only copies, and all that it returns is checked."""

    def __init__(self, coupled: Any, kernel: Any, vectorized: bool, memory: Any = None) -> None:
        self.coupling = coupled if isinstance(coupled, Coupling) else None
        if not self.coupling and not callable(coupled):
            raise InputError(f"expected a function coupled(x, y, rng), a flow or a coupling; got {coupled!r}.")
        if not (kernel is None or callable(kernel) or hasattr(kernel, "sample")):
            raise InputError(
                f"expected a function kernel(x, rng), or a kernel; got {text(kernel)}. Pairs go in starts=."
            )
        if self.coupling and memory is not None:
            raise InputError("a flow or a coupling draws its own memory: leave out memory=.")
        self.coupled, self.vectorized = coupled, vectorized
        self.kernels = coupled.chains if self.coupling and kernel is None else (kernel, kernel)
        self.finite = isinstance(coupled.chain if self.coupling else None if vectorized else kernel, Chain)
        self.batched = not self.finite and (vectorized or bool(self.coupling))
        self.remembers = bool(coupled.first_memory) if self.coupling else memory is not None
        self.unit = getattr(self.kernels[0], "unit", 1)
        self._stack = boxed if self.finite else stacked
        self._length: int | None = None
        self._continuous = not self.finite and (bool(self.coupling) or isinstance(kernel, Continuous))
        self.reals: list[Place] = []  # the parts of a start that are given as integers, but stand for reals
        with blamed("memory"):
            self._memory = None if memory is None else self._source(memory, "memory")

    def pairs(self, starts: Any) -> list[tuple[Any, Any]]:
        """The pairs that a user gave, checked."""
        pairs = list(listed(starts)) if isinstance(starts, Iterable) else [starts]
        kinds = _SEQUENCES if isinstance(starts, np.ndarray) and starts.ndim > 1 else (tuple, list)
        if not pairs or not all(isinstance(pair, kinds) and len(pair) == 2 for pair in pairs):
            raise InputError(f"starts must be a list of pairs, such as [(0.0, 1.0)]; got {text(pairs)}.")
        return [(x, y) for x, y in pairs]

    def at(self, state: Any, n: int, side: int = 0) -> States:
        """n replicates of one state."""
        with blamed(f"the start {text(state)}"):
            if self.finite:
                state = (self.coupling.chains if self.coupling else self.kernels)[side].space.member(state)
            return self._started(taken(self._gathered([state]), np.zeros(n, int)), n)

    def _gathered(self, states: list[Any]) -> Batch:
        return self._stack(list(map(batches.as_arrays, states)) if self.batched or self._continuous else states)

    def _started(self, batch: Batch, n: int) -> States:
        if self._continuous:
            return self.checked(reals(batch, "a state"), n)
        return self.checked(batches.as_real(batch, self.reals) if self.reals else batch, n)

    def both_at(self, pair: tuple[Any, Any], n: int) -> tuple[States, States]:
        x, y = self.at(pair[0], n), self.at(pair[1], n, 1)
        if layout(x.fields) != layout(y.fields):
            raise InputError(f"the two states of the pair {text(pair)} have different shapes.")
        return x, y

    def checked(self, batch: Batch, n: int, like: Fields | None = None) -> States:
        parts = self._described(batch) if self.finite else batches.fields(batch, n)
        if like is not None and layout(parts) != layout(like):
            raise InputError(f"it was given states of sizes {layout(like)}, and returned {layout(parts)}.")
        return States(n, batch, parts)

    def _described(self, batch: Array) -> Fields:
        """States of a finite chain, as labels; tuples also by their entries, which tell more in a large space."""
        if self._length is None:
            self._length = len(batch[0]) if isinstance(batch[0], tuple) else 0
        hash(tuple(batch))  # refuses a list or an array
        parts = {"": batch[:, None]}
        if length := self._length:
            rows = [s if isinstance(s, tuple) and len(s) == length else (0,) * length for s in batch]
            parts[" "] = np.array([[v if isinstance(v, _NUMBERS) else 0 for v in row] for row in rows], float)
        return parts

    def memory(self, n: int, rng: Generator) -> Batch:
        if not self.remembers:
            return None
        with blamed("memory"):
            if self._memory:
                return self._memory(n, rng)
            if self.finite:
                return boxed([self.coupled.first_memory(Simulation(rng)) for _ in range(n)])
            return self.coupled.memory(BatchDraws(rng, n))

    def move(self, m: Batch, x: States, y: States, rng: Generator) -> tuple[Batch, States, States]:
        """One step of the coupling."""
        if self.batched and not self.coupling:
            m, x, y = self.consume(copied(m), x.copy(), y.copy(), rng)
            return copied(m), x.copy(), y.copy()
        return self.consume(m, x, y, rng)

    def consume(self, m: Batch, x: States, y: States, rng: Generator) -> tuple[Batch, States, States]:
        """`move` without copies: the arguments may be overwritten, and so may the result at the next call."""
        if self.batched and x.n == 1:  # SciPy drops an axis of length 1, so no sampler is given one
            m, x, y = self.consume(taken(m, _TWICE), x.at(_TWICE), y.at(_TWICE), rng)
            return taken(m, _ONCE), x.at(_ONCE), y.at(_ONCE)
        given = (x.batch, y.batch, m)[: 2 + self.remembers]
        with blamed("coupled"):
            if self.coupling and self.finite:
                r = Simulation(rng)
                moved = [*map(boxed, zip(*[self._finite_step(node, r) for node in zip(*given)]))]
            elif not self.batched:
                nodes = [[*map(copied, self._node(self.coupled(*node, rng)))] for node in zip(*map(unstacked, given))]
                moved = [self._stack(part) for part in zip(*nodes)]
            elif self.coupling:
                m, pair = self.coupled.move(BatchDraws(rng, x.n), m, given[:2])
                moved = [*pair, m]
            else:
                moved = self._node(self.coupled(*given, rng))
            new_x, new_y = self.checked(moved[0], x.n, x.fields), self.checked(moved[1], x.n, y.fields)
        return moved[2] if self.remembers else None, new_x, new_y

    def _finite_step(self, node: tuple[Any, ...], r: Simulation) -> Any:
        step = self.coupled.step
        return self._node(plain(step(*node, r))) if step else r.pick(self.coupled.rows[node])

    def _node(self, result: Any) -> Any:
        if not isinstance(result, _SEQUENCES) or len(result) != 2 + self.remembers:
            raise InputError(f"it must return {'(x, y, m)' if self.remembers else '(x, y)'}, not {text(result)}.")
        return result

    def step(self, x: States, rng: Generator, side: int = 0) -> States:
        """One step of the kernel."""
        if (kernel := self.kernels[side]) is None:
            raise InputError("this check needs the kernel: a function kernel(x, rng).")
        if self.batched and x.n == 1:
            return self.step(x.at(_TWICE), rng, side).at(_ONCE)
        with blamed("kernel"):
            if isinstance(kernel, Chain):
                r = Simulation(rng)
                batch = self._stack([plain(kernel.sample(r, state)) for state in unstacked(x.batch)])
            elif hasattr(kernel, "sample"):
                batch = kernel.sample(BatchDraws(rng, x.n), x.batch)
            elif self.vectorized and not self.finite:
                batch = copied(kernel(copied(x.batch), rng))
            else:
                batch = self._stack([copied(kernel(state, rng)) for state in unstacked(x.batch)])
            return self.checked(batch, x.n, x.fields)

    def _source(self, source: Any, name: str) -> Source:
        """From a law, a SciPy distribution, a function of (rng) or (rng, n), or a fixed value."""
        gathered = self._gathered if name == "init" else self._stack
        if isinstance(source, Law) or (self.finite and is_law(source)):
            law = as_law(source)
            values, chances = list(law), [float(p) for p in law.values()]
            return lambda n, rng: gathered([values[i] for i in rng.choice(len(values), n, p=chances)])
        if hasattr(source, "rvs"):
            source = Distribution(source)
        if isinstance(source, Continuous) and source.ignores_start:
            return lambda n, rng: source.sample(BatchDraws(rng, n), None)
        if not callable(source):
            return lambda n, rng: self.at(source, n).batch if name == "init" else gathered([source] * n)
        names = [p.name for p in signature_of(source).parameters.values() if p.default is p.empty]
        if len(names) != 2:
            return lambda n, rng: gathered([copied(source(rng)) for _ in range(n)])

        def sized(n: int, rng: Generator) -> Batch:
            if n == 1:
                return taken(sized(2, rng), _ONCE)
            return copied(source(n, rng) if names[1] == "rng" or names[0] in ("n", "size") else source(rng, n))

        return sized

    def initial(self, init: Any) -> Callable[[int, Generator], States]:
        """What draws the first states of n replicates."""
        with blamed("init"):
            source = self._source(init, "init")

        def draw(n: int, rng: Generator) -> States:
            with blamed("init"):
                return self._started(source(n, rng), n)

        return draw

    def values(self, function: Callable[..., Any], name: str, *states: States) -> Array:
        """A user's function of one or two states, as a number for each replicate."""
        n = states[0].n
        with blamed(name):
            if self.batched:
                values = np.array(function(*(copied(s.batch) for s in states)), float)
            else:
                values = np.array([function(*args) for args in zip(*(unstacked(s.batch) for s in states))], float)
            if values.size != n:
                raise InputError(f"it must give one number for each of {n} states, but gave the shape {values.shape}.")
            if np.isnan(values).any():
                raise InputError("it gave NaN.")
        return values.reshape(n)


@contextmanager
def blamed(name: str) -> Iterator[None]:
    """Say whose fault an exception is."""
    try:
        yield
    except TooLarge, MemoryError:
        raise
    except InputError as error:
        raise StepError(f"{name}: {error}") from error
    except Exception as error:
        raise StepError(f"{name} raised {described(error)}") from error
