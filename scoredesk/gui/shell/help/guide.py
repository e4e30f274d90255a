"""The offline guide."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QFontDatabase,
    QImage,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit, QWidget

from scoredesk.gui.shell.help.manual import Topic, docs_folder, read_topics
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import search_box
from scoredesk.gui.widgets.layout import card, column, row
from scoredesk.gui.widgets.table import Field, TableView

_PAGE_MARGIN = 20
_STYLE = """
h1, h2, h3 {{ font-weight: 600; }}
h2, h3 {{ margin-top: 20px; margin-bottom: 6px; }}
p, li {{ line-height: 120%; }}
p.picture {{ line-height: 100%; }}
a {{ color: {accent}; }}
code, pre {{ font-family: "{fixed}", monospace; }}
pre {{ white-space: pre-wrap; margin: 0; }}
table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 8px; }}
th, td {{ border-bottom: 1px solid {line}; padding: 4px 8px; }}
th {{ text-align: left; color: {muted}; font-weight: 600; }}
td.code {{ background-color: {window}; border-bottom: 0; padding: 10px; }}
"""


class Reader(QTextBrowser):
    """One page at a time, with its pictures fitted to the width."""

    topic: Topic | None = None
    _drawn_width = 0

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        self.setAccessibleName("Page")
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.document().setDocumentMargin(_PAGE_MARGIN)

    def show_topic(self, topic: Topic) -> None:
        self.topic, self._drawn_width = topic, self.viewport().width()
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.document().clear()  # of the pictures that were scaled for another width
        self.document().setDefaultStyleSheet(_STYLE.format(fixed=fixed, **asdict(theme.colours())))
        self.setHtml(topic.html)

    def mark(self, sought: str) -> None:
        """Highlight each place where this text stands, and go to the first."""
        marks, cursor = [], QTextCursor(self.document())
        while sought and not (cursor := self.document().find(sought, cursor)).isNull():
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(QColor(theme.colours().selection))
            marks.append(mark)
        self.setExtraSelections(marks)
        if marks:
            self.setTextCursor(marks[0].cursor)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage | None:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        image = QImage(str(docs_folder() / QUrl(name).path()))
        if image.isNull():
            return None
        ratio = self.devicePixelRatio()
        width = min(image.width(), max(self.viewport().width() - 2 * _PAGE_MARGIN - 2, 100))
        image = image.scaledToWidth(int(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.viewport().width() != self._drawn_width:
            self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange:
            self._redraw()

    def _redraw(self) -> None:
        if self.topic is not None:
            place = self.verticalScrollBar().value()
            self.show_topic(self.topic)
            self.verticalScrollBar().setValue(place)


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "ScoreDesk Guide")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._topics = read_topics()
        self.search = search_box("Search the guide", self._search)
        self.contents, self.reader = TableView("Contents"), Reader()
        self.contents.horizontalHeader().hide()
        self.contents.setSelectionMode(TableView.SelectionMode.SingleSelection)
        side = card(column(self.search, self.contents, margin=6))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 32))
        self.lay_out(row(side, card(column(self.reader, margin=2))), size=(1120, 800))
        self.contents.selectionModel().selectionChanged.connect(self._show_selected)
        self.reader.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self._search()

    def show_page(self, name: str) -> None:
        for topic in self._topics:
            if topic.path.name == name:
                self.search.clear()
                self.contents.select_items([topic])

    def _search(self) -> None:
        sought = self.search.text().casefold()
        found = [topic for topic in self._topics if sought in topic.text.casefold()]
        self.contents.show_rows([Field("Page", lambda topic: topic.title)], found)
        self.contents.select_items([self.reader.topic] if self.reader.topic in found else found[:1])
        self.reader.mark(sought)

    def _find_next(self) -> None:
        if not self.reader.find(self.search.text()):
            self.reader.mark(self.search.text())

    def _show_selected(self) -> None:
        for topic in self.contents.selected:
            if topic is not self.reader.topic:
                self.reader.show_topic(topic)
                self.reader.mark(self.search.text())

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        else:
            self.show_page(link.path())
            self.reader.scrollToAnchor(link.fragment())
