import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Split
from tests.modelling import saved

YEARS = ("< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years")


def employees(rows=6000):
    random = np.random.default_rng(0)
    years = random.integers(0, len(YEARS), rows)
    length = np.array(YEARS, object)[years]
    length[random.random(rows) < 0.06] = "refused"
    length[:2] = "retired", "student"  # each is missing from some folds and samples
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
    bad = random.random(rows) < 0.4 - 0.03 * years
    town = random.choice(["ash", "elm", "fir", "oak"], rows)
    return pd.DataFrame({"length": length, "town": town, "date": dates, "bad": bad.astype(int)})


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    folder, split = tmp_path_factory.mktemp("staff"), Split(validation=0.2)
    return sd.explore(saved(folder, employees(), with_model=False, split=split))


def groups(explorer, name="length"):
    return explorer[name].binning.bins.groups


def test_only_neighbours_merge_and_a_level_can_be_pinned(staff):
    pinned = staff.pin("length", ["1 year"], reason="Policy")
    assert sum(groups(pinned), ()) == YEARS
    assert groups(pinned)[0] == ("< 1 year",)
    with pytest.raises(ScoreDeskError, match="comes first"):
        staff.pin("length", ["< 1 year"])
    with pytest.raises(ScoreDeskError, match="no level in the order 'refused'"):
        staff.pin("length", ["refused"])


def test_a_pin_stays_while_it_parts_the_same_levels(staff):
    pinned = staff.pin("length", ["1 year", "5 years"])
    turned = pinned.set_order("length", YEARS[::-1], reason="Newest last")
    assert turned.project.variables["length"].pins == (6, 10)
    assert {"4 years", "< 1 year"} <= {group[0] for group in groups(turned)}
    logged = turned.changes.query("reason == 'Newest last'")
    assert logged["after"].str.startswith("order 10+ years, 9 years").sum() == 1
    mixed = pinned.set_order("length", [YEARS[0], *YEARS[2:], YEARS[1]])
    assert mixed.project.variables["length"].pins == (1,)


def test_an_order_is_given_and_taken_away(staff):
    assert not staff.set_order("length", None)["length"].binning.bins.ordered
    towns = staff.set_order("town", ["oak", "ash", "fir"])
    assert sum(groups(towns, "town"), ()) == ("oak", "ash", "fir")
    assert towns["town"].binning.bins.special == ("elm",)
    for order, cause in ((["oak", "oak"], "repeats"), (["oak"], "two or more"), ("oak", "list")):
        with pytest.raises(ScoreDeskError, match=cause):
            staff.set_order("town", order)
    with pytest.raises(ScoreDeskError, match="no level 'Oak'"):
        staff.set_order("town", ["Oak", "ash"])


def test_an_ordered_variable_takes_a_trend(staff):
    assert len(groups(staff.set_trend("length", "descending"))) > 3
    rising = staff.set_trend("length", "ascending")["length"].binning
    assert (np.diff(rising.tally.mean[: rising.bins.regular]) > 0).all()
    with pytest.raises(ScoreDeskError, match="no order"):
        staff.set_trend("town", "ascending")


def test_every_question_has_an_answer(staff):
    starts = [group[0] for group in groups(staff)[1:]]
    curve = staff.gain_curve("length", starts[0]).set_index("value")["strength"]
    assert curve[starts[0]] == pytest.approx(staff["length"].iv)
    assert staff.cost_of_removing("length", starts[0]) > 0
    resampled = staff.bootstrap("length", 20)
    assert resampled["cut"].tolist() == starts
    assert set(resampled["low"].dropna()) <= set(YEARS)
    sizes = staff._dataset.assignment(staff.project).sizes
    assert staff.validation("length")["count"].sum() == list(sizes.values())[1]
    assert staff.over_time("length", "year")["period"].nunique() == 2
    assert staff.noise("length") < 0.05 < staff.compare_binners("length")["held_out"].min()
    assert all(one.binning.bins.ordered for one in staff.by_number_of_bins("length").values())
