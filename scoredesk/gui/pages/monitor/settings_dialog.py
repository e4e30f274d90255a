"""Setting monitoring's limits, its dates, and when a period is mature."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.results import Measure
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, plain_tip, row
from scoredesk.project.monitoring import Monitoring
from scoredesk.report.monitoring.wording import is_share, limit_names


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Monitoring Settings")
        self._session, project = session, session.project
        kind = project.target.kind if project.target else Kind.BINARY
        self.limits: dict[Measure, list[Number]] = {}
        self._titles = {measure: names[0] for measure, names in limit_names(kind).items()}
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        for line, (measure, (title, meaning)) in enumerate(limit_names(kind).items(), 1):
            caption = label(title)
            caption.setToolTip(plain_tip(meaning))
            grid.addWidget(caption, line, 0)
            self.limits[measure] = [_limit_field(measure, meaning) for _ in range(2)]
            for place, field in enumerate(self.limits[measure], 1):
                field.setAccessibleName(f"{title}, {('watch', 'breach')[place - 1]}")
                grid.addWidget(field, line, place)
        for place, title in enumerate(("Watch from", "Breach from"), 1):
            grid.addWidget(label(title, "muted"), 0, place)
        self.date = QLineEdit(placeholderText=project.time or "None")
        self.date.setToolTip(plain_tip("The later files' column of dates, if not the project's."))
        self.start = QLineEdit(placeholderText="Such as 2011-07")
        self.start.setToolTip(plain_tip("Rows before this date are left out."))
        tip = "A period is mature once it has this much of the usual share of outcomes."
        self.min_known = Number(0, 100, lambda: None, tip, 2, 5, "%")
        tip = "A period is immature until it is this much older than the latest row."
        self.months = Number(0, 600, lambda: None, tip, suffix=" months")
        self.problem, keep = Banner(), button("Keep", self._keep, "primary")
        defaults = button("Defaults", lambda: self._show(Monitoring()))
        periods = {"Date column": self.date, "From": self.start}
        self.lay_out(
            label("Limits", "heading"),
            label("A figure raises an alarm only if it is also more than chance.", "muted"),
            grid,
            label("Periods", "heading"),
            form({**periods, "Min outcomes known": self.min_known, "Outcomes take": self.months}),
            self.problem,
            row(defaults, STRETCH, button("Cancel", self.reject), keep),
        )
        keep.setDefault(True)
        self._show(project.monitoring)

    def _show(self, settings: Monitoring) -> None:
        for measure, fields in self.limits.items():
            limit = getattr(settings.limits, measure)
            for field, size in zip(fields, (limit.watch, limit.breach), strict=True):
                field.show_value(size * _scale(measure))
        self.date.setText(settings.date or "")
        self.start.setText(settings.start or "")
        self.min_known.show_value(100 * settings.min_known)
        self.months.show_value(settings.outcome_months)

    def _keep(self) -> None:
        project = self._session.project
        limits = {
            measure: tuple(round(field.value() / _scale(measure), 8) for field in fields)
            for measure, fields in self.limits.items()
        }
        if crossed := [one for one, (watch, breach) in limits.items() if watch > breach]:
            self.problem.show_error(f"{self._titles[crossed[0]]}: the breach is below the watch.")
            return
        try:
            settings = project.monitoring.changed(
                date=self.date.text().strip(),
                start=self.start.text(),
                limits={measure.value: pair for measure, pair in limits.items()},
                min_known=round(self.min_known.value() / 100, 8),
                outcome_months=int(self.months.value()),
            )
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        self._session.commit("set monitoring", replace(project, monitoring=settings))
        self.accept()


def _scale(measure: Measure) -> int:
    return 100 if is_share(measure) else 1


def _limit_field(measure: Measure, meaning: str) -> Number:
    if is_share(measure):
        return Number(0.01, 10_000, lambda: None, meaning, 2, 1, "%")
    return Number(0.0001, 100, lambda: None, meaning, 4, 0.01)
