"""The arguments of a coupler, checked. Only here does it matter whether the space is finite or continuous.

A coupler asks two things of a kernel or a law: `sample(r, x)`, and `weight(x, y)`, which has `*` and `<`.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np

from chains.continuous.base import Continuous, Point, as_distribution, as_kernel
from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.flow import Flow
from chains.core.law import Law, Weights, as_law, is_law
from chains.core.numbers import ONE, ZERO, Number
from chains.core.parts import everywhere, per_part
from chains.core.rationals import noting
from chains.core.states import State, spell
from chains.errors import InputError


class Fixed:
    """A finite law that is found when it is first needed, as a kernel that ignores x."""

    def __init__(self, find: Any) -> None:
        self._find = find

    @per_part
    def weights(self) -> Weights:
        return self._find()

    def sample(self, r: Any, x: State = None) -> State:
        return r.pick(self.weights())

    def weight(self, x: State, y: State) -> Number:
        return self.weights().get(y, ZERO)


def noted[**Args, T](build: Callable[Args, T]) -> Callable[Args, T]:
    """Keep with what is built the notes on how its arguments were read, for reports."""

    @wraps(build)
    def run(*args: Args.args, **kwargs: Args.kwargs) -> T:
        given = [each for each in (*args, *kwargs.values()) if isinstance(each, Chain | Coupling)]
        with noting(notes := dict[str, None]()):
            built = build(*args, **kwargs)
        if isinstance(built, Chain | Coupling):
            built.rows.notes.update({note: None for each in given for note in each.notes} | notes)
        return built

    return run


def a_flow(flow: Any) -> Flow:
    """A flow. A chain or a kernel stands for its independent flow."""
    if isinstance(flow, Flow):
        return flow
    if isinstance(flow, Chain | Continuous):
        return Flow.independent(flow)
    hint = " This coupling moves only two particles." * isinstance(flow, Coupling)
    raise InputError(f"expected a flow, such as chains.Flow.independent(P); got {flow!r:.60}.{hint}")


def a_law(kernel: Any, law: Any, name: str) -> Any:
    """A law on the space of `kernel`. A finite one may be a list of probabilities, in the order of `states`."""
    if not isinstance(kernel, Chain):
        return as_distribution(law, name)
    if isinstance(law, list | tuple | np.ndarray):
        if len(law) != len(kernel.states):
            raise InputError(f"{name} has {len(law)} probabilities, but the chain has {len(kernel.states)} states.")
        law = dict(zip(kernel.states, law))
    if not isinstance(law, Mapping):
        raise InputError(f'{name} must be a law on the states, such as {{0: "1/2", 1: "1/2"}}; got {law!r:.60}.')
    try:
        law = as_law(law)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if outside := [x for x in law if x not in kernel.space]:
        raise InputError(f"{name} puts mass on {spell(outside[0])}, which is not a state of the chain.")
    return Fixed(law.weights)


def a_start(kernel: Any, start: Any, name: str) -> Any:
    """A state or a law, as a law. Left out, it is the stationary one."""
    if start is None:
        return stationary(kernel, name)
    if isinstance(kernel, Chain):
        return a_law(kernel, start if is_law(start) else Law({kernel.space.member(start): 1}), name)
    return as_distribution(start, name) if hasattr(start, "rvs") or isinstance(start, Continuous) else Point(start)


def a_kernel(kernel: Any, other: Any, name: str) -> Any:
    """Another kernel on the space of `kernel`. A law is one."""
    if not isinstance(kernel, Chain):
        return as_kernel(other, name)
    if isinstance(other, Mapping):
        return a_law(kernel, other, name)
    if not isinstance(other, Chain):
        raise InputError(f"{name} must be a chain on the same states; got {other!r:.60}.")
    if other.space is not kernel.space and (odd := set(other.states) ^ set(kernel.states)):
        state = next(x for x in (*other.states, *kernel.states) if x in odd)
        raise InputError(f"{name} must have the same states as the flow's chain, but only one has {spell(state)}.")
    return other


def uniform(kernel: Any) -> Any:
    if isinstance(kernel, Chain):
        return Fixed(lambda: dict.fromkeys(kernel.states, ONE / len(kernel.states)))
    return kernel.uniform()


def stationary(kernel: Any, name: str) -> Any:
    if isinstance(kernel, Fixed):
        return kernel
    try:
        if not isinstance(kernel, Chain):
            return kernel.stationary()
        law = Fixed(lambda: kernel.law_of(*kernel.structure.stationary()).weights())
        everywhere(law.weights)
        return law
    except InputError as error:
        raise InputError(f"give {name}, which is otherwise stationary: {error}") from None


def width(kernel: Any) -> int:
    """The most states to which a finite kernel can move from one."""
    if isinstance(kernel, Fixed):
        return len(kernel.weights())
    ends = kernel.matrix().indptr
    return int((ends[1:] - ends[:-1]).max())
