"""Deriving and crossing variables in the window, by mouse and by keyboard."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.core.samples import Sample
from scoredesk.gui.pages.data import formula_dialog
from tests.api.test_formulas import applicants, by_pandas


@pytest.fixture
def frame():
    return applicants(1500)


@pytest.fixture
def page(analyst, frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv")
    analyst.choose_target("bad")
    analyst.type(analyst.page.special, "-9, -8")
    return analyst.page


def opened(analyst, command):
    analyst.page.commands[command].trigger()
    analyst.settle()
    return QApplication.activeModalWidget()


def add(analyst, name, formula):
    dialog = opened(analyst, "add-variable")
    QTest.keyClicks(dialog.name, name)
    analyst.type(dialog.formula, f"{formula} ")


def training(analyst):
    return analyst.session.assignment.rows(Sample.TRAINING)


def test_a_ratio_and_a_difference_of_dates_need_no_typing(analyst, page, frame):
    dialog = opened(analyst, "add-variable")
    assert not dialog.confirm_button.isEnabled()
    analyst.choose(dialog.builder.first, "loan")
    analyst.choose(dialog.builder.second, "Net Income")
    previewed = dialog.preview.strength.text(), analyst.read(dialog.preview.bins, "Bin")
    assert dialog.preview.rows.text() == f"From all {len(training(analyst)):,} training rows."
    analyst.click(dialog.confirm_button)
    (name,) = analyst.project.derived
    binning = analyst.project.variables[name].current
    labels = [binning.bins.label(at).replace("inf", "∞") for at in binning.occupied]
    assert previewed == (f"IV {binning.tally.strength:.4f}", labels)
    assert page.columns.selected == [name]

    analyst.click_cell(page.columns, "opened", "Column")
    analyst.click(opened(analyst, "add-variable").confirm_button)
    expected = by_pandas(frame)["history"]
    assert analyst.read(page.rows, "months_since_opened") == list(map(str, expected))
    assert page.columns.profiles["months_since_opened"].distinct == (
        expected[training(analyst)].nunique()
    )
    analyst.press("Ctrl+Z")
    assert analyst.project.derived == [name]
    assert [field.title for field in page.rows.source.fields][-1] == name


def test_names_are_completed_and_an_error_is_marked(analyst, page):
    analyst.press("Ctrl+Shift+A")
    dialog = QApplication.activeModalWidget()
    field, popup = dialog.formula, dialog.formula.completer.popup()
    QTest.keyClicks(field, "loan / inc")
    assert popup.isVisible()
    QTest.keyClick(popup, Qt.Key.Key_Return)
    assert field.text() == 'loan / "Net Income"'
    assert dialog.isVisible()
    field.put(" + LENGTH('😀') + ")
    QTest.keyClicks(field, "sqr")
    QTest.keyClick(popup, Qt.Key.Key_Tab)
    assert dialog.advice.text().startswith("SQRT(x)")
    QTest.keyClicks(field, "scroe")
    assert [mark.cursor.selectedText() for mark in field.extraSelections()] == ["scroe"]
    assert "Did you mean 'score'?" in dialog.message.text
    QTest.keyClick(field, Qt.Key.Key_Return)
    analyst.settle()
    assert dialog.isVisible()
    assert not analyst.project.derived
    QTest.keyClick(field, Qt.Key.Key_Escape)
    assert not dialog.isVisible()


def test_a_large_table_is_previewed_in_part_first_and_never_on_held_out_rows(
    analyst, page, monkeypatch
):
    seen, preview = [], formula_dialog.preview_formula

    def watched(*given):
        seen.append((threading.current_thread(), found := preview(*given)))
        return found

    monkeypatch.setattr(formula_dialog, "preview_formula", watched)
    monkeypatch.setattr(formula_dialog, "QUICK_ROWS", 400)
    dialog = opened(analyst, "add-variable")
    dialog.formula.put("loan / 2")
    analyst.settle()
    assert [found.profile.rows for _, found in seen] == [400, len(training(analyst))]
    for thread, found in seen:
        assert thread is not threading.main_thread()
        assert set(found.examples.index) <= set(training(analyst))
    assert "≈" not in dialog.preview.strength.text()
    dialog.formula.set_text("bad + loan")
    assert "made from the target" in dialog.message.text
    dialog.reject()


def test_editing_renaming_and_removing_are_each_a_step_that_every_page_follows(analyst, page):
    add(analyst, "ratio", "loan / net_income")
    analyst.go_to("Model")
    analyst.press("F5")
    assert "ratio" in analyst.project.model.names
    analyst.session.variable_wanted.emit("ratio")
    analyst.go_to("Data")
    analyst.double_click(page.columns.viewport(), analyst.cell(page.columns, "ratio", "Column"))
    dialog = QApplication.activeModalWidget()
    assert dialog.formula.text() == 'loan / "Net Income"'
    dialog.formula.set_text("IF(loan > 20000, 'large', 'small')")
    analyst.type(dialog.name, "size")
    assert analyst.project.derived == ["size"]
    assert set(analyst.read(page.rows, "size")) == {"large", "small"}

    def tour():
        for title in ("Bins", "Model", "Evaluate", "Export", "Data"):
            analyst.go_to(title)

    tour()
    analyst.session.variable_wanted.emit("size")
    analyst.go_to("Data")
    analyst.click_cell(page.columns, "size", "Column")
    opened(analyst, "remove-variable")
    assert not analyst.project.derived
    tour()
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert analyst.project.derived == ["ratio"]
    tour()
    analyst.session.variable_wanted.emit("ratio")
    analyst.settle()
    while analyst.project.derived:  # with its bins on show
        analyst.press("Ctrl+Z")
    tour()


@pytest.mark.parametrize(("target", "strength"), [("loan", "R²"), ("postcode", "MI")])
def test_other_kinds_of_target_are_previewed_and_crossed(analyst, page, target, strength):
    analyst.choose_target(target)
    dialog = opened(analyst, "add-variable")
    dialog.formula.put("score / 2")
    analyst.settle()
    own = analyst.project.variables["score"].current.tally.strength
    assert dialog.preview.strength.text().startswith(f"{strength} {own:.2f}"[:-1])
    dialog.reject()
    dialog = opened(analyst, "cross")
    assert dialog.strength.text().startswith(strength)
    assert dialog.of_class.isVisible() == (strength == "MI")
    analyst.click(dialog.confirm_button)
    assert analyst.project.variables[analyst.project.derived[0]].current


def test_a_misspelt_level_and_the_followers_of_an_edit_are_named(analyst, page):
    add(analyst, "ratio", "loan / net_income")
    add(analyst, "high", "ratio > 1")
    dialog = opened(analyst, "add-variable")
    dialog.formula.put("home IN ('rent', 'Onw')")
    analyst.settle()
    assert "Did you mean 'OWN'?" in dialog.message.text
    dialog.formula.set_text("home IN ('rent', 'Own')")
    analyst.settle()
    assert not dialog.message.text
    dialog.reject()
    analyst.double_click(page.columns.viewport(), analyst.cell(page.columns, "ratio", "Column"))
    dialog = QApplication.activeModalWidget()
    assert not dialog.message.text
    dialog.formula.set_text("100 * loan / net_income")
    analyst.settle()
    assert "is used by 'high'" in dialog.message.text
    dialog.reject()


def test_a_long_heading_of_the_heat_map_keeps_to_two_lines_of_its_column(analyst, page):
    long = "'a rather long name for the level, which is ' || home"
    add(analyst, "wordy", f"{long} || ' and yet more words that go on and on' || postcode")
    dialog = opened(analyst, "cross")
    analyst.choose(dialog.down, "score")
    analyst.choose(dialog.across, "wordy")
    grid = dialog.heat_map
    for at in range(grid.columnCount()):
        lines = grid.horizontalHeaderItem(at).text().split("\n")
        assert len(lines) <= 2
        assert max(map(grid.fontMetrics().horizontalAdvance, lines)) < grid.columnWidth(at)
    assert grid.horizontalHeaderItem(0).text().count("\n") == 1
    dialog.reject()


def test_two_variables_are_crossed_on_a_heat_map(analyst, page, frame):
    analyst.click_cell(page.columns, "home", "Column")
    dialog = opened(analyst, "cross")
    analyst.choose(dialog.across, "home")
    assert "two different" in dialog.problem.text
    assert not dialog.confirm_button.isEnabled()
    analyst.choose(dialog.across, "score")
    grid, rows = dialog.heat_map, frame.iloc[training(analyst)]
    down = [grid.verticalHeaderItem(at).text() for at in range(grid.rowCount())]
    across = [grid.horizontalHeaderItem(at).text() for at in range(grid.columnCount())]
    cell = rows["bad"][rows["home"].isna() & (rows["score"] == -9)]
    shown = grid.item(down.index("(missing)"), across.index("(special -9)")).text()
    assert shown == f"{cell.mean():.1%}\n{len(cell)}"
    analyst.click(dialog.confirm_button)
    bins = analyst.project.variables["home_x_score"].current.bins
    assert "(missing) × (special -9)" in [level for group in bins.groups for level in group]


def test_the_bins_page_shows_a_formula_under_the_name(analyst, page):
    add(analyst, "twice", "loan * 2")
    bins = analyst.go_to("Bins")
    formula = bins.bench.header.formula
    bins.show_variable("twice")
    analyst.settle()
    assert (formula.isVisible(), formula.text()) == (True, "= loan * 2")
    bins.show_variable("loan")
    analyst.settle()
    assert not formula.isVisible()
