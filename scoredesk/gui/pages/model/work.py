"""What the Model page does to a session: fitting, and working out what its tabs show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.gui.session import Session
from scoredesk.model.bands import Diagnostics
from scoredesk.model.card import Scorecard, make_scorecard
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.fit import fit_model
from scoredesk.model.screening import screen
from scoredesk.project.fitted_model import Model, SelectionResult
from scoredesk.project.freshness import fit_inputs_of, out_of_date
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

MOST_CORRELATED = 40

Value = TypeVar("Value")


class NotYet(Exception):
    """A tab has nothing to show. The arguments are those of `Placeholder.say`."""

    @property
    def stopped(self) -> bool:
        """Whether it waits for the analyst, rather than for a job."""
        return len(self.args) > 1


@dataclass(frozen=True, eq=False)
class Screened:
    selection_results: list[SelectionResult]
    psi_between: str
    # Of the strongest predictors, `names`.
    names: list[str]
    correlation: Floats


class Derived(Generic[Value]):
    """A value that is worked out off the GUI thread, when first wanted after its inputs change."""

    def __init__(self, work: "Work", title: str) -> None:
        self._work, self._title = work, title
        self._inputs: object = None
        self._value: Value | None = None
        self._problem = ""

    def get(self, inputs: object, job: Callable[[Progress], Value]) -> Value:
        if inputs != self._inputs:
            self._inputs, self._value, self._problem = inputs, None, ""
            self._work.session.tasks.start(
                f"model {self._title}",
                self._title,
                job,
                lambda value: self._settle(value, ""),
                lambda error: self._settle(None, str(error)),
                lambda: self._settle(None, "It was cancelled."),
            )
        if self._problem:
            raise NotYet(f"{self._title} stopped", self._problem, "Try again", self.forget)
        if self._value is None:
            raise NotYet(f"{self._title}…")
        return self._value

    def forget(self) -> None:
        self._inputs = None
        self._work.changed.emit()

    def _settle(self, value: Value | None, problem: str) -> None:
        self._value, self._problem = value, problem
        self._work.changed.emit()


class Work(QObject):
    """`changed` follows results that are not part of the project; `problem` is the last failure."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.problem = ""
        self._screened = Derived[Screened](self, "Screening")
        self._review = Derived[Diagnostics](self, "Scoring the samples")

    @property
    def kind(self) -> Kind | None:
        target = self.session.project.target
        return target.kind if target else None

    @property
    def ready(self) -> bool:
        """Whether a model could be fitted now."""
        project = self.session.project
        return bool(self.session.assignment and project.predictors and not project.pending)

    @property
    def fitting(self) -> bool:
        return "fit" in self.session.tasks.running

    @property
    def current(self) -> Model | None:
        project = self.session.project
        return None if out_of_date(project) else project.model

    def model(self, *, current: bool = False) -> Model:
        """The model for a tab to show: one that is out of date will do, unless told otherwise."""
        model = self.current if current else self.session.project.model
        if model is not None and model.kind is self.kind:
            return model
        if self.fitting:
            raise NotYet("Fitting…")
        self._need_data()
        title = "No model yet" if self.session.project.model is None else "The model is out of date"
        raise NotYet(title, "Fit the model to see this.", "Fit model", self.fit)

    def card(self, *, current: bool = False) -> Scorecard:
        try:
            return make_scorecard(self.model(current=current), self.session.project.scaling)
        except ScoreDeskError as error:
            raise NotYet("No scorecard", str(error)) from error

    def screened(self) -> Screened:
        self._need_data()
        project, dataset = self.session.project, self.session.dataset

        def job(progress: Progress) -> Screened:
            found = screen(project, dataset, progress)
            names = list(found.varying[:MOST_CORRELATED])
            return Screened(
                found.selection_results, found.psi_between, names, found.design(names).correlation
            )

        return self._screened.get((fit_inputs_of(project), project.variables), job)

    def review(self) -> Diagnostics:
        self._need_data()
        project, dataset = self.session.project, self.session.dataset
        if self.kind is Kind.BINARY:
            self.card(current=True)
        inputs = self.model(current=True), project.scaling, project.test_opened
        return self._review.get(inputs, lambda progress: diagnose_model(project, dataset, progress))

    def _need_data(self) -> None:
        if not self.session.has_data:
            still = " Without it, the model can still score a file and be exported."
            text = self.session.data_problem + still * bool(self.current)
            raise NotYet(
                "This needs the data", text, "Find the data…", self.session.data_wanted.emit
            )

    def change(self, label: str, edit: Callable[[Project], Project]) -> None:
        """Commit an edit. If that puts the model out of date, refit it within the same step."""
        before, self.problem = self.session.project, ""
        try:
            self.session.commit(label, edit(before))
        except ScoreDeskError as error:
            self.failed(error)
        after = self.session.project
        if after is not before and self.ready and (self.fitting or out_of_date(after)):
            self.fit(label)

    def fit(self, label: str = "fit model") -> None:
        session = self.session
        project, dataset, self.problem = session.project, session.dataset, ""

        def done(fitted: Project) -> None:
            now, model = session.project, fitted.model
            merged = replace(now, model=model)
            if model is None or out_of_date(merged):
                session.said.emit("The project changed during the fit, so its result was dropped.")
            else:
                session.commit(label, merged, same_gesture=now is project and label != "fit model")
                session.said.emit(
                    f"Selected {len(model.terms):,} of {len(model.selection_results):,} variables"
                )
            self.changed.emit()

        session.tasks.start(
            "fit",
            "Fitting",
            lambda progress: fit_model(project, dataset, progress),
            done,
            self.failed,
            self.changed.emit,
        )
        self.changed.emit()

    def failed(self, error: ScoreDeskError) -> None:
        self.problem = str(error)
        self.changed.emit()
