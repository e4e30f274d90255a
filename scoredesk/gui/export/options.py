"""The choice of format, and its options."""

from collections.abc import Callable

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton, QWidget

from scoredesk.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, DIALECTS, FORMATS, Request
from scoredesk.gui.widgets.fields import Choice, Text
from scoredesk.gui.widgets.layout import column, form, label, plain_tip


class Options(QWidget):
    """The dialect is remembered from one project to the next."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed = changed
        self.formats = {key: QRadioButton(one.title) for key, one in FORMATS.items()}
        self.dialect = Choice(DIALECTS, self._keep_dialect, "The database that will run the query.")
        remembered = QSettings().value("dialect")
        self.dialect.show_value(remembered if remembered in DIALECTS else DEFAULT_DIALECT)
        tip = "The table to score, such as loans or risk.loans, in the database's letter case."
        self.table = Text(DEFAULT_TABLE, lambda _: changed(), tip)
        self.bins_only = QCheckBox("Bin tables only")
        self.bins_only.setToolTip(plain_tip("Leave the model out of the page and the workbook."))
        self.bins_only.clicked.connect(lambda: changed())
        group, layout = QButtonGroup(self), column(spacing=2)
        for scores, heading in ((False, "Reports"), (True, "Scoring code")):
            layout.addSpacing(14 * scores)
            layout.addWidget(label(heading, "heading"))
            for key in (key for key, one in FORMATS.items() if one.scores is scores):
                about = label(FORMATS[key].description, "muted", wrap=True)
                about.setContentsMargins(22, 0, 0, 0)
                group.addButton(self.formats[key])
                layout.addLayout(column(6, self.formats[key], about, spacing=0))
                if key == "sql":
                    fields = form({"Dialect": self.dialect, "Table": self.table})
                    fields.setContentsMargins(22, 4, 0, 2)
                    layout.addLayout(fields)
            if not scores:
                layout.addLayout(column(8, self.bins_only))
        self.formats["html"].setChecked(True)
        group.buttonToggled.connect(lambda _, checked: checked and changed())
        self.setLayout(layout)

    @property
    def chosen(self) -> str:
        return next(key for key, radio in self.formats.items() if radio.isChecked())

    def request(self, key: str) -> Request:
        table = self.table.text().strip() or DEFAULT_TABLE
        return Request(key, self.dialect.value, table, self.bins_only.isChecked())

    def _keep_dialect(self, dialect: str) -> None:
        QSettings().setValue("dialect", dialect)
        self._changed()
