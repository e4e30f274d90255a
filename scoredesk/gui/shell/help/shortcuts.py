"""The list of keys, read from the same tables of commands that make the menus."""

from collections.abc import Iterable, Mapping
from pkgutil import resolve_name

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from scoredesk.gui.pages.page import PageId
from scoredesk.gui.shell.page_list import PAGES
from scoredesk.gui.shell.workspace import PAGE_KEYS
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import search_box
from scoredesk.gui.widgets.layout import card, column
from scoredesk.gui.widgets.table import Field, TableView

_ANYWHERE = "Anywhere"
# Keys that a chart, a table or the bar of pages takes itself, so that no command holds them.
_IN_WIDGETS: dict[str, Mapping[str, tuple[str, ...]]] = {
    _ANYWHERE: {f"Go to {title}": (key,) for title, key in PAGE_KEYS.items()}
    | {"Copy a table or its selected rows": ("Ctrl+C",)},
    PageId.BINS: {
        "Nudge further": ("Shift+Left", "Shift+Right"),
        "Nudge by one value": ("Alt+Left", "Alt+Right"),
        "Select a bin, with no cut selected": ("Left", "Right"),
        "Try the selected categories in another bin": ("Left", "Right"),
        "Move the selected categories to a bin, or with 0 a new one": ("0…9",),
        "Give up a drag, or select nothing": ("Esc",),
    },
}
_FIELDS = [
    Field("Where", lambda line: line[0], 10, colour=lambda _: "muted"),
    Field("Command", lambda line: line[1]),
    Field("Keys", lambda line: line[2], 26, bold=lambda _: True),
]


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget, general: Iterable[Command]) -> None:
        super().__init__(parent, "Keyboard Shortcuts")
        tables = {_ANYWHERE: general} | {title: _commands_of(title) for title in PAGES}
        self._lines = [
            (place, text, "  or  ".join(map(_native, keys)))
            for place, commands in tables.items()
            for text, keys in [*map(_entry, commands), *_IN_WIDGETS.get(place, {}).items()]
            if keys
        ]
        self.search, self.table = search_box("Find a command or key", self._show), TableView("Keys")
        self.lay_out(self.search, card(column(self.table, margin=2)), size=(660, 680))
        self._show()

    def _show(self) -> None:
        sought = self.search.text().casefold()
        self.table.show_rows(
            _FIELDS, [one for one in self._lines if sought in " ".join(one).casefold()]
        )


def _commands_of(which: PageId) -> list[Command]:
    # A page's table reaches its widgets only through lambdas, so it needs none, and no project.
    page = resolve_name(PAGES[which])
    return list(page.command_table(page.__new__(page)))


def _entry(command: Command) -> tuple[str, tuple[str, ...]]:
    text, _, shown = command.text.partition("\t")
    return text.replace("&", "").rstrip("…"), command.keys or ((shown,) if shown else ())


def _native(key: str) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) or key
