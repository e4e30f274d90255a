"""Each level's figures and the price of a move, against recounting the rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score

import scoredesk as sd
from scoredesk.binning.evidence.levels import Levels, Measure, Move
from scoredesk.core.errors import ScoreDeskError

NAMES = list("abcdefg")
GROUPS = [["a", "b"], ["c"], ["d", "e", "f", "g"]]


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    at = random.integers(0, 9, 3000)
    amount = at % 4 + random.normal(0, 2, 3000)
    return pd.DataFrame(
        {
            "x": np.array([*NAMES, "?", None])[at],
            "w": random.uniform(0.5, 3, 3000),
            "binary": (amount > 2) * 1,
            "continuous": amount + 1000,
            "multiclass": np.digitize(amount, [0, 2, 3]),
        }
    )


def study_of(rows, kind, **more):
    frame = rows[["x", kind, *more.get("weight", "")]]
    project = sd.new_project(frame, kind, kind=kind, split="100", special={"x": ["?"]}, **more)
    study = project.set_groups("x", GROUPS)._study("x")
    return study.binning, Levels.of(study.binning.bins, study.totals)


def strength(rows, kind, which):
    y, w = rows[kind], rows.w
    if kind == "continuous":
        means = (y * w).groupby(which).transform("sum") / w.groupby(which).transform("sum")
        whole = np.average(y, weights=w)
        return (w * (means - whole) ** 2).sum() / (w * (y - whole) ** 2).sum()
    cells = pd.crosstab(which, y, w, aggfunc="sum")
    if kind == "multiclass":
        return mutual_info_score(None, None, contingency=(cells * 1e5).round().to_numpy(np.int64))
    shares = cells / cells.sum()
    return ((shares[0] - shares[1]) * np.log(shares[0] / shares[1])).sum()


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_a_price_is_the_change_that_recounting_finds(rows, kind):
    binning, levels = study_of(rows, kind, weight="w")
    level = rows.x.map({**levels.numbers, "?": 7}).fillna(8).astype(int)
    before = level.map(dict(enumerate([0, 0, 1, 2, 2, 2, 2, 3, 4])))

    @settings(max_examples=25)
    @given(st.sets(st.integers(0, 8), min_size=1), st.sampled_from([0, 1, 2, 3, 4, None]))
    def check(chosen, into):
        after = before.mask(level.isin(chosen), 99 if into is None else into)
        price = Move(levels, binning, sorted(chosen)).price(into)
        expected = strength(rows, kind, after) - strength(rows, kind, before)
        assert (price.gain if price else 0) == pytest.approx(expected, abs=1e-7)
        made = levels.homes(levels.moved(binning.bins, sorted(chosen), into))[level]
        assert (pd.factorize(made)[0] == pd.factorize(after)[0]).all()

    check()


def test_ordered_levels_take_along_those_between_and_never_leap_a_bin(rows):
    binning, levels = study_of(rows, "binary", weight="w", ordered={"x": NAMES})
    move = Move(levels, binning, [levels.numbers["e"]])
    before, after = (
        rows.x.replace(dict(zip(NAMES, homes, strict=True))).fillna("blank")
        for homes in ("0012222", "0011122")
    )
    expected = strength(rows, "binary", after) - strength(rows, "binary", before)
    assert move.price(1).gain == pytest.approx(expected)
    assert move.price(2) is None
    with pytest.raises(ScoreDeskError, match="only neighbours"):
        move.price(0)


def test_a_move_that_makes_a_small_bin_says_so(rows):
    binning, levels = study_of(rows, "binary", min_share=0.15)
    move = Move(levels, binning, [levels.numbers["d"]])
    assert move.price(None).makes_small
    assert not move.price(0).makes_small


def test_limits_are_wilsons_and_nearly_students(rows):
    mine = rows[rows.x == "c"]
    for kind, measure, hits in (("binary", Measure(), 1), ("multiclass", Measure(2), 2)):
        levels = study_of(rows, kind)[1]
        low, high = (ends[levels.numbers["c"]] for ends in measure.limits(levels.tally, 1))
        test = stats.binomtest(int((mine[kind] == hits).sum()), len(mine))
        assert (low, high) == pytest.approx(tuple(test.proportion_ci(method="wilson")))
    for kind, values in (("continuous", mine.continuous), ("multiclass", mine.multiclass + 1)):
        levels = study_of(rows, kind)[1]
        low, high = (ends[levels.numbers["c"]] for ends in Measure().limits(levels.tally, 1))
        student = stats.ttest_1samp(values, 0).confidence_interval()
        assert (low + high) / 2 == pytest.approx(values.mean())
        assert high - low == pytest.approx(student.high - student.low, rel=0.005)


def test_a_few_equal_rows_do_not_make_a_mean_certain(rows):
    few = pd.concat([rows[rows.x != "c"], pd.DataFrame({"x": ["c"] * 3, "continuous": 1000.0})])
    levels = study_of(few.reset_index(drop=True), "continuous")[1]
    low, high = (ends[levels.numbers["c"]] for ends in Measure().limits(levels.tally, 1))
    assert high - low > few.continuous.std()
