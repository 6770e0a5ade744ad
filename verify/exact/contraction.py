"""Path coupling, with all its hypotheses."""

import math
from itertools import chain as joined
from typing import Any

import numpy as np
from flint import ctx, fmpq
lazy from sympy import ceiling, log

from chains.core.coupling import Coupling, Node
from chains.core.law import Weights, merged
from chains.core.numbers import ONE, ZERO, Number, probability, show
from chains.core.parameters.fields import ball, irrational, is_constant, outer
from chains.core.rationals import NEAR, inexact
from chains.core.relations import Relation, a_relation
from chains.core.states import spell
from chains.couplers.optimal import Measured, Optimal
from chains.errors import InputError
from verify.exact.answers import Time
from verify.exact.bounds import one_chain
from verify.exact.brackets import EXACTLY, Bracket, brackets, factor, text
from verify.exact.edges import Edges
from verify.exact.geometry import Metric, tabulated
from verify.exact.marginals import marginals
from verify.verdict import Verdict, for_all_parameters


def contraction(
    coupling: Coupling, metric: Relation | None = None, edges: Any = None, rate: Any = None, epsilon: Any = "1/4"
) -> Verdict:
    """From each edge, E[metric after] <= rate * metric before; with no `rate`, for some rate below 1.

    `edges` are pairs of states, or a function from a state to its neighbours; left out, they are all pairs.
    With no `metric(x, y)`, it counts the edges on a shortest path. With neither, a family's own edges are used.

    The verdict has the exact `rate`, a `pair` that attains it, the `constant` of d(t) <= constant * rate**t, and
    the `mixing_bound` for `epsilon`. The witness names the `hypothesis` that fails: "connected", "metric",
    "generated", "marginals" or "rate". Only the last has a rate.

    >>> import chains
    >>> found = contraction(chains.colourings(chains.graph("path:3"), 5, improper=True).couplings["jerrum"])
    >>> found.status, found.rate, found.mixing_bound
    ('proved', Fraction(14, 15), 37)
    """
    chain = one_chain(coupling)
    if metric is None and edges is None:
        metric, edges = (coupling.metric, None) if isinstance(coupling, Measured) else (None, chain.edges)
    if metric is None and hasattr(edges, "adj") and any(w != 1 for *_, w in edges.edges(data="weight", default=1)):
        raise InputError(
            "the graph of edges has weights, but lengths come from the metric. "
            "Give a metric(x, y); or pass edges=G.edges(), to count each edge as 1."
        )
    return _contraction(coupling, metric, Edges(coupling, edges), rate, probability(epsilon, "epsilon"))


@for_all_parameters
def _contraction(coupling: Coupling, function: Any, edges: Edges, rate: Any, epsilon: Number) -> Verdict:
    chain, states = coupling.chain, coupling.chain.states
    table = None if function is None else tabulated(a_relation(function, "metric"), states)
    given = table[1] if table else []
    (claim,), values = brackets([1 if rate is None else rate], not irrational(rate) or chain.matrix().rational, given)
    metric, noise = Metric(states, table[0], values) if table else None, NEAR if any(map(inexact, given)) else ZERO

    if (far := edges.unreached()) is not None:
        reason = f"the edges do not connect the space: no path leads from {spell(states[0])} to {spell(states[far])}."
        return _failed("connected", reason, {"pair": (states[0], states[far])})
    doubt = ""
    if metric:
        tolerance = noise and noise * max(map(abs, metric.values))
        for flaw in joined(metric.axioms(), metric.shortcuts(edges.neighbours)):
            if not noise or flaw.gap > tolerance or not flaw.gap:
                return _failed(flaw.hypothesis, flaw.reason, flaw.witness)
            doubt = f"up to rounding, it is too close to call whether this holds: {flaw.reason}"

    ends = edges.ends
    if coupling.symmetric and not coupling.first_memory:
        kept = [g for g in chain.structure.permutations() if not metric or _keeps(g, metric)]
        ends = edges.representatives(kept)
    pairs = [(states[i], states[j]) for i, j in ends.tolist()]
    step = _first_step(coupling)
    if pairs and (faithful := marginals(step, pairs)).status != "proved":
        return _failed("marginals", faithful.reason, faithful.witness or {})

    distance, diameter, least = _distances(step, pairs, edges, metric)
    changes: dict[tuple[Number, Number], Node] = {}
    for pair, row in step.rows.many(pairs):
        changes.setdefault((distance[pair], sum([p * distance[to] for to, p in row.items()], ZERO)), pair)
    before, after = max(changes, key=lambda change: change[1] / change[0], default=(ONE, ZERO))
    worst, pair = after / before, changes.get((before, after), ())

    found: dict[str, Any] = {
        "rate": outer(worst),
        "pair": pair or None,
        "constant": outer(diameter / least),
        "unit": chain.unit,
    }
    found["mixing_bound"] = bound = _mixing_bound(diameter / least, worst, epsilon, chain.unit)
    covers = "the one edge" if len(edges) == 1 else f"all {len(edges):,} edges"
    covers += f" on the {len(states):,} states{chain.origin} of {chain.name}"
    covers += f", by symmetry from {len(pairs):,}" * (len(pairs) < len(edges))
    covers += "" if metric else ", in the metric that counts edges"
    notes = coupling.notes + ("The memory is drawn afresh at each step.",) * bool(coupling.first_memory)
    holds = _within(worst, claim, noise, strictly=rate is None)
    claimed = "below 1" if rate is None else f"at most {claim.shown}"
    if holds is False:
        reason = f"the rate is {text(worst)}, not {claimed}"
        change = f": from the pair {spell(pair)}, the distance {text(before)} becomes {text(after)} on average."
        reason += change if pair else "."
        witness = {"hypothesis": "rate", "pair": pair, "before": outer(before), "after": outer(after)}
        if pair and isinstance(coupling, Optimal) and coupling.metric == function:
            reason += (
                " No one-step coupling does better: f(x) - g(y) <= metric(x, y), and E f(X) - E g(Y) is that much."
            )
            witness["f"], witness["g"] = coupling.potentials(pair)
        return Verdict("refuted", reason, covers, witness, notes=notes, **found)
    if holds is None or doubt:
        reason = (
            f"the rate is about {float(ball(worst)):.15g}: too close to call {claimed}." if holds is None else doubt
        )
        found["mixing_bound"] = None
        return Verdict("undecided", f"{reason} {EXACTLY}", covers, notes=notes, **found)
    reason = f"The hypotheses of path coupling hold, with the rate {text(worst)}."
    if worst < 1:
        reason += f" So d(t) <= {factor(text(diameter / least))} * {factor(text(worst))}^t"
        reason += f", with t in sections of {chain.unit} steps" * (chain.unit != 1)
        reason += f", and t_mix({show(epsilon)}) <= {bound!r}." if isinstance(bound, Time) else "."
    return Verdict("proved", reason + " That bounds no mixing time." * (worst >= 1), covers, notes=notes, **found)


def _failed(hypothesis: str, reason: str, witness: dict[str, Any]) -> Verdict:
    witness = {"hypothesis": hypothesis, **witness}
    return Verdict("refuted", reason, witness=witness, rate=None, pair=None, constant=None, mixing_bound=None)


def _keeps(permutation: Any, metric: Metric) -> bool:
    return np.array_equal(metric.codes[permutation][:, permutation], metric.codes)


def _first_step(coupling: Coupling) -> Coupling:
    """The theorem asks only for a coupling of one step from each edge. It is averaged over the first memory."""

    def row(pair: Node) -> Weights:
        return merged((node[:2], p) for node, p in coupling.rows.after(coupling.nodes(pair), 1).items())

    return Coupling(coupling.chains, row=row) if coupling.first_memory else coupling


def _distances(
    step: Coupling, pairs: list[Node], edges: Edges, metric: Metric | None
) -> tuple[Weights, Number, Number]:
    """The metric on these pairs and on those that they lead to; its diameter; and its least positive value."""
    index = step.chain.space.index
    reached = dict.fromkeys(joined(pairs, *(row for _, row in step.rows.many(pairs))))
    places = [(index[x], index[y]) for x, y in reached]
    if metric:
        positive = [value for value in metric.values if value > 0]
        return dict(zip(reached, (metric(*place) for place in places))), max(metric.values), min(positive, default=ONE)
    found, diameter = edges.hops(places)
    return dict(zip(reached, (fmpq(found[place]) for place in places))), fmpq(diameter), ONE


def _within(worst: Number, claim: Bracket, noise: Number, strictly: bool) -> bool | None:
    """Whether the rate is as claimed; None if rounding could decide it."""
    low, high = worst * (1 - noise), worst * (1 + noise)
    if high < claim.low if strictly else high <= claim.low:
        return True
    return False if (low >= claim.high if strictly else low > claim.high) else None


def _mixing_bound(constant: Number, rate: Number, epsilon: Number, unit: int) -> Any:
    """The first t with constant * rate**t <= epsilon: a Time, `math.inf`, or a formula in the parameters."""
    if constant <= epsilon or not rate:
        return Time.of(int(constant > epsilon), unit)
    if rate >= 1 or not epsilon:
        return math.inf
    if not all(map(is_constant, (constant, rate, epsilon))):
        return ceiling(log(outer(constant / epsilon)) / log(outer(1 / rate)), evaluate=False)
    bits = 64
    while True:
        with ctx.workprec(bits):
            time = (ball(epsilon / constant)).log() / ball(rate).log()
            if (t := time.ceil().unique_fmpz()) is not None:
                return Time.of(int(t), unit)
            if (t := time.unique_fmpz()) is not None and 0 <= t < bits:
                return Time.of(int(t) + (constant * rate ** int(t) > epsilon), unit)
        bits *= 4
