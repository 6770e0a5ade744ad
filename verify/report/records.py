"""A report as one JSON object. Nothing in it is shortened."""

import json
import math
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import show
from chains.core.states import order, spell
from chains.formats.mathematics import is_formula, is_rational
from verify.report.document import STATISTICAL, Fact, Report, Section
from verify.report.exhibits import Figure, Table
from verify.report.text import plain
from verify.verdict import Verdict
lazy from chains.formats.formulas import formula_text


def report_json(report: Report) -> str:
    head = {"title": report.title, "exit_status": report.exit_status, "notes": report.notes}
    sections = {"claims" if report.of_claims else "sections": report.sections}
    return json.dumps(record(head | report.data | sections), allow_nan=False)


def record(value: Any) -> Any:
    """A value in JSON's terms. Fractions and formulas are strings, such as "18/61"; whole numbers stay numbers."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return plain(value)
    if isinstance(value, int) and value.bit_length() < 10_000:
        return int(value)
    if isinstance(value, np.ndarray | np.generic):
        return record(value.tolist())
    if is_rational(value):
        return show(value, None)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if is_formula(value):
        return formula_text(value, for_people=False)
    if fields := _fields(value):
        return record(fields)
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {plain(key): record(item) for key, item in value.items()}
    if isinstance(value, Mapping):
        return record(list(value.items()))
    if isinstance(value, Set | list | tuple | range):
        return [record(item) for item in (sorted(value, key=order) if isinstance(value, Set) else value)]
    return f"<{type(value).__name__}>" if " at 0x" in (text := spell(value)) else text


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Section):
        fields = {"title": value.title, "status": value.status or None, "ok": not value.exit_status}
        if value.expect:
            heading = value.heading and value.heading.title
            fields |= {"name": value.name, "heading": heading, "expect": value.expect, "error": value.error or None}
        others = [item for item in value.items if not isinstance(item, Verdict)]
        return fields | {"verdicts": value.verdicts, "items": others}
    if isinstance(value, Verdict):
        fields = {name: getattr(value, name) for name in ("status", "reason", "covers", "witness", "notes", "exhibits")}
        values = {name: item for name, item in value.values.items() if not isinstance(item, Table | Figure)}
        return {"kind": "verdict", **fields, "statistical": value.status in STATISTICAL, "values": values}
    if isinstance(value, Fact):
        return {"kind": "fact", **value._asdict()}
    if isinstance(value, Table):
        return {"kind": "table", "caption": value.caption, "columns": value.columns, "rows": value.rows}
    if isinstance(value, Figure):
        return {"kind": "figure", **vars(value), "curves": [curve._asdict() for curve in value.curves]}
    if isinstance(value, Chain | Coupling):
        return {"kind": "chain" if isinstance(value, Chain) else "coupling", "name": value.name}
    return None
