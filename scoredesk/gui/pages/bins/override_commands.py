"""The Bins menu's commands for names, overrides and the project's fallbacks."""

from typing import Protocol

from scoredesk.core.overrides import FIGURE_NAMES
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.override_dialog import FallbacksDialog, can_override, clear_selected
from scoredesk.gui.pages.bins.workbench import TabId, Workbench
from scoredesk.gui.widgets.actions import Command

_SUBMENU = "Names and Overrides"


class _Page(Protocol):
    editor: Editor
    bench: Workbench


def override_commands(page: _Page) -> list[Command]:
    def name_bin() -> None:
        page.bench.show_tab(TabId.BINS)
        page.bench.table.type_name()

    def has_override() -> bool:
        binning = page.editor.committed
        return (
            any(one.bin in page.editor.selection for one in binning.overrides) if binning else False
        )

    def has_one_figure() -> bool:
        target = page.editor.session.project.target
        return target is not None and target.kind in FIGURE_NAMES

    return [
        Command(
            "name-bin",
            "&Name the Bin…",
            name_bin,
            ("N", "F2"),
            "Give the selected bin a name for the card and the reports",
            lambda: page.editor.committed and len(page.editor.selection) == 1,
            submenu=_SUBMENU,
        ),
        Command(
            "override",
            "&Override the WoE or Mean…",
            lambda: page.bench.table.ask_override(),
            ("H",),
            "Set by hand what the model takes from the selected bins",
            lambda: can_override(page.editor),
            submenu=_SUBMENU,
        ),
        Command(
            "clear-override",
            "&Remove the Override",
            lambda: clear_selected(page.editor),
            ("Shift+H",),
            "Go back to what the selected bins' rows say",
            has_override,
            submenu=_SUBMENU,
        ),
        Command(
            "fallbacks",
            "&Thin, Blank and Unseen Values…",
            lambda: FallbacksDialog(page.bench.window(), page.editor.session).open(),
            tip="Say where they go in every variable: their own bin, neutral, nearest or worst",
            enabled=has_one_figure,
            submenu=_SUBMENU,
        ),
    ]
