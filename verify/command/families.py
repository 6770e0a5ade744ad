"""The chain that a command line names: a family, a data file or a Python file."""

from collections.abc import Sequence
from inspect import Parameter
from pathlib import Path
from typing import Any, NamedTuple

import chains
from chains.core.chain import Chain
from chains.errors import InputError
from verify.command.paths import is_python
from verify.command.values import arguments, check_names, items, settings, split, unknown, value, weights
lazy from verify.command.files import chain_in


class Family(NamedTuple):
    example: str
    summary: str


# Each is the function of that name in `chains`, and takes its arguments.
FAMILIES = {
    "cycle": Family("d=12 p=1/4", "the walk on a cycle: up with probability p, down with q"),
    "hypercube": Family("n=4", "the lazy walk on n bits"),
    "walk": Family("graph=petersen stay=1/2", "the walk on a graph"),
    "top_to_random": Family("n=4", "the top card goes to a random place"),
    "random_to_top": Family("n=4", "a random card goes to the top"),
    "riffle": Family("n=4", "the Gilbert-Shannon-Reeds shuffle"),
    "adjacent_transpositions": Family("n=4", "two neighbouring cards are swapped"),
    "matchings": Family("graph=grid:2x3", "the matchings of a graph"),
    "colourings": Family("graph=path:3 q=4", "Glauber dynamics on the q-colourings of a graph"),
    "hard_core": Family("graph=cycle:5 fugacity=1/2", "Glauber dynamics on independent sets"),
    "ising": Family("graph=cycle:4 weight=3/2", "Glauber dynamics for the Ising model; weight is e^(2 beta)"),
    "metropolis": Family("target=1,2,3 proposal=cycle:d=3", "Metropolis-Hastings; by default with uniform proposals"),
    "gibbs": Family("target=[[1,2],[3,4]]", "a sweep of the Gibbs sampler on a table of weights"),
}


class Subject(NamedTuple):
    """A chain, and the values that it was built from."""

    chain: Chain
    values: dict[str, Any]


def takes(family: str) -> dict[str, Parameter]:
    """A family's arguments, without the keyword-only ones, which are for continuous spaces."""
    return {name: p for name, p in arguments(getattr(chains, family)).items() if p.kind != p.KEYWORD_ONLY}


def chain_of(
    name: str, words: Sequence[str], normalize: bool = False, transpose: bool = False, sheet: str | None = None
) -> Subject:
    """The chain that CHAIN and its name=value words stand for. A family goes before a file of its name."""
    given, family = settings(words), name.replace("-", "_")
    if (transpose or sheet) and (family in FAMILIES or is_python(name)):
        raise InputError(f"--transpose and --sheet apply to a data file, and {name} is not one.")
    if family in FAMILIES:
        wanted = takes(family)
        if "target" in wanted:
            wanted["target"] = wanted["target"].replace(default=Parameter.empty)
        check_names(family, given, wanted, f"{family} {FAMILIES[family].example}")
        values = {key: _argument(key, text, wanted[key].default) for key, text in given.items()}
        return Subject(getattr(chains, family)(**values), values)
    if is_python(name):
        return Subject(*chain_in(name, given))
    if name != "-" and not Path(name).suffix and not Path(name).exists():
        raise InputError(unknown("file or family", name, FAMILIES))
    if given:
        raise InputError(f"{name} is a data file, which takes no name=value arguments; got {words[0]}.")
    return Subject(chains.read(name, normalize=normalize, transpose=transpose, sheet=sheet), {})


def inner_chain(text: str) -> Chain:
    """A chain that is the value of an argument: a file, or a family in one word, such as `cycle:d=3,p=1/2`."""
    text = text.removeprefix("[").removesuffix("]") if text.startswith("[") else text
    family, _, rest = text.partition(":")
    return (chain_of(family, list(split(rest)) if rest else []) if family in FAMILIES else chain_of(text, [])).chain


def _argument(name: str, text: str, default: Any) -> Any:
    if name == "sites":
        return [value(name, part) for part in items(text)]
    if name == "target":
        return weights(name, text)
    if name == "proposal" and ("=" in text or "," not in text):
        return None if text == "uniform" else inner_chain(text)
    if name == "proposal":
        law = weights(name, text)
        return dict(enumerate(law)) if isinstance(law, list) else law
    return value(name, text, default)
