import numpy as np
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.typed_cuts import read_cuts

MONTHS = np.arange(4.0, 73)
COUNTS = np.arange(0.0, 20)
AMOUNTS = np.arange(250.0, 3e6, 137)
BALANCES = np.arange(0.0, 20_000, 7)
RATIOS = np.linspace(0, 1, 101).round(2)
PERCENTS = np.random.default_rng(0).uniform(0, 100, 500).round(2)
PERCENTS.sort()


@pytest.mark.parametrize(
    ("typed", "values", "cuts"),
    [
        ("60,120,180", MONTHS, (60, 120, 180)),
        ("60,120,180", BALANCES, (60, 120, 180)),
        ("36,48", MONTHS, (36, 48)),
        ("36,48", PERCENTS, (36, 48)),
        ("36,96", MONTHS, (36, 96)),
        ("0.25,0.5", RATIOS, (0.25, 0.5)),
        ("-5,5", COUNTS - 10, (-5, 5)),
        ("12,24, 36,48,", MONTHS, (12, 24, 36, 48)),
        ("1,500", AMOUNTS, (1500,)),
        ("1,500,000", AMOUNTS, (1_500_000,)),
        ("1,000", BALANCES, (1000,)),
        ("1,500, 2,500", BALANCES, (1500, 2500)),
        ("1,234.5", AMOUNTS, (1234.5,)),
        ("0,5", RATIOS, (0.5,)),
        ("0,5", COUNTS, (0.5,)),
        ("0,05", RATIOS, (0.05,)),
        ("0,25; 0,5", RATIOS, (0.25, 0.5)),
        ("1.234,5", AMOUNTS, (1234.5,)),
        (" ", MONTHS, ()),
    ],
)
def test_commas_are_read_in_the_light_of_the_values(typed, values, cuts):
    assert read_cuts(typed, values) == cuts


def test_what_is_truly_ambiguous_is_said_to_be():
    with pytest.raises(ScoreDeskError, match="could be “1; 500” or “1500”"):
        read_cuts("1,500", BALANCES)
    with pytest.raises(ScoreDeskError, match=r"could be “36; 48” or “36\.48”"):
        read_cuts("36,48", PERCENTS, decimal_comma=True)
    assert read_cuts("36,48", MONTHS, decimal_comma=True) == (36, 48)
