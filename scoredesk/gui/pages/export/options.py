"""The choice of format, and its options."""

from collections.abc import Callable

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton, QWidget

from scoredesk.exports.formats import (
    DEFAULT_DIALECT,
    DEFAULT_TABLE,
    DIALECTS,
    FORMATS,
    NAME_CASES,
    Request,
    usual_name_case,
)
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
        tip = "The letter case in which the database holds the names of the table and its columns."
        self.name_case = Choice(NAME_CASES, lambda _: changed(), tip)
        self.name_case.show_value(usual_name_case(self.dialect.value))
        tip = "The table to score, such as loans or risk.loans."
        self.table = Text(DEFAULT_TABLE, lambda _: changed(), tip)
        self.bins_only = QCheckBox("Bin tables only")
        self.bins_only.setToolTip(plain_tip("Leave the model out of the page and the workbook."))
        self.bins_only.clicked.connect(lambda: changed())
        self.clean_numbers = QCheckBox("The table holds clean numbers")
        tip = (
            "Write shorter code, which takes numbers as they are. Otherwise the code also reads "
            "them from text, as the data file writes them: 83.70%, $1,250 or N/A."
        )
        self.clean_numbers.setToolTip(plain_tip(tip))
        self.clean_numbers.clicked.connect(lambda: changed())
        group, layout = QButtonGroup(self), column(spacing=2)
        for scores, heading in ((False, "Reports"), (True, "Scoring code")):
            layout.addSpacing(14 if scores else 0)
            layout.addWidget(label(heading, "heading"))
            for key in (key for key, one in FORMATS.items() if one.scores is scores):
                about = label(FORMATS[key].description, "muted", wrap=True)
                about.setContentsMargins(22, 0, 0, 0)
                group.addButton(self.formats[key])
                layout.addLayout(column(6, self.formats[key], about, spacing=0))
                if key == "sql":
                    fields = form(
                        {"Dialect": self.dialect, "Table": self.table, "Names": self.name_case}
                    )
                    fields.setContentsMargins(22, 4, 0, 2)
                    layout.addLayout(fields)
            layout.addLayout(column(8, self.clean_numbers if scores else self.bins_only))
        self.formats["html"].setChecked(True)
        group.buttonToggled.connect(lambda _, checked: checked and changed())
        self.setLayout(layout)

    @property
    def chosen(self) -> str:
        return next(key for key, radio in self.formats.items() if radio.isChecked())

    def request(self, key: str) -> Request:
        table = self.table.text().strip() or DEFAULT_TABLE
        return Request(
            key,
            self.dialect.value,
            table,
            self.bins_only.isChecked(),
            self.clean_numbers.isChecked(),
            self.name_case.value,
        )

    def _keep_dialect(self, dialect: str) -> None:
        QSettings().setValue("dialect", dialect)
        self.name_case.show_value(usual_name_case(dialect))
        self._changed()
