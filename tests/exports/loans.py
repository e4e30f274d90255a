"""Public loans, with the latest held out of time, and the check that their five exports agree."""

import csv
import sqlite3
from contextlib import closing

import pandas as pd
from openpyxl import load_workbook

from tests.exports.cards import run_alone
from tests.exports.reading import Page, sheet_rows
from tests.exports.runners import pmml_runner

FILE = "lendingclub_2007_2011_vintages.csv"
EVENTS = ("Charged Off", "Does not meet the credit policy. Status:Charged Off")
TEST_FROM = "2011-07-01"


def scores_by_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql("applicants", connection, index=False)
        return pd.read_sql(query.read_text(encoding="utf-8"), connection)["score"].tolist()


def check_exports(data, scored, paths, gini):
    """`paths` has a file for each format; `scored` is the data as ScoreDesk scored it."""
    rows, wanted = pd.read_csv(data), pd.read_csv(scored)["score"].tolist()
    assert len(wanted) == 42_535
    assert len(set(wanted)) > 100
    assert scores_by_sqlite(paths["sql"], rows) == wanted
    assert [int(row["score"]) for row in run_alone(paths["python"], data)] == wanted
    floats = rows.astype(dict.fromkeys(rows.select_dtypes("number"), float))
    assert pmml_runner(paths["pmml"].read_text(encoding="utf-8"))(floats).tolist() == wanted

    book, page = load_workbook(paths["xlsx"], read_only=True), Page(paths["html"])
    assert ["Test", "12,493", f"{gini:.4f}"] in [row[:3] for row in page.rows]
    (test,) = (row for row in sheet_rows(book["Summary"]) if row[0] == "Test")
    assert f"{test[2]:.4f}" == f"{gini:.4f}"
    cases = scored.with_name("cases.csv")
    with cases.open("w", newline="") as file:
        csv.writer(file).writerows(book["Test rows"].values)
    book.close()
    found = run_alone(paths["python"], cases)
    assert len(found) > 30
    assert [row["score"] for row in found] == [row["Expected score"] for row in found]
