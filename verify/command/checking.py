"""The report of `couplecheck check`, in order."""

import chains
from chains.core.chain import Chain
from chains.core.coupling import Coupling
from chains.core.numbers import probability
from chains.errors import InputError
from verify.command.chain_facts import advance, converge, describe, hit
from verify.command.findings import Findings, Questions
from verify.command.names import Names
from verify.report.document import Report
lazy from verify.command.coupling_facts import compare, judge


def examine(chain: Chain, couplings: list[Coupling], questions: Questions) -> Report:
    """The answers on the chain, on each coupling, and on the bounds that they give."""
    names = Names(chain)
    try:
        probability(questions.epsilon, "it")
    except InputError as error:
        raise InputError(f"--epsilon: {error}") from None
    start = None if questions.start is None else names.law(questions.start)
    pair = None if questions.pair is None else names.pair(questions.pair)
    target = [x for text in questions.target for x in names.states(text)]
    if questions.export:
        chains.write(couplings[0] if couplings else chain, questions.export, pair if couplings else start)

    found = Findings(Report(chain.name))
    particular = couplings or target or questions.steps is not None or questions.export
    mixing = describe(found, chain, questions, asked=not particular)
    if start is not None and questions.steps is not None:
        advance(found, chain, start, questions.steps)
    if target:
        hit(found, chain, start, target, " or ".join(questions.target))
    start_alone = start is not None and not target and questions.steps is None
    if start_alone or not particular or (questions.horizon is not None and not couplings):
        converge(found, chain, start, questions.horizon, mixing)
    if couplings:
        judged = [(coupling, judge(found, coupling, pair, questions, mixing)) for coupling in couplings]
        found.report.data["couplings"] = [answers for _, answers in judged]
        if sound := [(coupling, answers) for coupling, answers in judged if "meeting" in answers]:
            compare(found, chain, sound, questions.horizon, mixing)
        elif not start_alone and not found.report.exit_status:
            converge(found, chain, None, questions.horizon, mixing)
    found.report.notes += chain.notes
    found.report.data["unanswered"] = found.unanswered
    return found.report
