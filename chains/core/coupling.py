"""Couplings: two chains that move on one probability space."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any

from chains.core.chain import Chain
from chains.core.derived import name_of, repeated, valued
from chains.core.exports import Exports
from chains.core.law import Law, Weights, as_law, checked, merged
from chains.core.numbers import ONE, whole
from chains.core.parts import everywhere, fixing, per_part, piecewise
from chains.core.rows import Rows
from chains.core.states import Space, State, plain, spell
from chains.draws.guards import Enumerated
from chains.draws.simulation import Simulation
from chains.errors import InputError
from chains.linalg.arrays import Array
from chains.work import limits

Node = tuple[State, ...]  # (x, y), or (x, y, m) with memory


class Coupling(Exports):
    """A chain on pairs, perhaps with a hidden third process, that claims to move each side by its chain.

    Building one never checks that claim: `verify.marginals` does. The constructor takes a `step`, or a
    `row` function that gives inner weights, or both; `first_memory(r)` draws the memory at time 0.
    """

    factors = False  # known by construction: apart, the copies move independently; together, they stay so
    symmetric = False  # known by construction: it commutes with the swap and with the chain's symmetries

    def __init__(
        self,
        chains: Any,
        name: str = "coupling",
        *,
        step: Callable[..., Node] | None = None,
        row: Callable[[Node], Weights] | None = None,
        first_memory: Callable[[Any], State] | None = None,
    ) -> None:
        self.chains: tuple[Chain, Chain] = chains if isinstance(chains, tuple) else (chains, chains)
        self.chain, self.name, self.step, self.first_memory = self.chains[0], name, step, first_memory
        self.rows = Rows(row, "pair") if row else Rows.of_step(step, "pair", self._check)  # type: ignore[arg-type]
        self.rows.first = [narrow for chain in self.chains if isinstance(chain, Chain) for narrow in chain.rows.first]
        self.rows.allowed = self._inside

    @staticmethod
    def from_step(chain: Any, step: Callable[..., Node], memory: Any = None) -> Coupling:
        """From `step(x, y, r)`; or, given the law of the first `memory`, from `step(x, y, m, r)`."""
        if not callable(step):
            raise InputError("Coupling.from_step takes a chain, and then a function step(x, y, r).")
        first = None if memory is None else as_law(memory).sample
        name = name_of(step, "coupling")
        return Coupling(two_chains(chain), name, step=step, first_memory=first)

    @staticmethod
    def from_matrix(chain: Any, rows: Mapping[Node, Any], normalize: bool = False) -> Coupling:
        """From the law of the next pair, for each pair. A pair (x, x) that is left out moves together."""
        if not isinstance(rows, Mapping):
            raise InputError("Coupling.from_matrix takes a mapping from each pair to the law of the next pair.")

        def row(pair: Node) -> Weights:
            if pair not in given and pair[0] == pair[1] and first is second:
                return {(z, z): p for z, p in first.rows[pair[0]].items()}
            if pair not in given:
                raise InputError("the coupling has no row for this pair.")
            if not hasattr(given[pair], "items"):
                raise InputError("a row is a mapping from the next pairs to their probabilities.")
            return checked(((coupling.pair(to), p) for to, p in given[pair].items()), "the row", normalize)

        first, second = two_chains(chain)
        coupling = Coupling((first, second), row=row)
        given = {coupling.pair(pair): law for pair, law in rows.items()}
        everywhere(lambda: list(coupling.rows.many(list(given))))
        return coupling

    @property
    def unit(self) -> int:
        """Steps of the original chain in one step of this coupling."""
        return self.chain.unit

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            {note: None for owner in (*self.chains, self) if hasattr(owner, "rows") for note in owner.rows.notes}
        )

    def _check(self, outcome: State) -> None:
        if not isinstance(outcome, tuple) or len(outcome) != (3 if self.first_memory else 2):
            raise InputError(f"the step must return {'(x, y, m)' if self.first_memory else '(x, y)'}, not {outcome!r}.")

    def _inside(self, node: Node) -> bool:
        return node[0] in self.chains[0].space and node[1] in self.chains[1].space

    def pair(self, pair: Any) -> Node:
        """A pair given by a user, checked and made plain."""
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"expected a pair of states (x, y); got {pair!r}.")
        return self.chains[0].space.member(pair[0]), self.chains[1].space.member(pair[1])

    def pairs(self) -> list[Node]:
        first, second = (chain.states for chain in two_chains(self.chains))
        limits.allow("pairs", len(first) * len(second), "pairs of states")
        return list(product(first, second))

    @per_part
    def _memories(self) -> Weights:
        return Enumerated(self.first_memory)() if self.first_memory else {}

    def nodes(self, pair: Node) -> Weights:
        """The law of (x, y, m) at time 0, from this pair; without memory, of the pair itself."""
        return {(*pair, m): p for m, p in self._memories().items()} or {pair: ONE}

    def initial(self, start: Any, nodes: Callable[[Node], Weights] | None = None) -> Weights:
        """`nodes`, from a pair, a law on pairs, a pair of independent laws, or with memory a triple."""
        if isinstance(start, Mapping):
            law = as_law(start).weights()
            return merged((node, p * q) for pair, p in law.items() for node, q in self.initial(pair, nodes).items())
        if isinstance(start, tuple | list) and len(start) == 3 and self.first_memory:
            return {(*self.pair(start[:2]), plain(start[2])): ONE}
        if not isinstance(start, tuple | list) or len(start) != 2:
            raise InputError(f"a coupling starts from a pair of states (x, y), or a law on pairs; got {start!r}.")
        xs, ys = (chain.initial(side).items() for chain, side in zip(two_chains(self.chains), start))
        return {node: p * q * w for x, p in xs for y, q in ys for node, w in (nodes or self.nodes)((x, y)).items()}

    def explore(self, starts: Iterable[Node], stop: Callable[[Node], Any] = lambda node: False) -> Iterator[Any]:
        """`rows.explore`, refusing a move out of the state space."""
        for node, row in self.rows.explore(starts, stop):
            for to in row:
                if not self._inside(to):
                    raise InputError(f"the coupling moves from {spell(node)} to {spell(to)}, out of the state space.")
            yield node, row

    def maps(self) -> tuple[Array, list[Any]] | None:
        """If the coupling is one random map: each map's images, a column of positions, and their probabilities."""
        return None

    @piecewise
    def row(self, pair: Any) -> Law:
        """The law of the next pair, at time 0 if there is memory; from (x, y, m), the law of the next triple."""
        law = self.rows.after(self.initial(pair), 1)
        whole_node = isinstance(pair, tuple | list) and len(pair) == 3
        return Law.trusted(law if whole_node else merged((node[:2], p) for node, p in law.items()))

    @piecewise
    def after(self, steps: int, start: Any) -> Law:
        """The law of the pair after some steps."""
        law = self.rows.after(self.initial(start), whole(steps, "steps"))
        return Law.trusted(merged((node[:2], p) for node, p in law.items()))

    def power(self, n: int) -> Coupling:
        """The coupling that takes n steps at a time."""
        first = self.chain.power(n)
        second = first if self.chains[1] is self.chain else self.chains[1].power(n)
        name = repeated(self.name, n)
        coupling = Coupling(
            (first, second), name, row=lambda node: self.rows.after({node: ONE}, n), first_memory=self.first_memory
        )
        coupling.symmetric, coupling.rows.notes = self.symmetric, self.rows.notes
        return coupling

    def at(self, **values: Any) -> Coupling:
        """The coupling with these parameters given values, as in `C.at(p="1/3")`."""
        fix, (first, second) = fixing(values), (valued(chain, values) for chain in two_chains(self.chains))
        row, memory = fix(self.rows.__getitem__), self.first_memory and fix(self.first_memory)
        coupling = Coupling((first, second), self.name, step=self.step and fix(self.step), row=row, first_memory=memory)
        coupling.symmetric, coupling.factors, coupling.rows.notes = self.symmetric, self.factors, self.rows.notes
        return coupling

    def simulate(self, start: Any, steps: int, seed: Any = None) -> list[Node]:
        """A random path of pairs."""
        r = Simulation(seed)
        memory = (self.first_memory(r),) if self.first_memory else ()
        path = [r.pick(self.initial(start, lambda pair: {(*pair, *memory): ONE}))]
        for _ in range(whole(steps, "steps")):
            path.append(plain(self.step(*path[-1], r)) if self.step else r.pick(self.rows[path[-1]]))
        return [node[:2] for node in path]

    @cached_property
    def _product(self) -> Chain:
        def reached() -> list[Node]:
            return [node for node, _ in self.explore(node for pair in self.pairs() for node in self.nodes(pair))]

        states = dict.fromkeys(node for nodes in everywhere(reached) for node in nodes)
        chain = Chain(Space.of(list(states)), f"{self.name} of {self.chain.name}", row=self.rows.__getitem__)
        chain.unit, chain.labels = self.unit, {"met": {node for node in states if node[0] == node[1]}}
        return chain

    def as_chain(self) -> Chain:
        """The product chain: on all pairs, or with memory on the triples that they lead to."""
        return self._product

    @property
    def states(self) -> tuple[Node, ...]:
        return self.as_chain().states

    def __repr__(self) -> str:
        return f"<{self.name} of {getattr(self.chain, 'name', self.chain)}>"


def two_chains(chain: Any) -> tuple[Chain, Chain]:
    """One chain twice, or a pair of chains."""
    first, second = chain if isinstance(chain, tuple | list) and len(chain) == 2 else (chain, chain)
    if not (isinstance(first, Chain) and isinstance(second, Chain)):
        hint = " For a continuous kernel, use the sampled checks." * hasattr(first, "density")
        raise InputError(f"expected a finite chain, or a pair of them; got {first!r:.80}.{hint}")
    return first, second
