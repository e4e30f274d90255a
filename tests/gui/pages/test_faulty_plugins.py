"""The window beside plugins that fail, loop or crash."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from scoredesk.core.limits import Method
from scoredesk.gui.pages.bins.workbench import TabId, Workbench
from scoredesk.gui.tasks import wait_for_threads
from scoredesk.plugin_host.registry import installed
from tests.gui.pages.test_evaluate_page import judge_columns
from tests.plugin_host.writing import binner_text, evaluator_text, plugin_processes

DURATION = "duration_in_month"
WAY = "(Option('way', 'bad', 'Way', choices=('bad', 'good')),)"
LOOP = "any(iter(int, 1))"


@pytest.fixture
def start(plugin_folder, analyst, sample_path):
    def started(text, title):
        (plugin_folder / "mine.py").write_text(text)
        installed().scan()
        analyst.open(sample_path)
        analyst.choose_target("creditability")
        analyst.go_to("Bins").show_variable(DURATION)
        if title == "Evaluate":
            analyst.click(analyst.go_to("Model").fit_button)
        return analyst.go_to(title)

    return started


def choose_without_waiting(box, caption):
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(caption), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


def cancel_when_named(analyst, name):
    progress = analyst.window.progress
    analyst.wait_until(lambda: progress.text == f"Waiting for the {name} 'mine'…")
    analyst.click(progress.cancel_button)
    assert wait_for_threads(60)
    assert not plugin_processes()


@pytest.mark.parametrize(("fault", "cause"), [("1 / 0", "(mine.py, line 10)"), (LOOP, "cancelled")])
def test_a_binner_that_fails_or_is_cancelled_shows_its_own_fields(analyst, start, fault, cause):
    panel = start(
        binner_text(cuts=f"{fault} if options['way'] == 'bad' else [30]", options=WAY), "Bins"
    ).panel
    before = analyst.project
    choose_without_waiting(panel.form.binner, "mine")
    if fault == LOOP:
        cancel_when_named(analyst, "binner")
    analyst.settle()
    assert cause in panel.problem.text
    assert analyst.project is before
    analyst.choose(panel.form.options.by_name["way"], "good")
    assert analyst.project.variables[DURATION].binning.bins.cuts == (30,)


def test_a_failure_is_left_behind_with_its_variable(analyst, start):
    page = start(binner_text(cuts="1 / 0", options=WAY), "Bins")
    analyst.choose(page.panel.form.binner, "mine")
    analyst.click_cell(page.variables.table, "purpose", "Variable")
    assert (page.panel.problem.text, page.panel.form.binner.value) == ("", "dp")


def test_a_looping_binner_holds_up_no_other_and_has_one_process(analyst, start):
    page = start(binner_text(cuts=LOOP), "Bins")
    bench = page.findChild(Workbench)
    bench.show_tab(TabId.BINNERS)
    tab = bench.tab(TabId.BINNERS)
    for name in ("age_in_years", "credit_amount", DURATION):
        page.show_variable(name)
        analyst.wait_until(lambda: tab.table.isVisible() and analyst.window.progress.text)
        assert len(plugin_processes()) <= 1
    rows = dict(zip(*(analyst.read(tab.table, title) for title in ("Binner", "Cuts")), strict=True))
    assert rows.pop("mine") == "Running…"
    assert [cuts[0].isdigit() for cuts in rows.values()] == 5 * [True]
    cancel_when_named(analyst, "binner")
    assert analyst.read(tab.table, "Cuts").count("Cancelled.") == 1


@pytest.mark.parametrize(("fault", "cause"), [("'x'", "'x' as one of the"), (LOOP, "Cancelled")])
def test_an_evaluator_that_fails_or_is_cancelled_keeps_its_options(analyst, start, fault, cause):
    chart = "Chart('c', 'C', 'x', 'y', [Series('s', [0, 1], [0, 1]), Series('', [], [], 'area')])"
    result = f"{fault} if options['way'] == 'bad' else Evaluation({{'a': 0.5}}, [{chart}])"
    page = start(evaluator_text(result, WAY), "Evaluate")
    choose_without_waiting(page.sources.evaluator_box, "mine")
    if fault == LOOP:
        cancel_when_named(analyst, "evaluator")
    analyst.settle()
    assert cause in page.placeholder.text
    assert page.headline.options.by_name["way"].isVisible()
    analyst.choose(page.headline.options.by_name["way"], "good")
    assert page.headline.others.labels["a"][1].text() == "0.5000"
    assert page.charts.cards[0].view.chart.key == "c"
    assert not page.grab().isNull()


def test_a_threshold_that_cannot_be_moved_is_told_of(analyst, start):
    page = start(evaluator_text("cut_at(0.3, lambda at: cut_at(at + 0 / (at - 1)))"), "Evaluate")
    analyst.choose(page.sources.evaluator_box, "mine")
    first = page.headline.threshold.text()
    analyst.type(page.headline.threshold, "0.25")
    assert page.headline.moving.labels["flagged"][1].text() == "25.0000"
    analyst.type(page.headline.threshold, "1")
    assert "'mine' failed. ZeroDivisionError" in page.placeholder.text
    analyst.click(page.placeholder.button)
    assert page.headline.threshold.text() == first


def test_a_curve_of_any_colour_can_be_dragged_beside_another_model(
    analyst, plugin_folder, tmp_path
):
    curves = "[Series('', [0, 1], [0, 1], colour=c, thresholds=[0.75, 0.25]) for c in (2, 3, 4)]"
    chart = f"Chart('c', 'C', 'x', 'y', {curves}, [Marker(0, 0)])"
    drawn = f"lambda at: dataclasses.replace(cut_at(at, drawn), charts=[{chart}])"
    text = evaluator_text("drawn(0.3)", before=f"import dataclasses\ndrawn = {drawn}")
    (plugin_folder / "mine.py").write_text(text)
    installed().scan()
    (path := tmp_path / "scored.csv").write_text("bad,a,b\n" + 20 * "1,0.9,0.6\n0,0.2,0.3\n")
    page = judge_columns(analyst, path, "bad", "a", "b")
    analyst.choose(page.sources.evaluator_box, "mine")
    view = page.charts.cards[0].view
    analyst.click(view.viewport(), view.point_at(0, 0))
    assert 0.3 < float(page.headline.threshold.text()) <= 0.75


def test_a_looping_method_of_the_project_is_stopped_once(analyst, start, monkeypatch, tmp_path):
    monkeypatch.setenv("SCOREDESK_PLUGIN_SECONDS", "1")
    starts = tmp_path / "starts"
    noted = f"with open({str(starts)!r}, 'a') as file: file.write('.')"
    start(binner_text(cuts=LOOP, before=noted), "Bins")
    analyst.session.amend(replace(analyst.project, method=Method("mine")))
    before = analyst.project.variables[DURATION].binning
    analyst.session.commit(
        "stale",
        analyst.project.with_variables(
            {
                name: replace(analyst.project.variables[name], stale=True)
                for name in analyst.project.predictors
            }
        ),
    )
    analyst.settle()
    variables = [analyst.project.variables[name] for name in analyst.project.predictors]
    assert ["'mine' was stopped" in variable.failure for variable in variables] == 20 * [True]
    assert analyst.project.variables[DURATION].binning.bins == before.bins
    # It was imported by the window, and by one process.
    assert starts.read_text() == ".."
    assert not plugin_processes()
