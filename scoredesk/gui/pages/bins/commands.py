"""The Bins page's menu."""

from dataclasses import replace
from typing import Protocol

from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.pages.bins.evidence import Evidence, Layer
from scoredesk.gui.pages.bins.override_commands import override_commands
from scoredesk.gui.pages.bins.panel import LAYER_NAMES, Panel
from scoredesk.gui.pages.bins.variables import VariableList
from scoredesk.gui.pages.bins.workbench import TABS, TabId, Workbench
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command


class _Page(Protocol):
    """What the commands work on."""

    session: Session
    editor: Editor
    evidence: Evidence
    variables: VariableList
    bench: Workbench
    panel: Panel

    def toggle_overview(self, which: str) -> None: ...
    def select_cut(self, step: int) -> None: ...
    def rebin_selected(self) -> None: ...
    def edit_order(self) -> None: ...
    def use_order(self, order: tuple[str, ...] | None) -> None: ...
    def ask_to_copy_bins(self) -> None: ...


def bins_commands(page: _Page) -> list[Command]:
    of_cuts = ("type-cut", "delete-cut", "pin", "next-cut", "previous-cut", "left", "right")
    editing = [
        replace(command, submenu="The Selected Cut") if command.id in of_cuts else command
        for command in _editing_commands(page)
    ]
    return [*editing, *override_commands(page), *_evidence_commands(page)]


def _editing_commands(page: _Page) -> list[Command]:
    def has_bins() -> object:
        return page.editor.bins

    def has_cuts() -> object:
        return page.editor.cuts

    def cut_selected() -> object:
        return has_cuts() and page.editor.cut is not None

    def movable_selected() -> object:
        return page.editor.axis and cut_selected()

    def is_divided() -> object:
        return page.session.assignment and page.editor.name

    return [
        Command("next", "&Next Variable", lambda: page.variables.step(1), ("PgDown", "J")),
        Command("previous", "&Previous Variable", lambda: page.variables.step(-1), ("PgUp", "K")),
        Command("find", "&Find a Variable", lambda: page.variables.search.setFocus(), ("Ctrl+F",)),
        Command("include", "Include or E&xclude", lambda: page.variables.toggle_included(), ("X",)),
        Command(
            "reviewed",
            "Mark Re&viewed and Go On",
            lambda: page.variables.toggle_reviewed(go_on=True),
            ("V",),
        ),
        Command(
            "gallery",
            "Gallery",
            lambda: page.toggle_overview("gallery"),
            ("Ctrl+G",),
            "Show every listed variable as a small chart",
        ),
        Command(
            "compare",
            "Compare Binners on All Variables",
            lambda: page.toggle_overview("compare"),
            ("Ctrl+B",),
            "Run every binner on every listed variable",
            is_divided,
        ),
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
            lambda: page.bench.add_cut(),
            ("A",),
            enabled=lambda: has_bins() and page.editor.axis,
            starts_group=True,
        ),
        Command(
            "type-cut", "&Type the Cut", lambda: page.bench.type_cut(), ("T",), "", movable_selected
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
            "pin",
            "Pin or Unpin the Cut",
            lambda: page.editor.toggle_pin(),
            ("P",),
            "Keep the selected cut through every re-binning, which finds the best for the rest",
            cut_selected,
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
        Command(
            "left", "Nudge Left\tLeft", lambda: page.bench.chart.nudge(-1), enabled=movable_selected
        ),
        Command(
            "right",
            "Nudge Right\tRight",
            lambda: page.bench.chart.nudge(1),
            enabled=movable_selected,
        ),
        Command(
            "unpin-all",
            "Unpin All Cuts",
            lambda: page.editor.unpin_all(),
            enabled=lambda: page.editor.study and page.editor.study.pins,
        ),
        Command(
            "order",
            "&Edit the Order…",
            lambda: page.edit_order(),
            ("E",),
            "Put the categories in order, so that only neighbours share a bin",
            lambda: has_bins() and not page.editor.scale,
            submenu="Categories",
        ),
        Command(
            "unorder",
            "Treat as &Unordered",
            lambda: page.use_order(None),
            tip="Let any categories share a bin",
            enabled=lambda: page.editor.order,
            submenu="Categories",
        ),
        Command(
            "codes",
            "Set Apart in &This Variable",
            lambda: page.bench.offer.accept(),
            ("C",),
            "Give each value that looks like a special code a bin of its own",
            lambda: page.bench.offer.codes,
            submenu="Likely Special Codes",
        ),
        Command(
            "all-codes",
            "Set Apart in &All Variables",
            lambda: page.bench.offer.accept_everywhere(),
            tip="Look for likely special codes in every variable, and give each a bin of its own",
            enabled=is_divided,
            submenu="Likely Special Codes",
        ),
        Command(
            "levels",
            "Switch What Is &Charted",
            lambda: page.bench.switch_chart(),
            ("W",),
            "",
            has_bins,
        ),
        Command(
            "axis", "Switch the Axis", lambda: page.bench.spacing.step(), ("Shift+W",), "", has_bins
        ),
        Command(
            "rebin",
            "&Re-bin Selected Variables",
            lambda: page.rebin_selected(),
            ("Ctrl+R",),
            "Bin the selected variables afresh with this binner and these limits, around any pins",
            is_divided,
            starts_group=True,
        ),
        Command(
            "bin-all",
            "&Bin All",
            lambda: page.panel.rebin("bin all", None),
            ("Ctrl+Shift+R",),
            "Bin every variable with this binner and these limits",
            is_divided,
        ),
        Command(
            "round",
            "Ro&und the Cuts",
            lambda: page.panel.round_cuts(),
            ("U",),
            "Take the best bins on round numbers or, after hand edits, move each cut to one "
            "nearby. Pinned cuts stay",
            lambda: page.editor.scale,
        ),
        Command(
            "copy-bins",
            "Copy Bins from a Project…",
            lambda: page.ask_to_copy_bins(),
            enabled=lambda: page.session.has_data,
        ),
    ]


def _evidence_commands(page: _Page) -> list[Command]:
    def layer(which: Layer, key: str, tip: str, needs_cuts: bool = False) -> Command:
        return Command(
            which,
            LAYER_NAMES[which].title().replace(" The ", " the "),
            lambda: page.evidence.toggle(which),
            (key,),
            tip,
            lambda: (page.editor.scale or page.editor.order) if needs_cuts else page.editor.study,
            starts_group=which is Layer.INTERVALS,
        )

    def tab(number: int, which: TabId) -> Command:
        return Command(
            f"tab {which.name}",
            f"Show {which}",
            lambda: page.bench.focus_tab(which),
            (f"Alt+{number}",),
            submenu="Tab",
        )

    return [
        layer(
            Layer.INTERVALS,
            "I",
            "Show each bin's 95% limits, and ≈ between neighbours that cannot be told apart",
        ),
        layer(
            Layer.VALIDATION,
            "L",
            "Draw the validation sample over the training one. If there is none, hold out a "
            "quarter of the training rows, which bins again whatever is not edited by hand",
        ),
        layer(Layer.BOOTSTRAP, "B", "Show where the binner cuts in 100 resamples", needs_cuts=True),
        *(tab(number, which) for number, which in enumerate(TABS, 1)),
        Command(
            "reason",
            "Give a Reason…",
            lambda: page.bench.focus_tab(TabId.CHANGES, "reason"),
            ("R",),
            enabled=lambda: page.editor.binning,
        ),
    ]
