import random

import pandas as pd
import pytest

from scoredesk.data.evident_order import evident_order, order_of
from scoredesk.data.profiles import first_look
from scoredesk.project.state import ColumnType

SUB_GRADES = [f"{letter}{notch}" for letter in "ABCDEFG" for notch in range(1, 6)]
YEARS = ["< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years"]


@pytest.mark.parametrize(
    "order",
    [
        SUB_GRADES,
        YEARS,
        ["AAA", "AA+", "AA", "AA-", "A", "BBB+", "BBB", "BB", "B-", "CCC", "CC", "C", "D"],
        ["AA", "A", "BBB", "BB", "B"],
        ["Aaa", "Aa1", "Aa2", "A1", "A3", "Baa1", "Baa3", "Ba2", "B1", "Caa1", "Ca", "C"],
        ["0-500", "501-1000", "1001-5000", "5001-10000", ">10000"],
        ["1-1000", "1001-5000", ">5000"],
        ["0 - 500", "501 - 1,000", "1,001 - 20,000", "20,001+"],
        ["0-500", "501-1.000", "1.001-20.000", "> 20.000"],
        ["... < 100 DM", "100 <= ... < 500 DM", "500 <= ... < 1000 DM", "... >= 1000 DM"],
        ["... < 0 DM", "0 <= ... < 200 DM", "... >= 200 DM / salary for at least 1 year"],
        ["x < 1", "1 <= x < 4", "4 <= x"],
        ["£0-£10k", "£10k-£50k", "50-200k", "£200k-£1m", "over £1m"],
        ["Less than $10,000", "$10,000 to $14,999", "$15,000 or more"],
        ["Under 25", "25-34", "35-64", "65 and over"],
        ["3 weeks", "6 months", "7 months - 1 year", "2-3 years", "more than 3 years"],
        ["12 months", "36 months", "120 months"],
        ["(-inf, -5.5]", "(-5.5, 0.0]", "(0.0, 100.0]", "(100.0, inf]"],
        ["-20 to -10", "-10 to 0", "0 to 10"],
        ["0%-9.5%", "9.5%-20%", "20%+"],
        ["0", "1", "2", "3+"],
        ["a. <100", "b. 100-200", "c. >200"],
        ["1年以下", "1-3年", "3-10年", "10年以上"],
        ["Low", "Medium", "High"],
        ["Current", "1-29 DPD", "30-59 DPD", "60-89 DPD", "90+ DPD"],
        ["Current", "30 DPD", "60 DPD", "90 DPD", "120 DPD"],
        ["Up to date", "DPD 30", "DPD 60", "DPD 120"],
        ["No arrears", "1 month", "2 months", "3+ months"],
        ["None", "1", "2", "3 or more"],
        ["01: low", "02: mid", "03: high", "04: very high"],
        ["Pass", "Special Mention", "Substandard", "Doubtful", "Loss"],
        ["primary", "secondary", "tertiary"],
        ["Band 1", "Band 2", "Band 10"],
        ["very_low risk", "low risk", "high risk"],
        ["Poor", "Fair", "Good", "Very_Good", "Excellent"],
    ],
    ids=lambda order: ascii(order[0]),
)
@pytest.mark.parametrize("outside", [[], ["n/a"], ["Unknown", "other"]])
def test_the_names_show_the_order(order, outside):
    shuffled = random.Random(0).sample(order + outside, len(order + outside))
    assert evident_order(shuffled) == tuple(order)


@pytest.mark.parametrize(
    "levels",
    [
        ["007xx", "010xx", "011xx", "945xx"],
        [f"branch {n}" for n in range(20)],
        [f"L{n}" for n in range(10)],
        [f"A{n}" for n in range(1, 8)],
        ["A40", "A41", "A42", "A43", "A410"],
        ["A11", "A12", "B11", "B12", "C11", "C12"],
        ["AK", "AL", "AR", "AZ", "CA"],
        ["aa", "c", "cc", "d", "e", "ff", "i"],
        ["A", "B", "C", "D", "E"],
        ["AA", "BB", "CC"],
        ["01: car", "02: furniture", "03: holiday"],
        ["branch 10", "branch 20", "branch 30"],
        ["001", "002", "003"],
        ["2019-01", "2019-02", "2019-03"],
        ["10-200", "11-305", "12-410"],
        ["11", "21", "22", "23", "31-33", "42", "44-45", "48-49", "51", "52"],
        ["Lease 3 years", "Loan 5 years", "Mortgage 20 years"],
        ["12 months", "1 year", "2 years"],
        ["1-5", "6-10", "11-20", "car", "van", "bike", "boat"],
        ["low", "high", "volatile", "medium"],
        ["36 months", "60 months"],
        ["inf", "-inf", "1"],
        [],
    ],
    ids=str,
)
def test_codes_that_merely_sort_have_no_order(levels):
    assert evident_order(levels, "code") is None


@pytest.mark.parametrize(
    ("order", "stray"),
    [
        (SUB_GRADES, "zz"),
        (SUB_GRADES, "X"),
        (["Poor", "Fair", "Good", "Excellent"], "staff"),
        (["1-29 DPD", "30-59 DPD", "60+ DPD"], "No record"),
        (["500-599", "600-699", "700+"], "None"),
        (["0", "1-2", "3+"], "None"),
        (["< 0 DM", "0-200 DM", "> 200 DM"], "no checking account"),
    ],
)
def test_a_level_that_is_no_step_of_the_scale_stands_outside(order, stray):
    assert evident_order(sorted([stray, *order])) == tuple(order)


def test_bare_letters_need_a_telling_name():
    assert evident_order(list("CABD"), "RiskGrade") == tuple("ABCD")
    assert evident_order(list("CABD"), "operating_unit") is None
    assert evident_order(list("HML"), "grade") is None


def test_an_ordered_categorical_gives_its_own_order_with_levels_that_have_no_rows():
    levels = ["none", "school", "college", "doctor", "Don't know"]
    column = pd.Categorical(["college", "none", None], levels, ordered=True)
    assert order_of(column) == ("none", "school", "college", "doctor")
    assert order_of(column.as_unordered()) is None
    assert order_of(pd.Categorical([1.0, 2.0], [2.0, 1.0], ordered=True)) == ("2", "1")


def test_the_first_look_at_a_column_finds_its_order():
    variable = first_look("emp_length", pd.Series([*YEARS[::-1], None, "n/a"] * 9))
    assert (variable.type, variable.order) == (ColumnType.ORDERED, tuple(YEARS))
