"""What `check` was asked, and the report that it fills. One answer that is out of reach does not lose the others."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf, isqrt
from pathlib import Path
from typing import Any

from chains.core.chain import Chain
from chains.core.parts import results
from chains.errors import NeedsValue, TooLarge, Undecided
from verify.report.document import Fact, Report, Section
from verify.verdict import Verdict


@dataclass
class Questions:
    """The options of `check`, as typed."""

    epsilon: str
    horizon: int | None
    start: str | None
    steps: int | None
    target: Sequence[str]
    pair: str | None
    path_law: bool
    export: Path | None


@dataclass
class Findings:
    report: Report
    parameters: dict[str, None] = field(default_factory=dict)  # their names, as they are met
    unanswered: dict[str, str] = field(default_factory=dict)

    def section(self, title: str) -> None:
        self.report.sections.append(Section(title))

    def add(self, *items: Any) -> None:
        self.report.sections[-1].items.extend(items)

    def attempt[T](self, name: str, question: Callable[[], T], asked: bool = False) -> T | None:
        """The answer; or None, with the reason in the report. If the user `asked` for it, the command then fails."""
        try:
            return question()
        except (TooLarge, Undecided) as error:
            reason = str(error)
            if asked and isinstance(error, Undecided):
                self.add(Verdict("undecided", f"{name}: {reason}"))
            elif asked:
                self.report.sections[-1].error = reason
        except NeedsValue:
            reason = f"no formula: give {' and '.join(self.parameters) or 'each parameter'} a value instead of a range"
        self.lack(name, reason)
        return None

    def lack(self, name: str, reason: str) -> None:
        """Say why an answer is missing."""
        self.add(Fact(name, reason))
        self.unanswered[name] = reason

    def build(self, job: Callable[[], Any]) -> bool:
        """Run `job` over the whole range of its parameters, and note them."""
        for part, _ in results(job):
            self.parameters |= dict.fromkeys(parameter.name for parameter in (part.parameters if part else ()))
        return True

    def fact[T](self, name: str, question: Callable[[], T], asked: bool = False) -> T | None:
        """`attempt`, and show the answer."""
        if (answer := self.attempt(name, question, asked)) is not None:
            self.add(Fact(name, answer))
        return answer

    def times(self, horizon: int | None, listed: Chain | None, marks: Iterable[Any]) -> list[int]:
        """The times to tabulate: all up to a `horizon`; by default a dozen that reach the `marks`, if that is cheap.

        `listed` is the chain, unless a theorem gives its distances.
        """
        if horizon is not None:
            return list(range(horizon + 1))
        if self.parameters:  # formulas grow quickly with t, and fall into many cases
            return [0, 1, 2] if len(self.parameters) == 1 else []
        reach = _reach(listed) if listed is not None else 3000
        near = [int(mark) for mark in marks if mark is not None and mark <= reach]
        # Once a chain has mixed, floats cannot tell the worst start, and ruling out the others is costly.
        least = 2 if near and listed is not None and len(listed.states) > 100 else 10
        last = max([min(least, reach), *near])
        stride = next(stride for stride in (1, 2, 5, 10, 20, 50, 100, 200, 500) if last <= 12 * stride)
        return sorted({1, *near, *range(0, last + stride, stride)})


def _reach(chain: Chain) -> int:
    """The last time at which exact values are cheap. Each step adds the digits of the common denominator."""
    matrix = chain.matrix()
    by_states = next(t for most, t in ((30, 500), (300, 120), (6000, 40), (inf, 10)) if matrix.size <= most)
    by_digits = 64 * isqrt(10**9 // matrix.entries) // matrix.scale.bit_length()
    return max(1, min(by_states, by_digits))


def known(**answers: Any) -> dict[str, Any]:
    """Answers for JSON. Null means infinite, times count single steps, and one that was not found has no key."""
    found = {key: getattr(value, "steps", value) for key, value in answers.items() if value is not None}
    return {key: None if value == inf else value for key, value in found.items()}
