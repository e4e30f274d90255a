"""Carrying bins and orders over to other rows."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.binning.copying import copy_bins
from scoredesk.binning.evidence.drift import drifts
from scoredesk.binning.variables import bin_pending
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, Split
from scoredesk.data.dataset import Dataset
from scoredesk.data.set_up import new_project, on_changed_data
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.ordering import set_order
from scoredesk.project.seal import Breach
from scoredesk.project.state import ColumnType, DataSource, Role
from tests.modelling import binned, loans

ORDER = ("rent", "owner's flat", "own")


def source_of(frame):
    return DataSource(None, "", len(frame))


def copied_onto(frame, source):
    dataset = Dataset(frame)
    return copy_bins(new_project(frame, source_of(frame)), dataset, source, "old").project, dataset


def test_columns_are_matched_as_in_scoring():
    source, _ = binned(loans().rename(columns={"debt": "debt_ratio", "bad": "is_bad"}), "is_bad")
    later = loans(seed=1).rename(columns={"debt": "Debt Ratio", "bad": "Is Bad"})
    project, _ = copied_onto(later, source)
    assert project.target.column == "Is Bad"
    copied = project.variables["Debt Ratio"].binning
    assert copied.bins == source.variables["debt_ratio"].binning.bins


def test_copied_bins_are_held_against_the_development_sample_month_after_month():
    first = loans()
    project, dataset = binned(first, split=Split())
    cuts = project.variables["age"].binning.bins.cuts

    def shares(frame, project, dataset):
        ages = frame.age.iloc[dataset.assignment(project).rows(Sample.TRAINING)]
        return np.bincount(np.digitize(ages, cuts)) / len(ages)

    expected = shares(first, project, dataset)
    for month in (1, 2):
        frame = loans(seed=month).assign(age=lambda t: 18 + (t.age - 18) ** 2 // 61)
        project, dataset = copied_onto(frame, project)
        actual = shares(frame, project, dataset)
        psi = ((actual - expected) * np.log(actual / expected)).sum()
        assert drifts(project, dataset, ["age"])["age"].psi == pytest.approx(psi)
        assert psi > 0.1
        assert project.broken_seal is None


def test_rows_that_the_source_learnt_from_stay_out_of_the_test_sample():
    first = loans().assign(income=np.arange(3000) * 1.5)
    source, dataset = binned(first, split=Split())
    before = dataset.assignment(source).samples
    longer = pd.concat([first, loans(500, 1).assign(income=0.25)], ignore_index=True)
    project, dataset = copied_onto(longer, source)
    assert (dataset.assignment(project).samples[:3000] == before).all()
    assert project.broken_seal is None
    copied = copy_bins(*binned(longer, split=Split(seed=2)), source, "old")
    assert copied.project.broken_seal.cause is Breach.COPIED
    assert "seal was broken" in str(copied)


def test_orders_groups_and_counts_are_copied():
    frame = loans().assign(n=lambda t: t.age % 3 + 1, customer=np.arange(3000) // 3)
    source, dataset = binned(frame, weight="n")
    source = settings.set_weight_kind(source, WeightKind.COUNTS)
    source = set_order(settings.set_role(source, "customer", Role.GROUP), "home", ORDER)
    project, _ = copied_onto(frame, bin_pending(source, dataset, installed()))
    assert (project.group, project.weight_kind) == ("customer", WeightKind.COUNTS)
    assert project.order_for("home") == ORDER
    assert project.variables["home"].binning.bins.ordered


def test_orders_outlive_a_recount_and_take_in_a_level_with_an_evident_place():
    frame = loans().assign(tenure=lambda table: (table.age // 20 * 2 + 2).astype(str) + " years")
    project = set_order(binned(frame)[0], "home", ORDER)
    frame.loc[:99, ["tenure", "home"]] = "5 years", "boat"
    recounted = on_changed_data(project, frame, source_of(frame))
    assert recounted.order_for("home") == ORDER
    assert recounted.order_for("tenure") == tuple(f"{years} years" for years in (2, 4, 5, 6, 8))


def test_numbers_again_have_no_order():
    project = set_order(binned(loans())[0], "noise", ["1", "0"])
    assert settings.set_type(project, "noise", ColumnType.NUMBER).variables["noise"].order == ()
