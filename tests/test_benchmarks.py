"""The benchmark compares like with like, and says so when it does not. No test here looks at a time."""

import ast
import time
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial

import pytest

import chains
import verify
from benchmarks import __main__ as command, growth, jobs, main_job, ours, parameters, scale
from benchmarks.faults import faults, planted
from benchmarks.harness import best

ROWS = [row for table in (main_job, parameters, scale) for row in table.ROWS if row.peers and row.same]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_each_peer_gives_our_answer(row):
    answer = row.ours(row.quick, 0, nullcontext())
    for name, peer in row.peers.items():
        if "Storm" in name:
            pytest.importorskip("stormpy")
        assert row.same(answer, peer(row.quick, 0, nullcontext()))


def test_different_answers_fail_the_run(monkeypatch, capsys):
    row = replace(main_job.mean_beside_flint("ring", 8), ours=partial(ours.mean, "cycle"))
    monkeypatch.setattr(main_job, "ROWS", [row])
    assert command.main([row.name, "--quick"]) == 1
    assert "| DIFFER |" in capsys.readouterr().out


def sleeps(seconds, seed, clock):
    with clock:
        time.sleep(seconds)


def test_a_slow_peer_is_stopped_at_the_cap():
    run = best(sleeps, 1000, 0, seed=0, cap=0.05, repeat=3)
    assert run.capped and run.seconds == 0.05


def test_every_public_function_and_every_limit_has_a_job():
    timed = set().union(*map(growth.names, jobs.JOBS)) | {"claim"}  # which wraps each job
    public = {name for package in (chains, verify) for name in package.__all__}
    errors = {"InputError", "NeedsValue", "StepError", "TooLarge", "Undecided"}
    assert public - timed - errors == {"Coupling", "Verdict", "heading", "include", "limits"}
    assert jobs.PAST_LIMITS.keys() == asdict(chains.limits).keys()


def test_a_job_that_fails_or_a_limit_that_holds_nothing_back_fails_the_run(monkeypatch, capsys):
    monkeypatch.setattr(growth, "INTERFACES", {"library": growth.INTERFACES["library"]})
    monkeypatch.setattr(growth, "JOBS", {"cycle(10 - n)": 1})
    monkeypatch.setattr(growth, "PAST_LIMITS", {"pairs": "marginals(mirror(1100))", "states": "cycle(3).states"})
    assert growth.main([]) == 1
    job, _, _, _, pairs, states = capsys.readouterr().out.splitlines()[2:]
    assert [line.count("FAILED") for line in (job, pairs, states)] == [1, 0, 1]


def test_each_fault_changes_one_thing():
    tree = ast.parse("def f(x: 1 + 1):\n    return x < 2")
    assert [planted(tree, fault).split("return ")[1] for fault in faults(tree, "f.py")] == ["x <= 2", "x < 3"]
