"""A recalibration trusts the outcomes that monitoring trusts."""

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from tests.monitoring.conftest import dated, later

ROWS = later(12000)
YOUNG = ROWS["opened"] >= "2024-10"
# Of the young accounts, only the early defaults are known.
EARLY = ROWS.assign(bad=ROWS["bad"].where(~YOUNG | (ROWS["bad"] == 1)))


def mean_pd(project, rows):
    return project.score(rows)["probability"].mean()


def test_early_defaults_do_not_raise_the_pds(card):
    done = card.calibrate(EARLY, name="New").set_champion("New")
    assert mean_pd(done, ROWS[~YOUNG]) == pytest.approx(ROWS["bad"][~YOUNG].mean(), rel=1e-5)
    record = done.recalibration.record
    assert any("immature" in note and "2024-10" in note for note in record.notes)
    assert "2024-09-01)" in str(record)


@pytest.mark.parametrize("dropped", [[], ["opened"]])
def test_a_file_for_each_quarter_gives_what_one_file_does(card, tmp_path, dropped):
    paths = [tmp_path / f"Q{number}.csv" for number in range(1, 5)]
    for path, (_, rows) in zip(paths, EARLY.groupby(EARLY["opened"].dt.quarter), strict=True):
        rows.drop(columns=dropped).to_csv(path, index=False)
    done = card.calibrate(paths, name="New").set_champion("New")
    assert mean_pd(done, ROWS[~YOUNG]) == pytest.approx(ROWS["bad"][~YOUNG].mean(), rel=1e-5)
    record = done.recalibration.record
    assert record.source.startswith("4 files from Q1.csv to Q4.csv")
    assert any("immature" in note and "Q4.csv" in note for note in record.notes)
    with pytest.raises(ScoreDeskError, match="given twice"):
        card.calibrate([paths[0], paths[0]])


def test_an_exclusion_that_meets_no_row_is_not_remarked_on():
    card = sd.new_project(dated(), "bad").exclude_rows("age > 78").fit()
    assert any("exclusions" in note for note in card.monitor(ROWS).notes)
    assert not any("exclusions" in note for note in card.monitor(ROWS[ROWS["age"] < 70]).notes)


def test_young_accounts_marked_good_do_not_lower_them(card):
    rows = ROWS.assign(bad=np.where(YOUNG, 0, ROWS["bad"])).rename(columns={"opened": "booked"})
    patient = card.set_monitoring(date="booked", outcome_months=3)
    done = patient.calibrate(rows, since="2024-02", name="New").set_champion("New")
    used = ROWS[~YOUNG & (ROWS["opened"] >= "2024-02")]
    assert mean_pd(done, used) == pytest.approx(used["bad"].mean(), rel=1e-5)


def test_a_period_that_is_chosen_is_used_with_a_caution(card):
    done = card.calibrate(EARLY, before="2024-11", name="New").set_champion("New")
    used = EARLY[EARLY["opened"] < "2024-11"].dropna(subset="bad")
    assert mean_pd(done, used) == pytest.approx(used["bad"].mean(), rel=1e-5)
    (caution,) = (note for note in done.recalibration.record.notes if "yet to come" in note)
    assert "2024-10" in caution
    assert "2024-11" not in caution
