"""Running one check on many cases: here at first, and on joblib's workers once that pays."""

import io
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from functools import cache, lru_cache
from itertools import islice
from time import monotonic
from types import ModuleType
from typing import Any

lazy import cloudpickle
lazy import joblib

from chains.work import limits

_PATIENCE = 2.0  # seconds of work that pay for starting workers
_CACHED = type(cache(len))
_EVERYWHERE = {"chains", "verify", *sys.stdlib_module_names}


def in_order(job: Callable[[Any], Any], cases: Sequence[Any], workers: int | None) -> Generator[Any]:
    """`job(case)` for each case, in order, and only as far as they are asked for.

    What a worker cannot receive, finish or send back is done again here. So neither the results nor the
    exceptions depend on the workers.
    """
    began, done = monotonic(), 0
    while done < len(cases) and not _worth_sharing(workers, monotonic() - began, done, len(cases) - done):
        yield job(cases[done])
        done += 1
    if not (rest := cases[done:]):
        return
    with closing(elsewhere(job, rest, workers)) as answers:
        for case in rest:
            yield cloudpickle.loads(answer) if (answer := next(answers, b"")) else job(case)


def elsewhere(job: Callable[[Any], Any], cases: Sequence[Any], workers: int | None) -> Generator[bytes]:
    """Each `job(case)` from a worker, pickled; empty if it failed there.

    They end early if a worker dies, as it may when all take memory at once.
    """
    (packed, *each), sizes = _by_value([job, *cases]), asdict(limits)
    if not packed:
        return
    tasks = (joblib.delayed(_remotely)(packed, case, sizes) for case in each)
    with suppress(Exception):
        answers = joblib.Parallel(workers or configured() or -1, return_as="generator")(tasks)
        try:
            yield from islice(answers, None)  # which leaves the closing to us
        finally:
            _cancel(answers)


def _cancel(answers: Generator[bytes]) -> None:
    """joblib warns of the tasks that are no longer needed, and its thread may trip over one that was on its way."""

    def report(fault: Any) -> None:
        if fault.exc_type is not KeyError or not type(fault.thread).__module__.startswith("joblib"):
            usual(fault)

    usual, threading.excepthook = threading.excepthook, report
    try:
        with warnings.catch_warnings(action="ignore"):
            answers.close()
    finally:
        threading.excepthook = usual


def _worth_sharing(workers: int | None, spent: float, done: int, left: int) -> bool:
    if workers:
        return workers > 1
    return configured() is not None or (left > 1 and spent > _PATIENCE / 2 and spent * left > _PATIENCE * done / 2)


def configured() -> int | None:
    """The number of jobs, if the user has chosen a backend or a number with `joblib.parallel_config`."""
    if not (parallel := sys.modules.get("joblib.parallel")):
        return None
    backend, jobs = parallel.get_active_backend()
    return jobs or (None if type(backend) is parallel.LokyBackend else -1)


def _by_value(values: list[Any]) -> list[bytes]:
    """Each value, packed with the user's own code as it now is. By name, a worker might find another version."""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = {module.__name__: module for module in _own_modules()}
    added = [module for name, module in own.items() if name not in registered]

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if type(value) is _CACHED and value.__module__ in own:
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [_packed(value, Packer) for value in values]
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def _cached(function: Callable[..., Any], settings: dict[str, Any]) -> Any:
    return lru_cache(**settings)(function)


def _own_modules() -> Iterator[ModuleType]:
    """All but Python's, couplecheck's and those that are installed."""
    for name, module in sys.modules.copy().items():
        if type(module) is ModuleType and name.partition(".")[0] not in _EVERYWHERE:
            path = vars(module).get("__file__") or ""
            if module.__name__ == name and (name == "__main__" or (path and "-packages" not in path)):
                yield module


def _packed(value: Any, packer: Any) -> bytes:
    with suppress(Exception), io.BytesIO() as file:
        packer(file).dump(value)
        return file.getvalue()
    return b""


def _remotely(job: bytes, case: bytes, sizes: dict[str, int]) -> bytes:
    for name, size in sizes.items():
        setattr(limits, name, size)
    with suppress(Exception):
        return _packed(cloudpickle.loads(job)(cloudpickle.loads(case)), cloudpickle.Pickler)
    return b""
