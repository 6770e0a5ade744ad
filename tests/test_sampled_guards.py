"""Samplers that misbehave are refused, or make no difference; and the seed alone fixes a result."""

import random
import subprocess
import sys
import threading
from functools import partial
from itertools import count

import numpy as np
import pytest

import chains
import verify
from benchmarks.planted import CASES, apart, coupled_metropolis, metropolis, reflected, walk
from chains.work import listener

PAIR = apart(1, 2)
CHECKS = {
    "marginals": lambda f, **k: verify.sampled_marginals(f, walk, [PAIR], **k),
    "paths": lambda f, **k: verify.sampled_paths(f, walk, [PAIR], 2, **k),
    "sticky": lambda f, **k: verify.sampled_sticky(f, [PAIR[1]], **k),
    "overlap": lambda f, **k: verify.sampled_overlap(f, starts=[PAIR], overlap=0.5, **k),
    "meeting": lambda f, **k: verify.sampled_meeting_times(f, walk, PAIR[1], max_steps=10, **k),
}
every_check = pytest.mark.parametrize(
    "check", [partial(f, samples=3000, seed=1, vectorized=True) for f in CHECKS.values()], ids=list(CHECKS)
)
own, calls = np.random.default_rng(0), count()


def spoilt(x, y, rng):
    x, y = reflected(x, y, rng)
    return x, np.where(rng.random((len(y), 1)) < 0.01, np.nan, y)


@every_check
@pytest.mark.parametrize(
    ("coupled", "message"),
    [
        (spoilt, "NaN"),
        (lambda x, y, rng: (x, y + np.inf), "infinity"),
        (lambda x, y, rng: None, r"must return \(x, y\)"),
        (lambda x, y, rng: (x, y[:, 0]), "sizes"),
        (lambda x, y, rng: (x[0], y[0]), "leading axis|sizes"),
        (lambda x, y, rng: 1 / 0, "ZeroDivisionError.*test_sampled_guards.py"),
        (lambda x, y, rng: reflected(x, y, np.random), "global generator"),
        (lambda x, y, rng: reflected(x + 0 * random.random(), y, rng), "global generator"),
        (lambda x, y, rng: reflected(x, y, own), "generator of its own"),
        (lambda x, y, rng: reflected(x, y, np.random.default_rng(5)), "never draws from rng"),
        (lambda x, y, rng: reflected(x + 1e-9 * next(calls), y, rng), "keeps something"),
        (lambda x, y, rng: (x + rng.normal(), y), "replicates are not independent"),
        (lambda x, y, rng: (walk(x, rng), y + (rng.random(len(y)) < rng.random())[:, None]), "not independent"),
    ],
)
def test_a_faulty_sampler_is_an_error(check, coupled, message):
    with pytest.raises(chains.StepError, match=message):
        check(coupled)


@every_check
def test_writing_in_place_or_to_a_scratch_array_changes_nothing(check):
    scratch = np.empty((2, 3000, 2))

    def in_place(x, y, rng):
        x[:], y[:] = reflected(x, y, rng)
        return x, y

    def reusing(x, y, rng):
        scratch[:, : len(x)] = reflected(x, y, rng)
        return scratch[0, : len(x)], scratch[1, : len(x)]

    assert repr(check(in_place)) == repr(check(reusing)) == repr(check(reflected))


def test_a_draw_with_no_size_shows_in_any_coordinate():
    def coupled(x, y, rng):
        x[:, 5] = rng.normal()
        return x, walk(y, rng)

    with pytest.raises(chains.StepError, match="not independent"):
        verify.sampled_marginals(coupled, walk, [apart(1, 50)], 1000, seed=1, vectorized=True)


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_choice_for_a_whole_batch_is_an_error_and_never_a_rejection(seed):
    def mixture(x, rng):
        return x + (3 if rng.random() < 0.05 else 1) * rng.normal(size=x.shape)

    with pytest.raises(chains.StepError, match="not independent"):
        verify.sampled_marginals(
            lambda x, y, rng: (mixture(x, rng), mixture(y, rng)), mixture, [(0.0, 1.0)], seed=seed, vectorized=True
        )


def test_scalar_samplers_may_write_in_place_but_not_return_nan_or_none():
    def in_place(x, rng):
        x += rng.normal(size=2)
        return x

    def run(kernel):
        return verify.sampled_marginals(lambda x, y, g: (kernel(x, g), 2 * kernel(y, g)), kernel, [PAIR], 500, seed=1)

    assert repr(run(in_place)) == repr(run(lambda x, rng: x + rng.normal(size=2)))
    with pytest.raises(chains.StepError, match="NaN"):
        run(lambda x, rng: x * np.nan)
    with pytest.raises(chains.StepError, match="None"):
        verify.sampled_marginals(lambda x, y, rng: (None, None), lambda x, rng: None, [(0, 1)])


def test_vectorised_results_do_not_depend_on_the_number_of_workers():
    def coupled(x, y, rng):
        calls.append(len(x))  # only those in this process are seen
        return coupled_metropolis(x, y, rng)

    calls = []
    run = partial(verify.sampled_meeting_times, coupled, metropolis, [0.0], 1, 300_000, seed=1, vectorized=True)
    shared, here = run(workers=2).times, sum(calls)
    assert np.array_equal(shared, run(workers=1).times) and here < sum(calls) / 10
    assert not np.array_equal(shared, run(seed=2, workers=1).times)
    run = partial(verify.sampled_marginals, coupled, walk, [PAIR], 50_000, seed=1, vectorized=True)
    assert repr(run(workers=1)) == repr(run(workers=2))


def test_nor_do_those_of_a_flow_whose_density_keeps_a_scratch_array():
    scratch = np.empty(2**16)
    flow = chains.reflection(chains.metropolis(log_density=lambda x: np.multiply(x, -x / 2, out=scratch[: len(x)])))
    run = partial(verify.sampled_meeting_times, flow, init=0, samples=300_000, seed=1)
    assert np.array_equal(run(workers=1).times, run(workers=2).times)


@every_check
def test_a_state_too_large_for_a_batch_is_refused(check):
    chains.limits.bits = 64 * 1024
    with pytest.raises(chains.TooLarge, match=r"limits\.bits"):
        check(reflected)


def test_a_setting_that_workers_would_not_see_gives_the_result_of_one_worker(monkeypatch):
    monkeypatch.setattr("benchmarks.planted.SIGMA", 2.0)
    run = partial(verify.sampled_marginals, CASES[0].wrong, walk, [PAIR], 50_000, seed=1, vectorized=True)
    assert repr(run(workers=1)) == repr(run(workers=2))


def test_a_small_job_starts_no_workers_and_imports_little():
    job = "verify.sampled_marginals(lambda x, y, g: g.random(2), lambda x, g: g.random(), [(0, 1)], 1000)"
    heavy = "{'joblib', 'scipy', 'sympy', 'matplotlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"import sys, verify; assert {job}; assert not {heavy}"], check=True)


def test_processes_give_the_result_of_one_worker_and_what_cannot_be_sent_still_runs():
    lock = threading.Lock()

    def coupled(x, y, rng):
        return rng.integers(3), rng.integers(3)

    def locked(x, y, rng):
        with lock:
            return coupled(x, y, rng)

    run = partial(verify.sampled_meeting_times, start=(0, 1), seed=1)
    times = run(coupled, workers=1).times
    assert np.array_equal(times, run(coupled, workers=2).times) and np.array_equal(times, run(locked, workers=2).times)


def test_the_progress_bar_does_not_draw_from_a_global_generator():
    job = """
import random, sys, time
from verify.report import progress
sys.stderr.isatty, progress.PATIENCE = lambda: True, 0.05
with progress.progress_bar():
    before = random.getstate()
    time.sleep(0.2)
assert "rich.live" in sys.modules and random.getstate() == before
"""
    subprocess.run([sys.executable, "-c", job], check=True, capture_output=True)


def test_a_module_that_seeds_a_global_generator_may_be_imported_by_the_sampler(tmp_path, monkeypatch):
    (tmp_path / "seeding.py").write_text("import numpy\nnumpy.random.seed(1)")
    monkeypatch.syspath_prepend(tmp_path)
    np.random.seed(2)

    def coupled(x, y, rng):
        import seeding  # noqa: F401

        return reflected(x, y, rng)

    assert verify.sampled_marginals(coupled, walk, [PAIR], 3000, seed=1, vectorized=True)


def test_progress_is_reported():
    heard = []
    token = listener.set(lambda task, done, total: heard.append((done, total)))
    verify.sampled_marginals(reflected, walk, [apart(1)], 50_000, seed=1, vectorized=True)
    listener.reset(token)
    assert len(heard) > 1 and heard[-1] == (50_000, 50_000)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"starts": []}, "list of pairs"),
        ({"starts": (0.0, 1.0)}, "list of pairs"),
        ({"starts": PAIR}, "list of pairs"),
        ({"starts": [(0.0, [1.0, 2.0])]}, "different shapes"),
        ({"starts": [([np.nan], [1.0])]}, "NaN"),
        ({"samples": 10}, "nothing could be rejected"),
        ({"samples": 0}, "samples"),
        ({"alpha": 0}, "alpha"),
        ({"alpha": 5}, "alpha"),
        ({"seed": -1}, "seed"),
        ({"kernel": None}, "needs the kernel"),
        ({"statistics": {"mean": np.mean}}, "one number for each"),
    ],
)
def test_bad_input(change, message):
    arguments = {"coupled": reflected, "kernel": walk, "starts": [PAIR], "samples": 500, "vectorized": True}
    with pytest.raises(chains.InputError, match=message):
        verify.sampled_marginals(**arguments | change)


def test_a_parameter_needs_a_value():
    C = chains.doeblin(chains.cycle(3, chains.parameter("p", "(0, 1/2]")))
    with pytest.raises(chains.InputError, match=r"\.at\("):
        verify.sampled_meeting_times(C, start=(0, 1))
    assert verify.sampled_marginals(C.at(p="1/3"), starts=[(0, 1)], samples=200, seed=1)
