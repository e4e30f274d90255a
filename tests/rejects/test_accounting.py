"""Every reject is accounted for, and too few of them are no basis for a card."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.rejects import possible_marks
from tests.data.test_derived_target import arrears
from tests.rejects.applicants import ACCEPTS, REJECTS, accepts_only, inferred, notices


def test_the_waterfall_counts_the_rejects_that_are_excluded():
    lines = inferred(accepts_only().exclude_rows("bureau < 600")).waterfall().set_index("step")
    low = (REJECTS["bureau"] < 600).sum()
    assert lines.loc["declined_aside", "rows"] == low > 0
    assert lines.loc["declined_apart", "rows"] == len(REJECTS) - low


def test_the_refusal_says_where_the_rejects_went():
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(len(ACCEPTS)) % 360, "D")
    project = sd.new_project(ACCEPTS.assign(day=days), "bad", test_from="2023-10-01")
    late = REJECTS.head(100).assign(day=pd.to_datetime([None] * 30 + ["2023-11-01"] * 70))
    cause = "30 lack 'day', which decides the samples; 70 are held out by 'day'"
    with pytest.raises(ScoreDeskError, match=cause):
        inferred(project, late)


def test_a_handful_of_rejects_that_stand_for_many_is_warned_of():
    few = "number only 12, but stand for 40%"
    assert few in notices(inferred(rejects=REJECTS.head(12), accept_rate=0.6))
    assert "number only" not in notices(inferred(rejects=REJECTS.head(12)))
    assert "number only" not in notices(inferred(accept_rate=0.6))


def test_the_goods_of_a_defined_target_are_not_offered_as_rejects():
    project = sd.new_project(arrears(600), "late", event_when="dpd>89", indeterminate_when="dpd>29")
    assert possible_marks(project.project, project._dataset) == [None, "indeterminate"]


def test_a_formula_or_a_cross_does_not_turn_scattered_blanks_into_a_mark_of_rejection():
    patchy = REJECTS.assign(debt=REJECTS["debt"].where(np.arange(len(REJECTS)) % 3 > 0))
    made = accepts_only().derive("zeroed", "COALESCE(debt, 0)").cross("debt", "home", "both")
    project = inferred(made, patchy)
    pd.testing.assert_frame_equal(
        project.reject_rates("zeroed").reset_index(drop=True),
        project.reject_rates("debt").reset_index(drop=True),
    )
    assert not any("(missing)" in label for label in project.reject_rates("both").index)
    assert {gap.name for gap in project.project.inference.gaps if gap.through} == {"zeroed", "both"}
    as_they_are = inferred(made, patchy, keep="debt")
    assert as_they_are.reject_rates("zeroed")["rejects"].iloc[0] > len(REJECTS) / 3
