"""Letting each script import the modules that lie beside it, though another script's have the same names."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from chains.errors import InputError

_KEPT = {"chains", "verify", "conftest", "__main__", *sys.stdlib_module_names}
_last: list[Path] = []  # the script for which any workers were started
_aside: dict[Path, dict[str, ModuleType]] = {}  # for each script, its neighbours that gave way to another's


@contextmanager
def neighbours_first(script: Path) -> Iterator[None]:
    """Search the script's folder first, and set aside the modules from elsewhere that bear its neighbours' names."""
    folder = script.resolve().parent
    stems = {name.removesuffix(".py") for name in os.listdir(folder)}
    ours = {name: _source(folder, name) for name in _modules(stems - _KEPT)}
    clashes = {_root(name) for name, source in ours.items() if source and not _is_from(name, source)}
    hidden = _unload(clashes)
    sys.modules.update(_aside.pop(script, {}))
    # Workers import the toolkit afresh, and must not take a script named verify.py for it.
    entries = [str(Path(__file__).parents[2])] * bool(stems & {"chains", "verify"}) + [str(folder)]
    sys.path[:0] = entries
    _retire_workers(script)
    try:
        yield
    finally:
        for entry in set(entries) & set(sys.path):
            sys.path.remove(entry)
        _aside[script] = _unload(clashes)
        sys.modules.update(hidden)


@contextmanager
def beside(script: Path) -> Iterator[None]:
    """As `neighbours_first`; and then forget what came from its folder, or from one that it added to `sys.path`."""
    path = list(sys.path)
    with neighbours_first(script):
        before = set(sys.modules)
        try:
            yield
        finally:
            folders = {script.resolve().parent, *(Path(entry) for entry in sys.path if entry not in path)}
            new = [name for name in set(sys.modules) - before if _root(name) not in before]
            _unload({_root(name) for name in new if any(_is_from(name, _source(f, name)) for f in folders)})


def refuse_shared_neighbours(scripts: Iterable[Path]) -> None:
    """Once these files have been loaded, an import no longer knows for which of their folders it is made."""
    folders = sorted({script.parent for script in scripts})
    for name in sys.modules.keys() - _KEPT if folders[1:] else ():
        sources = [source for folder in folders if (source := _source(folder, name))]
        if sources[1:] and any(_is_from(name, source) for source in sources):
            raise InputError(
                f"{name} is imported late, and could be {' or '.join(map(os.path.relpath, sources))}. "
                "Import it at the top of the file, without `lazy`."
            )


def _modules(roots: set[str]) -> list[str]:
    """Those of these modules that are loaded, with their submodules."""
    return [name for name in list(sys.modules) if _root(name) in roots] if roots else []


def _unload(roots: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in _modules(roots)}


def _root(name: str) -> str:
    return name.partition(".")[0]


def _source(folder: Path, name: str) -> Path | None:
    place = folder.joinpath(*name.split("."))
    return next((path for path in (place / "__init__.py", Path(f"{place}.py")) if path.is_file()), None)


def _is_from(name: str, source: Path | None) -> bool:
    return bool(source and source.resolve() == Path(getattr(sys.modules[name], "__file__", None) or "").resolve())


def _retire_workers(script: Path) -> None:
    """A sweep's workers outlive it, and keep the modules that they have imported."""
    if _last != [script] and (loky := sys.modules.get("joblib.externals.loky")):
        loky.get_reusable_executor(reuse=True).shutdown()
    _last[:] = [script]
