"""The words with which people head the rows and the columns of a table."""

import re

SOURCE = r"(?:from|source|src|orig(?:in)?|current|start|von|today)(?:state|node)?|state(?:from)?|row|i|var1|level0"
TARGET = (
    r"(?:to|target|dst|dest(?:ination)?|next|end|after|nach|tomorrow)(?:state|node)?|state(?:to|'|\(?t\+1\)?)"
    r"|col(?:umn)?|j|var2|level1"
)
_NEXT = r"(?:{0}(?:'|\u2032|\u2019|1|2|next|new|prime|to)|(?:next|new|to){0})"
ENDS = {2: (SOURCE, TARGET), 4: ("x0?|fromx", "y0?|fromy", _NEXT.format("x"), _NEXT.format("y"))}
VALUES = (r"(?:transition)?prob.*|pr?|wahrscheinlichkeit", r"weight|value|percent.*|counts?|freq.*|n")
TOTAL = re.compile(r"(?:(?:row|col|column|grand)\W?)?(?:totals?|sums?|summe|gesamt|somme|all|\u03c3)\W*", re.I)
TITLE = re.compile(r"^table \d|\b(?:matrix|markov|chain|transitions?|probabilities)\b|^model \d| =$", re.I)
_EARLIER = r"(?:prev|previous|before|last|old|yesterday)(?:state|node)?"
_PRESENT = r"(?:current|today)(?:state|node)?|state"
_COUNTER = re.compile(r"(?:V|X|Var|Column ?|\[,?)?(\d{1,9}),?\]?")


def plain(headings: list[str]) -> list[str]:
    """Without case and punctuation. Beside an earlier state, the present one is where a transition leads.

    >>> plain(["From state", "To:"]), plain(["current", "previous"])
    (['fromstate', 'to'], ['to', 'from'])
    """
    names = [re.sub(r"[\s_.#:-]", "", name).lower() for name in headings]
    if any(re.fullmatch(_EARLIER, name) for name in names):
        return ["from" if re.fullmatch(_EARLIER, n) else "to" if re.fullmatch(_PRESENT, n) else n for n in names]
    return names


def counting(names: list[str]) -> bool:
    """Whether these are the labels that a program makes up: 0, 1, 2 or V1, V2, V3."""
    numbers = [int(match[1]) if (match := _COUNTER.fullmatch(name)) else -1 for name in names]
    return numbers in (list(range(len(names))), list(range(1, len(names) + 1)))
