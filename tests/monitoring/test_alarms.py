"""What raises an alarm, what does not, and what stays sealed."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scoredesk as sd
from scoredesk.evaluation.monitoring.judge import same_shares_p
from scoredesk.report.monitoring.wording import findings
from tests.monitoring.conftest import dated, later


def test_the_g_test_is_scipy_s_in_large_samples():
    table = np.array([[5000.0, 3000, 2000], [4900, 3150, 1950]])
    wanted = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert same_shares_p(*table) == pytest.approx(wanted, rel=2e-3)


@pytest.mark.parametrize("rows", [60, 600])
def test_small_periods_of_the_same_population_seldom_alarm(card, rows):
    found = [card.set_cutoff(520).monitor(later(rows, seed), by="month") for seed in range(1, 16)]
    assert all((one.periods["psi"] > 0.1).any() for one in found)
    assert not any(one.status == "breach" for one in found)
    assert sum(one.status != "ok" for one in found) <= 2


def test_a_shift_is_found_in_its_period_and_its_variable(card):
    rows = later(6000)
    rows.loc[rows["opened"] >= "2024-10", "age"] -= 18
    alarms = card.monitor(rows, by="quarter").alarms
    assert set(alarms["period"]) == {"2024 Q4"}
    assert set(alarms["variable"].dropna()) == {"age"}
    assert "most through age" in alarms.set_index("measure").loc["score_psi", "finding"]


def test_limits_decide(card):
    rows = later().assign(age=lambda frame: frame.age + 6).drop(columns="bad")
    psi = card.monitor(rows, by="file").variables["psi"].max()
    limits = {"ok": (psi * 1.01, 9), "watch": (psi, psi * 1.01), "breach": psi}
    for status, limit in limits.items():
        given = {"variable_psi": limit, "score_psi": (9, 9)}
        assert card.monitor(rows, by="file", limits=given).status == status
    for bad in ({"psi": 1}, {"power": (0.3, 0.2)}, {"power": "x"}, {"power": float("nan")}):
        with pytest.raises(sd.ScoreDeskError, match="limit"):
            card.monitor(rows, limits=bad)


def test_a_card_that_stops_ranking_is_a_breach(card):
    rows = later()
    found = card.monitor(rows.assign(bad=rows["bad"].to_numpy()[::-1]), by="file")
    assert found.alarms[["measure", "status"]].to_numpy().tolist() == [["power", "breach"]]


def test_early_defaults_alone_raise_no_alarm(card):
    rows = later(6000)
    young = rows["opened"] >= "2024-10"
    rows["bad"] = rows["bad"].mask(young & (rows["bad"] == 0) & (rows.index % 5 > 0))
    found = card.monitor(rows, by="quarter")
    assert found.periods["mature"].tolist() == [True, True, True, False]
    assert found.periods["actual_to_expected"].iloc[-1] > 1.5
    assert found.status == "ok"
    assert found.metrics["gini"] == card.monitor(rows[~young]).metrics["gini"]
    assert card.monitor(rows, by="quarter", min_known=0).status == "breach"


def test_bads_yet_to_come_are_no_breach_and_can_be_waited_for(card):
    rows = later(6000)
    rows.loc[(rows["opened"] >= "2024-10") & (rows.index % 4 > 0), "bad"] = 0
    assert card.monitor(rows, by="quarter", limits={"power": 9}).status == "watch"
    assert card.monitor(rows, by="quarter", outcome_months=3).status == "ok"


def test_declined_applicants_are_not_waited_for(card):
    rows, project = later(), card.set_cutoff(530)
    rows["bad"] = rows["bad"].where(project.score(rows)["score"] >= 530)
    assert rows["bad"].isna().mean() > 0.3
    found = project.monitor(rows, by="quarter")
    assert found.periods["mature"].all()
    assert found.metrics["gini"] < 0.8 * found.training["gini"]
    assert found.status == "ok", "the Gini is set against that of the same scores"
    shuffled = rows.assign(bad=rows["bad"].dropna().pipe(lambda y: y[::-1].set_axis(y.index)))
    assert "over the same scores" in project.monitor(shuffled).alarms["finding"][0]


def test_periods(card):
    rows = later(900, months=3)
    rows.loc[:9, "opened"] = pd.NaT
    assert list(card.monitor(rows).periods.index) == ["2024-01", "2024-02", "2024-03", "No date"]
    assert list(card.monitor({"b": rows, "a": rows}).periods.index) == ["b", "a"]
    assert card.monitor([rows, rows], by="year").periods["rows"].tolist() == [1780, 20]
    recent = card.monitor(rows.rename(columns={"opened": "on"}), date="on", start="2024-03")
    assert recent.metrics["rows"] == 10 + (rows["opened"] >= "2024-03").sum()
    faults = {
        "no column of dates": (rows.drop(columns="opened"), {"by": "month"}),
        "no column 'day'": (rows, {"date": "day"}),
        "no period 'week'": (rows, {"by": "week"}),
        "Table 2: The model needs 'age'": ([rows, rows.drop(columns="age")], {}),
        "has no rows": (rows[:0], {}),
        "from 1 to": ([], {}),
    }
    for message, (data, settings) in faults.items():
        with pytest.raises(sd.ScoreDeskError, match=message):
            card.monitor(data, **settings)


def test_the_sealed_rows_are_left_out_of_any_file_that_holds_them(card, tmp_path):
    own = dated(6000)
    own.to_csv(tmp_path / "own.csv", index=False)
    for data in (own, tmp_path / "own.csv", own.sample(frac=1, random_state=0)):
        found = card.monitor(data)
        assert found.metrics["rows"] == 4800
        assert found.metrics["gini"] == pytest.approx(found.training["gini"])
        assert "1,200 rows of the sealed test sample" in found.notes[0]
    assert card.monitor(pd.concat([later(), own])).metrics["rows"] == 3000 + 4800
    assert card.monitor(own[-600:]).metrics["rows"] < 520
    assert card.monitor(later(30_000)).metrics["rows"] == 30_000


def test_an_opened_test_sample_is_monitored():
    assert sd.new_project(dated(), "bad").fit().open_test().monitor(dated()).metrics["rows"] == 3000


def test_without_the_data_a_file_with_sealed_rows_is_refused(alone, tmp_path):
    with pytest.raises(sd.ScoreDeskError, match="holds rows of the sealed test sample"):
        sd.open_project(alone).monitor(dated(6000)[3000:])
    dated(6000).to_parquet(tmp_path / "moved.parquet")
    assert sd.open_project(alone).monitor(tmp_path / "moved.parquet").metrics["rows"] == 4800


def test_coarse_rows_are_not_taken_for_sealed_ones():
    def coarse(frame):
        return frame.assign(age=frame["age"] // 20)[["age", "home", "bad"]]

    project = sd.new_project(coarse(dated()), "bad").fit()
    assert project.monitor(coarse(later())).metrics["rows"] == 3000
    assert project.monitor(coarse(dated())).metrics["rows"] == 2400


def test_a_test_period_is_sealed_by_its_dates():
    own = dated()
    project = sd.new_project(own, "bad", split_by="opened", test_from="2023-10").fit()
    refreshed = pd.concat([own.assign(income=own["income"] + 1), later(months=3)])
    periods = project.monitor(refreshed, by="quarter").periods.index
    assert list(periods) == ["2023 Q1", "2023 Q2", "2023 Q3", "2024 Q1"]
    with pytest.raises(sd.ScoreDeskError, match="rows of the sealed test sample"):
        project.monitor(own, start="2023-10")


def test_a_finding_names_its_other_periods(card):
    rows = later(8000)
    rows.loc[rows["opened"] >= "2024-07", "age"] -= 18
    found = findings(card.monitor(rows, by="quarter")._found)
    text = next(one.text for one in found if one.subject == "age")
    assert text.startswith("2024 Q4")
    assert text.endswith("Also in 2024 Q3.")


def test_a_file_is_not_counted_twice(card, tmp_path):
    later().to_csv(tmp_path / "2024.csv", index=False)
    with pytest.raises(sd.ScoreDeskError, match="given twice"):
        card.monitor([tmp_path / "2024.csv", tmp_path / "2024.csv"], by="quarter")
