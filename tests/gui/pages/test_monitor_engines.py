"""The Monitor page on later rows that an engine counts."""

import pytest

import scoredesk as sd
from scoredesk.engines import addresses
from scoredesk.gui.pages.database_dialog import DatabaseDialog
from scoredesk.gui.pages.monitor.files_dialog import FilesDialog
from scoredesk.gui.pages.recalibrate_dialog import RecalibrateDialog
from scoredesk.jobs import later_engine, later_sources
from tests.gui.pages.test_monitor_page import cell
from tests.gui.server import ADDRESS
from tests.monitoring.conftest import dated, later

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.setattr(later_engine, "SAMPLE_ROWS", 1000)
    project = sd.new_project(dated(), "bad").fit()
    project.save(tmp_path / "card.scoredesk")
    return project


def assert_shows(page, wanted):
    assert cell(page, "Gini", "2024 Q1").data() == f"{wanted.periods.loc['2024 Q1', 'gini']:.4f}"


def test_a_table_is_added_monitored_and_recalibrated_on(analyst, server, card, tmp_path):
    server.put("later", later(4000))
    analyst.open(tmp_path / "card.scoredesk")
    page = analyst.go_to("Monitor")
    page.commands["add table"].trigger()
    dialog = analyst.window.findChild(DatabaseDialog)
    for field, text in ((dialog.address.lineEdit(), ADDRESS), (dialog.search, "later")):
        analyst.type(field, text)
        analyst.wait_until(lambda: not dialog.tasks.running)
    analyst.click(dialog.confirm_button)
    assert_shows(page, card.monitor(later(4000)))
    analyst.click(page.buttons["recalibrate"])
    recalibrating = analyst.window.findChild(RecalibrateDialog)
    analyst.click(recalibrating.keep_button)
    assert analyst.project.scaling == card.calibrate(later(4000)).project.scaling


def test_a_remembered_table_waits_for_leave(analyst, server, card, tmp_path):
    server.put("later", later(4000))
    card.set_monitoring(files="main.later", engine=ADDRESS).save(tmp_path / "kept.scoredesk")
    addresses._agreed.clear()
    analyst.open(tmp_path / "kept.scoredesk")
    page = analyst.go_to("Monitor")
    assert (page.placeholder.button.text(), server.connections) == ("Connect…", 0)
    asked = analyst.will_answer("Connect")
    analyst.click(page.placeholder.button)
    assert ADDRESS in asked[0]
    assert_shows(page, card.monitor(later(4000)))


def test_a_file_that_would_not_fit_is_left_to_duckdb(analyst, card, tmp_path, monkeypatch):
    monkeypatch.setattr(later_sources, "free_memory", lambda: 10_000)
    later(4000).to_parquet(tmp_path / "2024.parquet")
    analyst.open(tmp_path / "card.scoredesk")
    page = analyst.go_to("Monitor")
    analyst.will_answer(tmp_path / "2024.parquet")
    analyst.click(page.placeholder.button)
    assert_shows(page, card.monitor(later(4000)))
    analyst.click(page.buttons["files"])
    assert analyst.read(analyst.window.findChild(FilesDialog).table, "Where") == [
        f"{tmp_path}, in DuckDB"
    ]
