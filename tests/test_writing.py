"""What is written reads back as the same chain, here and in Storm."""

import csv
from fractions import Fraction as F

import pytest
from hypothesis import given, strategies as st

import chains
import verify
from chains import Chain, InputError

SUFFIXES = [".csv", ".tra", ".drn"]
AWKWARD = [
    "=1+1",
    "007",
    "7",
    "",
    " a",
    "@x",
    "-",
    "#",
    "from",
    "to",
    "Total",
    "(0, 1)",
    "'a'",
    "1/2",
    "e\u0301",
    "a;b",
    "a\nb",
]
states = st.recursive(
    st.sampled_from(AWKWARD)
    | st.text(max_size=4)
    | st.integers()
    | st.booleans()
    | st.none()
    | st.fractions()
    | st.floats(-9, 9),
    lambda inner: st.lists(inner, max_size=3).map(tuple) | st.frozensets(inner, max_size=2),
    max_leaves=4,
)


@st.composite
def labelled_chains(draw):
    names = draw(st.lists(states, min_size=1, max_size=4, unique=True))
    weights = st.lists(st.sampled_from([0, 1, 2, 3333333, 6666667, 10**40]), min_size=len(names), max_size=len(names))
    P = Chain.from_matrix([draw(weights.filter(any)) for _ in names], names, normalize=True)
    P.labels = {label: draw(st.sets(st.sampled_from(names), min_size=1)) for label in ("init", "=two words")}
    return P


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(P=labelled_chains())
def test_writing_and_reading_gives_back_the_chain(tmp_path_factory, suffix, P):
    chains.write(P, path := tmp_path_factory.getbasetemp() / f"written{suffix}")
    Q = chains.read(path)
    assert Q.states == P.states and list(map(type, Q.states)) == list(map(type, P.states))
    assert Q.matrix().same(P.matrix()) and Q.labels == P.labels and not Q.notes


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_numbers_past_the_interpreters_limit_on_digits(tmp_path, suffix):
    tiny = F(1, 7**90_000)
    P = Chain.from_matrix([[tiny, 1 - tiny], [1, 0]])
    chains.write(P, tmp_path / f"chain{suffix}")
    assert chains.read(tmp_path / f"chain{suffix}").matrix().same(P.matrix())


def test_no_cell_is_a_formula(tmp_path):
    names = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1"]
    chains.write(Chain.from_matrix([[1, 0, 0, 0, 0]] * 5, names), path := tmp_path / "chain.csv")
    assert not any(cell[0] in "=+-@\t" for row in csv.reader(path.read_text().splitlines()) for cell in row)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_product_chain_has_its_met_pairs_labelled(tmp_path, suffix):
    C = chains.maximal(P := chains.top_to_random(3))
    chains.write(C, path := tmp_path / f"product{suffix}")
    Q = chains.read(path)
    assert Q.states == C.states and Q.labels["met"] == {(x, x) for x in P.states}
    assert verify.hitting_time(Q, Q.labels["met"]).mean() == verify.meeting_time(C).mean()
    if suffix == ".csv":
        assert chains.read_coupling(P, path).as_chain().matrix().same(C.as_chain().matrix())


def test_a_failed_write_leaves_the_old_files_whole(tmp_path):
    chains.write(chains.cycle(3, "1/3"), tmp_path / "chain.tra")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    class Unnamed:
        def __repr__(self):
            return "state"

    with pytest.raises(InputError, match="one name"):
        chains.write(Chain.from_matrix([[0, 1], [1, 0]], [Unnamed(), Unnamed()]), tmp_path / "chain.tra")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_parameter_needs_a_value(tmp_path):
    with pytest.raises(InputError, match="give p a value"):
        chains.write(chains.cycle(3, chains.parameter("p", "(0, 1/2)")), tmp_path / "chain.drn")


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv, \.tra or \.drn"):
        chains.write(chains.cycle(3, "1/3"), tmp_path / "chain.xlsx")


@pytest.mark.parametrize("P", [chains.cycle(5, "1/3"), chains.top_to_random(3)], ids=repr)
def test_storm_gives_the_same_exact_meeting_time(tmp_path, P):
    stormpy = pytest.importorskip("stormpy")
    C, start = chains.doeblin(P), (P.states[0], P.states[2])
    chains.write(C, path := tmp_path / "product.drn", start=start)
    model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
    result = stormpy.model_checking(
        model, stormpy.parse_property('R=? [F "met"]'), environment=stormpy.environments.exact()
    )
    (first,) = model.initial_states
    assert F(str(result.get_value(first))) == verify.meeting_time(C, start).mean()
    stormpy.io.export_to_drn(model, str(tmp_path / "again.drn"))
    assert chains.read(tmp_path / "again.drn").matrix().same(C.as_chain().matrix())


def test_names_follow_their_states_in_a_sta_file(tmp_path):
    chains.write(chains.Chain.from_matrix([[0, 1], [1, 0]], ["sun", "a (b): #c"]), tmp_path / "m.tra")
    assert (tmp_path / "m.sta").read_text() == "(x0)\n0:(0) # name: sun\n1:(1) # name: a (b): #c\n"
    assert chains.read(tmp_path / "m.tra").states == ("sun", "a (b): #c")


@pytest.mark.parametrize("suffix", [".csv", ".drn", ".tra"])
@pytest.mark.parametrize("states", [(1, 0), (5, 7), (False, True), ((0,), (1,))])
def test_states_that_resemble_positions_keep_their_names(tmp_path, suffix, states):
    chains.write(chains.Chain.from_matrix([[0, 1], ["1/3", "2/3"]], states), path := tmp_path / f"chain{suffix}")
    back = chains.read(path)
    assert (repr(back.states), back.row(states[0])[states[1]]) == (repr(states), 1)


@pytest.mark.parametrize(("name", "start"), [("sun", b"from"), ("été", b"\xef\xbb\xbffrom")])
def test_only_a_table_that_is_not_ascii_has_the_mark_that_excel_needs(tmp_path, name, start):
    chains.write(chains.Chain.from_matrix([[1]], [name]), path := tmp_path / "chain.csv")
    assert path.read_bytes().startswith(start)
