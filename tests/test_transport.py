from fractions import Fraction as F
from itertools import combinations
from operator import le, lt

import networkx as nx
import pytest
import strategies
import sympy
from hypothesis import given, strategies as st
from strategies import R3, S2, flip

import chains
import verify
from chains import Chain, Coupling, Flow
from chains.linalg.transport import Transport, is_optimal, transport


@given(st.data(), st.integers(1, 6), st.integers(1, 6))
def test_transport_costs_what_the_network_simplex_finds(data, m, n):
    a, b = (data.draw(st.lists(st.integers(1, 9), min_size=k, max_size=k)) for k in (m, n))
    supply, demand = [p * sum(b) for p in a], [q * sum(a) for q in b]
    cost = [data.draw(st.lists(st.integers(0, 12), min_size=n, max_size=n)) for _ in a]
    G = nx.DiGraph((i, ~j, {"weight": cost[i][j]}) for i in range(m) for j in range(n))
    nx.set_node_attributes(G, {i: -p for i, p in enumerate(supply)} | {~j: q for j, q in enumerate(demand)}, "demand")
    plan = transport(supply, demand, cost).plan
    assert sum(mass * cost[i][j] for (i, j), mass in plan.items()) == nx.min_cost_flow_cost(G)


def test_the_dual_check_catches_each_kind_of_wrong_answer():
    problem, best, worse = ([1, 1], [1, 1], [[0, 1], [1, 0]]), {(0, 0): 1, (1, 1): 1}, {(0, 1): 1, (1, 0): 1}
    assert is_optimal(Transport(best, [0, 0], [0, 0]), *problem)
    for plan, f in ((worse, [0, 0]), (worse, [1, 1]), ({(0, 0): 1}, [0, 0])):
        assert not is_optimal(Transport(plan, f, [0, 0]), *problem)


def test_the_optimal_coupling_for_the_discrete_metric_is_maximal():
    P = Chain.from_matrix(R3)
    C = chains.optimal(P, lambda x, y: x != y)
    assert verify.marginals(C) and verify.sticky(C)
    for x, y in combinations(range(3), 2):
        assert verify.meeting_time(C, (x, y)).tail(1) == verify.total_variation(P.row(x), P.row(y))


def test_no_one_step_coupling_contracts_on_the_cycle_until_the_metric_is_bent():
    P = chains.cycle(6)

    def arc(x, y):
        return min((x - y) % 6, (y - x) % 6)

    verdict = verify.contraction(chains.optimal(P, arc))
    assert verdict.rate == 1 and "No one-step coupling" in verdict.reason
    (x, y), f, g = verdict.witness.pair, verdict.witness.f, verdict.witness.g
    assert all(f[a] - g[b] <= arc(a, b) for a in f for b in g)
    assert P.row(x).mean(f.get) - P.row(y).mean(g.get) == arc(x, y)
    bent = verify.contraction(chains.optimal(P, lambda x, y: sympy.sin(sympy.pi * arc(x, y) / 6)))
    assert bent.rate == F(3, 4)


def test_ising_is_monotone_just_when_it_is_ferromagnetic():
    G = nx.path_graph(3)
    assert verify.monotone(chains.ising(G, 3).couplings["monotone"])
    P = chains.ising(G, "1/3")
    witness = verify.monotone(P.couplings["monotone"]).witness
    assert P.leq(*witness.pair) and not P.leq(*witness.next)
    assert P.couplings["monotone"].row(witness.pair)[witness.next] == witness.probability


def test_the_orders_of_the_other_families():
    assert verify.monotone(chains.hard_core(nx.cycle_graph(4), 5).couplings["identity"])
    P = chains.adjacent_transpositions(4)
    assert verify.monotone(P.couplings["sort"]) and not verify.monotone(P.couplings["match"])
    assert sum(P.leq(x, y) for x in P.states for y in P.states) == 213


def test_a_monotone_coupling_must_be_a_coupling_and_keep_equal_states_in_order():
    P = Chain.from_matrix(S2)
    assert verify.monotone(Flow.inverse_cdf(P), le)
    assert verify.monotone(Coupling.from_step(P, lambda x, y, r: (0, 1)), le).witness.side == "X"
    assert verify.monotone(
        Coupling.from_step(P, lambda x, y, r: (P.sample(r, x), P.sample(r, y))), le
    ).witness.pair == (0, 0)


def test_memory_that_breaks_the_order_later_is_found():
    def step(x, y, m, r):
        bit = r.choice([0, 1])
        return bit, bit ^ (m == 2), min(m + 1, 2)

    witness = verify.monotone(Coupling.from_step(Chain.from_matrix(flip("1/2")), step, memory={0: 1}), le).witness
    assert witness == {"pair": (0, 0), "next": (1, 0), "probability": F(1, 2), "memory": 2}


@pytest.mark.parametrize(
    "leq, message", [(lt, "not <"), (lambda x, y: y - x in (0, 1), "0 <= 1 <= 2"), ("<=", "function")]
)
def test_leq_must_be_an_order(leq, message):
    with pytest.raises(chains.InputError, match=message):
        verify.dominates({0: "1/2", 1: "1/2"}, {2: 1}, leq)


@given(strategies.laws(8), strategies.laws(8))
def test_domination_agrees_with_a_check_of_every_upset(first, second):
    def leq(x, y):
        return x & y == x

    mu, nu = chains.Law(dict(enumerate(first))), chains.Law(dict(enumerate(second)))
    upsets = [{y for y in range(8) for x in low if leq(x, y)} for k in range(4) for low in combinations(range(8), k)]
    verdict = verify.dominates(mu, nu, leq)
    assert bool(verdict) == all(mu.probability(up) >= nu.probability(up) for up in upsets)
    if verdict:
        assert all(leq(y, x) for x, y in verdict.coupling)
        assert [verdict.coupling.map(lambda pair, k=k: pair[k]) for k in (0, 1)] == [mu, nu]
    else:
        witness = verdict.witness
        assert witness.upset in [up & {*mu, *nu} for up in upsets]
        assert mu.probability(witness.upset) == witness.mu < witness.nu == nu.probability(witness.upset)


def test_a_metric_that_branches_on_a_parameter_is_asked_again_in_each_case():
    z = chains.parameter("z")
    C = chains.optimal(Chain.from_matrix(flip("1/2")), lambda x, y: int((x != y) == (2 * z < 1)))
    same = C.row((0, 1))[0, 0]
    assert [same.subs(sympy.sympify(z), value) for value in (F(1, 4), F(3, 4))] == [F(1, 2), 0]


def test_the_best_coupling_keeps_its_metric_at_a_value_and_in_a_power():
    p = chains.parameter("p", "(0, 1/2]")
    P = Chain.from_matrix([[1 - p, p, 0], [p, 1 - 2 * p, p], [0, p, 1 - p]])
    C = chains.optimal(P, lambda x, y: p * abs(x - y))
    assert verify.contraction(C.at(p="1/4")).rate == F(3, 4)
    assert "No one-step coupling" in verify.contraction(C.at(p="1/4"), rate="1/2").reason
    for twice in (C.power(2).at(p="1/4"), C.at(p="1/4").power(2)):
        verdict = verify.contraction(twice, rate="1/2")
        assert verdict.rate == F(9, 16) and "No one-step coupling" not in verdict.reason and "p in" not in repr(verdict)


@pytest.mark.parametrize("high, low", [((1, 0), (0, 1)), ("high", "low")])
def test_only_numbers_have_an_order_by_default(high, low):
    with pytest.raises(chains.InputError, match="Give leq"):
        verify.dominates({high: 1}, {low: 1})
    with pytest.raises(chains.InputError, match="Give leq"):
        verify.monotone(Flow.inverse_cdf(Chain.from_matrix(S2, [high, low])))
    assert verify.monotone(Flow.inverse_cdf(Chain.from_matrix(S2)))


@given(strategies.laws(6), strategies.laws(6))
def test_numbers_are_ranked_as_a_flow_would_rank_them(first, second):
    mu, nu = (chains.Law(dict(zip([2, -1, F(1, 2), 7, 0, 3], law))) for law in (first, second))
    for high, low in (mu, nu), (nu, mu), (mu.map(lambda x: max(x, 1)), mu):
        verdict = verify.dominates(high, low)
        assert verdict.status == verify.dominates(high, low, le).status
        if verdict:
            assert verify.couples(verdict.coupling, high, low) and all(y <= x for x, y in verdict.coupling)
        else:
            upset = verdict.witness.upset
            assert upset == {x for x in {*mu, *nu} if x >= min(upset)} and high.probability(upset) < low.probability(
                upset
            )


@pytest.mark.parametrize("scale", [F(1, 7), 2**58, 2**62, 10**30, sympy.sqrt(2)])
def test_the_plan_does_not_depend_on_the_scale_of_the_costs(scale):
    P = Chain.from_matrix(R3)
    C, plain = (chains.optimal(P, lambda x, y, k=k: k * (x - y) ** 2) for k in (scale, 1))
    assert C.row((0, 2)) == plain.row((0, 2))
    assert C.potentials((0, 2))[0] == {x: scale * f for x, f in plain.potentials((0, 2))[0].items()}


def test_an_order_that_relates_no_pair_proves_nothing():
    high, low = (Chain.from_matrix(S2, states) for states in ([2, 3], [0, 1]))
    with pytest.raises(chains.InputError, match="nothing to check"):
        verify.monotone(chains.maximal(high, low))


@pytest.mark.parametrize("n", range(2, 8))
def test_a_coupling_is_not_asked_about_the_pairs_that_refute_it(n):
    def step(x, y, r):
        assert x <= y
        z = r.choice(range(n))
        return z, n - 1 - z if (x, y) == (n - 2, n - 1) else z

    def together(x, y, r):
        assert x == y
        return step(x - 1, y, r)

    P = Chain.from_matrix([[F(1, n)] * n] * n)
    assert verify.monotone(Coupling.from_step(P, step)).witness.pair == (n - 2, n - 1)
    assert verify.sticky(Coupling.from_step(P, together)).witness.pair == (n - 1, n - 1)
