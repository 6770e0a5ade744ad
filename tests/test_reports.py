"""Reports, tables and figures: what they show, and that users' text stays text."""

import json
import re
import shutil
import subprocess
from fractions import Fraction
from math import inf

import numpy as np
import pytest
import sympy

import chains
import verify
from verify.report.document import Fact, Report, Section
from verify.report.latex import report_tex
from verify.report.output import emit
from verify.report.pdf import compiled
from verify.report.plots import plotted
from verify.report.text import plain

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")

ROWS = [["1/2", "1/3", "1/6"], ["1/4", "1/4", "1/2"], ["1/6", "1/2", "1/3"]]
NAMES = ["50% & up_1", r"\end{document}", "[bold]ß#$"]
HUGE = Fraction(2**20000 + 1, 3**20000)


def report_on(names):
    chain = chains.Chain.from_matrix(ROWS, states=names)
    coupling = chains.maximal(chain)
    items = [chain, Fact("law", chain.stationary()), verify.reversible(chain), coupling]
    return Report(names[0], [Section(names[1], [*items, verify.coupling_bound(coupling, 3)])])


def overflows(report, folder):
    """TeX's complaints about things that run off the page, or that it has no character for."""
    (folder / "r.tex").write_text(report_tex(report), encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "r.tex"], cwd=folder, input=b"", capture_output=True, check=True)
    return re.findall("Overfull.*|Missing character.*", (folder / "r.log").read_text(errors="replace"))


def test_names_are_as_typed_in_the_terminal_and_in_json(capsys):
    assert emit(report_on(NAMES)) == 1
    text = capsys.readouterr().out
    assert all(name in text for name in NAMES)
    assert "18/61  0.295082" in text
    emit(report_on(NAMES), json=True)
    law = json.loads(capsys.readouterr().out)["sections"][0]["items"][1]["value"]
    assert law == [list(pair) for pair in zip(NAMES, ["18/61", "22/61", "21/61"])]


@needs_tex
@needs_poppler
def test_names_are_as_typed_in_the_pdf():
    pdf = compiled(report_tex(report_on(NAMES)))
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    assert all(name in text for name in NAMES)
    assert compiled(report_tex(report_on(NAMES))) == pdf


def test_a_report_fits_its_terminal_and_loses_nothing(capsys, monkeypatch):
    report = report_on(NAMES)
    names = [f"column{j}" for j in range(20)]
    report.sections[0].items.append(verify.table(["t", *names], [[t, *range(20)] for t in (77, 88)], "word " * 40))
    emit(report)
    piped = capsys.readouterr().out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("NO_COLOR", "1")
    emit(report)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 60 < max(map(len, piped.splitlines()))
    rows = [line.split() for line in lines]
    assert [name for row in rows if "column" in str(row) for name in row[1:]] == names
    assert [int(cell) for row in rows if row[:1] == ["88"] for cell in row[1:]] == list(range(20))
    assert " ".join(lines).split().count("word") == 40


def test_a_name_cannot_steer_the_terminal_or_pass_for_mathematics(capsys):
    report = report_on(["\x1b[2J\x9b", "a\nproved: b\u202e", "\ufdd0\\input{x}\ufdd1\ud800"])
    emit(report)
    text = capsys.readouterr().out
    assert all(line.isprintable() and not line.startswith("proved") for line in text.split("\n"))
    assert r"\x1b[2J" in text
    assert r"\input" not in report_tex(report)


@needs_tex
def test_any_character_compiles(tmp_path):
    codes = [*range(0x250), *range(0x370, 0x460), *range(0x2000, 0x2070), 0x20AC, 0x2264, 0x4E2D, 0xD800, 0x1F600]
    report = report_on(["^^M\x00]", "\n\n~,--", "中 \u0434" * 200])
    report.introduction = " ".join(map(chr, codes))
    name = "],$\\}%#^^"
    report.sections[0].items += [verify.figure({name: [1, 2]}, name, name, name), verify.table([name], [[name]], name)]
    assert overflows(report, tmp_path) == []


@needs_tex
def test_nothing_runs_off_the_page(tmp_path):
    p = chains.parameter("p", "(0, 1/2]")
    x = sympy.sympify(p)
    long = sum((k + 1) ** 30 * x**k for k in range(150)) / (1 + x)
    cases = sympy.Piecewise((long, x < sympy.CRootOf(sympy.Poly([8, 0, 2, -1], sympy.Symbol("x")), 0)), (1 - x, True))
    items = [
        *(Fact("value", value) for value in (HUGE, 7**9000, inf, long, cases, "w" * 900, tuple(range(500)))),
        verify.Verdict("refuted", "No. " * 5000, witness={"at": cases, "law": chains.Law.uniform(range(999))}),
        verify.table(range(40), [[Fraction(i, j + 1000) for j in range(40)] for i in range(50)]),
        verify.table(["t", "long", "words"], [[t, cases, "word " * 90] for t in range(9)]),
        verify.table(["t", "huge"], [[t, HUGE] for t in range(500)]),
        verify.table(["empty"], []),
        verify.figure({"tiny": [1, HUGE, 0]}, log=True),
        verify.figure({"vast": {0: 1e200, 10**9: 0}, "none": []}),
        verify.figure({"one": [(3, 3)]}),
        verify.figure({"zero": [0, 0]}, log=True),
        verify.figure([[0, k, -k] for k in range(30)], style="steps"),
        chains.hypercube(9),
        chains.top_to_random(52),
        chains.doeblin(chains.cycle(12, p)),
    ]
    assert overflows(Report("Large things", [Section("All", items)]), tmp_path) == []


def test_json_is_whole(capsys):
    time = verify.mixing_time(chains.cycle(5))
    emit(Report("", data={"x": [HUGE, time, inf, None, np.float64(0.5), frozenset([(1, 2)])]}), json=True)
    huge, *others = json.loads(capsys.readouterr().out)["x"]
    assert chains.Law({0: huge, 1: 1 - HUGE})[0] == HUGE
    assert others == [time, "inf", None, 0.5, [[1, 2]]]


def test_without_tex_the_source_is_written_and_no_file_is_lost(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "paper.tex").write_text("My own paper.")
    assert emit(Report("Title"), pdf=tmp_path / "paper.pdf") == 2
    assert "apt install texlive" in capsys.readouterr().err
    assert (tmp_path / "paper.tex").read_text() == "My own paper."
    assert (tmp_path / "paper-report.tex").read_text() == report_tex(Report("Title"))


@pytest.mark.parametrize("option", ["tex", "pdf"])
def test_a_report_never_replaces_a_file_of_another_kind(option, tmp_path):
    (script := tmp_path / "lemma1.py").write_text("# My proof.")
    assert emit(Report("Title"), **{option: script}) == 2
    assert script.read_text() == "# My proof."


@needs_tex
def test_tex_runs_without_shell_escape():
    compiled(report_tex(Report(verify.math(r"\ifnum\pdfshellescape=0 x\else\undefined\fi"))))
    with pytest.raises(chains.InputError, match="Undefined control sequence"):
        compiled(report_tex(Report(verify.math(r"\ifnum\pdfshellescape=0 \undefined\fi"))))


def test_mathematics_is_an_explicit_choice():
    formula = verify.math(r"\pi_0")
    tex = report_tex(Report(f"$x_1$ and {formula}", introduction=verify.math(r"50% of $\mu$ is \$2")))
    assert r"\$x\_1\$ and $\pi_0$" in tex
    assert r"50\% of $\mu$ is \$2" in tex


@needs_tex
def test_mathematics_as_people_type_it(tmp_path):
    formulas = [verify.math(source) for source in ("π_0 ≤ ε²", r"$x_é + \text{Ω д}$", "$5%$ of", "so $$x^3$$.")]
    assert plain(formulas[-1]) == "so x^3."
    report = Report("", [Section("", [*formulas, verify.table(["a"], [[1]], caption="W " * 5000)])])
    assert overflows(report, tmp_path) == []
    assert "so $x^3$." in report_tex(report)


def test_a_list_of_numbers_is_one_curve_and_a_label_need_not_be_text():
    figure = verify.figure([1, Fraction(1, 2)], xlabel=sympy.Symbol("t"), caption=None)
    assert [curve.points for curve in plotted(figure).curves] == [((0, 1), (1, 0.5))]
    assert plain(figure.xlabel) == "t"


def test_the_summary_opens_with_what_is_false():
    good, bad = (verify.aperiodic(chains.cycle(d, "1/2")) for d in (3, 4))
    likely = verify.Verdict("consistent", "No difference was seen.")
    claims = [("True", good, "proved"), ("Likely", likely, "proved"), ("Known", bad, "refuted"), ("Bad", bad, "proved")]
    tex = report_tex(Report("", [Section(title, [verdict], expect) for title, verdict, expect in claims]))
    assert re.findall(r"\\ccline{\d}.*{(\w+)}", tex) == ["Bad", "Known", "True", "Likely"]
    assert "not a proof" in tex


@needs_tex
def test_fragments_go_into_a_plain_document(tmp_path):
    verify.table(["state", verify.math(r"\pi")], zip([*NAMES, "ą<é"], [Fraction(1, 3), HUGE, 0, 1]), "A").save(
        tmp_path / "t.tex"
    )
    verify.figure({NAMES[0]: [1, Fraction(1, 2)]}, log=True).save(tmp_path / "f.tex")
    table, figure = ((tmp_path / name).read_text(encoding="utf-8") for name in ("t.tex", "f.tex"))
    document = r"\documentclass{article}%s\begin{document}\begin{figure}%s\caption{B}\end{figure}\end{document}"
    assert compiled(document % ("", table)).startswith(b"%PDF")
    assert compiled(document % (r"\usepackage{pgfplots,booktabs}", table + figure)).startswith(b"%PDF")


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_figure_saves_without_tex_and_always_the_same(suffix, start, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    cloud = np.random.default_rng(0).random((50, 2))
    figure = verify.figure({r"$\no$ 中": [1, HUGE], "cloud": cloud}, log=True, style={"cloud": "points"})
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    figure.save(first)
    figure.save(second)
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


def test_a_log_scale_goes_below_the_smallest_float():
    figure = plotted(verify.figure({"d": [1, Fraction(1, 10**500), 0]}, log=True))
    assert figure.curves[0].points == ((0, 0), (1, pytest.approx(-500)))
    assert "off this scale" in figure.caption


def test_a_formula_is_drawn_over_its_range():
    p, q = chains.parameter("p", "(0, 1/2]"), chains.parameter("q", "[0, 1]")
    tail = verify.meeting_time(chains.maximal(chains.cycle(5, p)), (0, 1)).tail(1)
    for curve in (tail, {1: tail}):
        figure = plotted(verify.figure({"tail": curve}))
        xs, ys = np.array(figure.curves[0].points).T
        assert (plain(figure.xlabel), xs.min() > 0, 0.49 < xs.max() <= 0.5) == ("p", True, True)
        assert ys == pytest.approx(1 - 2 * np.minimum(xs, 1 - 2 * xs))
    assert "one parameter" in plotted(verify.figure({"two": p * q})).caption


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: verify.table(["a", "b"], [[1]]),
        lambda: verify.table("ab", []),
        lambda: verify.table(["a", "b"], [{"a": 1, "b": 2}]),
        lambda: verify.table(["pair", "probability"], {(0, 1): 1}),
        lambda: verify.table(["a"], [[1]]).save("table.png"),
        lambda: verify.table(["a"], [[1]]).save("no/such/folder/table.tex"),
        lambda: verify.figure({"a": ["one"]}),
        lambda: verify.figure({"a": [1]}, style="bars"),
    ],
)
def test_bad_exhibits(mistake):
    with pytest.raises(chains.InputError):
        mistake()


def test_notebooks_get_mathematics_and_pictures():
    chain = chains.Chain.from_matrix(ROWS, states=["<b>$", "b", "c"])
    assert r"\frac{18}{61}" in chain.stationary()._repr_latex_()
    assert r"{\lt}\text{b}{\gt}\$" in chain._repr_latex_()
    assert chains.top_to_random(52)._repr_latex_() is None
    assert "<b>" not in verify.reversible(chain)._repr_mimebundle_()["text/markdown"]
    verdict = verify.coupling_bound(chains.maximal(chain), 2)
    assert re.search(r"(?s)\*\*proved.*\\frac\{25\}\{122\}.*image/png", verdict._repr_mimebundle_()["text/markdown"])
    table, figure = (exhibit._repr_mimebundle_() for exhibit in verdict.exhibits)
    assert r"\frac{25}{122} \approx 0.2049" in table["text/latex"]
    assert figure["image/png"].startswith("iVBOR")
