"""A card built on Lending Club's loans to 2010, through the quarters of 2011."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scoredesk as sd
from scoredesk.jobs import baselines
from tests.monitoring import independent

CUTOFF, EDGES = 520, [580, 560, 540, 520]


def test_every_figure_by_quarter(shared_data, tmp_path):
    source = shared_data / "lendingclub_2007_2011_vintages.csv"
    loans = pd.read_csv(source, dtype=str, keep_default_na=False)
    early = loans["issue_d"] < "2011"
    loans[early].to_csv(tmp_path / "early.csv", index=False)
    loans[~early].to_csv(tmp_path / "2011.csv", index=False)
    built = sd.new_project(tmp_path / "early.csv", "loan_status", split="100").fit()
    built.set_cutoff(CUTOFF).set_grades(EDGES, names=list("ABCDE")).save(tmp_path / "a.scoredesk")
    (tmp_path / "early.csv").unlink()
    baselines._counted.clear()
    project = sd.open_project(tmp_path / "a.scoredesk")
    found = project.monitor(tmp_path / "2011.csv", by="quarter")

    rows = project.score(loans, points=True, bins=True)
    rows["bad"] = loans["loan_status"].str.contains("Charged Off")
    rows["band"] = independent.in_bands(rows["score"], found.bands["band"].unique())
    rows["grade"] = np.array(list("EDCBA"))[np.searchsorted(EDGES[::-1], rows["score"], "right")]
    quarters = pd.to_datetime(loans["issue_d"]).dt.to_period("Q").dt.strftime("%Y Q%q")
    then, variables = rows[early], found.variables.set_index(["period", "variable"])
    assert then["band"].value_counts(normalize=True).between(0.08, 0.12).all()
    assert found.training["gini"] == pytest.approx(
        independent.ranking(then.score, then.bad)["gini"]
    )
    assert found.training["approval_rate"] == pytest.approx((then["score"] >= CUTOFF).mean())
    assert list(found.periods.index) == ["2011 Q1", "2011 Q2", "2011 Q3", "2011 Q4"]
    for quarter, now in rows[~early].groupby(quarters):
        binomial = stats.binom(len(now), now["probability"].mean())
        wanted = independent.ranking(now["score"], now["bad"]) | {
            "rows": len(now),
            "approval_rate": (now["score"] >= CUTOFF).mean(),
            "mean_score": now["score"].mean(),
            "psi": independent.psi(then["band"], now["band"]),
            "actual": now["bad"].mean(),
            "expected": now["probability"].mean(),
            "p_value": 2 * min(binomial.cdf(now["bad"].sum()), binomial.sf(now["bad"].sum() - 1)),
        }
        assert found.periods.loc[quarter, list(wanted)].to_dict() == pytest.approx(wanted)
        moved = now["score"].mean() - then["score"].mean()
        assert variables.loc[quarter, "shift"].sum() == pytest.approx(moved)
        groups = {"band": found.bands, "grade": found.grades}
        for name in project.project.model.names:
            wanted = {
                "psi": independent.psi(then[f"bin_{name}"], now[f"bin_{name}"]),
                "shift": now[f"points_{name}"].mean() - then[f"points_{name}"].mean(),
                "blank": loans.loc[now.index, name].isin(["", "n/a"]).mean(),
            }
            assert variables.loc[(quarter, name), list(wanted)].to_dict() == pytest.approx(wanted)
        for name, bins in found.bins.groupby("variable"):
            groups[f"bin_{name}"] = bins.rename(columns={"bin": f"bin_{name}"})
        for column, table in groups.items():
            table = table[table["period"] == quarter].set_index(column)
            for label, some in now.groupby(column, observed=True):
                wanted = independent.calibration(some["bad"], some["probability"]) | {
                    "share": len(some) / len(now),
                    "training_share": (then[column] == label).mean(),
                }
                assert table.loc[label, list(wanted)].to_dict() == pytest.approx(wanted)
    # Loans of 60 months began in May 2010.
    assert "term" in set(found.alarms["variable"])
