"""Special codes as people type them."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.codes import CodeRange, codes_for, read_codes, write_codes
from scoredesk.data.unmatched_codes import unmatched_notices
from scoredesk.project import settings
from tests.modelling import binned, loans


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        ("9997-9999", [CodeRange(9997, 9999)]),
        ("9997 - 9999, -1", [CodeRange(9997, 9999), -1]),
        ("9997..9999", [CodeRange(9997, 9999)]),
        ("-9--1", [CodeRange(-9, -1)]),
        ("-1 to -9", [CodeRange(-9, -1)]),
        ("-7 -8 97-99", [-7, -8, CodeRange(97, 99)]),
        ("1e-5", [1e-5]),
        ("No hit, <1, 20+, 007", ["No hit", "<1", "20+", 7]),
    ],
)
def test_codes_as_typed(typed, codes):
    read = read_codes(typed)
    assert list(codes_for(read, numeric=True)) == codes
    assert read_codes(write_codes(read)) == read


def test_a_range_still_names_a_category():
    assert codes_for(read_codes("1-5, 6 to 9"), numeric=False) == ("1-5", "6 to 9")


@pytest.mark.parametrize("special", ["9997-9999", [(9997, 9999)], [range(9997, 10_000)]])
def test_a_range_from_python_is_one_bin(special):
    x = np.r_[np.arange(300), [9997, 9998, 9999] * 20]
    table = sd.bin_variable(x, np.arange(360) % 3 == 0, special=special).table
    assert table.set_index("bin")["count"]["(special 9997-9999)"] == 60


@pytest.mark.parametrize("dtype", [object, "str"])
@pytest.mark.parametrize("special", [(), ["No hit"]])
def test_each_frequent_word_in_a_frame_has_its_own_bin(dtype, special):
    x = pd.Series([*range(400), *["No hit"] * 50, *["Deceased"] * 50, "3oo", "NA"], dtype=dtype)
    y = np.r_[np.arange(400) % 4 == 0, np.arange(50) < 5, np.arange(50) < 45, 0, 1]
    binned_x = sd.bin_variable(x, y, special=special)
    table = binned_x.table.set_index("bin")
    words = ["(special No hit)", "(special Deceased)", "(missing)"]
    assert table["count"][words].tolist() == [50, 50, 2]
    assert table["event_rate"][words].tolist() == [0.1, 0.9, 0.5]


def test_codes_that_match_nothing_are_named():
    project, dataset = binned(loans(300))
    project = settings.set_special(project, read_codes("30, rent, -99, 9997-9999, 20-25"))
    project = settings.set_own_special(project, "debt", ("No hit",))
    assert unmatched_notices(project, dataset) == (
        "No value matches the special codes '-99', '9997-9999'.",
        "No value matches the special code 'No hit in debt'.",
    )
