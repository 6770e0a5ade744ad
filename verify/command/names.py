"""A chain's states, found by the names that a user types."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from chains.core.chain import Chain
from chains.core.law import Law
from chains.core.states import State, spell
from chains.errors import InputError
from chains.formats.names import finder
from verify.command.values import entries, items, split


class Names:
    """Finds a chain's states by the names under which they are printed, or by its labels."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    def named(self, text: str) -> list[State]:
        """The states that one name stands for. A state's own name comes first, then a label, then a short tuple."""
        if self.chain.reduction and (state := _integers(text)) in self.chain.space:
            return [state]  # without listing a huge family
        if text in self.chain.labels and text not in self.chain.space.checked():
            return [x for x in self.chain.states if x in self.chain.labels[text]]
        with suppress(InputError):
            return [self._find(text)]
        bare = text.replace(" ", "")
        found = [x for x in self.chain.states if isinstance(x, tuple) and bare in _shortened(x)]
        if len(found) > 1:
            raise InputError(f"{text!r} could mean the state {found[0]!r} or {found[1]!r}.")
        return found

    @cached_property
    def _find(self) -> Callable[[str], State]:
        return finder(self.chain)

    def state(self, text: str) -> State:
        if len(found := self.states(text)) > 1:
            raise InputError(f"{text!r} stands for {len(found):,} states, and one is needed here.")
        return found[0]

    def states(self, text: str) -> list[State]:
        """The states of a name, or of a list of names."""
        if found := self.named(text):
            return found
        if (parts := items(text)) != [text]:
            return [x for part in parts for x in self.states(part)]
        if text in self.chain.labels:
            raise InputError(f"no state has the label {text!r}.")
        some = ", ".join(map(spell, self.chain.states[:8])) + ", ..." * (len(self.chain.states) > 8)
        labels = f" Its labels are {', '.join(self.chain.labels)}." if self.chain.labels else ""
        raise InputError(f"{text!r} is not a state of the chain, whose states are {some}.{labels}")

    def pair(self, text: str) -> tuple[State, State]:
        """Two states, as `x,y` or `(x, y)`."""
        for parts in (list(split(text)), items(text, "()")):
            if len(parts) == 2:
                return self.state(parts[0]), self.state(parts[1])
        raise InputError(f"expected two states with a comma between them, such as 0,2; got {text!r}.")

    def law(self, text: str) -> Law:
        """A state, `uniform`, `stationary`, or weights that sum to 1, such as `[a:1/3,b:2/3]`."""
        if not self.named(text):
            if text in ("uniform", "stationary"):
                return Law.uniform(self.chain.states) if text == "uniform" else self.chain.stationary()
            if all(":" in part for part in items(text)):
                return Law(entries(text, self.state, "the law"))
        return Law({self.state(text): 1})


def _integers(text: str) -> tuple[int, ...] | None:
    """The tuple in `(0, 1, 1)`, `0,1,1` or `011`."""
    parts = items(text, "()") if "," in text else list(text.strip())
    return tuple(map(int, parts)) if all(re.fullmatch("[0-9]{1,9}", part) for part in parts) else None


def _shortened(state: tuple[State, ...]) -> list[str]:
    """A tuple without its brackets; and, if its items are single characters, without its commas."""
    parts = [spell(item).replace(" ", "") for item in state]
    return [",".join(parts)] + ["".join(parts)] * all(len(part) == 1 for part in parts)
