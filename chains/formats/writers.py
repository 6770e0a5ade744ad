"""A chain as the text of each kind of file."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TextIO

import numpy as np
from flint import fmpq

from chains.core.states import State
from chains.errors import InputError
from chains.formats.names import name_of
from chains.linalg.matrix import Matrix


@dataclass
class Transitions:
    """`labels` holds positions in `states`. With `pairs`, the states are those of a coupling without memory."""

    states: tuple[State, ...]
    matrix: Matrix
    labels: dict[str, list[int]]
    pairs: bool

    def rows(self) -> Iterator[Iterator[tuple[int, str]]]:
        """For each state, where it leads, and with which fraction. Use up each row before the next."""
        matrix, fraction = self.matrix, lru_cache(4096)(lambda p, q: str(fmpq(p, q)))
        entries = zip(map(int, matrix.indices), map(fraction, map(int, matrix.num), map(int, matrix.den[matrix.rows])))
        return (islice(entries, length) for length in np.diff(matrix.indptr).tolist())

    def label_lists(self, words: Iterable[object] = ()) -> dict[int, str]:
        """For each position that has labels, their names or else these `words` for them, with a space before each."""
        lists: dict[int, str] = {}
        names = (label if label.isidentifier() else f'"{label}"' for label in self.labels)
        for word, members in zip(words or names, self.labels.values()):
            for i in members:
                lists[i] = f"{lists.get(i, '')} {word}"
        return lists


def _names(states: Sequence[State]) -> list[str]:
    """The names of distinct states, which must differ too."""
    names = list(map(name_of, states))
    if len(set(names)) < len(names):
        raise InputError("two states would be written under one name. Make the states numbers, text or tuples.")
    return names


def _csv(chain: Transitions, file: TextIO) -> None:
    header, names, labels = ["from", "to"], [[name] for name in _names(chain.states)], chain.label_lists()
    if chain.pairs:
        header, names = ["x", "y", "x'", "y'"], [list(map(name_of, pair)) for pair in chain.states]
    if not all(name.isascii() for parts in (*names, labels.values()) for name in parts):
        file.write("\N{BYTE ORDER MARK}")  # without it, Excel takes the text for its own code page
    table = csv.writer(file, lineterminator="\n")
    table.writerow([*header, "probability"] + ["labels"] * bool(labels))
    for i, row in enumerate(chain.rows()):
        own = [labels.get(i, "").strip()] * bool(labels)
        table.writerows([*names[i], *names[j], p, *own] for j, p in row)


def _drn(chain: Transitions, file: TextIO) -> None:
    """Each step earns a reward of 1, so that Storm can give mean times."""
    size, labels = len(chain.states), chain.label_lists()
    numbered = all(type(state) is int and state == i for i, state in enumerate(chain.states))
    names = [] if numbered else _names(chain.states)
    file.write("@type: DTMC\n@value_type: rational\n@parameters\n\n@reward_models\nsteps\n")
    file.write(f"@nr_states\n{size}\n@nr_choices\n{size}\n@model\n")
    for i, row in enumerate(chain.rows()):
        name = f"// name: {names[i]}\n" if names else ""
        file.write(f"state {i} [1]{labels.get(i, '')}\n{name}\taction 0 [0]\n")
        file.writelines(f"\t\t{j} : {p}\n" for j, p in row)


def _tra(chain: Transitions, file: TextIO) -> None:
    file.write(f"{len(chain.states)} {chain.matrix.entries}\n")
    file.writelines(f"{i} {j} {p}\n" for i, row in enumerate(chain.rows()) for j, p in row)


def _sta(chain: Transitions, file: TextIO) -> None:
    """PRISM's variables are integers and truth values. Other states are numbered, and named in comments."""
    values = [state if isinstance(state, tuple) and len(state) > 1 else (state,) for state in chain.states]
    kinds = {tuple(map(type, state)) for state in values}
    if len(kinds) > 1 or not set(*kinds) <= {int, bool}:
        file.write("(x0)\n")  # some versions of PRISM take no comment lines; all stop at a state's closing bracket
        file.writelines(f"{i}:({i}) # name: {name}\n" for i, name in enumerate(_names(chain.states)))
    else:
        file.write(f"({','.join(f'x{k}' for k in range(len(values[0])))})\n")
        file.writelines(f"{i}:({','.join(map(str, state)).lower()})\n" for i, state in enumerate(values))


def _lab(chain: Transitions, file: TextIO) -> None:
    file.write(" ".join(f'{k}="{label}"' for k, label in enumerate(chain.labels)) + "\n")
    file.writelines(f"{i}:{own}\n" for i, own in sorted(chain.label_lists(range(len(chain.labels))).items()))


# For each ending, the writer of that file, and of those that go beside it.
WRITERS: dict[str, dict[str, Callable[[Transitions, TextIO], None]]] = {
    ".csv": {"": _csv},
    ".drn": {"": _drn},
    ".tra": {"": _tra, ".sta": _sta, ".lab": _lab},
}
