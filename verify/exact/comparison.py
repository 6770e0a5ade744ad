"""Several couplings of one chain, beside its true distance to stationarity."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import whole
from chains.core.parts import at_each, everywhere
from chains.errors import InputError
from verify.exact.answers import a_chain, a_coupling
from verify.exact.bounds import clock_of, exhibits_of, one_chain
from verify.exact.compare import at_most
from verify.exact.distances import distances
from verify.exact.hitting import meeting_time
from verify.exact.marginals import marginals
from verify.verdict import Verdict


def side_by_side(
    couplings: Iterable[Coupling] | Mapping[str, Coupling], horizon: int = 10, chain: Chain | None = None
) -> Verdict:
    """d(t) <= max P(T > t) for each coupling, for t = 0..horizon, in one table and one figure.

    t counts steps of `chain`, by default the couplings' chain with the shortest step. A coupling that takes
    n steps at a time gives, at t, the bound of its last whole section. One with wrong marginals gives no bound:
    it refutes the verdict, and the others are still shown. `distances` is a list, and `bounds` one for each name.
    """
    named, times = _named(couplings), range(whole(horizon, "horizon") + 1)
    base = min(map(one_chain, named.values()), key=lambda each: each.unit) if chain is None else a_chain(chain)
    strides = {name: _stride(name, coupling, base) for name, coupling in named.items()}
    truth, verdicts, bounds = at_each(partial(distances, base), times), {}, {}
    for name, coupling in named.items():
        verdicts[name] = marginals(coupling)
        if verdicts[name].status == "proved":
            tails = at_each(meeting_time(coupling).tails, range(horizon // strides[name] + 1))
            bounds[name] = [tails[t // strides[name]] for t in times]
            if (inequality := at_most(truth, bounds[name])).status != "proved":
                verdicts[name] = inequality

    clock = clock_of(base)
    caption = f"The distance to stationarity of {base.name}, and max P(T > t) for each coupling."
    caption += "".join(f" {name} moves {strides[name]} steps at a time." for name in bounds if strides[name] > 1)
    exhibits = exhibits_of({"d(t)": truth, **bounds}, clock, caption)
    found: dict[str, Any] = {"distances": truth, "bounds": bounds, "table": exhibits[0], "unit": base.unit}
    found["exhibits"] = exhibits
    found["notes"] = dict.fromkeys(note for verdict in verdicts.values() for note in verdict.notes)
    if failed := {name: verdict for name, verdict in verdicts.items() if verdict.status != "proved"}:
        name, worst = min(failed.items(), key=lambda item: item[1].status != "refuted")
        reason = " ".join(f"{name} gives no bound: {verdict.reason}" for name, verdict in failed.items())
        return Verdict(worst.status, reason, worst.covers, {"coupling": name, **(worst.witness or {})}, **found)
    covers = f"t = 0..{horizon}{clock[1:]}, and {verdicts[min(strides, key=strides.__getitem__)].covers}"
    return Verdict("proved", "Each coupling has the right marginals, and d(t) <= max P(T > t).", covers, **found)


def _named(couplings: Any) -> dict[str, Coupling]:
    """The couplings under distinct names."""
    if not isinstance(couplings, Iterable):
        raise InputError(f"expected a list of couplings, or a mapping from names to them; got {couplings!r:.60}.")
    pairs = couplings.items() if isinstance(couplings, Mapping) else ((a_coupling(c).name, c) for c in couplings)
    named: dict[str, Coupling] = {}
    for given, coupling in pairs:
        name, copy = str(given), 1
        while name in named or name == "d(t)":
            name = f"{given} ({(copy := copy + 1)})"
        named[name] = a_coupling(coupling)
    if not named:
        raise InputError("there are no couplings to compare.")
    return named


def _stride(name: str, coupling: Coupling, base: Chain) -> int:
    """How many steps of `base` the coupling takes at a time. That it couples that power is checked exactly."""
    own, (stride, rest) = one_chain(coupling), divmod(coupling.unit, base.unit)
    if rest:
        raise InputError(
            f"{name} takes {coupling.unit} steps at a time, which is no multiple of {base.unit}. "
            "Pass the chain of single steps as chain=."
        )
    power = base.power(stride) if stride > 1 else base
    if own is not power and not (
        set(own.states) == set(power.states)
        and all(everywhere(lambda: dict(own.rows.many(own.states)) == dict(power.rows.many(own.states))))
    ):
        raise InputError(f"the couplings must be of one chain, but {name} couples another chain than {power.name}.")
    return stride
