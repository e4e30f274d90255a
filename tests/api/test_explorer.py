"""The editor's evidence, against recounting the rows with pandas, SciPy and statsmodels."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import scoredesk as sd
from scoredesk.api.opening import explore
from scoredesk.cli import main
from scoredesk.core import bin_edits
from scoredesk.core.samples import Sample
from scoredesk.project import settings

ROWS = 6000
TARGETS = {"binary": "bad", "continuous": "loss", "multiclass": "grade"}


def loans(seed=0):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 76, ROWS).astype(float)
    date = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 730, ROWS), "D")
    late = date.year == 2021
    turning = rng.normal(size=ROWS)
    risk = -age / 25 + np.where(date >= "2021-10-01", -1.2, 1.2) * np.sign(turning)
    frame = pd.DataFrame(
        {
            "age": np.where(rng.random(ROWS) < 0.04, np.nan, age),
            "income": (rng.lognormal(10, 0.5, ROWS) * (1 + 1.5 * late)).round(),
            "turning": turning.round(2),
            "noise": rng.normal(size=ROWS).round(3),
            "home": np.where(age + rng.normal(0, 15, ROWS) > 45, "own", "rent"),
            "date": date,
            "w": rng.integers(1, 4, ROWS),
            "bad": (rng.random(ROWS) < 1 / (1 + np.exp(-risk))).astype(int),
            "loss": (risk + rng.normal(size=ROWS)).round(4),
        }
    )
    return frame.assign(grade=pd.qcut(frame["loss"], 3, labels=list("ABC")).astype(str))


def make(folder, kind="binary", *flags, frame=None, name="loans"):
    data, project = folder / f"{name}.csv", folder / f"{name}.scoredesk"
    (loans() if frame is None else frame).to_csv(data, index=False)
    left_out = {*TARGETS.values(), "w"} - {TARGETS[kind], *flags}
    ignored = [word for column in left_out for word in ("--ignore", column)]
    arguments = ["bin", str(data), "--target", TARGETS[kind], "-o", str(project), *ignored, *flags]
    assert main(arguments) == 0
    return explore(project)


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    return make(tmp_path_factory.mktemp("binary"))


@pytest.fixture(scope="module", params=list(TARGETS))
def weighted(request, tmp_path_factory):
    flags = "--weight", "w", "--split", "60/20/20"
    return make(tmp_path_factory.mktemp(request.param), request.param, *flags)


def rows_of(explorer, *samples):
    assignment = explorer._dataset.assignment(explorer.project)
    frame = explorer._dataset.frame
    frame = frame if explorer.project.weight else frame.assign(w=1)
    return frame[np.isin(assignment.samples, samples or [Sample.TRAINING])]


def recount(explorer, bins):
    """The strength of the training rows grouped by these labels."""
    rows, target = rows_of(explorer), explorer.project.target.column
    if target == "loss":
        centred = rows["loss"] - np.average(rows["loss"], weights=rows["w"])
        sums = (centred * rows["w"]).groupby(bins).sum()
        return (sums**2 / rows["w"].groupby(bins).sum()).sum() / (rows["w"] * centred**2).sum()
    cells = pd.crosstab(bins, rows[target].to_numpy(), rows["w"].to_numpy(), aggfunc="sum").fillna(
        0
    )
    if target == "grade":
        joint = cells.to_numpy() / cells.to_numpy().sum()
        return stats.entropy(joint.ravel(), np.outer(joint.sum(1), joint.sum(0)).ravel())
    shares = (cells / cells.sum()).add((cells == 0).any(axis=1) / len(rows), axis=0)
    return ((shares[0] - shares[1]) * np.log(shares[0] / shares[1])).sum()


def age_bins(explorer, cuts, blanks=-1):
    age = rows_of(explorer)["age"].to_numpy()
    return np.where(np.isnan(age), blanks, np.digitize(age, sorted(cuts)))


def hand_edited(explorer, name, change):
    project = explorer.project
    binning = project.variables[name].binning
    edited = binning.edited(change(binning.bins), explorer._dataset.totals(project, name))
    project = settings.set_binning(project, name, edited)
    return replace(explorer, project=project)


def test_the_gain_curves_and_the_cost_of_a_cut_match_recounting(weighted):
    explorer = hand_edited(
        weighted, "age", lambda bins: replace(bins, cuts=(30, 45, 60), homes=(1,))
    )
    for moved, others in ((30, [45, 60]), (45, [30, 60]), (None, [30, 45, 60])):
        curve = explorer.gain_curve("age", moved)
        span = {30: range(19, 45), 45: range(31, 60)}.get(moved, set(range(19, 76)) - set(others))
        assert curve["value"].tolist() == sorted(span)
        for value, strength in curve[["value", "strength"]].to_numpy()[::4]:
            blanks = 1 + (moved is None and value < 30)
            bins = age_bins(explorer, [value, *others], blanks)
            assert strength == pytest.approx(recount(explorer, bins), abs=1e-10)
    without = recount(explorer, age_bins(explorer, [30, 45], 1))
    assert explorer.cost_of_removing("age", 60) == pytest.approx(explorer["age"].strength - without)


def test_the_best_rises_with_the_bins_and_bounds_any_allowed_edit(weighted):
    found = weighted.by_number_of_bins("age")
    strengths = [binned.strength for binned in found.values()]
    assert list(found)[:4] == [1, 2, 3, 4]
    assert strengths == sorted(strengths)
    one_cut = max(recount(weighted, age_bins(weighted, [cut])) for cut in range(22, 73))
    assert found[2].strength == pytest.approx(one_cut)
    assert weighted.best("age").strength == pytest.approx(
        found[max(k for k in found if k <= 8)].strength
    )
    merged = hand_edited(weighted, "age", lambda bins: bin_edits.remove_cut(bins, 0))
    assert merged.kept_share("age") < weighted.kept_share("age") <= 1


def test_rounding_is_the_best_on_multiples_and_keeps_pins(tmp_path):
    explorer = make(tmp_path, "binary", "--max-bins", "4", "--min-share", "0.01", "--trend", "none")
    pinned = explorer.pin("age", [27], reason="Youth tariff")
    rounded = pinned.round_cuts("age", 10, reason=" Easier\nto explain ")
    every = ([27, *more] for count in range(3) for more in combinations(range(20, 80, 10), count))
    best = max(every, key=lambda cuts: recount(explorer, age_bins(explorer, cuts)))
    assert rounded["age"].cuts == sorted(best)
    assert rounded.changes[["action", "reason"]].to_numpy().tolist() == [
        ["pin cuts", "Youth tariff"],
        ["round cuts", "Easier to explain"],
    ]
    assert rounded.changes["after"].iloc[-1] == ", ".join(map(str, sorted(best)))
    rounded.save()
    assert explore(tmp_path / "loans.scoredesk").project == rounded.project


def test_rounding_chooses_a_coarse_step_that_costs_little(weighted):
    rounded = weighted.round_cuts("age")
    assert all(cut % 5 == 0 for cut in rounded["age"].cuts)
    assert rounded["age"].strength > 0.9 * weighted["age"].strength
    tenths = weighted.round_cuts("turning", 0.1)["turning"].cuts
    assert tenths == [round(cut, 1) for cut in tenths]
    with pytest.raises(sd.ScoreDeskError, match="no numbers"):
        weighted.round_cuts("home")


def test_intervals_and_neighbours_match_statsmodels_and_scipy(binary, tmp_path):
    table = binary.intervals("age")
    low, high = proportion_confint(table["events"], table["count"], method="wilson")
    assert np.allclose(table[["event_rate_low", "event_rate_high"]], np.column_stack([low, high]))
    odds = table["events"].sum() / table["non_events"].sum()
    assert np.allclose(table["woe_high"], np.log((1 - low) / low * odds))
    pair = table[["events", "non_events"]].iloc[:2]
    assert table["p_value_to_next"][0] == pytest.approx(stats.chi2_contingency(pair, False).pvalue)

    means = make(tmp_path, "continuous")
    first = rows_of(means).query(f"age < {means['age'].cuts[0]}")["loss"]
    expected = stats.ttest_1samp(first, 0).confidence_interval()
    assert tuple(means.intervals("age").loc[0, ["mean_low", "mean_high"]]) == pytest.approx(
        expected
    )


def test_the_validation_table_counts_validation_rows_alone(weighted, binary):
    rows = rows_of(weighted, Sample.VALIDATION)
    counts = rows["w"].groupby(weighted["age"].assign(rows["age"])).sum()
    assert weighted.validation("age")["count"].tolist() == pytest.approx(counts.tolist())
    with pytest.raises(sd.ScoreDeskError, match="no validation sample"):
        binary.validation("age")
    held = binary.hold_out_validation()
    assert held.project.draw.sampling.split == held.project.split
    assert held.validation("age")["count"].sum() == pytest.approx(ROWS / 5, abs=1)
    assert rows_of(held, Sample.TEST).index.equals(rows_of(binary, Sample.TEST).index)


def test_periods_match_pandas_and_leave_out_the_sealed_rows(weighted):
    rows = rows_of(weighted, Sample.TRAINING, Sample.VALIDATION)
    bins = weighted["income"].assign(rows["income"])
    counts = rows["w"].groupby([rows["date"].dt.to_period("Q"), bins]).sum()
    found = weighted.over_time("income", "quarter").query("count > 0")
    assert found["count"].tolist() == pytest.approx(counts.tolist())
    assert found["period"].unique()[[0, -1]].tolist() == ["2020 Q1", "2021 Q4"]


def test_drift_finds_the_shift_and_the_reversal_and_nothing_else(binary):
    explorer = binary.pin("income", [35_000])
    drift = explorer.drift().set_index("variable")
    assert set(drift.index[drift["unstable"]]) == {"income", "turning"}
    swapped = explorer.over_time("turning", "quarter").query("swapped")
    assert swapped["period"].unique().tolist() == ["2021 Q4"]
    year = explorer.over_time("income", "year").query("period == '2020'")
    training = explorer["income"].table["count"] / explorer["income"].table["count"].sum()
    ratio = year["share"].to_numpy() / training.to_numpy()
    assert year["psi"].iloc[0] == pytest.approx((training * (ratio - 1) * np.log(ratio)).sum())


def test_no_evidence_depends_on_a_sealed_row(tmp_path):
    frame = loans().assign(part=lambda rows: np.where(rows.index % 5, "train", "test"))
    by_column = "--split-by", "part", "--test-value", "test"
    binary = make(tmp_path, "binary", *by_column, frame=frame)
    frame.loc[rows_of(binary, Sample.TEST).index, ["age", "date"]] = 18.0, pd.Timestamp("2030")
    other = make(tmp_path, "binary", *by_column, frame=frame, name="other")
    for question in ("over_time", "intervals", "gain_curve", "bootstrap"):
        pd.testing.assert_frame_equal(*(getattr(one, question)("age") for one in (binary, other)))
    assert other.noise("age") == binary.noise("age")


def test_noise_is_about_what_the_search_finds_in_noise(binary):
    rows, rng = rows_of(binary), np.random.default_rng(0)
    found = [sd.bin_variable(rng.permutation(rows["noise"]), rows["bad"]).iv for _ in range(100)]
    assert np.quantile(found, 0.75) < binary.noise("noise") < 1.5 * max(found)
    assert binary["age"].iv > 10 * binary.noise("age")


def test_the_bootstrap_holds_a_real_step_and_lets_a_false_one_wander(binary):
    turning = binary.rebin("turning", min_share=0.02).set_cuts("turning", [0])
    (real,) = turning.bootstrap("turning", 40).itertuples()
    assert (real.found, real.low, real.high) == pytest.approx((1, 0, 0), abs=0.06)
    noise = hand_edited(binary, "noise", lambda bins: replace(bins, cuts=(0,), homes=()))
    (false,) = noise.bootstrap("noise", 40).itertuples()
    assert false.found < 0.9 or false.high - false.low > 0.5


def test_held_out_strength_is_near_training_for_a_real_signal(weighted):
    edited = hand_edited(weighted, "age", lambda bins: bin_edits.remove_cut(bins, 0))
    table = edited.compare_binners(["age", "noise"]).set_index(["variable", "binner"])
    assert table.loc["age"].index[[0, -1]].tolist() == ["dp", "by hand"]
    assert table.loc[("age", "dp"), "cuts"] == weighted["age"].cuts
    signal, noise = table.loc["age"], table.loc["noise"]
    assert (signal["held_out"] / signal["strength"]).between(0.75, 1).all()
    assert (noise["held_out"] < noise["strength"]).all()


@pytest.mark.parametrize("kind", TARGETS)
def test_held_out_strength_of_noise_averages_zero_or_less(tmp_path, kind):
    noise = pd.DataFrame(np.random.default_rng(2).normal(size=(600, 60)).round(2)).add_prefix("x")
    frame = loans()[[*TARGETS.values(), "w"]].head(600).join(noise)
    means = make(tmp_path, kind, frame=frame).compare_binners().groupby("binner")
    by_chance = 2.5 * means["held_out"].sem()
    assert (means["held_out"].mean() < by_chance).all()
    assert (by_chance < 0.5 * means["strength"].mean()).all()


def test_compare_prints_the_same_figures(binary, capsys):
    main(["compare", str(binary.path), "--json"])
    printed = {v["name"]: v["binners"] for v in json.loads(capsys.readouterr().out)["variables"]}
    expected = binary.compare_binners("home")
    assert [one["held_out"] for one in printed["home"]] == expected["held_out"].tolist()
    main(["compare", str(binary.path), "--variable", "home"])
    assert f"{expected['held_out'][0]:.4f}" in capsys.readouterr().out.splitlines()[1]


def test_the_effect_on_the_model_is_that_of_a_refit_and_names_a_flipped_sign(tmp_path):
    rng = np.random.default_rng(1)
    frame = loans()[["age", "bad", "loss", "grade", "w"]].dropna()
    # Riskier when higher, but so tied to age that on its own it looks the safer.
    frame["twin"] = (frame["age"] + (shift := rng.normal(0, 8, len(frame)))).round()
    frame["bad"] = (
        rng.random(len(frame)) < 1 / (1 + np.exp(frame["age"] / 15 - 2 - shift / 12))
    ) * 1
    explorer = make(tmp_path, frame=frame)
    with pytest.warns(UserWarning, match="Wrong sign: 'twin'"):
        fitted = explorer.fit(force_in=["age", "twin"], decimals=4)
    edited = hand_edited(fitted, "age", lambda bins: replace(bins, cuts=(20,), homes=()))
    effect = edited.model_effect()
    assert effect.flipped == ("twin",)
    rows = rows_of(explorer)
    ginis = [
        sd.evaluate(rows["bad"], saved.score(rows)["probability"]).metrics["gini"]
        for saved in (fitted, edited.fit())
    ]
    assert [metric.value for metric in effect.figures[Sample.TRAINING]] == pytest.approx(
        ginis, abs=1e-6
    )
    assert edited.out_of_date


def test_bins_are_applied_to_a_new_months_file(binary, tmp_path):
    old = hand_edited(binary.pin("age", [25]), "age", lambda bins: bin_edits.place(bins, [0], 1))
    old.save(binary.path.with_name("old.scoredesk"))
    frame = loans(seed=1).drop(columns="noise").rename(columns={"age": "AGE"})
    frame.loc[:99, "home"] = "boat"
    new = make(tmp_path, frame=frame, name="new")
    with pytest.warns(UserWarning, match="4 variables. Not 'noise': this data has no such"):
        copied = new.copy_bins(binary.path.with_name("old.scoredesk"))
    assert copied["AGE"].binning.bins == old["age"].binning.bins
    assert copied.project.variables["AGE"].pins == (25,)
    assert copied["home"].groups == [*old["home"].groups, ["boat"]]
    rows = rows_of(copied)
    expected = rows["bad"].groupby(old["age"].assign(rows["AGE"])).sum()
    assert copied["AGE"].table["events"].tolist() == expected.tolist()
    assert "4 variables from old.scoredesk" in copied.changes["after"].tolist()


def test_saving_does_not_overwrite_a_change_made_meanwhile(tmp_path):
    mine = make(tmp_path).pin("age", [25])
    mine.save()
    mine.round_cuts("age").save()
    assert main(["fit", str(mine.path)]) == 0
    with pytest.raises(sd.ScoreDeskError, match="changed by another"):
        mine.save()
    assert sd.open_project(mine.path).project.model is not None


def test_a_binning_shows_as_a_table_in_a_notebook():
    x = pd.Series(["<b>x</b>", "y"] * 50, name="<i>")
    page = sd.bin_variable(
        x, np.arange(100) % 2 * (np.arange(100) > 10) + (np.arange(100) == 0)
    )._repr_html_()
    assert "<table" in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<i>" not in page
