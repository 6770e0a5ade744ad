"""Facts about the checks that only a rare input shows."""

from fractions import Fraction as F

import pytest
import sympy
from flint import fmpq
from hypothesis import given, strategies as st
from strategies import R3, U2, ergodic

import chains
import verify
from chains import Chain, Coupling, Flow
from chains.core.parameters import constants
from chains.linalg.arrays import objects
from verify.exact.drift import TailCourse, least_drift

chain = Chain.from_matrix
calls = []


def test_a_map_that_counts_its_calls_out_of_sight_is_not_tabulated():
    def draw(r):
        calls.clear()
        return lambda x: calls.append(x) or len(calls) - 1

    assert Flow.from_map(chain(R3), draw).maps() is None


def test_a_map_that_changes_one_of_its_uniforms_is_not_tabulated():
    def draw(r):
        us = [r.uniform(), r.uniform()]

        def moved(x):
            us[0] = 1 - us[0]
            return int(2 * us[1])

        return moved

    assert Flow.from_map(chain(U2), draw).maps() is None


def test_a_symmetry_that_merges_two_states_is_refused():
    with pytest.raises(chains.InputError, match="takes two states to 2"):
        verify.mixing_time(chain([["1/3"] * 3] * 3, symmetries=[lambda x: max(x, 2 * (x > 0))]))


def test_two_equal_chains_are_one_chain():
    assert verify.mixing_bound(chains.maximal(chain(R3), chain(R3))) == verify.mixing_bound(chains.maximal(chain(R3)))


def test_some_particles_of_a_monotone_flow_meet_before_all_do():
    flow = chains.hypercube(3).couplings["same_bit"]
    assert verify.coalescence_time(flow, [(0, 0, 0), (0, 0, 1)]).mean() == 3


def test_the_drift_function_of_a_flow_is_listed_by_the_places_of_its_particles():
    T = verify.coalescence_time(chains.doeblin(chain(R3)))
    assert T.passage().state(0) == {0, 1, 2}


def test_two_closed_classes_and_a_way_into_both():
    witness = verify.irreducible(chain([[1, 0, 0], ["1/2", 0, "1/2"], [0, 0, 1]])).witness
    assert (witness.start, witness.target) == (0, 2)


def test_copies_that_part_with_several_memories_part_with_their_whole_chance():
    def step(x, y, m, r):
        return (z := r.choice([0, 1]), 1 - z, r.choice([0, 1]))

    witness = verify.sticky(Coupling.from_step(chain(U2), step, {0: 1})).witness
    assert (witness.next, witness.probability) == ((0, 1), F(1, 2))


def test_a_target_that_is_everything_is_hit_at_once():
    T = verify.hitting_time(chain([[1]]), 0)
    assert (T.mean(), T.tail(0), T.worst_start()) == (0, 0, 0)


def test_a_start_that_is_no_state_is_refused_at_once():
    with pytest.raises(chains.InputError, match="7 is not a state"):
        verify.hitting_time(chain(R3), 0, 7)


def test_a_time_and_a_verdict_say_what_they_cover():
    C = chains.doeblin(chain(R3))
    assert repr(verify.meeting_time(C)) == "<meeting time of doeblin, from the worst start>"
    assert repr(verify.meeting_time(C.power(2), (0, 1))).endswith("from (0, 1), in sections of 2 steps>")
    assert verify.marginals(C, [(0, 1)]).covers == "only the pair (0, 1)"
    assert "sections" not in verify.path_law(C).covers


@given(ergodic(3, 5), st.integers(50, 99))
def test_the_least_drift_function_is_one_and_none_is_less(P, percent):
    moves, rate = verify.hitting_time(chain(P), 0).passage().moves, fmpq(percent, 100)
    floor = objects([fmpq(1, 3 + i) for i in range(moves.size)])

    def ahead(values):
        return [sum((p * values[j] for j, p in moves.row(i)), fmpq(0)) / rate for i in range(moves.size)]

    if (drift := least_drift(moves, floor, rate)) is not None:
        assert list(drift) == list(map(max, floor, ahead(drift)))
    else:  # only if the tail shrinks no faster than the rate, so that the mass of Q^t / rate^t does not vanish
        values = [fmpq(1)] * moves.size
        for _ in range(30):
            values = ahead(values)
        assert max(values) >= 1


def test_a_constant_is_not_replaced_by_a_rational_just_below_it():
    p, close = chains.parameter("p"), sympy.Rational(str(sympy.sqrt(2).evalf(100))[:60])
    assert verify.at_most(sympy.sqrt(2) * p, close * sympy.sympify(p)).status != "proved"


def test_a_mapping_that_is_empty_on_one_side_is_zero_there():
    assert verify.equal({}, {0: 0}) and not verify.at_most({0: "1/2"}, {})


def test_a_constant_with_a_part_that_is_not_real_has_no_sign():
    odd = sympy.Pow(sympy.log(sympy.cos(3), evaluate=False), 0, evaluate=False)
    assert not constants.ball(odd).is_finite()


@pytest.mark.parametrize(("wait", "constant", "kind"), [(0, 2, "block"), (3, 16, "drift")])
def test_a_tail_that_halves_in_two_steps_and_not_in_one(wait, constant, kind, monkeypatch):
    """After a `wait`, the chain goes round a loop of two steps, and leaves it three times in four."""
    monkeypatch.setattr(TailCourse, "_drifting", lambda *_: None)
    rows = {-k: {1 - k: 1} for k in range(1, wait + 1)} | {0: {1: 1}, 1: {0: "1/4", 2: "3/4"}, 2: {2: 1}}
    T = verify.hitting_time(chain(rows), 2, -wait)
    found = verify.decays(T, constant, "1/2").certificate
    assert (found.kind, found.block) == (kind, 2) and not verify.decays(T, constant, "49/100")
    if wait:
        assert [row[1:] for row in found.table.rows if row[0] == str(-wait)] == [
            (T.tail(found.since), T.tail(found.since + 2))
        ]


def test_too_few_samples_for_any_rejection_are_refused():
    with pytest.raises(chains.InputError, match="nothing could be rejected"):
        verify.sampled_marginals(chains.doeblin(chain(U2)), starts=[(0, 1)], samples=10, seed=0)


def test_the_figure_of_sampled_times_draws_their_tail():
    T = verify.sampled_meeting_times(chains.doeblin(chain(U2)), start=(0, 1), samples=200, seed=0)
    points = T.figure().curves[0].points
    assert points == tuple((t, T.tail(t)) for t in range(int(T.times.max())))


def test_a_way_out_of_a_periodic_class_does_not_change_its_period():
    verdict = verify.aperiodic(chain({0: {1: "1/2", 2: "1/2"}, 1: {0: "1/2", 2: "1/2"}, 2: {2: 1}}))
    assert verdict.witness == {"state": 0, "period": 2}
