"""Cards that the Python tools really made score as those tools score. See made/make.py."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main

MADE = Path(__file__).parent / "made"
LOANS, SCORES = pd.read_csv(MADE / "loans.csv"), pd.read_csv(MADE / "scores.csv")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CHOICES = {
    "optbinning_detailed": {"special": {"months": [-9, -8]}},
    "optbinning_named": {"special": {"no file": -9, "no trades": -8}},
    "optbinning_reversed": {},
    "optbinning_intercept": {"constant": 387.50822856004, "special": "none"},
    "scorecardpy": {},
    "toad": {},
}


@pytest.mark.parametrize("name", CHOICES)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_every_row_gets_the_tools_own_score(name, suffix, tmp_path):
    path = MADE / f"{name}.csv"
    if suffix == ".xlsx":
        table, path = pd.read_csv(path, keep_default_na=False), tmp_path / "card.xlsx"
        table.to_excel(path)
    scores = sd.import_card(path, **CHOICES[name]).score(LOANS)
    np.testing.assert_allclose(scores["score"], SCORES[name], rtol=0, atol=5e-9)
    assert "probability" not in scores


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("optbinning_detailed", r"'months', row \d+ \('Special'\).*--special"),
        ("optbinning_named", r"'no file'.*--special"),
        ("optbinning_summary", r"no counts.*or say none.*--special"),
    ],
)
def test_what_would_give_wrong_scores_is_asked(name, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.import_card(MADE / f"{name}.csv")


def test_a_lacking_intercept_is_asked():
    with pytest.raises(sd.ScoreDeskError, match=r"intercept_.*--constant"):
        sd.import_card(MADE / "optbinning_intercept.csv", special=[])


def test_a_summary_table_may_be_said_to_have_no_special_codes(tmp_path):
    command = ["import", str(MADE / "optbinning_summary.csv"), "-o", str(tmp_path / "p.scoredesk")]
    assert main(command) == 2
    assert main([*command, "--special", "none"]) == 0
    terms = sd.open_project(tmp_path / "p.scoredesk").project.model.terms
    assert not any(term.bins.special for term in terms)


def test_rounded_edges_are_pointed_out_where_they_matter():
    with pytest.warns(UserWarning, match="beside an edge of 'ratio' may"):
        card = sd.import_card(MADE / "optbinning_summary.csv", special="none")
    differ = ~np.isclose(card.score(LOANS)["score"], SCORES["optbinning_summary"])
    from_an_edge = np.abs(LOANS["ratio"].to_numpy()[differ, None] - [0.17, 0.2, 0.61]).min(axis=1)
    assert 0 < from_an_edge.max() <= 0.005


@pytest.mark.parametrize(("name", "riskier"), [("reversed", True), ("detailed", False)])
def test_the_bad_rates_show_the_direction(name, riskier):
    card = sd.import_card(MADE / f"optbinning_{name}.csv", special=[-9, -8])
    assert card.project.scaling.higher_is_riskier is riskier


@pytest.mark.parametrize(
    ("printed", "levels"),
    [
        ("['a b' \"c's\"\n 'd, e']", ("a b", "c's", "d, e")),
        ("['a', 'b']\nCategories (3, object): ['a', 'b', 'c']", ("a", "b")),
        ("[np.str_('a'), np.float64(2.0)]", ("a", "2")),
        ("[12. 24.]", ("12", "24")),
        ("[12, 24]", ("12", "24")),
        (
            "<ArrowStringArray>\n['... < 0 DM',\n    'x']\nLength: 2, dtype: str",
            ("... < 0 DM", "x"),
        ),
    ],
)
def test_each_way_that_a_list_of_categories_is_printed(printed, levels, tmp_path):
    bins = [printed, "['z']", "Special", "Missing"]
    table = pd.DataFrame({"Variable": "x", "Bin": bins, "Points": [1, 2, 3, 4]})
    table.to_csv(tmp_path / "card.csv")
    card = sd.import_card(tmp_path / "card.csv", special="none")
    assert card.project.model.terms[0].bins.groups[0] == levels


def test_a_list_that_pandas_cut_short_is_refused(tmp_path):
    bins = [str(pd.Categorical(list("abcdefghijklmnop"))), "Special", "Missing"]
    pd.DataFrame({"Variable": "x", "Bin": bins, "Points": [1, 2, 3]}).to_csv(tmp_path / "card.csv")
    with pytest.raises(sd.ScoreDeskError, match=r"row 2 .*cut short"):
        sd.import_card(tmp_path / "card.csv")


def test_r_writes_its_table_with_right_closed_edges(tmp_path):
    (tmp_path / "card.csv").write_text(
        '"","variable","bin","woe","points"\n"1","basepoints",NA,NA,450\n'
        '"2","age","(-Inf,26]%,%missing",0.5,-20\n"3","age","(26,1e+05]",0,3\n'
        '"4","age","(1e+05, Inf]",-0.4,11\n"5","sum","... < 0 DM%,%0 <= ... < 200 DM",1,-7\n'
        '"6","sum","others",1,9\n'
    )
    rows = pd.DataFrame(
        {
            "age": [26, None, 26.001, 1e5, 1e6],
            "sum": ["others", "... < 0 DM", "others", "others", "x"],
        }
    )
    scores = sd.import_card(tmp_path / "card.csv").score(rows)["score"]
    np.testing.assert_array_equal(scores, [439, 423, 462, 462, np.nan])
