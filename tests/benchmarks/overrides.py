"""A step of a drag with a name and an override to carry, and a fallback for 6,000 variables."""

import numpy as np
import pandas as pd

import scoredesk as sd
from scoredesk.core.bin_edits import move_cut
from tests.benchmarks.timing import best_time


def made_up(rows, columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return sd.new_project(frame.assign(bad=random.normal(size=rows) > frame["x0"] + 1), "bad")


def run():
    long = made_up(1_000_000, 1).name_bin("x0", 0, "Low").override("x0", 1, "worst")
    binning, totals = long["x0"].binning, long._study("x0").totals
    moved = move_cut(binning.bins, 0, binning.bins.cuts[0] - 0.01)
    took = best_time(lambda: binning.edited(moved, totals))
    yield {"job": "Recount a dragged bin that is overridden", "ours": took, "limit": 0.001}
    wide = made_up(2000, 6000)
    took = best_time(lambda: wide.set_fallbacks("worst"))
    yield {"job": "Set the fallbacks of 6,000 variables", "ours": took, "limit": 1.0}
