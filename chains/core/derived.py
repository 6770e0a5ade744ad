"""Chains made from a chain, or from a graph."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from chains.core.law import Weights, merged
from chains.core.numbers import ONE, ZERO, exact, probability, show
from chains.core.parts import everywhere, fixing, results
from chains.core.rationals import rational
from chains.core.states import Space, State, plain, spell
from chains.draws.uniform import no_residue
from chains.errors import InputError, Undecided
from chains.linalg.arrays import units
from chains.linalg.exact_powers import exact_power
from chains.linalg.lumping import quotient
from chains.linalg.matrix import Matrix
from chains.work import limits
lazy from chains.core.chain import Chain


def sibling(chain: Chain, name: str, **recipes: Any) -> Chain:
    """A chain on the same states, with the same symmetries and labels."""
    new = type(chain)(chain.space, name, symmetries=chain.symmetries, **recipes)
    new.unit, new.origin, new.labels = chain.unit, chain.origin, chain.labels
    new.metric, new.edges, new.leq = chain.metric, chain.edges, chain.leq
    new.rows.notes, new.rows.first = chain.rows.notes, chain.rows.first
    return new


def refuse_mistyped(chain: Chain, values: dict[str, Any]) -> None:
    """A name may be that of a coupling's or a claim's parameter, but not while all of the chain's go without."""
    own = set[str]()
    with suppress(InputError, Undecided):  # it may be a chain only at some values
        own = {p.name for where, _ in results(chain.matrix) if where for p in where.parameters}
    if (unknown := values.keys() - own) and own and own.isdisjoint(values):
        raise InputError(f"the chain has no parameter {min(unknown)}; it has {', '.join(sorted(own))}.")


def valued(chain: Chain, values: dict[str, Any]) -> Chain:
    known, fix = chain.__dict__.setdefault("_valued", {}), fixing(values)
    setting = ", ".join(f"{name} = {show(rational(value), None)}" for name, value in sorted(values.items()))
    if setting not in known:
        recipes = {
            "step": chain.step and fix(chain.step),
            "row": fix(chain.rows.__getitem__),
            "matrix": fix(chain.matrix),
        }
        new = sibling(chain, f"{chain.name} at {setting}", **recipes)
        new.rows.first = list(map(fix, chain.rows.first))
        if chain.space.size and chain.space.size <= 1000:
            everywhere(new.matrix)
        known[setting] = new  # its couplings, and any others given these values, are then of this very chain
        new.couplings = {name: coupling.at(**values) for name, coupling in chain.couplings.items()}
    return known[setting]


def name_of(function: Callable[..., Any], default: str) -> str:
    """The name of a chain or a coupling, from the function that defines it."""
    return getattr(function, "__name__", default).replace("<lambda>", default)


def repeated(name: str, n: int) -> str:
    """The name of a chain or a coupling, taken n steps at a time."""
    if match := re.fullmatch(r"(.*), ([0-9]{1,20}) steps at a time", name):
        name, n = match[1], n * int(match[2])
    return name if n == 1 else f"{name}, {show(n)} steps at a time"


def power(chain: Chain, n: int) -> Chain:
    def step(x: State, r: Any) -> State:
        return r.fold((chain.sample for _ in range(n)), x)

    def matrix() -> Matrix:
        base = chain.matrix()
        if base.size > 2000:
            return new.matrix_from_rows()
        limits.allow("transitions", base.size**2, "entries of a matrix power")
        identity = units(base.size, np.arange(base.size), object)
        return Matrix.from_dense(exact_power(base, identity, n), base.scale**n, base.rational)

    new = sibling(chain, repeated(chain.name, n), step=step, matrix=matrix)
    new.unit *= n
    new.structure.permutations = chain.structure.permutations  # type: ignore[method-assign]  # of P, not just of P^n
    return new


def lazy(chain: Chain, stay: Any) -> Chain:
    everywhere(lambda: probability(stay, "stay"))

    def step(x: State, r: Any) -> State:
        return x if r.bernoulli(stay) else chain.sample(r, x)

    def row(x: State) -> Weights:
        still = exact(no_residue(stay))
        moves = [(x, still), *((y, (1 - still) * p) for y, p in chain.rows[x].items())]
        return merged(move for move in moves if move[1])

    return sibling(chain, f"lazy {chain.name}", step=step, row=row)


def reversal(chain: Chain) -> Chain:
    def matrix() -> Matrix:
        base, (num, _) = chain.matrix(), chain.structure.stationary()
        if transient := chain.structure.classes()[1]:
            state = spell(chain.states[transient[0][0]])
            raise InputError(f"the chain has no time reversal: {state} has stationary probability 0.")
        rows: list[Weights] = [{} for _ in num]
        for i in range(base.size):
            for j, p in base.row(i):
                rows[j][i] = p * num[i] / num[j]
        return Matrix.from_rows(rows, range(base.size), base.size)

    new = sibling(chain, f"reversed {chain.name}", matrix=matrix)
    everywhere(new.matrix)
    return new


def lumped(chain: Chain, f: Callable[[State], State]) -> Chain:
    images = [plain(f(x)) for x in chain.states]
    if not all(isinstance(image, Hashable) for image in images):
        raise InputError("lump needs a function whose values are hashable: use tuples, not lists.")
    space = Space.of(list(dict.fromkeys(images))).checked()

    def matrix() -> Matrix:
        smaller, wrong = quotient(chain.matrix(), np.array([space.index[image] for image in images]))
        if wrong is None:
            return smaller
        x, y = chain.states[images.index(images[wrong])], chain.states[wrong]
        a, b = (merged((images[chain.space.index[z]], p) for z, p in chain.rows[start].items()) for start in (x, y))
        block = next(block for block in space if a.get(block, ZERO) != b.get(block, ZERO))
        raise InputError(
            f"the lumped process is not a Markov chain: {spell(x)} and {spell(y)} both map to {spell(images[wrong])}, "
            f"but move to {spell(block)} with probabilities {show(a.get(block, ZERO))} and {show(b.get(block, ZERO))}."
        )

    new = type(chain)(space, f"lumped {chain.name}", matrix=matrix)
    new.unit, new.rows.notes = chain.unit, chain.rows.notes
    everywhere(new.matrix)
    return new


def adjacency(graph: Any, weight: str | None) -> dict[State, dict[State, Any]]:
    """The total weight of the edges from each vertex to each neighbour."""
    if not hasattr(graph, "adj"):
        raise InputError(f"expected a networkx graph, such as chains.graph('grid:3x3'); got {graph!r}.")

    if weight not in ("weight", None) and not any(weight in data for *_, data in graph.edges(data=True)):
        raise InputError(f"no edge of the graph has the attribute {weight!r}.")

    def total(edge: Any) -> Any:
        if not graph.is_multigraph():
            return edge.get(weight, ONE)
        return sum((exact(data.get(weight, ONE)) for data in edge.values()), ZERO)

    return {x: {y: total(edge) for y, edge in edges.items()} for x, edges in graph.adj.items()}
