"""An inherited card as a model: counted, evaluated, refitted, saved and exported."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.cli import main

MADE = Path(__file__).parent / "made"
LOANS, SCORES = pd.read_csv(MADE / "loans.csv"), pd.read_csv(MADE / "scores.csv")
CARD = MADE / "scorecardpy.csv"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def counted():
    return sd.import_card(CARD, LOANS, "bad", split="100")


@pytest.fixture(scope="module")
def own():
    project = sd.new_project(LOANS, "bad", special=[-9, -8]).derive("load", "ratio * term")
    return project.fit(force_in=["load", "home", "months", "term"])


def scores_of(project, **choices):
    return project.score(LOANS, **choices)["score"].tolist()


def test_it_is_counted_and_evaluated(counted):
    rent = counted.card.set_index(["variable", "bin"]).loc["home", "rent"]
    assert rent["count"] == (LOANS["home"] == "rent").sum()
    assert rent["event_rate"] == pytest.approx(LOANS["bad"][LOANS["home"] == "rent"].mean())
    auc = roc_auc_score(LOANS["bad"], -SCORES["scorecardpy"])
    found = [
        entry.evaluation.metric("auc").value
        for entry in counted.evaluate(folds=3).comparison.entries
    ]
    assert found == pytest.approx([auc, auc])


def test_other_samples_count_it_again_and_move_no_point(counted):
    fewer = counted.exclude_rows("age < 30")
    assert not fewer.out_of_date
    assert fewer.project.model.rows == (LOANS["age"] >= 30).sum()
    assert scores_of(fewer) == SCORES["scorecardpy"].tolist()


def test_a_revision_becomes_a_model_beside_it(counted):
    edited = counted.set_cuts("age", [30, 50])
    assert scores_of(edited) == scores_of(counted)
    refitted = edited.fit(pdo=40)
    assert (refitted.project.model_name, refitted.project.scaling.pdo) == (
        "scorecardpy refitted",
        40,
    )
    assert refitted.bins["age"].cuts == [30, 50]
    assert scores_of(refitted, model="scorecardpy") == scores_of(counted)
    assert refitted.open_model("scorecardpy").bins["age"].cuts == [21, 35, 56]
    assert list(counted.fit(name="Ours").project.candidates) == ["Model 1", "scorecardpy", "Ours"]


def test_a_scale_gives_probabilities_and_moves_no_point(counted):
    with pytest.raises(sd.ScoreDeskError, match="no scale yet"):
        counted.set_scaling(pdo=50)
    scored = counted.set_scaling(base_points=600, base_odds=19, pdo=50).score(LOANS)
    assert scored["score"].tolist() == SCORES["scorecardpy"].tolist()
    np.testing.assert_allclose(
        scored["probability"], 1 / (1 + 19 * 2 ** ((scored["score"] - 600) / 50))
    )


def test_a_row_without_a_score_has_no_decision_and_stops_an_evaluation(counted):
    rows = LOANS.assign(age=LOANS["age"].mask(LOANS.index == 0))
    with pytest.warns(UserWarning, match="'age': 1 row has a blank, for which the card gives no"):
        scored = counted.set_cutoff(450).score(rows, decision=True, reasons=1)
    assert scored.iloc[0].isna().all()
    assert scored.iloc[1:, :2].notna().all(axis=None)
    with pytest.raises(sd.ScoreDeskError, match=r"no score where 'age' is \(missing\)"):
        sd.import_card(CARD, rows, "bad", split="100").evaluate()


def test_it_joins_a_project_and_disturbs_no_other_model(own):
    both = own.import_card(MADE / "optbinning_reversed.csv", name="Live")
    assert scores_of(both) == scores_of(own)
    assert scores_of(both, model="Live") == pytest.approx(SCORES["optbinning_reversed"].tolist())
    assert not both.open_model("Model 1").out_of_date


@pytest.mark.parametrize("suffix", ["sql", "py", "pmml", "xlsx", "scoredesk"])
def test_our_own_exports_come_back_whole(own, suffix, tmp_path):
    path = tmp_path / f"card.{suffix}"
    (own.save if suffix == "scoredesk" else own.export)(path)
    back = sd.import_card(path)
    pd.testing.assert_frame_equal(back.score(LOANS, reasons=3), own.score(LOANS, reasons=3))


@pytest.mark.parametrize("suffix", ["sql", "py", "pmml", "xlsx"])
def test_a_card_without_data_exports_and_comes_back(suffix, tmp_path):
    (tmp_path / "a.csv").write_text('Variable,Bin,Points\nBase,,9\nx,"(0, 25]",1.25\nx,>25,2\n')
    sd.import_card(tmp_path / "a.csv").save(tmp_path / "a.scoredesk")
    sd.open_project(tmp_path / "a.scoredesk").export(tmp_path / f"b.{suffix}")
    rows = pd.DataFrame({"x": [0, 0.1, 25, 25.1, None]})
    scores = sd.import_card(tmp_path / f"b.{suffix}").score(rows)["score"]
    np.testing.assert_array_equal(scores, [np.nan, 10.25, 10.25, 11, np.nan])


def test_an_edited_export_is_not_taken_for_what_it_was(tmp_path):
    card = sd.import_card(CARD)
    card.export(tmp_path / "card.sql")
    text = (tmp_path / "card.sql").read_text()
    (tmp_path / "card.sql").write_bytes(f"-- Live\n{text}".replace("\n", "\r\n").encode())
    assert scores_of(sd.import_card(tmp_path / "card.sql")) == scores_of(card)
    (tmp_path / "card.sql").write_text(text.replace("+ 454", "+ 455"))
    with pytest.raises(sd.ScoreDeskError, match="edited since"):
        sd.import_card(tmp_path / "card.sql")

    card.export(tmp_path / "card.xlsx")
    book = openpyxl.load_workbook(tmp_path / "card.xlsx")
    next(cell for row in book["Scorecard"] for cell in row if cell.value == 454).value = 455
    book.save(tmp_path / "card.xlsx")
    assert scores_of(sd.import_card(tmp_path / "card.xlsx")) == [one + 1 for one in scores_of(card)]


def test_the_command(tmp_path, capsys):
    project, scored = str(tmp_path / "p.scoredesk"), tmp_path / "scored.csv"
    card, loans = str(MADE / "optbinning_detailed.csv"), str(MADE / "loans.csv")
    assert main(["import", card, "-o", project]) == 2
    assert main(["import", card, "-o", project, "--special", "months=-9,-8"]) == 0
    assert "See --base-points, --base-odds, --pdo." in capsys.readouterr().err
    assert main(["score", project, loans, "-o", str(scored)]) == 0
    np.testing.assert_allclose(pd.read_csv(scored)["score"], SCORES["optbinning_detailed"])

    assert main(["import", str(CARD), "-o", project]) == 2
    assert (
        main(["import", project, "-o", project, "--force", "--data", loans, "--target", "bad"]) == 0
    )
    assert (
        main(
            ["import", str(MADE / "optbinning_reversed.csv"), "--into", project, "--name", "Older"]
        )
        == 0
    )
    assert main(["fit", project]) == main(["models", project]) == 0
    names = list(sd.open_project(project).project.candidates)
    assert names == ["Model 1", "p", "Older", "p refitted"]


def test_a_card_without_a_scale_is_judged_at_its_cutoff(counted):
    at_450 = counted.set_cutoff(450)
    approved = SCORES["scorecardpy"] >= 450
    assert at_450.evaluate().table["recall"].iloc[0] == pytest.approx(
        (~approved)[LOANS["bad"] == 1].mean()
    )
    both = at_450.import_card(MADE / "optbinning_reversed.csv", name="Other")
    swapped = both.swap_set("scorecardpy")
    assert swapped["share"].iloc[-1] == pytest.approx(approved.mean())


def test_an_estimator_fits_its_own_points_on_the_cards_bins(counted):
    rows = LOANS.drop(columns="bad")
    fitted = sd.ScorecardClassifier(project=counted).fit(rows, LOANS["bad"])
    assert fitted.bins_["age"].cuts == [21, 35, 56]
    assert fitted.predict_proba(rows)[:, 1].mean() == pytest.approx(LOANS["bad"].mean(), abs=0.01)
