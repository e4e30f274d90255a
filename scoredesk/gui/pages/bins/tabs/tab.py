"""What the evidence tabs have in common."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from scoredesk.binning.evidence.study import Study
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.layout import label


class EvidenceTab(QWidget):
    """It works only while it shows, and not at each step of a drag."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._content = QWidget()
        self._faces = QStackedLayout(self)
        self._faces.addWidget(self.message)
        self._faces.addWidget(self._content)
        editor.settled.connect(self.follow)

    def set_content(self, layout: QLayout) -> None:
        self._content.setLayout(layout)

    def draw(self, study: Study) -> str:
        """Fill the content, or return what to say in its place."""
        raise NotImplementedError

    def stop(self) -> None:
        """Drop any job that is running for it."""

    def follow(self) -> None:
        if self.isVisible():
            study = self.editor.study
            lacking = "Counting…" if self.editor.totals else "This needs the variable's rows."
            instead = self.draw(study) if study else lacking
            self.message.setText(instead)
            self._faces.setCurrentIndex(not instead)

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()
