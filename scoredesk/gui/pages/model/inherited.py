"""An inherited card on the Model page: its points, and beside them what they stand for."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from scoredesk.gui.pages.model.card import CardChart
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.layout import button, column, form, label, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.card import BASE_POINTS, Scorecard
from scoredesk.model.choices import with_choices
from scoredesk.project.fitted_model import Model
from scoredesk.sdk import Style

# A characteristic's place on the card and one of its bin numbers; or the base points.
Place = tuple[int, int]
_BASE: Place = (-1, 0)
SCALE = {
    "base_points": ("Base points", -1e5, "The score at the base odds. It is not added to scores."),
    "base_odds": ("Base odds", 0.001, "Goods to one bad at the base points."),
    "pdo": ("PDO", 0.001, "The points that double the odds."),
}


def card_places(card: Scorecard) -> list[Place]:
    bins = [(at, i) for at, one in enumerate(card.characteristics) for i in range(one.bins.size)]
    return [_BASE, *bins] if card.base_points else bins


def card_fields(card: Scorecard, *, counted: bool) -> list[Field]:
    """The points come last."""
    every = card.characteristics

    def points(place: Place) -> float:
        return card.base_points if place == _BASE else every[place[0]].points[place[1]]

    def tallied(what: str, place: Place) -> float | None:
        tally = every[place[0]].term.tally
        empty = place == _BASE or not tally.count[place[1]]
        return None if empty else float(getattr(tally, what)[place[1]])

    counts = [
        figure(title, partial(tallied, what), write, explanation, width=6)
        for title, what, write, explanation in (
            ("Share", "share", Style.PERCENT.write, "The bin's share of the training rows."),
            ("Bad rate", "mean", Style.PERCENT.write, "Among the bin's training rows."),
            ("WoE", "woe", "{:z.3f}".format, "As counted here. The points do not rest on it."),
        )
    ]
    return [
        Field(
            "Variable",
            lambda place: BASE_POINTS if place == _BASE else every[place[0]].name,
            16,
            bold=lambda place: not place[1],
            colour=lambda place: "muted" if place[1] else None,
        ),
        Field(
            "Bin",
            lambda at: "" if at == _BASE else every[at[0]].bins.full_label(at[1]),
            holds_bins=True,
        ),
        *(counts if counted else []),
        Field(
            "Points",
            lambda place: card.show(points(place)),
            9,
            numeric=True,
            help="What the bin adds to the score, as the card is written.",
            tip=lambda place: card.write(points(place)),
            colour=lambda place: "warning" if math.isnan(points(place)) else None,
        ),
    ]


def inherited_facts(model: Model, gini: str) -> str:
    assert model.inherited is not None
    rows = (
        f"counted on {model.rows:,} training rows" if model.counted else "not counted on any data"
    )
    facts = f"From {model.inherited.source}", f"{len(model.terms):,} variables", rows, gini
    return " · ".join(filter(None, facts))


class InheritedTab(Tab):
    title = "Scorecard"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table, self.chart = TableView("Inherited card"), CardChart()
        self.table.fitting.wrap(0, 1)
        self.caption = label(role="muted", wrap=True)
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setWidget(self.chart)
        parts = splitter(Qt.Orientation.Horizontal, {self.table: 15, scrolled: 8})
        self.setLayout(column(parts, self.caption, margin=6))
        self.setFocusProxy(self.table)
        self.chart.chosen.connect(lambda place: self.table.select_items([tuple(place)]))
        self.table.selectionModel().selectionChanged.connect(
            lambda: self.chart.mark(self.table.selected)
        )

    @classmethod
    def wanted(cls, work: Work) -> bool:
        return work.inherited

    def refresh(self) -> None:
        card = self.work.card()
        self.table.show_rows(
            card_fields(card, counted=self.work.model().counted), card_places(card)
        )
        self.chart.show_card(card)
        low, high = map(card.show, card.range)
        self.caption.setText(
            f"A score is the sum of its points, and runs from {low} to {high}. These points never "
            "change: a refit, or a fit after editing the bins, makes a new model beside this one."
        )


class ScaleForm(QWidget):
    """It says what the points stand for, and moves none of them."""

    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work, self._shown = work, object()
        self.fields = {
            name: Number(low, 1e6, self._changed, tip, 4, default="Not said")
            for name, (_, low, tip) in SCALE.items()
        }
        for field in self.fields.values():
            field.usual = max(field.usual, 0)
        self.riskier = QCheckBox("Higher is riskier")
        self.riskier.clicked.connect(lambda on: self._restate(higher_is_riskier=on))
        self.hint = label("Give all three, and each score has a probability.", "muted", wrap=True)
        self.data_button = button("Give it data…", work.session.data_wanted.emit)
        self.data_button.setToolTip("Rows with outcomes, on which to count and evaluate the card")
        scale = form({SCALE[name][0]: field for name, field in self.fields.items()})
        heading = label("What the points stand for", "heading")
        self.setLayout(column(heading, scale, self.riskier, self.hint, self.data_button, spacing=6))

    def refresh(self) -> None:
        project = self._work.session.project
        scaling = project.scaling
        if self._shown != (project.model_name, scaling):  # or a half-typed scale would be lost
            self._shown = project.model_name, scaling
            for name, field in self.fields.items():
                field.show_value(getattr(scaling, name) if scaling.gives_odds else None)
        self.riskier.setChecked(scaling.higher_is_riskier)
        self.hint.setVisible(not scaling.gives_odds)
        self.data_button.setVisible(not project.data.rows)

    def _changed(self) -> None:
        parts = {name: field.number for name, field in self.fields.items()}
        if None not in parts.values():
            self._restate(**parts)

    def _restate(self, **change: Any) -> None:
        self._work.change("state scale", partial(with_choices, **change))
