"""The change log, and the reasons that the analyst gives."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.layout import column, label, plain_tip, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.project.change_log import with_note, with_reason

_USUAL_REASONS = (
    "Matches credit policy",
    "Easier to explain",
    "More stable over time",
    "Keeps the expected trend",
    "Too few rows to stand alone",
    "Holds better in validation",
)


class ChangesTab(QWidget):
    """Newest first. A reason goes to the selected entries, or else the variable's last one."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._offered: list[str] = []
        self.reason = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.reason.setAccessibleName("Reason")
        self.reason.setToolTip(plain_tip("Type a reason and press Enter, or pick one (R)."))
        self.reason.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        field = self.reason.lineEdit()
        assert field is not None
        field.setPlaceholderText("Why? For the selected changes, or else the last")
        field.editingFinished.connect(lambda: self._give(field.text()))
        self.reason.textActivated.connect(self._give)
        self.everything = QCheckBox("All variables")
        self.everything.clicked.connect(self._follow)
        self.table = TableView("Changes")
        self.table.fitting.wrap(*range(1, 7))  # all but the time
        top = row(label("Reason"), self.reason, self.everything, margin=4)
        top.setStretch(1, 1)
        self.detail = label(role="muted", wrap=True)
        self.detail.setMargin(4)
        self.detail.hide()
        self.table.selectionModel().selectionChanged.connect(self._show_detail)
        self.setLayout(column(top, self.table, self.detail, spacing=0))
        editor.settled.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _give(self, reason: str, entries: list[int] | None = None) -> None:
        session, name = self._editor.session, self._editor.name
        if entries is None and (name is None or not self.reason.currentText().strip()):
            return
        project = session.project
        own = [at for at, change in enumerate(project.changes) if change.variable == name]
        entries = entries or self.table.selected or own[-1:]
        for at in entries:
            project = with_reason(project, at, reason)
        self.reason.setCurrentIndex(-1)
        self.reason.clearEditText()
        if self.reason.hasFocus():
            self._editor.focus_wanted.emit()
        session.commit(
            "give a reason", project if entries else with_note(project, name or "", reason)
        )

    def _show_detail(self) -> None:
        """The selected entry in full, however long it is."""
        changes, chosen = self._editor.session.project.changes, self.table.selected
        self.detail.setVisible(len(chosen) == 1)
        if len(chosen) == 1:
            one = changes[chosen[0]]
            step = "  →  ".join(filter(None, (one.before, one.after)))
            self.detail.setText(f"{one.action}: {step}" if step else one.action)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        changes, name = self._editor.session.project.changes, self._editor.name
        earlier = (change.reason for change in reversed(changes) if change.reason)
        offered = list(dict.fromkeys([*earlier, *_USUAL_REASONS]))[:20]
        if offered != self._offered:
            self._offered = offered
            self.reason.clear()
            self.reason.addItems(offered)
            self.reason.setCurrentIndex(-1)
        every = self.everything.isChecked()

        def effect(at: int) -> str:
            strength = changes[at].strength
            return f"{strength[1] - strength[0]:+z.4f}" if strength else ""

        fields = [
            Field(
                "Time", lambda at: changes[at].local_time[5:], 9.5, tip=lambda at: changes[at].time
            ),
            *([Field("Variable", lambda at: changes[at].variable, 11)] if every else []),
            Field("Action", lambda at: changes[at].action, 10),
            Field("Before", lambda at: changes[at].before),
            Field("After", lambda at: changes[at].after),
            Field(
                "Effect", effect, 6.5, True, "The change in IV, or its like, on the training rows."
            ),
            Field(
                "Reason",
                lambda at: changes[at].reason,
                editable=lambda _: True,
                edit=lambda at, text: self._give(text, [at]),
            ),
        ]
        shown = [at for at, change in enumerate(changes) if every or change.variable in (name, "")]
        self.table.show_rows(fields, shown[::-1])
        self._show_detail()
