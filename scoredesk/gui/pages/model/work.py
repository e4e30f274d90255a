"""What the Model page does to a session: fitting, and working out what its tabs show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.dataset import open_rows_key
from scoredesk.gui import depends_on
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.session import Session
from scoredesk.model.bands import Diagnostics
from scoredesk.model.card import Scorecard, make_scorecard
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.model.screening import screen
from scoredesk.model.worth import Worth, worth_of_variables
from scoredesk.project.fitted_model import Model, SelectionResult
from scoredesk.project.freshness import changed_since_fit, out_of_date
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


class Work(QObject):
    """`changed` follows results that are not part of the project; `problem` is the last failure."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.problem = ""
        tasks, ended = session.tasks, self.changed.emit
        self._screened = Computed[Screened](tasks, "screening", ended, "Screening")
        self._diagnostics = Computed[Diagnostics](
            tasks, "diagnostics", ended, "Scoring the samples"
        )
        self._worth = Computed[Worth](tasks, "worth", ended, "Weighing the variables")
        session.fit_changed.connect(self.changed)

    @property
    def kind(self) -> Kind | None:
        target = self.session.project.target
        return target.kind if target else Kind.BINARY if self.inherited else None

    @property
    def inherited(self) -> bool:
        model = self.session.project.model
        return bool(model and model.inherited)

    @property
    def current(self) -> Model | None:
        project = self.session.project
        return None if out_of_date(project) else project.model

    def model(self, *, current: bool = False) -> Model:
        """The model for a tab to show: one that is out of date will do, unless told otherwise."""
        model = self.current if current else self.session.project.model
        if model is not None and model.kind is self.kind:
            return model
        if self.session.fitting:
            raise NotYet("Fitting…")
        self.need_data()
        title = "No model yet" if self.session.project.model is None else "The model is out of date"
        raise NotYet(title, "Fit the model to see this.", "Fit model", self.fit)

    def card(self, *, current: bool = False) -> Scorecard:
        try:
            return make_scorecard(self.model(current=current), self.session.project.scaling)
        except ScoreDeskError as error:
            raise NotYet("No scorecard", str(error)) from error

    def screened(self) -> Screened:
        self.need_data()
        project, dataset = self.session.project, self.session.dataset

        def job(progress: Progress) -> Screened:
            found = screen(project, dataset, progress)
            names = list(found.varying[:MOST_CORRELATED])
            return Screened(
                found.selection_results, found.psi_between, names, found.design(names).correlation
            )

        return self.value_of(self._screened, depends_on.screening(project), job)

    def diagnostics(self) -> Diagnostics:
        self.need_data()
        project, dataset = self.session.project, self.session.dataset
        if self.kind is Kind.BINARY:
            self.card(current=True)
        self.model(current=True)
        job = partial(diagnose_model, project, dataset)
        return self.value_of(self._diagnostics, depends_on.scores(project), job)

    def worth(self) -> Worth | None:
        """None until it is at hand, and for a model that has none: no tab waits for it."""
        session, model = self.session, self.current
        if not (model and model.terms and session.can_fit) or model.classes or session.fitting:
            return None
        if model.inherited:
            return None
        project = session.project
        job = partial(worth_of_variables, project, session.dataset)
        return self._worth.want((depends_on.screening(project), open_rows_key(project), model), job)

    def ginis(self) -> dict[Sample, float]:
        """The current card's on each open sample, once they are at hand."""
        if self.kind is not Kind.BINARY or self.session.assignment is None:
            return {}
        try:
            return dict(self.diagnostics().gini)
        except NotYet:
            return {}

    def value_of(
        self, computed: Computed[Value], inputs: object, job: Callable[[Progress], Value]
    ) -> Value:
        def again() -> None:
            computed.drop()
            self.changed.emit()

        if (value := computed.want(inputs, job)) is not None:
            return value
        if computed.problem:
            raise NotYet(f"{computed.title} stopped", computed.problem, "Try again", again)
        raise NotYet(f"{computed.title}…")

    def need_data(self) -> None:
        if not self.session.has_data:
            text = self.session.data_problem
            if self.current:
                text += " Without it, the model can still score a file and be exported."
            find = self.session.find_data_text, self.session.data_wanted.emit
            raise NotYet("This needs the data", text, *find)
        if self.session.project.target is None:
            to_data = partial(self.session.page_wanted.emit, PageId.DATA)
            raise NotYet("No target yet", "Choose the outcome first.", "Go to Data", to_data)

    def change(self, label: str, edit: Callable[[Project], Project]) -> None:
        """Commit an edit. If a refit might give another model, refit within the same step."""
        before, self.problem = self.session.project, ""
        try:
            self.session.commit(label, edit(before))
        except ScoreDeskError as error:
            self.failed(error)
        after = self.session.project
        if (
            after is not before
            and self.session.can_fit
            and not self.inherited
            and (self.session.fitting or changed_since_fit(after))
        ):
            self.fit(label)

    def fit(self, after_edit: str | None = None) -> None:
        self.problem = ""
        self.session.fit(self.failed, after_edit)

    def failed(self, error: ScoreDeskError | str) -> None:
        self.problem = str(error)
        self.changed.emit()
