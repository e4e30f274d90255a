"""The marks of likely leaks follow undo and redo."""

from dataclasses import replace

from scoredesk.gui.pages.bins import leaks
from scoredesk.project.state import Role
from tests.gui.editing import Hands
from tests.modelling import loans, saved


def test_undo_and_redo_restore_the_marks_without_another_search(analyst, tmp_path, monkeypatch):
    frame = loans().assign(recoveries=lambda rows: rows["bad"] * rows["age"])
    analyst.open(saved(tmp_path, frame, with_model=False))
    marks = Hands(analyst).page.variables.leaks
    assert marks.of("recoveries")
    ignored = replace(analyst.project.variables["recoveries"], role=Role.IGNORED)
    analyst.session.commit("ignore", analyst.project.with_variables({"recoveries": ignored}))
    analyst.settle()
    assert not marks.of("recoveries")
    searches = []
    monkeypatch.setattr(leaks, "likely_leaks", lambda *given: searches.append(given) or {})
    analyst.press("Ctrl+Z")
    assert marks.of("recoveries")
    analyst.press("Ctrl+Y")
    assert not marks.of("recoveries")
    assert not searches
