"""Filling in a report's title, author, purpose and sign-offs."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, plain_tip, row
from scoredesk.project.document import Document, SignOff

_USUAL_ROLES = ("Developer", "Validator", "Approver")


class DocumentDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Report Details")
        self._session, document = session, session.project.document
        self.title, self.author, self.version = (
            QLineEdit(text) for text in (document.title, document.author, document.version)
        )
        self.title.setPlaceholderText("By default, the kind of report and the target")
        self.purpose = QPlainTextEdit(tabChangesFocus=True)
        self.purpose.setPlainText(document.purpose)
        self.purpose.setPlaceholderText("What the model is for, and for whom")
        self.signers = self._signer_fields(document)
        grid = QGridLayout()
        for place, title in enumerate(("Role", "Name", "Date")):
            grid.addWidget(label(title, "muted"), 0, place)
            for line, fields in enumerate(self.signers, 1):
                fields[place].setAccessibleName(f"{title} {line}")
                grid.addWidget(fields[place], line, place)
        self.ratings = QCheckBox("Give the customary rating scales")
        self.ratings.setToolTip(plain_tip("Words such as 'acceptable' for the Gini, KS and AUC."))
        self.ratings.setChecked(document.ratings)
        self.problem, keep = Banner(), button("Keep", self._keep, "primary")
        texts = {"Title": self.title, "Author": self.author, "Version": self.version}
        self.lay_out(
            form({**texts, "Purpose": self.purpose}),
            label("Sign-off", "heading"),
            label("A line needs only its role. The rest can be filled in on paper.", "muted"),
            grid,
            self.ratings,
            self.problem,
            row(STRETCH, button("Cancel", self.reject), keep),
            size=(560, 480),
        )
        keep.setDefault(True)
        self.title.setFocus()

    @staticmethod
    def _signer_fields(document: Document) -> list[list[QLineEdit]]:
        """Those that are set, and always an empty line."""
        lines = [[QLineEdit(text) for text in vars(one).values()] for one in document.sign_offs]
        taken = {one.role for one in document.sign_offs}
        hints = [role for role in _USUAL_ROLES if role not in taken]
        for hint in (*hints, ""):
            role = QLineEdit(placeholderText=hint and f"such as {hint}")
            lines.append([role, QLineEdit(), QLineEdit()])
        return lines

    def _keep(self) -> None:
        typed = ([field.text().strip() for field in fields] for fields in self.signers)
        try:
            document = Document(
                self.title.text().strip(),
                self.author.text().strip(),
                self.version.text().strip(),
                self.purpose.toPlainText().strip(),
                tuple(SignOff(*line) for line in typed if any(line)),
                self.ratings.isChecked(),
            )
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        self._session.commit("describe report", replace(self._session.project, document=document))
        self.accept()
