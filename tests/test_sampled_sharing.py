"""Sharing a sampled job among processes changes no result, and loses nothing that a sampler does."""

import importlib
import logging
import os
import signal
import sys
import threading
import warnings
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import pytest
from scipy.stats import norm

import chains
import verify
from benchmarks.planted import coupled_metropolis
from verify.sampled import replicates
from verify.sampled.effects import harmless
from verify.sampled.forks import Forks

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
run = partial(verify.sampled_overlap, starts=[(0.0, 5.0)], overlap=2e-5, samples=10**6, seed=1, vectorized=True)


def rarely(jump):
    """Y jumps by `jump()` in about twenty runs, and in none of the trials or the first chunk."""

    def coupled(x, y, rng):
        if (rare := rng.random(len(x)) < 2e-5).any():
            y[rare] -= jump()
        return x, y

    return coupled


@pytest.fixture
def forked(monkeypatch):
    """The forks that are made, as if on three cores and with no thread left by another test."""
    pids, fork = [], os.fork
    monkeypatch.setattr("threading.enumerate", lambda: [threading.current_thread()])
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0, 1, 2})
    monkeypatch.setattr("os.fork", lambda: pids.append(fork()) or pids[-1])
    yield pids
    assert not any(os.path.exists(f"/proc/{pid}") for pid in pids)


@pytest.fixture(params=[pytest.param("forks", marks=linux), "workers"])
def eager(request, monkeypatch):
    """Any job is long enough to share."""
    monkeypatch.setattr(replicates, "_WORTH_FORKS", 0)
    monkeypatch.setattr(replicates, "_WORTH_WORKERS", 0 if request.param == "workers" else 1e9)
    if request.param == "forks":
        request.getfixturevalue("forked")
        monkeypatch.setattr("verify.sampled.forks.perf_counter", count(60, 60).__next__)  # so that none is late


def test_a_job_that_only_computes_is_shared(eager, monkeypatch):
    heard, seeded = [], replicates.seeded
    expected = run(rarely(lambda: 5), workers=1).found
    monkeypatch.setattr(replicates, "seeded", lambda task, n, seed: heard.append(n) or seeded(task, n, seed))
    assert run(rarely(lambda: 5)).found == expected and sum(heard) < 500_000


def test_a_file_that_is_read_on_a_rare_branch(eager, tmp_path):
    np.array([5.0]).tofile(tmp_path / "table")
    with (tmp_path / "table").open("rb") as table:
        coupled = rarely(lambda: table.seek(0) + np.fromfile(table).sum())
        assert run(coupled).found == run(coupled, workers=1).found


def test_nothing_that_a_rare_branch_records_is_lost_or_doubled(eager, tmp_path, capsys, caplog):
    notes, counts, calls = [], np.zeros(1), 0

    def counted():
        nonlocal calls
        calls += 1

    with (tmp_path / "log").open("w") as log:
        effects = [
            (lambda: log.write("."), log.tell),
            (lambda: print(end="."), lambda: notes.extend(capsys.readouterr().out) or len(notes)),
            (lambda: logging.warning("."), lambda: len(caplog.records)),
            (lambda: notes.append("."), lambda: len(notes)),
            (lambda: np.add(counts, 1, out=counts), counts.sum),
            (counted, lambda: calls),
        ]
        for effect, size in effects:
            coupled, sizes = rarely(lambda effect=effect: (effect(), 5)[1]), [size()]
            for workers in (1, None):
                run(coupled, workers=workers)
                sizes.append(size())
            assert sizes[2] - sizes[1] == sizes[1] - sizes[0] > 0


def test_a_fault_in_a_late_chunk_is_raised_here(eager):
    with pytest.raises(chains.StepError, match="ZeroDivisionError"):
        run(rarely(lambda: 1 / 0))


MODEL = """
JUMP = 0.0
with open(__file__ + ".log", "w"):
    pass

def jump():
    return JUMP
"""


@pytest.mark.parametrize("workers", [None, 2])
def test_workers_run_the_users_module_as_it_now_is_and_not_its_file(workers, tmp_path, monkeypatch):
    monkeypatch.setattr(replicates, "_WORTH_WORKERS", 0)
    (tmp_path / f"jumps_{workers}.py").write_text(MODEL)
    monkeypatch.syspath_prepend(tmp_path)
    model = importlib.import_module(f"jumps_{workers}")
    model.JUMP = 5.0
    (log := tmp_path / f"jumps_{workers}.py.log").write_text("kept")
    assert run(rarely(model.jump), workers=workers).found == run(rarely(model.jump), workers=1).found
    assert log.read_text() == "kept"


@dataclass
class Model:
    part: object

    def __call__(self, x):
        return self.part


def test_what_may_leave_the_process(tmp_path):
    def importing():
        import sqlite3

        return sqlite3

    flows = chains.reflection(chains.metropolis(log_density=lambda x: -x * x)), chains.doeblin(chains.cycle(5, "1/3"))
    for part in (*flows, coupled_metropolis, norm(0, 1), lambda x: norm.cdf(x), {"scale": [np.eye(2)]}):
        assert harmless(Model(part)), part
    mapped = np.memmap(tmp_path / "scratch", float, "w+", shape=9)
    noisy = chains.reflection(chains.metropolis(log_density=lambda x: print(x) or -x * x))
    calls = lambda: os.system(""), lambda: sys.stdout, lambda: np.save("x", 1), np.vectorize(print), importing
    for part in (mapped, np.asarray(mapped)[1:], noisy, sys.stdout, os, np.load, [0.5] * 10**5, *calls):
        assert not harmless(Model(part)), part


@linux
@pytest.mark.parametrize("fault", ["raises", "dies", "hangs", "warns"])
def test_a_fork_that_is_unfit_gives_nothing(fault, forked):
    faults = {"raises": sys.exit, "dies": partial(os._exit, 1), "hangs": threading.Event().wait}
    with warnings.catch_warnings(action="always"), Forks(lambda i: i) as forks:
        forks.share(range(6), faults.get(fault, partial(warnings.warn, "rare")))
        assert list(map(forks.result, range(6))) == [None] * 6 and len(forked) == 2


@linux
def test_a_fork_must_repeat_the_first_chunk(forked, monkeypatch):
    monkeypatch.setattr(replicates, "_WORTH_FORKS", 0)
    monkeypatch.setattr(replicates, "harmless", lambda task: True)
    monkeypatch.setattr(replicates, "unchanging", lambda task, work: work())
    here = os.getpid()
    assert run(lambda x, y, rng: (x, y * (os.getpid() == here)), overlap=0).found == [0] and forked


@linux
def test_each_fork_does_its_share(forked, monkeypatch):
    monkeypatch.setattr("verify.sampled.forks.perf_counter", count(60, 60).__next__)
    with Forks(lambda i: (i, os.getpid())) as forks:
        forks.share(range(1, 7), int)
        a, b = forked
        assert list(map(forks.result, range(7))) == [None, None, (2, a), (3, b), None, (5, a), (6, b)]


@linux
def test_a_fork_that_hangs_ends_itself(forked, monkeypatch):
    monkeypatch.setattr("verify.sampled.forks._LIFE", 1)
    monkeypatch.setattr("verify.sampled.forks.perf_counter", count(1, 10**6).__next__)  # the parent would wait for days
    with Forks(int) as forks:
        forks.share(range(2), threading.Event().wait)
        assert forks.result(1) is None and forked


@linux
def test_nothing_is_forked_beside_another_thread(forked, monkeypatch):
    monkeypatch.setattr("threading.enumerate", lambda: [threading.current_thread(), threading.Thread()])
    with Forks(int) as forks:
        forks.share(range(6), int)
    assert not forked


@linux
def test_a_fork_runs_no_signal_handler(forked, monkeypatch):
    monkeypatch.setattr("verify.sampled.forks.perf_counter", count(60, 60).__next__)
    with Forks(int) as forks:
        forks.share(range(2), partial(signal.raise_signal, signal.SIGINT))
        assert forks.result(1) == 1 and signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
