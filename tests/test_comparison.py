from fractions import Fraction

import pytest
import reference
import strategies
from hypothesis import given

import chains
import verify

R3 = chains.Chain.from_matrix(strategies.R3)


@given(strategies.ergodic(2, 4))
def test_each_column_is_the_worst_tail_in_steps_of_the_chain(rows):
    P, n = chains.Chain.from_matrix(rows), len(rows)
    verdict = verify.side_by_side({"double": chains.doeblin(P).power(2), "maximal": chains.maximal(P)}, 3)

    def worst(coupling, t):
        return max(reference.tail(coupling, (x, y), t) for x in range(n) for y in range(n))

    assert verdict
    assert verdict.table.rows == tuple(
        (t, reference.distance(rows, t), worst(reference.doeblin(rows), t - t % 2), worst(reference.maximal(rows), t))
        for t in range(4)
    )


def test_wrong_marginals_refute_and_give_no_column():
    cheat = chains.Coupling.from_step(R3, lambda x, y, r: (0, 0))
    verdict = verify.side_by_side({"maximal": chains.maximal(R3), "cheat": cheat}, 2)
    assert (verdict.status, verdict.witness.coupling, verdict.witness.pair) == ("refuted", "cheat", (0, 0))
    assert list(verdict.bounds) == ["maximal"]
    assert verdict.bounds["maximal"][2] == Fraction(1, 9)


def test_couplings_of_one_name_each_keep_a_column():
    verdict = verify.side_by_side(chains.doeblin(chains.Chain.from_matrix(strategies.R3)) for _ in range(2))
    assert list(verdict.bounds) == ["doeblin", "doeblin (2)"]


def test_sections_of_two_lengths_need_the_chain():
    couplings = [chains.doeblin(R3).power(2), chains.doeblin(R3).power(3)]
    with pytest.raises(chains.InputError, match="chain="):
        verify.side_by_side(couplings)
    assert verify.side_by_side(couplings, 3, chain=R3).distances[3] == Fraction(65, 3294)
    assert verify.side_by_side(couplings[:1], 1).unit == 2


@pytest.mark.parametrize("other", [R3.lazy(), chains.cycle(4), R3.lazy().power(2)])
def test_couplings_of_different_chains_are_refused(other):
    with pytest.raises(chains.InputError, match="one chain"):
        verify.side_by_side([chains.doeblin(R3), chains.doeblin(other)])


def test_a_funnelweb_is_not_credited_with_single_steps():
    P = chains.Chain.from_matrix(strategies.flip("1/10"))
    web = chains.funnelweb(P, 3, root={0: "1/2", 1: "1/2"})
    bounds = verify.side_by_side({"web": web}, 6, chain=P).bounds["web"]
    assert bounds == [Fraction(64, 125) ** (t // 3) for t in range(7)]


def test_a_parameter_is_covered_over_its_range():
    P = chains.cycle(4, chains.parameter("p", "(0, 1/2]"))
    verdict = verify.side_by_side([chains.doeblin(P).power(2), chains.maximal(P)], 2)
    assert verdict
    assert "(0, 1/2]" in verdict.covers


def test_times_with_many_cases_between_them_are_taken_one_by_one():
    P = chains.cycle(5, chains.parameter("p", "(0, 1/2)"))
    chains.limits.parts = 15
    verdict = verify.side_by_side([chains.doeblin(P)], 6)
    assert verdict
    for p in Fraction(1, 5), Fraction(2, 5), Fraction(9, 20):
        assert [d.subs("p", p) for d in verdict.distances[1:]] == [verify.distance(P.at(p=p), t) for t in range(1, 7)]
