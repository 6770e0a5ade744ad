"""Facts about draws and couplers that only a rare input shows."""

from fractions import Fraction as F

import pytest
from strategies import R3, U2

import chains
import verify
from chains import Chain


def law(draw):
    return Chain.from_step(lambda x, r: draw(r.uniform()), start=0).row(0)


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda u: int(2 * u < 1 - u), {1: F(1, 3), 0: F(2, 3)}),
        (lambda u: 6 * u // 2, dict.fromkeys(range(3), F(1, 3))),
        (lambda u: int(8 * u % 3), {0: F(3, 8), 1: F(3, 8), 2: F(1, 4)}),
        *((lambda u, c=c: (0 * u + c) // 1, {c: 1}) for c in (-4, -1, 0, 3)),
    ],
)
def test_arithmetic_on_one_uniform(draw, expected):
    assert law(draw) == expected


@pytest.mark.parametrize("options", [{"small_set": [0, 1]}, {"mu": {0: "2/3", 1: "1/3"}}])
def test_a_gamma_coupler_that_favours_some_states_is_not_taken_for_symmetric(options):
    flow = chains.gamma(chains.cycle(4, "1/5").power(2), **options)
    means = [verify.meeting_time(flow, pair).mean() for pair in flow.pairs()]
    assert not flow.symmetric and verify.meeting_time(flow).mean() == max(means)


def test_the_residual_is_the_chain_off_the_small_set_and_where_nothing_is_left():
    P, U = map(Chain.from_matrix, (R3, U2))
    assert chains.minorisation(P, [0, 1]).residual().row(2) == P.row(2)
    assert chains.minorisation(U).residual().row(0) == U.row(0)


def test_a_small_set_may_be_a_label_or_come_with_its_epsilon():
    P = Chain.from_matrix(R3)
    P.labels["low"] = {0, 1}
    assert chains.minorisation(P, "low").epsilon == chains.minorisation(P, [0, 1]).epsilon
    for small_set in (None, (0, 1)):
        given = chains.multigamma(P, [(small_set, "1/4", None)])
        assert given.row((0, 1)) == chains.gamma(P, small_set, "1/4").row((0, 1)) != chains.gamma(P).row((0, 1))


def test_a_coupler_is_named_by_what_differs_from_its_defaults():
    P = Chain.from_matrix(R3)
    names = [chains.independence(P), chains.independence(P, k=2), chains.catalytic(P), chains.catalytic(P, P.lazy())]
    assert [flow.name for flow in names] == ["independence", "independence(k=2)", "autocatalytic", "catalytic"]


def test_doeblin_joins_no_two_different_chains():
    with pytest.raises(chains.InputError, match="two copies of one chain"):
        chains.doeblin((Chain.from_matrix(U2), chains.cycle(2)))
