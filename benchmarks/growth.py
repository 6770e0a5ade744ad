"""Time every public function at two sizes through the library, the command and pytest; and try each limit.

Each run is a fresh process, capped in memory and time. A cell gives its processor seconds, imports included.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import chains
import verify
from benchmarks.harness import ONE_THREAD
from benchmarks.jobs import JOBS, PAST_LIMITS

SECONDS, BYTES = 60, 4 * 2**30
SCRIPT = """from bisect import bisect
from fractions import Fraction
from math import log
from pathlib import Path

from benchmarks.jobs import ahead, floats, law, mirror, normal, queue, reported, ring
{imports}


def answer(n={n}):
    return {job}


{ending}
"""
CLAIM = """import verify

@verify.claim("It is answered.")
def answered():
    yield from reported(answer())
"""
INTERFACES = {
    "library": [sys.executable],
    "command": [str(Path(sys.executable).with_name("couplecheck")), "run"],
    "pytest": [sys.executable, "-m", "pytest", "-q"],
}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.growth", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs and limits that hold one of these")
    words, sound = parser.parse_args(arguments).words or [""], True
    print("| job | n |", *(f"{name} {size} |" for name in INTERFACES for size in ("n", "10n")), "peak |")
    print("|---" * (3 + 2 * len(INTERFACES)) + "|")
    for job, n in JOBS.items():
        if any(word in job for word in words):
            runs = [_run(command, job, size) for command in INTERFACES.values() for size in (n, 10 * n)]
            cells = [f"{seconds:.2f}{' FAILED' * bool(error)} |" for seconds, _, error in runs]
            print(f"| `{job}` | {n:,} |", *cells, f"{runs[1][1]:,} MB |", flush=True)
            sound &= not any(error for *_, error in runs)
    print("\n| limit | job | refused after | peak |\n|---|---|---|---|")
    for limit, job in PAST_LIMITS.items():
        if any(word in f"limit {limit}" for word in words):
            seconds, megabytes, error = _run(INTERFACES["library"], job, 0)
            sound &= (refused := f"chains.limits.{limit}," in error)
            outcome = f"{seconds:.1f} s" if refused else f"FAILED: {error}"
            print(f"| {limit} | `{job}` | {outcome} | {megabytes:,} MB |", flush=True)
    return 0 if sound else 1


def names(job: str) -> set[str]:
    return set(re.findall(r"(?<![.\w])\w+", job))


def _run(command: list[str], job: str, n: int) -> tuple[float, int, str]:
    """Processor seconds, peak megabytes, and the last line of output if it failed."""
    imports = [f"from {p.__name__} import {name}" for p in (chains, verify) for name in names(job) & set(p.__all__)]
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        ending = "answer()" if command is INTERFACES["library"] else CLAIM
        Path(folder, "job.py").write_text(SCRIPT.format(imports="\n".join(imports), n=n, job=job, ending=ending))
        process = subprocess.Popen(
            [*command, "job.py"], cwd=folder, env=environment, stdout=output, stderr=output, preexec_fn=_cap
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        last = ["stopped at the cap", *output.read().splitlines()][-1]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, last if process.returncode else ""


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


if __name__ == "__main__":
    sys.exit(main())
