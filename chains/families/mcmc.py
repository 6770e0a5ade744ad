"""Metropolis-Hastings and Gibbs samplers, for finite and continuous targets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from chains.continuous.samplers import Gibbs, Metropolis
from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.flow import Flow
from chains.core.law import Quantiles, Weights, checked
from chains.core.numbers import ONE, ZERO, Number, exact, show, whole
from chains.core.parts import everywhere, per_part
from chains.core.states import Space, State, order, plain, spell
from chains.couplers.inputs import Fixed, a_law, noted
from chains.couplers.one_step import maximal
from chains.couplers.proposals import independence
from chains.errors import InputError
from chains.families.moves import with_couplings
from chains.families.samplers import Hastings, Sweep


@noted
def metropolis(target: Any = None, proposal: Any = None, *, log_density: Any = None, scale: Any = None) -> Any:
    """The Metropolis-Hastings chain. Given a flow or a coupling of proposals, the one of that chain which it drives.

    A finite `target` is a mapping, a list or a function of weights, which need not sum to 1. Its `proposal` is a
    chain or a law, by default uniform. Its couplings, each with one uniform for acceptance: `through_proposal` (the
    Independence coupler on the proposals), `maximal_proposal` and, if the proposal is a law, `same_proposal`.

    >>> metropolis([1, 2, 3]).row(2)
    Law({0: 1/9, 2: 2/3, 1: 2/9})

    A continuous target is a frozen SciPy distribution, or a `log_density` on batches of states. Its proposal is a
    kernel or a distribution; left out, it is a Gaussian step with the standard deviation `scale`, by default 1.
    """
    if isinstance(proposal, Coupling) and proposal.chains[0] is not proposal.chains[1]:
        raise InputError("a coupling of proposals must join two copies of one chain.")
    q = proposal.chain if isinstance(proposal, Coupling) else proposal
    if log_density is not None or hasattr(target, "rvs"):
        kernel: Any = Metropolis(target, log_density, q, scale)
        rule = kernel.rule
    elif scale is not None or (callable(target) and not isinstance(q, Chain)):
        raise InputError(
            "give a continuous target as log_density=f. A function of finite weights needs a chain as its proposal."
        )
    else:
        kernel, rule = _finite_metropolis(target, q)
    if not isinstance(proposal, Coupling):
        return kernel
    coupling = rule.through(kernel, proposal)
    if isinstance(kernel, Chain):
        coupling.rows.notes = kernel.rows.notes
    return coupling


def _finite_metropolis(target: Any, proposal: Any) -> tuple[Chain, Hastings]:
    q = proposal
    if callable(target):
        pi = _weight_function(target)
    else:
        table = _table(target, proposal.states if isinstance(proposal, Chain) else None)
        law = _normalised(table)
        pi = lambda x: law.weight(x, x)  # noqa: E731
        if isinstance(q, Chain):
            for x in table:
                if x not in q.space:
                    raise InputError(f"the target has the state {spell(x)}, which the proposal does not.")
        else:
            q = Chain(Space.of(list(table)), "proposal", row=lambda x: draw.weights())
            draw = a_law(q, dict.fromkeys(table, ONE / len(table)) if proposal is None else proposal, "the proposal")
    rule = Hastings(pi, q, lambda r: r.uniform())
    chain = Chain(q.space, "metropolis", step=rule.step)
    chain.origin = q.origin
    couplings = {"through_proposal": independence(q), "maximal_proposal": maximal(q)}
    if q is not proposal:
        couplings["same_proposal"] = Flow(q, lambda r, m, xs: (m, (draw.sample(r),) * len(xs)))
    return with_couplings(chain, {name: rule.through(chain, each) for name, each in couplings.items()}), rule


@noted
def gibbs(target: Any, sites: Iterable[int] | None = None) -> Any:
    """The Gibbs sampler: one step draws each coordinate of `sites` in turn from its conditional law.

    Left out, `sites` is all the coordinates, in order; `sites=[i]` gives the kernel of one site. A finite `target`
    maps tuples to weights, or is a nested list of them, and the states are those of positive weight. Its couplings:
    `same_uniforms` (one for each site) and, for a whole sweep, `over_sweep` (the Independence coupler).

    >>> gibbs([[1, 2], [3, 4]], sites=[1]).row((0, 0))
    Law({(0, 0): 1/3, (0, 1): 2/3})

    A continuous target is the list of its conditionals: functions from a batch of states to frozen SciPy distributions.
    """
    if isinstance(target, list | tuple) and any(callable(item) or hasattr(item, "rvs") for item in target):
        return Gibbs(target, _sites(sites, len(target)))
    if not isinstance(target, Mapping):
        target = dict(np.ndenumerate(np.array(target, object)))
    table = _table(target)
    if not all(isinstance(x, tuple) and x for x in table) or len(set(map(len, table))) != 1:
        raise InputError("a Gibbs target maps tuples of one length to weights, such as {(0, 0): 1, (0, 1): 2}.")
    law, d = _normalised(table), len(next(iter(table)))
    supports = everywhere(lambda: list(law.weights()))
    if vanishing := set().union(*supports) - set(table).intersection(*supports):
        state = spell(min(vanishing, key=order))
        raise InputError(f"the weight of {state} is 0 for some values of a parameter. Narrow its range.")
    sweep = Sweep([(i, _Conditional(law, i)) for i in _sites(sites, d)])
    chain = Chain(Space.of(supports[0]), "gibbs", step=sweep.step)

    def site(i: int, conditional: _Conditional) -> Callable[[Any, Any], Any]:
        def stage(r: Any, xs: Any) -> Any:
            u = r.uniform()
            return tuple((*x[:i], Quantiles(conditional.law(x).items())(u), *x[i + 1 :]) for x in xs)

        return stage

    stages = [site(*each) for each in sweep.sites]
    couplings: dict[str, Coupling] = {"same_uniforms": Flow(chain, lambda r, m, xs: (m, r.fold(stages, xs)))}
    if len(sweep.sites) == d:
        chain.weight = sweep.weight  # type: ignore[method-assign]
        couplings["over_sweep"] = independence(chain)
    return with_couplings(chain, couplings)


class _Conditional:
    """The law of coordinate i given the others, with its values in sorted order."""

    def __init__(self, target: Fixed, i: int) -> None:
        self._target, self._i = target, i

    @per_part
    def _laws(self) -> dict[State, Weights]:
        lines, i = defaultdict(list), self._i
        for x, p in sorted(self._target.weights().items(), key=lambda item: order(item[0][i])):
            lines[x[:i] + x[i + 1 :]].append((x[i], p))
        return {others: checked(line, "the target", normalize=True) for others, line in lines.items()}

    def law(self, x: State) -> Weights:
        return self._laws().get(x[: self._i] + x[self._i + 1 :], {})

    def sample(self, r: Any, x: State) -> State:
        return r.pick(self.law(x))

    def weight(self, x: State, value: State) -> Number:
        return self.law(x).get(value, ZERO)


def _sites(sites: Any, d: int) -> list[int]:
    chosen = [whole(i, "a site") for i in (range(d) if sites is None else np.array(sites, object).reshape(-1))]
    if not chosen or max(chosen) >= d or len(set(chosen)) < len(chosen):
        raise InputError(f"sites must be one or more distinct coordinates, from 0 to {d - 1}; got {chosen}.")
    return chosen


def _table(target: Any, states: Any = None) -> dict[State, Any]:
    if hasattr(target, "items"):
        return {plain(x): weight for x, weight in target.items()}
    if not isinstance(target, list | tuple | range | np.ndarray):
        raise InputError(f"a finite target is a list or a mapping of weights, such as [1, 2, 3]; got {target!r:.60}.")
    if states is not None and len(states) != len(target):
        raise InputError(f"the target has {len(target)} weights, but the proposal has {len(states)} states.")
    return dict(zip(states or range(len(target)), target))


def _normalised(table: Mapping[State, Any]) -> Fixed:
    law = Fixed(lambda: checked(table.items(), "the target", normalize=True))
    everywhere(law.weights)
    return law


def _weight_function(target: Callable[[State], Any]) -> Callable[[State], Number]:
    def pi(x: State) -> Number:
        if (weight := exact(target(x))) < 0:
            raise InputError(
                f"the target has the negative weight {show(weight)}, at {spell(x)}. It is not a logarithm."
            )
        return weight

    return pi
