"""The numbers of a file, read in bulk, against the same rules applied to one number at a time."""

from decimal import Decimal
from fractions import Fraction as F

import pytest
from hypothesis import given, strategies as st

import chains
from chains.core.numbers import public
from chains.core.rationals import nearby_fraction, rational
from chains.formats.decimals import nearby, written


def fractions(numbers):
    return [F(int(p), int(q)) for p, q in zip(numbers.p, numbers.q)]


@given(
    st.text("0123456789.eE+-/%", max_size=7)
    | st.from_regex(r"[0-9]{0,30}[./][0-9]{1,30}(e-[0-9]{1,3})?", fullmatch=True)
)
def test_bulk_reading_agrees_with_reading_one_number(text):
    try:
        expected = public(rational(text))
    except ValueError:
        with pytest.raises(ValueError, match="here"):
            written(["1", text], lambda k: "here")
    else:
        assert fractions(written(["1", text], str)) == [1, expected]


@pytest.mark.parametrize("form", ["{}", "0.{}", "1/{}", "{}/7", "{}.5e-3"])
def test_numbers_around_the_length_at_which_bulk_reading_ends(form):
    texts = [form.format("7" * length) for length in range(95, 105)]
    assert fractions(written(texts, str)) == list(map(F, texts))


def meant(text):
    _, figures, exponent = Decimal(text).as_tuple()
    digits, value = min(len(figures), -exponent), F(text)
    rounded = 7 <= digits < 15 and nearby_fraction(value, F(1, 2 * 10**-exponent), 10 ** ((digits - 3) // 2))
    return rounded or (digits >= 15 and nearby_fraction(value, F(1, 10**15), 10**6)) or value


@given(
    st.lists(
        st.tuples(st.integers(0, 7).flatmap(lambda k: st.fractions(0, 3, max_denominator=10**k)), st.integers(5, 19)),
        min_size=1,
    )
)
def test_nearby_fractions_agree_with_the_reference(cases):
    texts = [f"{float(value):.{digits}g}" for value, digits in cases]
    assert fractions(nearby(written(texts, str))) == list(map(meant, texts))


@pytest.mark.parametrize(
    ("row", "first"),
    [
        ("0.3333333,0.6666667", F(1, 3)),
        ("33.33333%,66.66667%", F(1, 3)),
        ("0.333333,0.666667", F(333333, 10**6)),
        ("0.3333333,0.3333334,0.3333333", F(3333333, 10**7)),  # as thirds, the row would not sum to 1
        ("1e-20,0.99999999999999999999", F(1, 10**20)),
        ("1.234567000000000025e-01,8.765433000000000252e-01", F(1234567, 10**7)),
    ],
)
def test_rounded_numbers(tmp_path, row, first):
    (path := tmp_path / "chain.csv").write_text(f"{row}\n" * (row.count(",") + 1))
    P = chains.read(path)
    assert P.row(0)[0] == first
    assert any("was read as" in note for note in P.notes) == (first in (F(1, 3), F(1234567, 10**7)))


def test_a_float_that_lost_its_last_zeros_is_one_only_if_its_row_needs_that(tmp_path):
    p = next(p for k in range(400_000, 500_000) if len(f"{float(p := F(k, 999_983)):.15g}") == 14)
    short, path = Decimal(f"{float(p):.15g}"), tmp_path / "chain.csv"
    path.write_text(f"{short},{1 - short}\n0,1")
    assert chains.read(path).row(0)[0] == short != p
    path.write_text(f"{short},{1 - p}\n0,1")
    assert chains.read(path).row(0)[0] == p


@pytest.mark.parametrize("digits", range(7, 18))
def test_the_largest_denominator_that_so_many_digits_stand_for(digits):
    most = 10 ** min((digits - 3) // 2, 6)
    inside, outside = F(most // 3, most - 3), F(most // 2 + 1, most + 3)
    texts = [f"{Decimal(x.numerator) / x.denominator:.{digits}f}" for x in (inside, outside)]
    found = fractions(nearby(written(texts, str)))
    assert found[0] == inside and found[1] == F(texts[1]) != outside


@pytest.mark.parametrize("text", ["1.234567890123456e-20", "0.99999999999999999", "1.0000000000000001", "33.3333%"])
def test_nothing_is_rounded_to_0_or_1_or_from_six_digits(text):
    assert fractions(nearby(written([text], str))) == [public(rational(text))]


def test_leading_zeros_are_no_significant_digits():
    assert written(["0.0000101", "0.00101%", "33.3%", "1/3"], str).digits.tolist() == [3, 3, 3, 0]


def test_a_line_break_in_a_cell_shifts_no_other_number():
    assert fractions(written(["1/\n2", "0.25", "3"], str)) == [F(1, 2), F(1, 4), 3]


def test_huge_numbers_count_towards_the_limit_on_bits(monkeypatch):
    monkeypatch.setattr(chains.limits, "bits", 100_000)
    with pytest.raises(chains.TooLarge, match="bits"):
        written([f"1e-{k}" for k in range(1000, 1010)], str)


def test_each_row_is_read_in_the_way_that_makes_it_sum_to_1(tmp_path):
    rows = ["0.3333333,0.6666667,0", "0.3333333,0.3333334,0.3333333", "1.234567000000000025e-01,0.8765433,0"]
    (path := tmp_path / "chain.csv").write_text("\n".join(rows))
    P = chains.read(path)
    assert [P.row(x)[0] for x in P.states] == [F(1, 3), F(3333333, 10**7), F(1234567, 10**7)]


def test_the_notes_name_the_decimals_that_were_changed_and_no_others(tmp_path):
    rows = ["0.5000000,0.2500000,0.25", "0.3333333,0.6666667,0", "0.1428571,0.8571429,0"]
    (path := tmp_path / "chain.csv").write_text("\n".join(rows))
    assert chains.read(path).notes == (
        "0.3333333 was read as 1/3.",
        "0.6666667 was read as 2/3.",
        "0.1428571 was read as 1/7.",
        "In all, 4 different decimals were read as nearby fractions.",
    )
