"""The editor's chart: its axes, its fine classes, and cuts between ordered levels."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.core.overrides import Override, SetTo
from scoredesk.jobs.overrides import name_bin, set_overrides
from tests.gui.editing import Hands
from tests.gui.legible import assert_chart_is_legible

GRADES = [letter + digit for letter in "ABCDEFG" for digit in "12345"]


def book(rows=8000):
    random = np.random.default_rng(0)
    risk = random.normal(size=rows)
    late = np.minimum(random.poisson(np.exp(1.3 * risk - 2.6)), 15)
    return pd.DataFrame(
        {
            "late": late,
            "grade": np.array(GRADES)[
                (17 + 6 * (risk + random.normal(size=rows))).clip(0, 34).astype(int)
            ],
            "income": np.exp(10 - 0.3 * risk + random.normal(size=rows) / 2).round(2),
            "loss": (0.6 + 0.02 * risk + random.normal(size=rows) / 3).round(3),
            "bad": (risk + random.logistic(size=rows) > 1.5).astype(int),
        }
    )


def opened(analyst, tmp_path, target, name):
    book().to_csv(tmp_path / "book.csv", index=False)
    analyst.open(tmp_path / "book.csv")
    analyst.choose_target(target)
    hands = Hands(analyst)
    hands.show(name)
    hands.chart.setFocus()
    return hands


@pytest.fixture
def hands(analyst, tmp_path):
    return opened(analyst, tmp_path, "bad", "grade")


def widths(hands):
    strip = hands.chart.strip
    return np.diff([0, *strip.borders, strip.regular_end]) / strip.regular_end


def test_each_variable_keeps_the_axis_that_was_chosen_for_it(analyst, hands):
    axis = hands.bench.spacing
    assert axis.currentText() == "By level"
    hands.show("late")
    assert (axis.currentText(), widths(hands).argmax()) == ("By rank", 0)
    assert [label.text for label in hands.chart.labels][:3] == ["0", "1", "2"]
    assert list(hands.chart.layer.picture.captions.values()) == hands.bins.labels[:-1]
    before = analyst.project
    analyst.press("Shift+W")
    assert widths(hands) == pytest.approx(1 / hands.bins.regular)
    hands.show("income")
    assert axis.currentText() != "By bin"
    hands.show("late")
    assert (axis.currentText(), analyst.project) == ("By bin", before)


@pytest.mark.parametrize("name", ["income", "grade"])
def test_a_cut_is_dragged_on_every_axis(analyst, hands, name):
    hands.show(name)
    editor, axis = hands.page.editor, hands.bench.spacing
    before = editor.cuts
    for caption in [axis.itemText(at) for at in range(axis.count())]:
        analyst.choose(axis, caption)
        start, end = hands.on_cut(1), hands.in_bin(2)
        analyst.hold_and_move(hands.surface, start, end)
        assert abs(hands.on_cut(1).x() - end.x()) < (end.x() - start.x()) / 2 + 1, caption
        analyst.release(hands.surface, end)
        assert before[1] < editor.cuts[1] < before[2]
        assert editor.cuts[2:] == before[2:]
        hands.assert_shows()
        analyst.press("Ctrl+Z")
        assert editor.cuts == before


def test_the_dots_are_the_fine_classes_own_figures(analyst, hands):
    rows = hands.rows()
    cells = pd.crosstab(rows.grade, rows.bad)
    shares, fine = cells / cells.sum(), hands.chart.layer.picture.fine
    mixed = cells.min(axis=1).to_numpy() > 0
    assert fine.levels[mixed] == pytest.approx(
        np.log(shares[0][mixed] / shares[1][mixed]).to_numpy()
    )
    analyst.press("W")
    rates = rows.groupby("grade").bad.mean().to_numpy()
    assert hands.chart.layer.picture.fine.levels == pytest.approx(rates)
    hands.show("income")
    fine = hands.chart.layer.picture.fine
    starts = [hands.page.editor.axis.value(left) for left in fine.lefts[1:]]
    pooled = rows.bad.groupby(np.digitize(rows.income, starts))
    assert fine.levels == pytest.approx(pooled.mean().to_numpy())
    assert pooled.size().min() >= 50


def test_keys_move_add_and_remove_a_cut_between_levels(analyst, hands):
    def starts():
        return [GRADES.index(group[0]) for group in hands.bins.groups[1:]]

    first, second, *rest = starts()
    for keys in ("]", "]", "Left"):
        analyst.press(keys)
    assert starts() == [first, second - 1, *rest]
    for _ in range(rest[0] - second + 2):
        analyst.press("Right")
    assert starts() == [first, rest[0] - 1, *rest]
    for keys in ("Del", "Esc", "Right", "Right", "S"):
        analyst.press(keys)
    assert (first < starts()[1] < rest[0], starts()[2:], hands.page.editor.cut) == (True, rest, 1)
    for keys in ("Esc", "Right", "Shift+Right", "Shift+Right", "M"):
        analyst.press(keys)
    assert starts() == rest
    assert sum(hands.bins.groups, ()) == tuple(GRADES)
    hands.assert_shows()


def test_a_pinned_cut_between_levels_does_not_move(analyst, hands):
    analyst.press("]")
    analyst.press("P")
    before = hands.bins
    analyst.drag(hands.surface, hands.on_cut(0), hands.in_bin(0))
    analyst.press("Left")
    assert hands.bins == before
    assert "is pinned" in hands.bench.refusal.text


def test_crowded_cuts_keep_their_labels_and_are_dragged_by_them(analyst, hands):
    hands.show("income")
    analyst.type(hands.bench.new_cut, "; ".join(str(20000.125 + 50 * at) for at in range(12)))
    hands.surface.grab()
    layer, index = hands.chart.layer, hands.bins.cuts.index(20550.125)
    boxes = list(layer.handles.values())
    assert len(boxes) == len(hands.bins.cuts)
    assert not any(one.intersects(other) for at, one in enumerate(boxes) for other in boxes[:at])
    analyst.click(hands.surface, boxes[index].center().toPoint())
    assert hands.page.editor.cut == index


def test_a_name_and_a_woe_set_by_hand_show_on_the_chart(analyst, hands):
    project = name_bin(analyst.project, "grade", 0, "Prime")
    project = set_overrides(project, "grade", [Override(1, SetTo.NUMBER, 4.0, reason="Policy")])
    analyst.session.commit("override", project)
    analyst.settle()
    assert_chart_is_legible(hands)
    layer = hands.chart.layer
    assert (layer.picture.captions[0], layer.picture.high) == ("Prime", 4)
    assert [text for text, _ in layer.figures if "✎" in text] == ["✎ 4.00"]
    assert "WoE used, ✎ by hand" in [key.name for key in hands.bench.legend.keys]


def test_the_spread_of_an_amount_does_not_flatten_its_means(analyst, tmp_path):
    hands = opened(analyst, tmp_path, "loss", "income")

    def part_taken_by_the_means():
        picture = hands.chart.layer.picture
        return np.ptp(picture.binning.tally.mean[: hands.bins.regular]) / (
            picture.high - picture.low
        )

    assert part_taken_by_the_means() >= 0.499
    analyst.press("W")
    assert hands.bench.levels.currentText() == "Mean and spread"
    assert part_taken_by_the_means() < 0.2
