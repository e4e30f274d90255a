"""Weights, groups, orders and the seal on the Data page."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, Split
from scoredesk.io.project_file import load_project
from scoredesk.project.state import ColumnType
from tests.gui.working import home, pick, refocus  # noqa: F401
from tests.modelling import loans, saved


@pytest.fixture
def start(analyst, tmp_path):
    def start(frame):
        frame.to_csv(tmp_path / "loans.csv", index=False)
        analyst.open(tmp_path / "loans.csv")
        analyst.choose_target("bad")
        return analyst.page

    return start


def test_a_weight_and_then_a_group_are_taken_with_a_click_each(analyst, start):
    frame = loans(1000).assign(customer=np.arange(1000) // 5)
    page = start(frame.assign(weight=np.where(frame.bad, 1, 4.75)))
    assert not page.samples.weight_kind.isVisible()
    assert page.suggestion.text == "'weight' looks like a sampling weight."
    analyst.click(page.suggestion.take_button)
    assert "'customer' looks like a group" in page.suggestion.text
    analyst.click(page.suggestion.take_button)
    assert (analyst.project.weight, analyst.project.group) == ("weight", "customer")
    assert not page.suggestion.isVisible()
    assert not page.samples.seal.isVisible()

    samples = analyst.session.assignment.samples
    assert frame.assign(part=samples).groupby("customer").part.nunique().max() == 1
    goods, bads = np.bincount(frame.bad[samples == Sample.TRAINING])
    assert analyst.read(page.target.values, "Rows") == [str(goods), str(bads)]
    assert analyst.read(page.target.values, "Weight") == [f"{4.75 * goods:,.0f}", str(bads)]
    assert analyst.read(page.samples.sizes, "Weight") == [f"{4.75 * goods + bads:,.0f}", "sealed"]


def test_a_dismissed_suggestion_stays_away(analyst, start):
    page = start(loans(1000).assign(customer=np.arange(1000) // 5))
    analyst.click(page.suggestion.dismiss_button)
    analyst.choose_target("noise")
    assert not page.suggestion.isVisible()
    assert analyst.project.group is None


def test_counts_are_spelt_out_and_can_be_sampling_weights_again(analyst, start):
    counts = [11700, 300, 9200, 800, 6400, 1600]
    page = start(pd.DataFrame({"region": list("xxyyzz"), "bad": [0, 1] * 3, "n": counts}))
    analyst.click(page.suggestion.take_button)
    assert analyst.project.weight_kind is WeightKind.COUNTS
    assert analyst.read(page.samples.sizes, "Rows") == ["24,000", "6,000"]
    assert analyst.read(page.target.values, "Rows") == ["21,840", "2,160"]
    assert analyst.project.variables["region"].current.tally.count.sum() == 24_000
    analyst.choose(page.samples.weight_kind, "Sampling weights")
    assert sum(map(int, analyst.read(page.samples.sizes, "Rows"))) == 6


def test_infinities_are_counted(analyst, tmp_path):
    loans(100).assign(debt=[np.inf] * 3 + [0.5, 1.5] * 48 + [-np.inf]).to_parquet(
        tmp_path / "loans.parquet"
    )
    analyst.open(tmp_path / "loans.parquet")
    assert analyst.read(analyst.page.columns, "Values")[1].startswith("4 infinite")


def test_a_column_is_put_in_order_and_out_of_it(analyst, start):
    page = start(loans(1000))

    def reverse():
        dialog = QApplication.activeModalWidget()
        if dialog is not None:
            timer.stop()
            for button in (dialog.buttons["reverse"], dialog.ok_button):
                QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    timer = QTimer(interval=10, timeout=reverse)
    timer.start()
    analyst.click_cell(page.columns, "home", "Type")
    pick(analyst, "Ordered…")
    assert analyst.project.variables["home"].current.bins.ordered
    assert analyst.read(page.columns, "Values")[2] == "rent → owner's flat → own"
    analyst.click_cell(page.columns, "home", "Type")
    pick(analyst, "Category")
    home_column = analyst.project.variables["home"]
    assert home_column.type is ColumnType.CATEGORY
    assert not home_column.current.bins.ordered


def test_a_redraw_after_a_fit_breaks_the_seal_until_it_is_undone(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(1000), split=Split()))
    form = analyst.go_to("Data").samples
    assert not analyst.session.unsaved
    analyst.type(form.shares, "60/20/20")
    assert form.seal.text == ""
    analyst.type(form.seed, "2")
    assert "seal was broken" in form.seal.text
    analyst.session.undo()
    analyst.settle()
    assert form.seal.text == ""
    analyst.type(form.seed, "2")
    analyst.press("Ctrl+S")
    assert load_project(analyst.session.path).broken_seal


def test_recounting_keeps_the_sealed_rows_or_says_first_that_it_cannot(analyst, tmp_path):
    frame = loans(1000).assign(income=np.arange(1000) * 1.5)
    path = saved(tmp_path, frame, split=Split())
    analyst.open(path)
    sealed = set(frame.index[analyst.session.assignment.rows(Sample.TEST)])

    changed = frame.drop(index=0).sort_values("age")
    changed.to_csv(tmp_path / "data.csv", index=False)
    asked = analyst.will_answer("Recount")
    analyst.open(path)
    assert "breaks" not in asked[0]
    assert set(changed.index[analyst.session.assignment.rows(Sample.TEST)]) == sealed - {0}

    analyst.press("Ctrl+S")
    changed.assign(income=changed.income / 1000).to_csv(tmp_path / "data.csv", index=False)
    asked = analyst.will_answer("Recount")
    analyst.open(path)
    assert "breaks the test sample's seal" in asked[0]
    assert "seal was broken" in analyst.go_to("Data").samples.seal.text


def test_a_code_that_matches_nothing_is_named_and_words_sort_after_numbers(analyst, start):
    frame = loans(500).astype({"age": object})
    frame.loc[:59, "age"] = "No hit"
    page = start(frame)
    analyst.type(page.special, "-7, No hit")
    assert page.unmatched.text == "No value matches the special code '-7'."
    analyst.type(page.special, "No hit")
    assert page.unmatched.text == ""
    page.rows.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    analyst.settle()
    assert analyst.read(page.rows, "age") == [*map(str, sorted(frame.age[60:])), *["No hit"] * 60]
