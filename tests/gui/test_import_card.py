"""Importing a card in the window."""

from pathlib import Path

import pandas as pd
import pytest

from scoredesk.gui.pages.model.inherited import InheritedTab
from scoredesk.gui.shell.card_preview import CardPreview

MADE = Path(__file__).parents[1] / "io" / "cards" / "made"
BY_HAND = """Characteristic,Attribute,Points
Applicant's age,< 25,10
,25-35,20
,35-45,30
,45+,40
Home,"Own, Partner's",25
,Rent,5
"""


def preview_of(analyst, path):
    analyst.will_answer(path)
    analyst.window.files.ask_to_import_card()
    preview = analyst.window.findChild(CardPreview)
    read(analyst, preview)
    return preview


def read(analyst, preview):
    analyst.wait_until(lambda: not preview.tasks.running)


def answer(analyst, preview, field, caption):
    analyst.choose(field, caption)
    read(analyst, preview)


def finish(analyst, preview):
    analyst.click(preview.import_button)
    analyst.wait_until(lambda: analyst.session and analyst.project.model)
    analyst.settle()


@pytest.fixture
def on_loans(analyst):
    analyst.open(MADE / "loans.csv")
    analyst.choose_target("bad")
    analyst.settle()
    return analyst


def test_a_card_opens_alone_and_is_then_given_data(analyst, tmp_path):
    preview = preview_of(analyst, MADE / "scorecardpy.csv")
    assert "scorecardpy" in preview.facts.text()
    assert "what a blank gets in 'months'" in preview.notices.text
    assert not preview.questions.fields["closed"].isVisible()
    answer(analyst, preview, preview.questions.fields["blank"], "0 points")
    assert "what a blank gets" not in preview.notices.text
    finish(analyst, preview)

    page = analyst.page
    assert analyst.read(page.stack.tab(InheritedTab).table, "Points")[0] == "454"
    assert not analyst.window.banner.text
    for title in ("Data", "Bins", "Evaluate", "Export", "Model"):
        analyst.go_to(title)
        analyst.settle()
    analyst.window.files.save_to(tmp_path / "card.scoredesk")
    analyst.settle()
    analyst.open(tmp_path / "card.scoredesk")

    analyst.will_answer(MADE / "loans.csv")
    analyst.click(analyst.page.scale.data_button)
    analyst.wait_until(lambda: analyst.session.has_data)
    analyst.choose_target("bad")
    analyst.settle()
    assert analyst.project.model.rows == 320
    scores = analyst.session.card.score(pd.read_csv(MADE / "loans.csv")).total
    assert scores.tolist() == pd.read_csv(MADE / "scores.csv")["scorecardpy"].tolist()


def test_the_preview_asks_until_the_card_is_sure(on_loans, tmp_path):
    analyst = on_loans
    (tmp_path / "live.csv").write_text(BY_HAND)
    preview = preview_of(analyst, tmp_path / "live.csv")
    assert "35 is in both row 3 ('25-35') and row 4 ('35-45')" in preview.problem.text
    assert not preview.import_button.isEnabled()
    answer(analyst, preview, preview.questions.fields["closed"], "The lower range")
    assert 'no column "Applicant\'s age"' in preview.problem.text
    answer(analyst, preview, preview.questions.columns["Applicant's age"], "age")
    analyst.type_in_cell(preview.table, (1, 2), "Points", "7")
    read(analyst, preview)
    finish(analyst, preview)

    age, home = analyst.session.card.characteristics
    assert age.term.assign(pd.DataFrame({"age": [24, 25, 35, 36, 45, 46]})).tolist() == [
        0,
        1,
        1,
        2,
        2,
        3,
    ]
    assert (home.bins.groups[0], home.points[2]) == (("own", "partner's"), 7)
    analyst.press("Ctrl+Z")
    assert list(analyst.project.candidates) == ["Model 1"]


def test_a_refit_leaves_the_card_beside_it(on_loans):
    analyst = on_loans
    finish(analyst, preview_of(analyst, MADE / "optbinning_reversed.csv"))
    page, card = analyst.page, analyst.session.card
    analyst.wait_until(lambda: "Gini" in page.facts.text())
    for at in filter(page.tabs.isTabVisible, range(page.tabs.count())):
        analyst.click(page.tabs, page.tabs.tabRect(at).center())
        analyst.settle()
        assert "stopped" not in page.placeholder.text
    analyst.click(page.fit_button)
    analyst.settle()
    assert analyst.project.model_name == "optbinning_reversed refitted"
    assert sorted(analyst.project.model.names) == sorted(card.names)
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert analyst.project.model.inherited
