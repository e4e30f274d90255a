"""What the window shows when no project is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from scoredesk.gui.shell.file_menu import Files
from scoredesk.gui.widgets.file_dialogs import recent_projects
from scoredesk.gui.widgets.layout import STRETCH, button, card, clear, column, label, plain_tip, row

SAMPLE_CREDIT = "Sample: German credit data, H. Hofmann, UCI Statlog (CC BY 4.0)."


class Welcome(QWidget):
    def __init__(self, files: Files, show_guide: Callable[[], object]) -> None:
        super().__init__()
        self._files = files
        self.open_button = button("Open data or a project…", files.ask_to_open, "primary")
        self.sample_button = button("Try the German credit sample", files.open_sample)
        self.guide_button = button("Read the guide", show_guide, "link")
        self.database_button = button("Open a database table…", files.ask_to_open_table, "link")
        self._recent = column(spacing=0)
        content = column(
            label("ScoreDesk", "hero"),
            label("Exact bins, adjusted by hand, for scorecards that you can defend.", "muted"),
            12,
            row(self.open_button, self.sample_button, 8, self.guide_button, STRETCH),
            label("Or drop a CSV, Excel, Parquet, SAS, SPSS or Stata file here.", "muted"),
            row(self.database_button, STRETCH),
            12,
            self._recent,
            12,
            label(SAMPLE_CREDIT, "muted"),
            margin=36,
        )
        self.setLayout(column(STRETCH, row(STRETCH, card(content), STRETCH), STRETCH, 60))

    def showEvent(self, event: QShowEvent) -> None:
        clear(self._recent)
        paths = recent_projects()
        if paths:
            self._recent.addWidget(label("Recent projects", "heading"))
        for path in paths:
            link = button(path.stem.replace("&", "&&"), partial(self._files.open, path), "link")
            link.setToolTip(plain_tip(str(path)))
            self._recent.addWidget(link)
