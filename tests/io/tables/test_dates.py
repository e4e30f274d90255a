"""What looks a little like a date, and is none."""

import pandas as pd
import pytest


@pytest.mark.parametrize(
    "levels",
    [
        ["1-1000", "1001-5000", ">10000"],
        ["0", "1-1500", "1500+"],
        ["1-2000", "2001-5000", ">5000"],
        ["Mar-12", "Sedan"],
        ["March 12", "Sedan"],
        ["March 12", "May 15", "Sedan"],
    ],
)
def test_levels_stay_levels(column, levels):
    assert column(levels * 30) == levels * 30


@pytest.mark.parametrize(
    "name", ["closed_loan_value", "ClosedLoans", "signed_principal", "total_closed", "date_value"]
)
def test_amounts_stay_amounts(load, name):
    assert load(f"{name}\n45292\n12000\n").frame[name].tolist() == [45292, 12000]


@pytest.mark.parametrize("cell", ["March 2012", "March, 2012", "Mar-12", "MAR12", "3-2012"])
def test_months_are_dates(column, cell):
    assert column([cell]) == [pd.Timestamp("2012-03-01")]
