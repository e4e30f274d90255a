"""Coarse-classing public data, by mouse alone and by keyboard alone, with every label legible."""

import pytest

from scoredesk.gui.widgets import theme
from tests.gui.editing import Hands
from tests.gui.legible import assert_chart_is_legible, cut_short

BOOKS = {
    "lendingclub_2007_2011_vintages.csv": (
        "loan_status",
        ["sub_grade", "emp_length", "delinq_2yrs", "annual_inc"],
    ),
    "corporate_rating.csv": ("Rating", ["returnOnAssets", "debtRatio"]),
    "lendingclub_lgd_derived.csv": ("lgd", ["int_rate", "sub_grade"]),
}


def widest_to_split(hands):
    """The bin with the most fine classes, and the places where those after its first start."""
    strip = hands.chart.strip
    inside = {
        span.bin: [bar.left for bar in strip.bars if span.left < bar.left < span.right - 1e-9]
        for span in strip.spans
    }
    return max(inside.items(), key=lambda pair: len(pair[1]))


class Mouse:
    def __init__(self, hands):
        self.hands, self.analyst = hands, hands.analyst

    def show(self, name):
        self.hands.show(name)

    def split(self):
        _, places = widest_to_split(self.hands)
        self.analyst.double_click(self.hands.surface, self.hands.at(places[len(places) // 2]))

    def move(self, cut):
        left = self.hands.at([0, *self.hands.chart.strip.borders][cut])
        self.analyst.drag(self.hands.surface, self.hands.on_cut(cut), left)

    def merge(self):
        hands = self.hands
        spans = hands.chart.strip.spans[:2]
        if all(span.right - span.left > 8 * hands.chart.places_per_pixel for span in spans):
            self.analyst.drag(hands.surface, hands.in_bin(0), hands.in_bin(1))
        else:  # a bin of a few rows is a sliver on the chart, and a whole row in the table
            table = hands.bench.table
            self.analyst.drag(
                table.viewport(), *(self.analyst.cell(table, at, "Count") for at in (0, 1))
            )
        self.hands.tool("merge")


class Keys:
    def __init__(self, hands):
        self.hands = hands

    def press(self, *keys):
        for each in keys:
            self.hands.analyst.press(each)

    def show(self, name):
        names = self.hands.page.variables.names
        steps = names.index(name) - names.index(self.hands.page.editor.name)
        self.press(*["PgDown" if steps > 0 else "PgUp"] * abs(steps))

    def split(self):
        index, _ = widest_to_split(self.hands)
        self.press("Esc", *["Right"] * (index + 1), "S")

    def move(self, cut):
        before = self.hands.bins
        self.press("Left")
        if self.hands.bins == before:  # one value lies between it and the cut before
            self.press("Right")

    def merge(self):
        self.press("Esc", "Right", "Shift+Right", "M")


@pytest.mark.parametrize("file", BOOKS)
@pytest.mark.parametrize(
    ("size", "look", "means"),
    [
        ((1366, 768), "light", Mouse),
        ((1366, 768), "dark", Keys),
        ((1920, 1080), "light", Keys),
        ((1920, 1080), "dark", Mouse),
    ],
)
def test_variables_are_coarse_classed(analyst, shared_data, file, size, look, means):
    target, names = BOOKS[file]
    theme.apply(look)
    analyst.window.resize(*size)
    analyst.open(shared_data / file)
    analyst.choose_target(target)
    hands = Hands(analyst)
    editor, work = hands.page.editor, means(hands)
    for name in names:
        work.show(name)
        assert_chart_is_legible(hands)
        automatic = editor.cuts
        work.split()
        split = editor.cuts
        assert {*split} - {*automatic} == {split[editor.cut]}, name
        work.move(editor.cut)
        moved = editor.cuts
        assert len({*moved} - {*split}) == 1, name
        assert_chart_is_legible(hands)
        work.merge()
        assert editor.cuts == moved[1:], name
        assert_chart_is_legible(hands)
        assert cut_short(hands.bench.table) == cut_short(hands.page.variables.table) == []
        assert analyst.window.size().toTuple() == size
        if target == "loan_status":
            hands.assert_shows()
