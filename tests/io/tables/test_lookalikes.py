"""Cells and rows that look like one thing and are another."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables import load_table


def test_a_minus_after_a_grade_is_a_notch(column):
    grades = ["1", "1-", "2", "2-", "3", "3-"] * 10
    assert column(grades) == grades
    assert column(["1", "300-", "2-"] * 10) == [1, -300, -2] * 10


@pytest.mark.parametrize(
    ("cell", "number"),
    [("2555 SEK", 2555), ("2.554,51 PLN", 2554.51), ("R 2,554.51", 2554.51), ("7'573.–", 7573)],
)
def test_amounts_of_other_countries(column, cell, number):
    assert column([cell] * 3) == [number] * 3


def test_version_1_reads_as_it_did(column):
    assert column(["7.573,-", "2,-"], version_1=True) == [-7573, -2]
    assert column(["2 SEK", "3 SEK"], version_1=True) == ["2 SEK", "3 SEK"]


def test_a_rating_is_no_amount_in_rand(column):
    assert column(["R1", "R2", "R9"]) == ["R1", "R2", "R9"]


def test_an_unknown_unit_is_named(load):
    table = load("x,y\n" + "".join(f"{at} XOF,1\n" for at in range(99)))
    assert "because of the 'XOF'" in table.notices[0]


@pytest.mark.parametrize(("numbers", "width"), [(range(300, 850), 4), (range(180), 3)])
def test_padded_scores_and_days_are_numbers(column, numbers, width):
    assert column([f"{one:0{width}}" for one in numbers] * 2) == [*numbers] * 2


def test_one_unlabelled_code_leaves_the_labels(tmp_path):
    labels = {"x": {1: "Own", 2: "Rent", 3: "Other"}}
    frame = pd.DataFrame({"x": [4.0, *[1, 2, 3] * 30]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    assert load_table(tmp_path / "a.sav").frame.x.tolist() == ["4", *["Own", "Rent", "Other"] * 30]


def test_parts_with_floats_of_both_widths(tmp_path):
    for kind in ("float64", "float32"):
        pd.DataFrame({"x": [0.7]}, dtype=kind).to_parquet(tmp_path / f"{kind}.parquet")
    assert load_table(tmp_path).frame.x.tolist() == [0.7, 0.7]


def loans(rows=1500):
    random = np.random.default_rng(1)
    amount, age = random.integers(100, 9000, (2, rows))
    names = [f"C{at}" for at in range(rows)]
    return pd.DataFrame({"name": names, "amount": amount / 100, "age": age, "bad": age % 3 // 2})


def total(rows, label):
    return pd.DataFrame({"name": [label], "amount": rows.amount.sum(), "bad": rows.bad.sum()})


@pytest.mark.parametrize("label", ["Gesamtergebnis", "Totaal"])
def test_a_known_last_total_is_skipped(load, label):
    rows = loans()
    assert len(load(pd.concat([rows, total(rows, label)]).to_csv(index=False)).frame) == len(rows)


@pytest.mark.parametrize(
    ("row", "summed"), [(0, slice(None)), (1500, slice(None)), (30, slice(30))]
)
def test_any_other_total_is_told_by_its_sums(load, row, summed):
    rows = loans()
    table = pd.concat([rows[:row], total(rows[summed], "Yhteensä"), rows[row:]])
    with pytest.raises(ScoreDeskError, match=f"row {row + 1:,} .* 'Yhteensä'.* holds the sums"):
        load(table[list(rows)].to_csv(index=False))


def test_small_counts_are_not_taken_for_totals(load):
    random = np.random.default_rng(2)
    for _ in range(20):
        counts = random.geometric(random.uniform(0.1, 0.9), (60, random.integers(1, 4))) - 1
        assert len(load(pd.DataFrame(counts).add_prefix("n").to_csv(index=False)).frame) == 60
