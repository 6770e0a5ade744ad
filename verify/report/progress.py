"""A progress bar on standard error, which appears only when work is long and someone is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Table
lazy from rich.text import Text

from chains.work import listener

PATIENCE = 0.7  # seconds before the bar appears


class Bar(Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._latest: tuple[str, float, float | None] = ("Working", 0, None)
        self.finished = Event()

    def hear(self, task: str, done: float, total: float | None) -> None:
        self._latest = task, done, total

    def run(self) -> None:
        if self.finished.wait(PATIENCE):
            return
        settings = {"transient": True, "auto_refresh": False, "redirect_stdout": sys.stdout.isatty()}
        with Live(console=Console(stderr=True), get_renderable=self._line, **settings) as live:  # type: ignore[arg-type]
            live.refresh()
            while not self.finished.wait(0.25):
                live.refresh()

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
    import rich.style  # noqa: F401  (it draws from `random`; on the bar's thread, a user's step would be blamed)

    bar = Bar()
    bar.start()
    token = listener.set(bar.hear)
    try:
        yield
    finally:
        bar.finished.set()
        bar.join()
        listener.reset(token)
