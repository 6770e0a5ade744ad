"""Storm's direct encoding, .drn."""

import re
from array import array
from collections.abc import Iterator

import numpy as np

from chains.core.states import State
from chains.errors import InputError
from chains.formats.listing import Listing, check_count, coder
from chains.formats.names import labels_in, state_of
from chains.formats.prism import require_dtmc
from chains.formats.source import lines_of, quoted
from chains.formats.triples import COUNT
from chains.work import limits

_STATE = re.compile(rf"state {COUNT}(?: +!\S+)?(?: +\[[^]]*\])?( .*)?")
_NAME = "// name: "


def drn_listing(text: str) -> Listing:
    lines = enumerate(lines_of(text), 1)
    size, placeholders = _head(lines)
    limits.allow("transitions", text.count(" : ") - len(placeholders), "transitions")
    values, cols, codes, numbers, starts = coder(), array("q"), array("q"), array("q"), array("q")
    names: dict[int, State] = {}
    members: dict[str, list[int]] = {}
    chosen = False
    for number, line in lines:
        target, colon, value = line.partition(":")
        if colon and starts and (target := target.strip()).isdecimal() and len(target) < 19:
            cols.append(int(target))
            codes.append(values[value.strip()])
            numbers.append(number)
        elif (line := line.strip()).startswith("action") and starts:
            if chosen:
                require_dtmc("mdp", number)
            chosen = True
        elif (state := _STATE.fullmatch(line)) and int(state[1]) == len(starts):
            for label in labels_in(state[2]) if state[2] else ():
                members.setdefault(label, []).append(len(starts))
            starts.append(len(cols))
            chosen = False
        elif line.startswith(_NAME):
            names[len(starts) - 1] = state_of(line.removeprefix(_NAME))
        elif line and not line.startswith("//"):
            raise InputError(f"line {number}: expected a transition or state {len(starts)}, not {quoted(line)}.")
    check_count(size, len(starts), "states")
    states = [names.get(i, i) for i in range(size)] if names else range(size)
    rows = np.repeat(np.arange(size), np.diff([*starts, len(cols)]))
    texts = [placeholders.get(text, text) for text in values]
    labels = {label: {states[i] for i in own} for label, own in members.items()}
    listing = Listing(states, rows, np.array(cols), np.array(codes), texts, numbers.__getitem__, labels)
    listing.refuse_strays()
    return listing


def _head(lines: Iterator[tuple[int, str]]) -> tuple[int, dict[str, str]]:
    """The number of states and the values of the placeholders, from the lines up to @model."""
    section, size, placeholders = "", 0, dict[str, str]()
    for number, line in lines:
        if not (line := line.strip()) or line.startswith("//"):
            continue
        key, _, value = map(str.strip, line.partition(":"))
        if line == "@model":
            if not size:
                raise InputError(f"line {number}: expected @nr_states, and a positive number, before @model.")
            limits.allow("file_states", size, "states")
            return size, placeholders
        if key == "@type":
            require_dtmc(value, number)
        elif line.startswith("@"):
            section = key
        elif section == "@parameters":
            raise InputError(f"line {number}: the model has parameters, {quoted(line)}. Export it with their values.")
        elif section == "@placeholders":
            placeholders[key] = value
        elif section == "@nr_states" and re.fullmatch(COUNT, line):
            size = int(line)
    raise InputError("there is no line @model: this is not a whole .drn file.")
