"""The Bins page's menu."""

from typing import TYPE_CHECKING

from scoredesk.gui.actions import Command

if TYPE_CHECKING:
    from scoredesk.gui.bins.page import BinsPage


def bins_commands(page: "BinsPage") -> list[Command]:
    def has_bins() -> object:
        return page.editor.bins

    def has_cuts() -> object:
        return page.editor.bins and page.editor.bins.cuts

    def cut_selected() -> object:
        return has_cuts() and page.editor.cut is not None

    def is_divided() -> object:
        return page.session.division and page.editor.name

    return [
        Command("next", "&Next Variable", lambda: page.variables.step(1), ("PgDown", "J")),
        Command("previous", "&Previous Variable", lambda: page.variables.step(-1), ("PgUp", "K")),
        Command("find", "&Find a Variable", lambda: page.variables.search.setFocus(), ("Ctrl+F",)),
        Command("include", "Include or E&xclude", lambda: page.variables.toggle_included(), ("X",)),
        Command(
            "split",
            "&Split Bin",
            lambda: page.editor.split_selected(),
            ("S",),
            "Split the selected bin in half. Double-click the chart to choose the place",
            lambda: has_bins() and len(page.editor.selection) == 1,
            starts_group=True,
        ),
        Command(
            "merge",
            "&Merge Bins",
            lambda: page.editor.merge_selected(),
            ("M",),
            "Merge the selected bins. Select several by dragging, or with Ctrl or Shift",
            lambda: has_bins() and len(page.editor.selection) > 1,
        ),
        Command(
            "take-out",
            "Take &Out Missing and Special",
            lambda: page.editor.take_out(),
            ("O",),
            "Give the blanks and special codes in the selected bin their own bins again",
            lambda: page.editor.guests,
        ),
        Command(
            "add-cut",
            "&Add a Cut…",
            lambda: page.new_cut.setFocus(),
            ("A",),
            enabled=lambda: has_bins() and page.editor.scale,
            starts_group=True,
        ),
        Command(
            "type-cut", "&Type the Cut", lambda: page.table.type_cut(), ("T",), "", cut_selected
        ),
        Command(
            "delete-cut",
            "&Delete Cut",
            lambda: page.editor.delete_cut(),
            ("Del", "Backspace"),
            "Remove the selected cut, merging the bins beside it",
            lambda: has_bins() and page.editor.cut is not None,
        ),
        Command(
            "next-cut", "Next Cut", lambda: page.select_cut(1), ("]", "Ctrl+Right"), "", has_cuts
        ),
        Command(
            "previous-cut",
            "Previous Cut",
            lambda: page.select_cut(-1),
            ("[", "Ctrl+Left"),
            "",
            has_cuts,
        ),
        # The chart takes the arrow keys itself, to tell a held key from separate presses.
        Command("left", "Nudge Left\tLeft", lambda: page.chart.nudge(-1), enabled=cut_selected),
        Command("right", "Nudge Right\tRight", lambda: page.chart.nudge(1), enabled=cut_selected),
        Command(
            "new-group",
            "Move Categories to a New &Group",
            lambda: page.editor.move_levels(page.categories.levels, None),
            ("G",),
            enabled=lambda: has_bins() and not page.editor.scale and page.categories.levels,
        ),
        Command(
            "levels", "Switch What Is &Charted", lambda: page.switch_chart(), ("W",), "", has_bins
        ),
        Command(
            "rebin",
            "&Re-bin Selected Variables",
            lambda: page.rebin_selected(),
            ("Ctrl+R",),
            "Bin the selected variables afresh with this binner and these limits",
            is_divided,
            starts_group=True,
        ),
        Command(
            "bin-all",
            "&Bin All",
            lambda: page.bin_all(),
            ("Ctrl+Shift+R",),
            "Bin every variable with this binner and these limits",
            is_divided,
        ),
    ]
