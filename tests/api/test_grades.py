"""Grades and recalibration through the API and the command line, against independent answers."""

import json
import re
import runpy
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from tests.conftest import ROOT
from tests.exports.loans import EVENTS, FILE
from tests.modelling import loans, with_ids

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BANK = {"A": 0.08, "B": 0.2, "C": 0.4, "D": None}


@pytest.fixture(scope="module")
def project():
    return sd.new_project(loans(), "bad", split="60/20/20").fit(cutoff=520)


@pytest.fixture(scope="module")
def later():
    """Riskier, and less well ranked."""
    frame = loans(4000, seed=5)
    return frame.assign(bad=frame.bad | (np.random.default_rng(2).random(4000) < 0.12))


def own(project, rows, **wanted):
    return project.score(rows, model=project.model_name, **wanted)


def glm(project, rows, y, *, slope, weights=None, **fitting):
    old = logit(own(project, rows).probability.to_numpy())
    columns, offset = (sm.add_constant(old), None) if slope else (np.ones(len(old)), old)
    family = sm.families.Binomial()
    return sm.GLM(np.asarray(y), columns, family, offset, var_weights=weights).fit(
        tol=1e-12, **fitting
    )


def check_tests(table, grades, pds, y, columns=("mean_pd", "jeffreys_p")):
    rows = pd.DataFrame({"pd": np.asarray(pds), "y": np.asarray(y)})
    for grade, some in [*rows.groupby(np.asarray(grades)), ("All", rows)]:
        n, bads, mean, found = len(some), some.y.sum(), some.pd.mean(), table.loc[grade]
        wanted = n, n / len(rows), bads / n, mean, stats.beta.cdf(mean, bads + 0.5, n - bads + 0.5)
        assert [*found[["rows", "share", "observed", *columns]]] == pytest.approx(wanted)
        if "binomial_p" in found:
            assert found.binomial_p == pytest.approx(stats.binom.sf(bads - 1, n, mean))


def hosmer_lemeshow(grades, pds, y, fitted):
    sums = pd.DataFrame({"n": 1, "pd": np.asarray(pds), "y": np.asarray(y)})
    sums = sums.groupby(np.asarray(grades)).sum()
    statistic = ((sums.y - sums.pd) ** 2 / (sums.pd * (1 - sums.pd / sums.n))).sum()
    return stats.chi2.sf(statistic, len(sums) - fitted)


def test_the_vintages_to_2010_are_graded_recalibrated_on_2011_and_exported(shared_data, tmp_path):
    frame = pd.read_csv(shared_data / FILE)
    old, new = frame[frame.issue_d < "2011"], frame[frame.issue_d >= "2011"]
    old.to_csv(data := tmp_path / "old.csv", index=False)
    path = str(tmp_path / "loans.scoredesk")
    sd.new_project(data, "loan_status", EVENTS, split="100").fit().save(path)
    assert main(["grades", path, "--find", "--by=pd", "--names=A,B,C,D,E,F,G,H,I,J"]) == 0
    first, y = sd.open_project(path), old.loan_status.isin(EVENTS).astype(int)
    scored = first.score(old, grade=True)
    table, verdict = first.calibration("training"), first.calibration().loc["training"]
    check_tests(table, scored.grade, scored.probability, y)
    assert table.observed[:-1].is_monotonic_increasing
    assert table.share[:-1].max() <= 0.25
    assert verdict.herfindahl == pytest.approx(
        (scored.grade.value_counts(normalize=True) ** 2).sum()
    )
    assert verdict.hosmer_lemeshow_p == pytest.approx(
        hosmer_lemeshow(scored.grade, scored.probability, y, 2)
    )

    data.unlink()
    assert main(["grades", path, "--reason=Nothing changes"]) == 0
    new.to_csv(tmp_path / "2011.csv", index=False)
    assert main(["calibrate", path, str(tmp_path / "2011.csv"), "--slope", "--champion"]) == 0
    second, y = sd.open_project(path), new.loan_status.isin(EVENTS).astype(int)
    fit, done = glm(first, new, y, slope=True), second.recalibration
    before, after = first.score(new, grade=True), second.score(new, grade=True)
    assert [done.intercept, done.slope] == pytest.approx(fit.params, abs=1e-5)
    assert done.record.errors == pytest.approx(fit.bse, rel=1e-5)
    assert after.score.equals(before.score)
    assert after.probability.to_numpy() == pytest.approx(fit.fittedvalues, rel=1e-5)
    for name, one, fitted in (("before", before, 0), ("after", after, 2)):
        pds = one.probability
        check_tests(done.table, before.grade, pds, y, (f"pd_{name}", f"jeffreys_{name}_p"))
        wanted = y.mean(), pds.mean(), 2 * roc_auc_score(y, pds) - 1, brier_score_loss(y, pds)
        wanted += log_loss(y, pds), hosmer_lemeshow(before.grade, pds, y, fitted)
        assert [*done.summary.loc[name.title()]] == pytest.approx(wanted)
    edges = first.grades.pd_below
    assert [*pd.cut(after.probability, [0, *edges], right=False, labels=edges.index)] == [
        *after.grade
    ]

    for suffix in ("sql", "py", "pmml", "html", "xlsx"):
        second.export(
            tmp_path / f"card.{suffix}", **({"dialect": "sqlite"} if suffix == "sql" else {})
        )
    score = runpy.run_path(str(tmp_path / "card.py"))["score"]
    some = new.head(200).to_dict("records")
    assert [score(row) for row in some] == after.score.head(200).tolist()
    page = (tmp_path / "card.html").read_text(encoding="utf-8")
    assert (
        "by its intercept and slope on 21,721 rows of 2011.csv (2011-01-01 to 2011-12-01)" in page
    )


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize("design", ["plain", "weights", "counts", "groups"])
def test_the_line_and_its_errors_are_statsmodels(later, design, slope):
    def designed(frame):
        random = np.random.default_rng(3)
        added = {"w": random.integers(1, 5, len(frame)), "customer": np.arange(len(frame)) // 3}
        return frame.assign(**added)

    roles = {
        "plain": {},
        "weights": {"weight": "w"},
        "counts": {"weight": "w", "weight_kind": "counts"},
        "groups": {"group": "customer"},
    }[design]
    unused = {"w", "customer"} - {*roles.values()}
    project = sd.new_project(designed(loans()), "bad", ignore=unused, split="100", **roles).fit()
    rows = designed(later)
    record = project.calibrate(rows, slope=slope).recalibration.record
    fitting = {
        "weights": {"weights": rows.w, "cov_type": "HC0"},
        "groups": {"cov_type": "cluster", "cov_kwds": {"groups": rows.customer}},
    }.get(design, {})
    rows = rows.loc[rows.index.repeat(rows.w)] if design == "counts" else rows
    fit = glm(project, rows, rows.bad, slope=slope, **fitting)
    assert [record.intercept, record.slope][: 1 + slope] == pytest.approx(fit.params, abs=1e-5)
    assert record.errors == pytest.approx(fit.bse, rel=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"higher_is_riskier": True, "decimals": 1},
        {"population_rate": 0.05},
        {"score_range": (300, 850)},
        {"method": "joint"},
    ],
)
def test_points_or_only_probabilities_move_and_the_same_applicants_pass(project, later, settings):
    first = project.find_grades(5).fit(**settings)
    before = own(first, later, decision=True, grade=True)
    stayed, moved = (first.calibrate(later, move_points=one) for one in (False, True))
    assert stayed.card.points.equals(first.card.points)
    assert own(stayed, later).probability.mean() == pytest.approx(later.bad.mean(), rel=1e-5)
    after = own(moved, later, decision=True, grade=True)
    assert (after.score - before.score).round(6).nunique() == 1
    assert after.probability.mean() == pytest.approx(later.bad.mean(), rel=0.02)
    assert moved.project.scaling.offset == first.project.scaling.offset
    for one in (after, own(stayed, later, decision=True, grade=True)):
        assert one[["grade", "decision"]].equals(before[["grade", "decision"]])
    assert (moved.champion, moved.models) == ("Model 1", ["Model 1", "Recalibrated"])
    assert moved.open_model("Model 1").card.equals(first.card)


def test_points_that_move_with_a_slope_are_within_their_rounding(project, later):
    exact, moved = (project.calibrate(later, slope=True, move_points=one) for one in (False, True))
    gap = logit(own(exact, later).probability) - logit(own(moved, later).probability)
    assert gap.abs().max() < 2 * np.log(2) / 20
    again = moved.calibrate(rate=0.3)
    assert again.card.points.equals(moved.card.points)
    assert again.calibration().mean_pd["training"] == pytest.approx(0.3, rel=1e-5)


def test_a_long_run_rate_needs_no_outcomes(project, later):
    done = project.calibrate(later.drop(columns="bad"), rate=0.07)
    before, after = (own(one, later).probability for one in (project, done))
    assert after.mean() == pytest.approx(0.07, rel=1e-5)
    assert after.to_numpy() == pytest.approx(expit(logit(before) + done.recalibration.intercept))
    assert list(done.recalibration.summary) == ["mean_pd"]


def test_grades_follow_a_change_of_scale(project, later):
    by_score, by_pd = project.find_grades(6), project.set_grades(BANK)
    change = {"base_points": 200, "pdo": 50, "higher_is_riskier": True}
    before, after = (own(one, later, grade=True) for one in (by_score, by_score.fit(**change)))
    # Three variables, each rounded to whole points on the old scale.
    off_edge = (
        np.abs(before.score.to_numpy()[:, None] - by_score.project.grades.edges).min(axis=1) > 2
    )
    assert off_edge.mean() > 0.5
    assert before.grade[off_edge].equals(after.grade[off_edge])
    for changed in (by_pd.fit(**change), by_pd.calibrate(later), by_pd.fit(force_out="home")):
        assert changed.project.grades == by_pd.project.grades
        scored = own(changed, later, grade=True)
        assert (scored.grade.cat.codes == np.digitize(scored.probability, [0.08, 0.2, 0.4])).all()


@pytest.mark.parametrize("move_points", [False, True])
def test_a_refit_keeps_what_still_holds(project, later, move_points):
    plain = project.fit(force_out="home")
    on_file = project.calibrate(later, slope=True, move_points=move_points)
    assert on_file.fit().card.equals(on_file.card)
    dropped = on_file.fit(force_out="home")
    assert dropped.card.equals(plain.card)
    assert dropped.project.policy.cutoff == pytest.approx(520, abs=1)
    assert "This fit is not recalibrated" in dropped.project.model.notices[-1]
    assert "not recalibrated" in dropped.changes["after"].tolist()
    kept = project.calibrate(rate=0.05, move_points=move_points).fit(force_out="home")
    wanted = plain.calibrate(rate=0.05, move_points=move_points)
    assert kept.card.equals(wanted.card)
    assert kept.project.scaling == wanted.project.scaling


def test_a_recalibrated_card_takes_a_new_scale(project, later):
    done = project.calibrate(later, slope=True)
    ranged = done.fit(score_range=(300, 850))
    assert ranged.card.groupby("variable").points.agg(["min", "max"]).sum().tolist() == [300, 850]
    assert own(ranged, later).probability.to_numpy() == pytest.approx(
        own(done, later).probability, abs=0.005
    )


def test_the_comparison_shows_what_gini_cannot(project, later):
    compared = project.calibrate(later).compare_models()
    first, second = (compared.table.loc[name] for name in ("Model 1", "Recalibrated"))
    ginis = [name for name in compared.table if name.startswith("gini")]
    assert len(ginis) == 3
    assert [*first[ginis]] == pytest.approx([*second[ginis]])
    assert second.mean_pd > first.mean_pd + 0.05
    assert f"{later.bad.mean():.2%} are bad" in compared.notices[0]


def test_sealed_rows_stay_out():
    rows = with_ids(loans())
    project = sd.new_project(rows, "bad", split="60/20/20").fit()
    sealed = project._dataset.assignment(project.project).rows(Sample.TEST)
    otherwise = rows.assign(bad=rows.bad.mask(rows.index.isin(sealed), 1))
    for order in (rows.index, rows.index[::-1]):
        done, other = (project.calibrate(one.loc[order]) for one in (rows, otherwise))
        assert done.recalibration.table.equals(other.recalibration.table)
        assert 2000 < done.recalibration.record.whole.rows <= 2400
    assert done.project.test_opened is None
    assert list(done.calibration().index) == ["training", "validation"]
    for attempt in (lambda: project.calibrate(sample="test"), lambda: project.calibration("test")):
        with pytest.raises(ScoreDeskError, match="sealed"):
            attempt()


def test_later_rows_are_read_as_the_projects_own(later):
    def with_arrears(frame):
        return frame.assign(dpd=90 * frame.bad).drop(columns="bad")

    project = sd.new_project(
        with_arrears(loans()),
        "default",
        event_when="dpd >= 90",
        derive={"burden": "debt * 100"},
        ignore="debt",
        exclude_rows="age > 75",
        split="100",
    ).fit()
    rows = with_arrears(later)
    rows.loc[:499, "dpd"] = np.nan
    kept = later[500:].query("age <= 75")
    whole = project.calibrate(rows).recalibration.record.whole
    assert (whole.rows, whole.observed) == (len(kept), pytest.approx(kept.bad.mean()))


@pytest.mark.parametrize(
    ("change", "asked", "cause"),
    [
        (lambda rows: rows.assign(bad=0), {}, "is bad"),
        (lambda rows: rows.drop(columns="bad"), {}, "has an outcome"),
        (lambda rows: rows.drop(columns="age"), {}, "'age'"),
        (lambda rows: rows.assign(bad=1 - rows.bad), {"slope": True}, "ranking round"),
        (lambda rows: rows.groupby("bad").head(1), {"slope": True}, "do not overlap"),
        (lambda rows: rows, {"rate": 4}, "0.04 for 4%"),
        (lambda rows: rows, {"rate": 0.1, "slope": True}, "no slope"),
        (lambda rows: rows, {"since": "2011"}, "no period"),
        (lambda rows: rows, {"name": "model 1"}, "already a model"),
        (lambda rows: None, {}, "Give later rows"),
    ],
)
def test_what_cannot_be_recalibrated_is_refused(project, later, change, asked, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        project.calibrate(change(later), **asked)


def test_grades_and_recalibrations_are_saved_logged_and_reported(project, later, tmp_path, capsys):
    path = str(tmp_path / "p.scoredesk")
    project.save(path)
    later.to_csv(data := str(tmp_path / "later.csv"), index=False)
    (tmp_path / "scale.txt").write_text("<b>\t8%\n=B\t20%\nC\t\n")
    assert main(["grades", path, "--read", str(tmp_path / "scale.txt"), "--reason=Policy"]) == 0
    assert main(["calibrate", path, data, "--dry-run"]) == 0
    assert sd.open_project(path).models == ["Model 1"]
    capsys.readouterr()
    assert main(["calibrate", path, data, "--name=Later", "--reason=Drift", "--json"]) == 0
    printed, saved = json.loads(capsys.readouterr().out), sd.open_project(path)
    assert printed["intercept"] == saved.recalibration.intercept
    assert printed["groups"][-1]["rows"] == 4000
    log = saved.changes.set_index("after").reason
    assert log["3 grades by PD: <b> to 8%, =B to 20%, then C"] == "Policy"
    assert log.filter(like="by its intercept on 4,000 rows of later.csv").tolist() == ["Drift"]
    assert main(["score", path, data, "-o", out := str(tmp_path / "s.csv"), "--grade"]) == 0
    assert [*pd.read_csv(out).grade] == [*saved.score(later, grade=True).grade]
    saved.export(tmp_path / "r.html", model="Later")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for wanted in ("By grade: Validation", "Before and after, by grade", "&lt;b&gt;"):
        assert wanted in page
    assert "By grade: Test" not in page
    assert main(["grades", path, "--remove"]) == 0
    assert "By band: Training" in capsys.readouterr().out
    assert main(["score", path, data, "-o", out, "--grade"]) == 2
    assert sd.open_project(path).project.grades == saved.project.grades


def test_the_manual(project, later, tmp_path, monkeypatch, doc_examples):
    monkeypatch.chdir(tmp_path)
    project.save("loans.scoredesk")
    later.to_csv("later.csv", index=False)
    page = (ROOT / "docs" / "grades.md").read_text(encoding="utf-8")
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    names = {}
    exec(*doc_examples("grades.md"), names)
    assert names["later"].models == ["Model 1", "Recalibrated", "Reviewed"]


@pytest.mark.parametrize("scale", [{}, {"base_points": 100, "base_odds": 9, "pdo": 10}])
def test_an_inherited_card_keeps_its_points_and_gains_probabilities(later, tmp_path, scale):
    lines = ["Variable,Bin,Points", "basepoints,,40", 'age,"[-inf,35)",0', 'age,"[35,55)",12.5']
    lines += ['age,"[55,inf)",25', "home,rent,0", "home,own,13", "home,owner's flat,14"]
    (tmp_path / "card.csv").write_text("\n".join(lines))
    card = sd.import_card(tmp_path / "card.csv", loans(), "bad", **scale).find_grades(4)
    card.export(tmp_path / "before.html")
    if not scale:
        assert "mean_pd" not in card.calibration("training")
        with pytest.raises(ScoreDeskError, match="recalibrate this one first"):
            card.set_grades(BANK)
    rows = later.assign(age=later.age.mask(later.index < 100))
    done = card.calibrate(rows, slope=bool(scale))
    before, after = own(card, later, grade=True), own(done, later, grade=True)
    assert after[["score", "grade"]].equals(before[["score", "grade"]])
    fit = sm.Logit(later.bad[100:], sm.add_constant(before.score[100:])).fit(disp=0)
    assert after.probability[100:].to_numpy() == pytest.approx(fit.predict(), rel=1e-5)
    done.set_grades(BANK).set_champion(done.model_name).save(tmp_path / "p.scoredesk")
    for suffix in ("html", "xlsx", "sql", "pmml"):
        sd.open_project(tmp_path / "p.scoredesk").export(tmp_path / f"after.{suffix}")
    assert "Rows without a score are left out: 100" in (tmp_path / "after.html").read_text("utf-8")
    with pytest.raises(ScoreDeskError, match="points cannot move"):
        done.calibrate(later, move_points=True)


def test_a_card_with_inferred_rejects_is_recalibrated_and_refitted(project, later):
    rejects = loans(800, seed=9).drop(columns="bad").query("age < 50")
    first = project.infer_rejects(rejects).find_grades(5)
    done = first.calibrate(later, slope=True)
    assert own(done, later).probability.mean() == pytest.approx(later.bad.mean(), rel=1e-5)
    assert done.fit(force_out="home").card.equals(first.fit(force_out="home").card)
