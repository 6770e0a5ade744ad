"""The coupling that `--coupling` names: `first_way`, `mine.py`, `independence:k=2`, `first_way+gamma+power:n=3`."""

import re
from collections.abc import Callable
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

lazy import networkx

import chains
from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.flow import Flow
from chains.core.states import State
from chains.errors import InputError
from verify.command.families import Subject, inner_chain
from verify.command.names import Names
from verify.command.paths import is_python
from verify.command.values import arguments, check_names, items, settings, split, unknown, value
lazy from verify.command.files import coupling_in

# Those that every chain has.
GENERAL = {
    "doeblin": "independent until they meet",
    "maximal": "as likely to meet at each step as they can be",
    "inverse_cdf": "one shared uniform, inverted through each row",
    "optimal": "as close as they can be: in the family's metric, or else in moves",
}

# Those that are applied to a flow, each with an example.
COUPLERS = {
    "gamma": "gamma:small_set=[0,1]",
    "multigamma": "multigamma:small_sets=[[0,1],[2,3]]",
    "splitting": "splitting:n=2",
    "independence": "independence:k=2,proposal=stationary",
    "catalytic": "catalytic:k=1,start=0",
    "funnelweb": "funnelweb:n=2,k=2,root=uniform",
    "power": "power:n=2",
}


def coupling_of(subject: Subject, text: str, normalize: bool) -> Coupling:
    """The base coupling, by default `doeblin`, with each coupler applied in turn. It is named as it was typed."""
    base, *stages = re.split(rf"\s*\+\s*(?=(?:{'|'.join(COUPLERS)})\s*(?:[:+]|$))", text.strip())
    if base.partition(":")[0] in COUPLERS and base not in subject.chain.couplings:
        base, stages = "doeblin", [base, *stages]
    coupling = reduce(_apply, stages, _base(subject, base, normalize))
    if stages:
        coupling.name = text
    return coupling


def _base(subject: Subject, name: str, normalize: bool) -> Coupling:
    chain = subject.chain
    if (known := name.replace("-", "_")) in chain.couplings:
        return chain.couplings[known]
    if known in GENERAL:
        return _general(known, chain)
    if is_python(name):
        return coupling_in(name, chain, subject.values)
    if (Path(name).suffix and "=" not in name) or Path(name).exists():
        return chains.read_coupling(chain, name, normalize)
    names = dict.fromkeys([*chain.couplings, *GENERAL, *COUPLERS])
    first, *later = (part.partition(":")[0] for part in name.split("+"))
    if first not in names:
        raise InputError(unknown("coupling", first, names))
    if not later:
        raise InputError(f"the coupling {first} takes no arguments.")
    raise InputError(f"after a + comes a coupler, and {unknown('coupler', later[0], COUPLERS)}")


def _general(name: str, chain: Chain) -> Coupling:
    if name == "inverse_cdf":
        return Flow.inverse_cdf(chain)
    if name == "optimal":
        return chains.optimal(chain, getattr(chain, "metric", None) or _moves_apart(chain))
    return getattr(chains, name)(chain)


def _moves_apart(chain: Chain) -> Callable[[State, State], int]:
    """The least number of moves, forwards or backwards, between two states; the number of states if none will do."""
    moves = networkx.Graph((x, y) for x in chain.states for y in chain.row(x))
    reach = cache(partial(networkx.single_source_shortest_path_length, moves))
    return lambda x, y: reach(x).get(y, len(moves))


def _apply(flow: Coupling, stage: str) -> Coupling:
    name, _, rest = stage.partition(":")
    coupler: Callable[..., Coupling] = type(flow).power if name == "power" else getattr(chains, name)
    if name not in ("power", "splitting") and not isinstance(flow, Flow):
        raise InputError(
            f"{name} is applied to a flow, such as doeblin or inverse_cdf; {flow.name} couples only pairs."
        )
    try:
        given = settings(split(rest)) if rest else {}
    except InputError as error:
        raise InputError(f"{stage}: {error} For example: {COUPLERS[name]}") from None
    check_names(name, given, wanted := arguments(coupler, skip=1), COUPLERS[name])
    return coupler(flow, **{key: _argument(key, text, wanted[key].default, flow.chain) for key, text in given.items()})


def _argument(name: str, text: str, default: Any, chain: Chain) -> Any:
    names = Names(chain)
    if name == "small_set":
        return set(names.states(text))
    if name == "small_sets":
        return [set(names.states(part)) for part in items(text)]
    if name in ("catalyst", "reverse"):
        return inner_chain(text)
    if name in ("mu", "proposal", "root", "start"):
        return names.law(text)
    return value(name, text, default)
