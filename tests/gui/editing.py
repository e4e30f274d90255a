"""The editor's gestures, and a recount of what it shows."""

import numpy as np
import pandas as pd
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from scoredesk.core.samples import Sample


class Hands:
    def __init__(self, analyst):
        self.analyst, self.page = analyst, analyst.go_to("Bins")
        self.bench, self.panel = self.page.bench, self.page.panel
        self.chart, self.surface = self.bench.chart, self.bench.chart.viewport()

    @property
    def variable(self):
        return self.analyst.project.variables[self.page.editor.name]

    @property
    def bins(self):
        return self.variable.binning.bins

    def show(self, name):
        self.analyst.click_cell(self.page.variables.table, name, "Variable")
        assert self.page.editor.name == name

    def at(self, place):
        return self.chart.point_at(place).toPoint()

    def on_cut(self, index):
        return self.at(self.chart.strip.borders[index])

    def in_bin(self, index):
        span = next(span for span in self.chart.strip.spans if span.bin == index)
        return self.at((span.left + span.right) / 2)

    def on_bar(self, name):
        bar = next(bar for bar in self.chart.strip.bars if bar.name == name)
        return self.chart.point_at(bar.middle, 0.1).toPoint()

    def hover(self, point):
        QTest.mouseMove(self.surface, point)
        QApplication.processEvents()

    def tool(self, command):
        tools = self.page.findChildren(QToolButton)
        self.analyst.click(
            next(t for t in tools if t.defaultAction() is self.page.commands[command])
        )

    def tab(self, title):
        tabs = self.bench.tabs
        index = [tabs.tabText(at) for at in range(tabs.count())].index(title)
        self.analyst.click(tabs, tabs.tabRect(index).center())
        return self.bench.tab(title)

    def tick(self, box):
        self.analyst.click(box, box.rect().adjusted(0, 0, 16 - box.width(), 0).center())

    def pixels(self, colour):
        image = self.surface.grab().toImage()
        every = np.frombuffer(image.constBits(), np.uint32)
        return int((every == QColor(colour).rgb()).sum())

    def rows(self, sample=Sample.TRAINING):
        session = self.analyst.session
        return session.dataset.frame.iloc[session.assignment.rows(sample)]

    def recount(self, bins=None, sample=Sample.TRAINING):
        """Count, WoE and IV of each bin that has rows, by pandas."""
        bins, rows, target = bins or self.bins, self.rows(sample), self.analyst.project.target
        x, bad = rows[self.page.editor.name], rows[target.column].astype(str).isin(target.events)
        if bins.numeric:
            which = pd.Series(np.digitize(x, bins.cuts), x.index)
        else:
            which = x.map({level: at for at, group in enumerate(bins.groups) for level in group})
        for code, home in zip(bins.special, bins.homes, strict=False):
            which[x == code] = home
        which[x.isna()] = bins.missing_bin
        cells = pd.crosstab(which.to_numpy(), bad.to_numpy())
        shares = (cells / cells.sum()).add((cells == 0).any(axis=1) / len(rows), axis=0)
        woe = np.log(shares[False] / shares[True])
        return pd.DataFrame(
            {"Count": cells.sum(axis=1), "WoE": woe, "IV": woe * (shares[False] - shares[True])}
        )

    def assert_shows(self, bins=None):
        if self.bench.categories.isVisible():
            self.tab("Bins")
        expected, table = self.recount(bins), self.bench.table
        for title, style in {"Count": "{:,}", "WoE": "{:z.4f}", "IV": "{:z.4f}"}.items():
            shown = dict(zip(table.source.items, self.analyst.read(table, title), strict=True))
            assert [shown[at] for at in expected.index] == [*map(style.format, expected[title])]
        assert self.bench.header.figures["iv"].text() == f"{expected['IV'].sum():.4f}"
