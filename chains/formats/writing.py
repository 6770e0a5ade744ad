"""Chains, and the product chains of couplings, to files."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.parts import numeric
from chains.errors import InputError
from chains.formats.atomic import replacing
from chains.formats.source import File
from chains.formats.writers import WRITERS, Transitions


@numeric
def write(source: Chain | Coupling, path: File, start: Any = None) -> None:
    """Write a chain, or the product chain of a coupling, exactly, as .csv, .drn, or .tra with .sta and .lab.

    Pairs that have met are labelled `met`. The state or pair `start` is labelled `init`; model checkers need
    that label, so for them it goes on all states if there is neither a `start` nor such a label already.
    """
    if not isinstance(source, Chain | Coupling):
        raise InputError(f"chains.write takes a chain or a coupling, and then a path; got {source!r}.")
    target = Path(path)
    if (suffix := target.suffix.lower()) not in WRITERS:
        raise InputError(f"cannot write {path}: the name must end in .csv, .tra or .drn.")
    chain = source.as_chain()
    labels: dict[str, Any] = {} if suffix == ".csv" else {"init": chain.states}
    labels |= chain.labels
    if start is not None:
        labels["init"] = source.initial(start)
    for label in labels:
        if not (isinstance(label, str) and label and label.isprintable() and '"' not in label):
            raise InputError(f'cannot write {path}: the label {label!r} must be printable text without a ".')
    positions = {label: sorted(map(chain.space.position, states)) for label, states in labels.items()}
    pairs = isinstance(source, Coupling) and not source.first_memory
    transitions = Transitions(chain.states, chain.matrix(), positions, pairs)
    with ExitStack() as stack:  # no file takes its place until all are written
        for other, writer in WRITERS[suffix].items():
            temporary = stack.enter_context(replacing(target.with_suffix(other) if other else target))
            with temporary.open("w", encoding="utf-8", newline="") as file:
                writer(transitions, file)
