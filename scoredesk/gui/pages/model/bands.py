"""Score bands, with each open sample's share and bad rate in each."""

import numpy as np
from PySide6.QtCore import Qt

from scoredesk.core.samples import Sample
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import column, label, splitter
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.bands import Diagnostics
from scoredesk.model.indeterminates import Standing
from scoredesk.sdk import Axis, Chart, Mark, Series, Style


class BandsTab(Tab):
    title = "Score bands"
    needs_card = True

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.chart, self.table = DescribedChart(), TableView("Score bands")
        parts = splitter(Qt.Orientation.Vertical, {self.chart: 1, self.table: 1})
        self.indeterminates = label(role="muted", wrap=True)
        self.setLayout(column(parts, self.indeterminates, margin=6))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        diagnostics = self.work.diagnostics()
        self.chart.show_chart(_chart(diagnostics))
        predicted = diagnostics.bands[Sample.TRAINING].predicted_rate
        explanation = "The mean probability that the card gives the band's training rows."
        fields = [Field("Score", diagnostics.labels.__getitem__, 12, holds_bins=True)]
        if not np.isnan(predicted).all():
            fields.append(figure("Predicted", predicted.__getitem__, Style.PERCENT, explanation))
        for sample, band in diagnostics.bands.items():
            name = sample.name.lower()
            columns = {
                f"{name.title()} rows": (band.rows, Style.COUNT, f"The {name} rows in the band."),
                **(
                    {"Weight": (band.count, Style.COUNT, "Their weight.")}
                    if diagnostics.weighted
                    else {}
                ),
                "Share": (band.share, Style.PERCENT, f"The band's share of the {name} sample."),
                "Bad rate": (
                    band.bad_rate,
                    Style.PERCENT,
                    f"The share of bads among its {name} rows.",
                ),
            }
            fields += [
                figure(title, values.__getitem__, style, tip, width=max(0.85 * len(title), 6))
                for title, (values, style, tip) in columns.items()
            ]
        placed = diagnostics.indeterminates
        self.indeterminates.setText(placed.verdict if placed else "")
        self.indeterminates.setVisible(placed is not None)
        if placed is not None:
            share = placed.placings[Standing.INDETERMINATE].share
            about = "The band's share of the indeterminate rows that are not sealed."
            fields.append(figure("Indeterminates", share.__getitem__, Style.PERCENT, about))
        self.table.show_rows(fields, range(len(diagnostics.labels)))


def _chart(diagnostics: Diagnostics) -> Chart:
    places = np.arange(len(diagnostics.labels), dtype=np.float64)
    predicted = diagnostics.bands[Sample.TRAINING].predicted_rate
    # An inherited card without a scale predicts no rate.
    series = (
        [] if np.isnan(predicted).all() else [Series("Predicted", places, predicted, colour=None)]
    )
    for sample, band in diagnostics.bands.items():
        filled = band.rows > 0
        name = sample.name.title()
        series.append(Series(name, places[filled], band.bad_rate[filled], Mark.JOINED, int(sample)))
    top = max(float(one.y.max()) for one in series)
    axes = Axis("Score band", labels=diagnostics.labels), Axis("Bad rate", Style.PERCENT, (0, top))
    return Chart("bands", "Bad rate by score band", *axes, tuple(series))
