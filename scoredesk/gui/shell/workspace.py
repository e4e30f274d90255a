"""The pages of an open project, under the bar that switches between them."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from scoredesk.gui.pages.model_choice import ModelChoice
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.shell.engine_bar import EngineBar
from scoredesk.gui.shell.layouts import keep_dividers
from scoredesk.gui.shell.page_list import PAGES
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import STRETCH, column, frame, row
from scoredesk.gui.widgets.tab_order import controls
from scoredesk.runtime.priority import right_of_way

PAGE_KEYS = {which: f"Ctrl+{number}" for number, which in enumerate(PAGES, 1)}


class Workspace(QWidget):
    """It keeps `page_menu` to the present page's commands, and lists the pages in `go_menu`."""

    def __init__(self, session: Session, shared: Actions, page_menu: QMenu, go_menu: QMenu) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self._page_menu = page_menu
        self._pages: dict[PageId, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Pages")
        go_menu.clear()
        for which, key in PAGE_KEYS.items():
            self.tabs.addTab(which)
            action = go_menu.addAction(which, partial(self.show_page, which))
            action.setShortcut(QKeySequence(key))
        buttons = [shared.button(name, name.title()) for name in ("undo", "redo", "save")]
        tip = "The model whose bins and settings the Bins, Model and Evaluate pages show."
        self.models = ModelChoice("Open model", session.open_model, tip)
        self.models.setMaximumWidth(360)
        self.engine_bar = EngineBar(session)
        bar = row(self.tabs, STRETCH, self.models, 16, *buttons, spacing=2)
        bar.setContentsMargins(4, 0, 12, 0)
        self.setLayout(column(frame("bar", bar), self.engine_bar, self._stack, spacing=0))
        self.tabs.currentChanged.connect(lambda index: self.show_page(list(PAGES)[index]))
        session.changed.connect(self._show_models)
        self._show_models()
        session.page_wanted.connect(self.show_page)
        first = PageId.DATA if session.project.target is None else PageId.BINS
        self.show_page(first if session.project.data.rows else PageId.MODEL)

    @property
    def current(self) -> Page:
        return self.page(list(PAGES)[self.tabs.currentIndex()])

    def _show_models(self) -> None:
        self.models.show_models(self.session.project, self.session.project.model_name)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """A page that has just been shown holds the focus itself: Tab then enters it at the top."""
        if forward and self.focusWidget() is self.current:
            for control in filter(QWidget.isEnabled, controls(self.current)):
                control.setFocus(Qt.FocusReason.TabFocusReason)
                return True
        return super().focusNextPrevChild(forward)

    def page(self, which: PageId) -> Page:
        if which not in self._pages:
            with right_of_way():
                self._pages[which] = resolve_name(PAGES[which])(self.session)
            keep_dividers(self._pages[which], which)
            self._pages[which].part_built.connect(
                lambda part, title: keep_dividers(part, f"{which}/{title}")
            )
            self._stack.addWidget(self._pages[which])
        return self._pages[which]

    @right_of_way()
    def show_page(self, which: PageId) -> None:
        page = self.page(which)
        self.tabs.setCurrentIndex(list(PAGES).index(which))
        self._stack.setCurrentWidget(page)
        for submenu in self._page_menu.findChildren(QMenu):
            submenu.deleteLater()  # which `clear` leaves alive
        self._page_menu.clear()
        self._page_menu.setTitle(which)
        page.commands.fill(self._page_menu)
        self._page_menu.menuAction().setVisible(not self._page_menu.isEmpty())
        page.setFocus()
