"""From cells to numbers, dates and categories."""

import datetime
import math

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import AmbiguousFile

quick = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1.250,75", 1250.75),
        ("1,250.75", 1250.75),
        ("1,250,000", 1_250_000),
        ("1.250.000", 1_250_000),
        ("12,34,567", 1_234_567),
        ("1 250,75", 1250.75),
        ("1\u00a0250", 1250),
        ("1'250.75", 1250.75),
        ("0,125", 0.125),
        ("$1,250.50", 1250.5),
        ("-$3.50", -3.5),
        ("$-3.50", -3.5),
        ("3,50 €", 3.5),
        ("EUR 12", 12),
        ("￥１２", 12),
        ("12元", 12),
        ("($300.00)", -300),
        ("300-", -300),
        ("−7", -7),
        ("+7", 7),
        ("83.70%", 0.837),
        ("-1,5 %", -0.015),
        ("1.5E+03", 1500),
        (" 12 ", 12),
        ("-Inf", -math.inf),
    ],
)
def test_numbers_as_written(column, cell, number):
    assert column(["2", cell, "3"]) == [2, number, 3]


@quick
@given(st.lists(st.floats(allow_nan=False), max_size=20), st.sampled_from(".,"), st.booleans())
def test_floats_are_exact(column, numbers, mark, padded):
    numbers = [0.5, *numbers]
    cells = [repr(number).replace(".", mark) + " " * padded for number in numbers]
    assert column(cells) == numbers


@quick
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=20), st.booleans())
def test_money_in_either_convention(column, cents, german):
    cells = [f"€{amount / 100:,.2f}" for amount in cents]
    if german:
        cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells]
    assert column(cells) == [amount / 100 for amount in cents]


def test_unsettled_thousands_are_asked_about(column):
    with pytest.raises(AmbiguousFile, match=r"'x' has '1,250'.*--decimal") as raised:
        column(["980", "1,250"])
    assert raised.value.option == "decimal"
    assert raised.value.choices == {"1250": ".", "1.25": ","}
    assert column(["980", "1,250"], decimal=".") == [980, 1250]
    assert column(["980", "1,250"], decimal=",") == [980, 1.25]


def test_the_separator_settles_thousands(column):
    assert column(["1,250"], ",") == [1250]
    assert column(["1.250"], ",") == [1.25]
    assert column(["1,250"], ";") == [1.25]
    with pytest.raises(AmbiguousFile):
        column(["1.250"], ";")


@pytest.mark.parametrize(("other", "number"), [("0,5", 1250), ("0.5", 1.25), ("3,5%", 1250)])
def test_another_column_settles_thousands(load, other, number):
    assert load(f"a\tb\n1.250\t{other}\n").frame["a"].tolist() == [number]


@pytest.mark.parametrize(
    "codes",
    [
        ["007", "07", "7"],
        ["7"] * 300 + ["007"] * 5,
        ["1", "0x1F"],
        ["110101199003071234", "110101199003071235"],
        ["1", "2", "3", "4+"],
        ["36 months", "60 months"],
        ["NA", "EU", "None"],
        ["car, used", "a%,%b", "missing"],
    ],
)
def test_codes_stay_text(column, codes):
    assert column([*codes, ""]) == [*codes, None]


@pytest.mark.parametrize("blank", ["", " ", "N/A", "n/a", "#N/A", "NULL", "#DIV/0!"])
def test_blank_everywhere(column, blank):
    assert column(["rent", blank]) == ["rent", None]
    assert column(["1", blank]) == [1, None]
    assert column(["1.5", blank]) == [1.5, None]


@pytest.mark.parametrize("blank", ["NA", "None", "NONE", ".", "-", "?"])
def test_blank_only_among_numbers(column, blank):
    assert column(["rent", blank]) == ["rent", blank]
    assert column(["1", blank]) == [1, None]


def test_a_late_stray_word_is_blank_with_a_notice(load):
    table = load("x,y\n" + "".join(f"{at}.5,0.25\n" for at in range(500)) + "refused,0.25\n")
    assert table.frame["x"].tolist()[:-1] == [at + 0.5 for at in range(500)]
    assert table.frame["x"].isna().sum() == 1
    assert table.frame["y"].sum() == 501 / 4
    assert table.notices == ("'x': read 1 cell among the numbers as blank, such as 'refused'.",)


def test_many_words_among_numbers_are_text_with_a_notice(load):
    table = load("x\n" + "".join(f"{at}\n" if at % 3 else f"A{at}\n" for at in range(1, 60)))
    assert table.frame["x"].nunique() == 59
    assert "is read as text" in table.notices[0]


def test_spellings_merge_into_the_commonest(load):
    table = load("y,n\nBad,1\n bad ,2\nBAD,3\nbad,4\nGood,5\nbad.,6\n")
    assert table.frame["y"].tolist() == ["bad"] * 4 + ["Good", "bad"]
    assert table.notices == ("'y': merged 3 other spellings with 'bad'.",)


def test_merging_ignores_the_order_of_rows(column):
    assert set(column(["own", "OWN"])) == set(column(["OWN", "own"])) == {"OWN"}


def test_text_columns_are_kept_as_written(load):
    table = load("x,y,z\n1.50,a,0.5\n2.0,A,1.5\n", text_columns=("x", "y"))
    assert table.frame.to_dict("list") == {"x": ["1.50", "2.0"], "y": ["a", "A"], "z": [0.5, 1.5]}


def test_truth_values_have_the_same_names_with_blanks(column):
    assert column(["TRUE", "false"]) == [True, False]
    assert column(["TRUE", "false", ""]) == ["True", "False", None]


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        ("2015-11-27", "2015-11-27"),
        ("2015/1/2", "2015-01-02"),
        ("2015-11-27T23:30:05.25+08:00", "2015-11-27 23:30:05.25"),
        ("11/27/2015", "2015-11-27"),
        ("11/27/2015 12:05 AM", "2015-11-27 00:05"),
        ("11/27/15 1:05 PM", "2015-11-27 13:05"),
        ("27.11.2015", "2015-11-27"),
        ("Dec-2011", "2011-12-01"),
        ("Dec-11", "2011-12-01"),
        ("Jan-68", "1968-01-01"),
        ("2011-12", "2011-12-01"),
        ("2011年12月", "2011-12-01"),
        ("2011年12月5日", "2011-12-05"),
        ("27NOV2015", "2015-11-27"),
        ("November 27, 2015", "2015-11-27"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates_as_written(column, cell, date):
    assert column([cell, "NA"]) == [pd.Timestamp(date), None]


@quick
@given(
    st.lists(st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)), max_size=10),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y"]),
)
def test_one_clear_date_settles_the_column(column, days, form):
    days = [*days, datetime.date(2015, 11, 27)]
    assert column([day.strftime(form) for day in days]) == list(map(pd.Timestamp, days))


def test_unsettled_dates_are_asked_about(column, load):
    with pytest.raises(AmbiguousFile, match=r"'01/02/2024'.*--day-first.*--no-day-first"):
        column(["01/02/2024"])
    assert column(["01/02/2024"], day_first=True) == [pd.Timestamp("2024-02-01")]
    assert column(["01/02/2024"], day_first=False) == [pd.Timestamp("2024-01-02")]
    table = load("a,b\n01/02/2024,13/02/2024\n")
    assert table.frame["a"][0] == pd.Timestamp("2024-02-01")
    assert table.options.day_first is True


def test_an_impossible_date_is_reported(load):
    table = load("d\n2023-02-28\n2023-02-30\n2023-03-01\n")
    assert table.frame["d"].isna().tolist() == [False, True, False]
    assert "'2023-02-30'" in table.notices[0]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("IssueDate", [45292, "", 45351.5], ["2024-01-01", "", "2024-02-29 12:00"]),
        ("申请日期", [20240131, 19991201], ["2024-01-31", "1999-12-01"]),
        ("vintage", [202401, 202312], ["2024-01-01", "2023-12-01"]),
        ("x", ["2024-01-05", 45292, "2023-03-01"], ["2024-01-05", "2024-01-01", "2023-03-01"]),
    ],
)
def test_dates_stored_as_numbers(load, name, cells, expected):
    table = load(f"id,{name}\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells)))
    assert table.frame[name].tolist() == [pd.Timestamp(text) for text in expected]
    assert "as dates" in table.notices[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("income", [45292, 38000]),
        ("paid_to_date", [45292, 38000]),
        ("date", [45292, 12]),
        ("date", [20240231, 20240101]),
        ("sas_date", [23376, 23407]),
    ],
)
def test_other_numbers_stay_numbers(load, name, cells):
    assert load(f"{name}\n{cells[0]}\n{cells[1]}\n").frame[name].tolist() == cells


def test_a_stray_date_does_not_turn_amounts_into_dates(column):
    amounts = list(range(44_000, 46_000, 50))
    assert column([*amounts, "2024-01-01"]) == [*amounts, None]


def test_types_as_told(load):
    text = "a,b,c\n007,45292,x\n2,soon,y\n4+,2024-02-01,z\n"
    table = load(text, number_columns=["a"], date_columns=["b"])
    assert table.frame["a"].fillna(0).tolist() == [7, 2, 0]
    assert table.frame["b"].dropna().dt.month.tolist() == [1, 2]
    assert ["'4+'" in table.notices[0], "'soon'" in table.notices[1]] == [True, True]
    with pytest.raises(ScoreDeskError, match="'a' is given two"):
        load(text, number_columns=["a"], text_columns=["a"])


def test_a_row_of_dashes_under_the_header_and_a_padding_nul(load):
    table = load("home,age\n,-\nrent\0,31\nown,45\nrent,52\n")
    assert table.frame.to_dict("list") == {"home": ["rent", "own", "rent"], "age": [31, 45, 52]}


def amounts(form="{:,}"):
    return [form.format(1000 + 25 * at) for at in range(300)]


@pytest.mark.parametrize("at", [0, 50, 300])
@pytest.mark.parametrize("options", [{}, {"decimal": "."}])
def test_one_mistyped_amount_is_the_only_cell_in_doubt(load, at, options):
    cells = amounts()
    cells.insert(at, "12,50")
    table = load("x,y\n" + "".join(f'"{cell}",1\n' for cell in cells), **options)
    assert table.frame["x"].dropna().tolist() == list(range(1000, 8500, 25))
    (notice,) = table.notices
    assert "1 damaged number as blank, such as '12,50'" in notice


def test_one_odd_cell_does_not_settle_another_column(load):
    rows = [f'"{cell}",{at}\n' for at, cell in enumerate(amounts())]
    table = load("x,y\n" + "".join(rows) + '"8,500","12,50"\n')
    assert table.frame["x"].iloc[-1] == 8500


def test_one_odd_cell_leaves_the_question_open_where_nothing_else_answers_it(column):
    with pytest.raises(AmbiguousFile, match="--decimal"):
        column([*amounts(), "12,50"], "\t")


@pytest.mark.parametrize("damaged", [1, 40])
def test_a_fraction_that_lost_its_point_is_named_as_damaged(load, damaged):
    cells = [f"0.39{at:02}" for at in range(30)] + ["209.388.493.582"] * damaged
    table = load("x,y\n" + "".join(f"{cell},1\n" for cell in cells))
    assert (table.frame["x"].max(), table.frame["x"].isna().sum()) == (0.3929, damaged)
    assert "damaged" in table.notices[0]
    assert "'209.388.493.582'" in table.notices[0]


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        (["0", "1", "2"], "x", [0, 1, 2]),
        (["7", "8", "9"], "007", [7, 8, 9]),
        (["7", "8", "9"], "12345678901234567890", [7, 8, 9]),
        (["001", "002", "NA"], "1.5", ["001", "002", None]),
        (["001", "002", "NA"], "x", ["001", "002", None]),
        (["TRUE", "FALSE", "NA"], "Ture", ["True", "False", None]),
        (["0.5", "1.25", "2"], "1,5", [0.5, 1.25, 2]),
    ],
)
def test_one_odd_cell_changes_no_other(column, usual, odd, expected):
    assert column([odd, *usual * 40])[1:] == expected * 40


def test_frequent_words_stay_among_the_numbers_and_a_typo_does_not(load):
    words = ["No hit"] * 9 + ["NO HIT", "no hit."] + ["Deceased", "<1", "20+"] * 5
    table = load("x\n" + "\n".join([*map(str, range(1, 20)), *words, "l2", "NA"]))
    cells = table.frame["x"].tolist()
    assert cells[:-2] == [*range(1, 20), *["No hit"] * 11, *words[11:]]
    assert table.frame["x"].isna().tolist()[-3:] == [False, True, True]
    assert table.schema["x"].spellings == {"no hit.": "No hit"}
    assert "1 cell among the numbers as blank, such as 'l2'" in table.notices[1]


def test_padded_amounts_are_numbers_and_padded_codes_are_not(column):
    padded = [f"{at * 17 % 2000:05}" for at in range(200)] * 2
    assert column(padded) == list(map(int, padded))
    for codes in ([f"{at:04}" for at in range(1, 200)], [f"{at * 491:05}" for at in range(200)]):
        assert column(codes * 2) == codes * 2


def test_one_band_that_looks_like_a_date_is_a_level(column):
    bands = ["1-2000", "2001-5000", ">5000"] * 10
    assert column(bands) == bands


def test_infinities_are_counted(load):
    assert load("x\n0.5\ninf\n-Inf\n").notices == (
        "'x' has 2 infinite values, for the outer bins.",
    )


def test_the_schema_holds_what_the_cells_showed(load):
    schema = load("a ;b;c;d\n€1.250,75;83,7%;Rent;01\n(3,50);5%;Rent.;NA\n1;2%;Rent;02\n").schema
    assert (schema["a"].decimal, schema["a"].symbols, schema["a"].header) == (
        ",",
        tuple("(.€"),
        "a ",
    )
    assert (schema["b"].percent, schema["a"].percent) == (True, False)
    assert (schema["c"].spellings, schema["c"].coded) == ({"rent.": "Rent"}, False)
    assert (schema["d"].numbers, schema["d"].coded) == (False, True)
