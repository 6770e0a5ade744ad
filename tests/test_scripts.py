"""One proof script gives the same outcomes under `couplecheck run` and under pytest."""

import json
import os
import subprocess
import sys

import pytest

import chains
import verify
from verify.report.output import emit
from verify.scripts.runner import run_scripts

HEAD = """
import chains, verify
GOOD, BAD = verify.aperiodic(chains.cycle(5, "1/2")), verify.aperiodic(chains.cycle(4, "1/2"))
OPEN, LIKELY, UNLIKELY = (verify.Verdict(status, "So it seems.") for status in ("undecided", "consistent", "rejected"))
"""

# The body of a claim, what is expected of it, and the exit status.
CASES = {
    "true": ("return GOOD", "proved", 0),
    "false": ("return BAD", "proved", 1),
    "one_false_among_many": ("yield GOOD; yield BAD; yield GOOD", "proved", 1),
    "false_returned_after_yields": ("yield GOOD; return BAD", "proved", 1),
    "false_in_a_list": ("yield GOOD; yield [GOOD, (v for v in [BAD])]", "proved", 1),
    "known_false": ("yield GOOD; yield BAD", "refuted", 0),
    "known_false_but_true": ("return GOOD", "refuted", 1),
    "known_false_but_raises": ("yield BAD; 1 / 0", "refuted", 2),
    "known_false_but_asserts": ("assert BAD", "refuted", 2),
    "known_false_but_undecided": ("return OPEN", "refuted", 3),
    "known_false_but_only_rejected": ("return UNLIKELY", "refuted", 1),
    "known_unlikely": ("return UNLIKELY", "rejected", 0),
    "likely": ("yield GOOD; yield LIKELY", "proved", 0),
    "unlikely": ("return UNLIKELY", "proved", 1),
    "undecided": ("yield GOOD; yield OPEN", "proved", 3),
    "undecided_in_an_assert": ("assert OPEN", "proved", 3),
    "no_verdict": ("pass", "proved", 2),
    "only_a_table": ("return verify.table(['a'], [[1]])", "proved", 2),
    "a_bool": ("return True", "proved", 2),
    "a_bool_among_verdicts": ("yield GOOD; yield 1 == 2", "proved", 2),
    "none_among_verdicts": ("yield GOOD; yield None", "proved", 2),
    "verdicts_in_a_dict": ("yield GOOD; yield {4: BAD}", "proved", 1),
    "verdicts_in_a_table": ("yield GOOD; yield verify.table(['d', 'aperiodic'], [[4, BAD]])", "proved", 1),
    "verdicts_deep_in_a_dict": ("yield GOOD; yield {4: [(BAD,)]}", "proved", 1),
    "an_unknown_status": ("return verify.Verdict('failed', 'No.')", "proved", 2),
    "a_verdict_without_its_yield": ("verify.equal(1, 2); yield GOOD", "proved", 2),
    "a_claim_in_a_claim": ("verify.claim('Inner.')(lambda: BAD); return GOOD", "proved", 2),
    "known_false_but_fails_the_test": ("import pytest; yield BAD; pytest.fail('No.')", "refuted", 2),
    "exits": ("raise SystemExit(0)", "proved", 2),
}


def script(path, *names, head=HEAD):
    claims = (f"@verify.claim({n!r}, expect={CASES[n][1]!r})\ndef {n}():\n    {CASES[n][0]}\n" for n in names)
    path.parent.mkdir(exist_ok=True)
    path.write_text(head + "".join(claims))
    return path


def python(folder, *arguments):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def run_pytest(folder, *arguments):
    return python(folder, "-m", "pytest", "-p", "pytest_couplecheck", "-p", "no:cacheprovider", "-rA", *arguments)


@pytest.mark.parametrize("name", CASES)
def test_exit_status(name, tmp_path):
    assert emit(run_scripts([script(tmp_path / "proof.py", name)])) == CASES[name][2]


def test_pytest_agrees_and_shows_the_witness(tmp_path):
    output = run_pytest(tmp_path, script(tmp_path / "proof.py", *CASES)).stdout
    outcomes = {words[1]: words[0] for words in map(str.split, output.splitlines()) if words[1:] and "::" in words[1]}
    assert outcomes == {f"proof.py::{name}": "FAILED" if case[2] else "PASSED" for name, case in CASES.items()}
    assert "Witness: state = 0, period = 2" in output


def test_a_line_for_each_claim_and_the_witness_of_each_failure(tmp_path, capsys):
    assert emit(run_scripts([script(tmp_path / "proof.py", "known_false_but_raises", "false", "likely")])) == 2
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "proof.py, line 7: ZeroDivisionError: division by zero" in lines
    assert {"FAILED: refuted false", "Witness: state = 0, period = 2", "consistent (statistical) likely"} <= set(lines)


def test_claims_of_one_name_are_all_run(tmp_path):
    loop = """
for d in (3, 4, 5):
    @verify.claim(f"The {d}-cycle is aperiodic.")
    def test_cycle(d=d):
        yield verify.aperiodic(chains.cycle(d, "1/2"))
def test_plain():
    assert GOOD
"""
    path = script(tmp_path / "proof.py", head=HEAD + loop)
    assert [claim.status for claim in run_scripts([path]).sections] == ["proved", "refuted", "proved"]
    assert "1 failed, 3 passed" in run_pytest(tmp_path, path).stdout


SLIPS = {
    "loop": ("for v in (BAD, GOOD):\n    @verify.claim('A.')\n    def f(): return v", "uses v, which"),
    "loop in a function": (
        "def make():\n    for v in (BAD, GOOD):\n        verify.claim('A.')(lambda: v)\nmake()",
        "uses v, which",
    ),
    "name used again": (
        "def helper(): return [v for _ in 'a']\nv = BAD\n@verify.claim('A.')\ndef f(): return helper()\nv = GOOD",
        "uses v, which",
    ),
    "no yield in a helper": (
        "def helper():\n    verify.equal(1, 2)\n    return GOOD\n@verify.claim('A.')\ndef f(): return helper()",
        "verify.equal in line 6",
    ),
    "no at sign": ("verify.claim('A.')\ndef f(): return BAD", "Put @"),
    "async": ("@verify.claim('A.')\nasync def f(): return BAD", "Remove async"),
    "skip": ("import pytest\n@verify.claim('A.')\ndef f(): pytest.skip('Later.')", "Skipped: Later"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_an_error_and_stops_no_other_claim(slip, tmp_path):
    source, message = SLIPS[slip]
    first, *_, last = run_scripts([script(tmp_path / "proof.py", "true", head=f"{HEAD}{source}\n")]).sections
    assert message in first.error
    assert last.status == "proved"


def test_a_claim_may_keep_a_variable_of_its_own(tmp_path):
    source = """
found = None
def once():
    global found
    found = found or GOOD
for n in "ab":
    verify.claim(n)(lambda: once() or found)
"""
    assert run_scripts([script(tmp_path / "proof.py", head=HEAD + source)]).exit_status == 0


def test_python_alone_says_that_it_checks_nothing(tmp_path):
    assert "couplecheck run proof.py" in python(tmp_path, script(tmp_path / "proof.py", "false")).stderr


def test_a_script_that_changes_folder_does_not_move_the_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_scripts([script(tmp_path / "a/proof.py", "true", head=HEAD + "import os\nos.chdir('a')\n")])
    assert os.path.samefile(".", tmp_path)


@pytest.mark.parametrize("name", ["verify.py", "chains.py"])
def test_a_script_may_bear_a_package_name_and_import_its_neighbours(name, tmp_path):
    (tmp_path / "model.py").write_text(HEAD)
    script(tmp_path / name, "true", head="import verify\nfrom model import GOOD\n")
    script(tmp_path / "other.py", "known_false")
    assert run_scripts([tmp_path / name, tmp_path / "other.py"]).exit_status == 0
    assert "2 passed" in run_pytest(tmp_path, "other.py", name).stdout


def test_each_script_gets_its_own_neighbours(tmp_path):
    paths = [
        script(tmp_path / part / "proof.py", "true", head="import verify\nfrom model import GOOD\n") for part in "ab"
    ]
    (tmp_path / "a/model.py").write_text(HEAD)
    (tmp_path / "b/model.py").write_text(HEAD + "GOOD = BAD")
    assert [claim.status for claim in run_scripts(paths).sections] == ["proved", "refuted"]


def test_so_do_its_workers_and_its_late_imports_also_under_pytest(tmp_path):
    source = """
import verify, model
@verify.claim("On workers.")
def shared(): return verify.sweep(lambda _: verify.equal(model.N, 1), range(2), workers=2)
@verify.claim("Imported late.")
def late():
    from model import N
    return verify.equal(N, 1)
"""
    paths = [script(tmp_path / part / "proof.py", head=source) for part in "12"]
    for path in paths:
        path.with_name("model.py").write_text(f"N = {path.parent.name}")
    assert [claim.status for claim in run_scripts(paths).sections] == ["proved"] * 2 + ["refuted"] * 2
    output = run_pytest(tmp_path, *paths).stdout
    assert (output.count("PASSED 1/proof.py::"), output.count("FAILED 2/proof.py::")) == (2, 2)


def test_each_script_gets_the_folders_that_it_adds_to_the_path(tmp_path):
    head = "import sys, verify\nsys.path.append(__file__ + '.lib')\nfrom model import GOOD\n"
    paths = [script(tmp_path / name, "true", head=head) for name in ("a.py", "b.py")]
    script(tmp_path / "a.py.lib/model.py")
    script(tmp_path / "b.py.lib/model.py", head=HEAD + "GOOD = BAD")
    assert [claim.status for claim in run_scripts(paths).sections] == ["proved", "refuted"]


def test_pytest_names_the_scripts_that_it_passes_over(tmp_path):
    script(tmp_path / "proofs/lemma.py", "false")
    script(tmp_path / "proofs/part.py", "true")
    script(tmp_path / "proofs/model.py")
    script(tmp_path / "proofs/test_all.py", head="import verify, part\nverify.include(part)\n")
    output = run_pytest(tmp_path, "proofs").stdout
    assert "1 passed" in output
    assert output.partition("were not run")[2].splitlines()[1:3] == [
        os.path.join("proofs", "lemma.py"),
        "Name them on the command line, or call them test_*.py, or set python_files.",
    ]
    assert "not run" not in run_pytest(tmp_path, "proofs/test_all.py").stdout


def test_one_statement_may_have_several_functions(tmp_path):
    source = "stated = verify.claim('A.')\nstated(lambda: BAD)\nstated(lambda: GOOD)\n"
    claims = run_scripts([script(tmp_path / "proof.py", "true", head=HEAD + source)]).sections
    assert [claim.status for claim in claims] == ["refuted", "proved", "proved"]


def test_only_included_modules_lend_their_claims(tmp_path):
    script(tmp_path / "kept.py", "known_false", head=HEAD + "verify.heading('Part one')\n")
    script(tmp_path / "unrelated.py", "false")
    path = script(tmp_path / "proof.py", "true", head=HEAD + "import kept, unrelated\nverify.include(kept)\n")
    claims = run_scripts([path]).sections
    assert [(c.name, c.heading and c.heading.title) for c in claims] == [("known_false", "Part one"), ("true", None)]
    assert "2 passed" in run_pytest(tmp_path, path).stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "no claims"),
        ("def f(:", "SyntaxError"),
        ("import sys\nsys.exit(0)", "line 2: SystemExit"),
        ("import verify\n@verify.claim\ndef f(): pass", "needs its statement"),
        ("import verify\n@verify.claim('A.', expect='false')\ndef f(): pass", "expect is"),
    ],
)
def test_a_broken_script_is_an_error_and_stops_no_other(source, message, tmp_path):
    report = run_scripts([script(tmp_path / "broken.py", head=source), script(tmp_path / "proof.py", "true")])
    assert message in report.sections[0].error
    assert (report.sections[1].status, report.exit_status) == ("proved", 2)


def test_a_missing_script(tmp_path):
    with pytest.raises(chains.InputError, match="no such file"):
        run_scripts([tmp_path / "absent.py"])


def test_prints_do_not_spoil_json(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    noise = '"""A title.\n\nSome words."""\nimport os, sys\nprint(1)\nos.write(1, b"2")\nsys.__stdout__.write("3")'
    path = script(tmp_path / "proof.py", "false", head=noise + HEAD)
    result = python(tmp_path, "-c", "from verify.cli import main; main()", "run", path, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["title"], sorted(result.stderr.replace("\n", ""))) == (
        1,
        "A title",
        ["1", "2", "3"],
    )
    assert report["claims"][0]["verdicts"][0]["witness"] == {"state": 0, "period": 2}


def test_the_plugin_leaves_other_projects_alone(tmp_path):
    (tmp_path / "verify.py").write_text("def claim(token): return token")
    (tmp_path / "chains.py").write_text("import verify\n@verify.claim(staticmethod)\ndef root(): pass")
    (tmp_path / "test_tokens.py").write_text(
        "import sys, chains, verify\ndef test_own(): assert verify.claim(7) == 7 and 'flint' not in sys.modules"
    )
    assert "1 passed" in run_pytest(tmp_path).stdout


def test_a_claim_is_still_a_function(tmp_path):
    head = HEAD + "@verify.claim('Calls the next.')\ndef first():\n    return false()\n"
    assert run_scripts([script(tmp_path / "proof.py", "false", head=head)]).sections[0].status == "refuted"


def test_an_unclosed_formula():
    with pytest.raises(chains.InputError, match="not closed"):
        verify.math("It costs $5.")


def test_the_tally_says_how_each_claim_stands_to_what_was_expected(tmp_path):
    names = "known_false", "known_false_but_true", "known_false_but_raises", "known_false_but_undecided"
    assert run_scripts([script(tmp_path / "proof.py", *names)]).tally == (
        "4 claims: 1 refuted, as expected; 1 proved, but expected to be refuted; 1 error; 1 undecided."
    )


def test_a_claim_keeps_its_text_and_tables_in_order_and_each_verdict_once(tmp_path):
    source = "@verify.claim('A.')\ndef f():\n    yield 'Text.'; yield GOOD; yield verify.table(['a'], [[1]])\n"
    (claim,) = run_scripts([script(tmp_path / "proof.py", head=HEAD + source)]).sections
    assert [type(item).__name__ for item in claim.items] == ["str", "Verdict", "Table"]


def test_a_dropped_verdict_is_found_in_an_indented_claim(tmp_path):
    source = "for d in [3]:\n    @verify.claim('A.')\n    def f():\n        verify.equal(1, 2)\n        return GOOD\n"
    (claim,) = run_scripts([script(tmp_path / "proof.py", head=HEAD + source)]).sections
    assert "verify.equal in line 8 is not used" in claim.error


def test_a_module_without_claims_cannot_be_included():
    with pytest.raises(chains.InputError, match="modules that have claims"):
        verify.include(json)


DROPS = "    aperiodic(helper(4))\n    return verify.equal(1, 1)"
LAZILY = """
import verify
lazy from chains import cycle
lazy from verify import aperiodic

def helper(d: Undefined):
    return cycle(d, "1/2")

@verify.claim("The first.")
def first():
    return aperiodic(helper(5))

@verify.claim("The second uses names that the first has resolved.")
def second():
    helper(3)
    return verify.sweep(check, [5, 7])

def check(d: Undefined):
    return aperiodic(cycle(d, "1/2"))
"""


def test_lazy_imports_and_undefined_annotations_are_no_slip(tmp_path):
    (script := tmp_path / "lazily.py").write_text(LAZILY)
    assert [section.status for section in run_scripts([script]).sections] == ["proved", "proved"]


def test_a_dropped_verdict_of_a_lazily_imported_check_is_seen(tmp_path):
    (script := tmp_path / "lazily.py").write_text(LAZILY.replace("    return aperiodic(helper(5))", DROPS))
    assert "the verdict of aperiodic" in run_scripts([script]).sections[0].error


def test_under_pytest_each_script_keeps_the_neighbours_that_it_imports_lazily(tmp_path):
    source = """
import verify
lazy import model
@verify.claim("Its own.")
def own(): return verify.equal(model.N, {})
"""
    for part in "12":
        script(tmp_path / part / f"test_{part}.py", head=source.format(part))
        (tmp_path / part / "model.py").write_text(f"N = {part}")
    assert "2 passed" in run_pytest(tmp_path).stdout


@pytest.mark.parametrize(
    ("statement", "call"),
    [
        ("from verify import equal as same", "same"),
        ("import verify as v", "v.equal"),
        ("import verify.cli", "verify.equal"),
    ],
)
def test_a_check_that_the_claim_imports_itself_may_not_be_dropped(statement, call, tmp_path):
    source = f"""
from verify import at_most, claim
@claim("One is two.")
def dropped():
    {statement}
    {call}(1, 2)
    yield at_most(1, 2)
"""
    (section,) = run_scripts([script(tmp_path / "proof.py", head=source)]).sections
    assert f"the verdict of {call} in line 6 is not used" in section.error
