"""`sd.Project`, against figures counted with pandas."""

import pickle
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.jobs import open as open_jobs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 3000
GRADES = ["low", "mid", "high", "top"]


def make_loans(seed=0):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 76, ROWS).astype(float)
    home = rng.choice(["own", "rent", "other", "boat"], ROWS)
    grade = rng.integers(0, 4, ROWS)
    risk = 0.5 - age / 25 + 0.8 * (home == "rent") - 0.3 * grade
    age[:150], age[150:300] = np.nan, -9
    return pd.DataFrame(
        {
            "age": age,
            "home": home,
            "grade": np.array(GRADES)[grade],
            "noise": rng.normal(size=ROWS).round(2),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 730, ROWS), "D"),
            "bad": (rng.random(ROWS) < 1 / (1 + np.exp(-risk))).astype(int),
        }
    )


LOANS = make_loans()
SET_UP = {"special": {"age": [-9]}, "ordered": {"grade": GRADES}}


@pytest.fixture(scope="module")
def whole():
    return sd.new_project(LOANS, "bad", split="100", **SET_UP)


@pytest.fixture
def split():
    return sd.new_project(LOANS, "bad", **SET_UP)


def woe_by(key):
    counts = pd.crosstab(key, LOANS["bad"], normalize="columns")
    return np.log(counts[0] / counts[1]).reindex(key).to_numpy()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sets(st.integers(19, 75), max_size=6), min_size=1, max_size=3))
def test_cuts_are_exactly_the_last_ones_set(whole, steps):
    project = whole
    for cuts in steps:
        project = project.set_cuts("age", cuts)
    real = LOANS[LOANS["age"] > 0]
    expected = real.groupby(np.digitize(real["age"], sorted(cuts)))["bad"].sum()
    assert project["age"].cuts == sorted(cuts)
    assert project["age"].table["events"].tolist()[: len(cuts) + 1] == expected.tolist()


def test_an_edit_leaves_its_project_alone_and_keeps_its_reason(whole):
    edited = whole.set_cuts("age", [25, 40], reason="Tariff").force_out("noise", reason="Policy")
    assert whole["age"].cuts != [25, 40]
    assert whole.changes.empty
    assert edited.changes[["variable", "reason"]].to_numpy().tolist() == [
        ["age", "Tariff"],
        ["noise", "Policy"],
    ]


def test_cuts_that_confirm_the_binners_are_hand_made_too(whole):
    cuts = whole["age"].cuts
    assert whole.set_cuts("age", cuts).rebin(max_bins=2)["age"].cuts == cuts


def test_woe_and_labels_follow_the_hand_edits(whole):
    project = (
        whole.set_cuts("age", [25, 40])
        .merge_blanks("age", 0)
        .merge_codes("age", -9, 2)
        .set_groups("home", [["own", "boat"], ["rent", "other"]])
    )
    age = np.digitize(LOANS["age"].fillna(20).replace(-9, 50), [25, 40])
    woe = project.woe(LOANS.set_axis(LOANS.index + 7))
    assert list(woe) == ["age", "home", "grade", "noise"]
    assert woe.index[0] == 7
    assert woe["age"].to_numpy() == pytest.approx(woe_by(age))
    assert woe["home"].to_numpy() == pytest.approx(woe_by(LOANS["home"].isin(["own", "boat"])))
    labels = project.bin_labels(LOANS, "age")["age"]
    assert labels.cat.codes.tolist() == age.tolist()
    assert labels[0] == "< 25 + (missing)"
    assert project.merge_blanks("age", None).bin_labels(LOANS)["age"][0] == "(missing)"


def test_woe_reads_cells_as_training_did_and_warns_of_new_ones(whole):
    clean = pd.DataFrame({"age": [30, np.nan], "home": ["rent", "tent"]})
    messy = pd.DataFrame({"age": [" 30", "N/A"], "home": ["RENT ", "tent"]})
    with pytest.warns(UserWarning, match="'home': 1 row falls in a bin that had no training"):
        found = whole.woe(messy, ["age", "home"])
    pd.testing.assert_frame_equal(found, whole.woe(clean, ["age", "home"]))
    assert found["home"][1] == 0
    merged = whole.merge_unseen("home", 0)
    assert merged.woe(clean, "home")["home"][1] == whole["home"].table["woe"][0]


def test_unnamed_categories_stay_together_and_blanks_follow_their_group(whole):
    project = whole.set_groups("home", [["own", "boat", "other"], ["rent"]]).merge_blanks("home", 1)
    project = project.set_groups("home", [["RENT", "boat"]])
    assert project["home"].binning.bins.labels[:2] == ["rent | boat + (missing)", "own | other"]


def test_an_ordered_category_is_cut_or_grouped_in_runs(whole):
    runs = [["low"], ["mid", "high"], ["top"]]
    assert whole.set_cuts("grade", ["mid", "top"])["grade"].groups == runs
    assert whole.set_groups("grade", [["top"], ["high", "mid"], ["low"]])["grade"].groups == runs
    merged = whole.set_cuts("grade", GRADES[1:]).merge_bins("grade", [1, 2])
    assert merged["grade"].groups == runs


def test_a_variable_keeps_its_own_limits(whole):
    project = whole.rebin("age", max_bins=3).rebin("age", binner="best-ks", criterion="gini")
    method = project.project.method_for("age")
    assert (method.limits.max_bins, method.options) == (3, {"criterion": "gini"})
    assert len(project["age"].cuts) == 2
    assert project.project.method_for("noise") == whole.project.method
    kept = whole.set_cuts("age", [20, 30, 40]).rebin("age", max_bins=2, replace_hand_edits=False)
    assert kept["age"].cuts == [20, 30, 40]
    assert len(kept.rebin("age")["age"].cuts) == 1


def test_roles_types_codes_and_the_target_rebin_what_they_touch(whole):
    assert "noise" not in whole.set_role("noise", "ignored").bins
    assert whole.set_type("age", "category")["age"].groups
    assert "(special -9)" not in whole.set_special([], "age")["age"].table["bin"].tolist()
    turned = whole.set_cuts("age", [40]).set_target("bad", event=0)
    assert turned["age"].cuts == [40]
    assert turned["age"].table["events"].sum() == (LOANS["bad"] == 0).sum()
    weighted = sd.new_project(LOANS.assign(n=2), "bad", split="100").set_role("n", "weight")
    assert weighted["home"].table["count"].sum() == 2 * ROWS


def test_a_new_split_after_work_breaks_the_seal_and_says_so(split):
    by_date = split.set_split(test_from=date(2021, 7, 1))
    assert by_date["home"].table["count"].sum() == (LOANS["opened"] < "2021-07-01").sum()
    assert by_date.project.broken_seal is None
    assert split.set_split("60/20/20").set_split(seed=5).project.split.shares == "60/20/20"
    with pytest.warns(UserWarning, match="seal was broken"):
        split.set_cuts("age", [30]).set_split(seed=2)


def test_a_new_seed_changes_nothing_else_about_the_split(split):
    plain = split.set_split("70/30", stratify=False).project.split
    assert plain.by == "random"
    again = split.set_split("70/30", stratify=False).set_split(seed=5).project.split
    assert again == replace(plain, seed=5)
    with pytest.raises(sd.ScoreDeskError, match="'opened' divides the rows"):
        split.set_split(test_from="2021-07-01").set_split(seed=5)


def test_a_whole_scale_may_name_a_level_that_no_row_has_but_a_typo_may_not():
    rows = LOANS[LOANS["grade"] != "top"]
    edited = sd.new_project(rows, "bad", split="100").set_order("grade", GRADES)
    created = sd.new_project(rows, "bad", split="100", ordered={"grade": GRADES})
    encoder = sd.WoeEncoder(variables={"grade": {"order": GRADES}})
    encoder.fit(rows[["grade"]], rows["bad"])
    assert edited["grade"].groups == created["grade"].groups == encoder.bins_["grade"].groups
    assert "top" in created["grade"].groups[-1]
    with pytest.raises(sd.ScoreDeskError, match="Did you mean 'high'"):
        sd.new_project(rows, "bad", ordered={"grade": ["low", "mid", "hihg"]})


def test_a_column_of_points_with_blanks_is_judged_as_it_is_alone(whole):
    told = {"higher_is_safer": True, "skip_blanks": True}
    found = whole.evaluate(predicted="age", **told).table["gini"].iloc[0]
    points = LOANS["age"].mask(LOANS["age"] == -9)  # a special code is no prediction
    assert found == pytest.approx(sd.evaluate(LOANS["bad"], points, **told).metrics["gini"])
    assert found > 0


@pytest.mark.parametrize("cuts", [[31, 50], [29, 50], [30, 49], [20, 31, 32, 51], [31]])
def test_blanks_and_codes_stay_with_their_bin_when_its_cuts_move(whole, cuts):
    merged = whole.set_cuts("age", [30, 50]).merge_blanks("age", 1).merge_codes("age", -9, 2)
    moved = merged.set_cuts("age", cuts)["age"]
    assert moved.cuts == cuts
    assert moved.assign([np.nan, -9]).tolist() == moved.assign([40, 65]).tolist()


def test_unseen_categories_stay_with_most_of_their_group(whole):
    grouped = whole.set_groups("home", [["boat", "own", "other"], ["rent"]])
    at = int(grouped["home"].assign(["own"])[0])
    moved = grouped.merge_unseen("home", at).set_groups("home", [["rent", "boat"]])["home"]
    assert moved.assign(["tent"]) == moved.assign(["own"])


def test_saving_never_replaces_work_unasked(split, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "loans.scoredesk"
    sd.new_project(LOANS, "bad", max_bins=2).save(path)  # nothing in it would be lost
    mine = sd.open_project(path)
    first = sd.new_project(LOANS, "bad").fit()
    first.save(path)
    first.set_scaling(pdo=40).save("loans.scoredesk")  # over its own work
    sd.evaluate_project(path, open_test=True)
    kept = path.read_bytes()
    for project, cause in ((mine, "changed by"), (first, "changed by"), (split, "a fitted model")):
        with pytest.raises(sd.ScoreDeskError, match=f"{cause}.*overwrite=True"):
            project.save(path)
    assert path.read_bytes() == kept
    mine.save(path, overwrite=True)
    assert sd.open_project(path).project.model is None
    mine.fit().save()


def test_a_project_cannot_be_changed_from_outside():
    ages = LOANS["age"].to_numpy(copy=True)
    frame = pd.DataFrame({"age": ages, "bad": LOANS["bad"]}, copy=False)
    project = sd.new_project(frame, "bad")
    ages[:] = 1
    assert project.set_split("100").set_cuts("age", [30])["age"].table["count"][1] == sum(
        LOANS["age"] >= 30
    )
    with pytest.raises(AttributeError):
        project.pdo = 40


@pytest.mark.parametrize(
    ("call", "notice"),
    [
        (lambda p: p.set_cuts("age", [30]).set_type("age", "category"), "bins of 'age'"),
        (lambda p: p.set_role("bad", "ignored"), "without a target"),
        (lambda p: p.fit().stability(), "No held-out sample"),
    ],
)
def test_what_is_lost_or_lacking_is_warned_of(whole, call, notice):
    with pytest.warns(UserWarning, match=notice):
        call(whole)


def test_scaling_and_the_cut_off_need_no_new_fit(split):
    fitted = split.fit().set_cutoff(540)
    doubled = fitted.set_scaling(pdo=40)
    assert not doubled.out_of_date
    spreads = [one.score(LOANS)["score"].std() for one in (fitted, doubled)]
    assert spreads[1] == pytest.approx(2 * spreads[0], rel=0.03)
    scored = fitted.score(LOANS, decision=True)
    assert ((scored["decision"] == "approve") == (scored["score"] >= 540)).all()


def test_settings_taken_from_numpy_are_saved(split, tmp_path):
    fitted = split.rebin("age", max_bins=np.int64(3)).fit(pdo=np.float32(30))
    cutoff = fitted.score(LOANS)["score"].median()
    fitted.set_cutoff(cutoff).save(tmp_path / "loans.scoredesk")
    saved = sd.open_project(tmp_path / "loans.scoredesk").project
    assert (saved.policy.cutoff, saved.scaling.pdo) == (cutoff, 30)
    assert saved.method_for("age").limits.max_bins == 3


def test_a_test_sample_once_seen_is_on_record_whichever_value_is_saved(split, tmp_path):
    fitted = split.fit()
    assert "Test" not in fitted.evaluate().table.index
    assert "Test" in fitted.open_test().evaluate().table.index
    split.save(tmp_path / "earlier.scoredesk")
    assert sd.open_project(tmp_path / "earlier.scoredesk").project.test_opened


def test_calls_take_the_object_or_its_path(split, tmp_path):
    fitted, path = split.set_cuts("age", [33]).fit(), tmp_path / "loans.scoredesk"
    fitted.save(path)
    pd.testing.assert_frame_equal(*(sd.evaluate_project(one).table for one in (fitted, path)))
    for source in (fitted, path):
        assert split.copy_bins(source)["age"].cuts == sd.explore(source)["age"].cuts == [33]
    assert sd.SavedProject is sd.EditedProject is sd.Explorer is type(sd.open_project(path))


def test_the_data_is_read_once_and_not_for_scoring(split, tmp_path, monkeypatch):
    split.fit().save(tmp_path / "loans.scoredesk")
    reads, read = [], open_jobs.project_frame
    monkeypatch.setattr(open_jobs, "project_frame", lambda one: reads.append(one) or read(one))
    project = sd.open_project(tmp_path / "loans.scoredesk")
    project.set_scaling(pdo=30).set_reviewed("age").score(LOANS)
    project.woe(LOANS), project.bins, project.card
    assert not reads
    project.set_cuts("age", [30]).fit().export(tmp_path / "card.py")
    project.evaluate(), project.bands()
    assert len(reads) == 1


def test_a_recount_keeps_hand_made_bins(whole, tmp_path):
    LOANS.to_csv(tmp_path / "loans.csv", index=False)
    later = make_loans(seed=1)
    on_file = sd.new_project(tmp_path / "loans.csv", "bad", split="100", separator=",")
    later.to_csv(tmp_path / "loans.csv", index=False)
    for project, data in ((whole, later), (on_file, None)):
        recounted = project.set_cuts("age", [40]).fit().recount(data)
        assert recounted["age"].table["events"][1] == later["bad"][later["age"] >= 40].sum()
        assert recounted.out_of_date
    assert not whole.fit().recount(LOANS).out_of_date


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_give_what_pandas_gives(split, convert, tmp_path):
    expected, table = split.fit(), convert(LOANS)
    project = sd.new_project(table, "bad", **SET_UP).fit()
    pd.testing.assert_frame_equal(project.card, expected.card)
    pd.testing.assert_frame_equal(project.score(table), expected.score(LOANS))
    assert sd.bin_frame(table, "bad")["age"].cuts == sd.bin_frame(LOANS, "bad")["age"].cuts


def test_the_types_of_polars_survive_saving(whole, tmp_path):
    table = pl.from_pandas(LOANS).with_columns(
        pl.col("grade").cast(pl.Enum(GRADES)),
        pl.col("home").cast(pl.Categorical),
        pl.col("age").cast(pl.Int16),
        pl.col("opened").cast(pl.Date),
        pl.col("bad").cast(pl.Boolean),
        noise=pl.Series([Decimal(f"{one:.2f}") for one in LOANS["noise"]]),
    )
    sd.new_project(table, "bad", split="100", special={"age": -9}).save(tmp_path / "a.scoredesk")
    project = sd.explore(tmp_path / "a.scoredesk").rebin()
    pd.testing.assert_frame_equal(project.columns.drop("bad"), whole.columns.drop("bad"))
    pd.testing.assert_frame_equal(project.woe(table), whole.woe(LOANS))


def test_a_project_survives_pickling_and_changes_to_its_frame():
    frame = LOANS.copy()
    project = sd.new_project(frame, "bad")
    frame.loc[:, "bad"] = 0
    copy = pickle.loads(pickle.dumps(project))
    pd.testing.assert_frame_equal(copy.fit().card, project.fit().card)


def test_an_empty_model_is_refused_from_python_as_on_the_command_line(split, tmp_path, capsys):
    with pytest.raises(sd.ScoreDeskError, match="No variable was selected"):
        split.fit(min_strength=9)
    split.save(tmp_path / "loans.scoredesk")
    assert main(["fit", str(tmp_path / "loans.scoredesk"), "--min-iv", "9"]) == 2
    assert "No variable was selected" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: p.set_cuts("home", [1]), "holds categories"),
        (lambda p: p.set_cuts("age", [np.nan]), "finite"),
        (lambda p: p.set_cuts("agee", [1]), "Did you mean 'age'"),
        (lambda p: p.pin("age", [30]).set_cuts("age", [40]), "30 is pinned"),
        (lambda p: p.set_groups("age", [[1]]), "holds numbers"),
        (lambda p: p.set_groups("home", [["own"], ["own"]]), "two groups"),
        (lambda p: p.set_groups("home", [["rnet"]]), "Did you mean 'rent'"),
        (lambda p: p.set_groups("grade", [["low", "top"]]), "only neighbours"),
        (lambda p: p.merge_blanks("age", 40), "numbered from 0"),
        (lambda p: p.merge_codes("age", -8, 0), "no special code '-8'"),
        (lambda p: p.rebin("home", trend="ascending"), "no order"),
        (lambda p: p.rebin("age", max_bin=3), "max_bin"),
        (lambda p: p.set_role("age", "boss"), "no role 'boss'"),
        (lambda p: p.set_role("age", "group", weight_kind="counts"), "no effect"),
        (lambda p: p.set_type("home", "number"), "home"),
        (lambda p: p.set_split(sed=2), "Did you mean 'seed'"),
        (lambda p: p.set_split(test_from="2021-01-01", stratify=False), "no effect"),
        (lambda p: p.set_scaling(entry=0.1), "no scaling setting"),
        (lambda p: p.open_test(), "no test sample"),
        (lambda p: p.woe(LOANS[["age"]]), "lacks 'home'"),
        (lambda p: p.woe(LOANS, sheet="a"), "no effect"),
        (lambda p: p.woe(pl.from_pandas(LOANS).lazy()), "not a LazyFrame"),
        (lambda p: p.fit().stability(decimal=","), "no effect"),
        (lambda p: p.fit().evaluate(higher_is_safer="age"), "not in `predicted`"),
        (lambda p: p.fit().evaluate(skip_blanks=True), "no effect"),
        (lambda p: p.fit().score(LOANS, reasons=True), "reasons"),
        (lambda p: p.rebin("age", maxbins=3), "Did you mean 'max_bins'"),
        (lambda p: sd.new_project(LOANS, "bad", weights="age"), "Did you mean 'weight'"),
        (lambda p: sd.new_project(LOANS, "bad", binner="equal-width", min_share=0.2), "no effect"),
        (lambda p: p.rebin(binner="equal-width").set_trend("age", "ascending"), "no effect"),
        (lambda p: p.set_target("noise").fit(pdo=40), "needs a binary target"),
        (lambda p: sd.Project(LOANS, "bad"), "new_project"),
        (lambda p: p.set_cuts(0, [1]), "as text"),
        (lambda p: p.set_split(seed=1.5), "whole number"),
        (lambda p: sd.new_project(LOANS, "bad", keep="age", ignore="age"), "in both"),
        (lambda p: p.save(), "no file yet"),
        (lambda p: sd.new_project(LOANS, "bad", encoding="gbk"), "no effect"),
        (lambda p: sd.new_project(LOANS, "bad", weights="noise"), "weights"),
        (lambda p: sd.new_project(LOANS, "bad", split_by="home"), "test_from= or test_value="),
        (lambda p: sd.new_project("loans.scoredesk", "bad"), "open_project"),
        (lambda p: sd.open_project(LOANS), "not a DataFrame"),
    ],
)
def test_a_mistake_is_named(whole, call, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        call(whole)
