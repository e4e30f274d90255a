"""Derived variables through a project's life, against the same columns computed with pandas."""

import json
import pickle
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.binning.formula_preview import preview_formula
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.functions import FUNCTIONS
from scoredesk.plugin_host.registry import installed
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FORMULAS = {
    "ratio": 'loan / "Net Income"',
    "history": "MONTHS_BETWEEN(applied, opened)",
    "area": "LEFT(postcode, 1) || IF(home = 'rent', '-r', '-o')",
}


def applicants(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    applied = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
    frame = pd.DataFrame(
        {
            "applied": applied,
            "opened": applied - pd.to_timedelta(random.integers(30, 6000, rows), "D"),
            "loan": random.integers(10, 400, rows) * 100.0,
            "Net Income": random.choice([0, -9, *range(12_000, 90_000, 2500)], rows),
            "postcode": random.choice(["AB1", "AB2", "CD1", "EF7", "EF9"], rows),
            "home": random.choice(["RENT", "OWN", "FAMILY", None], rows),
            "score": random.choice([-9, -8, *range(500, 800, 15)], rows),
        }
    )
    known = by_pandas(frame)
    risk = known["ratio"].clip(0, 2).fillna(1) - known["history"] / 120
    risk += known["area"].isin(["A-r", "E-o"]) - frame["score"].clip(500) / 200
    return frame.assign(bad=(risk + random.logistic(size=rows) > -1.5).astype(int))


def by_pandas(frame):
    income, new, old = frame["Net Income"], frame["applied"].dt, frame["opened"].dt
    return pd.DataFrame(
        {
            "ratio": frame["loan"] / income.where(income > 0),
            "history": 12 * (new.year - old.year) + new.month - old.month - (new.day < old.day),
            "area": frame["postcode"].str[0] + np.where(frame["home"] == "RENT", "-r", "-o"),
        }
    )


@pytest.fixture(scope="module")
def frame():
    return applicants()


@pytest.fixture(scope="module")
def plain(frame):
    return sd.new_project(frame, "bad", special=[-9, -8])


@pytest.fixture(scope="module")
def derived(plain):
    for name, formula in FORMULAS.items():
        plain = plain.derive(name, formula)
    return plain


@pytest.fixture(scope="module")
def fitted(derived):
    return derived.fit(force_in=list(FORMULAS))


def samples(project):
    return project._dataset.assignment(project.project).samples.tolist()


def test_they_bin_and_score_as_the_same_columns_from_pandas_do(frame, plain, derived, fitted):
    assert samples(derived) == samples(plain)
    assert derived.project.data == plain.project.data
    at_once = sd.new_project(frame, "bad", special=[-9, -8], derive=FORMULAS)
    assert at_once.project.variables == derived.project.variables
    whole = frame.join(by_pandas(frame)).assign(part=samples(plain))
    theirs = sd.new_project(whole, "bad", special=[-9, -8], split_by="part", test_value=2)
    for name in FORMULAS:
        assert derived.bins[name].table.values.tolist() == theirs.bins[name].table.values.tolist()
    new = applicants(500, seed=1)
    expected = theirs.fit(force_in=list(FORMULAS)).score(new.join(by_pandas(new)))
    pd.testing.assert_frame_equal(fitted.score(new), expected)


def test_rows_that_are_counted_are_previewed_as_they_are_binned(frame):
    counted = frame.assign(times=np.random.default_rng(4).integers(0, 4, len(frame)))
    project = sd.new_project(counted, "bad", weight="times", weight_kind="counts", derive=FORMULAS)
    for name in FORMULAS:
        preview = preview_formula(project.project, project._dataset, installed(), name)
        assert preview.binning.tally == project.bins[name].binning.tally


def test_scoring_asks_for_raw_columns_and_trusts_no_derived_one(frame, fitted, tmp_path):
    forged = frame.assign(ratio=0.0, history=1, area="A-r")
    assert fitted.score(forged).equals(fitted.score(frame))
    assert fitted.woe(forged).equals(fitted.woe(frame))
    with pytest.raises(ScoreDeskError, match="needs 'opened'"):
        fitted.score(forged.drop(columns="opened"))
    with pytest.raises(ScoreDeskError, match="lacks 'opened'"):
        fitted.woe(forged.drop(columns="opened"), "history")
    forged.drop(columns="opened").to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(ScoreDeskError, match="needs 'opened'"):
        fitted.score_file(tmp_path / "new.csv", tmp_path / "scored.csv")


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d/%m/%Y", "%d%b%Y", "%Y%m%d", None])
def test_a_saved_model_reads_a_file_without_its_data(frame, fitted, tmp_path, layout):
    fitted.save(tmp_path / "p.scoredesk")
    for path in tmp_path.glob("*.parquet"):
        path.unlink()
    opened = sd.open_project(tmp_path / "p.scoredesk")
    assert opened.formulas == FORMULAS
    written = frame.assign(
        home=frame["home"].str.lower(), postcode=" " + frame["postcode"].str.lower()
    )
    path = tmp_path / ("new.csv" if layout else "new.parquet")
    written.to_csv(path, index=False, date_format=layout) if layout else written.to_parquet(path)
    opened.score_file(path, tmp_path / "scored.csv")
    expected = fitted.score(frame)["score"].tolist()
    assert pd.read_csv(tmp_path / "scored.csv")["score_2"].tolist() == expected
    assert opened.score(pd.read_csv(path) if layout else written)["score"].tolist() == expected


def test_dates_are_read_in_the_order_of_training_or_not_at_all(frame, fitted, tmp_path):
    frame.to_csv(tmp_path / "day_first.csv", index=False, date_format="%d/%m/%Y")
    trained = sd.new_project(tmp_path / "day_first.csv", "bad").derive(
        "history", FORMULAS["history"]
    )
    row = frame.head(1).assign(applied="01/02/2022", opened="12/01/2021")
    clear = row.assign(applied="2022-02-01", opened="2021-01-12")
    assert trained.bin_labels(row, "history").equals(trained.bin_labels(clear, "history"))
    with pytest.raises(ScoreDeskError, match="month first"):
        trained.woe(row.assign(opened="12/31/2020"), "history")
    with pytest.raises(ScoreDeskError, match="day or the month"):
        fitted.score(row)
    assert fitted.score(row, day_first=True).equals(fitted.score(clear))
    with pytest.warns(UserWarning, match="'opened': read 1 cell with no date"):
        fitted.score(clear.assign(opened="soon"))
    with pytest.raises(ScoreDeskError, match="'opened' should hold dates"):
        fitted.score(frame.assign(opened=frame["postcode"]))


def test_an_input_in_another_unit_stops_the_scoring(frame, derived):
    only = derived.fit(force_in=["ratio"], force_out=["loan", "Net Income"])
    with pytest.raises(ScoreDeskError, match="'loan' seems to be in another unit"):
        only.score(frame.assign(loan=frame["loan"] * 1000))


def test_a_joint_card_keeps_its_formulas_too(frame, derived):
    joint = derived.fit(method="joint", force_in=["ratio"])
    assert not joint.out_of_date
    assert joint.score(frame.assign(ratio=0.0)).equals(joint.score(frame))


def test_the_stability_of_the_training_rows_is_perfect(frame, fitted):
    found = fitted.stability(frame[np.array(samples(fitted)) == 0])
    assert len(found) > len(FORMULAS)
    assert found["psi"].max() < 1e-12


def test_what_depends_on_an_edit_is_outdated(frame, fitted):
    chained = fitted.derive("double", "2 * ratio").set_cuts("ratio", [0.5]).fit(force_in=["ratio"])
    # The same cut, and so the same bins: only the formula tells that the model is another.
    edited = chained.derive("ratio", '2 * loan / "Net Income"', reason="Two years")
    assert "'ratio'" in edited.out_of_date
    assert edited.bins["ratio"].cuts == [0.5]
    assert edited.bins["double"].cuts != chained.bins["double"].cuts
    entry = edited.changes.query("variable == 'ratio'").iloc[-1]
    assert (entry["after"], entry["reason"]) == ('ratio = 2 * loan / "Net Income"', "Two years")
    uncoded = chained.set_special([], "Net Income")
    assert "'ratio'" in uncoded.out_of_date
    blanks = [one.bins["double"].table["count"].iloc[-1] for one in (uncoded, chained)]
    assert blanks[0] < blanks[1]
    assert not fitted.derive("other", "loan + 1").out_of_date
    assert not fitted.derive("ratio", '(loan) / "net income"').out_of_date


def test_another_model_follows_an_edit_when_it_is_opened(fitted):
    two = fitted.set_cuts("ratio", [0.5]).fit().fit(name="Rival")
    edited = two.derive("ratio", '2 * loan / "Net Income"')
    counts = edited.bins["ratio"].table["count"].tolist()
    assert edited.open_model("Model 1").bins["ratio"].table["count"].tolist() == counts


def test_renaming_is_followed_and_removing_is_refused_while_in_use(fitted):
    used = fitted.derive("high", "RATIO > 1").exclude_rows("history < 3")
    for name in ("ratio", "history"):
        with pytest.raises(ScoreDeskError, match="uses it"):
            used.remove_derived(name)
    renamed = used.rename_derived("ratio", "debt ratio").rename_derived("history", "months")
    assert renamed.formulas["high"] == '"debt ratio" > 1'
    assert samples(renamed) == samples(used)
    assert renamed.bins["debt ratio"].cuts == used.bins["ratio"].cuts
    assert {"debt ratio", "months"} <= set(renamed.fit().card["variable"])
    removed = fitted.remove_derived("area")
    assert removed.out_of_date
    assert "area" not in set(removed.fit().card["variable"])


@pytest.mark.parametrize(
    ("name", "formula", "says"),
    [
        ("LOAN", "score + 1", "already a column named 'loan'"),
        ("", "score + 1", "printable"),
        ("x", "1 + 2", "uses no column"),
        ("x", "loan / incom", "At character 8: .* 'Net Income'"),
        ("x", None, "is text"),
        ("ratio", "ratio + 1", "cannot use itself"),
    ],
)
def test_mistakes_are_named(derived, name, formula, says):
    with pytest.raises(ScoreDeskError, match=says):
        derived.derive(name, formula)


def test_formulas_that_use_formulas_cannot_grow_without_limit(plain):
    project = plain.derive("f0", "loan + 1")

    def doubled():
        grown = project
        for at in range(1, 40):
            grown = grown.derive(f"f{at}", f"f{at - 1} + f{at - 1}")

    with pytest.raises(ScoreDeskError, match="at most 5,000 operations"):
        doubled()
    with pytest.raises(ScoreDeskError, match=r"would break a formula\. In the formula of 'f1'"):
        project.derive("f1", "f0 * 2").derive("f0", "LOWER(home)")


def test_flags_can_be_compared_with_true_however_they_are_written(frame):
    flags = frame.assign(owns=frame["home"] == "OWN", large=(frame["loan"] > 20_000).astype(int))
    project = sd.new_project(flags, "bad").derive("both", "owns = TRUE AND large = TRUE")
    project = project.set_cuts("both", [1]).fit(force_in=["both"])
    both = project._dataset.column(project.project, "both")
    assert both.tolist() == (flags["owns"] & flags["large"]).tolist()
    assert project.woe(flags.astype({"owns": int}), "both").equals(project.woe(flags, "both"))


def test_nothing_made_from_the_target_predicts_it(derived):
    with pytest.warns(UserWarning, match="made from the target"):
        project = derived.derive("cheat", "bad * loan")
    project = project.derive("further", "cheat + 1")
    assert not {"cheat", "further"} & {*project.bins}
    with pytest.raises(ScoreDeskError, match="made from the target"):
        project.set_role("further", "predictor")
    assert "ratio" not in derived.set_target("loan", kind="continuous").bins


def test_what_is_made_from_an_ignored_column_is_ignored_until_the_analyst_says(derived):
    ignoring = derived.set_role("loan", "ignored").derive("twice", "2 * ratio")
    assert not {"ratio", "twice"} & {*ignoring.bins}
    assert "history" in ignoring.bins
    assert {"ratio", "twice"} <= {*ignoring.set_role("loan", "predictor").bins}
    allowed = ignoring.set_role("ratio", "predictor").set_role("home", "ignored")
    assert {"ratio", "twice"} <= {*allowed.bins}


def test_a_diluted_leak_stays_out(frame):
    leaky = frame.assign(recoveries=frame["bad"] * frame["loan"])
    project = (
        sd.new_project(leaky, "bad")
        .derive("mixed", "IF(recoveries > 0 AND MOD(loan, 300) = 0, 1, MOD(loan, 200) / 100)")
        .fit()
    )
    assert "mixed" not in set(project.card["variable"])
    assert "made from 'recoveries'" in project.selection.loc["mixed", "reason"]


def test_a_derived_variable_can_be_the_target(frame, derived):
    project = derived.derive("large", "loan > 30000").set_target("large", 1)
    training = frame[np.array(samples(project)) == 0]
    assert project.bins["score"].table["events"].sum() == (training["loan"] > 30000).sum()


def test_recounting_and_copying_bring_the_formulas(derived):
    new = applicants(2000, seed=2)
    source = derived.set_cuts("ratio", [0.3, 0.9])
    recounted = source.recount(new.assign(ratio=0.0))
    copied = sd.new_project(new, "bad").copy_bins(source)
    for project in (recounted, copied):
        ratio = by_pandas(new)["ratio"][np.array(samples(project)) == 0]
        expected = [*np.histogram(ratio.dropna(), [0, 0.3, 0.9, 99])[0], ratio.isna().sum()]
        assert project.bins["ratio"].table["count"].tolist() == expected
        assert project.formulas == FORMULAS
    with pytest.raises(ScoreDeskError, match="'opened'"):
        source.recount(new.drop(columns="opened"))
    with pytest.warns(UserWarning, match="another column of that name"):
        sd.new_project(new.assign(ratio=new["loan"]), "bad").copy_bins(source)


def test_the_estimators_compute_them_from_x(frame, fitted):
    training = frame[np.array(samples(fitted)) == 0]
    x, y = training.drop(columns="bad"), training["bad"]
    encoder = pickle.loads(pickle.dumps(sd.WoeEncoder(project=fitted).fit(x, y)))
    names = list(encoder.get_feature_names_out())
    assert names[-3:] == list(FORMULAS)
    np.testing.assert_allclose(encoder.transform(x), fitted.woe(x, names))
    card = sd.ScorecardClassifier(project=fitted).fit(x, y)
    assert card.points(x).tolist() == fitted.score(x)["score"].tolist()


@pytest.mark.parametrize(
    "pair", [("score", "home"), ("ratio", "Net Income"), ("bureau", "grade"), ("term", "area")]
)
def test_a_cross_has_a_level_for_each_pair_of_bins(frame, pair):
    random = np.random.default_rng(3)
    bureau = frame["score"].astype(object).mask(random.random(len(frame)) < 0.1, "No hit")
    frame = frame.assign(
        bureau=bureau.mask(random.random(len(frame)) < 0.05),
        grade=random.choice(["A", "a", "B", "it's", None], len(frame)),
        term=random.choice([12, 24, 36.5, np.nan], len(frame)),
    )
    project = sd.new_project(frame, "bad", special=[-9, "-8 to -7"], categorical=["term"])
    project = project.derive("ratio", FORMULAS["ratio"]).derive("area", FORMULAS["area"])
    project = project.set_groups("grade", [["A", "B"], ["a"], ["it's"]])
    crossed = project.cross(*pair, "both")
    labels = project.bin_labels(frame, pair).astype(str)
    expected = crossed._dataset.column(crossed.project, "both").tolist()
    cells = list(labels.itertuples(index=False))
    assert len({*cells}) == len({*expected}) == len({*zip(cells, expected, strict=True)})
    assert all(isinstance(level, str) for level in expected)
    # It is frozen, and scoring finds the same cells.
    later = crossed.rebin(pair[0], max_bins=2, replace_hand_edits=True)
    assert later._dataset.column(later.project, "both").tolist() == expected
    training = np.array(samples(project)) == 0
    scored = later.bin_labels(frame[training], "both")["both"].value_counts(sort=False)
    assert scored[scored > 0].tolist() == later.bins["both"].table["count"].tolist()
    table = project.cross_table(*pair)
    rates = frame["bad"][training].groupby([labels[name] for name in pair]).mean().unstack()
    pd.testing.assert_frame_equal(table["event_rate"], rates, check_like=True)


def test_the_manual(monkeypatch, sample_path, doc_examples, tmp_path):
    shutil.copy(sample_path, tmp_path)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    exec(*doc_examples("formulas.md"), names := {})
    assert list(names["project"].formulas) == ["monthly", "young_renter", "home_and_term"]
    assert [name for name in FUNCTIONS if f"`{name}" not in page] == []


def test_the_command_line_and_the_report(frame, tmp_path, capsys):
    frame.to_csv(data := tmp_path / "d.csv", index=False)
    flags = [f"--derive={name}={formula}" for name, formula in FORMULAS.items()]
    saved, report = str(tmp_path / "p.scoredesk"), tmp_path / "r.html"
    start = ["bin", str(data), "--target=bad", "--special=-9,-8"]
    assert main([*start, *flags, "--derive", "x=loan<b", "--json"]) == 2
    assert "x: At character 6" in capsys.readouterr().err
    assert main([*start, *flags, "--ignore=area", "--json", "-o", saved]) == 0
    names = {one["name"] for one in json.loads(capsys.readouterr().out)["variables"]}
    assert names & {*FORMULAS} == {"ratio", "history"}
    told = [
        "--ordered=home=OWN,FAMILY,RENT",
        "--derive=x=home < 'RENT'",
        "--keep=x",
        "--ignore=home",
    ]
    assert main([*start, *told, "--json"]) == 0
    assert "x" in {one["name"] for one in json.loads(capsys.readouterr().out)["variables"]}
    assert main(["fit", saved]) == main(["export", saved, "-o", str(report)]) == 0
    assert "MONTHS_BETWEEN(applied, opened)</td>" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize("damage", ["loan / nothing", "ratio + 1", "LOWER(home)", "(" * 9999])
def test_a_damaged_formula_is_refused_on_opening(fitted, tmp_path, damage):
    fitted.save(path := tmp_path / "p.scoredesk")
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(json.dumps(FORMULAS["ratio"]), json.dumps(damage)), "utf-8")
    with pytest.raises(ScoreDeskError, match="formula"):
        sd.open_project(path)


@pytest.fixture(scope="module")
def doubled():
    table = pd.DataFrame({"x": np.arange(400) % 37, "bad": np.arange(400) % 37 % 5 == 0})
    return sd.new_project(table.assign(day=pd.Timestamp("2020-01-01")), "bad").derive("y", "2 * x")


@pytest.mark.parametrize(
    "use",
    [
        lambda project: project.set_role("y", "weight"),
        lambda project: project.set_role("y", "group"),
        lambda project: project.set_split(split_by="y", test_value="2"),
        lambda project: project.derive("d", "day").set_split(split_by="d", test_from="2020-01-01"),
    ],
)
def test_a_derived_variable_cannot_decide_the_samples(doubled, use):
    with pytest.raises(sd.ScoreDeskError, match="only a column of the data can"):
        use(doubled)


def test_an_incumbent_and_an_unnamed_exclusion_follow_a_renaming(doubled):
    renamed = doubled.exclude_rows("y > 70").add_incumbent("y").rename_derived("y", "z")
    assert renamed.exclusions == {"z > 70": "z > 70"}
    assert [one.column for one in renamed.project.contest.incumbents] == ["z"]
