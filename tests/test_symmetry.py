"""Orbits, lumping and graph search save work, and change no answer."""

import itertools
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest
import reference
from hypothesis import given, strategies as st
from strategies import R3, SPARSE, STIFF, any_chain, laws
from sympy.combinatorics import Permutation, PermutationGroup

import chains
import verify
from chains import Chain
from chains.families.automorphisms import automorphisms, neighbours_of
from chains.linalg import lumping, symmetry
from chains.linalg.graph import orbits
from chains.linalg.operators import Transposed
from chains.linalg.powers import Floats

chain = Chain.from_matrix


@st.composite
def symmetric(draw):
    """A chain, and a permutation that leaves it unchanged: the average of any chain over the permutation's powers."""
    P = draw(any_chain(6))
    g, powers = draw(st.permutations(range(len(P)))), [list(range(len(P)))]
    while (h := [g[x] for x in powers[-1]]) != powers[0]:
        powers.append(h)
    return [[sum(P[h[x]][h[y]] for h in powers) / len(powers) for y in powers[0]] for x in powers[0]], g


@given(st.integers(1, 30).flatmap(lambda n: st.lists(st.permutations(range(n)), min_size=1, max_size=2)))
def test_orbits(gs):
    graph = nx.Graph(edge for g in gs for edge in enumerate(g))
    least = [min(nx.node_connected_component(graph, x)) for x in range(len(graph))]
    assert orbits(len(graph), list(map(np.array, gs))).tolist() == least


@given(symmetric(), st.integers(0, 12))
def test_a_declared_symmetry_changes_no_answer(case, t):
    P, g = case
    declared, plain = chain(P, symmetries=[g.__getitem__]), chain(P)
    assert verify.mixing_time(declared, "1/100") == verify.mixing_time(plain, "1/100")
    if reference.stationary(P):
        assert verify.distance(declared, t) == reference.distance(P, t)
        assert verify.worst_start(declared, t) == verify.worst_start(plain, t)
    for coupler, start in itertools.product([chains.doeblin, chains.maximal], [None, (len(P) - 1, 0)]):
        S, T = (verify.meeting_time(coupler(Q), start) for Q in (declared, plain))
        assert (S.mean(), S.probability(), S.tail(t)) == (T.mean(), T.probability(), T.tail(t))


@pytest.mark.parametrize(
    "P",
    [chains.top_to_random(4), chains.cycle(30, "1/2", "1/5"), chains.matchings(chains.graph("grid:2x3"))],
    ids=repr,
)
def test_squares_kept_for_one_column_of_each_orbit_spread_to_the_whole_power(P):
    gs, n = P.structure.permutations(), len(P.states)
    basis = np.unique(orbits(n, gs))
    floats = Floats(Transposed(P.matrix()), basis, gs)
    later = floats.leap(floats.leap(floats.start, 2), 4)
    assert len(basis) < n and "_spread" in vars(floats)
    assert np.allclose(later.values, np.linalg.matrix_power(P.to_numpy(), 20)[basis].T, rtol=1e-12, atol=0)


@pytest.mark.parametrize(
    ("symmetry", "message"),
    [
        (lambda x: (x + 1) % 3, "is false: the chain moves from 0 to 0 with probability 1/2, but from 1 to 1 with 1/4"),
        (lambda x: 0, "takes two states to 0"),
        (lambda x: x + 1, "takes 2 out of the state space"),
        (lambda x: x[0], "raised TypeError"),
    ],
)
def test_a_false_symmetry_is_refused(symmetry, message):
    P = chain(R3, symmetries=[symmetry])
    for question in (lambda: verify.mixing_time(P), verify.meeting_time(chains.doeblin(P)).mean):
        with pytest.raises(chains.InputError, match=message):
            question()


def test_a_symmetry_that_fails_in_the_fortieth_digit_is_refused():
    e = F(1, 10**40)
    with pytest.raises(chains.InputError, match="is false"):
        verify.mixing_time(chain([[F(1, 2) + e, F(1, 2) - e], ["1/2", "1/2"]], symmetries=[lambda x: 1 - x]))


def test_a_coupling_need_not_share_the_symmetries_of_its_chain():
    P = chains.cycle(5, "1/3")
    C = chains.Flow.inverse_cdf(P)
    rows = {pair: dict(C.row(pair)) for pair in C.pairs()}
    assert verify.meeting_time(C).mean() == max(reference.mean(rows, pair) for pair in rows)


@given(any_chain(4), st.data())
def test_copies_of_a_state_are_lumped(P, data):
    n, weights = len(P), data.draw(st.sampled_from([SPARSE, STIFF]))
    shares = [[data.draw(laws(2, weights)) for _ in P] for _ in range(2 * n)]
    doubled = [[P[x // 2][y // 2] * shares[x][y // 2][y % 2] for y in range(2 * n)] for x in range(2 * n)]
    T = verify.hitting_time(chain(doubled), {0, 1})
    assert T.passage().moves.size < n
    assert T.mean() == max(reference.mean(reference.table(P), x, lambda x: x == 0) for x in range(n))


def test_a_partition_that_the_hash_gets_wrong_is_not_used(monkeypatch):
    monkeypatch.setattr(lumping, "_guess", lambda matrix: np.zeros(matrix.size, np.intp))
    assert verify.meeting_time(chains.doeblin(chain(R3)), (0, 1)).mean() == F(2484, 757)


def test_entries_that_agree_modulo_a_word_are_not_lumped():
    a, b = F(1, 2**70 + 1), F(1 + 2**64, 2**70 + 1)
    P = chain([[1 - a, 0, a], [0, 1 - b, b], [0, 0, 1]])
    assert verify.hitting_time(P, 2, {0: "1/2", 1: "1/2"}).mean() == (1 / a + 1 / b) / 2


def test_the_doeblin_coupling_of_a_cycle_lumps_to_the_distance_without_a_declaration():
    T = verify.meeting_time(chains.doeblin(chain(chains.cycle(30, "1/3").to_sympy())))
    assert T.passage().moves.size == 15
    assert T.mean() == verify.meeting_time(chains.doeblin(chains.cycle(30, "1/3")), (0, 15)).mean()


@given(st.integers(1, 6), st.integers(0, 999))
def test_automorphisms_have_the_orbits_of_the_whole_group(n, seed):
    graph = nx.gnp_random_graph(n, 0.5, seed)
    group, found = (
        list(nx.isomorphism.GraphMatcher(graph, graph).isomorphisms_iter()),
        automorphisms(neighbours_of(graph)),
    )
    assert all(g in group for g in found)
    least = orbits(n, [np.array([g[v] for v in range(n)]) for g in found])
    assert least.tolist() == [min(g[v] for g in group) for v in range(n)]


def test_a_symmetry_of_a_power_alone_is_refused():
    rows = [["1/2", 0, "1/2", 0]] * 2 + [[0, "1/2", 0, "1/2"]] * 2  # two steps give the uniform law
    P = chains.Chain.from_matrix(rows, symmetries=[lambda x: (x + 1) % 4])
    with pytest.raises(chains.InputError, match="is false"):
        verify.meeting_time(chains.doeblin(P).power(2)).mean()


def entrywise(P, g):
    return all(P[g[x]][g[y]] == p for x, row in enumerate(P) for y, p in enumerate(row))


@given(symmetric())
def test_the_search_finds_the_orbits_of_all_symmetries_of_a_chain(case):
    P, n = case[0], len(case[0])
    group = [g for g in itertools.permutations(range(n)) if entrywise(P, g)]
    for orbits_only in (False, True):
        found = symmetry.automorphisms(chain(P).matrix(), 10**4, orbits_only)
        assert all(tuple(g) in group for g in found)
        assert orbits(n, found).tolist() == [min(g[x] for g in group) for x in range(n)]


@pytest.mark.parametrize(("name", "size"), [("petersen", 120), ("cube:4", 384), ("bipartite:3x3", 72), ("star:5", 120)])
def test_the_generators_give_the_whole_group_of_a_graph(name, size):
    graph = nx.convert_node_labels_to_integers(chains.graph(name))
    found = automorphisms(neighbours_of(graph))
    assert PermutationGroup([Permutation([g[v] for v in range(len(graph))]) for g in found]).order() == size


def undeclared_cycle(n, gap=0):
    rows = {x: {(x + step) % n: F(1, 3) for step in (-1, 0, 1)} for x in range(n)}
    return rows | {17: {16: F(1, 3) - gap, 17: F(1, 3) + 2 * gap, 18: F(1, 3) - gap}}


@pytest.mark.parametrize(("gap", "starts"), [(0, 1), (F(1, 10), 33), (F(1, 10**40), 33)])
def test_an_undeclared_symmetry_is_found_and_one_that_holds_in_floats_alone_is_not(gap, starts):
    P, plain = chain(undeclared_cycle(64, gap)), chain(undeclared_cycle(64, gap), symmetries=[lambda x: x])
    found = P.structure.automorphisms()
    assert all(symmetry.preserves(P.matrix(), g) for g in found)
    assert starts <= len(set(orbits(64, found))) <= (64 if 0 < gap < 1e-20 else starts)
    for question in (verify.distance, verify.worst_start):
        assert question(P, 40) == question(plain, 40)
    assert verify.mixing_time(P) == verify.mixing_time(plain)


def test_states_that_look_alike_from_nearby_need_not_be_symmetric():
    """On a triangle and a square side by side, every state has the same colour."""
    matrix = chains.walk(nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4))).matrix()
    assert orbits(7, symmetry.automorphisms(matrix, 1000)).tolist() == [0, 0, 0, 3, 3, 3, 3]
    assert symmetry.automorphisms(matrix, 2) == []


def test_the_search_soon_gives_up_on_a_regular_graph_with_no_symmetry(monkeypatch):
    tries = []
    monkeypatch.setattr(symmetry, "preserves", lambda *args: tries.append(args))
    P = chains.Chain.from_graph(nx.random_regular_graph(5, 300, seed=1))
    assert P.structure.automorphisms() == [] and 0 < len(tries) <= 20
