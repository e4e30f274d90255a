"""Names, overrides and fallbacks, from the edit to the exported card."""

import html
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import scoredesk as sd
from scoredesk.cli import main
from tests.exports.loans import scores_by_sqlite
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore:.*scored (as|in)|.*had no training rows")

NEW = pd.DataFrame(
    {"age": [20, np.nan, 70], "debt": [np.nan, 0.05, 0.9], "home": ["own", "boat", None]}
)


@pytest.fixture(scope="module")
def project():
    project = sd.new_project(loans().drop(columns="noise"), "bad", split="100")
    return project.set_cuts("debt", [0.2, 0.65]).fit()


def woe_of(bad, where):
    return np.log((~bad & where).sum() / (~bad).sum() / ((bad & where).sum() / bad.sum()))


def used(project, name):
    return project[name].binning.tally.encoding


def test_a_name_shows_everywhere_and_leaves_the_model_current(project, tmp_path):
    named = project.name_bin("age", 0, " Young\n<b> ").name_bin("debt", "(missing)", "No file")
    held = project["age"].table["bin"][0]
    assert not named.out_of_date
    assert not named.refit_notice
    assert named["age"].table.loc[0, ["bin", "holds"]].tolist() == ["Young <b>", held]
    assert named.card.set_index("bin").loc["Young <b>", "holds"] == held
    assert named.bin_labels(NEW).loc[0, ["age", "debt"]].tolist() == ["Young <b>", "No file"]
    assert named.score(NEW, bins=True)["bin_debt"][0] == "No file"
    assert named.score(NEW).equals(project.score(NEW))
    named.export(tmp_path / "report.html")
    assert f"Young &lt;b&gt;: {html.escape(held)}" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )
    named.save(tmp_path / "p.scoredesk")
    assert "No file" in set(sd.open_project(tmp_path / "p.scoredesk").card["bin"])
    assert named.name_bin("age", "Young <b>", None)["age"].table.equals(project["age"].table)
    assert named.changes.iloc[-1][["before", "after"]].tolist() == [
        "(missing)",
        "No file: (missing)",
    ]


def test_a_name_holds_its_bins_but_does_not_change_a_cross_validation(project):
    named = project.name_bin("age", 0, "Young")
    assert named.set_split("70/30")["age"].table["bin"][0] == "Young"
    assert named.rebin(max_bins=2)["age"].cuts == project["age"].cuts
    assert named.rebin("age")["age"].table["bin"][0] == "Young"
    with pytest.warns(UserWarning, match="No bin is named 'Young'"):
        named.rebin("age", max_bins=2)
    assert str(named.evaluate(folds=3)) == str(project.evaluate(folds=3))


def test_the_model_is_a_regression_on_the_woe_used(project, tmp_path):
    edited = (
        project.override("debt", "(missing)", "worst", reason="Policy 7")
        .override("debt", 0, 0.25)
        .override("age", "(missing)", like=0)
    )
    assert "the WoE or mean used for" in edited.out_of_date
    assert not edited.clear_overrides("debt").clear_overrides("age").out_of_date
    rows = loans()
    bad = rows["bad"] == 1
    worst = woe_of(bad, rows["debt"] >= 0.65)
    middle = woe_of(bad, rows["debt"].between(0.2, 0.65, "left"))
    assert used(edited, "debt") == pytest.approx([0.25, middle, worst, worst])
    assert edited["debt"].iv == project["debt"].iv

    fitted = edited.fit()
    woe = fitted.woe(rows)
    plain = LogisticRegression(C=1e9, tol=1e-10, max_iter=500).fit(woe, bad)
    found = fitted.coefficients["coefficient"][woe.columns]
    assert found.to_numpy() == pytest.approx(plain.coef_[0], abs=1e-3)
    points = fitted.score(NEW, points=True)
    assert points["points_debt"][0] == points["points_debt"][2]
    assert points["points_age"][1] == points["points_age"][0]
    for name in ("card.sql", "card.py", "card.pmml", "card.html", "card.xlsx"):
        fitted.export(tmp_path / name)
    assert scores_by_sqlite(tmp_path / "card.sql", NEW) == points["score"].tolist()
    for name in ("card.sql", "card.html"):
        assert "Policy 7" in " ".join((tmp_path / name).read_text(encoding="utf-8").split())
    fitted.save(tmp_path / "p.scoredesk")
    reopened = sd.open_project(tmp_path / "p.scoredesk")
    assert reopened.overrides.equals(fitted.overrides)
    assert not reopened.out_of_date
    entry = fitted.changes.query("reason == 'Policy 7'").iloc[0]
    assert entry["after"] == f"WoE {worst:.4f}, set to that of the worst bin, for (missing)"


def test_selection_judges_what_an_override_leaves():
    random = np.random.default_rng(3)
    rows = loans(6000)
    rows["bureau"] = np.where(
        random.random(6000) < 0.1 + 0.2 * rows["bad"], np.nan, random.random(6000)
    )
    project = sd.new_project(rows, "bad").fit()
    assert project.selection.loc["bureau", "status"] == "selected"
    flat = project.override("bureau", "(missing)", like=0).fit()
    assert flat.selection.loc["bureau", "status"] == "constant"
    halves = project.set_cuts("bureau", [0.5]).override("bureau", "(missing)", like=0)
    halves = halves.override("bureau", 1, used(halves, "bureau")[0] - 0.01).fit()
    assert halves.selection.loc["bureau", "strength"] < 0.7 * halves["bureau"].iv
    assert "used for 'bureau'" in flat.clear_overrides("bureau").refit_notice


def test_worst_and_like_follow_other_rows(project):
    edited = project.override("age", "(missing)", "worst").override("debt", "(missing)", like=1)
    rows = loans(seed=5).drop(columns="noise")
    middle = woe_of(rows["bad"] == 1, rows["debt"].between(0.2, 0.65, "left"))
    copied = sd.new_project(rows, "bad", split="100").copy_bins(edited)
    for moved in (edited.recount(rows), copied):
        assert used(moved, "debt")[-1] == pytest.approx(middle)
        assert used(moved, "age")[-1] == moved["age"].table["woe"][:-1].min()
        assert used(moved, "age")[-1] != used(edited, "age")[-1]


def test_rebinning_keeps_an_override_unless_told(project):
    edited = project.override("age", 0, "neutral")
    assert used(edited.rebin(max_bins=3), "age")[0] == 0
    assert used(edited.round_cuts("age", 5), "age")[0] == 0
    of_blanks = project.override("debt", "(missing)", "neutral")
    assert used(of_blanks.rebin("debt", max_bins=5), "debt")[-1] == 0
    assert used(of_blanks.pin("debt", [0.3]), "debt")[-1] == 0
    for replacing in (
        lambda: edited.rebin(replace_hand_edits=True),
        lambda: edited.pin("age", [21]),
    ):
        with pytest.warns(UserWarning, match="'age': The WoE of .* is no longer set by hand"):
            assert replacing().overrides.empty


def test_cross_validation_keeps_overrides_and_fallbacks(project):
    def scored(one):
        return str(one.evaluate(folds=3)).splitlines()

    assert scored(project.override("debt", "(missing)", -3).fit()) != scored(project)
    by_rule = project.set_fallbacks(blank="worst").fit()
    assert scored(by_rule) != scored(project)
    assert scored(by_rule) == scored(project.override("debt", "(missing)", "worst").fit())


def test_an_amount_takes_means_and_classes_take_none():
    rows = loans().assign(loss=lambda f: f["age"] / 100 + f.pop("bad"))
    rows["kind"] = np.resize(["x", "y", "z"], len(rows))
    amount = sd.new_project(rows, "loss", split="100").set_cuts("age", [30, 60])
    edited = amount.override("age", 0, "neutral").override("age", "(missing)", "worst")
    means = rows.groupby(np.digitize(rows["age"], [30, 60]))["loss"].mean()
    assert used(edited, "age")[[0, 3]] == pytest.approx([rows["loss"].mean(), means[1:].max()])
    with pytest.warns(UserWarning, match="no longer set by hand"):
        classes = edited.set_target("kind")
    with pytest.raises(sd.ScoreDeskError, match="several classes"):
        classes.override("age", 0, "neutral")
    with pytest.raises(sd.ScoreDeskError, match="several classes"):
        classes.set_fallbacks("worst")


@pytest.fixture(scope="module")
def typed():
    rows = loans().drop(columns="noise")
    rows["state"] = np.where(
        rows.pop("bad"), "lost", np.resize(["paid", "paid", "late"], len(rows))
    )
    rows["churn"] = np.resize([0, 1, 1], len(rows))
    project = sd.new_project(rows, "state", event="lost").set_role("churn", "ignored")
    project = project.set_cuts("debt", [0.2, 0.65]).override("debt", 0, 0.7)
    project = project.override("debt", "(missing)", "worst").fit()
    points = project.card.query("variable == 'debt'")["points"].iloc[1]
    with pytest.warns(UserWarning, match="fixed by hand"):
        return project.fix_points("debt", 1, points + 2), rows


def by_hand(project):
    binning = project["debt"].binning
    return [one.to.value for one in (*binning.overrides, *binning.fixed)]


@pytest.mark.parametrize(
    "change",
    [
        lambda p, _: p.set_target("churn", 1),
        lambda p, _: p.set_target("state", "paid"),
        lambda p, _: p.set_role("state", "ignored").set_target("churn", 1),
        lambda p, rows: sd.new_project(rows.drop(columns="state"), "churn").copy_bins(p),
        lambda p, _: p.copy_model("B").set_target("churn", 1).open_model("Model 1"),
    ],
)
def test_typed_numbers_do_not_pass_to_another_target(typed, change):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        changed = change(*typed)
    assert by_hand(changed) == ["worst"]
    assert any("no longer set by hand to 0.7" in str(one.message) for one in said)
    assert changed.changes["after"].tolist()[-4:].count(changed["debt"].binning.lost[1]) == 1
    assert changed["debt"].binning.lost[1] == "The points of [0.2, 0.65) are no longer fixed."


@pytest.mark.filterwarnings("ignore:.*seal")
@pytest.mark.filterwarnings("ignore:.*no longer")
def test_typed_numbers_stay_while_the_target_points_the_same_way(typed):
    project, _ = typed
    assert by_hand(project.set_target("state", ["lost", "late"])) == ["number", "worst", "number"]
    defined = project.define_target("gone", "state = 'lost'").override("debt", 0, 0.7)
    renamed = defined.copy_model("B").rename_derived("gone", "written off")
    assert by_hand(renamed.open_model("Model 1")) == ["number", "worst"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda p: p.override("debt", 0), "either `to`"),
        (lambda p: p.override("debt", 0, "best"), "must be a number"),
        (lambda p: p.override("debt", 0, np.nan), "finite"),
        (lambda p: p.override("debt", 0, 600), "from -20 to 20"),
        (lambda p: p.override("debt", 9, 0), "no bin 9"),
        (lambda p: p.override("debt", "missing", 0), r"Did you mean '\(missing\)'"),
        (lambda p: p.override("debt", 0, like=0), "cannot follow itself"),
        (lambda p: p.override("debt", 0, like=1).override("debt", 1, like=0), "which follows it"),
        (lambda p: p.name_bin("debt", 0, "(missing)"), "already reads"),
        (lambda p: p.name_bin("debt", 0, "A").name_bin("debt", 1, "A"), "already reads"),
        (lambda p: p.name_bin("debt", 0, "x" * 81), "at most 80"),
        (lambda p: p.set_fallbacks("wurst"), "Did you mean 'worst'"),
    ],
)
def test_refusals(project, edit, message):
    with pytest.raises(sd.ScoreDeskError, match=message):
        edit(project)


def test_a_damaged_override_is_refused_on_opening(project, tmp_path):
    path = tmp_path / "p.scoredesk"
    project.override("debt", 0, like=1).save(path)
    tree = json.loads(path.read_text(encoding="utf-8"))
    tree["variables"]["debt"]["binning"]["adjustments"]["overrides"][0]["like"] = 40
    path.write_text(json.dumps(tree), encoding="utf-8")
    with pytest.raises(sd.ScoreDeskError, match="damaged"):
        sd.open_project(path)


@pytest.fixture(scope="module")
def with_codes():
    """`debt` has many blanks, a thin code of mostly bad loans, and a code without rows."""
    rows = loans().drop(columns="noise")
    rows.loc[[*rows.index[rows["bad"] == 1][:9], *rows.index[rows["bad"] == 0][:11]], "debt"] = -1
    project = sd.new_project(rows, "bad", split="100", special={"debt": [-1, -2]})
    return project.set_cuts("debt", [0.2, 0.4, 0.6])


@pytest.mark.parametrize(
    ("rule", "changed"),
    [
        ({"thin": "neutral"}, {"thin": "neutral"}),
        ({"thin": "nearest"}, {"thin": "nearest"}),
        ({"blank": "nearest"}, {"blank": "nearest", "no blanks": "nearest"}),
        ({"blank": "worst"}, {"blank": "worst", "no blanks": "worst"}),
        ({"unseen": "worst"}, {"unseen": "worst", "no blanks": "worst"}),
        ({"blank": "neutral", "unseen": "worst"}, {"blank": "neutral", "unseen": "worst"}),
        (
            {"blank": "nearest", "unseen": "worst"},
            {"blank": "nearest", "unseen": "worst", "no blanks": "worst"},
        ),
    ],
)
def test_fallbacks(with_codes, rule, changed):
    ruled = with_codes.set_fallbacks(**rule)
    places = {"thin": ("debt", 4), "unseen": ("debt", 5), "blank": ("debt", 6)}
    for which, (name, at) in (places | {"no blanks": ("age", -1)}).items():
        binning = with_codes[name].binning
        before, tally, regular = used(with_codes, name), binning.tally, binning.bins.regular
        rate = tally.mean[at] if tally.count[at] else tally.overall_mean
        expected = {
            None: before[at],
            "neutral": 0,
            "worst": before.min(),
            "nearest": before[np.abs(tally.mean[:regular] - rate).argmin()],
        }
        assert used(ruled, name)[at] == expected[changed.get(which)], which
        assert (used(ruled, name)[:regular] == before[:regular]).all()
    assert ruled.set_fallbacks("own").project.variables == with_codes.project.variables


def test_hand_work_comes_before_a_fallback_and_new_bins_take_it(project, tmp_path):
    ruled = project.set_fallbacks("worst", reason="Prudence")
    assert ruled.out_of_date
    assert not ruled.table.loc["age", "hand_edited"]
    assert ruled.changes["after"].tolist()[-1] == "unseen values to the worst"
    assert ruled.merge_blanks("debt", 0).woe(NEW)["debt"][0] > 0
    assert ruled.override("debt", "(missing)", "neutral").woe(NEW)["debt"][0] == 0
    for again in (ruled.rebin(max_bins=3), ruled.set_split("70/30"), ruled.pin("age", [30])):
        assert used(again, "age")[-1] == used(again, "age")[:-1].min()
    fitted = ruled.fit()
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        scores = fitted.score(NEW, points=True)
    assert not any("neutral" in str(one.message) for one in said)
    assert scores["points_home"][1] == fitted.card.query("variable == 'home'")["points"].min()
    for name in ("card.sql", "card.html"):
        fitted.export(tmp_path / name)
        assert "worst bin" in " ".join((tmp_path / name).read_text(encoding="utf-8").split())
    assert scores_by_sqlite(tmp_path / "card.sql", NEW) == scores["score"].tolist()


def test_the_commands_set_fallbacks(tmp_path):
    data, saved = str(tmp_path / "loans.csv"), str(tmp_path / "p.scoredesk")
    loans().to_csv(data, index=False)
    assert not main(["bin", data, "--target", "bad", "--unseen-to", "worst", "-o", saved])
    assert not main(["fit", saved, "--blank-to", "neutral"])
    project = sd.open_project(saved)
    assert project.fallbacks == {"thin": "own", "blank": "neutral", "unseen": "worst"}
    woe = project.woe(NEW, ["debt", "home"])
    assert (woe["debt"][0], woe["home"][1]) == (0, project["home"].table["woe"].min())


def test_the_log_has_each_kind_of_decision(project):
    edited = (
        project.force_out("home")
        .set_role("home", "ignored")
        .set_special([-1], "debt")
        .set_special([999])
        .set_split("70/30")
        .set_target("bad", 0)
    )
    steps = {(one.variable, one.before, one.after) for one in edited.project.changes}
    assert steps >= {
        ("home", "included", "excluded"),
        ("home", "role predictor", "role ignored"),
        ("debt", "the project's special codes", "special codes -1"),
        ("", "special codes none", "special codes 999"),
        ("", "100, stratified, seed 1", "70/30, stratified, seed 1"),
        ("", "target bad (binary); event '1'", "target bad (binary); event '0'"),
    }


@pytest.mark.filterwarnings("ignore:No value matches")
def test_every_entry_shows_a_difference(project):
    codes = list(range(1000, 1100))
    edited = project.set_special(codes).set_special([*codes, 7777]).set_target("bad", 0)
    assert all(one.before != one.after for one in edited.project.changes)
    assert any(one.after.endswith("1099, 7777") for one in edited.project.changes)
    merged = project.override("debt", 1, 2).set_cuts("debt", [0.65])
    assert merged.changes["after"].iloc[-1] == "0.65; WoE of (-inf, 0.65) set to 2"
    assert project.force_in("home").changes["after"].iloc[-1] == "forced in"
