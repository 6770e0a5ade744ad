"""Flows, memory, and the draws that couplers are written with."""

import math
import random
from fractions import Fraction as F
from functools import partial
from itertools import count, cycle, pairwise

import numpy as np
import pytest
from hypothesis import given, strategies as st
from strategies import R3, U2, matrices

import chains
import verify
from chains import Chain, Coupling, Flow, InputError, StepError

r3, u2, u3 = map(Chain.from_matrix, (R3, U2, [["1/3"] * 3] * 3))


def test_a_map_that_keeps_its_first_bit():
    def draw(r):
        kept = []

        def keeping(x):
            if not kept:
                kept.append(r.choice([0, 1]))
            return kept[0]

        return keeping

    flow = Flow.from_map(u2, draw)
    assert verify.marginals(flow)
    assert verify.meeting_time(flow).tail(1) == verify.meeting_time(flow, (0, 1)).tail(1) == 0


def test_a_memory_that_may_say_opposite_for_ever():
    def step(x, y, opposite, r):
        a = r.choice([0, 1])
        return a, a if x == y else 1 - a if opposite else r.choice([0, 1]), opposite

    coupling = Coupling.from_step(u2, step, memory={True: "1/4", False: "3/4"})
    assert [verify.meeting_time(coupling).tail(t) for t in range(5)] == [F(1, 4) + F(3, 4) / 2**t for t in range(5)]
    assert verify.mixing_bound(coupling) == math.inf


def test_a_memory_that_holds_the_next_step():
    flow = Flow(u2, lambda r, m, xs: (r.choice([0, 1]), (m,) * len(xs)), lambda r: r.choice([0, 1]))
    assert verify.path_law(flow, (0, 1))
    assert "memory" in verify.marginals(flow).witness


def test_the_three_ways_on_the_cycle():
    ways = chains.cycle(5, "1/3").couplings
    assert all(verify.marginals(ways[name]) for name in ("first_way", "second_way", "third_way"))
    assert verify.meeting_time(ways["first_way"], (0, 2)).probability() == 0
    assert [verify.meeting_time(ways["second_way"], (0, y)).mean() for y in (1, 2)] == [F(63, 11), F(72, 11)]
    assert verify.meeting_time(ways["third_way"], (1, 4)).probability() == 0
    p = F(1, 5)
    assert verify.meeting_time(chains.cycle(4, p).couplings["third_way"], (0, 2)).probability() == p / (2 - 3 * p)


@given(matrices(2, 3), st.integers(1, 3), st.sampled_from([Flow.inverse_cdf, lambda P: chains.catalytic(P, start=0)]))
def test_a_power_moves_as_its_rows_say(P, n, build):
    flow = build(Chain.from_matrix(P))
    power = flow.power(n)
    moved = Flow(power.chain, power.move, power.first_memory)
    assert moved.row((0, 1)) == power.row((0, 1)) == flow.after(n, (0, 1))


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3)), max_size=4), st.booleans())
def test_fold_is_a_loop(recipe, inner_until):
    def stage(cut, shift):
        def run(r, x):
            if inner_until:
                x += r.until(lambda r: r.choice(range(3)), lambda v: v != x % 3)
            return r.where(r.uniform() * 6 < cut, x + shift, 2 * x) % 5

        return run

    stages = [stage(*each) for each in recipe]
    stages += stages[:1]

    def loop(x, r):
        x += r.choice([0, 1])
        for each in stages:
            x = each(r, x)
        return x % 5

    folded = Chain.from_step(lambda x, r: r.fold(stages, x + r.choice([0, 1])) % 5, range(5))
    assert folded.row(1) == Chain.from_step(loop, range(5)).row(1)


def test_a_uniform_cannot_leak_into_a_fold():
    def step(x, r):
        u = r.uniform()
        return r.fold([lambda r, value: int(u < 0.5)], x)

    with pytest.raises(StepError, match="drawn outside"):
        Chain.from_step(step, [0, 1]).row(0)


@pytest.mark.parametrize("coupler", [chains.gamma, chains.independence, lambda flow: chains.funnelweb(flow, 3)])
def test_a_coupler_does_not_hide_a_faulty_flow(coupler):
    lazy = Flow.from_map(r3, lambda r: lambda x: r.choice([x, x, 0, 1, 2]))
    assert not verify.marginals(coupler(lazy))
    stray = coupler(Flow.from_map(r3, lambda r: lambda x: random.randrange(1) + r3.sample(r, x)))
    for _ in range(2):
        with pytest.raises(StepError, match="global generator"):
            stray.row((0, 1))


def test_trajectories_of_a_finite_flow():
    P = chains.cycle(9)
    path = chains.trajectories(chains.catalytic(P), P.states, 300, seed=1)
    assert path[0] == P.states and len(set(path[-1])) == 1
    for before, after in pairwise(path):
        assert all(P.density(x, y) for x, y in zip(before, after))
        assert len(set(zip(before, after))) == len(set(before))


def alternating(r):
    pool = cycle([r.choice(range(3)), r.choice(range(3))])
    return lambda x: next(pool)


def wrong_after_a_jump(r):
    z, last = r.choice(range(3)), None

    def moved(x):
        nonlocal last
        jumped, last = (last, x) == (0, 2), x
        return 0 if jumped else z

    return moved


def wrong_at_the_second_call(r):
    return partial(lambda z, calls, x: 0 if next(calls) == 1 and x != 1 else z, r.choice(range(3)), count())


@pytest.mark.parametrize("draw", [alternating, wrong_after_a_jump, wrong_at_the_second_call])
def test_a_map_that_keeps_something_goes_pair_by_pair(draw):
    flow = Flow.from_map(u3, draw)
    assert flow.maps() is None
    assert bool(verify.marginals(flow)) == (draw is alternating)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda images: images.__getitem__,
        lambda images: dict(enumerate(images)).get,
        lambda images: partial(list.__getitem__, images),
        lambda images: lambda x, table=np.array(images): table[x],  # noqa: B008
    ],
)
def test_a_map_that_keeps_nothing_is_tabulated(wrap):
    flow = Flow.from_map(r3, lambda r: wrap([r3.sample(r, x) for x in range(3)]))
    assert flow.maps() and verify.meeting_time(flow).mean() == verify.meeting_time(chains.doeblin(r3)).mean()


def test_a_first_memory_may_be_a_law_and_places_a_list():
    flow = Flow(u2, lambda r, m, xs: (r.choice([0, 1]), [m] * len(xs)), {0: "1/2", 1: "1/2"})
    assert verify.path_law(flow) and verify.coalescence_time(flow).mean() == 1


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Flow(u3, lambda r, m, xs: (m, xs), first_memory=0), "is a law"),
        (lambda: Flow.from_map(u3, {0: 1}), "a function draw"),
        (lambda: Flow(u3, lambda r, m, xs: xs), r"must return \(m, ys\)"),
        (lambda: Flow(u3, lambda r, m, xs: (m, (0, 0))), "with 3 places"),
        (lambda: Flow(u3, lambda r, m, xs: (1, xs)), "no first_memory"),
    ],
)
def test_a_misshapen_flow_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        verify.coalescence_time(build()).mean()


def test_a_symmetry_of_the_power_alone_is_not_used():
    rows = [["1/2", 0, "1/2", 0]] * 2 + [[0, "1/2", 0, "1/2"]] * 2
    P = Chain.from_matrix(rows, symmetries=[lambda x: (x + 1) % 4])
    with pytest.raises(InputError, match="is false"):
        verify.meeting_time(Flow.independent(P).power(2)).mean()


@given(matrices(2, 5))
def test_inverse_cdf_by_its_cuts_by_its_table_and_by_replay(rows):
    P = Chain.from_matrix(rows)
    flow = Flow.inverse_cdf(P)
    replayed = Flow(P, flow.move)
    assert flow.maps() and all(flow.row(pair) == replayed.row(pair) for pair in flow.pairs())
    S, T = map(verify.meeting_time, (flow, replayed))
    assert (S.tail(2), S.mean()) == (T.tail(2), T.mean()) and verify.marginals(flow) and verify.marginals(replayed)


def flipping(r):
    u = r.uniform()

    def moved(x):
        nonlocal u
        u = 1 - u
        return int(3 * u)

    return moved


def taking_turns(r):
    u, v = r.uniform(), r.uniform()

    def moved(x):
        nonlocal u, v
        u, v = v, u
        return int(3 * u)

    return moved


def its_own_uniform(r):
    return lambda x: int(3 * r.uniform())


def a_coin_after_a_split(r):
    u = r.uniform()
    return lambda x: 0 if u < F(1, 3) else r.choice([1, 2])


@pytest.mark.parametrize("draw", [flipping, taking_turns, its_own_uniform, a_coin_after_a_split])
def test_a_map_with_uniforms_that_is_not_one_function_of_x_goes_pair_by_pair(draw):
    flow = Flow.from_map(u3, draw)
    assert flow.maps() is None and verify.marginals(flow) and verify.meeting_time(flow).tail(1) > 0


def test_shared_uniforms_are_tabulated():
    def draw(r):
        us = [r.uniform(), 1 - r.uniform()]
        return lambda x: int(3 * us[x % 2])

    flow = Flow.from_map(u3, draw)
    assert len(flow.maps()[1]) == 9 and verify.meeting_time(flow).mean() == F(11, 5)
    assert not verify.marginals(Flow.from_map(r3, draw))


def test_a_uniform_that_only_picks_the_map_is_like_any_other_draw():
    def draw(r):
        k = int(r.uniform() * 300)
        return lambda x: (x + k) % 3

    assert Flow.from_map(u3, draw).maps()
