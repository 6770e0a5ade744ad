"""A progress bar on standard error, which appears only when work is long and someone is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Table
lazy from rich.text import Text

from chains.work import listener

PATIENCE = 0.7  # seconds before the bar appears


class Bar:
    def __init__(self) -> None:
        self._latest: tuple[str, float, float | None] = ("Working", 0, None)
        self._live: Any = None

    def hear(self, task: str, done: float, total: float | None) -> None:
        self._latest = task, done, total

    def show(self) -> None:
        console = Console(stderr=True)
        self._live = Live(
            console=console, get_renderable=self._line, transient=True, redirect_stdout=sys.stdout.isatty()
        )
        self._live.start(refresh=True)

    def hide(self) -> None:
        if self._live:
            self._live.stop()

    def _line(self) -> Any:
        task, done, total = self._latest
        line = Table.grid(padding=(0, 1))
        line.add_row(Text(task), ProgressBar(total, done, width=30), f"{done / total:.0%}" if total else "")
        return line


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show what `chains.work.progress` reports, until the work inside is done."""
    if not sys.stderr.isatty():
        yield
        return
    import rich.style  # noqa: F401  (it draws from `random`; on the timer's thread, a user's step would be blamed)

    bar = Bar()
    timer, token = Timer(PATIENCE, bar.show), listener.set(bar.hear)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        timer.join()
        bar.hide()
        listener.reset(token)
