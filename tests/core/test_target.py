import pandas as pd
import pytest

from scoredesk.core.target import evident_event
from scoredesk.data.choose_target import choose_target, suggest_target

FLAGS = [("0", "1"), ("False", "True"), ("no", "yes"), ("N", "Y")]


@pytest.mark.parametrize("levels", FLAGS)
@pytest.mark.parametrize(
    "name",
    [
        *("good", "Good", "is_good", "isGood", "ISGOOD", "good_flag", "paid", "fully.paid"),
        *("repaid", "approved", "Accepted", "performing", "paid_on_time", "好客户"),
        *("non_default", "nondefault", "NotDefaulted", "never_late", "no default", "未违约"),
    ],
)
def test_a_flag_that_marks_the_good_rows_has_its_no_as_the_event(name, levels):
    assert evident_event(levels, name) == levels[0]


@pytest.mark.parametrize("levels", FLAGS)
@pytest.mark.parametrize(
    "name",
    ["bad", "BAD", "is_default", "not.fully.paid", "non-performing", "not_good", "是否违约"],
)
def test_a_flag_that_marks_the_bad_rows_has_its_yes(name, levels):
    assert evident_event(levels, name) == levels[1]


@pytest.mark.parametrize(
    "name", ["y", "target", "unpaid", "goodwill", "SeriousDlqin2yrs", "default_no", "bad_no_cure"]
)
def test_otherwise_1_is_the_event(name):
    assert evident_event(("0", "1"), name) == "1"


@pytest.mark.parametrize("name", ["good_bad", "GoodBad", "goodbad", "bad/good"])
def test_a_name_that_says_both_settles_nothing_unless_the_values_do(name):
    assert evident_event(("0", "1"), name) is None
    assert evident_event(("bad", "good"), name) == "bad"


def test_values_that_each_name_an_outcome_make_a_binary_target():
    status = [
        "Charged Off",
        "Off policy. Status:Charged Off",
        "Fully Paid",
        "Off policy:Fully Paid",
    ]
    for choose in (choose_target, suggest_target):
        target = choose("status", pd.Series(status))
        assert (target.kind, sorted(target.events)) == ("binary", status[:2])
        assert choose("status", pd.Series([*status, "Late"])).kind == "multiclass"
