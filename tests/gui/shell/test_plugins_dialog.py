import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QDesktopServices

from scoredesk.gui.shell.plugins_dialog import PluginsDialog
from scoredesk.io.project_file import load_project
from scoredesk.plugin_host.registry import installed
from tests.gui.menus import choose_from_menu, shown
from tests.plugin_host.writing import EXAMPLE, binner_text

DURATION = "duration_in_month"


@pytest.fixture
def page(plugin_folder, analyst, sample_path):
    analyst.open(sample_path)
    analyst.choose_target("creditability")
    page = analyst.go_to("Bins")
    page.show_variable(DURATION)
    analyst.settle()
    return page


def open_dialog(analyst):
    choose_from_menu(analyst, "Tools", "Plugins…")
    return shown(analyst, PluginsDialog)


def line(dialog, name):
    return next(line for line in dialog.table.source.items if line.name == name)


def binners(page):
    return [page.panel.form.binner.itemText(at) for at in range(page.panel.form.binner.count())]


def cuts(analyst):
    return analyst.project.variables[DURATION].binning.bins.cuts


def test_a_new_binner_is_written_used_edited_and_reloaded(analyst, page, plugin_folder):
    dialog = open_dialog(analyst)
    analyst.type(dialog.new_id, "round")
    assert (dialog.selected.id, dialog.selected.status) == ("round", "Loaded")
    analyst.choose(page.panel.form.binner, "Round")
    analyst.type(page.panel.form.options.by_name["step"], "12")
    assert cuts(analyst) == (12, 24, 36)

    path = plugin_folder / "round.py"
    path.write_text(path.read_text().replace("step * np.round(cuts / step)", "[2 * step]"))
    analyst.click(dialog.reload_button)
    analyst.click(page.panel.buttons["rebin"])
    assert cuts(analyst) == (24,)


def test_a_failure_is_shown_and_mended_without_a_restart(analyst, page, plugin_folder):
    (plugin_folder / "mine.py").write_text("\n<b>x</b>")
    dialog = open_dialog(analyst)
    assert analyst.read(dialog.table, "Status")[:2] == ["Failed", "Loaded"]
    assert analyst.read(dialog.table, "Origin")[0] == str(plugin_folder / "mine.py")
    assert "SyntaxError" in dialog.details.toPlainText()
    assert "<b>x</b>" in dialog.details.toPlainText()
    (plugin_folder / "mine.py").write_text(binner_text())
    choose_from_menu(analyst, "Tools", "Reload Plugins")
    assert "Failed" not in analyst.read(dialog.table, "Status")
    assert "mine" in binners(page)


def test_disabling_keeps_the_bins_that_it_made(analyst, page, plugin_folder):
    (plugin_folder / "mine.py").write_text(binner_text())
    dialog = open_dialog(analyst)
    analyst.choose(page.panel.form.binner, "mine")
    analyst.tick(dialog.table, line(dialog, "mine"), "Plugin")
    assert "mine" not in installed().binners
    assert cuts(analyst) == (30,)
    assert "not installed" in page.panel.form.description.text()
    assert (dialog.selected.status, dialog.switch_button.text()) == ("Disabled", "Enable")
    analyst.click(dialog.switch_button)
    assert "mine" in installed().binners

    analyst.tick(dialog.table, line(dialog, "Classification"), "Plugin")
    assert "cannot be disabled" in dialog.problem.text
    assert "classification" in installed().evaluators


def test_the_folder_is_made_and_opened(plugin_folder, analyst, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    plugin_folder.rmdir()
    analyst.click(open_dialog(analyst).folder_button)
    assert [Path(url.toLocalFile()) for url in opened] == [plugin_folder]
    assert plugin_folder.is_dir()


def test_a_dropped_evaluator_judges_on_the_evaluate_page(analyst, page, plugin_folder):
    source = EXAMPLE / "scoredesk_example" / "calibration.py"
    (plugin_folder / source.name).write_text(source.read_text())
    analyst.press("Ctrl+Shift+P")
    analyst.click(analyst.go_to("Model").fit_button)
    evaluate = analyst.go_to("Evaluate")
    analyst.choose(evaluate.sources.evaluator_box, "Calibration")
    assert list(evaluate.headline.options.by_name) == ["bands"]
    assert 0.1 < evaluate.comparison.entries[0].evaluation.metric("brier").value < 0.21


HANGING = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from scoredesk.gui.shell.application import MainWindow, run_window, start_application
from tests.gui.analyst import Analyst

folder = Path(sys.argv[1])
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))

def work():
    (window,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow))
    analyst = Analyst(window)
    window.files.open_sample()
    analyst.settle()
    analyst.choose_target("creditability")
    page = analyst.go_to("Bins")
    page.show_variable("duration_in_month")

    def hang():
        (folder / "hangs").unlink(missing_ok=True)
        box = page.panel.form.binner
        box.setCurrentIndex(box.findText("mine"))
        box.activated.emit(box.currentIndex())
        analyst.wait_until(lambda: (folder / "hangs").exists() and window.progress.isVisible())

    hang()
    analyst.click(window.progress.cancel_button)
    analyst.choose(page.panel.form.binner, "Equal width")
    hang()
    window.files.save_to(folder / "kept.scoredesk")
    analyst.wait_until(lambda: not window.session.unsaved)
    assert window.session.rebinning
    window.commands["quit"].trigger()

def guarded_work():
    try:
        work()
    except BaseException:
        import os, traceback
        traceback.print_exc()
        os._exit(1)

start_application()
QTimer.singleShot(0, guarded_work)
sys.exit(run_window(None))
"""


def test_a_binner_that_never_returns_blocks_neither_work_nor_saving_nor_quitting(
    plugin_folder, tmp_path
):
    spin = f"def spin():\n    open({str(tmp_path / 'hangs')!r}, 'w').close()\n    while True: pass"
    (plugin_folder / "mine.py").write_text(binner_text(cuts="spin()", before=spin))
    environment = os.environ | {"PYTHONPATH": str(EXAMPLE.parents[1])}
    command = [sys.executable, "-c", HANGING, tmp_path]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=180)
    binning = load_project(tmp_path / "kept.scoredesk").variables[DURATION].binning
    assert binning.method.binner == "equal-width"
