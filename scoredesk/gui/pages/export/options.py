"""The choice of format, and its options."""

from collections.abc import Callable

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QRadioButton, QWidget

from scoredesk.exports.formats import (
    DEFAULT_DIALECT,
    DEFAULT_TABLE,
    DIALECTS,
    FORMATS,
    NAME_CASES,
    NO_EXTRAS,
    Extras,
    Request,
    usual_name_case,
    usual_source,
)
from scoredesk.gui.widgets.fields import Choice, Number, Text
from scoredesk.gui.widgets.layout import column, form, label, plain_tip, row
from scoredesk.project.engine_table import EngineTable

# The tip of each column that a query can add, and what it says where the model has none.
_TIPS = {
    "probability": ("The probability of the event, or of each class.", "The model gives none."),
    "grade": ("The rating grade.", "The model has no rating grades."),
    "decision": ("Approve or decline, by the cut-off.", "The model has no cut-off."),
    "points": ("Each variable's points.", ""),
}


class ExtraColumns(QWidget):
    """What a query adds beside the score. A choice that the model cannot meet counts for none."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.boxes = {name: QCheckBox(name.capitalize()) for name in _TIPS}
        grid = QGridLayout()
        for at, box in enumerate(self.boxes.values()):
            box.clicked.connect(lambda: changed())
            grid.addWidget(box, *divmod(at, 2))
        tip = "How many reasons the query gives for each score."
        self.reasons = Number(1, 20, changed, tip, default="None")
        self.reasons.show_value(None)
        self.reasons.usual = 2
        self.reasons.setAccessibleName("Reasons")
        self._reasons_line = QWidget()
        self._reasons_line.setLayout(row(label("Reasons"), self.reasons))
        layout = column(label("Also give", "muted"), grid, self._reasons_line, spacing=4)
        layout.setContentsMargins(22, 4, 0, 2)
        self.setLayout(layout)
        self.possible = NO_EXTRAS
        self.hide()

    def offer(self, possible: Extras) -> None:
        self.possible = possible
        for name, box in self.boxes.items():
            can = getattr(possible, name)
            box.setEnabled(can)
            box.setChecked(can and box.isChecked())
            box.setVisible(can or possible.points)
            box.setToolTip(plain_tip(_TIPS[name][not can]))
        self._reasons_line.setVisible(bool(possible.reasons))

    @property
    def chosen(self) -> Extras:
        ticked = {name: box.isChecked() for name, box in self.boxes.items()}
        most = int(self.reasons.number or 0) if self.possible.reasons else 0
        return Extras(**ticked, reasons=most)


class Options(QWidget):
    """The dialect is remembered from one project to the next."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed = changed
        self._place: EngineTable | None = None
        self.formats = {key: QRadioButton(one.title) for key, one in FORMATS.items()}
        self.dialect = Choice(DIALECTS, self._keep_dialect, "The database that will run the query.")
        remembered = QSettings().value("dialect")
        self.dialect.show_value(remembered if remembered in DIALECTS else DEFAULT_DIALECT)
        tip = "The letter case in which the database holds the names of the table and its columns."
        self.name_case = Choice(NAME_CASES, lambda _: changed(), tip)
        self.name_case.show_value(usual_name_case(self.dialect.value))
        tip = "The table to score, such as loans or risk.loans."
        self.table = Text(DEFAULT_TABLE, lambda _: changed(), tip)
        self.extras = ExtraColumns(changed)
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
                    layout.addWidget(self.extras)
            layout.addLayout(column(8, self.clean_numbers if scores else self.bins_only))
        self.formats["html"].setChecked(True)
        group.buttonToggled.connect(lambda _, checked: checked and changed())
        self.setLayout(layout)

    @property
    def chosen(self) -> str:
        return next(key for key, radio in self.formats.items() if radio.isChecked())

    def follow(self, place: EngineTable | None) -> None:
        """A query is for the project's own engine and table, until others are chosen."""
        if place is not None and place != self._place:
            dialect, table = usual_source(place)
            self.dialect.show_value(dialect)
            self.name_case.show_value(usual_name_case(dialect))
            self.table.setText(table)
        self._place = place

    def offer(self, possible: Extras) -> None:
        """The further columns show only while a query is chosen."""
        self.extras.offer(possible)
        self.extras.setVisible(self.chosen == "sql" and possible != NO_EXTRAS)

    def request(self, key: str) -> Request:
        table = self.table.text().strip() or DEFAULT_TABLE
        return Request(
            key,
            self.dialect.value,
            table,
            self.bins_only.isChecked(),
            self.clean_numbers.isChecked(),
            self.name_case.value,
            self.extras.chosen if key == "sql" else NO_EXTRAS,
        )

    def _keep_dialect(self, dialect: str) -> None:
        QSettings().setValue("dialect", dialect)
        self.name_case.show_value(usual_name_case(dialect))
        self._changed()
