"""Judging a project whose weights are counts or sampling weights, or whose rows are in groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.variables import bin_pending
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.core.target import Kind
from scoredesk.evaluation.by_sample import evaluate_project
from scoredesk.evaluation.cases import Columns
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.jobs.stability import stability_of
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Role
from scoredesk.report.build import build_report
from scoredesk.sdk import Table
from tests.modelling import binned, by_hand, loans

BY_COLUMN = Split(SplitBy.COLUMN, column="part", validation_values=("later",))


def again(project, dataset):
    return bin_pending(settings.outdate(project), dataset, installed()), dataset


def grouped(frame, group, target="bad", **setup):
    project, dataset = binned(frame, target, **setup)
    return again(settings.set_role(project, group, Role.GROUP), dataset)


def counted(frame, target="bad", **setup):
    project, dataset = binned(frame, target, weight="n", **setup)
    return again(replace(project, weight_kind=WeightKind.COUNTS), dataset)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    return loans(700).assign(
        n=random.integers(0, 6, 700),
        part=random.choice(["first", "later"], 700, p=[0.7, 0.3]),
        opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 700), "D"),
    )


@pytest.mark.parametrize(
    ("target", "kind"), [("bad", None), ("home", None), ("age", Kind.CONTINUOUS)]
)
def test_counts_are_judged_and_reported_as_the_rows_spelt_out(frame, target, kind):
    def everything(project, dataset):
        project = fit_model(project, dataset)
        columns = Columns(("home",) if target == "home" else ("noise",))
        folds = cross_validate(project, dataset, installed(), 3)
        found = evaluate_project(project, dataset, columns=columns, extra=[folds])
        blocks = (b for one in build_report(project, dataset).sections for b in one.blocks)
        reported = [
            block
            for block in blocks
            if isinstance(block, Table) and block.title != "Columns that are not predictors"
        ]
        return [(table.title, table.texts) for table in (*found.tables, *reported)]

    spelt_out = frame.loc[frame.index.repeat(frame.n)].drop(columns="n").reset_index(drop=True)
    setup = {"kind": kind, "split": BY_COLUMN}
    wanted = everything(*binned(spelt_out, target, **setup))
    assert {"Folds", "Samples", "Population stability index"} <= dict(wanted).keys()
    assert everything(*counted(frame, target, **setup)) == wanted


def test_a_blank_prediction_is_named_by_its_row_in_the_file(frame):
    project, dataset = counted(frame.assign(n=3))
    first, blanks = frame.debt.isna().argmax() + 1, frame.debt.isna().sum()
    with pytest.raises(ScoreDeskError, match=rf"blank in row {first} \({blanks} in all\)"):
        evaluate_project(project, dataset, model=False, columns=Columns(("debt",)))


@pytest.mark.parametrize("kind", list(WeightKind))
def test_weighted_rows_have_not_moved_from_themselves(frame, kind):
    frame = frame.assign(n=np.where(frame.age < 40, 9, 1))
    project, dataset = counted(frame) if kind is WeightKind.COUNTS else binned(frame, weight="n")
    project = fit_model(project, dataset)
    same = stability_of(project, frame, ReadOptions(), dataset)
    assert [one.psi for one in (same.score, *same.variables)] == pytest.approx(
        [0] * (1 + len(same.variables))
    )
    assert stability_of(project, frame.drop(columns="n"), ReadOptions(), dataset).score.psi > 0.1


def twins(customers=120, rows=4):
    """A customer's rows are alike and share an outcome, which nothing predicts."""
    random = np.random.default_rng(0)
    each = pd.DataFrame(
        {
            "customer": np.arange(customers),
            "street": [f"street {n // 2}" for n in range(customers)],
            "bad": random.integers(0, 2, customers),
        }
    )
    return each.loc[each.index.repeat(rows)].reset_index(drop=True)


def test_folds_keep_a_group_together():
    def gini(project, dataset):
        streets = tuple((street,) for street in sorted(set(dataset.frame.street)))
        project = by_hand(
            with_choices(project, force_in="street"), dataset, "street", groups=streets
        )
        case = cross_validate(project, dataset, installed())
        (entry,) = evaluate_project(project, dataset, model=False, extra=[case]).entries
        return entry.evaluation.metric("gini").value, case

    frame = twins(300, 20)
    remembered, _ = gini(*binned(frame.drop(columns="customer")))
    honest, case = gini(*grouped(frame, "customer"))
    assert remembered > 0.4
    assert abs(honest) < 0.2
    assert sum(len(set(fold.actual.groups)) for fold in case.folds) == 300
    assert "Rows with the same 'customer' stay in one fold." in case.notes


def test_leave_one_out_leaves_out_a_group_at_a_time():
    project, dataset = grouped(twins(12), "customer")
    totals = set()
    case = cross_validate(project, dataset, installed(), None, lambda _, total: totals.add(total))
    assert (case.name, totals) == ("Leave-one-group-out", {12})
    with pytest.raises(ScoreDeskError, match="from 2 to 12, not 13"):
        cross_validate(project, dataset, installed(), 13)
    with pytest.raises(ScoreDeskError, match="same 'customer'"):
        cross_validate(*grouped(twins().assign(customer=1), "customer"), installed())


def test_companies_that_repeat_flatter_random_folds(shared_data):
    frame = pd.read_csv(shared_data / "corporate_rating.csv").drop(columns=["Symbol", "Date"])

    def accuracy(project, dataset):
        case = cross_validate(project, dataset, installed())
        return np.mean(case.predictions.predicted.argmax(axis=1) == case.predictions.actual.y)

    by_company = accuracy(*grouped(frame, "Name", "Rating"))
    assert by_company > frame.Rating.value_counts(normalize=True).max()
    assert accuracy(*binned(frame.drop(columns="Name"), "Rating")) > by_company + 0.03


def test_repeating_a_customer_does_not_narrow_the_interval():
    def width(project, dataset):
        found = evaluate_project(project, dataset, model=False, columns=Columns(("risk",)))
        metric = found.entries[0].evaluation.metric
        assert dataset.assignment(project).sizes[Sample.TRAINING] == len(dataset.frame)
        return metric("auc_high").value - metric("auc_low").value

    once = twins(200, 1).assign(risk=np.random.default_rng(1).random(200))
    repeated = once.loc[once.index.repeat(9)].reset_index(drop=True)
    assert width(*grouped(repeated, "customer")) == pytest.approx(width(*binned(once)), rel=0.01)
