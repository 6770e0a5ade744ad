"""Facts about the engine that only a rare input shows."""

from fractions import Fraction as F

import numpy as np
import pytest
import reference
from flint import fmpz
from strategies import flip

import chains
import verify
from benchmarks.inputs import ring
from chains.linalg import powers, readings
from chains.linalg.matrix import Matrix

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
