"""Variables of too many values: whatever the grid, each bin's totals are those of its rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.grid import fitted_grid
from scoredesk.core.values import as_values
from scoredesk.data.groupings import ByBin
from scoredesk.engines import resolution
from tests.engines.accounts import pair

ROWS = 30_000


@pytest.fixture(autouse=True)
def few_values(monkeypatch):
    monkeypatch.setattr(resolution, "MOST_VALUES", 500)


def awkward(seed=0):
    random = np.random.default_rng(seed)
    z = random.normal(size=ROWS)

    def noisy():
        return z + random.normal(size=ROWS)

    def with_share(share, value, rest):
        return np.where(random.random(ROWS) < share, value, rest)

    return pd.DataFrame(
        {
            "account_id": np.arange(ROWS),
            "normal": with_share(0.001, np.inf, with_share(0.05, np.nan, noisy())),
            "skewed": with_share(0.002, 9_999_999, np.exp(2 * noisy() + 8).round(2)),
            "zeros": with_share(0.4, 0, np.exp(noisy())),
            "thousandths": (noisy() / 3).round(3),
            "sums": (noisy() * 200).round() * 0.001 + 0.1,
            "narrow": (noisy() / 3).round(3).astype(np.float32),
            "close": 1e6 + noisy() / 1000,
            "tiny": noisy() * 1e-30,
            "huge": (noisy() * 1e15).astype(np.int64),
            "bad": (z + random.logistic(size=ROWS) > 2).astype(int),
        }
    )


def recounted(whole, name, bins):
    project, dataset = whole.project, whole._dataset
    return dataset.totals(project, name).tally(bins).sums


def test_bins_on_a_grid_hold_exactly_their_rows_and_lose_next_to_nothing(tmp_path):
    frame = awkward()
    special = {"skewed": [9_999_999], "narrow": [0.7, (0.1, 0.15)], "thousandths": [0.29]}
    limits = {"max_bins": 6, "min_share": 0.05, "trend": "monotonic"}
    whole, engine = pair(
        frame, tmp_path, special=special, keep=list(frame)[1:-1], ignore=[], **limits
    )
    for name in frame.columns[1:-1]:
        ours, theirs = (one.project.variables[name].binning for one in (engine, whole))
        assert ours.tally.sums == recounted(whole, name, ours.bins), name
        assert 0.995 < ours.tally.strength / theirs.tally.strength <= 1 + 1e-12, name
        assert ours.proof.startswith("best on a grid of ")
        assert "counted on a grid" in ours.notices[-1]
        totals = engine._dataset.totals(engine.project, name)
        every_cut = [totals.cut_at(at) for at in range(1, len(totals.values) - 1)]
        exact = whole._dataset.totals(whole.project, name)
        np.testing.assert_array_equal(
            exact.sums[0, exact.positions(every_cut)], totals.sums[0, 1 : len(every_cut) + 1], name
        )


def test_a_typed_cut_inside_a_step_is_counted_again_and_a_dragged_one_is_not(tmp_path):
    whole, engine = pair(awkward(), tmp_path, ignore=[])
    traffic = engine._dataset.opened.table.engine.traffic
    totals, before = engine._dataset.totals(engine.project, "skewed"), traffic.queries
    dragged = engine.set_cuts("skewed", [totals.cut_at(at) for at in (200, 901)])
    assert dragged.bins["skewed"].binning.hand_edited
    assert traffic.queries == before
    typed = engine.set_cuts("skewed", [2999.99, 12_345.67]).project.variables["skewed"].current
    assert traffic.queries == before + 1
    assert typed.bins.cuts == (2999.99, 12_345.67)
    assert typed.tally.sums == recounted(whole, "skewed", typed.bins)


def test_scores_put_every_awkward_number_in_its_bin(tmp_path):
    frame = awkward()
    engine = pair(frame, tmp_path, ignore=[])[1]
    bins = Bins((-0.3, 0.1, 0.29, 0.7), special=(0.35, CodeRange(0.2, 0.21)))
    keys = [ByBin(name, bins) for name in ("normal", "thousandths", "sums", "narrow")]
    found = engine._dataset.condensed_each(engine.project, [(key,) for key in keys])
    for key, rows in zip(keys, found, strict=True):
        expected = np.bincount(bins.assign(as_values(frame[key.name])), minlength=bins.size)
        counted = np.bincount(rows.bin_numbers(engine.project, key), rows.counts, bins.size)
        np.testing.assert_array_equal(counted, expected)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.floats(-1e300, 1e300), st.integers(1, 40)), min_size=1, max_size=60))
def test_any_sample_gives_a_small_grid_of_rising_edges(values):
    sample = np.repeat(*map(np.array, zip(*values, strict=True)))
    grid = fitted_grid(sample, 10, 14)
    assert (np.diff(grid.starts) > 0).all()
    assert len(grid.edges) < 20_000
    assert {sample.min(), sample.max()} <= {*grid.edges}
    assert not grid.with_edges(sample.tolist()).inside_steps(sample.tolist())


def test_no_step_holds_much_of_a_skewed_variable():
    random = np.random.default_rng(0)
    sample, table = (np.exp(random.normal(5, 2.5, rows)) for rows in (100_000, 1_000_000))
    edges = fitted_grid(sample, 10, 14).edges
    assert np.bincount(edges.searchsorted(table)).max() < 0.002 * len(table)
    assert len(edges) < 8000
