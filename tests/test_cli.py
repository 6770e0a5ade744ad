"""The command, as its users call it."""

import os
import random
import shutil
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from command_line import answers, couplecheck, refusal

import chains
import verify
from chains.work import progress
from verify.command.couplings import COUPLERS, GENERAL
from verify.command.families import FAMILIES
from verify.report import progress as bar

FILES = {
    "r3.csv": ",a,b,c\na,1/2,1/4,1/4\nb,1/3,1/3,1/3\nc,1/12,1/2,5/12\n",
    "weather.csv": ",sun,rain\nsun,3/4,1/4\nrain,1/2,1/2\n",
    "two.csv": "1,0,0\n1/2,0,1/2\n0,0,1\n",
    "numbered.csv": ",2,0,1\n2,0,1,0\n0,0,0,1\n1,0,0,1\n",
}
PROCESS = [sys.executable, "-c", "from verify.cli import main; main()"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def test_the_main_job_agrees_with_the_library():
    chain = chains.cycle(12, "1/3")
    found, doeblin = answers("cycle d=12 p=1/3 --coupling doeblin"), chains.doeblin(chain)
    assert (found["states"], found["stationary"]) == (list(range(12)), ["1/12"] * 12)
    assert found["mixing_time"] == verify.mixing_time(chain)
    (coupling,) = found["couplings"]
    assert (coupling["marginals"], coupling["sticky"]) == ("proved", True)
    assert coupling["mixing_bound"] == verify.mixing_bound(doeblin)
    assert Fraction(coupling["meeting"]["mean"]) == verify.meeting_time(doeblin, (0, 6)).mean()
    assert coupling["meeting"]["worst_start"] == [0, 6]
    times, values = found["distances"].values()
    assert {0, found["mixing_time"], coupling["mixing_bound"]} <= set(times)
    assert list(map(Fraction, values)) == [verify.distance(chain, t) for t in times]


def test_the_text_has_a_decimal_beside_each_fraction():
    result = couplecheck("check weather.csv")
    assert (result.status, result.err) == (0, "")
    assert ["sun", "2/3", "0.666667"] in [line.split() for line in result.out.splitlines()]


def test_a_periodic_or_reducible_chain_is_no_failure():
    periodic, reducible = answers("cycle d=4 p=1/2 -c doeblin"), answers("two.csv -c maximal")
    assert (periodic["periods"], periodic["mixing_time"], periodic["stationary"]) == ([2], None, ["1/4"] * 4)
    assert periodic["couplings"][0]["meeting"] == {"probability": "0", "mean": None, "worst_start": [0, 1]}
    assert (reducible["stationary"], reducible["closed_classes"]) == (None, [[0], [2]])
    assert "closed: {0}, {2}" in couplecheck("check two.csv").out


def test_epsilon_and_horizon():
    found = answers("weather.csv --epsilon 1/24 --horizon 3")
    assert found["distances"] == {"times": [0, 1, 2, 3], "values": ["2/3", "1/6", "1/24", "1/96"]}
    assert found["mixing_time"] == 2


def test_start_steps_and_target():
    found = answers("weather.csv --start sun --steps 2 --target rain")
    assert (found["after"]["law"], found["hitting"]) == (["11/16", "5/16"], {"probability": "1", "mean": "4"})
    assert answers("weather.csv --start sun")["distances"]["values"][0] == "1/3"
    assert answers("weather.csv --start sun:1/2,rain:50% --steps 1")["after"]["law"] == ["5/8", "3/8"]
    assert answers("two.csv --start 1 --target 2")["hitting"] == {"probability": "1/2", "mean": None}
    assert answers("two.csv --target 0,2")["hitting"] == answers("two.csv --target 0 --target 2")["hitting"]


def test_only_a_uniform_law_is_called_uniform():
    assert "stationary law, uniform: 1/5" in couplecheck("check cycle d=5").out
    assert "uniform" not in couplecheck("check metropolis target=1,1,1,1,2").out


@pytest.mark.parametrize(("word", "size"), [("yes", 9), ("false", 6)])
def test_a_truth_value_reaches_the_family(word, size):
    assert answers(f"colourings graph=path:2 q=3 improper={word}")["size"] == size


def test_the_times_from_a_pair_and_from_the_worst_are_told_apart():
    lines = couplecheck("check weather.csv -c power:n=2 --pair sun,sun").out.splitlines()
    assert {
        "  probability of meeting from (sun, sun): 1",
        "  mean meeting time from (sun, sun), in sections of 2 steps: 0",
        "  worst mean meeting time, in sections of 2 steps: 4/3  (1.33333)",
        "  true mixing time: 1",
    } <= set(lines)
    assert "least probability of meeting: 0" in couplecheck("check cycle d=4 p=1/2 -c doeblin").out


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("", "2/3"),
        ("--start sun", "1/3"),
        ("--start sun --target rain", None),
        ("--start sun --steps 1", None),
        ("--target rain --horizon 1", "2/3"),
        ("--start sun --steps 1 --horizon 1", "1/3"),
    ],
)
def test_which_questions_bring_the_distance_and_from_where(options, start):
    assert answers(f"weather.csv {options}").get("distances", {"values": [None]})["values"][0] == start


def test_with_parameters_the_default_table_is_short_or_absent():
    assert answers("cycle d=3 p=(0,1/2)")["distances"]["times"] == [0, 1, 2]
    assert "--horizon" in answers("cycle d=3 p=(0,1/4) q=(0,1/4) --start 0")["unanswered"]["d(t)"]


def test_the_default_table_is_shorter_where_each_step_adds_many_digits():
    Path("slow.csv").write_text("0.999,0.001\n0.001,0.999")
    leave = Fraction(1, 1000) + Fraction(1, 10**2000)
    Path("both.csv").write_text(f"{1 - leave},{leave}\n0.001,0.999")
    slow, both = answers("slow.csv"), answers("both.csv")
    assert (slow["mixing_time"], both["mixing_time"]) == (347, 347)
    assert (347 in slow["distances"]["times"], both["distances"]["times"][-1]) == (True, 10)


def test_a_short_name_that_fits_two_states_is_refused():
    Path("tuples.csv").write_text(""","(1, 2)","('1', 2)"\n"(1, 2)",0,1\n"('1', 2)",1,0\n""")
    assert "could mean" in refusal("tuples.csv --start 12")


def test_a_name_is_never_taken_for_a_position():
    assert answers("numbered.csv --start 2 --target 1")["hitting"]["mean"] == "2"


@pytest.mark.parametrize("corner", ["'(1, 1)'", "(1,1)", "1,1", "11"])
def test_a_tuple_is_named_as_one_would_type_it(corner):
    assert answers(f"hypercube n=2 --start 00 --target {corner}")["hitting"]["mean"] == "8"


@pytest.mark.parametrize("family", FAMILIES)
def test_each_listed_family_has_its_listed_couplings(family):
    entry = couplecheck("list --json").json["families"][family]
    assert entry["example"] in couplecheck("list").out
    name = [*entry["couplings"], "doeblin"][0]
    assert answers(f"{entry['example']} -c {name} --horizon 1")["couplings"][0]["marginals"] == "proved"


@pytest.mark.parametrize("name", [*GENERAL, *COUPLERS.values()])
def test_each_listed_coupling_and_coupler_is_a_coupling(name):
    assert answers(f"cycle d=4 -c {name} --horizon 2")["couplings"][0]["marginals"] == "proved"


def test_couplers_compose_from_left_to_right():
    chain = chains.read("r3.csv")
    flow = chains.independence(chains.gamma(chains.Flow.inverse_cdf(chain), ["a", "c"], "1/8"), k=2)
    found = answers("r3.csv --pair a,c -c inverse_cdf+gamma:small_set=[a,c],epsilon=1/8+independence:k=2")
    assert Fraction(found["couplings"][0]["from_pair"]["mean"]) == verify.meeting_time(flow, ("a", "c")).mean()


def test_the_targets_and_proposals_of_mcmc():
    for proposal in ("uniform", "1/2,1/4,1/4", "cycle:d=3,p=1/2", "[cycle:d=3,p=1/2]"):
        assert answers(f"metropolis target=1,2,3 proposal={proposal}")["stationary"] == ["1/6", "1/3", "1/2"]
    named = answers("metropolis target=rain:1,sun:0.5 proposal=weather.csv --start sun --steps 1")
    assert (named["stationary"], named["after"]["law"]) == (["1/3", "2/3"], ["3/4", "1/4"])
    assert answers("gibbs target=[[1,2],[3,4]]")["stationary"] == ["1/10", "1/5", "3/10", "2/5"]
    assert len(answers("gibbs target=[[1,2],[3,4]] sites=1")["closed_classes"]) == 2


def test_several_couplings_share_one_table_in_single_steps():
    found = answers("weather.csv -c doeblin -c power:n=2 --horizon 2")
    table = found["sections"][-1]["verdicts"][0]["exhibits"][0]
    assert table["columns"] == ["t", "d(t)", "doeblin", "power:n=2"]
    assert table["rows"][1:] == [[1, "1/6", "1/2", "1"], [2, "1/24", "1/4", "1/4"]]
    assert [coupling["mixing_bound"] for coupling in found["couplings"]] == [2, 2]


def test_a_parameter_gives_formulas_and_asks_for_a_value():
    import sympy

    found = answers("cycle d=3 p=(0,1/2] -c doeblin")
    mean = sympy.sympify(found["couplings"][0]["meeting"]["mean"])
    assert mean.subs("p", sympy.Rational(1, 3)) == 3
    assert "mixing_time" not in found
    assert "mixing time" in found["unanswered"]


def test_classes_that_depend_on_a_parameter_are_given_by_its_value():
    result = couplecheck("check cycle d=3 p=[0,1/2]")
    assert (result.status, "closed: {0}, {1}, {2} (for p = 0)" in result.out) == (0, True)


def test_a_step_that_is_right_for_one_value_is_refuted_at_another():
    Path("third.py").write_text(
        "def step(x, y, r):\n    w = r.choice([-1, 0, 1])\n    return (x + w) % 3, (y + w) % 3\n"
    )
    assert answers("cycle d=3 p=1/3 -c third.py")["couplings"][0]["marginals"] == "proved"
    witness = answers("cycle d=3 p=(0,1/2] -c third.py", status=1)["sections"][1]["verdicts"][0]["witness"]
    assert witness["p"] != "1/3"


def test_a_step_is_given_the_parameter():
    step = (
        "def step(x, y, r, p):\n    w = r.choice([-1, 0, 1], [p, 1 - 2 * p, p])\n    return (x + w) % 3, (y + w) % 3\n"
    )
    Path("any.py").write_text(step)
    assert answers("cycle d=3 p=(0,1/2] -c any.py")["couplings"][0]["marginals"] == "proved"


def test_a_huge_family_is_answered_by_its_theorem():
    found = answers("top_to_random n=52")
    assert (found["mixing_time"], "states" in found, bool(found["rests_on"])) == (179, False, True)


@pytest.mark.parametrize("corner", ["01" * 10, ",".join("01" * 10), str((0, 1) * 10)])
def test_a_start_in_a_huge_family_needs_no_list_of_states(corner):
    found = answers(f"hypercube n=20 --start '{corner}' --horizon 1")
    assert found["distances"]["values"][1] == str(verify.distance(chains.hypercube(20), 1))


@pytest.mark.parametrize("question", ["--start 0", "--horizon 2", "-c maximal --horizon 2"])
def test_a_distance_that_was_asked_for_is_never_dropped_in_silence(question):
    assert "not unique" in answers(f"cycle d=2 p=0 {question}")["unanswered"]["d(t)"]


def test_an_infinite_mixing_time_has_its_reason():
    assert "infinite: d(t) never gets that small" in couplecheck("check weather.csv --epsilon 0").out
    assert "infinite: the stationary law is not unique" in couplecheck("check cycle d=2 p=0").out


def test_the_json_counts_single_steps_of_a_power():
    Path("twice.py").write_text("import chains\nP = chains.cycle(8).power(2)\n")
    found, P = answers("twice.py -c doeblin"), chains.cycle(8).power(2)
    bound = verify.mixing_bound(chains.doeblin(P))
    assert (found["mixing_time"], found["couplings"][0]["mixing_bound"]) == (2 * verify.mixing_time(P), 2 * bound)
    assert bound in found["distances"]["times"]


def test_a_large_chain_is_checked_for_reversibility():
    assert "reversible: no" in couplecheck("check cycle d=2500 p=1/3 q=1/4 --epsilon 1 --horizon 0").out


def test_an_extra_that_is_too_large_keeps_the_other_answers():
    found = answers("cycle d=30 -c doeblin --limit transitions=500")
    assert found["mixing_time"] == verify.mixing_time(chains.cycle(30))
    assert "mixing_bound" not in found["couplings"][0]
    assert "--limit transitions=N" in found["unanswered"]["meeting time"]


def test_a_path_law_that_is_out_of_reach_is_no_success(monkeypatch):
    def refuse(*_):
        raise chains.TooLarge("too large.")

    monkeypatch.setattr(verify, "path_law", refuse)
    assert "path_law" not in answers("weather.csv -c maximal --path-law", status=2)["couplings"][0]


def test_a_question_that_is_too_large_fails_but_keeps_them_too():
    result = couplecheck("check cycle d=30 -c mirror --limit pairs=100 --json")
    assert (result.status, result.json["exit_status"], result.json["stationary"]) == (2, 2, ["1/30"] * 30)
    assert "--limit pairs=N" in result.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cylce d=5", "Did you mean cycle?"),
        ("missing.csv", "missing.csv"),
        ("missing.py", "missing.py: no such file"),
        ("cycle", "cycle needs d=..."),
        ("cycle 5", "expected name=value"),
        ("cycle n=5", "no argument 'n'. It takes d, p, q"),
        ("cycle d=5 d=6", "given twice"),
        ("cycle d=2.5", "whole number"),
        ("cycle d=5 p=2/3", "over 1"),
        ("cycle d=5 p=true", "not a number"),
        ("cycle d=5 p=1-1", "not a number"),
        ("cycle d=5 p=[bold]", "[bold]"),
        ("cycle d=1e12", "--limit states=N"),
        ("cycle d=5 --transpose", "data file"),
        ("metropolis", "needs target="),
        ("metropolis target=a:1,a:2", "names a state twice"),
        ("gibbs target=[[1,2],[3]]", "target"),
        ("colourings graph=path:2 q=3 improper=maybe", "true or false"),
        ("matchings graph=grid", "no graph"),
        ("weather.csv d=5", "takes no name=value"),
        ("weather.csv -c mirror", "no coupling 'mirror'"),
        ("weather.csv -c doeblin:k=2", "takes no arguments"),
        ("weather.csv -c doeblin+gama", "Did you mean gamma?"),
        ("weather.csv -c maximal+gamma", "applied to a flow"),
        ("weather.csv -c independence:n=2", "no argument 'n'"),
        ("weather.csv -c funnelweb", "needs n="),
        ("weather.csv --start 0", "whose states are sun, rain"),
        ("weather.csv --start sun,rain", "one is needed"),
        ("weather.csv --start sun:1/2", "sums to 1/2"),
        ("weather.csv --steps 3", "needs --start"),
        ("weather.csv --pair sun,rain", "--coupling"),
        ("weather.csv -c doeblin --pair sun", "two states"),
        ("cycle d=12 -c doeblin --pair (10,11", "two states"),
        ("weather.csv --horizon 1000000", "--horizon"),
        ("weather.csv --tex .", "it is a folder"),
        ("weather.csv --epsilon 2", "--epsilon"),
        ("weather.csv --limit state=5", "Did you mean states?"),
        ("weather.csv --limit states=0.5", "whole number"),
        ("weather.csv --horizon -1", "--horizon"),
        ("weather.csv --tex nowhere/a.tex", "no folder"),
    ],
)
def test_bad_input_is_named(line, message):
    assert message in refusal(line)


@pytest.mark.parametrize("option", ["--export", "--tex", "--pdf"])
@pytest.mark.parametrize(
    "line",
    ["weather.csv", "metropolis target=1,2 proposal=weather.csv", "cycle d=2 -c catalytic:catalyst=weather.csv,k=1"],
)
def test_an_output_never_replaces_an_input(line, option):
    assert "already reads" in refusal(f"{line} {option} ./weather.csv")
    assert Path("weather.csv").read_text() == FILES["weather.csv"]


def test_the_default_table_of_a_dense_chain_ends_once_it_has_mixed():
    rng = random.Random(0)
    Path("dense.csv").write_text("\n".join(",".join(str(rng.randint(1, 99)) for _ in range(101)) for _ in range(101)))
    found = answers("dense.csv --normalize")
    assert (found["mixing_time"], found["distances"]["times"]) == (2, [0, 1, 2, 3])


def test_normalize_and_transpose_reach_the_reader():
    Path("counts.csv").write_text("3,2\n1,2\n")
    assert "--normalize" in refusal("counts.csv")
    assert answers("counts.csv --normalize --transpose")["stationary"] == ["2/3", "1/3"]


def test_the_sheet_reaches_the_reader():
    from openpyxl import Workbook

    book = Workbook()
    for name, rows in {"fair": [[0.5, 0.5], [0.5, 0.5]], "sticky": [[0.75, 0.25], [0.5, 0.5]]}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    assert "--sheet" in refusal("book.xlsx")
    assert answers("book.xlsx --sheet sticky")["stationary"] == ["2/3", "1/3"]


def test_a_name_cannot_command_the_terminal():
    Path("escape.csv").write_text(",a\x1b[2J,b\na\x1b[2J,1/2,1/2\nb,1/2,1/2\n")
    assert "\x1b" not in couplecheck("check escape.csv").out + refusal("escape.csv --start c")


def test_an_exported_product_chain_has_the_same_meeting_time():
    found = answers("r3.csv -c maximal --pair a,b --export pairs.drn")["couplings"][0]
    assert answers("pairs.drn --start init --target met")["hitting"] == found["from_pair"]
    assert answers("pairs.drn --target met")["hitting"]["mean"] == found["meeting"]["mean"]


def test_an_exported_coupling_reads_back():
    found = answers("r3.csv -c maximal --export pairs.csv")["couplings"][0]
    assert answers("r3.csv -c pairs.csv")["couplings"][0]["meeting"] == found["meeting"]


def test_reports_are_written():
    pdf = "--pdf out.pdf" if shutil.which("pdflatex") else ""
    assert couplecheck(f"check weather.csv -c maximal --tex out.tex {pdf}").status == 0
    assert "rain" in Path("out.tex").read_text()
    assert not pdf or Path("out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("body", "status"),
    [("verify.equal(1, 1)", 0), ("verify.equal(1, 2)", 1), ("1 / 0", 2), ("verify.Verdict('undecided', 'No.')", 3)],
)
def test_run_exits_by_the_verdict(body, status):
    Path("proof.py").write_text(
        f"import verify\nprint('chatter')\n@verify.claim('So.')\ndef so():\n    return {body}\n"
    )
    result = couplecheck("run proof.py --json")
    assert (result.status, result.json["claims"][0]["title"]) == (status, "So.")


def test_help_and_version():
    assert couplecheck("--version").out.startswith("couplecheck 0.")
    for command in ("", "check", "run"):
        assert f"  couplecheck {command}" in couplecheck(f"{command} --help").out.partition("Examples:")[2]


def test_standard_input():
    result = subprocess.run([*PROCESS, "check", "-"], input=FILES["weather.csv"], capture_output=True, text=True)
    assert (result.returncode, "2/3" in result.stdout) == (0, True)


def test_a_crash_is_not_a_refutation():
    Path("odd.py").write_text("import chains\nP = chains.cycle(3)\nP.structure = None\n")
    result = subprocess.run([*PROCESS, "check", "odd.py"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n"), "unexpected" in result.stderr) == (2, 1, True)


@posix
@pytest.mark.parametrize("command", [["run"], ["check", "cycle", "d=3", "-c"]])
def test_ctrl_c_is_clean(command):
    Path("slow.py").write_text("import time\nprint('ready', flush=True)\ntime.sleep(30)\n")
    attentive = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); " + PROCESS[-1]
    with subprocess.Popen(
        [*PROCESS[:-1], attentive, *command, "slow.py"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline() == "ready\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == ("", 130)


@posix
def test_a_broken_pipe_is_quiet_and_no_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*PROCESS, "check", "cycle", "d=3"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("patience", [0, 60])
def test_the_bar_appears_only_on_long_work(patience, monkeypatch, capsys):
    import time

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bar, "PATIENCE", patience)
    with bar.progress_bar():
        progress("[red]Counting", 1, 4)
        time.sleep(0.1)
    out, err = capsys.readouterr()
    assert out == ""
    assert err == "" if patience else "[red]Counting" in err and "25%" in err
