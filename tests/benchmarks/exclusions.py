"""The live counts and the waterfall, on a million rows with one exclusion in place already.

The window runs each off its own thread.
"""

import numpy as np
import pandas as pd

import scoredesk as sd
from scoredesk.data.waterfall import waterfall
from scoredesk.jobs.derive_target import preview_target
from scoredesk.jobs.exclusions import preview_exclusion
from scoredesk.project.derived_target import Definition
from tests.benchmarks.timing import best_time

ROWS = 1_000_000


def run():
    random = np.random.default_rng(0)
    columns = {"ratio": random.random(ROWS), "dpd": random.integers(0, 200, ROWS)}
    frame = pd.DataFrame(columns | {"bad": (random.random(ROWS) < 0.1).astype(int)})
    started = sd.new_project(frame, "bad", exclude_rows="ratio > 0.99")
    given, definition = (started.project, started._dataset), Definition("dpd >= 90", "dpd >= 30")
    jobs = {
        "Count an exclusion": lambda: preview_exclusion(*given, "dpd > 150 AND ratio < 0.5"),
        "Count a target's definition": lambda: preview_target(*given, "outcome", definition),
        "The waterfall": lambda: waterfall(*given),
    }
    for name, job in jobs.items():
        yield {"job": name, "ours": best_time(job), "limit": 0.1}
