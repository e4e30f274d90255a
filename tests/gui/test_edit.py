import signal
import warnings
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

import scoredesk as sd
from scoredesk.gui.shell.window import MainWindow
from tests.gui.analyst import Analyst

AGE = "age_in_years"


@pytest.fixture
def loans(sample_path):
    frame = sd.read_table(sample_path)[[AGE, "duration_in_month", "housing", "creditability"]]
    return frame.set_axis(np.arange(len(frame))[::-1] // 2)


@pytest.fixture
def edit(analyst, qapp, monkeypatch):
    """`sd.edit`, with `work` done in its window. The `analyst` fixture isolates the settings."""
    monkeypatch.setattr("scoredesk.gui.shell.application.start_application", lambda: qapp)

    def windows():
        tops = QApplication.topLevelWidgets()
        return [one for one in tops if isinstance(one, MainWindow) and one is not analyst.window]

    def run(work, *arguments, **keywords):
        errors = []

        def in_window():
            (window,) = windows()
            hands = Analyst(window)
            try:
                hands.wait_until(window.isActiveWindow)
                hands.settle()
                work(hands)
            except Exception as error:
                errors.append(error)
                window.closed.emit()

        QTimer.singleShot(0, in_window)
        edited = sd.edit(*arguments, **keywords)
        if errors:
            raise errors[0]
        assert windows() == []
        return edited

    return run


def add_cut(hands, cut):
    hands.page.show_variable(AGE)
    hands.settle()
    hands.type(hands.page.bench.new_cut, cut)


def add_cut_and_quit(hands):
    add_cut(hands, "61")
    hands.press("Ctrl+Q")


def test_the_edited_project_comes_back_and_works_to_the_end(edit, loans, tmp_path):
    before = loans.copy()
    edited = edit(add_cut_and_quit, loans, target="creditability")
    pd.testing.assert_frame_equal(loans, before)
    assert 61 in edited.bins[AGE].cuts
    assert edited.table["hand_edited"].to_dict() == {name: name == AGE for name in edited.bins}
    assert f"<th>{AGE}</th>" in edited._repr_html_()
    with warnings.catch_warnings(action="ignore"):
        fitted = edited.fit(force_in=[AGE])
        fitted.export(tmp_path / "card.sql")
    assert "61" in (tmp_path / "card.sql").read_text()
    with pytest.raises(sd.ScoreDeskError, match="no file yet"):
        fitted.save()
    fitted.save(tmp_path / "loans.scoredesk")
    reopened = sd.open_project(tmp_path / "loans.scoredesk")
    pd.testing.assert_frame_equal(reopened.score(loans), fitted.score(loans))
    pd.testing.assert_frame_equal(reopened.bands(), fitted.bands())

    def discard_a_cut(hands):
        add_cut(hands, "71")
        hands.will_answer("Discard")
        hands.window.close()

    assert edit(discard_a_cut, reopened).bins[AGE].cuts == edited.bins[AGE].cuts


def test_an_interrupt_returns_the_work_and_it_can_be_taken_up_again(edit, loans):
    def choose_and_interrupt(hands):
        hands.choose_target("creditability")
        signal.raise_signal(signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    first = edit(choose_and_interrupt, loans)
    assert signal.getsignal(signal.SIGINT) is handler
    assert edit(add_cut_and_quit, first).bins[AGE].cuts == sorted([*first.bins[AGE].cuts, 61])


def test_a_test_sample_opened_in_the_window_stays_open_for_the_earlier_value(edit, loans, tmp_path):
    def open_test(hands):
        sources = hands.go_to("Evaluate").sources
        hands.will_answer("Open it")
        hands.click(sources.open_test)
        hands.window.close()

    earlier = sd.new_project(loans, "creditability")
    opened = edit(open_test, earlier).project.test_opened
    earlier.save(tmp_path / "earlier.scoredesk")
    assert opened
    assert sd.open_project(tmp_path / "earlier.scoredesk").project.test_opened == opened


def test_the_documented_example_runs(edit, loans, doc_examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_hands = SimpleNamespace(edit=partial(edit, add_cut_and_quit))
    with warnings.catch_warnings(action="ignore"):
        exec(doc_examples("reference.md")[2], {"sd": with_hands, "loans": loans})
    assert 61 in sd.open_project("edited.scoredesk").project.variables[AGE].binning.bins.cuts


def test_a_default_trend_does_not_stop_several_classes(edit, loans):
    QSettings().setValue("default-method", '{"limits": {"max_bins": 2, "trend": "monotonic"}}')
    edited = edit(lambda hands: hands.window.close(), loans, "housing")
    assert len(edited.bins[AGE].cuts) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda loans: sd.edit(loans, "credibility"), "Did you mean 'creditability'"),
        (lambda loans: sd.edit(loans, event="bad"), "need a `target`"),
        (lambda loans: sd.edit(loans, weights=loans[AGE]), "name of a column"),
        (lambda loans: sd.edit(loans[[AGE, AGE]]), "repeated"),
        (lambda loans: sd.edit(loans[:0]), "is empty"),
        (lambda loans: sd.edit([loans]), "not a list"),
    ],
)
def test_a_mistake_is_named_before_any_window_opens(loans, call, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        call(loans)


def test_counts_and_groups_are_keywords(edit, loans):
    frame = loans.assign(n=3, customer=np.arange(len(loans)) // 2)
    sizes = []

    def look(hands):
        sizes.extend(hands.session.assignment.sizes.values())
        hands.window.close()

    edited = edit(look, frame, "creditability", weights="n", weight_kind="counts", group="customer")
    assert sizes == [2400, 0, 600, 0]
    assert edited.project.group == "customer"
    with pytest.raises(sd.ScoreDeskError, match="tallies"):
        sd.edit(frame, "creditability", weights="n", weight_kind="tallies")
    with pytest.raises(sd.ScoreDeskError, match="cannot also be"):
        sd.edit(frame, "creditability", group="creditability")
