"""The grades on a chart and in a table, with their tests on one sample at a time."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import Edges, MasterScale, check_edge
from scoredesk.core.samples import Sample
from scoredesk.evaluation.calibration import figures
from scoredesk.evaluation.calibration.by_sample import CalibrationTests, notes_on
from scoredesk.gui import depends_on
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.model.grades.chart import GradeChart
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import ElidedLabel, column, plain_tip, row, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.grades import grades_of, set_grades
from scoredesk.model.grades import edits
from scoredesk.model.grades.before_and_after import ALL_ROWS
from scoredesk.model.grades.scored import Scored, scored_samples
from scoredesk.model.grades.typed import read_edge
from scoredesk.sdk import Figure, Metric

_BY = {Edges.SCORE: "Score edges", Edges.PD: "PD edges"}
_EDGES = {
    Edges.SCORE: ("Riskiest score", "The riskiest score in the grade. Type another to move it."),
    Edges.PD: ("PD below", "The PD below which the grade lies. Type another to move it."),
}
_IN_VERDICT = (figures.HERFINDAHL, figures.CHI_SQUARE, figures.DEGREES, figures.HOSMER_LEMESHOW)
# With finer points than these, a nudge would not be seen.
_NUDGES_ACROSS = 2000


class GradesView(QWidget):
    """A drag is only shown; letting go commits it. `tools` lie in the tab's own row."""

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__()
        self._work, self._commands = work, commands
        self._samples = Computed[dict[Sample, Scored]](
            work.session.tasks, "graded", work.changed.emit, "Scoring the samples"
        )
        self._dragged: MasterScale | None = None
        self._sample = Sample.TRAINING
        self.chart, self.table = GradeChart(), TableView("Rating grades")
        self.table.follows_drags = True
        self.chart.picked.connect(self._pick)
        self.chart.dragged.connect(self._drag)
        self.chart.released.connect(self._release)
        self.chart.nudged.connect(self.nudge)
        self.table.selectionModel().selectionChanged.connect(self._follow_table)
        tip = "Through a recalibration, score edges keep their applicants and PD edges stay put."
        self.by = Choice(_BY, self.hold_by, tip)
        self.sample = Choice({}, self._choose_sample, "The sample whose figures are shown.")
        for choice, name in ((self.by, "Kind of edges"), (self.sample, "Sample")):
            choice.fit_contents()
            choice.setAccessibleName(name)
        self.split_button = commands.button("split-grade", "Split")
        self.merge_button = commands.button("merge-grades", "Merge")
        self.tools, self.verdict = QWidget(), ElidedLabel("muted")
        self.tools.setLayout(
            row(self.split_button, self.merge_button, 4, self.by, 2, self.sample, spacing=2)
        )
        parts = splitter(Qt.Orientation.Vertical, {self.chart: 4, self.table: 5})
        self.setLayout(column(parts, self.verdict, margin=6, spacing=4))
        self.setFocusProxy(self.table)

    @property
    def chosen(self) -> list[int]:
        """The selected grades, while they are in sight."""
        grades = self._work.session.project.grades
        if grades is None or not self.isVisible() or self._samples.value is None:
            return []
        return [at for at in self.table.selected if at < len(grades.names)]

    @property
    def can_nudge(self) -> bool:
        return bool(self.chosen) and self.chart.selected is not None

    def refresh(self) -> None:
        work, project = self._work, self._work.session.project
        work.need_data()
        work.card(current=True)
        job = partial(scored_samples, project, work.session.dataset)
        samples = work.value_of(self._samples, depends_on.scores(project), job)
        self._sample = self._sample if self._sample in samples else Sample.TRAINING
        self.sample.offer({one: one.name.capitalize() for one in samples})
        self.sample.show_value(self._sample)
        self.sample.setVisible(len(samples) > 1)
        self.by.show_value(grades_of(project).by)
        self.by.setEnabled(project.scaling.gives_odds)
        self._show(self._dragged or grades_of(project))

    def nudge(self, steps: int) -> None:
        """To the right on the chart, or to the left."""
        if (edge := self.chart.selected) is None:
            return
        scaling, step = self._training.scaling, 10.0**-self._places

        def edit(scale: MasterScale) -> MasterScale:
            score = scale.score_edges(scaling)[edge] + steps * step
            return edits.moved_to(scale, edge, score, scaling)

        self._commit("move grade edge", edit)

    def split(self) -> None:
        self._commit(
            "split grade", lambda scale: edits.split(scale, self.chosen[0], self._training)
        )

    def merge(self) -> None:
        self._commit("merge grades", lambda scale: edits.merged(scale, self.chosen))

    def hold_by(self, by: Edges) -> None:
        scaling = self._work.session.project.scaling
        self._commit("restate grades", lambda scale: scale.with_edges(by, scaling))

    @property
    def _training(self) -> Scored:
        assert self._samples.last is not None
        return self._samples.last[Sample.TRAINING]

    @property
    def _places(self) -> int:
        """The decimals to which a drag or a nudge moves an edge."""
        width = abs(self._training.distinct[-1] - self._training.distinct[0]) or 1
        visible = math.floor(math.log10(_NUDGES_ACROSS / width))
        return min(self._training.scaling.decimals, max(visible, 0))

    def _show(self, scale: MasterScale) -> None:
        assert self._samples.last is not None
        tests, chosen = CalibrationTests(self._samples.last, scale), self.table.selected
        self.table.show_rows(self._fields(tests, scale), range(len(scale.names) + 1))
        lines = self.table.verticalHeader().defaultSectionSize() * (len(scale.names) + 1.5)
        self.table.setMaximumHeight(self.table.horizontalHeader().sizeHint().height() + int(lines))
        self.table.select_items([at for at in chosen if at < len(scale.names)])
        self._follow_table()
        self.chart.show_grades(tests, self._sample)
        verdict = tests.verdict(self._sample)
        shown = {one: figures.cell(one, verdict.get(one)) for one in _IN_VERDICT}
        given = [cell for cell in shown.values() if isinstance(cell, Metric)]
        notes = notes_on(self._work.session.project, list(tests.samples))
        self.verdict.setText(" · ".join([*(f"{one.title} {one.text}" for one in given), *notes]))
        meanings = [f"{one.title}: {one.help}" for one in given]
        self.verdict.setToolTip(plain_tip("\n".join([*meanings, *notes])))

    def _fields(self, tests: CalibrationTests, scale: MasterScale) -> list[Field]:
        names, scaling = (*scale.names, ALL_ROWS), self._training.scaling
        size, columns = len(scale.names), tests.columns(self._sample)

        def edges(by: Edges) -> Field:
            texts = [*map(by.write, scale.with_edges(by, scaling).edges), "", ""]
            return Field(
                _EDGES[by][0],
                texts.__getitem__,
                numeric=True,
                help=_EDGES[by][1],
                colour=lambda _: None if by is scale.by else "muted",
                editable=lambda at: at < size - 1,
                edit=partial(self._type_edge, by),
            )

        def figure(kind: Figure) -> Field:
            cells = [figures.cell(kind, value) for value in columns[kind]]
            tested = kind in (figures.BINOMIAL, figures.JEFFREYS)
            alarming = tested & (columns[kind] < figures.SIGNIFICANT)
            return Field(
                kind.title,
                lambda at: cell.text if isinstance(cell := cells[at], Metric) else "–",
                numeric=True,
                help=kind.help,
                colour=lambda at: "error" if alarming[at] else None,
                bold=lambda at: at == size or bool(alarming[at]),
            )

        name = Field(
            "Grade",
            names.__getitem__,
            help="Type over a name to change it.",
            bold=lambda at: at == size,
            editable=lambda at: at < size,
            edit=lambda at, text: self._commit(
                "rename grade", lambda old: edits.renamed(old, at, text)
            ),
        )
        kinds = list(Edges) if scaling.gives_odds else [Edges.SCORE]
        return [name, *map(edges, kinds), *map(figure, columns)]

    def _type_edge(self, by: Edges, at: int, text: str) -> None:
        scaling = self._training.scaling

        def edit(scale: MasterScale) -> MasterScale:
            # The column is in percent, so 5 is 5%.
            edge = read_edge(text if by is Edges.SCORE else f"{text.strip().rstrip('%')}%", by)
            check_edge(edge, by)
            if by is not scale.by:
                restated = replace(scale, names=scale.names[:2], edges=(edge,), by=by)
                edge = restated.with_edges(scale.by, scaling).edges[0]
            return edits.with_edge(scale, at, edge, scaling)

        self._commit("move grade edge", edit)

    def _pick(self, edge: int) -> None:
        self.table.select_items([edge])

    def _follow_table(self) -> None:
        grades, chosen = self._work.session.project.grades, self.table.selected
        alone = grades is not None and len(chosen) == 1 and chosen[0] < len(grades.edges)
        self.chart.selected = chosen[0] if alone else None
        self.chart.viewport().update()
        self._commands.refresh()

    def _drag(self, edge: int, score: float) -> None:
        saved = grades_of(self._work.session.project)
        try:
            moved = edits.moved_to(saved, edge, round(score, self._places), self._training.scaling)
        except ScoreDeskError:  # no PD lies between its neighbours' there
            return
        if moved != (self._dragged or saved):
            self._dragged = moved
            self._show(moved)

    def _release(self) -> None:
        dragged, self._dragged = self._dragged, None
        if dragged is not None:
            self._commit("move grade edge", lambda _: dragged)

    def _choose_sample(self, sample: Sample) -> None:
        self._sample = sample
        self._work.changed.emit()

    def _commit(self, step: str, edit: Callable[[MasterScale], MasterScale]) -> None:
        session, self._work.problem = self._work.session, ""
        try:
            session.commit(step, set_grades(session.project, edit(grades_of(session.project))))
        except ScoreDeskError as error:
            self._work.failed(error)
        else:
            self._work.changed.emit()
