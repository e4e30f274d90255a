"""A cell has one fate, alone or among others, in scoring and in every export."""

import os
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import scoredesk as sd
from tests.api.messy import trained_on
from tests.exports.runners import pmml_runner, python_runner, sql_runner

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 600
RISK, LUCK = np.random.default_rng(5).random((2, ROWS))
BAD = (LUCK < 0.05 + 0.7 * RISK) * 1
AMOUNTS = np.round(1000 + 39_000 * RISK, -2).astype(int)
GROUPED = [f"{one:,}" for one in AMOUNTS]
PERCENTAGES = [f"{100 * one:.1f}%" for one in RISK]


def german(number, places=0):
    return f"{number:,.{places}f}".translate(str.maketrans(",.", ".,"))


class Card:
    def __init__(self, folder, cells, name="data.csv", write=pd.DataFrame.to_csv, **how):
        self.folder, self.data = folder, folder / name
        write(pd.DataFrame({"x": cells, "bad": BAD}), self.data, **how)
        path, scores = trained_on(self.data, folder)
        self.project, self.scores = sd.open_project(path), scores.tolist()
        assert len(set(self.scores)) > 1

    def score(self, cells, sep=",", **options):
        new, scored = self.folder / "new.csv", self.folder / "scored.parquet"
        pd.DataFrame({"x": cells, "id": "a"}).to_csv(new, index=False, sep=sep)
        self.project.score_file(new, scored, **options)
        return pd.read_parquet(scored).score.tolist()

    def code(self, name, **how):
        return self.project.export(self.folder / name, **how).path.read_text(encoding="utf-8")

    def in_exports(self, cells, *, pmml=True):
        """The scores, or None for none, on which all the exports agree."""
        dialects = "sqlite", "duckdb", "postgres", "tsql"
        runs = [sql_runner(self.code("c.sql", dialect=one), one) for one in dialects]
        runs += [python_runner(self.code("c.py"))]
        runs += [pmml_runner(self.code("c.pmml"))] if pmml else []
        first, *others = (run(pd.DataFrame({"x": cells})) for run in runs)
        for other in others:
            np.testing.assert_array_equal(other, first)
        return [None if np.isnan(score) else score for score in first]


@pytest.fixture
def card(tmp_path):
    return lambda cells, **how: Card(tmp_path, cells, index=False, **how)


@pytest.mark.parametrize("dash", [",-", ",--", ",–", ",- €"])
def test_a_dash_for_the_cents_is_no_minus_sign(card, dash):
    cells = [german(one) + dash for one in AMOUNTS]
    with_cents = card([german(one, 2) for one in AMOUNTS], sep=";")
    assert with_cents.score(cells, sep=";") == with_cents.scores
    with_dashes = card(cells, sep=";")
    assert sd.read_table(with_dashes.data).x.tolist() == AMOUNTS.tolist()
    assert with_dashes.in_exports(cells) == with_dashes.scores


@pytest.mark.parametrize(
    ("training", "cell", "option", "meant"),
    [
        (AMOUNTS, "31.700", {"decimal": ","}, "31700"),
        ([f"${one}" for one in AMOUNTS], "$31.700", {"decimal": ","}, "31700"),
        (GROUPED, "31.700,50", {"decimal": ","}, "31700.5"),
        (GROUPED, "31700,50", {"decimal": ","}, "31700.5"),
        (RISK.round(2) * 2, "1,250", {"decimal": ","}, "1.25"),
        (PERCENTAGES, "78.6", {"percent_columns": "x"}, "78.6%"),
        (PERCENTAGES, "1.5", {"percent_columns": "x"}, "1.5%"),
        ((100 * RISK).round(1), "78.6%", {"face_value_columns": "x"}, "78.6"),
    ],
)
def test_a_cell_in_doubt_is_asked_about_in_any_batch(card, training, cell, option, meant):
    trained = card(training)
    flag = "--" + min(option).replace("_", "-")
    for cells in ([cell], [cell] * 19, [cell] * 20, [*map(str, training), cell]):
        with pytest.raises(sd.ScoreDeskError, match=flag):
            trained.score(cells)
    assert trained.score([cell], **option) == trained.score([meant])
    declared_as_numbers = training is AMOUNTS
    found = trained.in_exports([cell, str(training[0])], pmml=not declared_as_numbers)
    assert found == [None, trained.scores[0]]


def test_a_fraction_that_is_a_number_by_its_type_is_not_in_doubt(card):
    trained = card(AMOUNTS)
    (lowest,) = trained.score(["1000"])
    with pytest.warns(UserWarning, match="far outside the training range"):
        assert trained.project.score(pd.DataFrame({"x": [31.701]})).score.tolist() == [lowest]
    assert trained.in_exports([31.701]) == [lowest]


@pytest.mark.parametrize(
    "cells",
    [
        np.round(-15 * np.log(RISK), 1).astype(str),
        np.round(np.exp(25 * RISK - 10), 6).astype(str),
        [f"{one / 10:.3f}" for one in AMOUNTS],
        ["78.6", "9999", *PERCENTAGES[2:]],
        ["12,50", "1,5", "8.500,25", "3,75", "4,5", "6,5", *GROUPED[6:]],
    ],
)
def test_no_part_of_the_training_file_is_refused(card, cells):
    trained, cells = card(cells), np.array(cells)
    by_size = np.argsort(sd.read_table(trained.data).x.fillna(0).to_numpy())
    for rows in ([0], [1], [2], range(6), by_size[:1], by_size[:25], by_size[-25:]):
        assert trained.score(cells[list(rows)]) == [trained.scores[row] for row in rows]


@pytest.mark.parametrize("sep", ",;\t")
def test_a_mistyped_amount_is_a_blank_in_any_file(card, sep):
    trained = card(GROUPED)
    blank = trained.score(["N/A"])
    assert trained.score(["12,50"], sep) == blank != trained.score(["12.5"])
    assert trained.score(["12,50", *GROUPED], sep) == blank + trained.scores


def test_a_slip_among_amounts_with_cents_is_not_read_by_the_separator(card):
    cells = [f"{one}.25" for one in GROUPED]
    trained = card(cells)
    assert trained.score(["12,50", *cells], "\t") == trained.score(["N/A", *cells])
    with pytest.raises(sd.ScoreDeskError, match=r"'12,50'.*--decimal"):
        trained.score(["12,50", *cells], ";")


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_durations_are_days_however_a_table_holds_them(card, unit):
    durations = pd.to_timedelta(np.round(RISK * 1800 + 2) / 2, unit="D").as_unit(unit)
    trained = card(durations, name="data.parquet", write=pd.DataFrame.to_parquet)
    query = trained.code("c.sql", dialect="duckdb")
    assert "duration, in days" in query
    for table in (
        duckdb.read_parquet(str(trained.data)),
        duckdb.from_df(durations.to_frame(name="x")),
    ):
        table.create_view("applicants")
        assert duckdb.sql(query).df().score.tolist() == trained.scores
    assert trained.in_exports(durations.asi8.astype(float)) == trained.scores
    assert trained.score(durations.asi8) == trained.score(durations) == trained.scores


@pytest.mark.parametrize("parts", [1, 4])
def test_durations_in_text_are_days_in_training_too(card, parts):
    days = np.round(RISK * 900 * parts) / parts
    trained = card(pd.to_timedelta(days, unit="D"))
    assert sd.read_table(trained.data).x.tolist() == days.tolist()
    assert trained.score(days) == trained.scores
    assert trained.in_exports(days.round()) == trained.score(days.round())


@pytest.mark.parametrize("words", [("t", "f"), ("WAHR", "FALSCH"), ("VRAI", "FAUX"), (True, False)])
def test_truth_values_are_the_same_in_any_language(card, words):
    truths = RISK > 0.5
    trained = card(np.where(truths, *words))
    assert trained.project.score(pd.DataFrame({"x": truths})).score.tolist() == trained.scores
    assert trained.score(np.where(truths, "ИСТИНА", "ЛОЖЬ")) == trained.scores
    assert trained.in_exports(np.where(truths, "true", "false")) == trained.scores
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame({"x": truths}).to_sql("applicants", database)
        assert pd.read_sql(trained.code("c.sql"), database).score.tolist() == trained.scores


def test_f_is_not_false_without_a_t(card):
    trained = card(np.where(RISK > 0.5, "M", "F"))
    assert trained.score(["false"]) == trained.score(["never seen"]) != trained.score(["F"])


def test_a_label_stands_for_its_code_among_numbers(tmp_path):
    labels = {"x": {99_999: "Refused", 0: "None"}}
    cells = np.where(RISK > 0.9, 99_999, np.where(RISK < 0.2, 0, AMOUNTS))
    how = {"variable_value_labels": labels, "missing_ranges": {"x": [99_999]}}
    trained = Card(tmp_path, cells, "data.sav", pyreadstat.write_sav, **how)
    labelled = [labels["x"].get(cell, str(cell)) for cell in cells]
    assert trained.score(labelled) == trained.in_exports(labelled) == trained.scores


def test_a_data_file_named_in_latin_1_reaches_the_workbook(card, tmp_path):
    try:
        trained = card(AMOUNTS, name=os.fsdecode(b"M\xe4rz.csv"))
    except (OSError, UnicodeError):
        pytest.skip("This file system takes only Unicode names.")
    book = openpyxl.load_workbook(trained.project.export(tmp_path / "report.xlsx").path)
    assert any("M\ufffdrz.csv" in str(row) for sheet in book for row in sheet.values)
