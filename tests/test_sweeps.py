import importlib
import itertools
import os
import threading
import time

import joblib
import pytest

import chains
import verify
from verify import Verdict
from verify.scripts import workers


def identity_contracts():
    def check(G):
        P = chains.colourings(G, 2 * max(d for _, d in G.degree) + 1, improper=True)
        return verify.contraction(P.couplings["identity"])

    return check


def where():
    return lambda case: Verdict("proved", "", process=os.getpid(), states=chains.limits.states)


def test_the_witness_is_the_first_case_that_fails_for_any_number_of_workers():
    verdicts = [verify.sweep(identity_contracts(), chains.graphs(3), workers=n) for n in (None, 1, 2)]
    assert len(set(map(repr, verdicts))) == 1 and "2 vertices with the edge 0-1" in verdicts[0].reason
    assert all(
        list(v.witness.case.edges) == [(0, 1)] and v.witness.after == 1 and len(v.results) == 3 for v in verdicts
    )


@pytest.mark.parametrize("n", [1, 2])
def test_a_case_that_is_too_large_is_listed_and_limits_reach_the_workers(n, monkeypatch):
    monkeypatch.setattr(chains.limits, "states", 20)
    verdict = verify.sweep(lambda k: verify.irreducible(chains.hypercube(k)), [1, 5, 4, 6], workers=n)
    assert verdict.status == "undecided" and verdict.unsettled == [5, 6]
    assert "limit of 20" in verdict.exhibits[0].rows[0][1]
    later = verify.sweep(lambda d: verify.aperiodic(chains.cycle(d, "1/2")), [3, 21, 4], workers=n)
    assert later.witness.case == 4 and later.unsettled == [21]


def test_a_small_sweep_stays_here_and_a_long_one_moves(monkeypatch):
    assert {v.process for _, v in verify.sweep(where(), range(50)).results} == {os.getpid()}
    monkeypatch.setattr(workers, "_PATIENCE", 0.01)
    check = where()
    moved = verify.sweep(lambda case: time.sleep(0.01) or check(case), range(6))
    assert moved.results[0][1].process == os.getpid()
    assert moved.results[-1][1].process != os.getpid() or joblib.cpu_count() == 1


def test_what_cannot_be_sent_is_checked_here():
    lock, check = threading.Lock(), where()
    assert verify.sweep(lambda case: lock and check(case), range(3), workers=2)
    assert verify.sweep(check, [lock, 1], workers=2)


@pytest.mark.parametrize("n", [1, 2])
def test_an_error_names_its_case_unless_an_earlier_case_fails(n):
    def check(d, p):
        return verify.aperiodic(chains.cycle(d, p))

    with pytest.raises(chains.InputError, match=r"for the case \(5, 2\)"):
        verify.sweep(check, [(3, "1/2"), (5, 2)], workers=n)
    assert verify.sweep(check, [(4, "1/2"), (5, 2)], workers=n).witness.case == (4, "1/2")


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([2], "only the case 2"),
        ([2, 3], "only the cases 2 and 3"),
        ([2, 4, 5], "only the cases 2, 4 and 5"),
        ([2, 3, 4], "only these 3 cases, from 2 to 4"),
        (range(0, 20, 2), "only these 10 cases, first 0 and last 18"),
        ([0, 1, 2, 3, 3, 5, 6], "only these 7 cases, first 0 and last 6"),
    ],
)
def test_a_sweep_claims_no_case_that_it_skipped(cases, words):
    assert verify.sweep(where(), cases).covers == words


def test_an_unknown_status_is_no_proof():
    with pytest.raises(chains.InputError, match="not a verdict"):
        verify.sweep(lambda status: Verdict(status, ""), ["proved", "failed"])


def test_a_statistical_verdict_never_becomes_a_proof():
    assert verify.sweep(lambda status: Verdict(status, ""), ["proved", "consistent"]).status == "consistent"
    assert verify.sweep(lambda status: Verdict(status, ""), ["proved", "rejected"]).status == "rejected"


@pytest.mark.parametrize(
    "check, cases",
    [(where(), []), (lambda case: True, [1]), (lambda case: None, [1]), ([1], where()), (verify.equal, [1])],
)
def test_bad_input(check, cases):
    with pytest.raises(chains.InputError):
        verify.sweep(check, cases)


def test_on_a_local_dask_cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(chains.limits, "states", 12_345)
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        remote = set(client.run(os.getpid).values())
        places = verify.sweep(where(), range(6))
        verdict = verify.sweep(identity_contracts(), chains.graphs(3))
    assert all(v.process in remote and v.states == 12_345 for _, v in places.results)
    assert repr(verdict) == repr(verify.sweep(identity_contracts(), chains.graphs(3), workers=1))


def test_parameters_reach_the_workers():
    w = chains.parameter("w", "[1, oo)")
    verdicts = [
        verify.sweep(lambda G: verify.contraction(chains.ising(G, w).couplings["monotone"]), chains.graphs(3), n)
        for n in (1, 2)
    ]
    assert verdicts[0].witness.w > 3 and len({(repr(v), v.results[-1][1].rate) for v in verdicts}) == 1


MODEL = """
import functools, os, verify

LIMIT = 10

def check(n):
    return verify.Verdict(verify.at_most(n, LIMIT).status, "", process=os.getpid())

@functools.cache
def remembered(n):
    return check(n) if n < 3 or remembered(n - 1) else None
"""


@pytest.mark.parametrize("name", ["check", "remembered"])
def test_workers_run_the_users_module_as_it_now_is_and_not_its_file(name, tmp_path, monkeypatch):
    (tmp_path / f"model_{name}.py").write_text(MODEL)
    monkeypatch.syspath_prepend(tmp_path)
    model = importlib.import_module(f"model_{name}")
    model.LIMIT = 2
    verdict = verify.sweep(getattr(model, name), range(4), workers=2)
    assert verdict.witness.case == 3 and os.getpid() not in {v.process for _, v in verdict.results}


def test_the_cases_of_a_worker_that_dies_are_checked_here():
    here = os.getpid()
    assert verify.sweep(lambda n: verify.equal(n, n) if os.getpid() == here else os._exit(1), range(3), workers=2)


def test_every_case_up_to_the_limit_is_checked_and_more_are_refused(monkeypatch):
    monkeypatch.setattr(chains.limits, "states", 5)
    assert verify.sweep(lambda k: verify.at_most(k, 3), range(5)).witness.case == 4
    with pytest.raises(chains.TooLarge, match="cases"):
        verify.sweep(where(), itertools.count())


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_sweep_that_stops_while_a_case_is_on_its_way_prints_no_traceback(monkeypatch):
    manager = importlib.import_module("joblib.externals.loky.process_executor")._ExecutorManagerThread
    receive = manager.process_result_item
    monkeypatch.setattr(manager, "process_result_item", lambda *args: receive(*args) or time.sleep(0.2))
    assert verify.sweep(lambda k: verify.at_most(k, -1), range(40), workers=2).witness.case == 0
