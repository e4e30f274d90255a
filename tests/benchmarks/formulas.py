"""A million rows of 10 variables. A preview is the job that follows a keystroke in the formula
editor: it checks the formula, computes it on 100,000 training rows, and bins those. Exact figures
follow in a second job, on all the training rows.
"""

from functools import partial
from itertools import count

import pandas as pd

import scoredesk as sd
from scoredesk.binning.formula_preview import QUICK_ROWS, preview_formula
from scoredesk.plugin_host.registry import installed
from scoredesk.project.formula_edits import put_formula
from tests.benchmarks.timing import best_time
from tests.benchmarks.window import INSTANT, tall_frame

FORMULAS = {
    "a ratio": "x1 / x3",
    "months between dates": "MONTHS_BETWEEN(closed, opened)",
    "a CASE with text": "CASE WHEN x0 > 1 THEN 'high' WHEN x9 IN ('L3') THEN 'low' ELSE x9 END",
}


def run():
    frame = tall_frame()
    frame["closed"] = frame["opened"] + pd.to_timedelta(frame["x1"].clip(0, 9e4) // 30, "D")
    project, names = sd.new_project(frame, "bad"), map("new{}".format, count())

    def preview(formula, most_rows):
        name = next(names)
        trial = put_formula(project.project, name, formula)
        assert preview_formula(trial, project._dataset, installed(), name, most_rows).binning

    for what, formula in FORMULAS.items():
        yield {
            "job": f"Preview of {what}",
            "limit": INSTANT,
            "ours": best_time(partial(preview, formula, QUICK_ROWS), seconds=1),
        }
