import pytest
from PySide6.QtCore import QPoint, QSettings
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter

from scoredesk.core.limits import Limits, Method
from scoredesk.gui.shell.default_limits import DefaultLimitsDialog, default_method
from scoredesk.gui.shell.window import MainWindow
from scoredesk.gui.widgets.file_dialogs import last_folder
from scoredesk.plugin_host.registry import installed
from tests.gui.menus import choose_from_menu, entry, shown
from tests.modelling import loans, saved


def test_the_size_and_theme_are_remembered(analyst):
    analyst.window.resize(701, 502)
    themes = next(m for m in analyst.window.findChildren(QMenu) if m.title() == "&Theme")
    entry(themes, "Light").trigger()
    analyst.window.close()
    again = MainWindow()
    assert again.size() == analyst.window.size()
    themes = next(m for m in again.findChildren(QMenu) if m.title() == "&Theme")
    assert entry(themes, "Light").isChecked()
    again.deleteLater()


def test_a_recent_project_opens_from_the_welcome_page(analyst, sample_path, tmp_path):
    analyst.open(sample_path)
    analyst.window.files.save_to(tmp_path / "R&D.scoredesk")
    analyst.settle()
    analyst.press("Ctrl+W")
    links = analyst.window.welcome.findChildren(QPushButton)
    analyst.click(next(link for link in links if link.text() == "R&&D"))
    assert analyst.session.path.name == "R&D.scoredesk"


@pytest.mark.parametrize(
    ("page", "command"), [("Bins", "Copy Bins from a Project…"), ("Model", "Score a File…")]
)
def test_a_chooser_remembers_its_folder(analyst, tmp_path, page, command):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    other = saved(elsewhere, loans(600))
    analyst.open(saved(tmp_path, loans(600)))
    analyst.go_to(page)
    analyst.will_answer(*([other] if page == "Bins" else [elsewhere / "data.csv", "scored.csv"]))
    choose_from_menu(analyst, page, command)
    assert last_folder() == str(elsewhere)


def test_a_dragged_divider_is_remembered_until_the_layout_is_reset(analyst, sample_path):
    def divider():
        analyst.open(sample_path)
        return analyst.page.findChild(QSplitter)

    first = divider()
    usual, handle = first.sizes(), first.handle(1)
    analyst.drag(handle, handle.rect().center(), handle.rect().center() - QPoint(0, 20))
    moved = first.sizes()
    assert moved[0] < usual[0]
    second = divider()
    assert second is not first
    assert second.sizes() == moved
    choose_from_menu(analyst, "View", "Reset Layout")
    analyst.window.resize(1280, 720)
    analyst.settle()
    assert second.sizes() == usual
    assert divider().sizes() == usual


def test_default_limits_start_new_projects_only(analyst, sample_path, tmp_path):
    analyst.open(sample_path)
    analyst.window.files.save_to(tmp_path / "old.scoredesk")
    choose_from_menu(analyst, "Edit", "Default Limits…")
    dialog = shown(analyst, DefaultLimitsDialog)
    analyst.choose(dialog.form.binner, "Best KS")
    analyst.choose(dialog.form.options.by_name["criterion"], "gini")
    analyst.type(dialog.form.max_bins, "2")  # Enter saves

    analyst.open(sample_path)
    assert analyst.project.method == Method("best-ks", Limits(2), {"criterion": "gini"})
    assert not analyst.session.unsaved
    analyst.choose_target("creditability")
    variables = analyst.project.variables
    assert max(variables[name].binning.bins.regular for name in analyst.project.predictors) == 2
    analyst.will_answer("Discard")
    analyst.open(tmp_path / "old.scoredesk")
    assert analyst.project.method == Method()


def test_a_bad_option_is_not_saved(analyst):
    choose_from_menu(analyst, "Edit", "Default Limits…")
    dialog = shown(analyst, DefaultLimitsDialog)
    analyst.choose(dialog.form.binner, "Chi-merge")
    analyst.type(dialog.form.options.by_name["significance"], "7")
    assert "significance must be a number" in dialog.problem.text
    assert default_method(installed()) == Method()


@pytest.mark.parametrize(
    ("saved", "method"),
    [
        ('{"binner": "gone", "limits": {"max_bins": 4}}', Method(limits=Limits(4))),
        ('{"limits": {"max_bins": -4}}', Method()),
        ("{", Method()),
    ],
)
def test_damaged_or_outdated_settings_do_no_harm(analyst, sample_path, saved, method):
    QSettings().setValue("default-method", saved)
    QSettings().setValue("layout/Data/Vertical0", "nonsense")
    analyst.open(sample_path)
    assert analyst.project.method == method
