"""The natural ways to write a chain or a coupling in a Python file."""

import sys
from pathlib import Path

import pytest
from command_line import answers, couplecheck, refusal

CYCLE = "cycle d=5 p=1/3"
BODY = """
    w = r.choice([-1, 0, 1])
    return (x + w) % {d}, (y + w if x == y else y - w) % {d}
"""
MIRROR = "def mirror(x, y, r):" + BODY.format(d=5)
WRONG = "def wrong(x, y, r):\n    return (x + r.choice([-1, 0, 1])) % 5, y\n"
OBJECT = f"import chains\nP = chains.cycle(5, '1/3')\n{MIRROR}C = chains.Coupling.from_step(P, mirror)\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mine(source):
    Path("mine.py").write_text(source)
    return f"{CYCLE} --coupling mine.py"


@pytest.mark.parametrize(
    "source",
    [
        MIRROR,
        MIRROR.replace("x", "a").replace("(a, y, r)", "(a, y, rng)").replace("r.choice", "rng.choice"),
        MIRROR.replace("(x, y, r)", "(x, y, draw)").replace("r.choice", "draw.choice"),
        "def mirror(x, y, r, d):" + BODY.format(d="d"),
        "def mirror(x, y, r, d=7):" + BODY.format(d="d"),
        "def mirror(P, x, y, r):" + BODY.format(d="len(P.states)"),
        OBJECT,
        OBJECT + "also = C\n",
        f"{MIRROR}def build(P):\n    import chains\n    return chains.Coupling.from_step(P, mirror)\n",
        f"{MIRROR}def coupling(walk):\n    return mirror\n",
        "def coupling(P, d):\n    return P.couplings['mirror'] if d == 5 else None\n",
        f"{MIRROR}{WRONG}coupling = mirror\n",
        f"def move(x, r):\n    return x\ndef wrap(x):\n    return x % 5\n{MIRROR}",
        f"{MIRROR}print('chatter')\nif __name__ == '__main__':\n    raise SystemExit(9)\n",
    ],
)
def test_each_way_gives_the_mirror_coupling(source):
    assert answers(f"{mine(source)} --pair 0,1")["couplings"][0]["from_pair"]["mean"] == "9"


def test_a_wrong_coupling_exits_with_its_witness():
    result = couplecheck(f"check {mine(WRONG)}")
    assert result.status == 1
    assert "From the pair (0, 0), Y moves to 0 with probability 1; the chain says 1/3." in result.out
    assert "bound" not in result.out


def test_one_wrong_coupling_among_several_leaves_the_others_their_bounds():
    found = answers(f"{mine(MIRROR + WRONG)}:wrong -c mine.py:mirror", status=1)["couplings"]
    assert [(c["marginals"], "mixing_bound" in c) for c in found] == [("refuted", False), ("proved", True)]


def test_a_coupling_that_is_not_sticky_is_still_a_coupling():
    source = "def free(x, y, r):\n    return (x + r.choice([-1, 0, 1])) % 5, (y + r.choice([-1, 0, 1])) % 5\n"
    assert answers(mine(source))["couplings"][0]["sticky"] is False


def test_a_random_map_is_a_flow_and_takes_couplers():
    source = "def shift(r):\n    w = r.choice([-1, 0, 1])\n    return lambda x: (x + w) % 5\n"
    alone, ours, theirs = answers(f"{mine(source)} -c mine.py+independence -c first_way+independence")["couplings"]
    assert (alone["meeting"]["mean"], alone["mixing_bound"]) == (None, None)
    assert ours["meeting"] == theirs["meeting"]
    assert ours["meeting"]["probability"] == "1"


def test_a_step_drawn_in_advance_keeps_the_path_law_but_is_not_faithful():
    step = "def ahead(x, y, m, r):\n    return (x + m) % 5, (y + m) % 5, r.choice([-1, 0, 1])\n"
    assert "memory = " in refusal(mine(step))
    Path("ahead.py").write_text(step + "memory = {-1: '1/3', 0: '1/3', 1: '1/3'}\n")
    found = answers(f"{CYCLE} -c ahead.py --path-law", status=1)["couplings"][0]
    assert (found["marginals"], found["path_law"]) == ("refuted", "proved")


def test_one_file_gives_both_chain_and_coupling():
    mine(OBJECT + "print('loaded')\n")
    result = couplecheck("check mine.py -c mine.py --json")
    assert (result.status, result.json["size"], result.err) == (0, 5, "loaded\n")


def test_a_chain_function_takes_the_values():
    mine("import chains\ndef chain(n, p='1/2'):\n    return chains.cycle(n, p)\n")
    assert answers("mine.py n=4")["periods"] == [2]
    assert "needs n=" in refusal("mine.py")


def test_a_neighbour_is_imported_from_another_folder():
    Path("lib").mkdir()
    Path("lib/five.py").write_text("D = 5\n")
    Path("lib/verify.py").write_text("import five, verify\nverify.marginals\ndef m(x, y, r):" + BODY.format(d="five.D"))
    assert answers(f"{CYCLE} -c lib/verify.py")["couplings"][0]["marginals"] == "proved"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "mine.py has no coupling"),
        (MIRROR + WRONG, "more than one coupling: mirror, wrong. Name one, as in mine.py:mirror"),
        (OBJECT + WRONG, "more than one coupling: C, wrong"),
        ("def step(x, y, r:\n", "SyntaxError"),
        ("\nimport no_such_module\n", "mine.py, line 2: ModuleNotFoundError"),
        ("raise SystemExit(0)\n", "SystemExit"),
        ("def step(x, y, r):\n    return x, 1 // y\n", "from the pair (0, 0): the step raised ZeroDivisionError"),
        ("import random\ndef step(x, y, r):\n    return random.randrange(5), y\n", "global generator"),
        ("def step(x, y):\n    return x, y\n", "takes (x, y), but a step takes (x, y, r)"),
        ("def step(x, y, r, n):\n    return x, y\n", "takes (x, y, r, n)"),
        ("def coupling(P):\n    pass\n", "coupling gives None"),
        (OBJECT.replace("cycle(5,", "cycle(6,"), "its states differ"),
        (OBJECT.replace("1/3", "1/4"), "it moves differently from 0"),
    ],
)
def test_a_fault_in_the_file_is_named(source, message):
    assert message in refusal(mine(source))


def test_a_name_that_the_file_lacks():
    assert "Did you mean mirror?" in refusal(f"{mine(MIRROR)}:miror")


def test_a_coupling_of_a_power_of_the_chain_is_accepted():
    Path("twice.py").write_text("import chains\nC = chains.doeblin(chains.cycle(3).power(2))\n")
    (found,) = answers("cycle d=3 -c twice.py")["couplings"]
    assert (found["marginals"], found["unit"]) == ("proved", 2)


@pytest.mark.parametrize(("head", "inside"), [("import moves", ""), ("lazy import moves", ""), ("", "import moves")])
def test_a_file_is_never_checked_with_the_neighbour_of_another(head, inside, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    for folder, moves in (("right", [-1, 0, 1]), ("wrong", [-1, 1])):
        Path(folder).mkdir()
        Path(folder, "moves.py").write_text(f"ALL = {moves}")
        step = f"def step(x, y, r):\n    {inside}\n    return tuple((z + r.choice(moves.ALL)) % 5 for z in (x, y))"
        Path(folder, "mine.py").write_text(f"{head}\n{step}")
    result = couplecheck(f"check {CYCLE} -c right/mine.py -c wrong/mine.py")
    sys.modules.pop("moves", None)
    assert result.status == 1 if head == "import moves" else (result.status, result.out) == (2, "")
