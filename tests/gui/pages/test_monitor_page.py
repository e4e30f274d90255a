"""The Monitor page, worked with the mouse and the keys."""

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

import scoredesk as sd
from tests.monitoring.conftest import dated, later

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def page(analyst, tmp_path):
    """Of a project whose data is gone, with one later file in which age falls at the end."""
    sd.new_project(dated(), "bad").fit().set_cutoff(520).save(tmp_path / "card.scoredesk")
    next(tmp_path.glob("*.parquet")).unlink()
    rows = later(4000)
    rows.loc[rows["opened"] >= "2024-10", "age"] -= 18
    rows.to_csv(tmp_path / "2024.csv", index=False)
    analyst.will_answer("Go on without it")
    analyst.open(tmp_path / "card.scoredesk")
    page = analyst.go_to("Monitor")
    analyst.will_answer(tmp_path / "2024.csv")
    analyst.click(page.placeholder.button)
    return page


def cell(page, name, period):
    cells = page.overview.grid.cells
    row = [cells.name(at) for at in range(cells.rowCount())].index(name)
    return cells.index(row, [cells.title(at) for at in range(cells.columnCount())].index(period))


def click(analyst, page, name, period):
    grid, index = page.overview.grid, cell(page, name, period)
    grid.scrollTo(index)
    grid.setFocus()
    analyst.click(grid.viewport(), grid.visualRect(index).center())


def press(analyst, dialog, text):
    analyst.click(next(one for one in dialog.findChildren(QPushButton) if one.text() == text))


def test_the_score_leads_to_the_variable_and_its_bins(analyst, page, tmp_path):
    wanted = sd.open_project(tmp_path / "card.scoredesk").monitor(tmp_path / "2024.csv").periods
    assert "breach" in page.title.text()
    assert cell(page, "Gini", "2024 Q1").data() == f"{wanted.loc['2024 Q1', 'gini']:.4f}"
    assert cell(page, "Score PSI", "2024 Q4").data().endswith(f" {wanted['psi'].iloc[-1]:.4f}")
    click(analyst, page, "Score PSI", "2024 Q4")
    detail = page.overview.detail
    assert "most through age" in detail.text.text()
    analyst.click_cell(detail.table, 0, "Variable")
    assert detail.title.text() == "age, 2024 Q4"
    assert detail.table.source.fields[0].title == "Bin"
    page.overview.grid.setFocus()
    analyst.press("Left")
    assert detail.title.text() == "age, 2024 Q3"
    analyst.press("Ctrl+C")
    assert QApplication.clipboard().text().startswith("\tTraining\t2024 Q1")


def test_every_figure_has_every_view(analyst, page):
    overview, seen = page.overview, set()
    for figure in ("Shift in points", "Unseen"):
        analyst.choose(overview.figure, figure)
        for name in ("Rows", "Mean score", "KS", "Actual / expected", "home"):
            click(analyst, page, name, "Training" if figure == "Unseen" else "2024 Q2")
            tabs = overview.detail.tabs
            for at in range(tabs.count()):
                analyst.click(tabs, tabs.tabRect(at).center())
                seen.add(overview.detail.table.source.fields[0].title)
    assert seen == {"Period", "Band", "Bin", "Variable"}


def test_limits_periods_and_files_are_undone_and_saved(analyst, page, tmp_path):
    analyst.choose(page.by, "By year")
    assert page.facts.text() == "4,000 rows in 2024"
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+L")
    dialog = QApplication.activeModalWidget()
    for watch, breach in dialog.limits.values():
        breach.setValue(breach.maximum())
        watch.setValue(watch.maximum())
    analyst.type(dialog.start, "2024-07")
    assert page.title.text() == "Within every limit"
    assert page.facts.text().endswith("2024 Q3 to 2024 Q4")
    analyst.press("Ctrl+S")
    kept = sd.open_project(tmp_path / "card.scoredesk").monitor()
    assert (kept.status, kept.notes[0][:22]) == ("ok", "Rows before 2024-07-01")
    analyst.click(page.buttons["files"])
    dialog = QApplication.activeModalWidget()
    analyst.click(dialog.remove)
    press(analyst, dialog, "Close")
    assert page.placeholder.button.text() == "Add files…"


def test_a_file_that_has_gone_is_named_and_can_be_read_again(analyst, page, tmp_path):
    (tmp_path / "2024.csv").unlink()
    analyst.press("F5")
    assert "2024.csv" in page.placeholder.text
    assert not page.commands["export"].isEnabled()
    later(500).to_csv(tmp_path / "2024.csv", index=False)
    analyst.click(page.placeholder.button)
    assert page.facts.text().startswith("500 rows")
    analyst.will_answer(tmp_path / "report")
    analyst.click(page.buttons["export"])
    assert "500 rows in 4 quarters" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_recalibrate_starts_from_the_monitored_file(analyst, page):
    analyst.click(page.buttons["recalibrate"])
    dialog = QApplication.activeModalWidget()
    assert dialog.windowTitle() == "Recalibrate Model 1"
    dialog.reject()


def test_recalibration_starts_on_all_the_files_that_are_mature(analyst, tmp_path):
    paths, young = [tmp_path / f"{name}.csv" for name in "abc"], later(seed=2)
    later().to_csv(paths[0], index=False)
    later(seed=3).to_csv(paths[1], index=False)
    young.assign(bad=young["bad"].where(young["bad"] == 1)).to_csv(paths[2], index=False)
    project = sd.new_project(dated(), "bad").fit().set_monitoring(files=paths)
    project.save(tmp_path / "card.scoredesk")
    analyst.open(tmp_path / "card.scoredesk")
    press(analyst, analyst.go_to("Monitor"), "Recalibrate…")
    dialog = QApplication.activeModalWidget()
    assert dialog.file_button.text() == "2 files"
    analyst.click(dialog.keep_button)
    assert analyst.project.model.recalibrations[-1].source.startswith("2 files from a.csv to b.csv")
