"""The editor, worked by mouse, with a multiclass and with a continuous target."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QToolButton

from scoredesk.core.samples import Sample
from scoredesk.sdk import Style
from tests.gui.editing import Hands


@pytest.fixture(params=["grade", "price"])
def target(request, analyst, tmp_path):
    random = np.random.default_rng(0)
    size, town = random.uniform(0, 100, 1500).round(1), random.integers(0, 4, 1500)
    price = (size + 25 * town + random.normal(0, 15, 1500)).round(2)
    targets = {"price": price, "grade": np.array([*"CBA"])[np.digitize(price, [65, 110])]}
    columns = {"size": size, "town": np.array(["ash", "elm", "fir", "oak"])[town]}
    pd.DataFrame(columns | {request.param: targets[request.param]}).to_csv(
        tmp_path / "homes.csv", index=False
    )
    analyst.open(tmp_path / "homes.csv")
    analyst.choose_target(request.param)
    return request.param


def show(analyst, name):
    page = analyst.go_to("Bins")
    analyst.click_cell(page.variables.table, name, "Variable")
    return page


def assert_table_follows_the_rows(analyst, target):
    """Against pandas, on the training rows."""
    page, session = analyst.page, analyst.session
    Hands(analyst).tab("Bins")
    rows = session.dataset.frame.iloc[session.assignment.rows(Sample.TRAINING)]
    bins = analyst.project.variables[page.editor.name].binning.bins
    if bins.numeric:
        which = np.searchsorted(bins.cuts, rows["size"], "right")
    else:
        which = rows.town.map({one: at for at, group in enumerate(bins.groups) for one in group})
    if target == "grade":
        expected = pd.get_dummies(rows.grade).groupby(which).mean()
    else:
        prices = rows.price.groupby(which)
        expected = {"Mean": prices.mean(), "Std dev": prices.std(ddof=0)}
    for title, values in expected.items():
        shown = analyst.read(page.bench.table, title)[: bins.regular]
        places = 3 - int(np.log10(values.median())) if target == "price" else None
        write = Style.PERCENT.write if places is None else f"{{:.{places}f}}".format
        assert shown == [*map(write, values)]


def test_cuts_are_dragged_added_and_merged(analyst, target):
    page = show(analyst, "size")
    chart, surface = page.bench.chart, page.bench.chart.viewport()

    def cuts():
        return analyst.project.variables["size"].binning.bins.cuts

    def at(place):
        return chart.point_at(place).toPoint()

    before, first = cuts(), chart.strip.borders[0]
    picture = surface.grab().toImage()
    analyst.drag(surface, at(first), at(first / 2))
    assert cuts()[0] < before[0]
    assert cuts()[1:] == before[1:]
    assert surface.grab().toImage() != picture
    assert_table_follows_the_rows(analyst, target)

    analyst.double_click(surface, at(sum(chart.strip.borders[:2]) / 2))
    assert len(cuts()) == len(before) + 1
    assert_table_follows_the_rows(analyst, target)

    middles = [(span.left + span.right) / 2 for span in chart.strip.spans]
    analyst.drag(surface, at(middles[0]), at(middles[2]))
    tools = page.findChildren(QToolButton)
    analyst.click(next(tool for tool in tools if tool.defaultAction() is page.commands["merge"]))
    assert cuts() == before[1:]
    assert_table_follows_the_rows(analyst, target)


def test_a_category_is_dragged_to_another_bin(analyst, target):
    chart = show(analyst, "town").bench.chart
    bars = {bar.levels: chart.point_at((bar.left + bar.right) / 2) for bar in chart.strip.bars}
    analyst.drag(chart.viewport(), bars["ash",].toPoint(), bars["oak",].toPoint())
    groups = analyst.project.variables["town"].binning.bins.groups
    assert any({"ash", "oak"} <= set(group) for group in groups)
    assert_table_follows_the_rows(analyst, target)


def test_every_binner_runs_from_the_form(analyst, target):
    page = show(analyst, "size")
    for id in ("best-ks", "chi-merge", "dp"):
        analyst.choose(page.panel.form.binner, analyst.session.registry.binners[id].name)
        binning = analyst.project.variables["size"].binning
        assert (binning.method.binner, page.panel.problem.text) == (id, "")
        assert len(binning.bins.cuts) > 1
        assert_table_follows_the_rows(analyst, target)
