"""Monotone couplings, and stochastic domination."""

from collections import deque
from numbers import Real
from operator import le
from typing import Any

from chains.core.coupling import Coupling, Node
from chains.core.law import Law, Weights, as_law
from chains.core.numbers import ZERO, Number, public, show
from chains.core.relations import Relation, a_relation, along
from chains.core.states import State, spell
from chains.errors import InputError
from chains.linalg.transport import Shipment
from chains.work import limits
from verify.exact.answers import a_coupling
from verify.exact.marginals import marginals, memory_of, place_of
from verify.verdict import Verdict, for_all_parameters


@for_all_parameters
def monotone(coupling: Coupling, leq: Relation | None = None) -> Verdict:
    """From each pair with leq(x, y), the next pair is so ordered too, and the marginals are right.

    Left out, `leq` is a family's own order, or that of numbers.
    The witness has the `pair`, the `next` pair, and its `probability`.
    """
    first, second = a_coupling(coupling).chains
    above = _upsets(first.leq if leq is None else leq, list(dict.fromkeys(first.states + second.states)), "pairs")
    pairs = [(x, y) for x in first.states for y in above[x] if y in second.space]
    if not pairs:
        raise InputError("no state of the first chain is below one of the second, so there is nothing to check.")

    def lost(node: Node) -> bool:
        return node[1] not in above[node[0]]

    for node, row in coupling.explore((node for pair in pairs for node in coupling.nodes(pair)), lost):
        if wrong := next((to[:2] for to in row if lost(to)), None):
            chance = public(sum((p for to, p in row.items() if to[:2] == wrong), ZERO))
            reason = f"From {place_of(node)}, the order is lost, at {spell(wrong)}, with probability {show(chance)}."
            witness = {"pair": node[:2], "next": wrong, "probability": chance, **memory_of(node)}
            return Verdict("refuted", f"not monotone. {reason}", witness=witness, notes=coupling.notes)
    if (faithful := marginals(coupling, pairs)).status != "proved":
        return faithful
    covers = f"all {len(pairs):,} ordered pairs of states{first.origin} of {first.name}"
    return Verdict("proved", "A monotone coupling: copies that are in order stay so.", covers, notes=coupling.notes)


@for_all_parameters
def dominates(mu: Any, nu: Any, leq: Relation | None = None) -> Verdict:
    """mu is stochastically above nu: it gives every up-set at least as much. Only numbers need no `leq`.

    A proof has a `coupling`: a law of (X, Y), with the marginals mu and nu, and leq(Y, X). The witness of a
    refutation is an `upset`, among the states of the two laws, and the masses that `mu` and `nu` give it.

    >>> dominates({0: "1/3", 1: "2/3"}, {0: "1/2", 1: "1/2"}).coupling
    Law({(0, 0): 1/3, (1, 0): 1/6, (1, 1): 1/2})
    """
    upper, lower = as_law(mu).weights(), as_law(nu).weights()
    plan, upset = _by_rank(upper, lower) if leq is None else _by_flow(upper, lower, leq)
    if not upset:
        reason = "The first law is stochastically above the second: a coupling of them is always in order."
        return Verdict("proved", reason, "every up-set", coupling=Law.trusted(plan))
    less, more = (public(sum((p for x, p in law.items() if x in upset), ZERO)) for law in (upper, lower))
    named = spell(upset) if len(upset) <= 12 else f"of {len(upset):,} states"
    reason = f"The up-set {named} has {show(less)} under the first law, less than {show(more)} under the second."
    return Verdict("refuted", reason, witness={"upset": upset, "mu": less, "nu": more})


def _by_flow(upper: Weights, lower: Weights, leq: Relation) -> tuple[Weights, set[State]]:
    """An ordered coupling, or an up-set to which `lower` gives more: a maximum flow, or a minimum cut."""
    xs, ys, above = list(upper), list(lower), _upsets(leq, list(upper | lower), "transitions")
    shipment = Shipment(list(lower.values()), list(upper.values()))
    stuck, _ = shipment.fill([[j for j, x in enumerate(xs) if x in above[y]] for y in ys])
    plan = {(xs[j], ys[i]): mass for (i, j), mass in shipment.plan().items()}
    return plan, {x for i in stuck for x in above[ys[i]]}


def _by_rank(upper: Weights, lower: Weights) -> tuple[Weights, set[State]]:
    """The same for numbers, where one sweep matches the quantiles."""
    states = sorted(_numbers(list(upper | lower)))
    plan, waiting = dict[State, Number](), deque[tuple[State, Number]]()
    for k, x in enumerate(states):
        if x in lower:
            waiting.append((x, lower[x]))
        need = upper.get(x, ZERO)
        while need:
            if not waiting:
                return plan, set(states[k + 1 :])
            y, left = waiting.popleft()
            plan[x, y] = mass = min(need, left)
            need -= mass
            if left := left - mass:
                waiting.appendleft((y, left))
    return plan, set()


def _numbers(states: list[State]) -> list[Any]:
    if others := [x for x in states if not isinstance(x, Real) or x != x]:
        raise InputError(f"states such as {spell(others[0])} can be ordered in several ways. Give leq(x, y).")
    return states


def _upsets(leq: Any, states: list[State], limit: str) -> dict[State, dict[State, int]]:
    """The states at or above each, with their places, once `leq` is known to be reflexive and transitive."""
    if leq is None:
        leq, states = le, _numbers(states)
    limits.allow("transitions", len(states) ** 2, "pairs of states to order")
    above, masks, found = {}, [], 0
    for x in states:
        answers = along(a_relation(leq, "leq"), "leq", x, states, bool)
        above[x] = {states[j]: j for j, yes in enumerate(answers) if yes}
        limits.allow(limit, found := found + len(above[x]), "ordered pairs found so far")
        masks.append(int.from_bytes(bytes(answers)))
        if x not in above[x]:
            raise InputError(f"leq({spell(x)}, {spell(x)}) is false, so leq is no order. Write <=, not <.")
    for x, mask in zip(states, masks):
        for y, j in above[x].items():
            if masks[j] | mask != mask:
                z = next(z for z in above[y] if z not in above[x])
                raise InputError(
                    f"leq is no order: {spell(x)} <= {spell(y)} <= {spell(z)}, but not the first <= the last."
                )
    return above
