from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import confusion_matrix

import scoredesk as sd
from scoredesk.core.samples import Split
from scoredesk.data.dataset import Dataset
from scoredesk.data.set_up import new_project
from scoredesk.gui.pages.model.cutoff import CutoffTab
from scoredesk.gui.session import Session
from scoredesk.gui.widgets import theme
from scoredesk.io.project_file import load_project
from scoredesk.plugin_host.registry import installed
from scoredesk.project.settings import set_special
from scoredesk.project.state import DataSource
from scoredesk.sdk import Style
from tests.gui.analyst import LEFT
from tests.modelling import loans, saved


def pixels_of(image, colour):
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.array(image.constBits()).reshape(image.height(), -1)[:, : 3 * image.width()]
    gaps = lines.reshape(-1, 3).astype(int) - QColor(colour).getRgb()[:3]
    return int((np.abs(gaps).max(axis=1) < 25).sum())


def tick_box(analyst, box):
    analyst.click(box, QPoint(8, box.height() // 2))


def press_in_window(analyst, keys):
    """Offscreen, no window manager makes the window active again after a dialog or list."""
    analyst.window.activateWindow()
    analyst.wait_until(analyst.window.isActiveWindow)
    analyst.press(keys)


def show_tab(analyst, title):
    tabs = analyst.page.tables.tabs
    index = [tabs.tabText(at) for at in range(tabs.count())].index(title)
    analyst.click(tabs, tabs.tabRect(index).center())
    return analyst.page.tables.view


def judge_columns(analyst, path, actual, *names):
    analyst.open(path)
    page = analyst.go_to("Evaluate")
    analyst.choose(page.sources.actual_box, actual)
    for name in names:
        analyst.tick(page.sources.table, name, "Column")
    return page


@pytest.fixture
def scored(tmp_path):
    random = np.random.default_rng(0)
    risk = random.beta(2, 6, 800).round(4)
    frame = pd.DataFrame(
        {
            "bad": (random.random(800) < risk).astype(int),
            "risk": risk,
            "=<b>x</b>": (risk + random.random(800)).round(3) / 2,
            "points": 700 - (300 * risk).round(),
            "gaps": np.where(np.arange(800) == 4, np.nan, risk),
            "words": random.choice(["yes", "no"], 800),
        }
    )
    frame.to_csv(tmp_path / "scored.csv", index=False)
    return frame, tmp_path / "scored.csv"


@pytest.fixture
def modelled(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(), split=Split()))
    return analyst.go_to("Evaluate")


def assert_matrix_is_at_the_threshold(analyst, frame):
    headline = analyst.page.headline
    threshold = float(headline.threshold.text())
    expected = confusion_matrix(frame.bad, frame.risk >= threshold, labels=[1, 0])
    shown = [analyst.read(headline.matrix, title) for title in ("Flagged", "Passed")]
    assert np.array(shown, dtype=int).T.tolist() == expected.tolist()
    recall = expected[0, 0] / expected[0].sum()
    assert headline.moving.labels["recall"][1].text() == Style.PERCENT.write(recall)
    return threshold, recall


def test_a_column_that_cannot_be_an_incumbent_is_refused_in_words(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans()))
    table = analyst.go_to("Evaluate").sources.table
    analyst.tick(table, "home", "Column")
    assert "'home'" in analyst.window.banner.text


def test_bankloans_columns_give_the_known_aucs(analyst, shared_data, tmp_path):
    with pytest.warns(UserWarning, match="labels"):
        sd.read_table(shared_data / "bankloan.sav").to_csv(tmp_path / "bank.csv", index=False)
    names = ["preddef1", "preddef2", "preddef3"]
    page = judge_columns(analyst, tmp_path / "bank.csv", "default", *names)
    assert analyst.read(page.tables.view, "AUC") == ["0.8556", "0.8703", "0.7353", "0.5000"]
    assert "150" in page.notices.text
    assert len(analyst.read(show_tab(analyst, "DeLong's test"), "p-value")) == 3
    assert analyst.project.target is None


def test_a_drag_on_any_chart_moves_the_matrix_and_the_other_markers_live(analyst, scored):
    frame, path = scored
    page = judge_columns(analyst, path, "bad", "risk")
    dragged, watched = page.charts.cards[:2]
    analyst.choose(watched.choice, "Gain")
    titles = [dragged.choice.itemText(at) for at in range(dragged.choice.count())]
    assert len(titles) == 10
    for title in titles:
        analyst.choose(dragged.choice, title)
        analyst.type(page.headline.threshold, "0.05")
        before, surface = watched.view.grab().toImage(), dragged.view.viewport()
        middle = surface.rect().center()
        analyst.hold_and_move(surface, middle - QPoint(30, 0), middle + QPoint(30, 0))
        threshold, recall = assert_matrix_is_at_the_threshold(analyst, frame)
        assert threshold > 0.05, title
        assert watched.view.chart.markers[0].y == recall
        assert watched.view.grab().toImage() != before
        assert not analyst.session.tasks.running
        analyst.release(surface, middle)


def test_the_threshold_is_typed_or_jumps_to_the_best(analyst, scored):
    frame, path = scored
    headline = judge_columns(analyst, path, "bad", "risk").headline
    found = sd.evaluate(frame.bad, frame.risk, beta=3)
    assert float(headline.threshold.text()) == found.at("ks").metrics["threshold"]
    analyst.type(headline.threshold, "35%")
    assert assert_matrix_is_at_the_threshold(analyst, frame)[0] == 0.35
    analyst.type(headline.threshold, "high")
    assert "not a number" in headline.problem.text
    analyst.type(headline.options.by_name["beta"], "-1")
    assert "beta must be" in headline.option_problem.text
    analyst.type(headline.options.by_name["beta"], "3")
    assert headline.threshold.text() == "0.35"
    for title in ("F-beta", "profit"):
        analyst.click(headline.jumps[title])
        threshold, _ = assert_matrix_is_at_the_threshold(analyst, frame)
        assert threshold == found.at(title).metrics["threshold"]
    analyst.type(headline.threshold, "0.5")
    press_in_window(analyst, "Ctrl+K")
    assert float(headline.threshold.text()) == found.at("ks").metrics["threshold"]


def test_points_blanks_and_wrong_labels_are_named_in_place(analyst, scored):
    page = judge_columns(analyst, scored[1], "bad", "points")
    table = page.sources.table
    assert "under 0.5" in page.notices.text
    analyst.tick(table, "points", "Higher\nis safer")
    assert not page.notices.text
    assert "points ≤" in page.headline.rule.text()
    analyst.tick(table, "gaps", "Column")
    assert page.placeholder.isVisible()
    assert "'gaps' is blank in row 5" in page.placeholder.text
    tick_box(analyst, page.sources.skip_blanks)
    assert analyst.read(page.tables.view, "Rows") == ["799"] * 3
    analyst.tick(table, "words", "Column")
    assert "labels do not match" in page.placeholder.text


def test_a_single_class_is_named(analyst, scored, tmp_path):
    scored[0].assign(bad=0).to_csv(tmp_path / "good.csv", index=False)
    page = judge_columns(analyst, tmp_path / "good.csv", "bad", "risk")
    assert "no row is an event" in page.notices.text
    assert analyst.read(page.tables.view, "AUC") == ["undefined"] * 2


def test_charts_draw_read_out_copy_and_save_and_names_stay_text(analyst, scored, tmp_path):
    page = judge_columns(analyst, scored[1], "bad", "risk", "=<b>x</b>")
    card = page.charts.cards[0]
    view, line = card.view, card.view.chart.series[0]
    assert view.legend.names == ["risk", "=<b>x</b>", "Baseline"]
    point = int((line.y - line.x).argmax())
    QTest.mouseMove(view.viewport(), view.point_at(line.x[point], line.y[point]))
    assert view.read_out.isVisible()
    assert view.read_out.text().startswith("risk\nNon-events flagged: ")

    analyst.click(card.copy_button)
    images = [view.grab().toImage(), QApplication.clipboard().image()]
    for name in ("chart.png", "chart.svg"):
        analyst.will_answer(tmp_path / name)
        analyst.click(card.save_button)
        images.append(QImage(str(tmp_path / name)))
    for image in images:
        assert min(pixels_of(image, theme.series_colour(at)) for at in (0, 1)) > 200
    words = {*map(str.strip, ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())}
    assert {"ROC", "=<b>x</b>", "Non-events flagged", "0%", "100%"} <= words
    analyst.will_answer(tmp_path / "chart.gif")
    analyst.click(card.save_button)
    assert "must end in .png or .svg" in page.notices.text

    press_in_window(analyst, "Ctrl+Shift+T")
    copied = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [row[0] for row in copied[:3]] == ["Predictions", "risk", "'=<b>x</b>"]
    assert copied[1][1:3] == ["800", page.headline.figures.labels["gini"][1].text()]
    theme.apply("dark")
    analyst.settle()
    assert pixels_of(view.grab().toImage(), theme.DARK.surface) > 50_000


def test_the_card_stands_at_its_cutoff_until_a_tried_one_is_used(analyst, modelled):
    headline, page = modelled.headline, analyst.go_to("Model")
    titles = [page.tabs.tabText(at) for at in range(page.tabs.count())]
    analyst.click(page.tabs, page.tabs.tabRect(titles.index("Cut-off")).center())
    analyst.type(page.stack.tab(CutoffTab).cutoff, "520")
    approved = float(analyst.read(page.stack.tab(CutoffTab).table, "Approval rate")[0].rstrip("%"))
    analyst.go_to("Evaluate")
    assert headline.moving.labels["flagged"][1].text() == f"{100 - approved:.1f}%"
    assert headline.cutoff.text().endswith("cut-off, 520")
    assert not headline.keep_cutoff.isVisible()

    analyst.type(headline.threshold, "0.5")  # even odds are 487.1 points
    flagged = headline.moving.labels["flagged"][1].text()
    assert (headline.cutoff.text(), analyst.project.policy.cutoff) == (
        "Trying cut-off 488, not 520",
        520,
    )
    analyst.click(headline.keep_cutoff)
    assert analyst.project.policy.cutoff == 488
    assert headline.cutoff.text().endswith("cut-off, 488")
    assert headline.moving.labels["flagged"][1].text() == flagged
    press_in_window(analyst, "Ctrl+Z")
    assert headline.cutoff.text().endswith("cut-off, 520")


def test_the_test_sample_opens_only_when_asked_and_undo_does_not_seal_it(analyst, modelled):
    sources, table = modelled.sources, modelled.tables.view
    tick_box(analyst, sources.sample_boxes["Test"])
    analyst.will_answer("Cancel")
    analyst.click(sources.open_test)
    assert analyst.read(table, "Rows") == ["2,400"] * 2
    analyst.session.commit("change", set_special(analyst.project, (-1.0,)))
    press_in_window(analyst, "Ctrl+Z")
    analyst.will_answer("Open it")
    analyst.click(sources.open_test)
    assert analyst.read(table, "Rows")[:2] == ["2,400", "600"]
    assert modelled.headline.focus.currentText() == "Test"
    press_in_window(analyst, "Ctrl+Y")
    assert analyst.project.special
    analyst.press("Ctrl+S")
    assert load_project(analyst.session.path).test_opened


@pytest.mark.parametrize("with_target", [True, False])
def test_a_missing_data_file_is_named(analyst, tmp_path, with_target):
    project = load_project(saved(tmp_path, loans(300)))
    if not with_target:
        project = new_project(loans(300), DataSource(project.data.path, "", 300))
    analyst.window.show_session(Session(project, Dataset(pd.DataFrame()), installed()))
    page = analyst.go_to("Evaluate")
    assert page.placeholder.isVisible()
    assert "data file was not found" in page.placeholder.text
    assert "data.csv" in page.placeholder.text
    assert page.placeholder.button.text() == "Find the data…"
    assert not page.sources.panel.isVisible()
    assert not any(page.commands[command.id].isEnabled() for command in page.command_table())


def test_the_entry_in_focus_is_drawn_on_top_and_named_beside_its_tables(analyst, scored, tmp_path):
    scored[0].assign(twin=scored[0].risk).to_csv(tmp_path / "twins.csv", index=False)
    page = judge_columns(analyst, tmp_path / "twins.csv", "bad", "risk", "twin")
    show_tab(analyst, "Deciles")
    for at, name in enumerate(("risk", "twin")):
        analyst.choose(page.headline.focus, name)
        image = page.charts.cards[0].view.grab().toImage()
        inks = [pixels_of(image, theme.series_colour(colour)) for colour in (at, 1 - at)]
        assert inks[0] > 3 * inks[1]
        assert page.tables.whose.text() == name
    assert page.charts.cards[1].view.legend.names == ["risk", "twin", "Events", "Non-events"]


def test_a_cross_validation_can_be_cancelled(analyst, modelled):
    analyst.choose(modelled.sources.method, "Leave-one-out")
    QTest.mouseClick(modelled.sources.cross_validate, LEFT)
    task = analyst.session.tasks.running["folds"]
    analyst.wait_until(lambda: task.done >= 2)
    assert task.total == 2400
    analyst.window.progress.cancel()
    analyst.settle()
    assert [entry.name for entry in modelled.comparison.entries] == ["Training"]


@pytest.mark.parametrize(
    ("name", "target", "variable", "cut", "metric", "least"),
    [
        ("hmeq", "Default", "DEBTINC", "37.5", "Gini", 0.78),
        ("corporate_rating", "Rating", "debtRatio", "0.555", "Weighted F1", 0.33),
        ("ames", "Sale_Price", "Gr_Liv_Area", "1555", "R²", 0.8),
    ],
)
def test_from_a_file_through_hand_edited_bins_to_folds(
    analyst, shared_data, name, target, variable, cut, metric, least
):
    def add_cut(text):
        bins = analyst.go_to("Bins")
        analyst.click_cell(bins.variables.table, variable, "Variable")
        analyst.type(bins.bench.new_cut, text)

    analyst.open(shared_data / f"{name}.csv")
    analyst.choose_target(target)
    add_cut(cut)
    page = analyst.go_to("Evaluate")
    assert "no model yet" in page.placeholder.text
    analyst.click(page.placeholder.button)
    analyst.click(page.sources.cross_validate)
    assert analyst.read(page.tables.view, "Fold")[:2] == ["Mean", "Std dev"]
    assert float(analyst.read(page.tables.view, metric)[0]) > least
    assert f"hand-set bins of '{variable}'" in page.notices.text
    names = analyst.read(show_tab(analyst, "Side by side"), "Predictions")
    assert names[:2] == ["Training", "5-fold CV"]
    assert names[2].startswith("Baseline")
    card = page.charts.cards[0]
    for at in range(card.choice.count()):
        analyst.choose(card.choice, card.choice.itemText(at))
        image = card.view.grab().toImage()
        inks = theme.LIGHT.accent, theme.series_colour(0), theme.series_colour(1)
        assert sum(pixels_of(image, ink) for ink in inks) > 40, card.choice.itemText(at)

    add_cut(f"{cut}5" if "." in cut else f"{cut}.5")
    analyst.go_to("Evaluate")
    if variable in analyst.project.model.names:
        assert "out of date" in page.placeholder.text
    else:
        assert "its scores stand" in page.notices.text
    assert "run it again" in page.sources.fold_problem.text
