"""Slips that users make, each of which could give a wrong answer in silence."""

import math
from bisect import bisect
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import accumulate, cycle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sympy

import chains
import verify
from chains import Chain, Coupling, Law

ROWS = [["1/2", "1/2"], ["1/4", "3/4"]]


def swallows_a_rejection(x, r):
    try:
        return r.until(lambda r: r.choice([0, 1, 2]), lambda v: v > 0)
    except:  # noqa: E722
        return x


def swallows_a_refusal(x, r):
    try:
        return int(math.log(r.uniform()) < -1)
    except ValueError:
        return x


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda x, r: r.choice([0, 1, 2], weights={0: 0.5, 1: 0.25, 2: 0.25}), "weights of r.choice are a list"),
        (lambda x, r: r.choice(pd.Series({0: 0, 1: 1})), "pandas"),
        (lambda x, r: r.choice([0, 1, 2], [0.3, 1 - 0.7 - 0.3, 0.7]), "looks like 0"),
        (lambda x, r: bisect(list(accumulate([0.7, 0.2, 0.1])), r.uniform()) % 3, "looks like 1"),
        (swallows_a_rejection, "bare `except`"),
        (swallows_a_refusal, "Catching that error"),
    ],
)
def test_a_step_that_would_be_misread_is_refused(step, message):
    with pytest.raises(chains.StepError, match=message):
        Chain.from_step(step, range(3)).row(0)


def test_a_rejection_loop_may_shuffle_a_list_in_place():
    def step(x, r):
        deck = [0, 1, 2, 3]

        def shuffle(r):
            for i in range(3, 0, -1):
                j = r.choice(range(i + 1))
                deck[i], deck[j] = deck[j], deck[i]
            return tuple(deck)

        return r.until(shuffle, lambda d: all(card != place for place, card in enumerate(d)))

    row = Chain.from_step(step, start=(0, 1, 2, 3)).row((0, 1, 2, 3))
    assert list(row.values()) == [Fraction(1, 9)] * 9


@pytest.mark.parametrize("hashed", [True, False])
def test_a_step_that_changes_its_state_is_refused(hashed):
    @dataclass(unsafe_hash=hashed, eq=hashed)
    class Box:
        value: int

    def step(x, r):
        x.value = r.choice([0, 1])
        return x

    with pytest.raises(chains.StepError, match="in place"):
        Chain.from_step(step, start=Box(0)).stationary()


def test_a_step_may_choose_among_neighbours():
    graph = nx.path_graph(3)
    assert Chain.from_step(lambda x, r: r.choice(graph[x]), graph.nodes).stationary() == {0: "1/4", 1: "1/2", 2: "1/4"}


def test_rows_may_be_mappings():
    assert Chain.from_matrix([dict(enumerate(row)) for row in ROWS]).row(1) == {0: "1/4", 1: "3/4"}


@pytest.mark.parametrize(
    ("table", "states", "message"),
    [
        (pd.DataFrame(ROWS, columns=[1, 2]), None, "but the columns"),
        (pd.DataFrame(ROWS, index=["a", "b"], columns=["a", "b"]), ["b", "c"], "but the states"),
        (ROWS, {"sun", "rain"}, "a set has no order"),
        (["01", "10"], None, "list of numbers"),
        (ROWS, [0, math.nan], "NaN"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(table, states, message):
    with pytest.raises(chains.InputError, match=message):
        Chain.from_matrix(table, states)


def test_an_event_may_be_one_state():
    words, pairs = Law({"sun": "1/3", "rain": "2/3"}), Law({(0, 1): "1/4", (1, 1): "3/4"})
    assert words.probability("sun") == words.probability(("sun", "snow")) == Fraction(1, 3)
    assert pairs.probability((0, 1)) == pairs.probability([(0, 1)]) == Fraction(1, 4)
    assert Law.uniform(words) == {"sun": "1/2", "rain": "1/2"}


def test_a_mask_is_no_target():
    with pytest.raises(chains.InputError, match="True and False"):
        verify.hitting_time(chains.cycle(4), np.arange(4) == 2, 0)


def test_a_step_gets_the_state_as_the_chain_spells_it():
    Point = namedtuple("Point", "x y")
    P = Chain.from_step(lambda s, r: Point(s.y, s.x), [Point(0, 1), Point(1, 0)])
    assert P.row((0, 1)) == {(1, 0): 1}


def test_copies_that_leave_the_space_together_are_not_sticky():
    with pytest.raises(chains.InputError, match="out of the state space"):
        verify.sticky(Coupling.from_step(chains.cycle(3), lambda x, y, r: (9, 9)))


def test_a_hidden_counter_is_noticed_whatever_its_period():
    sites = cycle([0, 1])

    def scan(x, r):
        bit = r.choice([0, 1])
        return (x[0], bit) if next(sites) else (bit, x[1])

    with pytest.raises(chains.StepError, match="behaves differently"):
        Chain.from_step(scan, start=(0, 1)).row((0, 1))


def test_a_gap_that_rounding_explains_is_undecided():
    weight, p = [math.exp(-energy) for energy in (0, 1, 2.5)], 1 / (1 + math.exp(2))

    def metropolis(x, r):
        y = r.choice([0, 1, 2])
        return y if r.uniform() < weight[y] / weight[x] else x

    def antithetic(x, y, r, q=p):
        u = r.uniform()
        return int(u < p), int(u > 1 - q)

    coin = Chain.from_step(lambda x, r: int(r.bernoulli(p)), [0, 1])
    assert verify.reversible(Chain.from_step(metropolis, range(3))).status == "undecided"
    assert verify.marginals(Coupling.from_step(coin, antithetic)).status == "undecided"
    assert verify.marginals(Coupling.from_step(coin, partial(antithetic, q=p + 1e-9))).status == "refuted"


def test_a_tiny_exact_gap_is_refuted():
    tilted = Law({0: Fraction(1, 2) + Fraction(1, 10**30), 1: Fraction(1, 2) - Fraction(1, 10**30)})
    fair = Chain.from_step(lambda x, r: r.choice([0, 1]), [0, 1])
    assert verify.marginals(Coupling.from_step(fair, lambda x, y, r: (r.choice(tilted),) * 2)).status == "refuted"


def test_labels_that_are_equal_are_matched():
    frame = pd.DataFrame([row[::-1] for row in ROWS], columns=[1.0, 0.0])
    assert Chain.from_matrix(frame).row(1) == {0: "1/4", 1: "3/4"}


def test_a_weight_that_no_edge_has_is_refused():
    with pytest.raises(chains.InputError, match="no edge"):
        Chain.from_graph(nx.path_graph(3), weight="cost")


def test_a_law_is_a_start_and_never_a_state():
    assert Chain.from_step(lambda x, r: x, start=Law.uniform("ab")).states == ("a", "b")
    with pytest.raises(chains.StepError, match="not one of the states"):
        Chain.from_step(lambda x, r: Law.uniform("ab"), start="a").row("a")


def test_a_threshold_may_be_irrational():
    flip = Chain.from_matrix([["9/10", "1/10"], ["1/10", "9/10"]])  # d(t) = 0.8^t / 2
    assert verify.mixing_time(flip, 1 / (2 * sympy.E)) == math.ceil(-1 / math.log(0.8))


def test_a_sympy_float_keeps_its_digits():
    assert verify.equal(sympy.Float("1e-400"), 0).status == "refuted"


def test_a_limit_that_only_some_starts_attain_is_never_reached():
    rows = {"a": {"a": "1/2", "hit": "1/8", "lost": "3/8"}, "b": {"hit": 1}, "hit": {"hit": 1}, "lost": {"lost": 1}}
    assert verify.hitting_time(Chain.from_matrix(rows), "hit", "a").quantile("3/4") == math.inf
    stuck = {"a": {"a": "1/2", "hit": "1/2"}, "b": {"hit": 1}, "hit": {"hit": 1}}
    assert verify.hitting_time(Chain.from_matrix(stuck), "hit").quantile(0) == math.inf


def test_states_reached_at_one_value_are_followed_at_the_others():
    p = chains.parameter("p")
    P = Chain.from_step(lambda x, r: {0: 1 if 2 * p < 1 else 0, 1: 1 if 2 * p < 1 else 2, 2: 2}[x], start=0)
    assert P.states == (0, 1, 2) and "for some values" in repr(P)


def test_a_hitting_time_explores_no_further_than_its_target():
    walk = Chain.from_step(lambda x, r: x + r.choice([-1, 1]), start=3)
    assert verify.hitting_time(walk, lambda x: x in (0, 10), 3).mean() == 3 * 7


def test_chains_that_differ_in_one_row_give_no_bound():
    other = Chain.from_matrix([ROWS[0], ROWS[0]])
    with pytest.raises(chains.InputError, match="two different chains"):
        verify.mixing_bound(chains.maximal(Chain.from_matrix(ROWS), other))


def test_lists_of_different_lengths_are_not_compared():
    with pytest.raises(chains.InputError, match="one length"):
        verify.equal([1, 2], [1, 2, 3])


def test_a_generator_behind_a_lazy_import_is_seen(tmp_path, monkeypatch):
    (tmp_path / "own_coins.py").write_text("import random\nrng = random.Random(0)")
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    exec("lazy from own_coins import rng\ndef step(x, r): return int(rng.random() < 1e-9)", names)
    with pytest.raises(chains.StepError, match="generator of its own"):
        Chain.from_step(names["step"], [0, 1]).row(0)


def test_a_frozendict_is_a_state_and_no_law():
    up, down = frozendict(a=1, b=0), frozendict(b=1, a=0)
    P = Chain.from_step(lambda x, r: r.choice({up, down}), start=up)
    assert set(P.states) == {up, down} and P.after(0, up) == {up: 1}
    assert verify.meeting_time(chains.doeblin(P), (up, down)).mean() == verify.hitting_time(P, down, up).mean() == 2


@pytest.mark.parametrize("slots", [False, True])
def test_a_state_that_is_changed_in_place_is_refused(slots):
    @dataclass(slots=slots, eq=False)
    class Switch:
        on: bool

    def flips(x, r):
        x.on = not x.on
        return x

    with pytest.raises(chains.StepError, match="changes its state in place"):
        verify.aperiodic(Chain.from_step(flips, [Switch(False), Switch(True)]))


def test_a_number_with_attributes_that_is_changed_in_place_is_refused():
    class Site(int):
        pass

    def flips(x, r):
        x.on = not x.on
        return x

    (site := Site(0)).on = False
    with pytest.raises(chains.StepError, match="changes its state in place"):
        verify.aperiodic(Chain.from_step(flips, [site]))
