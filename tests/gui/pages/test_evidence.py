"""The editor's evidence, worked with the mouse and keys."""

import html
import math
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.samples import Sample
from scoredesk.gui.pages.bins.evidence import Layer
from scoredesk.gui.plots.overlay import validation_colour
from scoredesk.gui.widgets import theme
from tests.api.test_explorer import hand_edited, loans, make
from tests.gui.editing import Hands


def opened(analyst, folder, kind="binary"):
    analyst.open(make(folder, kind).path)
    hands = Hands(analyst)
    hands.show("age")
    return hands


@pytest.fixture
def hands(analyst, tmp_path):
    return opened(analyst, tmp_path)


def iv(hands, cuts):
    return hands.recount(replace(hands.bins, cuts=tuple(cuts), homes=()))["IV"].sum()


def test_no_sample_is_mentioned_before_there_is_a_target(analyst, sample_path):
    analyst.open(sample_path)
    assert not analyst.go_to("Bins").panel.sample.isVisible()


def test_the_price_shows_during_a_drag_and_under_the_pointer(analyst, hands):
    rows, cuts = hands.rows(), hands.bins.cuts
    exact = {"max_bins": 8, "min_share": hands.variable.binning.min_share, "trend": "monotonic"}
    best = sd.bin_variable(rows["age"], rows["bad"], **exact).iv
    plain = hands.surface.grab().toImage()
    hands.hover(hands.on_cut(1))
    cost = iv(hands, cuts) - iv(hands, cuts[:1] + cuts[2:])
    assert f"at {cuts[1]:g} costs {cost:.4f} of IV" in hands.bench.legend.read_out
    hands.hover(hands.in_bin(2))
    assert hands.bench.legend.read_out.startswith("A cut here adds 0.00")
    assert hands.surface.grab().toImage() != plain

    analyst.hold_and_move(hands.surface, hands.on_cut(1), hands.in_bin(2))
    moved = iv(hands, hands.page.editor.binning.bins.cuts)
    assert f"Keeps {math.floor(1000 * moved / best) / 10:g}% of" in hands.bench.header.price.text()
    curve = hands.chart.layer.curve
    assert curve.strength[abs(curve.places - curve.dot[0]).argmin()] == pytest.approx(moved)
    analyst.release(hands.surface, hands.in_bin(2))
    assert 0 < float(hands.bench.header.figures["noise"].text()) < 0.05


def test_a_pinned_cut_resists_edits_and_survives_rounding_and_every_rebinning(analyst, hands):
    analyst.type(hands.bench.new_cut, "63")
    hands.tool("pin")
    pinned, index = analyst.project, hands.bins.cuts.index(63)
    analyst.drag(hands.surface, hands.on_cut(index), hands.in_bin(index))
    hands.tool("delete-cut")
    assert analyst.project is pinned
    assert "63 is pinned" in hands.bench.refusal.text

    analyst.click(hands.panel.buttons["rebin"])
    rows = hands.rows()
    assert list(hands.bins.cuts) == sd.bin_variable(rows["age"], rows["bad"], pins=[63]).cuts
    analyst.type(hands.panel.step, "10")
    assert {cut % 10 for cut in hands.bins.cuts} == {0, 3}
    assert "multiples of 10. IV" in analyst.window.statusBar().currentMessage()
    rounded = analyst.project
    analyst.type(hands.panel.form.max_bins, "1")
    assert hands.panel.problem.text == "The pinned cuts make 2 bins, but the most is 1."
    assert analyst.project is rounded
    hands.show("income")
    assert hands.panel.step.text() == ""


def test_the_limits_between_neighbours_are_in_the_form(analyst, hands):
    analyst.type(hands.panel.form.min_gap, "0.4")
    woe = hands.recount()["WoE"][: hands.bins.regular]
    assert len(woe) > 2
    assert woe.diff().abs().min() >= 0.4
    analyst.type(hands.panel.form.min_gap, "0")
    analyst.type(hands.panel.form.max_p_value, "0.001")
    assert hands.variable.binning.method.limits.max_p_value == 0.001


def test_a_click_takes_a_number_of_bins_or_a_binner(analyst, hands):
    tab = hands.tab("Bin count")
    analyst.click(tab.chart.viewport(), tab.chart.point_at(2, tab.chart.chart.series[0].y[2]))
    rows = hands.rows()
    assert list(hands.bins.cuts) == sd.bin_variable(rows["age"], rows["bad"], max_bins=3).cuts

    analyst.type(hands.bench.new_cut, "70")
    by_hand, table = hands.bins, hands.tab("Binners").table
    analyst.click_cell(table, "equal-width", "Cuts")
    assert hands.bins.cuts == (37, 56)
    analyst.click_cell(table, "by hand", "Cuts")
    assert (hands.bins, hands.variable.hand_edited) == (by_hand, True)
    assert analyst.read(table, "Training IV")[-1] == f"{iv(hands, by_hand.cuts):.4f}"


def test_one_click_holds_out_validation_rows_whose_woe_follows_a_drag(analyst, hands):
    sealed = hands.rows(Sample.TEST).index
    assert hands.pixels(validation_colour()) == 0
    hands.tick(hands.panel.layers[Layer.VALIDATION])
    assert hands.rows(Sample.TEST).index.equals(sealed)
    assert hands.pixels(validation_colour()) > 100
    analyst.hold_and_move(hands.surface, hands.on_cut(1), hands.in_bin(2))
    expected = hands.recount(hands.page.editor.binning.bins, Sample.VALIDATION)["WoE"]
    assert hands.chart.layer.picture.overlay.validation[0] == pytest.approx(expected)
    analyst.release(hands.surface, hands.in_bin(2))


def test_intervals_mark_neighbours_that_are_alike_and_the_bootstrap_is_on_request(analyst, hands):
    hands.show("turning")
    analyst.type(hands.bench.new_cut, "-1.5, -1")
    assert hands.pixels(theme.LIGHT.warning_fill) == 0
    analyst.press("I")
    alike = {hands.bins.cuts[left] for left, _ in hands.chart.layer.picture.overlay.alike}
    assert -1 in alike
    assert len(alike) < len(hands.bins.cuts)
    assert hands.pixels(theme.LIGHT.warning_fill) > 50
    analyst.press("B")
    assert "of resamples cut near -1" in hands.bench.legend.read_out
    analyst.press("PgDown")
    assert not hands.panel.layers[Layer.BOOTSTRAP].isChecked()


def test_periods_flag_a_reversal_and_the_list_finds_the_unstable(analyst, hands):
    analyst.choose(hands.page.variables.filter, "Unstable")
    assert "turning" in hands.page.variables.names
    assert not {"age", "home"} & set(hands.page.variables.names)
    hands.show("turning")
    tab = hands.tab("Over time")
    assert analyst.read(tab.table, "Flags") == [""] * 7 + ["order"]
    analyst.choose(tab.unit, "By year")
    analyst.choose(tab.figure, "Share")
    rows = hands.rows()
    first = (rows["turning"] < hands.bins.cuts[0]).groupby(rows["date"].dt.year).mean()
    assert tab.chart.chart.series[0].y == pytest.approx(first)


def test_releasing_a_cut_shows_the_effect_on_the_model(analyst, tmp_path):
    explorer = hand_edited(make(tmp_path), "turning", lambda b: replace(b, cuts=(0,), homes=()))
    explorer.save()
    main(["fit", str(explorer.path)])
    analyst.open(explorer.path)
    hands, model = Hands(analyst), analyst.project.model
    hands.show("turning")
    assert hands.panel.effect.text == ""
    analyst.drag(hands.surface, hands.on_cut(0), hands.in_bin(1))
    assert "Training Gini 0." in hands.panel.effect.text
    assert "(-0." in hands.panel.effect.text
    assert analyst.project.model is model
    analyst.press("Ctrl+Z")
    assert hands.panel.effect.text == ""


def test_the_gallery_and_the_table_of_all_binners_lead_back_to_the_editor(analyst, hands):
    hands.tool("gallery")
    gallery = hands.page.gallery
    card = gallery.visualRect(gallery.model().index(hands.page.variables.names.index("home"), 0))
    analyst.click(gallery.viewport(), card.center())
    assert (hands.page.editor.name, hands.bench.isVisible()) == ("home", True)
    hands.tool("compare")
    table = hands.page.comparison.table
    analyst.double_click(table.viewport(), analyst.cell(table, "age", "equal-frequency"))
    assert analyst.project.variables["age"].binning.method.binner == "equal-frequency"


@pytest.mark.parametrize("kind", ["continuous", "multiclass"])
def test_every_layer_and_tab_works_for_other_targets(analyst, tmp_path, kind):
    hands = opened(analyst, tmp_path, kind)
    for key in "]PUILB":
        picture = hands.surface.grab().toImage()
        analyst.press(key)
        assert hands.surface.grab().toImage() != picture or (key, kind) == ("I", "multiclass")
    rows, target = hands.rows(), analyst.project.target.column
    least, trend = hands.variable.binning.min_share, "none" if kind == "multiclass" else "monotonic"
    exact = {"kind": kind, "max_bins": 8, "min_share": least, "trend": trend}
    best = sd.bin_variable(rows["age"], rows[target], **exact).strength
    share = math.floor(1000 * hands.variable.binning.tally.strength / best) / 10
    assert hands.bench.header.price.text().startswith(f"Keeps {share:g}% of the best")
    for title in ("Bin count", "Binners", "Over time"):
        assert hands.tab(title).table.source.rowCount() > 4
    analyst.press("Ctrl+G")
    assert hands.page.gallery.viewport().grab().width() > 300


def test_a_new_months_file_takes_its_target_and_bins_from_a_project(analyst, tmp_path):
    old = make(tmp_path).pin("age", [25]).round_cuts("age")
    old.save()
    loans(seed=1).to_csv(tmp_path / "march.csv", index=False)
    analyst.open(tmp_path / "march.csv")
    hands = Hands(analyst)
    analyst.will_answer(old.path)
    hands.page.commands["copy-bins"].trigger()
    analyst.settle()
    assert analyst.project.predictors == old.project.predictors
    hands.show("age")
    hands.assert_shows(old["age"].binning.bins)


def test_without_its_data_a_project_still_shows_its_bins(analyst, tmp_path):
    explorer = make(tmp_path)
    (tmp_path / "loans.csv").unlink()
    analyst.will_answer("Go on without it")
    analyst.open(explorer.path)
    hands = Hands(analyst)
    hands.show("age")
    assert analyst.read(hands.bench.table, "WoE") == [
        f"{w:.4f}" for w in explorer["age"].table["woe"]
    ]
    assert not hands.page.commands["rebin"].isEnabled()


@pytest.mark.parametrize("by", ["keyboard", "mouse"])
def test_ten_lending_club_variables_are_reviewed_into_the_report(
    analyst, shared_data, tmp_path, by
):
    data, path = shared_data / "lendingclub_2007_2011_vintages.csv", tmp_path / "lc.scoredesk"
    late = "Does not meet the credit policy. Status:Charged Off"
    main(
        [
            "bin",
            str(data),
            "--target=loan_status",
            "--event=Charged Off",
            f"--event={late}",
            f"-o={path}",
        ]
    )
    analyst.open(path)
    hands, reasons, unstable = Hands(analyst), {}, set()
    variables, changes = hands.page.variables, hands.bench.tab("Changes")
    for name in variables.names[:10]:
        if by == "keyboard":
            assert hands.page.editor.name == name
            for key in ("]", "P", "U", "Alt+4"):
                analyst.press(key)
            flags = analyst.read(hands.bench.tab("Over time").table, "Flags")
            analyst.press("R")
            QTest.keyClicks(analyst.window.focusWidget(), reason := f"<Policy> for {name}")
            QTest.keyClick(analyst.window.focusWidget(), Qt.Key.Key_Return)
            analyst.press("V")
        else:
            hands.show(name)
            if hands.bins.numeric:
                analyst.click(hands.surface, hands.on_cut(0))
                hands.tool("pin")
                analyst.click(hands.panel.buttons["round"])
            flags = analyst.read(hands.tab("Over time").table, "Flags")
            hands.tab("Changes")
            analyst.choose(changes.reason, reason := "Easier to explain")
            analyst.click_cell(variables.table, name, "✓")
        reasons[name] = reason
        unstable |= {name} if flags.count("shift") > len(flags) / 2 else set()
    project = analyst.project
    assert [n for n in variables.names if project.variables[n].reviewed] == list(reasons)
    assert {c.variable: c.reason for c in project.changes if c.reason} == reasons
    assert {"int_rate", "term"} <= unstable
    assert "annual_inc" not in unstable
    income = project.variables["annual_inc"]
    assert len(set(income.pins) & set(income.binning.bins.cuts)) == 1
    assert all(cut % 1000 == 0 for cut in {*income.binning.bins.cuts} - {*income.pins})
    analyst.press("Ctrl+S")
    main(["export", str(path), "--format", "html", "-o", str(tmp_path / "report.html")])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(html.escape(reason) in report for reason in reasons.values())
    assert "round cuts" in report.casefold()
