"""Files as people bring them give the same chain as clean ones, or an error that names the cause."""

import datetime
import io
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, strategies as st

import chains
import verify
from chains import InputError, TooLarge
from chains.formats.listing import Listing

DATA = Path(__file__).parent / "data"
R3 = [[F(1, 2), F(1, 3), F(1, 6)], [F(1, 4), F(1, 4), F(1, 2)], [F(1, 6), F(1, 2), F(1, 3)]]
LAW = [F(18, 61), F(22, 61), F(21, 61)]
TWO = [[F(1, 2), F(1, 2)], [F(1, 4), F(3, 4)]]
AB = ("a", "b")


def table(P):
    return [[P.row(x)[y] for y in P.states] for x in P.states]


@pytest.fixture
def read(tmp_path):
    def read(content, name="chain.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return chains.read(tmp_path / name, **options)

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def npy(array, save=np.save):
    save(data := io.BytesIO(), array)
    return data.getvalue()


@pytest.mark.parametrize("path", sorted((DATA / "same").iterdir()), ids=lambda path: path.name)
def test_every_form_of_one_chain(path, monkeypatch):
    P = chains.read(path)
    assert table(P) == R3
    assert [P.stationary()[x] for x in P.states] == LAW
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    piped = chains.read("-")
    assert (piped.states, table(piped)) == (P.states, R3)


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("tenths", dict.fromkeys(range(3), F(1, 3))),
        ("periodic", dict.fromkeys(range(3), F(1, 3))),
        ("numbered-states", dict(zip((2, 0, 1), LAW))),
        ("transient", {0: 0, 1: F(1, 3), 2: F(2, 3)}),
        ("stiff", {0: F(3, 4), 1: F(1, 4)}),
        ("awkward-names", dict(zip(("50% & up_1", "\\end{document}", "[bold]ß#$"), LAW))),
    ],
)
def test_edge_cases(name, law):
    P = chains.read(DATA / "edge" / f"{name}.csv")
    assert [(x, P.stationary()[x]) for x in P.states] == list(law.items())


def test_edge_cases_of_mixing():
    assert verify.mixing_time(chains.read(DATA / "edge/slow.csv")) == 347
    assert chains.read(DATA / "edge/two-classes.csv").closed_classes() == [(0,), (2,)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("short-row.csv", "line 1 .* 3/5"),
        ("rounded-thirds.csv", r"(?s)line 3 \(state b\).* 0.999.* 1/3"),
        ("almost-one.csv", "line 1 .* short by 0.000001"),
        ("columns-sum-to-one.csv", "columns sum to 1.*--transpose"),
        ("negative.csv", "line 1 .* negative"),
        ("rates.csv", "rate matrix"),
        ("counts.csv", "counts.*--normalize"),
        ("repeated-label.csv", "line 3: two states are named a"),
        ("dead-end.csv", "state b has no transitions"),
        ("huge-exponent.csv", "line 1 .* limit"),
        ("decision-process.tra", "line 1: .*MDP"),
        ("truncated.tra", "9 transitions are announced, but 4"),
    ],
)
def test_refusals_name_the_file_the_place_and_the_cause(name, cause):
    with pytest.raises((InputError, TooLarge), match=cause) as error:
        chains.read(DATA / "refused" / name)
    assert name in str(error.value)


def test_the_suggested_options_mend():
    P = chains.read(DATA / "refused/counts.csv", normalize=True)
    assert P.stationary()["a"] == F(1, 2) and "rescaled" in P.notes[0]
    assert table(chains.read(DATA / "refused/columns-sum-to-one.csv", transpose=True)) == [[1, 0], [F(1, 3), F(2, 3)]]
    with pytest.raises(InputError, match="leave out --transpose"):
        chains.read(DATA / "same/typed.csv", transpose=True)


@given(
    body=st.sampled_from(
        [
            [["", "été", "b c"], ["été", "0.5", "0.5"], ["b c", "0.25", "0.75"]],
            [["State", "b c", "été"], ["été", "50%", "50%"], ["b c", "75.0%", "25%"]],
            [["été", "b c"], ["0.5", "1/2"], ["2.5e-1", "0.75"]],
            [["été", "0.5", "0.5"], ["b c", "0.25", "0.75"]],
            [
                ["From", "To", "P"],
                ["été", "été", "0.5"],
                ["été", "b c", "0.5"],
                ["b c", "été", "1/4"],
                ["b c", "b c", "0.75"],
            ],
            [["été", "été", "0.5"], ["été", "b c", "0.5"], ["b c", "été", "0.25"], ["b c", "b c", "0.75"]],
        ]
    ),
    separator=st.sampled_from([",", ";", "\t", " ", "|", ", ", " ; ", "   "]),
    point=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    title=st.sampled_from(["", "Weather", "# made in 2020, twice", "Weather 2020", "sep=;", "Weather:"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    padded=st.booleans(),
)
def test_the_way_a_table_is_saved_does_not_matter(
    tmp_path_factory, body, separator, point, end, title, encoding, padded
):
    def cell(text):
        text = text.replace(".", point)
        return f'"{text}"' if separator[len(separator) // 2 - ("," in separator)] in text else text

    lines = [title] + [separator.join(map(cell, row)) + separator * padded for row in body] + [separator * 2 * padded]
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(end.join(lines).encode(encoding))
    P = chains.read(path)
    assert (P.states, table(P)) == (("été", "b c"), TWO)


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("0,5 0,5\n0,25 0,75", (0, 1)),
        ("0.5 , 0.5\n0.25 ,\t0.75", (0, 1)),
        ("0.5\t0.5\n0.25 0.75", (0, 1)),
        ("Year,2020\n1/2,1/2\n1/4,3/4", (0, 1)),
        ("Year,2020,\n,a,b\na,.5,.5\nb,.25,.75\nSource: us,,", AB),
        ("Table 1\n0.5 0.5\n0.25 0.75", (0, 1)),
        ("0,1\n.5,.5\n.25,.75", (0, 1)),
        ("10,20\n.5,.5\n.25,.75", (10, 20)),
        ("1,.5,.5\n2,.25,.75", (1, 2)),
        ("state,1,0\n0,.5,.5\n1,.75,.25", (0, 1)),
        ("     0     1\n0  0.50  0.50\n1  0.25  0.75", (0, 1)),
        ("     [,1] [,2]\n[1,] 0.50 0.50\n[2,] 0.25 0.75", ("[1,]", "[2,]")),
        (",a,b\n0,.5,.5\n1,.25,.75", AB),
        (",0,1\na,.5,.5\nb,.25,.75", AB),
        (",B,A\na,.5,.5\nb,.75,.25", AB),
        (",X7,X3\n3,.5,.5\n7,.75,.25", (3, 7)),
        (",007,7\n007,.5,.5\n7,.25,.75", ("007", 7)),
        (",NA,nan\nNA,.5,.5\nnan,.25,.75", ("NA", "nan")),
        (",#1,#2\n#1,.5,.5\n#2,.25,.75", ("#1", "#2")),
        (",from,to\nfrom,.5,.5\nto,.25,.75", ("from", "to")),
        ("state,start,end\nstart,.5,.5\nend,.25,.75", ("start", "end")),
        (",a,all\na,.5,.5\nall,.25,.75", ("a", "all")),
        ("b,a,\n.5,.5,a\n.75,.25,b", AB),
        ("a,b,Remarks\n.5,.5,x\n.25,.75,y", AB),
        ("a,b,Sum\n.5,.5,1\n.25,.75,1", AB),
        ("\t5 up\tb\n5\xa0up\t.5\t.5\nb\t.25\t.75", ("5 up", "b")),
        ("\t5 up\tb\n5 up\t.5\t.5\nb\t.25\t.75", ("5 up", "b")),
        ("win,0\n.5,.5\n.25,.75", ("win", 0)),
        ("0,.5,.5\nwin,.25,.75", (0, "win")),
        ("Year,2020\na,.5,.5\nb,.25,.75", AB),
        ("i,i,.5\ni,j,.5\nj,i,.25\nj,j,.75", ("i", "j")),
        ("state,n,j\nn,.5,.5\nj,.25,.75", ("n", "j")),
        ("  win 0\n0 .5 .5\nwin .75 .25", (0, "win")),
        ("#,b,a\na,.5,.5\nb,.75,.25", AB),
        (",,To,\n,,a,b\n,a,.5,.5\n,b,.25,.75", AB),
        (",a,b,Sum\na,.5,.5,1\nb,.25,.75,1\nTotal,.75,1.25,2", AB),
        (",a,b,Remarks\n,-,-,\na,.5,.5,checked\nb,.25,.75,", AB),
        ("```\n| | a | b |\n|---|:---:|---|\n| a | =1/2 | 50 % |\n| b | .25 | .75 |\n```", AB),
        ("p,to,from,why\n.5,a,a,x\n.5,b,a,\n.25,a,b,\n.75,b,b,\nSource: us", AB),
        (",from,to,p\n0,a,a,.5\n1,a,b,.5\n2,b,a,.25\n3,b,b,.75\n,Total,,2", AB),
        ('"from" "to" "p"\n"1" "a" "a" .5\n"2" "a" "b" .5\n"3" "b" "a" .25\n"4" "b" "b" .75', AB),
        ("hoy,mañana,valor\na,a,.5\na,b,.5\n# b,b,1\nb,a,.25\nb,b,.75", AB),
        ("1 1 .5\n1 2 .5\n2 1 .25\n2 2 .75", (1, 2)),
        ("u,v,w\n0,0,.5\n0,1,.5\n1,0,.25\n1,1,.75", (0, 1)),
        (",2.0,1.0\n1,.5,.5\n2,.75,.25", (1, 2)),
        (",02,01\n1,.5,.5\n2,.75,.25", (1, 2)),
        (",0,1\nS0,.5,.5\nS1,.25,.75", ("S0", "S1")),
        ("-1,1\n.5,.5\n.25,.75", (-1, 1)),
        ("00,01\n.5,.5\n.25,.75", ("00", "01")),
        ("Transition matrix\n.5 .5\n.25 .75", (0, 1)),
        ("P =\n.5 .5\n.25 .75", (0, 1)),
        ("Model 3\n.5 .5\n.25 .75", (0, 1)),
        ("Table 2: weather, daily\n.5,.5\n.25,.75", (0, 1)),
        ("chain,matrix\n.5,.5\n.25,.75", ("chain", "matrix")),
        ("# a,b\n.5,.5\n.25,.75", AB),
        ("# 1 0\n.5 .5\n.25 .75", (1, 0)),
        ("# daily weather\n.5 .5\n.25 .75", (0, 1)),
        (".5,.5\n.25,.75\nSource: Smith, 2020", (0, 1)),
        ("[[0.5  0.5 ]\n [0.25\n  0.75]]", (0, 1)),
        ("P = np.array([[1/2, 1/2], [1/4, 3/4]])", (0, 1)),
        ("P = [.5 .5; .25 .75];", (0, 1)),
        ("[.5 .5\n .25 .75]", (0, 1)),
        (",,To,\n,,a,b\nFrom,a,.5,.5\n,b,.25,.75", AB),
        ("Weather,,a,b\nFrom,a,.5,.5\n,b,.25,.75", AB),
        ("Next week in brief\na a .5\na b .5\nb a .25\nb b .75", AB),
        ("to a b\nfrom\na .5 .5\nb .25 .75", AB),
        (",from,b,a\n0,a,.5,.5\n1,b,.75,.25", AB),
        (",Var1,Var2,Freq\n1,0,0,.5\n2,1,0,.25\n3,0,1,.5\n4,1,1,.75", (0, 1)),
        ("from,to,0\na,a,.5\na,b,.5\nb,a,.25\nb,b,.75", AB),
        (",,0\na,a,.5\na,b,.5\nb,a,.25\nb,b,.75", AB),
        ("# to from p\na a .5\nb a .5\na b .25\nb b .75", AB),
        ("current,previous,p\na,a,.5\nb,a,.5\na,b,.25\nb,b,.75", AB),
        ("state (t+1),state,p\na,a,.5\nb,a,.5\na,b,.25\nb,b,.75", AB),
        ("dtmc\n0 0 .5\n0 1 .5\n1 0 .25\n1 1 .75", (0, 1)),
        ("2 5\n1 1 3/4 go\n0 0 1/4 a\n0 0 1/4 b\n0 1 .5\n1 0 .25", (0, 1)),
    ],
)
def test_labels_and_layouts(read, text, states):
    P = read(text, "chain.txt")
    assert (P.states, table(P)) == (states, TWO)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1", [[1]]),
        (",a\na,1", [[1]]),
        ("a,a,1", [[1]]),
        ("1,0\n0,1", [[1, 0], [0, 1]]),
        ("0,1\n1,0", [[0, 1], [1, 0]]),
        ("a,b,1\nb,a,1", [[0, 1], [1, 0]]),
        ("a,0,1\nb,1,0", [[0, 1], [1, 0]]),
        (",0,1\n0,0,1\n1,1,0", [[0, 1], [1, 0]]),
        (",a,b\na,,1\nb,1,", [[0, 1], [1, 0]]),
        (",a,b\na,1,\nb,1,", [[1, 0], [1, 0]]),
        ("0,0,1\n0,1,0\n1,0,0", [[0, 0, 1], [0, 1, 0], [1, 0, 0]]),
        ("0,1,2\n0,0,1\n0,1,0\n1,0,0", [[0, 0, 1], [0, 1, 0], [1, 0, 0]]),
        ("i,j,k\n0,0,1\n0,1,0\n1,0,0", [[0, 0, 1], [0, 1, 0], [1, 0, 0]]),
        ("start,middle,end\n0,1,0\n0,0,1\n0,0,1", [[0, 1, 0], [0, 0, 1], [0, 0, 1]]),
    ],
)
def test_tables_of_zeros_and_ones(read, text, rows):
    assert table(read(text)) == rows


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (",a,b", "no numbers"),
        ("from,to,p", "no numbers"),
        ("0,1,1\n1,2,1\n2,0,1", "a matrix or an edge list"),
        ("0,1,1\n1,0,1\n1,1,5", "a matrix or an edge list"),
        ("0,0,1\n2,0,1", "a matrix or an edge list"),
        ("Daily weather\n.5 .5\n.25 .75", "line 1: .* a title, or the names"),
        (",S2,S1\n1,.5,.5\n2,.25,.75", "'1' has a row but no column"),
        (",u,v,w\n1,0,0,.5\n2,1,0,.25\n3,0,1,.5\n4,1,1,.75", "4 rows of 3 numbers"),
        ("to,whence,p\na,b,1\nb,c,1\nc,a,1", "line 1: the column 'to' is not in its usual place"),
        ("from,a,b\nto,,\na,0,1\nb,1,0", "headed 'to'.*--transpose"),
        ("  from\nto a b\na 0 1\nb 1 0", "headed 'to'.*--transpose"),
        (",,From,\n,,a,b\nTo,a,0,1\n,b,1,0", "headed 'To'.*--transpose"),
        ("[[.5, .5],\n [1]]", "line 2 has 1 cells"),
        ("30,10\n5,15\n3,4", "3 rows of 2 numbers"),
        (".5,.5,0\n0,.5,.5", "2 rows of 3 numbers"),
        (".5 .5 0\n.5 .5\n0 0 1", "line 2 has 2 cells"),
        ("1,0\n0,0,1\n1,0,0", "line 1 has 2 cells"),
        (",a,b\na,.5,.5\nb,1", "line 3 has 2 cells"),
        (",a,b\na,0,5,0,5\nb,0,1", "line 2"),
        (",a,b\na,.5,NA\nb,0,1", r"line 2 \(state a\), towards b: 'NA' is not a number"),
        (",a,b\na,NA,NA\nb,0,1", "line 2 .* 'NA' is not a number"),
        ("#DIV/0!,.5\n.5,.5", "line 1 .* '#DIV/0!' is not a number"),
        ("from,to,p\nSun,sun,.5\nsun,sun,.5", "also spelt"),
        (",a,b,Yhteensä\na,2,2,4\nb,1,3,4\nYhteensä,3,5,8", "line 4: .* hold the sums of the others"),
        ("Table 1\nnothing here", "line 2: expected a row of numbers"),
        ("0,1\n0,0,1\n1,0,1\n2,0,1\n3,0,.5\n3,1,.5", "line 1: the probability is missing"),
        ("state,a,b\n,.5,.5\n,.25,.75", "line 2: the row has no name"),
        ("to,p\na,.5\nb,.5\na,1", "line 4: .* An edge list has three columns"),
        ("-1e30,1\n0,1", "line 1 .* negative"),
        ("2 2\n0 1 1\n2 0 1", "line 3: there is no state 2"),
        ("x,.5\n.5,.5", "line 1 .* 'x' is not a number"),
        (",a,b\na,02-Jan,02-Jan\nb,0,1", "line 2 .* into a date"),
        (",a,b\na,0,0\nb,0,1", r"line 2 \(state a\) has no transitions"),
        (",a,b\na,,\nb,0,1", r"line 2 \(state a, with a blank cell\) has no transitions"),
        (",a,b\na,1/0,1\nb,0,1", "line 2 .* '1/0'"),
        (",a,b\na,.5,.5\nc,0,1", "line 3: 'c' has a row but no column, and 'b' has a column but no row"),
        (",1,2\n0,.5,.5\n1,0,1", "'0' has a row but no column"),
        (",a,b,c\na,.5,.25,.25\nb,0,1,0", "'c' has a column but no row"),
        (",a,b\na,.5,.5\nb,0,1\n\n,a,b\na,.25,.75\nb,0,1", "line 6: two states are named a"),
        ("to\\from,a,b\na,.5,.5\nb,.5,.5", "--transpose"),
        (";a;b\na;1.234.567;1\nb;0;1", "line 2 .* thousands"),
        ('a,b,1\nb,a,1\n"c,a,1', "line 3: a quotation mark"),
        ("from,to,p\na,a,.5\na,a,.5", "lines 2 and 3: a to a is given twice"),
        ("from,to,p\na,b,1\nb,a,", "line 3: the probability is missing"),
        ("from,to,p\na,b,1\nb,a,1,5", "line 3: '5' is in no column"),
        ("from,to,p\na,a,1\nb,a,2\nb,b,-1", r"line 4 \(state b\).* negative"),
        ("a,b,NA\na,a,1\nb,a,1", "line 1 .* 'NA'"),
        ("# Transitions (CTMC)\n1 1\n0 0 1", "CTMC"),
        ("2 2\n0 1 1\n1 2 1", "line 3: there is no state 2"),
        ("2 2\n0 1 1\n\n1 x 1", "line 4: expected two states"),
        ("@type: MDP\n@model", "MDP"),
        ("@type: DTMC\n@parameters\np q\n@model", "parameters"),
        ("@type: DTMC\n@nr_states\n2\n@model\nstate 0\naction 0\n0 : 1", "2 states are announced, but 1"),
        ("%%MatrixMarket matrix array complex general\n1 1\n1 0", "a real matrix"),
        ("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 .5\n2 1 .5", "one triangle"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n0 1 1\n1 0 1", "line 3: there is no state 0"),
        (npy(np.array([[F(1)]], object)), "never unpickled"),
        (npy(np.eye(2, dtype=complex)), "not real numbers"),
        (npy(np.array([[np.nan, 1], [0, 1]])), "state 0, towards 0: 'nan'"),
        (npy(np.eye(2))[:-3], "cut short"),
        (npy(np.eye(2), np.savez), "an .npz archive.*numpy.save"),
        (npy(np.eye(2), np.savez)[:-30], "zip archive is damaged"),
        ("@type: DTMC\n@nr_states\n1\n@model\nstate 0\naction 0\n1 : 1", "line 7: there is no state 1: .* 0 to 0"),
        (workbook(P=[[datetime.date(2024, 1, 2), 0.5], [0, 1]]), "line 1 .* into a date"),
        (workbook(P=[[0.5, "=1-A1"], [0, 1]]), "line 1: the formula '=1-A1' has no saved value"),
        (workbook(P=[[1, 0], [0, 1]], Q=[[0, 1], [1, 0]]), "several sheets hold numbers: 'P', 'Q'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_no_silent_misread(read, text, cause, normalize):
    with pytest.raises(InputError, match=cause):
        read(text, "chain.txt", normalize=normalize)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,All\na,2,2,4\nb,1,3,4\nAll,3,5,8",
        ";a;b\na;1,500;1,5\nb;0,5;1,5",
        "from,to,count\na,a,7\na,b,7\nb,a,1\nb,b,3",
    ],
)
def test_counts(read, text):
    P = read(text, normalize=True)
    assert (P.states, table(P)) == (AB, TWO)


@pytest.mark.parametrize("text", [',a,b\na,"1,200",300\nb,1,3', ";a;b\na;1.200;300\nb;1;3", "a b\n1.200 300\n1 3"])
def test_a_count_that_may_have_a_thousands_separator_is_refused(read, text):
    with pytest.raises(InputError, match=r"line 2: 1.200 could be a decimal, or 1200"):
        read(text, normalize=True)


def test_counts_whose_rows_are_headed_to(read):
    with pytest.raises(InputError, match="--transpose"):
        read(text := "to,a,b\na,2,1\nb,2,3", normalize=True)
    assert table(read(text, normalize=True, transpose=True)) == TWO


def test_a_state_that_reads_like_a_footnote(read):
    assert read("from,to,p\na,a,1\nSource: web,a,1").states == ("a", "Source: web")


@given(st.lists(st.lists(st.integers(1, 25), min_size=4, max_size=4), min_size=4, max_size=4))
def test_single_precision(tmp_path_factory, counts):
    rows = [[F(count, sum(row)) for count in row] for row in counts]
    np.save(path := tmp_path_factory.getbasetemp() / "single.npy", np.array(rows, np.float32))
    assert table(chains.read(path)) == rows


def test_workbooks(read):
    rows = [[], [None, "Title"], [None, None, 2, 1], [None, 1, "=1/2", "50%"], [None, 2.0, 0.75, "0,25"]]
    P = read(workbook(Notes=[["Version", 3]], Data=rows), "chain.xlsx")
    assert (P.states, table(P), P.notes) == ((1, 2), TWO, ("The sheet 'Data' was read.",))
    assert table(read(workbook(P=[[1, 0], [0, 1]], Q=[[0, 1], [1, 0]]), sheet="Q")) == [[0, 1], [1, 0]]


def test_arrays(read):
    assert table(read(npy(np.array(R3, np.float32)))) == R3
    assert table(read(npy(np.asfortranarray(np.array(R3, float))))) == R3
    lower = [[F(1, 4), F(3, 4), 0], [F(3, 4), F(1, 8), F(1, 8)], [0, F(1, 8), F(7, 8)]]
    assert table(read("%%MatrixMarket matrix array real symmetric\n3 3\n.25\n.75\n0\n.125\n.125\n.875")) == lower
    entries = "3 3 5\n1 1 .25\n2 1 .75\n2 2 .125\n3 2 .125\n3 3 .875"
    assert table(read(f"%%MatrixMarket matrix coordinate real symmetric\n% 1 2\n{entries}")) == lower
    assert table(read("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1")) == [[0, 1], [1, 0]]


def test_prism_states_and_labels(read, tmp_path):
    (tmp_path / "m.sta").write_text("# States\n(s,up)\n1:(3,false)\n0:(-1,true)\n")
    (tmp_path / "m.lab").write_text('# Labels\n0="init" 1="deadlock" 2="goal"\n0: 0\n1: 0 2\n')
    P = read("2 2\n0 1 1\n1 1 1\n", "m.tra")
    assert P.states == ((-1, True), (3, False))
    assert P.labels == {"init": set(P.states), "deadlock": set(), "goal": {(3, False)}}
    with pytest.raises(InputError, match=r"m\.tra: m\.sta: it lists 2 states, but the \.tra file has 3"):
        read("3 3\n0 1 1\n1 1 1\n2 2 1\n", "m.tra")
    (tmp_path / "s.lab").write_text("#DECLARATION\ninit goal\n#END\n0 init\n1 goal\n")
    assert read("dtmc\n0 1 1\n1 1 1\n", "s.tra").labels == {"init": {0}, "goal": {1}}


def test_storm_rewards_placeholders_and_labels(read):
    head = "// x\n@type: DTMC\n@parameters\n\n@placeholders\n$0 : 1/2\n@reward_models\nr s\n@nr_states\n2\n@model\n"
    first = 'state 0 [1, 2] init "x = 0"\n//[x=0]\n\taction 0 [0, 0]\n\t\t0 : $0\n\t\t1 : $0\n'
    P = read(head + first + "state 1 [0, 0]\n\taction go\n\t\t0 : 0.25\n\t\t1 : 3/4\n", "m.drn")
    assert (table(P), P.labels) == (TWO, {"init": {0}, "x = 0": {0}})


@pytest.mark.parametrize("header", ["", "x,y,x',y',probability\n", "A title\nleft,right,then left,then right,chance\n"])
def test_a_coupling(read, tmp_path, header):
    P, path = read(",a,b\na,.5,.5\nb,.25,.75"), tmp_path / "coupling.csv"
    lines = "a,b,a,a,1/4\na,b,a,b,1/4\na,b,b,b,1/2\nb,a,a,a,.25\nb,a,b,a,25%\nb,a,b,b,.5\n"
    path.write_text(header + lines)
    C = chains.read_coupling(P, path)
    assert verify.marginals(C) and verify.meeting_time(C).mean() == F(4, 3)
    path.write_text(header + lines.replace("a,b,b,b", "a,b,b,a"))
    assert not verify.marginals(chains.read_coupling(P, path))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,0,0,1\n1,0,0,7,1", "line 2: '7' is not one of the chain's states"),
        ("0,1,0,0,1\n1,0,0,0,.9", r"line 2 \(pair \(1, 0\)\): the row sums to 9/10"),
        ("0,1,1,0,1", r"line 1 .* the pair \(1, 0\) has no lines"),
        ("0,1,1", "five columns"),
        ("x_old,x_new,y_old,y_new,p\n0,0,1,0,1\n1,0,0,0,1", "line 1: the column 'x_new' is not in its usual place"),
    ],
)
def test_a_faulty_coupling(tmp_path, text, cause):
    (path := tmp_path / "coupling.csv").write_text(text)
    with pytest.raises(InputError, match=f"coupling.csv.*{cause}"):
        chains.read_coupling(chains.Chain.from_matrix(TWO), path)


def test_limits(read, monkeypatch):
    with pytest.raises(TooLarge, match="file_states"):
        read("999999999999 1\n0 0 1", "m.tra")
    with pytest.raises(InputError, match="state 1 has no transitions"):
        read("19999999 1\n0 0 1", "m.tra")
    monkeypatch.setattr(chains.limits, "file_bytes", 10_000)
    for content in ("1" + " " * 10_000, workbook(P=[[1]])):  # the workbook is smaller until it is unpacked
        with pytest.raises(TooLarge, match="file_bytes"):
            read(content)


@pytest.mark.parametrize(
    "content",
    [
        "from,to,p\n" + "".join(f"{i},{(i + 1) % 900},1\n\n# so\n" for i in range(900)),
        (",".join(["1/30"] * 30) + "\n") * 30,
        npy(np.eye(900)),
        "@type: DTMC\n@nr_states\n900\n@model\n" + "".join(f"state {i}\n0 : 1\n" for i in range(900)),
    ],
    ids=["edges", "matrix", "npy", "drn"],
)
def test_too_many_transitions_are_refused_before_they_are_read(read, content, monkeypatch):
    monkeypatch.setattr(chains.limits, "transitions", 900)
    assert read(content).matrix().entries == 900
    monkeypatch.setattr(chains.limits, "transitions", 400)
    monkeypatch.delattr(Listing, "matrix")
    with pytest.raises(TooLarge, match="transitions"):
        read(content)


@pytest.mark.parametrize("path", sorted((DATA / "same").iterdir()), ids=lambda path: path.name)
def test_a_damaged_file_is_refused_or_still_a_chain(read, path):
    data, rng = path.read_bytes(), np.random.default_rng(0)
    pieces = [b"", b"\n", b",", b'"', b"-", b"0", b"9" * 30, b"e", b"/", b" ", b"#", b"\0", b"\xff", b"\t", b";"]
    for _ in range(60):
        at, length = rng.integers(len(data)), rng.choice([0, 1, 5, len(data)])
        try:
            P = read(data[:at] + pieces[rng.integers(len(pieces))] + data[at + length :], path.name)
        except (InputError, TooLarge) as error:
            assert path.name in str(error)
        else:
            assert all(sum(row) == 1 for row in table(P))


@given(
    st.lists(st.lists(st.sampled_from(["", "0", "1", "2", ".5", "a", "b", "from", "to", "Sum", "#", '"']), max_size=5)),
    st.booleans(),
)
def test_any_table_is_refused_or_a_chain(tmp_path_factory, rows, normalize):
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_text("\n".join(map(",".join, rows)))
    try:
        P = chains.read(path, normalize)
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert all(sum(row) == 1 for row in table(P))


def test_a_small_table_needs_no_slow_import():
    job = f"import sys, chains; chains.read({str(DATA / 'same/typed.csv')!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", job], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "pandas", "sympy", "openpyxl"} & set(modules)


def test_one_row_of_counts_among_laws_is_rescaled_and_noted(read):
    P = read(".5,1\n.5,3", normalize=True, transpose=True)
    assert (table(P), P.notes) == (TWO, ("The matrix was transposed.", "Each row was rescaled to sum to 1."))


def test_a_large_edge_list_is_searched_for_repeats_exactly(read):
    n = 12
    assert (
        table(read("from,to,p\n" + "".join(f"{i},{j},1/{n}\n" for i in range(n) for j in range(n))))
        == [[F(1, n)] * n] * n
    )
    with pytest.raises(InputError, match="lines 2 and 4: a to b is given twice"):
        read("from,to,p\na,b,.5\nb,a,1\na,b,.5")


@pytest.mark.parametrize(
    ("text", "cause"), [("0 1 1", "state 1 has no trans"), ("0 0 1\n2 0 1", "state 1 has no trans"), ("", "no states")]
)
def test_storms_tra_has_as_many_states_as_it_names(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(f"dtmc\n{text}", "m.tra")


def test_an_array_that_is_not_square_is_refused(read):
    with pytest.raises(InputError, match=r"the shape \(2, 3\)"):
        read(npy(np.eye(2, 3)))
