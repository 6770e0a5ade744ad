"""Plant small faults, one at a time in a copy of the project, and print those that no test catches.

Each fault faces the tests that run its statement, the quickest first. The survivors go to standard output:
save them, and pass the file to --again once there are more tests.
"""

import argparse
import ast
import gc
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import coverage
import pytest
from hypothesis import Phase, given, settings, strategies

from benchmarks.faults import Fault, faults, planted

LIBRARIES = [
    "click",
    "flint",
    "networkx",
    "pandas",
    "rich.console",
    "scipy.sparse.linalg",
    "scipy.stats",
    "sympy.combinatorics",
]
QUIETLY = ["--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:couplecheck", "-p", "no:hypothesispytest"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.mutants", description=__doc__)
    parser.add_argument("targets", nargs="+", help="source files, or FILE::NAME for one class or function")
    parser.add_argument("--tests", nargs="+", default=["tests"], help="test files (all)")
    parser.add_argument("--sample", type=int, help="try only this many faults, chosen at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=4, help="of tests for one fault (4)")
    parser.add_argument("--again", type=Path, help="try only the faults that this file lists")
    options = parser.parse_args()

    trees = {path: ast.parse(Path(path).read_bytes()) for path in {t.split("::")[0] for t in options.targets}}
    chosen = [(path, fault) for path in sorted(trees) for fault in faults(trees[path], path)]
    chosen = [(path, fault) for path, fault in chosen if fault.name.startswith(tuple(options.targets))]
    if options.again:
        listed = {line.split("\t")[-1] for line in options.again.read_text().splitlines()}
        chosen = [(path, fault) for path, fault in chosen if fault.name in listed]
    picks = random.Random(options.seed).sample(range(len(chosen)), min(len(chosen), options.sample or len(chosen)))

    for library in LIBRARIES:  # once, before the forks
        import_module(library)
    settings.register_profile("unshrunk", phases=[Phase.explicit, Phase.generate])
    settings.load_profile("unshrunk")
    settings(database=None)(given(strategies.integers())(lambda _: None))()  # its first run scans every module
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(".", folder, ignore=shutil.ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True)
        os.chdir(folder)
        sys.path[0] = os.environ["PYTHONPATH"] = folder
        sys.dont_write_bytecode = False
        gc.freeze()  # or each fork would copy the libraries' pages as it collects garbage
        trial = Trial(*_forked(_baseline, list(trees), options.tests), options.seconds)
        tally = Counter[str]()
        for path, fault in (chosen[k] for k in sorted(picks)):
            tally[fate := trial.fate(path, planted(trees[path], fault), fault)] += 1
            if fate in ("survived", "never run"):
                print(fate, fault.lines[0], fault.name, sep="\t", flush=True)
    print(f"{len(picks)} of {len(chosen)} faults:", dict(tally), file=sys.stderr)


class Trial:
    """Knows how long each passing test takes, and which lines it runs."""

    def __init__(self, seconds: dict[str, float], runs: dict[str, dict[int, list[str]]], budget: float) -> None:
        self._seconds, self._runs, self._budget, self._kills = seconds, runs, budget, Counter[tuple[str, str]]()

    def fate(self, path: str, source: str, fault: Fault) -> str:
        if not (tests := list(self._tests(path, fault))):
            return "never run"
        original = Path(path).read_text()
        try:
            _rewrite(path, source)
            failed = _forked(_first_failure, {test: 3 * self._seconds[test] + 2 for test in tests})
        except EOFError:
            return "hung or crashed"
        finally:
            _rewrite(path, original)
        self._kills[path, failed] += 1
        return "caught" if failed else "survived"

    def _tests(self, path: str, fault: Fault) -> Iterator[str]:
        tests = {test for line in fault.lines for test in self._runs[path].get(line, [])}
        if "" in tests:  # run on import
            tests = {test for those in self._runs[path].values() for test in those}
        spent = 0.0
        for test in sorted(tests & set(self._seconds), key=lambda t: (-self._kills[path, t], self._seconds[t], t)):
            if spent < self._budget:
                spent += self._seconds[test]
                yield test


def _baseline(paths: list[str], tests: list[str]) -> tuple[dict[str, float], dict[str, dict[int, list[str]]]]:
    tracer, seconds = coverage.Coverage(data_file=None, include=paths), {}
    tracer.set_option("run:core", "ctrace")  # the default notes a line only for the first test that runs it

    class Record:
        def pytest_runtest_setup(self, item: pytest.Item) -> None:
            tracer.switch_context(item.nodeid)
            self.began = time.process_time()

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.when == "call" and report.passed:
                seconds[report.nodeid] = time.process_time() - self.began

    tracer.start()
    for path in paths:
        import_module(path.removesuffix(".py").replace("/", "."))
    pytest.main([*QUIETLY, *tests], [Record()])
    tracer.stop()
    return seconds, {path: tracer.get_data().contexts_by_lineno(os.path.abspath(path)) for path in paths}


def _first_failure(caps: dict[str, float]) -> str:
    """The first of these tests that fails, or "". A test that passes its cap of processor seconds ends the process."""
    resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    failures = []

    class Watch:
        def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
            named = {item.nodeid: item for item in items}
            items[:] = [named[test] for test in caps if test in named]

        def pytest_runtest_setup(self, item: pytest.Item) -> None:
            signal.setitimer(signal.ITIMER_PROF, caps[item.nodeid])

        def pytest_exception_interact(self, report: pytest.TestReport) -> None:
            failures.append(report.nodeid)

    signal.setitimer(signal.ITIMER_PROF, 30)
    status = pytest.main([*QUIETLY, "-x", *sorted({test.split("::")[0] for test in caps})], [Watch()])
    return failures[0] if failures else "on import" if status else ""


def _forked(job: Callable[..., Any], *arguments: Any) -> Any:
    def work() -> None:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        far_end.send(job(*arguments))

    pipe, far_end = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    far_end.close()
    try:
        return pipe.recv()
    finally:
        process.kill()
        process.join()


def _rewrite(path: str, source: str) -> None:
    Path(path).write_text(source)
    for stale in Path(path).parent.glob(f"__pycache__/{Path(path).stem}.*"):
        stale.unlink()


if __name__ == "__main__":
    main()
