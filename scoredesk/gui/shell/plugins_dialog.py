"""The Plugins dialog: what is loaded and from where, what failed, and what is turned off."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractItemView, QPlainTextEdit

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import search_box
from scoredesk.gui.widgets.layout import STRETCH, button, card, column, plain_tip, row, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.plugins import make_folder, set_enabled, write_new_binner
from scoredesk.plugin_host.discovery import plugin_folder
from scoredesk.plugin_host.faults import Plugin
from scoredesk.plugin_host.registry import Registry
from scoredesk.sdk import Binner


class _Status(StrEnum):
    LOADED = "Loaded"
    FAILED = "Failed"
    OFF = "Disabled"


@dataclass(frozen=True)
class Line:
    """A plugin or, where none was loaded, what stands in its place."""

    origin: str
    name: str
    status: _Status
    details: str
    kind: str = ""
    id: str = ""


class PluginsDialog(Dialog):
    """It stays open beside the window, so that an author can edit, reload and try again."""

    def __init__(
        self, window: Frame, registry: Registry, scan: Callable[[Collection[str]], object]
    ) -> None:
        super().__init__(window, "Plugins")
        self._registry, self._scan = registry, scan
        self._wanted_origin: str | None = None
        self.table = TableView("Plugins")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.details.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.problem = Banner()
        self.switch_button = button("Disable", self._switch_selected)
        self.reload_button = button("Reload", self._reload_selected)
        self.folder_button = button("Open folder", self._open_folder)
        self.folder_button.setToolTip(plain_tip(f"Drop a plugin's file into {plugin_folder()}"))
        self.new_id = search_box("An id, such as my-binner", self._follow_selection)
        self.new_button = button("New binner", self._write_new)
        self.new_button.setToolTip(plain_tip("Write a working binner into the plugin folder."))
        self.new_id.returnPressed.connect(self.new_button.click)
        self.new_id.setMinimumWidth(190)
        above, below = card(column(self.table, margin=2)), card(column(self.details, margin=4))
        self.lay_out(
            splitter(Qt.Orientation.Vertical, {above: 7, below: 3}),
            self.problem,
            row(
                self.switch_button,
                self.reload_button,
                self.folder_button,
                STRETCH,
                self.new_id,
                self.new_button,
                24,
                button("Close", self.close),
            ),
            size=(940, 580),
        )
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        window.plugins_changed.connect(self.refresh)
        self.refresh()

    @property
    def selected(self) -> Line | None:
        return next(iter(self.table.selected), None)

    def refresh(self) -> None:
        before, lines = self.selected, _lines(self._registry)
        origin = self._wanted_origin or (before and before.origin)
        self._wanted_origin = None
        self.table.show_rows(self._fields(), lines)
        same = [line for line in lines if line.origin == origin]
        self.table.select_items([before] if before in same else (same or lines)[:1])
        self._follow_selection()

    def _fields(self) -> list[Field]:
        def muted(line: Line) -> str | None:
            return "muted" if line.status is _Status.OFF else None

        return [
            Field(
                "Plugin",
                lambda line: line.name,
                29,
                colour=muted,
                checked=lambda line: line.status is not _Status.OFF,
                edit=self._switch,
            ),
            Field("Kind", lambda line: line.kind, 9),
            Field("Id", lambda line: line.id, 15),
            Field(
                "Status",
                lambda line: line.status,
                8,
                colour=lambda line: "error" if line.status is _Status.FAILED else muted(line),
            ),
            Field("Origin", lambda line: line.origin, colour=lambda _: "muted"),
        ]

    def _follow_selection(self) -> None:
        line = self.selected
        off = line is not None and line.status is _Status.OFF
        self.details.setPlainText(f"{line.origin}\n\n{line.details}" if line else "")
        self.switch_button.setText("Enable" if off else "Disable")
        self.switch_button.setEnabled(bool(line and not self._registry.is_needed(line.origin)))
        self.reload_button.setEnabled(line is not None and not off)
        self.new_button.setEnabled(bool(self.new_id.text().strip()))

    def _switch_selected(self) -> None:
        if line := self.selected:
            self._switch(line, line.status is _Status.OFF)

    def _switch(self, line: Line, on: bool) -> None:
        self._wanted_origin = line.origin
        if self._attempt(lambda: set_enabled(line.origin, on, self._registry)):
            self._scan(())

    def _reload_selected(self) -> None:
        if line := self.selected:
            self.problem.hide()
            self._scan([line.origin])

    def _open_folder(self) -> None:
        folder = plugin_folder()
        if self._attempt(lambda: make_folder(folder)) and not QDesktopServices.openUrl(
            QUrl.fromLocalFile(str(folder))
        ):
            self.problem.show_warning(f"No file manager would open {folder}.")

    def _write_new(self) -> None:
        def write() -> None:
            folder = plugin_folder().resolve()
            path = write_new_binner(self.new_id.text().strip(), folder, self._registry)
            self._wanted_origin = str(path)

        if self._attempt(write):
            self.new_id.clear()
            self.problem.show_notice(f"Wrote {self._wanted_origin}. Edit it, and press Reload.")
            self._scan(())

    def _attempt(self, change: Callable[[], object]) -> bool:
        self.problem.hide()
        try:
            change()
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return False
        return True


def _lines(registry: Registry) -> list[Line]:
    """Failures first; then the analyst's own plugins, before the built-in ones."""

    def short(origin: str) -> str:
        return Path(origin).name or origin

    def is_built_in(line: Line) -> bool:
        return line.origin in registry.sources and registry.sources[line.origin].built_in

    failed = [
        Line(one.origin, short(one.origin), _Status.FAILED, f"{one.cause}\n\n{one.details}".strip())
        for one in registry.failures
    ]
    off = [
        Line(origin, short(origin), _Status.OFF, "It is not loaded.")
        for origin in registry.disabled
    ]
    loaded = [_line(plugin, origin) for plugin, origin in registry.origins.items()]
    return failed + sorted(loaded + off, key=lambda line: (is_built_in(line), line.origin))


def _line(plugin: Plugin, origin: str) -> Line:
    options = (
        f"{one.name} (default {one.default}): {one.help or one.title}" for one in plugin.options
    )
    details = "\n".join([plugin.description, *options]).strip()
    kind = "Binner" if isinstance(plugin, Binner) else "Evaluator"
    return Line(origin, plugin.name, _Status.LOADED, details, kind, plugin.id)
