"""Building chains and couplings, exporting them, and what is said of bad or oversized input."""

import itertools
import math
from collections import Counter
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import reference
import scipy.sparse
import sympy
from hypothesis import given
from strategies import A2, R3, U2, any_chain, parse

import chains
import verify
from chains import Chain, Coupling, InputError, TooLarge

chain = Chain.from_matrix
FLOATS = np.array(R3, float)


@pytest.mark.parametrize(
    "rows",
    [
        [[str(p) for p in row] for row in R3],
        tuple(map(tuple, FLOATS)),
        FLOATS,
        np.array(R3, object),
        scipy.sparse.csr_array(FLOATS),
        scipy.sparse.lil_matrix(FLOATS),
        sympy.Matrix(R3),
        pd.DataFrame(FLOATS),
        pd.DataFrame(FLOATS)[[2, 0, 1]],
        reference.table(R3),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_every_form_of_a_matrix_gives_one_chain(rows):
    P = chain(rows)
    assert P.states == (0, 1, 2) and P.to_sympy().tolist() == R3


def test_states_are_the_users_own():
    frame = pd.DataFrame(A2, index=["sun", "rain"], columns=["sun", "rain"])
    for P in (chain(A2, ["sun", "rain"]), chain(frame[["rain", "sun"]]), chain(frame, ["rain", "sun"])):
        assert P.stationary() == {"sun": "1/3", "rain": "2/3"} and verify.worst_start(P, 1) == "sun"
        assert verify.hitting_time(P, "sun", "rain").mean() == 4
    with pytest.raises(InputError, match="0 is not a state"):
        P.row(0)


def test_a_chain_does_not_change_with_its_input():
    rows = FLOATS.copy()
    P = chain(rows)
    rows[:] = P.to_numpy()[:] = P.to_scipy().data[:] = 0
    assert (P.to_numpy() == FLOATS).all() and P.to_sympy().tolist() == R3


def test_a_note_says_how_the_input_was_read():
    assert "0.3333333333333333 was read as 1/3." in verify.marginals(chains.doeblin(chain(FLOATS))).notes
    assert chain([[0.5, 0.5], [0.1, 0.9]]).notes == () and "rescaled" in chain([[2]], normalize=True).notes[0]


def test_counts_that_overflow_a_word_when_added():
    P = chain(np.full((4, 4), 2**62 - 1, np.int64) - np.eye(4, dtype=np.int64), normalize=True)
    assert P.row(0)[1] == F(2**62 - 1, 2**64 - 5)
    with pytest.raises(InputError, match="sums to"):
        chain(np.array([[2**63 - 1, 2**63 - 1, 3]] * 3, np.int64))


@pytest.mark.parametrize(
    ("rows", "states", "message"),
    [
        ([[1, 0, 0], ["0.333"] * 3, [0, 0, 1]], "abc", r"(?s)state b: the row sums to 0.999.*did you mean 1/3\?"),
        ([[0.5, 0.25], [0.5, 0.75]], None, "transpose"),
        ([[-1, 1], [2, -2]], None, "rate matrix"),
        ([[1, 0], [0, 0]], None, "state 1 has no transitions"),
        ([[1, 0], [float("nan"), 1]], None, "state 1, towards 0: nan"),
        (np.array([[1, 0], [np.nan, 1]]), None, "state 1, towards 0: nan"),
        ([[1, 0], [None, 1]], None, "state 1, towards 0: None"),
        ([[1, 0], [1]], None, "row 1 has 1 entries"),
        (np.ones((2, 3)), None, r"shape \(2, 3\)"),
        ([], None, "not empty"),
        ([1, 0], None, "list of rows"),
        (U2, "abc", "2 rows, but 3 states"),
        (U2, "aa", "two states are named a"),
        (U2, [[0], [1]], "hashable"),
        ({"a": {"b": 1}}, None, "a leads to b, which has no transitions"),
        (pd.DataFrame(U2, index=["a", "b"], columns=["a", "c"]), None, "labelled"),
    ],
)
def test_a_bad_matrix_is_named_with_its_mend(rows, states, message):
    with pytest.raises(InputError, match=message):
        chain(rows, states)


def test_a_chain_from_a_start_says_what_it_covers():
    P = Chain.from_step(lambda x, r: (x + r.choice([0, 2])) % 6, start=1)
    assert set(P.states) == {1, 3, 5} and "3 states reachable from 1" in verify.irreducible(P).covers
    with pytest.raises(InputError, match="not a state"):
        verify.distance(P, 1, start=0)


def test_a_walk_on_a_weighted_graph():
    graph = nx.MultiDiGraph([("a", "b", {"weight": 0.5}), ("a", "b"), ("a", "a", {"weight": "1/2"}), ("b", "a")])
    assert Chain.from_graph(graph).row("a") == {"a": "1/4", "b": "3/4"}
    assert Chain.from_graph(graph, weight=None).row("a") == {"a": "1/3", "b": "2/3"}
    assert chains.walk(chains.graph("star:3"), stay="1/2").row(0) == {0: "1/2", 1: "1/6", 2: "1/6", 3: "1/6"}
    with pytest.raises(InputError, match="no transitions"):
        Chain.from_graph(nx.empty_graph(2))


@given(any_chain(3))
def test_exports_of_a_chain_and_of_its_product_chain(P):
    Q = chain(P)
    for model, rows in [(Q, reference.table(P)), (chains.doeblin(Q), reference.doeblin(P))]:
        exact = [[rows[x].get(y, 0) for y in model.states] for x in model.states]
        assert set(model.states) == set(rows) and model.to_sympy().tolist() == exact
        assert np.allclose(model.to_numpy(), np.array(exact, float), rtol=1e-15, atol=0)
        assert (model.to_scipy().toarray() == model.to_numpy()).all()
        assert {x: {y: e["weight"] for y, e in edges.items()} for x, edges in model.to_networkx().adj.items()} == rows


def test_lumping_is_checked():
    assert chains.hypercube(3).lump(sum).row(1) == {0: "1/6", 1: "1/2", 2: "1/3"}
    with pytest.raises(InputError, match="1 and 2 both map to True, but move to False with probabilities 1/4 and 1/6"):
        chain(R3).lump(bool)


def test_a_time_in_sections_says_so():
    t = verify.mixing_time(chains.cycle(9).power(2).power(2))
    assert t == math.ceil(verify.mixing_time(chains.cycle(9)) / 4) and t.steps == 4 * t and "4 steps" in repr(t)


def test_simulation_follows_the_rows_and_the_seed():
    P = chain(R3)
    path = P.simulate(0, 6000, seed=1)
    moves, visits = Counter(itertools.pairwise(path)), Counter(path[:-1])
    assert all(abs(count / visits[x] - R3[x][y]) < 0.05 for (x, y), count in moves.items())
    assert path[:21] == P.simulate(0, 20, seed=1) != P.simulate(0, 20, seed=2)
    pairs = chains.cycle(6).couplings["mirror"].simulate((0, 2), 200, seed=0)
    assert pairs[0] == (0, 2) and all(x == y or (x + y) % 6 == 2 for x, y in pairs) and len(set(pairs[-1])) == 1


def test_a_full_deck_is_built_printed_and_simulated_without_listing():
    P, deck = chains.top_to_random(52), tuple(range(52))
    assert "10^68 states" in repr(P) and len(P.row(deck)) == 52
    assert sorted(P.simulate(deck, 100, seed=0)[-1]) == list(deck)
    with pytest.raises(TooLarge, match=r"chains\.limits.states"):
        P.to_numpy()


FAMILIES = [
    *(chains.cycle(d, *ps) for d in (1, 2, 3, 6) for ps in [("1/4",), ("1/2",), ("1/5", "1/7"), (0,)]),
    *(family(n) for n in (1, 2, 3) for family in (chains.hypercube, chains.top_to_random, chains.random_to_top)),
    chains.riffle(3),
    chains.matchings(chains.graph("0-1,1-2,2-0,2-3")),
    chains.matchings(nx.empty_graph(2)),
    chains.walk(chains.graph("wheel:5"), "1/3"),
]


@pytest.mark.parametrize("P", FAMILIES, ids=repr)
def test_a_familys_step_matrix_symmetries_and_couplings_agree(P):
    plain = Chain.from_step(P.step, P.states)
    assert plain.to_sympy() == P.to_sympy() and verify.mixing_time(plain) == verify.mixing_time(P)
    for C in P.couplings.values():
        assert verify.marginals(C) and verify.marginals(C, C.pairs()) and verify.sticky(C)
        assert verify.mixing_time(P) <= verify.mixing_bound(C)
        if not C.first_memory:
            copy = Coupling.from_matrix(plain, {pair: C.row(pair) for pair in C.pairs()})
            assert verify.meeting_time(C).mean() == verify.meeting_time(copy).mean()


def test_shuffles_and_their_reversals():
    assert chains.top_to_random(4).reversed().to_sympy() == chains.random_to_top(4).to_sympy()
    assert chains.riffle(3).row((0, 1, 2)) == chains.Law.uniform(
        [(0, 1, 2)] * 4 + [(1, 0, 2), (1, 2, 0), (0, 2, 1), (2, 0, 1)]
    )


P3 = chain(R3)
C3 = chains.doeblin(P3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.distance(P3, -1), "t must be a whole number"),
        (lambda: verify.distance(P3, 1.5), "t must be a whole number"),
        (lambda: verify.distance(P3, 1, start=7), "7 is not a state"),
        (lambda: verify.distance(P3, 1, start={0: "1/2"}), "sums to 1/2"),
        (lambda: verify.distance(P3, 1, start=[0.5, 0.5, 0]), "not a state"),
        (lambda: verify.distance(R3, 1), "expected a chain"),
        (lambda: verify.mixing_time(C3), r"Its chain is \.chain"),
        (lambda: verify.mixing_time(P3, "-1/4"), "epsilon must lie between"),
        (lambda: verify.marginals(P3), "expected a coupling"),
        (lambda: verify.marginals(C3, []), "nothing to check"),
        (lambda: verify.marginals(C3, (0, 1)), "expected a pair"),
        (lambda: verify.meeting_time(C3, 0), "starts from a pair"),
        (lambda: verify.meeting_time(C3, (0, 3)), "3 is not a state"),
        (lambda: verify.meeting_time(C3).worst_start("median"), '"mean" or "probability"'),
        (lambda: verify.hitting_time(P3, 3), "target 3 is not a state"),
        (lambda: verify.hitting_time(P3, {0, 3}), "3 is not a state"),
        (lambda: verify.marginals(Coupling.from_matrix(P3, {})), r"pair \(0, 1\): the coupling has no row"),
        (lambda: Coupling.from_matrix(P3, {(0, 1): {(0, 0): "1/2"}}), r"pair \(0, 1\): the row sums to 1/2"),
        (lambda: Coupling.from_matrix(P3, {(0, 1): [1, 0]}), r"pair \(0, 1\).*(mapping|law)"),
        (lambda: Coupling.from_step(lambda x, y, r: (x, y), P3), "takes a chain, and then a function"),
        (lambda: Chain.from_step(lambda x, r: x), "either states or start"),
        (lambda: Chain.from_step(lambda x, r: x, 5), r"range\(5\)"),
        (lambda: Chain.from_step(lambda x, r: x, []).states, "at least one state"),
        (lambda: chains.doeblin(R3), "expected a finite chain"),
        (lambda: chains.cycle(0), "d must be a whole number"),
        (lambda: chains.cycle(5, "2/3"), "over 1 in all"),
        (lambda: chains.matchings(nx.DiGraph([(0, 1)])), "undirected"),
        (lambda: chains.graph("torus"), "grid:MxN"),
        (lambda: P3.lazy(2), "stay must lie between"),
        (lambda: P3.power(0), "at least 1"),
        (lambda: chain(parse("0 1; 0 1")).reversed(), "0 has stationary probability 0"),
        (lambda: chain(parse("1 0; 0 1"), "ab").stationary(), "closed classes are {a}, {b}"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def mirror(d):
    return chains.cycle(d).couplings["mirror"]


@pytest.mark.parametrize(
    ("limit", "value", "job"),
    [
        ("states", None, lambda: chains.hypercube(200).to_scipy()),
        ("states", None, lambda: chains.cycle(10**30).stationary()),
        ("states", 100, lambda: Chain.from_step(lambda x, r: x + 1, start=0).states),
        ("states", 100, lambda: Chain.from_step(lambda x, r: x, itertools.count()).states),
        ("states", 100, lambda: chains.matchings(chains.graph("grid:9x9")).states),
        ("states", None, lambda: chains.graph("complete:1000000")),
        ("pairs", None, lambda: verify.marginals(mirror(5000))),
        ("pairs", 20, lambda: verify.meeting_time(mirror(10**9), (0, 10**6)).mean()),
        ("transitions", None, lambda: verify.meeting_time(chains.doeblin(chains.cycle(5000))).mean()),
        ("transitions", 5, lambda: chain(R3)),
        ("draws", None, lambda: Chain.from_step(lambda x, r: r.choice(range(10**12)), start=0).row(0)),
        ("draws", 1000, lambda: chains.riffle(52).row(tuple(range(52)))),
        ("outcomes", 200_000, lambda: Chain.from_step(lambda x, r: r.choice(range(2000)), range(2000)).stationary()),
        ("bits", None, lambda: verify.distance(P3, 10**12, start=0)),
        ("bits", None, lambda: verify.distance(P3, 10**5000)),
        ("operations", 10**6, lambda: verify.distance(P3, 10**5)),
    ],
)
def test_a_job_past_a_limit_is_refused(limit, value, job):
    if value:
        setattr(chains.limits, limit, value)
    with pytest.raises(TooLarge, match=rf"past the limit of .*chains\.limits\.{limit}"):
        job()


def test_a_limit_can_be_raised():
    P, chains.limits.states = chains.cycle(50), 49
    with pytest.raises(TooLarge, match="50, past the limit of 49"):
        P.stationary()
    chains.limits.states = 50
    assert P.stationary()[0] == F(1, 50)


def test_a_few_steps_of_a_chain_too_large_to_list():
    deck = tuple(range(52))
    law = chains.top_to_random(52).after(2, deck)
    assert law[deck] == F(2, 52**2) and law.probability(lambda x: x[-1] == 51) == F(51, 52) ** 2
    chains.limits.states = 1000
    with pytest.raises(TooLarge):
        chains.top_to_random(52).after(2, deck)


def test_exploring_a_thin_chain_stops_at_its_target():
    def step(x, r):
        assert x < 700
        return x + r.choice([0, 1])

    assert verify.hitting_time(Chain.from_step(step, start=0), lambda x: x == 700, 0).mean() == 1400


def test_the_quantiles_of_a_law_with_more_states_than_a_step_may_draw():
    law = chains.Law.uniform(range(2000))
    assert Chain.from_step(lambda x, r: law.quantile(r.uniform()), range(2000)).row(0) == law


def test_a_mistyped_parameter_is_refused():
    P = chains.cycle(5, chains.parameter("p", "(0, 1/2]"))
    with pytest.raises(InputError, match="no parameter z; it has p"):
        P.at(z="1/3")
    assert P.at(p="1/3", z=1).row(0)[1] == F(1, 3)
