"""The Model page: the model's tabs, and beside them its settings."""

from functools import partial

from PySide6.QtWidgets import QTabBar, QWidget

from scoredesk.core.model_settings import FitMethod
from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.candidates import CandidateEdits, candidate_commands
from scoredesk.gui.pages.model.card import CardTab
from scoredesk.gui.pages.model.coefficients import CoefficientsTab
from scoredesk.gui.pages.model.compare import CompareTab
from scoredesk.gui.pages.model.contributions import ContributionsTab
from scoredesk.gui.pages.model.correlation import CorrelationTab
from scoredesk.gui.pages.model.cutoff import CutoffTab
from scoredesk.gui.pages.model.grades.commands import grade_commands
from scoredesk.gui.pages.model.grades.tab import GradesTab
from scoredesk.gui.pages.model.inherited import InheritedTab, ScaleForm, inherited_facts
from scoredesk.gui.pages.model.new_rows import FileScoring
from scoredesk.gui.pages.model.rejects import RejectsTab, reject_commands
from scoredesk.gui.pages.model.settings import SettingsForm
from scoredesk.gui.pages.model.stability import StabilityTab
from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.tab_stack import TabStack
from scoredesk.gui.pages.model.variables import VariablesTab
from scoredesk.gui.pages.model.work import NotYet, Work
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command, command_button
from scoredesk.gui.widgets.banner import Banner, Placeholder, show_lines
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, button, card, column, row, side_panel
from scoredesk.gui.widgets.theme import MARGIN
from scoredesk.model.choices import Use
from scoredesk.project.fitted_model import JOINT_NAME, METHOD_NAMES, Model
from scoredesk.project.freshness import out_of_date, refit_notice

_OF_A_FIT = (VariablesTab, CorrelationTab, CoefficientsTab, CardTab, ContributionsTab)
TABS: tuple[type[Tab], ...] = (
    *_OF_A_FIT,
    *(InheritedTab, CutoffTab, GradesTab, RejectsTab, StabilityTab, CompareTab),
)


class ModelPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.work = work = Work(session, self)
        self.edits = CandidateEdits(self, work, self._subject)
        commands = self.commands
        if session.project.data.sampled:  # a menu shows no tooltips, so its entry gives the reason
            commands["infer"].setText("I&nfer Rejects (Needs All the Rows in Memory)")
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views of the model")
        for kind in TABS:
            self.tabs.addTab(kind.title)
        self.placeholder, self.stack = Placeholder(), TabStack(work, commands)
        self.stack.addWidget(self.placeholder)
        self.stack.built.connect(self.part_built)

        self.title, self.facts = ElidedLabel("title"), ElidedLabel("muted")
        self.fit_button = button("Fit model", commands["fit"].trigger, "primary")
        self.score_button = button("Score a file…", commands["score"].trigger)
        self.fit_button.setToolTip(commands["fit"].toolTip())
        self.score_button.setToolTip(commands["score"].toolTip())
        self.joint_button = command_button(commands["joint"], "Try a joint card")
        self.table_button = command_button(commands["score-table"], "Score a table…")
        buttons = self.table_button, self.score_button, self.joint_button, self.fit_button
        header = row(column(self.title, self.facts, spacing=0), *buttons)
        header.setStretch(0, 1)
        self.problem, self.notices = Banner(), Banner()
        self.settings, self.scoring = SettingsForm(work), FileScoring(work)
        self.scale = ScaleForm(work)
        self._panel = side_panel(self.settings, self.scale, self.scoring, STRETCH, width=250)
        views = card(column(self.tabs, self.stack, spacing=0, margin=1))
        centre = column(header, self.problem, self.scoring.result, self.notices, views, spacing=6)
        centre.setStretchFactor(views, 1)
        self.setLayout(row(centre, self._panel, margin=MARGIN))
        self.tabs.currentChanged.connect(work.changed)
        work.changed.connect(self._refresh_if_shown)

    def command_table(self) -> list[Command]:
        def use(choice: Use, text: str, key: str, tip: str) -> Command:
            def run() -> None:
                self.stack.tab(VariablesTab).use(choice)

            def enabled() -> bool:
                return bool(self.stack.tab(VariablesTab).selected) and self.session.has_data

            return Command(choice, text, run, (key,), tip, enabled, choice is Use.AUTOMATIC)

        return [
            Command(
                "fit",
                "&Fit Model",
                lambda: self.work.fit(),
                ("F5",),
                "Select variables and fit the model on the training rows",
                lambda: self.session.can_fit,
            ),
            *candidate_commands(lambda: self.edits),
            Command(
                "models",
                "Compare &Models",
                lambda: self._open(CompareTab),
                ("Ctrl+M",),
                "Set the models against one another, or against a column such as a grade",
            ),
            *reject_commands(
                self,
                lambda: self.work,
                lambda: self._open(RejectsTab),
            ),
            *grade_commands(
                lambda: self.work,
                lambda: self.stack,
                lambda: self._open(GradesTab),
            ),
            use(Use.AUTOMATIC, "&Automatic", "A", "Leave these variables to the selection"),
            use(Use.IN, "Force &In", "I", "Keep these variables whatever their figures"),
            use(Use.OUT, "Force &Out", "O", "Leave these variables out"),
            Command(
                "bins",
                "Edit &Bins",
                lambda: self.stack.tab(VariablesTab).open_bins(),
                enabled=lambda: self.stack.tab(VariablesTab).selected,
            ),
            Command(
                "points",
                "Fi&x Points…",
                lambda: self.stack.tab(CardTab).fix_points(),
                ("F2",),
                "Set the selected bin's points by hand, and fit the rest around them",
                lambda: self.stack.shows(CardTab) and self.stack.tab(CardTab).can_fix,
            ),
            Command(
                "best",
                "Most &Profitable Cut-off",
                lambda: self.stack.tab(CutoffTab).use_best(),
                tip="The cut-off with the most profit on the training sample",
                enabled=lambda: self.stack.shows(CutoffTab),
                starts_group=True,
            ),
            Command(
                "compare",
                "&Compare with a File…",
                self._compare,
                tip="The PSI of a file's rows against the training sample",
                enabled=lambda: self._can_score() and self.session.has_data,
            ),
            Command(
                "score",
                "&Score a File…",
                lambda: self.scoring.start(),
                ("F6",),
                "Write a copy of a data file with each row's score",
                self._can_score_file,
            ),
            Command(
                "score-table",
                "Score a &Database Table…",
                lambda: self.scoring.start_on_table(),
                tip="Write a table's rows with their scores into a new table, or into a file",
                enabled=self._can_score_file,
            ),
            Command(
                "next", "&Next Tab", partial(self._step, 1), ("Ctrl+PgDown",), starts_group=True
            ),
            Command("previous", "P&revious Tab", partial(self._step, -1), ("Ctrl+PgUp",)),
        ]

    def refresh(self) -> None:
        self._offer_tabs()
        self._show_summary()
        self._show_buttons()
        self._show_side_panel()
        shown: QWidget
        try:
            self._check_ready()
            shown = tab = self.stack.tab(TABS[self.tabs.currentIndex()])
            tab.refresh()
        except NotYet as waiting:
            shown = self.placeholder
            self.placeholder.say(*waiting.args)
        self.stack.setCurrentWidget(shown)

    def _subject(self) -> str:
        comparing = self.stack.shows(CompareTab)
        return self.stack.tab(CompareTab).subject if comparing else self.session.project.model_name

    def _open(self, kind: type[Tab]) -> None:
        self.tabs.setCurrentIndex(TABS.index(kind))

    def _offer_tabs(self) -> None:
        """An inherited card's one tab stands in for those of a fit."""
        inherited, shown = self.work.inherited, TABS[self.tabs.currentIndex()]
        for at, kind in enumerate(TABS):
            wanted = kind.wanted(self.work) and not (inherited and kind in _OF_A_FIT)
            if wanted != self.tabs.isTabVisible(at):
                self.tabs.setTabVisible(at, wanted)
        if inherited and not self.tabs.isTabVisible(TABS.index(shown)):
            self._open(InheritedTab)
        elif not inherited and shown is InheritedTab:
            self._open(CardTab)

    def _show_buttons(self) -> None:
        work, project = self.work, self.session.project
        self.fit_button.setText("Refit as a new model" if work.inherited else "Fit model")
        self.fit_button.setEnabled(self.session.can_fit)
        self.table_button.setVisible(bool(project.data.server))
        self.score_button.setEnabled(self._can_score_file())
        methods = [(one or project).selection.method for one in project.candidates.values()]
        untried = FitMethod.JOINT not in methods and not work.inherited
        self.joint_button.setVisible(work.kind is Kind.BINARY and untried)

    def _show_side_panel(self) -> None:
        self.settings.setVisible(not self.work.inherited)
        self.scale.setVisible(self.work.inherited)
        for form in (self.scale, self.settings, self.scoring):
            form.refresh()
        self._panel.setEnabled(self.work.kind is not None)

    def _show_summary(self) -> None:
        work, project = self.work, self.session.project
        model, why = project.model, out_of_date(project)
        title = METHOD_NAMES[work.kind] if work.kind else "Model"
        self.title.setText(JOINT_NAME if project.selection.method is FitMethod.JOINT else title)
        if model and not why:
            self.title.setText(model.title + (", recalibrated" if model.recalibrations else ""))
        self.problem.show_error(work.problem)
        if model is None:
            self.facts.setText("Not fitted yet. Look over the candidates, then fit the model.")
            self.notices.hide()
            return
        ginis = [f"{gini:z.4f} {sample.name.lower()}" for sample, gini in work.ginis().items()]
        describe = inherited_facts if model.inherited else _fitted_facts
        self.facts.setText(describe(model, f"Gini {', '.join(ginis)}" if ginis else ""))
        # During a refit the banner stays as it was, so that the page does not jump.
        if not self.session.fitting:
            stale = f"Out of date, because {why}. Fit it again to score or export."
            notices = list(filter(None, [refit_notice(project), *model.notices]))
            show_lines(self.notices, [stale] if why else notices, warning=True, most=3)

    def _check_ready(self) -> None:
        session = self.session
        to_data = "Go to Data", partial(session.page_wanted.emit, PageId.DATA)
        if TABS[self.tabs.currentIndex()] is InheritedTab:
            return
        if session.project.target is None:
            if self.work.inherited:
                self.work.need_data()
            raise NotYet(
                "No target yet", "Choose what to predict, then fit a model here.", *to_data
            )
        if not session.has_data:
            return  # each tab shows what the project alone can tell
        if session.setup_problem or not session.project.predictors:
            cause = session.setup_problem or "Give at least one column the role of predictor."
            raise NotYet("Nothing can be fitted", cause, *to_data)
        if session.paused and not self.session.can_fit:
            raise NotYet(session.why_paused, "The model needs the bins.", "Go on", session.resume)
        if not self.session.can_fit:
            raise NotYet("Binning…")

    def _can_score(self) -> bool:
        model = self.work.current
        return bool(model and model.terms)

    def _can_score_file(self) -> bool:
        project = self.scoring.model.project
        return bool(project.model and project.model.terms and not out_of_date(project))

    def _compare(self) -> None:
        self._open(StabilityTab)
        self.stack.tab(StabilityTab).compare_with_file()

    def _step(self, step: int) -> None:
        visible = [at for at in range(self.tabs.count()) if self.tabs.isTabVisible(at)]
        place = visible.index(self.tabs.currentIndex()) + step
        self.tabs.setCurrentIndex(visible[place % len(visible)])


def _fitted_facts(model: Model, gini: str) -> str:
    measure = "R²" if model.kind is Kind.CONTINUOUS else "McFadden R²"
    facts = (
        f"{len(model.terms):,} of {len(model.selection_results):,} variables",
        f"{model.rows:,} training rows",
        gini,
        f"{measure} {model.explained:z.3f} in training",
    )
    return " · ".join(filter(None, facts))
