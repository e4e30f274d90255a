"""Choosing a table on a database server, with a look at its first rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.addresses import NeedsPassword, agree, is_agreed
from scoredesk.engines.engine import TableName
from scoredesk.engines.opening import SAMPLE_ROWS
from scoredesk.gui.tasks import Tasks
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Number, search_box
from scoredesk.gui.widgets.first_rows import FirstRows
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    card,
    column,
    label,
    plain_tip,
    row,
    splitter,
)
from scoredesk.gui.widgets.progress import TaskProgress
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.io.tables import DataTable
from scoredesk.jobs.engine_tables import preview, table_at, tables_at
from scoredesk.project.engine_table import FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS, EngineTable

_MOST_RECENT = 8
_EXAMPLES = "postgresql://user@host/database, or sc://host for Spark"
_SAMPLE_TIP = (
    "About so many rows are brought to this computer, and never saved. Counts, WoE and metrics "
    "are of all the rows, which stay where they lie."
)
_UNLISTED = "No listed table has that name. Press Enter to try it as typed."
_TABLES = [Field("Table", ".".join)]


def recent_addresses() -> list[str]:
    addresses: Any = QSettings().value("databases", [], list)
    return list(addresses)


def _remember(address: str) -> None:
    addresses = dict.fromkeys([address, *recent_addresses()])
    QSettings().setValue("databases", list(addresses)[:_MOST_RECENT])


class DatabaseDialog(Dialog):
    """`chosen` gets the table, whose address is by then agreed to, once the dialog has closed.

    It starts at the place `near`, and connects unasked only if the analyst has agreed to that.
    `verb` is its button's text. A job that takes no sample of the rows leaves `sampled` False.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        chosen: Callable[[EngineTable], object],
        verb: str = "Open",
        *,
        near: EngineTable | None = None,
        sampled: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self._chosen, self._connected = chosen, ""
        self._names: list[TableName] = []
        self.tasks = Tasks(self)
        self.address = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.address.addItems(recent_addresses())
        self.address.setCompleter(None)  # type: ignore[arg-type]  # it would finish a short address
        self.address.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.address.setAccessibleName("Address")
        self.address.setToolTip(plain_tip(f"Such as {_EXAMPLES}."))
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.password.setPlaceholderText("If the server asks")
        self.password.setAccessibleName("Password")
        self.password.setToolTip("It is kept in memory until ScoreDesk closes, and never saved.")
        self.password.setFixedWidth(170)
        self.connect_button, self.message = button("Connect", self.list_tables), Banner()
        self.search = search_box("Find a table", self._show_tables)
        self.tables, self.rows, self.facts = TableView("Tables"), FirstRows(), ElidedLabel("muted")
        self.tables.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.tables.horizontalHeader().hide()
        self.sample_rows = Number(
            FEWEST_SAMPLE_ROWS,
            MOST_SAMPLE_ROWS,
            lambda: None,
            _SAMPLE_TIP,
            step=1000,
            suffix=" rows at hand",
            default="Automatic sample size",
        )
        self.sample_rows.setAccessibleName("Sample size")
        self.sample_rows.setGroupSeparatorShown(True)
        self.sample_rows.setMinimumWidth(200)
        self.sample_rows.show_value(None)
        self.sample_button = button("Sample size…", self._show_sample_size, "link")
        self.sample_button.setToolTip(plain_tip(_SAMPLE_TIP))
        self.confirm_button = button(verb, self.confirm, "primary")
        self.progress = TaskProgress()
        self.progress.watch(self.tasks)
        self.progress.cancel_button.setText("Stop")
        self._arrange()
        self.sample_rows.hide()
        self.sample_button.setVisible(sampled)
        self._listed("", [])
        self.address.setFocus()
        if near is not None and not near.embedded:
            self.address.setEditText(near.address)
            if is_agreed(near.address):
                self.list_tables()

    def _arrange(self) -> None:
        typed = self.address.lineEdit()
        assert typed is not None
        typed.setPlaceholderText(_EXAMPLES)
        for field in (typed, self.password):
            field.returnPressed.connect(self.list_tables)
        # What is listed must be of the address that shows.
        self.address.editTextChanged.connect(lambda _: self._listed("", []))
        self.search.returnPressed.connect(self._take_first)
        self.tables.selectionModel().selectionChanged.connect(self._preview)
        self.tables.activated.connect(self.confirm)
        self.finished.connect(self.tasks.stop_all)
        server = row(
            label("Address"), self.address, 4, label("Password"), self.password, self.connect_button
        )
        server.setStretchFactor(self.address, 1)
        sides: dict[QWidget, int] = {
            card(column(row(self.search, margin=4), self.tables, margin=2, spacing=0)): 3,
            card(column(row(self.facts, margin=8), self.rows, margin=2, spacing=0)): 7,
        }
        sample = self.sample_button, self.sample_rows
        cancel = button("Cancel", self.reject)
        buttons = row(*sample, STRETCH, self.progress, cancel, self.confirm_button)
        both = splitter(Qt.Orientation.Horizontal, sides)
        self.lay_out(server, self.message, both, buttons, size=(980, 600))

    def list_tables(self) -> None:
        self._listed("", [])
        if not self.address.currentText().strip():
            self.message.show_error(f"Give an address, such as {_EXAMPLES}.")
            return
        try:
            address = agree(self.address.currentText(), self.password.text() or None)
        except ScoreDeskError as error:
            self._failed(error)
            return
        self.address.setEditText(address)  # without any password that was typed in it
        self.message.hide()
        job, done = partial(tables_at, address), partial(self._listed, address)
        self.tasks.start("tables", "Connecting", job, done, self._failed)

    def confirm(self) -> None:
        if self.confirm_button.isEnabled():
            self.sample_rows.interpretText()
            size = int(self.sample_rows.number or 0)
            place = EngineTable(self._connected, self.tables.selected[0], size)
            self.accept()
            self._chosen(place)

    def _listed(self, address: str, names: list[TableName]) -> None:
        """No address means that no server has answered."""
        self.tasks.stop_all()
        self._connected, self._names = address, names
        self.search.setEnabled(bool(address))
        self._show_tables()
        if address:
            _remember(address)
            self.password.clear()  # or it would go to the next address too
            self.search.setFocus()

    def _show_tables(self) -> None:
        wanted, before = self.search.text().strip().casefold(), self.tables.selected
        shown = [name for name in self._names if wanted in ".".join(name).casefold()]
        self.tables.show_rows(_TABLES, shown)
        self.tables.select_items(before)
        if not self.tables.selected:
            self._preview()

    def _take_first(self) -> None:
        """Or else the name as typed: no list holds the folders that Spark can read."""
        if not self.tables.source.items:
            try:
                self.tables.show_rows(
                    _TABLES, [table_at(self._connected, self.search.text().strip())]
                )
            except ScoreDeskError as error:
                self._failed(error)
        self.tables.select_items(self.tables.source.items[:1])
        self.tables.setFocus()

    def _preview(self) -> None:
        self.tasks.drop("preview")
        self.rows.show_rows([], [])
        self.confirm_button.setEnabled(bool(self.tables.selected))
        if self.tables.selected:
            self.message.hide()
            self.facts.clear()
            job = partial(preview, self._connected, self.tables.selected[0])
            self.tasks.start("preview", "Reading its first rows", job, self._show, self._failed)
        elif not self._connected:
            self.facts.setText("Connect to list the tables. ScoreDesk only reads them.")
        elif not self._names:
            self.facts.setText("There is no table here that you may read.")
        else:
            shown = len(self.tables.source.items)
            self.facts.setText("Choose a table to see it." if shown else _UNLISTED)

    def _show(self, table: DataTable) -> None:
        rows, columns = table.frame.shape
        self.facts.setText(f"The first {rows:,} rows · {columns:,} columns")
        self.rows.show_table(table.frame)

    def _failed(self, error: ScoreDeskError) -> None:
        self.message.show_error(error)
        if isinstance(error, NeedsPassword):
            self.password.setFocus()
            self.password.selectAll()

    def _show_sample_size(self) -> None:
        self.sample_rows.usual = SAMPLE_ROWS
        self.sample_rows.show()
        self.sample_rows.setFocus()
        self.sample_button.hide()
