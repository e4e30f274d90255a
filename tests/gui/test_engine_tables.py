"""The window on a table that stays where it lies. `server` fails a query on the window's thread."""

import os
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from scoredesk.core.samples import Sample
from scoredesk.engines import addresses
from scoredesk.gui.pages.bins.evidence import Layer
from scoredesk.gui.pages.connecting import PasswordDialog
from scoredesk.gui.pages.model.coefficients import CoefficientsTab
from scoredesk.gui.pages.model.variables import VariablesTab
from scoredesk.io.tables import limits
from scoredesk.jobs.open import dataset_of
from scoredesk.project.settings import on_sample
from tests.engines.accounts import accounts
from tests.gui.analyst import LEFT, NO_KEY
from tests.gui.editing import Hands
from tests.gui.server import ADDRESS
from tests.gui.test_random_run import Monkey, check_counts
from tests.gui.working import autosaved, home, menu, refocus  # noqa: F401
from tests.io.runs import FULL_RUNS

ROWS = 12_000
KEPT = ["account_id", "month", "bureau", "age", "home", "bad"]


@pytest.fixture
def table(server, monkeypatch):
    """`balance` has too many values to list, so it is counted on a grid."""
    monkeypatch.setattr("scoredesk.engines.resolution.MOST_VALUES", 2000)
    frame = accounts(ROWS)[KEPT]
    frame["balance"] = np.random.default_rng(1).normal(500, 90, ROWS) + 60 * frame.bad.fillna(0)
    server.put("accounts", frame)
    return frame


def choose_table(analyst):
    dialog = QApplication.activeModalWidget()
    analyst.type(dialog.address.lineEdit(), ADDRESS)
    analyst.wait_until(lambda: not dialog.tasks.running)
    analyst.click_cell(dialog.tables, ("main", "accounts"), "Table")
    return dialog


def open_table(analyst):
    analyst.click(analyst.window.welcome.database_button)
    dialog = choose_table(analyst)
    analyst.click(dialog.sample_button)
    analyst.type(dialog.sample_rows.lineEdit(), "2000")
    analyst.click(dialog.confirm_button)
    assert analyst.session, analyst.window.banner.text
    refocus(analyst)


@pytest.fixture
def hands(analyst, table):
    open_table(analyst)
    analyst.choose_target("bad")
    return Hands(analyst)


def census(analyst, table):
    """Each row's sample, as the whole table gives it in memory."""
    return dataset_of(table).assignment(on_sample(analyst.project))


def training(analyst, table):
    return table.iloc[census(analyst, table).rows(Sample.TRAINING)]


def assert_counts(hands, table):
    column = training(hands.analyst, table)[hands.page.editor.name]
    expected = [f"{n:,}" for n in np.bincount(np.digitize(column, hands.bins.cuts))]
    assert hands.analyst.read(hands.bench.table, "Count")[: len(expected)] == expected


def visit(analyst, tabs):
    for at in filter(tabs.isTabVisible, range(tabs.count())):
        analyst.click(tabs, tabs.tabRect(at).center())


def bar(analyst):
    return analyst.window.workspace.engine_bar


def test_every_page_counts_all_the_rows_and_says_what_rests_on_the_sample(analyst, hands, table):
    sizes = census(analyst, table).shown_sizes(analyst.project)
    at_hand = len(analyst.session.dataset.frame)
    sample = f"a sample of {at_hand:,} of the 12,000 rows"
    assert 1500 < at_hand < 2500
    assert analyst.window.windowTitle().startswith("main.accounts")

    page = analyst.go_to("Data")
    assert f"{at_hand:,} rows at hand · the rows lie at {ADDRESS}" in page.facts.text()
    assert sample in page.lower_pane.sample.text()
    assert analyst.read(page.samples.sizes, "Rows") == [f"{n:,}" for n in sizes.values() if n]
    assert f"of {ROWS - sizes[Sample.TEST]:,} rows" in page.described.text()
    outcomes = training(analyst, table).bad.value_counts().sort_index()
    assert analyst.read(page.target.values, "Rows") == [f"{n:,}" for n in outcomes]
    assert (page.samples.way.currentText(), page.samples.way.findText("Stratified")) == (
        "Stable hash",
        -1,
    )
    assert page.samples.hash_by.currentText() == "account_id"
    visit(analyst, page.lower_pane.tabs)
    assert analyst.read(page.waterfall.table, "Rows")[0] == "12,000"

    analyst.go_to("Bins")
    hands.show("balance")
    assert_counts(hands, table)
    assert "on a grid of" in hands.bench.facts.text()
    for box in hands.panel.layers.values():
        hands.tick(box)
    assert sample in hands.panel.sample.text()
    assert hands.panel.sample.isVisible()
    visit(analyst, hands.bench.tabs)
    hands.show("bureau")
    binners = hands.tab("Binners").table
    learnt, held = (
        float(analyst.read(binners, f"{one} IV")[0]) for one in ("Training", "Held-out")
    )
    assert held == pytest.approx(learnt, rel=0.35)

    page = analyst.go_to("Model")
    analyst.click(page.fit_button)
    assert f"{len(training(analyst, table)):,} training rows" in page.facts.text()
    assert sample in page.stack.tab(VariablesTab).sample.text()
    assert not page.commands["infer"].isEnabled()
    assert "All the Rows in Memory" in page.commands["infer"].text()
    visit(analyst, page.tabs)
    assert sample in page.stack.tab(CoefficientsTab).caveat.text()

    page = analyst.go_to("Evaluate")
    assert page.comparison is not None
    boxes = [box.text() for box in page.sources.sample_boxes.values()]
    assert f"Test ({sizes[Sample.TEST]:,}, sealed)" in boxes
    for title in ("Export", "Monitor"):
        analyst.go_to(title)
    assert (analyst.window.banner.text, bar(analyst).text) == ("", "")


def test_a_drag_a_merge_and_an_undo_wait_for_no_query(analyst, hands, table, server):
    hands.show("balance")
    before, server.held = hands.bins, True
    start = hands.on_cut(1)
    end = (start + hands.on_cut(2)) / 2
    analyst.hold_and_move(hands.surface, start, end)
    QTest.mouseRelease(hands.surface, LEFT, NO_KEY, end)
    assert hands.bins.cuts[1] > before.cuts[1]
    assert_counts(hands, table)
    QTest.mouseClick(hands.surface, LEFT, NO_KEY, hands.on_cut(0))
    QTest.keyClick(hands.chart, Qt.Key.Key_Delete)
    assert hands.bins.regular == before.regular - 1
    assert_counts(hands, table)
    for _ in range(2):
        QTest.keyClick(hands.chart, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert hands.bins == before
    assert not analyst.project.pending
    assert_counts(hands, table)


def test_a_cut_inside_a_step_is_recounted_and_the_editor_keeps_its_place(
    analyst, hands, table, server
):
    hands.show("balance")
    editor, listed, server.held = hands.page.editor, list(hands.page.variables.names), True
    QTest.keyClicks(hands.bench.new_cut, "512.34567\r")
    analyst.wait_until(lambda: server.waiting)
    assert hands.variable.stale
    assert hands.chart.isVisible()
    assert "approximate" in hands.bench.facts.text()
    assert hands.page.variables.names == listed
    server.held = False
    analyst.settle()
    assert (editor.name, editor.cuts[editor.cut]) == ("balance", 512.34567)
    assert "counted on a grid" in hands.bench.facts.text()
    assert_counts(hands, table)


def test_the_validation_rows_are_counted_again_for_a_cut_inside_a_step(analyst, hands, table):
    hands.show("balance")
    analyst.click(hands.page.panel.layers[Layer.VALIDATION])
    held = table["balance"].iloc[census(analyst, table).rows(Sample.VALIDATION)]
    # Just under a row's own value, which its step would put below the cut.
    cut = round(held.sort_values().iloc[len(held) // 2] - 1e-5, 5)
    analyst.type(hands.bench.new_cut, str(cut))
    assert cut in hands.bins.cuts
    expected = np.bincount(np.digitize(held, hands.bins.cuts)).tolist()
    for computed in (hands.page.evidence.validation, hands.bench.table._held):
        assert computed.value.tally(hands.bins).count[: len(expected)].tolist() == expected


@pytest.mark.parametrize("how", ["lost", "cancelled"])
def test_a_stopped_query_is_told_once_loses_nothing_and_is_tried_again(
    analyst, hands, table, server, how
):
    hands.show("age")
    analyst.type(hands.bench.new_cut, "41")
    cuts, page = hands.bins.cuts, analyst.go_to("Data")
    server.down, server.held = how == "lost", how == "cancelled"
    page.samples.shares.selectAll()
    QTest.keyClicks(page.samples.shares, "70/30\r")
    if how == "cancelled":
        analyst.wait_until(lambda: server.waiting and analyst.window.progress.isVisible())
        QTest.mouseClick(analyst.window.progress.cancel_button, LEFT)
    analyst.settle()
    analyst.wait_until(lambda: not server.waiting)
    asked = len(server.asked)
    for title in ("Bins", "Model", "Evaluate", "Export", "Data"):
        analyst.go_to(title)
    assert len(server.asked) == asked
    assert how in bar(analyst).text
    assert (analyst.window.banner.text, page.problem.text) == ("", "")
    assert not any(one.failure for one in analyst.project.variables.values())

    server.down = server.held = False
    analyst.click(bar(analyst).button)
    analyst.go_to("Bins")
    assert (bar(analyst).text, hands.bins.cuts, analyst.project.split.test) == ("", cuts, 0.3)
    assert_counts(hands, table)


def test_a_changed_table_offers_the_recount(analyst, hands, table, server):
    server.put("accounts", table[:9000])
    analyst.type(analyst.go_to("Data").samples.shares, "70/30")
    assert "It had 12,000 rows, and has 9,000" in bar(analyst).text
    asked = analyst.will_answer("Recount")
    analyst.click(bar(analyst).button)
    assert "main.accounts is not the data" in asked[0]
    assert (bar(analyst).text, analyst.project.data.rows) == ("", 9000)
    hands = Hands(analyst)
    hands.show("age")
    assert_counts(hands, table[:9000])


def test_random_actions_count_all_the_rows(analyst, hands, table, home, tmp_path):  # noqa: F811
    monkey = Monkey(analyst, int(os.environ.get("SCOREDESK_SEED", 1)), tmp_path)
    whole = dataset_of(table)
    checked = 0
    for step in range(600 if FULL_RUNS else 40):
        monkey.act()
        assert not (home / "errors.log").exists(), (home / "errors.log").read_text()
        assert not bar(analyst).text, step
        if analyst.session.assignment is not None:
            project = on_sample(analyst.project)
            assignment = whole.assignment(project)
            assert analyst.session.assignment.sizes == assignment.sizes
            checked += check_counts(
                SimpleNamespace(project=project, dataset=whole, assignment=assignment)
            )
        elif step % 20 == 0:
            analyst.choose_target("bad")
    assert checked > 40


def will_type_password(analyst, password):
    timer = QTimer(analyst.window, interval=10)

    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), PasswordDialog):
            timer.stop()
            QTest.keyClicks(dialog.password, f"{password}\r")

    timer.timeout.connect(answer)
    timer.start()


@pytest.mark.parametrize("how", ["saved", "recovered"])
def test_a_project_connects_only_once_agreed_and_holds_no_rows(
    analyst,
    hands,
    server,
    tmp_path,
    home,  # noqa: F811
    how,
):
    analyst.click(analyst.go_to("Model").fit_button)
    autosaved(analyst)
    assert not [one for one in home.rglob("*") if one.suffix in (".parquet", ".feather", ".arrow")]
    before, path = analyst.project, tmp_path / "work" / "card.scoredesk"
    if how == "saved":
        path.parent.mkdir()
        analyst.window.files.save_to(path)
        analyst.settle()
        assert list(path.parent.iterdir()) == [path]
    else:
        analyst.window.files.autosave.hand_over().release()
    analyst.window.show_session(None)
    addresses._agreed.clear()
    server.password, server.connections = "s3cret", 0

    if how == "saved":
        asked = analyst.will_answer("Not now")
        analyst.open(path)
    else:
        asked = analyst.will_answer("Recover", "Not now")
        menu(analyst, "recover")
    assert f"Address: {ADDRESS}\nTable: 'main.accounts'\n" in asked[-1]
    assert (server.connections, analyst.session.has_data) == (0, False)
    assert analyst.page.editor.binning is not None
    assert analyst.session.card is not None

    analyst.will_answer("Connect")
    will_type_password(analyst, "s3cret")
    analyst.click(bar(analyst).button)
    assert (analyst.session.has_data, bar(analyst).text) == (True, "")
    assert analyst.project.variables == before.variables
    assert analyst.session.unsaved == (how == "recovered")


def test_a_table_is_scored_into_a_table_or_a_file(
    analyst, hands, table, server, tmp_path, monkeypatch
):
    monkeypatch.setattr(QFileDialog, "selectFile", lambda *_: None)
    page = analyst.go_to("Model")
    analyst.click(page.fit_button)
    server.put("accounts_scored", pd.DataFrame({"precious": [1]}))

    def score(button, answer):
        analyst.click(page.table_button)
        analyst.click(choose_table(analyst).confirm_button)
        pressed = getattr(QApplication.activeModalWidget(), button)
        pressed.pressed.connect(lambda: asked.append(analyst.will_answer(answer)))
        analyst.click(pressed)
        assert not page.problem.text
        return server.database.sql("FROM accounts_scored").df()

    asked = []
    assert list(score("table_button", "Cancel")) == ["precious"]
    assert "There is a table main.accounts_scored already. Replace it?" in asked[0][0]
    in_table = score("table_button", "Replace")
    assert "Scored 12,000 rows into the table main.accounts_scored" in page.scoring.result.text
    score("file_button", tmp_path / "scores.csv")
    assert sorted(pd.read_csv(tmp_path / "scores.csv").score) == sorted(in_table.score)


def test_a_file_that_would_not_fit_is_offered_in_place(analyst, tmp_path, monkeypatch):
    accounts(3000).to_parquet(tmp_path / "large.parquet")
    monkeypatch.setattr(limits, "MOST_ROWS", 2999)
    monkeypatch.setattr("scoredesk.engines.opening.SAMPLE_ROWS", 1000)
    monkeypatch.setattr("scoredesk.engines.opening._FEWEST_ROWS", 1000)
    asked = analyst.will_answer("Open it in place")
    analyst.open(tmp_path / "large.parquet")
    assert "over 2,999 rows" in asked[0]
    assert (analyst.project.data.rows, analyst.project.data.sampled) == (3000, True)
    assert "counted in place by DuckDB" in analyst.page.facts.text()
    assert analyst.page.options_button.isHidden()


def test_a_dropped_folder_of_csv_files_is_one_table(analyst, tmp_path):
    (folder := tmp_path / "months").mkdir()
    for part in range(2):
        accounts(200, part)[KEPT].to_csv(folder / f"{part}.csv", index=False)
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(folder))])
    analyst.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, LEFT, NO_KEY))
    analyst.wait_until(lambda: analyst.session)
    assert (analyst.project.data.rows, analyst.project.data.name) == (400, "months")
