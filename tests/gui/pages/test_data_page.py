"""The Data page, worked with the mouse and keys."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from PySide6.QtCore import QPoint, Qt

from scoredesk.core.samples import Sample
from scoredesk.data import profiles
from scoredesk.project.state import ColumnType, Role
from tests.gui.working import home, pick, refocus  # noqa: F401
from tests.modelling import loans

FRAME = loans(500).assign(id=range(500), status=lambda f: np.where(f.bad, "late", "paid"))


@pytest.fixture
def page(analyst, tmp_path):
    (tmp_path / "loans.csv").write_text("Loans of 2024\n" + FRAME.to_csv(index=False))
    analyst.open(tmp_path / "loans.csv")
    return analyst.page


def column(analyst, title):
    table = analyst.page.columns
    return dict(zip(analyst.read(table, "Column"), analyst.read(table, title), strict=True))


def test_columns_are_described_and_repairs_told(analyst, page):
    assert page.notices.text == "Skipped 1 row above the header."
    assert column(analyst, "Distinct") == {name: str(n) for name, n in FRAME.nunique().items()}
    assert float(column(analyst, "Blanks")["debt"].rstrip("%")) == pytest.approx(
        100 * FRAME.debt.isna().mean()
    )
    assert column(analyst, "Values")["home"] == ", ".join(FRAME.home.value_counts().index)
    assert column(analyst, "Values")["id"] == "Ignored: an ID"
    assert not page.next_button.isEnabled()


def test_one_choice_leads_to_bins_and_the_event_can_be_swapped(analyst, page):
    analyst.choose_target("status")
    training = FRAME.iloc[analyst.session.assignment.rows(Sample.TRAINING)]
    assert analyst.project.target.events == ("late",)
    assert page.target.counts.rows == training.status.value_counts().to_dict()
    analyst.tick(page.target.values, "paid", "Event")
    assert analyst.project.target.events == ("paid",)
    refocus(analyst)
    analyst.press("Ctrl+Z")
    analyst.click(page.next_button)
    assert analyst.page is not page
    assert analyst.project.variables["age"].current.tally.matrix[1].sum() == training.bad.sum()


def test_roles_and_types_by_mouse_and_key(analyst, page):
    analyst.click_cell(page.columns, "age", "Column")
    analyst.click_cell(page.columns, "noise", "Column", Qt.KeyboardModifier.ControlModifier)
    page.commands["role-ignored"].trigger()
    assert analyst.project.with_role(Role.IGNORED) == ["age", "noise", "id"]
    analyst.click_cell(page.columns, "debt", "Role")
    pick(analyst, "Ignored")
    assert column(analyst, "Role")["debt"] == "ignored ▾"
    page.columns.setCurrentIndex(page.columns.source.index(3, 1))
    page.columns.setFocus()
    analyst.press("Space")
    pick(analyst, "Category")
    assert analyst.project.variables["noise"].type is ColumnType.CATEGORY


def test_what_cannot_be_done_is_explained(analyst, page, monkeypatch):
    before = analyst.project
    analyst.click_cell(page.columns, "home", "Type")
    pick(analyst, "Number")
    assert "'home' should hold numbers" in page.changes.banner.text
    monkeypatch.setattr(profiles, "MOST_LEVELS", 100)
    analyst.click_cell(page.columns, "debt", "Type")
    pick(analyst, "Category")
    assert "'debt' has over 100 levels" in page.changes.banner.text
    assert analyst.project is before


def test_special_codes_for_all_and_for_one(analyst, page):
    analyst.type(page.special, "-7, -8")
    analyst.type_in_cell(page.columns, "age", "Special codes", "18")
    analyst.choose_target("bad")
    special = {n: analyst.project.variables[n].current.bins.special for n in ("age", "debt")}
    assert special == {"age": (18,), "debt": (-7, -8)}


def test_searching_columns_and_sorting_rows(analyst, page):
    analyst.type(page.search, "DE")
    assert analyst.read(page.columns, "Column") == ["debt"]
    header = page.rows.horizontalHeader()
    analyst.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 20, 8))
    in_order = FRAME.sort_values("debt", kind="stable").index
    assert analyst.read(page.rows, "Row") == [str(row + 1) for row in in_order]


def test_labels_of_a_statistical_file_show_and_are_searched(analyst, tmp_path):
    frame = pd.DataFrame({"v1": [1.0, 2], "v2": [3.0, 4]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", column_labels={"v2": "年龄 <b>in years"})
    analyst.open(tmp_path / "a.sav")
    analyst.type(analyst.page.search, "years")
    assert column(analyst, "Label and values") == {"v2": "年龄 <b>in years · 3 to 4"}
