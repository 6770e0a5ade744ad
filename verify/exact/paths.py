"""Is each side of a coupling, seen alone, a Markov chain with the right transitions?

A side's path so far leaves a vector of probabilities on the triples (x, y, m). Whether its next step is right
is a linear condition on that vector, so it is enough to check a basis of the vectors that paths can leave.
The search is breadth first and keeps at most one path for each triple and side. It carries on only the part of
each vector that earlier paths do not span: those are extended first, so any fault in that part is the path's own.
If that grows costly, it starts again with those triples merged that give a side's future the same law.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from chains.core.coupling import Coupling, Node
from chains.core.law import Weights, merged
from chains.core.numbers import ZERO, public, show
from chains.core.states import State, spell
from chains.work import limits, progress
from verify.exact.answers import a_coupling
from verify.verdict import Verdict, for_all_parameters, in_sections

_PATIENCE = 20_000  # entries worked on before triples are merged, which needs all of them to be listed


class _Path(NamedTuple):
    start: Any
    side: int
    states: tuple[State, ...]
    ends: Weights  # its vector on the triples, up to a factor and to the vectors of earlier paths


class _Span:
    """The linear span of some sparse vectors, as rows in echelon form."""

    def __init__(self) -> None:
        self._rows: dict[Node, Weights] = {}
        self.work = 0

    def add(self, vector: Weights) -> Weights:
        """Add the vector, and return the new row: empty if it lay inside already."""
        rest = dict(vector)
        for pivot, row in self._rows.items():
            if factor := rest.get(pivot):
                self.work += len(row)
                for node, value in row.items():
                    rest[node] = rest.get(node, ZERO) - factor * value
        if rest := _nonzero(rest):
            pivot, scale = next(iter(rest.items()))
            rest = self._rows[pivot] = {node: value / scale for node, value in rest.items()}
        return rest


@for_all_parameters
def path_law(coupling: Coupling, start: Any = None) -> Verdict:
    """Each side, seen alone, is a Markov chain with its chain's transitions, for all time.

    This is weaker than `marginals`, and gives no coupling bound unless the copies stay together once met.
    `start` is a pair or a law, by default every pair. The witness is a shortest `path` of one `side`
    whose probability, from `start`, is `found` and not `expected`.

    >>> import chains
    >>> P = chains.Chain.from_matrix([["1/2", "1/2"], ["1/2", "1/2"]])
    >>> stuck = chains.Coupling.from_step(P, lambda x, y, m, r: (m, m, m), memory={0: "1/2", 1: "1/2"})
    >>> path_law(stuck, (0, 1)).witness.path
    (0, 0, 0)
    """
    a_coupling(coupling)
    if start is None:
        starts = [(pair, coupling.nodes(pair)) for pair in coupling.pairs()]
        covers = f"paths of every length, from all {len(starts):,} pairs of states{coupling.chain.origin}"
    else:
        starts, covers = [(start, coupling.initial(start))], f"paths of every length, from {spell(start)} only"
    covers += in_sections(coupling.unit)
    if not _faithful(coupling, starts) and (wrong := _first_wrong(coupling, starts)) is not None:
        return wrong
    reason = "Each side, seen alone, is a Markov chain with the right transitions."
    return Verdict("proved", reason, covers, notes=coupling.notes)


def _faithful(coupling: Coupling, starts: list[tuple[Any, Weights]]) -> bool:
    """Whether each side moves rightly from every triple that can be reached, which settles it with no algebra."""
    return all(
        merged((to[side], p) for to, p in row.items()) == chain.rows[node[side]]
        for node, row in coupling.rows.explore(node for _, law in starts for node in law)
        for side, chain in enumerate(coupling.chains)
    )


def _first_wrong(coupling: Coupling, starts: list[tuple[Any, Weights]], alike: Any = None) -> Verdict | None:
    def longer(path: _Path, onward: Weights) -> Iterator[_Path]:
        return _longer(path, merged((alike[path.side](node), p) for node, p in onward.items()) if alike else onward)

    queue = deque(path for start, law in starts for side in (0, 1) for path in longer(_Path(start, side, (), {}), law))
    spans, work = defaultdict[Any, _Span](_Span), 0
    while queue:
        path = queue.popleft()
        span = spans[path.side, path.states[-1]]
        before, ends = span.work, span.add(path.ends)
        limits.allow("transitions", work := work + span.work - before, "entries so far in comparing laws of paths")
        if work > _PATIENCE and not alike:
            return _first_wrong(coupling, starts, [_representative(coupling, starts, side) for side in (0, 1)])
        progress("Following paths", len(path.states))
        onward = coupling.rows.after(ends, 1)
        expected, found = _next_state(coupling, path, ends, onward)
        if found != expected:
            return _refuted(coupling, path, next(law for start, law in starts if start is path.start))
        queue.extend(longer(path, onward))
    return None


def _representative(coupling: Coupling, starts: list[tuple[Any, Weights]], side: int) -> Callable[[Node], Node]:
    """A triple for each block of the coarsest partition that keeps this side's state and the mass on each block."""
    nodes = (node for _, law in starts for node in law)
    rows = dict(coupling.rows.explore(nodes, lambda node: not coupling.rows.allowed(node)))
    first: dict[Any, Node] = {}
    block, blocks, work = {node: first.setdefault(node[side], node) for node in rows}, 0, 0
    while len(first) > blocks:
        limits.allow("transitions", work := work + sum(map(len, rows.values())), "entries so far in merging triples")
        blocks, first, old = len(first), {}, block
        masses = (merged((old.get(to, to), p) for to, p in row.items()) for row in rows.values())
        block = {node: first.setdefault((old[node], frozenset(mass.items())), node) for node, mass in zip(rows, masses)}
    return lambda node: block.get(node, node)


def _next_state(coupling: Coupling, path: _Path, ends: Weights, onward: Weights) -> tuple[Weights, Weights]:
    """The mass that the chain would put on each next state of the path, and the mass that the coupling does."""
    mass, row = sum(ends.values(), ZERO), coupling.chains[path.side].rows[path.states[-1]]
    found = merged((node[path.side], p) for node, p in onward.items())
    return _nonzero({z: mass * p for z, p in row.items()}), _nonzero(found)


def _longer(path: _Path, onward: Weights) -> Iterator[_Path]:
    """The path with one more state, for each that its side can take next."""
    by_state = defaultdict[State, Weights](dict)
    for node, p in _nonzero(onward).items():
        by_state[node[path.side]][node] = p
    return (path._replace(states=(*path.states, z), ends=ends) for z, ends in by_state.items())


def _nonzero(vector: Weights) -> Weights:
    return {key: value for key, value in vector.items() if value}


def _refuted(coupling: Coupling, path: _Path, onward: Weights) -> Verdict:
    """Follow the path again from its first law, for its true probabilities."""
    for state in path.states:
        ends = {node: p for node, p in onward.items() if node[path.side] == state}
        onward = coupling.rows.after(ends, 1)
    expected, found = _next_state(coupling, path, ends, onward)
    last = next(z for z in {**found, **expected} if found.get(z, ZERO) != expected.get(z, ZERO))
    states, side = (*path.states, last), "XY"[path.side]
    right, wrong = public(expected.get(last, ZERO)), public(found.get(last, ZERO))
    reason = (
        f"{side} does not follow its chain. From {spell(path.start)}, it takes the path "
        f"{', '.join(map(spell, states))} with probability {show(wrong)}; the chain says {show(right)}."
    )
    witness = {"start": path.start, "side": side, "path": states, "expected": right, "found": wrong}
    return Verdict("refuted", reason, witness=witness, notes=coupling.notes)
