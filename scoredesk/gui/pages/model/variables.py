"""Each predictor's screening figures, and why it is in the model or out of it."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.model_settings import FitMethod
from scoredesk.core.samples import Sample
from scoredesk.core.stability import LARGE_SHIFT
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import NotYet, Work
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import search_box
from scoredesk.gui.widgets.layout import STRETCH, column, label, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.choices import Use, set_use, use_of
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import SelectionResult, Status
from scoredesk.project.freshness import changed_since_fit, edited_candidates
from scoredesk.sdk import Style

USES = {Use.AUTOMATIC: "Automatic", Use.IN: "Force in", Use.OUT: "Force out"}


class VariablesTab(Tab):
    title = "Variables"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table = TableView("Variables", sortable=True)
        self.search = search_box("Find a variable", work.changed.emit)
        self.search.setMaximumWidth(220)
        self._selection_results: dict[str, SelectionResult] = {}
        self._psi_between = ""
        self._in_model: set[str] = set()
        buttons = [commands.button(use, text) for use, text in USES.items()]
        self.sample = label(
            "The strengths and the selection are of all the training rows. "
            f"The other figures are of {work.session.sample}.",
            "muted",
            wrap=True,
        )
        tools = row(*buttons, STRETCH, self.search, spacing=4)
        self.setLayout(column(tools, self.table, self.sample, margin=6))
        self.sample.setVisible(bool(work.session.sample))
        self.table.addActions([commands[name] for name in (*USES, "bins")])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.selectionModel().selectionChanged.connect(commands.refresh)
        self.table.doubleClicked.connect(self.open_bins)
        self.setFocusProxy(self.table)

    @property
    def selected(self) -> list[str]:
        return self.table.selected if self.isVisible() else []

    def use(self, use: Use) -> None:
        self.work.change(f"{use}", partial(set_use, names=self.selected, use=use))

    def open_bins(self, index: QModelIndex | None = None) -> None:
        if index is None and not self.selected:  # the command may outlast the selection
            return
        name = self.selected[0] if index is None else self.table.source.items[index.row()]
        self.work.session.page_wanted.emit(PageId.BINS)
        self.work.session.variable_wanted.emit(name)

    def refresh(self) -> None:
        work = self.work
        try:
            # While the page refits after a change, the rows and the selection stay where they are.
            model = work.session.project.model
            stands = work.session.fitting or not changed_since_fit(work.session.project)
            found = model if model and stands else work.screened()
        except NotYet as waiting:
            known = set(self._selection_results) == set(work.session.project.predictors)
            if waiting.stopped or not known:
                raise
        else:
            self._psi_between = found.psi_between
            self._selection_results = {result.name: result for result in found.selection_results}
            fitted = model if found is model else work.current
            self._in_model = set(fitted.names) if fitted else set()
            if fitted is not None and found is not fitted:
                # The fit still explains every variable that has not been edited since.
                edited = edited_candidates(work.session.project)
                self._selection_results |= {
                    result.name: result
                    for result in fitted.selection_results
                    if result.name not in edited
                }
        wanted, selected = self.search.text().casefold(), self.table.selected
        self.table.show_rows(
            self._fields(), [n for n in self._selection_results if wanted in n.casefold()]
        )
        self.table.select_items(selected)

    def _fields(self) -> list[Field]:
        of, project = self._selection_results.__getitem__, self.work.session.project
        assert project.target is not None
        drift = "It needs a date column or a validation sample."
        drift = f"Between {self._psi_between}." if self._psi_between else drift

        def use(name: str) -> str:
            return USES[use_of(project, name)]

        def status(name: str) -> str:
            waiting = of(name).status is Status.SELECTED and name not in self._in_model
            return "Candidate" if waiting else of(name).status.capitalize()

        def remarks(name: str) -> str:
            result = of(name)
            flagged = result.leak and result.status is not Status.LEAK
            return f"Likely leakage: {result.leak} {result.reason}" if flagged else result.reason

        strength = figure(
            STRENGTH_NAMES[project.target.kind],
            lambda name: of(name).strength,
            Style.DECIMAL,
            "How much its bins alone say about the target, on the training rows.",
            lambda name: "error" if of(name).leak else None,
            width=6,
        )
        return [
            Field("Variable", str, 27, bold=lambda name: of(name).kept, key=str.casefold),
            strength,
            *_worth_fields(self.work.worth(), joint=project.selection.method is FitMethod.JOINT),
            figure(
                "Missing", lambda n: of(n).missing, Style.PERCENT, "The share of blanks.", width=6
            ),
            figure(
                "Screening PSI",
                lambda name: of(name).psi,
                "{:.3f}".format,
                f"The PSI that Max PSI limits; from {LARGE_SHIFT:g} is a large shift. {drift}",
                lambda name: "warning" if (of(name).psi or 0) >= LARGE_SHIFT else None,
                width=5,
            ),
            Field(
                "Status",
                status,
                13,
                colour=lambda name: "accent" if of(name).kept else "muted",
                tip=lambda name: f"Your choice: {use(name).lower()}.",
                key=lambda name: (not of(name).kept, status(name)),
            ),
            Field(
                "Why",
                remarks,
                colour=lambda name: "error" if of(name).leak else "muted",
                key=remarks,
            ),
        ]


def _worth_fields(worth: Worth | None, *, joint: bool) -> list[Field]:
    """On the training rows, and on the held-out sample that says most."""
    if worth is None:
        return []

    def adds(sample: Sample, title: str) -> Field:
        return figure(
            title,
            lambda name: worth.adds[name][sample] if name in worth.adds else None,
            "{:+z.4f}".format,
            f"The {worth.measure} on the {sample.name.lower()} rows with this variable, less that "
            f"without it: what it adds or, if it is left out, would add. {worth.caveat}",
            width=6.5,
        )

    fields = [adds(Sample.TRAINING, f"{worth.measure} added")]
    if (last := worth.samples[-1]) is not Sample.TRAINING:
        fields.append(adds(last, f"On {last.name.lower()}"))
    if joint:  # which has no table of coefficients to show it
        about = "Of one factor on all of the variable's points."
        fields.append(figure("Wald χ²", worth.wald.get, "{:,.1f}".format, about, width=6))
    return fields
