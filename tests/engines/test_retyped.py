"""Columns that are not held as what they are taken for."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.data.groupings import ByBin
from tests.engines.accounts import SAMPLE_ROWS, accounts, project_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def on_file(frame, path, *target, **keywords):
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_csv(path, index=False)
    return [
        project_on(path, *target, **keywords, **engine)
        for engine in ({}, {"engine": "duckdb", "sample_rows": SAMPLE_ROWS})
    ]


def rows_by_bin(project, name):
    key = ByBin(name, project.project.variables[name].binning.bins)
    rows = project._dataset.condensed(project.project, (key,))
    return np.bincount(rows.bin_numbers(project.project, key), rows.counts).round().tolist()


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_truths_and_codes_that_are_made_numbers_are_counted_as_numbers(tmp_path, suffix):
    frame = accounts(9000)
    frame["code"] = (frame["age"].clip(20) // 10).map("0{}".format).astype("str")
    frame["insured"] = frame["bureau"] > 600
    whole, engine = (
        one.set_type(["insured", "code"], "number").derive("both", "code + 10 * insured")
        for one in on_file(frame, tmp_path / f"rows.{suffix}")
    )
    for name in ("insured", "code", "both"):
        pd.testing.assert_frame_equal(engine.bins[name].table, whole.bins[name].table)
        assert rows_by_bin(engine, name) == rows_by_bin(whole, name)
        assert len(rows_by_bin(whole, name)) > 1


def test_a_word_in_place_of_an_amount_is_no_outcome(tmp_path):
    frame = accounts(9000)
    frame["loss"] = frame["loss"].astype("str").mask(frame["noise"] == 0, "pending")
    whole, engine = (
        one._dataset.census(one.project) for one in on_file(frame, tmp_path / "rows.csv", "loss")
    )
    assert engine.sizes == whole.sizes
    assert engine.training.mean == pytest.approx(whole.training.mean)


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_durations_are_days_as_scoring_reads_them(tmp_path, unit):
    frame = accounts(9000)
    frame["age"] = pd.to_timedelta(frame["age"] * 12, "h").dt.as_unit(unit)
    whole, engine = on_file(frame, tmp_path / "rows.parquet")
    pd.testing.assert_frame_equal(engine.bins["age"].table, whole.bins["age"].table)
