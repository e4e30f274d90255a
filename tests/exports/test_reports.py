"""The HTML page and the workbook, read back."""

import math
import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from sklearn.metrics import roc_auc_score

from scoredesk.core.limits import Limits, Method
from scoredesk.core.samples import Sample, Split
from scoredesk.data.dataset import Dataset
from scoredesk.exports.formats import Request
from scoredesk.exports.workbook import sheet_names
from scoredesk.jobs.export import export
from scoredesk.model.card import current_card
from scoredesk.project.change_log import logged, with_reason
from scoredesk.report import variables
from scoredesk.report.build import build_report
from tests.exports.cards import LONG, THIRD, tricky
from tests.exports.loans import scores_by_sqlite
from tests.exports.reading import Page, sheet_rows, sheet_text
from tests.modelling import binned, by_hand, fit, loans, with_ids


def reports(folder, project, dataset):
    page, book = (
        export(project, dataset, Request(kind), folder / f"report.{kind}").path
        for kind in ("html", "xlsx")
    )
    return Page(page), load_workbook(book)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture(scope="module")
def hard(folder):
    return reports(folder, *tricky())


@cache
def sampled():
    project, dataset = binned(with_ids(loans()), split=Split(validation=0.2))
    return fit(project, dataset), dataset


def test_both_hold_what_a_validator_asks_for(hard):
    page, book = hard
    wanted = ["Data and samples", "Conventions", "Selection", "Coefficients", "Scorecard"]
    for title in (*wanted, "Evaluation", "Stability", "Test cases", "Change log", "Bins"):
        assert re.search(rf"\d\. {title}\n", page.text)
        assert title in book.sheetnames
    assert "WoE = ln(G / B)" in page.text
    assert "WoE = ln(G / B)" in sheet_text(book["Conventions"])


def test_both_print_the_cards_own_points(hard):
    page, book = hard
    card = current_card(tricky()[0])
    wanted = [
        [one.name, label, points]
        for one in card.characteristics
        for label, points in zip(one.bins.labels, one.points, strict=True)
    ]
    for rows in (page.rows, sheet_rows(book["Scorecard"])):
        start = rows.index(["Variable", "Bin", "Count", "Event rate", "WoE", "Points"]) + 1
        assert [[*row[:2], float(row[-1])] for row in rows[start : start + len(wanted)]] == wanted


def test_the_test_rows_load_with_every_digit_and_score_as_expected(hard):
    header, *rows = hard[1]["Test rows"].values
    cases, card = pd.DataFrame(rows, columns=header, dtype=object), current_card(tricky()[0])
    cases["debt/income"] = cases["debt/income"].astype(float)
    assert THIRD in set(cases["debt/income"])
    assert card.score(cases).total.tolist() == cases["Expected score"].tolist()


def test_a_long_group_is_whole_in_print_and_one_row_for_programs(tmp_path):
    frame = loans(1500).assign(zip=lambda rows: (rows.index % 400).map("zip{}".format))
    project, dataset = binned(frame)
    project = by_hand(project, dataset, "zip", groups=(tuple(frame.zip.unique()),))
    book, label = reports(tmp_path, project, dataset)[1], " | ".join(frame.zip.unique())
    pieces = [row[0] for row in sheet_rows(book["zip"]) if "|" in row[0]]
    assert len(pieces) > 3
    assert "".join(pieces) == label
    assert all(piece.endswith(" ") for piece in pieces[:-1])
    assert ["zip", label, 1500] in [row[:3] for row in sheet_rows(book["All bins"])]


def test_the_page_fetches_and_runs_nothing_and_its_links_lead_somewhere(hard):
    tags = hard[0].tags
    assert not {"script", "link", "img", "iframe", "b"} & {tag for tag, _ in tags}
    assert not any("src" in attributes for _, attributes in tags)
    links = {attributes["href"] for _, attributes in tags if "href" in attributes}
    assert links == {f"#{attributes['id']}" for _, attributes in tags if "id" in attributes}
    for level in ("<b>x</b>", "=1+1", "自有住房", "owner's flat"):
        assert level in hard[0].text
    drawn = [
        value for tag, found in tags if tag in ("polyline", "rect") for value in found.values()
    ]
    assert len(drawn) > 100
    assert not re.search("nan|inf", " ".join(drawn))


def test_the_workbook_has_native_charts_legal_sheets_and_no_formula(hard, folder):
    book = hard[1]
    assert {"debt_income", LONG[:31].strip(), f"{LONG[:27].strip()} (2)"} <= {*book.sheetnames}
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert any(str(cell.value).startswith("=1+1") for cell in cells)
    assert not any(cell.data_type == "f" for cell in cells)
    assert {c.alignment.indent for c in cells if c.alignment.horizontal == "right"} == {0}
    hidden = {sheet.title for sheet in book if sheet.sheet_state == "hidden"}
    assert hidden == {"For importing", "Chart data"}
    with zipfile.ZipFile(folder / "report.xlsx") as parts:
        names = parts.namelist()
        charts = [parts.read(name).decode() for name in names if name.startswith("xl/charts/")]
    assert not any("media" in name for name in names)
    assert len(charts) > len(tricky()[0].predictors) + 5
    ranges = [one for chart in charts for one in re.findall("<c:f>(.*?)</c:f>", chart)]
    assert all(one.startswith("'Chart data'!") for one in ranges)


@given(st.lists(st.text("aA' /*[\n负😀\ud800", max_size=40) | st.just("History"), max_size=12))
def test_sheet_names_are_legal_and_distinct(titles):
    names = sheet_names(titles)
    assert len({name.casefold() for name in [*names, "History"]}) == len(titles) + 1
    for name in names:
        assert 0 < len(name.encode("utf-16-le")) <= 62
        assert not re.search(r"^'|'$|[\[\]:*?/\\\n]", name)


def test_figures_agree_with_counting(tmp_path):
    project, dataset = sampled()
    project = replace(project, test_opened="2026-01-31T09:00:00+00:00")
    page, book = reports(tmp_path, project, dataset)
    frame, assignment = dataset.frame, dataset.assignment(project)
    training, test = (frame.iloc[assignment.rows(one)] for one in (Sample.TRAINING, Sample.TEST))
    gini = 2 * roc_auc_score(test.bad, -current_card(project).score(test).total) - 1
    assert ["Test", "600", f"{gini:.4f}"] in [row[:3] for row in page.rows]
    assert ["Test", 600, pytest.approx(gini)] in [row[:3] for row in sheet_rows(book["Summary"])]
    bads, goods = (training.debt[training.bad == outcome].isna() for outcome in (1, 0))
    row, _, in_test = (row for row in sheet_rows(book["debt"]) if row[0] == "(missing)")
    assert in_test[1] == test.debt.isna().sum()
    assert row[3:5] == [bads.sum(), goods.sum()]
    assert row[6] == pytest.approx(math.log(goods.mean() / bads.mean()))


def test_the_blanks_have_their_real_woe_and_points_everywhere(tmp_path):
    frame = pd.DataFrame({"x": [np.nan] * 10 + [1.0] * 90, "bad": [1] * 6 + [0] * 90 + [1] * 4})
    project, dataset = binned(frame)
    project = fit(project, dataset, force_in=["x"])
    page, book = reports(tmp_path, project, dataset)
    points = round(600 + 20 * math.log2(4 / 6 / 50))
    assert ["x", "(missing)", "10", "60.0%", "-2.6027", str(points)] in page.rows
    (row,) = (row for row in sheet_rows(book["x"]) if row[0] == "(missing)")
    assert round(row[6], 4) == -2.6027
    query = export(project, dataset, Request("sql"), tmp_path / "card.sql").path
    assert scores_by_sqlite(query, frame)[:10] == [points] * 10


def test_nothing_in_a_report_depends_on_sealed_rows(tmp_path):
    project, dataset = sampled()
    sealed = dataset.frame.index.isin(dataset.assignment(project).rows(Sample.TEST))
    other = dataset.frame.assign(
        age=np.where(sealed, 999, dataset.frame.age), home=dataset.frame.home.mask(sealed, "boat")
    )
    pages = [
        export(project, one, Request("html"), tmp_path / "r.html").path.read_text(encoding="utf-8")
        for one in (dataset, Dataset(other))
    ]
    assert "The test sample is sealed: its 600 rows" in pages[0]
    assert len({re.sub("Made by .*", "", page) for page in pages}) == 1


def test_changes_pins_reviews_reasons_and_limits_are_told(tmp_path):
    project, dataset = binned(loans())
    before = project.variables["age"].binning.tally.strength
    project = logged(project, by_hand(project, dataset, "age", cuts=(30.0, 50.0)), "move cut")
    project = with_reason(project, 0, "=Policy <b>7</b>")
    age, limits = project.variables["age"], Limits(5, 0.04, min_gap=0.15, max_p_value=0.01)
    binning = replace(age.binning, method=Method(limits=limits), min_share=0.04)
    age = replace(age, binning=binning, pins=(30.0,), reviewed=True)
    page, book = reports(tmp_path, project.with_variables({"age": age}), dataset)
    time, after = project.changes[0].local_time, binning.tally.strength
    entry = [time, "age", "move cut", project.changes[0].before, "30, 50"]
    assert [*entry, f"{before:.4f}", f"{after:.4f}", "=Policy <b>7</b>"] in page.rows
    assert sheet_rows(book["Change log"])[-1][:7] == pytest.approx([*entry, before, after])
    for text in (page.text, sheet_text(book["age"])):
        for told in (
            "edited by hand. Reviewed.",
            "Pinned cuts: 30.",
            f"{time}, move cut: =Policy <b>7</b>",
            "max bins 5, min bin size 4%",
            "min WoE gap 0.15, max p-value 0.01",
        ):
            assert told in text
    assert "Not reviewed" in sheet_text(book["debt"])
    assert "Pinned" not in sheet_text(book["debt"])


def test_of_many_variables_the_weak_share_a_table_unless_they_were_worked_on(monkeypatch):
    monkeypatch.setattr(variables, "_MOST_PAGES", 1)
    project, dataset = binned(loans())
    project = project.with_variables({"noise": replace(project.variables["noise"], reviewed=True)})
    bins = next(one for one in build_report(project, dataset).sections if one.title == "Bins")
    first, noise, rest = bins.parts
    assert noise.title == "noise"
    assert {first.title, *(row[0] for row in rest.blocks[0].rows)} == {"age", "debt", "home"}


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    ("target", "column"), [("bad", "WoE"), ("age", "Mean"), ("home", "owner's flat")]
)
def test_every_kind_of_target_with_or_without_a_model(tmp_path, target, column, with_model):
    frame = loans(900).assign(w=lambda rows: 1 + rows.index % 3, same=1, blank=np.nan)
    project, dataset = binned(frame, target, weight="w", split=Split(validation=0.2))
    project = fit(project, dataset, force_in=["debt"]) if with_model else project
    page, book = reports(tmp_path, project, dataset)
    assert ("Evaluation" in book.sheetnames) == with_model
    assert ("Scorecard" in book.sheetnames) == (with_model and target == "bad")
    bins = pd.read_excel(tmp_path / "report.xlsx", "All bins", engine="openpyxl")
    training = frame.w.iloc[dataset.assignment(project).rows(Sample.TRAINING)].sum()
    assert bins.Count[bins.Variable == "debt"].sum() == pytest.approx(training)
    assert column in bins
    assert any(row[:2] == ["Bin", "Count"] and column in row for row in page.rows)
    if with_model and target != "bad":
        done = export(project, dataset, Request("sql"), tmp_path / "card.sql")
        assert "Every prediction matched" in done.checked
