"""What a report tells a validator of weights, groups, orders, thin bins, leaks and the cut-off."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.variables import bin_pending
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Split
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.fitted_model import Status
from scoredesk.project.seal import Breach, BrokenSeal
from scoredesk.project.state import Role
from scoredesk.report.build import build_report
from scoredesk.report.content import Bullets, Facts, Notice
from scoredesk.sdk import Table
from tests.modelling import binned, fit, loans, verdict

GRADES = ("prime", "near prime", "subprime")


class Read:
    def __init__(self, project, dataset):
        sections = build_report(project, dataset).sections
        self.sections = {part.title: part for one in sections for part in (one, *one.parts)}
        self.blocks = [block for one in self.sections.values() for block in one.blocks]
        self.facts = dict(pair for one in self.of(Facts) for pair in one.pairs)
        self.tables = {one.title: one for one in self.of(Table)}

    def of(self, kind):
        return [block for block in self.blocks if isinstance(block, kind)]

    def frame(self, title):
        return pd.DataFrame(self.tables[title].values, columns=self.tables[title].header)


@pytest.fixture(scope="module")
def work():
    frame = loans()
    frame = frame.assign(
        w=np.where(frame.bad, 1, 4),
        customer=frame.index // 2,
        grade=pd.Categorical.from_codes(
            frame.index % 2 + frame.bad * (frame.index % 5 == 0), GRADES, True
        ),
        recovered=frame.bad * (100 + frame.index % 50),
    )
    frame.loc[frame.index[frame.bad == 0][:25], "age"] = np.nan
    frame.loc[frame.index[-200:], "bad"] = np.nan
    project, dataset = binned(frame, weight="w")
    project = settings.set_role(project, "customer", Role.GROUP)
    project = fit_model(bin_pending(project, dataset, installed()), dataset)
    project = with_choices(project, population_rate=0.03, cutoff=570)
    return project, dataset, Read(project, dataset)


def test_sandwich_errors_are_not_claimed_where_the_groups_are_too_few():
    project, dataset = binned(loans().assign(branch=np.arange(3000) % 10))
    project = settings.set_role(project, "branch", Role.GROUP)
    project = fit_model(bin_pending(project, dataset, installed()), dataset)
    assert "sandwich" not in Read(project, dataset).tables["Estimates"].help


def test_the_kind_of_weights_the_group_and_the_order_are_stated(work):
    project, dataset, report = work
    assert report.facts["Weights"] == "w, as sampling weights"
    assert report.facts["Group column"].startswith("customer")
    assert "sandwich errors, clustered by customer" in report.tables["Estimates"].help
    assert "Order of the levels: prime; near prime; subprime." in report.sections["grade"].blocks
    counted = Read(replace(project, weight_kind=WeightKind.COUNTS, model=None), dataset)
    assert counted.facts["Weights"] == "w, as counts"
    assert "weights are counts" in counted.sections["Conventions"].blocks[0].items[-1]


def test_a_broken_seal_is_stated_wherever_the_test_sample_is():
    project, dataset = binned(loans(500), split=Split())
    broken = BrokenSeal("2026-01-31T09:00:00+00:00", Breach.REDRAWN)
    report = Read(replace(fit_model(project, dataset), broken_seal=broken), dataset)
    assert report.facts["Seal"] == str(broken)
    for title in ("Summary", "Evaluation"):
        assert Notice(str(broken)) in report.sections[title].blocks


def test_the_p_values_in_force_are_stated():
    project, dataset = binned(loans(400))
    stated = [
        Read(fit(project, dataset, **choices), dataset).facts["p-value to enter, stay"]
        for choices in ({}, {"entry": 0.01, "stay": 0.02}, {"min_strength": 99})
    ]
    assert stated == ["0.3, 0.3", "0.01, 0.02", "automatic, automatic"]


def test_a_leak_is_listed_with_its_reason(work):
    project, _, report = work
    leak = verdict(project, "recovered")
    assert leak.status is Status.LEAK
    assert "'recovered'" in report.facts["Left out as leaks"]
    listed = {one.title: one.items for one in report.of(Bullets)}
    # Only events have the last grade, so that leaks too.
    reasons = f"recovered: {leak.leak}", f"grade: {verdict(project, 'grade').leak}"
    assert listed["Left out because they leak the target"] == reasons


def test_a_thin_bin_shows_the_woe_used_beside_the_observed(work):
    card = work[2].frame("Points").set_index(["Variable", "Bin"])
    thin = card.loc["age", "(missing)"]
    assert (thin["Count"], thin["Rows"], thin["Flags"]) == (100, 25, "thin, pure")
    assert thin["Observed WoE"] > thin["WoE"] > 0
    assert set(card.loc["home", "Observed WoE"]) == {""}


def test_all_bins_line_up_though_only_some_variables_have_a_woe_used(work):
    project, _, report = work
    (listed,) = report.sections["All bins"].blocks
    rows = pd.DataFrame(listed.values, columns=listed.header)
    assert project.variables["home"].binning.tally.used is None
    for name, own in rows.groupby("Variable"):
        binning = project.variables[name].binning
        tally, shown = binning.tally, binning.occupied
        for title, values in {
            "WoE": tally.woe,
            "WoE used": tally.encoding,
            "IV": tally.contribution,
        }.items():
            assert own[title].tolist() == values[shown].tolist()


def test_weighted_tables_count_the_rows_too(work):
    _, dataset, report = work
    known = dataset.frame.dropna(subset="bad")
    training = report.frame("Samples").iloc[0]
    assert training[["Rows", "Groups", "Weight"]].tolist() == [2800, 1400, known.w.sum()]
    assert training["Event rows"] == training["Event weight"] == known.bad.sum()
    for title in ("Score bands: Training", "Deciles: Training"):
        assert report.frame(title)["Rows"].sum() == 2800
    assert report.frame("Score bands: Training")["Weight"].sum() == pytest.approx(known.w.sum())
    bins = report.sections["home"].blocks[0]
    *rows, total = (row[bins.header.index("Rows")] for row in bins.values)
    assert sum(rows) == total == 2800


def test_the_evaluation_and_the_cutoff_table_stand_at_one_cutoff(work):
    project, dataset, report = work
    judged = report.frame("Side by side").set_index("Metric")["Training"]
    (decision,) = report.frame("Approving scores of 570 or more").to_dict("records")
    assert (judged["Cut-off"], judged["Event rate"]) == (570, pytest.approx(0.03))
    assert 1 - judged["Flagged"] == pytest.approx(decision["Approved"])
    scores = current_card(project).score(dataset.frame[:2800]).total
    assert decision["Approved rows"] == (scores >= 570).sum()
    assert report.facts["Cut-off"].startswith("570, as chosen")
    assert "Of the 200 without one" in report.tables["Approving scores of 570 or more"].help
