"""What `check` says of couplings: whether each is one, how soon it meets, and what it proves."""

from dataclasses import replace
from typing import Any

import verify
from chains.core.chain import Chain
from chains.core.coupling import Coupling, Node
from chains.core.states import spell
from verify.command.chain_facts import has_distance, passage, yes_or_no
from verify.command.findings import Findings, Questions, known
from verify.report.document import Fact
from verify.report.exhibits import Table
from verify.verdict import Verdict


def judge(found: Findings, coupling: Coupling, pair: Node | None, questions: Questions, mixing: Any) -> dict[str, Any]:
    """Add a section on one coupling, and return its answers for JSON."""
    found.section(f"The coupling {coupling.name}")
    answers: dict[str, Any] = {"name": coupling.name, "unit": coupling.unit}
    verdicts = {"marginals": found.attempt("marginals", lambda: verify.marginals(coupling), asked=True)}
    if questions.path_law:
        verdicts["path_law"] = found.attempt("path law", lambda: verify.path_law(coupling, pair), asked=True)
    for key, verdict in known(**verdicts).items():
        found.add(verdict)
        answers[key] = verdict.status
    if answers.get("marginals") != "proved":
        return answers
    if sticky := found.fact("sticky", lambda: yes_or_no(verify.sticky(coupling))):
        answers["sticky"] = sticky == "yes"
    if pair:
        time, suffix = verify.meeting_time(coupling, pair), f" from {spell(pair)}"
        answers["from_pair"] = passage(found, time, "meeting", worst=False, asked=True, suffix=suffix)
    time = verify.meeting_time(coupling)
    if not found.attempt("meeting time", lambda: found.build(time.passage)):
        return answers
    answers["meeting"] = passage(found, time, "meeting", worst=True, asked=False)
    name = "bound on the mixing time"
    if (bound := found.fact(name, lambda: time.quantile(questions.epsilon))) is not None:
        answers |= known(mixing_bound=bound)
        if mixing is not None:
            found.add(Fact("true mixing time", mixing))
    found.add(coupling)
    return answers


def compare(
    found: Findings, chain: Chain, judged: list[tuple[Coupling, Any]], horizon: int | None, mixing: Any
) -> None:
    """Add d(t) beside the bound from each of these couplings, whose marginals are right."""
    couplings = [coupling for coupling, _ in judged]
    bounds = [steps // chain.unit for _, answers in judged if (steps := answers.get("mixing_bound"))]
    times = found.times(horizon, chain, [mixing, *bounds])
    found.section("The distance to stationarity, and its bound")
    if not has_distance(found, chain, times, asked=horizon is not None):
        return

    def bound() -> Verdict:
        if len(couplings) == 1 and couplings[0].unit == chain.unit:
            return verify.coupling_bound(couplings[0], times[-1])
        return verify.side_by_side(couplings, times[-1], chain)

    if (verdict := found.attempt("d(t)", bound, asked=horizon is not None)) is not None:
        verdict.exhibits = tuple(_at(times, item) if isinstance(item, Table) else item for item in verdict.exhibits)
        found.add(verdict)
        if verdict.status == "proved":
            found.report.data["distances"] = {"times": times, "values": [verdict.distances[t] for t in times]}


def _at(times: list[int], table: Table) -> Table:
    return replace(table, rows=tuple(table.rows[t] for t in times))
