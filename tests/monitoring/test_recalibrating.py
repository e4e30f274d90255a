"""A recalibration trusts the outcomes that monitoring trusts."""

import numpy as np
import pytest

from tests.monitoring.conftest import later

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
