"""An imported card, held against the rows that it is to score."""

import pandas as pd
import pytest

import scoredesk as sd
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = pd.DataFrame({"channel": ["Branch", "Web", "Broker"] * 100, "bad": [0, 0, 1] * 100})


def imported(folder, lines, **choices):
    (folder / "card.csv").write_text(f"Variable,Bin,Points\n{lines}", "utf-8")
    return sd.import_card(folder / "card.csv", ROWS, "bad", split="100", **choices)


@pytest.mark.parametrize("label", ["Branch / Web", "branch or web"])
def test_joined_categories_do_not_fall_to_other(tmp_path, label):
    with pytest.raises(sd.ScoreDeskError, match="with commas"):
        imported(tmp_path, f"channel,{label},5\nchannel,Broker,-9\nchannel,Other,-12")


def test_a_category_that_may_be_misspelt_is_named(tmp_path):
    with pytest.warns(UserWarning, match="card's 'Brnch'.*data's 'Branch'"):
        imported(tmp_path, "channel,Brnch,5\nchannel,Web,4\nchannel,Other,-12")


def test_a_card_that_seems_to_run_the_other_way_is_asked(tmp_path):
    lines = "channel,Branch,1\nchannel,Web,2\nchannel,Broker,9"
    with pytest.raises(sd.ScoreDeskError, match="bads score higher"):
        imported(tmp_path, lines)
    for said in (True, False):
        scaling = imported(tmp_path, lines, higher_is_riskier=said).project.scaling
        assert scaling.higher_is_riskier is said


@pytest.mark.parametrize("suffix", [".sql", ".py", ".pmml", ".xlsx"])
def test_an_export_comes_back_with_its_grades(tmp_path, suffix):
    rows, path = loans(), tmp_path / f"card{suffix}"
    graded = sd.new_project(rows, "bad").fit().set_grades({"A": 0.1, "B": 0.3, "C": None})
    graded.export(path)
    wanted = graded.score(rows, grade=True)["grade"].tolist()
    assert sd.import_card(path).score(rows, grade=True)["grade"].tolist() == wanted
    assert set(wanted) == {"A", "B", "C"}
