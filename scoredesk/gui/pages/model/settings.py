"""The side panel's forms: the limits of the selection, and the scaling of the points."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import MOST_DECIMALS, FitMethod, Link, read_range
from scoredesk.core.stability import LARGE_SHIFT
from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.fields import Choice, Number, Text
from scoredesk.gui.widgets.layout import add_field, column, form, label
from scoredesk.model.choices import SETTINGS, with_choices


@dataclass(frozen=True)
class _Setting:
    """`unset` is shown for None. A `percent` is a fraction in the project."""

    title: str
    tip: str
    low: float
    high: float
    decimals: int = 0
    step: float = 1
    unset: str = ""
    percent: bool = False


_AUTOMATIC = "Automatic is 0.05, or up to 0.3 on a small sample."
_SELECTION = {
    "min_strength": _Setting("Min IV", "Weaker variables are left out.", 0, 100, 5, 0.005),
    "max_chance": _Setting(
        "Max chance",
        "The largest chance that pure noise would give bins as strong.",
        0,
        1,
        4,
        0.01,
    ),
    "max_missing": _Setting(
        "Max missing", "The largest share of blanks.", 0, 100, 1, 5, percent=True
    ),
    "max_psi": _Setting(
        "Max PSI", "Variables that drift more are left out.", 0.01, 100, 3, 0.05, "Only flag"
    ),
    "max_correlation": _Setting(
        "Max correlation", "With a variable that is in the model.", 0, 1, 3, 0.05
    ),
    "entry": _Setting(
        "p to enter",
        f"The largest p-value at which a variable enters. {_AUTOMATIC}",
        0,
        1,
        6,
        0.01,
        "Automatic",
    ),
    "stay": _Setting(
        "p to stay",
        f"The largest p-value at which a variable stays. {_AUTOMATIC}",
        0,
        1,
        6,
        0.01,
        "Automatic",
    ),
    "max_variables": _Setting("Max variables", "Forced ones count.", 1, 10_000, unset="No limit"),
}
_POINTS = {
    "base_points": _Setting("Base points", "The score at the base odds.", -1e6, 1e6, 2, 10),
    "base_odds": _Setting("Base odds", "Goods to one bad at the base points.", 0.001, 1e6, 3, 5),
    "pdo": _Setting("PDO", "Points to double the odds.", 0.01, 1e6, 2, 5),
    "decimals": _Setting("Decimals", "Decimal places of the points.", 0, MOST_DECIMALS),
    "population_rate": _Setting(
        "True bad rate",
        "If bads were oversampled, their rate in the population. Points are corrected to it.",
        0.001,
        99.9,
        3,
        0.5,
        "As sampled",
        percent=True,
    ),
}
_ALL = _SELECTION | _POINTS
_LINKS = {Link.AUTO: "Automatic", Link.LINEAR: "Linear", Link.LOGIT: "Logit"}
_METHODS = {FitMethod.WOE: "Regression", FitMethod.JOINT: "Joint card"}


class SettingsForm(QWidget):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work = work
        self.fields = {
            name: Number(
                one.low,
                one.high,
                partial(self._changed, name),
                one.tip,
                one.decimals,
                one.step,
                "%" if one.percent else "",
                one.unset,
            )
            for name, one in _ALL.items()
        }
        self.fields["max_psi"].usual = LARGE_SHIFT - _ALL["max_psi"].step
        self.fields["entry"].usual = self.fields["stay"].usual = 0.05
        self._selection, points = (
            form({one.title: self.fields[name] for name, one in group.items()})
            for group in (_SELECTION, _POINTS)
        )
        widest = self.fontMetrics().horizontalAdvance("Max correlation")
        for layout, group in ((self._selection, _SELECTION), (points, _POINTS)):
            layout.setVerticalSpacing(3)
            for name in group:
                if caption := layout.labelForField(self.fields[name]):
                    caption.setMinimumWidth(widest)
        tip = "Such as 300-850. Each fit then finds the base points and the PDO that span it."
        self.range = Text("Any", self._set_range, tip)
        add_field(points, "Score range", self.range)
        self.riskier = QCheckBox("Higher is riskier")
        self.riskier.clicked.connect(lambda on: self._rescale(higher_is_riskier=on))
        tip = "The logit keeps a share, such as a loss rate, within 0 and 1. Automatic tells which."
        self.link = Choice(_LINKS, lambda link: self._select(link=link), tip)
        add_field(self._selection, "Link", self.link)
        tip = "How this model is fitted. To keep it as it is too, make a new model first."
        self.method = Choice(_METHODS, lambda method: self._select(method=method), tip)
        add_field(self._selection, "Method", self.method)
        self._points = QWidget()
        heading = label("Points", "heading")
        self._points.setLayout(column(4, heading, points, self.riskier, spacing=4))
        self.setLayout(
            column(label("Selection", "heading"), self._selection, self._points, spacing=4)
        )

    def refresh(self) -> None:
        project, kind = self._work.session.project, self._work.kind or Kind.BINARY
        for name, field in self.fields.items():
            value = getattr(getattr(project, SETTINGS[name]), name)
            if name == "min_strength":
                value = project.selection.least_strength(kind)
            field.show_value(value * 100 if value and _ALL[name].percent else value)
            # Without the data, a changed selection could not be refitted.
            field.setEnabled(name in _POINTS or self._work.session.has_data)
        caption = self._selection.labelForField(self.fields["min_strength"])
        assert isinstance(caption, QLabel)
        caption.setText(f"Min {STRENGTH_NAMES[kind]}")
        stepwise = kind is not Kind.MULTICLASS and project.selection.method is FitMethod.WOE
        for name in ("entry", "stay"):
            self._selection.setRowVisible(self.fields[name], stepwise)
        self._selection.setRowVisible(self.link, kind is Kind.CONTINUOUS)
        self.link.show_value(project.selection.link)
        method = project.selection.method
        self._selection.setRowVisible(self.method, kind is Kind.BINARY or method is FitMethod.JOINT)
        self.method.show_value(method)
        self.method.setEnabled(self._work.session.has_data)
        self.range.show_value(" to ".join(map(write_number, project.scaling.score_range or ())))
        self.riskier.setChecked(project.scaling.higher_is_riskier)
        self._points.setVisible(kind is Kind.BINARY)
        model = project.model
        self.fields["max_variables"].usual = len(model.terms) if model else 10
        self.fields["population_rate"].usual = (
            round(100 * model.mean, 1) if model and kind is Kind.BINARY else 5
        )

    def _changed(self, name: str) -> None:
        setting, value = _ALL[name], self.fields[name].number
        if value is not None:
            value = (
                round(value / 100, 10)
                if setting.percent
                else value
                if setting.decimals
                else int(value)
            )
        (self._select if name in _SELECTION else self._rescale)(**{name: value})

    def _select(self, **change: Any) -> None:
        self._work.change("change selection", partial(with_choices, **change))

    def _set_range(self, text: str) -> None:
        try:
            self._rescale(score_range=read_range(text) if text.strip() else None)
        except ScoreDeskError as error:
            self._work.failed(error)

    def _rescale(self, **change: Any) -> None:
        session = self._work.session
        before = session.project.policy.cutoff
        self._work.change("change scaling", partial(with_choices, **change))
        if (after := session.project.policy.cutoff) != before:
            session.said.emit(
                f"The cut-off moved with the scale, from {before:.12g} to {after:.12g}"
            )
