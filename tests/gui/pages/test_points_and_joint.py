"""The joint card, points fixed by hand and the scale, worked with the mouse and keys."""

import pytest
from PySide6.QtWidgets import QApplication

from scoredesk.gui.pages.model.bands import BandsTab
from scoredesk.gui.pages.model.card import CardTab
from scoredesk.gui.pages.model.coefficients import CoefficientsTab
from scoredesk.gui.pages.model.contributions import ContributionsTab
from scoredesk.gui.pages.model.grades.tab import GradesTab
from scoredesk.gui.pages.model.page import TABS
from scoredesk.gui.pages.model.variables import VariablesTab
from scoredesk.project.freshness import changed_since_fit
from tests.gui.editing import Hands
from tests.gui.pages.test_model_page import open_page, show
from tests.model.test_worth_and_shares import with_losses
from tests.modelling import loans, saved


@pytest.fixture
def page(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    analyst.press("F5")
    return page


def test_a_joint_card_is_one_click_and_an_edit_refits_it(analyst, page):
    analyst.click(page.joint_button)
    project = analyst.project
    assert (list(project.candidates), project.champion) == (["Model 1", "Joint"], "Model 1")
    assert project.model.joint
    assert not page.joint_button.isVisible()
    analyst.go_to("Bins")
    hands = Hands(analyst)
    hands.show("age")
    assert hands.bench.header.price.text().startswith("Cut to suit the joint card")
    before, cut = (
        analyst.read(hands.bench.table, "Points"),
        project.variables["age"].binning.bins.cuts[0],
    )
    analyst.type_in_cell(hands.bench.table, 0, "Cut", f"{cut - 3:g}")
    assert not changed_since_fit(analyst.project)
    card = analyst.session.card
    points = card.characteristics[card.names.index("age")]
    assert points.bins.cuts[0] == cut - 3
    assert analyst.read(hands.bench.table, "Points") == list(map(card.write, points.points))
    analyst.press("Ctrl+Z")
    assert analyst.project.model == project.model
    assert analyst.read(hands.bench.table, "Points") == before


def test_points_are_fixed_from_the_card(analyst, page):
    table = show(analyst, page.stack.tab(CardTab)).table
    wanted = str(int(analyst.read(table, "Points")[0]) + 25)
    analyst.click_cell(table, (0, 0), "Points")
    analyst.press("F2")
    dialog = QApplication.activeModalWidget()
    dialog.reason.setText("Policy")
    analyst.type(dialog.points, wanted)
    assert (analyst.read(table, "Points")[0], analyst.read(table, "Flags")[0]) == (wanted, "fixed")
    assert "of Gini" in page.notices.text
    assert analyst.project.changes[-1].reason == "Policy"
    analyst.session.undo()
    assert analyst.project.model.fixing_gini is None


def test_a_range_and_a_direction_are_typed_and_ticked(analyst, page):
    show(analyst, page.stack.tab(CardTab))
    analyst.type(page.settings.range, "300-850")
    assert "from 300 to 850" in page.stack.tab(CardTab).caption.text()
    page.settings.riskier.setFocus()
    analyst.press("Space")
    assert "fewer double" in page.stack.tab(CardTab).caption.text()
    analyst.type(page.settings.range, "wide")
    assert "300-850" in page.problem.text


def test_the_gini_heads_the_page_and_follows_each_step(analyst, page):
    assert all(
        text.startswith("+")
        for text in analyst.read(page.stack.tab(VariablesTab).table, "Gini added")[:3]
    )
    steps = show(analyst, page.stack.tab(CoefficientsTab)).steps
    last = analyst.read(steps, "Gini, validation")[-1]
    headline = page.facts.text().partition(" validation")[0][-6:]
    assert float(headline) == pytest.approx(float(last), abs=0.003)


def test_a_share_is_shown_as_contributions(analyst, tmp_path):
    page = open_page(analyst, tmp_path, with_losses(), "loss")
    analyst.press("F5")
    assert page.title.text().startswith("Fractional logit")
    assert analyst.read(show(analyst, page.stack.tab(ContributionsTab)).table, "Variable")[:2] == [
        "(base)",
        "age",
    ]
    analyst.choose(page.settings.link, "Linear")
    assert "prediction is the base plus" in page.stack.tab(ContributionsTab).caption.text()


def test_the_card_shows_infinity_as_the_editor_does_but_copies_it_for_programs(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans()))
    page = analyst.go_to("Model")
    table = page.stack.tab(CardTab).table
    analyst.click(page.tabs, page.tabs.tabRect(TABS.index(CardTab)).center())
    shown = "\n".join(analyst.read(table, "Bin"))
    assert ("(-∞, " in shown, ", ∞)" in shown, "inf" in shown) == (True, True, False)
    table.copy()
    assert "(-inf, " in QApplication.clipboard().text()
    analyst.click(page.tabs, page.tabs.tabRect(TABS.index(GradesTab)).center())
    assert analyst.read(page.findChild(BandsTab).table, "Score")[0].startswith("(-∞, ")
