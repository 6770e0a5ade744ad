"""Finite Markov chains."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from chains.core import derived
from chains.core.exports import Exports
from chains.core.law import Law, Weights, as_law, is_law
from chains.core.numbers import ONE, ZERO, Number, whole
from chains.core.parts import each_part, everywhere, per_part, piecewise
from chains.core.rationals import noting
from chains.core.rows import Rows
from chains.core.states import Space, State, plain, spell
from chains.core.stochastic import entries_of
from chains.core.structure import Structure
from chains.draws.simulation import Simulation
from chains.errors import InputError
from chains.linalg.exact_powers import exact_power
from chains.linalg.matrix import Matrix
from chains.linalg.operators import Transposed
from chains.work import count
lazy from chains.core.coupling import Coupling
lazy from chains.formats.mathematics import chain_tex

Step = Callable[[State, Any], State]
Symmetries = Iterable[Callable[[State], State]]
_NO_START = sentinel("_NO_START")
_RESCALED = "Each row was rescaled to sum to 1."


class Chain(Exports):
    """A Markov chain on finitely many states. Nothing is listed or computed until a question needs it.

    >>> P = Chain.from_matrix([["1/2", "1/2"], ["1/4", "3/4"]], states=["sun", "rain"])
    >>> P.stationary()
    Law({sun: 1/3, rain: 2/3})

    Build one with a `from_` method. The constructor takes one or more recipes that must agree: a `step`
    function, a `row` function that gives inner weights, or a function that gives the whole `matrix`.
    """

    def __init__(
        self,
        space: Space,
        name: str = "chain",
        *,
        step: Step | None = None,
        row: Callable[[State], Weights] | None = None,
        matrix: Callable[[], Matrix] | None = None,
        symmetries: Symmetries = (),
    ) -> None:
        self.space, self.name, self.step, self._recipe = space, name, step, matrix
        self.symmetries = (symmetries,) if callable(symmetries) else tuple(symmetries)
        self.couplings: dict[str, Coupling] = {}
        self.labels: dict[str, set[State]] = {}
        self.unit = 1  # steps of the original chain in one step of this one
        self.origin = ""  # says so, if the states are only those that can be reached from somewhere
        self.reduction: Any = None  # a theorem that gives d(t) without listing the states
        self.metric: Callable[[State, State], Any] | None = None  # a family's usual metric,
        self.edges: Callable[[State], Iterable[State]] | None = None  # its neighbours for path coupling,
        self.leq: Callable[[State, State], bool] | None = None  # and its usual order
        if step and not row and not (matrix and space.size and space.size <= 1000):
            self.rows = Rows.of_step(step, "state", self._check)
        else:
            self.rows = Rows(row or self._matrix_row, "state")
        self.structure = Structure(self)

    @classmethod
    def from_matrix(cls, rows: Any, states: Any = None, normalize: bool = False, symmetries: Symmetries = ()) -> Chain:
        """From nested lists, a mapping of mappings, or a NumPy, SciPy, sympy or pandas matrix."""
        entries = entries_of(rows, states)
        space = Space.of(entries.states).checked()
        chain = cls(space, matrix=lambda: entries.stochastic(normalize), symmetries=symmetries)
        if normalize:
            chain.rows.notes[_RESCALED] = None
        if entries.unranged:
            chain.rows.first = [chain.matrix]
        everywhere(chain.matrix)
        return chain

    @classmethod
    def from_step(
        cls, step: Step, states: Any = None, *, start: State = _NO_START, symmetries: Symmetries = ()
    ) -> Chain:
        """From `step(x, r)`, over `states`, or over the states that can be reached from `start`."""
        if not callable(step) or (states is None) == (start is _NO_START):
            raise InputError("Chain.from_step takes a function step(x, r), and either states or start.")
        name = derived.name_of(step, "chain")
        if states is not None:
            return cls(Space.of(states), name, step=step, symmetries=symmetries)

        starts = list(as_law(start)) if is_law(start) else [plain(start)]

        def reached() -> dict[State, None]:
            found: dict[State, None] = dict.fromkeys(starts)
            while True:  # what one value of a parameter reaches must be closed under the others too
                parts = everywhere(lambda: [x for x, _ in chain.rows.explore(found)])
                found.update((x, None) for part in parts for x in part)
                if all(len(part) == len(found) for part in parts):
                    return found
                chain.origin = f"{origin} for some values of the parameters"

        chain = cls(Space(reached, contains=_may_be_a_state), name, step=step, symmetries=symmetries)
        chain.origin = origin = f" reachable from {', '.join(map(spell, starts))}"
        return chain

    @classmethod
    def from_graph(cls, graph: Any, weight: str | None = "weight") -> Chain:
        """The walk on a networkx graph: it leaves by an edge chosen in proportion to its `weight`, by default 1."""
        chain = cls.from_matrix(derived.adjacency(graph, weight), normalize=True)
        del chain.rows.notes[_RESCALED]
        chain.name = "walk"
        return chain

    @property
    def states(self) -> tuple[State, ...]:
        return self.space.checked().states

    @property
    def notes(self) -> tuple[str, ...]:
        """What a report should say of how the input was read."""
        return tuple(self.rows.notes)

    @per_part
    def matrix(self) -> Matrix:
        """The inner form of the transition matrix, in the order of `states`."""
        if self._recipe:
            with noting(self.rows.notes):
                return self._recipe()
        return self.matrix_from_rows()

    def matrix_from_rows(self) -> Matrix:
        rows = [row for _, row in self.rows.many(self.states)]
        return Matrix.from_rows(rows, self.space.index, len(rows))

    def _matrix_row(self, x: State) -> Weights:
        states = self.states
        return {states[j]: p for j, p in self.matrix().row(self.space.position(x))}

    def _check(self, outcome: State) -> None:
        if outcome not in self.space:
            raise InputError(f"the step moves to {outcome!r}, which is not one of the states.")

    @piecewise
    def row(self, x: State) -> Law:
        """The law of the next state."""
        return Law.trusted(self.rows[self.space.member(x)])

    @piecewise
    def stationary(self) -> Law:
        """The stationary law. If there are several, the error names the closed classes."""
        return self.law_of(*self.structure.stationary())

    @piecewise
    def after(self, steps: int, start: Any) -> Law:
        """The law after some steps, from a state or a law."""
        steps, law = whole(steps, "steps"), self.initial(start)
        if self.step and self.space.huge:
            return Law.trusted(self.rows.after(law, steps))
        operator, (num, den) = Transposed(self.matrix()), self.structure.vector(law)
        return self.law_of(exact_power(operator, num[:, None], steps)[:, 0], den * operator.scale**steps)

    def initial(self, start: Any) -> Weights:
        """The inner weights of a start: a state, or a law."""
        if is_law(start):
            return {self.space.member(x): p for x, p in as_law(start).weights().items()}
        return {self.space.member(start): ONE}

    def law_of(self, num: Any, den: Number) -> Law:
        return Law.trusted({x: ONE * value / den for x, value in zip(self.states, num) if value})

    def closed_classes(self) -> list[tuple[State, ...]]:
        """The communicating classes that the chain cannot leave."""
        parts = each_part(lambda: [tuple(self.states[i] for i in group) for group in self.structure.classes()[0]])
        if any(classes != parts[0][1] for _, classes in parts):
            raise InputError("the closed classes depend on a parameter. Give it a value with P.at(...).")
        return parts[0][1]

    def power(self, n: int) -> Chain:
        """The chain that takes n steps at a time."""
        return derived.power(self, whole(n, "n", 1))

    def lazy(self, stay: Any = "1/2") -> Chain:
        """The chain that stays put with probability `stay`, and otherwise takes a step."""
        return derived.lazy(self, stay)

    def reversed(self) -> Chain:
        """The time reversal: pi(y) P(y, x) / pi(x)."""
        return derived.reversal(self)

    def lump(self, f: Callable[[State], State] | Mapping[State, State]) -> Chain:
        """The chain f(X). If it is not Markov from every start, the error names two states that differ."""
        return derived.lumped(self, f.__getitem__ if isinstance(f, Mapping) else f)

    def at(self, **values: Any) -> Chain:
        """The chain with these parameters given values, as in `P.at(p="1/3")`."""
        if self.space.size and self.space.size <= 1000:
            derived.refuse_mistyped(self, values)
        return derived.valued(self, values)

    def sample(self, r: Any, x: State) -> State:
        """Draw the next state."""
        return self.step(x, r) if self.step and not r.exact else r.pick(self.rows[x])

    def density(self, x: State, y: State) -> Any:
        """P(x, y)."""
        return self.row(x)[y]

    def weight(self, x: State, y: State) -> Number:
        """`density`, as an inner number."""
        return self.rows[x].get(y, ZERO)

    def simulate(self, start: Any, steps: int, seed: int | np.random.Generator | None = None) -> list[State]:
        """A random path of `steps` steps, from a state or a law."""
        r = Simulation(seed)
        path = [r.pick(self.initial(start))]
        for _ in range(whole(steps, "steps")):
            path.append(plain(self.sample(r, path[-1])))
        return path

    def as_chain(self) -> Chain:
        return self

    def __repr__(self) -> str:
        size = self.space.size
        return f"<{self.name}" + (f": {count(size)} states{self.origin}>" if size else ">")

    def _repr_latex_(self) -> str | None:
        return chain_tex(self)


def _may_be_a_state(x: State) -> bool:
    hash(x)
    return not isinstance(x, Law)
