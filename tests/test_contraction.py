import math
from fractions import Fraction as F
from itertools import accumulate, combinations, product

import networkx as nx
import pytest
import reference
import strategies
import sympy
from hypothesis import given, strategies as st
from strategies import S2, flip, parse

import chains
import verify
from chains import Chain, Coupling


def discrete(x, y):
    return int(x != y)


def line(x, y):
    return abs(x - y)


def maximal(rows):
    return chains.maximal(Chain.from_matrix(rows))


def test_the_edges_must_generate_the_metric():
    C = maximal(parse("1 0 0; 1/2 0 1/2; 0 0 1"))
    verdict = verify.contraction(C, discrete, [(0, 1), (1, 2)])
    assert verdict.witness == {"hypothesis": "generated", "pair": (0, 2), "distance": 1, "via": 1, "length": 2}
    assert verdict.mixing_bound is None
    assert verify.contraction(C, edges=[(0, 1), (1, 2)]).rate == 1


def test_the_edges_must_connect_the_space():
    C = maximal(parse("1/2 1/2 0 0; 1/2 1/2 0 0; 0 0 1/2 1/2; 0 0 1/2 1/2"))
    for metric in (None, discrete):
        assert verify.contraction(C, metric, [(0, 1), (2, 3)]).witness == {"hypothesis": "connected", "pair": (0, 2)}
    frozen = chains.colourings(nx.complete_graph(3), 3)
    assert verify.contraction(frozen.couplings["jerrum"]).witness.hypothesis == "connected"


def test_the_marginals_must_be_right():
    verdict = verify.contraction(Coupling.from_step(Chain.from_matrix(S2), lambda x, y, r: (0, 0)), discrete)
    assert not verdict and verdict.witness.hypothesis == "marginals" and verdict.witness.pair == (0, 1)


def test_there_must_be_one_chain():
    with pytest.raises(chains.InputError, match="two different chains"):
        verify.contraction(chains.maximal(Chain.from_matrix(S2), Chain.from_matrix(flip("1/100"))), discrete)


def test_the_bound_does_not_depend_on_the_scale_of_the_metric():
    C = maximal(flip("1/1000"))
    verdict = verify.contraction(C, lambda x, y: F(x != y, 100))
    assert (verdict.rate, verdict.constant, verdict.mixing_bound) == (F(499, 500), 1, 693)


def test_the_bound_is_exact_on_a_tie_and_for_a_slow_chain():
    assert verify.contraction(maximal(flip("1/4")), discrete, epsilon=2**-29).mixing_bound == 29
    assert verify.contraction(maximal(flip("1/4")), discrete, epsilon=F(2**200 - 1, 2**229)).mixing_bound == 30
    assert (
        verify.contraction(maximal(flip("1e-30")), discrete, epsilon="1/2").mixing_bound
        == 346573590279972654708616060729
    )
    assert verify.contraction(maximal(flip("1/2")), discrete, epsilon=0).mixing_bound == 1
    assert verify.contraction(maximal([[1]]), discrete).mixing_bound == 0


@pytest.mark.parametrize(
    "metric, pair",
    [
        (lambda x, y: 1, (0, 0)),
        (lambda x, y: abs(x // 2 - y // 2), (0, 1)),
        (lambda x, y: x - y, (0, 1)),
        (lambda x, y: 2 if x < y else discrete(x, y), (0, 1)),
        (lambda x, y: (x - y) ** 2, (0, 2)),
        (lambda x, y: sympy.sqrt(2) * (x - y) ** 2, (0, 2)),
        (lambda x, y: math.pi * (x - y) ** 2, (0, 2)),
    ],
)
def test_the_axioms_of_a_metric(metric, pair):
    witness = verify.contraction(maximal([["1/3"] * 3] * 3), metric).witness
    assert (witness.hypothesis, witness.pair) == ("metric", pair)


def test_a_coupling_is_called_on_the_edges_only():
    P = chains.hypercube(3)
    edges = [(x, y) for x, y in combinations(P.states, 2) if sum(map(discrete, x, y)) == 1]

    def step(x, y, r):
        assert (x, y) in edges
        return P.couplings["same_bit"].step(x, y, r)

    for given_edges in (edges, iter(edges), nx.DiGraph(edges), lambda x: [b for a, b in edges if a == x]):
        verdict = verify.contraction(Coupling.from_step(P, step), edges=given_edges)
        assert (verdict.status, verdict.rate, verdict.constant) == ("proved", F(2, 3), 3)


def test_a_claimed_rate():
    C = maximal(S2)
    assert verify.contraction(C, discrete, rate=1 / 3)
    assert verify.contraction(C, discrete, rate=sympy.exp(-1))
    assert not verify.contraction(C, discrete, rate=1 / sympy.pi)
    assert verify.contraction(C, discrete, rate="0.3").witness == {
        "hypothesis": "rate",
        "pair": (0, 1),
        "before": 1,
        "after": F(1, 3),
    }
    still = verify.contraction(maximal(flip(0)), discrete, rate=1)
    assert still and still.mixing_bound == math.inf


def test_delayed_path_coupling_counts_in_sections():
    C = chains.cycle(5).couplings["one_at_a_time"]
    assert verify.contraction(C, discrete).rate == 1
    verdict = verify.contraction(C.power(2), discrete)
    assert verdict and verdict.mixing_bound.unit == 2 and "sections of 2 steps" in verdict.reason
    assert verdict.mixing_bound.steps >= verify.mixing_time(C.chain)


def test_memory_is_averaged_over_so_that_it_cannot_hide_a_wrong_step():
    P = Chain.from_matrix(flip("1/2"))
    ahead = Coupling.from_step(P, lambda x, y, m, r: (m, m, r.choice([0, 1])), memory={0: "1/2", 1: "1/2"})
    assert verify.contraction(ahead, discrete).rate == 0
    biased = Coupling.from_step(P, lambda x, y, m, r: (m, m, r.choice([0, 1])), memory={0: 1})
    assert verify.contraction(biased, discrete).witness.hypothesis == "marginals"


def wilson(n, sin, pi):
    weights = [sin(pi * i / n) for i in range(1, n)]

    def metric(x, y):
        heights = [list(accumulate((a < k) - (b < k) for a, b in zip(x, y))) for k in range(1, n)]
        return sum(w * sum(abs(h[i]) for h in heights) for i, w in enumerate(weights))

    return metric


@pytest.mark.parametrize("n", [3, 4])
def test_wilsons_weights_give_an_equality_of_algebraic_numbers(n):
    C, rate = chains.adjacent_transpositions(n).couplings["sort"], 1 - (1 - sympy.cos(sympy.pi / n)) / (n - 1)
    exact = wilson(n, sympy.sin, sympy.pi)
    verdict = verify.contraction(C, exact, rate=rate)
    assert verdict and sympy.simplify(verdict.rate - rate) == 0
    assert verdict.mixing_bound >= verify.mixing_time(C.chain)
    assert not verify.contraction(C, exact, rate=rate - sympy.Rational(1, 10**40))
    rough = wilson(n, math.sin, math.pi)
    assert verify.contraction(C, rough, rate=rate).status == "undecided"
    assert not verify.contraction(C, rough, rate=0.7)
    if n == 4:
        for near in (math.nextafter(float(rate), 0), math.nextafter(float(rate), 1)):
            assert verify.contraction(C, exact, rate=near).status == "undecided"


@pytest.mark.parametrize("name", ["identity", "jerrum"])
@pytest.mark.parametrize("metric", [None, lambda x, y: sum(w * (a != b) for w, a, b in zip((2, 3, 4), x, y))])
def test_symmetry_changes_no_rate(name, metric):
    P = chains.colourings(nx.path_graph(3), 4, improper=True)
    C = P.couplings[name]
    quick, plain = (verify.contraction(D, metric, P.edges) for D in (C, Coupling.from_step(P, C.step)))
    assert "by symmetry" in quick.covers and "by symmetry" not in plain.covers
    assert (quick.status, quick.rate, quick.constant) == (plain.status, plain.rate, plain.constant)


def test_jerrum_on_the_five_cycle():
    verdict = verify.contraction(chains.colourings(nx.cycle_graph(5), 5, improper=True).couplings["jerrum"])
    assert verdict and (verdict.rate, verdict.constant) == (F(24, 25), 5)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"metric": [[0, 1], [1, 0]]}, "function"),
        ({"metric": lambda x, y: 1 / (x - y)}, r"metric\(0, 0\) failed: ZeroDivisionError"),
        ({"metric": lambda x, y: None}, "not a"),
        ({"metric": lambda x, y: sympy.pi * discrete(x, y)}, "algebraic"),
        ({"edges": [(0, 2)]}, "not a state"),
        ({"edges": [0, 1]}, "pair"),
        ({"edges": {(0, 1): 5}}, "lengths"),
        ({"edges": lambda x: [x + 1]}, r"edges\(1\) failed"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(chains.InputError, match=message):
        verify.contraction(maximal(S2), **arguments)


@st.composite
def arguments(draw):
    """A chain, a coupling, a connected weighted graph, and its shortest-path metric."""
    P = draw(strategies.positive(2, 4) | strategies.matrices(2, 4))
    G = nx.Graph((x, draw(st.integers(0, x - 1))) for x in range(1, len(P)))
    G.add_edges_from(draw(st.lists(st.sampled_from(list(combinations(range(len(P)), 2))), max_size=2)))
    for edge in G.edges:
        G.edges[edge]["weight"] = draw(st.sampled_from([1, 1, 2, F(1, 3), F(10**20 + 1, 10**20)]))
    return P, draw(strategies.couplings(P)), G, dict(nx.all_pairs_dijkstra_path_length(G))


@given(arguments(), st.booleans())
def test_no_bound_is_contradicted_and_no_coupling_beats_the_optimal_one(argument, weighted):
    rows, joint, G, lengths = argument
    P, lengths = Chain.from_matrix(rows), lengths if weighted else dict(nx.all_pairs_shortest_path_length(G))

    def metric(x, y):
        return lengths[x][y]

    verdict = verify.contraction(Coupling.from_matrix(P, joint), metric if weighted else None, G.edges)
    assert verdict.rate == max(sum(p * metric(*to) for to, p in joint[e].items()) / metric(*e) for e in G.edges)
    assert bool(verdict) == (verdict.rate < 1)
    best = verify.contraction(chains.optimal(P, metric), metric, G.edges)
    assert best.rate <= verdict.rate
    assert best.rate == verify.contraction(chains.optimal(P, metric)).rate  # the theorem: edges settle all pairs
    if best:
        assert all(reference.distance(rows, t) <= best.constant * best.rate**t for t in range(8))
        assert verify.mixing_time(P) <= best.mixing_bound


@given(
    st.lists(st.integers(1, 4), min_size=6, max_size=6), st.sets(st.integers(0, 5)), st.sampled_from([1, sympy.sqrt(2)])
)
def test_the_hypotheses_hold_just_when_the_metric_is_that_of_shortest_paths(sizes, more, scale):
    pairs = list(combinations(range(4), 2))
    table = dict(zip(pairs, sizes))
    G = nx.Graph((*pairs[k], {"weight": sizes[k]}) for k in {0, 3, 5} | more)
    lengths = dict(nx.all_pairs_dijkstra_path_length(G))
    verdict = verify.contraction(
        maximal([["1/4"] * 4] * 4), lambda x, y: scale * table.get((min(x, y), max(x, y)), 0), G
    )
    assert bool(verdict) == all(lengths[x][y] == table[x, y] for x, y in product(range(4), repeat=2) if x < y)


def test_a_rate_that_depends_on_a_parameter():
    G, small = nx.cycle_graph(4), chains.parameter("z", "(0, 1)")
    verdict = verify.contraction(
        chains.hard_core(G, small).couplings["identity"], rate=(5 * small + 3) / (4 * small + 4)
    )
    at_half = verify.contraction(chains.hard_core(G, "1/2").couplings["identity"])
    assert verdict and verdict.rate.subs(sympy.sympify(small), F(1, 2)) == at_half.rate
    assert verdict.mixing_bound.subs(sympy.sympify(small), F(1, 2)) == at_half.mixing_bound
    closed = verify.contraction(chains.hard_core(G, chains.parameter("z", "(0, 1]")).couplings["identity"])
    assert closed.witness.parameters == {"z": 1}


def test_the_best_coupling_and_its_metric_may_depend_on_a_parameter():
    z = chains.parameter("z", "(0, 1)")
    P = chains.hard_core(nx.path_graph(3), z)

    def metric(x, y):
        return sum(w * (a != b) for w, a, b in zip((1, 1 + z, 1), x, y))

    assert verify.contraction(chains.optimal(P, metric), metric, P.edges)
    assert verify.contraction(chains.optimal(P, metric), metric, P.edges, rate="5/6").witness.hypothesis == "rate"


def test_the_weights_of_a_graph_of_edges_are_not_dropped_silently():
    C, G = chains.maximal(Chain.from_matrix(S2)), nx.Graph([(0, 1, {"weight": 3})])
    with pytest.raises(chains.InputError, match="has weights"):
        verify.contraction(C, edges=G)
    assert verify.contraction(C, edges=G.edges()) and verify.contraction(C, lambda x, y: 3 * (x != y), G)


@pytest.mark.parametrize("value", [None, math.nan, "far"])
def test_a_distance_that_is_no_number_names_its_pair(value):
    with pytest.raises(chains.InputError, match=r"metric\(0, 1\) failed"):
        verify.contraction(chains.maximal(Chain.from_matrix(S2)), lambda x, y: 0 if x == y else value)


def test_the_best_coupling_that_fails_to_contract_comes_with_its_dual():
    P = chains.cycle(5, "1/3")
    witness = verify.contraction(chains.optimal(P, line), line).witness
    x, y = witness.pair
    assert all(f - g <= line(a, b) for a, f in witness.f.items() for b, g in witness.g.items())
    assert P.row(x).mean(witness.f.get) - P.row(y).mean(witness.g.get) == witness.after


@given(st.integers(2, 14), st.integers(0, 3), st.integers(0, 10**6))
def test_the_constant_is_the_diameter(n, more, seed):
    G = nx.compose(nx.random_labeled_tree(n, seed=seed), nx.gnm_random_graph(n, more, seed))
    still = Coupling.from_step(Chain.from_step(lambda x, r: x, range(n)), lambda x, y, r: (x, y))
    assert verify.contraction(still, edges=G).constant == nx.diameter(G)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_flaw_in_a_rounded_metric_is_measured_against_its_size(scale):
    def verdict(excess):
        return verify.contraction(maximal(S2), lambda x, y: scale * math.pi * (x != y) * (1 + excess * (x < y)))

    assert verdict(0) and verdict(1e-10).witness.hypothesis == "metric"
    assert (verdict(1e-14).status, verdict(1e-14).mixing_bound) == ("undecided", None)


def test_an_irrational_number_beside_a_parameter():
    p = chains.parameter("p", "[1/4, 1/2]")
    C = chains.maximal(Chain.from_matrix([[1 - p, p], [p, 1 - p]]))
    assert verify.contraction(C, discrete, rate=1 / sympy.sqrt(2))
    with pytest.raises(chains.InputError, match="cannot be combined with a parameter"):
        verify.contraction(C, lambda x, y: sympy.sqrt(2) * discrete(x, y))


def test_a_verdict_counts_its_edges_and_says_when_it_bounds_nothing():
    verdict = verify.contraction(maximal(flip(0)), discrete, rate=1)
    assert verdict.covers.startswith("the one edge") and verdict.reason.endswith("That bounds no mixing time.")
    assert verify.contraction(maximal([["1/4"] * 4] * 4)).covers.startswith("all 6 edges")
