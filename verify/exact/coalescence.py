"""The time until all the particles of a flow have met."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from chains.core.chain import Chain
from chains.core.flow import Flow
from chains.core.law import Weights, merged
from chains.core.numbers import ONE
from chains.core.passage import Passage, by_maps, explored
from chains.core.rows import Rows
from chains.core.states import State, listed, spell
from chains.errors import InputError
from chains.work import limits
from verify.exact.answers import a_coupling
from verify.exact.hitting import PassageTime

Cloud = tuple[frozenset[State], State]  # the places of the particles, and the flow's memory


def coalescence_time(flow: Flow, particles: Iterable[State] | None = None) -> PassageTime:
    """The first t >= 0 at which all particles are in one place. They start at `particles`, by default at every state.

    >>> import chains
    >>> coalescence_time(chains.hypercube(3).couplings["same_bit"]).mean()
    Fraction(11, 2)
    """
    if not isinstance(a_coupling(flow), Flow):
        raise InputError(f"{flow.name} moves two copies only. Use meeting_time, or build a flow with Flow.from_map.")
    if particles is not None and (isinstance(particles, str) or not isinstance(particles, Iterable)):
        raise InputError(f"particles must be a collection of states, such as [0, 2, 4]; got {particles!r}.")
    places = frozenset(flow.chain.states if particles is None else map(flow.chain.space.member, particles))
    if not places:
        raise InputError("particles is empty, so there is nothing to move.")

    def passage() -> Passage:
        found = (particles is None and _between_ends(flow)) or _of_clouds(flow, places, particles is None)
        return found._replace(names=(found.state, lambda _: places))

    origin = "every state" if particles is None else spell(places)
    return PassageTime(passage, f"coalescence time of {flow.name}, from {origin}", flow.unit)


def _between_ends(flow: Flow) -> Passage | None:
    """The meeting of the least and the greatest state, if every map keeps the chain's order, or else that of `states`.

    All other particles then stay between these two, and so have met them once they meet.
    """
    states, leq = flow.chain.states, flow.chain.leq
    if not 1 < len(states) ** 2 < limits.transitions / 4 or not (maps := flow.maps()):
        return None
    same = np.eye(len(states), dtype=bool)
    below = np.array([[bool(leq(x, y)) for y in states] for x in states]) if leq else np.triu(~same) | same
    least, greatest, (lower, upper) = below.all(axis=1), below.all(axis=0), np.nonzero(below & ~same)
    ordered = least.any() and greatest.any() and np.array_equal(below & below.T, same)
    if not ordered or len(lower) * len(maps[1]) > limits.transitions:
        return None
    if not all(below[images[lower], images[upper]].all() for images in maps[0].T):
        return None
    return by_maps(flow.chain, *maps, (lower, upper), (least.argmax(), greatest.argmax()))


def _of_clouds(flow: Flow, places: frozenset[State], all_states: bool) -> Passage:
    anywhere = next(iter(places))
    law = {(places, node[2] if flow.first_memory else None): p for node, p in flow.nodes((anywhere,) * 2).items()}
    found = explored(_rows(flow, all_states).explore(law, lambda cloud: len(cloud[0]) == 1), [(places, law)])
    return found if flow.first_memory else found._replace(names=(lambda i: found.state(i)[0], found.label))


def _rows(flow: Flow, all_states: bool) -> Rows:
    chain = flow.chain
    if flow.factors:
        scattered = _scattering(chain)
        return Rows(lambda cloud: scattered(tuple(listed(cloud[0]))), "state")
    if all_states and (maps := flow.maps()):
        states, (table, chances) = chain.states, maps
        images = [dict(zip(states, map(states.__getitem__, column))).__getitem__ for column in table.T.tolist()]
        return Rows(
            lambda cloud: merged(((frozenset(map(f, cloud[0])), None), p) for f, p in zip(images, chances)), "state"
        )

    def step(particles: tuple[tuple[State, ...], State], r: Any) -> Cloud:
        memory, moved = flow.move(r, particles[1], particles[0])
        return frozenset(moved), memory

    def check(cloud: Cloud) -> None:
        for x in listed(cloud[0]):
            chain.space.member(x)

    def row(cloud: Cloud) -> Weights:
        xs = tuple(listed(cloud[0]))
        if (law := moves[xs, cloud[1]]) != moves[others := (xs[-1], *xs[::-1]), cloud[1]]:
            raise InputError(
                f"{flow.name} moves particles at {spell(xs)} and at {spell(others)} differently. In a flow their order "
                "must not matter, and those that are together must stay so: use r.each. For two, use meeting_time."
            )
        return law

    moves = Rows.of_step(step, "state", check)
    return Rows(row, "state")


def _scattering(chain: Chain) -> Callable[[tuple[State, ...]], Weights]:
    """The law of the places of independent particles after a step, found by adding one particle at a time."""
    known: dict[tuple[State, ...], Weights] = {(): {(frozenset(), None): ONE}}
    spent = 0

    def scattered(xs: tuple[State, ...]) -> Weights:
        nonlocal spent
        for k in range(len(xs)):
            if xs[: k + 1] not in known:
                law, row = known[xs[:k]], chain.rows[xs[k]]
                limits.allow("unknowns", len(law), "sets of places that the particles can reach in one step")
                limits.allow("outcomes", spent := spent + len(law) * len(row), "outcomes so far for these particles")
                known[xs[: k + 1]] = merged(
                    ((places | {y}, None), p * q) for (places, _), p in law.items() for y, q in row.items()
                )
        return known[xs]

    return scattered
