"""PRISM's explicit files: transitions in .tra, with states in .sta and labels in .lab beside it."""

import re
from collections.abc import Sequence
from pathlib import Path

from chains.core.states import State
from chains.errors import InputError
from chains.formats.listing import Listing
from chains.formats.names import labels_in, state_of
from chains.formats.source import contents, decoded, naming, quoted
from chains.formats.triples import COUNT, content, triples

_MODELS = {"ctmc": "a continuous-time chain (CTMC), with rates", "mdp": "a decision process (MDP), with choices"}
_TRUTH = {"true": True, "false": False}


def require_dtmc(kind: str, line: int) -> None:
    if kind.lower() != "dtmc":
        model = _MODELS.get(kind.lower(), f"a model of type {quoted(kind)}")
        raise InputError(f"line {line}: this is {model}. Only a discrete-time Markov chain (DTMC) can be read.")


def looks_like_tra(text: str) -> bool:
    """For a file whose name does not tell."""
    head = "\n".join(line for _, line in content(text[:4096], "#"))
    start = re.match(rf"{COUNT} +{COUNT}\n{COUNT} +{COUNT} +\S", head)
    return bool(re.match(r"# Transitions \(|(dtmc|ctmc|mdp)\n\d", text)) or bool(
        start and max(int(start[3]), int(start[4])) < int(start[1]) <= int(start[2])
    )


def tra_listing(text: str, path: Path | None, notes: list[str]) -> Listing:
    if declared := re.match(r"# Transitions \((\w+)\)", text):
        require_dtmc(declared[1], 1)
    number, line = next(content(text, "#"), (1, ""))
    if re.fullmatch(rf"{COUNT}\s+{COUNT}\s+{COUNT}", line) and re.search(r"(?m)^(\d+[ \t]+){3}[\d.]", text[:4096]):
        require_dtmc("mdp", number)
    if line.isalpha():  # Storm's form of the file names the type, and gives no sizes
        require_dtmc(line, number)
        listing = triples(text, "#", None, None, 0)
    elif sizes := re.fullmatch(rf"{COUNT}\s+{COUNT}", line):
        listing = triples(text, "#", int(sizes[1]), int(sizes[2]), 0)
    else:
        raise InputError(f"line {number}: expected the numbers of states and of transitions, not {quoted(line)}.")
    if path and (beside := path.with_suffix(".sta")).is_file():
        with naming(beside.name):
            listing.states = _states(decoded(contents(beside), notes), len(listing.states))
    if path and (beside := path.with_suffix(".lab")).is_file():
        with naming(beside.name):
            listing.labels = _labels(decoded(contents(beside), notes), listing.states)
    return listing


def _states(text: str, size: int) -> list[State]:
    """Each state is the tuple of its variables, or its only variable, unless a comment names it."""
    lines, found = content(text, "#"), {}
    width, form = next(lines, (1, ""))[1].count(",") + 1, re.compile(rf"{COUNT}\s*:\s*\((.*)\)")
    for number, line in lines:
        if not (match := form.fullmatch(line)) or len(parts := match[2].split(",")) != width:
            raise InputError(f"line {number}: expected a state such as 0:(1,true), not {quoted(line)}.")
        if (i := int(match[1])) >= size or i in found:
            raise InputError(f"line {number}: state {i} is listed twice, or is not in the .tra file.")
        try:
            values: tuple[State, ...] = tuple(map(int, parts))
        except ValueError:
            values = tuple(_TRUTH.get(part, state_of(part)) for part in map(str.strip, parts))
        found[i] = values if width > 1 else values[0]
    if len(found) != size:
        raise InputError(f"it lists {len(found):,} states, but the .tra file has {size:,}.")
    found |= {int(i): state_of(name.strip()) for i, name in re.findall(rf"(?m)^{COUNT}:\(\d+\) # name: (.*)", text)}
    return [found[i] for i in range(size)]


def _labels(text: str, states: Sequence[State]) -> dict[str, set[State]]:
    lines = content(text, "#")
    _, line = next(lines, (1, ""))
    if text.startswith("#DECLARATION"):  # Storm's form
        names = {name: name for name in labels_in(line)}
    else:
        line = next(line for line in [*text.split("\n", 100), ""] if not line or not line.startswith("#"))
        names = dict(re.findall(r'(\d+)="([^"]*)"', line))
    if not names:
        raise InputError(f'expected a first line such as 0="init" 1="goal", not {quoted(line)}.')
    labels: dict[str, set[State]] = {name: set() for name in names.values()}
    for number, line in lines:
        i, *own = line.replace(":", " ", 1).split() or [""]
        if not re.fullmatch(COUNT, i) or int(i) >= len(states) or not names.keys() >= set(own):
            raise InputError(f"line {number}: expected a state of the chain and its labels, not {quoted(line)}.")
        for key in own:
            labels[names[key]].add(states[int(i)])
    return labels
