from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from scoredesk.gui.pages.database_dialog import DatabaseDialog, recent_addresses
from scoredesk.project.engine_table import EngineTable
from tests.engines.accounts import accounts
from tests.gui.server import ADDRESS


def opened(analyst, chosen, **keywords):
    dialog = DatabaseDialog(analyst.window, "Open", chosen.append, **keywords)
    dialog.open()
    return dialog


def answered(analyst, dialog):
    analyst.wait_until(lambda: not dialog.tasks.running)


def test_a_table_is_found_previewed_and_chosen_and_no_password_is_kept(analyst, server):
    server.put("accounts", accounts(300))
    server.put("branches", accounts(5)[["home"]])
    server.password, chosen = "s3cret", []
    dialog = opened(analyst, chosen, sampled=True)
    analyst.type(dialog.address.lineEdit(), ADDRESS)
    answered(analyst, dialog)
    assert dialog.message.text == "The server asks for a password."
    assert dialog.password.echoMode() is QLineEdit.EchoMode.Password
    assert not dialog.confirm_button.isEnabled()
    assert recent_addresses() == []

    analyst.type(dialog.address.lineEdit(), ADDRESS.replace("@", ":s3cret@"))
    answered(analyst, dialog)
    assert dialog.address.currentText() == ADDRESS
    assert analyst.read(dialog.tables, "Table") == ["main.accounts", "main.branches"]
    server.database.execute("CREATE SCHEMA unlisted; CREATE TABLE unlisted.one AS SELECT 7 AS a")
    analyst.type(dialog.search, "unlisted.one")
    answered(analyst, dialog)
    assert analyst.read(dialog.rows, "a") == ["7"]
    analyst.type(dialog.search, "ACC")
    answered(analyst, dialog)
    assert analyst.read(dialog.tables, "Table") == ["main.accounts"]
    assert analyst.read(dialog.rows, "account_id")[:4] == ["1000", "1000", "1000", "1001"]

    assert dialog.sample_rows.isHidden()
    analyst.click(dialog.sample_button)
    analyst.type(dialog.sample_rows.lineEdit(), "5000")
    analyst.click(dialog.confirm_button)
    assert chosen == [EngineTable(ADDRESS, ("main", "accounts"), 5000)]
    assert recent_addresses() == [ADDRESS]
    assert "s3cret" not in repr([QSettings().value(key) for key in QSettings().allKeys()])


def test_it_connects_only_when_asked_and_stopping_ends_the_query(analyst, server):
    dialog = opened(analyst, [], near=EngineTable(ADDRESS, ("accounts",)))
    assert dialog.address.currentText() == ADDRESS
    assert not dialog.tasks.running
    server.held = True
    analyst.click(dialog.connect_button)
    analyst.wait_until(lambda: server.waiting and dialog.progress.isVisible())
    QTest.mouseClick(dialog.progress.cancel_button, Qt.MouseButton.LeftButton)
    analyst.wait_until(lambda: not server.waiting)
    assert server.connections == 1
    assert not dialog.message.text
