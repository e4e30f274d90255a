"""The commands that open a window of their own: the Tools and Help menus, and default limits.

The main window shows before pandas and numba are imported, so each imports what it needs late.
"""

from collections.abc import Callable, Collection
from functools import partial
from importlib import metadata
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QMessageBox

from scoredesk.gui.shell import desktop
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.shell.welcome import SAMPLE_CREDIT
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.dialog import Dialog

if TYPE_CHECKING:
    from scoredesk.plugin_host.registry import Registry

Shown = TypeVar("Shown", bound=Dialog)

_QT_CREDIT = (
    "It uses Qt and Qt for Python, copyright The Qt Company Ltd. and other contributors, under the "
    "GNU LGPL version 3. The application folder has that licence and the others under 'licences'."
)


class ToolMenus:
    def __init__(self, window: Frame) -> None:
        self._window = window

    def edit_commands(self) -> list[Command]:
        run = partial(self._with_plugins, self._show_limits)
        return [Command("limits", "Default &Limits…", run, starts_group=True)]

    def tool_commands(self) -> list[Command]:
        return [
            Command("plugins", "&Plugins…", partial(self._with_plugins, self._show_plugins)),
            Command("reload", "&Reload Plugins", self._reload_all, ("Ctrl+Shift+P",)),
            Command(
                "desktop",
                "&Add to the Applications Menu",
                self._add_to_desktop,
                enabled=lambda: desktop.SUPPORTED,
                starts_group=True,
            ),
        ]

    def help_commands(self) -> list[Command]:
        return [
            Command("guide", "&Guide", partial(self.show_guide, "guide.md"), ("F1",)),
            Command("keys", "&Keyboard Shortcuts", self._show_shortcuts, ("Ctrl+/",)),
            Command("sdk", "Writing &Plugins", partial(self.show_guide, "plugins.md")),
            Command("about", "&About ScoreDesk", self._about, starts_group=True),
        ]

    def show_guide(self, page: str) -> None:
        from scoredesk.gui.shell.help.guide import GuideDialog

        self._one(GuideDialog, lambda: GuideDialog(self._window)).show_page(page)

    def scan_plugins(self, reload: Collection[str] = ()) -> None:
        """Take up what has changed in the plugin folders, and import the named origins anew."""

        def done(registry: "Registry") -> None:
            failures = [str(one) for one in registry.failures if one.origin in reload]
            if reload:
                self._window.say(failures[0] if failures else "Reloaded.")

        self._with_plugins(done, reload)

    def _reload_all(self) -> None:
        def reload(registry: "Registry") -> None:
            self.scan_plugins([name for name, one in registry.sources.items() if not one.built_in])

        self._with_plugins(reload)

    def _with_plugins(
        self, then: Callable[["Registry"], object], reload: Collection[str] = ()
    ) -> None:
        def job(_: object) -> "Registry":
            from scoredesk.plugin_host.registry import installed

            installed().scan(reload)
            return installed()

        def done(registry: "Registry") -> None:
            self._window.plugins_changed.emit()
            then(registry)

        self._window.tasks.start("plugins", "Loading plugins", job, done)

    def _show_plugins(self, registry: "Registry") -> None:
        from scoredesk.gui.shell.plugins_dialog import PluginsDialog

        self._one(PluginsDialog, lambda: PluginsDialog(self._window, registry, self.scan_plugins))

    def _show_limits(self, registry: "Registry") -> None:
        from scoredesk.gui.shell.default_limits import DefaultLimitsDialog

        DefaultLimitsDialog(self._window, registry).open()

    def _show_shortcuts(self) -> None:
        from scoredesk.gui.shell.help.shortcuts import ShortcutsDialog

        self._one(ShortcutsDialog, lambda: ShortcutsDialog(self._window, self._window.commands))

    def _one(self, kind: type[Shown], make: Callable[[], Shown]) -> Shown:
        """Bring forward the dialog of this kind, which is made unless it is open."""
        shown = [dialog for dialog in self._window.findChildren(kind) if dialog.isVisible()]
        dialog = shown[0] if shown else make()
        dialog.bring_forward()
        return dialog

    def _add_to_desktop(self) -> None:
        self._window.tasks.start("desktop", "", lambda _: desktop.add(), self._window.say)

    def _about(self) -> None:
        text = f"ScoreDesk {metadata.version('scoredesk')}\n\n{_QT_CREDIT}\n\n{SAMPLE_CREDIT}"
        QMessageBox.about(self._window, "About ScoreDesk", text)
