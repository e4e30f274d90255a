"""A formula's values beside its inputs, and the bins that it would get."""

import math
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QWidget

from scoredesk.binning.formula_preview import FormulaPreview
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.target import Kind
from scoredesk.gui.widgets.first_rows import cell_text
from scoredesk.gui.widgets.layout import ElidedLabel, card, column, label, plain_tip, row, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.project.state import Project
from scoredesk.sdk import Style

_MOST_INPUTS = 6
_RATE_TITLES = {Kind.BINARY: "Event rate", Kind.CONTINUOUS: "Mean"}


class PreviewPane(QWidget):
    """`sample` names the rows at hand, if they are not all."""

    def __init__(self, sample: str) -> None:
        super().__init__()
        self._within = sample and f" in {sample}"
        self.values, self.bins = TableView("Example values"), TableView("Bins")
        for table in (self.values, self.bins):
            table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.described, self.compared = ElidedLabel("muted"), ElidedLabel("muted")
        self.strength, self.rows = label(role="heading"), ElidedLabel("muted")
        self.strength.setToolTip(
            "The strength of the automatic bins, on training rows with a known outcome"
        )
        sides = (
            (row(label("Values", "heading"), self.described, margin=6), self.values),
            (row(self.strength, self.compared, margin=6), self.bins),
        )
        cards: dict[QWidget, int] = {card(column(*side, margin=2, spacing=0)): 1 for side in sides}
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, cards), self.rows, spacing=4))
        self.clear()

    def clear(self) -> None:
        for table in (self.values, self.bins):
            table.show_rows([], [])
        self.strength.setText("Bins")
        for text in (self.described, self.compared, self.rows):
            text.clear()

    def show_preview(self, preview: FormulaPreview, project: Project, inputs: list[str]) -> None:
        """`inputs` are the variables that the formula names."""
        self.clear()
        self._show_values(preview)
        kind = "rows" if project.target is None else "training rows"
        some = "all" if preview.whole else f"{preview.profile.rows:,} of the"
        self.rows.setText(f"From {some} {preview.every:,} {kind}{self._within}.")
        if preview.binning is None:
            undated = "Dates are not binned." if project.target else "Choose a target to see them."
            self.compared.setText(preview.failure or undated)
        else:
            self._show_bins(preview.binning, preview.whole and not self._within)
            alone = (
                f"{name} {Style.DECIMAL.write(binning.tally.strength)}"
                for name in inputs
                if (binning := project.variables[name].current)
            )
            self.compared.setText((text := " · ".join(alone)) and f"Alone: {text}")
        for line in (self.described, self.compared):
            line.setToolTip(plain_tip(line.text()))

    def _show_values(self, preview: FormulaPreview) -> None:
        table, found = preview.examples, preview.profile
        blanks = Style.PERCENT.write(found.blanks / found.rows) if found.blanks else "none"
        self.described.setText(" · ".join(filter(None, [f"{blanks} blank", found.summary])))

        def cell(place: int, at: int) -> str:
            return cell_text(table.iat[at, place])

        places = _decimals(table.iloc[:, -1])

        def result(at: int) -> str:
            value: Any = table.iat[at, -1]
            if pd.isna(value):
                return "blank"
            return cell_text(value) if places is None else f"{value:z,.{places}f}"

        numeric = [kind.kind in "iuf" for kind in table.dtypes]
        fields = [
            Field("Result", result, 11 if numeric[-1] else 18, numeric[-1], bold=lambda _: True)
        ]
        fields += [
            Field(name, partial(cell, place), max(len(name), 10), numeric[place])
            for place, name in enumerate(table.columns[:-1][:_MOST_INPUTS])
        ]
        self.values.show_rows(fields, range(len(table)))

    def _show_bins(self, binning: Binning, exact: bool) -> None:
        tally, kind = binning.tally, binning.tally.kind
        figure = Style.DECIMAL.write(tally.strength) if exact else f"≈ {tally.strength:.2f}"
        self.strength.setText(f"{STRENGTH_NAMES[kind]} {figure}")

        def share(at: int) -> str:
            return Style.PERCENT.write(tally.share[at])

        def rate(at: int) -> str:
            return (Style.PERCENT if kind is Kind.BINARY else Style.AMOUNT).write(tally.mean[at])

        def woe(at: int) -> str:
            return Style.DECIMAL.write(tally.woe[at])

        fields = [
            Field("Bin", binning.bins.label, holds_bins=True),
            Field("Share", share, 7, True, "The share of the rows that are in the bin."),
        ]
        if kind in _RATE_TITLES:
            fields.append(
                Field(_RATE_TITLES[kind], rate, 10, True, "The target's mean in the bin.")
            )
        if kind is Kind.BINARY:
            fields.append(Field("WoE", woe, 8, True, "Weight of evidence. Higher is safer."))
        self.bins.show_rows(fields, binning.occupied)


def _decimals(results: "pd.Series[Any]") -> int | None:
    """As many as give a usual result four digits, or as few as any needs. None unless numbers."""
    if results.dtype.kind != "f":
        return None
    sizes = results.abs()[results.abs() > 0]
    most = min(max(3 - math.floor(math.log10(sizes.median())), 0), 12) if len(sizes) else 0
    return next((places for places in range(most) if sizes.round(places).equals(sizes)), most)
