"""The small faults that can be planted in a Python file."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

OPERATORS = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq,
    ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.And: ast.Or, ast.Or: ast.And,
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult,
    ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.LShift: ast.RShift, ast.RShift: ast.LShift,
}  # fmt: skip
TWINS = [("any", "all"), ("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("floor", "ceil")]
NAMES = {a: b for pair in TWINS for a, b in (pair, pair[::-1])}


class Fault(NamedTuple):
    name: str  # the same for as long as the function's name and the changed expression are
    lines: range  # of the statement that holds it
    node: ast.AST
    replacement: ast.AST


def faults(tree: ast.AST, path: str, scope: str = "", lines: range = range(0)) -> Iterator[Fault]:
    """Every fault in `tree`, but for annotations, messages and the progress display."""
    for field, value in ast.iter_fields(tree):
        for node in value if isinstance(value, list) else [value]:
            if not isinstance(node, ast.AST) or field in ("annotation", "returns") or _is_talk(node):
                continue
            if isinstance(node, ast.stmt):
                last = node.body[0].lineno - 1 if hasattr(node, "body") else node.end_lineno
                lines = range(node.lineno, max(node.lineno, last) + 1)
            for replacement in [*_replacements(node), *[ast.Constant(False)] * (field == "test")]:
                name = f"{path}::{scope} {ast.unparse(node)[:150]}  =>  {ast.unparse(replacement)[:150]}"
                yield Fault(name, lines, node, replacement)
            inner = f"{scope}.{node.name}".lstrip(".") if isinstance(node, ast.FunctionDef | ast.ClassDef) else scope
            yield from faults(node, path, inner, lines)


def planted(tree: ast.AST, fault: Fault) -> str:
    """The source of `tree`, with the fault."""
    return ast.unparse(copy.deepcopy(tree, {id(fault.node): fault.replacement}))


def _is_talk(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) == "progress"
    return isinstance(node, ast.JoinedStr | ast.Raise)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        return type(node)(**{**vars(node), **fields})

    match node:
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                yield changed(ops=[*ops[:k], OPERATORS[type(op)](), *ops[k + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield changed(op=OPERATORS[type(op)]())
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if value <= 4:  # larger ones are tuning
            yield ast.Constant(value + 1)
        case ast.Constant(value=float(value)) if value:
            yield ast.Constant(0.0)
        case ast.Name(id=name) if name in NAMES:
            yield changed(id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(attr=NAMES[name])
