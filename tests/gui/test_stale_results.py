"""Background results follow what they depend on, and nothing else."""

import threading

import pytest
from PySide6.QtTest import QTest

from scoredesk.binning.evidence.study import Study
from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui import session
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.model.variables import VariablesTab
from scoredesk.project.fitted_model import Status
from tests.gui.analyst import LEFT
from tests.gui.editing import Hands
from tests.modelling import loans, saved


@pytest.fixture
def unfitted(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(), with_model=False))


def without_waiting(analyst, monkeypatch):
    monkeypatch.setattr(analyst, "settle", lambda: QTest.qWait(20))


def review(analyst):
    analyst.click_cell(analyst.go_to("Bins").variables.table, "age", "✓")
    assert analyst.project.variables["age"].reviewed


def add_cut(analyst):
    hands = Hands(analyst)
    hands.show("age")
    analyst.wait_until(lambda: hands.page.editor.bins)
    analyst.type(hands.bench.new_cut, "40.5")
    assert 40.5 in hands.bins.cuts


def exclude(analyst):
    Hands(analyst).show("home")
    analyst.press("X")
    assert not analyst.project.variables["home"].included


@pytest.mark.usefixtures("unfitted")
@pytest.mark.parametrize(("edit", "stays"), [(review, True), (add_cut, False), (exclude, False)])
def test_a_cross_validation_lasts_until_what_it_learnt_from_changes(analyst, edit, stays):
    page = analyst.go_to("Evaluate")
    analyst.click(page.sources.cross_validate)
    before = page.comparison
    assert [entry.name for entry in before.entries] == ["5-fold CV"]
    edit(analyst)
    analyst.go_to("Evaluate")
    assert page.comparison is (before if stays else None)
    assert ("run it again" in page.sources.fold_problem.text) != stays


@pytest.mark.usefixtures("unfitted")
@pytest.mark.parametrize("title", ["Model", "Evaluate"])
@pytest.mark.parametrize(("edit", "kept"), [(review, True), (add_cut, False), (exclude, False)])
def test_a_fit_is_kept_only_if_its_bins_still_stand(analyst, monkeypatch, title, edit, kept):
    go_on, real = threading.Event(), session.fit
    monkeypatch.setattr(session, "fit", lambda *given: go_on.wait(60) and real(*given))
    page = analyst.go_to(title)
    with monkeypatch.context() as patch:
        without_waiting(analyst, patch)
        QTest.mouseClick(page.fit_button if title == "Model" else page.placeholder.button, LEFT)
        assert analyst.session.fitting
        edit(analyst)
    go_on.set()
    analyst.settle()
    assert (analyst.project.model is not None) == kept
    assert analyst.project.variables["age"].reviewed == (edit is review)


def test_a_result_for_earlier_inputs_is_dropped(analyst):
    go_on, seen = threading.Event(), []
    computed = Computed(analyst.window.tasks, "square", lambda: seen.append(computed.value), kept=2)
    computed.want(2, lambda _: go_on.wait(60) and 4)
    computed.want(3, lambda _: 9)
    go_on.set()
    analyst.settle()
    assert computed.want(4, lambda _: 16) is None
    assert computed.last == 9
    analyst.settle()
    assert computed.want(3, pytest.fail) == 9
    assert seen == [9, 16]


def test_a_failure_stands_until_it_is_dropped(analyst):
    def fail(_):
        raise ScoreDeskError("No rows.")

    computed = Computed(analyst.window.tasks, "square", lambda: None)
    computed.want(2, fail)
    analyst.settle()
    computed.want(2, lambda _: 4)
    assert (computed.waiting, computed.problem) == (False, "No rows.")
    computed.drop()
    computed.want(2, lambda _: 4)
    analyst.settle()
    assert (computed.value, computed.problem) == (4, "")


@pytest.mark.usefixtures("unfitted")
def test_new_limits_are_checked_in_the_background_and_lose_no_edit(analyst, monkeypatch):
    add_cut(analyst)
    hands, go_on, real, threads = Hands(analyst), threading.Event(), Study.held_to, set()

    def slow(study, method):
        threads.add(threading.current_thread())
        return go_on.wait(60) and real(study, method)

    monkeypatch.setattr(Study, "held_to", slow)
    with monkeypatch.context() as patch:
        without_waiting(analyst, patch)
        analyst.type(hands.panel.form.min_share, "30")
        analyst.type(hands.bench.new_cut, "70.5")
    go_on.set()
    analyst.settle()
    assert threading.main_thread() not in threads
    assert {40.5, 70.5} <= set(hands.bins.cuts)
    assert hands.variable.binning.min_share == 0.3


def test_editing_a_variable_outside_the_model_leaves_it_usable(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans()))
    assert "noise" not in analyst.project.model.names
    Hands(analyst).show("noise")
    analyst.press("X")
    page = analyst.go_to("Model")
    assert page.score_button.isEnabled()
    table = page.stack.tab(VariablesTab).table
    shown = dict(zip(table.source.items, analyst.read(table, "Status"), strict=True))
    assert {shown[name] for name in analyst.project.model.names} == {"Selected"}
    assert shown["noise"] == Status.EXCLUDED.capitalize()
    assert "its scores stand" in page.notices.text
    assert "its scores stand" in analyst.go_to("Evaluate").notices.text
    assert analyst.go_to("Export").commands["sql"].isEnabled()
