"""The Data page: the columns and rows on the left, the set-up on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from scoredesk.core.codes import read_codes, write_codes
from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind
from scoredesk.data.dataset import open_rows_key
from scoredesk.data.level_counts import LevelCounts, count_levels
from scoredesk.data.profiles import Profile, profile_columns
from scoredesk.data.unmatched_codes import unmatched_notices
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.columns import ColumnsTable
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.derived import DerivedVariables, derive_button, derived_commands
from scoredesk.gui.pages.data.lower_pane import LowerPane
from scoredesk.gui.pages.data.role_commands import role_commands
from scoredesk.gui.pages.data.rows import RowsTable
from scoredesk.gui.pages.data.samples_form import SamplesForm
from scoredesk.gui.pages.data.suggested import SuggestionBar
from scoredesk.gui.pages.data.target_form import TargetForm
from scoredesk.gui.pages.data.waterfall import WaterfallPane, waterfall_commands
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.banner import Banner, Placeholder
from scoredesk.gui.widgets.fields import Text, search_box
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    card,
    column,
    label,
    plain_tip,
    row,
    side_panel,
    splitter,
)
from scoredesk.gui.widgets.theme import MARGIN, SPACING
from scoredesk.project import settings
from scoredesk.project.formulas import meanings
from scoredesk.runtime.parallel import Progress


class DataPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.changes = Changes(session)
        self._counts = Computed[LevelCounts](session.tasks, "counts", self._counted)
        self._profiles = Computed[dict[str, Profile]](
            session.tasks, "profiles", self._profiled, "Describing columns"
        )
        self.columns, self.rows = ColumnsTable(self.changes), RowsTable(session)
        self.columns.selectionModel().selectionChanged.connect(self._follow_selection)
        self.search = search_box("Find a column", self.refresh)
        self.search.setFixedWidth(200)
        self.derived = DerivedVariables(self.changes, self.columns, self.search.clear)
        self.derive_button = derive_button(self.commands)
        self.target, self.samples = TargetForm(self.changes), SamplesForm(self.changes)
        self.special = Text(
            "For all columns, such as -7, -8, -9",
            lambda text: self.changes.apply(
                "set special codes", lambda p: settings.set_special(p, read_codes(text))
            ),
            'Values that stand for something else, such as "no record": numbers, ranges such as '
            "9997-9999, or words. Each gets its own bin.",
        )
        self.unmatched = Banner()
        self._unmatched = Computed[str](session.tasks, "unmatched codes", self._matched)
        self.problem, self.suggestion = Banner(), SuggestionBar(self.changes)
        self.next_button = button(
            "Adjust the bins", lambda: session.page_wanted.emit(PageId.BINS), "primary"
        )
        self.notices = Banner(closable=True)
        shown = session.notices[:4]
        more = len(session.notices) - len(shown)
        self.notices.show_notice("\n".join([*shown, f"… and {more:,} more."] if more else shown))
        self.notices.setToolTip(plain_tip("\n".join(session.notices)))

        self.facts = ElidedLabel("muted")
        name = ElidedLabel("title")
        unfiled = "Pasted table" if session.pasted else "Data"
        name.setText(session.project.data.name or unfiled)
        self.options_button = button("Import options…", session.import_options_wanted.emit, "link")
        self.options_button.setToolTip("See how the data was read, and change that")
        self.no_rows = Placeholder()
        self.waterfall = WaterfallPane(self.changes, self.commands)
        self.lower_pane = LowerPane(
            self.rows if session.has_data else self.no_rows,
            self.waterfall,
            self.commands,
            session.sample,
        )
        self.described = ElidedLabel("muted")
        tables: dict[QWidget, int] = {
            card(column(self.columns, row(self.described, margin=4), margin=2, spacing=0)): 4,
            self.lower_pane: 3,
        }
        unused = self.no_rows if session.has_data else self.rows
        unused.setParent(self)
        unused.hide()
        self.special.setEnabled(session.has_data)
        if not session.can_read_again:
            self.options_button.hide()
        title = column(name, self.facts, spacing=0)
        header = row(title, self.options_button, self.derive_button, self.search)
        header.setStretch(0, 1)
        left = column(
            header,
            self.notices,
            self.suggestion,
            self.changes.banner,
            splitter(Qt.Orientation.Vertical, tables),
        )
        panel = side_panel(
            self.target,
            self.problem,
            4,
            label("Special codes", "heading"),
            self.special,
            self.unmatched,
            4,
            self.samples,
            STRETCH,
            width=300,
        )
        self.setLayout(row(left, column(panel, self.next_button), margin=MARGIN, spacing=SPACING))

    def command_table(self) -> list[Command]:
        return [
            Command("find", "&Find a Column", lambda: self.search.setFocus(), ("Ctrl+F",)),
            *role_commands(lambda: self.changes, lambda: self.columns),
            *derived_commands(lambda: self.derived),
            Command(
                "define-target",
                "Define the Target &by a Condition…",
                lambda: self.target.define(),
                tip="Make the outcome from other columns, as with dpd >= 90",
                enabled=lambda: self.session.has_data,
                starts_group=True,
            ),
            Command(
                "classes",
                "Order and &Merge the Classes…",
                lambda: self.target.classes.edit(),
                enabled=lambda: self.target.classes.target,
            ),
            *waterfall_commands(
                lambda: self.waterfall,
                lambda: self.lower_pane.show_waterfall(),
                lambda: self.session.has_data and self.session.project.target,
            ),
            Command("waterfall", "Show the Waterfa&ll", lambda: self.lower_pane.show_waterfall()),
        ]

    def refresh(self) -> None:
        session = self.session
        find = session.find_data_text, session.data_wanted.emit
        self.no_rows.say("The rows are not here", session.data_problem, *find)
        self._profile()
        self._match_codes()
        self.columns.refresh(self.search.text())
        self.rows.refresh()
        self.lower_pane.refresh()
        self.described.setText(self._described())
        self.described.setVisible(bool(self.described.text()))
        self.target.refresh()
        self.samples.refresh()
        self.suggestion.refresh()
        self.facts.setText(self._facts())
        self.special.show_value(write_codes(session.project.special))
        self.problem.show_error(session.setup_problem)
        self.next_button.setEnabled(
            session.project.target is not None and not session.setup_problem
        )

    def _facts(self) -> str:
        project = self.session.project
        rows, columns, options = project.data.rows, len(project.variables), project.data.options
        read = [options.sheet and f"sheet {options.sheet}", options.encoding]
        columns -= len(project.derived)
        derived = f"{len(project.derived):,} derived" if project.derived else ""
        size, assignment = f"{rows:,} rows", self.session.assignment
        if assignment is not None and project.weight_kind is WeightKind.COUNTS:
            size += f" that count {assignment.outcome.size:,}"
        facts = [size, f"{columns:,} columns", derived, *self._whereabouts(), *read]
        return " · ".join(filter(None, facts))

    def _whereabouts(self) -> list[str]:
        """Where an engine's rows lie, and how many of them are here."""
        data, here = self.session.project.data, len(self.session.dataset.frame)
        if data.engine is None:
            return []
        at_hand = f"{here:,} rows at hand" if data.sampled else "all at hand"
        where = f"the rows lie at {data.server}" if data.server else "counted in place by DuckDB"
        return [at_hand if here else "", where]

    def _described(self) -> str:
        """Which rows the columns' figures leave out, if any."""
        project, assignment = self.session.project, self.session.assignment
        if assignment is None:
            return self.described.text() if project.target else ""
        kinds = ["sealed"] if assignment.sealed_count(project) else []
        kinds += ["excluded"] if project.exclusions else []
        if not kinds:
            return ""
        outcome = assignment.outcome
        shown, every = outcome.rows_in(assignment.described(project)), outcome.size
        return (
            f"Blanks, distributions and ranges are of {shown:,} rows: "
            f"the {every - shown:,} that are {' or '.join(kinds)} are left out."
        )

    def _follow_selection(self) -> None:
        self.commands.refresh()
        if selected := self.columns.selected:
            self.rows.show_column(selected[0])
            self.waterfall.table.clearSelection()  # or Del would remove an exclusion

    def _match_codes(self) -> None:
        session = self.session
        project, dataset = session.project, session.dataset
        key = project.special, [(one.special, one.role) for one in project.variables.values()]
        if session.has_data:
            self._unmatched.want(
                key, lambda progress: "\n".join(unmatched_notices(project, dataset, progress))
            )

    def _matched(self) -> None:
        self.unmatched.show_warning(self._unmatched.value or "")  # `problem` names any failure

    def _profile(self) -> None:
        """Describe the columns on the rows that are not sealed, whenever those change."""
        session = self.session
        project, dataset, assignment = session.project, session.dataset, session.assignment
        waiting = project.target is not None and assignment is None and not session.setup_problem
        if waiting or not session.has_data:
            return
        types = [variable.type for variable in project.variables.values()], meanings(project)

        def job(progress: Progress) -> dict[str, Profile]:
            return profile_columns(project, dataset, assignment, progress)

        def count_target(progress: Progress) -> LevelCounts:
            if project.target is None or project.target.kind is Kind.CONTINUOUS:
                return LevelCounts()
            return count_levels(project, dataset, project.target.column, assignment, progress)

        self._counts.want(open_rows_key(project), count_target)
        self._profiles.want((open_rows_key(project), types), job)

    def _counted(self) -> None:
        if self._counts.value is None:
            self._counts.tell_problem()
        else:
            self.target.counts = self._counts.value
            self.target.refresh()

    def _profiled(self) -> None:
        if self._profiles.value is not None:
            self.columns.profiles = self._profiles.value
            self.columns.resort()
        else:
            self._profiles.tell_problem()
