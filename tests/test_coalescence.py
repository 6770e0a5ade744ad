import math
from fractions import Fraction

import pytest
import reference
import strategies
from hypothesis import given, strategies as st

import chains
import verify


def plainly(flow):
    """The same flow, with nothing known about it that a fast path could use."""
    return chains.Flow(flow.chain, flow.move)


@given(strategies.matrices(1, 4))
def test_independent_particles_agree_with_the_chain_on_tuples(rows):
    n = len(rows)

    def step(xs, r):
        moved = {x: r.choice(range(n), rows[x]) for x in sorted(set(xs))}
        return tuple(moved[x] for x in xs)

    start = tuple(range(n))
    expected = verify.hitting_time(chains.Chain.from_step(step, start=start), lambda xs: len(set(xs)) == 1, start)
    flow = chains.Flow.independent(chains.Chain.from_matrix(rows))
    for T in map(verify.coalescence_time, (flow, plainly(flow))):
        assert (T.mean(), T.tail(2), T.probability()) == (expected.mean(), expected.tail(2), expected.probability())


@given(strategies.matrices(2, 5))
def test_a_random_map_agrees_with_moving_the_particles(rows):
    flow = chains.Flow.inverse_cdf(chains.Chain.from_matrix(rows))
    fast, slow = verify.coalescence_time(flow), verify.coalescence_time(plainly(flow))
    assert (fast.mean(), fast.tail(3), fast.probability()) == (slow.mean(), slow.tail(3), slow.probability())
    assert fast.tail(3) >= verify.meeting_time(flow).tail(3)


@given(strategies.matrices(2, 4))
def test_two_particles_coalesce_when_they_meet(rows):
    T = verify.coalescence_time(chains.doeblin(chains.Chain.from_matrix(rows)), [0, 1, 1])
    assert T.tail(3) == reference.tail(reference.doeblin(rows), (0, 1), 3)


def test_the_hypercube_coalesces_when_every_coordinate_is_collected():
    assert verify.coalescence_time(chains.hypercube(6).couplings["same_bit"]).mean() == sum(
        Fraction(6, k) for k in range(1, 7)
    )


def test_memory_and_units_are_kept():
    flow = chains.cycle(4, "1/3").couplings["third_way"]
    assert verify.coalescence_time(flow, {0, 2}).probability() == Fraction(1, 3)
    assert verify.coalescence_time(flow).mean() == math.inf
    double = verify.coalescence_time(flow.power(2), {0, 2})
    assert (double.unit, double.tail(2)) == (2, verify.meeting_time(flow, (0, 2)).tail(4))


def test_bad_input_is_named():
    P = chains.cycle(4)
    for flow, particles, message in [
        (chains.maximal(P), None, "two copies only"),
        (chains.doeblin(P), [], "empty"),
        (chains.doeblin(P), 3, "collection"),
        (chains.doeblin(P), [9], "not a state"),
        (chains.Flow.from_map(P, lambda r: lambda x: x + 1), None, "4 is not a state"),
    ]:
        with pytest.raises(chains.InputError, match=message):
            verify.coalescence_time(flow, particles).mean()


def test_too_many_independent_particles_are_refused():
    chains.limits.outcomes = 10_000
    with pytest.raises(chains.TooLarge):
        verify.coalescence_time(chains.doeblin(chains.cycle(40))).mean()


@pytest.mark.parametrize(
    "move",
    [
        lambda r, m, xs: (m, [r.choice(range(3)) for _ in xs]),
        lambda r, m, xs: (m, r.each(lambda x: x if x == xs[0] else r.choice(range(3)), xs)),
    ],
    ids=["parting", "with a leader"],
)
def test_a_move_that_is_no_flow_is_refused(move):
    with pytest.raises(chains.InputError, match="order must not matter"):
        verify.coalescence_time(chains.Flow(chains.cycle(3, "1/3"), move)).mean()


@given(
    st.integers(2, 5).flatmap(lambda n: st.lists(st.lists(st.integers(0, n - 1), min_size=n, max_size=n), min_size=1)),
    st.booleans(),
)
def test_random_maps_whether_or_not_they_keep_the_order(maps, monotone):
    maps = list(map(sorted, maps)) if monotone else maps
    P = chains.Chain.from_step(lambda x, r: r.choice(maps)[x], range(len(maps[0])))
    flow = chains.Flow.from_map(P, lambda r: r.choice(maps).__getitem__)
    fast, slow = verify.coalescence_time(flow), verify.coalescence_time(plainly(flow))
    assert (fast.mean(), fast.tail(2), fast.probability()) == (slow.mean(), slow.tail(2), slow.probability())
    assert fast.worst_start() == set(P.states)


@pytest.mark.parametrize("weight", [2, "1/2"])
def test_a_spin_system_whether_or_not_it_is_monotone(weight):
    flow = chains.ising(chains.graph("cycle:3"), weight).couplings["monotone"]
    assert verify.coalescence_time(flow).mean() == verify.coalescence_time(plainly(flow)).mean()


@pytest.mark.parametrize("leq", [lambda x, y: True, lambda x, y: x == y, lambda x, y: x == y or x == 0])
def test_a_kept_relation_that_is_no_order_with_two_ends_is_not_used(leq):
    maps = [[0, 0, 2], [0, 1, 0], [0, 1, 2]]
    P = chains.Chain.from_step(lambda x, r: r.choice(maps)[x], range(3))
    P.leq = leq
    assert verify.coalescence_time(chains.Flow.from_map(P, lambda r: r.choice(maps).__getitem__)).mean() == Fraction(
        9, 2
    )


def test_a_monotone_flow_needs_only_its_two_ends():
    chains.limits.states = 300  # fewer than the sets of places that occur
    flow = chains.ising(chains.graph("cycle:6"), 2).couplings["monotone"]
    assert verify.coalescence_time(flow).mean() == verify.meeting_time(flow, ((-1,) * 6, (1,) * 6)).mean()
