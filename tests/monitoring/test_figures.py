"""Monitoring beside the project's other features, against plain arithmetic."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import r2_score, roc_auc_score

import scoredesk as sd
from scoredesk.jobs import baselines
from tests.monitoring import independent
from tests.monitoring.conftest import dated, later

OLD = Path(__file__).parents[1] / "io" / "projects"
CARDS = OLD.with_name("cards") / "made"


def test_a_file_a_frame_and_stability_agree(card, alone, tmp_path):
    rows = later().assign(age=lambda frame: frame.age + 5)
    rows.rename(columns={"bad": "BAD"}).to_csv(tmp_path / "new.csv", index=False)
    found = sd.open_project(alone).monitor(tmp_path / "new.csv", by="file")
    assert found.metrics == pytest.approx(card.monitor(rows).metrics)
    psi = [found.metrics["psi"], *found.variables["psi"]]
    assert card.stability(rows)["psi"].tolist() == pytest.approx(psi)
    wanted = independent.ranking(card.score(rows)["score"], rows["bad"])
    assert {key: found.metrics[key] for key in wanted} == pytest.approx(wanted)


def test_rows_without_an_outcome_count_for_stability_only(card):
    rows = later()
    status = rows["bad"].mask(rows.index % 7 == 0).mask(rows.index % 7 == 1, 9)
    some, every = card.monitor(rows.assign(bad=status), by="file"), card.monitor(rows)
    assert some.metrics["psi"] == every.metrics["psi"]
    assert some.metrics["gini"] == card.monitor(rows[rows.index % 7 > 1]).metrics["gini"]
    assert "never had '9'" in some.notes[0]
    none = card.monitor(rows.drop(columns="bad"))
    assert none.metrics["psi"] == every.metrics["psi"]
    assert "gini" not in none.metrics


def test_blank_and_unseen_values_are_counted_and_named(card):
    rows = later(2000)
    rows.loc[:299, "home"], rows.loc[300:399, "home"], rows.loc[:19, "age"] = "boat", None, 900
    found = card.monitor(rows, by="file")
    shares = found.variables.set_index("variable")
    assert shares.loc["home", ["unseen", "blank"]].tolist() == [0.15, 0.05]
    assert shares.loc["age", "unseen"] == 0.01
    alarm = found.alarms.set_index("measure").loc["blank_or_unseen"]
    assert (alarm["variable"], alarm["status"]) == ("home", "breach")
    assert "'boat'" in alarm["finding"]


@pytest.mark.parametrize("at_hand", [True, False])
@pytest.mark.parametrize("scale", [{"pdo": 55, "decimals": 2}, {"higher_is_riskier": True}])
def test_another_scale(card, alone, scale, at_hand):
    """Without the data, the bands hold the rows that they held, whatever their edges then read."""
    rows, before = later().assign(debt=lambda frame: frame.debt * 1.3), card.set_cutoff(520)
    scaled = (card if at_hand else sd.open_project(alone)).set_cutoff(520).set_scaling(**scale)
    found, scores = scaled.monitor(rows, by="file"), scaled.score(rows, decision=True)
    assert found.metrics["approval_rate"] == (scores["decision"] == "approve").mean()
    moved = scores["score"].mean() - found.training["mean_score"]
    assert found.variables["shift"].sum() == pytest.approx(moved)
    old = before.monitor(rows)
    assert found.metrics["gini"] == pytest.approx(old.metrics["gini"], abs=0.002)
    assert found.training["approval_rate"] == pytest.approx(old.training["approval_rate"], abs=0.02)
    if at_hand:
        bands = pd.Series(independent.in_bands(scores["score"], found.bands["band"]))
        shares = bands.value_counts(normalize=True)[found.bands["band"]]
        assert found.bands["share"].tolist() == pytest.approx(shares.tolist())
    else:
        assert found.metrics["psi"] == old.metrics["psi"]
        assert "approximate" in found.notes[0]


def test_saving_counts_every_model_on_its_present_scale(card, tmp_path):
    both = card.set_scaling(pdo=40).fit(name="Short", max_variables=2)
    both.save(tmp_path / "both.scoredesk")
    wanted = {name: both.monitor(later(), model=name).metrics for name in (None, "Short")}
    next(tmp_path.glob("*.parquet")).unlink()
    baselines._counted.clear()
    for name, metrics in wanted.items():
        found = sd.open_project(tmp_path / "both.scoredesk").monitor(later(), model=name)
        assert (found.metrics, found.notes) == (metrics, [])
    assert wanted[None] != wanted["Short"]


def test_counts_act_as_rows():
    def with_counts(frame):
        return frame.assign(n=1 + frame.index % 3)

    project = sd.new_project(with_counts(dated()), "bad", weight="n", weight_kind="counts").fit()
    rows = with_counts(later())
    spelt = rows.loc[rows.index.repeat(rows["n"])].drop(columns="n")
    pd.testing.assert_frame_equal(project.monitor(rows).periods, project.monitor(spelt).periods)


def test_sampling_weights_count_in_figures_and_not_as_evidence():
    def weighted(frame, scale=1):
        return frame.assign(w=scale * np.where(frame["bad"], 1.0, 4.0))

    training, rows = weighted(dated()), weighted(later())
    project = sd.new_project(training, "bad", weight="w", split="100").fit()
    found, scored = project.monitor(rows, by="file"), project.score(rows)
    auc = roc_auc_score(rows["bad"], -scored["score"], sample_weight=rows["w"])
    assert found.metrics["gini"] == pytest.approx(2 * auc - 1)
    assert found.metrics["actual"] == pytest.approx(np.average(rows["bad"], weights=rows["w"]))
    then, now = (
        independent.in_bands(project.score(one)["score"], found.bands["band"])
        for one in (training, rows)
    )
    assert found.metrics["psi"] == pytest.approx(independent.psi(then, now, training.w, rows.w))
    heavier = project.monitor(weighted(later(), 1000), by="file").metrics
    for key in ("gini_low", "ks_high", "p_value"):
        assert heavier[key] == pytest.approx(found.metrics[key])


def test_a_group_is_evidence_once():
    def monthly(frame):
        customers = frame.assign(customer=frame.index + 1)
        return customers.loc[customers.index.repeat(6)].reset_index(drop=True)

    project = sd.new_project(monthly(dated(1500)), "bad", group="customer", split="100").fit()
    once, often = (project.monitor(one).metrics for one in (later(1000), monthly(later(1000))))
    assert often["gini_low"] == pytest.approx(once["gini_low"], abs=0.003)
    assert often["p_value"] == pytest.approx(once["p_value"], abs=0.05)


def test_formulas_a_derived_target_and_exclusions(tmp_path):
    def raw(frame):
        days = np.where(frame["bad"], 120, np.where(frame.index % 9, 0, 45))
        return frame.assign(dpd=days).drop(columns="bad")

    project = sd.new_project(
        raw(dated()),
        "status",
        event_when="dpd >= 90",
        indeterminate_when="dpd >= 30",
        derive={"burden": "debt / income"},
        exclude_rows=["age < 21", "opened >= '2023-12-01'"],
    ).fit(force_in=["burden"])
    rows = raw(later())
    rows.to_csv(tmp_path / "new.csv", index=False)
    found, kept = project.monitor(tmp_path / "new.csv"), rows[rows["age"] >= 21]
    judged = kept[kept["dpd"] != 45]
    gini = 2 * roc_auc_score(judged["dpd"] >= 90, -project.score(judged)["score"]) - 1
    assert (found.metrics["rows"], found.metrics["gini"]) == (len(kept), pytest.approx(gini))
    assert found.periods["mature"].all()


def test_an_amount():
    training, rows = dated(), later().assign(income=lambda frame: frame.income * 1.4)
    project = sd.new_project(training, "income", split="100").fit()
    found, predicted = project.monitor(rows, by="file"), project.score(rows)["prediction"]
    assert found.metrics["r2"] == pytest.approx(r2_score(rows["income"], predicted))
    assert found.metrics["rmse"] == pytest.approx(np.sqrt(((rows.income - predicted) ** 2).mean()))
    moved = predicted.mean() - project.score(training)["prediction"].mean()
    assert found.variables["shift"].sum() == pytest.approx(moved)
    wanted = stats.ttest_rel(rows["income"], predicted).pvalue
    assert np.log(found.metrics["p_value"]) == pytest.approx(np.log(wanted))
    assert found.alarms.set_index("measure").loc["calibration", "status"] == "breach"


def test_classes_even_where_one_is_absent():
    def graded(frame):
        noisy = frame["age"] + np.random.default_rng(0).normal(0, 8, len(frame))
        return frame.assign(stage=pd.cut(noisy, [-99, 35, 55, 199], labels=list("abc")).astype(str))

    project, rows = sd.new_project(graded(dated()), "stage").fit(), graded(later())
    rows = rows[rows["stage"] != "a"]
    found, scored = project.monitor(rows, by="file"), project.score(rows)
    assert found.metrics["accuracy"] == pytest.approx((scored["prediction"] == rows.stage).mean())
    assert found.metrics["expected"] == pytest.approx(scored.iloc[:, 1:].max(axis=1).mean())
    assert found.status == "breach"


def test_a_project_of_the_first_format_needs_its_data_once(tmp_path):
    for name in ("version-1.scoredesk", "loans.csv"):
        shutil.copy(OLD / name, tmp_path)
    path, rows = tmp_path / "version-1.scoredesk", sd.read_table(OLD / "loans.csv").head(5)
    rows = pd.concat([rows.assign(debt=rows["debt"] + step / 997) for step in range(1, 30)])
    project = sd.open_project(path)
    wanted = project.monitor(rows).metrics
    project.save(tmp_path / "again.scoredesk")
    (tmp_path / "loans.csv").unlink()
    baselines._counted.clear()
    assert sd.open_project(tmp_path / "again.scoredesk").monitor(rows).metrics == wanted
    with pytest.raises(sd.ScoreDeskError, match="open the project with that data, and save it"):
        sd.open_project(path).monitor(rows)


def test_an_inherited_card_once_it_has_data():
    path, rows = CARDS / "scorecardpy.csv", pd.read_csv(CARDS / "loans.csv").dropna()
    with pytest.raises(sd.ScoreDeskError, match="give it data first"):
        sd.import_card(path).monitor(rows)
    half = len(rows) // 2
    project, new = sd.import_card(path, rows[:half], "bad", split="100"), rows[half:].copy()
    name = next(term.name for term in project.project.model.terms if term.bins.numeric)
    new[name] = new[name].where(np.arange(len(new)) >= 10)
    found, scores = project.monitor(new), project.score(new)["score"]
    assert found.metrics["unscored"] == scores.isna().sum() == 10
    assert found.metrics["mean_score"] == pytest.approx(scores.mean())
    wanted = independent.ranking(scores[10:], new["bad"][10:])
    assert found.metrics["gini"] == pytest.approx(wanted["gini"])
    assert "expected" not in found.metrics
