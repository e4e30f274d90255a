"""Every binner on every listed variable, as one table."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from statistics import fmean

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from scoredesk.binning.evidence.binners import Trial, compare_on_variables
from scoredesk.binning.evidence.study import Study
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.evidence import inputs_of
from scoredesk.gui.pages.bins.tabs.binners import HELD_OUT_HELP, adopt_trial
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, button, column, label, row
from scoredesk.gui.widgets.table import Field, TableView


class _Figure(Enum):
    """In the order of `Trial.texts`."""

    BINS = "Bins"
    TRAINING = "Training {strength}"
    HELD_OUT = "Held-out {strength}"
    TIME = "Time"


_FIGURES: dict[_Figure, Callable[[Trial], float | None]] = {
    _Figure.BINS: lambda trial: trial.binning.bins.regular if trial.binning else None,
    _Figure.TRAINING: lambda trial: trial.binning.tally.strength if trial.binning else None,
    _Figure.HELD_OUT: lambda trial: trial.held_out,
    _Figure.TIME: lambda trial: trial.seconds,
}


class Comparison(QWidget):
    """It runs when it is opened or asked to, and not again for each bin that it hands over."""

    def __init__(self, session: Session, listed: Callable[[], Sequence[str]]) -> None:
        super().__init__()
        self._session, self._listed = session, listed
        self._computed: Computed[list[list[Trial]]] = Computed(
            session.tasks, "compare all", self.refresh, "Comparing binners"
        )
        self._studies: dict[str, Study] = {}
        self._trials: dict[str, dict[str, Trial]] = {}
        self.figure = Choice({}, lambda _: self.refresh(), HELD_OUT_HELP)
        self.figure.setAccessibleName("Figure")
        self.figure.setMinimumContentsLength(12)
        self.table = TableView("Binners on every variable", sortable=True)
        self.table.activated.connect(self._adopt)
        self.state = label(role="muted", wrap=True)
        top = row(
            label("Binners side by side", "title"),
            STRETCH,
            self.figure,
            button("Run again", self.run),
        )
        self.setLayout(column(top, self.table, self.state, margin=8))

    def run(self) -> None:
        session = self._session
        studies = [
            Study(session.project, session.dataset, session.registry, n) for n in self._listed()
        ]
        self._studies = {study.name: study for study in studies}
        self._computed.run(list(self._studies), partial(compare_on_variables, studies))
        self.refresh()

    def stop(self) -> None:
        self._computed.drop()

    def refresh(self) -> None:
        target, found = self._session.project.target, self._computed.value
        strength = STRENGTH_NAMES[target.kind] if target else ""
        first = self.figure.count() == 0
        self.figure.offer({figure: figure.value.format(strength=strength) for figure in _Figure})
        if first:
            self.figure.show_value(_Figure.HELD_OUT)
        pairs = zip(self._studies, found or (), strict=False)
        self._trials = {name: {trial.binner: trial for trial in trials} for name, trials in pairs}
        binners = dict.fromkeys(binner for trials in self._trials.values() for binner in trials)
        fields = [Field("Variable", str, key=str.casefold), *map(self._field, binners)]
        self.table.show_rows(fields, list(self._trials))
        if found is None:
            self.state.setText(self._computed.problem or "Binning each variable in five folds…")
            return
        means = []
        for binner in binners:
            known = [t[binner].held_out for t in self._trials.values() if binner in t]
            if len(known) == len(self._trials) and None not in known:
                means.append(f"{binner} {fmean(value or 0 for value in known):z.4f}")
        sample = self._session.sample and f", on {self._session.sample}"
        self.state.setText(
            f"Mean held-out {strength}{sample}: {', '.join(means) or 'none'}. "
            "Each variable's best is in bold. Double-click a figure to take those bins."
        )

    def _field(self, binner: str) -> Field:
        shown = self.figure.value

        def trial(name: str) -> Trial:
            return self._trials[name].get(binner, Trial(binner))

        def value(name: str) -> float:
            found = _FIGURES[shown](trial(name))
            return -1.0 if found is None else found

        def is_best(name: str) -> bool:
            others = (_FIGURES[shown](each) or -1.0 for each in self._trials[name].values())
            return (
                shown in (_Figure.TRAINING, _Figure.HELD_OUT) and value(name) >= max(others) - 1e-12
            )

        return Field(
            binner,
            lambda name: trial(name).texts[list(_FIGURES).index(shown)],
            8,
            True,
            tip=lambda name: trial(name).failure,
            colour=lambda name: "error" if trial(name).failure else None,
            bold=is_best,
            key=value,
        )

    def _adopt(self, cell: QModelIndex) -> None:
        session, name = self._session, self.table.source.items[cell.row()]
        trial = self._trials[name].get(self.table.source.fields[cell.column()].title)
        if cell.column() == 0 or trial is None or name not in session.project.predictors:
            session.variable_wanted.emit(name)
            return
        then, now = (
            self._studies[name],
            Study(session.project, session.dataset, session.registry, name),
        )
        # The binner aside, which an earlier double click may have changed.
        if (inputs_of(then)[0], then.pins) != (inputs_of(now)[0], now.pins):
            session.said.emit(f"{name} has changed since this table was made: run it again.")
        else:
            adopt_trial(session, name, trial)
