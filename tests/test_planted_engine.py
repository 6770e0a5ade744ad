"""Facts about the engine that only a rare input shows."""

from fractions import Fraction as F

import numpy as np
import pytest
import reference
from flint import fmpq, fmpz
from strategies import flip

import chains
import verify
from benchmarks.inputs import ring
from chains.linalg import powers, readings, stationary
from chains.linalg.matrix import Matrix
from chains.linalg.operators import Transposed

chain = chains.Chain.from_matrix


def test_a_start_is_rounded_from_its_fraction():
    block = powers.Floats(Matrix.identity(2), np.arange(2), []).block(np.array([[fmpz(1)], [fmpz(2)]]), fmpz(3))
    for value, truth in zip(block.values[:, 0], (F(1, 3), F(2, 3))):
        assert 0 < abs(F(value) / truth - 1) <= block.error < 1e-15


@pytest.mark.parametrize("sign", [1, -1])
def test_a_threshold_between_two_floats(sign, monkeypatch):
    """d(1) = 1/4 is a float, so an enclosure of no width is right. The threshold rounds to 1/4."""
    monkeypatch.setattr(readings, "_widened", lambda value, slack: (value, value))
    assert verify.mixing_time(chain(flip("1/4")), F(1, 4) + F(sign, 2**60)) == (1 if sign > 0 else 2)


def test_columns_that_sum_to_one_in_floats_alone_give_no_uniform_law():
    e = F(1, 10**30)
    P = [[F(1, 2), F(1, 2), 0], [0, F(1, 2), F(1, 2)], [F(1, 2) + e, 0, F(1, 2) - e]]
    assert list(chain(P).stationary().values()) == reference.stationary(P) != [F(1, 3)] * 3


def test_the_worst_start_of_a_chain_that_floats_can_rank():
    rows = ring(40, 4)
    P = [[row.get(y, 0) for y in range(40)] for row in rows]
    Q = chain(P)
    each = [verify.distance(Q, 12, x) for x in range(40)]
    assert verify.worst_start(Q, 12) == each.index(max(each)) > 0 and verify.distance(Q, 12) == max(each)


def test_of_two_tails_that_floats_confuse_one_may_be_above_the_threshold():
    gap = F(1, 10**40)
    P = chain({"a": {"a": F(1, 2) + gap, 0: F(1, 2) - gap}, "b": {"b": F(1, 2), 0: F(1, 2)}, 0: {0: 1}})
    assert verify.hitting_time(P, 0).quantile(F(1, 8)) == 4


def test_a_curve_from_a_law_crosses_where_that_law_does():
    P = chain(flip("1/4"))
    law = P.structure.vector(P.initial({0: "5/8", 1: "3/8"}))  # 1/8 from uniform, and halved at each step
    line = readings.Distances(Transposed(P.matrix()), P.structure.stationary, [], law)
    assert line.first_time(fmpq(1, 30)) == 2


def test_a_start_that_is_no_float_is_enclosed():
    starts = Matrix.from_rows([{0: fmpq(1, 3)}], range(1), 1)
    (low,), (high,) = readings.Masses(Matrix.identity(1), starts).enclose(powers.Block(np.ones((1, 1))))
    assert F(low) < F(1, 3) < F(high)


def test_hitting_times_certify_nothing_unless_they_drift_at_every_state():
    P = chain([["1/2", "1/4", "1/4"], ["1/2", "1/2", 0], ["1/1000", 0, "999/1000"]])
    others, x = np.array([False, True, True]), np.array([0.5, 0.25, 0.25])
    assert stationary.certified_error(P.matrix(), others, x, np.array([0, 2.0, 2.0])) == np.inf
    assert stationary.certified_error(P.matrix(), others, x, np.array([0, 2.0, 1000.0])) > 0.7


def test_a_drift_that_rounding_could_explain_certifies_nothing():
    """Each of 200 terms may be rounded, which on times of 1e14 is more than the drift of 1."""
    e = F(1, 10**14)
    P = chain({x: {0: e} | dict.fromkeys(range(1, 201), (1 - e) / 200) for x in range(201)})
    others = np.arange(201) > 0
    assert stationary.certified_error(P.matrix(), others, others / 200, others * 1e14) == np.inf


@pytest.mark.parametrize(
    "P",
    [
        chains.cycle(30, "1/2", "1/5"),
        chain({x: {max(x - 1, 0): F(x + 1, 100), x + 1: 1 - F(x + 1, 100)} for x in range(30)} | {30: {29: 1}}),
    ],
    ids=["doubly stochastic", "reversible"],
)
def test_an_evident_stationary_law_needs_no_linear_system(P, monkeypatch):
    monkeypatch.setattr("chains.core.structure.solved_vector", None)
    pi = P.stationary()
    assert P.after(1, pi) == pi


def test_laws_are_not_compared_past_the_limit_on_bits():
    P = chain(dict(enumerate(ring(60, 1))))
    P.stationary()
    chains.limits.bits = 3000
    with pytest.raises(chains.TooLarge, match="to compare laws"):
        verify.distance(P, 0, 0)


def test_a_search_that_would_walk_too_far_is_refused():
    chains.limits.operations = 10**8
    with pytest.raises(chains.TooLarge, match="to follow the chain"):
        verify.hitting_time(chains.cycle(14_000, "1/3"), 0).quantile("1/4")
