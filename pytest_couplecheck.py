"""Run the claims of proof scripts as tests.

pytest loads this module in every project, so it imports the toolkit only once it has met a claim.
"""

import os
import re
import sys
from collections import Counter
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

import pytest

lazy from verify.report.terminal import failure_lines
lazy from verify.report.text import line
lazy from verify.scripts.neighbours import neighbours_first
lazy from verify.scripts.runner import load

_CLAIMS = "__couplecheck_claims__"
_PACKAGES = ("chains", "verify")
_HOME = Path(__file__).parent  # where they are installed
_RAN = pytest.StashKey[set[Path]]()  # the files that pytest took for tests, or whose claims it collected
_SEEN = pytest.StashKey[list[Path]]()  # all the Python files that it came across


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.claim = claim
        for mark in getattr(claim.check, "pytestmark", ()):
            self.add_marker(getattr(pytest.mark, mark.name)(*mark.args, **mark.kwargs))

    def runtest(self) -> None:
        with neighbours_first(self.path):
            section = self.claim.run(pytest.skip.Exception, pytest.xfail.Exception, pytest.exit.Exception)
        if section.exit_status:
            lines = [f"{section.outcome}: {line(section.title)}", *failure_lines(section)]
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.claim.path), self.claim.line - 1, self.name


class Script(pytest.Module):
    def _getobj(self) -> Any:
        if str(self.path.parent) not in sys.path:  # for the plain tests in it
            sys.path.append(str(self.path.parent))
        with neighbours_first(self.path):
            module = load(self.path) if self.path.stem in _PACKAGES else super()._getobj()
            for name in dir(module):  # pytest will resolve each lazy import, and by then to another script's neighbour
                with suppress(Exception):
                    getattr(module, name)
        return module


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_RAN], config.stash[_SEEN] = set(), []


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    if file_path.suffix == ".py":
        parent.config.stash[_SEEN].append(file_path)


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    """Name the proof scripts, in the folders that were asked for, that pytest has passed over for their names."""
    folders = {Path(os.path.abspath(config.invocation_params.dir / argument)) for argument in config.args}
    others = sorted(path for path in set(config.stash[_SEEN]) - config.stash[_RAN] if folders & set(path.parents))
    if missed := [path for path in others if _is_script(path) and not _has_its_own_verify(path.parent)]:
        terminalreporter.section("proof scripts that were not run", yellow=True)
        for path in missed:
            terminalreporter.line(os.path.relpath(path, config.invocation_params.dir))
        terminalreporter.line("Name them on the command line, or call them test_*.py, or set python_files.")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> list[ClaimItem] | None:
    if name == _CLAIMS:
        items, seen = [], Counter[str]()
        for claim in obj:
            collector.config.stash[_RAN].add(Path(claim.path))
            seen[claim.name] += 1
            label = claim.name + f"[{seen[claim.name]}]" * (seen[claim.name] > 1)
            items.append(ClaimItem.from_parent(collector, name=label, claim=claim))
        return items
    if name.startswith("test") and any(claim.check is obj for claim in vars(collector.obj).get(_CLAIMS, ())):  # type: ignore[attr-defined]
        return []
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    parent.config.stash[_RAN].add(module_path)
    scripts = [p for p in (module_path, *(module_path.with_name(f"{n}.py") for n in _PACKAGES)) if _is_script(p)]
    if not scripts or _has_its_own_verify(module_path.parent):
        return None
    for name in _PACKAGES:  # before a script of that name is taken for it
        if name not in sys.modules and (spec := PathFinder.find_spec(name, [str(_HOME)])):
            sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])  # type: ignore[union-attr]
    return Script.from_parent(parent, path=module_path) if module_path in scripts else None


def _is_script(path: Path) -> bool:
    source = path.read_bytes() if path.is_file() and os.access(path, os.R_OK) else b""
    return (
        b"verify" in source
        and bool(re.search(rb"@(\w+\.)?claim\(|\binclude\(", source))
        and bool(re.search(rb"\b(import (\w+, *)*verify\b|from verify import)", source))
    )


def _has_its_own_verify(folder: Path) -> bool:
    root = next((place for place in (folder, *folder.parents) if not (place / "__init__.py").exists()), folder)
    spec = PathFinder.find_spec("verify", [str(folder), str(root), *sys.path])
    origin = getattr(sys.modules.get("verify"), "__file__", None) or (spec and spec.origin)
    return bool(origin and Path(origin).resolve().parent.parent != _HOME.resolve() and not _is_script(Path(origin)))
