"""Choosing what to judge: the model and columns, the samples, and a cross-validation."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from scoredesk.core.samples import Sample
from scoredesk.core.target import MOST_CLASSES, Kind, evident_event
from scoredesk.core.values import as_values
from scoredesk.data.choose_target import likely_kind
from scoredesk.evaluation.cases import Columns, Rows
from scoredesk.gui.pages.incumbents import add_incumbent
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.fields import Choice, Number, search_box
from scoredesk.gui.widgets.layout import button, column, form, label, plain_tip, row, side_panel
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.compare import remove_incumbent
from scoredesk.jobs.evaluate import MOST_FOLDS, SAMPLES
from scoredesk.project.freshness import out_of_date
from scoredesk.project.state import ColumnType, Role
from scoredesk.sdk import Evaluator

_SAFER = "Tick for points, where a higher score is a safer applicant."


class Sources(QObject):
    """Without a target, the analyst names the actual values here, and nothing is binned."""

    changed = Signal()

    def __init__(self, parent: QWidget, session: Session, commands: Actions) -> None:
        super().__init__(parent)
        self.session = session
        self.actual: str | None = None
        self.event_value: str | None = None
        self._levels: tuple[str, ...] = ()
        self._evaluator_id: str | None = None
        # Without a target there are no models, so the ticks are not saved as their incumbents.
        self._unsaved: dict[str, bool] = {}
        self._samples: dict[Rows, bool] = {}

        self.actual_box = Choice({}, self._choose_actual, "What happened.", searchable=True)
        self.event_box = Choice({}, partial(self._set, "event_value"), "The bad outcome.")
        self.evaluator_box = Choice({}, partial(self._set, "_evaluator_id"), "How to judge them.")
        self.predictors = Number(
            0, 1e6, self.changed.emit, "For adjusted R², AIC and BIC.", default="Unknown"
        )
        self.predictors.show_value(None)
        self._form = form(
            {
                "Actual": self.actual_box,
                "Event": self.event_box,
                "Evaluator": self.evaluator_box,
                "Predictors": self.predictors,
            }
        )
        self.model = self._check_box("The project's model", "Judge the model fitted here.")
        self.model.setChecked(True)
        self.fit = button("", commands["fit"].trigger)
        self.search = search_box("Find a column", self.refresh)
        self.table = TableView("Columns of predictions")
        self.table.setMinimumHeight(110)
        self.table.fitting.wrap(0)
        self.skip_blanks = self._check_box(
            "Skip blank predictions", "Leave out the rows in which any ticked column is blank."
        )
        self.skip_blanks.setChecked(session.project.target is not None)

        self.sample_boxes = {name: QCheckBox() for name in (*SAMPLES, Rows.ALL)}
        for name, box in self.sample_boxes.items():
            box.clicked.connect(partial(self._tick_sample, name))
        self.open_test = button("Open the test sample…", commands["open-test"].trigger, "link")
        self.opened = label(role="muted")
        self.method = Choice(
            {True: "K-fold", False: "Leave-one-out"},
            lambda _: self.refresh(),
            "Each fold of the training rows is predicted by bins and a model made without it. "
            "A group's rows stay in one fold.",
        )
        self.method.setAccessibleName("Cross-validation")
        self.folds = Number(2, MOST_FOLDS, lambda: None, "Stratified folds.", suffix=" folds")
        self.folds.setAccessibleName("Folds")
        self.folds.show_value(5)
        self.cross_validate = button("Cross-validate", commands["cross-validate"].trigger)
        self.fold_problem = Banner()
        self.sample = label(f"It uses {session.sample}.", "muted", wrap=True)
        self._with_target = QWidget()
        self._with_target.setLayout(
            column(
                label("Samples", "heading"),
                *self.sample_boxes.values(),
                self.open_test,
                self.opened,
                4,
                label("Cross-validation", "heading"),
                row(self.method, self.folds, spacing=4),
                self.cross_validate,
                self.sample,
                self.fold_problem,
                spacing=4,
            )
        )
        self.panel = side_panel(
            label("Predictions", "heading"),
            self._form,
            self.model,
            self.fit,
            self.search,
            self.table,
            self.skip_blanks,
            self._with_target,
            width=246,
        )

    @property
    def evaluators(self) -> dict[str, Evaluator]:
        target, every = self.session.project.target, self.session.registry.evaluators
        return {id: one for id, one in every.items() if target is None or one.kind is target.kind}

    @property
    def evaluator(self) -> Evaluator:
        offered = self.evaluators
        return offered.get(self._evaluator_id or "") or next(iter(offered.values()))

    @property
    def has_model(self) -> bool:
        project = self.session.project
        return project.model is not None and not out_of_date(project)

    @property
    def columns(self) -> Columns:
        offered = set(self._candidates())
        names = tuple(name for name in self._ticked if name in offered)
        count, binary = self.predictors.number, self.evaluator.kind is Kind.BINARY
        return Columns(
            names,
            tuple(name for name in names if binary and self._ticked[name]),
            None if count is None else int(count),
            self.skip_blanks.isChecked(),
        )

    @property
    def samples(self) -> tuple[Rows, ...]:
        """Until the analyst chooses: a model's samples one by one, and otherwise all rows."""
        project, assignment = self.session.project, self.session.assignment
        apart = self.has_model and self.model.isChecked()
        if assignment is None:
            return ()
        shown = assignment.open_samples(project)
        offered = [*(name for name, sample in SAMPLES.items() if sample in shown), Rows.ALL]
        return tuple(n for n in offered if self._samples.get(n, apart != (n is Rows.ALL)))

    def refresh(self) -> None:
        project, kind, columns = self.session.project, self.evaluator.kind, self.columns
        free = project.target is None
        self.panel.setVisible(self.session.has_data)
        self.actual_box.offer({name: name for name in project.variables} if free else {})
        self.actual_box.show_value(self.actual)
        self.event_box.offer({level: level for level in self._levels})
        self.event_box.show_value(self.event_value)
        self.event_box.setEnabled(bool(self._levels))
        self.evaluator_box.offer({id: one.name for id, one in self.evaluators.items()})
        self.evaluator_box.show_value(self.evaluator.id)
        self._form.setRowVisible(self.actual_box, free)
        self._form.setRowVisible(self.event_box, free and kind is Kind.BINARY)
        self._form.setRowVisible(self.evaluator_box, len(self.evaluators) > 1)
        self._form.setRowVisible(self.predictors, kind is Kind.CONTINUOUS and bool(columns.names))
        self.model.setVisible(self.has_model)
        self.fit.setVisible(not free and not self.has_model)
        self.fit.setText("Fit the model" if project.model is None else "Fit the model again")
        self.skip_blanks.setVisible(bool(columns.names))

        ticked = self._ticked
        fields = [Field("Column", str, checked=ticked.__contains__, edit=self._tick)]
        if kind is Kind.BINARY:
            safer = Field("Higher\nis safer", lambda _: "", 3, help=_SAFER, edit=self._mark_safer)
            fields.append(replace(safer, checked=lambda name: ticked.get(name, False)))
        sought = self.search.text().casefold()
        self.table.show_rows(fields, [n for n in self._candidates() if sought in n.casefold()])
        self._with_target.setVisible(self.session.assignment is not None)
        self.folds.setVisible(self.method.value)
        self.sample.setVisible(bool(self.session.sample))
        self._show_samples()

    def _show_samples(self) -> None:
        project, assignment = self.session.project, self.session.assignment
        if assignment is None:
            return
        sealed, chosen = assignment.sealed_count(project), self.samples
        sizes = {name: assignment.shown_sizes(project)[sample] for name, sample in SAMPLES.items()}
        sizes[Rows.ALL] = sum(sizes.values()) - sealed
        for name, box in self.sample_boxes.items():
            shut = name in SAMPLES and project.is_sealed(SAMPLES[name])
            title = "All unsealed rows" if sealed and name is Rows.ALL else name
            box.setText(f"{title} ({sizes[name]:,}{', sealed' if shut else ''})")
            box.setVisible(bool(sizes[name]))
            box.setEnabled(not shut)
            box.setChecked(name in chosen)
        self.open_test.setVisible(bool(sealed))
        self.opened.setText(f"Test sample opened {(project.test_opened or '')[:10]}")
        self.opened.setVisible(Sample.TEST in assignment.open_samples(project))

    def _candidates(self) -> list[str]:
        project = self.session.project
        actual = self.actual if project.target is None else project.target.column
        numbers_only = self.evaluator.kind is Kind.CONTINUOUS
        types = {ColumnType.NUMBER} if numbers_only else set(ColumnType) - {ColumnType.DATE}
        return [
            name
            for name, variable in project.variables.items()
            if name != actual
            and variable.type in types
            and variable.role not in (Role.WEIGHT, Role.GROUP)
        ]

    @property
    def _ticked(self) -> dict[str, bool]:
        """Each ticked column, and whether higher is safer in it."""
        project = self.session.project
        if project.target is None:
            return self._unsaved
        return {one.column: one.higher_is_safer for one in project.contest.incumbents}

    def _tick(self, name: str, on: bool) -> None:
        session = self.session
        if session.project.target is None:
            others = {other: safer for other, safer in self._unsaved.items() if other != name}
            self._set("_unsaved", others | {name: False} if on else others)
        elif on:
            add_incumbent(session, name)
        else:
            session.commit("remove incumbent", remove_incumbent(session.project, name))

    def _mark_safer(self, name: str, safer: bool) -> None:
        session = self.session
        if session.project.target is None:
            self._set("_unsaved", self._unsaved | {name: safer})
        else:
            add_incumbent(session, name, higher_is_safer=safer)

    def _check_box(self, text: str, tip: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setToolTip(plain_tip(tip))
        box.clicked.connect(lambda: self.changed.emit())
        return box

    def _tick_sample(self, name: Rows) -> None:
        self._samples[name] = self.sample_boxes[name].isChecked()
        self.changed.emit()

    def _set(self, attribute: str, value: object) -> None:
        setattr(self, attribute, value)
        self.changed.emit()

    def _choose_actual(self, name: str) -> None:
        series = self.session.dataset.column(self.session.project, name)

        def look(_: object) -> tuple[Kind, tuple[str, ...]]:
            few = series.nunique() <= MOST_CLASSES
            levels = as_values(series, numeric=False).levels if few else ()
            # In a column of zeros alone, the event is still 1.
            return likely_kind(as_values(series)), ("0", "1") if levels == ("0",) else levels or ()

        def done(found: tuple[Kind, tuple[str, ...]]) -> None:
            kind, self._levels = found
            self.actual, self.event_value = name, evident_event(self._levels, name)
            self._set("_evaluator_id", self.session.registry.evaluator_for(kind).id)

        self.session.tasks.start("actual", "", look, done)
