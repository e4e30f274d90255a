"""What an export will hold: its code, or a report's contents."""

from functools import partial
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFontDatabase, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from scoredesk.exports.formats import FORMATS, Request
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets import theme
from scoredesk.gui.widgets.banner import Placeholder
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.export_code import code_for
from scoredesk.project.state import Project
from scoredesk.report.build import build_report
from scoredesk.runtime.parallel import Progress

# A section's depth, title and summary.
Line: TypeAlias = tuple[int, str, str]

_MOST_LETTERS = 200_000
_FIELDS = (
    Field("Section", lambda line: "    " * line[0] + line[1], 24, bold=lambda line: not line[0]),
    Field("What it holds", lambda line: line[2], colour=lambda _: "muted"),
)


class Obstacle(NamedTuple):
    """Why there is nothing to show, and the page that mends it."""

    title: str
    text: str
    page: PageId | None = None


class _MutedComments(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if text.lstrip().startswith(("--", "#", "<Annotation>")):
            self.setFormat(0, self.currentBlock().length(), QColor(theme.colours().muted))


class Preview(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._content = Computed[str | list[Line]](session.tasks, "preview", self._show)
        self.placeholder, self.contents = Placeholder(), TableView("The report's contents")
        self.code = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setAccessibleName("The code to be exported")
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self._comments = _MutedComments(self.code.document())
        for view in (self.placeholder, self.contents, self.code):
            self.addWidget(view)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._comments.rehighlight()

    def explain(self, obstacle: Obstacle) -> None:
        self._content.drop()
        title, text, page = obstacle
        go = partial(self._session.page_wanted.emit, page) if page else None
        self.placeholder.say(title, text, f"Go to {page}", go)
        self.setCurrentWidget(self.placeholder)

    def show_export(self, project: Project, request: Request) -> None:
        dataset = self._session.dataset if self._session.has_data else None

        def job(progress: Progress) -> str | list[Line]:
            if FORMATS[request.format].scores:
                return code_for(project, dataset, request)
            report = build_report(
                project, dataset, bins_only=request.bins_only, outline=True, progress=progress
            )
            return [
                (depth, one.title, one.summary or report.title)
                for section in report.sections
                if section.printable or request.format == "xlsx"
                for depth, one in ((0, section), *((1, part) for part in section.parts))
            ]

        self._content.want((project, request), job)
        if self._content.waiting:
            self.placeholder.say("Preparing the preview…")
            self.setCurrentWidget(self.placeholder)

    def _show(self) -> None:
        content = self._content.value
        if content is None:
            self.placeholder.say("This cannot be exported", self._content.problem)
        elif isinstance(content, str):
            rest = "\n\n… The exported file goes on." if len(content) > _MOST_LETTERS else ""
            self.code.setPlainText(content[:_MOST_LETTERS] + rest)
            self.setCurrentWidget(self.code)
        else:
            self.contents.show_rows(_FIELDS, content)
            self.setCurrentWidget(self.contents)
