import math
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from scoredesk.core.codes import read_codes, write_codes
from scoredesk.core.decimals import read_number, shortest_decimal, write_number
from scoredesk.core.errors import ScoreDeskError

finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("left", "right", "cut"),
    [
        (4197, 4231, 4200),
        (2, 3, 3),
        (-3, -2, -2),
        (0.1, 0.2, 0.2),
        (-0.4, 7, 0),
        (0.0412, 0.0437, 0.042),
        (20000000, 20000001, 20000001),
        (95, 104, 100),
        (-math.inf, 0.4, 0),
        (2, math.inf, 3),
    ],
)
def test_shortest_decimal(left, right, cut):
    assert shortest_decimal(left, right) == cut


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_a_cut_is_finite_and_divides_its_neighbours(left, right):
    assume(left < right and math.isfinite(math.nextafter(left, math.inf)))
    cut = shortest_decimal(left, right)
    assert math.isfinite(cut)
    assert left < cut <= right


@given(st.integers(1, 99_999), st.integers(1, 3000))
def test_no_decimal_between_is_shorter(start, gap):
    def digits(number):
        return len(Decimal(repr(number)).normalize().as_tuple().digits)

    fewest = min(digits(n / 1000) for n in range(start + 1, start + gap + 1))
    assert digits(shortest_decimal(start / 1000, (start + gap) / 1000)) == fewest


@given(finite)
def test_a_label_parses_back(number):
    assert read_number(write_number(number)) == number


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        (" 12 ", 12),
        ("0,5", 0.5),
        ("0,125", 0.125),
        ("−7", -7),
        ("1,250,000", 1.25e6),
        ("1,250.5", 1250.5),
        ("12 500", 12500),
    ],
)
def test_numbers_as_people_type_them(typed, number):
    assert read_number(typed) == number


@pytest.mark.parametrize("typed", ["", "abc", "nan", "inf", "1e999", "1.2.3", "1,250"])
def test_what_is_not_one_number_is_refused(typed):
    with pytest.raises(ScoreDeskError):
        read_number(typed)


@given(st.text())
def test_any_text_is_a_finite_number_or_a_plain_error(text):
    try:
        number = read_number(text)
    except ScoreDeskError:
        number = 0.0
    assert math.isfinite(number)


@pytest.mark.parametrize(
    "typed", ["-7,-8,-9", "−7, −8, −9", "-7 -8 -9", "-7; -8; -9;", "-7,-8,-9,-7"]
)
def test_lists_of_codes(typed):
    assert read_codes(typed) == (-7, -8, -9)


def test_codes_may_be_words():
    codes = read_codes('no record, "asked, refused", 007, 99')
    assert codes == ("no record", "asked, refused", "007", 99)
    assert read_codes(write_codes(codes)) == codes
