"""What a coupling proves about its chain, beside the truth."""

from typing import Any

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import public, show, whole
from chains.core.parameters.ratio import parameters_of
from chains.core.parts import numeric
from chains.errors import InputError
from chains.work import limits
from verify.exact.answers import Time, a_coupling
from verify.exact.distances import distances
from verify.exact.hitting import PassageTime, meeting_time
from verify.exact.marginals import marginals
from verify.report.exhibits import figure, table
from verify.verdict import Verdict, for_all_parameters, in_sections


def coupling_bound(coupling: Coupling, horizon: int = 10) -> Verdict:
    """d(t) <= max P(T > t), for t = 0..horizon. Its `distances` and `bounds` are the two lists.

    A coupling with wrong marginals gives no bound, and is refuted with the witness of `marginals`.
    """
    chain, times = one_chain(coupling), range(whole(horizon, "horizon") + 1)
    limits.allow("digits", horizon, "rows of the table, whose numbers grow to about as many digits")
    if (faithful := marginals(coupling)).status != "proved":
        return faithful
    meeting = meeting_time(coupling)
    if (inequality := _inequality(chain, meeting, times)).status != "proved":
        return inequality
    truth, bounds = inequality.distances, inequality.bounds
    caption = f"The distance to stationarity of {chain.name}, and the bound from {coupling.name}."
    exhibits = exhibits_of({"d(t)": truth, "max P(T > t)": bounds}, clock := clock_of(chain), caption)
    covers = f"t = 0..{horizon}{clock[1:]}, and {faithful.covers}"
    found = {"distances": truth, "bounds": bounds, "table": exhibits[0], "unit": chain.unit}
    return Verdict("proved", inequality.reason, covers, None, exhibits, faithful.notes, **found)


@for_all_parameters
def _inequality(chain: Chain, meeting: PassageTime, times: range) -> Verdict:
    truth, bounds = distances(chain, times), meeting.tails(times)
    for t, d, bound in zip(times, truth, bounds):
        if d > bound:
            reason = f"At t = {t} the distance is {show(d)}, above the bound {show(bound)}."
            return Verdict("refuted", reason, witness={"t": t, "distance": public(d), "bound": public(bound)})
    reason = "The marginals are right, and d(t) <= max P(T > t)."
    return Verdict("proved", reason, distances=public(truth), bounds=public(bounds))


def clock_of(chain: Chain) -> str:
    return f"t{in_sections(chain.unit)}"


def exhibits_of(curves: dict[str, list[Any]], clock: str, caption: str) -> list[Any]:
    """A table, and a figure: of the curves against t, or of their last values against a lone parameter."""
    times = range(len(curves["d(t)"]))
    shown = table([clock, *curves], zip(times, *curves.values()), caption)
    parameters = {p for curve in curves.values() for value in curve for p in parameters_of(value)}
    if not parameters:
        return [shown, figure(curves, clock, log=True, caption=caption)]
    last = {name: curve[-1] for name, curve in curves.items()}
    if len(parameters) > 1 or not any(map(parameters_of, last.values())):
        return [shown]
    return [shown, figure(last, parameters.pop().name, caption=f"{caption} At t = {times[-1]}.")]


@numeric
def mixing_bound(coupling: Coupling, epsilon: Any = "1/4") -> Time | float:
    """The first t with P(T > t) <= epsilon from every pair: the coupling's bound on the mixing time."""
    one_chain(coupling)
    if not (faithful := marginals(coupling)):
        raise InputError(f"there is no bound, since this is {faithful.reason}")
    return meeting_time(coupling).quantile(epsilon)


def one_chain(coupling: Coupling) -> Chain:
    """The chain of a coupling of two copies."""
    first, second = a_coupling(coupling).chains
    if first is not second and (
        set(first.states) != set(second.states) or any(first.row(x) != second.row(x) for x in first.states)
    ):
        raise InputError("a coupling of two different chains bounds the mixing of neither.")
    return first
