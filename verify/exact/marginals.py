"""Is it a coupling? Do its copies stay together?"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from chains.core.coupling import Coupling, Node
from chains.core.law import Weights
from chains.core.numbers import ZERO, public, show
from chains.core.rationals import near_tie
from chains.core.states import listed, spell
from chains.errors import InputError
from chains.linalg.matrix import Matrix
from verify.exact.answers import BUT_FOR_ROUNDING, a_coupling, states_of
from verify.verdict import Verdict, for_all_parameters


def marginals(coupling: Coupling, pairs: Iterable[Any] | None = None) -> Verdict:
    """From every pair, each side moves by its chain: the coupling is faithful.

    With memory, this must hold from each (x, y, m) that can be reached. Given `pairs`, only those are checked.
    """
    if pairs is None:
        return _marginals(a_coupling(coupling), None)
    if not (chosen := list(dict.fromkeys(map(a_coupling(coupling).pair, listed(pairs))))):
        raise InputError("pairs is empty, so there is nothing to check.")
    return _marginals(coupling, chosen)


@for_all_parameters
def _marginals(coupling: Coupling, pairs: list[Node] | None) -> Verdict:
    first, second = coupling.chains
    if pairs is None:
        covers = f"all {len(first.states) * len(second.states):,} pairs of states{first.origin} of {first.name}"
        if reason := _in_bulk(coupling):
            return Verdict("proved", reason, covers, notes=coupling.notes)
    else:
        covers = f"only the pair {spell(pairs[0])}" if len(pairs) == 1 else f"only the {len(pairs):,} pairs given"
    nodes = pairs or coupling.pairs()
    if coupling.first_memory:
        covers += ", with every memory that they lead to"
        rows = coupling.rows.explore(node for pair in nodes for node in coupling.nodes(pair))
    else:
        rows = coupling.rows.many(nodes)
    left, right, doubt = cache(first.rows.__getitem__), cache(second.rows.__getitem__), ""
    for node, row in rows:
        xs: Weights = {}
        ys: Weights = {}
        for to, p in row.items():
            x, y = to[0], to[1]
            xs[x] = xs[x] + p if x in xs else p
            ys[y] = ys[y] + p if y in ys else p
        if xs != left(node[0]) or ys != right(node[1]):
            for side, expected, found in ("X", left(node[0]), xs), ("Y", right(node[1]), ys):
                for z in {**found, **expected}:
                    if (wrong := found.get(z, ZERO)) == (proper := expected.get(z, ZERO)):
                        continue
                    if not near_tie(wrong, proper, coupling.notes):
                        return _refuted(coupling, node, side, z, public(proper), public(wrong))
                    doubt = doubt or f"From {place_of(node)}, {side} moves to {spell(z)} with the chain's probability"
    if doubt:
        return Verdict("undecided", f"{doubt} {BUT_FOR_ROUNDING}", covers, notes=coupling.notes)
    return Verdict("proved", "A coupling: from each pair, each copy moves by its chain.", covers, notes=coupling.notes)


def _in_bulk(coupling: Coupling) -> str | None:
    """Why the marginals hold, if that can be shown without a visit to each pair."""
    chain = coupling.chain
    if coupling.factors and chain.matrix().entries > 100 and not chain.matrix().short_rows().any():
        return "A coupling: each of its rows is a row of the chain, or the product of two, and those sum to 1."
    if (maps := coupling.maps()) and Matrix.from_maps(*maps).same(chain.matrix()):
        return "A coupling: it is one random map, which moves each state by the chain."
    return None


def _refuted(coupling: Coupling, node: Node, side: str, state: Any, right: Any, wrong: Any) -> Verdict:
    witness = {"pair": node[:2], "side": side, "state": state, "expected": right, "found": wrong, **memory_of(node)}
    reason = f"{side} moves to {spell(state)} with probability {show(wrong)}; the chain says {show(right)}."
    return Verdict("refuted", f"not a coupling. From {place_of(node)}, {reason}", witness=witness, notes=coupling.notes)


@for_all_parameters
def sticky(coupling: Coupling) -> Verdict:
    """Once the copies have met, they stay together."""
    first, second = a_coupling(coupling).chains
    if coupling.first_memory:
        rows = coupling.explore(node for pair in coupling.pairs() for node in coupling.nodes(pair))
    else:
        rows = coupling.explore([(x, x) for x in first.states if x in second.space], lambda to: to[0] != to[1])
    for node, row in rows:
        if node[0] == node[1] and (apart := next((to for to in row if to[0] != to[1]), None)):
            chance = public(sum((p for to, p in row.items() if to[:2] == apart[:2]), ZERO))
            move = f"to {spell(apart[:2])}, with probability {show(chance)}"
            reason = f"not sticky. From {place_of(node)}, the copies part, {move}."
            return Verdict(
                "refuted",
                reason,
                witness={"pair": node[:2], "next": apart[:2], "probability": chance, **memory_of(node)},
            )
    return Verdict("proved", "Sticky: once the copies have met, they stay together.", states_of(first))


def place_of(node: Node) -> str:
    return f"the pair {spell(node[:2])}" + "".join(f" with memory {spell(m)}" for m in node[2:])


def memory_of(node: Node) -> dict[str, Any]:
    return dict(zip(["memory"], node[2:]))
