"""The Evaluate page. Evaluating runs off the GUI thread; moving the threshold is a look-up."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.evaluation.cases import Case, Rows
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.gui import depends_on
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.evaluate.charts import ChartGrid
from scoredesk.gui.pages.evaluate.commands import evaluate_commands
from scoredesk.gui.pages.evaluate.headline import Headline
from scoredesk.gui.pages.evaluate.seal import ask_to_open_test
from scoredesk.gui.pages.evaluate.sources import Sources
from scoredesk.gui.pages.evaluate.tables import TableTabs
from scoredesk.gui.pages.page import Page, PageId
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.banner import Banner, Placeholder
from scoredesk.gui.widgets.layout import column, plain_tip, row, splitter
from scoredesk.gui.widgets.theme import SPACING
from scoredesk.jobs.evaluate import (
    cross_validate,
    cross_validation_inputs,
    evaluate_columns,
    evaluate_project,
    with_policy,
)
from scoredesk.model.choices import with_choices
from scoredesk.plugin_host.calling import is_built_in
from scoredesk.project.freshness import out_of_date, refit_notice
from scoredesk.sdk import Comparison, Metric

_MOST_NOTICES = 3


class _Message(NamedTuple):
    title: str
    text: str = ""
    action: str = ""
    run: Callable[[], object] | None = None


class EvaluatePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.comparison: Comparison | None = None
        self._focus_name = self._next_table = ""
        self._thresholds: dict[str, float] = {}
        self._options: dict[str, dict[str, object]] = {}
        self._folds = Computed[Case](session.tasks, "folds", self._folded, "Cross-validating")
        self._evaluation = Computed[Comparison](
            session.tasks, "evaluate", self._evaluated, "Evaluating"
        )
        # The card's own cut-off, from which a moved threshold is only a trial.
        self._standing: Metric | None = None
        self._thresholds_for: object = None

        self.sources = Sources(self, session, self.commands)
        self.headline = Headline(self, self.commands)
        self.notices, self.placeholder = Banner(), Placeholder()
        self.charts = ChartGrid()
        self.tables = TableTabs(self.commands.button("copy-table", "Copy"))
        middle = splitter(Qt.Orientation.Vertical, {self.charts: 68, self.tables: 32})
        self._results = QWidget()
        self._results.setLayout(column(self.notices, middle))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self._results)
        self.setLayout(row(self.sources.panel, self._stack, self.headline.panel, margin=SPACING))

        self.sources.changed.connect(self.refresh)
        self.headline.focus_chosen.connect(self._focus_on)
        self.headline.threshold_chosen.connect(self._move_threshold)
        self.headline.option_chosen.connect(self._set_option)
        self.charts.threshold_dragged.connect(self._dragged)
        self.charts.said.connect(session.said)
        self.charts.failed.connect(self.notices.show_error)

    def command_table(self) -> list[Command]:
        return evaluate_commands(self)

    def refresh(self) -> None:
        session, sources, project = self.session, self.sources, self.session.project
        sources.refresh()
        for widget in (sources.fit, sources.cross_validate):
            widget.setEnabled(session.can_fit)
        if self._folds.inputs and self._folds.inputs != self._fold_inputs():
            self._folds.drop()
            sources.fold_problem.show_notice("The bins or settings have changed: run it again.")
        evaluator = sources.evaluator
        entered = self._options.get(evaluator.id, {})
        # A plugin that was reloaded may have dropped an option.
        options = {o.name: entered[o.name] for o in evaluator.options if o.name in entered}
        run = EvaluatorRun(evaluator, options)
        run, columns, dataset = with_policy(run, project), sources.columns, session.dataset
        self.headline.show_options(run.evaluator.options, run.options)
        model = sources.has_model and sources.model.isChecked()
        if obstacle := self._obstacle(model or bool(columns.names)):
            self._evaluation.drop()
            self._show_nothing(*obstacle, keep_options=False)
            return

        job: Callable[..., Comparison]
        inputs: object
        if project.target is None:
            binary = run.evaluator.kind is Kind.BINARY
            events = [str(sources.event_value)] if binary else []
            actual, weighing = str(sources.actual), (project.weight, project.weight_kind)
            job = partial(evaluate_columns, dataset, actual, columns, run, events, *weighing)
            inputs = actual, events, weighing
        else:
            samples, extra = sources.samples, [self._folds.last] if self._folds.last else []
            job = partial(
                evaluate_project,
                project,
                dataset,
                run,
                model=model,
                columns=columns,
                samples=samples,
                extra=extra,
            )
            of_project = depends_on.scores(project), project.policy, project.broken_seal
            inputs = of_project, model, samples, extra
        # A typed threshold belongs to the outcome, card and evaluator for which it was chosen.
        card = project.model, project.scaling, project.policy
        subject = project.target, card, sources.actual, sources.event_value, evaluator.id
        is_new = subject != self._thresholds_for
        if is_new:
            self._thresholds_for, self._thresholds = subject, {}
        self._evaluation.want((subject, inputs, columns, run), lambda watch: job(progress=watch))
        if self._evaluation.waiting and (is_new or self.comparison is None):
            self._show_nothing("Evaluating…")
        elif self.comparison is not None:
            self._show_notices(self.comparison)

    def _obstacle(self, any_chosen: bool) -> _Message | None:
        """Why there is nothing to evaluate, and what to do about it."""
        session, sources, project = self.session, self.sources, self.session.project
        to_data = "Go to Data", lambda: session.page_wanted.emit(PageId.DATA)
        find = session.find_data_text, session.data_wanted.emit
        if not session.has_data and project.data.server:
            return _Message("Not connected", "Evaluating needs the project's rows.", *find)
        if not session.has_data:
            where = f"is no longer at {project.data.path}" if project.data.path else "is missing"
            why = f"Evaluating needs the project's rows, and its data file {where}."
            return _Message("The data file was not found", why, *find)
        if project.target is None:
            if sources.actual is None:
                return _Message(
                    "Nothing to evaluate yet",
                    "To judge predictions that the data already holds, choose the column of "
                    "actual values on the left.\nTo build a model, choose a target on the Data "
                    "page.",
                )
            if sources.evaluator.kind is Kind.BINARY and not sources.event_box.count():
                why = f"{sources.actual!r} is blank, or has too many values to name an event."
                return _Message("Choose another column or evaluator", why)
            if sources.evaluator.kind is Kind.BINARY and sources.event_value is None:
                return _Message("Which value is the event?", "Choose the bad outcome on the left.")
        elif session.assignment is None:
            if session.setup_problem:
                return _Message("The rows cannot be divided", session.setup_problem, *to_data)
            if session.paused:
                return _Message("The rows are not yet divided", "", "Go on", session.resume)
            return _Message("Dividing the rows…")
        elif self._folds.last:
            return None
        if any_chosen:
            none = project.target is not None and not sources.samples
            return _Message("No sample is ticked", "Tick one on the left.") if none else None
        if project.target is None or sources.has_model:
            return _Message("No predictions are ticked", "Tick one or more on the left.")
        if project.pending and session.paused:
            why = session.setup_problem or "A model needs every variable's bins."
            return _Message("Binning was stopped", why, "Go on", session.resume)
        if project.pending:
            return _Message("Binning…", "A model can be fitted once every variable has its bins.")
        fit = sources.fit.text(), session.fit
        if why := out_of_date(project):
            return _Message("The model is out of date", f"Fit it again, because {why}.", *fit)
        advice = "Fit one, cross-validate, or tick a column of predictions."
        return _Message("There is no model yet", advice, *fit)

    def _again(self) -> None:
        self._evaluation.drop()
        self.refresh()

    def _show_nothing(
        self,
        title: str,
        text: str = "",
        action: str = "",
        run: Callable[[], object] | None = None,
        *,
        keep_options: bool = True,
    ) -> None:
        """The options stay, because one of them may be why there is nothing."""
        self.comparison = None
        self.session.tasks.drop("threshold")
        self.headline.show_nothing(keep_options)
        self.placeholder.say(title, text, action, run)
        self._stack.setCurrentWidget(self.placeholder)
        self.commands.refresh()

    def _evaluated(self) -> None:
        comparison = self._evaluation.value
        if self._evaluation.cancelled:
            self._show_nothing("Cancelled", "", "Evaluate again", self._again)
        elif comparison is None:
            self._show_nothing("This cannot be evaluated", self._evaluation.problem)
        else:
            self._show_results(comparison)

    def _show_results(self, comparison: Comparison) -> None:
        self._standing = next((one.cutoff for one in comparison.entries if one.cutoff), None)
        self._at_thresholds(comparison, self._thresholds, self._show_comparison)

    def _at_thresholds(
        self, start: Comparison, thresholds: dict[str, float], then: Callable[[Comparison], object]
    ) -> None:
        """An outside evaluator's `move` may be slow or fail, so it runs as a job."""
        moves = list(thresholds.items())

        def moved(_: object = None) -> Comparison:
            comparison = start
            for scale, value in moves:
                comparison = comparison.at(value, scale)
            return comparison

        def failed(error: ScoreDeskError) -> None:
            self._thresholds = {}
            self._show_nothing("The threshold cannot be moved", str(error), "Go back", self._again)

        self.session.tasks.drop("threshold")
        if not moves or is_built_in(self.sources.evaluator):
            then(moved())
        else:
            cancelled = partial(failed, ScoreDeskError("Cancelled."))
            self.session.tasks.start("threshold", "", moved, then, failed, cancelled)

    def _show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._stack.setCurrentWidget(self._results)
        self._draw()
        self.tables.bring_forward(self._next_table)
        self._next_table = ""
        self.commands.refresh()

    @property
    def _focus(self) -> int:
        names = [entry.name for entry in self.comparison.entries] if self.comparison else []
        return names.index(self._focus_name) if self._focus_name in names else 0

    def _draw(self) -> None:
        comparison = self.comparison
        assert comparison is not None
        evaluation = comparison.entries[self._focus].evaluation
        matrix = evaluation.threshold and evaluation.threshold.matrix
        own = [table for table in evaluation.tables if table is not matrix]
        self.headline.show_entry(comparison, self._focus, self._standing)
        several = len(comparison.entries) > 1
        whose = comparison.entries[self._focus].name if several else ""
        self.tables.show_tables(comparison.tables, own, whose)
        self.charts.show_charts(comparison.charts, self._focus if several else None)
        self._show_notices(comparison)

    def _show_notices(self, comparison: Comparison) -> None:
        refit = refit_notice(self.session.project) if self.sources.model.isChecked() else ""
        notices = list(filter(None, [refit, *comparison.notices]))
        shown = notices[:_MOST_NOTICES]
        if len(notices) > len(shown):
            shown[-1] += f" (Point here for {len(notices) - len(shown)} more.)"
        self.notices.show_warning("\n".join(shown))
        self.notices.setToolTip(plain_tip("\n".join(notices)))

    def _focus_on(self, name: str) -> None:
        self._focus_name = name
        self._draw()
        self.commands.refresh()

    def _dragged(self, threshold: float, colour: int) -> None:
        """Dragging along an entry's curve brings that entry into focus."""
        assert self.comparison is not None
        entries = self.comparison.entries
        # A chart that is not overlaid keeps its evaluator's own colours, which may be more.
        if len(entries) > 1 and 0 <= colour < len(entries):
            self._focus_name = entries[colour].name
        self._move_threshold(threshold)

    def _move_threshold(self, threshold: float) -> None:
        if self.comparison and (scale := self.comparison.entries[self._focus].scale):
            self._thresholds[scale] = threshold
            # A newer evaluation may have come, and be on its way to the thresholds.
            start = self._evaluation.value or self.comparison
            self._at_thresholds(start, self._thresholds, self._show_moved)

    def _show_moved(self, comparison: Comparison) -> None:
        self.comparison, tried = comparison, self.headline.tried_cutoff is not None
        self._draw()
        if tried != (self.headline.tried_cutoff is not None):
            self.commands.refresh()

    def keep_cutoff(self) -> None:
        moved = with_choices(self.session.project, cutoff=self.headline.tried_cutoff)
        self.session.commit("move cut-off", moved)

    def _set_option(self, name: str, value: object) -> None:
        evaluator = self.sources.evaluator.id
        self._options[evaluator] = {**self._options.get(evaluator, {}), name: value}
        self.refresh()

    def copy_table(self) -> None:
        self.tables.view.copy()
        self.session.said.emit("Copied the table")

    def cross_validate(self) -> None:
        session, sources = self.session, self.sources
        folds = int(sources.folds.value()) if sources.method.value else None
        job = partial(cross_validate, session.project, session.dataset, session.registry, folds)
        sources.fold_problem.hide()
        self._folds.run(self._fold_inputs(), job)

    def _fold_inputs(self) -> object:
        binners = tuple(self.session.registry.binners.values())
        return cross_validation_inputs(self.session.project), binners

    def _folded(self) -> None:
        if (case := self._folds.value) is not None:
            self._focus_name, self._next_table = case.name, "folds"
            self.refresh()
        elif not self._folds.cancelled:
            self.sources.fold_problem.show_error(self._folds.problem)

    def open_test(self) -> None:
        if ask_to_open_test(self, self.session):
            self._focus_name = Rows.TEST
