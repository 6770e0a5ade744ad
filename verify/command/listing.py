"""The text of `couplecheck list`."""

import json
from dataclasses import asdict
from typing import Any

from chains.families.named_graphs import GRAPHS
from chains.work import limits
from verify.command.couplings import COUPLERS, GENERAL
from verify.command.families import FAMILIES, chain_of, takes


def catalogue(as_json: bool) -> str:
    """The families with their own couplings, the general couplings, the couplers, the graphs and the limits."""
    families = {name: _family(name) for name in FAMILIES}
    if as_json:
        parts = {"families": families, "couplings": GENERAL, "couplers": COUPLERS, "graphs": list(GRAPHS)}
        return json.dumps({**parts, "limits": asdict(limits)}, indent=2)
    lines = ["Families: couplecheck check FAMILY NAME=VALUE..."]
    for family in families.values():
        lines += [f"  {family['example']}", f"      {family['summary']}"]
        lines += [f"      {key}: {', '.join(family[key])}" for key in ("also takes", "couplings") if family[key]]
    lines += ["", "Couplings of any chain: --coupling NAME, FILE.py, FILE.py:NAME or FILE.csv"]
    lines += [f"  {name:<13}{summary}" for name, summary in GENERAL.items()]
    lines += ["", "Couplers: --coupling FLOW+COUPLER+COUPLER...; left out, FLOW is doeblin"]
    lines += [f"  {example}" for example in COUPLERS.values()]
    lines += ["", "Graphs: graph=NAME, or edges such as graph=0-1,1-2", f"  {' '.join(list(GRAPHS)[:5])}"]
    lines += [f"  {' '.join(list(GRAPHS)[5:])}", "", "Limits: --limit NAME=N"]
    return "\n".join(lines + [f"  {name:<13}{size:,}" for name, size in asdict(limits).items()])


def _family(name: str) -> dict[str, Any]:
    example, summary = FAMILIES[name]
    chain, values = chain_of(name, example.split())
    return {
        "example": f"{name} {example}",
        "summary": summary,
        "also takes": [key for key in takes(name) if key not in values],
        "couplings": [key for key in chain.couplings if key not in GENERAL],
    }
