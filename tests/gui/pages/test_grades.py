"""Rating grades and recalibration, worked with the mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scoredesk.core.master_scale import Edges, MasterScale
from scoredesk.core.samples import Split
from scoredesk.gui.pages.model.grades.tab import GradesTab
from scoredesk.model.card import current_card
from tests.modelling import loans, saved


@pytest.fixture
def page(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(), split=Split(validation=0.2)))
    return analyst.go_to("Model")


def dialog_of(analyst, keys):
    analyst.press(keys)
    return QApplication.activeModalWidget()


@pytest.fixture
def view(analyst, page):
    dialog = dialog_of(analyst, "Ctrl+G")
    dialog.most.setValue(5)
    analyst.click(dialog.find_button)
    analyst.window.activateWindow()
    assert page.stack.tab(GradesTab).grades.isVisible()
    return page.stack.tab(GradesTab).grades


def edges(analyst):
    return analyst.project.grades.edges


def test_a_drag_shows_its_figures_and_is_one_step(analyst, view):
    first, chart, rows = edges(analyst), view.chart, analyst.read(view.table, "Rows")
    middle = chart.viewport().height() // 2
    start, end = (
        QPoint(round(chart.edge_at(1)), middle),
        QPoint(chart.point_at(first[1] - 4.5, 0).x(), middle),
    )
    analyst.hold_and_move(chart.viewport(), start, end)
    assert edges(analyst) == first
    assert analyst.read(view.table, "Rows") != rows
    analyst.release(chart.viewport(), end)
    assert edges(analyst) == (first[0], first[1] - 4, *first[2:])
    assert analyst.project.changes[-1].after == f"5 grades by score: 2 to {first[1] - 4:g}"
    analyst.drag(chart.viewport(), end, QPoint(0, middle))
    assert edges(analyst)[1] == first[2] + 1
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert (edges(analyst), analyst.read(view.table, "Rows")) == (first, rows)


def test_edges_move_split_and_merge_by_keyboard(analyst, view):
    first = edges(analyst)
    view.chart.setFocus()
    for keys in ("]", "]", "Right", "Right", "Left"):
        analyst.press(keys)
    assert edges(analyst) == (*first[:2], first[2] + 1, first[3])
    analyst.click_cell(view.table, 2, "Rows")
    analyst.press("Alt+Left")
    analyst.press("S")
    assert analyst.read(view.table, "Grade") == [*"123456", "All"]
    analyst.press("M")
    assert edges(analyst) == first


def test_names_and_edges_are_typed_in_the_table(analyst, page, view):
    analyst.type_in_cell(view.table, 0, "Grade", "AAA")
    analyst.choose(view.by, "PD edges")
    analyst.type_in_cell(view.table, 0, "PD below", "3.5")
    assert (analyst.project.grades.names[0], edges(analyst)[0]) == ("AAA", 0.035)
    analyst.type_in_cell(view.table, 0, "Riskiest score", "570")
    assert analyst.project.grades.score_edges(analyst.project.scaling)[0] == 570
    before = analyst.project
    analyst.type_in_cell(view.table, 0, "PD below", "90%")
    assert analyst.project is before
    assert "must be below" in page.problem.text


def test_only_open_samples_are_offered(analyst, view):
    assert [view.sample.itemText(at) for at in range(view.sample.count())] == [
        "Training",
        "Validation",
    ]
    analyst.choose(view.sample, "Validation")
    assert analyst.read(view.table, "Rows")[-1] == "600"
    assert "df 5" in view.verdict.text()


def test_a_scale_is_pasted_and_removed(analyst, page):
    dialog = dialog_of(analyst, "Ctrl+Shift+G")
    QTest.keyClicks(dialog.text, "A 5%, B 2%, C 9%, D")
    assert "must be above 5%" in dialog.problem.text
    assert not dialog.use_button.isEnabled()
    QApplication.clipboard().setText("Grade\tPD\nA\t0.01%\nB\t20%\nC\t100%\n")
    dialog.text.selectAll()
    dialog.text.paste()
    analyst.click(dialog.use_button)
    assert analyst.project.grades == MasterScale(("A", "B", "C"), (0.0001, 0.2), Edges.PD)
    assert analyst.read(page.stack.tab(GradesTab).grades.table, "Observed")[0] == "–"
    page.commands["remove-grades"].trigger()
    analyst.settle()
    assert page.stack.tab(GradesTab).bands.isVisible()
    assert not page.stack.tab(GradesTab).view.isVisible()


def test_a_file_is_previewed_and_kept_as_a_new_model(analyst, page, tmp_path):
    later = loans(2000, seed=4)
    later.assign(bad=later.bad | (np.arange(2000) % 8 == 0)).to_csv(path := tmp_path / "l.csv")
    rate = f"{(later.bad | (np.arange(2000) % 8 == 0)).mean():.2%}"
    before, dialog = analyst.project, dialog_of(analyst, "Ctrl+L")
    assert not dialog.keep_button.isEnabled()
    analyst.will_answer(path)
    analyst.click(dialog.file_button)
    assert analyst.read(dialog.view.summary, "Mean PD")[1] == rate
    assert analyst.project is before
    QTest.keyClicks(dialog.reason, "Drift")
    analyst.click(dialog.keep_button)
    project = analyst.project
    assert (project.model_name, project.champion) == ("Recalibrated", "Model 1")
    assert project.changes[-1].reason == "Drift"
    assert analyst.read(page.stack.tab(GradesTab).recalibration.summary, "Observed") == [rate, rate]
    assert page.title.text().endswith("recalibrated")
    analyst.press("Ctrl+Z")
    assert list(analyst.project.candidates) == ["Model 1"]


def test_a_long_run_rate_is_met_again_by_a_refit(analyst, page):
    dialog = dialog_of(analyst, "Ctrl+L")
    analyst.choose(dialog.adjust, "A long-run rate")
    analyst.type(dialog.rate, "4")
    analyst.click(dialog.keep_button)
    first = current_card(analyst.project)
    analyst.type(page.settings.fields["max_variables"], "2")
    card, record = current_card(analyst.project), analyst.project.model.recalibrations[-1]
    assert len(card.names) == 2 < len(first.names)
    assert card.scaling == record.found != first.scaling
    assert record.after.mean_pd == pytest.approx(0.04, rel=1e-5)


def test_no_bad_rate_is_labelled_above_100_percent(view):
    labels = view.chart.plot.getAxis("left").tickStrings([0.8, 1.0, 1.2], 1, 0.2)
    assert labels == ["80%", "100%", ""]
