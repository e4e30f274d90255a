"""An inference among exclusions and other models, and after the set-up has changed."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.io.recovery import Recovery
from tests.rejects.applicants import (
    ACCEPTS,
    REJECTS,
    accepts_only,
    applicants,
    inferred,
    notices,
    one_file,
    quietly,
    rows_of,
)

CHANGES = {
    "a leak is ignored": lambda project: project.set_role("home", "ignored"),
    "a code is named": lambda project: project.set_special([680]),
    "the population rate is given": lambda project: project.set_scaling(population_rate=0.03),
    "an input is renamed": lambda project: project.rename_derived("load", "burden"),
    "an input is removed": lambda project: project.remove_derived("load"),
    "a formula is edited": lambda project: project.derive("load", "debt * bureau"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_gives_one_card_whether_it_comes_before_the_inference_or_after(change):
    start = accepts_only().derive("load", "debt / bureau").force_in("load")
    after = quietly(change, inferred(start))
    assert after.out_of_date
    assert after.bins["bureau"].table["count"].sum() == len(ACCEPTS)
    pd.testing.assert_frame_equal(quietly(after.fit).card, inferred(change(start)).card)


def test_a_change_that_the_accepts_card_does_not_rest_on_leaves_the_inference():
    assert not inferred().set_role("term", "ignored").set_scaling(pdo=40).out_of_date


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("condition", ["on_book < 12", "term IS NULL"])
def test_an_exclusion_about_accounts_takes_out_no_reject(condition, together):
    everyone = applicants()
    declined = ~everyone.accepted
    table = one_file(everyone, None).assign(on_book=np.where(declined, 0, everyone.index % 60))
    table.loc[table.index[declined][:60], "term"] = 48
    project = quietly(
        sd.new_project,
        table if together else table[~declined],
        "bad",
        split="100",
        ignore=["on_book"],
        exclude_rows={"Account": condition, "Policy": "home = 'other'"},
    )
    project = inferred(project, None if together else table[declined], blank=together)
    wanted = (declined & (table.home != "other")).sum()
    assert len(rows_of(project).rejects.rows) == wanted
    assert project.waterfall().rows.filter(like="Declined").iloc[0] == wanted
    assert "No reject is excluded by 'Account'," in notices(project)


def two_models():
    marked = REJECTS.assign(app_id=REJECTS.app_id.astype(object).mask(REJECTS.index < 3, "none"))
    return inferred(inferred(rejects=marked).copy_model("Half"), REJECTS.iloc[::2])


def assert_each_has_its_rejects(project):
    for name, rejects in {"Model 1": REJECTS, "Half": REJECTS.iloc[::2]}.items():
        own = project.open_model(name)
        assert not own.out_of_date
        assert own.reject_rates().rejects.sum() == pytest.approx(len(rejects))


def test_each_model_keeps_its_own_rejects(tmp_path):
    two_models().save(tmp_path / "two.scoredesk")
    assert_each_has_its_rejects(two_models())
    assert_each_has_its_rejects(sd.open_project(tmp_path / "two.scoredesk"))


def test_rejects_without_a_file_outlive_a_crash_and_its_recovery_folder(tmp_path):
    recovery = Recovery(tmp_path / "recovery")
    recovery.folder.mkdir()
    recovery.keep(two_models().project, None)
    recovered = sd.Project.of(recovery.load()[0], ACCEPTS)
    recovery.discard()
    assert_each_has_its_rejects(recovered)
    recovered.save(tmp_path / "two.scoredesk")
    assert_each_has_its_rejects(sd.open_project(tmp_path / "two.scoredesk"))


def test_a_swap_set_cuts_where_the_cut_off_among_all_applicants_does():
    project = inferred(factor=8).set_cutoff(None, gain=1, loss=6)
    profit = quietly(project.cutoffs).query("sample == 'training'").set_index("cutoff").profit
    swaps = project.swap_set("whim", sample="training")
    passed = project.score(ACCEPTS).score >= profit.idxmax()
    assert swaps.share["All that Model 1 approves"] == pytest.approx(passed.mean())
