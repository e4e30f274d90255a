"""Rating grades and recalibration, on a million rows by 20 variables."""

import warnings

import scoredesk as sd
from tests.benchmarks.scorecard import portfolio
from tests.benchmarks.timing import best_time


def run():
    x, y = portfolio()
    rows = x.assign(bad=y)
    warnings.simplefilter("ignore", UserWarning)
    project = sd.new_project(rows, "bad", split="100").fit()
    jobs = {
        "Find ten grades": project.find_grades,
        "Test the calibration": project.calibration,
        "Recalibrate intercept and slope": lambda: project.calibrate(rows, slope=True),
    }
    for name, job in jobs.items():
        yield {"Job": name, "Time": f"{best_time(job):.2f} s"}
