"""The commands of the Categories tab."""

from collections.abc import Callable
from dataclasses import replace

from scoredesk.gui.pages.bins.levels.grouping import NEW_BIN
from scoredesk.gui.pages.bins.levels.level_list import BIN, COUNT, NAME
from scoredesk.gui.pages.bins.levels.view import Categories
from scoredesk.gui.widgets.actions import Command


def category_commands(view: Callable[[], Categories]) -> list[Command]:
    def listed() -> object:
        return view().has_levels

    def chosen() -> object:
        return view().isVisible() and view().grouping.chosen

    def sort(name: str, key: str, column: Callable[[], int]) -> Command:
        def run() -> None:
            view().focus_list()
            view().table.sort_by(column())

        tip = "Again for the opposite order"
        return Command(
            f"sort by {name}", f"Sort by {name}", run, (key,), tip, listed, name == "Bin"
        )

    commands = [
        Command(
            "find-category", "&Find Categories", lambda: view().focus_search(), ("/",), "", listed
        ),
        Command(
            "enlarge",
            "En&large the List",
            lambda: view().toggle_enlarged(),
            ("Shift+L",),
            "Give the categories the chart's room too, or give it back",
            listed,
        ),
        Command(
            "move-to",
            "&Move To…",
            lambda: view().show_menu(),
            ("Shift+M",),
            "List the bins, with the price of moving the selected categories to each",
            chosen,
            starts_group=True,
        ),
        Command(
            "new-group",
            "Move to a New &Group",
            lambda: view().grouping.drop(NEW_BIN),
            ("G",),
            enabled=chosen,
        ),
        sort("Bin", "Shift+B", lambda: BIN),
        sort("Name", "Shift+N", lambda: NAME),
        sort("Count", "Shift+C", lambda: COUNT),
        sort("Rate or Mean", "Shift+R", lambda: view().table.measure_column),
    ]
    return [replace(command, submenu="Categories") for command in commands]
