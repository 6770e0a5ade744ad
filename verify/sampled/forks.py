"""Sharing a short job with forks of this process. They start in milliseconds, where joblib's workers take a second.

A fork has its own copy of every scratch array, but not every library survives one. So nothing relies on a fork: if it
fails, is late, or cannot repeat a known result, this process does the work.
"""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from time import perf_counter
from typing import Any

_MOST = 4  # processes, counting this one
_LIFE = 60  # seconds for one job, so that a fork that hangs ends even if its parent was killed


class Forks(ExitStack):
    """Gives `work(i)` for each i in turn, wherever it was computed. Leaving the context ends the forks."""

    def __init__(self, work: Callable[[int], Any]) -> None:
        super().__init__()
        self._work, self._began = work, 0.0
        self._pipes: list[tuple[range, Connection]] = []

    def share(self, jobs: range, check: Callable[[], None]) -> None:
        """Deal out these jobs, unless some have been. Each fork first calls `check`, which raises if it is unfit."""
        if self._began or sys.platform != "linux":
            return
        self._began, ways = perf_counter(), min(_MOST, len(os.sched_getaffinity(0)), len(jobs))
        with suppress(OSError, ValueError), warnings.catch_warnings(action="ignore"):  # that a fork may hang
            print(end="", flush=True)  # or a fork might write what is buffered again
            for i in range(1, ways):
                ours, theirs = map(self.enter_context, Pipe(duplex=False))
                if not (pid := os.fork()):
                    self._serve(jobs[i::ways], check, theirs)
                self.callback(_end, pid)
                theirs.close()
                self._pipes.append((jobs[i::ways], ours))

    def _serve(self, jobs: Iterable[int], check: Callable[[], None], pipe: Connection) -> None:
        try:
            nothing = os.open(os.devnull, os.O_RDWR)
            for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {1, 2, pipe.fileno()}:
                os.dup2(nothing, descriptor)  # the sampler may be talking to another program: do not interrupt
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_LIFE)
            check()
            for i in jobs:
                signal.alarm(_LIFE)
                pipe.send(self._work(i))
        finally:
            os._exit(0)

    def result(self, i: int) -> Any:
        for jobs, pipe in self._pipes:
            if i in jobs and not pipe.closed:
                with suppress(Exception):
                    if pipe.poll(perf_counter() - self._began):  # at worst, this doubles the time so far
                        return pipe.recv()
                self.close()
                break
        return self._work(i)


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
