"""One check on many instances, smallest first."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from chains.core.functions import signature_of
from chains.core.numbers import whole
from chains.core.states import listed, spell
from chains.errors import InputError, TooLarge, Undecided
from chains.work import limits, progress
from verify.report.document import WORST_FIRST
from verify.report.exhibits import table
from verify.scripts.workers import in_order
from verify.verdict import Verdict


def sweep(check: Callable[..., Verdict], cases: Iterable[Any], workers: int | None = None) -> Verdict:
    """`check(case)` holds for every case. If `check` needs several arguments, each case is a tuple of them.

    The witness is that of the first case that fails, with the `case` added. A case that is too large, or
    undecided, is listed in `unsettled`, and keeps the sweep from being proved. `results` pairs each case that
    was checked with its verdict. A long sweep moves to all cores, or to so many `workers`, or to the backend of
    `joblib.parallel_config`. The verdict is the same.

    >>> import chains, verify
    >>> sweep(lambda d: verify.aperiodic(chains.cycle(d, "1/2")), range(3, 9)).witness
    {'state': 0, 'period': 2, 'case': 4}
    """
    if not callable(check) or not isinstance(cases, Iterable):
        raise InputError("sweep takes a function check(case) that returns a verdict, and then a list of cases.")
    every = list(islice(listed(cases), limits.states + 1))
    limits.allow("states", len(every), "cases found so far")
    if not every:
        raise InputError("there are no cases, so there is nothing to check.")
    job, found = partial(_checked, check, _needs_several(check)), []
    with closing(in_order(job, every, None if workers is None else whole(workers, "workers", 1))) as verdicts:
        for case, verdict in zip(every, verdicts):
            found.append((case, verdict))
            progress("Sweeping", len(found), len(every))
            if verdict.status in ("refuted", "rejected"):
                break
    return _combined(found, len(every))


def _needs_several(check: Callable[..., Any]) -> bool:
    try:
        signature_of(check).bind(None)
    except (TypeError, ValueError) as error:  # the second, if it has no signature
        return isinstance(error, TypeError)
    return False


def _checked(check: Callable[..., Verdict], several: bool, case: Any) -> Verdict:
    if several and not isinstance(case, tuple | list):
        raise InputError(f"the check does not take one argument, so each case must be a tuple; got {_spelt(case)}.")
    try:
        verdict = check(*case) if several else check(case)
    except (TooLarge, Undecided) as error:
        return Verdict("undecided", str(error))
    except InputError as error:
        raise type(error)(f"for {_named(case)}: {error}") from error
    except Exception as error:
        error.add_note(f"The sweep was at {_named(case)}.")
        raise
    if not isinstance(verdict, Verdict) or verdict.status not in WORST_FIRST:
        raise InputError(f"for {_named(case)} the check gave {verdict!r:.60}, not a verdict. Try verify.equal(a, b).")
    return verdict


def _combined(found: list[tuple[Any, Verdict]], total: int) -> Verdict:
    open_ = [(case, verdict) for case, verdict in found if verdict.status == "undecided"]
    exhibits = [table(["case", "why"], [(_spelt(c), v.reason) for c, v in open_], "Not settled.")] if open_ else []
    notes = dict.fromkeys(note for _, verdict in found for note in verdict.notes)
    values: dict[str, Any] = {"results": found, "unsettled": [case for case, _ in open_]}
    case, last = found[-1]
    if last.status in ("refuted", "rejected"):
        place = f"case {len(found):,} of {total:,}" + f", with {len(open_):,} before it not settled" * bool(open_)
        reason = f"The first to fail is {_named(case)} ({place}): {last.reason}"
        witness = {**(last.witness or {}), "case": case}
        return Verdict(last.status, reason, "", witness, [*last.exhibits, *exhibits], notes, **values)
    if open_:
        reason = f"No case fails, but {len(open_):,} of {total:,} could not be settled, first {_named(open_[0][0])}."
        return Verdict("undecided", reason, "", None, exhibits, notes, **values)
    covers = _covered([case for case, _ in found]) + f"; in the last, {last.covers}" * bool(last.covers)
    if any(verdict.status == "consistent" for _, verdict in found):
        return Verdict("consistent", "No case is rejected; each test has its own level.", covers, notes=notes, **values)
    return Verdict("proved", "It holds in every case.", covers, notes=notes, **values)


def _covered(cases: list[Any]) -> str:
    """The cases in words that claim no others: "from 2 to 4" only if 3 is among them."""
    first, last, count = cases[0], cases[-1], len(cases)
    if count == 1:
        return f"only {_named(first)}"
    if count > 2 and all(type(case) is int and case == first + i for i, case in enumerate(cases)):
        return f"only these {count:,} cases, from {first} to {last}"
    if count <= 6 and len(each := f"{', '.join(map(_spelt, cases[:-1]))} and {_spelt(last)}") <= 80:
        return f"only the cases {each}"
    return f"only these {count:,} cases, first {_spelt(first)} and last {_spelt(last)}"


def _named(case: Any) -> str:
    return _spelt(case) if hasattr(case, "adj") else f"the case {_spelt(case)}"


def _spelt(case: Any) -> str:
    if type(case) is tuple:
        return f"({', '.join(map(_spelt, case))})"
    if not hasattr(case, "adj"):
        return spell(case)
    edges = [f"{spell(u)}-{spell(v)}" for u, v in islice(case.edges(), 22)]
    some = ", ".join(edges[:21]) + ", ..." * (len(edges) > 21)
    listing = f"the edge{'s' * (len(edges) > 1)} {some}" if edges else "no edge"
    return f"the graph on {len(case):,} {'vertex' if len(case) == 1 else 'vertices'} with {listing}"
