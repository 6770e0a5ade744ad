"""What `check` says of a chain. Being reducible or periodic is a fact about it, not a refutation."""

import re
from collections.abc import Callable
from math import inf
from typing import Any

import verify
from chains.core.chain import Chain
from chains.core.law import Law
from chains.core.parts import each_part, everywhere, piecewise
from chains.core.states import State, spell
from chains.work import count
from verify.command.findings import Findings, Questions, known
from verify.exact.distances import distances
from verify.report.document import Fact
from verify.report.exhibits import figure, table
from verify.verdict import in_sections

LISTED = 50_000  # above this many states, a family that has a theorem for d(t) is not listed
NOT_UNIQUE = "the stationary law is not unique"


def by_theorem(chain: Chain) -> bool:
    return bool(chain.reduction) and (chain.space.size or 0) > LISTED


def describe(found: Findings, chain: Chain, questions: Questions, asked: bool) -> Any:
    """Add the chain's classes, period, stationary law and mixing time. Return the last, if it was found."""
    data = found.report.data
    found.section("The chain")
    if by_theorem(chain):
        found.add(Fact("states", count(data.setdefault("size", chain.space.size))))
    else:
        data.update(size=len(chain.states), states=list(map(as_json, chain.states)))
        found.build(chain.matrix)
        found.add(chain, Fact("states", f"{len(chain.states):,}{chain.origin}"))
        _structure(found, chain, asked)
    name = "mixing time"
    if (time := found.attempt(name, lambda: verify.mixing_time(chain, questions.epsilon), asked)) is not None:
        found.add(Fact(f"{name}, to within {questions.epsilon}", _never(chain) if time == inf else time))
    data.update(known(mixing_time=time))
    if theorem := getattr(time, "rests_on", ""):
        found.add(Fact("rests on", data.setdefault("rests_on", theorem)))
    return time


def _never(chain: Chain) -> str:
    return f"infinite: {'d(t) never gets that small' if unique(chain) else NOT_UNIQUE}"


def _structure(found: Findings, chain: Chain, asked: bool) -> None:
    structure, data = chain.structure, found.report.data

    def classes() -> str:
        closed, others = structure.classes()
        if len(closed) + len(others) == 1:
            return "one: the chain is irreducible"
        return f"closed: {structure.named(closed)}" + (f"; transient: {structure.named(others)}" if others else "")

    def periods() -> str:
        distinct = sorted(set(structure.periods()))
        return ", ".join(map(str, distinct)) + " in the closed classes" * (len(structure.periods()) > 1)

    found.add(Fact("classes", _by_part(classes)), Fact("period", _by_part(periods)))
    if not found.parameters:
        closed = [[data["states"][i] for i in group] for group in structure.classes()[0]]
        data.update(closed_classes=closed, periods=structure.periods())
    if not unique(chain):
        found.add(
            Fact("stationary law", f"not unique{', where there are several closed classes' * bool(found.parameters)}")
        )
        data["stationary"] = None
    elif (law := found.attempt("stationary law", chain.stationary, asked)) is not None:
        data["stationary"] = masses = [law[x] for x in chain.states]
        uniform = len(masses) > 4 and masses.count(masses[0]) == len(masses)
        found.add(Fact("stationary law, uniform", masses[0]) if uniform else Fact("stationary law", law))
        found.fact("reversible", lambda: yes_or_no(verify.reversible(chain)))


def unique(chain: Chain) -> bool:
    """Whether there is one stationary law, for every value of the parameters."""
    return by_theorem(chain) or all(everywhere(lambda: len(chain.structure.classes()[0]) == 1))


def _by_part(job: Callable[[], str]) -> str:
    """The text; or, if it depends on a parameter, each text with the values for which it holds."""
    parts: dict[str, list[Any]] = {}
    for part, text in each_part(job):
        parts.setdefault(text, []).append(part)
    if len(parts) == 1:
        return next(iter(parts))
    return "; ".join(f"{text} (for {' or '.join(map(str, where))})" for text, where in parts.items())


def yes_or_no(verdict: verify.Verdict) -> str:
    return "yes" if verdict else "no, " + re.sub(r"not \w+\. (\w)", lambda m: m[1].lower(), verdict.reason, count=1)


def as_json(state: State) -> int | str:
    return state if type(state) is int else spell(state)


def converge(found: Findings, chain: Chain, start: Law | None, horizon: int | None, mixing: Any) -> None:
    """Add the table and the figure of d(t)."""
    if mixing is None and horizon is None and start is None and by_theorem(chain):
        return  # so large that the first few values cost much, and are all nearly 1
    origin = None if start is None else _start(start)
    listed = None if chain.reduction and not isinstance(origin, Law) else chain
    times = found.times(horizon, listed, [] if mixing in (None, inf) else [mixing, mixing * 3 // 2])
    asked = horizon is not None or start is not None
    found.section(title := f"The distance to stationarity{_from(start)}")
    if not has_distance(found, chain, times, asked):
        return
    if curve := found.attempt("d(t)", lambda: piecewise(distances)(chain, times, origin), asked):
        found.add(table(["t", "d(t)"], zip(times, curve)))
        found.add(figure({"d(t)": zip(times, curve)}, "t", log=True, caption=f"{title}."))
        found.report.data["distances"] = {"times": times, "values": curve}


def has_distance(found: Findings, chain: Chain, times: list[int], asked: bool) -> bool:
    """Whether there is a d(t) to tabulate. If not, and it was `asked` for, say why."""
    if asked and not unique(chain):
        found.lack("d(t)", f"not defined: {NOT_UNIQUE}")
    elif asked and not times:
        found.lack("d(t)", "with several parameters, give the last time with --horizon")
    return bool(times) and unique(chain)


def advance(found: Findings, chain: Chain, start: Law, steps: int) -> None:
    """Add the law after some steps."""
    found.section(f"After {steps:,} step{'s' * (steps != 1)}{_from(start)}")
    if (law := found.fact("law", lambda: chain.after(steps, start), asked=True)) is not None:
        found.report.data["after"] = {"steps": steps, "law": [law[x] for x in chain.states]}


def hit(found: Findings, chain: Chain, start: Law | None, target: list[State], name: str) -> None:
    """Add the chance of hitting the target, and the mean time."""
    found.section(f"The time to hit {name}{_from(start)}")
    time = verify.hitting_time(chain, set(target), start)
    found.report.data["hitting"] = passage(found, time, "hitting", start is None, asked=True)


def passage(found: Findings, time: Any, noun: str, worst: bool, asked: bool, suffix: str = "") -> dict[str, Any]:
    """Add the probability and the mean of a hitting or meeting time; if from the `worst` start, that too."""
    chance = found.attempt(name := f"{'least ' * worst}probability of {noun}{suffix}", time.probability, asked)
    if chance is not None and (asked or chance != 1):
        found.add(Fact(name, chance))
    unit = in_sections(time.unit)
    answers = known(probability=chance)
    answers |= known(mean=found.fact(f"{'worst ' * worst}mean {noun} time{suffix}{unit}", time.mean, asked))
    if worst and "mean" in answers and not found.parameters:
        start = time.worst_start("mean" if chance == 1 else "probability")
        found.add(Fact("worst start", spell(start)))
        answers["worst_start"] = list(map(as_json, start)) if noun == "meeting" else as_json(start)
    return answers


def _start(law: Law) -> Any:
    return next(iter(law)) if len(law) == 1 else law


def _from(start: Law | None) -> str:
    return ", from the worst start" if start is None else f", from {spell(_start(start))}"
