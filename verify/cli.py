"""The `couplecheck` command: its arguments, its errors and its exit status.

The work is imported by the command that needs it, so that help is quick and Ctrl-C is caught from the start.
"""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click
from click import argument, option

from chains.errors import InputError, TooLarge, Undecided
lazy from chains.draws.guards import described
lazy from verify.command.checking import examine
lazy from verify.command.couplings import coupling_of
lazy from verify.command.families import chain_of
lazy from verify.command.findings import Questions
lazy from verify.command.listing import catalogue
lazy from verify.command.paths import keep_inputs, named
lazy from verify.command.values import set_limits
lazy from verify.report.document import Report
lazy from verify.report.output import emit
lazy from verify.report.progress import progress_bar
lazy from verify.report.terminal import folded
lazy from verify.report.text import line
lazy from verify.scripts.neighbours import refuse_shared_neighbours
lazy from verify.scripts.runner import run_scripts

BAD_INPUT, UNDECIDED, INTERRUPTED = 2, 3, 130

_FILE: dict[str, Any] = {"type": Path, "metavar": "FILE"}
_json = option("--json", is_flag=True, help="Print one JSON object, and nothing else.")


def _report_options(command: Callable[..., int]) -> Callable[..., int]:
    tex = option("--tex", **_FILE, help="Write a LaTeX report.")
    pdf = option("--pdf", **_FILE, help="Write a PDF report, through the TeX that is installed.")
    limit = option("--limit", metavar="NAME=N", multiple=True, help="Change a limit on size. Repeatable.")
    return _json(tex(pdf(limit(command))))


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="couplecheck", message="couplecheck %(version)s", help="Print the version.")
def app() -> None:
    """Check coupling arguments for Markov chains, in exact arithmetic.

    \b
    Examples:
      couplecheck check cycle d=12 p=1/3 --coupling doeblin
      couplecheck check weather.csv --coupling maximal --pdf weather.pdf
      couplecheck run my_proof.py

    \b
    Exit status:
      0  all is as claimed            2  bad input, or too large
      1  refuted or rejected          3  undecided
    """


@app.command()
@argument("chain")
@argument("settings", nargs=-1, metavar="[NAME=VALUE]...")
@option("--coupling", "-c", "couplings", metavar="NAME_OR_FILE", multiple=True, help="A coupling to check. Repeatable.")
@option("--pair", metavar="X,Y", help="Also give the meeting time from this pair.")
@option("--path-law", is_flag=True, help="Also check that each copy, seen alone, is the chain.")
@option("--epsilon", metavar="E", default="1/4", show_default=True, help="The threshold of the mixing time.")
@option("--horizon", type=click.IntRange(0, 10_000), metavar="T", help="Tabulate every t from 0 to T.")
@option("--start", metavar="STATE", help="Where the chain starts: a state or a law.")
@option("--steps", type=click.IntRange(0), metavar="N", help="Give the law after N steps from --start.")
@option("--target", metavar="STATES", multiple=True, help="Give the time to hit these states, or this label.")
@option("--normalize", is_flag=True, help="Rescale each row of a data file to sum to 1.")
@option("--transpose", is_flag=True, help="Read the file's columns as its rows.")
@option("--sheet", metavar="NAME", help="The sheet to read from a workbook.")
@option("--export", **_FILE, help="Write the chain, or the coupling's product chain: .csv, .tra, .drn.")
@_report_options
def check(
    chain: str,
    settings: Sequence[str],
    couplings: Sequence[str],
    normalize: bool,
    transpose: bool,
    sheet: str | None,
    json: bool,
    tex: Path | None,
    pdf: Path | None,
    limit: Sequence[str],
    **asked: Any,
) -> int:
    """Measure a chain, and check its couplings.

    CHAIN is a family with its arguments as NAME=VALUE, a data file, a Python file, or - for standard input.

    \b
    Examples:
      couplecheck check weather.csv
      couplecheck check weather.csv --start sun --steps 7 --target rain
      couplecheck check cycle d=12 p=1/3 --coupling doeblin --coupling mirror
      couplecheck check cycle d=5 p=1/3 --coupling my_coupling.py
      couplecheck check cycle d=6 "p=(0,1/2]" --coupling doeblin
      couplecheck check cycle d=6 --coupling first_way+independence:k=2
      couplecheck check matchings graph=grid:2x3 --pdf matchings.pdf

    `couplecheck list` names the families and the couplings.
    """
    questions = Questions(**asked)
    if not couplings and (questions.pair or questions.path_law):
        raise InputError("--pair and --path-law are questions on a coupling: give one with --coupling.")
    if questions.steps is not None and questions.start is None:
        raise InputError("--steps needs --start, the state from which the steps are taken.")
    if questions.export and len(couplings) > 1:
        raise InputError("--export writes one product chain: give one --coupling.")
    keep_inputs(inputs := [chain, *settings, *couplings], [questions.export, tex, pdf])
    with _working(limit):
        subject = chain_of(chain, settings, normalize, transpose, sheet)
        report = examine(subject.chain, [coupling_of(subject, text, normalize) for text in couplings], questions)
    refuse_shared_neighbours(path for path in named(inputs) if path.suffix == ".py")
    status = _show(report, json, tex, pdf)
    for reason in dict.fromkeys(section.error for section in report.sections if section.error):
        _complain(TooLarge(reason))
    return status


@app.command()
@argument("scripts", nargs=-1, required=True, metavar="SCRIPT...")
@_report_options
def run(scripts: Sequence[str], json: bool, tex: Path | None, pdf: Path | None, limit: Sequence[str]) -> int:
    """Check every claim of a proof script.

    A SCRIPT is a Python file with @verify.claim functions.

    \b
    Examples:
      couplecheck run my_proof.py
      couplecheck run lemma1.py lemma2.py --pdf proofs.pdf
    """
    keep_inputs(scripts, [tex, pdf])
    with _working(limit):
        report = run_scripts(scripts)
    return _show(report, json, tex, pdf)


@app.command("list")
@_json
def list_(json: bool) -> int:
    """Name the families, couplings, graphs and limits."""
    with _printing():
        print(catalogue(json))
    return 0


def _show(report: Report, json: bool, tex: Path | None, pdf: Path | None) -> int:
    with _printing():
        return emit(report, json, tex, pdf)


@contextmanager
def _printing() -> Iterator[None]:
    """If the reader goes away, end quietly by SIGPIPE. Click would exit with 1, which means refuted."""
    with ExitStack() as stack:
        if hasattr(signal, "SIGPIPE"):
            stack.callback(signal.signal, signal.SIGPIPE, signal.signal(signal.SIGPIPE, signal.SIG_DFL))
        yield
        sys.stdout.flush()


@contextmanager
def _working(limit: Sequence[str]) -> Iterator[None]:
    """Work under these limits, with a progress bar. What a user's code prints is kept out of the results."""
    set_limits(limit)
    with redirect_stdout(sys.stderr), progress_bar():
        yield


def _complain(error: Exception) -> int:
    """Print an error, and return its exit status."""
    for text in f"couplecheck: {str(error) or 'out of memory.'}".split("\n"):
        print(folded(line(text)), file=sys.stderr)
    return UNDECIDED if isinstance(error, Undecided) else BAD_INPUT


def main(args: list[str] | None = None) -> None:
    """Run the command, and exit with its status."""
    try:
        sys.exit(app(args, prog_name="couplecheck", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(BAD_INPUT)
    except (InputError, TooLarge, Undecided, MemoryError) as error:
        sys.exit(_complain(error))
    except KeyboardInterrupt, click.Abort:
        sys.exit(INTERRUPTED)
    except Exception as error:  # left to Python, this would exit with 1, which means refuted
        if sys.flags.dev_mode:
            raise
        sys.exit(_complain(InputError(f"unexpected {described(error)}. For the traceback, set PYTHONDEVMODE=1.")))
