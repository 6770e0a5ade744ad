"""Sharing a short job with forks of this process. They start in milliseconds, where joblib's workers take a second.

A fork has its own copy of every scratch array, but not every library survives one. So nothing relies on a fork: if it
fails, warns, is late, or cannot repeat a known result, this process does the work.
"""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from time import perf_counter
from typing import Any

from verify.report.progress import Bar

_MOST = 4  # processes, counting this one
_LIFE = 60  # seconds for one job, so that a fork that hangs ends even if its parent was killed


class Forks(ExitStack):
    """Gives `work(i)` for each i in turn, if a fork has computed it. Leaving the context ends the forks."""

    def __init__(self, work: Callable[[int], Any]) -> None:
        super().__init__()
        self._work, self._began = work, 0.0
        self._pipes: list[tuple[range, Connection]] = []

    def share(self, jobs: range, check: Callable[[], None]) -> None:
        """Deal out these jobs, unless some have been. Each fork first calls `check`, which raises if it is unfit."""
        if self._began or sys.platform != "linux" or sum(not isinstance(t, Bar) for t in threading.enumerate()) > 1:
            return  # a fork stops OpenBLAS's threads, and any other thread that is waiting for them hangs
        self._began, ways = perf_counter(), min(_MOST, len(os.sched_getaffinity(0)), len(jobs))
        # The forks stay deaf to Ctrl-C and the like, or they would run the user's handlers too.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals() - {signal.SIGALRM})
        with suppress(OSError), ExitStack() as then:
            then.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            for i in range(1, ways):
                ours, theirs = map(self.enter_context, Pipe(duplex=False))
                with warnings.catch_warnings(action="ignore"):  # that a fork may hang
                    pid = os.fork()
                if not pid:
                    ours.close()
                    self._serve(jobs[i::ways], check, theirs)
                self.callback(_end, pid)
                theirs.close()
                self._pipes.append((jobs[i::ways], ours))

    def _serve(self, jobs: Iterable[int], check: Callable[[], None], pipe: Connection) -> None:
        try:
            gc.freeze()  # or the garbage of the parent, such as a file with a full buffer, would be finished twice
            warnings.showwarning = lambda *_, **__: os._exit(0)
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
        return None


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
