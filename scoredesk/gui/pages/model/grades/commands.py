"""The Model page's commands for rating grades and recalibration."""

from collections.abc import Callable
from functools import partial

from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.grades.dialogs import FindDialog, TypeDialog
from scoredesk.gui.pages.model.grades.tab import GradesTab, View
from scoredesk.gui.pages.model.tab_stack import TabStack
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.pages.recalibrate_dialog import ask_to_recalibrate
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.jobs.grades import set_grades


def grade_commands(
    work: Callable[[], Work], stack: Callable[[], TabStack], show_tab: Callable[[], object]
) -> list[Command]:
    def session() -> Session:
        return work().session

    def tab() -> GradesTab:
        return stack().tab(GradesTab)

    def chosen() -> list[int]:
        return tab().grades.chosen if stack().shows(GradesTab) else []

    def show(view: View) -> None:
        tab().show_view(view)
        show_tab()

    def has_card() -> bool:
        model = work().current
        return bool(model and model.terms and model.kind is Kind.BINARY)

    def recalibrate() -> None:
        ask_to_recalibrate(session(), tab()).accepted.connect(lambda: show(View.RECALIBRATION))

    def can_merge() -> bool:
        grades = session().project.grades
        return bool(chosen() and grades and len(grades.names) > 2)

    entry, show_grades = partial(Command, submenu="Rating &Grades"), partial(show, View.GRADES)
    return [
        entry(
            "find-grades",
            "&Find Grades…",
            lambda: FindDialog(tab(), session(), show_grades).open(),
            ("Ctrl+G",),
            "Bin the score into a master scale with a rising bad rate",
            lambda: has_card() and session().has_data,
        ),
        entry(
            "type-grades",
            "&Type or Paste Grades…",
            lambda: TypeDialog(tab(), session(), show_grades).open(),
            ("Ctrl+Shift+G",),
            "Give a master scale's names, and its edges as PDs or scores",
            has_card,
        ),
        entry(
            "split-grade",
            "&Split Grade",
            lambda: tab().grades.split(),
            ("S",),
            "Split the selected grade in half",
            lambda: len(chosen()) == 1,
            starts_group=True,
        ),
        entry(
            "merge-grades",
            "&Merge Grades",
            lambda: tab().grades.merge(),
            ("M",),
            "Merge the selected grades, or one with the next",
            can_merge,
        ),
        entry(
            "edge-left",
            "Nudge Edge &Left",
            lambda: tab().grades.nudge(-1),
            ("Alt+Left",),
            enabled=lambda: chosen() and tab().grades.can_nudge,
        ),
        entry(
            "edge-right",
            "Nudge Edge &Right",
            lambda: tab().grades.nudge(1),
            ("Alt+Right",),
            enabled=lambda: chosen() and tab().grades.can_nudge,
        ),
        entry(
            "remove-grades",
            "Remove &All Grades",
            lambda: session().commit("remove grades", set_grades(session().project, None)),
            enabled=lambda: session().project.grades,
            starts_group=True,
        ),
        Command(
            "recalibrate",
            "Reca&librate…",
            recalibrate,
            ("Ctrl+L",),
            "Bring the PDs into line with later outcomes or a long-run rate, as a new model",
            has_card,
        ),
    ]
