"""Verdicts in LaTeX."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from copy import copy
from typing import Any

from chains.core.numbers import show
from chains.formats.mathematics import is_formula, is_number
from verify.report.document import STATISTICAL, Section
from verify.report.records import record
from verify.report.typeset import inline_tex, prose_tex
from verify.verdict import Verdict

_MOST = 12  # verdicts of each status, in one section


def colour(judged: Section | Verdict) -> str:
    if judged.status == "undecided":
        return "open"
    failed = isinstance(judged, Section) and judged.exit_status
    return "false" if failed or judged.status in ("refuted", "rejected") else judged.status


def condensed(items: list[Any]) -> list[Any]:
    """A section's items. Verdicts that say the same become one, and a long run of them is cut short."""
    kept, counts = [], Counter[str]()
    alike: dict[tuple[str, str], list[Verdict]] = {}
    groups: list[list[Verdict]] = []
    for item in items:
        if not isinstance(item, Verdict):
            kept.append(item)
            alike.clear()
        elif (key := (item.status, item.reason)) in alike and not item.exhibits and not item.witness:
            alike[key].append(item)
        else:
            counts[item.status] += 1
            if counts[item.status] <= _MOST:
                kept.append(copy(item))
                alike[key] = [kept[-1]]
                groups.append(alike[key])
    for group in groups:
        group[0].covers = "; ".join(dict.fromkeys(verdict.covers for verdict in group if verdict.covers))
        group[0].notes = tuple(note for verdict in group for note in verdict.notes)
    more = [f"{count - _MOST:,} more {status}" for status, count in counts.items() if count > _MOST]
    return kept + [f"Not shown here: {', '.join(more)}. The JSON report has every verdict."] * bool(more)


def verdict_tex(verdict: Verdict, said: Container[str]) -> str:
    """The status, the reason, the witness, what it covers, and the notes that are not `said` already."""
    told = verdict.reason + verdict.covers
    values = {name: v for name, v in verdict.values.items() if is_number(v) and name != "unit" and not verdict.witness}
    values = {name: v for name, v in values.items() if is_formula(v) or show(v) not in told}
    values = {} if _is_comparison(verdict) else values
    parts = [reason_tex(verdict), *_fields("Witness:", verdict.witness or {}), *_fields("Values:", values)]
    parts += [rf"\ccdetail{{Covers}}{{{_sentence(verdict.covers, True)}.}}"] * bool(verdict.covers)
    parts += [rf"\ccdetail{{Note:}}{{{prose_tex(note)}}}" for note in dict.fromkeys(verdict.notes) if note not in said]
    if verdict.status in STATISTICAL:
        parts.append(r"\ccdetail{Statistical:}{evidence from samples, not a proof.}")
    return rf"\ccverdict{{{colour(verdict)}}}{{{verdict.status}}}{{" + "\n  ".join(parts) + "}"


def _is_comparison(verdict: Verdict) -> bool:
    """Whether this is a proof by `equal` or `at_most`, whose two sides read better typeset than in its reason."""
    return verdict.status == "proved" and list(verdict.values) == ["left", "right"]


def reason_tex(verdict: Verdict) -> str:
    if _is_comparison(verdict):
        left, right = inline_tex(verdict.left), inline_tex(verdict.right)
        if record(verdict.left) == record(verdict.right):
            return f"Both sides are {left}."
        return rf"{left} {'is at most' if ' <= ' in verdict.reason else 'equals'} {right}."
    reason = re.sub("^(not|reducible|periodic)(?=[ .])", lambda match: match[0].title(), verdict.reason)
    return _sentence(reason, signs=not verdict.witness)


def _sentence(text: str, signs: bool) -> str:
    """With `signs`, which is for text that names no states, <= and >= are typeset."""
    text = re.sub(r"\n  +", " ", text)
    return prose_tex(text.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ") if signs else text, 1500)


def _fields(label: str, values: Mapping[str, Any]) -> list[str]:
    fields = (f"{prose_tex(name.replace('_', ' '))}~= {inline_tex(value)}" for name, value in values.items())
    return [rf"\ccdetail{{{label}}}{{{'; '.join(fields)}.}}"] * bool(values)
